//! The simulated disk: like a real folder until a fault, and as cruel as it claims at one.

use std::{
    collections::BTreeSet,
    io::{self, ErrorKind},
};

use keel_store::{Disk, Folder, SimulatedDisk};

fn read(disk: &dyn Disk, name: &str) -> Option<Vec<u8>> {
    disk.read(name, usize::MAX).unwrap()
}

/// Every distinct thing that `look` sees after many power cuts.
fn outcomes<T: Ord>(disk: &SimulatedDisk, look: impl Fn(&dyn Disk) -> T) -> BTreeSet<T> {
    (0..500).map(|seed| look(&disk.fork(seed).power_cut())).collect()
}

/// The file "a" is durably 2,048 zeros.
fn with_file() -> SimulatedDisk {
    let disk = SimulatedDisk::new(1);
    disk.replace("a", &[0; 2048]).unwrap();
    disk.sync().unwrap();
    disk
}

fn random_operation(disk: &dyn Disk, seed: u64) -> io::Result<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let [name, other] = [(); 2].map(|()| ["a", "b", "c", "a", "b"][rng.usize(..5)]);
    let (offset, mut bytes) = (rng.u64(..10_000), vec![rng.u8(1..); rng.usize(1..6000)]);
    match rng.u8(..12) {
        0 | 1 => drop(disk.create(name)?),
        2 if name != other => disk.rename(name, other)?,
        2 => disk.remove(name)?,
        3 => disk.sync()?,
        4 => disk.open(name)?.sync()?,
        5 => disk.open(name)?.set_len(offset)?,
        6 | 7 => disk.open(name)?.read_at(offset, &mut bytes)?,
        _ => disk.open(name)?.write_at(offset, &bytes)?,
    }
    Ok(bytes)
}

#[test]
fn it_acts_as_a_real_folder_and_keeps_whatever_is_synced() {
    let temporary = tempfile::tempdir().unwrap();
    let (real, simulated) = (Folder::new(&temporary).unwrap(), SimulatedDisk::new(1));
    let files = |disk: &dyn Disk| {
        Vec::from_iter(disk.list().unwrap().into_iter().map(|name| (read(disk, &name), name)))
    };
    for seed in 0..600 {
        let run = |disk: &dyn Disk| random_operation(disk, seed).map_err(|error| error.kind());
        assert!(run(&real) == run(&simulated) && files(&real) == files(&simulated), "seed {seed}");
        let synced = simulated.fork(seed);
        synced.list().unwrap().iter().for_each(|name| synced.open(name).unwrap().sync().unwrap());
        synced.sync().unwrap();
        assert!(files(&synced.power_cut()) == files(&real), "seed {seed}");
    }
}

#[test]
fn both_disks_refuse_paths_second_locks_and_files_over_the_limit() {
    let temporary = tempfile::tempdir().unwrap();
    let disks: [&dyn Disk; 2] = [&Folder::new(&temporary).unwrap(), &SimulatedDisk::new(1)];
    for disk in disks {
        for name in ["", "..", "../a", "a/b"] {
            assert_eq!(disk.create(name).err().unwrap().kind(), ErrorKind::InvalidFilename);
        }
        let lock = disk.lock("lock").unwrap();
        assert_eq!(disk.lock("lock").unwrap_err().kind(), ErrorKind::WouldBlock);
        drop(lock);
        disk.lock("lock").unwrap();
        disk.replace("a", b"four").unwrap();
        assert_eq!(disk.read("a", 3).unwrap_err().kind(), ErrorKind::FileTooLarge);
    }
}

#[test]
fn a_power_cut_loses_reorders_and_tears_unsynced_writes_and_a_kill_keeps_them() {
    let disk = with_file();
    disk.open("a").unwrap().write_at(0, &[1; 1024]).unwrap();
    disk.open("a").unwrap().write_at(1024, &[2; 1024]).unwrap();
    let written = read(&disk, "a");
    let disk = disk.kill();
    assert_eq!(read(&disk, "a"), written);
    let seen = outcomes(&disk, |disk| {
        let file = read(disk, "a").unwrap();
        [file[0], file[511], file[512], file[1024]]
    });
    for outcome in [[0, 0, 0, 0], [1, 1, 1, 2], [0, 0, 0, 2], [0, 0, 1, 2], [1, 0, 0, 2]] {
        assert!(seen.contains(&outcome), "{outcome:?}");
    }
}

#[test]
fn a_power_cut_loses_and_reorders_unsynced_names_but_never_splits_a_replacement() {
    let disk = with_file();
    disk.replace("a", b"new").unwrap();
    disk.replace("b", b"new").unwrap();
    let sizes = |disk: &dyn Disk| ["a", "b"].map(|name| read(disk, name).map(|file| file.len()));
    let expected = [[2048, 3].map(Some), [3, 3].map(Some), [Some(2048), None], [Some(3), None]];
    assert_eq!(outcomes(&disk, sizes), expected.into());
}

#[test]
fn a_file_renamed_before_its_sync_can_be_left_empty() {
    let disk = with_file();
    disk.create("b").unwrap().write_at(0, b"new").unwrap();
    disk.rename("b", "a").unwrap();
    disk.sync().unwrap();
    assert!(outcomes(&disk, |disk| read(disk, "a")).contains(&Some(vec![])));
}

#[test]
fn a_write_can_stay_readable_after_a_failed_sync_and_never_become_durable() {
    let survives = (0..20).map(|seed| {
        let disk = with_file().fork(seed);
        let file = disk.open("a").unwrap();
        disk.fail_after(1);
        file.write_at(0, &[1]).unwrap();
        file.sync().unwrap_err();
        file.sync().unwrap();
        assert_eq!(read(&disk, "a").unwrap()[0], 1);
        read(&disk.power_cut(), "a").unwrap()[0]
    });
    assert_eq!(BTreeSet::from_iter(survives), [0, 1].into());
}

#[test]
fn a_cut_fails_everything_after_it_and_spares_a_fork() {
    let disk = with_file();
    let (fork, file) = (disk.fork(2), disk.open("a").unwrap());
    disk.cut_after(2);
    file.write_at(0, &[1]).unwrap();
    file.sync().unwrap();
    assert!(!disk.is_cut());
    assert!(disk.remove("a").is_err() && disk.is_cut());
    assert!(file.size().is_err() && file.write_at(0, &[2]).is_err() && disk.list().is_err());
    assert_eq!(read(&disk.power_cut(), "a").unwrap()[0], 1);
    assert_eq!(read(&fork, "a").unwrap()[0], 0);
}

//! The simulated folder, and the faults that are planned for it.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, ErrorKind},
    sync::Arc,
};

use fastrand::Rng;

use super::contents::{Change, Contents};

pub type FileId = u64;
type Names = BTreeMap<Arc<str>, FileId>;

/// A creation has no `from`, and a removal no `to`.
#[derive(Clone)]
pub struct Naming {
    pub file: FileId,
    pub from: Option<Arc<str>>,
    pub to: Option<Arc<str>>,
}

impl Naming {
    /// Returns the file that is left with no name.
    fn apply(&self, names: &mut Names) -> Option<FileId> {
        if let Some(from) = self.from.as_ref().filter(|&from| names.get(from) == Some(&self.file)) {
            names.remove(from);
        }
        self.to.as_ref().map_or(Some(self.file), |to| names.insert(to.clone(), self.file))
    }
}

/// What a process leaves behind.
#[derive(Clone, Default)]
pub struct Files {
    pub names: Names,
    durable_names: Names,
    unsynced: Vec<Naming>,
    contents: BTreeMap<FileId, Arc<Contents>>,
    last_id: FileId,
}

impl Files {
    pub fn find(&self, name: &str) -> io::Result<FileId> {
        self.names.get(name).copied().ok_or(ErrorKind::NotFound.into())
    }

    pub fn get(&self, file: FileId) -> io::Result<&Contents> {
        self.contents.get(&file).map(|contents| &**contents).ok_or(ErrorKind::NotFound.into())
    }

    pub fn get_mut(&mut self, file: FileId) -> io::Result<&mut Contents> {
        self.contents.get_mut(&file).map(Arc::make_mut).ok_or(ErrorKind::NotFound.into())
    }

    pub fn create(&mut self, name: &str) -> io::Result<FileId> {
        if let Ok(file) = self.find(name) {
            self.get_mut(file)?.change(Change::Resize(0));
            return Ok(file);
        }
        self.last_id += 1;
        self.contents.insert(self.last_id, Arc::default());
        self.name(Naming { file: self.last_id, from: None, to: Some(name.into()) });
        Ok(self.last_id)
    }

    pub fn name(&mut self, naming: Naming) {
        naming.apply(&mut self.names);
        self.unsynced.push(naming);
    }

    pub fn sync_names(&mut self) {
        for naming in self.unsynced.drain(..) {
            if let Some(nameless) = naming.apply(&mut self.durable_names) {
                self.contents.remove(&nameless);
            }
        }
    }

    pub fn after_power_cut(&self, rng: &mut Rng) -> Self {
        // The extremes are as telling as any mixture, and chance alone would seldom reach them.
        let luck = |rng: &mut Rng| [0.0, 0.2, 0.5, 0.8, 0.95, 1.0][rng.usize(..6)];
        let (mut names, names_luck) = (self.durable_names.clone(), luck(rng));
        for naming in self.unsynced.iter().filter(|_| rng.f64() < names_luck) {
            naming.apply(&mut names);
        }
        // A file that is left with two names becomes two files.
        let (mut contents, mut last_id) = (BTreeMap::new(), 0);
        for file in names.values_mut() {
            let mut left = self.contents.get(file).cloned().unwrap_or_default();
            if !left.is_synced() {
                let luck = luck(rng);
                left = Arc::new(left.after_power_cut(rng, luck));
            }
            last_id += 1;
            *file = last_id;
            contents.insert(last_id, left);
        }
        Self { durable_names: names.clone(), names, unsynced: Vec::new(), contents, last_id }
    }
}

pub struct Volume {
    pub files: Files,
    pub rng: Rng,
    pub locks: BTreeSet<String>,
    pub operations: u64,
    pub bytes_written: u64,
    pub cut_at: Option<u64>,
    pub fail_at: Option<u64>,
    pub is_cut: bool,
    pub is_full: bool,
}

impl Volume {
    pub fn new(files: Files, rng: Rng) -> Self {
        Self {
            files,
            rng,
            locks: BTreeSet::new(),
            operations: 0,
            bytes_written: 0,
            cut_at: None,
            fail_at: None,
            is_cut: false,
            is_full: false,
        }
    }

    pub fn check_power(&self) -> io::Result<()> {
        if self.is_cut { Err(io::Error::other("the simulated disk is cut off")) } else { Ok(()) }
    }

    /// Counts one operation, and fails it if that is planned.
    pub fn operate(&mut self) -> io::Result<()> {
        self.check_power()?;
        let this = Some(self.operations);
        self.operations += 1;
        self.is_cut = this == self.cut_at;
        self.check_power()?;
        if this == self.fail_at { Err(io::Error::other("a simulated failure")) } else { Ok(()) }
    }

    pub fn check_room(&self) -> io::Result<()> {
        if self.is_full { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

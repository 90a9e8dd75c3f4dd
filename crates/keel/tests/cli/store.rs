//! `keel store`, run as an operator runs it on worlds that the sandbox has saved.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Command, sync::Arc};

use keel_builds::{BlockTable, Build};
use keel_model::{Attachment, Cell};
use keel_residency::ChunkStatus;
use keel_sandbox::{Options, Sandbox, Void, overworld};
use keel_server::{Assembly, Caller, Selection, Status};
use keel_store::Folder;
use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Registry};
use serde_json::{Value, json};
use tempfile::TempDir;

const SHIP: &str = "00000000-0000-0000-0000-000000000001";
const RAFT: &str = "00000000-0000-0000-0000-000000000002";
const ENGINE: &str = "ships:engine[lit=true]";

/// A folder with a `world` in it: Keel's own ship, and a raft with a mod's block and attachment.
struct Server(TempDir);

fn ship() -> (Build, BlockTable) {
    let mut table = BlockTable::vanilla();
    (Build::read(include_bytes!("../../../../fixtures/ship.nbt"), &mut table).unwrap().0, table)
}

fn cargo() -> Vec<u8> {
    fastnbt::to_bytes(&fastnbt::nbt!({"id": "ships:engine", "fuel": "64 lumps"})).unwrap()
}

impl Server {
    fn new() -> Self {
        Self::with_payload(cargo())
    }

    fn with_payload(payload: Vec<u8>) -> Self {
        let server = Self(TempDir::new().unwrap());
        let (mut sandbox, (ship, table)) = (server.start(&[]), ship());
        let (corner, raft) = (BlockPos::new(0, 100, 0), BlockPos::new(0, 50, 0));
        sandbox.paste(&ship, &table, &overworld(), corner).unwrap();
        let tank =
            Attachment { key: "ships:tank".parse().unwrap(), data: "oil".into(), required: true };
        let engine = Cell::new(sandbox.state(ENGINE).unwrap()).with_payload(payload);
        let engine = Cell { attachments: vec![tank], ..engine };
        let planks = Cell::new(sandbox.state("oak_planks").unwrap());
        sandbox.set_block(&overworld(), raft, Some(engine)).unwrap();
        sandbox.set_block(&overworld(), raft.moved([1, 0, 0]), Some(planks)).unwrap();
        for (uuid, corner, size) in [(SHIP, corner, ship.size()), (RAFT, raft, [2, 1, 1])] {
            let blocks = Selection::Box(corner, corner.moved(size));
            let assembly =
                Assembly { uuid: uuid.parse().ok(), ..Assembly::new(overworld(), blocks) };
            sandbox.server.assemble(&mut sandbox.game, Caller::Game, &assembly).unwrap();
        }
        sandbox.close().unwrap();
        server
    }

    fn start(&self, removed_mods: &[&str]) -> Sandbox {
        let options = Options {
            attachments: vec!["ships:tank".parse().unwrap()],
            removed_mods: removed_mods.iter().map(|&name| name.into()).collect(),
            ..Options::with_terrain(Void)
        };
        let folder = Arc::new(Folder::new(self.path("world")).unwrap());
        let mut sandbox = Sandbox::open(folder, options).unwrap();
        let area = ChunkArea { min: ChunkPos::new(-1, -1), max: ChunkPos::new(5, 5) };
        sandbox.force(&overworld(), area, ChunkStatus::Ticking).unwrap();
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.path("world")).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    /// The exit code, standard output and standard error. No command may change the world.
    fn keel(&self, arguments: &str) -> (i32, String, String) {
        let before = self.files();
        let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
        let output = command.arg("store").args(arguments.split(' ')).current_dir(&self.0).output();
        assert!(self.files() == before, "`{arguments}` changed the world");
        let (output, text) = (output.unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.keel(&format!("{arguments} --json")).1).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, cause: &str) {
        let (code, _, error) = self.keel(arguments);
        assert!(code == 1 && error.contains(cause), "`{arguments}` gave {code}: {error}");
        assert!(!self.path("out.nbt").exists());
    }

    #[track_caller]
    fn assert_all_refused(&self, world: &str, cause: &str) {
        self.assert_refused(&format!("list {world}"), cause);
        self.assert_refused(&format!("export {world} {RAFT} out.nbt"), cause);
        let (code, out, error) = self.keel(&format!("check {world}"));
        assert!(code == 1 && (out + &error).contains(cause), "{error}");
    }

    fn read(&self, name: &str) -> (Build, BlockTable) {
        let mut table = BlockTable::vanilla();
        (Build::read(&fs::read(self.path(name)).unwrap(), &mut table).unwrap().0, table)
    }

    /// Flips a bit of the store at the end of each copy of `bytes`.
    fn rot(&self, bytes: &[u8]) {
        let mut file = fs::read(self.path("world/keel.redb")).unwrap();
        let copies = file.windows(bytes.len()).enumerate().filter(|(_, found)| *found == bytes);
        let ends = Vec::from_iter(copies.map(|(at, _)| at + bytes.len() - 1));
        assert!(!ends.is_empty());
        ends.into_iter().for_each(|at| file[at] ^= 1);
        fs::write(self.path("world/keel.redb"), file).unwrap();
    }
}

#[test]
fn the_list_says_where_each_carrier_is_and_what_it_needs() {
    let server = Server::new();
    let (code, table, _) = server.keel("list world");
    assert_eq!(code, 0);
    let lines =
        Vec::from_iter(table.lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" ")));
    let raft = "minecraft:overworld 1.5 50.5 0.5 2 2 x 1 x 1 needs ships:engine, ships:tank";
    assert_eq!(lines[0], "UUID Dimension Position Cells Size Notes");
    assert_eq!(lines[2..], [format!("{RAFT} {raft}"), "2 carriers".into()]);

    let (list, ship) = (server.json("list world"), ship().0);
    assert_eq!(
        (&list[0]["cells"], &list[0]["size"]),
        (&json!(ship.cells().len()), &json!(ship.size()))
    );
    assert_eq!((&list[0]["uuid"], &list[0]["unknown_blocks"]), (&json!(SHIP), &json!([])));
    assert_eq!(list[1]["position"], json!([1.5, 50.5, 0.5]));
    assert_eq!(list[1]["rotation"], json!({"w": 1.0, "x": 0.0, "y": 0.0, "z": 0.0}));
    assert_eq!(list[1]["required_attachments"], json!(["ships:tank"]));
}

#[test]
fn a_sound_store_passes_its_check_even_as_a_lone_copy_from_a_crash() {
    let server = Server::new();
    let running = server.start(&[]);
    let crashed = fs::read(server.path("world/keel.redb")).unwrap();
    drop(running);
    fs::remove_dir_all(server.path("world")).unwrap();
    fs::create_dir(server.path("world")).unwrap();
    fs::write(server.path("world/keel.redb"), crashed).unwrap();
    let passed =
        "Checked 2 carriers, 0 rail records and 0 journal images, as of commit 2\nNo problems\n";
    assert_eq!(server.keel("check world"), (0, passed.into(), String::new()));
    let passed = json!({"commit": 2, "carriers": 2, "rails": 0, "images": 0, "problems": []});
    assert_eq!(server.json("check world"), passed);
}

#[test]
fn an_exported_ship_has_the_cells_and_payloads_that_were_assembled() {
    let (server, ship) = (Server::new(), ship().0);
    assert!(ship.cells().any(|cell| cell.payload.is_some()));
    for name in ["ship.nbt", "ship.schem"] {
        let wrote = format!("Wrote {} cells to {name:?}\n", ship.cells().len());
        assert_eq!(server.keel(&format!("export world {SHIP} {name}")), (0, wrote, String::new()));
        assert!(server.read(name).0.cells().eq(ship.cells()));
    }
}

#[test]
fn a_carrier_in_quarantine_is_exported_with_its_unknown_blocks() {
    let server = Server::new();
    let (mut sandbox, uuid) = (server.start(&["ships"]), RAFT.parse().unwrap());
    sandbox.server.wake(sandbox.server.id(uuid).unwrap());
    (0..3).for_each(|_| drop(sandbox.tick().unwrap()));
    std::assert_matches!(sandbox.server.status(uuid), Some(Status::Quarantined(_)));
    sandbox.close().unwrap();

    let (code, _, notes) = server.keel(&format!("export world {RAFT} raft.nbt"));
    assert_eq!((code, &*notes), (0, "Left out: 1 attachment\n"));
    let (raft, table) = server.read("raft.nbt");
    let engine = raft.cells().next().unwrap();
    assert_eq!(table.name(engine.state).unwrap(), ENGINE);
    let tags = |bytes: &[u8]| fastnbt::from_bytes::<fastnbt::Value>(bytes).unwrap();
    assert_eq!(tags(&engine.payload.unwrap()), tags(&cargo()));
    assert_eq!(server.keel("check world").0, 0);
}

#[test]
fn a_payload_that_is_not_nbt_is_left_out_only_on_request() {
    let server = Server::with_payload(b"not NBT".into());
    server.assert_refused(&format!("export world {RAFT} out.nbt"), "--blocks-only");
    let (code, _, notes) = server.keel(&format!("export world {RAFT} out.nbt --blocks-only"));
    assert_eq!((code, &*notes), (0, "Left out: 1 payload\nLeft out: 1 attachment\n"));
    assert_eq!(server.read("out.nbt").0.cells().len(), 2);
}

#[test]
fn damaged_cells_fail_the_check_and_cost_only_their_carrier() {
    let server = Server::new();
    server.rot(b"64 lumps");
    let cause = "it is damaged: its cells record is unreadable";
    server.assert_refused("check world", "the store has 1 problem");
    let problems = json!([format!("carrier {RAFT} cannot be loaded: {cause}")]);
    assert_eq!(server.json("check world")["problems"], problems);
    assert_eq!(server.json("list world")[1]["problem"], cause);
    server.assert_refused(&format!("export world {RAFT} out.nbt"), cause);
    assert_eq!(server.keel(&format!("export world {SHIP} ship.nbt")).0, 0);
}

#[test]
fn cells_are_rescued_from_a_carrier_whose_motion_record_is_damaged() {
    let server = Server::new();
    // The raft's local bounds, and the start of its dimension.
    server.rot(&[[-1, 0, 0, 0, 0, 0].map(i32::to_le_bytes).as_flattened(), b"mine"].concat());
    server.assert_refused("check world", "the store has 1 problem");
    let (code, _, notes) = server.keel(&format!("export world {RAFT} raft.nbt"));
    assert!(code == 0 && notes.starts_with("Rescued from its cells record"), "{notes}");
    assert_eq!(server.read("raft.nbt").0.cells().len(), 2);
}

#[test]
fn a_list_from_a_damaged_index_fails_and_says_that_it_may_be_incomplete() {
    let server = Server::new();
    // The key of the raft's motion record.
    server.rot(&[&[1], &2u128.to_be_bytes()[..]].concat());
    server.assert_refused("list world", "the list may be incomplete");
    assert_eq!(server.json("list world")[0]["uuid"], SHIP);
}

#[test]
fn a_missing_locked_or_foreign_store_is_refused_with_its_cause() {
    let server = Server::new();
    server.assert_all_refused("elsewhere", "cannot open the store in \"elsewhere\"");
    server.assert_all_refused("world/keel.redb", "give the world's folder");
    let running = server.start(&[]);
    server.assert_all_refused("world", "in use by another process: stop the game first");
    drop(running);
    for foreign in [&b""[..], b"SQLite format 3\0", &[7; 20_000]] {
        fs::write(server.path("world/keel.redb"), foreign).unwrap();
        server.assert_all_refused("world", "keel.redb is damaged or is not a store");
    }
    fs::remove_file(server.path("world/keel.redb")).unwrap();
    server.assert_all_refused("world", "there is no store: keel.redb is missing");
}

#[test]
fn an_export_needs_a_known_carrier_and_format() {
    let server = Server::new();
    let nobody = RAFT.replace('2', "3");
    server.assert_refused(&format!("export world {nobody} out.nbt"), "has no carrier");
    server.assert_refused(&format!("export world {RAFT} world/keel.redb"), ".nbt or .schem");
}

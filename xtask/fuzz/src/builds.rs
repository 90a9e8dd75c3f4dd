//! Structure files, block entities and the names of states.

#[path = "../../../crates/keel-builds/tests/builds/files.rs"]
#[allow(dead_code)]
mod files;

use std::sync::LazyLock;

use fastnbt::nbt;
use keel_builds::{BlockEntity, BlockTable, Build, OutputFormat};
use keel_model::{Identity, Pose, Uuid};
use keel_server::adapters::{StateName, StateRotation, VanillaRotation};
use keel_voxel::{CubeRotation, Key, Registry, ShapeKind};

use crate::texts;

static TABLE: LazyLock<BlockTable> = LazyLock::new(BlockTable::vanilla);

/// The inputs are plain NBT, as gzip would only hide mutations behind its checksum.
pub fn file(input: &[u8]) -> bool {
    let mut table = TABLE.clone();
    let Ok((build, _)) = Build::read(input, &mut table) else { return false };
    let identity =
        Identity { uuid: Uuid::nil(), generation: 1, dimension: keel_sandbox::overworld() };
    _ = build.to_carrier(identity, Pose::IDENTITY, &table);
    // A Sponge file stores its air, so two blocks far apart rightly make a huge one.
    let is_compact = build.size().iter().all(|&side| side < 32);
    let format = if is_compact && input.len().is_multiple_of(2) {
        OutputFormat::Sponge
    } else {
        OutputFormat::Structure
    };
    if let Ok(copy) = build.write(format, &table) {
        let (copy, _) = Build::read(&copy, &mut table).unwrap();
        assert_eq!(Vec::from_iter(copy.cells()), Vec::from_iter(build.cells()));
    }
    true
}

pub fn file_seeds() -> Vec<Vec<u8>> {
    // Fences, stairs, doors and chests, whose states these formats leave to the neighbours.
    let joined = [
        (85, 0),
        (85, 0),
        (53, 0),
        (53, 2),
        (64, 1),
        (54, 2),
        (54, 2),
        (139, 0),
        (64, 8),
        (102, 0),
        (175, 0),
        (250, 3),
    ];
    let entity = nbt!({"pos": [0.5, 1.0, 0.5], "nbt": {"id": "minecraft:pig"}});
    let more = [
        files::numeric([2, 2, 3], &joined),
        files::with(files::structure(), nbt!({"entities": [entity], "DataVersion": 1500})),
    ];
    let samples = files::samples().into_iter().map(|(_, file)| file);
    samples.chain(more.iter().map(files::java)).collect()
}

pub fn payload(input: &[u8]) -> bool {
    let Ok(mut entity) = BlockEntity::parse(input) else { return false };
    let (total, Ok(mut items)) = (entity.item_total(), entity.items()) else { return false };
    items.reverse();
    if entity.set_items(&items).is_ok()
        && let Ok(written) = entity.encode()
    {
        assert_eq!(BlockEntity::parse(&written).unwrap().item_total(), total);
    }
    true
}

pub fn payload_seeds() -> Vec<Vec<u8>> {
    let items = nbt!([
        {"Slot": 0_i8, "id": "minecraft:coal", "count": 3, "components": {"a": [1.5, 2.5]}},
        {"Slot": 1_i8, "id": 276_i16, "Count": 1_i8, "Damage": 4_i16},
    ]);
    [files::chest(), nbt!({"id": "minecraft:hopper", "Items": items})]
        .iter()
        .map(files::java)
        .collect()
}

pub fn state(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    let (mut table, parts) = (TABLE.clone(), StateName::new(text));
    _ = (Key::new(text), table.state(text), parts.block(), parts.facing());
    let Ok(state) = table.intern(text) else { return false };
    let name = table.name(state).unwrap().into_owned();
    assert_eq!((table.state(&name), table.intern(&name)), (Some(state), Ok(state)));
    _ = (table.shape(state, ShapeKind::Selection), table.with_property(state, "facing", "east"));
    let rules = VanillaRotation::new(|state| table.shape(state, ShapeKind::Collision).is_cube());
    CubeRotation::all().for_each(|rotation| _ = rules.rotate(state, rotation, &table));
    true
}

pub fn state_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "stone",
        "minecraft:oak_stairs[facing=east,half=top,shape=inner_left,waterlogged=false]",
        "cobblestone_wall[north=true,up=false]",
        "mod:tee_rail[shape=ascending_north,axis=x,rotation=15,orientation=up_east,face=wall]",
        "mod:pipe[down=true,east=low,north=false,south=none,west=up,hinge=left,type=top]",
    ])
}

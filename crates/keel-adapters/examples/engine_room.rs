//! Runs a counter and a lamp aboard a carrier, then turns its blocks to be set down.

use keel_adapters::{
    Aboard, Adapters, Contents, Fuel, Holdings, Machinery, Oven, PayloadError, Rules, Stack,
    VanillaRotation,
};
use keel_builds::BlockTable;
use keel_model::{Bytes, Carrier, Cell, Identity, Limits, Pose, Uuid, Vec3};
use keel_voxel::{BlockPos, CubeRotation, ShapeKind, StateId};

/// A game with no items, whose only payload is a count in eight bytes.
struct Counts;

impl Contents for Counts {
    fn read(&self, _: StateId, payload: &[u8]) -> Result<Holdings, PayloadError> {
        let bytes = payload.try_into().map_err(|_| PayloadError("not eight bytes".into()))?;
        Ok(Holdings { count: i64::from_le_bytes(bytes), ..Holdings::default() })
    }

    fn write(&self, _: StateId, _: Option<&[u8]>, new: &Holdings) -> Result<Bytes, PayloadError> {
        Ok(Bytes::copy_from_slice(&new.count.to_le_bytes()))
    }

    fn stack_limit(&self, _: &Stack) -> u32 {
        0
    }

    fn fuel(&self, _: &Stack) -> Option<Fuel> {
        None
    }

    fn smelted(&self, _: Oven, _: &Stack) -> Option<Stack> {
        None
    }

    fn conducts(&self, _: StateId) -> bool {
        false
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut table, limits) = (BlockTable::vanilla(), Limits::DEFAULT);
    let [counter, lever, lamp] = [0, 1, 2].map(|x| BlockPos::new(x, 0, 0));
    let cells = [
        (
            counter,
            Cell::new(table.intern("keel:counter")?).with_payload(40_i64.to_le_bytes().to_vec()),
        ),
        (lever, Cell::new(table.intern("lever[face=wall,facing=west]")?)),
        (lamp, Cell::new(table.intern("redstone_lamp")?)),
    ];
    let identity =
        Identity { uuid: Uuid::from_u128(7), generation: 1, dimension: "game:sea".parse()? };
    let mut carrier = Carrier::new(identity, Pose::at(Vec3::zeros())?, cells, &limits, &table)?;

    let adapters = Adapters::vanilla();
    let rules = Rules { adapters: &adapters, registry: &table, contents: &Counts };
    let mut machinery = Machinery::of(&carrier, rules);
    let mut blocks = Aboard { carrier: &mut carrier, limits: &limits, registry: &table };
    machinery.edit(&mut blocks, rules, |level| level.use_block(lever))?;
    for fault in machinery.tick(&mut blocks, rules) {
        eprintln!("{fault}");
    }
    println!("the counter reads {}", rules.view(&carrier).holdings(counter)?.count);

    let rotation = VanillaRotation::new(|state| table.shape(state, ShapeKind::Collision).is_cube());
    for cell in carrier.cells() {
        let turned = rotation.turned_name(cell.state, CubeRotation::yaw(1), &table)?;
        println!("{} lands as {turned}", cell.pos);
    }
    Ok(())
}

//! A lift that stops at floors.
//!
//! A `lift:car` is the middle of a platform of up to 3 by 3 blocks. Each `lift:floor` stands two
//! blocks east of the car's shaft, level with where the car is to stop. Use the car to ride to the
//! next floor up, or from the top to the bottom. Between rides it is plain blocks.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("lift", register);

/// The Y coordinate that the car is bound for.
const BOUND_FOR: &str = "bound_for";
const BLOCKS_PER_TICK: f64 = 0.2;
/// How far up and down it looks for floors.
const SHAFT_BLOCKS: i32 = 128;

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.attachment(BOUND_FOR);
    registrar.block("car").cell(Car).motion(Car);
    registrar.block("floor").cell(CellSupport { transfers: false, ..CellSupport::CARRIED });
    Ok(())
}

struct Car;

impl StructureCellPart for Car {
    fn support(&self) -> CellSupport {
        CellSupport { usable: true, ..CellSupport::CARRIED }
    }

    fn used(&mut self, host: &mut ServerHost, block: BlockRef, player: EntityRef) -> Result<()> {
        let (level, centre) = block.centre(host)?;
        let floors = floors(host, level, centre.block())?;
        let next = floors.iter().position(|&y| y > centre.block().y).unwrap_or(0);
        let y = floors.get(next).ok_or("There is no lift:floor two blocks east of this shaft")?;
        block.attachments().set(host, BOUND_FOR, y)?;
        if let BlockRef::Placed(LevelBlockRef { position, .. }) = block {
            let platform =
                Corners { first: position.moved(-1, 0, -1), second: position.moved(1, 0, 1) };
            level.assemble(host, Selection::Between(platform))?;
        }
        player.tell(host, &format!("Going to floor {} of {}", next + 1, floors.len()))
    }
}

/// The Y coordinate of each floor, from the lowest.
fn floors(host: &impl Host, level: LevelRef, car: Position) -> Result<Vec<i32>> {
    let mut floors = Vec::new();
    for position in (-SHAFT_BLOCKS..=SHAFT_BLOCKS).map(|up| car.moved(2, up, 0)) {
        if level.block(host, position)?.is_some_and(|block| block.name() == "lift:floor") {
            floors.push(position.y);
        }
    }
    Ok(floors)
}

impl StructureMotionPart for Car {
    fn step(&mut self, host: &mut ServerHost, cell: StructureCellRef) -> Result<Option<Step>> {
        let Some(y) = cell.attachments().get::<i32>(host, BOUND_FOR)? else { return Ok(None) };
        let to_go = f64::from(y) + 0.5 - cell.centre(host)?.1.y;
        if to_go.abs() > 1e-7 {
            // Keel stops it at whatever is in the shaft, and it goes on when that has gone.
            return Ok(Some(Step::by(Vec3::UP * to_go.clamp(-BLOCKS_PER_TICK, BLOCKS_PER_TICK))));
        }
        cell.attachments().remove(host, BOUND_FOR)?;
        cell.structure.disassemble(host).map(|()| None)
    }
}

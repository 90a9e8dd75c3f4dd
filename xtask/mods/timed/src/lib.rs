//! Parts that do little, so that their crossings are what is timed.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("timed", register);

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.block("rudder").motion(Rudder);
    registrar.inside("minecraft:cobweb", Slats(256));
    registrar.inside("minecraft:vine", Slats(1));
    registrar.inside("minecraft:fern", Nosy);
    registrar.command("weigh", Weigh);
    registrar.command("spin", Spin);
    Ok(())
}

/// What the rudder asks of its structure.
#[inline]
pub fn course(cell: StructureCellRef) -> Step {
    let side = f64::from(cell.structure.generation as u8) / 1024.0;
    Step::by(Vec3::new(side, 0.0, 0.125)).yawing(f64::from(cell.position.x) / 8.0)
}

struct Rudder;

impl StructureMotionPart for Rudder {
    fn step(&mut self, _: &mut ServerHost, cell: StructureCellRef) -> Result<Option<Step>> {
        Ok(Some(course(cell)))
    }
}

/// So many boxes, of which only the last is inside the block.
struct Slats(u32);

impl InsidePart for Slats {
    fn support(&self) -> InsideSupport {
        let shape = ShapeCapability { max_boxes: self.0, max_coordinate: 16.0 };
        InsideSupport { shape: Some(shape), listens: false }
    }

    fn get_entity_inside_collision_shape(&mut self, _: &InsideView, _: ShapeQuery) -> InsideShape {
        let slat = |index: u32| {
            let y = if index == 0 { 0.0 } else { 4.0 + f64::from(index) / 32.0 };
            Aabb::new([0.0, y, 0.0], [1.0, y + 1.0, 1.0])
        };
        InsideShape::Boxes((0..self.0).rev().map(slat).collect())
    }
}

/// Reads as many blocks as one query may.
struct Nosy;

impl InsidePart for Nosy {
    fn support(&self) -> InsideSupport {
        Slats(0).support()
    }

    fn get_entity_inside_collision_shape(
        &mut self,
        view: &InsideView,
        query: ShapeQuery,
    ) -> InsideShape {
        let is_there = |up| matches!(view.block(query.position.moved(0, up, 0)), Ok(Some(_)));
        if (0..64).all(is_there) { InsideShape::FullBlock } else { InsideShape::Empty }
    }
}

/// Reads every cell of the structure with a UUID and a generation, and counts those of stone.
struct Weigh;

impl CommandPart for Weigh {
    fn run(&mut self, host: &mut ServerHost, words: &[String]) -> Result<String> {
        let number = |index: usize| {
            words.get(index).and_then(|it| it.parse::<u128>().ok()).ok_or("no handle")
        };
        let structure = StructureRef { uuid: number(0)?.into(), generation: number(1)? as u64 };
        let cells = structure.cells(host)?;
        let stone = cells.palette().iter().position(|name| name == "minecraft:stone");
        Ok(cells.indexed().filter(|&(_, state)| Some(state) == stone).count().to_string())
    }
}

/// Works for so many rounds, to show how long fuel lasts.
struct Spin;

impl CommandPart for Spin {
    fn run(&mut self, _: &mut ServerHost, words: &[String]) -> Result<String> {
        let rounds: u64 = words.first().and_then(|it| it.parse().ok()).ok_or("no count")?;
        let mix = |hash: u64, round: u64| {
            (hash ^ round).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
        };
        Ok((0..rounds).fold(1, mix).to_string())
    }
}

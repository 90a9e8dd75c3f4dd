//! Lends a game's own world, an endless floor with a loaded middle, through the `Terrain` trait.

use keel_voxel::{BlockPos, ChangeLog, SectionPos, Shape, ShapeKind, Terrain, Unavailable};

struct Floor {
    height: i32,
    changes: ChangeLog,
}

impl Terrain for Floor {
    fn read_section(
        &self,
        section: SectionPos,
        _: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        if section.x.abs() > 8 || section.z.abs() > 8 {
            return Err(Unavailable(section));
        }
        for pos in section.blocks().filter(|pos| pos.y < self.height) {
            visit(pos, Shape::CUBE);
        }
        Ok(())
    }

    fn changes(&self) -> &ChangeLog {
        &self.changes
    }
}

fn main() {
    let floor = Floor { height: 4, changes: ChangeLog::new() };
    for section in [SectionPos::new(0, 0, 0), SectionPos::new(9, 0, 0)] {
        let mut solid = 0;
        match floor.read_section(section, ShapeKind::Collision, &mut |_, _| solid += 1) {
            Ok(()) => println!("{section} has {solid} solid blocks"),
            Err(error) => println!("{error}"),
        }
    }
}

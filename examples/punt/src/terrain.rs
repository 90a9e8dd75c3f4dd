//! All that `keel-contact` needs of the game.

use keel_contact::voxel::{
    BlockPos, ChangeLog, SectionPos, Shape, ShapeKind, Terrain, Unavailable,
};

use crate::pond::{Pond, Tile};

impl Terrain for Pond {
    fn read_section(
        &self,
        section: SectionPos,
        _: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        for pos in section.blocks() {
            // What is not loaded is an error, and never air.
            if self.get(pos.to_array()).ok_or(Unavailable(section))? != Tile::Air {
                visit(pos, Shape::CUBE);
            }
        }
        Ok(())
    }

    fn changes(&self) -> &ChangeLog {
        &self.changes
    }
}

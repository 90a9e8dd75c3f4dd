//! Terrain given as boxes of any size. Only the sections that a walker comes near are cut into
//! blocks, so a floor may span the world.

use std::cell::Cell;

use anyhow::{Context, Result, ensure};
use keel_voxel::{
    BlockBox, BlockPos, ChangeLog, SectionPos, Shape, ShapeKind, Terrain, Unavailable,
};

/// Bounds time, since a few bytes of input can fill every section that a fast walker reaches.
const MAX_PARTS: usize = 1 << 24;
/// Looking at a box costs about this share of cutting a part from it.
const LOOKS_PER_PART: usize = 16;

pub(super) struct Ground {
    boxes: Vec<[f64; 6]>,
    changes: ChangeLog,
    parts_cut: Cell<usize>,
    /// Why a section was unavailable.
    fault: Cell<Option<anyhow::Error>>,
}

impl Ground {
    pub fn new(boxes: Vec<[f64; 6]>) -> Result<Self> {
        for (index, corners) in boxes.iter().enumerate() {
            let in_order = (0..3).all(|axis| corners[axis] <= corners[axis + 3]);
            ensure!(in_order, "terrain[{index}] ends before it starts");
        }
        Ok(Self {
            boxes,
            changes: ChangeLog::new(),
            parts_cut: Cell::new(0),
            fault: Cell::new(None),
        })
    }

    pub fn take_fault(&self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)
    }

    fn cut(&self, section: SectionPos, visit: &mut dyn FnMut(BlockPos, &Shape)) -> Result<()> {
        let origin = section.origin().to_array();
        let mut parts = Vec::new();
        self.spend(self.boxes.len() / LOOKS_PER_PART + 1)?;
        for corners in &self.boxes {
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let first = corners[axis].floor() as i32;
                // A flat box belongs to the block above it.
                let end = (corners[axis + 3].ceil() as i32).max(first.saturating_add(1));
                first.max(origin[axis])..end.min(origin[axis] + SectionPos::SIDE)
            });
            self.spend(xs.len() * ys.len() * zs.len())?;
            for x in xs {
                for y in ys.clone() {
                    parts.extend(zs.clone().map(|z| (BlockPos::new(x, y, z), corners)));
                }
            }
        }
        parts.sort_by_key(|&(block, _)| block);
        for parts in parts.chunk_by(|a, b| a.0 == b.0) {
            let block = parts[0].0;
            let boxes = parts.iter().map(|(_, corners)| part_in(block, corners));
            let shape = Shape::new(boxes.collect::<Result<Vec<_>>>()?);
            visit(block, &shape.with_context(|| format!("terrain at {block}"))?);
        }
        Ok(())
    }

    fn spend(&self, parts: usize) -> Result<()> {
        self.parts_cut.update(|cut| cut + parts);
        ensure!(
            self.parts_cut.get() <= MAX_PARTS,
            "the walk comes near more than {MAX_PARTS} blocks of terrain"
        );
        Ok(())
    }
}

fn part_in(block: BlockPos, corners: &[f64; 6]) -> Result<BlockBox> {
    let origin = block.to_array().map(f64::from);
    let [min, max] = [0, 3]
        .map(|first| [0, 1, 2].map(|axis| (corners[first + axis] - origin[axis]).clamp(0.0, 1.0)));
    Ok(BlockBox::new(min, max)?)
}

impl Terrain for Ground {
    fn read_section(
        &self,
        section: SectionPos,
        _: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        self.cut(section, visit).map_err(|fault| {
            self.fault.set(Some(fault));
            Unavailable(section)
        })
    }

    fn changes(&self) -> &ChangeLog {
        &self.changes
    }

    fn reach(&self) -> f64 {
        0.0
    }
}

use foldhash::HashSet;
use keel_voxel::{BlockPos, Direction};

use crate::{BlockData, Config, Content, Refusal, World, WorldBlock, bounds::span};

/// Which blocks of the world become a carrier. Air is never selected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Every block between two opposite corners, both included.
    Box(BlockPos, BlockPos),
    /// These blocks, in any order and with any repeats.
    List(Vec<BlockPos>),
    /// Every block that is joined to one. It stops at air and at
    /// [yielding](crate::BlockTraits::yielding) blocks such as water. It never takes a part: if it
    /// reaches the limit on cells, a fixed block or unloaded ground, it is refused.
    Flood {
        /// Where it starts.
        from: BlockPos,
        /// Whether blocks that share only an edge or a corner are joined, as in rigging.
        diagonals: bool,
    },
}

pub(crate) type Selected<'a> = Vec<(BlockPos, WorldBlock<&'a BlockData>)>;

impl Selection {
    /// The blocks, in position order. It stops reading at one more than a carrier may have.
    pub(crate) fn read<'a>(
        &self,
        world: &'a dyn World,
        content: &dyn Content,
        config: &Config,
    ) -> Result<Selected<'a>, Refusal> {
        let most = config.limits.cells;
        let too_large = Refusal::SelectionTooLarge(config.selection_volume);
        match self {
            &Self::Box(first, second) => {
                let [min, max] = span([first, second]).unwrap_or_default();
                let sides = [min.x.abs_diff(max.x), min.y.abs_diff(max.y), min.z.abs_diff(max.z)];
                let volume: u128 = sides.into_iter().map(|side| u128::from(side) + 1).product();
                if volume > config.selection_volume as u128 {
                    return Err(too_large);
                }
                let column = |x, y| (min.z..=max.z).map(move |z| BlockPos::new(x, y, z));
                let slice = |x| (min.y..=max.y).flat_map(move |y| column(x, y));
                read_each(world, (min.x..=max.x).flat_map(slice), volume as usize, most)
            }
            Self::List(list) if list.len() > config.selection_volume => Err(too_large),
            Self::List(list) => {
                let mut list = list.clone();
                list.sort_unstable();
                list.dedup();
                read_each(world, list.iter().copied(), list.len(), most)
            }
            &Self::Flood { from, diagonals } => flood(world, content, from, diagonals, most),
        }
    }
}

fn read_each(
    world: &dyn World,
    mut positions: impl Iterator<Item = BlockPos>,
    count: usize,
    most: usize,
) -> Result<Selected<'_>, Refusal> {
    let mut selected = Vec::with_capacity(count.min(most));
    positions.try_for_each(|pos| {
        let Some(block) = world.block(pos)? else { return Ok(()) };
        selected.push((pos, block));
        if selected.len() > most {
            let (found, allowed) = (selected.len() as f64, most as f64);
            Err(keel_model::OverLimit { limit: keel_model::Limit::Cells, found, allowed })?;
        }
        Ok::<_, Refusal>(())
    })?;
    Ok(selected)
}

fn flood<'a>(
    world: &'a dyn World,
    content: &dyn Content,
    from: BlockPos,
    diagonals: bool,
    most: usize,
) -> Result<Selected<'a>, Refusal> {
    let offsets = match diagonals {
        true => {
            Vec::from_iter((0..27).map(|index| [index / 9 - 1, index / 3 % 3 - 1, index % 3 - 1]))
        }
        false => Direction::ALL.map(Direction::offset).to_vec(),
    };
    let (mut seen, mut frontier) = (HashSet::from_iter([from]), vec![from]);
    let mut selected = Vec::new();
    while let Some(pos) = frontier.pop() {
        let Some(block) = world.block(pos)? else { continue };
        match content.traits(block.state) {
            traits if traits.yielding => continue,
            traits if traits.fixed => return Err(Refusal::Fixed(pos)),
            _ if selected.len() == most => return Err(Refusal::Grounded(most)),
            _ => selected.push((pos, block)),
        }
        let around = offsets.iter().map(|&offset| pos.moved(offset));
        frontier.extend(around.filter(|&next| seen.insert(next)));
    }
    selected.sort_unstable_by_key(|&(pos, _)| pos);
    Ok(selected)
}

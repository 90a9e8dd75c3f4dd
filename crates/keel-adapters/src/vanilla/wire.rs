//! Redstone wire. A wire's power is the greatest of what other blocks give it and one less than
//! each wire that feeds it. That has a single solution, so the order of updates cannot matter.

use std::collections::{BTreeMap, BinaryHeap};

use keel_voxel::{
    BlockPos,
    Direction::{self, Down, East, North, South, Up, West},
};

use crate::{Abilities, Adapter, Block, Level, LevelError, Signal, StateName, View};

const SIDES: [Direction; 4] = [North, South, West, East];

pub struct Wire;

impl Adapter for Wire {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { listens: true, emits: true, ..Abilities::NONE }
    }

    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        let net = Net { view: level.view(), wire: block.name().block() };
        let (shape, powers) = (net.shape(block)?, net.solve(block.pos, power_of(block))?);
        level.set_properties(block.pos, &shape)?;
        powers.into_iter().try_for_each(|(pos, power)| {
            level.set_properties(pos, &[("power", &power.to_string())])
        })
    }

    /// Wire powers the block under it and those that it points at.
    fn signal(&self, _: View, block: Block, towards: Direction) -> Signal {
        let points = block.name().get(towards.name()).is_some_and(|side| side != "none");
        if towards == Down || points {
            Signal { power: power_of(block), strong: true }
        } else {
            Signal::NONE
        }
    }
}

fn power_of(wire: Block) -> u8 {
    wire.name().power().unwrap_or(0)
}

struct Net<'a> {
    view: View<'a>,
    /// The block name of wire.
    wire: &'a str,
}

/// A wire next to another, level with it or a step up or down.
struct Link {
    side: Direction,
    pos: BlockPos,
    power: u8,
    /// Whether it gives power to the other.
    gives: bool,
    /// Whether it takes power from the other.
    takes: bool,
}

impl Net<'_> {
    fn conducts(&self, pos: BlockPos) -> Result<bool, LevelError> {
        let state = self.view.cells.state_at(pos)?;
        Ok(state.is_some_and(|state| self.view.rules.contents.conducts(state)))
    }

    fn is_wire(&self, block: Block) -> bool {
        block.abilities.emits && block.name().block() == self.wire
    }

    /// A conductor over the lower wire cuts a step. Power goes down one only over a conductor.
    fn links(&self, pos: BlockPos) -> Result<Vec<Link>, LevelError> {
        let mut links = Vec::new();
        for side in SIDES {
            let next = pos.neighbour(side);
            for other in [next, next.neighbour(Up), next.neighbour(Down)] {
                let Some(wire) = self.view.block(other)?.filter(|&block| self.is_wire(block))
                else {
                    continue;
                };
                let (gives, takes) = if other == next {
                    (true, true)
                } else if other.y > pos.y && !self.conducts(pos.neighbour(Up))? {
                    (self.conducts(next)?, true)
                } else if other.y < pos.y && !self.conducts(next)? {
                    (true, self.conducts(pos.neighbour(Down))?)
                } else {
                    continue;
                };
                links.push(Link { side, pos: other, power: power_of(wire), gives, takes });
            }
        }
        Ok(links)
    }

    /// The value of each side's property.
    fn shape(&self, wire: Block) -> Result<[(&'static str, &'static str); 4], LevelError> {
        let links = self.links(wire.pos)?;
        let mut shape = SIDES.map(|side| (side.name(), "none"));
        for (side, (_, value)) in SIDES.into_iter().zip(&mut shape) {
            let mut links = links.iter().filter(|link| link.side == side).peekable();
            let next = self.view.block(wire.pos.neighbour(side))?;
            let joins = |next: Block| {
                next.abilities.emits && next.adapter.joins_wire(next, side.opposite())
            };
            if links.peek().is_some() || next.is_some_and(joins) {
                // Wire also climbs glass, though not a slab. Only its old shape tells them apart.
                let climbed = wire.name().get(side.name()) == Some("up");
                let climbs = links.any(|link| link.pos.y > wire.pos.y && (link.gives || climbed));
                *value = if climbs { "up" } else { "side" };
            }
        }
        // With nothing across it, wire runs straight on. Alone it is a cross, unless it was a dot.
        let bare = |sides: &[(_, _)]| sides.iter().all(|&(_, value)| value == "none");
        let was_dot = SIDES.iter().all(|side| wire.name().get(side.name()) == Some("none"));
        if !(was_dot && bare(&shape)) {
            let runs_on = [bare(&shape[2..]), bare(&shape[..2])];
            for (index, (_, value)) in shape.iter_mut().enumerate() {
                if runs_on[index / 2] && *value == "none" {
                    *value = "side";
                }
            }
        }
        Ok(shape)
    }

    /// The power due to a wire, leaving out what the `doubtful` wires give it.
    fn due(&self, pos: BlockPos, doubtful: &BTreeMap<BlockPos, u8>) -> Result<u8, LevelError> {
        let outside = self.view.power_from(pos, |source| !self.is_wire(source))?;
        let links = self.links(pos)?.into_iter();
        let feeds = links.filter(|link| link.gives && !doubtful.contains_key(&link.pos));
        Ok(feeds.map(|link| link.power.saturating_sub(1)).fold(outside, u8::max))
    }

    /// The new powers of the wire at `start` and of those that depend on it. Power falls with
    /// each link, so neither search goes further than 15 links, however large the net is.
    fn solve(&self, start: BlockPos, power: u8) -> Result<BTreeMap<BlockPos, u8>, LevelError> {
        let mut powers = BTreeMap::new();
        let due = self.due(start, &powers)?;
        if due == power {
            return Ok(powers);
        }
        // Forget the power of each wire that may have had it from the start.
        powers.insert(start, 0);
        let mut fading = Vec::from_iter((due < power).then_some((start, power)));
        while let Some((pos, power)) = fading.pop() {
            for link in self.links(pos)? {
                let depends = link.takes && (1..power).contains(&link.power);
                if depends && powers.insert(link.pos, 0).is_none() {
                    fading.push((link.pos, link.power));
                }
            }
        }
        // Spread what still reaches them, strongest first.
        let due = powers.keys().map(|&pos| Ok((self.due(pos, &powers)?, pos)));
        let mut spreading = due.collect::<Result<BinaryHeap<_>, LevelError>>()?;
        while let Some((power, pos)) = spreading.pop() {
            if powers.get(&pos).is_some_and(|&known| known >= power) {
                continue;
            }
            powers.insert(pos, power);
            for link in self.links(pos)? {
                if link.takes && power - 1 > *powers.get(&link.pos).unwrap_or(&link.power) {
                    spreading.push((power - 1, link.pos));
                }
            }
        }
        Ok(powers)
    }
}

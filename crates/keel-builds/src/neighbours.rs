//! The properties that MCEdit and Bedrock files leave out, because their games work them out
//! from the blocks around.

use foldhash::HashMap;
use keel_voxel::{BlockPos, ShapeKind, StateId};

use crate::{BlockTable, build::block_at};

/// A horizontal direction, in quarter turns clockwise from north.
#[derive(Clone, Copy, PartialEq)]
struct Side(usize);

impl Side {
    const NAMES: [&str; 4] = ["north", "east", "south", "west"];
    const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    fn turned(self, quarters: usize) -> Self {
        Self((self.0 + quarters) % 4)
    }

    fn crosses(self, other: Self) -> bool {
        self.0 % 2 != other.0 % 2
    }

    fn offset(self) -> [i32; 3] {
        [[0, 0, -1], [1, 0, 0], [0, 0, 1], [-1, 0, 0]][self.0]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Stairs,
    WoodenFence,
    BrickFence,
    Gate,
    Pane,
    Wall,
    Door,
    Chest,
    TallPlant,
    /// Solid, but nothing joins it.
    Aloof,
    Other,
}

impl Family {
    fn of(block_name: &str) -> Self {
        let Some(name) = block_name.strip_prefix("minecraft:") else { return Self::Other };
        match name {
            "nether_brick_fence" => Self::BrickFence,
            "chest" | "trapped_chest" => Self::Chest,
            "sunflower" | "lilac" | "tall_grass" | "large_fern" | "rose_bush" | "peony" => {
                Self::TallPlant
            }
            _ => match name.rsplit('_').next() {
                Some("stairs") => Self::Stairs,
                Some("fence") => Self::WoodenFence,
                Some("gate") => Self::Gate,
                Some("pane" | "bars") => Self::Pane,
                Some("wall") => Self::Wall,
                Some("door") => Self::Door,
                Some("leaves" | "barrier" | "pumpkin" | "lantern" | "melon" | "box")
                    if name != "sea_lantern" =>
                {
                    Self::Aloof
                }
                _ => Self::Other,
            },
        }
    }
}

/// Gives stairs their corners, fences, panes and walls their arms, and each half of a door, chest
/// or tall plant what only the other half stores. `blocks` are in position order, near the origin.
pub(crate) fn derive_states(blocks: &mut [(BlockPos, StateId)], table: &BlockTable) {
    let mut families = HashMap::default();
    for &(_, state) in &*blocks {
        families.entry(state).or_insert_with(|| match table.block_name(state) {
            Some(name) if table.is_vanilla(state) => Family::of(name),
            _ => Family::Other,
        });
    }
    // Stairs go first, as their shape decides what can join them.
    for stairs in [true, false] {
        for at in 0..blocks.len() {
            let (pos, state) = blocks[at];
            if (families[&state] == Family::Stairs) == stairs {
                let site = Site { blocks, table, families: &families, pos, state };
                if let Some(derived) = site.derive() {
                    blocks[at].1 = derived;
                    families.insert(derived, families[&state]);
                }
            }
        }
    }
}

/// One block among its neighbours.
struct Site<'a> {
    blocks: &'a [(BlockPos, StateId)],
    table: &'a BlockTable,
    families: &'a HashMap<StateId, Family>,
    pos: BlockPos,
    state: StateId,
}

impl Site<'_> {
    fn derive(&self) -> Option<StateId> {
        match self.families[&self.state] {
            Family::Stairs => self.table.with_property(self.state, "shape", self.stair_shape()?),
            Family::WoodenFence | Family::BrickFence | Family::Pane => self.arms("true", "false"),
            Family::Wall => self.wall(),
            Family::Door => self.door(),
            Family::Chest => self.chest(),
            Family::TallPlant if self.is_upper() => {
                self.table.with_property(self.relative([0, -1, 0])?, "half", "upper")
            }
            _ => None,
        }
    }

    fn at(&self, [x, y, z]: [i32; 3]) -> Option<StateId> {
        block_at(self.blocks, BlockPos::new(self.pos.x + x, self.pos.y + y, self.pos.z + z))
    }

    /// The neighbour at `offset`, if it is of this block's family.
    fn relative(&self, offset: [i32; 3]) -> Option<StateId> {
        self.at(offset).filter(|other| self.families[other] == self.families[&self.state])
    }

    fn facing(&self, state: StateId) -> Option<Side> {
        let facing = self.table.property(state, "facing")?;
        Side::NAMES.iter().position(|name| *name == facing).map(Side)
    }

    fn is_upper(&self) -> bool {
        self.table.property(self.state, "half") == Some("upper")
    }

    fn stair_shape(&self) -> Option<&'static str> {
        let facing = self.facing(self.state)?;
        let half = |state| self.table.property(state, "half");
        let stair_facing = |side: Side| {
            self.facing(self.relative(side.offset()).filter(|it| half(*it) == half(self.state))?)
        };
        // A crossing stair makes a corner, unless that would break a straight row.
        let corner = |at: Side, row_side_turn: usize| {
            let other = stair_facing(at).filter(|other| other.crosses(facing))?;
            let is_left = other == facing.turned(3);
            (stair_facing(other.turned(row_side_turn)) != Some(facing)).then_some(is_left)
        };
        Some(match (corner(facing, 2), corner(facing.turned(2), 0)) {
            (Some(true), _) => "outer_left",
            (Some(false), _) => "outer_right",
            (None, Some(true)) => "inner_left",
            (None, Some(false)) => "inner_right",
            (None, None) => "straight",
        })
    }

    fn joins(&self, side: Side) -> bool {
        let Some(other) = self.at(side.offset()) else { return false };
        match (self.families[&self.state], self.families[&other]) {
            (own, theirs) if own == theirs => true,
            (Family::Pane, Family::Wall) | (Family::Wall, Family::Pane) => true,
            (Family::Pane, Family::Gate) | (_, Family::Aloof) => false,
            (_, Family::Gate) => self.facing(other).is_some_and(|facing| facing.crosses(side)),
            _ => self.has_full_face(other, side.turned(2)),
        }
    }

    /// The boxes of a vanilla shape do not overlap, so their areas on a face add up.
    fn has_full_face(&self, state: StateId, face: Side) -> bool {
        let (normal, along) = if face.crosses(Side(0)) { (0, 2) } else { (2, 0) };
        let boxes = self.table.shape(state, ShapeKind::Collision).boxes().iter();
        let area = |(min, max): ([f64; 3], [f64; 3])| {
            let touches =
                if face.offset()[normal] > 0 { max[normal] >= 1.0 } else { min[normal] <= 0.0 };
            if touches { (max[along] - min[along]) * (max[1].min(1.0) - min[1]) } else { 0.0 }
        };
        boxes.map(|it| area((it.min(), it.max()))).sum::<f64>() >= 1.0
    }

    fn arms(&self, joined: &str, apart: &str) -> Option<StateId> {
        Side::ALL.into_iter().try_fold(self.state, |state, side| {
            let value = if self.joins(side) { joined } else { apart };
            self.table.with_property(state, Side::NAMES[side.0], value)
        })
    }

    fn wall(&self) -> Option<StateId> {
        let is_straight = matches!(
            Side::ALL.map(|side| self.joins(side)),
            [true, false, true, false] | [false, true, false, true]
        );
        let has_post = !is_straight || self.at([0, 1, 0]).is_some();
        self.table.with_property(self.arms("low", "none")?, "up", &has_post.to_string())
    }

    fn door(&self) -> Option<StateId> {
        let (other, stored_there) = if self.is_upper() {
            (self.relative([0, -1, 0])?, ["facing", "open"])
        } else {
            (self.relative([0, 1, 0])?, ["hinge", "powered"])
        };
        stored_there.into_iter().try_fold(self.state, |state, name| {
            self.table.with_property(state, name, self.table.property(other, name)?)
        })
    }

    /// Pairs a row of exactly two, as a longer one does not show which belong together.
    fn chest(&self) -> Option<StateId> {
        let right = self.facing(self.state)?.turned(1).offset();
        let same = |steps: i32| {
            let other = self.at(right.map(|it| it * steps));
            other.and_then(|it| self.table.with_property(it, "type", "single")) == Some(self.state)
        };
        let half = match [-2, -1, 1, 2].map(same) {
            [_, false, true, false] => "left",
            [false, true, false, _] => "right",
            _ => return None,
        };
        self.table.with_property(self.state, "type", half)
    }
}

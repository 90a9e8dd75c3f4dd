//! Rails in a hash map. Sides are numbered clockwise from above: north (-Z) is 0, east 1.

use foldhash::{HashMap, HashSet};

/// `[x, y, z]`.
pub type Pos = [i32; 3];

/// What a rail does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Nothing.
    Standard,
    /// Drives or brakes.
    Powered,
    /// Signals.
    Detector,
}

/// Where a rail leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// To this side and the opposite one.
    Straight(u8),
    /// Up to this side.
    Slope(u8),
    /// To this side and the next.
    Corner(u8),
    /// With its stem at this side.
    Tee(u8),
    /// To all sides.
    Cross,
}

/// One block of track.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rail {
    /// What it does.
    pub kind: Kind,
    /// Where it leads.
    pub shape: Shape,
    /// Whether it has power.
    pub powered: bool,
}

/// Rails and walls.
#[derive(Clone, Debug, Default)]
pub struct Network {
    /// The rails.
    pub rails: HashMap<Pos, Rail>,
    /// The solid blocks.
    pub walls: HashSet<Pos>,
}

/// A cart's way through one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub pos: Pos,
    pub rail: Rail,
    pub from: usize,
    pub to: usize,
    pub length: f64,
    pub rise: f64,
    pub next: Option<Pos>,
    pub wall_ahead: bool,
    pub wall_behind: bool,
}

/// The block on one side of another, and so much higher.
pub fn step([x, y, z]: Pos, side: usize, up: i32) -> Pos {
    [x + [0, 1, 0, -1][side], y + up, z + [-1, 0, 1, 0][side]]
}

impl Shape {
    /// How high it meets a side, if it leads there.
    pub fn height(self, side: usize) -> Option<i32> {
        let turn = |from: u8| (side + 4 - usize::from(from)) % 4;
        match self {
            Self::Slope(high) if turn(high) == 0 => Some(1),
            Self::Straight(axis) | Self::Slope(axis) => (turn(axis) % 2 == 0).then_some(0),
            Self::Corner(first) => (turn(first) < 2).then_some(0),
            Self::Tee(stem) => (turn(stem) != 2).then_some(0),
            Self::Cross => Some(0),
        }
    }
}

impl Network {
    pub(super) fn way(&self, pos: Pos, from: usize) -> Way {
        let rail = self.rails[&pos];
        let to = match rail.shape {
            Shape::Corner(first) if usize::from(first) == from => from + 1,
            Shape::Corner(first) => first.into(),
            Shape::Tee(stem) => {
                let stem = usize::from(stem);
                match (stem + if rail.powered { 3 } else { 1 }) % 4 {
                    arm if from == stem => arm,
                    arm if from == arm => stem,
                    _ => from + 2,
                }
            }
            _ => from + 2,
        };
        self.route(pos, rail, from, to % 4)
    }

    pub(super) fn route(&self, pos: Pos, rail: Rail, from: usize, to: usize) -> Way {
        let height = |side| rail.shape.height(side).expect("the rail leads there");
        let length = match rail.shape {
            Shape::Slope(_) => std::f64::consts::SQRT_2,
            Shape::Corner(first) if self.alternates(pos, first) => std::f64::consts::FRAC_1_SQRT_2,
            _ => 1.0,
        };
        let beyond = step(pos, to, height(to));
        let next = [0, 1].into_iter().find_map(|down| {
            let next = [beyond[0], beyond[1] - down, beyond[2]];
            (self.rails.get(&next)?.shape.height((to + 2) % 4) == Some(down)).then_some(next)
        });
        let wall_ahead = next.is_none() && self.walls.contains(&beyond);
        // It matters only where it can launch a cart, or hold one at the foot of a slope.
        let wall_behind = (rail.kind == Kind::Powered || length > 1.0)
            && self.walls.contains(&step(pos, from, height(from)));
        let rise = f64::from(height(to) - height(from));
        Way { pos, rail, from, to, length, rise, next, wall_ahead, wall_behind }
    }

    fn alternates(&self, pos: Pos, first: u8) -> bool {
        [first, (first + 1) % 4].into_iter().any(|side| {
            let next = self.rails.get(&step(pos, side.into(), 0));
            next.is_some_and(|next| next.shape == Shape::Corner((first + 2) % 4))
        })
    }
}

impl Way {
    pub fn point(&self, along: f64) -> [f64; 3] {
        let centre = [0.5, self.rise.abs() / 2.0, 0.5];
        let edge = |side: usize, up: f64| {
            let [x, _, z] = step([0; 3], side, 0).map(f64::from);
            [0.5 + x / 2.0, up.max(0.0), 0.5 + z / 2.0]
        };
        let (start, end, part) =
            (edge(self.from, -self.rise), edge(self.to, self.rise), along / self.length);
        let (start, end, part) = match part {
            _ if self.length < 1.0 => (start, end, part),
            ..0.5 => (start, centre, 2.0 * part),
            _ => (centre, end, 2.0 * part - 1.0),
        };
        [0, 1, 2]
            .map(|axis| f64::from(self.pos[axis]) + start[axis] + (end[axis] - start[axis]) * part)
    }
}

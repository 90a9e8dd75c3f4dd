//! Finds overlaps by looking up cells in a plain grid, and has the oracle measure them.

use anyhow::{Result, ensure};
use fastrand::Rng;
use foldhash::HashMap;
use keel_oracle::{Block, Body, Placement, separation};
use keel_server::{
    Actor,
    model::{Mat3, Pose, Quat, Vec3},
    voxel::{BlockPos, ShapeKind},
};

use super::arena::Arena;

const DEEPEST_ALLOWED: f64 = 1e-6;
/// Boxes whose bounds overlap by less cannot overlap by more.
const NEGLIGIBLE: f64 = 1e-8;

/// The terrain, a ship or an actor.
#[derive(Default)]
struct Solid {
    /// Large boxes, which are in no grid.
    slabs: Vec<Block>,
    grid: HashMap<[i32; 3], Vec<Block>>,
    /// Every position that has ever had a cell, and bounds around those.
    cells: Vec<[i32; 3]>,
    bounds: [Vec3; 2],
    place: Place,
    former: Place,
}

#[derive(Clone, Copy, PartialEq)]
struct Place {
    placement: Placement,
    rotation: Mat3,
    origin: Vec3,
}

impl Default for Place {
    fn default() -> Self {
        Self::of(&Pose::IDENTITY)
    }
}

impl Place {
    fn of(pose: &Pose) -> Self {
        let Quat { w, x, y, z } = pose.rotation().quat();
        let (translation, pivot) = (pose.translation().into(), pose.pivot().into());
        let placement =
            Placement { translation, pivot, rotation_wxyz: [w, x, y, z], ..Placement::WORLD };
        Self {
            placement,
            rotation: pose.rotation().matrix(),
            origin: pose.world_from_local(Vec3::zeros()),
        }
    }

    fn local(&self, point: Vec3) -> Vec3 {
        self.rotation.transpose() * (point - self.origin)
    }
}

fn corners(block: &Block) -> [Vec3; 2] {
    [block.min, block.max].map(|corner| Vec3::from(corner) + Vec3::from(block.cell.map(f64::from)))
}

fn meet([min, max]: &[Vec3; 2], [other_min, other_max]: &[Vec3; 2]) -> bool {
    (max.inf(other_max) - min.sup(other_min)).min() > NEGLIGIBLE
}

impl Solid {
    fn near(&self, bounds: [Vec3; 2], mut visit: impl FnMut(&Block)) {
        let mut offer = |block: &Block| {
            if meet(&corners(block), &bounds) {
                visit(block);
            }
        };
        self.slabs.iter().for_each(&mut offer);
        if self.grid.is_empty() || !meet(&self.bounds, &bounds) {
            return;
        }
        // A box reaches at most half a block out of its cell.
        let [min, max] = [bounds[0].add_scalar(-0.5), bounds[1].add_scalar(0.5)]
            .map(|it| it.map(|it| it.floor() as i32));
        for x in min.x..=max.x {
            for y in min.y..=max.y {
                (min.z..=max.z)
                    .filter_map(|z| self.grid.get(&[x, y, z]))
                    .flatten()
                    .for_each(&mut offer);
            }
        }
    }

    /// How deep `blocks`, at `place`, are in this solid.
    fn depth<'a>(&self, place: &Place, blocks: impl Iterator<Item = &'a Block>) -> f64 {
        let (rotation, origin) =
            (self.place.rotation.transpose() * place.rotation, self.place.local(place.origin));
        let mut deepest = 0_f64;
        for block in blocks {
            let [min, max] = corners(block);
            let (centre, half) =
                (rotation * (min + max) / 2.0 + origin, rotation.abs() * (max - min) / 2.0);
            self.near([centre - half, centre + half], |other| {
                let own = Body { blocks: std::slice::from_ref(block), placement: place.placement };
                let other =
                    Body { blocks: std::slice::from_ref(other), placement: self.place.placement };
                deepest = deepest.max(-separation(own, other, 0.0));
            });
        }
        deepest
    }

    /// Whether a point that went from `from` to `to` must have passed through a box: whether the
    /// straight way is barred, and every way along the axes too.
    fn parts(&self, from: Vec3, to: Vec3) -> bool {
        let (from, to) = (self.former.local(from), self.place.local(to));
        let is_barred = |from: Vec3, to: Vec3| {
            let mut is_barred = false;
            self.near([from.inf(&to).add_scalar(-1e-3), from.sup(&to).add_scalar(1e-3)], |block| {
                let [first, second] =
                    corners(block).map(|corner| (corner - from).component_div(&(to - from)));
                is_barred |= first.inf(&second).max().max(0.0) < first.sup(&second).min().min(1.0);
            });
            is_barred
        };
        let by_axes = |order: [usize; 3]| {
            let mut at = from;
            order.into_iter().any(|axis| {
                let start = at;
                at[axis] = to[axis];
                is_barred(start, at)
            })
        };
        is_barred(from, to)
            && [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
                .into_iter()
                .all(by_axes)
    }
}

pub(super) struct Checker {
    /// The ships, and then the terrain.
    solids: Vec<Solid>,
    hollow: [Vec3; 2],
    centres: Vec<Vec3>,
    is_edited: Vec<bool>,
    pub deepest: f64,
}

impl Checker {
    pub fn new(arena: &Arena) -> Result<Self> {
        let slab = |&[min, max]: &[[i32; 3]; 2]| Block {
            cell: min,
            min: [0.0; 3],
            max: std::array::from_fn(|axis| f64::from(max[axis] - min[axis])),
        };
        let mut solids = Vec::from_iter(arena.ships.iter().map(|_| Solid::default()));
        solids.push(Solid { slabs: arena.slabs.iter().map(slab).collect(), ..Solid::default() });
        let mut checker = Self {
            solids,
            hollow: corners(&slab(&arena.hollow)),
            centres: arena.actors().map(|it| centre(&it.actor)).collect(),
            is_edited: vec![true; arena.ships.len()],
            deepest: 0.0,
        };
        for (ship, &id) in arena.ships.iter().enumerate() {
            let carrier = arena.sandbox.server.carrier(id)?;
            carrier.cells().try_for_each(|cell| checker.read_cell(arena, ship, cell.pos))?;
            let solid = &mut checker.solids[ship];
            (solid.place, solid.cells) =
                (Place::of(carrier.pose()), carrier.cells().map(|it| it.pos.to_array()).collect());
        }
        Ok(checker)
    }

    pub fn read_cell(&mut self, arena: &Arena, ship: usize, pos: BlockPos) -> Result<()> {
        let state = arena.sandbox.server.carrier(arena.ships[ship])?.state(pos);
        let shape = state
            .map(|state| arena.sandbox.game.catalog().table().shape(state, ShapeKind::Collision));
        let (cell, solid) = (pos.to_array(), &mut self.solids[ship]);
        let boxes = shape.iter().flat_map(|shape| shape.boxes());
        let blocks = Vec::from_iter(boxes.map(|it| Block { cell, min: it.min(), max: it.max() }));
        for [min, max] in blocks.iter().map(corners) {
            solid.bounds = [solid.bounds[0].inf(&min), solid.bounds[1].sup(&max)];
        }
        solid.grid.insert(cell, blocks);
        self.is_edited[ship] = true;
        Ok(())
    }

    pub fn any_cell(&self, ship: usize, rng: &mut Rng) -> BlockPos {
        self.solids[ship].cells[rng.usize(..self.solids[ship].cells.len())].into()
    }

    /// Tells whether there is room for an actor, and if so expects it there.
    pub fn accept_teleport(&mut self, index: usize, actor: &Actor) -> bool {
        let has_room = self.is_in_hollow(centre(actor)) && self.actor_depth(actor) <= 0.0;
        if has_room {
            self.centres[index] = centre(actor);
        }
        has_room
    }

    pub fn check(&mut self, arena: &Arena) -> Result<()> {
        for ((solid, &id), is_new) in
            self.solids.iter_mut().zip(&arena.ships).zip(&mut self.is_edited)
        {
            (solid.former, solid.place) =
                (solid.place, Place::of(arena.sandbox.server.carrier(id)?.pose()));
            *is_new |= solid.former != solid.place;
        }
        for (index, ship) in self.solids[..arena.ships.len()].iter().enumerate() {
            let hull =
                Block { cell: [0; 3], min: ship.bounds[0].into(), max: ship.bounds[1].into() };
            for (later, other) in self.solids.iter().enumerate().skip(index + 1) {
                let is_new = self.is_edited[index] || self.is_edited.get(later) == Some(&true);
                let outline =
                    Block { min: other.bounds[0].into(), max: other.bounds[1].into(), ..hull };
                let outline = Solid {
                    slabs: [&other.slabs[..], &[outline]].concat(),
                    place: other.place,
                    ..Solid::default()
                };
                if is_new && outline.depth(&ship.place, [&hull].into_iter()) > 0.0 {
                    let depth = other.depth(&ship.place, ship.grid.values().flatten());
                    ensure!(
                        depth <= DEEPEST_ALLOWED,
                        "ship {index} is {depth} deep in solid {later}"
                    );
                    self.deepest = self.deepest.max(depth);
                }
            }
        }
        self.is_edited.fill(false);
        ensure!(arena.actors().count() == self.centres.len(), "an actor is gone");
        for (index, entity) in arena.actors().enumerate() {
            let (actor, depth) = (&entity.actor, self.actor_depth(&entity.actor));
            let (from, to) = (self.centres[index], centre(actor));
            ensure!(depth <= DEEPEST_ALLOWED, "actor {index} is {depth} deep: {actor:?}");
            let is_through =
                !self.is_in_hollow(to) || self.solids.iter().any(|solid| solid.parts(from, to));
            ensure!(!is_through, "actor {index} went through something from {from:?}: {actor:?}");
            (self.centres[index], self.deepest) = (to, self.deepest.max(depth));
        }
        Ok(())
    }

    fn is_in_hollow(&self, point: Vec3) -> bool {
        self.hollow[0] < point && point < self.hollow[1]
    }

    fn actor_depth(&self, actor: &Actor) -> f64 {
        let (feet, gait) = (actor.walker.feet, actor.walker.gait);
        let (half, height) = (f64::from(gait.width) / 2.0, gait.height.into());
        let block = Block { cell: [0; 3], min: [-half, 0.0, -half], max: [half, height, half] };
        let placement = Placement { translation: feet.into(), ..Placement::WORLD };
        let place = Place { placement, rotation: Mat3::identity(), origin: feet };
        self.solids
            .iter()
            .map(|solid| solid.depth(&place, [&block].into_iter()))
            .fold(0.0, f64::max)
    }
}

fn centre(actor: &Actor) -> Vec3 {
    actor.walker.feet + Vec3::y() * f64::from(actor.walker.gait.height / 2.0)
}

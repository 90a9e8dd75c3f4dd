//! The boxes near an actor, each as the set of displacements that would put the actor inside it.
//!
//! That set is the Minkowski sum of the two boxes: a span along each of their separating axes. All
//! boxes of one obstacle share those axes. Everything is measured from the actor, so the world
//! border is as precise as the origin.

use std::ops::Range;

use keel_model::{Mat3, Vec3};

use super::FORGIVEN;
use crate::{
    Aabb, Halt,
    budget::Meter,
    index::Brick,
    query::{Place, Source, Surroundings},
};

/// Directions that differ by less are one. The longest hull makes under 1e-7 blocks of that.
const PARALLEL: f64 = 1e-11;

/// How an obstacle's axes lie to the world's.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slant {
    /// Along them, as the terrain's are.
    #[default]
    Aligned,
    /// One is vertical.
    Turned,
    Tilted,
}

impl Slant {
    #[inline]
    pub fn of(rotation: &Mat3) -> Self {
        let has_local_axis = |world_axis: usize| {
            (0..3).filter(|&local| rotation[(world_axis, local)].abs() < PARALLEL).count() == 2
        };
        match (has_local_axis(1), has_local_axis(0)) {
            (true, true) => Self::Aligned,
            (true, false) => Self::Turned,
            (false, _) => Self::Tilted,
        }
    }
}

/// An actor's box, moved by an offset that is kept apart so that the sum does not round.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    pub bounds: Aabb,
    pub offset: Vec3,
}

impl Stance {
    #[inline]
    pub fn new(bounds: &Aabb) -> Self {
        Self { bounds: *bounds, offset: Vec3::zeros() }
    }

    #[inline]
    pub fn moved(self, displacement: Vec3) -> Self {
        Self { offset: self.offset + displacement, ..self }
    }

    #[inline]
    pub fn centre_in(&self, place: &Place) -> Vec3 {
        place.local(self.bounds.min, self.offset + self.bounds.half_size())
    }

    /// Local bounds of the box under every displacement in `reach`.
    #[inline]
    pub fn region_in(&self, place: &Place, reach: &Aabb) -> Aabb {
        let centre = self.moved(reach.min + reach.half_size()).centre_in(place);
        place.bounds_around(centre, self.bounds.half_size() + reach.half_size())
    }
}

/// Where an obstacle is, and where the actor has just been as that obstacle sees it.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub place: Place,
    /// The displacement that takes the actor back there.
    pub came_from: Vec3,
    /// How deep it may seem to have been in a box that it was in fact outside.
    pub doubt: f64,
}

impl Sighting {
    #[inline]
    pub fn still(place: Place) -> Self {
        Self { place, came_from: Vec3::zeros(), doubt: FORGIVEN }
    }
}

pub(super) struct Axis {
    /// A unit world direction.
    pub normal: Vec3,
    local: Vec3,
    /// Half the actor's width along it.
    radius: f64,
    /// Where [`Sighting::came_from`] lies along it.
    pub came_from: f64,
}

/// The solids of one obstacle. Its axes are the world's three, then its own faces, then edges.
pub(super) struct Group {
    pub source: Source,
    pub sighting: Sighting,
    pub slant: Slant,
    axes: Range<usize>,
    bricks: Range<usize>,
    first_span: usize,
}

/// One box of an obstacle. The actor is inside it where it is within every span.
#[derive(Clone, Copy)]
pub(super) struct Solid<'a> {
    pub group: &'a Group,
    pub brick: &'a Brick,
    pub axes: &'a [Axis],
    pub spans: &'a [[f64; 2]],
}

impl Solid<'_> {
    /// The shortest way out from the displacement `at`; negative from outside.
    #[inline]
    pub fn depth(&self, at: Vec3) -> f64 {
        depth(self.axes.iter().map(|axis| axis.normal.dot(&at)), self.spans)
    }
}

#[inline]
fn depth(positions: impl Iterator<Item = f64>, spans: &[[f64; 2]]) -> f64 {
    let lesser = |a: f64, b: f64| if a < b { a } else { b };
    positions
        .zip(spans)
        .fold(f64::MAX, |least, (at, [lo, hi])| lesser(least, lesser(at - lo, hi - at)))
}

#[derive(Default)]
pub(super) struct Solids {
    groups: Vec<Group>,
    axes: Vec<Axis>,
    bricks: Vec<Brick>,
    spans: Vec<[f64; 2]>,
    /// The greatest slant of any solid.
    pub slant: Slant,
    /// The deepest that the actor was in any solid, where it came from, of those that block it.
    pub start_depth: f64,
}

impl Solids {
    /// Keeps the boxes that the actor could meet with a displacement in `reach`. Those that it
    /// was already inside are cut down to single cells, and stop nothing until it has left them.
    #[inline]
    pub fn gather(
        &mut self,
        surroundings: &mut Surroundings,
        actor: &Stance,
        reach: &Aabb,
        sight: impl Fn(Source) -> Sighting,
    ) -> Result<(), Halt> {
        self.groups.clear();
        self.axes.clear();
        self.bricks.clear();
        self.spans.clear();
        (self.slant, self.start_depth) = (Slant::Aligned, 0.0);
        for source in surroundings.scene.sources() {
            self.add_obstacle(surroundings, actor, reach, source, &sight(source))?;
        }
        Ok(())
    }

    /// Calls `visit` with each solid, at the price of a box test.
    #[inline(always)]
    pub fn each<'a>(
        &'a self,
        meter: &mut Meter,
        mut visit: impl FnMut(Solid<'a>),
    ) -> Result<(), Halt> {
        meter.test_boxes(self.bricks.len())?;
        for group in &self.groups {
            let (axes, mut rest) =
                (&self.axes[group.axes.clone()], &self.spans[group.first_span..]);
            for brick in &self.bricks[group.bricks.clone()] {
                let spans;
                (spans, rest) = rest.split_at(axes.len());
                visit(Solid { group, brick, axes, spans });
            }
        }
        Ok(())
    }

    fn add_obstacle(
        &mut self,
        surroundings: &mut Surroundings,
        actor: &Stance,
        reach: &Aabb,
        source: Source,
        sighting: &Sighting,
    ) -> Result<(), Halt> {
        let (first_axis, first_brick, first_span) =
            (self.axes.len(), self.bricks.len(), self.spans.len());
        let (place, mut slant) = (&sighting.place, Slant::Aligned);
        let centre = actor.centre_in(place);
        surroundings.any_brick(source, &actor.region_in(place, reach), &mut |brick, meter| {
            if self.axes.len() == first_axis {
                slant = self.add_axes(actor.bounds.half_size(), sighting);
            }
            let terrain = source == Source::Terrain;
            let adding =
                Adding { actor, centre, reach, terrain, first_axis, doubt: sighting.doubt };
            self.add_brick(brick, &adding, meter).map(|()| false)
        })?;
        if self.bricks.len() > first_brick {
            let (axes, bricks) = (first_axis..self.axes.len(), first_brick..self.bricks.len());
            self.groups.push(Group {
                source,
                sighting: *sighting,
                slant,
                axes,
                bricks,
                first_span,
            });
            self.slant = self.slant.max(slant);
        }
        Ok(())
    }

    fn add_axes(&mut self, half: Vec3, Sighting { place, came_from, .. }: &Sighting) -> Slant {
        let mut add = |normal: Vec3| {
            let (local, radius) = (place.local_direction(normal), normal.abs().dot(&half));
            self.axes.push(Axis { normal, local, radius, came_from: normal.dot(came_from) });
        };
        let world = Place::WORLD.world_from_local.data.0.map(Vec3::from);
        let own = place.world_from_local.data.0.map(Vec3::from);
        let slant = Slant::of(&place.world_from_local);
        world.into_iter().for_each(&mut add);
        match slant {
            Slant::Aligned => {}
            Slant::Turned => own.into_iter().filter(|face| face.y.abs() < PARALLEL).for_each(add),
            Slant::Tilted => {
                own.into_iter().for_each(&mut add);
                for first in &world {
                    let across = own.iter().map(|second| first.cross(second));
                    across.filter_map(|axis| axis.try_normalize(PARALLEL)).for_each(&mut add);
                }
            }
        }
        slant
    }

    fn add_brick(&mut self, brick: &Brick, adding: &Adding, meter: &mut Meter) -> Result<(), Halt> {
        meter.open_nodes(1)?;
        let &Adding { actor: &Stance { bounds, offset }, centre, reach, .. } = adding;
        let (axes, first_span) = (&self.axes[adding.first_axis..], self.spans.len());
        if adding.terrain {
            // Corner less corner, which gives vanilla's gaps to the bit.
            let (lo, hi) = (brick.min - bounds.max - offset, brick.max - bounds.min - offset);
            self.spans.extend([[lo.x, hi.x], [lo.y, hi.y], [lo.z, hi.z]]);
        } else {
            let (between, half) = (brick.centre() - centre, brick.half_size());
            self.spans.extend(axes.iter().map(|axis| {
                let middle = axis.local.dot(&between);
                let radius = axis.local.abs().dot(&half) + axis.radius;
                [middle - radius, middle + radius]
            }));
        }
        let spans = &self.spans[first_span..];
        let corner = |side: usize| Vec3::new(spans[0][side], spans[1][side], spans[2][side]);
        let start_depth = depth(axes.iter().map(|axis| axis.came_from), spans);
        if !reach.overlaps(corner(0), corner(1)) {
            self.spans.truncate(first_span);
        } else if start_depth <= adding.doubt {
            self.start_depth = self.start_depth.max(start_depth);
            self.bricks.push(*brick);
        } else if let Some(halves) = brick.halves() {
            // Being inside one cell of a merged box excuses none of its other cells.
            self.spans.truncate(first_span);
            for half in &halves {
                self.add_brick(half, adding, meter)?;
            }
        } else {
            self.bricks.push(*brick);
        }
        Ok(())
    }
}

/// What all bricks of one obstacle are measured against.
struct Adding<'a> {
    actor: &'a Stance,
    /// The actor's centre, in the obstacle's frame.
    centre: Vec3,
    reach: &'a Aabb,
    terrain: bool,
    first_axis: usize,
    doubt: f64,
}

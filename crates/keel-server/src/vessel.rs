use std::{borrow::Cow, collections::VecDeque, sync::OnceLock};

use foldhash::HashMap;
use keel_adapters::Machinery;
use keel_contact::{Body, Hull, Walker};
use keel_model::{Carrier, CellRef, Pose, Step, Uuid};
use keel_residency::Place;
use keel_voxel::{BlockPos, ChunkPos, Key, Shape, ShapeKind};

use crate::{
    CarrierId, Content, Cost,
    actor::Deck,
    bounds::{Bounds, span},
    content::friction,
};

const SHAPE_KINDS: [ShapeKind; 2] = [ShapeKind::Collision, ShapeKind::Selection];

/// A carrier in memory, with all that is derived from it.
pub(crate) struct Vessel {
    pub carrier: Carrier,
    pub machinery: Machinery,
    /// Each is built when first asked for: a parked carrier that nothing nears has none.
    hulls: [OnceLock<Hull>; 2],
    /// Whether any cell has ever had an unusual friction. If not, a rider need not look.
    has_odd_friction: OnceLock<bool>,
    /// Local bounds of all its shapes. Mining does not shrink them.
    pub extent: Bounds,
    /// What it was asked to do in the next tick.
    pub step: Option<Step>,
    /// It is in the server's list of busy carriers.
    pub is_busy: bool,
    /// It has changed in a way that the store has not been told of.
    pub is_unsaved: bool,
    /// Ticks in a row in which the contact quota refused its step.
    pub ticks_deferred: u32,
    /// The tick in which it last took part in motion, and its index there.
    pub entry: (u64, usize),
    /// The tick in which it last moved, the pose from which, and the part of its step that it took.
    pub taken: Option<(u64, Pose, Step)>,
    /// The latest tick in which all its chunks were found ticking.
    pub covered_at: Option<u64>,
    /// The chunk for want of which its last step halted. A rider may overhang all that it sweeps.
    pub lacked: Option<ChunkPos>,
    pub cost: Cost,
    /// Its revision when it was loaded.
    first_revision: u64,
    /// The revision at which each cell last changed its shape since then.
    reshaped: HashMap<BlockPos, u64>,
}

impl Vessel {
    pub fn new(carrier: Carrier, content: &dyn Content) -> Box<Self> {
        let [min, max] = span(carrier.cells().map(|cell| cell.pos)).unwrap_or_default();
        Box::new(Self {
            machinery: Machinery::of(&carrier, content.rules()),
            hulls: Default::default(),
            has_odd_friction: OnceLock::new(),
            extent: Bounds::of_blocks(min, max).grown(content.reach()),
            first_revision: carrier.revision(),
            reshaped: HashMap::default(),
            taken: None,
            carrier,
            step: None,
            covered_at: None,
            lacked: None,
            is_busy: false,
            is_unsaved: false,
            ticks_deferred: 0,
            entry: (0, 0),
            cost: Cost::default(),
        })
    }

    #[inline]
    pub fn id(&self) -> CarrierId {
        CarrierId::of(&self.carrier)
    }

    #[inline]
    pub fn dimension(&self) -> &Key {
        &self.carrier.identity().dimension
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.extent.placed(self.carrier.pose())
    }

    pub fn place(&self) -> Place {
        Place { dimension: self.dimension().clone(), area: self.bounds().area() }
    }

    #[inline]
    pub fn body(&self, kind: ShapeKind, content: &dyn Content) -> Body<'_> {
        let hull = self.hulls[kind as usize].get_or_init(|| {
            let cells = self.carrier.cells();
            let shapes = Vec::from_iter(cells.map(|cell| (cell.pos, content.shape(cell, kind))));
            Hull::new(shapes.iter().map(|(pos, shape)| (*pos, &**shape)))
                .expect("the cells of a carrier are distinct and within the hard caps")
        });
        Body::new(self.id().uuid, hull, *self.carrier.pose())
    }

    #[inline]
    pub fn friction(&self, pos: BlockPos, content: &dyn Content) -> f32 {
        let is_odd = |cell: CellRef| content.friction(cell.state) != Walker::USUAL_FRICTION;
        let may_be_odd = *self.has_odd_friction.get_or_init(|| self.carrier.cells().any(is_odd));
        let state = if may_be_odd { self.carrier.state(pos) } else { None };
        friction(content, state)
    }

    /// Whether it must have each tick, though it does not move.
    #[inline]
    pub fn has_work(&self) -> bool {
        !self.machinery.is_idle() || self.machinery.tended().len() > 0
    }

    #[inline]
    pub fn enlist(&mut self, busy: &mut Vec<Uuid>) {
        if !std::mem::replace(&mut self.is_busy, true) {
            busy.push(self.id().uuid);
        }
    }

    #[inline]
    pub fn note_unsaved(&mut self, unsaved: &mut VecDeque<(u64, Uuid)>, now: u64) {
        if !std::mem::replace(&mut self.is_unsaved, true) {
            unsaved.push_back((now, self.id().uuid));
        }
    }

    /// What it did in the tick `now`.
    #[inline]
    pub fn last_step(&self, now: u64) -> Step {
        match self.taken {
            Some((tick, _, step)) if tick == now => step,
            _ => Step::STILL,
        }
    }

    /// Where it was when the tick `now` began.
    pub fn pose_before(&self, now: u64) -> &Pose {
        match &self.taken {
            Some((tick, pose, _)) if *tick == now => pose,
            _ => self.carrier.pose(),
        }
    }

    #[inline]
    pub fn deck(&self, now: u64) -> Deck {
        Deck { id: self.id(), pose: *self.carrier.pose(), step: self.last_step(now) }
    }

    /// The revision from which a cell is known to have looked as it does.
    pub fn reshaped_at(&self, pos: BlockPos) -> u64 {
        self.reshaped.get(&pos).copied().unwrap_or(self.first_revision)
    }

    /// Brings the shapes up to date with the changes of the carrier's innermost savepoint.
    pub fn follow_changes(&mut self, content: &dyn Content) {
        let reshaped = self.carrier.changed_cells().filter(|&(pos, before)| {
            let is_plain = before.is_some_and(|state| content.traits(state).shape_follows_state);
            !is_plain || before != self.carrier.state(pos)
        });
        self.reshape(&Vec::from_iter(reshaped.map(|(pos, _)| pos)), content);
    }

    /// Undoes the carrier's innermost savepoint.
    pub fn roll_back(&mut self, content: &dyn Content) {
        let changed = Vec::from_iter(self.carrier.changed_cells().map(|(pos, _)| pos));
        self.carrier.roll_back();
        self.reshape(&changed, content);
        self.machinery.refresh(&self.carrier, content.rules(), changed);
    }

    fn reshape(&mut self, positions: &[BlockPos], content: &dyn Content) {
        for &pos in positions {
            let cell = self.carrier.cell(pos);
            if let Some(cell) = cell {
                if content.friction(cell.state) != Walker::USUAL_FRICTION {
                    self.has_odd_friction = true.into();
                }
                self.extent = self.extent.union(Bounds::of_blocks(pos, pos).grown(content.reach()));
                self.reshaped.insert(pos, self.carrier.revision());
            } else {
                self.reshaped.remove(&pos);
            }
            for kind in SHAPE_KINDS {
                let Some(hull) = self.hulls[kind as usize].get_mut() else { continue };
                let shape = cell.map_or(Cow::Borrowed(Shape::EMPTY), |it| content.shape(it, kind));
                hull.set_cell(pos, &shape).expect("a cell is within the hard caps");
            }
        }
    }
}

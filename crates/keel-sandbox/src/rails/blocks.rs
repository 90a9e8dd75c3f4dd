//! Which block states are which rails.

use foldhash::HashMap;
use keel_adapters::{Abilities, Adapter, Adapters, Block, Level, LevelError, StateName};
use keel_server::{
    RailContent,
    rails::{self, Rail, RailKind, RailShape, Side},
};
use keel_voxel::{ShapeKind, StateId};

use crate::Catalog;

/// Standard rail as a tee or a cross, for which vanilla has no state.
pub(crate) const JUNCTION: &str = "keel:junction_rail";

const VANILLA: [(&str, RailKind); 4] = [
    ("minecraft:rail", RailKind::Standard),
    ("minecraft:powered_rail", RailKind::Powered),
    ("minecraft:detector_rail", RailKind::Detector),
    ("minecraft:activator_rail", RailKind::Activator),
];

#[derive(Default)]
pub(crate) struct RailBlocks {
    catalog: rails::Catalog,
    kinds: HashMap<String, RailKind>,
    rails: HashMap<StateId, Rail>,
    states: HashMap<(RailKind, RailShape, bool), StateId>,
}

impl RailBlocks {
    /// Registers the states of every kind of rail.
    pub fn new(registered: &rails::Catalog, blocks: &mut Catalog) -> Self {
        let mut all = Self { catalog: registered.clone(), ..Self::default() };
        let custom =
            registered.rails().map(|(key, _)| (key.as_str(), RailKind::Custom(key.clone())));
        for (name, kind) in VANILLA.into_iter().chain(custom) {
            let is_custom = matches!(kind, RailKind::Custom(_));
            for shape in shapes() {
                let (block, layout) = match (vanilla_shape(shape), shape) {
                    (Some(value), _) if is_custom || kind == RailKind::Standard => (name, value),
                    (Some(_), RailShape::Corner(_)) => continue,
                    (Some(value), _) => (name, value),
                    (None, _) if is_custom => (name, sides(shape)),
                    (None, _) if kind == RailKind::Standard => (JUNCTION, sides(shape)),
                    (None, _) => continue,
                };
                all.kinds.insert(block.into(), kind.clone());
                all.add(blocks, block, &layout, Rail::new(kind.clone(), shape));
            }
        }
        all
    }

    /// The first state of a rail is the one that is laid, and the first rail of a state is the one
    /// that it is: plain rail has no `powered`.
    fn add(&mut self, blocks: &mut Catalog, block: &str, layout: &str, rail: Rail) {
        let wetness: &[_] =
            if block.starts_with("minecraft:") { &["", ",waterlogged=true"] } else { &[""] };
        for (powered, wet) in wetness.iter().flat_map(|wet| [(false, wet), (true, wet)]) {
            if let Ok(state) = blocks.register(&format!("{block}[{layout},powered={powered}{wet}]"))
            {
                self.states.entry((rail.kind.clone(), rail.shape, powered)).or_insert(state);
                self.rails.entry(state).or_insert(Rail { powered, ..rail.clone() });
            }
        }
    }

    #[inline]
    pub fn get(&self, state: StateId) -> Option<&Rail> {
        self.rails.get(&state)
    }

    /// The kind of rail that a block is laid as.
    pub fn kind(&self, block: &str) -> Option<&RailKind> {
        self.kinds.get(block)
    }
}

fn shapes() -> impl Iterator<Item = RailShape> {
    use RailShape::{Corner, Cross, EastWest, NorthSouth, Slope, Tee};
    let sided = Side::ALL.into_iter().flat_map(|side| [Slope(side), Corner(side), Tee(side)]);
    [NorthSouth, EastWest, Cross].into_iter().chain(sided)
}

fn vanilla_shape(shape: RailShape) -> Option<String> {
    let value = match shape {
        RailShape::NorthSouth => "north_south",
        RailShape::EastWest => "east_west",
        RailShape::Corner(side) => {
            ["north_east", "south_east", "south_west", "north_west"][side as usize]
        }
        RailShape::Slope(high) => &format!("ascending_{}", high.direction().name()),
        RailShape::Tee(_) | RailShape::Cross => return None,
    };
    Some(format!("shape={value}"))
}

/// As a fence names its arms, so the state turns as a fence's does.
fn sides(shape: RailShape) -> String {
    Side::ALL.map(|side| format!("{}={}", side.direction().name(), shape.leads_to(side))).join(",")
}

impl RailContent for Catalog {
    fn catalog(&self) -> &rails::Catalog {
        &self.rails.catalog
    }

    fn rail(&self, state: StateId) -> Option<Rail> {
        self.rails.get(state).cloned()
    }

    fn state(&self, rail: &Rail) -> Option<StateId> {
        self.rails.states.get(&(rail.kind.clone(), rail.shape, rail.powered)).copied()
    }

    fn stops_carts(&self, state: StateId) -> bool {
        let is_solid = self.table().shape(state, ShapeKind::Collision).is_cube()
            || self.table().block_name(state).is_some_and(|name| name.ends_with("_stairs"));
        is_solid && self.rails.get(state).is_none()
    }
}

/// Has redstone power the rails that take any.
pub(crate) fn register_switches(registered: &rails::Catalog, adapters: &mut Adapters) {
    let custom = registered.rails().map(|(key, _)| key.as_str());
    let switched = ["minecraft:powered_rail", "minecraft:activator_rail", JUNCTION];
    switched.into_iter().chain(custom).for_each(|block| adapters.register(block, Switch));
}

struct Switch;

impl Adapter for Switch {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { listens: true, ..Abilities::NONE }
    }

    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        let powered = if level.view().power(block.pos)? > 0 { "true" } else { "false" };
        level.set_properties(block.pos, &[("powered", powered)])
    }
}

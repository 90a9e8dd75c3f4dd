//! What follows from the name of a state.

use keel_adapters::StateName;
use keel_server::{BlockTraits, inside::Fluid};
use keel_voxel::{Direction, Registry, ShapeKind, StateId};

use super::{Catalog, OWN_BLOCKS, belongs_to, recipes::is_one_of};
use crate::Behaviour;

const FIXED: &[&str] =
    &["barrier", "bedrock", "end_gateway", "end_portal", "end_portal_frame", "nether_portal"];
const YIELDING: &[&str] = &["dead_bush", "fern", "fire", "seagrass", "short_grass", "soul_fire"];
const ON_WALL: &[&str] =
    &["*_wall_banner", "*_wall_sign", "*wall_torch", "ladder", "tripwire_hook"];
#[rustfmt::skip]
const ON_FLOOR: &[&str] = &[
    "*_banner", "*_carpet", "*_door", "*_pressure_plate", "*_sign", "*rail", "*torch",
    "comparator", "redstone_wire", "repeater",
];
const INSULATING: &[&str] = &["*_leaves", "*glass", "glowstone", "ice", "redstone_block"];

const WATER: u32 = 0;
pub(crate) const LAVA: u32 = 1;

/// What a block does to an entity inside it.
#[derive(Clone, Copy)]
pub(crate) enum Hazard {
    Cactus,
    Cobweb,
    Fire,
    LavaCauldron,
    PowderSnow,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub traits: BlockTraits,
    pub support: Option<Direction>,
    pub conducts: bool,
    pub is_slippery: bool,
    pub fluid: Option<Fluid>,
    pub hazard: Option<Hazard>,
    /// How many of its own item it drops.
    pub drop_count: u32,
}

impl Facts {
    #[cold]
    pub fn of(state: StateId, catalog: &Catalog) -> Self {
        let Catalog { table, behaviour, adapters, .. } = catalog;
        let full_name = table.name(state).unwrap_or_default();
        let name = StateName::new(&full_name);
        let is = |patterns| is_one_of(name.block(), patterns);
        let abilities = adapters.abilities(state, catalog);
        let yielding = table.is_fluid(state) || is(YIELDING);
        let traits = BlockTraits {
            block_entity: table.has_block_entity(state)
                || OWN_BLOCKS.contains(&name.block())
                || catalog.mods.is_block_entity(name.block())
                || abilities.ticks
                || abilities.slots > 0,
            ticks: abilities.ticks || *behaviour == Behaviour::Strict && table.ticks(state),
            // Aboard, a removed mod's block would put the carrier in quarantine at its next load.
            fixed: belongs_to(&full_name, &catalog.removed_mods)
                || *behaviour != Behaviour::Passive && is(FIXED),
            yielding,
            shape_follows_state: true,
        };
        let is_second_half = name.get("half") == Some("upper") || name.get("part") == Some("head");
        let drop_count = match name.get("type") {
            _ if yielding || is_second_half => 0,
            Some("double") => 2,
            _ => 1,
        };
        let conducts = table.shape(state, ShapeKind::Collision).is_cube() && !is(INSULATING);
        Self {
            traits,
            support: support(name).or(catalog.rails.get(state).map(|_| Direction::Down)),
            conducts,
            is_slippery: is(&["ice", "*_ice"]),
            fluid: fluid(name),
            hazard: hazard(name),
            drop_count,
        }
    }
}

fn support(name: StateName) -> Option<Direction> {
    let is = |patterns| is_one_of(name.block(), patterns);
    let behind = name.facing().map(Direction::opposite);
    if is(&["lever", "*_button"]) {
        return match name.get("face")? {
            "floor" => Some(Direction::Down),
            "ceiling" => Some(Direction::Up),
            _ => behind,
        };
    }
    match () {
        () if is(&["*_wall_hanging_sign"]) => None,
        () if is(&["*_hanging_sign"]) => Some(Direction::Up),
        () if is(ON_WALL) => behind,
        () => is(ON_FLOOR).then_some(Direction::Down),
    }
}

fn fluid(name: StateName) -> Option<Fluid> {
    let is = |patterns| is_one_of(name.block(), patterns);
    let is_soaked = name.get("waterlogged") == Some("true")
        || is(&["bubble_column", "kelp", "kelp_plant", "*seagrass"]);
    let level = match is(&["water", "lava"]) {
        true => name.get("level")?.parse::<u8>().ok()?,
        false => is_soaked.then_some(0)?,
    };
    // Levels from 8 are falling, and as full as a source.
    let ninths = if level < 8 { 8 - level } else { 8 };
    Some(Fluid { kind: if is(&["lava"]) { LAVA } else { WATER }, height: f32::from(ninths) / 9.0 })
}

fn hazard(name: StateName) -> Option<Hazard> {
    Some(match name.block().strip_prefix("minecraft:")? {
        "cactus" => Hazard::Cactus,
        "cobweb" => Hazard::Cobweb,
        "fire" | "soul_fire" => Hazard::Fire,
        "lava_cauldron" => Hazard::LavaCauldron,
        "powder_snow" => Hazard::PowderSnow,
        _ => return None,
    })
}

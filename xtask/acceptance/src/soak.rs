//! Ships take random steps at the limits in a closed arena, among wandering and jumping actors,
//! while their cells are mined and put back. A checker that shares no code with Keel watches.

mod arena;
mod checker;

use std::{
    hash::{BuildHasher, Hash, Hasher},
    path::PathBuf,
};

use anyhow::{Context, Result};
use fastrand::Rng;
use keel_sandbox::overworld;
use keel_server::{
    Caller, CellId, End, Endpoint, Spoils,
    contact::WalkInput,
    model::{Cell, Limits, Step, Vec3},
    store::Holder,
    voxel::BlockPos,
};
use serde::Serialize;

use arena::{Arena, MINER};
use checker::Checker;

/// What to run.
#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// A structure file to make ships of; may be repeated [default: Keel's own ship]
    #[arg(long = "build", value_name = "FILE")]
    pub builds: Vec<PathBuf>,
    /// How many ships, taken from the builds in turn
    #[arg(long, default_value_t = 3)]
    pub ships: usize,
    /// How many actors
    #[arg(long, default_value_t = 50)]
    pub actors: usize,
    /// How long to run
    #[arg(long, default_value_t = 1_000_000)]
    pub ticks: u64,
    /// Put the arena in the corner of the world, and not at its origin
    #[arg(long)]
    pub border: bool,
    /// How many threads a tick may use
    #[arg(long, default_value_t = 1)]
    pub threads: usize,
    /// Picks the steps and edits
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

/// What happened. Any fault is an error instead.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// Ticks that were checked.
    pub ticks: u64,
    /// Steps that ended at the terrain or another ship.
    pub blocked: u64,
    /// Steps that ended for an actor's sake.
    pub crushes_avoided: u64,
    /// Steps that a query or a quota refused.
    pub refused: u64,
    /// Cells that were mined or placed.
    pub edits: u64,
    /// Ticks that actors spent on decks, in all.
    pub ticks_aboard: u64,
    /// The deepest overlap that the checker found, in blocks.
    pub deepest: f64,
    /// Of where every ship and actor ended.
    pub state_hash: String,
}

/// Runs a soak.
pub fn run(settings: &Settings) -> Result<Summary> {
    let (mut arena, mut rng) = (Arena::new(settings)?, Rng::with_seed(settings.seed));
    let (mut checker, mut summary) = (Checker::new(&arena)?, Summary::default());
    let (mut steps, mut holes) = (vec![Step::STILL; arena.ships.len()], Vec::new());
    for tick in 0..settings.ticks {
        for (&id, step) in arena.ships.iter().zip(&mut steps) {
            let sandbox = &mut arena.sandbox;
            if rng.u32(..12) == 0 {
                let up = sandbox.server.carrier(id)?.pose().rotation().matrix() * Vec3::y();
                *step = any_step(&mut rng, up)?;
            }
            sandbox.server.drive(&sandbox.game, Caller::Game, id, *step)?;
        }
        if tick % 4 == 0 {
            summary.edits += u64::from(edit(&mut arena, &mut checker, &mut holes, &mut rng)?);
        }
        stir_an_actor(&mut arena, &mut checker, &mut rng)?;
        for motion in arena.sandbox.tick()?.motions {
            match motion.end {
                End::Clear => {}
                End::Blocked(_) => summary.blocked += 1,
                End::Crushing(_) => summary.crushes_avoided += 1,
                _ => summary.refused += 1,
            }
        }
        checker
            .check(&arena)
            .with_context(|| format!("in tick {tick} of seed {}", settings.seed))?;
        summary.ticks += 1;
        summary.ticks_aboard += arena.actors().filter(|it| it.actor.berth.is_some()).count() as u64;
    }
    Ok(Summary { deepest: checker.deepest, state_hash: hash(&arena)?, ..summary })
}

/// Mostly at the limits, and mostly such that the deck stays one to stand on.
fn any_step(rng: &mut Rng, up: Vec3) -> Result<Step> {
    let mut direction = || Vec3::from_fn(|_, _| rng.f64() - 0.5).normalize();
    let (along, about) = (direction(), direction());
    let axis = match rng.u32(..8) {
        0 => Vec3::zeros(),
        1 => about,
        2..5 if up.y < 0.999 => up.cross(&Vec3::y()).try_normalize(1e-9).unwrap_or(about),
        _ => Vec3::y() * about.y.signum(),
    };
    let [length, share] = [(); 2].map(|()| if rng.u32(..4) == 0 { rng.f64().powi(4) } else { 1.0 });
    Ok(Step::new(along * length, axis * share * 5_f64.to_radians(), &Limits::DEFAULT)?)
}

/// Mines a cell or puts one back, and tells whether that was allowed.
fn edit(
    arena: &mut Arena,
    checker: &mut Checker,
    holes: &mut Vec<(usize, BlockPos, Cell)>,
    rng: &mut Rng,
) -> Result<bool> {
    let keel_sandbox::Sandbox { server, game, .. } = &mut arena.sandbox;
    if rng.usize(..16) < holes.len() {
        let index = rng.usize(..holes.len());
        let (ship, pos, cell) = &holes[index];
        let is_placed = server.place(game, Caller::Game, arena.ships[*ship], *pos, cell).is_ok();
        if is_placed {
            checker.read_cell(arena, *ship, *pos)?;
            holes.swap_remove(index);
        }
        return Ok(is_placed);
    }
    let ship = rng.usize(..arena.ships.len());
    let (carrier, pos) = (server.carrier(arena.ships[ship])?, checker.any_cell(ship, rng));
    let is_whole = |cell: &_| {
        <dyn keel_server::Content>::rules(game.catalog()).view(carrier).other_half(*cell)
            == Ok(None)
    };
    let Some(cell) = carrier.cell(pos).filter(|it| carrier.cell_count() > 1 && is_whole(&it.pos))
    else {
        return Ok(false);
    };
    let (cell, id) = (Cell::new(cell.state), CellId::of(carrier, pos).context("it was just read")?);
    let pocket = Endpoint::Inventory(Holder::Player(MINER));
    server.mine(game, Caller::Game, id, Spoils::Store(std::slice::from_ref(&pocket)))?;
    for stack in server.items(game, Caller::Game, &pocket)?.into_iter().flatten() {
        server.extract_items(game, Caller::Game, &pocket, &stack)?;
    }
    holes.push((ship, pos, cell));
    checker.read_cell(arena, ship, pos).map(|()| true)
}

/// Gives one actor new keys to hold or, if it has fallen off, tries to put it on a deck.
fn stir_an_actor(arena: &mut Arena, checker: &mut Checker, rng: &mut Rng) -> Result<()> {
    let Some(index) = rng.choice(0..arena.mobs.len()) else { return Ok(()) };
    let (id, game) = (arena.mobs[index], &mut arena.sandbox.game);
    let (forward, strafe, jump, sprint) =
        (rng.i8(-1..=1), rng.i8(-1..=1), rng.u32(..4) == 0, rng.bool());
    game.steer(id, WalkInput { forward, strafe, jump, sprint, yaw_degrees: rng.f32() * 360.0 })?;
    let (_, entity) = game.entity(id).context("an actor is gone")?;
    if entity.actor.berth.is_some() || rng.u32(..4) == 0 {
        return Ok(());
    }
    let ship = rng.usize(..arena.ships.len());
    let top = keel_server::model::centre(checker.any_cell(ship, rng)) + Vec3::y() * 0.5;
    let mut actor = entity.actor;
    actor.walker.feet =
        arena.sandbox.server.carrier(arena.ships[ship])?.pose().world_from_local(top)
            + Vec3::y() * 0.3;
    if checker.accept_teleport(index, &actor) {
        game.teleport(id, &overworld(), actor.walker.feet)?;
    }
    Ok(())
}

fn hash(arena: &Arena) -> Result<String> {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    for &id in &arena.ships {
        arena.sandbox.server.carrier(id)?.encode(arena.sandbox.game.catalog())?.hash(&mut hasher);
    }
    for entity in arena.actors() {
        let walker = entity.actor.walker;
        walker.feet.iter().chain(&walker.velocity).for_each(|it| it.to_bits().hash(&mut hasher));
    }
    Ok(format!("{:016x}", hasher.finish()))
}

//! The steps that histories are made of.

use keel_adapters::{Contents, Holdings, Reach};
use keel_model::{Cell, Limits, Pose, Step, Uuid, Vec3};
use keel_sandbox::{Error, Kind, Sandbox};
use keel_server::{
    Assembly, Caller, CarrierId, CellId, Content, End, Endpoint, Refusal, Selection, Spoils,
};
use keel_store::Holder;

use crate::{
    RailAction,
    arena::{self, BERTH_SPAN, DIMENSIONS, FAIRWAY, Site, key},
    rails,
};

/// One step. A number that picks a carrier, a cell or an item counts round those that there are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Action {
    /// Runs one tick.
    Tick,
    /// Makes everything durable.
    Save,
    /// Assembles all that lies in a berth.
    Assemble(Site),
    /// Assembles the one block at this `offset` in a `berth`.
    Chip { berth: Site, offset: [i32; 3] },
    /// Sets a carrier down where it is.
    Disassemble(usize),
    /// Asks a carrier to move so far east in the next tick.
    Sail(usize, f64),
    /// Sends a carrier to a berth, in any dimension.
    Send(usize, Site),
    /// Moves up to so many items from one spot to another.
    Move(Spot, Spot, u32),
    /// Mines a `cell` of a `carrier`, `into` a player's inventory or onto the ground.
    Mine { carrier: usize, cell: usize, into: Option<Uuid> },
    /// Ends a carrier as items in a player's inventory.
    Dismantle(usize, Uuid),
    /// Ends a carrier as drops.
    Destroy(usize),
    /// A player goes to one of the items that lie about, and picks up all that are near.
    Gather(Uuid, usize),
    /// Does something with a cart or a rail.
    Rails(RailAction),
    /// Adds one to a logbook.
    Edit(Site),
    /// Keeps a dimension's chunks running, or lets them unload.
    Attend(&'static str, bool),
    /// Parks a dimension.
    Park(&'static str),
    /// Lets it run again.
    Unpark(&'static str),
    /// A player comes.
    Join(Uuid),
    /// A player goes.
    Leave(Uuid),
    /// The disk fails once, after so many more operations.
    Fail(u64),
    /// The process was killed so many operations before the end of the last step, and starts again.
    Kill(usize),
    /// The same, but the power was cut.
    PowerCut(usize),
}

/// Somewhere that items can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    /// A player's inventory.
    Player(Uuid),
    /// A container in the world.
    Block(Site),
    /// The first container of a carrier.
    Aboard(usize),
    /// A cart.
    Cart(usize),
}

const GAME: Caller = Caller::Game;

impl Action {
    /// The name of its variant.
    pub fn kind(&self) -> String {
        format!("{self:?}").chars().take_while(char::is_ascii_alphabetic).collect()
    }

    /// Whether all of the world is durable once it has succeeded.
    pub(crate) fn saves_all(&self) -> bool {
        matches!(self, Self::Save | Self::Park(_))
    }

    /// What befalls the disk or the process is for the caller to bring about.
    pub(crate) fn apply(self, sandbox: &mut Sandbox) -> Result<(), Error> {
        match self {
            Self::Tick => tick(sandbox),
            Self::Save => sandbox.save(),
            Self::Assemble(berth) => assemble(sandbox, berth, [0; 3], BERTH_SPAN),
            Self::Chip { berth, offset } => assemble(sandbox, berth, offset, offset),
            Self::Disassemble(number) => {
                let id = carrier(sandbox, number)?;
                Ok(sandbox.server.disassemble(&mut sandbox.game, GAME, id).map(drop)?)
            }
            Self::Sail(number, east) => Ok(sail(sandbox, number, east)?),
            Self::Send(number, berth) => {
                let corner = Vec3::from(berth.pos.to_array().map(f64::from));
                let (id, pose) =
                    (carrier(sandbox, number)?, Pose::at(corner).map_err(Refusal::from)?);
                Ok(sandbox.server.transfer(&mut sandbox.game, GAME, id, &berth.key(), pose)?)
            }
            Self::Move(from, to, most) => {
                let (from, to) = (from.endpoint(sandbox)?, to.endpoint(sandbox)?);
                let moved = sandbox.server.move_items(&mut sandbox.game, GAME, &from, &to, most)?;
                effective(moved > 0)
            }
            Self::Mine { carrier, cell, into } => Ok(mine(sandbox, carrier, cell, into)?),
            Self::Dismantle(number, player) => {
                let (id, storage) = (carrier(sandbox, number)?, [inventory(player)]);
                Ok(sandbox.server.dismantle(&mut sandbox.game, GAME, id, &storage)?)
            }
            Self::Destroy(number) => {
                let id = carrier(sandbox, number)?;
                Ok(sandbox.server.destroy(&mut sandbox.game, GAME, id)?)
            }
            Self::Gather(player, item) => gather(sandbox, player, item),
            Self::Rails(action) => action.apply(sandbox),
            Self::Edit(logbook) => edit(sandbox, logbook),
            Self::Attend(dimension, attended) => arena::attend(sandbox, dimension, attended),
            Self::Park(dimension) => sandbox.park(&key(dimension)),
            Self::Unpark(dimension) => sandbox.unpark(&key(dimension)),
            Self::Join(player) => arena::join(sandbox, player),
            Self::Leave(player) => sandbox.leave(player),
            Self::Fail(_) | Self::Kill(_) | Self::PowerCut(_) => Ok(()),
        }
    }
}

impl Spot {
    pub(crate) fn endpoint(self, sandbox: &Sandbox) -> Result<Endpoint, Error> {
        Ok(match self {
            Self::Player(player) => inventory(player),
            Self::Block(site) => {
                Endpoint::Block(sandbox.game.block_id(&site.key(), site.pos)?, Reach::All)
            }
            Self::Cart(number) => Endpoint::Cart(rails::cart(sandbox, number)?, Reach::All),
            Self::Aboard(number) => {
                let carrier = sandbox.server.carrier(carrier(sandbox, number)?)?;
                let container = carrier.cells().find(|cell| cell.payload.is_some());
                let cell = container.and_then(|cell| CellId::of(carrier, cell.pos));
                Endpoint::Cell(cell.ok_or(Refusal::NoRoom)?, Reach::All)
            }
        })
    }
}

/// A step that comes to nothing counts as refused, so that no script passes by doing nothing.
pub(crate) fn effective(has_effect: bool) -> Result<(), Error> {
    if has_effect { Ok(()) } else { Err(Refusal::Vetoed("it came to nothing".into()).into()) }
}

fn tick(sandbox: &mut Sandbox) -> Result<(), Error> {
    let report = sandbox.tick()?;
    report.save_error.map_or(Ok(()), Err)?;
    effective(report.motions.iter().all(|motion| motion.end == End::Clear))
}

fn gather(sandbox: &mut Sandbox, player: Uuid, number: usize) -> Result<(), Error> {
    sandbox.game.player(player).ok_or(Error::NoPlayer(player))?;
    let mut items = Vec::new();
    for dimension in DIMENSIONS {
        let entities = sandbox.game.dimension(&key(dimension))?.entities().iter();
        let lying = entities.filter(|entity| matches!(entity.kind, Kind::Item(_)));
        items.extend(lying.map(|item| (dimension, item.feet())));
    }
    if let Some((dimension, feet)) = items.into_iter().cycle().nth(number) {
        sandbox.game.teleport(player, &key(dimension), feet)?;
    }
    effective(sandbox.pick_up(player)? > 0)
}

fn inventory(player: Uuid) -> Endpoint {
    Endpoint::Inventory(Holder::Player(player))
}

fn carrier(sandbox: &Sandbox, number: usize) -> Result<CarrierId, Refusal> {
    sandbox.server.carriers().into_iter().cycle().nth(number).ok_or(Refusal::StaleCarrier)
}

fn assemble(sandbox: &mut Sandbox, berth: Site, min: [i32; 3], max: [i32; 3]) -> Result<(), Error> {
    let selection = Selection::Box(berth.pos.moved(min), berth.pos.moved(max));
    let assembly = Assembly { origin: Some(berth.pos), ..Assembly::new(berth.key(), selection) };
    Ok(sandbox.server.assemble(&mut sandbox.game, GAME, &assembly).map(drop)?)
}

fn sail(sandbox: &mut Sandbox, number: usize, east: f64) -> Result<(), Refusal> {
    let id = carrier(sandbox, number)?;
    if !FAIRWAY.contains(&(sandbox.server.carrier(id)?.pose().translation().x + east)) {
        return Err(Refusal::OutOfReach);
    }
    let step = Step::new(Vec3::x() * east, Vec3::zeros(), &Limits::DEFAULT)?;
    sandbox.server.drive(&sandbox.game, GAME, id, step)
}

fn mine(
    sandbox: &mut Sandbox,
    number: usize,
    cell: usize,
    into: Option<Uuid>,
) -> Result<(), Refusal> {
    let carrier = sandbox.server.carrier(carrier(sandbox, number)?)?;
    let cell = carrier.cells().nth(cell % carrier.cell_count());
    let cell = cell.and_then(|cell| CellId::of(carrier, cell.pos)).ok_or(Refusal::StaleCarrier)?;
    let storage = Vec::from_iter(into.map(inventory));
    let spoils = if into.is_some() { Spoils::Store(&storage) } else { Spoils::Drop };
    sandbox.server.mine(&mut sandbox.game, GAME, cell, spoils)
}

fn edit(sandbox: &mut Sandbox, logbook: Site) -> Result<(), Error> {
    let old = sandbox.block(&logbook.key(), logbook.pos)?.expect("no step removes a logbook");
    let catalog = sandbox.game.catalog();
    let holdings = Holdings { energy: page(catalog, &old) + 1, ..Holdings::default() };
    let payload = catalog.payload(old.state, &holdings).expect("the number is small");
    sandbox.set_block(&logbook.key(), logbook.pos, Some(Cell { payload: Some(payload), ..old }))
}

/// The number in a logbook.
pub(crate) fn page(content: &impl Content, logbook: &Cell) -> u64 {
    let read = |payload: &[u8]| Contents::read(content, logbook.state, payload).ok();
    logbook.payload.as_deref().and_then(read).map_or(0, |holdings| holdings.energy)
}

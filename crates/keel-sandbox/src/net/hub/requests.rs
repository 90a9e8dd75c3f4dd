//! Answers what players ask for.

use keel_adapters::{Reach, Stack};
use keel_model::{Uuid, Vec3, centre};
use keel_server::{Assembly, Caller, Content, Endpoint, Selection};
use keel_store::Holder;
use keel_tracking::ClientId;
use keel_voxel::{BlockPos, Registry, StateId};

use super::{
    Hub,
    helms::Task,
    peer::{Outbox, Player},
};
use crate::{
    Error, Interaction, Sandbox,
    net::{CartDeed, Reply, Request, RequestId, Spot, wire::Update},
};

/// A player gains 1 in each tick, up to this, and each request costs some.
pub(super) const MOST_PATIENCE: u32 = 100;
/// What a request costs that reads a whole build.
const HEAVY: u32 = 20;
/// A client aims at what it draws, which is up to a tick from what it has seen.
pub(super) const REACH: f64 = Sandbox::REACH + 1.0;
/// A menu closes when its player is further away.
const MENU_REACH: f64 = 8.0;
/// A guest's selection lies no further from it along any axis.
const ASSEMBLY_REACH: f64 = 128.0;

/// A refusal in words.
pub(super) type Words = Box<dyn std::error::Error>;

impl Hub {
    pub(super) fn answer(&mut self, id: ClientId, number: RequestId, request: Request) {
        let answer = self.fulfil(id, number, request).map_err(|cause| cause.to_string());
        if let Some(answer) = answer.transpose() {
            self.send(id, &Update::Answer(number, answer));
        }
    }

    /// `None` if the answer comes later.
    fn fulfil(
        &mut self,
        id: ClientId,
        number: RequestId,
        request: Request,
    ) -> Result<Option<Reply>, Words> {
        let player = self.player(id).ok_or("the player has left")?;
        let cost = match request {
            Request::ReleaseHelm | Request::CloseMenu => 0,
            Request::Assemble { .. } | Request::Disassemble(_) | Request::Destroy(_) => HEAVY,
            Request::Mount(_) | Request::Unmount(_) => HEAVY,
            _ => 1,
        };
        player.patience =
            player.patience.checked_sub(cost).ok_or("too many requests; wait a moment")?;
        let uuid = player.member.uuid;
        let (is_operator, caller) = (self.rank(id, uuid)?, Caller::Actor(uuid));
        let Self { sandbox, options, .. } = self;
        match request {
            Request::Mine(Spot::Block(..)) | Request::Place(Spot::Block(..), _)
                if !(is_operator || options.guests_build) =>
            {
                Err("only operators may change the world's blocks")?
            }
            Request::PlaceCart(..) | Request::Cart(_, CartDeed::Break)
                if !(is_operator || options.guests_build) =>
            {
                Err("only operators may place and break carts")?
            }
            Request::PlaceCart(spot, kind) => return self.place_cart(id, spot, &kind).map(Some),
            Request::Cart(cart, deed) => self.touch_cart(id, cart, deed)?,
            Request::Dismount if sandbox.server.cart_of(uuid).is_none() => {}
            Request::Dismount => sandbox.dismount(uuid)?,
            Request::Mount(carrier) => sandbox.mount(uuid, carrier, &[])?,
            Request::Unmount(carrier) => sandbox.unmount(uuid, carrier)?,
            Request::Drive(carrier, control) => sandbox.control_carriage(uuid, carrier, control)?,
            Request::Use(spot) => self.touch(id, spot, Interaction::Use)?,
            Request::Mine(spot) => self.touch(id, spot, Interaction::Mine)?,
            Request::Sit(spot) => self.touch(id, spot, Interaction::Sit)?,
            Request::Place(spot, name) => {
                let state = placeable(sandbox, &name).ok_or("no such block can be placed")?;
                self.touch(id, spot, Interaction::Place(state))?
            }
            Request::Take { slot, most } => {
                return Ok(Some(Reply::Moved(sandbox.take_from_menu(uuid, slot.into(), most)?)));
            }
            Request::Put { slot, most } => {
                let held = sandbox.game.session(uuid)?.player.slots.get(usize::from(slot));
                let stack = held.and_then(Option::as_ref).ok_or(Error::NoItem)?.with_count(most);
                return Ok(Some(Reply::Moved(sandbox.put_in_menu(uuid, Reach::All, &stack)?)));
            }
            Request::CloseMenu => sandbox.close_menu(uuid)?,
            Request::Give(..) if !(is_operator || options.free_items) => {
                Err("only operators may have items for nothing")?
            }
            Request::Give(item, count) => {
                let (pocket, stack) =
                    (Endpoint::Inventory(Holder::Player(uuid)), Stack::new(item, count));
                let given =
                    sandbox.server.insert_items(&mut sandbox.game, caller, &pocket, &stack)?;
                return Ok(Some(Reply::Moved(given)));
            }
            Request::Assemble { .. } if !(is_operator || options.guests_assemble) => {
                Err("only operators may assemble carriers")?
            }
            Request::Assemble { selection, origin, pivot } => {
                let (dimension, entity) = sandbox.game.entity(uuid).ok_or(Error::NoPlayer(uuid))?;
                let is_far =
                    |&pos: &BlockPos| (centre(pos) - entity.feet()).amax() > ASSEMBLY_REACH;
                if !is_operator && corners(&selection).iter().any(is_far) {
                    Err("the selection is too far away")?
                }
                let assembly =
                    Assembly { origin, pivot, ..Assembly::new(dimension.clone(), selection) };
                let carrier = sandbox.server.assemble(&mut sandbox.game, caller, &assembly)?;
                sandbox.set_owner(uuid, carrier, true)?;
                return Ok(Some(Reply::Assembled(carrier)));
            }
            Request::Steer(carrier, helm) => self.take_helm(id, carrier, Task::Hold(helm))?,
            Request::Dock(carrier) => {
                return self.take_helm(id, carrier, Task::Dock(number)).map(|()| None);
            }
            Request::ReleaseHelm => self.release_helm(id),
            Request::Disassemble(it) => {
                _ = sandbox.server.disassemble(&mut sandbox.game, caller, it)?
            }
            Request::Destroy(carrier) => {
                sandbox.server.destroy(&mut sandbox.game, caller, carrier)?
            }
        }
        Ok(Some(Reply::Done))
    }

    /// Brings the game up to date with whether a player is an operator, and tells that.
    pub(super) fn rank(&mut self, id: ClientId, uuid: Uuid) -> Result<bool, Error> {
        let is_operator = self.is_operator(id, uuid);
        self.sandbox.game.session(uuid)?.is_guest = !is_operator;
        Ok(is_operator)
    }

    fn touch(&mut self, id: ClientId, spot: Spot, interaction: Interaction) -> Result<(), Words> {
        let player = self.peers.get_mut(&id).and_then(|peer| peer.player.as_mut());
        let (player, sandbox) = (player.ok_or("the player has left")?, &mut self.sandbox);
        player.take_over(sandbox, self.tracker.now())?;
        let (pilot, uuid) = (&player.pilot, player.member.uuid);
        let eye = crate::Entity::eye_height(&pilot.course().actor);
        let Sandbox { server, game, .. } = sandbox;
        let menu = game.session(uuid)?.menu.clone();
        match spot {
            Spot::Cell(hit) => {
                server.validate_seen(game, interaction.action(), &hit, pilot, eye, REACH)?;
                sandbox.act_on_cell(uuid, &hit, interaction)?;
            }
            Spot::Block(pos, point, face) => {
                server.validate_block_seen(game, (pos, point, face), pilot, eye, REACH)?;
                sandbox.act_on_block(uuid, (pos, face), interaction)?;
            }
        }
        if sandbox.game.session(uuid)?.menu != menu {
            player.menu_at = Some(spot);
        }
        Ok(())
    }
}

impl Player {
    /// Sends the inventory and the menu if they have changed. A menu that is stale or out of reach
    /// closes.
    pub fn show_slots(&mut self, sandbox: &mut Sandbox, outbox: &mut Outbox) {
        let uuid = self.member.uuid;
        if let Some(player) = sandbox.game.player(uuid).filter(|it| it.slots != self.inventory) {
            self.inventory = player.slots.clone();
            outbox.push(&Update::Inventory(player.slots.clone()));
        }
        let menu = sandbox.menu(uuid).ok().map(|menu| menu.slots);
        if menu != self.menu {
            self.menu = menu.clone();
            outbox.push(&Update::Menu(menu));
        }
    }

    pub fn close_far_menu(&mut self, sandbox: &mut Sandbox) {
        let (course, uuid) = (self.pilot.course(), self.member.uuid);
        let point = |spot| match spot {
            Spot::Block(_, point, _) => Some(point),
            Spot::Cell(hit) => (course.sighting(hit.cell.carrier.uuid))
                .map(|seen| seen.pose.world_from_local(hit.point_local)),
        };
        let is_near = |point: Vec3| (point - course.actor.walker.feet).norm() <= MENU_REACH;
        if self.menu_at.is_some_and(|spot| !point(spot).is_some_and(is_near))
            || sandbox.menu(uuid).is_err()
        {
            self.menu_at = None;
            _ = sandbox.close_menu(uuid);
        }
    }
}

/// A client must not add states to the world's table.
fn placeable(sandbox: &Sandbox, name: &str) -> Option<StateId> {
    let catalog = sandbox.game.catalog();
    catalog
        .known_state(name)
        .filter(|&state| !catalog.is_air(state) && !catalog.traits(state).fixed)
}

fn corners(selection: &Selection) -> Vec<BlockPos> {
    match selection {
        &Selection::Box(first, second) => vec![first, second],
        Selection::List(list) => list.clone(),
        &Selection::Flood { from, .. } => vec![from],
    }
}

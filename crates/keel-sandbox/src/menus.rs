//! A player's open container. Every click goes through the server, which checks the handles.

use keel_adapters::{Menu, Reach, Stack};
use keel_model::Uuid;
use keel_server::{Caller, Endpoint, Refusal, Target, World};
use keel_store::Holder;
use keel_voxel::BlockPos;

use crate::{Error, Sandbox};

#[derive(Clone, PartialEq)]
pub(crate) enum OpenMenu {
    /// With the blocks that it covered when it was opened, and their epochs.
    Blocks(Target, Vec<(BlockPos, Option<u64>)>),
    Cart(Uuid),
}

impl Sandbox {
    /// Opens a container in the world or aboard, in place of any that the player had open.
    pub fn open_menu(&mut self, player: Uuid, target: impl Into<Target>) -> Result<Menu, Error> {
        self.game.session(player)?;
        let (open, menu) = self.look_into(player, target.into())?;
        self.game.session(player)?.menu = Some(open);
        Ok(menu)
    }

    /// Opens a cart in the same way. Its menu is refused while it is out of reach.
    pub fn open_cart(&mut self, player: Uuid, cart: Uuid) -> Result<Menu, Error> {
        self.game.session(player)?;
        let menu = self.look_into_cart(player, cart)?;
        self.game.session(player)?.menu = Some(OpenMenu::Cart(cart));
        Ok(menu)
    }

    /// Closes the player's menu, if one is open.
    pub fn close_menu(&mut self, player: Uuid) -> Result<(), Error> {
        self.game.session(player).map(|session| session.menu = None)
    }

    /// What the player's open menu shows. Like every click, it is refused once a block of the menu
    /// has been replaced, assembled or set down.
    pub fn menu(&mut self, player: Uuid) -> Result<Menu, Error> {
        self.current_menu(player).map(|(_, menu)| menu)
    }

    /// Moves up to `most` items from a slot of the open menu to the player, and tells how many.
    pub fn take_from_menu(&mut self, player: Uuid, slot: usize, most: u32) -> Result<u32, Error> {
        let from = endpoint(self.current_menu(player)?.0, Reach::Slot(slot));
        let to = Endpoint::Inventory(Holder::Player(player));
        Ok(self.server.move_items(&mut self.game, Caller::Actor(player), &from, &to, most)?)
    }

    /// Moves up to `stack.count` of the player's items like `stack` into the open menu, and tells
    /// how many.
    pub fn put_in_menu(&mut self, player: Uuid, reach: Reach, stack: &Stack) -> Result<u32, Error> {
        let to = endpoint(self.current_menu(player)?.0, reach);
        let slots = self.game.session(player)?.player.slots.iter().flatten();
        let held = slots.filter(|held| held.merges_with(stack)).map(|held| held.count);
        let stack = stack.with_count(held.fold(0, u32::saturating_add).min(stack.count));
        let (caller, from) = (Caller::Actor(player), Endpoint::Inventory(Holder::Player(player)));
        Ok(self.server.transaction(&mut self.game, |server, host| {
            let put = server.insert_items(host, caller, &to, &stack)?;
            server.extract_items(host, caller, &from, &stack.with_count(put))
        })?)
    }

    fn current_menu(&mut self, player: Uuid) -> Result<(OpenMenu, Menu), Error> {
        let opened = self.game.session(player)?.menu.clone().ok_or(Error::NoMenu)?;
        match &opened {
            OpenMenu::Cart(cart) => self.look_into_cart(player, *cart).map(|menu| (opened, menu)),
            OpenMenu::Blocks(target, parts) => match self.look_into(player, target.clone())? {
                (now, menu) if now == opened => Ok((now, menu)),
                _ => Err(Refusal::StaleBlock(parts[0].0).into()),
            },
        }
    }

    fn look_into(&mut self, player: Uuid, target: Target) -> Result<(OpenMenu, Menu), Error> {
        let caller = Caller::Actor(player);
        let menu = self.server.view(&mut self.game, caller, &target, |view, pos| view.menu(pos))?;
        let menu = menu.filter(|menu| !menu.cells.is_empty()).ok_or(Error::NoMenu)?;
        let epoch = |pos| match &target {
            Target::Cell(cell) => {
                Some(self.server.carrier(cell.carrier).ok()?.cell(pos)?.epoch.0.into())
            }
            Target::Block(block) => {
                Some(self.game.dimension(&block.dimension).ok()?.block(pos).ok()??.data?.epoch)
            }
        };
        let parts = menu.cells.iter().map(|&pos| (pos, epoch(pos))).collect();
        Ok((OpenMenu::Blocks(target, parts), menu))
    }
}

fn endpoint(open: OpenMenu, reach: Reach) -> Endpoint {
    match open {
        OpenMenu::Blocks(Target::Cell(cell), _) => Endpoint::Cell(cell, reach),
        OpenMenu::Blocks(Target::Block(block), _) => Endpoint::Block(block, reach),
        OpenMenu::Cart(cart) => Endpoint::Cart(cart, reach),
    }
}

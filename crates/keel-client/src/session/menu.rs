//! An open container, as one list: its stacks, then the player's.

use keel_adapters::Stack;
use keel_sandbox::net::Request;

use super::{
    Session,
    actions::Wish,
    hud::{GOLD, WHITE, spoken},
};
use crate::overlay::Line;

const ROWS: usize = 16;

struct Entry<'a> {
    is_own: bool,
    slot: u16,
    stack: &'a Stack,
}

impl Session {
    /// With the index of the one under the cursor.
    fn entries(&self) -> (Vec<Entry<'_>>, usize) {
        let sides =
            [(false, self.client.menu().unwrap_or_default()), (true, self.client.inventory())];
        let entries = Vec::from_iter(sides.into_iter().flat_map(|(is_own, slots)| {
            let slots = (0..=u16::MAX).zip(slots);
            slots.filter_map(move |(slot, it)| Some(Entry { is_own, slot, stack: it.as_ref()? }))
        }));
        let cursor = self.hud.cursor.min(entries.len().saturating_sub(1));
        (entries, cursor)
    }

    pub(super) fn move_cursor(&mut self, by: isize) {
        let (entries, cursor) = self.entries();
        self.hud.cursor = (cursor as isize + by).rem_euclid(entries.len().max(1) as isize) as usize;
    }

    pub(super) fn move_stack(&mut self) {
        let (entries, cursor) = self.entries();
        let Some(&Entry { is_own, slot, stack }) = entries.get(cursor) else { return };
        let most = stack.count;
        let request =
            if is_own { Request::Put { slot, most } } else { Request::Take { slot, most } };
        self.ask(request, Wish::To("move that"));
    }

    pub(super) fn menu_lines(&self) -> Vec<Line> {
        let (entries, cursor) = self.entries();
        let line = |(index, Entry { is_own, stack, .. }): (usize, &Entry)| {
            let (holder, item) = (if *is_own { "Yours " } else { "Inside" }, stack.item.as_str());
            let (arrow, colour) = if index == cursor { ('>', GOLD) } else { (' ', WHITE) };
            (format!("{arrow} {holder} {:3} {}", stack.count, spoken(item)), colour)
        };
        let shown = entries.iter().enumerate().skip(cursor / ROWS * ROWS).take(ROWS).map(line);
        let inside = entries.iter().filter(|it| !it.is_own).count();
        let title = (format!("Stacks: {inside} inside, {} yours", entries.len() - inside), WHITE);
        let help = ("Up/Down choose, Enter moves, E closes".into(), WHITE);
        [title].into_iter().chain(shown).chain([help]).collect()
    }
}

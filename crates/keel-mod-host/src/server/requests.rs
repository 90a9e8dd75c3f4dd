//! The callbacks that something waits for: reviews, uses and commands.

use keel_mod_api as api;
use keel_server::{Caller, Proposal, Server, Target, Verdict, model::Uuid, voxel::BlockPos};

use super::{
    ModHost, Roles, ServerMods,
    call::{Call, Game, Undone, level},
};
use crate::{
    convert::ToMod,
    guest::{Callback, Missed},
    instance::Instance,
    log::{locked, one_line},
};

/// How many assemblies of mods may be under way, each within the review of the last.
const MOST_NESTED: usize = 3;
/// A review gets so much more fuel for each block, or a large assembly would switch it off.
const BLOCK_FUEL: u64 = 10_000;
const ANSWER_BYTES: usize = 16 << 10;

/// What came of using a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Used {
    /// No mod makes it usable.
    NotAMods,
    /// Its mod has acted.
    Done,
    /// Nothing changed, for this reason, which is one line to show the player.
    Refused(String),
}

impl ServerMods {
    /// Whether any mod has a review Part, for [`Host::reviews`](keel_server::Host::reviews).
    pub fn reviews(&self) -> bool {
        self.set.packages().iter().any(|package| package.declared.manifest.reviews)
    }

    /// Has each mod judge an assembly, for [`Host::review`](keel_server::Host::review).
    ///
    /// A mod does not judge its own. One that fails refuses that assembly, and then none or all. One
    /// that is in the middle of a callback cannot be asked, which also refuses it.
    pub fn review(
        &self,
        server: &mut Server,
        host: &mut dyn ModHost,
        caller: Caller,
        change: Proposal,
    ) -> Verdict {
        let Proposal::Assemble { dimension, blocks } = change else { return Verdict::Approve };
        let (asker, depth) = {
            let askers = locked(&self.askers);
            (askers.last().copied(), askers.len())
        };
        if depth > MOST_NESTED {
            return Verdict::Veto("too many assemblies are under way, one within another".into());
        }
        let game = &mut Game { server, host };
        for (index, guest) in self.guests.iter().enumerate() {
            if !guest.package.declared.manifest.reviews || asker == Some(index) {
                continue;
            }
            // Players' requests are rationed by the game, and those of mods only here.
            if asker.is_some() && guest.is_spent() {
                return Verdict::Veto(format!(
                    "{}: {}",
                    guest.package.name(),
                    Undone::Missed(Missed::Spent)
                ));
            }
            let proposal = api::Proposal {
                level: level(game.host, dimension),
                blocks: blocks.iter().copied().map(BlockPos::to_mod).collect(),
                player: if let Caller::Actor(player) = caller {
                    Some(player.to_mod())
                } else {
                    None
                },
            };
            let call = self.call(game, index, Callback::Review);
            let review = |it: &mut dyn Instance, calls: &mut dyn api::wire::Calls| {
                it.allow(BLOCK_FUEL * blocks.len() as u64);
                it.review_assembly(calls, proposal)
            };
            let fails_closed = guest.package.declared.manifest.review_fails_closed;
            let reason = match call.fire(review, |_, it| Ok(it)) {
                Ok(api::Verdict::Approve) => continue,
                Err(Undone::Missed(Missed::Disabled)) if !fails_closed => continue,
                Ok(api::Verdict::Veto(reason)) => one_line(&reason, 256),
                Err(undone) => undone.to_string(),
            };
            return Verdict::Veto(format!("{}: {reason}", guest.package.name()));
        }
        Verdict::Approve
    }

    /// Runs an assembly that a guest asks for.
    pub(super) fn asking<T>(&self, guest: usize, assemble: impl FnOnce() -> T) -> T {
        struct Asking<'a>(&'a ServerMods);
        impl Drop for Asking<'_> {
            fn drop(&mut self) {
                locked(&self.0.askers).pop();
            }
        }
        locked(&self.askers).push(guest);
        let _asking = Asking(self);
        assemble()
    }

    /// A player uses a block. The game has checked that it may, and can reach it.
    pub fn use_block(
        &self,
        server: &mut Server,
        host: &mut dyn ModHost,
        player: Uuid,
        target: &Target,
    ) -> Used {
        let (state, block) = match target {
            Target::Cell(cell) => {
                let now = server.carrier(cell.carrier).and_then(|it| cell.find(it));
                (now.ok().map(|it| it.state), cell.to_mod().into())
            }
            Target::Block(id) => {
                let (level, position) = (level(host, &id.dimension), id.pos.to_mod());
                (
                    id.find(host).ok().map(|(state, _)| state),
                    api::BlockRef::Placed(api::LevelBlockRef { level, position, epoch: id.epoch }),
                )
            }
        };
        let Some(Roles { part: (guest, part), usable: true, .. }) =
            state.and_then(|it| self.roles(it))
        else {
            return Used::NotAMods;
        };
        let game = &mut Game { server, host };
        let call =
            Call { caller: Caller::Actor(player), ..self.call(game, guest, Callback::Used(part)) };
        let used =
            call.fire(|it, calls| it.used(calls, part, block, player.to_mod()), |_, ()| Ok(()));
        used.map_or_else(|undone| Used::Refused(undone.to_string()), |()| Used::Done)
    }

    /// The mods' commands, each as `mod:name`.
    pub fn commands(&self) -> Vec<String> {
        let packages = self.set.packages().iter();
        let named = packages.flat_map(|it| {
            it.declared.manifest.commands.iter().map(|name| format!("{}:{name}", it.name()))
        });
        named.collect()
    }

    /// Runs one of the [`commands`](Self::commands) for the operator, and gives its answer's lines.
    /// They, and an error, are safe to print.
    pub fn command(
        &self,
        server: &mut Server,
        host: &mut dyn ModHost,
        name: &str,
        words: Vec<String>,
    ) -> Result<Vec<String>, String> {
        let found = name.split_once(':').and_then(|(own, command)| {
            let guest = self.guests.iter().position(|guest| guest.package.name() == own)?;
            let commands = &self.guests[guest].package.declared.manifest.commands;
            Some((guest, commands.iter().position(|it| it == command)? as u32))
        });
        let (guest, part) = found.ok_or_else(|| format!("no mod has the command {name:?}"))?;
        let game = &mut Game { server, host };
        let call = self.call(game, guest, Callback::Command(part));
        let answer = call.fire(|it, calls| it.command(calls, part, words), |_, answer| Ok(answer));
        let answer = answer.map_err(|undone| undone.to_string())?;
        let lines = answer[..answer.floor_char_boundary(ANSWER_BYTES)].lines();
        Ok(lines.map(|line| one_line(line, ANSWER_BYTES)).collect())
    }
}

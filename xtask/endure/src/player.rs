//! Clients that join over TCP, run errands for a while and hang up.

mod errands;
mod senses;

use std::{
    net::SocketAddr,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use fastrand::Rng;
use keel_builds::BlockTable;
use keel_sandbox::net::{
    Client, ClientOptions, Connection, Controls, Event, NetError, Reply, Request, Secret, TICK,
};
use keel_server::model::Vec3;

use crate::{Deed, Tally};

/// So many clients play at once, or are about to.
pub(crate) const SEATS: u8 = 8;
/// The first seats are those of operators, who come back. The others have a new guest each time.
pub(crate) const REGULARS: u8 = 6;
/// A docking is answered only once it is over.
const ANSWER_TICKS: u32 = 400;

pub(crate) fn secret(seat: u8) -> Secret {
    Secret([seat; 32])
}

/// A server that is running.
pub(crate) struct Venue<'a> {
    pub address: SocketAddr,
    pub table: BlockTable,
    pub tally: &'a Tally,
    /// From now on a connection may break.
    pub is_over: &'a AtomicBool,
}

impl Venue<'_> {
    /// Returns once the server is gone, or if it drops a client before its time.
    pub fn attend(&self, seat: u8, mut rng: Rng) -> Result<()> {
        while !self.is_over.load(SeqCst) {
            let visit = self.visit(seat, &mut rng);
            if !self.is_over.load(SeqCst) {
                visit.with_context(|| format!("the client in seat {seat} was dropped"))?;
                thread::sleep(Duration::from_millis(rng.u64(..1500)));
            }
        }
        Ok(())
    }

    fn visit(&self, seat: u8, rng: &mut Rng) -> Result<(), NetError> {
        let is_regular = seat < REGULARS;
        let secret = if is_regular { secret(seat) } else { Secret::random()? };
        let options = ClientOptions::with_table(
            &secret.player().to_string()[..8],
            secret,
            self.table.clone(),
        );
        let (client, connection) = (Client::new(options)?, Connection::open(self.address)?);
        let mut player = Player { client, connection, rng: rng.fork(), tally: self.tally };
        // Some hang up in the middle of the handshake, or of their terrain.
        if rng.u32(..8) == 0 {
            return player.idle(rng.u32(..8));
        }
        while !player.client.is_ready() {
            player.idle(1)?;
        }
        self.tally.note(Deed::Join);
        if is_regular {
            (0..rng.u32(1..12)).try_for_each(|_| player.run_errand())?;
        } else {
            // What a guest took would be out of play for ever.
            self.tally.note(Deed::Visit);
            player.roam()?;
        }
        self.tally.note(Deed::Leave);
        Ok(())
    }
}

struct Player<'a> {
    client: Client,
    connection: Connection,
    rng: Rng,
    tally: &'a Tally,
}

impl Player<'_> {
    fn tick(&mut self, controls: Controls) -> Result<Vec<Event>, NetError> {
        thread::sleep(TICK);
        let before = self.feet();
        let events = self.client.exchange(&mut self.connection, controls)?;
        if self.client.course().is_some_and(|it| it.actor.berth.is_some()) {
            self.tally.note(Deed::Ride);
        } else if before.xz().map(f64::floor) != self.feet().xz().map(f64::floor) {
            self.tally.note(Deed::Walk);
        }
        Ok(events)
    }

    fn idle(&mut self, ticks: u32) -> Result<(), NetError> {
        (0..ticks).try_for_each(|_| self.tick(Controls::default()).map(drop))
    }

    /// `None` for a refusal, which is no fault: the others get in its way all the time.
    fn ask(&mut self, request: Request) -> Result<Option<Reply>, NetError> {
        let asked = self.client.request(request)?;
        for _ in 0..ANSWER_TICKS {
            for event in self.tick(Controls::default())? {
                match event {
                    Event::Answer(id, answer) if id == asked => return Ok(answer.ok()),
                    _ => {}
                }
            }
        }
        Ok(None)
    }

    /// Tells whether it was granted, and moved something if it was meant to.
    fn attempt(&mut self, request: Request, deed: Deed) -> Result<bool, NetError> {
        let is_done = self.ask(request)?.is_some_and(|reply| reply != Reply::Moved(0));
        if is_done {
            self.tally.note(deed);
        }
        Ok(is_done)
    }

    /// Runs at a goal that may move or vanish, and tells whether it came `within` so many blocks.
    fn approach(
        &mut self,
        within: f64,
        goal: impl Fn(&Client) -> Option<Vec3>,
    ) -> Result<bool, NetError> {
        let Some(first) = goal(&self.client) else { return Ok(false) };
        let mut last = self.feet();
        for _ in 0..20 + ((first - last).norm() * 5.0) as u32 {
            let (Some(goal), Some(course)) = (goal(&self.client), self.client.course()) else {
                break;
            };
            let (way, feet) = (goal - self.feet(), self.feet());
            if way.xz().norm() <= within {
                return Ok(true);
            }
            let off_degrees = (-way.x).atan2(way.z).to_degrees() as f32 - course.actor.yaw_degrees;
            let turn_degrees = (off_degrees + 180.0).rem_euclid(360.0) - 180.0;
            let jump = (feet - std::mem::replace(&mut last, feet)).norm() < 0.1;
            let strafe = if jump { self.rng.i8(-1..=1) } else { 0 };
            self.tick(Controls { forward: 1, strafe, jump, sprint: true, turn_degrees })?;
        }
        Ok(false)
    }
}

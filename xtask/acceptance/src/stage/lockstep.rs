//! Each side runs only once all that the other sent has arrived. So a scenario takes the same ticks
//! over sockets as over channels, however slow the machine is.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use keel_sandbox::net::{self, ClientId, Event, Service};
use keel_server::TickReport;

use super::{Seat, Stage};

/// Nothing that works takes so many ticks.
const MOST_TICKS: usize = 100;
/// Only a message that will never come is waited for so long.
const PATIENCE: Duration = Duration::from_secs(60);

impl Stage {
    /// Ticks until `check` passes.
    pub fn until<T>(&mut self, check: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        for _ in 0..MOST_TICKS {
            match check(self) {
                Ok(value) => return Ok(value),
                Err(_) => self.tick()?,
            };
        }
        check(self)
    }

    pub fn run(&mut self, ticks: usize) -> Result<()> {
        (0..ticks).try_for_each(|_| self.tick().map(drop))
    }

    /// The clients' turn, the server's, and the delivery of all that it sent.
    pub fn tick(&mut self) -> Result<TickReport> {
        self.speak()?;
        self.have_spoken = false;
        let report = self.service.tick().report?;
        self.run.watch(&self.service.hub.sandbox, &report);
        for (role, seat) in &mut self.seats {
            let ([_, sent], known) = (traffic(&self.service, seat.id)?, seat.events.len());
            wait(|| Ok(seat.listen().map(|()| (seat.traffic[1] == sent).then_some(()))?))?;
            let is_said = |it: &&Event| matches!(it, Event::Answer(..) | Event::Notice(_));
            let said = Vec::from_iter(seat.events[known..].iter().filter(is_said));
            self.run.note((role, said, seat.client.mod_lines()));
            self.run.note_log(seat.client.mods().take_log());
        }
        Ok(report)
    }

    /// The clients' turn, unless they have had it.
    pub fn speak(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.have_spoken, true) {
            return Ok(());
        }
        for seat in self.seats.values_mut() {
            let messages = seat.client.tick(seat.controls)?;
            seat.traffic[0] += messages.len();
            seat.connection.send(messages)?;
            wait(|| {
                self.service.receive();
                Ok((traffic(&self.service, seat.id)?[0] == seat.traffic[0]).then_some(()))
            })?;
        }
        Ok(())
    }
}

impl Seat {
    pub(super) fn listen(&mut self) -> Result<(), net::NetError> {
        while let Some(message) = self.connection.receive()? {
            self.traffic[1] += 1;
            for event in self.client.receive(&message)? {
                if let Event::Answer(id, answer) = &event {
                    self.answers.insert(*id, answer.clone());
                }
                self.events.push(event);
            }
        }
        Ok(())
    }
}

fn traffic(service: &Service, id: ClientId) -> Result<[usize; 2]> {
    Ok(service.traffic().find(|it| it.0 == id).context("the server dropped a client")?.1)
}

pub(super) fn wait<T>(mut poll: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(value) = poll()? {
            return Ok(value);
        }
        std::thread::yield_now();
    }
    bail!("what was sent never arrived")
}

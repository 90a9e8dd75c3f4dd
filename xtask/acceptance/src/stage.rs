//! A server in one of the modes, and its real clients, in lockstep.

mod agreement;
mod lockstep;
mod playing;

use std::{collections::BTreeMap, net::Ipv4Addr};

use anyhow::{Context, Result, ensure};
use keel_sandbox::{
    Sandbox,
    net::{
        self, Answer, Client, ClientId, ClientOptions, Connection, Controls, Hub, HubOptions,
        Request, RequestId, Secret, Service, Trust,
    },
    overworld,
};
use keel_server::{
    model::{Uuid, Vec3},
    store::SimulatedDisk,
};

use crate::{Mode, run::Run, world};
use lockstep::wait;

/// Where players stand, out of every carrier's way.
pub(crate) const PIER: [f64; 3] = [-7.5, 65.0, 8.5];

/// Who plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// An operator, who makes the requests: the host in the integrated mode, and else over TCP.
    Captain,
    /// The host of a LAN game, who looks on.
    Host,
    /// One who comes late: over a channel in the integrated mode, and else over TCP.
    Guest,
}

impl Role {
    fn secret(self) -> Secret {
        Secret([self as u8; 32])
    }

    pub fn uuid(self) -> Uuid {
        self.secret().player()
    }
}

pub(crate) struct Seat {
    pub client: Client,
    pub controls: Controls,
    /// All that it has reported, until this is cleared.
    pub events: Vec<net::Event>,
    id: ClientId,
    connection: Connection,
    /// Messages that the server should have had from it, and that it has had.
    traffic: [usize; 2],
    answers: BTreeMap<RequestId, Answer>,
}

pub(crate) struct Stage {
    pub run: Run,
    pub disk: SimulatedDisk,
    pub seats: BTreeMap<Role, Seat>,
    pub service: Service,
    /// The host's connection, until it is used.
    local: Option<Connection>,
    /// Whether the clients have had their turn in this tick.
    have_spoken: bool,
}

impl Stage {
    /// A new world, with the players on their pier.
    pub fn new(run: &Run) -> Result<Self> {
        let mut stage = Self::open(run, SimulatedDisk::new(1))?;
        stage.set([-8, 64, 8], "stone")?;
        stage.gather()?;
        Ok(stage)
    }

    /// Nobody has joined it yet.
    pub fn open(run: &Run, disk: SimulatedDisk) -> Result<Self> {
        let (spawn, operators) = (Some(PIER.into()), [Role::Captain.uuid()].into());
        let hub = Hub::new(
            world::open(run, &disk)?,
            HubOptions { spawn, operators, ..HubOptions::default() },
        )?;
        let loopback = (Ipv4Addr::LOCALHOST, 0).into();
        let hosting = match run.mode {
            Mode::Integrated => net::Mode::Integrated,
            Mode::Lan => net::Mode::Lan(loopback),
            Mode::Dedicated => net::Mode::Dedicated(loopback),
        };
        let (service, local) = Service::start(hub, hosting)?;
        Ok(Self {
            run: run.clone(),
            disk,
            seats: BTreeMap::new(),
            service,
            local,
            have_spoken: false,
        })
    }

    pub fn gather(&mut self) -> Result<()> {
        if self.run.mode == Mode::Lan {
            self.connect(Role::Host)?;
        }
        self.join(Role::Captain)
    }

    pub fn join(&mut self, role: Role) -> Result<()> {
        self.connect(role)?;
        self.until(|stage| {
            ensure!(
                stage.seats.values().all(|seat| seat.client.is_ready()),
                "{role:?} cannot join"
            );
            Ok(())
        })
    }

    pub fn connect(&mut self, role: Role) -> Result<()> {
        let connection = match (self.local.take(), self.service.address(), role) {
            (Some(local), ..) => local,
            (None, Some(address), _) => Connection::open(address)?,
            (None, None, Role::Guest) => self.service.connect_local(Trust::Guest)?,
            (None, None, _) => self.service.connect_local(Trust::Host)?,
        };
        let id = wait(|| {
            self.service.receive();
            Ok(self.service.traffic().nth(self.seats.len()).map(|(id, _)| id))
        })?;
        let table = world::VOID.table.clone();
        let options = ClientOptions::with_table(&format!("{role:?}"), role.secret(), table);
        let client = Client::new(ClientOptions { mods: self.run.client_mods.clone(), ..options })?;
        let (controls, events, traffic, answers) = Default::default();
        self.seats
            .insert(role, Seat { client, controls, events, id, connection, traffic, answers });
        Ok(())
    }

    /// Hangs up without a word, and runs the tick in which the server finds that out.
    pub fn hang_up(&mut self, role: Role) -> Result<()> {
        self.seats.remove(&role);
        wait(|| {
            self.service.receive();
            Ok(self.service.hub.members().all(|it| it.uuid != role.uuid()).then_some(()))
        })?;
        self.tick().map(drop)
    }

    /// Stops the server in good order, and gives its world, which is yet to be closed.
    pub fn stop(self) -> Result<Sandbox> {
        let sandbox = self.service.stop("closing time");
        for mut seat in self.seats.into_values() {
            let ending = wait(|| Ok(seat.listen().err()))?;
            ensure!(ending == net::NetError::Dismissed("closing time".into()), "{ending}");
        }
        Ok(sandbox)
    }

    /// Cuts the power, and starts a server on what the disk has kept. Nobody has joined it yet.
    pub fn crash(self) -> Result<Self> {
        let disk = self.disk.power_cut();
        drop(self.service);
        for mut seat in self.seats.into_values() {
            wait(|| Ok(seat.listen().err())).context("a client never noticed")?;
        }
        Self::open(&self.run, disk)
    }

    pub fn sandbox(&mut self) -> &mut Sandbox {
        &mut self.service.hub.sandbox
    }

    pub fn hub(&self) -> &Hub {
        &self.service.hub
    }

    pub fn seat(&mut self, role: Role) -> Result<&mut Seat> {
        self.seats.get_mut(&role).with_context(|| format!("{role:?} has not joined"))
    }

    pub fn set(&mut self, pos: [i32; 3], state: &str) -> Result<()> {
        world::set(self.sandbox(), pos, state)
    }

    /// Puts the captain there, and lets all come to rest.
    pub fn teleport(&mut self, feet: [f64; 3]) -> Result<()> {
        self.sandbox().game.teleport(Role::Captain.uuid(), &overworld(), Vec3::from(feet))?;
        self.agree()
    }

    /// The captain asks for something, in its next turn.
    pub fn request(&mut self, request: Request) -> Result<RequestId> {
        Ok(self.seat(Role::Captain)?.client.request(request)?)
    }

    /// Has the server act on the captain's request, and runs no tick.
    pub fn deliver(&mut self, request: Request) -> Result<RequestId> {
        ensure!(!self.have_spoken, "the clients have had their turn");
        let id = self.request(request)?;
        self.speak().map(|()| id)
    }

    pub fn answer(&mut self, id: RequestId) -> Result<Answer> {
        self.answer_to(Role::Captain, id)
    }

    pub fn answer_to(&mut self, role: Role, id: RequestId) -> Result<Answer> {
        self.until(|stage| stage.seat(role)?.answers.remove(&id).context("no answer came"))
    }

    pub fn ask(&mut self, request: Request) -> Result<Answer> {
        self.request(request).and_then(|id| self.answer(id))
    }
}

//! A hub with its sockets and its clock.

use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
    ops::ControlFlow,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam_channel::{Sender, TryRecvError};
use keel_tracking::ClientId;

use super::{Connection, Hub, NetError, Round, Trust};
use crate::Sandbox;

/// The length of a tick.
pub const TICK: Duration = Duration::from_millis(50);

/// Where to listen unless told otherwise: only this machine can reach it.
pub const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 25_600);

const ACCEPTS_PER_TICK: usize = 64;
/// A server that is further behind gives up the lost ticks.
const MOST_LAG: Duration = Duration::from_millis(500);

/// Who can reach a [`Service`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only the host's player, over channels.
    Integrated,
    /// The host's player, and guests over TCP at this address.
    Lan(SocketAddr),
    /// Only clients over TCP at this address.
    Dedicated(SocketAddr),
}

/// Carries a hub's messages.
pub struct Service {
    /// The world and its players.
    pub hub: Hub,
    listener: Option<TcpListener>,
    links: BTreeMap<ClientId, Link>,
    tick_time: Duration,
}

struct Link {
    connection: Connection,
    from: Option<IpAddr>,
    /// Messages received and sent.
    traffic: [usize; 2],
}

/// A [`Service`] on a thread of its own. Dropping it ends the thread without a save.
pub struct Running {
    orders: Sender<Order>,
    thread: JoinHandle<Service>,
}

type Order = Box<dyn FnOnce(&mut Service) + Send>;

impl Service {
    /// Starts to listen, if the mode does. Unless it is dedicated, this also gives the connection
    /// of the host's player, who is an operator.
    pub fn start(hub: Hub, mode: Mode) -> Result<(Self, Option<Connection>), NetError> {
        let mut service =
            Self { hub, listener: None, links: BTreeMap::new(), tick_time: Duration::ZERO };
        if let Mode::Lan(address) | Mode::Dedicated(address) = mode {
            let listener = TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            service.listener = Some(listener);
        }
        let has_host = !matches!(mode, Mode::Dedicated(_));
        let host = has_host.then(|| service.connect_local(Trust::Host)).transpose()?;
        Ok((service, host))
    }

    /// Where it listens, with the port that was chosen for port 0.
    pub fn address(&self) -> Option<SocketAddr> {
        self.listener.as_ref()?.local_addr().ok()
    }

    /// A further connection over channels.
    pub fn connect_local(&mut self, trust: Trust) -> Result<Connection, NetError> {
        let [connection, other_end] = Connection::pair();
        self.links
            .insert(self.hub.connect(trust)?, Link { connection, from: None, traffic: [0; 2] });
        Ok(other_end)
    }

    /// How long the last [`tick`](Self::tick) took.
    pub fn tick_time(&self) -> Duration {
        self.tick_time
    }

    /// How many messages each connection has received and sent.
    pub fn traffic(&self) -> impl Iterator<Item = (ClientId, [usize; 2])> {
        self.links.iter().map(|(&id, link)| (id, link.traffic))
    }

    /// Takes the connections and messages that have arrived, and acts on them.
    pub fn receive(&mut self) {
        self.accept();
        for (&id, Link { connection, traffic: [received, _], .. }) in &mut self.links {
            // The hub's limit on the rate ends this loop, however fast the peer is.
            let mut next = || {
                let message = connection.receive()?.inspect(|_| *received += 1);
                message.map(|it| self.hub.receive(id, &it)).transpose()
            };
            if let Some(Err(cause)) = std::iter::from_fn(|| next().transpose()).find(Result::is_err)
            {
                self.hub.disconnect(id, cause);
            }
        }
    }

    /// [Receives](Self::receive), runs one tick, and sends the round's messages, which it takes out.
    pub fn tick(&mut self) -> Round {
        let began = Instant::now();
        self.receive();
        let mut round = self.hub.tick();
        let mut outgoing = BTreeMap::<ClientId, Vec<_>>::new();
        round.messages.drain(..).for_each(|(id, it)| outgoing.entry(id).or_default().push(it));
        for (&id, Link { connection, traffic: [_, sent], .. }) in &mut self.links {
            let messages = outgoing.remove(&id).unwrap_or_default();
            *sent += messages.len();
            if let Err(cause) = connection.send(messages) {
                self.hub.disconnect(id, cause);
            }
        }
        round.ended.iter().for_each(|(id, ..)| _ = self.links.remove(id));
        self.tick_time = began.elapsed();
        round
    }

    fn accept(&mut self) {
        let Some(listener) = &self.listener else { return };
        for (stream, from) in (0..ACCEPTS_PER_TICK).map_while(|_| listener.accept().ok()) {
            let from = origin(from.ip());
            let others = self.links.values().filter(|link| link.from == Some(from)).count();
            if (from.is_loopback() || others < self.hub.options.connections_per_address)
                && let Ok(mut connection) = Connection::over(stream)
                && let Ok(id) = self.hub.connect(Trust::Guest)
            {
                connection.largest = self.hub.options.tracking.message_sizes.to_server;
                self.links.insert(id, Link { connection, from: Some(from), traffic: [0; 2] });
            }
        }
    }

    /// Ticks 20 times a second, until `after_tick` breaks.
    pub fn run<T>(&mut self, mut after_tick: impl FnMut(&mut Self, Round) -> ControlFlow<T>) -> T {
        let mut due = Instant::now();
        loop {
            let round = self.tick();
            if let ControlFlow::Break(value) = after_tick(self, round) {
                return value;
            }
            due = if due.elapsed() > MOST_LAG { Instant::now() } else { due + TICK };
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    /// [Runs](Self::run) on a new thread, which hands each round to `after_tick`.
    pub fn spawn(
        mut self,
        mut after_tick: impl FnMut(&mut Self, Round) + Send + 'static,
    ) -> Result<Running, NetError> {
        let (orders, inbox) = crossbeam_channel::bounded::<Order>(0);
        let thread = thread::Builder::new().name("sandbox-server".into()).spawn(move || {
            self.run(|service, round| {
                after_tick(service, round);
                match inbox.try_recv() {
                    Ok(order) => order(service),
                    Err(TryRecvError::Empty) => {}
                    Err(TryRecvError::Disconnected) => return ControlFlow::Break(()),
                }
                ControlFlow::Continue(())
            });
            self
        })?;
        Ok(Running { orders, thread })
    }

    /// Tells every client why it ends, in one last tick, and gives the world back to be
    /// [closed](Sandbox::close).
    pub fn stop(mut self, reason: &str) -> Sandbox {
        self.listener = None;
        for (&id, Link { connection, .. }) in &mut self.links {
            // Closing a socket with bytes unread would reset it, and lose the reason.
            (0..1024).map_while(|_| connection.receive().ok()?).for_each(drop);
            self.hub.dismiss(id, reason);
        }
        self.tick();
        self.hub.into_sandbox()
    }
}

/// One IPv6 network counts as one address.
fn origin(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(it) if !it.is_loopback() => IpAddr::V6((it.to_bits() >> 64 << 64).into()),
        other => other,
    }
}

impl Running {
    /// Has the thread do `work` between two ticks, and waits for it.
    pub fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Service) -> T + Send + 'static,
    ) -> Result<T, NetError> {
        let (reply, answer) = crossbeam_channel::bounded(1);
        let order = Box::new(move |service: &mut Service| _ = reply.send(work(service)));
        self.orders.send(order).ok().and_then(|()| answer.recv().ok()).ok_or(NetError::Closed)
    }

    /// Ends the thread after its tick, and gives the service back.
    pub fn join(self) -> Service {
        drop(self.orders);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

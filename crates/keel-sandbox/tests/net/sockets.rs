//! The three modes, over channels and loopback sockets.

use std::{
    assert_matches,
    io::{Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    thread::sleep,
    time::Duration,
};

use crate::harbour::*;

fn loopback() -> SocketAddr {
    SocketAddr::new(DEFAULT_ADDRESS.ip(), 0)
}

fn start(mode: Mode, options: HubOptions) -> (Service, Option<Connection>) {
    Service::start(hub_on(&SimulatedDisk::new(1), options), mode).unwrap()
}

struct Player(Client, Connection);

impl Player {
    fn over_tcp(name: &str, service: &Service) -> Self {
        Self(
            Client::new(player(name)).unwrap(),
            Connection::open(service.address().unwrap()).unwrap(),
        )
    }

    fn tick(&mut self, controls: Controls) -> Result<Vec<Event>, NetError> {
        self.0.exchange(&mut self.1, controls)
    }

    /// What ends the connection.
    fn ending(&mut self) -> NetError {
        patiently(|| self.tick(Controls::default()).err())
    }
}

/// The operating system may take a moment to deliver.
#[track_caller]
fn patiently<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let waiting = |_| attempt().or_else(pause);
    (0..500).find_map(waiting).expect("it never happens")
}

fn pause<T>() -> Option<T> {
    sleep(Duration::from_millis(10));
    None
}

#[test]
fn a_player_sails_a_block_of_the_ground_away_in_each_mode() {
    assert!(DEFAULT_ADDRESS.ip().is_loopback());
    for mode in [Mode::Integrated, Mode::Lan(loopback()), Mode::Dedicated(loopback())] {
        let operators =
            [secret("Ada").player()].into_iter().filter(|_| matches!(mode, Mode::Dedicated(_)));
        let (mut service, host) =
            start(mode, HubOptions { operators: operators.collect(), ..HubOptions::default() });
        assert_eq!(service.address().is_none(), mode == Mode::Integrated);
        let mut ada = match host {
            Some(host) => Player(Client::new(player("Ada")).unwrap(), host),
            None => Player::over_tcp("Ada", &service),
        };
        let mut guest = service.address().map(|_| Player::over_tcp("Bo", &service));
        let underfoot = BlockPos::new(0, 59, 0);
        let (mut has_asked, mut refusals) = (false, 0);
        patiently(|| {
            service.tick().report.unwrap();
            let all_ready = ada.0.is_ready() && guest.as_ref().is_none_or(|it| it.0.is_ready());
            if all_ready && !std::mem::replace(&mut has_asked, true) {
                ada.0.request(Request::assemble(Selection::Box(underfoot, underfoot))).unwrap();
            }
            for event in ada.tick(Controls::default()).unwrap() {
                if let Event::Answer(_, Ok(Reply::Assembled(lift))) = event {
                    let helm = Helm { velocity: Vec3::y(), ..Helm::default() };
                    ada.0.request(Request::Steer(lift, helm)).unwrap();
                    guest
                        .iter_mut()
                        .for_each(|it| _ = it.0.request(Request::Destroy(lift)).unwrap());
                }
            }
            let events = guest.iter_mut().flat_map(|it| it.tick(Controls::default()).unwrap());
            refusals += events.filter(|it| matches!(it, Event::Answer(_, Err(_)))).count();
            let is_high = |it: &Player| it.0.eye().is_some_and(|eye| eye.y > 80.0);
            (is_high(&ada) && guest.iter().all(is_high)).then_some(())
        });
        assert_eq!(refusals, guest.iter().len());
        if let Some(guest) = &guest {
            assert_eq!(guest.0.figures()[&ada.0.uuid()].look, Look::Player("Ada".into()));
        }
        service.stop("closing time").close().unwrap();
        for player in guest.iter_mut().chain([&mut ada]) {
            assert_eq!(player.ending(), NetError::Dismissed("closing time".into()));
        }
    }
}

#[test]
fn a_service_on_its_own_thread_keeps_time_and_sees_a_player_come_and_go() {
    let (service, _) = start(Mode::Dedicated(loopback()), HubOptions::default());
    let (mut ada, began) = (Player::over_tcp("Ada", &service), std::time::Instant::now());
    let running = service.spawn(|_, round| _ = round.report.unwrap()).unwrap();
    patiently(|| {
        sleep(TICK);
        ada.tick(WALK).unwrap();
        ada.0.eye().filter(|eye| eye.z > 2.0)
    });
    let players = || running.call(|service| service.hub.members().count()).unwrap();
    assert_eq!(players(), 1);
    drop(ada);
    patiently(|| (players() == 0).then_some(()));
    let ticks = running.join().stop("").ticks();
    assert!(TICK * (ticks as u32 - 3) <= began.elapsed(), "{ticks} ticks are too many");
}

#[test]
fn sockets_that_lie_dawdle_or_crowd_are_closed_and_stall_nobody() {
    let options = HubOptions { handshake_ticks: 30, max_connections: 5, ..HubOptions::default() };
    let (mut service, _) = start(Mode::Dedicated(loopback()), options);
    let mut ada = Player::over_tcp("Ada", &service);
    let sent: [&[u8]; 5] = [&[0xff; 4], &[3, 0, 0, 0, 1, 2, 3], &[200, 0, 0, 0, 1], &[], &[]];
    let streams = sent.map(|bytes| {
        let mut stream = TcpStream::connect(service.address().unwrap()).unwrap();
        stream.write_all(bytes).unwrap();
        stream
    });
    let mut causes = Vec::new();
    patiently(|| {
        ada.tick(WALK).unwrap();
        causes.extend(service.tick().ended.into_iter().map(|(.., cause)| cause));
        (causes.len() == 4).then_some(())
    });
    use {NetError::*, tracking::Error::*};
    assert_matches!(causes[..], [Tracking(TooLarge { .. }), Tracking(Damaged), TimedOut, TimedOut]);
    for mut stream in streams {
        stream.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
    assert!(ada.0.eye().unwrap().z > 2.0);
}

#[test]
fn a_connection_to_a_peer_that_never_reads_neither_blocks_nor_grows() {
    let listener = TcpListener::bind(loopback()).unwrap();
    let mut connection = Connection::open(listener.local_addr().unwrap()).unwrap();
    let (mut peer, _) = listener.accept().unwrap();
    let used = allocation_counter::measure(|| {
        (0..1000).for_each(|_| connection.send([vec![7; 60_000]]).unwrap());
    });
    assert!(used.bytes_max < 8 << 20, "{used:?}");

    peer.write_all(&[2, 0, 0, 0, 5]).unwrap();
    assert_eq!(connection.receive(), Ok(None));
    peer.write_all(&[6, 0, 0, 0, 0x40]).unwrap();
    assert_eq!(patiently(|| connection.receive().unwrap()), [5, 6]);
    let error = patiently(|| connection.receive().err());
    assert_matches!(error, NetError::Tracking(tracking::Error::TooLarge { .. }));
}

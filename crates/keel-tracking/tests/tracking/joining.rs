use std::collections::BTreeSet;

use keel_tracking::{
    Client, ClientConfig, Config, Error, Event, Heard, MessageSizes, Refusal, Terms, Tracker,
    model::Limits, rig::Conditions, voxel::Key,
};

use crate::{forge, scene::*};

fn keys(names: &[&str]) -> BTreeSet<Key> {
    names.iter().map(|name| Key::new(name).unwrap()).collect()
}

#[test]
fn both_ends_agree_on_shared_features_and_the_smaller_sizes() {
    let mut scene = Scene::new(Config {
        features: keys(&["a:shapes", "a:sails"]),
        required_features: keys(&["a:carts"]),
        message_sizes: MessageSizes { to_client: 1200, to_server: 9000 },
        ..Config::default()
    });
    let config = ClientConfig {
        features: keys(&["a:carts", "a:shapes", "a:hats"]),
        message_sizes: MessageSizes { to_client: 9000, to_server: 500 },
        ..ClientConfig::default()
    };
    scene.rig.connect(ANN, config, from(0.0), STORMY).unwrap();
    scene.seat(ANN).client.post(&noise(20_000, 1)).unwrap();
    scene.rig.tracker.post(ANN, &noise(20_000, 2)).unwrap();
    scene.settle();

    let terms = Terms {
        features: keys(&["a:carts", "a:shapes"]),
        message_sizes: MessageSizes { to_client: 1200, to_server: 500 },
        limits: Limits::DEFAULT,
    };
    let seat = scene.seat(ANN);
    assert_eq!(seat.events, [Event::Joined(terms.clone()), Event::Post(noise(20_000, 2))]);
    assert_eq!(seat.heard, [Heard::Joined(terms), Heard::Post(noise(20_000, 1))]);
    assert!((1100..=1200).contains(&seat.down.largest_message));
    assert!((450..=500).contains(&seat.up.largest_message));
}

#[test]
fn a_refused_client_is_told_why_and_sees_nothing() {
    let small = Limits { cells: 4095, ..Limits::DEFAULT };
    for (required, limits, refusal) in [
        (&["a:carts"][..], Limits::DEFAULT, Refusal::MissingFeature(Key::new("a:carts").unwrap())),
        (&[], small, Refusal::Limits),
    ] {
        let mut scene =
            Scene::new(Config { required_features: keys(required), ..Config::default() });
        scene.add(carrier(SHIP, at(0.0), row(1)));
        let config = ClientConfig { limits, ..ClientConfig::default() };
        let late = Conditions { delay_ticks: 1, ..Conditions::default() };
        scene.rig.connect(ANN, config, from(0.0), late).unwrap();
        let results = [(); 3].map(|()| scene.rig.tick(&scene.game));
        let refused = Err(Error::Refused(refusal));
        assert_eq!(results, [Ok(()), refused.clone(), refused], "the server, then the client");
        assert!(!scene.rig.tracker.is_tracking(ANN, SHIP));
        assert_eq!(scene.rig.tracker.post(ANN, b"hello"), Err(Error::Ended));
    }
}

#[test]
fn another_version_is_refused_whatever_follows_its_number() {
    let mut scene = Scene::new(Config::default());
    scene.rig.tracker.connect(ANN);
    let refused = Some(Error::Refused(Refusal::Version(1)));
    assert_eq!(scene.rig.tracker.receive(ANN, &forge::message(0, &[2, 255])).err(), refused);
    let mut client = Client::new(ClientConfig::default()).unwrap();
    client.tick();
    let (_, reply) = scene.rig.tracker.tick(&scene.game).remove(0);
    assert_eq!(client.receive(&reply, |_| None).err(), refused);
}

#[test]
fn settings_and_requests_out_of_range_are_refused_by_name() {
    let config = Config { bytes_per_tick: 0, ..Config::default() };
    assert_eq!(Tracker::new(config).err(), Some(Error::BadSetting("bytes_per_tick")));
    let message_sizes = MessageSizes { to_client: 127, to_server: 128 };
    let config = ClientConfig { message_sizes, ..ClientConfig::default() };
    assert_eq!(Client::new(config).err(), Some(Error::BadSetting("message_sizes")));

    let tracker = &mut Scene::with_ship(Config::default()).rig.tracker;
    assert_eq!(
        tracker.set_viewpoint(ANN, Some(from(f64::NAN))),
        Err(Error::BadSetting("position"))
    );
    assert_eq!(tracker.receive(BOB, &[]), Err(Error::NoClient(BOB)));
}

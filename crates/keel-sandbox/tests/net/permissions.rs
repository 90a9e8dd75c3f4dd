//! Who may join, as whom, and do what.

use keel_server::Action;

use crate::harbour::*;

const DECK: Vec3 = Vec3::new(0.5, 71.0, 0.5);

fn assemble() -> Request {
    Request::assemble(Selection::Flood { from: [0, 70, 0].into(), diagonals: false })
}

fn steer(id: CarrierId) -> Request {
    Request::Steer(id, Helm::default())
}

impl Harbour {
    fn dismissal(&mut self, options: ClientOptions) -> String {
        let id = self.connect(options, Trust::Guest, lag(0, 0)).unwrap();
        self.until(|it| it.seat(id).ending.is_some());
        self.seat(id).ending.take().unwrap().to_string()
    }
}

#[test]
fn a_guest_may_use_a_carrier_but_not_make_move_change_or_end_it() {
    let mut harbour = Harbour::new();
    harbour.build_barge(3);
    harbour.chest([2, 71, 0], stack("coal", 1));
    let id = harbour.join("Ada", Trust::Guest, DECK, lag(1, 0));
    assert_refused(harbour.ask(id, assemble()), "only operators");
    assert_refused(harbour.ask(id, Request::Give(stack("coal", 1).item, 1)), "only operators");
    let barge = harbour.lift_barge(3);
    harbour.run(10);
    let (before, chest) = (
        harbour.world().server.carrier(barge).unwrap().clone(),
        harbour.aim(id, Some(barge), vec(2.5, 1.5, 0.5)),
    );
    for request in [
        steer(barge),
        Request::Dock(barge),
        Request::Disassemble(barge),
        Request::Destroy(barge),
        Request::Mine(chest),
        Request::Place(chest, "stone".into()),
    ] {
        assert_refused(harbour.ask(id, request), "no permission");
    }
    assert_eq!(harbour.ask(id, Request::Use(chest)), Ok(Reply::Done));
    assert_eq!(harbour.world().server.carrier(barge), Ok(&before));

    let caller = Caller::Actor(harbour.client(id).uuid());
    harbour.world().game.permit(caller, Action::Steer, barge, true);
    assert_eq!(harbour.ask(id, steer(barge)), Ok(Reply::Done));
}

#[test]
fn an_owner_keeps_its_carrier_through_a_crash_and_its_name_gives_another_nothing() {
    let mut harbour =
        Harbour::with(1, HubOptions { guests_assemble: true, ..HubOptions::default() });
    harbour.build_barge(3);
    let id = harbour.join("Ada", Trust::Guest, DECK, lag(1, 0));
    let far = Request::assemble(Selection::List(vec![[200, 59, 0].into()]));
    assert_refused(harbour.ask(id, far), "too far");
    let Ok(Reply::Assembled(barge)) = harbour.ask(id, assemble()) else { panic!("it is refused") };
    harbour.run(10);
    harbour.crash();

    let impostor = ClientOptions { secret: secret("Mallory"), ..player("Ada") };
    let impostor = harbour.connect(impostor, Trust::Guest, lag(0, 0)).unwrap();
    assert_refused(harbour.ask(impostor, Request::Destroy(barge)), "no permission");
    harbour.disconnect(impostor);
    let id = harbour.join("Ada", Trust::Guest, DECK, lag(1, 0));
    assert_eq!(harbour.ask(id, steer(barge)), Ok(Reply::Done));
    assert_eq!(harbour.ask(id, Request::Destroy(barge)), Ok(Reply::Done));
}

#[test]
fn an_operator_is_known_by_its_secret_and_loses_the_helm_with_its_rank() {
    let operators = [secret("Root").player()].into();
    let mut harbour = Harbour::with(1, HubOptions { operators, ..HubOptions::default() });
    let barge = harbour.barge(3);
    let mut named = [0; 32];
    named[..16].copy_from_slice(secret("Root").player().as_bytes());
    let impostor = ClientOptions { secret: Secret(named), ..player("Root") };
    let impostor = harbour.connect(impostor, Trust::Guest, lag(0, 0)).unwrap();
    assert_refused(harbour.ask(impostor, steer(barge)), "no permission");

    let id = harbour.join("Root", Trust::Guest, DECK, lag(1, 0));
    let helm = Helm { velocity: Vec3::x(), ..Helm::default() };
    assert_eq!(harbour.ask(id, Request::Steer(barge, helm)), Ok(Reply::Done));
    harbour.hub.options.operators.clear();
    let pose = harbour.pose(barge);
    harbour.run(5);
    assert_eq!(harbour.pose(barge), pose);
}

#[test]
fn protected_blocks_and_a_closed_world_stay_as_they_are() {
    let mut harbour =
        Harbour::with(1, HubOptions { guests_assemble: true, ..HubOptions::default() });
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 0.5), lag(1, 0));
    let (ground, pos) = (harbour.aim(id, None, vec(1.5, 60.0, 0.5)), BlockPos::new(1, 59, 0));
    harbour.world().game.dimension_mut(&overworld()).unwrap().protect(pos, [1, 60, 0].into(), None);
    let requests =
        [Request::Use(ground), Request::Mine(ground), Request::Place(ground, "stone".into())];
    for request in requests.into_iter().chain([Request::assemble(Selection::Box(pos, pos))]) {
        assert_refused(harbour.ask(id, request), "protected");
    }
    harbour.hub.options.guests_build = false;
    let open = harbour.aim(id, None, vec(-1.5, 60.0, 0.5));
    assert_refused(harbour.ask(id, Request::Mine(open)), "only operators");
}

#[test]
fn one_who_may_not_join_is_told_why() {
    let mut harbour = Harbour::new();
    let first = harbour.join("Ada", Trust::Guest, DECK, lag(0, 0));
    let namesake = ClientOptions { secret: secret("Bo"), ..player("Ada") };
    assert!(harbour.dismissal(namesake).contains("has that name"));
    harbour.hub.options.max_players = 1;
    assert!(harbour.dismissal(player("Bo")).contains("full"));
    harbour.hub.options.invited = Some([secret("Ada").player()].into());
    assert!(harbour.dismissal(player("Bo")).contains("not invited"));
    let mut small = player("Bo");
    small.tracking.limits.cells = 10;
    assert!(harbour.dismissal(small).contains("larger carriers"));

    let second = harbour.join("Ada", Trust::Guest, DECK, lag(0, 0));
    assert!(harbour.seat(first).ending.as_ref().unwrap().to_string().contains("joined again"));
    assert!(harbour.hub.members().map(|it| it.client).eq([second]));
}

#[test]
fn a_guest_who_knows_the_hosts_secret_cannot_join_before_it_or_in_its_place() {
    let mut harbour = Harbour::new();
    harbour.hub.options.host = Some(secret("Ada").player());
    assert!(harbour.dismissal(player("Ada")).contains("only the host"));
    let host = harbour.join("Ada", Trust::Host, DECK, lag(0, 0));
    assert!(harbour.dismissal(player("Ada")).contains("only the host"));
    assert!(harbour.hub.members().map(|it| it.client).eq([host]));
}

//! What a player can do.

use keel_sandbox::net::tracking::Event::Left;

use crate::harbour::*;

fn give(item: &str, count: u32) -> Request {
    Request::Give(stack(item, count).item, count)
}

fn held(client: &Client) -> Vec<Stack> {
    client.inventory().iter().flatten().cloned().collect()
}

#[test]
fn a_player_mines_picks_up_and_places_blocks_of_the_world() {
    let mut harbour = Harbour::new();
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 0.5), lag(2, 1));
    let onlooker = harbour.join("Bo", Trust::Guest, vec(9.5, 60.0, 0.5), lag(1, 0));
    let (hole, heap) = (BlockPos::new(1, 59, 0), BlockPos::new(0, 60, 2));
    let (ground, ahead) =
        (harbour.aim(id, None, vec(1.5, 60.0, 0.5)), harbour.aim(id, None, vec(0.5, 60.0, 2.5)));
    assert_refused(harbour.ask(id, Request::Place(ahead, "stone".into())), "no such item");
    assert_eq!(harbour.ask(id, Request::Mine(ground)), Ok(Reply::Done));
    harbour.until(|it| !held(it.client(id)).is_empty());
    assert_eq!(held(harbour.client(id)), [stack("stone", 1)]);

    let underfoot = harbour.client(id).aim(-Vec3::y()).unwrap();
    assert_refused(harbour.ask(id, Request::Place(underfoot, "stone".into())), "in the way");
    for name in ["bedrock", "air", "mod:unheard_of", "{"] {
        assert_refused(harbour.ask(id, Request::Place(ahead, name.into())), "no such block");
    }
    assert_eq!(harbour.ask(id, Request::Place(ahead, "stone".into())), Ok(Reply::Done));
    harbour.run(5);
    assert_eq!(held(harbour.client(id)), []);
    let client = harbour.client(onlooker);
    assert_eq!(
        [hole, heap].map(|it| client.block(it).unwrap()),
        [None, client.catalog().state("minecraft:stone")]
    );
    assert!(harbour.seat(onlooker).events.contains(&Event::Blocks(vec![heap])));
}

#[test]
fn a_players_rails_take_their_shapes_from_their_neighbours() {
    let mut harbour = Harbour::new();
    let id = harbour.join("Ada", Trust::Host, vec(0.5, 60.0, -0.5), lag(0, 0));
    harbour.ask(id, give("rail", 4)).unwrap();
    harbour.fill([0, 60, 1], [0, 60, 1], "rail[shape=north_south]");
    for x in [-1, 1] {
        harbour.fill([x, 60, 2], [x, 60, 2], "rail[shape=east_west]");
    }
    harbour.run(2);
    let middle = harbour.aim(id, None, vec(0.5, 60.0, 2.9));
    assert_eq!(harbour.ask(id, Request::Place(middle, "rail".into())), Ok(Reply::Done));
    harbour.run(2);

    let client = harbour.client(id);
    let tee = "keel:junction_rail[east=true,north=true,powered=false,south=false,west=true]";
    assert_eq!(client.block([0, 60, 2].into()), Ok(Some(client.catalog().state(tee).unwrap())));
    assert_eq!(held(client), [stack("rail", 3)]);
}

#[test]
fn a_double_slab_costs_what_it_drops_and_a_door_breaks_whole() {
    let mut harbour = Harbour::new();
    harbour.fill([2, 60, 0], [2, 60, 0], "oak_door[half=lower]");
    harbour.fill([2, 61, 0], [2, 61, 0], "oak_door[half=upper]");
    let id = harbour.join("Ada", Trust::Host, vec(0.5, 60.0, 0.5), lag(0, 0));
    let place =
        Request::Place(harbour.aim(id, None, vec(0.5, 60.0, -2.5)), "oak_slab[type=double]".into());
    harbour.ask(id, give("oak_slab", 1)).unwrap();
    assert_refused(harbour.ask(id, place.clone()), "no such item");
    harbour.ask(id, give("oak_slab", 1)).unwrap();
    assert_eq!(harbour.ask(id, place), Ok(Reply::Done));

    let door = harbour.aim(id, None, vec(2.5, 61.5, 0.9));
    assert_eq!(harbour.ask(id, Request::Mine(door)), Ok(Reply::Done));
    assert_eq!([60, 61].map(|y| harbour.client(id).block([2, y, 0].into())), [Ok(None); 2]);
    assert_eq!(harbour.world().census().unwrap().total(), 1);
}

#[test]
fn a_player_assembles_sails_works_aboard_docks_and_lands() {
    let mut harbour = Harbour::new();
    harbour.build_barge(3);
    harbour.chest([2, 71, 0], stack("coal", 40));
    let id = harbour.join("Ada", Trust::Host, vec(0.5, 71.0, 0.5), lag(4, 2));
    let (selection, origin) =
        (Selection::Flood { from: [0, 70, 0].into(), diagonals: false }, Some([0, 70, 0].into()));
    let Ok(Reply::Assembled(barge)) =
        harbour.ask(id, Request::Assemble { selection, origin, pivot: None })
    else {
        panic!("it is refused")
    };
    let helm = Helm { velocity: Vec3::x(), turn_degrees: 2.0, ..Helm::default() };
    assert_refused(harbour.ask(id, Request::Steer(barge, Helm { turn_degrees: 6.0, ..helm })), "5");
    assert_eq!(harbour.ask(id, Request::Steer(barge, helm)), Ok(Reply::Done));
    harbour.run(20);

    let chest = harbour.aim(id, Some(barge), vec(2.5, 1.5, 0.5));
    assert_eq!(harbour.ask(id, Request::Use(chest)), Ok(Reply::Done));
    assert_eq!(harbour.ask(id, Request::Take { slot: 0, most: 30 }), Ok(Reply::Moved(30)));
    assert_eq!(harbour.ask(id, Request::Put { slot: 0, most: 5 }), Ok(Reply::Moved(5)));
    assert_eq!(harbour.client(id).menu().unwrap()[0], Some(stack("coal", 15)));
    assert_eq!(held(harbour.client(id)), [stack("coal", 25)]);

    let wall = harbour.aim(id, Some(barge), vec(0.5, 3.5, -3.0));
    assert_eq!(harbour.ask(id, Request::Mine(wall)), Ok(Reply::Done));
    harbour.ask(id, give("glass", 1)).unwrap();
    let deck = harbour.aim(id, Some(barge), vec(-1.5, 1.0, 0.5));
    assert_eq!(harbour.ask(id, Request::Place(deck, "glass".into())), Ok(Reply::Done));
    harbour.run(3);
    let replica = harbour.client(id).tracking().carrier(barge.uuid).unwrap();
    assert!(replica.cell([0, 3, -4].into()).is_none() && replica.cell([-2, 1, 0].into()).is_some());
    assert_eq!(replica.cell([2, 1, 0].into()).unwrap().payload, None, "a chest keeps its secrets");

    assert_refused(harbour.ask(id, Request::Disassemble(barge)), "not lined up");
    assert_eq!(harbour.ask(id, Request::Dock(barge)), Ok(Reply::Done));
    let feet = harbour.entity(id).feet();
    assert!((feet - vec(0.5, 71.0, 0.5)).norm() > 20.0);
    assert_eq!(harbour.ask(id, Request::Disassemble(barge)), Ok(Reply::Done));
    harbour.run(20);
    assert!(
        harbour
            .seat(id)
            .events
            .contains(&Event::Tracking(Left(barge.uuid, tracking::Exit::Removed)))
    );
    assert_eq!(harbour.client(id).menu(), None);
    assert_eq!(harbour.world().server.carriers(), []);
    assert_near(harbour.predicted(id).feet, feet, 1e-6);
    assert!(harbour.corrections(id).iter().all(|&it| it <= 0.05), "{:?}", harbour.corrections(id));
}

#[test]
fn a_helmsman_is_told_once_what_stops_the_ship_which_halts_when_it_leaves() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(2);
    harbour.fill([12, 70, 0], [12, 70, 0], "stone");
    let [ada, bo] =
        ["Ada", "Bo"].map(|it| harbour.join(it, Trust::Host, vec(0.5, 71.0, 0.5), lag(1, 0)));
    let steer = |x| Request::Steer(barge, Helm { velocity: vec(x, 0.0, 0.0), ..Helm::default() });
    harbour.ask(ada, steer(0.7)).unwrap();
    assert_refused(harbour.ask(bo, steer(-1.0)), "another player");
    harbour.run(40);
    let notices = harbour.seat(ada).events.iter().filter(|it| matches!(it, Event::Notice(_)));
    let [Event::Notice(words)] = Vec::from_iter(notices)[..] else { panic!("not one notice") };
    assert!(words.contains("the terrain is in the way"), "{words}");

    harbour.ask(ada, steer(-0.5)).unwrap();
    harbour.disconnect(ada);
    let pose = harbour.pose(barge);
    harbour.run(5);
    assert_eq!(harbour.pose(barge), pose);
    assert_eq!(harbour.ask(bo, steer(-1.0)), Ok(Reply::Done));
}

#[test]
fn a_menu_closes_when_its_player_walks_away() {
    let mut harbour = Harbour::new();
    harbour.chest([2, 60, 0], stack("coal", 40));
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 0.5), lag(1, 0));
    let chest = harbour.aim(id, None, vec(2.5, 60.5, 0.5));
    harbour.ask(id, Request::Use(chest)).unwrap();
    assert_eq!(harbour.client(id).menu().unwrap()[0], Some(stack("coal", 40)));
    harbour.seat(id).controls = WALK;
    harbour.run(50);
    assert_eq!(harbour.client(id).menu(), None);
    assert_refused(harbour.ask(id, Request::Take { slot: 0, most: 1 }), "no menu");
}

#[test]
fn every_request_of_a_burst_is_answered_though_few_are_done() {
    let mut harbour = Harbour::new();
    let id = harbour.join("Ada", Trust::Host, vec(0.5, 60.0, 0.5), lag(1, 0));
    (0..300).for_each(|_| _ = harbour.client(id).request(give("coal", 1)).unwrap());
    harbour.run(10);
    let answers = harbour.seat(id).events.iter().filter_map(|event| match event {
        Event::Answer(_, answer) => Some(answer.is_ok()),
        _ => None,
    });
    assert!(answers.eq((0..300).map(|index| index < 100)));
}

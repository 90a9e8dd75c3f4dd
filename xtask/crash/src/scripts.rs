//! Histories that each make one kind of transfer, and follow it until every file has caught up.

use crate::{
    Action::{self, *},
    History,
    RailAction::*,
    Spot::{Aboard, Block, Cart, Player},
    Weakness,
    arena::*,
};

/// Long enough for a commit, the saves of its holders and their sync.
const SETTLE: &[Action] = &[Tick; 5];
/// Long enough for a hopper to move two items.
const FLOW: &[Action] = &[Tick; 12];
/// Keeps the players' files from shifting the ticks in which others are written.
const NO_PLAYERS: &[Action] = &[Leave(PLAYERS[0]), Leave(PLAYERS[1]), Save];
const SHIP_AFLOAT: &[Action] = &[Assemble(SHIP), Save];
const ACROSS: Action = Move(Block(WEST_CHEST), Block(EAST_CHEST), 2);
const FEED_HOPPER: Action = Move(Block(EAST_CHEST), Block(HOPPER), 2);

fn script(name: &str, autosave_ticks: u64, parts: &[&[Action]]) -> History {
    History { name: name.into(), autosave_ticks, actions: parts.concat(), is_scripted: true }
}

/// Forty cells in two regions, with a chest of 64 items, are assembled and set down again.
pub fn assembly_and_disassembly() -> History {
    let (up, down) = ([Assemble(SHIP)], [Disassemble(0)]);
    script("assembly and disassembly", 1, &[&up, SETTLE, &down, SETTLE, &[Save]])
}

/// Nine carriers are saved, one crosses into another chunk, and they are saved again.
pub fn one_of_nine_moves() -> History {
    // The first lies against the border, with nothing in its way once its neighbour has gone.
    let cells = [[3, 0, 0], [4, 0, 0]].into_iter().chain((0..8).map(|x| [x, 0, 2]));
    let chips = Vec::from_iter(cells.map(|offset| Chip { berth: SHIP, offset }));
    script("one of nine moves", 0, &[&chips, &[Destroy(1), Save, Sail(0, 1.0), Tick, Save]])
}

/// Hoppers push into another chunk, and pull from the half of a double chest that lies in another.
pub fn hoppers() -> [History; 2] {
    let fill = DOUBLE_CHESTS.map(|chest| Move(Block(WEST_CHEST), Block(chest), 2));
    [
        script("a hopper between chunks", 1, &[&[FEED_HOPPER], FLOW, SETTLE]),
        script("hoppers under double chests", 1, &[&fill, FLOW, SETTLE]),
    ]
}

/// Each other kind of transfer.
pub fn transfers() -> Vec<History> {
    let [first, second] = PLAYERS;
    let afloat = |name, steps: &[Action]| script(name, 1, &[SHIP_AFLOAT, steps, SETTLE, &[Save]]);
    let errands = [
        Move(Aboard(0), Player(first), 9),
        Tick,
        Move(Player(first), Player(second), 5),
        Tick,
        Move(Player(second), Block(EAST_CHEST), 3),
        Leave(second),
        Tick,
        Move(Block(EAST_CHEST), Aboard(0), 4),
    ];
    let mine = |cell, into| Mine { carrier: 0, cell, into };
    let parking = [Assemble(BARGE), Tick, Edit(LOGBOOKS[3]), Park(NETHER), Tick, Unpark(NETHER)];
    let unloading = [Assemble(BARGE), Edit(LOGBOOKS[3]), Attend(NETHER, false)];
    vec![
        afloat("players, chests and a carrier", &errands),
        afloat("mining", &[mine(0, Some(first)), Tick, mine(30, None)]),
        afloat("destruction", &[Destroy(0), Tick, Gather(first, 0), Tick, Gather(second, 9)]),
        afloat("another dimension", &[Send(0, EMPTY_BERTH), Tick, Tick, Disassemble(0)]),
        script("dismantling", 1, &[&[Assemble(BARGE), Tick, Dismantle(0, first)], SETTLE]),
        script("parking", 0, &[&parking, SETTLE, &[Disassemble(0), Save]]),
        script("unloading", 0, &[&unloading, FLOW, &[Attend(NETHER, true)], SETTLE]),
    ]
}

/// Carts are placed, trade with every other kind of holder, lose their track and are broken.
pub fn carts() -> [History; 3] {
    let [chest, hopper] =
        [(0, 3), (1, 0)].map(|(kind, rail)| Rails(Place { kind: CARTS[kind], rail }));
    let trades = [
        chest,
        Tick,
        Move(Aboard(0), Cart(0), 9),
        Tick,
        Move(Cart(0), Player(PLAYERS[0]), 2),
        Tick,
        Move(Cart(0), Block(EAST_CHEST), 2),
        Tick,
        Rails(Break { cart: 0, is_stored: false }),
    ];
    let toggle = Rails(Toggle(3));
    let mending = [chest, Move(Block(WEST_CHEST), Cart(0), 3), Tick, toggle, Tick, Tick, toggle];
    let scrapping = [Tick, Rails(Break { cart: 0, is_stored: true })];
    [
        script("a chest cart", 1, &[SHIP_AFLOAT, &trades, SETTLE, &[Save]]),
        script("a hopper cart", 1, &[&[hopper], SETTLE, &[Rails(Shove(0, 10.0))], FLOW, FLOW]),
        script("track under a cart", 1, &[&mending, &scrapping, SETTLE]),
    ]
}

/// An assembly's commit ends in `crash`, and the recovery from that in `again`.
pub fn crashed_commit(crash: Action, again: Option<Action>) -> History {
    let name = format!("a commit that ends in {crash:?} and {again:?}");
    script(&name, 1, &[NO_PLAYERS, &[Assemble(SHIP), Tick, Tick, crash], again.as_slice(), SETTLE])
}

/// The shortest way known to make a weakness show.
pub fn counter_example(weakness: Weakness) -> History {
    let name = &format!("the counter-example to {weakness:?}");
    let script = |autosave_ticks, parts: &[&[Action]]| {
        script(name, autosave_ticks, &[NO_PLAYERS, &parts.concat()])
    };
    let [west, east, ..] = LOGBOOKS.map(Edit);
    // Leaves the ship's chunks written, and not yet synced.
    let written = &[Assemble(SHIP), Tick, Tick, Tick];
    match weakness {
        // A failed commit is a late one, so the chunks' files overtake it.
        Weakness::NoGate => script(1, &[&[Assemble(SHIP), Tick, Fail(0)], SETTLE]),
        Weakness::CarrierAlone => script(0, &[&[Assemble(SHIP), Tick, Tick]]),
        // The sandbox writes no file after the hopper starts, so only a commit can be to blame.
        Weakness::UnreportedMoves | Weakness::ReportedIfLinked => {
            let aboard = [Move(Block(SINK), Aboard(0), 2), Tick, Tick];
            script(0, &[SHIP_AFLOAT, &[FEED_HOPPER], FLOW, &aboard])
        }
        Weakness::DropBeforeSync => script(1, &[written, &[Save]]),
        Weakness::DropOnReadBack => script(1, &[written, &[Kill(0), Assemble(BARGE), Save]]),
        Weakness::UnconditionalReplay => script(1, &[&[ACROSS, Tick, east], SETTLE]),
        Weakness::UnorderedSaves => script(1, &[&[west, Tick, east, Tick, east], SETTLE]),
        Weakness::NoSyncOnOpen => crashed_commit(Kill(1), None),
    }
}

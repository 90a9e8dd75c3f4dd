//! Random steps. They are drawn blind, so many are refused, which must change nothing.

use fastrand::Rng;

use crate::{Action, RailAction, Spot, arena::*};

/// No step that befalls the disk or the process.
pub(crate) fn play(rng: &mut Rng) -> Action {
    let (carrier, berth) = (rng.usize(..12), pick(rng, BERTHS));
    let (dimension, player) = (pick(rng, DIMENSIONS), pick(rng, PLAYERS));
    match rng.u32(..224) {
        0..14 => Action::Assemble(pick(rng, [SHIP, BARGE, berth])),
        14..17 => Action::Chip { berth, offset: BERTH_SPAN.map(|span| rng.i32(0..=span)) },
        17..25 => Action::Disassemble(carrier),
        25..31 => Action::Sail(carrier, pick(rng, [-1.0, 1.0])),
        31..37 => Action::Send(carrier, berth),
        37..77 => Action::Move(spot(rng), spot(rng), rng.u32(1..4)),
        77..83 => {
            Action::Mine { carrier, cell: rng.usize(..40), into: rng.bool().then_some(player) }
        }
        83 => Action::Dismantle(carrier, player),
        84 => Action::Destroy(carrier),
        85..101 => Action::Edit(pick(rng, LOGBOOKS)),
        101..103 => Action::Save,
        103..109 => Action::Attend(dimension, rng.u8(..3) > 0),
        109 => Action::Park(dimension),
        110..118 => Action::Unpark(dimension),
        118..121 => Action::Leave(player),
        121..126 => Action::Join(player),
        126..132 => Action::Gather(player, rng.usize(..60)),
        132..148 => Action::Rails(on_rails(rng)),
        _ => Action::Tick,
    }
}

/// Steps of play, with mishaps after some. Mishaps come in runs, and so strike recoveries too.
pub(crate) fn eventful(rng: &mut Rng, length: usize) -> Vec<Action> {
    let mut actions = Vec::new();
    while actions.len() < length {
        actions.push(play(rng));
        let mut odds = if actions.last() == Some(&Action::Tick) { 10 } else { 60 };
        while rng.u32(..odds) == 0 {
            // The last operations of a step are those that decide a commit.
            let back = if rng.bool() { rng.usize(..3) } else { rng.usize(..24) };
            let mishaps = [Action::Kill(back), Action::PowerCut(back), Action::Fail(back as u64)];
            actions.push(pick(rng, mishaps));
            odds = 3;
        }
    }
    actions
}

fn on_rails(rng: &mut Rng) -> RailAction {
    let (cart, rail) = (rng.usize(..2), rng.usize(..RAILS));
    match rng.u8(..16) {
        0..7 => RailAction::Place { kind: pick(rng, CARTS), rail },
        7..9 => RailAction::Break { cart, is_stored: rng.u8(..4) > 0 },
        9..14 => RailAction::Shove(cart, pick(rng, [-9.0, 9.0])),
        _ => RailAction::Toggle(rail),
    }
}

fn spot(rng: &mut Rng) -> Spot {
    let [north, south] = DOUBLE_CHESTS;
    match rng.u8(..10) {
        8.. => Spot::Cart(rng.usize(..2)),
        0..2 => Spot::Player(pick(rng, PLAYERS)),
        2..4 => Spot::Aboard(rng.usize(..12)),
        4..6 => Spot::Block(pick(rng, [WEST_CHEST, EAST_CHEST, SHIP])),
        _ => Spot::Block(pick(rng, [HOPPER, HOPPER, SINK, BARGE, north, south])),
    }
}

pub(crate) fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}

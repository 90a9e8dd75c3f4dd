//! Tickets, dormancy and quotas, against a loader that checks every call.

use std::collections::{BTreeMap, BTreeSet};

use keel_residency::{ChunkStatus, Pause, Place, Quotas, Residency, State, Tickets, Uuid};
use keel_voxel::{ChunkArea, ChunkPos, Key};

#[derive(Default)]
struct Loader {
    held: BTreeSet<(Key, ChunkPos)>,
    refused: BTreeSet<ChunkPos>,
    merely_loaded: BTreeSet<ChunkPos>,
}

impl Tickets for Loader {
    fn acquire(&mut self, dimension: &Key, chunk: ChunkPos) -> bool {
        let is_granted = !self.refused.contains(&chunk);
        assert!(!is_granted || self.held.insert((dimension.clone(), chunk)), "two tickets");
        is_granted
    }

    fn release(&mut self, dimension: &Key, chunk: ChunkPos) {
        assert!(self.held.remove(&(dimension.clone(), chunk)), "no ticket to release");
    }

    fn status(&self, dimension: &Key, chunk: ChunkPos) -> ChunkStatus {
        match self.held.contains(&(dimension.clone(), chunk)) {
            false => ChunkStatus::Absent,
            true if self.merely_loaded.contains(&chunk) => ChunkStatus::Loaded,
            true => ChunkStatus::Ticking,
        }
    }
}

const SHIP: Uuid = Uuid::from_u128(1);
const PLAYER: Uuid = Uuid::from_u128(u128::MAX);

fn row(from: i32, to: i32) -> Place {
    let area = ChunkArea { min: ChunkPos::new(from, 0), max: ChunkPos::new(to, 0) };
    Place { dimension: "test:sea".parse().unwrap(), area }
}

fn held(loader: &Loader) -> Vec<i32> {
    loader.held.iter().map(|(_, chunk)| chunk.x).collect()
}

fn afloat(quotas: Quotas) -> (Residency, Loader) {
    let (mut residency, mut loader) = (Residency::new(quotas), Loader::default());
    residency.place(SHIP, row(0, 1));
    assert_eq!(residency.admit(SHIP, &mut loader), Ok(()));
    (residency, loader)
}

fn cover(residency: &mut Residency, loader: &mut Loader, place: Place) -> Result<(), Pause> {
    residency.cover(SHIP, &place, place.area, loader)
}

#[test]
fn tickets_follow_the_carrier_and_reach_ahead_of_it() {
    let (mut residency, mut loader) = afloat(Quotas::default());
    assert_eq!(held(&loader), [0, 1]);
    loader.merely_loaded.insert(ChunkPos::new(3, 0));
    assert_eq!(residency.cover(SHIP, &row(1, 2), row(3, 3).area, &mut loader), Ok(()));
    assert_eq!(held(&loader), [1, 2, 3]);
    let late = Pause::NotTicking(ChunkPos::new(3, 0));
    assert_eq!(cover(&mut residency, &mut loader, row(2, 3)), Err(late));
    assert_eq!(
        (residency.hold(SHIP, &row(2, 2), &mut loader), held(&loader)),
        (Ok(()), vec![2, 3])
    );
}

#[test]
fn a_refused_ticket_pauses_and_leaves_the_old_ones() {
    let (mut residency, mut loader) = afloat(Quotas::default());
    loader.refused.insert(ChunkPos::new(3, 0));
    let refused = Pause::TicketRefused(ChunkPos::new(3, 0));
    assert_eq!(cover(&mut residency, &mut loader, row(1, 3)), Err(refused));
    assert_eq!(held(&loader), [0, 1]);
    // Only the look-ahead is refused here, which is no reason to stop.
    assert_eq!(residency.cover(SHIP, &row(1, 2), row(3, 3).area, &mut loader), Ok(()));
}

#[test]
fn sixty_four_chunks_are_the_most_and_a_lowered_limit_traps_no_carrier() {
    let (mut residency, mut loader) = afloat(Quotas::default());
    assert_eq!(cover(&mut residency, &mut loader, row(0, 63)), Ok(()));
    assert_eq!(cover(&mut residency, &mut loader, row(0, 64)), Err(Pause::TooManyChunks(65)));
    residency.quotas.chunks_per_carrier = 1;
    assert_eq!(cover(&mut residency, &mut loader, row(0, 1)), Ok(()));
    assert_eq!(cover(&mut residency, &mut loader, row(0, 2)), Err(Pause::TooManyChunks(3)));
}

#[test]
fn a_carrier_stays_while_watched_and_keeps_its_tickets_until_it_is_saved() {
    let (mut residency, mut loader) = afloat(Quotas { linger_ticks: 5, ..Quotas::default() });
    residency.watch(PLAYER, Some(row(1, 9)));
    assert!((0..50).all(|_| residency.tick(&mut loader).leaving.is_empty()));
    residency.watch(PLAYER, Some(row(2, 9)));
    let leaves_at = (1..50).find(|_| residency.tick(&mut loader).leaving == [SHIP]);
    assert_eq!(leaves_at, Some(6));
    assert_eq!(cover(&mut residency, &mut loader, row(0, 1)), Err(Pause::NotResident));
    assert_eq!(held(&loader), [0, 1]);
    residency.saved(SHIP, &mut loader);
    assert_eq!((residency.state(SHIP), held(&loader)), (Some(State::Dormant), vec![]));

    residency.watch(PLAYER, Some(row(-1_000_000, 1_000_000)));
    assert_eq!(residency.tick(&mut loader).arrived, [SHIP]);
}

#[test]
fn a_reservation_becomes_the_claim_or_lapses() {
    let (mut residency, mut loader) = afloat(Quotas { linger_ticks: 5, ..Quotas::default() });
    residency.watch(PLAYER, Some(row(0, 0)));
    let there = Place { dimension: "test:sky".parse().unwrap(), ..row(7, 8) };
    assert_eq!(residency.reserve(SHIP, &there, &mut loader), Ok(()));
    assert_eq!(held(&loader), [0, 1, 7, 8]);
    (0..10).for_each(|_| _ = residency.tick(&mut loader));
    assert_eq!(held(&loader), [0, 1]);

    assert_eq!(residency.reserve(SHIP, &there, &mut loader), Ok(()));
    residency.place(SHIP, there.clone());
    assert_eq!(cover(&mut residency, &mut loader, there), Ok(()));
    assert_eq!(held(&loader), [7, 8]);
}

#[test]
fn under_a_tight_quota_every_carrier_keeps_getting_turns() {
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let quotas =
            Quotas { chunks: 20, turn_ticks: 10, arrivals_per_tick: 2, ..Quotas::default() };
        let (mut residency, mut loader) = (Residency::new(quotas), Loader::default());
        let mut ships = BTreeMap::new();
        for number in 0..30 {
            let (id, x) = (Uuid::from_u128(number as u128), number * 40);
            residency.place(id, row(x, x));
            // Each wants more to move in than it needs to lie still.
            ships.insert(id, (row(x, x + rng.i32(0..16)), 0));
        }
        residency.watch(PLAYER, Some(row(0, 2000)));
        let mut unsaved = Vec::new();
        for tick in 0..6000 {
            let turnover = residency.tick(&mut loader);
            assert!(turnover.arrived.len() <= 2);
            unsaved.extend(turnover.leaving);
            for id in unsaved.extract_if(.., |_| rng.u32(..3) == 0) {
                residency.saved(id, &mut loader);
            }
            for (&id, (swept, last_moved)) in &mut ships {
                if residency.cover(id, swept, swept.area, &mut loader).is_ok() {
                    *last_moved = tick;
                }
                assert!(tick - *last_moved < 1000, "seed {seed}: {id} starves");
            }
            assert!(loader.held.len() <= 20, "seed {seed}");
        }
        ships.keys().for_each(|&id| residency.remove(id, &mut loader));
        assert_eq!((loader.held.len(), residency.ticket_count()), (0, 0));
    }
}

#[test]
fn the_index_finds_what_a_scan_finds() {
    let (mut rng, mut residency) = (fastrand::Rng::with_seed(1), Residency::default());
    let (mut places, mut found) = (BTreeMap::new(), Vec::new());
    for _ in 0..3000 {
        let [place, asked] = [(); 2].map(|()| {
            let (min, most) =
                (ChunkPos::new(rng.i32(-90..90), rng.i32(-90..90)), 1 << rng.u32(..8));
            let max = ChunkPos::new(min.x + rng.i32(0..most), min.z + rng.i32(0..most));
            Place { area: ChunkArea { min, max }, ..row(0, 0) }
        });
        let id = Uuid::from_u128(rng.u128(..60));
        if rng.u32(..5) == 0 {
            places.remove(&id);
            residency.remove(id, &mut Loader::default());
        } else {
            places.insert(id, place.area);
            residency.place(id, place);
        }
        residency.near(&asked.dimension, asked.area, &mut found);
        let scanned = places.iter().filter(|(_, area)| area.intersects(&asked.area));
        assert_eq!(found, Vec::from_iter(scanned.map(|(&id, _)| id)));
    }
}

#[test]
fn a_quota_that_is_lowered_under_the_head_of_the_queue_starves_nobody() {
    for chunks in [1, 0] {
        let (mut residency, mut loader) =
            afloat(Quotas { chunks: 3, turn_ticks: 2, ..Quotas::default() });
        let other = Uuid::from_u128(2);
        residency.place(other, row(9, 9));
        residency.admit(other, &mut loader).unwrap();
        assert_eq!(cover(&mut residency, &mut loader, row(0, 2)), Err(Pause::Quota));
        residency.quotas.chunks = chunks;
        let late = Uuid::from_u128(3);
        residency.place(late, row(5, 5));
        residency.watch(PLAYER, Some(row(0, 9)));
        let mut arrived = BTreeSet::new();
        for _ in 0..20 {
            let turnover = residency.tick(&mut loader);
            turnover.leaving.into_iter().for_each(|id| residency.saved(id, &mut loader));
            arrived.extend(turnover.arrived);
        }
        assert_eq!(arrived, [SHIP, other, late].into());
    }
}

//! A host that changes things between a decision and its application.

use keel_inside::{Actor, Block, Candidates, Decision, DefaultShape, NoProviders, Stale, Sweep};
use keel_voxel::Unavailable;

use crate::scene::*;

fn decide_next(candidates: &mut Candidates, actor: &Actor, grid: &Grid) -> Decision {
    candidates.next(actor, grid).unwrap().unwrap().decide(grid, &mut shapes(), &mut NoProviders)
}

#[test]
fn a_stale_decision_makes_no_contact_and_leaves_the_cell_unvisited() {
    let (actor, grid, twice) = (actor(0.5, 0.5), Grid::of(PLAIN, [[0, 0, 0]]), [stand(MIDDLE); 2]);
    let unloaded = Grid { unloaded: [ORIGIN.section()].into(), ..grid.clone() };
    for (actor_now, grid_now, cause) in [
        (None, grid.clone(), Stale::Actor),
        (Some(Actor { id: 8, ..actor }), grid.clone(), Stale::Actor),
        (Some(Actor { generation: 1, ..actor }), grid.clone(), Stale::Actor),
        (Some(actor), Grid::default(), Stale::Block),
        (Some(actor), Grid::filled(CUSTOM), Stale::Block),
        (Some(actor), grid.clone().soaked(WATER), Stale::Block),
        (Some(actor), Grid { revision: 1, ..grid.clone() }, Stale::Revision),
        (Some(actor), unloaded, Unavailable(ORIGIN.section()).into()),
    ] {
        let mut sweep = Sweep::new();
        let mut tick = sweep.begin(&actor, &twice);
        let mut candidates = tick.candidates(None);
        let decision = decide_next(&mut candidates, &actor, &grid);
        assert_eq!(candidates.apply(decision.clone(), actor_now.as_ref(), &grid_now), Err(cause));
        assert_eq!(candidates.apply(decision, Some(&actor), &grid), Err(Stale::Superseded));
        assert!(candidates.next(&actor, &grid).unwrap().is_some());
        assert_eq!(tick.contacts(), []);
    }
}

#[test]
fn only_the_current_candidate_can_be_applied_and_only_once() {
    let (actor, grid, twice) = (actor(0.5, 0.5), Grid::filled(PLAIN), [stand(MIDDLE); 2]);
    let mut sweep = Sweep::new();
    let mut tick = sweep.begin(&actor, &twice);
    let mut candidates = tick.candidates(None);
    let [old, new] = [(); 2].map(|()| decide_next(&mut candidates, &actor, &grid));
    let outcomes = [old, new.clone(), new]
        .map(|decision| candidates.apply(decision, Some(&actor), &grid).map(|it| it.is_some()));
    assert_eq!(outcomes, [Err(Stale::Superseded), Ok(true), Err(Stale::Superseded)]);
    assert_eq!(tick.contacts().len(), 1);
}

#[test]
fn what_one_contact_changes_counts_for_the_next() {
    let mut grid = Grid::of(PLAIN, [[0, 0, 0], [1, 0, 0]]);
    let mut shapes = shapes();
    shapes.set_default(CUSTOM, DefaultShape::PowderSnow).unwrap();
    let falling = Actor { fall_distance: 9.0, ..actor(0.5, 0.5) };
    let (skim, mut sweep) = ([go([0.5, 0.95, 0.5], [2.5, 0.95, 0.5])], Sweep::new());
    let (mut tick, mut actor) = (sweep.begin(&falling, &skim), falling);
    let mut candidates = tick.candidates(None);
    while let Some(candidate) = candidates.next(&actor, &grid).unwrap() {
        let decision = candidate.decide(&grid, &mut shapes, &mut NoProviders);
        candidates.apply(decision, Some(&actor), &grid).unwrap();
        actor.fall_distance = 0.0;
        grid.blocks = [([2, 0, 0].into(), Block::dry(CUSTOM))].into();
        grid.revision += 1;
    }
    assert_eq!(cells(tick.contacts()), [[0, 0, 0], [2, 0, 0]]);
}

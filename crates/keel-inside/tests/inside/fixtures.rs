//! The smallest scenes that show each rule of admission.

use keel_inside::{InsideShape, LocalBox, Movement, NoProviders, Sweep};
use keel_voxel::{SectionPos, Unavailable};

use crate::scene::*;

const SLAB: LocalBox = [0.0, 0.0, 0.0, 1.0, 0.5, 1.0];
const NONE: [(bool, bool); 0] = [];

/// Whether each contact of a half-block body hit the block, and the fluid.
fn hits(grid: &Grid, shape: InsideShape, movements: &[Movement]) -> Vec<(bool, bool)> {
    let contacts =
        sweep_world(&actor(0.5, 0.5), movements, grid, &mut shapes(), &mut always(shape));
    contacts.iter().map(|contact| (contact.block.is_some(), contact.fluid.is_some())).collect()
}

fn one_block() -> Grid {
    Grid::of(CUSTOM, [[0, 0, 0]])
}

#[test]
fn only_an_empty_shape_misses_a_centred_body() {
    assert_eq!(hits(&one_block(), InsideShape::Empty, &[stand(MIDDLE)]), NONE);
    for shape in [InsideShape::Default, InsideShape::FullBlock, InsideShape::Boxes(&[CUBE])] {
        assert_eq!(hits(&one_block(), shape, &[stand(MIDDLE)]), [(true, false)]);
    }
}

#[test]
fn a_slab_is_hit_from_within_and_not_from_above() {
    let at = |y| hits(&one_block(), InsideShape::Boxes(&[SLAB]), &[stand([0.5, y, 0.5])]);
    assert_eq!((at(0.25), at(0.6)), (vec![(true, false)], vec![]));
}

#[test]
fn the_full_block_is_not_the_unit_cube() {
    // The body's centre starts exactly on the grown cube's upper face, and passes right through.
    let through = [go([1.0 + (0.25 - 1e-7), 0.25, 0.5], [-1.5, 0.25, 0.5])];
    assert_eq!(hits(&one_block(), InsideShape::FullBlock, &through), [(true, false)]);
    assert_eq!(hits(&one_block(), InsideShape::Boxes(&[CUBE]), &through), NONE);
}

#[test]
fn block_and_fluid_are_tested_apart_and_hit_once() {
    let (pool, twice) = (one_block().soaked(WATER), [stand(MIDDLE); 2]);
    assert_eq!(hits(&pool, InsideShape::Empty, &twice), [(false, true)]);
    assert_eq!(hits(&pool, InsideShape::FullBlock, &twice), [(true, true)]);
    assert_eq!(hits(&pool, InsideShape::FullBlock, &[stand([0.5, 0.95, 0.5])]), [(true, false)]);
}

#[test]
fn a_miss_leaves_the_cell_for_a_later_segment_and_a_hit_does_not() {
    let (pool, above) = (one_block().soaked(WATER), [0.5, 0.95, 0.5]);
    let sinking = [stand(above), go(above, [0.5, 0.7, 0.5]), stand(MIDDLE)];
    assert_eq!(hits(&pool, InsideShape::Boxes(&[SLAB]), &sinking[..1]), NONE);
    assert_eq!(hits(&pool, InsideShape::Boxes(&[SLAB]), &sinking), [(false, true)]);
}

#[test]
fn a_shape_that_overhangs_is_asked_for_only_when_its_own_cell_is_offered() {
    let overhang = InsideShape::Boxes(&[[-1.0, 0.0, 0.0, 0.0, 1.0, 1.0]]);
    assert_eq!(hits(&one_block(), overhang, &[stand([-0.5, 0.25, 0.5])]), NONE);
    assert_eq!(hits(&one_block(), overhang, &[stand([-0.1, 0.25, 0.5])]), [(true, false)]);
}

#[test]
fn a_move_past_the_budget_skips_to_its_destination() {
    let (line, flight) = (Grid::filled(PLAIN), [go(MIDDLE, [1e8 + 0.5, 0.25, 0.5])]);
    let contacts = sweep_world(&actor(0.5, 0.5), &flight, &line, &mut shapes(), &mut NoProviders);
    let xs = Vec::from_iter(contacts.iter().map(|contact| contact.pos.x));
    assert_eq!(xs, Vec::from_iter((0..16).chain([100_000_000])));
}

#[test]
fn an_unloaded_section_is_reported_and_the_other_cells_still_count() {
    let unloaded = SectionPos::new(-1, 0, 0);
    let grid = Grid { unloaded: [unloaded].into(), ..Grid::filled(PLAIN) };
    let (actor, astride, mut sweep) = (actor(0.5, 0.5), [stand([0.0, 0.25, 0.5])], Sweep::new());
    let mut tick = sweep.begin(&actor, &astride);
    assert_eq!(tick.world(&grid, &mut shapes(), &mut NoProviders), Err(Unavailable(unloaded)));
    assert_eq!(cells(tick.contacts()), [[0, 0, 0]]);
}

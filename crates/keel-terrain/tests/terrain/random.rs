//! Random histories of edits, loads and moves, judged by brute force.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::world::*;

const STATES: [StateId; 7] = [AIR, STONE, ORE, LIT_ORE, WATER, FENCE, NAMELESS];

fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |text| text.parse().unwrap());
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn pos(rng: &mut Rng, radius: i32) -> BlockPos {
    [(); 3].map(|()| rng.i32(-radius..radius)).into()
}

fn world(rng: &mut Rng, radius: i32) -> World {
    let mut world = World::new(rng.choice(LENDINGS).unwrap());
    world.layer_count = rng.u8(1..=2);
    (0..rng.usize(..600)).for_each(|_| edit(rng, &mut world, radius, 200));
    world
}

/// One in `rarity` loads or unloads a chunk, and as many a section.
fn edit(rng: &mut Rng, world: &mut World, radius: i32, rarity: u32) {
    let pos = pos(rng, radius);
    match rng.u32(..rarity) {
        0 => world.toggle_chunk(pos.chunk()),
        1 => world.toggle_section(pos.section()),
        _ => world.set_layer(pos, rng.u8(..world.layer_count), rng.choice(STATES).unwrap()),
    }
}

fn random_query(rng: &mut Rng) -> RegionQuery {
    let geometry = Geometry { collision: rng.bool(), selection: rng.bool() };
    query(pos(rng, 3).moved([-3; 3]).to_array(), [(); 3].map(|()| rng.i32(1..=8)), geometry)
}

fn assert_shows(region: &Region, query: RegionQuery, world: &World) {
    let [_, size_y, size_z] = query.size().map(|side| side as i32);
    assert_eq!(region.cell_count(), query.positions().count());
    for pos in query.positions() {
        let [x, y, z] = [pos.x - query.min.x, pos.y - query.min.y, pos.z - query.min.z];
        let cell = ((x * size_z + z) * size_y + y) as usize;
        assert_eq!(query.cell(pos), Some(cell));
        assert_eq!(region.is_loaded(cell), world.is_loaded(pos.section()));
        for layer in 0..world.layer_count {
            // As a caller would that ignores the loaded bits.
            let index = region.states[usize::from(layer) * region.cell_count() + cell];
            let state = region.palette.get(usize::from(index)).map(|state| state.runtime_id);
            assert_eq!(state, world.truth(pos, layer), "at {pos}");
            let Geometry { collision, selection } = query.geometry;
            for (kind, is_asked) in
                [(ShapeKind::Collision, collision), (ShapeKind::Selection, selection)]
            {
                let shape = state.filter(|_| is_asked).and_then(|state| {
                    match Blocks.state_shape(state, kind) {
                        StateShape::Unavailable => None,
                        StateShape::Fixed(shape) => Some(shape.clone()),
                        StateShape::PerCell => Some(world.shape_at(pos, state, kind)?.into_owned()),
                    }
                });
                let numbers = |shape: Shape| {
                    Vec::from_iter(
                        shape.boxes().iter().flat_map(|it| [it.min(), it.max()].concat()),
                    )
                };
                let boxes = region.boxes(cell, layer, kind).map(<[_]>::concat);
                assert_eq!(boxes, shape.map(numbers), "at {pos}");
            }
        }
    }
}

/// `cells` has each state that is not air.
fn brute_force(
    cells: impl Iterator<Item = (BlockPos, StateId)>,
    wanted: &[StateId],
    origin: [f64; 3],
    (range, limit): (f32, u32),
) -> Vec<BlockPos> {
    let squared = |pos: &BlockPos| -> f64 {
        let offsets = pos.to_array().into_iter().zip(origin).map(|(a, b)| f64::from(a) + 0.5 - b);
        offsets.map(|offset| offset * offset).sum()
    };
    let mut found = Vec::from_iter(cells.filter(|it| wanted.contains(&it.1)).map(|it| it.0));
    found.retain(|pos| squared(pos) <= f64::from(range) * f64::from(range));
    found.sort_by(|a, b| squared(a).total_cmp(&squared(b)).then(a.cmp(b)));
    found.dedup();
    found.truncate(limit as usize);
    found
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn equal_stamps_mean_equal_contents(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let mut world = world(rng, 6);
        let queries = [(); 6].map(|()| random_query(rng));
        let (mut reader, mut frame) = (world.reader(Limits::DEFAULT), Frame::at(ORIGIN));
        let (mut seen, mut held) = (HashMap::new(), HashMap::<RegionQuery, Stamp>::new());
        for _ in 0..40 {
            (0..rng.usize(..3)).for_each(|_| edit(rng, &mut world, 6, 8));
            match rng.u8(..16) {
                0 => (world, frame.dimension) = (self::world(rng, 6), frame.dimension ^ 1),
                1 => (world, frame.source) = (self::world(rng, 6), frame.source ^ 1),
                2 => reader.suspend(),
                _ => {}
            }
            reader.sample(&world, &Blocks, frame);
            for query in rng.choose_multiple(queries, 4) {
                let stamp = match reader.read_region(query, held.get(&query).copied()).unwrap() {
                    ReadResult::Pending => continue,
                    ReadResult::Unchanged(stamp) => stamp,
                    ReadResult::Changed(region) => {
                        let first = seen.entry(region.stamp).or_insert((query, region.clone()));
                        prop_assert_eq!(&*first, &(query, region.clone()));
                        region.stamp
                    }
                };
                // These are small enough to be sampled in every frame.
                assert_shows(&seen[&stamp].1, query, &world);
                held.insert(query, stamp);
            }
            if rng.u8(..8) == 0 { reader.defer_callback() } else { reader.end_callback() }
        }
        prop_assert!(!seen.is_empty());
    }

    #[test]
    fn an_unloaded_cell_never_reads_as_air(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let mut world = world(rng, 16);
        let query = query(pos(rng, 8).moved([-8; 3]).to_array(), [16; 3], Geometry::ALL);
        let lost = query.positions().nth(rng.usize(..4096)).unwrap();
        match (world.is_loaded(lost.section()), rng.bool()) {
            (true, true) => world.toggle_chunk(lost.chunk()),
            (true, false) => world.toggle_section(lost.section()),
            (false, _) => {}
        }
        let region = world.read(query, Limits::DEFAULT).unwrap();
        prop_assert_eq!(region.state(query.cell(lost).unwrap(), 0), None);
        assert_shows(&region, query, &world);
    }

    #[test]
    fn a_finished_search_equals_a_brute_force_one(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let mut world = world(rng, 24);
        let is_slow = matches!(world.lending, Lending::Opaque | Lending::Bare);
        let range = rng.u8(2..if is_slow { 32 } else { 100 }) as f32 / 2.0;
        let limit = rng.choice([1, 3, 20, 1024]).unwrap();
        let (names, wanted) = match rng.bool() {
            true => (&["t:ore"][..], &[ORE, LIT_ORE][..]),
            false => (&["t:water", "t:stone", "t:or"][..], &[WATER, STONE][..]),
        };
        let (mut reader, mut origin) = (world.reader(Limits::DEFAULT), ORIGIN);
        reader.find_blocks(names, range, limit).unwrap();
        for _ in 0..6 {
            (0..rng.usize(..30)).for_each(|_| edit(rng, &mut world, 24, 20));
            if rng.bool() {
                // Halves make ties.
                let fraction = rng.choice([0.0, 0.5, 0.137]).unwrap();
                origin = pos(rng, 20).to_array().map(|at| f64::from(at) + fraction);
            }
            // Without revisions, an edit shows once the round of up to 27 sections has reached it.
            let least = if world.lending == Lending::Bare { 28 } else { 0 };
            let is_interrupted = rng.u8(..4) == 0;
            for frame in 0.. {
                prop_assert!(frame < 200, "the search does not finish");
                reader.end_callback();
                world.cell_reads.set(0);
                let spent = world.show(&mut reader, origin);
                prop_assert!(world.cell_reads.get() <= spent && spent <= 8192);
                let found = reader.find_blocks(names, range, limit).unwrap();
                if found.finished && frame >= least {
                    let cells = world.blocks.iter().map(|(&(pos, _), &state)| (pos, state));
                    let cells = cells.filter(|(pos, _)| world.is_loaded(pos.section()));
                    prop_assert_eq!(found.positions, brute_force(cells, wanted, origin, (range, limit)));
                    break;
                }
                if is_interrupted {
                    break;
                }
            }
        }
    }

    #[test]
    fn sparse_cells_change_revision_exactly_where_they_change(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (mut source, mut cells) = (SparseCells::new(AIR), BTreeMap::new());
        let mut reader = World::new(Lending::Bare).reader(Limits::DEFAULT);
        let area = ChunkArea { min: ChunkPos::new(-2, -2), max: ChunkPos::new(1, 1) };
        reader.find_blocks(&["t:ore"], 40.0, 8).unwrap();
        for _ in 0..30 {
            let (old_source, old_cells) = (source.clone(), cells.clone());
            cells.retain(|_, _| rng.u8(..8) > 0);
            for _ in 0..rng.usize(..6) {
                cells.insert(pos(rng, 24), rng.choice([STONE, ORE]).unwrap());
            }
            let mut list = Vec::from_iter(cells.clone());
            rng.shuffle(&mut list);
            source.replace(list.iter().copied().chain(list.first().map(|it| (it.0, WATER))));

            for chunk in area.chunks() {
                let inside = |cell: &(&BlockPos, &StateId)| cell.0.chunk() == chunk;
                let is_same = cells.iter().filter(inside).eq(old_cells.iter().filter(inside));
                prop_assert_eq!(source.revision(chunk) == old_source.revision(chunk), is_same);
            }
            for &pos in cells.keys().chain(old_cells.keys()) {
                prop_assert_eq!(source.state(pos, 0), Ok(*cells.get(&pos).unwrap_or(&AIR)));
            }
            reader.end_callback();
            reader.sample(&source, &Blocks, Frame::at(ORIGIN));
            let expected = brute_force(list.into_iter(), &[ORE], ORIGIN, (40.0, 8));
            let found = reader.find_blocks(&["t:ore"], 40.0, 8).unwrap();
            prop_assert_eq!(found, Found { positions: &expected, finished: true });
        }
    }
}

//! Region reads and block searches, on the world and on a carrier.

use keel_sandbox::TerrainReads;
use keel_terrain::{Geometry, Grant, ReadError, ReadResult, Region, RegionQuery};

use crate::yard::*;

/// A caller that follows one region and searches for gold.
struct Scout {
    reads: TerrainReads,
    query: RegionQuery,
    carrier: Option<CarrierId>,
    origin: Vec3,
}

impl Scout {
    /// Subscribes to the 4³ blocks from `min` on.
    fn new(yard: &mut Yard, carrier: Option<CarrierId>, origin: Vec3, min: [i32; 3]) -> Self {
        let reads = yard.terrain_reads(Grant::Granted, keel_terrain::Limits::DEFAULT).unwrap();
        let min = BlockPos::from(min);
        let query = RegionQuery { min, max: min.moved([4; 3]), geometry: Geometry::ALL };
        let mut scout = Self { reads, query, carrier, origin };
        assert_eq!(scout.frame(yard), Ok((ReadResult::Pending, vec![])));
        scout
    }

    fn frame(&mut self, yard: &Yard) -> Result<(ReadResult, Vec<[i32; 3]>), ReadError> {
        let sampled = match self.carrier {
            Some(id) => self.reads.sample_carrier(yard, id, self.origin),
            None => self.reads.sample_world(yard, &overworld(), self.origin),
        };
        let reader = &mut self.reads.reader;
        let region = reader.read_region(self.query, None);
        assert_eq!(region.is_ok(), sampled.is_ok());
        let region = region?;
        let gold = reader.find_blocks(&["minecraft:gold_block"], 24.0, 8)?.positions;
        let gold = gold.iter().map(|pos| pos.to_array()).collect();
        reader.end_callback();
        Ok((region, gold))
    }

    fn look(&mut self, yard: &Yard) -> (Region, Vec<[i32; 3]>) {
        let Ok((ReadResult::Changed(region), gold)) = self.frame(yard) else { panic!("no region") };
        (Region::clone(&region), gold)
    }

    fn cell(&self, pos: [i32; 3]) -> usize {
        self.query.cell(pos.into()).unwrap()
    }

    fn block<'a>(&self, region: &'a Region, pos: [i32; 3]) -> Option<&'a str> {
        region.state(self.cell(pos), 0)?.identifier.as_deref()
    }
}

#[test]
fn a_region_of_the_world_has_names_shapes_and_physics_and_follows_edits() {
    let mut yard = Yard::new().around([0, 64, 0]);
    yard.set([0, 64, 0], "oak_slab[type=top]");
    yard.set([1, 64, 0], "ice");
    yard.set([2, 64, 0], "water[level=2]");
    let mut scout = Scout::new(&mut yard, None, vec(0.5, 65.0, 0.5), [-1, 63, -1]);
    let (before, _) = scout.look(&yard);

    let slab = scout.cell([0, 64, 0]);
    let name = before.state(slab, 0).unwrap().canonical_state.as_deref();
    assert_eq!(name, Some("minecraft:oak_slab[type=top,waterlogged=false]"));
    assert_eq!(before.boxes(slab, 0, ShapeKind::Collision).unwrap(), [[0., 0.5, 0., 1., 1., 1.]]);
    let physics = |x| before.state(scout.cell([x, 64, 0]), 0).unwrap().physics.unwrap();
    assert_eq!((physics(1).friction, physics(1).fluid_height), (0.98_f32.into(), 0.0));
    assert_eq!((physics(2).flags.water, physics(2).fluid_height), (true, 6.0 / 9.0));

    yard.run(2);
    assert_eq!(scout.reads.sample_world(&yard, &overworld(), scout.origin), Ok(0));
    yard.set([-1, 63, -1], "gold_block");
    let (after, gold) = scout.look(&yard);
    assert_ne!(after.stamp, before.stamp);
    assert_eq!(scout.block(&after, [-1, 63, -1]), Some("minecraft:gold_block"));
    assert_eq!(gold, [[-1, 63, -1]]);
}

#[test]
fn a_chunk_that_is_not_in_memory_is_neither_air_nor_loaded_by_a_read() {
    let (mut yard, east) = (Yard::new(), chunks([1, 0], [1, 0]));
    yard.force(&overworld(), chunks([0, 0], [1, 0]), ChunkStatus::Loaded).unwrap();
    yard.set([16, 64, 0], "gold_block");
    let mut scout = Scout::new(&mut yard, None, vec(14.0, 64.0, 0.0), [14, 64, 0]);
    assert_eq!(scout.look(&yard).1, [[16, 64, 0]]);

    yard.force(&overworld(), east, ChunkStatus::Absent).unwrap();
    yard.save().unwrap();
    yard.run(3);
    let (region, gold) = scout.look(&yard);
    assert_eq!(scout.block(&region, [15, 64, 0]), Some("minecraft:air"));
    assert_eq!((scout.block(&region, [16, 64, 0]), region.chunks[1].revision), (None, None));
    assert_eq!((gold.len(), yard.world().loaded_chunks().len()), (0, 1));

    yard.force(&overworld(), east, ChunkStatus::Loaded).unwrap();
    assert_eq!(scout.look(&yard).1, [[16, 64, 0]]);
    yard.park(&overworld()).unwrap();
    assert_eq!(scout.frame(&yard), Err(ReadError::Unavailable));
}

#[test]
fn a_section_of_more_than_256_states_is_searched_too() {
    let mut yard = Yard::new().around([0, 64, 0]);
    for (pos, n) in cuboid([4, 68, 4], [10, 74, 10]).zip(0..) {
        let instrument = ["harp", "bass", "snare", "hat", "bell", "flute", "bit"][n / 50];
        let (note, powered) = (n % 25, n % 2 == 0);
        yard.set(
            pos,
            &format!("note_block[instrument={instrument},note={note},powered={powered}]"),
        );
    }
    yard.set([1, 65, 1], "gold_block");
    let mut scout = Scout::new(&mut yard, None, vec(0.5, 65.0, 0.5), [0, 64, 0]);
    let (region, gold) = scout.look(&yard);
    assert_eq!(scout.block(&region, [1, 65, 1]), Some("minecraft:gold_block"));
    assert_eq!(gold, [[1, 65, 1]]);
}

#[test]
fn a_carrier_is_read_in_its_own_frame_and_moving_costs_nothing() {
    let mut yard = Yard::new().around([0, 64, 0]);
    yard.fill([10, 64, 10], [18, 64, 10], "oak_planks");
    [10, 18].into_iter().for_each(|x| yard.set([x, 65, 10], "gold_block"));
    let id = yard.lift([10, 64, 10], [18, 65, 10]);
    let bow = |yard: &Yard| yard.carrier(id).pose().world_from_local(vec(8.5, 2.0, 0.5));
    let origin = bow(&yard);
    let mut scout = Scout::new(&mut yard, Some(id), origin, [-1; 3]);
    let (region, gold) = scout.look(&yard);
    assert_eq!(gold, [[8, 1, 0], [0, 1, 0]]);
    assert_eq!(scout.block(&region, [0, 0, 0]), Some("minecraft:oak_planks"));
    assert_eq!(scout.block(&region, [-1, 0, 0]), Some("minecraft:air"));

    (0..2).for_each(|_| yard.quarter_turn(id));
    assert_eq!(scout.reads.sample_carrier(&yard, id, bow(&yard)), Ok(0));
    // The origin stayed where the bow was, and the stern is now nearer to it.
    assert_eq!(scout.look(&yard), (region, vec![[0, 1, 0], [8, 1, 0]]));

    yard.land(id).unwrap();
    assert_eq!(scout.frame(&yard), Err(ReadError::Unavailable));
}

#[test]
fn an_edit_that_was_rolled_back_is_not_mistaken_for_the_next_one() {
    let mut yard = Yard::new().around([0, 64, 0]);
    let id = yard.raft([0, 64, 0], [2, 64, 0]);
    let mut scout = Scout::new(&mut yard, Some(id), vec(0.0, 65.0, 0.0), [0; 3]);
    let gold = yard.cell("gold_block", None);
    let place = |yard: &mut Yard, x| {
        let pos = BlockPos::new(x, 1, 0);
        yard.ask(|server, host| server.place(host, GAME, id, pos, &gold)).unwrap();
    };
    let savepoint = yard.server.begin().unwrap();
    place(&mut yard, 0);
    assert_eq!(scout.look(&yard).1, [[0, 1, 0]]);
    yard.ask(|server, host| server.roll_back(host, savepoint));
    place(&mut yard, 2);
    assert_eq!(scout.look(&yard).1, [[2, 1, 0]]);
}

#[test]
fn stamps_differ_between_callers_and_between_runs() {
    let mut yard = Yard::new();
    let stamp = |yard: &mut Yard| Scout::new(yard, None, Vec3::zeros(), [0; 3]).look(yard).0.stamp;
    let [first, second] = [(); 2].map(|()| stamp(&mut yard));
    yard.restart();
    let third = stamp(&mut yard);
    assert!(first != second && third != first && third != second);
}

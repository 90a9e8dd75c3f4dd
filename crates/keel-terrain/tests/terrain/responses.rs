//! The layout of a region, and the limits on its size.

use ResolvedShape::Known;
use ShapeBinding::{Fixed, NotRequested, PerCell};

use crate::world::*;

#[test]
fn cells_run_along_y_then_z_then_x_and_layers_follow_each_other() {
    let mut world = World::new(Lending::Indexed);
    world.layer_count = 2;
    world.set([-1, 11, 5], STONE);
    world.set([-1, 10, 6], ORE);
    world.set_layer(BlockPos::new(-1, 10, 6), 1, WATER);
    world.toggle_chunk(ChunkPos::new(0, 0));
    let region =
        world.read(query([-1, 10, 5], [2, 3, 2], Geometry::NONE), Limits::DEFAULT).unwrap();

    let gap = [Region::UNLOADED; 6];
    assert_eq!(region.states, [[0, 1, 0, 2, 0, 0], gap, [0, 0, 0, 3, 0, 0], gap].concat());
    assert_eq!((region.layer_count, &region.loaded[..]), (2, &[0b11_1111][..]));
    let ids = Vec::from_iter(region.palette.iter().map(|state| state.runtime_id));
    assert_eq!(ids, [AIR, STONE, ORE, WATER]);
    let column = |x, revision| ChunkRevision { x, z: 0, revision };
    assert_eq!(region.chunks, [column(-1, Some(3)), column(0, None)]);
    assert_eq!((&region.shape_offsets[..], region.shape_boxes.len()), (&[0, 0][..], 0));
}

#[test]
fn a_state_has_what_the_registry_knows_and_nothing_more() {
    let mut world = World::new(Lending::Bare);
    [ORE, WATER, NAMELESS].into_iter().zip(0..).for_each(|(state, y)| world.set([0, y, 0], state));
    let geometry = Geometry { collision: true, selection: false };
    let region = world.read(query([0; 3], [1, 3, 1], geometry), Limits::DEFAULT).unwrap();
    let blank = BlockState {
        runtime_id: NAMELESS,
        identifier: None,
        canonical_state: None,
        tags: vec![],
        physics: None,
        collision: Fixed(ResolvedShape::Unavailable),
        selection: NotRequested,
    };
    let ore = BlockState {
        runtime_id: ORE,
        identifier: Some("t:ore".into()),
        canonical_state: Some("t:ore[lit=false]".into()),
        tags: vec!["t:ores".into()],
        collision: Fixed(Known(1)),
        ..blank.clone()
    };
    let water = BlockState {
        runtime_id: WATER,
        identifier: Some("t:water".into()),
        canonical_state: Some("t:water".into()),
        physics: Some(WET),
        collision: Fixed(Known(0)),
        ..blank.clone()
    };
    assert_eq!(region.palette, [ore, water, blank]);
}

#[test]
fn equal_shapes_are_shared_and_those_that_vary_are_given_by_slot() {
    let mut world = World::new(Lending::Sparse);
    (0..4).for_each(|y| world.set([15, y, 15 + y / 3], FENCE));
    world.set([16, 1, 15], STONE);
    world.toggle_chunk(ChunkPos::new(1, 1));
    let region = world.read(query([15, 0, 15], [1, 4, 2], Geometry::ALL), Limits::DEFAULT).unwrap();

    let fence = &region.palette[0];
    assert_eq!((fence.collision, fence.selection), (PerCell, Fixed(Known(1))));
    assert_eq!(region.shape_offsets, [0, 0, 1, 2, 3]);
    assert_eq!(region.shape_boxes, [1.0, 0.5, 1.5].map(|top| [0., 0., 0., 1., top, 1.]).concat());
    let own = |(slot, shape)| ShapeOverride { slot, collision: Some(shape), selection: None };
    let shapes = [(0, Known(2)), (1, Known(3)), (2, Known(2)), (7, ResolvedShape::Unavailable)];
    assert_eq!(region.overrides, shapes.map(own));
    assert!(region.chunks.contains(&ChunkRevision { x: 1, z: 1, revision: None }));
}

/// A section whose first cells each have an odd state of their own.
fn oddities(count: u32) -> World {
    let mut world = World::new(Lending::Sparse);
    let cells = SectionPos::default().blocks().zip(FIRST_ODD..FIRST_ODD + count);
    cells.for_each(|(pos, id)| world.set(pos, StateId(id)));
    world
}

#[test]
fn a_response_may_reach_each_limit_but_not_pass_it() {
    let roomy = Limits { metadata_bytes: 1 << 20, response_bytes: 4 << 20, ..Limits::DEFAULT };
    let error = |count, geometry, limits| {
        oddities(count).read(query([0; 3], [16; 3], geometry), limits).err()
    };
    let over = Some(ReadError::LimitExceeded);
    assert_eq!(error(2048, Geometry::ALL, roomy), None);
    assert_eq!(error(2049, Geometry::ALL, roomy), over);
    assert_eq!(error(2049, Geometry::NONE, roomy), None);

    // Air has 10 bytes of names, and each of the others 200.
    assert_eq!(error(1310, Geometry::NONE, Limits::DEFAULT), None);
    assert_eq!(error(1311, Geometry::NONE, Limits::DEFAULT), over);

    // The header, the loaded bits, the slots, one column, and air.
    let bytes = 128 + 512 + 8192 + 24 + 128 + 10;
    assert_eq!(error(0, Geometry::ALL, Limits { response_bytes: bytes, ..roomy }), None);
    assert_eq!(error(0, Geometry::ALL, Limits { response_bytes: bytes - 1, ..roomy }), over);
}

#[test]
fn too_many_layers_are_refused_before_any_is_read_or_given_memory() {
    let mut world = World::new(Lending::Opaque);
    world.layer_count = 64;
    let heap = allocation_counter::measure(|| {
        assert_eq!(world.read(cube([0; 3], 16), Limits::DEFAULT), Err(ReadError::LimitExceeded));
    });
    assert!(heap.bytes_total < 4096, "{heap:?}");
    assert_eq!(world.cell_reads.get(), 0);
}

#[test]
fn a_region_over_a_limit_costs_nothing_until_it_changes_and_then_recovers() {
    let (mut world, query) = (oddities(2), query([0; 3], [4; 3], Geometry::ALL));
    let mut reader = world.reader(Limits { boxes: 3, ..Limits::DEFAULT });
    reader.read_region(query, None).unwrap();
    for cost in [64, 0] {
        assert_eq!(world.next(&mut reader), cost);
        assert_eq!(reader.read_region(query, None), Err(ReadError::LimitExceeded));
    }
    world.set([0, 0, 0], STONE);
    world.next(&mut reader);
    assert_eq!(changed(reader.read_region(query, None).unwrap()).shape_boxes.len(), 3 * 6);
}

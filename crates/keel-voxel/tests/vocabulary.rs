//! Positions, keys, shapes and the change log, through the public API.

use std::assert_matches;

use keel_voxel::*;

#[test]
fn a_section_lists_its_blocks_in_position_order() {
    let section = BlockPos::new(-1, -17, WORLD_BORDER).section();
    assert_eq!(section, SectionPos::new(-1, -2, 1_874_999));
    let blocks: Vec<_> = section.blocks().collect();
    assert!(blocks.is_sorted());
    for (index, block) in blocks.into_iter().enumerate() {
        assert_eq!((block.section(), usize::from(block.index_in_section())), (section, index));
    }
}

#[test]
fn keys_need_a_namespace_and_a_path() {
    assert_eq!(Key::new("my-mod:sky/upper_1.0").unwrap().as_str(), "my-mod:sky/upper_1.0");
    for text in ["", "overworld", ":a", "a:", "A:b", "a/b:c", "a:b:c", "a:b c"] {
        assert_matches!(Key::new(text), Err(KeyError::Malformed(_)), "{text}");
    }
    assert_eq!(Key::new(&"a:".repeat(200)), Err(KeyError::TooLong(400)));
}

#[test]
fn boxes_are_finite_ordered_and_near_their_block() {
    for far in [f64::NAN, f64::INFINITY, 17.5] {
        assert_matches!(BlockBox::new([0.0; 3], [1.0, far, 1.0]), Err(ShapeError::OutOfReach(_)));
    }
    assert_matches!(BlockBox::new([0.5; 3], [0.25; 3]), Err(ShapeError::Inverted { .. }));
    assert_eq!(BlockBox::new([-0.25, 0.0, 0.0], [1.0, 1.5, 1.0]).unwrap().reach(), 0.5);
}

#[test]
fn a_shape_keeps_a_repeated_box_once_and_has_a_size_limit() {
    assert_eq!(&Shape::new([BlockBox::CUBE; 2]).unwrap(), Shape::CUBE);
    assert_eq!(Shape::new(std::iter::repeat(BlockBox::CUBE)), Err(ShapeError::TooManyBoxes));
}

#[test]
fn a_reader_learns_each_change_or_that_it_must_forget_everything() {
    let (mut log, mut cursor) = (ChangeLog::new(), ChangeCursor::default());
    assert!(log.catch_up(&mut cursor).is_err(), "a new cursor has followed no log");
    let section = |x| SectionPos::new(x, 0, 0);
    (0..2).for_each(|x| log.record(section(x)));
    assert!(!log.is_current(&cursor));
    assert!(log.catch_up(&mut cursor).unwrap().eq([section(0), section(1)]));

    (0..ChangeLog::CAPACITY).for_each(|_| log.record(section(2)));
    assert_eq!(log.catch_up(&mut cursor).unwrap().count(), ChangeLog::CAPACITY);
    (0..=ChangeLog::CAPACITY).for_each(|_| log.record(section(3)));
    assert!(log.catch_up(&mut cursor).is_err());
    assert!(log.is_current(&cursor) && !log.clone().is_current(&cursor));
}

#[test]
fn unavailable_terrain_is_not_air() {
    let pos = BlockPos::new(1, 2, 3);
    let mut terrain = MemoryTerrain::from_iter([(pos, Shape::CUBE)]);
    terrain.set_available(pos.section(), false);
    assert_eq!(terrain.get(pos), Err(Unavailable(pos.section())));
    terrain.set_available(pos.section(), true);
    assert_eq!(terrain.get(pos), Ok(Shape::CUBE));
    terrain.set(pos, Shape::EMPTY);
    assert_eq!(terrain.get(pos), Ok(Shape::EMPTY));
}

#[test]
fn the_cube_rotations_form_a_group_that_turns_vectors_and_directions_alike() {
    use keel_voxel::{CubeRotation, Direction};
    assert_eq!(std::collections::HashSet::<_>::from_iter(CubeRotation::all()).len(), 24);
    assert_eq!(CubeRotation::yaw(1) * Direction::East, Direction::North);
    assert_eq!(CubeRotation::yaw(-1).turn([1, 2, 3]), [-3, 2, 1]);
    for first in CubeRotation::all() {
        assert_eq!(first.inverse() * first, CubeRotation::IDENTITY);
        for direction in Direction::ALL {
            assert_eq!((first * direction).offset(), first.turn(direction.offset()));
        }
        for second in CubeRotation::all() {
            assert_eq!((second * first).turn([1, 2, 3]), second.turn(first.turn([1, 2, 3])));
        }
    }
}

use keel_rails::{RailError, RailKind, RailShape, RailShape::*, Side, Side::*};
use keel_voxel::BlockPos;

use crate::scene::*;

/// The shapes that placing a rail at the origin makes, among `neighbours` and facing north.
fn placed(kind: RailKind, neighbours: &[(Side, i32, RailShape)]) -> Vec<RailShape> {
    let mut rails = empty();
    for &(side, up, shape) in neighbours {
        set(&mut rails, BlockPos::new(0, up, 0).neighbour(side.direction()).to_array(), shape);
    }
    let planned = rails.placement(at(0), kind.clone(), North).unwrap();
    assert_eq!(rails.place_rail(at(0), kind, North, |_| false).unwrap(), planned);
    assert!(planned.iter().all(|(pos, rail)| rails.rail(*pos) == Some(rail)));
    planned.into_iter().map(|(_, rail)| rail.shape).collect()
}

fn leading(sides: &[Side]) -> Vec<(Side, i32, RailShape)> {
    sides.iter().map(|&side| (side, 0, RailShape::straight(side))).collect()
}

#[test]
fn a_straight_follows_the_player_or_its_one_neighbour_which_stays_as_it_is() {
    assert_eq!(placed(RailKind::Standard, &[]), [NorthSouth]);
    assert_eq!(placed(RailKind::Standard, &leading(&[East])), [EastWest]);
    assert_eq!(placed(RailKind::Standard, &[(East, 0, NorthSouth)]), [EastWest]);
}

#[test]
fn rails_that_lead_in_make_corners_tees_and_crosses() {
    for side in Side::ALL {
        let shape = |sides: &[Side]| placed(RailKind::Standard, &leading(sides));
        assert_eq!(shape(&[side, side.opposite()]), [RailShape::straight(side)]);
        assert_eq!(shape(&[side, side.right()]), [Corner(side)]);
        assert_eq!(shape(&[side, side.right(), side.left()]), [Tee(side)]);
        assert_eq!(shape(&Side::ALL), [Cross]);
    }
    assert_eq!(
        placed(RailKind::Standard, &[(East, 0, EastWest), (North, 0, EastWest)]),
        [EastWest]
    );
}

#[test]
fn other_kinds_stay_straight() {
    let custom = RailKind::Custom(key("booster"));
    for kind in [RailKind::Powered, RailKind::Detector, RailKind::Activator, custom] {
        assert_eq!(placed(kind.clone(), &leading(&[North, East, West])), [EastWest]);
        assert_eq!(placed(kind, &[(East, 1, EastWest)]), [Slope(East)]);
    }
}

#[test]
fn slopes_form_towards_a_higher_rail_and_from_a_lower_one_that_faces_the_block() {
    let shapes = |neighbours: &[_]| placed(RailKind::Standard, neighbours);
    assert_eq!(shapes(&[(West, 0, EastWest), (East, 1, EastWest)]), [Slope(East)]);
    assert_eq!(shapes(&[(West, -1, EastWest)]), [EastWest, Slope(East)]);
    assert_eq!(shapes(&[(West, -1, EastWest), (East, 1, EastWest)]), [Slope(East), Slope(East)]);
    assert_eq!(shapes(&[(West, -1, NorthSouth)]), [EastWest]);
    assert_eq!(shapes(&[(West, -1, Corner(East))]), [EastWest]);
    assert_eq!(shapes(&[(West, -1, Slope(East)), (South, 0, NorthSouth)]), [Corner(South)]);
}

#[test]
fn a_rail_is_not_placed_on_another_or_beyond_the_border() {
    let rails = line(0..1);
    let placement = |pos| rails.placement(pos, RailKind::Standard, North);
    assert_eq!(placement(at(0)), Err(RailError::RailExists(at(0))));
    assert!(matches!(placement(at(i32::MAX)), Err(RailError::OutOfRange { .. })));
}

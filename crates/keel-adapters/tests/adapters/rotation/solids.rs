//! The table's boxes as an oracle, which the rules under test never see.

use std::collections::{BTreeSet, HashMap};

use keel_voxel::{CubeRotation, ShapeKind, StateId};

use super::{ROTATIONS, TABLE, block, name, states, turned};

/// Boxes as two corners, in 32nds of a block from its centre.
type Solid = Vec<[[i32; 3]; 2]>;

/// The distinct collision shapes, and what has been worked out about them.
struct Solids {
    solids: Vec<Solid>,
    by_state: Vec<usize>,
    verdicts: HashMap<[usize; 3], bool>,
}

impl Solids {
    fn new() -> Self {
        let (mut solids, mut numbers) = (Vec::new(), HashMap::new());
        let corner = |point: [f64; 3]| point.map(|it| (it * 32.0) as i32 - 16);
        let by_state = states().map(|state| {
            let boxes = TABLE.shape(state, ShapeKind::Collision).boxes().iter();
            let solid: Solid = boxes.map(|it| [corner(it.min()), corner(it.max())]).collect();
            *numbers.entry(solid.clone()).or_insert_with(|| {
                solids.push(solid);
                solids.len() - 1
            })
        });
        let by_state = by_state.collect();
        Self { solids, by_state, verdicts: HashMap::new() }
    }

    fn turns_into(&mut self, state: StateId, rotation: usize, result: StateId) -> bool {
        let [from, to] = [state, result].map(|it| self.by_state[it.0 as usize]);
        *self.verdicts.entry([from, rotation, to]).or_insert_with(|| {
            fill_the_same_space(&turn(&self.solids[from], ROTATIONS[rotation]), &self.solids[to])
        })
    }
}

fn turn(solid: &Solid, rotation: CubeRotation) -> Solid {
    let turn_box = |corners: &[[i32; 3]; 2]| {
        let [a, b] = corners.map(|corner| rotation.turn(corner));
        [i32::min, i32::max].map(|pick| std::array::from_fn(|axis| pick(a[axis], b[axis])))
    };
    solid.iter().map(turn_box).collect()
}

/// The planes of all the boxes cut space into cells, each of which is tried at its lowest corner.
fn fill_the_same_space(a: &Solid, b: &Solid) -> bool {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| {
        a.iter().chain(b).flatten().map(|corner| corner[axis]).collect::<BTreeSet<_>>()
    });
    let holds = |solid: &Solid, point: [i32; 3]| {
        solid.iter().any(|[min, max]| (0..3).all(|it| (min[it]..max[it]).contains(&point[it])))
    };
    let agree = |point| holds(a, point) == holds(b, point);
    xs.iter().all(|&x| ys.iter().all(|&y| zs.iter().all(|&z| agree([x, y, z]))))
}

#[test]
fn the_turned_boxes_are_the_boxes_of_the_turned_state() {
    let mut solids = Solids::new();
    let mut misfits = BTreeSet::new();
    for state in states() {
        for rotation in 0..24 {
            if turned(state, rotation).is_some_and(|it| !solids.turns_into(state, rotation, it)) {
                misfits.insert(if block(state).ends_with("_candle") {
                    "candle"
                } else {
                    block(state)
                });
            }
        }
    }
    // These are lopsided but have no heading, so the game gives them one shape however they turn.
    let lopsided = ["bamboo", "cake", "candle", "pointed_dripstone", "sniffer_egg", "turtle_egg"];
    assert_eq!(misfits, lopsided.into());
}

#[test]
fn stairs_and_slabs_are_refused_only_where_no_state_has_the_turned_boxes() {
    let mut solids = Solids::new();
    for family in ["oak_stairs", "oak_slab"] {
        let members: Vec<_> = states().filter(|state| block(*state) == family).collect();
        assert!(!members.is_empty());
        for &state in &members {
            for rotation in 0..24 {
                let exists = members.iter().any(|&it| solids.turns_into(state, rotation, it));
                assert_eq!(turned(state, rotation).is_some(), exists, "{}", name(state));
            }
        }
    }
}

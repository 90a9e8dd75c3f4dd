//! Vanilla's special shapes, found by name.

use std::borrow::Cow;

use keel_inside::{Actor, Capability, InsideShape, NoProviders, Providers, Shapes};
use keel_voxel::{Registry, StateId};

use crate::scene::*;

struct OneName(&'static str);

impl Registry for OneName {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        (state == PLAIN).then_some(self.0.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        (name == self.0).then_some(PLAIN)
    }

    fn is_air(&self, _: StateId) -> bool {
        false
    }
}

fn vanilla(name: &'static str) -> Shapes {
    Shapes::default().with_vanilla(&OneName(name), (0..4).map(StateId)).unwrap()
}

/// The lowest and highest 1/160 of the block's column at `x` in which a speck makes contact.
fn span(shapes: &mut Shapes, providers: &mut dyn Providers, x: f64, fall: f64) -> [i32; 2] {
    let speck = Actor { fall_distance: fall, ..actor(0.001, 0.001) };
    let grid = Grid::of(PLAIN, [[0, 0, 0]]);
    let hit = Vec::from_iter((-10..170).filter(|&slice| {
        let at = [stand([x, (f64::from(slice) + 0.5) / 160.0, 0.5])];
        !sweep_world(&speck, &at, &grid, shapes, providers).is_empty()
    }));
    [hit[0], hit[hit.len() - 1] + 1]
}

#[test]
fn each_special_block_spans_its_own_heights() {
    for (name, expected) in [
        ("minecraft:cobweb", [0, 160]),
        ("minecraft:cauldron", [0, 160]),
        ("minecraft:tripwire_hook[attached=true,facing=north,powered=false]", [0, 160]),
        ("other:end_portal", [0, 160]),
        ("minecraft:end_portal", [60, 120]),
        ("minecraft:tripwire[attached=true,disarmed=false]", [10, 25]),
        ("minecraft:tripwire[attached=false,disarmed=true]", [0, 80]),
        ("minecraft:water_cauldron[level=1]", [30, 90]),
        ("minecraft:powder_snow_cauldron[level=2]", [30, 120]),
        ("minecraft:water_cauldron[level=3]", [30, 150]),
        ("minecraft:lava_cauldron", [30, 150]),
    ] {
        assert_eq!(span(&mut vanilla(name), &mut NoProviders, 0.5, 0.0), expected, "{name}");
    }
}

#[test]
fn a_cauldrons_wall_counts_up_to_its_rim() {
    let shapes = &mut vanilla("minecraft:water_cauldron[level=1]");
    assert_eq!(span(shapes, &mut NoProviders, 0.05, 0.0), [30, 160]);
}

#[test]
fn powder_snow_is_lower_after_a_fall_of_over_two_and_a_half_blocks() {
    let shapes = &mut vanilla("minecraft:powder_snow");
    assert_eq!(span(shapes, &mut NoProviders, 0.5, 2.5), [0, 160]);
    assert_eq!(span(shapes, &mut NoProviders, 0.5, 2.5_f64.next_up()), [0, 144]);
}

#[test]
fn a_provider_that_defers_or_is_rejected_leaves_the_special_shape() {
    let shapes = &mut vanilla("minecraft:end_portal");
    shapes.register(Capability::SUPPORTED, &[PLAIN]).unwrap();
    for shape in [InsideShape::Default, InsideShape::Boxes(&[CUBE, [f64::NAN; 6]])] {
        assert_eq!(span(shapes, &mut always(shape), 0.5, 0.0), [60, 120]);
    }
    assert_eq!(span(shapes, &mut always(InsideShape::FullBlock), 0.5, 0.0), [0, 160]);
}

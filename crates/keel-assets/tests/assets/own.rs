use keel_assets::{FluidKind, Pass, Sprite};
use keel_builds::BlockTable;
use keel_voxel::{Registry, ShapeKind, StateId};

use crate::*;

fn vanilla<const N: usize>(names: [&str; N]) -> [Arc<Model>; N] {
    let (mut assets, mut table) = (Assets::default(), BlockTable::vanilla());
    names.map(|name| {
        let state = table.intern(name).unwrap();
        let mut look =
            assets.look(&table.name(state).unwrap(), table.shape(state, ShapeKind::Selection));
        look.model_at(BlockPos::default()).clone()
    })
}

#[test]
fn every_vanilla_state_that_can_be_picked_is_drawn_with_no_pack() {
    let (mut assets, table) = (Assets::default(), BlockTable::vanilla());
    for state in (0..).map(StateId).take_while(|&state| table.is_vanilla(state)) {
        let (name, selection) =
            (table.name(state).unwrap(), table.shape(state, ShapeKind::Selection));
        let surfaces = surfaces(assets.look(&name, selection).model_at(BlockPos::default()));
        assert_eq!(surfaces.is_empty(), selection.is_empty() || name.contains("barrier"), "{name}");
        assert!(surfaces.iter().all(|it| it.sprite != Sprite::MISSING.index), "{name}");
    }
    assert_eq!(assets.take_problems(), []);
}

#[test]
fn an_unknown_block_gets_a_colour_from_its_name() {
    let mut assets = Assets::default();
    let [red, ..] = shown(&mut assets, "mod:red_sail")[..] else { panic!() };
    assert!(red[0] > 2 * red[1].max(red[2]));
    let tints =
        ["mod:gearbox", "mod:shaft"].map(|name| surfaces(&model(&mut assets, name))[0].tint);
    assert_ne!(tints[0], tints[1]);
}

#[test]
fn water_is_a_translucent_fluid_alone_or_in_a_block() {
    let [source, stream, slab, lava] =
        vanilla(["water", "water[level=6]", "oak_slab[waterlogged=true]", "lava"]);
    let fluid =
        |model: &Model| model.fluid().map(|it| (it.kind, it.pass, (it.height * 9.0).round()));
    assert_eq!(fluid(&source), Some((FluidKind::Water, Pass::Translucent, 8.0)));
    assert_eq!(fluid(&stream), Some((FluidKind::Water, Pass::Translucent, 2.0)));
    assert_eq!((fluid(&slab), slab.faces().len()), (fluid(&source), 6));
    assert_eq!(fluid(&lava), Some((FluidKind::Lava, Pass::Opaque, 8.0)));
}

#[test]
fn a_face_is_hidden_only_by_what_covers_it() {
    let names = [
        "stone",
        "oak_slab",
        "stone_slab[type=top]",
        "glass",
        "red_stained_glass",
        "oak_leaves",
        "oak_stairs",
    ];
    let models = vanilla(names);
    let hides = |hider: usize, owner: usize| {
        let face = models[owner].faces().iter().find(|face| face.cull == Some(Direction::East));
        models[hider].hides(face.unwrap(), &models[owner])
    };
    let hiders =
        |owner| Vec::from_iter((0..names.len()).filter(|&it| hides(it, owner)).map(|it| names[it]));
    assert_eq!(hiders(1), ["stone", "oak_slab", "oak_stairs"]);
    assert_eq!(hiders(3), ["stone", "glass"]);
    assert_eq!(hiders(5), ["stone"]);
}

#[test]
fn a_log_shows_its_rings_along_its_axis() {
    let [x, y, z] = vanilla(["oak_log[axis=x]", "oak_log[axis=y]", "oak_log[axis=z]"]);
    let sprite = |model: &Model, side| model.cube_face(side).unwrap().sprite;
    let rings = sprite(&y, Direction::Up);
    assert_eq!([sprite(&x, Direction::West), sprite(&z, Direction::South)], [rings; 2]);
    assert_ne!(sprite(&x, Direction::Up), rings);
}

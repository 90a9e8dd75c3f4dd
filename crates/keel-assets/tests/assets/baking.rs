use keel_assets::{Face, Pass, face_axes};
use serde_json::json;

use crate::*;

fn baked(element: Value, mut variant: Value) -> Vec<Face> {
    variant["model"] = "t:m".into();
    let files = Files::new().model("m", json!({"textures": {"x": "t:red"}, "elements": [element]}));
    let mut assets =
        files.variant(variant).assets().with_tints(|_, index| [index as u8, 0, 0, 255]);
    let faces = model(&mut assets, "t:b").faces().to_vec();
    assert_eq!(assets.take_problems(), []);
    faces
}

fn sixteenths(face: &Face) -> ([[i32; 3]; 4], [[i32; 2]; 4]) {
    let corners = face.corners.map(|it| it.map(|value| (value * 16.0).round() as i32));
    (corners, face.uvs.map(|it| it.map(|value| (f32::from(value) / 4096.0).round() as i32)))
}

fn one_face(side: &str, face: Value) -> Value {
    json!({"from": [1, 2, 3], "to": [5, 8, 13], "faces": {side: face}})
}

#[test]
fn a_face_without_uvs_shows_the_part_of_the_sprite_that_it_lies_over() {
    let of = |side| sixteenths(&baked(one_face(side, json!({"texture": "#x"})), json!({}))[0]);
    assert_eq!(
        of("north"),
        ([[5, 8, 3], [5, 2, 3], [1, 2, 3], [1, 8, 3]], [[11, 8], [11, 14], [15, 14], [15, 8]])
    );
    assert_eq!(
        of("up"),
        ([[1, 8, 3], [1, 8, 13], [5, 8, 13], [5, 8, 3]], [[1, 3], [1, 13], [5, 13], [5, 3]])
    );
    assert_eq!(of("down").1, [[1, 3], [1, 13], [5, 13], [5, 3]]);
    assert_eq!(of("east").1, [[3, 8], [3, 14], [13, 14], [13, 8]]);
}

#[test]
fn a_face_rotation_turns_the_sprite_clockwise() {
    let face = json!({"texture": "#x", "uv": [0, 0, 4, 8], "rotation": 90});
    // The top left corner now shows the sprite's bottom left.
    assert_eq!(
        sixteenths(&baked(one_face("south", face), json!({}))[0]).1,
        [[0, 8], [4, 8], [4, 0], [0, 0]]
    );
}

#[test]
fn quarter_turns_go_about_x_then_y_then_z_and_take_the_cull_side_along() {
    let cull =
        |turns| baked(one_face("up", json!({"texture": "#x", "cullface": "up"})), turns)[0].cull;
    assert_eq!(cull(json!({"x": 90})), Some(Direction::North));
    assert_eq!(cull(json!({"x": 90, "y": 90})), Some(Direction::East));
    assert_eq!(cull(json!({"x": 90, "y": 90, "z": 90})), Some(Direction::Down));
    assert_eq!(cull(json!({"x": -90})), Some(Direction::South));
}

#[test]
fn under_uv_lock_the_sprite_stays_upright_through_all_64_turns() {
    for turn in 0..64 {
        for side in Direction::ALL {
            let element = one_face(side.name(), json!({"texture": "#x", "cullface": side.name()}));
            let variant = json!({"x": turn % 4 * 90, "y": turn / 4 % 4 * 90, "z": turn / 16 * 90, "uvlock": true});
            let face = baked(element, variant)[0];
            let (corners, uvs) = sixteenths(&face);
            let upright = |corner: [i32; 3]| {
                let along =
                    |way: Direction| (0..3).map(|at| (corner[at] - 8) * way.offset()[at]).sum();
                face_axes(face.cull.unwrap()).map(along).map(|value: i32| value + 8)
            };
            assert_eq!(uvs, corners.map(upright), "turn {turn}, {side:?}");
        }
    }
}

#[test]
fn element_rotations_turn_about_their_origin_and_may_rescale() {
    let corners = |rotation: Value| {
        let faces = json!({"south": {"texture": "#x"}, "up": {"texture": "#x"}});
        let element =
            json!({"from": [0, 0, 8], "to": [16, 16, 8], "rotation": rotation, "faces": faces});
        let [face] = baked(element, json!({}))[..] else { panic!("a face of no area was kept") };
        sixteenths(&face).0
    };
    let diagonal = json!({"origin": [8, 8, 8], "axis": "y", "angle": 45, "rescale": true});
    assert_eq!(corners(diagonal), [[0, 16, 16], [0, 0, 16], [16, 0, 0], [16, 16, 0]]);
    assert_eq!(
        corners(json!({"origin": [0, 0, 8], "x": 90, "y": 90})),
        [[16, 0, 8], [0, 0, 8], [0, 0, -8], [16, 0, -8]]
    );
}

#[test]
fn tint_shade_and_emission_reach_the_surface() {
    let mut element = one_face("up", json!({"texture": "#x", "tintindex": 3}));
    assert_eq!(
        baked(element.clone(), json!({}))[0].surface.flags,
        Surface::SHADED | Surface::OCCLUDED
    );
    (element["shade"], element["light_emission"]) = (false.into(), 9.into());
    let Surface { flags, tint, .. } = baked(element, json!({}))[0].surface;
    assert_eq!((flags, tint), (9, [3, 0, 0, 255]));
}

#[test]
fn a_cube_face_has_the_texture_coordinates_of_the_face_that_it_stands_for() {
    for (turn, uv) in (0..64).flat_map(|turn| [(turn, [0, 0, 16, 16]), (turn, [16, 0, 0, 16])]) {
        let mut assets = ["t:red", "t:clear"].map(|sprite| {
            let face = |side: Direction| json!({"texture": "#x", "uv": uv, "cullface": side.name()});
            let faces = serde_json::Map::from_iter(Direction::ALL.map(|it| (it.name().into(), face(it))));
            let elements = json!([{"from": [0, 0, 0], "to": [16, 16, 16], "faces": faces}]);
            let variant = json!({"model": "t:m", "x": turn % 4 * 90, "y": turn / 4 % 4 * 90, "z": turn / 16 * 90});
            let files = Files::new().sprite("clear", 1, &[[0; 4]]).variant(variant);
            files.model("m", json!({"textures": {"x": sprite}, "elements": elements})).assets()
        });
        let [solid, clear] = assets.each_mut().map(|assets| model(assets, "t:b"));
        assert_eq!((solid.faces().len(), clear.faces().len()), (0, 6));
        for face in clear.faces() {
            let side = face.cull.unwrap();
            let repeated = |point| {
                solid.cube_face(side).unwrap().cube_uv(side, point).map(|it| it.rem_euclid(1.0))
            };
            let shares = [0.5, 0.25, 0.125, 0.125];
            let point =
                [0, 1, 2].map(|axis| (0..4).map(|at| shares[at] * face.corners[at][axis]).sum());
            let uv = [0, 1].map(|axis| {
                (0..4).map(|at| shares[at] * f32::from(face.uvs[at][axis] / u16::MAX)).sum::<f32>()
            });
            assert_eq!(repeated(point), uv);
        }
    }
}

#[test]
fn a_sprites_alpha_or_its_material_decides_the_pass() {
    let pass = |alpha, texture: Value| {
        let files =
            Files::new().sprite("s", 2, &[RED, [0, 0, 0, alpha]]).variant(json!({"model": "t:m"}));
        let mut assets =
            files.model("m", json!({"parent": "t:cube", "textures": {"all": texture}})).assets();
        model(&mut assets, "t:b").faces().first().map_or(Pass::Opaque, |face| face.pass)
    };
    assert_eq!(
        [255, 0, 100].map(|alpha| pass(alpha, "t:s".into())),
        [Pass::Opaque, Pass::Cutout, Pass::Translucent]
    );
    assert_eq!(pass(255, json!({"sprite": "t:s", "force_translucent": true})), Pass::Translucent);
}

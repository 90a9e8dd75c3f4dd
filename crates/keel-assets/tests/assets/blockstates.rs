use keel_assets::position_seed;
use serde_json::json;

use crate::*;

#[test]
fn a_variant_is_picked_by_the_properties_that_it_names() {
    let variants = json!({"on=true": {"model": "t:red"}, "on=false,age=1": {"model": "t:blue"}});
    let mut assets = Files::new().blockstate(json!({"variants": variants})).assets();
    assert_eq!(shown(&mut assets, "t:b[age=7,on=true]"), [RED]);
    assert_eq!(shown(&mut assets, "t:b[age=1,on=false]"), [BLUE]);
    assert_eq!(assets.take_problems(), []);
    model(&mut assets, "t:b[age=10,on=false]");
    assert_eq!(assets.take_problems()[0].cause, "no variant matches [age=10,on=false]");
}

#[test]
fn multipart_conditions_nest_and_negate() {
    let cases = json!([
        {"when": {"a": "1|2", "b": true}, "apply": {"model": "t:red"}},
        {"when": {"OR": [{"a": 3}, {"AND": [{"a": "!1"}, {"b": "true"}]}]}, "apply": {"model": "t:green"}},
        {"apply": {"model": "t:blue"}},
    ]);
    let mut assets = Files::new().blockstate(json!({"multipart": cases})).assets();
    assert_eq!(shown(&mut assets, "t:b[a=1,b=true]"), [RED, BLUE]);
    assert_eq!(shown(&mut assets, "t:b[a=2,b=true]"), [RED, GREEN, BLUE]);
    assert_eq!(shown(&mut assets, "t:b[a=3,b=false]"), [GREEN, BLUE]);
    assert_eq!(shown(&mut assets, "t:b[a=2,b=false]"), [BLUE]);
}

#[test]
fn a_state_that_no_part_applies_to_shows_nothing() {
    let cases = json!([{"when": {"a": "1"}, "apply": {"model": "t:red"}}]);
    let mut assets = Files::new().blockstate(json!({"multipart": cases})).assets();
    assert_eq!(surfaces(&model(&mut assets, "t:b[a=2]")), []);
}

fn weighted(weights: [u32; 3], is_multipart: bool) -> impl FnMut(BlockPos) -> Rgba {
    let names = ["t:red", "t:green", "t:blue"];
    let list = json!([0, 1, 2].map(|at| json!({"model": names[at], "weight": weights[at]})));
    let mut assets = match is_multipart {
        true => Files::new().blockstate(json!({"multipart": [{"apply": list}]})).assets(),
        false => Files::new().variant(list).assets(),
    };
    let mut look = assets.look("t:b", Shape::CUBE);
    move |pos| colours(&assets, look.model_at(pos))[0]
}

#[test]
fn variants_come_as_often_as_their_weights_say() {
    for is_multipart in [false, true] {
        let mut at = weighted([1, 2, 7], is_multipart);
        let positions = (-50..50).flat_map(|x| (-50..50).map(move |z| BlockPos::new(x, 64, z)));
        let drawn = Vec::from_iter(positions.map(&mut at));
        for (colour, expected) in [(RED, 1000), (GREEN, 2000), (BLUE, 7000)] {
            assert!(drawn.iter().filter(|it| **it == colour).count().abs_diff(expected) < 150);
        }
    }
}

/// `new java.util.Random(0)` gives 60 below 100, and its first `nextInt()` is -1155484576, whose
/// top ten bits are 748.
#[test]
fn the_lot_at_the_origin_is_the_first_of_javas_seed_zero() {
    let origin = BlockPos::default();
    assert_eq!(position_seed(origin), 0);
    assert_eq!(weighted([60, 1, 39], false)(origin), GREEN);
    assert_eq!(weighted([748, 1, 275], false)(origin), GREEN);
}

#[test]
fn a_child_overrides_slots_before_aliases_are_followed() {
    let middle = json!({"parent": "t:cube", "textures": {"all": "#side", "side": "t:red"}});
    let child = json!({"parent": "t:middle", "textures": {"side": "#own", "own": "t:blue"}});
    let files = Files::new().model("middle", middle).model("child", child);
    assert_eq!(shown(&mut files.variant(json!({"model": "t:child"})).assets(), "t:b"), [BLUE]);
}

#[test]
fn a_thousand_parents_resolve() {
    let link = |files: Files, at: u32| {
        files.model(&at.to_string(), json!({"parent": format!("t:{}", at + 1)}))
    };
    let files = (0..1000).fold(Files::new(), link).model("1000", json!({"parent": "t:green"}));
    assert_eq!(shown(&mut files.variant(json!({"model": "t:0"})).assets(), "t:b"), [GREEN]);
}

#[test]
fn a_model_without_elements_is_drawn_by_the_own_pack() {
    let files = Files::new().model("none", json!({"parent": "builtin/entity"}));
    let mut assets = files.variant(json!({"model": "t:none"})).assets();
    assert!(model(&mut assets, "t:b").is_solid());
    assert_eq!(assets.take_problems(), []);
}

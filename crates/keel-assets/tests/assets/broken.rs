use keel_assets::Sprite;
use proptest::prelude::*;
use serde_json::json;

use crate::*;

/// The block is the missing model, and one message names `file` and says `cause`.
#[track_caller]
fn assert_missing(files: Files, file: &str, cause: &str) {
    let mut assets = files.assets();
    for _ in 0..2 {
        let sprites = surfaces(&model(&mut assets, "t:b[a=1]")).into_iter().map(|it| it.sprite);
        assert_eq!(Vec::from_iter(sprites), [Sprite::MISSING.index; 6]);
    }
    let [problem] = &assets.take_problems()[..] else { panic!("there is not one problem") };
    assert!(problem.file.ends_with(file) && problem.cause.contains(cause), "{problem}");
}

fn with_model(json: Value) -> Files {
    Files::new().variant(json!({"model": "t:m"})).model("m", json)
}

#[test]
fn a_broken_blockstate_is_named() {
    let file = "test/assets/t/blockstates/b.json";
    let red = json!({"model": "t:red"});
    assert_missing(Files::new().file("blockstates/b.json", "{\n oops"), file, "line 2");
    assert_missing(Files::new().variant(json!([])), file, "empty");
    assert_missing(Files::new().variant(json!({"model": "t:red", "y": 45})), file, "45°");
    assert_missing(Files::new().variant(json!({"model": "t:red", "weight": 0})), file, "nonzero");
    assert_missing(
        Files::new().variant(json!({"model": "t:red", "weight": u32::MAX})),
        file,
        "weights",
    );
    assert_missing(
        Files::new().variant(json!({"model": "t:../../../secret"})),
        file,
        "inside a pack",
    );
    assert_missing(
        Files::new().blockstate(json!({"variants": {"": red, "a=1": red}})),
        file,
        "overlap",
    );
    let multipart = |cases: Value| Files::new().blockstate(json!({"multipart": cases}));
    assert_missing(
        multipart(json!([{"when": {"z": "1"}, "apply": red}])),
        file,
        "no property \"z\"",
    );
    assert_missing(multipart(vec![json!({"apply": [red, red]}); 64].into()), file, "combinations");
    assert_missing(multipart(vec![json!({"apply": red}); 1025].into()), file, "1024 variants");
}

#[test]
fn a_broken_model_is_named() {
    assert_missing(with_model(json!({"parent": "t:gone"})), "t/models/gone.json", "no pack has");
    let cycle = with_model(json!({"parent": "t:n"})).model("n", json!({"parent": "t:m"}));
    assert_missing(cycle, "models/m.json", "its own ancestor");
    let aliases = json!({"parent": "t:cube", "textures": {"all": "#x", "x": "#all"}});
    assert_missing(with_model(aliases), "models/m.json", "never reach a texture");
    assert_missing(with_model(json!({"parent": "t:cube"})), "models/m.json", "#all has no texture");
    let far = json!({"elements": [{"from": [0, 0, 0], "to": [1e30, 1, 1], "faces": {}}]});
    assert_missing(with_model(far), "models/m.json", "outside -16 to 32");
}

#[test]
fn a_broken_sprite_is_named() {
    let files = || with_model(json!({"parent": "t:cube", "textures": {"all": "t:s"}}));
    assert_missing(files(), "t/textures/s.png", "no pack has");
    assert_missing(files().file("textures/s.png", "not a picture"), "s.png", "signature");
    let animated = |json: Value| {
        files()
            .sprite("s", 2, &[RED; 8])
            .file("textures/s.png.mcmeta", json!({"animation": json}).to_string())
    };
    assert_missing(animated(json!({"frametime": 0})), "s.png.mcmeta", "0 ticks");
    assert_missing(animated(json!({"height": 3})), "s.png.mcmeta", "do not tile");
    assert_missing(animated(json!({"width": 0})), "s.png.mcmeta", "do not tile");

    let mut huge = Vec::new();
    let mut header = png::Encoder::new(&mut huge, 60_000, 60_000).write_header().unwrap();
    header.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    drop(header);
    assert_missing(files().file("textures/s.png", huge), "s.png", "60000 × 60000 pixels");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_damage_to_a_file_panics_or_gives_a_corner_that_is_not_finite(
        damage in prop::collection::vec((0..4usize, any::<prop::sample::Index>(), prop::sample::select(&b"09-e.\"#:{[\xff"[..])), 1..3),
    ) {
        let element = json!({
            "from": [0, 10, 1], "to": [16, 11.5, 12], "faces": {"up": {"texture": "#x", "uv": [0, 1, 22222, 3]}},
            "rotation": {"origin": [8, 8, 100], "axis": "x", "angle": 22555, "rescale": true},
        });
        let metadata = json!({"animation": {"width": 1, "frames": [0, {"index": 1, "time": 20}], "interpolate": true}});
        let mut files = with_model(json!({"textures": {"x": "t:s"}, "elements": [element]}))
            .sprite("s", 2, &[RED, BLUE])
            .file("textures/s.png.mcmeta", metadata.to_string());
        for (file, at, byte) in damage {
            let (_, bytes) = files.0.iter_mut().nth_back(file).unwrap();
            *at.get_mut(bytes) = byte;
        }
        let mut assets = files.assets();
        let model = model(&mut assets, "t:b");
        assets.atlas_mut().animate(u64::MAX);
        prop_assert!(model.faces().iter().flat_map(|face| face.corners).flatten().all(f32::is_finite));
    }
}

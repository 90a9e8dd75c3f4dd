//! Keel's own selection boxes, for the blocks that a ray should pick although nothing collides
//! with them. They are near the size of what is drawn, and are not the game's.

use keel_voxel::{BlockBox, Shape};

/// Two corners, in sixteenths of a block.
type Corners = [[u8; 3]; 2];

const SIDES: [&str; 6] = ["down", "up", "north", "south", "west", "east"];

/// What a ray picks of the vanilla block `name`.
pub(super) fn selection_shape(name: &str, properties: &[(&str, &str)], collision: &Shape) -> Shape {
    let boxes: Result<Vec<_>, _> = if collision.is_empty() {
        let blocks = |corner: [u8; 3]| corner.map(|sixteenths| f64::from(sixteenths) / 16.0);
        let boxes = own_boxes(name, properties).into_iter();
        boxes.map(|[min, max]| BlockBox::new(blocks(min), blocks(max))).collect()
    } else if name == "piston_head" {
        return collision.clone();
    } else {
        // Fences and walls collide half a block higher than they are drawn.
        let drawn = |corner: [f64; 3]| corner.map(|coordinate| coordinate.min(1.0));
        collision.boxes().iter().map(|it| BlockBox::new(drawn(it.min()), drawn(it.max()))).collect()
    };
    boxes.and_then(Shape::new).expect("selection boxes lie in their block")
}

fn own_boxes(name: &str, properties: &[(&str, &str)]) -> Vec<Corners> {
    let get = |wanted| properties.iter().find(|(name, _)| *name == wanted).map_or("", |it| it.1);
    let is = |suffix| name.ends_with(suffix);
    let behind = opposite(get("facing"));
    let mount = match get("face") {
        "floor" => "down",
        "ceiling" => "up",
        _ => behind,
    };
    vec![match name {
        "air" | "cave_air" | "void_air" | "structure_void" | "light" | "water" | "lava"
        | "bubble_column" | "moving_piston" => return Vec::new(),
        "vine" | "glow_lichen" | "sculk_vein" | "resin_clump" => {
            let sides = SIDES.into_iter().filter(|side| get(side) == "true");
            let films: Vec<_> = sides.map(|side| against(side, 16, 1)).collect();
            return if films.is_empty() { vec![against("down", 16, 16)] } else { films };
        }
        "cobweb" | "powder_snow" | "end_gateway" => against("down", 16, 16),
        "end_portal" => against("down", 16, 12),
        "nether_portal" => across(get("axis") == "x", 0),
        "lever" => against(mount, 8, 6),
        "tripwire_hook" => against(behind, 8, 6),
        "redstone_wire" | "tripwire" | "fire" | "soul_fire" | "frogspawn" | "leaf_litter"
        | "pale_moss_carpet" => against("down", 16, 1),
        "snow" | "pink_petals" | "wildflowers" => against("down", 16, 2),
        "wheat" | "carrots" | "potatoes" | "beetroots" | "nether_wart" => against("down", 16, 8),
        "spore_blossom" | "hanging_roots" => against("up", 12, 6),
        _ if is("_button") => against(mount, 6, 2),
        _ if is("_pressure_plate") => against("down", 14, 1),
        _ if is("rail") && get("shape").starts_with("ascending") => against("down", 16, 8),
        _ if is("rail") => against("down", 16, 2),
        _ if is("wall_torch") => against(behind, 8, 5),
        _ if is("torch") => against("down", 4, 10),
        _ if is("_wall_sign") || is("_wall_banner") => against(behind, 16, 2),
        _ if is("_wall_fan") => against(behind, 10, 10),
        _ if is("_hanging_sign") => against("up", 10, 16),
        _ if is("_sign") || is("_banner") || is("_wall") => against("down", 8, 16),
        _ if is("_fence_gate") => across(matches!(behind, "north" | "south"), 4),
        _ if is("_coral_fan") || is("_mushroom") => against("down", 10, 6),
        _ if !get("half").is_empty() || is("_plant") || is("vines") || is("_cane") => {
            against("down", 12, 16)
        }
        // All that remain are small plants.
        _ => against("down", 10, 12),
    }]
}

/// A square pad in the middle of one side of the block.
fn against(side: &str, width: u8, depth: u8) -> Corners {
    let [mut min, mut max] = [[8 - width / 2; 3], [8 + width / 2; 3]];
    let index = SIDES.iter().position(|known| *known == side).unwrap_or(0);
    let axis = [1, 2, 0][index / 2];
    (min[axis], max[axis]) = if index % 2 == 0 { (0, depth) } else { (16 - depth, 16) };
    [min, max]
}

/// An upright sheet through the middle of the block.
fn across(along_x: bool, bottom: u8) -> Corners {
    if along_x { [[0, bottom, 6], [16, 16, 10]] } else { [[6, bottom, 0], [10, 16, 16]] }
}

fn opposite(side: &str) -> &'static str {
    SIDES.iter().position(|known| *known == side).map_or("", |index| SIDES[index ^ 1])
}

use keel_builds::{BlockTable, Build, Cell, Error};
use keel_voxel::BlockPos;

/// By X and Z, on the floor.
const EXHIBITS: &[(i32, i32, &str)] = &[
    (1, 7, "oak_stairs[facing=north,half=top,shape=inner_left]"),
    (3, 7, "oak_slab[type=top]"),
    (5, 7, "anvil[facing=east]"),
    (7, 7, "torch"),
    (9, 7, "lantern"),
    (11, 7, "cobweb"),
    (13, 7, "chest[facing=south]"),
    (15, 7, "light_blue_stained_glass"),
    (9, 4, "oak_fence[east=true]"),
    (10, 4, "oak_fence[east=true,west=true]"),
    (11, 4, "oak_fence_gate[facing=south,open=true]"),
    (12, 4, "oak_fence[west=true]"),
    (14, 4, "iron_bars[east=true]"),
    (15, 4, "iron_bars[west=true]"),
    (9, 1, "stone"),
    (10, 1, "stone"),
    (11, 1, "stone"),
    (12, 1, "stone"),
    (9, 2, "grindstone[face=wall,facing=south]"),
    (11, 2, "ladder[facing=south]"),
    (13, 1, "amethyst_cluster[facing=east]"),
];

/// A floor with a pyramid and one of each kind of model, for judging a resource pack.
pub fn gallery(table: &mut BlockTable) -> Result<Build, Error> {
    let floor = (0..17 * 9).map(|n| ([n / 9, 0, n % 9], "stone_bricks"));
    let pyramid = (0..75).map(|n: i32| [1 + n % 5, 1 + n / 25, 1 + n / 5 % 5]);
    let pyramid = pyramid.filter(|[x, y, z]| (x - 3).abs().max((z - 3).abs()) <= 3 - y);
    let exhibits = EXHIBITS.iter().map(|&(x, z, name)| ([x, 1, z], name));
    let cells =
        floor.chain(pyramid.map(|pos| (pos, "sandstone"))).chain(exhibits).map(|(pos, name)| {
            Ok(Cell { pos: BlockPos::from(pos), state: table.intern(name)?, payload: None })
        });
    Build::new(cells.collect::<Result<Vec<_>, Error>>()?, table)
}

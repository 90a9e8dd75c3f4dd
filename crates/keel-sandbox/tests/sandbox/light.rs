use std::collections::BTreeMap;

use keel_builds::BlockTable;
use keel_sandbox::light::{Level, Lighting, Optics};
use keel_voxel::{BlockPos, ChunkPos, Direction};

const STONE: Optics = Optics { emission: 0, opacity: 15 };

/// Applies the rules to every block of a wide box, until nothing changes.
fn slowly(blocks: &BTreeMap<BlockPos, Optics>) -> impl Fn(BlockPos) -> Option<Level> {
    let index = |pos: BlockPos| ((pos.x + 17) * 2500 + (pos.y + 17) * 50 + pos.z + 17) as usize;
    let all =
        (0..48 * 48 * 48).map(|n| BlockPos::new(n / 2304 - 16, n / 48 % 48 - 16, n % 48 - 16));
    let (mut optics, mut levels) = (vec![Optics::CLEAR; 125_000], vec![[0u8; 2]; 125_000]);
    blocks.iter().for_each(|(&pos, &it)| optics[index(pos)] = it);
    for pos in all.clone() {
        let is_open = (pos.y..32).all(|y| optics[index(BlockPos { y, ..pos })].opacity == 0);
        levels[index(pos)] = [15 * u8::from(is_open), optics[index(pos)].emission];
    }
    for pos in (0..15).flat_map(|_| all.clone()) {
        for side in Direction::ALL {
            let (own, beside) = (index(pos), levels[index(pos.neighbour(side))]);
            let cost = optics[own].opacity.max(1);
            levels[own] = [0, 1].map(|it| levels[own][it].max(beside[it].saturating_sub(cost)));
        }
    }
    move |pos| {
        let [sky, block] = levels[index(pos)];
        (optics[index(pos)].opacity < 15).then_some(Level { sky, block })
    }
}

#[test]
fn light_in_random_caves_equals_the_rules_applied_slowly() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut blocks = BTreeMap::new();
        for n in 0..40 * 40 * 14 {
            let optics = match random.u32(..1000) {
                0 => Optics { emission: random.u8(1..=15), opacity: 15 * random.u8(..2) },
                1..80 => Optics { emission: 0, opacity: 1 },
                80..400 => STONE,
                _ => continue,
            };
            blocks.insert(BlockPos::new(n / 560 - 12, n / 40 % 14 - 2, n % 40 - 12), optics);
        }
        let mut lighting = Lighting::default();
        lighting.set(blocks.clone());
        let (light, expected) = (lighting.compute(ChunkPos::new(0, 0)), slowly(&blocks));
        for pos in (0..256 * 40).map(|n| BlockPos::new(n & 15, (n >> 8) - 12, n >> 4 & 15)) {
            assert_eq!(light.level(pos), expected(pos), "seed {seed}, at {pos}");
        }
    }
}

#[test]
fn an_edit_makes_the_chunks_around_it_stale_and_no_others() {
    let mut lighting = Lighting::default();
    let row = || (0..5).map(|x| (BlockPos::new(16 * x, 0, 0), STONE));
    lighting.set(row());
    while lighting.take_stale().is_some() {}
    lighting.set(row().chain([(BlockPos::new(33, 0, 0), STONE)]));
    let stale = std::iter::from_fn(|| lighting.take_stale()).map(|chunk| chunk.x);
    assert_eq!(Vec::from_iter(stale), [1, 2, 3]);
}

#[test]
fn blocks_shine_and_shade_by_their_names_and_shapes() {
    let mut table = BlockTable::vanilla();
    for (name, emission, opacity) in [
        ("stone", 0, 15),
        ("glass", 0, 0),
        ("water", 0, 1),
        ("wall_torch", 14, 0),
        ("soul_lantern", 10, 0),
        ("furnace[lit=false]", 0, 15),
        ("furnace[lit=true]", 13, 15),
    ] {
        let state = table.intern(name).unwrap();
        assert_eq!(Optics::of(state, &table), Optics { emission, opacity }, "{name}");
    }
}

use crate::LocalBox;

/// A longer fall lands on powder snow's lower shape.
const POWDER_SNOW_FALL: f64 = 2.5;

/// A block's inside shape when no provider gives another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefaultShape {
    /// Nearly every block, whatever its collision shape.
    #[default]
    FullBlock,
    /// Never hit. No vanilla block has it.
    Empty,
    /// The full block, or 0.9 of it for an actor that has fallen over 2.5 blocks.
    PowderSnow,
    /// The vessel, with water or powder snow at level 1.
    CauldronThirdFull,
    /// The same at level 2.
    CauldronTwoThirdsFull,
    /// The same at level 3, or with lava.
    CauldronFull,
    /// A layer in the middle of the block.
    EndPortal,
    /// A thin layer just over the floor.
    AttachedTripwire,
    /// The lower half of the block.
    LooseTripwire,
}

impl DefaultShape {
    /// The shape of the vanilla state with this [canonical name](keel_voxel::Registry).
    pub fn of_vanilla(name: &str) -> Self {
        let (block, properties) = name.split_once('[').unwrap_or((name, ""));
        let has = |property| properties.split([',', ']']).any(|it| it == property);
        match block.strip_prefix("minecraft:") {
            Some("powder_snow") => Self::PowderSnow,
            Some("water_cauldron" | "powder_snow_cauldron") => match () {
                () if has("level=3") => Self::CauldronFull,
                () if has("level=2") => Self::CauldronTwoThirdsFull,
                () => Self::CauldronThirdFull,
            },
            Some("lava_cauldron") => Self::CauldronFull,
            Some("end_portal") => Self::EndPortal,
            Some("tripwire") if has("attached=true") => Self::AttachedTripwire,
            Some("tripwire") => Self::LooseTripwire,
            _ => Self::FullBlock,
        }
    }

    /// The boxes that an actor meets after such a fall, or `None` for the full block.
    #[inline]
    pub fn boxes(self, fall_distance: f64) -> Option<&'static [LocalBox]> {
        Some(match self {
            Self::PowderSnow if fall_distance > POWDER_SNOW_FALL => {
                &[[0.0, 0.0, 0.0, 1.0, 0.9_f32 as f64, 1.0]]
            }
            Self::FullBlock | Self::PowderSnow => return None,
            Self::Empty => &[],
            Self::CauldronThirdFull => const { &cauldron(9) },
            Self::CauldronTwoThirdsFull => const { &cauldron(12) },
            Self::CauldronFull => const { &cauldron(15) },
            Self::EndPortal => const { &layer(6.0, 12.0) },
            Self::AttachedTripwire => const { &layer(1.0, 2.5) },
            Self::LooseTripwire => const { &layer(0.0, 8.0) },
        })
    }
}

const fn layer(bottom_sixteenths: f64, top_sixteenths: f64) -> [LocalBox; 1] {
    [[0.0, bottom_sixteenths / 16.0, 0.0, 1.0, top_sixteenths / 16.0, 1.0]]
}

/// The collision boxes that minecraft-data lists, and then the contents.
const fn cauldron(surface_sixteenths: u8) -> [LocalBox; 16] {
    let sixteenths = [
        [0, 0, 0, 2, 16, 4],
        [0, 0, 12, 2, 16, 16],
        [2, 0, 0, 4, 16, 2],
        [2, 0, 14, 4, 16, 16],
        [12, 0, 0, 16, 16, 2],
        [12, 0, 14, 16, 16, 16],
        [14, 0, 2, 16, 16, 4],
        [14, 0, 12, 16, 16, 14],
        [0, 3, 4, 16, 4, 12],
        [2, 3, 2, 14, 4, 4],
        [2, 3, 12, 14, 4, 14],
        [4, 3, 0, 12, 16, 2],
        [4, 3, 14, 12, 16, 16],
        [0, 4, 4, 2, 16, 12],
        [14, 4, 4, 16, 16, 12],
        [2, 4, 2, 14, surface_sixteenths, 14],
    ];
    let (mut boxes, mut index) = ([[0.0; 6]; 16], 0);
    while index < 16 * 6 {
        boxes[index / 6][index % 6] = sixteenths[index / 6][index % 6] as f64 / 16.0;
        index += 1;
    }
    boxes
}

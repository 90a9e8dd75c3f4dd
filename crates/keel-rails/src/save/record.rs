//! The bodies of the records, format 1. Changing anything here makes a new format.

use keel_voxel::BlockPos;
use rkyv::{Archive, Serialize};

use crate::{Control, Pace, RailShape, Side};

/// A shape, a control or a pace is saved as its place in one of these.
pub const SHAPES: [RailShape; 15] = {
    use RailShape::{Corner, Cross, EastWest, NorthSouth, Slope, Tee};
    use Side::{East, North, South, West};
    [
        NorthSouth,
        EastWest,
        Slope(North),
        Slope(East),
        Slope(South),
        Slope(West),
        Corner(North),
        Corner(East),
        Corner(South),
        Corner(West),
        Tee(North),
        Tee(East),
        Tee(South),
        Tee(West),
        Cross,
    ]
};
pub const CONTROLS: [Control; 3] = [Control::Coast, Control::Forward, Control::Brake];
pub const PACES: [Pace; 3] = [Pace::Free, Pace::Stepped, Pace::Paused];

/// Kinds 0 to 3 are standard, powered, detector and activator. The rest index a record's names.
pub const FIRST_CUSTOM: u32 = 4;

pub fn block(pos: [rkyv::Archived<i32>; 3]) -> BlockPos {
    let [x, y, z] = pos.map(i32::from);
    BlockPos::new(x, y, z)
}

#[derive(Archive, Serialize)]
pub struct ClockRecord {
    pub now: u64,
    pub last_serial: u64,
    pub events: EventsRecord,
}

#[derive(Archive, Serialize)]
pub struct TrackRecord {
    pub names: Vec<String>,
    pub rails: Vec<RailEntry>,
}

#[derive(Archive, Serialize)]
pub struct RailEntry {
    pub pos: [i32; 3],
    pub kind: u32,
    pub shape: u8,
    pub powered: bool,
    pub watched: bool,
    pub solid: [bool; 4],
}

#[derive(Archive, Serialize)]
pub struct CartRecord {
    pub cart_type: String,
    pub payload: Vec<u8>,
    pub sequence: u64,
    pub rider: Option<u128>,
    pub carrier: Option<u128>,
    /// For a cart in a train, these are only where it turns up if the train's record is lost.
    pub position: [f64; 3],
    pub facing: [f64; 3],
    pub velocity: [f64; 3],
    pub fuel: u64,
}

#[derive(Archive, Serialize)]
pub struct TrainRecord {
    pub since: u64,
    pub speed: f64,
    pub speed_limit: f64,
    pub pace: u8,
    pub dormant: bool,
    pub leaning: bool,
    pub jolt_tick: u64,
    pub jolts: u8,
    pub passages: Vec<PassageEntry>,
    pub cars: Vec<CarEntry>,
}

#[derive(Archive, Serialize)]
pub struct PassageEntry {
    pub pos: [i32; 3],
    pub from: u8,
    pub to: u8,
    pub rise: i8,
    pub cut: bool,
}

#[derive(Archive, Serialize)]
pub struct CarEntry {
    pub cart: u128,
    /// From the start of the first passage.
    pub at: i64,
    pub spacing: i64,
    pub overhang: i64,
    pub fuel: u64,
    pub control: u8,
    pub backwards: bool,
    pub inside: Option<[i32; 3]>,
}

#[derive(Archive, Serialize)]
pub struct EventsRecord {
    pub names: Vec<String>,
    pub events: Vec<EventEntry>,
}

#[derive(Archive, Serialize)]
pub struct EventEntry {
    pub time: u64,
    pub cart: u128,
    pub pos: [i32; 3],
    pub what: What,
}

#[derive(Archive, Serialize)]
pub enum What {
    Entered { kind: u32, powered: bool },
    Left,
    Missed { passes: u64 },
}

use keel_voxel::BlockPos;

use super::{Cell, Passage, Segment, Track, segment::REGION_BITS};
use crate::{Drive, RailKind, units::Length};

const IN_REGION: i32 = (1 << REGION_BITS) - 1;

/// A stretch of a segment over which nothing changes for a cart. A rail that reports carts is a
/// zone of its own.
#[derive(Clone, Copy, Debug)]
pub struct Zone {
    pub end: Length,
    pub rise: i8,
    pub watched: bool,
    /// Its first rail, within the region.
    local: [u8; 3],
    pub powered: bool,
    kind: Kind,
}

/// A [`RailKind`] without the name.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Standard,
    Powered,
    Detector,
    Activator,
    Custom,
}

impl Zone {
    pub fn of(cell: &Cell, passage: Passage, end: Length) -> Self {
        let kind = match cell.rail.kind {
            RailKind::Standard => Kind::Standard,
            RailKind::Powered => Kind::Powered,
            RailKind::Detector => Kind::Detector,
            RailKind::Activator => Kind::Activator,
            RailKind::Custom(_) => Kind::Custom,
        };
        let watched = cell.watched || !matches!(kind, Kind::Standard | Kind::Powered);
        Self {
            end,
            rise: passage.rise,
            watched,
            local: passage.pos.to_array().map(|along| (along & IN_REGION) as u8),
            powered: cell.rail.powered,
            kind,
        }
    }

    /// Whether a cart could not tell the two apart, unless by their rise.
    pub fn merges_with(&self, next: &Self) -> bool {
        !self.watched
            && !next.watched
            && self.kind == next.kind
            && (self.kind == Kind::Standard || self.powered == next.powered)
    }

    /// Its first rail.
    pub fn pos(&self, segment: &Segment) -> BlockPos {
        let [x, y, z] = segment.first.to_array().map(|along| along & !IN_REGION);
        BlockPos::new(x, y, z).moved(self.local.map(i32::from))
    }

    pub fn is_custom(&self) -> bool {
        self.kind == Kind::Custom
    }

    pub fn rail_kind(&self, track: &Track, pos: BlockPos) -> RailKind {
        match self.kind {
            Kind::Standard => RailKind::Standard,
            Kind::Powered => RailKind::Powered,
            Kind::Detector => RailKind::Detector,
            Kind::Activator => RailKind::Activator,
            Kind::Custom => track.cells[&pos].rail.kind.clone(),
        }
    }

    #[inline]
    pub fn drive(&self, track: &Track, segment: &Segment) -> Drive {
        match self.kind {
            Kind::Powered if self.powered => track.rules.powered_on,
            Kind::Powered => track.rules.powered_off,
            Kind::Custom => self.custom_drive(track, self.pos(segment)).unwrap_or(Drive::NONE),
            _ => Drive::NONE,
        }
    }

    #[cold]
    fn custom_drive(&self, track: &Track, pos: BlockPos) -> Option<Drive> {
        let RailKind::Custom(key) = &track.cell(pos)?.rail.kind else { return None };
        track.catalog.rail(key).map(|custom| if self.powered { custom.on } else { custom.off })
    }
}

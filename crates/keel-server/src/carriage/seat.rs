//! Where a carriage belongs, given where its bogies are.

use keel_model::{Attachment, Carrier, Pose, Quat, Rotation, Vec3, nalgebra::Quaternion};
use keel_rails::Place;
use keel_voxel::Key;

/// The attachment that holds a carriage's [`Seat`].
pub(crate) const SEAT: &str = "keel:bogies";
/// The cosine of the degree by which a carrier may be out of square.
const SQUARE: f64 = 0.999_847;
/// Bogies that are this nearly above each other point no way.
const UPRIGHT: f64 = 1e-3;

/// The frame of some bogies: its origin is midway between them, +X runs from the first to the
/// second, and it never rolls. That of one bogie is the cart's own.
pub(super) fn frame(bogies: &[Place]) -> Option<Pose> {
    let place = match *bogies {
        [only] => only,
        [first, second] => {
            let chord = second.position - first.position;
            Place { position: first.position + chord / 2.0, facing: chord.try_normalize(UPRIGHT)? }
        }
        _ => return None,
    };
    let has_way = place.facing.xz().norm() > UPRIGHT;
    has_way.then(|| Pose::new(place.position, Vec3::zeros(), place.rotation()).ok())?
}

/// A carrier's pose in the frame of its bogies. It is kept, and not worked out from the last pose,
/// so that no rounding adds up.
#[derive(Clone, Copy)]
pub(super) struct Seat(pub Pose);

impl Seat {
    pub fn taken(pose: &Pose, frame: &Pose) -> Option<Self> {
        let pivot = frame.local_from_world(pose.translation() + pose.pivot());
        let turn = quaternion(frame).conjugate() * quaternion(pose);
        posed(pivot - pose.pivot(), pose.pivot(), turn).map(Self)
    }

    /// The carrier's pose in the world. There is none beyond the border.
    pub fn on(&self, frame: &Pose) -> Option<Pose> {
        let Self(seat) = self;
        let pivot = frame.world_from_local(seat.translation() + seat.pivot());
        posed(pivot - seat.pivot(), seat.pivot(), quaternion(frame) * quaternion(seat))
    }

    /// Whether each of the carrier's axes lies along one of the frame's.
    pub fn is_square(&self) -> bool {
        self.0.rotation().matrix().column_iter().all(|axis| axis.amax() >= SQUARE)
    }

    pub fn key() -> Key {
        Key::new(SEAT).expect("the name is well formed")
    }

    /// Seven little-endian `f64`s: the translation, and then the rotation's w, x, y and z.
    pub fn attachment(&self) -> Attachment {
        let Quat { w, x, y, z } = self.0.rotation().quat();
        let numbers = <[f64; 3]>::from(self.0.translation()).into_iter().chain([w, x, y, z]);
        let data = numbers.flat_map(f64::to_le_bytes).collect();
        Attachment { key: Self::key(), data, required: false }
    }

    pub fn of(carrier: &Carrier) -> Option<Self> {
        let attachment = carrier.attachments().iter().find(|it| it.key.as_str() == SEAT)?;
        let (numbers, []) = attachment.data.as_chunks::<8>() else { return None };
        let [east, up, south, w, x, y, z] =
            <[[u8; 8]; 7]>::try_from(numbers).ok()?.map(f64::from_le_bytes);
        let (translation, turn) = (Vec3::new(east, up, south), Quaternion::new(w, x, y, z));
        posed(translation, carrier.pose().pivot(), turn).map(Self)
    }
}

fn quaternion(pose: &Pose) -> Quaternion<f64> {
    let Quat { w, x, y, z } = pose.rotation().quat();
    Quaternion::new(w, x, y, z)
}

fn posed(translation: Vec3, pivot: Vec3, turn: Quaternion<f64>) -> Option<Pose> {
    let rotation = Rotation::new(Quat { w: turn.w, x: turn.i, y: turn.j, z: turn.k }).ok()?;
    Pose::new(translation, pivot, rotation).ok()
}

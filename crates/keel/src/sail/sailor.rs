//! The keys that a player of the crew presses: it walks, stops short of edges, and jumps.

use anyhow::Result;
use keel_contact::{Body, Collider, WalkInput};
use keel_model::Vec3;
use keel_server::{Actor, Hold};

use super::{deck::has_floor, noise::Noise};

/// In each round of so many ticks, a sailor walks, comes to rest, and jumps on the spot.
const ROUND_TICKS: i32 = 80;
const WALK_TICKS: i32 = 50;
const JUMP_TICK: i32 = 64;
/// How far it looks beyond where it would slide to.
const LOOK_AHEAD: f64 = 0.7;
/// Slower than this, in blocks a tick, it may set off in a new direction, or jump.
const AT_REST: f64 = 0.01;
/// The share of its speed that a walker keeps in a tick, before friction.
const DRAG: f64 = 0.91;

/// `clock` counts ticks, and `whims` picks the headings.
pub(super) fn keys(
    actor: &Actor,
    clock: i32,
    whims: Noise,
    collider: &mut Collider,
    ship: &Body,
) -> Result<WalkInput> {
    let idle = WalkInput { yaw_degrees: actor.yaw_degrees, ..WalkInput::default() };
    if actor.berth.is_none_or(|berth| berth.hold != Hold::Standing) {
        return Ok(idle);
    }
    let (speed, phase) = (actor.walker.velocity.xz().norm(), clock % ROUND_TICKS);
    if phase >= WALK_TICKS {
        return Ok(WalkInput { jump: phase == JUMP_TICK && speed < AT_REST, ..idle });
    }
    let (sin, cos) = libm::sincos(f64::from(actor.yaw_degrees).to_radians());
    let slide = speed / (1.0 - DRAG * f64::from(actor.friction));
    let ahead = actor.walker.feet + Vec3::new(-sin, 0.0, cos) * (LOOK_AHEAD + slide);
    Ok(if phase > 0 && has_floor(collider, ship, ahead)? {
        WalkInput { forward: 1, ..idle }
    } else if speed < AT_REST {
        WalkInput { yaw_degrees: (360.0 * whims.at(clock, 0)) as f32, ..idle }
    } else {
        idle
    })
}

//! Finds where a ship can be stood on, by asking the server.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::Result;
use keel_contact::{Body, Collider, Ray, Scene, Support, Walker};
use keel_model::Vec3;
use keel_server::CarrierId;

use super::{
    ship::{Ship, Solid},
    world::World,
};

/// So many of a ship's columns are tried, at most.
const MOST_COLUMNS: usize = 2048;
/// How far up or down a walker goes in its stride.
const STEP: f64 = 0.6;

/// World points in the open at which a player can stand, with the most floor around them first.
pub(super) fn standing_places(world: &mut World, id: CarrierId, ship: &Ship) -> Result<Vec<Vec3>> {
    let mut places = world.look(id, |collider, terrain, body| {
        let (bodies, mut places) = ([*body], Vec::new());
        let scene = Scene { bodies: &bodies, ..*terrain };
        for local in tops(ship) {
            let feet = body.pose.world_from_local(local);
            let bounds = Walker::new(feet).bounds()?;
            if collider.box_overlaps(&bounds, &scene)?.is_empty()
                && collider.support(&bounds, Support::STANDING_GAP, &scene)?.is_some()
            {
                let from_pivot = (local - ship.plan.pivot).norm();
                places.push((floor_around(collider, body, local)?, from_pivot, feet));
            }
        }
        Ok(places)
    })?;
    // Of equal floors, a deck amidships is better than a masthead or the bow.
    places.sort_by(|a, b| a.1.total_cmp(&b.1));
    places.sort_by_key(|&(floor, ..)| Reverse(floor));
    let best = places.first().map_or(0, |&(floor, ..)| floor);
    Ok(places.into_iter().filter(|&(floor, ..)| 2 * floor > best).map(|(.., feet)| feet).collect())
}

/// Whether the ship has a floor within a step of `feet`, and no wall there.
pub(super) fn has_floor(collider: &mut Collider, ship: &Body, feet: Vec3) -> Result<bool> {
    let drop = Ray::new(feet + Vec3::y(), -Vec3::y(), 1.0 + STEP)?;
    let hit = collider.cast_ray(&drop, &Scene::of_bodies(&[*ship]))?;
    Ok(hit.is_some_and(|hit| hit.distance >= 1.0 - STEP))
}

/// How many of the 25 points around `local` have a floor. The nearest count for more.
fn floor_around(collider: &mut Collider, ship: &Body, local: Vec3) -> Result<u32> {
    let mut floor = 0;
    for (x, z) in (-2..=2_i32).flat_map(|x| (-2..=2_i32).map(move |z| (x, z))) {
        let feet = ship.pose.world_from_local(local + Vec3::new(x.into(), 0.0, z.into()));
        if has_floor(collider, ship, feet)? {
            floor += 3 - x.abs().max(z.abs()).unsigned_abs();
        }
    }
    Ok(floor)
}

/// The middle of the highest face in some of the ship's columns, and in the highest of all.
fn tops(ship: &Ship) -> Vec<Vec3> {
    let top = |Solid { min, max, .. }: &Solid| {
        Vec3::new(min.x.midpoint(max.x), max.y, min.z.midpoint(max.z))
    };
    let mut columns = BTreeMap::new();
    for solid in &ship.solids {
        let highest = columns.entry((solid.cell.x, solid.cell.z)).or_insert(top(solid));
        if solid.max.y > highest.y {
            *highest = top(solid);
        }
    }
    let summit = columns.values().position(|top| top.y == ship.plan.max.y);
    let stride = columns.len().div_ceil(MOST_COLUMNS);
    let is_tried = |index: usize| index.is_multiple_of(stride) || Some(index) == summit;
    columns
        .into_values()
        .enumerate()
        .filter(|&(index, _)| is_tried(index))
        .map(|(_, top)| top)
        .collect()
}

//! Rays and actors' boxes, at a ship.

use anyhow::Result;
use keel_contact::{Aabb, Body, Collider, Halt, MovingBox, Ray, RayHit, Scene, Sweep};
use keel_model::Vec3;
use keel_oracle::{Block, Placement};
use parry3d_f64::{bounding_volume, math::Vector, query};

use super::{
    Ship, parry,
    scenes::Dice,
    sweeps::{Answer, compare, wrong},
};
use crate::report::{Report, Row};

const PLAYER: Vec3 = Vec3::new(0.6, 1.8, 0.6);

pub(super) fn run(ship: &Ship, seed: u64, report: &mut Report) -> Result<()> {
    report.case("ray", |rounds| rays(Dice::new(ship, seed), rounds))?;
    report.case("box", |rounds| boxes(Dice::new(ship, seed), rounds))
}

/// A ray's answer, valued as a share of its reach.
struct Shot<T>(T, f64);

impl Answer for Shot<Result<Option<RayHit>, Halt>> {
    fn value(&self) -> f64 {
        self.0.map_or(f64::NAN, |hit| hit.map_or(1.0, |hit| hit.distance / self.1))
    }
}

impl Answer for Shot<Option<(f64, Vector)>> {
    fn value(&self) -> f64 {
        self.0.map_or(1.0, |(distance, _)| distance / self.1)
    }
}

/// From outside the ship, through a random point within its bounds.
fn rays(mut dice: Dice, rounds: u32) -> Result<Row> {
    let ship = dice.ship;
    let span = (ship.max - ship.min).norm();
    let reach = (2.0 * span).min(keel_contact::MAX_LENGTH);
    let inputs = dice.inputs(|dice| {
        let body = dice.roaming(80.0)?;
        let direction = (dice.level_direction() + Vec3::y() * dice.between(-1.0, 1.0)).normalize();
        Ok(Some((
            body,
            body.pose.world_from_local(dice.within()) - direction * (reach / 2.0),
            direction,
        )))
    })?;
    let ours = inputs
        .iter()
        .map(|&(body, origin, direction)| Ok(([body], Ray::new(origin, direction, reach)?)));
    let ours = ours.collect::<Result<Vec<_>>>()?;
    let theirs = Vec::from_iter(inputs.iter().map(|&(body, origin, direction)| {
        (parry::pose(&body.pose), query::Ray::new(parry::vector(origin), parry::vector(direction)))
    }));
    let mut collider = Collider::with_simd(ship.simd);
    Ok(compare(
        "ray",
        rounds,
        |input| Shot(collider.cast_ray(&ours[input].1, &Scene::of_bodies(&ours[input].0)), reach),
        |input| Shot(ship.peer.cast_ray(&theirs[input].0, &theirs[input].1, reach), reach),
        |input, shares| {
            let (body, origin, direction) = inputs[input];
            let hit = keel_oracle::cast_ray(
                ship.for_oracle(&body),
                origin.into(),
                direction.into(),
                reach,
            );
            let distance = hit.map_or(reach, |(distance, _)| distance);
            shares.map(|share| share.is_nan() || (share * reach - distance).abs() > 1e-6)
        },
    ))
}

/// A player who falls onto the ship with some speed sideways, from less than a step above it.
fn boxes(mut dice: Dice, rounds: u32) -> Result<Row> {
    let ship = dice.ship;
    let mut collider = Collider::with_simd(ship.simd);
    let inputs: Vec<([Body; 1], Aabb, Vec3)> = dice.inputs(|dice| {
        let bodies = [dice.roaming(80.0)?];
        let scene = Scene::of_bodies(&bodies);
        let player_at = |corner: Vec3| Aabb::new(corner, corner + PLAYER);
        let (start, fall) = (
            bodies[0].pose.world_from_local(dice.within()) + Vec3::y(),
            Vec3::y() * -(ship.height() + 1.0),
        );
        let Sweep::Blocked(landing) =
            collider.sweep_box(&MovingBox::new(player_at(start)?, fall)?, &scene)
        else {
            return Ok(None);
        };
        let player =
            player_at(start + fall * landing.fraction + Vec3::y() * dice.between(0.05, 0.5))?;
        let displacement = dice.level_direction() * 0.28 - Vec3::y() * 0.6;
        Ok(collider.box_overlaps(&player, &scene)?.is_empty().then_some((
            bodies,
            player,
            displacement,
        )))
    })?;
    let ours = inputs
        .iter()
        .map(|&(bodies, player, displacement)| Ok((bodies, MovingBox::new(player, displacement)?)));
    let ours = ours.collect::<Result<Vec<_>>>()?;
    let theirs = Vec::from_iter(inputs.iter().map(|([body], player, displacement)| {
        let player =
            bounding_volume::Aabb::new(parry::vector(player.min()), parry::vector(player.max()));
        (parry::pose(&body.pose), player, parry::vector(*displacement))
    }));
    Ok(compare(
        "box",
        rounds,
        |input| collider.sweep_box(&ours[input].1, &Scene::of_bodies(&ours[input].0)),
        |input| ship.peer.sweep_box(&theirs[input].0, &theirs[input].1, theirs[input].2),
        |input, fractions| {
            let ([body], player, displacement) = inputs[input];
            let blocks =
                [Block { cell: [0; 3], min: [0.0; 3], max: (player.max() - player.min()).into() }];
            let placement = Placement {
                translation: player.min().into(),
                step: displacement.into(),
                ..Placement::WORLD
            };
            wrong(
                keel_oracle::Body { blocks: &blocks, placement },
                ship.for_oracle(&body),
                fractions,
            )
        },
    ))
}

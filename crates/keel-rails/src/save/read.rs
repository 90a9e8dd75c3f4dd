//! Checking each kind of record. Nothing is allocated beyond a small multiple of its length.

use std::{collections::BTreeSet, time::Duration};

use keel_model::{Bytes, Uuid, Vec3};
use keel_voxel::{BlockPos, ChunkPos, Key};
use rkyv::{
    Archived, Portable, api::high::HighValidator, bytecheck::CheckBytes, rancor::Failure,
    string::ArchivedString,
};

use super::{
    DecodeError::{self, Malformed},
    record::*,
};
use crate::{
    Cart, Event, EventKind, MAX_CARS, MAX_FUEL, MAX_OVERHANG, MAX_PAYLOAD_BYTES, MAX_SPACING,
    Place, Rail, RailKind, Rules, Side,
    carts::Home,
    derailed::Loose,
    error::{in_range, in_world},
    track::{Cell, Passage},
    train::{Car, Train},
    units::{HALF, Length, Nanos, length, nanos_of},
};

/// Counters this high are damage, and would soon overflow.
const MAX_COUNT: u64 = 1 << 63;

pub fn clock(body: &[u8]) -> Result<(Nanos, u64, Vec<Event>), DecodeError> {
    let record: &ArchivedClockRecord = access(body)?;
    ensure(record.last_serial < MAX_COUNT, "the count of trains is too high")?;
    Ok((record.now.into(), record.last_serial.into(), events(&record.events)?))
}

pub fn kept(chunk: ChunkPos, body: &[u8]) -> Result<Vec<Event>, DecodeError> {
    let events = events(access(body)?)?;
    let own = |event: &Event| event.kind.block().map(BlockPos::chunk) == Some(chunk);
    ensure(events.iter().all(own), "an event is for another chunk")?;
    Ok(events)
}

pub fn track(chunk: ChunkPos, body: &[u8]) -> Result<Vec<(BlockPos, Cell)>, DecodeError> {
    let record: &ArchivedTrackRecord = access(body)?;
    let kinds = kinds(&record.names)?;
    let cells = record.rails.iter().map(|entry| {
        let pos = position(entry.pos)?;
        ensure(pos.chunk() == chunk, "a rail is in another chunk")?;
        let (kind, shape) = (pick(&kinds, entry.kind.into())?, pick(&SHAPES, entry.shape.into())?);
        let rail = Rail { kind, shape, powered: entry.powered };
        Ok((pos, Cell { rail, watched: entry.watched, solid: entry.solid }))
    });
    cells.collect()
}

pub fn cart(body: &[u8]) -> Result<Cart, DecodeError> {
    let record: &ArchivedCartRecord = access(body)?;
    ensure(record.payload.len() <= MAX_PAYLOAD_BYTES, "the payload is too long")?;
    let [position, facing, velocity] = [record.position, record.facing, record.velocity]
        .map(|vector| Vec3::from(vector.map(f64::from)));
    // A cart on the last rail can be a little beyond the border.
    in_world((position * (1.0 - 1e-7)).into())?;
    in_range("the length of a facing", facing.norm(), 0.999, 1.001)?;
    in_range("a speed", velocity.norm(), 0.0, 2.0 * Rules::MOST)?;
    let loose = Loose { place: Place { position, facing }, velocity, fuel: fuel(record.fuel)? };
    let uuid = |id: &Archived<Option<u128>>| id.as_ref().map(|&id| Uuid::from_u128(id.into()));
    Ok(Cart {
        cart_type: Key::new(&record.cart_type)?,
        payload: Bytes::copy_from_slice(&record.payload),
        sequence: record.sequence.into(),
        rider: uuid(&record.rider),
        carrier: uuid(&record.carrier),
        home: Home::Derailed(Box::new(loose)),
    })
}

/// A train without pieces, and the rails that it was on.
pub fn train(serial: u64, body: &[u8]) -> Result<(Train, Vec<Passage>), DecodeError> {
    let record: &ArchivedTrainRecord = access(body)?;
    ensure(serial < MAX_COUNT, "the train's number is too high")?;
    ensure((1..=MAX_CARS).contains(&record.cars.len()), "there are no cars, or too many")?;
    ensure((1..=1 << 17).contains(&record.passages.len()), "there are no rails, or too many")?;
    in_range("a speed", record.speed.into(), 0.0, 2.0 * Rules::MOST)?;
    in_range("a speed limit", record.speed_limit.into(), 0.0, Rules::MOST)?;
    ensure(!record.leaning || record.speed == 0.0, "the train is both stuck and moving")?;
    let passages: Vec<_> = record.passages.iter().map(passage).collect::<Result<_, _>>()?;
    let total = passages.iter().map(Passage::length).sum();
    let cars: Vec<_> =
        record.cars.iter().map(|entry| car(entry, total)).collect::<Result<_, _>>()?;
    let in_order = cars.array_windows().all(|[rear, front]| rear.at < front.at && rear.spacing > 0);
    ensure(in_order, "the cars are out of order")?;
    let distinct: BTreeSet<_> = cars.iter().map(|car| car.cart).collect();
    ensure(distinct.len() == cars.len(), "a cart is in the train twice")?;
    let train = Train {
        serial,
        cars: cars.into_iter().collect(),
        speed: record.speed.into(),
        speed_limit: record.speed_limit.into(),
        pace: pick(&PACES, record.pace.into())?,
        dormant: record.dormant,
        leaning: record.leaning,
        jolts: (record.jolt_tick.into(), record.jolts),
        ..Train::new(record.since.into())
    };
    Ok((train, passages))
}

fn passage(entry: &ArchivedPassageEntry) -> Result<Passage, DecodeError> {
    let (from, to) = (pick(&Side::ALL, entry.from.into())?, pick(&Side::ALL, entry.to.into())?);
    ensure(from != to && (-1..=1).contains(&entry.rise), "a rail has no such way through")?;
    Ok(Passage { pos: position(entry.pos)?, from, to, rise: entry.rise, cut: entry.cut })
}

fn car(entry: &ArchivedCarEntry, track_length: Length) -> Result<Car, DecodeError> {
    let [at, spacing, overhang] = [entry.at, entry.spacing, entry.overhang].map(Length::from);
    ensure((0..=track_length).contains(&at), "a car is beyond its rails")?;
    ensure((0..=length(MAX_SPACING)).contains(&spacing), "a spacing is out of range")?;
    ensure((HALF..=length(MAX_OVERHANG)).contains(&overhang), "an overhang is out of range")?;
    Ok(Car {
        spacing,
        overhang,
        fuel: fuel(entry.fuel)?,
        control: pick(&CONTROLS, entry.control.into())?,
        backwards: entry.backwards,
        inside: entry.inside.as_ref().map(|&pos| position(pos)).transpose()?,
        ..Car::new(Uuid::from_u128(entry.cart.into()), at, 1.0)
    })
}

fn events(record: &ArchivedEventsRecord) -> Result<Vec<Event>, DecodeError> {
    let kinds = kinds(&record.names)?;
    let events = record.events.iter().map(|entry| {
        let pos = position(entry.pos)?;
        let kind = match entry.what {
            ArchivedWhat::Entered { kind, powered } => {
                EventKind::Entered { pos, rail: pick(&kinds, kind.into())?, powered }
            }
            ArchivedWhat::Left => EventKind::Left { pos },
            ArchivedWhat::Missed { passes } => EventKind::Missed { pos, passes: passes.into() },
        };
        Ok(Event {
            time: Duration::from_nanos(entry.time.into()),
            cart: Uuid::from_u128(entry.cart.into()),
            kind,
        })
    });
    events.collect()
}

fn kinds(names: &[ArchivedString]) -> Result<Vec<RailKind>, DecodeError> {
    let own = [RailKind::Standard, RailKind::Powered, RailKind::Detector, RailKind::Activator];
    let custom = names.iter().map(|name| Ok(RailKind::Custom(Key::new(name)?)));
    own.into_iter().map(Ok).chain(custom).collect()
}

fn fuel(fuel: Archived<u64>) -> Result<Nanos, DecodeError> {
    ensure(fuel <= nanos_of(MAX_FUEL), "there is too much fuel").map(|()| fuel.into())
}

fn position(pos: [Archived<i32>; 3]) -> Result<BlockPos, DecodeError> {
    let pos = block(pos);
    in_world(pos.to_array().map(f64::from))?;
    Ok(pos)
}

fn pick<T: Clone>(table: &[T], code: u32) -> Result<T, DecodeError> {
    table.get(code as usize).cloned().ok_or(Malformed("a code stands for nothing"))
}

fn access<T: Portable + for<'a> CheckBytes<HighValidator<'a, Failure>>>(
    body: &[u8],
) -> Result<&T, DecodeError> {
    rkyv::access::<T, Failure>(body)
        .map_err(|_| Malformed("a list, text or flag is not valid in the archive"))
}

fn ensure(claim: bool, otherwise: &'static str) -> Result<(), DecodeError> {
    if claim { Ok(()) } else { Err(Malformed(otherwise)) }
}

//! Mods as the providers of inside shapes, on the server and on the client.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use keel_mod_api::{
    self as api, RefusalKind,
    wire::{Calls, PackedShape},
};
use keel_server::{
    inside::{
        Fault, HostSide, InsideShape, InvalidShape, Problem, ProviderId, Providers, Query,
        ReadRefused, Reader, Shapes, Space,
    },
    voxel::{Key, Registry, StateId},
};

use crate::{
    LoadError,
    convert::{ToMod, state_name},
    guest::{Callback, Guest, Missed},
    log::{Log, speaks},
    package::capability,
    refusals::position,
};

/// The index of a guest, and of a Part in its manifest.
pub(crate) type PartId = (usize, u32);

/// Which inside Part answers for what, resolved at load.
#[derive(Default)]
pub(crate) struct InsideParts {
    /// By provider id. The game may have providers of its own.
    providers: Vec<Option<PartId>>,
    pub listeners: foldhash::HashMap<StateId, Vec<PartId>>,
    diagnostics_logged: AtomicUsize,
}

impl InsideParts {
    pub fn register(
        guests: &[Guest],
        states_of: &dyn Fn(&str) -> Vec<StateId>,
        shapes: &mut Shapes,
    ) -> Result<Self, LoadError> {
        let mut parts = Self::default();
        for (index, guest) in guests.iter().enumerate() {
            for (part, inside) in (0..).zip(&guest.package.declared.manifest.insides) {
                let states = states_of(&inside.block);
                if states.is_empty() {
                    return Err(LoadError::UnknownBlock(
                        guest.package.name().into(),
                        inside.block.clone(),
                    ));
                }
                if let Some(shape) = inside.support.shape {
                    let provider = shapes.register(capability(shape), &states)?;
                    parts.providers.resize(provider.0.into(), None);
                    parts.providers.push(Some((index, part)));
                }
                for &state in states.iter().filter(|_| inside.support.listens) {
                    parts.listeners.entry(state).or_default().push((index, part));
                }
            }
        }
        Ok(parts)
    }

    fn part(&self, provider: ProviderId) -> Option<PartId> {
        *self.providers.get(usize::from(provider.0))?
    }

    pub fn rules(&self, guests: &[Guest]) -> Vec<(ProviderId, Key)> {
        let known =
            (0..).zip(&self.providers).filter_map(|(id, part)| Some((id, part.as_ref()?.0)));
        known.map(|(id, guest)| (ProviderId(id), guests[guest].package.rules())).collect()
    }

    /// Passes on what the sweep has newly found wrong, other than failures, which are logged already.
    pub fn log_diagnostics(&self, guests: &[Guest], shapes: &Shapes) {
        let all = shapes.diagnostics();
        for diagnostic in all.iter().skip(self.diagnostics_logged.swap(all.len(), Relaxed)) {
            if let Some((guest, part)) = self.part(diagnostic.provider)
                && !matches!(diagnostic.problem, Problem::Failed(_))
            {
                let block = &guests[guest].package.declared.manifest.insides[part as usize].block;
                guests[guest]
                    .log
                    .warn(&format!("the inside shape of {block}: {}", diagnostic.problem));
            }
        }
    }

    pub fn lend<'a>(
        &'a self,
        guests: &'a [Guest],
        registry: &'a dyn Registry,
    ) -> impl Providers + 'a {
        Lent { parts: self, guests, registry, numbers: Vec::new() }
    }
}

struct Lent<'a> {
    parts: &'a InsideParts,
    guests: &'a [Guest],
    registry: &'a dyn Registry,
    numbers: Vec<f64>,
}

impl Providers for Lent<'_> {
    fn shape(
        &mut self,
        provider: ProviderId,
        query: &Query,
        reader: &mut Reader,
    ) -> Result<InsideShape<'_>, Fault> {
        let Some((guest, part)) = self.parts.part(provider) else {
            return Ok(InsideShape::Default);
        };
        let (guest, query) = (&self.guests[guest], ask(query));
        let calls = &mut ShapeCalls { reader, registry: self.registry, log: &guest.log };
        let answer = guest.call(Callback::Shape(part), calls, |it, calls| {
            it.get_entity_inside_collision_shape(calls, part, query)
        });
        Ok(match answer {
            Err(Missed::Busy | Missed::Spent) | Ok(PackedShape::Default) => InsideShape::Default,
            Err(missed) => return Err(Fault::Broken(missed.to_string())),
            Ok(PackedShape::Empty) => InsideShape::Empty,
            Ok(PackedShape::FullBlock) => InsideShape::FullBlock,
            Ok(PackedShape::Boxes(numbers)) => {
                self.numbers = numbers;
                match self.numbers.as_chunks() {
                    // The sweep checks them.
                    (boxes, []) => InsideShape::Boxes(boxes),
                    (boxes, _) => return Err(InvalidShape::NoVolume(boxes.len()).into()),
                }
            }
        })
    }
}

#[inline]
fn ask(&Query { side, actor, space, segment, pos, .. }: &Query) -> api::ShapeQuery {
    api::ShapeQuery {
        side: if side == HostSide::Server { api::Side::Server } else { api::Side::Client },
        mover: api::Mover {
            handle: api::EntityRef { uuid: actor.id.into() },
            kind: actor.kind,
            width: actor.body.width(),
            height: actor.body.height(),
            fall_distance: actor.fall_distance,
            sneaking: actor.sneaking,
        },
        carried: space != Space::World,
        position: pos.to_mod(),
        start: segment.from().to_mod(),
        end: segment.to().to_mod(),
    }
}

struct ShapeCalls<'a, 'b> {
    reader: &'a mut Reader<'b>,
    registry: &'a dyn Registry,
    log: &'a Log,
}

impl Calls for ShapeCalls<'_, '_> {
    speaks!(log);

    fn nearby(&mut self, at: api::Position) -> api::Result<Option<api::NearbyBlock>> {
        let block = self.reader.block(position(at)?).map_err(|refused| match refused {
            ReadRefused::Unavailable(_) => api::Refusal::new(RefusalKind::NotReady, refused),
            ReadRefused::Exhausted => api::Refusal::new(RefusalKind::OverLimit, refused),
        })?;
        Ok(block.map(|block| api::NearbyBlock {
            state: state_name(self.registry, block.state),
            fluid_height: block.fluid.map(|fluid| fluid.height),
        }))
    }
}

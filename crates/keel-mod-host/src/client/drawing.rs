//! Draw Parts as a scene's block-entity renderer.

use std::sync::Arc;

use foldhash::HashMap;
use keel_draw::{BlockEntity, DrawCommand, DrawContext, DrawError, Paint, Redraw, Renderer};
use keel_mod_api::{self as api, draw};
use keel_server::{adapters::StateName, voxel::StateId};

use super::ClientMods;
use crate::{
    convert::{ToEngine, ToMod},
    guest::{Callback, Guest, Missed},
    log::Quiet,
    refusals::{invalid, key, short},
    shapes::PartId,
    shown,
};

struct ModRenderer<States> {
    guests: Arc<[Guest]>,
    /// By block name. The first mod that draws a block gets it.
    parts: HashMap<String, PartId>,
    state: States,
}

impl ClientMods {
    /// The mods' draw Parts, for a [`Scene`](keel_draw::Scene), if they have any. `state` finds a
    /// state by its canonical name, as the scene numbers them.
    pub fn renderer<States: Fn(&str) -> Option<StateId> + Send>(
        &self,
        state: States,
    ) -> Option<impl Renderer + use<States>> {
        let mut parts = HashMap::default();
        for (index, guest) in self.guests.iter().enumerate() {
            for (part, block) in (0..).zip(&guest.package.declared.manifest.drawn) {
                parts.entry(block.clone()).or_insert((index, part));
            }
        }
        (!parts.is_empty()).then(|| ModRenderer { guests: self.guests.clone(), parts, state })
    }
}

impl<States: Fn(&str) -> Option<StateId> + Send> Renderer for ModRenderer<States> {
    fn draws(&self, name: &str) -> bool {
        self.parts.contains_key(StateName::new(name).block())
    }

    fn draw(&mut self, cell: &BlockEntity, out: &mut DrawContext) -> Result<Redraw, DrawError> {
        let Some(&(guest, part)) = self.parts.get(StateName::new(&cell.name).block()) else {
            return Ok(Redraw::OnChange);
        };
        let (guest, callback) = (&self.guests[guest], Callback::Draw(part));
        let attachments =
            shown::decode(cell.payload.as_deref().unwrap_or_default()).filter_map(|(key, data)| {
                let mut kinds = guest.package.declared.attachments.iter();
                let kind = kinds.find(|kind| kind.key.as_str().as_bytes() == key)?;
                Some(api::ShownAttachment { name: kind.name.clone(), data: data.into() })
            });
        let (position, state, time) = (cell.pos.to_mod(), cell.name.to_string(), out.time());
        let cell = api::DrawnCell { position, state, attachments: attachments.collect(), time };
        let drawing = match guest
            .call(callback, &mut Quiet { log: &guest.log }, |it, calls| it.draw(calls, part, cell))
        {
            Ok(drawing) => drawing,
            Err(Missed::Spent | Missed::Busy) => return Ok(Redraw::EveryFrame),
            Err(missed) => return Err(DrawError::Renderer(missed.to_string())),
        };
        let recorded = drawing.and_then(|drawing| {
            for command in drawing.commands.into_iter().take(DrawContext::MAX_COMMANDS + 1) {
                out.push(self.command(command)?);
            }
            Ok(if drawing.redraw == draw::Redraw::OnChange {
                Redraw::OnChange
            } else {
                Redraw::EveryFrame
            })
        });
        recorded.map_err(|refusal| {
            guest.note_error(callback, &refusal);
            DrawError::Renderer(crate::log::one_line(&refusal.message, 256))
        })
    }
}

impl<States: Fn(&str) -> Option<StateId>> ModRenderer<States> {
    /// The scene checks the numbers.
    fn command(&self, command: draw::DrawCommand) -> api::Result<DrawCommand> {
        let point = |api::Vec3 { x, y, z }| [x as f32, y as f32, z as f32];
        Ok(match command {
            draw::DrawCommand::Transform(it) => DrawCommand::Transform {
                translation: point(it.translation),
                rotation: it.rotation.to_engine(),
                scale: it.scale as f32,
            },
            draw::DrawCommand::Cuboid(it) => DrawCommand::Box {
                min: point(it.bounds.min),
                max: point(it.bounds.max),
                paint: paint(it.paint)?,
            },
            draw::DrawCommand::Quad(it) => {
                let corners = <[_; 4]>::try_from(it.corners)
                    .map_err(|_| invalid("a quad has four corners"))?;
                let uvs = corners.map(|corner| [corner.u, corner.v]);
                DrawCommand::Quad {
                    corners: corners.map(|corner| point(corner.at)),
                    uvs,
                    paint: paint(it.paint)?,
                }
            }
            draw::DrawCommand::Block(name) => {
                let unknown = || invalid(format_args!("there is no block state {name:?}"));
                DrawCommand::Block((self.state)(short(&name)?).ok_or_else(unknown)?)
            }
        })
    }
}

fn paint(draw::Paint { texture, colour, glows }: draw::Paint) -> api::Result<Paint> {
    let draw::Colour { r, g, b, a } = colour;
    Ok(Paint { texture: texture.as_deref().map(key).transpose()?, colour: [r, g, b, a], glows })
}

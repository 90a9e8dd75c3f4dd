//! The callbacks of a client, whose scripts reach it as shown attachments.

use keel_mod_api::prelude::*;

use crate::{Puppet, reads, script::Context};

impl ClientPart for Puppet {
    fn tick(&mut self, host: &ClientHost, player: Entity) -> Result<Option<String>> {
        for structure in player.level.structures(host)? {
            for (cell, _) in structure.cells(host)?.iter() {
                let Some(script) = cell.attachments().get::<String>(host, "cue")? else { continue };
                let mut context = Context::at(cell, &player);
                context.who = Some(player.handle);
                let act = &mut |order: crate::script::Order| reads::act(host, order);
                return self.memory().play(&script, &mut context, act).map(Some);
            }
        }
        Ok(None)
    }
}

impl DrawPart for Puppet {
    fn draw(
        &mut self,
        host: &ClientHost,
        cell: &DrawnCell,
        out: &mut DrawContext,
    ) -> Result<Redraw> {
        let script = cell.attachment::<String>("sketch")?.unwrap_or_default();
        let names = Vec::from_iter(cell.attachments.iter().map(|it| &it.name));
        let given = self.memory().play(&script, &mut Context::new(&names), &mut |mut order| {
            let (words, paint) = (&mut order.words, Paint::rgb(200, 0, 0));
            match order.verb {
                "cuboids" => {
                    let (count, bounds) = (words.parse::<u32>()?, words.bounds()?);
                    (0..count).for_each(|_| out.cuboid(bounds, paint.clone()));
                }
                "transform" => {
                    let Pose { translation, rotation, .. } = words.pose()?;
                    out.transform(translation, rotation, words.parse()?);
                }
                "model" => out.block(&words.text()),
                _ => return reads::act(host, order),
            }
            Ok(String::new())
        })?;
        if !given.is_empty() {
            host.log(&given);
        }
        Ok(Redraw::OnChange)
    }
}

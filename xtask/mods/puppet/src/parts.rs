//! The callbacks of the server, and the inside shapes of both sides.

use keel_mod_api::{prelude::*, wire::Calls};

use crate::{Puppet, reads, script::Context, words::Words, writes};

impl Puppet {
    fn cue(&self, host: &mut ServerHost, cue: &str, context: Context) -> Result<String> {
        self.memory().cue(cue, context, &mut |order| writes::act(host, order))
    }
}

/// It needs no script, so it counts on after a failure or a restart.
pub struct Counter;

impl StructureCellPart for Counter {
    fn support(&self) -> CellSupport {
        CellSupport { ticks: true, ..CellSupport::CARRIED }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        let count = block.attachments().get::<String>(host, "count")?;
        let count: u64 = count.map_or(Ok(0), |it| Words::of(&it).parse())?;
        block.attachments().set(host, "count", &(count + 1).to_string())
    }
}

/// It turns as its property `turns` says.
pub struct Vane;

impl StructureCellPart for Vane {
    fn support(&self) -> CellSupport {
        CellSupport::CARRIED
    }

    fn turn(&self, state: &str, _: CubeTurn) -> Turned {
        match (Block { state: state.into(), handle: None }).property("turns") {
            Some("not") => Turned::Unchanged,
            Some("south") => Turned::Into("puppet:vane[facing=south,turns=south]".into()),
            Some("never") => Turned::Refused,
            _ => Turned::LikeVanilla,
        }
    }
}

impl StructureCellPart for Puppet {
    fn support(&self) -> CellSupport {
        let (ticks, usable, fluid_capacity, energy_capacity) = (true, true, 1000, 500);
        CellSupport { transfers: true, ticks, usable, slots: 2, fluid_capacity, energy_capacity }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        self.cue(host, "tick", Context::at(block, &block)).map(drop)
    }

    fn used(&mut self, host: &mut ServerHost, block: BlockRef, player: EntityRef) -> Result<()> {
        let mut context = Context::at(block, &block);
        context.who = Some(player);
        self.cue(host, "used", context).map(drop)
    }
}

impl StructureMotionPart for Puppet {
    fn step(&mut self, host: &mut ServerHost, cell: StructureCellRef) -> Result<Option<Step>> {
        let answer = self.cue(host, "step", Context::at(cell, &cell))?;
        (!answer.is_empty()).then(|| Words::of(&answer).step()).transpose()
    }
}

/// It takes power in from around it, and sends it out to a bridge two blocks above.
impl BridgePart for Puppet {
    fn cross(&mut self, host: &mut ServerHost, cell: StructureCellRef, it: Crossing) -> Result<u8> {
        let answer = self.cue(host, "bridge", Context::at(cell, &(it.outside, it.inside)))?;
        if let Some(other) = it.level.block(host, it.position.moved(0, 2, 0))? {
            other.handle.ok_or("it is no bridge")?.feed_bridge(host, it.inside)?;
        }
        if answer.is_empty() { Ok(it.outside) } else { Words::of(&answer).parse() }
    }
}

impl ReviewPart for Puppet {
    fn review_assembly(&mut self, host: &mut ServerHost, proposal: Proposal) -> Result<Verdict> {
        let event = (proposal.blocks.len(), proposal.player.map(|it| u128::from(it.uuid)));
        let reason = self.cue(host, "review", Context::new(&event))?;
        Ok(if reason.is_empty() { Verdict::Approve } else { Verdict::Veto(reason) })
    }
}

impl LifecyclePart for Puppet {
    fn happened(
        &mut self,
        host: &mut ServerHost,
        structure: StructureRef,
        event: LifecycleEvent,
    ) -> Result<()> {
        let event = format_args!("{event:?} {}", reads::handle(structure));
        let mut context = Context::new(&event);
        context.this = Some(Holder::Structure(structure));
        self.cue(host, "life", context).map(drop)
    }
}

pub struct Inside {
    pub puppet: Puppet,
    pub listens: bool,
}

/// Lets a shape make the calls that it must be refused.
struct Prying<'a, 'b>(&'a InsideView<'b>);

impl Host for Prying<'_, '_> {
    fn call<T>(&self, call: impl FnOnce(&mut dyn Calls) -> T) -> T {
        self.0.call(call)
    }
}

/// `empty`, `full`, or boxes, each a count and two corners.
fn shape(answer: &str) -> Result<InsideShape> {
    let (mut words, mut boxes) = (Words::of(answer), Vec::new());
    Ok(match answer {
        "" => InsideShape::Default,
        "empty" => InsideShape::Empty,
        "full" => InsideShape::FullBlock,
        _ => loop {
            let count = words.parse()?;
            boxes.extend(std::iter::repeat_n(words.bounds()?, count));
            if words.is_empty() {
                break InsideShape::Boxes(boxes);
            }
        },
    })
}

impl InsidePart for Inside {
    fn support(&self) -> InsideSupport {
        let shape = ShapeCapability { max_boxes: 256, max_coordinate: 16.0 };
        InsideSupport { shape: Some(shape), listens: self.listens }
    }

    fn get_entity_inside_collision_shape(
        &mut self,
        view: &InsideView,
        query: ShapeQuery,
    ) -> InsideShape {
        // A client has no cues, so the floor can choose the shape for both sides.
        match view.block(query.position.moved(0, -1, 0)).ok().flatten().map(|it| it.state) {
            Some(floor) if floor == "minecraft:gold_block" => {
                return InsideShape::Boxes(vec![Aabb::new([0.0, 0.0, 0.75], [1.0; 3])]);
            }
            Some(floor) if floor == "minecraft:iron_block" => return InsideShape::Empty,
            _ => {}
        }
        let answer = self.puppet.memory().cue("shape", Context::new(&query), &mut |mut order| {
            if order.verb != "nearby" {
                return reads::act(&Prying(view), order);
            }
            Ok(view.block(order.words.position()?)?.map_or("air".into(), |it| it.state))
        });
        answer.and_then(|it| shape(&it)).expect("the script is sound")
    }

    fn entity_inside(&mut self, host: &mut ServerHost, contact: InsideContact) -> Result<()> {
        let mut context = Context::new(&contact);
        context.who = Some(contact.entity);
        self.puppet.cue(host, "inside", context).map(drop)
    }
}

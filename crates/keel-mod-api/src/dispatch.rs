//! Hands each callback of the catalog to its Part. Both targets run this same code.

use crate::{
    ClientHost, InsideView, Mod, Registrar, Result, ServerHost,
    draw::DrawContext,
    registrar::{BlockParts, Parts},
    wire::*,
};

/// One instance of a mod.
pub struct Dispatcher {
    source: Mod,
    parts: Parts,
    most_boxes: usize,
}

impl Dispatcher {
    /// It has no Parts until it is asked to register.
    pub fn new(source: Mod) -> Self {
        Self { source, parts: Parts::default(), most_boxes: 0 }
    }

    fn block(&mut self, part: u32) -> &mut BlockParts {
        &mut self.parts.blocks[part as usize]
    }
}

fn registered<T>(part: &mut Option<T>) -> &mut T {
    part.as_mut().expect("the game calls only the Parts in the manifest")
}

fn server(calls: &mut dyn Calls) -> ServerHost<'_> {
    ServerHost((calls as &mut dyn Calls).into())
}

fn client(calls: &mut dyn Calls) -> ClientHost<'_> {
    ClientHost((calls as &mut dyn Calls).into())
}

impl Callbacks for Dispatcher {
    fn register(&mut self, _: &mut dyn Calls, offer: Offer) -> Result<Manifest> {
        self.most_boxes = offer.shapes.max_boxes as usize;
        let mut registrar = Registrar::new(self.source.name, offer);
        (self.source.register)(&mut registrar)?;
        self.parts = registrar.parts;
        Ok(registrar.manifest)
    }

    fn turn_state(
        &mut self,
        _: &mut dyn Calls,
        part: u32,
        state: String,
        turn: CubeTurn,
    ) -> Turned {
        registered(&mut self.block(part).cell).turn(&state, turn)
    }

    #[inline]
    fn tick(&mut self, calls: &mut dyn Calls, part: u32, block: BlockRef) -> Result<()> {
        registered(&mut self.block(part).cell).tick(&mut server(calls), block)
    }

    fn used(
        &mut self,
        calls: &mut dyn Calls,
        part: u32,
        block: BlockRef,
        player: EntityRef,
    ) -> Result<()> {
        registered(&mut self.block(part).cell).used(&mut server(calls), block, player)
    }

    #[inline]
    fn desired_step(
        &mut self,
        calls: &mut dyn Calls,
        part: u32,
        cell: StructureCellRef,
    ) -> Result<Option<Step>> {
        registered(&mut self.block(part).motion).step(&mut server(calls), cell)
    }

    fn cross_bridge(
        &mut self,
        calls: &mut dyn Calls,
        part: u32,
        cell: StructureCellRef,
        crossing: Crossing,
    ) -> Result<u8> {
        registered(&mut self.block(part).bridge).cross(&mut server(calls), cell, crossing)
    }

    fn review_assembly(&mut self, calls: &mut dyn Calls, proposal: Proposal) -> Result<Verdict> {
        registered(&mut self.parts.review).review_assembly(&mut server(calls), proposal)
    }

    fn lifecycle(
        &mut self,
        calls: &mut dyn Calls,
        structure: StructureRef,
        event: LifecycleEvent,
    ) -> Result<()> {
        registered(&mut self.parts.lifecycle).happened(&mut server(calls), structure, event)
    }

    fn command(&mut self, calls: &mut dyn Calls, part: u32, words: Vec<String>) -> Result<String> {
        self.parts.commands[part as usize].run(&mut server(calls), &words)
    }

    fn get_entity_inside_collision_shape(
        &mut self,
        calls: &mut dyn Calls,
        part: u32,
        query: ShapeQuery,
    ) -> PackedShape {
        let view = InsideView((calls as &mut dyn Calls).into());
        let part = &mut self.parts.insides[part as usize];
        part.get_entity_inside_collision_shape(&view, query).pack(self.most_boxes)
    }

    fn entity_inside(
        &mut self,
        calls: &mut dyn Calls,
        part: u32,
        contact: InsideContact,
    ) -> Result<()> {
        self.parts.insides[part as usize].entity_inside(&mut server(calls), contact)
    }

    fn next_direction(
        &mut self,
        _: &mut dyn Calls,
        part: u32,
        approach: Approach,
    ) -> Option<Direction> {
        self.parts.rails[part as usize].next_direction(&approach)
    }

    fn on_rail(
        &mut self,
        calls: &mut dyn Calls,
        part: u32,
        passage: Passage,
        event: RailEvent,
    ) -> Result<()> {
        let (part, host) = (&mut self.parts.rails[part as usize], &mut server(calls));
        match event {
            RailEvent::Entered(powered) => part.entered(host, passage, powered),
            RailEvent::Left => part.left(host, passage),
            RailEvent::Missed(passes) => part.missed(host, passage, passes),
        }
    }

    fn draw(&mut self, calls: &mut dyn Calls, part: u32, cell: DrawnCell) -> Result<Drawing> {
        let mut out = DrawContext::default();
        let redraw = self.parts.drawn[part as usize].draw(&client(calls), &cell, &mut out)?;
        out.0.truncate(DrawContext::MAX_COMMANDS + 1);
        Ok(Drawing { commands: out.0, redraw })
    }

    fn client_tick(&mut self, calls: &mut dyn Calls, player: Entity) -> Result<Option<String>> {
        registered(&mut self.parts.client).tick(&client(calls), player)
    }
}

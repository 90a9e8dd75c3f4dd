//! How a mod says what it adds.

use crate::{
    BridgePart, ClientPart, CommandPart, DrawPart, InsidePart, LifecyclePart, Offer, Result,
    ReviewPart, StructureCellPart, StructureMotionPart,
    rails::{CartType, RailPart},
    wire::{AttachmentSpec, BlockSpec, CartSpec, InsideSpec, Manifest, Property, RailSpec},
};

/// A mod, as [`export_mod!`](crate::export_mod) defines it.
#[derive(Clone, Copy, Debug)]
pub struct Mod {
    /// Its namespace: up to 64 of `a-z`, `0-9`, `_`, `-` and `.`.
    pub name: &'static str,
    /// Called when it is loaded, and again after each failure. It must register the same each time.
    pub register: fn(&mut Registrar) -> Result<()>,
}

/// Collects a mod's blocks, attachments and Parts. The game checks them when `register` returns,
/// and loads all of the mod or none.
pub struct Registrar {
    offer: Offer,
    pub(crate) manifest: Manifest,
    pub(crate) parts: Parts,
}

/// Each list is in the order of its counterpart in the manifest.
#[derive(Default)]
pub(crate) struct Parts {
    pub blocks: Vec<BlockParts>,
    pub insides: Vec<Box<dyn InsidePart>>,
    pub drawn: Vec<Box<dyn DrawPart>>,
    pub commands: Vec<Box<dyn CommandPart>>,
    pub rails: Vec<Box<dyn RailPart>>,
    pub review: Option<Box<dyn ReviewPart>>,
    pub lifecycle: Option<Box<dyn LifecyclePart>>,
    pub client: Option<Box<dyn ClientPart>>,
}

#[derive(Default)]
pub(crate) struct BlockParts {
    pub cell: Option<Box<dyn StructureCellPart>>,
    pub motion: Option<Box<dyn StructureMotionPart>>,
    pub bridge: Option<Box<dyn BridgePart>>,
}

impl Registrar {
    pub(crate) fn new(name: &str, offer: Offer) -> Self {
        let manifest = Manifest { name: name.into(), ..Manifest::default() };
        Self { offer, manifest, parts: Parts::default() }
    }

    /// What the game offers, and which side this is.
    pub fn offer(&self) -> &Offer {
        &self.offer
    }

    /// Asks for a capability, such as [`terrain::CAPABILITY`](crate::terrain::CAPABILITY). A game
    /// that does not have it refuses the mod, and names it.
    pub fn require(&mut self, capability: &str) {
        self.manifest.capabilities.push(capability.into());
    }

    /// Adds the block `MOD:name`, a solid cube. With no Part, it boards and does nothing.
    pub fn block(&mut self, name: &str) -> BlockBuilder<'_> {
        let spec =
            self.manifest.blocks.push_mut(BlockSpec { name: name.into(), ..Default::default() });
        BlockBuilder { spec, parts: self.parts.blocks.push_mut(BlockParts::default()) }
    }

    /// Adds a name under which the mod keeps [`Attachments`](crate::Attachments).
    pub fn attachment(&mut self, name: &str) -> AttachmentBuilder<'_> {
        let spec = AttachmentSpec { name: name.into(), ..AttachmentSpec::default() };
        AttachmentBuilder(self.manifest.attachments.push_mut(spec))
    }

    /// Gives an inside Part to every state of a block, such as `minecraft:cobweb`. Any number of
    /// Parts may listen to a block, but only one may choose its shape.
    pub fn inside(&mut self, block: &str, part: impl InsidePart + 'static) {
        self.manifest.insides.push(InsideSpec { block: block.into(), support: part.support() });
        self.parts.insides.push(Box::new(part));
    }

    /// Gives a draw Part to every state of a block, such as `airship:helm`.
    pub fn draw(&mut self, block: &str, part: impl DrawPart + 'static) {
        self.manifest.drawn.push(block.into());
        self.parts.drawn.push(Box::new(part));
    }

    /// Adds the operator's command `MOD:name`.
    pub fn command(&mut self, name: &str, part: impl CommandPart + 'static) {
        self.manifest.commands.push(name.into());
        self.parts.commands.push(Box::new(part));
    }

    /// Adds the cart type `MOD:name`, whose item has the same name.
    pub fn cart_type(&mut self, name: &str, kind: CartType) {
        self.manifest.carts.push(CartSpec { name: name.into(), kind });
    }

    /// Adds the rail `MOD:name`. The name must end in `_rail`.
    pub fn rail(&mut self, name: &str, part: impl RailPart + 'static) {
        self.manifest.rails.push(RailSpec { name: name.into(), behaviour: part.behaviour() });
        self.parts.rails.push(Box::new(part));
    }

    /// Sets the mod's one review Part.
    pub fn review(&mut self, part: impl ReviewPart + 'static) {
        self.manifest.reviews = true;
        self.manifest.review_fails_closed = part.fails_closed();
        self.parts.review = Some(Box::new(part));
    }

    /// Sets the mod's one lifecycle Part.
    pub fn lifecycle(&mut self, part: impl LifecyclePart + 'static) {
        self.manifest.lifecycle = true;
        self.parts.lifecycle = Some(Box::new(part));
    }

    /// Sets the mod's one client Part.
    pub fn client(&mut self, part: impl ClientPart + 'static) {
        self.manifest.client = true;
        self.parts.client = Some(Box::new(part));
    }
}

/// Gives a new block its properties and Parts.
pub struct BlockBuilder<'a> {
    spec: &'a mut BlockSpec,
    parts: &'a mut BlockParts,
}

impl BlockBuilder<'_> {
    /// Adds a property. A state that leaves it out has the first value.
    pub fn property(self, name: &str, values: &[&str]) -> Self {
        let values = values.iter().map(|&value| value.into()).collect();
        self.spec.properties.push(Property { name: name.into(), values });
        self
    }

    /// Says what the block does.
    pub fn cell(self, part: impl StructureCellPart + 'static) -> Self {
        self.spec.cell = Some(part.support());
        self.parts.cell = Some(Box::new(part));
        self
    }

    /// Has the block steer the structures that carry it.
    pub fn motion(self, part: impl StructureMotionPart + 'static) -> Self {
        self.spec.motion = true;
        self.parts.motion = Some(Box::new(part));
        self
    }

    /// Makes the block a redstone bridge.
    pub fn bridge(self, part: impl BridgePart + 'static) -> Self {
        self.spec.bridge = true;
        self.parts.bridge = Some(Box::new(part));
        self
    }
}

/// Says more of a new attachment.
pub struct AttachmentBuilder<'a>(&'a mut AttachmentSpec);

impl AttachmentBuilder<'_> {
    /// While the mod is absent, a structure that has it is kept in quarantine, and a block that has
    /// it cannot board. Otherwise it is carried along untouched.
    pub fn required(self) -> Self {
        self.0.required = true;
        self
    }

    /// Clients are sent it, on the cells of structures.
    pub fn shown(self) -> Self {
        self.0.shown = true;
        self
    }
}

//! A mod's callbacks.

#![allow(unused_variables, reason = "the defaults name their arguments for the documentation")]

use crate::{
    BlockRef, CellSupport, ClientHost, Crossing, CubeTurn, DrawnCell, Entity, EntityRef,
    InsideContact, InsideShape, InsideSupport, InsideView, LifecycleEvent, Proposal, Result,
    ServerHost, ShapeCapability, ShapeQuery, Step, StructureCellRef, StructureRef, Turned, Verdict,
    draw::{DrawContext, Redraw},
};

/// What one of the mod's blocks does, aboard and ashore.
pub trait StructureCellPart: Send {
    /// What the block can do. It is asked once, at registration.
    fn support(&self) -> CellSupport;

    /// What a state becomes when its structure is set down turned. It is asked for every state
    /// and turn when the mod is loaded.
    fn turn(&self, state: &str, turn: CubeTurn) -> Turned {
        Turned::LikeVanilla
    }

    /// One tick, if it [ticks](CellSupport::ticks). A paused structure has none.
    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        Ok(())
    }

    /// A player uses it, if it is [usable](CellSupport::usable). The callback has that player's
    /// permissions, and the player is shown its error.
    fn used(&mut self, host: &mut ServerHost, block: BlockRef, player: EntityRef) -> Result<()> {
        Ok(())
    }
}

impl CellSupport {
    /// It may board, and does nothing else.
    pub const CARRIED: Self = Self {
        transfers: true,
        ticks: false,
        usable: false,
        slots: 0,
        fluid_capacity: 0,
        energy_capacity: 0,
    };
}

/// As a Part, it is a block that only stores things.
impl StructureCellPart for CellSupport {
    fn support(&self) -> CellSupport {
        *self
    }
}

/// Steers the structures that carry one of the mod's blocks.
pub trait StructureMotionPart: Send {
    /// The step that `cell` wants of its structure in this tick, if any.
    ///
    /// It is asked before each tick in which nothing else drives the structure, for each such cell
    /// in position order until one gives a step. A step over the limits rolls the callback back.
    fn step(&mut self, host: &mut ServerHost, cell: StructureCellRef) -> Result<Option<Step>>;
}

/// Lets redstone cross between a structure and its level, through one of the mod's blocks.
pub trait BridgePart: Send {
    /// The power that the bridge is to give aboard, from 0 to 15. It is asked in each tick. To send
    /// power out, [feed](BlockRef::feed_bridge) a bridge of the level.
    fn cross(
        &mut self,
        host: &mut ServerHost,
        cell: StructureCellRef,
        crossing: Crossing,
    ) -> Result<u8>;
}

/// Judges assemblies, other than the mod's own.
pub trait ReviewPart: Send {
    /// Whether all assemblies are to be refused until a restart, once this Part has failed. That suits
    /// one that protects land. It is asked once, at registration.
    fn fails_closed(&self) -> bool {
        false
    }

    /// Sees an assembly that has passed its checks. What this writes is undone if the assembly is
    /// refused, and the assembly is refused if this changes its blocks or gives an error.
    fn review_assembly(&mut self, host: &mut ServerHost, proposal: Proposal) -> Result<Verdict>;
}

/// Follows the lives of all structures.
pub trait LifecyclePart: Send {
    /// Hears of each event, in order, at the start or the end of a later or the same tick. By then
    /// the structure may have changed again.
    fn happened(
        &mut self,
        host: &mut ServerHost,
        structure: StructureRef,
        event: LifecycleEvent,
    ) -> Result<()>;
}

/// A command for the server's operator.
pub trait CommandPart: Send {
    /// Acts on the words after the command's name, and gives the answer to show.
    fn run(&mut self, host: &mut ServerHost, words: &[String]) -> Result<String>;
}

/// What it means to be inside a kind of block, in a level or on a structure.
pub trait InsidePart: Send {
    /// Which of the two callbacks it has. It is asked once, at registration.
    fn support(&self) -> InsideSupport;

    /// The part of the block that counts, for the game's own effects and for `entity_inside`. It is
    /// asked while the entity moves. An invalid shape is rejected whole, in favour of the default.
    fn get_entity_inside_collision_shape(
        &mut self,
        view: &InsideView,
        query: ShapeQuery,
    ) -> InsideShape {
        InsideShape::Default
    }

    /// Hears of each contact, in order, after all entities have moved.
    fn entity_inside(&mut self, host: &mut ServerHost, contact: InsideContact) -> Result<()> {
        Ok(())
    }
}

impl ShapeCapability {
    /// So many boxes, none of which leaves its block.
    pub const fn boxes(max_boxes: u32) -> Self {
        Self { max_boxes, max_coordinate: 1.0 }
    }
}

/// Draws on top of a kind of block's model, on the client.
pub trait DrawPart: Send {
    /// Records the cell's drawing. It may depend on nothing but `cell`, so `host` only logs.
    fn draw(
        &mut self,
        host: &ClientHost,
        cell: &DrawnCell,
        out: &mut DrawContext,
    ) -> Result<Redraw>;
}

/// Runs on the client, once in each of its ticks.
pub trait ClientPart: Send {
    /// Gives a line of up to 256 bytes to show on the screen until the next tick, if any.
    fn tick(&mut self, host: &ClientHost, player: Entity) -> Result<Option<String>>;
}

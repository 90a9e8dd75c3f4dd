//! What can be asked of levels, structures, blocks and entities.

use std::fmt;

use crate::{
    Assembly, Attachments, Block, BlockRef, Cells, Energy, Entity, EntityRef, Holder, Host, Items,
    LevelRef, Motion, Pose, Position, Refusal, RefusalKind, Result, Selection, ServerHost, Space,
    Step, StructureCellRef, StructureRef, Tank, Uuid, Vec3,
};

impl LevelRef {
    /// The level with a name such as `minecraft:overworld`.
    pub fn named(host: &impl Host, name: &str) -> Result<Self> {
        host.call(|calls| calls.level_named(name))
    }

    /// Its name.
    pub fn name(self, host: &impl Host) -> Result<String> {
        host.call(|calls| calls.level_name(self))
    }

    /// Its structures that are in memory, in UUID order.
    pub fn structures(self, host: &impl Host) -> Result<Vec<StructureRef>> {
        host.call(|calls| calls.structures(self))
    }

    /// Its structure in memory that an operator means by `text`: a UUID, or a generation, which is
    /// the number that the sandbox's console shows.
    pub fn structure_named(self, host: &impl Host, text: &str) -> Result<StructureRef> {
        let is_meant = |it: &StructureRef| {
            text.parse() == Ok(it.generation) || text.eq_ignore_ascii_case(&it.uuid.to_string())
        };
        let unknown =
            || Refusal::new(RefusalKind::Stale, format_args!("there is no structure {text:?}"));
        self.structures(host)?.into_iter().find(is_meant).ok_or_else(unknown)
    }

    /// Its block at a position: see [`Space::block`].
    pub fn block(self, host: &impl Host, position: Position) -> Result<Option<Block>> {
        Space::Level(self).block(host, position)
    }

    /// Makes a structure of blocks, with all that they hold. Every other mod's
    /// [`ReviewPart`](crate::ReviewPart) may veto it.
    pub fn assemble(
        self,
        host: &mut ServerHost,
        assembly: impl Into<Assembly>,
    ) -> Result<StructureRef> {
        host.call(|calls| calls.assemble(self, &assembly.into()))
    }
}

impl From<Selection> for Assembly {
    fn from(selection: Selection) -> Self {
        Self { selection, origin: None, pivot: None }
    }
}

impl StructureRef {
    /// Where it is, and how it last moved.
    pub fn motion(self, host: &impl Host) -> Result<Motion> {
        host.call(|calls| calls.structure_motion(self))
    }

    /// All its cells, in one crossing.
    pub fn cells(self, host: &impl Host) -> Result<Cells> {
        Ok(Cells { structure: self, packed: host.call(|calls| calls.structure_cells(self))? })
    }

    /// Its cell at a local position: see [`Space::block`].
    pub fn block(self, host: &impl Host, position: Position) -> Result<Option<Block>> {
        Space::Structure(self).block(host, position)
    }

    /// The entities that it carries, in UUID order.
    pub fn riders(self, host: &impl Host) -> Result<Vec<Entity>> {
        host.call(|calls| calls.riders(self))
    }

    /// The next step towards its nearest grid pose, or `None` if it is at one.
    pub fn docking_step(self, host: &impl Host) -> Result<Option<Step>> {
        host.call(|calls| calls.docking_step(self))
    }

    /// What the mod keeps on the structure as a whole. It ends with the structure.
    pub fn attachments(self) -> Attachments {
        Attachments(Holder::Structure(self))
    }

    /// Asks it to take a step in the next tick, in place of any earlier request.
    pub fn drive(self, host: &mut ServerHost, step: Step) -> Result<()> {
        host.call(|calls| calls.drive(self, step))
    }

    /// Puts its blocks back in the level. It must be at a grid pose, with nothing in their way.
    pub fn disassemble(self, host: &mut ServerHost) -> Result<()> {
        host.call(|calls| calls.disassemble(self))
    }

    /// Ends it, and drops its blocks and all that they hold.
    pub fn destroy(self, host: &mut ServerHost) -> Result<()> {
        host.call(|calls| calls.destroy(self))
    }

    /// Sends it and its riders to another place or level, if there is room.
    pub fn transfer(self, host: &mut ServerHost, level: LevelRef, pose: Pose) -> Result<()> {
        host.call(|calls| calls.transfer(self, level, pose))
    }

    /// Adds a cell at an empty local position. The state is named as in a command, such as
    /// `oak_log[axis=x]`.
    pub fn place(
        self,
        host: &mut ServerHost,
        position: Position,
        state: &str,
    ) -> Result<StructureCellRef> {
        host.call(|calls| calls.place(self, position, state))
    }
}

impl Space {
    /// What is at a position, with `None` for air. A chunk that is not loaded is refused. On a
    /// client, reading a level needs the [terrain grant](crate::terrain).
    pub fn block(self, host: &impl Host, position: Position) -> Result<Option<Block>> {
        host.call(|calls| calls.block_at(self, position))
    }

    /// The redstone power that reaches a position, from 0 to 15.
    pub fn power(self, host: &impl Host, position: Position) -> Result<u8> {
        host.call(|calls| calls.power_at(self, position))
    }
}

impl Block {
    /// Its state without the properties, such as `minecraft:oak_log`.
    pub fn name(&self) -> &str {
        self.state.split('[').next().unwrap_or_default()
    }

    /// The value of one of its properties.
    pub fn property(&self, name: &str) -> Option<&str> {
        let (_, properties) = self.state.strip_suffix(']')?.split_once('[')?;
        properties.split(',').find_map(|property| property.strip_prefix(name)?.strip_prefix('='))
    }
}

impl StructureCellRef {
    /// Breaks it, and drops its items. A structure ends with its last cell.
    pub fn mine(self, host: &mut ServerHost) -> Result<()> {
        host.call(|calls| calls.mine(self))
    }
}

impl From<StructureCellRef> for BlockRef {
    fn from(cell: StructureCellRef) -> Self {
        Self::Carried(cell)
    }
}

impl BlockRef {
    /// The grid that it is in.
    pub fn space(self) -> Space {
        match self {
            Self::Carried(cell) => Space::Structure(cell.structure),
            Self::Placed(block) => Space::Level(block.level),
        }
    }

    /// Where it is in that grid.
    pub fn position(self) -> Position {
        match self {
            Self::Carried(cell) => cell.position,
            Self::Placed(block) => block.position,
        }
    }
}

/// A cell is a block, so both handles have these.
macro_rules! block_methods {
    ($($handle:ty),*) => {$(
        impl $handle {
            /// The block as it is now.
            pub fn read(self, host: &impl Host) -> Result<Block> {
                let handle = BlockRef::from(self);
                let block = handle.space().block(host, handle.position())?;
                let stale = || Refusal::new(RefusalKind::Stale, "the block is gone");
                block.filter(|block| block.handle == Some(handle)).ok_or_else(stale)
            }

            /// Its level, and where its centre is in that level now.
            pub fn centre(self, host: &impl Host) -> Result<(LevelRef, Vec3)> {
                match BlockRef::from(self) {
                    BlockRef::Placed(block) => Ok((block.level, block.position.centre())),
                    BlockRef::Carried(cell) => {
                        let Motion { level, pose, .. } = cell.structure.motion(host)?;
                        Ok((level, pose.level_from_local(cell.position.centre())))
                    }
                }
            }

            /// Sets one of its properties, which it must have.
            pub fn set_property(self, host: &mut ServerHost, name: &str, value: &str) -> Result<()> {
                host.call(|calls| calls.set_property(self.into(), name, value))
            }

            /// Has a bridge, such as `keel:bridge`, give this power until it is fed again.
            pub fn feed_bridge(self, host: &mut ServerHost, power: u8) -> Result<()> {
                host.call(|calls| calls.feed_bridge(self.into(), power))
            }

            /// What the mod keeps on it. That goes aboard and ashore with the block.
            pub fn attachments(self) -> Attachments {
                Attachments(Holder::Block(self.into()))
            }

            /// Its item slots.
            pub fn items(self) -> Items {
                Items(Holder::Block(self.into()))
            }

            /// Its fluid.
            pub fn fluid(self) -> Tank {
                Tank(Holder::Block(self.into()))
            }

            /// Its energy.
            pub fn energy(self) -> Energy {
                Energy(Holder::Block(self.into()))
            }
        }
    )*};
}

block_methods!(BlockRef, StructureCellRef);

impl EntityRef {
    /// The entity as it is now.
    pub fn read(self, host: &impl Host) -> Result<Entity> {
        host.call(|calls| calls.entity_now(self))
    }

    /// A player's inventory.
    pub fn items(self) -> Items {
        Items(Holder::Entity(self))
    }

    /// Shows a player up to 256 bytes of text, once the callback's writes stand.
    pub fn tell(self, host: &mut ServerHost, text: &str) -> Result<()> {
        host.call(|calls| calls.tell(self, text))
    }

    /// Adds up to 4 blocks a tick to its velocity, once the callback's writes stand.
    pub fn push(self, host: &mut ServerHost, velocity: Vec3) -> Result<()> {
        host.call(|calls| calls.push(self, velocity))
    }
}

impl From<u128> for Uuid {
    fn from(bits: u128) -> Self {
        Self { high: (bits >> 64) as u64, low: bits as u64 }
    }
}

impl From<Uuid> for u128 {
    fn from(Uuid { high, low }: Uuid) -> Self {
        Self::from(high) << 64 | Self::from(low)
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = format!("{:032x}", u128::from(*self));
        write!(f, "{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
    }
}

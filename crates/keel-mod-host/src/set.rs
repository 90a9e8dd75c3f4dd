//! What a game's mods add to its content. None of it calls a mod.

use std::sync::Arc;

use foldhash::HashMap;
use keel_server::{
    adapters::{
        Abilities, Adapter, Adapters, Block as Placed, RotationRefusal, Signal, StateName,
        StateRotation, View,
    },
    model::{Bytes, CellRef},
    rails,
    voxel::{CubeRotation, Direction, Key, Registry, StateId},
};

use crate::{
    LoadError, Package,
    package::{Block, Turning},
    shown,
};

/// The mods of one game, in the order in which they are called. The default has none, and clones
/// share all.
#[derive(Clone, Debug, Default)]
pub struct ModSet(Arc<Contents>);

#[derive(Debug, Default)]
struct Contents {
    packages: Vec<Package>,
    /// The indices of the package and of the block in it.
    blocks: HashMap<String, (usize, usize)>,
}

impl ModSet {
    /// Checks that the mods do not clash.
    pub fn new(packages: impl IntoIterator<Item = Package>) -> Result<Self, LoadError> {
        let packages = Vec::from_iter(packages);
        let (mut blocks, mut shapes) = (HashMap::default(), HashMap::default());
        for (index, package) in packages.iter().enumerate() {
            let name = package.name();
            if packages[..index].iter().any(|earlier| earlier.name() == name) {
                return Err(LoadError::SameName(name.into()));
            }
            let own = package.declared.blocks.iter().enumerate();
            blocks.extend(own.map(|(part, block)| (block.name.clone(), (index, part))));
            for inside in
                package.declared.manifest.insides.iter().filter(|it| it.support.shape.is_some())
            {
                if let Some(first) = shapes.insert(&inside.block, name) {
                    return Err(LoadError::ShapeTaken(
                        first.into(),
                        name.into(),
                        inside.block.clone(),
                    ));
                }
            }
        }
        Ok(Self(Arc::new(Contents { packages, blocks })))
    }

    /// The mods.
    pub fn packages(&self) -> &[Package] {
        &self.0.packages
    }

    /// The canonical name of every state that they add. The game's registry must have them all.
    pub fn states(&self) -> impl Iterator<Item = &str> {
        self.blocks().flat_map(|block| &block.states).map(String::as_str)
    }

    /// The state that `text` describes, with defaults for the properties that it leaves out, if
    /// that is one of a mod's.
    pub fn complete(&self, text: &str) -> Option<&str> {
        let given = StateName::new(text);
        self.block(given.block())?.complete(given)
    }

    /// Whether the block with this name has Parts. In the world it then needs
    /// [`BlockData`](keel_server::BlockData), for its handle.
    pub fn is_block_entity(&self, block: &str) -> bool {
        self.block(block).is_some_and(Block::has_parts)
    }

    /// Registers the mods' blocks and attachments.
    pub fn register_adapters(&self, adapters: &mut Adapters) {
        self.blocks()
            .for_each(|block| adapters.register(&block.name, ModAdapter(block.abilities())));
        let attachments = self.packages().iter().flat_map(|it| &it.declared.attachments);
        attachments.for_each(|attachment| adapters.register_attachment(attachment.key.clone()));
    }

    /// Registers the mods' cart types and rails, other than any whose key the game has taken. The
    /// states of a rail's block are the game's to make.
    pub fn register_rails(&self, catalog: &mut rails::Catalog) {
        for declared in self.packages().iter().map(|package| &package.declared) {
            declared.carts.iter().for_each(|(key, it)| _ = catalog.add_cart_type(key.clone(), *it));
            declared.rails.iter().for_each(|(key, it)| _ = catalog.add_rail(key.clone(), *it));
        }
    }

    /// Turns a state as its mod declared. `vanilla` turns all others.
    pub fn rotate(
        &self,
        state: StateId,
        rotation: CubeRotation,
        registry: &dyn Registry,
        vanilla: &dyn StateRotation,
    ) -> Result<StateId, RotationRefusal> {
        let name = registry.name(state).ok_or(RotationRefusal::Unnamed(state))?;
        let block = self.block(StateName::new(&name).block());
        let Some((block, index)) = block.and_then(|block| Some((block, block.index(&name)?)))
        else {
            return vanilla.rotate(state, rotation, registry);
        };
        let turned = match block.turning(index, rotation) {
            Turning::Refused => None,
            Turning::Into(index) => registry.state(&block.states[usize::from(index)]),
            Turning::LikeVanilla => Some(vanilla.rotate(state, rotation, registry)?)
                .filter(|&it| registry.name(it).is_some_and(|name| block.index(&name).is_some())),
        };
        turned.ok_or_else(|| RotationRefusal::Declined { state: name.into() })
    }

    /// The cell's shown attachments, for [`Source::shown`](keel_tracking::Source::shown).
    pub fn shown(&self, cell: CellRef) -> Option<Bytes> {
        let kinds = || self.packages().iter().flat_map(|it| &it.declared.attachments);
        let is_shown = |key: &Key| kinds().any(|kind| kind.shown && kind.key == *key);
        shown::encode(cell.attachments.iter().filter(|attachment| is_shown(&attachment.key)))
    }

    fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.packages().iter().flat_map(|package| &package.declared.blocks)
    }

    pub(crate) fn block(&self, name: &str) -> Option<&Block> {
        let &(package, part) = self.0.blocks.get(name)?;
        Some(&self.0.packages[package].declared.blocks[part])
    }
}

/// The mod's callbacks need the whole server, so they run between ticks and not from here.
struct ModAdapter(Abilities);

impl Adapter for ModAdapter {
    fn abilities(&self, _: StateName) -> Abilities {
        self.0
    }

    fn signal(&self, view: View, block: Placed, _: Direction) -> Signal {
        Signal::fed(view, block)
    }
}

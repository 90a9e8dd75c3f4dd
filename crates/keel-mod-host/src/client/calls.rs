//! The catalog's reads, as a client answers them.

use keel_mod_api::{
    self as api, RefusalKind, Result,
    terrain::{ReadError, ReadResult, RegionQuery, Stamp},
    wire::Calls,
};
use keel_server::{CarrierId, Refusal, voxel::Key};
use keel_terrain::Reader;
use keel_tracking::Replica;

use super::ClientWorld;
use crate::{
    convert::{self, ToEngine, ToMod},
    guest::Guest,
    log::speaks,
    refusals::{position, refused},
    shown, terrain,
};

pub(super) struct ClientCalls<'a> {
    pub world: &'a dyn ClientWorld,
    pub guest: &'a Guest,
    pub reader: &'a mut Reader,
    pub player: api::Entity,
    pub dimensions: &'a [Key],
}

fn handle(replica: &Replica) -> api::StructureRef {
    CarrierId { uuid: replica.identity().uuid, generation: replica.identity().generation }.to_mod()
}

fn unknown(what: &str) -> api::Refusal {
    api::Refusal::new(RefusalKind::Unavailable, format_args!("a client does not know {what}"))
}

impl<'a> ClientCalls<'a> {
    fn replica(&self, structure: api::StructureRef) -> Result<&'a Replica> {
        let found = self.world.replicas().into_iter().find(|it| handle(it) == structure);
        found.ok_or_else(|| refused(Refusal::StaleCarrier))
    }

    fn check_level(&self, level: api::LevelRef) -> Result<()> {
        (level == self.player.level).then_some(()).ok_or_else(|| unknown("other levels"))
    }

    fn reader(&mut self) -> Result<&mut Reader, ReadError> {
        self.guest.package.reads_terrain().then_some(&mut *self.reader).ok_or(ReadError::Denied)
    }
}

impl Calls for ClientCalls<'_> {
    speaks!(guest.log);

    /// About that of finding a carrier among a few hundred.
    fn take_cost(&mut self) -> u64 {
        2000
    }

    fn level_named(&mut self, name: &str) -> Result<api::LevelRef> {
        let is_own = self.level_name(self.player.level)? == name;
        is_own.then_some(self.player.level).ok_or_else(|| unknown("other levels"))
    }

    fn level_name(&mut self, level: api::LevelRef) -> Result<String> {
        self.dimensions
            .get(level.index as usize)
            .map(Key::to_string)
            .ok_or_else(|| unknown("that level"))
    }

    fn structures(&mut self, level: api::LevelRef) -> Result<Vec<api::StructureRef>> {
        self.check_level(level)?;
        let mut structures = Vec::from_iter(self.world.replicas().into_iter().map(handle));
        structures.sort();
        Ok(structures)
    }

    fn structure_motion(&mut self, structure: api::StructureRef) -> Result<api::Motion> {
        let pose = self.replica(structure)?.pose().to_mod();
        Ok(api::Motion {
            level: self.player.level,
            pose,
            taken: api::Step::default(),
            end: api::StepEnd::Still,
        })
    }

    fn structure_cells(&mut self, structure: api::StructureRef) -> Result<api::wire::PackedCells> {
        let replica = self.replica(structure)?;
        Ok(convert::cells(replica.cell_count(), replica.cells(), self.world.registry()))
    }

    fn entity_now(&mut self, entity: api::EntityRef) -> Result<api::Entity> {
        (entity == self.player.handle)
            .then_some(self.player)
            .ok_or_else(|| unknown("other entities"))
    }

    fn block_at(&mut self, space: api::Space, at: api::Position) -> Result<Option<api::Block>> {
        let (pos, registry) = (position(at)?, self.world.registry());
        match space {
            api::Space::Structure(it) => {
                Ok(self.replica(it)?.cell(pos).map(|cell| convert::carried(it, cell, registry)))
            }
            api::Space::Level(level) => {
                self.check_level(level)?;
                self.reader()?;
                let state = self.world.terrain().source.state(pos, 0).map_err(refused)?;
                let block =
                    || api::Block { state: convert::state_name(registry, state), handle: None };
                Ok((!registry.is_air(state)).then(block))
            }
        }
    }

    fn attachment(&mut self, holder: api::Holder, name: &str) -> Result<Option<Vec<u8>>> {
        let kinds = &self.guest.package.declared.attachments;
        let kind = kinds.iter().find(|kind| kind.shown && kind.name == name);
        let (api::Holder::Block(api::BlockRef::Carried(handle)), Some(kind)) = (holder, kind)
        else {
            return Err(unknown("any attachments but the shown ones of cells"));
        };
        let id = handle.to_engine();
        let cell =
            self.replica(handle.structure)?.cell(id.pos).filter(|cell| cell.epoch == id.epoch);
        let payload = cell.ok_or_else(|| refused(Refusal::StaleBlock(id.pos)))?.payload;
        let mut shown = shown::decode(payload.map_or(&[], |payload| payload));
        Ok(shown.find(|(key, _)| *key == kind.key.as_str().as_bytes()).map(|(_, data)| data.into()))
    }

    fn read_region(
        &mut self,
        query: RegionQuery,
        after: Option<Stamp>,
    ) -> Result<ReadResult, ReadError> {
        terrain::read_region(self.reader()?, query, after)
    }

    fn find_blocks(
        &mut self,
        names: &[String],
        range: f32,
        limit: u32,
    ) -> Result<Vec<api::Position>, ReadError> {
        terrain::find_blocks(self.reader()?, names, range, limit)
    }
}

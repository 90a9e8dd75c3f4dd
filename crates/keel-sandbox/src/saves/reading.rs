//! Reads the true copy of a holder: its file, or the journal's image.

use std::{collections::BTreeSet, sync::Arc};

use keel_model::{Bytes, Uuid};
use keel_server::World;
use keel_store::{Disk, Holder, Loaded, Store};
use keel_voxel::{ChunkPos, Key};

use super::{
    Saves,
    entity_records::{EntityRecord, PlayerRecord, SavedPlayer},
    files::{self, WORLD_FILE},
    records::{self, ChunkRecord, WorldRecord},
    writer::Writer,
};
use crate::{Catalog, Error, Options, Sandbox, file_name, world::Chunk};

impl Saves {
    /// Whether the disk holds a world, which then must have a store.
    pub fn exist(disk: &dyn Disk) -> Result<bool, Error> {
        if files::read(disk, WORLD_FILE)?.is_some() {
            return Ok(true);
        }
        match saved_holders(disk)?.is_empty() {
            true => Ok(false),
            false => Err(Error::damaged(WORLD_FILE, "it is missing")),
        }
    }

    /// Registers the world's states, and refuses a store that is older than the world.
    pub fn open(
        disk: Arc<dyn Disk>,
        options: &Options,
        store: &Store,
        catalog: &mut Catalog,
    ) -> Result<Self, Error> {
        let (world_stamp, image) = files::read(&*disk, WORLD_FILE)?.unzip();
        let world_stamp = world_stamp.unwrap_or_default();
        if world_stamp > store.sequence() {
            return Err(Error::RolledBack { world: world_stamp, store: store.sequence() });
        }
        if let Some(image) = image {
            let record = records::decode::<WorldRecord>(&image);
            for name in record.map_err(|cause| Error::damaged(WORLD_FILE, cause))?.added_states {
                catalog.register(&name).map_err(|cause| Error::damaged(WORLD_FILE, cause))?;
            }
        }
        let writer = Writer::new(disk.clone(), options.threads);
        Ok(Self {
            writer: writer.map_err(|error| Error::io("the writer's thread", &error))?,
            disk,
            due: BTreeSet::new(),
            unsynced: Default::default(),
            world_stamp,
            durable_states: catalog.added().len(),
        })
    }
}

fn saved_holders(disk: &dyn Disk) -> Result<BTreeSet<Holder>, Error> {
    let names = disk.list().map_err(|error| Error::io("the world's folder", &error))?;
    Ok(names.iter().filter_map(|name| files::holder_of(name)).collect())
}

impl Sandbox {
    /// Every holder that has a file or an image.
    pub(crate) fn saved_holders(&self) -> Result<BTreeSet<Holder>, Error> {
        let mut holders = saved_holders(&*self.saves.disk)?;
        holders.extend(self.server.store().journal().map(|(holder, _)| holder.clone()));
        Ok(holders)
    }

    pub(crate) fn read_player(&mut self, uuid: Uuid) -> Result<Option<SavedPlayer>, Error> {
        let Some((file, image)) = self.read_image(&Holder::Player(uuid))? else { return Ok(None) };
        let player = records::decode(&image).and_then(|it| PlayerRecord::open(it, uuid));
        player.map(Some).map_err(|cause| Error::damaged(&file, cause))
    }

    /// Entities stay in memory for as long as the world is open. A damaged file is left as it is.
    pub(crate) fn read_all_entities(&mut self) -> Result<(), Error> {
        for home in
            self.saved_holders()?.into_iter().filter(|it| matches!(it, Holder::Entities { .. }))
        {
            match self.read_home(&home) {
                Err(
                    damage @ (Error::Damaged { .. }
                    | Error::Store(keel_store::Error::DamagedImage(_))),
                ) => {
                    let read = self.game.homes.remove(&home).unwrap_or_default().members;
                    read.into_iter().for_each(|id| _ = self.game.take(id));
                    self.game.lost_homes.insert(home, damage);
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn read_home(&mut self, home: &Holder) -> Result<(), Error> {
        let Some((file, image)) = self.read_image(home)? else { return Ok(()) };
        let records = records::decode::<Vec<EntityRecord>>(&image);
        for record in records.map_err(|cause| Error::damaged(&file, cause))? {
            let (dimension, entity) = record.open(home).map_err(|it| Error::damaged(&file, it))?;
            if self.game.entity(entity.actor.id).is_some() {
                return Err(Error::damaged(&file, "it holds an entity that is also elsewhere"));
            }
            self.bring_back(&dimension, entity).map_err(|it| Error::damaged(&file, it))?;
        }
        self.game.homes.entry(home.clone()).or_default().unsaved =
            self.server.store().has_image(home);
        Ok(())
    }

    pub(crate) fn read_chunk(&mut self, key: &Key, pos: ChunkPos) -> Result<Option<Chunk>, Error> {
        let holder = Holder::Chunk { dimension: key.clone(), pos };
        let Some((file, image)) = self.read_image(&holder)? else { return Ok(None) };
        let record: ChunkRecord =
            records::decode(&image).map_err(|it| Error::damaged(&file, it))?;
        let states = self.register(&record.palette).map_err(|error| match error {
            Error::Build(cause) => Error::damaged(&file, cause),
            other => other,
        })?;
        let chunk = record.open(pos, &self.game.dimension(key)?.heights(), &states);
        chunk.map(Some).map_err(|cause| Error::damaged(&file, cause))
    }

    /// With a name for where it came from.
    fn read_image(&mut self, holder: &Holder) -> Result<Option<(String, Bytes)>, Error> {
        let Some(file) = file_name(holder) else { return Ok(None) };
        let (stamp, image) = files::read(&*self.saves.disk, &file)?.unzip();
        Ok(match self.game.protocol.load(self.server.store_mut(), holder, stamp)? {
            Loaded::File => image.map(|image| (file, image)),
            Loaded::Journal { image, .. } => {
                Some((format!("the journal's image of {file}"), image))
            }
        })
    }
}

//! Handing stale sections out as jobs, and taking their meshes back in any order.

use std::sync::Arc;

use keel_model::Vec3;
use keel_voxel::SectionPos;

use super::Scene;
use crate::{
    Body, Mesh, MeshJob,
    cells::Cells,
    mesh::{Ticket, neighbours},
};

pub(super) struct Section {
    pub cells: Arc<Cells>,
    /// Its record in the buffer of sections.
    pub data: Option<u32>,
    /// A job up to this serial is no newer than its mesh, or was of cells and resources now gone.
    superseded: u64,
}

impl Section {
    pub fn new(serial: u64) -> Self {
        Self { cells: Arc::new(Cells::new()), data: None, superseded: serial }
    }
}

impl Scene {
    /// Up to `limit` stale sections, those nearest to a world point first. Each is handed out once
    /// for each time that it goes stale, so run every job, and install its mesh.
    pub fn take_jobs(&mut self, near: Vec3, limit: usize) -> Vec<MeshJob> {
        if limit == 0 {
            return Vec::new();
        }
        let distance = |(body, at): (Body, SectionPos)| {
            let middle = Vec3::from(at.origin().to_array().map(|value| f64::from(value) + 8.0));
            let pose = match body {
                Body::Terrain => None,
                Body::Moving(uuid) => self.pose(uuid, f64::INFINITY),
            };
            (pose.map_or(middle, |pose| pose.world_from_local(middle)) - near).norm_squared()
        };
        let mut nearest =
            Vec::from_iter(self.stale.iter().map(|&key| (distance(key).to_bits(), key)));
        if limit < nearest.len() {
            nearest.select_nth_unstable(limit);
            nearest.truncate(limit);
        }
        nearest.sort_unstable();
        nearest.into_iter().map(|(_, (body, section))| self.job(body, section)).collect()
    }

    /// Puts the mesh from one of this scene's jobs into the buffers. It is dropped, and the answer
    /// is false, if its section has since left, been reloaded or got a newer mesh.
    pub fn install(&mut self, mesh: &Mesh) -> bool {
        let Ticket { body, section: at, serial } = mesh.ticket;
        let section = self.sections.get_mut(&(body, at)).filter(|it| it.superseded < serial);
        let Some(section) = section else { return false };
        section.superseded = serial;
        self.geometry.set_mesh(body, at, &mut section.data, mesh);
        true
    }

    /// Meshes every stale section on this thread, and tells how many there were.
    pub fn mesh_now(&mut self) -> usize {
        let (count, mut mesh) = (self.stale.len(), Mesh::default());
        while let Some(&(body, section)) = self.stale.first() {
            self.job(body, section).run_into(&mut mesh);
            self.install(&mesh);
        }
        count
    }

    fn job(&mut self, body: Body, section: SectionPos) -> MeshJob {
        self.stale.remove(&(body, section));
        self.serial += 1;
        let around =
            neighbours(section).map(|at| Some(self.sections.get(&(body, at))?.cells.clone()));
        MeshJob { ticket: Ticket { body, section, serial: self.serial }, level: self.level, around }
    }
}

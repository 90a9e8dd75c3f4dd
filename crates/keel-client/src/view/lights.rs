//! Runs the sandbox's lighting on a thread, and feeds the light texture from it.

use std::{collections::HashMap, io, thread};

use crossbeam_channel::{Receiver, Sender, TryRecvError, unbounded};
use keel_draw::{LightTexel, LightWindow, WorldLight};
use keel_model::Vec3;
use keel_sandbox::light::{ChunkLight, Lighting, Optics};
use keel_voxel::{BlockPos, ChunkPos, SectionPos};

const HEIGHT_SECTIONS: u8 = 8;

pub(crate) enum Change {
    Set(Vec<(BlockPos, Optics)>),
    Remove(ChunkPos),
    /// The sender is dropped once no light is stale.
    Settle(Sender<()>),
}

type Lit = (ChunkPos, Option<ChunkLight>);

pub(crate) struct Lights {
    texture: WorldLight,
    /// The section at the texture's middle height.
    middle: i32,
    chunks: HashMap<ChunkPos, ChunkLight>,
    changes: Sender<Change>,
    results: Receiver<Lit>,
}

impl Lights {
    pub fn new(radius_chunks: u8) -> io::Result<Self> {
        let ((changes, inbox), (outbox, results)) = (unbounded(), unbounded());
        thread::Builder::new().name("light".into()).spawn(move || serve(&inbox, &outbox))?;
        let side = radius_chunks.saturating_add(1).saturating_mul(2);
        let texture = WorldLight::new([side, HEIGHT_SECTIONS, side]);
        Ok(Self { texture, middle: 0, chunks: HashMap::new(), changes, results })
    }

    pub fn size(&self) -> [u32; 3] {
        self.texture.size()
    }

    pub fn window(&self, camera: Vec3) -> LightWindow {
        self.texture.window(camera)
    }

    pub(super) fn send(&self, change: Change) {
        // The thread ends only after this sender has gone.
        _ = self.changes.send(change);
    }

    pub(super) fn settle(&self) {
        let (token, dropped) = unbounded();
        self.send(Change::Settle(token));
        _ = dropped.recv();
    }

    /// Takes the light that is ready, and has the texture's changes uploaded.
    pub fn refresh(&mut self, centre: Vec3, upload: impl FnMut([u32; 3], &[LightTexel])) {
        let reach = i32::from(HEIGHT_SECTIONS);
        for (chunk, light) in self.results.try_iter() {
            if self.chunks.get(&chunk) != light.as_ref() {
                let heights = self.middle - reach..=self.middle + reach;
                heights.for_each(|y| self.texture.invalidate(SectionPos::new(chunk.x, y, chunk.z)));
                self.chunks.remove(&chunk);
                self.chunks.extend(light.map(|light| (chunk, light)));
            }
        }
        self.middle = centre.y as i32 >> 4;
        let read = |section: SectionPos, texels: &mut [LightTexel; SectionPos::VOLUME]| {
            let Some(light) = self.chunks.get(&section.chunk()) else { return };
            for (index, texel) in (0..).zip(texels) {
                let level = light.level(section.block(index));
                *texel = level.map_or(LightTexel::SOLID, |it| LightTexel::open(it.sky, it.block));
            }
        };
        self.texture.update(centre, read, upload);
    }
}

/// Changes go first, so that a burst of them is lit once.
fn serve(inbox: &Receiver<Change>, outbox: &Sender<Lit>) -> Option<()> {
    let (mut lighting, mut waiting) = (Lighting::default(), Vec::new());
    loop {
        let change = match inbox.try_recv() {
            Ok(change) => change,
            Err(TryRecvError::Empty) if let Some(chunk) = lighting.take_stale() => {
                outbox.send((chunk, Some(lighting.compute(chunk)))).ok()?;
                continue;
            }
            Err(_) => {
                waiting.clear();
                inbox.recv().ok()?
            }
        };
        match change {
            Change::Set(blocks) => lighting.set(blocks),
            Change::Remove(chunk) => {
                lighting.remove(chunk);
                outbox.send((chunk, None)).ok()?;
            }
            Change::Settle(token) => waiting.push(token),
        }
    }
}

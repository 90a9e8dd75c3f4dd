//! A client that says whatever it is told to.

use keel_sandbox::net::wire::{self, Call, Update};
use keel_server::{Claim, Course};
use keel_voxel::StateId;

use crate::harbour::*;

pub struct Raw {
    pub id: ClientId,
    pub inner: tracking::Client,
    pub updates: Vec<Update>,
    strides: u64,
}

impl Raw {
    /// It has agreed on terms, and has not said hello.
    pub fn connect(harbour: &mut Harbour) -> Self {
        let config =
            tracking::ClientConfig { features: [wire::feature()].into(), ..Default::default() };
        let (id, inner) = (harbour.hub.connect(Trust::Guest), tracking::Client::new(config));
        let mut raw =
            Self { id: id.unwrap(), inner: inner.unwrap(), updates: Vec::new(), strides: 0 };
        raw.run(harbour, 3);
        raw
    }

    pub fn join(harbour: &mut Harbour, spawn: Vec3) -> Self {
        harbour.hub.options.spawn = Some(spawn);
        let mut raw = Self::connect(harbour);
        raw.call(&Call::Hello { name: "Mallory".into(), secret: secret("Mallory") });
        // It is silent for long enough that the server puts it on its feet.
        raw.run(harbour, 30);
        raw.stride(Controls::default(), harbour.footing(raw.id));
        raw.run(harbour, 2);
        raw
    }

    pub fn call(&mut self, call: &Call) {
        self.inner.post(&wire::encode(call)).unwrap();
    }

    /// Claims to end at `end`, with every carrier at its latest pose.
    pub fn stride(&mut self, controls: Controls, end: Footing) {
        let seen = self.inner.carriers().map(|it| (it.identity().uuid, it.pose_tick())).collect();
        self.claim(Claim { controls, seen, end });
    }

    pub fn claim(&mut self, claim: Claim) {
        self.strides += 1;
        let corrections = self.courses().count() as u64;
        self.call(&Call::Stride { number: self.strides, corrections, claim });
    }

    pub fn courses(&self) -> impl Iterator<Item = &Course> {
        self.updates.iter().filter_map(|update| match update {
            Update::Course { course, .. } => Some(&**course),
            _ => None,
        })
    }

    pub fn run(&mut self, harbour: &mut Harbour, ticks: usize) {
        for _ in 0..ticks {
            self.inner.tick().iter().for_each(|it| _ = harbour.hub.receive(self.id, it));
            for (_, message) in harbour.step().messages.iter().filter(|(id, _)| *id == self.id) {
                for event in self.inner.receive(message, |_| Some(StateId(1))).unwrap() {
                    let tracking::Event::Post(post) = event else { continue };
                    let mut post = &post[..];
                    while !post.is_empty() {
                        self.updates.push(Update::take(&mut post).unwrap());
                    }
                }
            }
        }
    }
}

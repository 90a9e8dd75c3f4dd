//! A change to this snapshot is a change to the wire format: raise `PROTOCOL_VERSION`, and update
//! docs/wire.md.

use std::fmt::Write;

use keel_tracking::{
    Config, Record,
    model::{Uuid, Vec3},
    rig::Conditions,
    voxel::{BlockPos, Registry},
};

use crate::{forge, scene::*};

fn hex(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" ")
}

fn exchange(scene: &mut Scene, title: &str, ticks: u32, is_lost: bool) -> String {
    let mut text = format!("# {title}\n");
    for _ in 0..ticks {
        for message in scene.seat(ANN).client.tick() {
            writeln!(text, "client: {}", hex(&message)).unwrap();
            scene.rig.tracker.receive(ANN, &message).unwrap();
        }
        for (_, message) in scene.rig.tracker.tick(&scene.game) {
            writeln!(text, "server: {}", hex(&message)).unwrap();
            if !is_lost {
                scene.seat(ANN).client.receive(&message, |name| Blocks.state(name)).unwrap();
            }
        }
    }
    text
}

#[test]
fn a_session() {
    let scene = &mut Scene::new(Config::default()).showing_payloads();
    scene.join(ANN, Conditions::default());
    let mut text = exchange(scene, "offer and answer", 1, false);
    let sign = (BlockPos::new(1, 2, 0), block(2).with_payload("hi"));
    scene.add(carrier(SHIP, at(10.0), row(3).chain([sign])));
    text += &exchange(scene, "a carrier enters", 1, false);
    for title in ["it starts to move", "it moves steadily"] {
        scene.sail(SHIP, 0.5, 2.0);
        text += &exchange(scene, title, 1, false);
    }
    text += &exchange(scene, "it rests", 4, false);
    let (old, new) = (BlockPos::new(0, 0, 0), BlockPos::new(-1, 0, 0));
    scene.edit(SHIP, old).remove(old).unwrap();
    scene.edit(SHIP, new).place(new, block(3), CAPS, &Blocks).unwrap();
    scene.sail(SHIP, 1.0, 0.0);
    text += &exchange(scene, "a cell is placed and one is mined while it moves", 1, false);
    scene.change(SHIP).set_pose(at(100.0)).unwrap();
    text += &exchange(scene, "it is teleported, and the message is lost", 1, true);
    text += &exchange(scene, "a probe, a request, and the message again", 11, false);
    let (dimension, position) = (sea(), Vec3::zeros());
    let rider = Record { kind: 3, carrier: Some(SHIP), dimension, position, data: "me".into() };
    scene.rig.tracker.set_record(Uuid::from_u128(2), rider).unwrap();
    scene.seat(ANN).client.post(b"up").unwrap();
    text += &exchange(scene, "a post from the client, and a rider", 1, false);
    scene.assert_equal(ANN, SHIP);
    scene.rig.tracker.post(ANN, b"down").unwrap();
    scene.remove(SHIP);
    text += &exchange(scene, "a post to the client, and the carrier is removed", 1, false);
    insta::assert_snapshot!(text);
}

#[test]
fn a_snapshot_body() {
    let mut scene = Scene::with_ship(Config::default()).showing_payloads();
    let pos = BlockPos::new(-1, 1, 0);
    scene.edit(SHIP, pos).place(pos, block(2).with_payload("hi"), CAPS, &Blocks).unwrap();
    scene.tick();
    scene.rig.tracker.receive(ANN, &forge::message(1, &[13])).unwrap();
    let (_, message) = scene.rig.tracker.tick(&scene.game).remove(0);
    let body = (0..message.len() - 4).find_map(|start| {
        let is_segment = message[start] == 7 && usize::from(message[start + 1]) < message.len();
        let body = miniz_oxide::inflate::decompress_to_vec(&message[start + 2..]).ok();
        body.filter(|_| is_segment)
    });
    insta::assert_snapshot!(hex(&body.unwrap()));
}

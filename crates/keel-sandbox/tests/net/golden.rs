//! The bytes of each message. Changing one needs a new number in `wire::feature`.

use std::fmt::{Debug, Write};

use keel_sandbox::net::wire::{self, Update};

use crate::{harbour::*, targets};

fn listing<T: Debug + serde::Serialize>(messages: &[T]) -> String {
    let mut text = String::new();
    for message in messages {
        let description = format!("{message:?}");
        let words = description.split(|it: char| !it.is_alphabetic());
        let words = Vec::from_iter(words.filter(|it| !it.is_empty()).take(3));
        text += if words[0] == "Request" { words[2] } else { words[0] };
        for line in wire::encode(message).chunks(24) {
            text += "\n ";
            line.iter().for_each(|byte| write!(text, " {byte:02x}").unwrap());
        }
        text += "\n";
    }
    text
}

#[test]
fn calls() {
    insta::assert_snapshot!(listing(&targets::calls()));
}

#[test]
fn updates() {
    let updates = [targets::updates(), vec![Update::Goodbye("bye".into())]].concat();
    let records = listing(&[targets::sketch()]) + &listing(&[targets::cart_sketch()]);
    insta::assert_snapshot!(listing(&updates) + &records);
}

#[test]
fn a_player_s_uuid_is_the_start_of_a_sha_256() {
    assert_eq!(Secret([7; 32]).player().simple().to_string(), "80d0fcd5694f234ea5caa4af3414fe5c");
}

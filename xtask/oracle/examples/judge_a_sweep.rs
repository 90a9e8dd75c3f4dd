//! Judges three answers for a cube that slides one block towards a wall half a block away.

use keel_oracle::{Block, Body, Placement, judge};

fn main() {
    let cube = |cell| [Block { cell, min: [0.0; 3], max: [1.0; 3] }];
    let sliding =
        Placement { translation: [0.5, 0.0, 0.0], step: [1.0, 0.0, 0.0], ..Placement::WORLD };
    let mover = Body { blocks: &cube([0, 0, 0]), placement: sliding };
    let wall = Body { blocks: &cube([2, 0, 0]), placement: Placement::WORLD };
    for answer in [0.4, 0.5, 0.6] {
        match judge(mover, &[wall], answer) {
            Ok(()) => println!("{answer} is right"),
            Err(fault) => println!("{answer} is wrong: {fault}"),
        }
    }
}

//! An arrow flies through a fire on a turned, moving deck, and then into a waterfall.

use std::{error::Error, ops::ControlFlow};

use keel_inside::{
    Actor, Block, BlockView, Body, Collector, Effect, Fluid, Frame, Movement, NoProviders,
    Placement, Queued, Shapes, Sweep, Touch,
};
use keel_voxel::{BlockPos, StateId, Unavailable};

const FIRE: StateId = StateId(1);
const WATER: Block = Block { state: StateId(2), fluid: Some(Fluid { kind: 0, height: 1.0 }) };

struct OneBlock(BlockPos, Block);

impl BlockView for OneBlock {
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        Ok((pos == self.0).then_some(self.1))
    }

    fn revision(&self) -> u64 {
        0
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let world = OneBlock(BlockPos::new(6, 65, 0), WATER);
    let deck = OneBlock(BlockPos::new(0, 1, 0), Block::dry(FIRE));
    let (sin, cos) = 30_f64.to_radians().sin_cos();
    let yaw = [[cos, 0.0, sin], [0.0, 1.0, 0.0], [-sin, 0.0, cos]];
    let frame = Frame {
        carrier: 1,
        before: Placement::new(yaw, [3.0, 64.0, -0.7])?,
        after: Placement::new(yaw, [3.0, 64.0, 0.3])?,
    };

    // These three last as long as the game, and serve every actor.
    let (mut sweep, mut shapes, mut collector) =
        (Sweep::new(), Shapes::default(), Collector::new());

    let arrow = Actor::new(7, Body::new(0.5, 0.5)?);
    let flight = [Movement::straight([0.5, 65.4, 0.5], [7.5, 65.2, 0.5])?];
    let mut tick = sweep.begin(&arrow, &flight);
    tick.world(&world, &mut shapes, &mut NoProviders)?;
    tick.carrier(&frame, &deck, &mut shapes, &mut NoProviders)?;

    collector.gather(tick.contacts(), |contact, touch, collector| {
        println!("step {}: {touch:?} at {} of {:?}", contact.step, contact.pos, contact.space);
        match touch {
            Touch::Block(FIRE) => {
                collector.queue(Effect::FireIgnite);
                collector.after(Effect::FireIgnite, "take fire damage");
            }
            Touch::Block(_) => {}
            Touch::Fluid(_) => collector.queue(Effect::Extinguish),
        }
        ControlFlow::Continue(())
    });
    for queued in collector.finish() {
        match queued {
            Queued::Effect(effect) => println!("apply {effect:?}"),
            Queued::Action(action) => println!("then {action}"),
        }
    }
    Ok(())
}

//! Lifting blocks out of the world, and setting them down.

use std::{assert_matches, sync::Arc};

use keel_adapters::Unsupported;
use keel_model::{Attachment, CarrierError, Priority, ScheduledTick};
use keel_sandbox::Behaviour;

use crate::yard::*;

fn yard() -> Yard {
    Yard::new().around([0; 3])
}

fn select(yard: &mut Yard, selection: Selection) -> Result<usize, Refusal> {
    let assembly = Assembly::new(overworld(), selection);
    let id = yard.ask(|server, host| server.assemble(host, GAME, &assembly))?;
    Ok(yard.carrier(id).cell_count())
}

#[test]
fn levers_and_buttons_neither_drop_nor_double_in_a_hundred_trips() {
    let mut yard = yard();
    yard.fill([0, 64, 0], [2, 64, 2], "stone");
    for pos in [[0, 65, 0], [2, 65, 0], [0, 65, 2], [2, 65, 2]] {
        yard.set(pos, "lever[face=floor]");
    }
    yard.set([1, 63, 1], "stone_button[face=ceiling]");
    yard.set([-1, 64, 1], "stone_button[face=wall,facing=west]");
    for trip in 0..100 {
        let (from, to) = if trip % 2 == 0 { (0, 5) } else { (5, 0) };
        let id = yard.lift([from - 1, 63, 0], [from + 2, 65, 2]);
        yard.sail(id, slide(f64::from(to - from) / 5.0, 0.0, 0.0), 5);
        yard.land(id).unwrap();
        assert_eq!(yard.blocks([-2, 62, -1], [8, 66, 3]).len(), 15);
        assert_eq!(yard.world().drops(), []);
    }
    // The check can fail: a lever that is left behind does drop.
    yard.lift([0, 64, 0], [0, 64, 0]);
    assert_eq!(yard.world().drops().len(), 1);
}

#[test]
fn one_bad_destination_refuses_the_whole_landing() {
    let mut yard = yard();
    yard.fill([0, 64, 0], [3, 64, 2], "oak_planks");
    yard.stock([3, 64, 2], "chest", vec![stack("coal", 64); 27]);
    let id = yard.lift([0, 64, 0], [3, 64, 2]);
    let (carried, target) = (yard.carrier(id).clone(), BlockPos::new(3, 64, 2));

    yard.set([3, 64, 2], "bedrock");
    yard.save().unwrap();
    assert_eq!(yard.land(id), Err(Refusal::Occupied(target)));
    yard.set_block(&overworld(), target, None).unwrap();
    yard.world().protect(target, target, None);
    assert_eq!(yard.land(id), Err(Refusal::Protected(target)));
    yard.world().unprotect_all();
    yard.world().halt(target.chunk(), true);
    assert_eq!(yard.land(id), Err(Pause::NotTicking(target.chunk()).into()));

    assert_eq!((yard.blocks([0, 64, 0], [3, 64, 2]), yard.world().drops()), (vec![], vec![]));
    assert_eq!((yard.carrier(id), yard.has_written()), (&carried, false));
    assert_eq!(yard.items(), 27 * 64);
}

#[test]
fn a_landing_needs_a_grid_pose_within_the_height_limits_and_replaces_water() {
    let mut yard = yard();
    let id = yard.raft([0, 319, 0], [1, 319, 0]);
    yard.sail(id, slide(0.0, 0.5, 0.0), 1);
    assert_eq!(yard.land(id), Err(Refusal::OffGrid));
    yard.sail(id, slide(0.0, 0.5, 0.0), 1);
    assert_eq!(yard.land(id), Err(Refusal::OutOfHeight(BlockPos::new(0, 320, 0))));
    yard.set([0, 319, 0], "water");
    yard.sail(id, slide(0.0, -1.0, 0.0), 1);
    assert_eq!((yard.land(id), yard.name_at([0, 319, 0])), (Ok(()), "minecraft:oak_planks".into()));
}

#[test]
fn an_old_handle_is_refused_even_when_its_uuid_is_used_again() {
    let mut yard = yard();
    yard.set([0, 64, 0], "stone");
    let assembly = Assembly::new(overworld(), Selection::List(vec![BlockPos::new(0, 64, 0)]));
    let assembly = Assembly { uuid: Some(Uuid::from_u128(9)), ..assembly };
    let lift = |yard: &mut Yard| yard.ask(|server, host| server.assemble(host, GAME, &assembly));
    let old = lift(&mut yard).unwrap();
    assert_eq!(lift(&mut yard), Err(Refusal::UuidTaken(old.uuid)));
    yard.land(old).unwrap();
    yard.restart();
    let mut yard = yard.around([0; 3]);
    let new = lift(&mut yard).unwrap();
    assert!(new.generation > old.generation);
    assert_eq!(yard.land(old), Err(Refusal::StaleCarrier));
    assert_eq!((yard.at([0, 64, 0]), yard.server.carriers()), (None, vec![new]));
}

#[test]
fn a_flood_takes_what_is_joined_and_refuses_to_take_the_ground() {
    let mut yard = yard();
    let flood = |diagonals| Selection::Flood { from: BlockPos::new(0, 64, 0), diagonals };
    yard.fill([-40, 62, -40], [40, 62, 40], "stone");
    yard.fill([0, 63, 0], [0, 66, 0], "oak_log");
    yard.set([1, 67, 0], "oak_fence");
    assert_eq!(select(&mut yard, flood(false)), Err(Refusal::Grounded(4096)));
    yard.set([0, 63, 0], "bedrock");
    assert_eq!(select(&mut yard, flood(false)), Err(Refusal::Fixed(BlockPos::new(0, 63, 0))));
    yard.set([0, 63, 0], "water");
    for (diagonals, cells) in [(false, 3), (true, 4)] {
        assert_eq!(select(&mut yard, flood(diagonals)), Ok(cells));
        let id = yard.server.carriers()[0];
        yard.land(id).unwrap();
    }
    yard.fill([0, 64, 1], [0, 64, 79], "oak_log");
    assert_matches!(select(&mut yard, flood(false)), Err(Refusal::Unavailable(_)));
}

#[test]
fn selections_are_bounded_and_the_limits_are_exact() {
    let mut yard = yard();
    let boxed = |min: [i32; 3], max: [i32; 3]| Selection::Box(min.into(), max.into());
    assert_eq!(select(&mut yard, boxed([0; 3], [3; 3])), Err(Refusal::EmptySelection));
    let everything = boxed([i32::MIN; 3], [i32::MAX; 3]);
    assert_eq!(select(&mut yard, everything), Err(Refusal::SelectionTooLarge(1 << 20)));
    assert_matches!(select(&mut yard, boxed([70, 0, 0], [90, 0, 0])), Err(Refusal::Unavailable(_)));

    yard.fill([0; 3], [15; 3], "stone");
    yard.set([16, 0, 0], "stone");
    let over = select(&mut yard, boxed([0; 3], [16; 3]));
    assert_matches!(over, Err(Refusal::Carrier(CarrierError::OverLimit(_))));
    assert_eq!(select(&mut yard, boxed([15; 3], [0; 3])), Ok(4096));

    for (top, fits) in [(256, false), (255, true)] {
        yard.set([16, top, 0], "stone");
        let ends = [0, top, 0].map(|y| BlockPos::new(16, y, 0)).to_vec();
        assert_eq!(select(&mut yard, Selection::List(ends)).ok(), fits.then_some(2));
    }
}

#[test]
fn a_block_that_cannot_run_aboard_is_named_with_its_position() {
    let mut yard = Yard::with(|options| options.behaviour = Behaviour::Strict).around([0; 3]);
    yard.set([0, 64, 0], "stone");
    yard.set([1, 64, 0], "beacon");
    let refusal = yard.try_lift([0, 64, 0], [1, 64, 0]).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "the block at (1, 64, 0) cannot be carried: minecraft:beacon ticks and has no adapter"
    );
    yard.set([1, 64, 0], "moving_piston");
    let piston = Refusal::Unsupported(BlockPos::new(1, 64, 0), Unsupported::MovingPiston);
    assert_eq!(yard.try_lift([0, 64, 0], [1, 64, 0]), Err(piston));
    assert_eq!(yard.blocks([0, 64, 0], [1, 64, 0]).len(), 2);
}

#[test]
fn attachments_and_scheduled_ticks_go_aboard_and_come_back() {
    let mut yard = yard();
    let note = |required| Attachment { key: key("mod:note"), data: "hello".into(), required };
    let stone = yard.cell("stone", None);
    yard.put([1, 64, 0], Cell { attachments: vec![note(true)], ..stone.clone() });
    let unknown = Refusal::UnknownAttachment(BlockPos::new(1, 64, 0), key("mod:note"));
    assert_eq!(yard.try_lift([0, 64, 0], [1, 64, 0]), Err(unknown));

    let noted = Cell { attachments: vec![note(false)], ..stone };
    yard.put([1, 64, 0], noted.clone());
    let tick = |pos: [i32; 3], kind| ScheduledTick {
        pos: pos.into(),
        kind: key(kind),
        delay: 900,
        priority: Priority::default(),
    };
    yard.world().schedule(tick([1, 64, 0], "mod:second"));
    yard.world().schedule(tick([1, 64, 0], "mod:first"));
    let id = yard.lift([0, 64, 0], [1, 64, 0]);
    assert_eq!(yard.world().scheduled_ticks(chunks([-1, -1], [1, 1])), []);
    yard.quarter_turn(id);
    yard.land(id).unwrap();
    assert_eq!(yard.at([0, 64, -1]), Some(noted));
    let ticks = [tick([0, 64, -1], "mod:second"), tick([0, 64, -1], "mod:first")];
    assert_eq!(yard.world().scheduled_ticks(chunks([-1, -1], [1, 1])), ticks);
}

#[test]
fn the_host_decides_who_may_do_what() {
    let mut yard = yard();
    let (id, stranger) = (yard.raft([0, 64, 0], [1, 64, 0]), Caller::Actor(PLAYER));
    let (cell, stone) = (yard.cell_id(id, [0; 3]), yard.cell("stone", None));
    for action in [Action::Steer, Action::Disassemble, Action::Destroy, Action::Build, Action::Use]
    {
        yard.game.permit(stranger, action, id, false);
    }
    let refusals = yard.ask(|server, host| {
        [
            server.drive(host, stranger, id, Step::STILL).err(),
            server.transfer(host, stranger, id, &nether(), Pose::IDENTITY).err(),
            server.disassemble(host, stranger, id).err(),
            server.destroy(host, stranger, id).err(),
            server.dismantle(host, stranger, id, &[]).err(),
            server.mine(host, stranger, cell, Spoils::Drop).err(),
            server.place(host, stranger, id, BlockPos::new(2, 0, 0), &stone).err(),
            server.use_cell(host, stranger, cell).err(),
        ]
    });
    assert!(refusals.iter().all(|it| matches!(it, Some(Refusal::Forbidden(_)))), "{refusals:?}");

    let claimed = BlockPos::new(5, 64, 0);
    yard.set([5, 64, 0], "stone");
    yard.world().protect(claimed, claimed, Some(PLAYER));
    assert_eq!(yard.try_lift([5, 64, 0], [5, 64, 0]), Err(Refusal::Protected(claimed)));
}

#[test]
fn a_veto_undoes_what_the_review_did() {
    let mut yard = yard();
    let (other, stone) = (yard.raft([8, 64, 0], [8, 64, 0]), yard.cell("stone", None));
    yard.set([0, 64, 0], "stone");
    yard.game.review = Some(Arc::new(move |server, game, _, change| {
        let Proposal::Assemble { blocks, .. } = change else { return Verdict::Approve };
        server.place(game, GAME, other, BlockPos::new(1, 0, 0), &stone).unwrap();
        Verdict::Veto(format!("not {}", blocks[0]))
    }));
    let vetoed = Refusal::Vetoed("not (0, 64, 0)".into());
    assert_eq!(yard.try_lift([0, 64, 0], [0, 64, 0]), Err(vetoed));
    assert_eq!((yard.carrier(other).cell_count(), yard.at([0, 64, 0]).is_some()), (1, true));
}

#[test]
fn a_review_that_changes_the_selection_or_its_chunks_refuses_the_assembly() {
    type Meddle = fn(&mut keel_sandbox::Game, BlockPos);
    let replace_with_its_like: Meddle = |game, pos| {
        let same = game.block(&overworld(), pos).unwrap();
        game.set_block(&overworld(), pos, same).unwrap();
    };
    let add_one: Meddle = |game, pos| {
        let same = game.block(&overworld(), pos).unwrap();
        game.set_block(&overworld(), pos.moved([1, 0, 0]), same).unwrap();
    };
    let halt: Meddle =
        |game, pos| game.dimension_mut(&overworld()).unwrap().halt(pos.chunk(), true);
    let halted = Pause::NotTicking(ChunkPos::new(0, 0)).into();
    for (meddle, refusal) in
        [(replace_with_its_like, Refusal::Changed), (add_one, Refusal::Changed), (halt, halted)]
    {
        let mut yard = yard();
        yard.stock([0, 64, 0], "barrel", [stack("coal", 5)]);
        yard.game.review = Some(Arc::new(move |_, game, _, _| {
            meddle(game, BlockPos::new(0, 64, 0));
            Verdict::Approve
        }));
        assert_eq!(yard.try_lift([0, 64, 0], [1, 64, 0]), Err(refusal));
        assert!(yard.server.carriers().is_empty() && yard.at([0, 64, 0]).is_some());
    }
}

#[test]
fn a_review_that_empties_a_chest_cannot_double_its_items() {
    type Request = fn(&mut Server, &mut dyn Host, CellId) -> Result<(), Refusal>;
    let requests: [Request; 3] = [
        |server, host, cell| server.disassemble(host, GAME, cell.carrier).map(drop),
        |server, host, cell| server.destroy(host, GAME, cell.carrier),
        |server, host, cell| server.mine(host, GAME, cell, Spoils::Drop),
    ];
    for request in requests {
        let mut yard = yard();
        yard.join(PLAYER, &overworld(), Vec3::zeros()).unwrap();
        yard.stock([0, 64, 0], "chest", [stack("coal", 5)]);
        let id = yard.lift([0, 64, 0], [0, 64, 0]);
        let chest = yard.cell_id(id, [0; 3]);
        yard.game.review = Some(Arc::new(move |server, game, _, _| {
            let pocket = Endpoint::Inventory(Holder::Player(PLAYER));
            server.move_items(game, GAME, &Endpoint::Cell(chest, Reach::All), &pocket, 5).unwrap();
            Verdict::Approve
        }));
        assert_eq!(yard.ask(|server, host| request(server, host, chest)), Err(Refusal::Changed));
        assert_eq!((yard.items(), yard.holdings(id, [0; 3]).items.len()), (5, 1));
    }
}

#[test]
fn a_review_that_keeps_asking_for_more_is_cut_off() {
    let mut yard = yard();
    let id = yard.raft([0, 64, 0], [0, 64, 0]);
    yard.game.review = Some(Arc::new(move |server, game, _, _| {
        let again = server.disassemble(game, GAME, id).unwrap_err();
        Verdict::Veto(again.to_string())
    }));
    assert!(yard.land(id).unwrap_err().to_string().ends_with("too many savepoints are open"));
    yard.run(1);
}

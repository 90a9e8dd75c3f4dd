//! A helm that flies all that is joined to it.
//!
//! Build clear of the ground, and use the helm to cast off. Each further use rings the next order.
//! Under way, it turns for as long as its helmsman looks to one side of the bow, and it stops when
//! the helmsman leaves. It lands one block clear of the ground, ready to cast off again.

use std::f64::consts::TAU;

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("airship", register);

/// An index into [`ORDERS`].
const ORDER: &str = "order";
const HELMSMAN: &str = "helmsman";
/// Which way is ahead, as a turn from the ship's own south.
const BOW_RADIANS: &str = "bow";
/// While it lands: 0 as it sinks, and then how many steps it has risen from the ground.
const RISEN: &str = "risen";

const BLOCKS_PER_TICK: f64 = 0.25;
const DEGREES_PER_TICK: f64 = 1.5;
const SOUTH: Vec3 = Vec3::new(0.0, 0.0, 1.0);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    Hover,
    Climb,
    Ahead,
    Land,
}

const ORDERS: [Order; 4] = [Order::Hover, Order::Climb, Order::Ahead, Order::Land];

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.attachment(ORDER).shown();
    registrar.attachment(HELMSMAN);
    registrar.attachment(BOW_RADIANS);
    registrar.attachment(RISEN);
    registrar.block("helm").cell(Helm).motion(Helm);
    registrar.draw("airship:helm", Helm);
    Ok(())
}

fn order(index: Option<u8>) -> Order {
    ORDERS[usize::from(index.unwrap_or(0)) % ORDERS.len()]
}

struct Helm;

impl StructureCellPart for Helm {
    fn support(&self) -> CellSupport {
        CellSupport { usable: true, ..CellSupport::CARRIED }
    }

    fn used(&mut self, host: &mut ServerHost, block: BlockRef, player: EntityRef) -> Result<()> {
        let kept = block.attachments();
        kept.set(host, HELMSMAN, &player)?;
        kept.remove(host, RISEN)?;
        let BlockRef::Placed(helm) = block else {
            let next = kept.get::<u8>(host, ORDER)?.unwrap_or(0).wrapping_add(1);
            kept.set(host, ORDER, &next)?;
            return player.tell(host, &format!("{:?}!", order(Some(next))));
        };
        // If the assembly is refused, these are rolled back and the player is told why.
        let bow = SOUTH.yaw_radians_to(player.read(host)?.facing());
        kept.set(host, BOW_RADIANS, &bow)?;
        kept.remove(host, ORDER)?;
        helm.level.assemble(host, Selection::JoinedTo(helm.position))?;
        player.tell(host, "Cast off! Use the helm again to climb.")
    }
}

impl StructureMotionPart for Helm {
    fn step(&mut self, host: &mut ServerHost, cell: StructureCellRef) -> Result<Option<Step>> {
        let (ship, order) = (cell.structure, order(cell.attachments().get(host, ORDER)?));
        let helmsman = cell.attachments().get::<EntityRef>(host, HELMSMAN)?;
        let helmsman =
            helmsman.and_then(|it| it.read(host).ok()).filter(|it| it.aboard == Some(ship));
        match (order, helmsman) {
            (Order::Land, _) => land(host, cell),
            (Order::Hover, _) | (_, None) => Ok(None),
            (Order::Climb, _) => Ok(Some(Step::by(Vec3::UP * BLOCKS_PER_TICK))),
            (Order::Ahead, Some(helmsman)) => {
                let bow = Quat::about(
                    Vec3::UP,
                    cell.attachments().get(host, BOW_RADIANS)?.unwrap_or(0.0),
                );
                let ahead = ship.motion(host)?.pose.rotation.turn(bow.turn(SOUTH));
                let off_degrees = ahead.yaw_radians_to(helmsman.facing()).to_degrees();
                let turn = (off_degrees / 20.0).clamp(-DEGREES_PER_TICK, DEGREES_PER_TICK);
                Ok(Some(Step::by(ahead * BLOCKS_PER_TICK).yawing(turn)))
            }
        }
    }
}

/// Sinks until something is in the way, rises a block, lines up with the grid, and becomes blocks.
fn land(host: &mut ServerHost, helm: StructureCellRef) -> Result<Option<Step>> {
    let (ship, kept) = (helm.structure, helm.attachments());
    let (risen, climb) = match kept.get::<u8>(host, RISEN)? {
        // What stopped it before it began to sink was not the ground.
        None => (0, -BLOCKS_PER_TICK),
        Some(0) if ship.motion(host)?.end != StepEnd::Blocked => (0, -BLOCKS_PER_TICK),
        Some(steps) if f64::from(steps) * BLOCKS_PER_TICK < 1.0 => (steps + 1, BLOCKS_PER_TICK),
        Some(_) => {
            return match ship.docking_step(host)? {
                None => ship.disassemble(host).map(|()| None),
                step => Ok(step),
            };
        }
    };
    kept.set(host, RISEN, &risen)?;
    Ok(Some(Step::by(Vec3::UP * climb)))
}

impl DrawPart for Helm {
    fn draw(&mut self, _: &ClientHost, cell: &DrawnCell, out: &mut DrawContext) -> Result<Redraw> {
        let is_under_way = order(cell.attachment(ORDER)?) != Order::Hover;
        let spin_radians = if is_under_way { cell.time / 20.0 } else { 0.0 };
        for spoke in 0..4 {
            let turn = Quat::about(SOUTH, spin_radians + f64::from(spoke) * TAU / 8.0);
            out.transform(Vec3::new(0.5, 1.55, 0.5), turn, 1.0);
            out.cuboid(
                Aabb::new([-0.5, -0.04, -0.04], [0.5, 0.04, 0.04]),
                Paint::rgb(150, 100, 45),
            );
        }
        out.transform(Vec3::new(0.5, 1.0, 0.5), Quat::IDENTITY, 1.0);
        out.cuboid(Aabb::new([-0.07, 0.0, -0.07], [0.07, 0.62, 0.07]), Paint::rgb(210, 170, 60));
        Ok(if is_under_way { Redraw::EveryFrame } else { Redraw::OnChange })
    }
}

//! A depth sounder. It needs the terrain grant.
//!
//! A `sounder:sounder` measures the clear blocks under it, aboard or ashore: use it to read them.
//! On a client, the mod shows the same for a player who is aboard something.

use keel_mod_api::{
    prelude::*,
    terrain::{self, Geometry, PhysicsFlags, ReadResult, Region, RegionQuery},
};

keel_mod_api::export_mod!("sounder", register);

const DEPTH: &str = "depth";
/// The block that it has asked to read under.
const CAST_FROM: &str = "cast_from";
const REGION_BLOCKS: i32 = terrain::MAX_TERRAIN_EXTENT as i32;
const REGIONS: i32 = terrain::MAX_TERRAIN_QUERIES as i32;

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.require(terrain::CAPABILITY);
    registrar.attachment(DEPTH).shown();
    registrar.attachment(CAST_FROM);
    registrar.block("sounder").cell(Sounder);
    registrar.draw("sounder:sounder", Sounder);
    registrar.client(Gauge::default());
    Ok(())
}

/// How many blocks under `from` are clear, as far as it can read, or `None` until it has read them.
fn sound(host: &impl Host, from: Position) -> Result<Option<i32>> {
    let (mut depth, mut is_pending) = (None, false);
    // All are asked for at once, so that all are sampled by the next tick.
    for top in (0..REGIONS).map(|index| from.moved(0, -index * REGION_BLOCKS, 0)) {
        let (min, max) = (top.moved(0, -REGION_BLOCKS, 0), top.moved(1, 0, 1));
        let query = RegionQuery { min, max, geometry: Geometry::empty() };
        match host.read_region(query, None)? {
            ReadResult::Changed(region) => {
                depth = depth.or(bottom(&region, &query).map(|y| from.y - 1 - y))
            }
            _ => is_pending = true,
        }
    }
    Ok((!is_pending).then(|| depth.unwrap_or(REGIONS * REGION_BLOCKS)))
}

/// The highest block of a column that is not known to be clear. Ground that is not loaded is never.
fn bottom(region: &Region, query: &RegionQuery) -> Option<i32> {
    (query.min.y..query.max.y).rev().find(|&y| {
        let physics = region.state(query, Position { y, ..query.min }).and_then(|it| it.physics);
        !physics.is_some_and(|it| it.flags.contains(PhysicsFlags::PASSABLE))
    })
}

struct Sounder;

impl StructureCellPart for Sounder {
    fn support(&self) -> CellSupport {
        CellSupport { ticks: true, usable: true, ..CellSupport::CARRIED }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        let (kept, here) = (block.attachments(), block.centre(host)?.1.block());
        // A query that is new is pending, so a ship under way must repeat the one that it began.
        let begun = kept.get::<Position>(host, CAST_FROM)?;
        let from = begun.filter(|it| (it.centre() - here.centre()).length() < 32.0).unwrap_or(here);
        match sound(host, from)? {
            None => kept.set(host, CAST_FROM, &from),
            Some(depth) => {
                kept.remove(host, CAST_FROM)?;
                kept.set(host, DEPTH, &depth)
            }
        }
    }

    fn used(&mut self, host: &mut ServerHost, block: BlockRef, player: EntityRef) -> Result<()> {
        let depth = block.attachments().get::<i32>(host, DEPTH)?;
        let depth = depth.ok_or("The sounder has read nothing. Has it the terrain grant?")?;
        player.tell(host, &format!("{depth} blocks clear below"))
    }
}

/// A bar that grows and reddens as the ground nears.
impl DrawPart for Sounder {
    fn draw(&mut self, _: &ClientHost, cell: &DrawnCell, out: &mut DrawContext) -> Result<Redraw> {
        if let Some(depth) = cell.attachment::<i32>(DEPTH)? {
            let danger = 1.0 - f64::from(depth.clamp(0, 16)) / 16.0;
            let paint = Paint::rgb((danger * 255.0) as u8, (255.0 - danger * 255.0) as u8, 40);
            let bar = Aabb::new([0.35, 1.0, 0.35], [0.65, 1.1 + danger, 0.65]);
            out.cuboid(bar, Paint { glows: true, ..paint });
        }
        Ok(Redraw::OnChange)
    }
}

/// It keeps nothing that matters, so it needs no attachment.
#[derive(Default)]
struct Gauge {
    begun: Option<Position>,
    depth: Option<i32>,
}

impl ClientPart for Gauge {
    fn tick(&mut self, host: &ClientHost, player: Entity) -> Result<Option<String>> {
        if player.aboard.is_none() {
            *self = Self::default();
            return Ok(None);
        }
        let from = self.begun.take().unwrap_or(player.feet.block());
        match sound(host, from)? {
            None => self.begun = Some(from),
            depth => self.depth = depth,
        }
        Ok(self.depth.map(|depth| format!("Depth: {depth}")))
    }
}

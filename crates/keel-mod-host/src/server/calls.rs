//! The catalog's calls, as the server answers them.

use keel_mod_api::{
    self as api, Result,
    terrain::{ReadError, ReadResult, RegionQuery, Stamp},
    wire::Calls,
};
use keel_server::{
    Assembly, Caller, CarrierId, NewCart, Refusal, Selection, Spoils,
    adapters::{Fluid, LevelError, Reach, Stack},
    docking_step,
    model::{Attachment, Bytes, Cell, Pose, Rotation, Step},
};

use super::{
    Effect,
    call::{Call, level},
    goods::fluid,
    rails::{cart_ref, side},
};
use crate::{
    convert::{self, ToEngine, ToMod},
    log::{locked, one_line, speaks},
    refusals::{invalid, key, over_limit, position, refused, short},
    terrain,
};

/// Lifting or landing a cell takes about as long as so many instructions.
const CELL_FUEL: u64 = 300;
/// So does a look at one carrier or position, and a contact query.
const LOOK_FUEL: u64 = 30;
const QUERY_FUEL: u64 = 50_000;
const MOST_PUSH: f64 = 4.0;

impl Call<'_> {
    /// For a request that works on every cell.
    fn whole(&mut self, structure: api::StructureRef) -> CarrierId {
        self.cost += CELL_FUEL * self.carrier(structure).map_or(0, |it| it.cell_count()) as u64;
        structure.to_engine()
    }

    fn litter(&self, count: usize) -> Result<()> {
        let refusal =
            || over_limit("the mod has broken too many cells or made too many carts of late");
        self.guest.may_litter(count).then_some(()).ok_or_else(refusal)
    }

    fn selection(&mut self, selection: &api::Selection) -> Result<Selection> {
        let config = self.server.config();
        let (selection, volume) = match *selection {
            api::Selection::Between(api::Corners { first, second }) => {
                let (first, second) = (position(first)?, position(second)?);
                let sides = first.to_array().into_iter().zip(second.to_array());
                let sides = sides.map(|(first, second)| first.abs_diff(second) as usize + 1);
                (Selection::Box(first, second), sides.fold(1, usize::saturating_mul))
            }
            api::Selection::Blocks(ref list) if list.len() > config.selection_volume => {
                return Err(refused(Refusal::SelectionTooLarge(config.selection_volume)));
            }
            api::Selection::Blocks(ref list) => {
                let positions = list.iter().map(|&at| position(at)).collect::<Result<_>>()?;
                (Selection::List(positions), list.len())
            }
            api::Selection::JoinedTo(from) => (
                Selection::Flood { from: position(from)?, diagonals: true },
                config.limits.cells * 27,
            ),
        };
        self.cost += LOOK_FUEL * volume.min(config.selection_volume) as u64;
        Ok(selection)
    }

    /// Checks a step against the limits, and asks for it.
    #[inline]
    pub fn steer(&mut self, id: CarrierId, step: api::Step) -> Result<()> {
        let step = Step::new(
            step.translation.to_engine(),
            step.turn.to_engine(),
            &self.server.config().limits,
        );
        self.server.drive(self.host, self.caller, id, step.map_err(refused)?).map_err(refused)
    }
}

impl Calls for Call<'_> {
    speaks!(guest.log);

    fn take_cost(&mut self) -> u64 {
        std::mem::take(&mut self.cost)
    }

    fn level_named(&mut self, name: &str) -> Result<api::LevelRef> {
        let level = level(self.host, &key(name)?);
        self.dimension(level)
            .map(|_| level)
            .map_err(|_| invalid(format_args!("there is no level {name}")))
    }

    fn level_name(&mut self, level: api::LevelRef) -> Result<String> {
        Ok(self.dimension(level)?.to_string())
    }

    fn structures(&mut self, level: api::LevelRef) -> Result<Vec<api::StructureRef>> {
        let (dimension, all) = (self.dimension(level)?, self.server.carriers());
        self.cost += 10 * LOOK_FUEL * all.len() as u64;
        let is_there = |&id: &CarrierId| {
            self.server.carrier(id).is_ok_and(|it| it.identity().dimension == dimension)
        };
        Ok(all.into_iter().filter(is_there).map(CarrierId::to_mod).collect())
    }

    fn structure_motion(&mut self, structure: api::StructureRef) -> Result<api::Motion> {
        let (carrier, id) = (self.carrier(structure)?, structure.to_engine());
        let ends = locked(&self.mods.ends);
        let end = ends.binary_search_by_key(&id.uuid.as_u128(), |(uuid, _)| uuid.as_u128());
        Ok(api::Motion {
            level: level(self.host, &carrier.identity().dimension),
            pose: carrier.pose().to_mod(),
            taken: self.server.last_step(id).map_err(refused)?.to_mod(),
            end: end.map_or(api::StepEnd::Still, |at| ends[at].1),
        })
    }

    fn structure_cells(&mut self, structure: api::StructureRef) -> Result<api::wire::PackedCells> {
        let carrier = self.carrier(structure)?;
        Ok(convert::cells(carrier.cell_count(), carrier.cells(), &*self.host.content()))
    }

    fn docking_step(&mut self, structure: api::StructureRef) -> Result<Option<api::Step>> {
        self.cost += 200 * LOOK_FUEL;
        let step = docking_step(self.carrier(structure)?, &self.server.config().limits);
        Ok(step.map_err(refused)?.map(Step::to_mod))
    }

    fn riders(&mut self, structure: api::StructureRef) -> Result<Vec<api::Entity>> {
        let (id, dimension) =
            (structure.to_engine(), &self.carrier(structure)?.identity().dimension);
        let (level, mut riders, mut seen) = (level(self.host, dimension), Vec::new(), 100);
        let world = self
            .host
            .world(dimension)
            .ok_or_else(|| refused(Refusal::NoDimension(dimension.clone())))?;
        world.actors(self.server.surroundings(id).map_err(refused)?, &mut |actor| {
            seen += 1;
            riders.extend(
                actor.berth.filter(|it| it.carrier == id).map(|_| convert::entity(level, actor)),
            );
        });
        self.cost += LOOK_FUEL * seen;
        riders.sort_by_key(|rider| rider.handle);
        Ok(riders)
    }

    fn entity_now(&mut self, entity: api::EntityRef) -> Result<api::Entity> {
        let gone =
            || api::Refusal::new(api::RefusalKind::Stale, "the entity is gone, or is not loaded");
        let (dimension, actor) = self.host.actor(entity.to_engine()).ok_or_else(gone)?;
        Ok(convert::entity(level(self.host, dimension), &actor))
    }

    fn block_at(&mut self, space: api::Space, at: api::Position) -> Result<Option<api::Block>> {
        self.block(space, at)
    }

    fn power_at(&mut self, space: api::Space, at: api::Position) -> Result<u8> {
        self.cost += 100 * LOOK_FUEL;
        let pos = position(at)?;
        self.view(space, |view| view.power(pos))
    }

    fn attachment(&mut self, holder: api::Holder, name: &str) -> Result<Option<Vec<u8>>> {
        let (kind, all) = (self.attachment_kind(name)?, self.attachments(&self.bearer(holder)?)?);
        Ok(all.iter().find(|it| it.key == kind.key).map(|it| it.data.to_vec()))
    }

    fn items_in(&mut self, holder: api::Holder) -> Result<Vec<Option<api::Stack>>> {
        self.slots(holder)
    }

    fn fluid_in(&mut self, holder: api::Holder) -> Result<Option<api::Fluid>> {
        Ok(self.holdings(holder)?.fluid.map(fluid))
    }

    fn energy_in(&mut self, holder: api::Holder) -> Result<u64> {
        Ok(self.holdings(holder)?.energy)
    }

    fn read_region(
        &mut self,
        query: RegionQuery,
        after: Option<Stamp>,
    ) -> Result<ReadResult, ReadError> {
        terrain::read_region(self.reader()?, query, after)
    }

    fn find_blocks(
        &mut self,
        names: &[String],
        range: f32,
        limit: u32,
    ) -> Result<Vec<api::Position>, ReadError> {
        terrain::find_blocks(self.reader()?, names, range, limit)
    }

    fn assemble(
        &mut self,
        level: api::LevelRef,
        assembly: &api::Assembly,
    ) -> Result<api::StructureRef> {
        let assembly = Assembly {
            origin: assembly.origin.map(position).transpose()?,
            pivot: assembly.pivot.map(api::Vec3::to_engine),
            ..Assembly::new(self.dimension(level)?, self.selection(&assembly.selection)?)
        };
        let (mods, asker) = (self.mods, self.index);
        let id = mods.asking(asker, || {
            self.request(|it, host, caller| it.assemble(host, caller, &assembly))
        })?;
        self.whole(id.to_mod());
        if let Caller::Actor(player) = self.caller {
            self.after_commit(Effect::Assembled(player, id));
        }
        Ok(id.to_mod())
    }

    fn disassemble(&mut self, structure: api::StructureRef) -> Result<()> {
        let id = self.whole(structure);
        self.request(|server, host, caller| server.disassemble(host, caller, id).map(drop))
    }

    fn destroy(&mut self, structure: api::StructureRef) -> Result<()> {
        let id = self.whole(structure);
        self.litter(self.carrier(structure)?.cell_count())?;
        self.request(|server, host, caller| server.destroy(host, caller, id))
    }

    fn drive(&mut self, structure: api::StructureRef, step: api::Step) -> Result<()> {
        self.begin()?;
        self.mods.drives.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        self.steer(structure.to_engine(), step)
    }

    fn transfer(
        &mut self,
        structure: api::StructureRef,
        level: api::LevelRef,
        pose: api::Pose,
    ) -> Result<()> {
        let (id, dimension) = (self.whole(structure), self.dimension(level)?);
        let rotation = Rotation::new(pose.rotation.to_engine()).map_err(refused)?;
        let pose = Pose::new(pose.translation.to_engine(), pose.pivot.to_engine(), rotation)
            .map_err(refused)?;
        self.cost += QUERY_FUEL;
        self.request(|server, host, caller| server.transfer(host, caller, id, &dimension, pose))
    }

    fn place(
        &mut self,
        structure: api::StructureRef,
        at: api::Position,
        state: &str,
    ) -> Result<api::StructureCellRef> {
        let unknown = || invalid(format_args!("there is no block state {state:?}"));
        let (pos, cell) =
            (position(at)?, Cell::new(self.host.state(short(state)?).ok_or_else(unknown)?));
        self.cost += QUERY_FUEL;
        let id = structure.to_engine();
        self.request(|server, host, caller| server.place(host, caller, id, pos, &cell))
            .map(ToMod::to_mod)
    }

    fn mine(&mut self, cell: api::StructureCellRef) -> Result<()> {
        self.litter(1)?;
        self.cost += QUERY_FUEL;
        self.request(|server, host, caller| {
            server.mine(host, caller, cell.to_engine(), Spoils::Drop)
        })
    }

    fn set_property(&mut self, block: api::BlockRef, name: &str, value: &str) -> Result<()> {
        let (name, value, set) = (short(name)?, short(value)?, &self.mods.set);
        self.edit(api::Holder::Block(block), |level, pos| {
            level.set_properties(pos, &[(name, value)])?;
            let now = level.view().block(pos)?.ok_or(LevelError::NoBlock(pos))?.name();
            let is_undeclared = set.block(now.block()).is_some_and(|it| it.complete(now).is_none());
            if is_undeclared || now.get(name) != Some(value) {
                return Err(LevelError::Refused(format!(
                    "{} cannot have {name:?} = {value:?}",
                    now.block()
                )));
            }
            Ok(())
        })
    }

    fn feed_bridge(&mut self, block: api::BlockRef, power: u8) -> Result<()> {
        if power > 15 {
            return Err(invalid(format_args!("a power of {power} is more than 15")));
        }
        self.edit(api::Holder::Block(block), |level, pos| level.feed_bridge(pos, power))
    }

    fn attach(&mut self, holder: api::Holder, name: &str, data: &[u8]) -> Result<()> {
        let (kind, bearer) = (self.attachment_kind(name)?, self.bearer(holder)?);
        // A carrier counts these for itself, but a world would take any number.
        let others = self.attachments(&bearer)?.iter().filter(|it| it.key != kind.key);
        let (bytes, most) =
            (others.map(|it| it.data.len()).sum::<usize>(), self.server.config().limits.cell_bytes);
        if bytes + data.len() > most {
            return Err(over_limit(format_args!(
                "the attachments of one holder may have {most} bytes"
            )));
        }
        self.begin_in(bearer.holder())?;
        let attachment = Attachment {
            key: kind.key.clone(),
            data: Bytes::copy_from_slice(data),
            required: kind.required,
        };
        self.server.attach(self.host, self.caller, &bearer, attachment).map_err(refused)
    }

    fn detach(&mut self, holder: api::Holder, name: &str) -> Result<()> {
        let (kind, bearer) = (self.attachment_kind(name)?, self.bearer(holder)?);
        self.begin_in(bearer.holder())?;
        self.server.detach(self.host, self.caller, &bearer, &kind.key).map_err(refused)
    }

    fn insert_items(&mut self, holder: api::Holder, item: &str, most: u32) -> Result<u32> {
        let stack = Stack::new(key(item)?, most);
        if let api::Holder::Block(_) = holder {
            return self.edit(holder, |level, pos| level.insert(pos, Reach::All, &stack));
        }
        let endpoint = self.endpoint(holder)?;
        self.request(|server, host, caller| server.insert_items(host, caller, &endpoint, &stack))
    }

    fn extract_items(&mut self, holder: api::Holder, item: &str, most: u32) -> Result<u32> {
        let stack = Stack::new(key(item)?, most);
        if let api::Holder::Block(_) = holder {
            let taken = self.edit(holder, |it, pos| {
                it.extract(pos, Reach::All, most, |it| it.merges_with(&stack))
            });
            return Ok(taken?.map_or(0, |taken| taken.count));
        }
        let endpoint = self.endpoint(holder)?;
        self.request(|server, host, caller| server.extract_items(host, caller, &endpoint, &stack))
    }

    fn insert_fluid(&mut self, holder: api::Holder, fluid: &api::Fluid) -> Result<u64> {
        let fluid = Fluid { kind: key(&fluid.kind)?, amount: fluid.amount };
        self.edit(holder, |level, pos| level.insert_fluid(pos, &fluid))
    }

    fn extract_fluid(&mut self, holder: api::Holder, most: u64) -> Result<Option<api::Fluid>> {
        Ok(self.edit(holder, |level, pos| level.extract_fluid(pos, most))?.map(fluid))
    }

    fn insert_energy(&mut self, holder: api::Holder, most: u64) -> Result<u64> {
        self.edit(holder, |level, pos| level.insert_energy(pos, most))
    }

    fn extract_energy(&mut self, holder: api::Holder, most: u64) -> Result<u64> {
        self.edit(holder, |level, pos| level.extract_energy(pos, most))
    }

    fn move_goods(
        &mut self,
        goods: api::Goods,
        source: api::Holder,
        target: api::Holder,
        most: u64,
    ) -> Result<u64> {
        self.shift(goods, [source, target], most)
    }

    fn cart_now(&mut self, cart: api::CartRef) -> Result<api::rails::Cart> {
        self.cart(cart)
    }

    fn set_cart_speed(&mut self, cart: api::CartRef, speed: f64) -> Result<()> {
        self.set_speed(cart, speed)
    }

    fn add_cart(
        &mut self,
        level: api::LevelRef,
        rail: api::Position,
        kind: &str,
        facing: api::Direction,
    ) -> Result<api::CartRef> {
        let facing = side(facing).ok_or_else(|| invalid("a cart cannot face up or down"))?;
        let new = NewCart::new(self.dimension(level)?, position(rail)?, key(kind)?, facing);
        self.litter(1)?;
        // To be able to undo it, the server copies all the rails.
        self.cost += 100 * QUERY_FUEL;
        self.request(|server, host, caller| server.add_cart(host, caller, &new)).map(cart_ref)
    }

    fn tell(&mut self, player: api::EntityRef, text: &str) -> Result<()> {
        self.entity_now(player)?;
        self.defer(Effect::Tell(player.to_engine(), one_line(text, 256)))
    }

    fn push(&mut self, entity: api::EntityRef, velocity: api::Vec3) -> Result<()> {
        self.entity_now(entity)?;
        if !(0.0..=MOST_PUSH).contains(&velocity.length()) {
            return Err(invalid(format_args!(
                "a push must be finite, and at most {MOST_PUSH} blocks a tick"
            )));
        }
        self.defer(Effect::Push(entity.to_engine(), velocity.to_engine()))
    }
}

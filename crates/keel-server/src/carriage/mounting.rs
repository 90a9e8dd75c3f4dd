//! Putting a carrier on carts, and taking it off.

use keel_model::{Pose, Site, Uuid, Vec3};
use keel_rails::{Pace, RailError, Rails, Spacing};
use keel_voxel::BlockPos;

use super::{
    Carriage, CarriageError,
    fitting::{Fit, fit_train},
    roster::{Entry, frame_now},
    seat::Seat,
};
use crate::{
    Action, Caller, CarrierId, Cart, CartOrder, Host, Refusal, Server, transaction::Undo,
    vessel::Vessel,
};

impl Server {
    /// The carts on track that a carrier could be [mounted](Self::mount) on: those with one of its
    /// cells over them that bear no carriage. They are in UUID order.
    pub fn carts_under(&self, id: CarrierId) -> Result<Vec<Uuid>, Refusal> {
        let vessel = self.fleet.find(id)?;
        let mut carts = self.carts_in(vessel.dimension(), vessel.bounds().area());
        carts.retain(|&cart| self.cart(cart).is_ok_and(|it| self.check_bogie(vessel, &it).is_ok()));
        carts.sort_unstable();
        Ok(carts)
    }

    /// Makes a carrier a carriage, where it stands, on one or two carts that are under it. Two are
    /// coupled as they stand, and take the speed of the first. From then on it goes wherever they
    /// do, and a step that was asked for is forgotten.
    ///
    /// It needs [`Action::Steer`] on the carrier, on the carts and on their trains' carriages.
    pub fn mount(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
        carts: &[Uuid],
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        let mut bogies = match *carts {
            [only] => vec![only],
            [first, second] if first != second => vec![first, second],
            _ => return Err(CarriageError::BogieCount.into()),
        };
        bogies.sort_unstable();
        let dimension = self.active(host, caller, Action::Steer, id)?.dimension().clone();
        self.check_unmounted(id.uuid)?;
        for &cart in carts {
            let found = self.permitted_cart(host, caller, Action::Steer, cart)?;
            self.check_bogie(self.fleet.find(id)?, &found)?;
            self.check_order(host, caller, cart, CartOrder::Speed(0.0))?;
        }
        self.transaction(host, |server, host| {
            let content = &*host.content();
            server.guard_rails(&dimension);
            let (vessel, railway) = (server.fleet.find(id)?, server.railways.of_mut(carts[0])?);
            let rails = &mut railway.rails;
            if let &[first, second] = carts {
                join(rails, first, second)?;
            }
            let frame = frame_now(rails, &bogies);
            let seat = frame.and_then(|frame| Seat::taken(vessel.carrier.pose(), &frame));
            let seat = seat.filter(Seat::is_square).ok_or(CarriageError::Askew)?;
            bogies.iter().try_for_each(|&cart| rails.set_carrier(cart, Some(id.uuid)))?;
            rails.set_pace(carts[0], Pace::Stepped)?;
            let ends = Fit::of(vessel, &seat, &bogies, rails, content);
            fit_train(rails, &rails.train(carts[0]), &ends)?;
            railway.roster.carriages.insert(id.uuid, Entry { bogies, frame, ..Entry::default() });
            railway.review_carriages();
            railway.is_linked = true;

            let step = server.change(id.uuid, content, |vessel, limits| {
                vessel.carrier.set_attachment(Site::Carrier, seat.attachment(), limits)?;
                Ok(vessel.step.take())
            })?;
            server.log.undo.push(Undo::Driven(id.uuid, step));
            Ok(())
        })
    }

    /// Makes a carriage a free carrier, where it stands. Its bogies stay coupled, and keep their
    /// speed. It needs [`Action::Steer`] on the carrier.
    pub fn unmount(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        self.permitted(host, caller, Action::Steer, id)?;
        self.carriage(id.uuid).ok_or(CarriageError::NotMounted)?;
        self.active(host, caller, Action::Steer, id)?;
        self.transaction(host, |server, host| {
            server.free_bogies(id.uuid);
            server.change(id.uuid, &*host.content(), |vessel, _| {
                // Only damage takes it away, and that must not keep the carrier on its bogies.
                _ = vessel.carrier.remove_attachment(Site::Carrier, &Seat::key());
                Ok(())
            })
        })
    }

    /// Takes a carrier off its bogies, if it has any.
    pub(crate) fn free_bogies(&mut self, carrier: Uuid) {
        let Some(Carriage { dimension, .. }) = self.carriage(carrier) else { return };
        self.guard_rails(&dimension);
        self.railways.0.entry(dimension).and_modify(|railway| railway.free_carriage(carrier));
    }

    fn check_bogie(&self, vessel: &Vessel, cart: &Cart) -> Result<(), Refusal> {
        self.check_unladen(cart.id)?;
        cart.state.rail.ok_or(RailError::Derailed(cart.id))?;
        let pose = vessel.carrier.pose();
        let mut over = cells_over(pose, cart.position());
        if cart.dimension != *vessel.dimension()
            || !over.any(|it| vessel.carrier.cell(it).is_some())
        {
            return Err(CarriageError::NotUnder(cart.id).into());
        }
        cart.rider.map_or(Ok(()), |rider| Err(Refusal::ActorInTheWay(rider)))
    }
}

/// The local positions that a line up from a rail passes through.
fn cells_over(pose: &Pose, rail: Vec3) -> impl Iterator<Item = BlockPos> {
    let heights = (0..).map(|halves| 0.25 + f64::from(halves) / 2.0);
    heights.take_while(|&height| height < Carriage::HEADROOM + 0.5).map(move |height| {
        let local = pose.local_from_world(rail + Vec3::y() * height);
        BlockPos::from(<[i32; 3]>::from(local.map(|along| along.floor() as i32)))
    })
}

/// Holds two carts as far apart as they are.
fn join(rails: &mut Rails, first: Uuid, second: Uuid) -> Result<(), Refusal> {
    if rails.spacing(first, second).is_err() {
        rails.couple(first, second, Spacing::Present)?;
    }
    let wheelbase = rails.distance_between(first, second).ok_or(RailError::NotCoupled)?;
    if wheelbase > Carriage::MAX_WHEELBASE {
        return Err(CarriageError::TooLong.into());
    }
    // Carts that have just met may be a rounding short of a block apart.
    Ok(rails.set_spacing(first, second, wheelbase.max(1.0))?)
}

//! Lone carts stepped tick by tick and block by block, over a hash map of rails.
//!
//! Within a tick it integrates exactly, splitting at each block and at each speed where the
//! acceleration changes. A cart remembers its rail, and uses the maps only on entering a block.
//! It then looks for a cart in the next block, but only counts such meetings: its answers hold
//! until the first.

mod network;

use foldhash::HashMap;
use network::Way;
pub use network::{Kind, Network, Pos, Rail, Shape, step};

const FRICTION: f64 = 0.4;
const REST: f64 = 0.025;
const BOOST_BELOW: f64 = 8.0;
const TOP: f64 = 10.0;

/// A cart on the rails, or where it left them.
#[derive(Clone, Copy, Debug)]
pub struct Cart {
    way: Way,
    /// The way through the block before this one.
    behind: Option<Way>,
    /// The way through the next block, if the cart reversed before it was clear of it.
    ahead: Option<Way>,
    along: f64,
    /// Along the way that it is going.
    pub speed: f64,
    /// Whether a rider presses forward.
    pub driven: bool,
    /// Whether it has run off an open end.
    pub derailed: bool,
}

/// A cart entering or leaving a detector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signal {
    /// In seconds.
    pub time: f64,
    /// The cart's place in [`Stepper::carts`].
    pub cart: usize,
    /// The detector.
    pub pos: Pos,
    /// Whether it entered.
    pub on: bool,
}

/// Carts and the network that they run on.
#[derive(Clone, Debug, Default)]
pub struct Stepper {
    /// The track.
    pub network: Network,
    /// The carts.
    pub carts: Vec<Cart>,
    /// In order for each cart.
    pub signals: Vec<Signal>,
    /// How often a cart has found another in the next block.
    pub meetings: usize,
    occupants: HashMap<Pos, usize>,
    time: f64,
}

impl Stepper {
    /// Adds a cart in the middle of a rail, as if it had come in by the side `from`.
    pub fn add(&mut self, pos: Pos, from: usize, speed: f64, driven: bool) {
        let way = self.network.way(pos, from);
        let along = way.length / 2.0;
        self.carts.push(Cart {
            way,
            behind: None,
            ahead: None,
            along,
            speed,
            driven,
            derailed: false,
        });
        self.occupants.insert(pos, self.carts.len() - 1);
        self.signal(self.carts.len() - 1, 0.0, true);
    }

    /// Moves every cart on by so many seconds.
    pub fn tick(&mut self, seconds: f64) {
        for index in 0..self.carts.len() {
            let mut left = seconds;
            while left > 0.0 && !self.carts[index].derailed {
                if self.carts[index].roll(&self.network, &mut left) {
                    self.cross(index, seconds - left);
                }
            }
        }
        self.time += seconds;
    }

    fn cross(&mut self, index: usize, elapsed: f64) {
        self.signal(index, elapsed, false);
        let cart = &mut self.carts[index];
        self.occupants.remove(&cart.way.pos);
        let Some(next) = cart.way.next else { return cart.derailed = true };
        let way =
            cart.ahead.take().unwrap_or_else(|| self.network.way(next, (cart.way.to + 2) % 4));
        (cart.behind, cart.way, cart.along) = (Some(cart.way), way, 0.0);
        self.occupants.insert(next, index);
        self.meetings +=
            usize::from(way.next.is_some_and(|next| self.occupants.contains_key(&next)));
        self.signal(index, elapsed, true);
    }

    fn signal(&mut self, cart: usize, elapsed: f64, on: bool) {
        let way = &self.carts[cart].way;
        if way.rail.kind == Kind::Detector {
            self.signals.push(Signal { time: self.time + elapsed, cart, pos: way.pos, on });
        }
    }
}

impl Cart {
    /// The middle of its underside.
    pub fn position(&self) -> [f64; 3] {
        self.way.point(self.along)
    }

    /// Moves until the acceleration changes or the time is used up. Says if it left its block.
    fn roll(&mut self, network: &Network, left: &mut f64) -> bool {
        let (mut rate, mut goal) = self.acceleration();
        // The swings in a dip would otherwise never end.
        let swung_out = self.along == 0.0 && self.speed <= 0.001;
        if self.speed == 0.0 || (rate < 0.0 && (self.speed <= goal || swung_out)) {
            self.speed = 0.0;
            if !self.start(network) {
                *left = 0.0;
                return false;
            }
            (rate, goal) = self.acceleration();
        }
        let (mut time, mut speed) = (*left, self.speed + rate * *left);
        if rate * (speed - goal) > 0.0 {
            (time, speed) = ((goal - self.speed) / rate, goal);
        }
        let (distance, room) = ((self.speed + speed) / 2.0 * time, self.room());
        if distance < room {
            (self.along, self.speed, *left) = (self.along + distance, speed, *left - time);
            return false;
        }
        if room > 0.0 {
            speed = (self.speed * self.speed + 2.0 * rate * room).max(0.0).sqrt();
            *left -= 2.0 * room / (self.speed + speed);
            (self.along, self.speed) = (self.along + room, speed);
        }
        if !self.way.wall_ahead {
            return true;
        }
        self.speed = 0.0;
        self.reverse(network);
        false
    }

    fn room(&self) -> f64 {
        (self.way.length - self.along - if self.way.wall_ahead { 0.5 } else { 0.0 }).max(0.0)
    }

    /// The acceleration, and the speed at which it ends.
    fn acceleration(&self) -> (f64, f64) {
        let gravity = -2.45 * self.way.rise;
        let fast = gravity + if self.driven { 4.0 } else { -FRICTION };
        let slow = match self.way.rail.kind {
            Kind::Powered if !self.driven => {
                gravity + if self.way.rail.powered { 16.0 } else { -12.0 }
            }
            _ => fast,
        };
        let floor = if self.way.rise == 0.0 { REST } else { 0.0 };
        match self.speed {
            speed if speed < BOOST_BELOW => (slow, if slow > 0.0 { BOOST_BELOW } else { floor }),
            speed if fast > 0.0 => (if speed < TOP { fast } else { 0.0 }, TOP),
            speed if speed > BOOST_BELOW => (fast, BOOST_BELOW),
            _ => (slow.min(0.0), floor),
        }
    }

    /// Points a still cart the way that it sets off, if it does.
    fn start(&mut self, network: &Network) -> bool {
        let (rail, way) = (self.way.rail, self.way);
        let is_free = |room: f64, wall: bool| !wall || room > 0.5 + 1e-9;
        let sets_off = |rise: f64, driven: bool, wall_behind: bool| match rail.kind {
            _ if self.driven => driven || rise < 0.0,
            Kind::Powered => rail.powered && (wall_behind || rise < 0.0),
            _ => rise < 0.0,
        };
        let launch = |behind: bool, ahead: bool| behind && !ahead;
        if is_free(way.length - self.along, way.wall_ahead)
            && sets_off(way.rise, true, launch(way.wall_behind, way.wall_ahead))
        {
            return true;
        }
        let in_dip = self.along == 0.0 && self.behind.is_some_and(|behind| behind.rise <= 0.0);
        let back = !in_dip
            && is_free(self.along, way.wall_behind)
            && sets_off(-way.rise, false, launch(way.wall_ahead, way.wall_behind));
        if back {
            self.reverse(network);
        }
        back
    }

    fn reverse(&mut self, network: &Network) {
        let turn = |way: Way| network.route(way.pos, way.rail, way.to, way.from);
        self.ahead = self.behind.take().filter(|_| self.along < 0.5).map(turn);
        (self.way, self.along) = (turn(self.way), self.way.length - self.along);
    }
}

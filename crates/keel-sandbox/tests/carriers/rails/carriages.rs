//! Carriers on bogies, and short ways to build them.

mod mounting;
mod parting;
mod pausing;
mod running;
mod saving;
mod stopping;
mod wandering;

use std::assert_matches;

use super::*;

/// A carriage whose deck is one block over its rails.
#[derive(Clone, Debug)]
struct Coach {
    id: CarrierId,
    /// From west to east, as it was built.
    bogies: Vec<Uuid>,
    /// The local point that is midway between them.
    middle: Vec3,
}

impl Coach {
    fn alone(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}

/// A deck's length, how far it reaches to each side of the rails, and where its bogies are.
type Plan = (i32, i32, &'static [i32]);

const SHORT: Plan = (3, 1, &[0, 2]);
const LONG: Plan = (5, 1, &[0, 4]);
const TROLLEY: Plan = (3, 1, &[1]);

/// A loop with corners both ways and a hill. Its first side runs east along Z = 0.
const HILLY: [[i32; 3]; 11] = [
    [-6, Y, 0],
    [30, Y, 0],
    [30, Y, 12],
    [42, Y, 12],
    [42, Y, 26],
    [32, Y, 26],
    [26, Y + 6, 26],
    [14, Y + 6, 26],
    [8, Y, 26],
    [-6, Y, 26],
    [-6, Y, 0],
];

impl Yard {
    /// Lays rails on stone from each of these blocks to the next.
    fn track(&mut self, corners: &[[i32; 3]]) {
        let mut blocks = vec![BlockPos::from(corners[0])];
        for &corner in corners {
            while let Some(last) = blocks.last().copied().filter(|it| it.to_array() != corner) {
                let towards = |axis: usize| (corner[axis] - last.to_array()[axis]).signum();
                blocks.push(last.moved([0, 1, 2].map(towards)));
            }
        }
        let is_loop = corners.first() == corners.last();
        let count = blocks.len() - usize::from(is_loop);
        for (index, &pos) in blocks[..count].iter().enumerate() {
            let before = index.checked_sub(1).or(is_loop.then_some(count - 1));
            let ends = [before, Some(index + 1)].map(|it| it.and_then(|it| blocks.get(it)));
            let side = |to: &BlockPos| {
                Side::nearest(vec((to.x - pos.x).into(), 0.0, (to.z - pos.z).into()))
            };
            let shape = match (ends.iter().flatten().find(|it| it.y > pos.y), ends) {
                (Some(high), _) => RailShape::Slope(side(high)),
                (_, [Some(from), Some(to)]) => RailShape::joining(side(from), side(to)).unwrap(),
                (_, [from, to]) => RailShape::straight(side(from.or(to).unwrap())),
            };
            let rail = Rail::new(RailKind::Standard, shape);
            let state = RailContent::state(self.game.catalog(), &rail).unwrap();
            self.set(pos.moved([0, -1, 0]).to_array(), "stone");
            self.put(pos.to_array(), Cell::new(state));
        }
    }

    /// Makes a carrier of a deck that starts at `x` and of all that is on it, with carts beneath.
    fn unmounted(&mut self, x: i32, (length, side, bogies): Plan) -> Coach {
        self.fill([x, Y + 1, -side], [x + length - 1, Y + 1, side], "oak_planks");
        let id = self.lift([x, Y + 1, -side], [x + length - 1, Y + 4, side]);
        let along = f64::from(bogies.iter().sum::<i32>()) / bogies.len() as f64;
        let middle = vec(along + 0.5, -1.0, f64::from(side) + 0.5);
        let bogies = bogies.iter().map(|along| self.launch(x + along, "minecart", 0.0)).collect();
        Coach { id, bogies, middle }
    }

    fn try_mount(&mut self, id: CarrierId, carts: &[Uuid]) -> Result<(), Refusal> {
        self.ask(|server, host| server.mount(host, GAME, id, carts))
    }

    fn coach(&mut self, x: i32, plan: Plan) -> Coach {
        let coach = self.unmounted(x, plan);
        self.try_mount(coach.id, &coach.bogies).unwrap();
        coach
    }

    /// Coupled carriages from X = 0 eastwards, with `gap` blocks between their decks.
    fn train(&mut self, plans: &[Plan], gap: i32) -> Vec<Coach> {
        let (mut train, mut x) = (Vec::<Coach>::new(), 0);
        for &plan in plans {
            let coach = self.coach(x, plan);
            if let Some(&behind) = train.last().and_then(|it| it.bogies.last()) {
                self.order(behind, CartOrder::Couple(coach.bogies[0], Spacing::Present));
            }
            train.push(coach);
            x += plan.0 + gap;
        }
        train
    }

    fn control(&mut self, train: &[Coach], control: Control) {
        let carts = train.iter().flat_map(|coach| &coach.bogies);
        carts.for_each(|&cart| self.order(cart, CartOrder::Control(control)));
    }

    fn pose(&self, coach: &Coach) -> Pose {
        *self.carrier(coach.id).pose()
    }

    /// Its middle is midway between its bogies, it points along them, and it does not roll.
    #[track_caller]
    fn assert_seated(&self, coach: &Coach) {
        let pose = self.pose(coach);
        let [first, last] = [0, coach.bogies.len() - 1].map(|it| self.spot(coach.bogies[it]));
        let facing = self.motion(coach.bogies[0]).place.facing;
        let along = (last - first).try_normalize(0.0).unwrap_or(facing);
        assert_near(pose.world_from_local(coach.middle), (first + last) / 2.0, 1e-6);
        assert_near(pose.rotation().matrix() * Vec3::x(), along, 1e-6);
        assert!((pose.rotation().matrix() * Vec3::z()).y.abs() < 1e-6);
    }

    /// Ticks, and checks that each carriage stays on its bogies and within the step limits.
    #[track_caller]
    fn roll(&mut self, train: &[Coach], ticks: usize) -> Vec<Motion> {
        let mut motions = Vec::new();
        for _ in 0..ticks {
            let before = Vec::from_iter(train.iter().map(|coach| self.pose(coach)));
            motions.extend(self.tick().unwrap().motions);
            for (coach, before) in train.iter().zip(before) {
                self.assert_seated(coach);
                let (after, limits) = (self.pose(coach), self.server.config().limits);
                let turn = after.rotation().matrix() * before.rotation().matrix().transpose();
                let degrees = ((turn.trace() - 1.0) / 2.0).min(1.0).acos().to_degrees();
                let blocks = (after.translation() - before.translation()).norm();
                assert!(blocks <= limits.step_blocks + 1e-6, "a step of {blocks} blocks");
                assert!(degrees <= limits.step_degrees + 1e-4, "a turn of {degrees}°");
            }
        }
        motions
    }

    /// The same, with every step clear.
    #[track_caller]
    fn glide(&mut self, train: &[Coach], ticks: usize) {
        for _ in 0..ticks {
            let hindered = self.roll(train, 1).into_iter().find(|it| it.end != End::Clear);
            assert_eq!(hindered, None, "at {:?}", self.spot(train[0].bogies[0]));
        }
    }

    /// Where its westernmost bogie is along a line.
    fn x(&self, coach: &Coach) -> f64 {
        self.spot(coach.bogies[0]).x
    }

    fn speed(&self, coach: &Coach) -> f64 {
        self.motion(coach.bogies[0]).speed
    }

    fn send_off(&mut self, coach: &Coach, speed: f64) {
        self.order(coach.bogies[0], CartOrder::Speed(speed));
    }

    /// Checks that the carrier can be driven, and that no cart bears it.
    #[track_caller]
    fn assert_free(&mut self, coach: &Coach) {
        assert_eq!(self.server.carriage(coach.id.uuid), None);
        assert!(coach.bogies.iter().all(|&cart| self.server.carriage_on(cart).is_none()));
        assert_matches!(self.drive(coach.id, slide(0.0, 0.5, 0.0)).end, End::Clear);
    }
}

fn straight() -> Yard {
    let mut yard = attended();
    yard.line(-30..=60);
    yard
}

fn hilly() -> Yard {
    let mut yard = attended();
    yard.track(&HILLY);
    yard
}

fn refused<T>(cause: CarriageError) -> Result<T, Refusal> {
    Err(cause.into())
}

use crate::{
    InputError,
    geometry::{STILL_LENGTH_SQUARED, Vector, checked, dot, sub, z_before_x},
};

/// One move of an actor's feet, in world coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Movement {
    pub(crate) from: Vector,
    pub(crate) to: Vector,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Straight,
    ByAxis { z_before_x: bool },
    Ride,
}

impl Movement {
    /// A move along one line, as an arrow's. With equal ends, it is a tick spent still.
    #[inline]
    pub fn straight(from: [f64; 3], to: [f64; 3]) -> Result<Self, InputError> {
        Ok(Self { from: checked(from)?, to: checked(to)?, kind: Kind::Straight })
    }

    /// A move whose collisions were resolved one axis at a time. The order of the axes follows
    /// `requested`, the motion before those collisions.
    #[inline]
    pub fn by_axis(from: [f64; 3], to: [f64; 3], requested: [f64; 3]) -> Result<Self, InputError> {
        let kind = Kind::ByAxis { z_before_x: z_before_x(checked(requested)?) };
        Ok(Self { kind, ..Self::straight(from, to)? })
    }

    /// The straight move that the actor was given while the carriers took their step, because a
    /// deck carried or pushed it. Only a tick's first ride has this meaning; see [`Frame`].
    ///
    /// [`Frame`]: crate::Frame
    #[inline]
    pub fn ride(from: [f64; 3], to: [f64; 3]) -> Result<Self, InputError> {
        Ok(Self { kind: Kind::Ride, ..Self::straight(from, to)? })
    }

    /// Where the feet start.
    #[inline]
    pub fn from(&self) -> [f64; 3] {
        self.from
    }

    /// Where the feet end.
    #[inline]
    pub fn to(&self) -> [f64; 3] {
        self.to
    }
}

/// Gathers an actor's movements over one tick, as vanilla does.
#[derive(Clone, Debug, Default)]
pub struct MovementLog {
    movements: Vec<Movement>,
}

impl MovementLog {
    /// How many records are kept apart.
    pub const CAPACITY: usize = 100;

    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a movement. A full log first merges its oldest two into a straight one.
    pub fn record(&mut self, movement: Movement) {
        if self.movements.len() >= Self::CAPACITY {
            let oldest = self.movements.remove(0);
            let next = &mut self.movements[0];
            let rides = oldest.kind == Kind::Ride || next.kind == Kind::Ride;
            next.from = oldest.from;
            next.kind = if rides { Kind::Ride } else { Kind::Straight };
        }
        self.movements.push(movement);
    }

    /// The movements of a tick that took the feet from `previous` to `current`. A straight one
    /// covers whatever the records leave out at the end.
    pub fn finish(
        &mut self,
        previous: [f64; 3],
        current: [f64; 3],
    ) -> Result<&[Movement], InputError> {
        let recorded = self.movements.last().map(Movement::to);
        let rest = Movement::straight(recorded.unwrap_or(previous), current)?;
        let gap = sub(rest.to, rest.from);
        if recorded.is_none() || dot(gap, gap) > STILL_LENGTH_SQUARED {
            self.movements.push(rest);
        }
        Ok(&self.movements)
    }

    /// Empties the log for the next tick, and keeps its memory.
    pub fn clear(&mut self) {
        self.movements.clear();
    }
}

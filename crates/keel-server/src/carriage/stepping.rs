//! The steps that take a train's carriages some way along the track.

use keel_model::{Limits, Pose, Step, Uuid, Vec3};
use keel_rails::{Place, RailError, RailHook, Rails};

use super::seat::{Seat, frame};
use crate::{CarrierId, course::Span};

/// A turn of fewer radians is only rounding, even at the world border. It is left until more has
/// added up, as a step without a turn is much the cheaper.
const NO_TURN: f64 = 2e-8;
/// A step whose length is within this of its train's distance has run straight.
const STRAIGHT: f64 = 1e-7;
/// How often a move is shortened before the train gives up.
const MOST_TRIES: usize = 24;

/// A carriage that is in memory, and on its bogies.
pub(super) struct Wagon {
    pub id: CarrierId,
    pub pose: Pose,
    pub seat: Seat,
    pub bogies: Vec<Uuid>,
}

#[derive(Default)]
pub(super) struct Move {
    /// In blocks along the track.
    pub distance: f64,
    /// One for each carriage, or none if the train stays where it is.
    pub steps: Vec<Step>,
    /// Whether a share of the steps ends where that share of the distance does. On a curve it does
    /// not, as a step is a chord.
    pub is_straight: bool,
}

impl Wagon {
    /// There is none if the bogies have no frame there, or that is beyond the world border.
    fn span(&self, carts: &[(Uuid, Place)]) -> Option<Span> {
        let place = |bogie: &Uuid| carts.iter().find(|(cart, _)| cart == bogie).map(|it| it.1);
        let frame = frame(&self.bogies.iter().map(place).collect::<Option<Vec<_>>>()?)?;
        let span = Span::between(&self.pose, &self.seat.on(&frame)?)?;
        Some(if span.turn.norm() < NO_TURN { Span { turn: Vec3::zeros(), ..span } } else { span })
    }
}

/// The train's move of `distance`, or of less if a step would be over the limits.
pub(super) fn plan_move(
    rails: &mut Rails,
    wagons: &[Wagon],
    mut distance: f64,
    limits: &Limits,
    hook: &mut dyn RailHook,
) -> Result<Move, RailError> {
    if distance == 0.0 {
        return Ok(Move::default());
    }
    for tries in 0..MOST_TRIES {
        let carts = rails.preview(wagons[0].bogies[0], distance, hook)?;
        let Some(spans) = wagons.iter().map(|it| it.span(&carts)).collect::<Option<Vec<_>>>()
        else {
            distance /= 2.0;
            continue;
        };
        let steps = spans.iter().map(|span| Step::new(span.translation, span.turn, limits));
        if let Ok(steps) = steps.collect::<Result<Vec<_>, _>>() {
            let runs_straight = |step: &Step| {
                !step.turns() && (step.translation().norm() - distance).abs() < STRAIGHT
            };
            return Ok(Move { distance, is_straight: steps.iter().all(runs_straight), steps });
        }
        let excess = |Span { translation, turn }: &Span| {
            (translation.norm() / limits.step_blocks)
                .max(turn.norm().to_degrees() / limits.step_degrees)
        };
        // A step is not in proportion to the distance where the track bends, so each try that
        // fails leaves the next more to spare.
        let spare = 1.0 - 0.001 * (1 + 4 * tries * tries.min(4)) as f64;
        distance *= spare / spans.iter().map(excess).fold(1.0, f64::max);
    }
    Ok(Move::default())
}

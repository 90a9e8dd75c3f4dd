//! Steering. A ship holds its course when the player leaves the helm to walk its deck.

use keel_model::Vec3;
use keel_sandbox::net::{Helm, Request, Spot};
use keel_server::{CarrierId, rails::Control};

use super::{Session, actions::Wish};

/// For each notch or key, in a tick.
const BLOCKS_PER_NOTCH: f64 = 0.1;
const DEGREES_PER_NOTCH: f64 = 0.5;
const CLIMB_BLOCKS: f64 = 0.15;
const MOST_NOTCHES: i8 = 8;

pub(super) struct Wheel {
    pub carrier: CarrierId,
    /// In the carrier's axes.
    bow: Vec3,
    throttle: i8,
    rudder: i8,
    pub is_manned: bool,
    /// A carriage's throttle has one notch each way, which drive and brake.
    pub is_on_bogies: bool,
    sent: Option<Helm>,
}

impl Wheel {
    fn helm(&self, climb: i8) -> Helm {
        let ahead = self.bow * f64::from(self.throttle) * BLOCKS_PER_NOTCH;
        Helm {
            velocity: ahead + Vec3::y() * f64::from(climb) * CLIMB_BLOCKS,
            in_world_axes: false,
            turn_degrees: f64::from(self.rudder) * DEGREES_PER_NOTCH,
        }
    }

    fn control(&self) -> (Control, &'static str) {
        match self.throttle {
            ..0 => (Control::Brake, "braking"),
            0 => (Control::Coast, "coasting"),
            1.. => (Control::Forward, "driving"),
        }
    }

    pub fn describe(&self) -> String {
        if self.is_on_bogies {
            return self.control().1.into();
        }
        let way = if self.throttle < 0 { "astern" } else { "ahead" };
        let side = if self.rudder < 0 { "starboard" } else { "port" };
        let speed = 20.0 * BLOCKS_PER_NOTCH * f64::from(self.throttle.abs());
        let turn = 20.0 * DEGREES_PER_NOTCH * f64::from(self.rudder.abs());
        format!("{speed:.0} blocks/s {way}, {turn:.0}°/s to {side}")
    }
}

impl Session {
    pub(super) fn is_at_helm(&self) -> bool {
        self.wheel.as_ref().is_some_and(|wheel| wheel.is_manned)
    }

    /// The deck, or else the carrier in the crosshair, or else the one that is being steered.
    pub(super) fn ship(&self) -> Option<CarrierId> {
        let deck = self.client.course().and_then(|course| course.actor.berth).map(|it| it.carrier);
        let aimed =
            if let Some(Spot::Cell(hit)) = self.aim { Some(hit.cell.carrier) } else { None };
        deck.or(aimed).or(self.wheel.as_ref().map(|wheel| wheel.carrier))
    }

    pub(super) fn toggle_helm(&mut self) {
        self.keys.forget_taps();
        if let Some(wheel) = self.wheel.as_mut().filter(|it| it.is_manned) {
            wheel.is_manned = false;
            return;
        }
        let Some(carrier) = self.ship() else {
            return self.hud.warn("Cannot steer: stand on an assembled ship, or aim at one.");
        };
        let bow = Vec3::from(self.side_aboard(carrier).offset().map(f64::from));
        let under_way = self.wheel.take().filter(|it| it.carrier == carrier && it.throttle != 0);
        let is_on_bogies = self.is_carriage(carrier);
        let new = Wheel {
            carrier,
            bow,
            throttle: 0,
            rudder: 0,
            is_manned: true,
            is_on_bogies,
            sent: None,
        };
        self.wheel = Some(under_way.map_or(new, |it| Wheel { is_manned: true, sent: None, ..it }));
    }

    pub(super) fn notch(&mut self, ahead: i8, to_port: i8) {
        if let Some(wheel) = self.wheel.as_mut().filter(|it| it.is_manned) {
            let most = if wheel.is_on_bogies { 1 } else { MOST_NOTCHES };
            wheel.throttle = (wheel.throttle + ahead).clamp(-most, most);
            wheel.rudder = (wheel.rudder + to_port).clamp(-MOST_NOTCHES, MOST_NOTCHES);
        }
    }

    /// Tells the server of any change.
    pub(super) fn hold_helm(&mut self) {
        let Some(wheel) = &mut self.wheel else { return };
        let helm = wheel.helm(if wheel.is_manned { self.keys.axes()[1] } else { 0 });
        if wheel.sent.replace(helm) != Some(helm) {
            let request = match wheel.is_on_bogies {
                true => Request::Drive(wheel.carrier, wheel.control().0),
                false => Request::Steer(wheel.carrier, helm),
            };
            self.ask(request, Wish::Steer);
        }
    }

    pub(super) fn stop(&mut self) {
        if let Some(carriage) = self.ship().filter(|&it| self.is_carriage(it)) {
            self.ask(Request::Drive(carriage, Control::Brake), Wish::To("brake"));
        }
        self.wheel = None;
        self.ask(Request::ReleaseHelm, Wish::To("stop"));
    }

    pub(super) fn set_down(&mut self) {
        let Some(ship) = self.ship() else {
            return self.hud.warn("Cannot set down: stand on an assembled ship, or aim at one.");
        };
        self.wheel = None;
        self.ask(Request::Dock(ship), Wish::Dock(ship));
    }
}

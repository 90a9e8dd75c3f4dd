//! The window, and the loop that gives a session its input and its time.

mod screen;

use std::{
    io::{self, Write},
    time::Instant,
};

use keel_sandbox::net::TICK;
use screen::Screen;
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    keyboard::PhysicalKey,
    window::WindowId,
};

use crate::{Error, Input, Session};

/// Plays in a new window until the player quits. Call it once, on the main thread.
///
/// With `traces_input`, key, button and focus events are written to standard error.
pub fn play(session: Session, traces_input: bool) -> Result<(), Error> {
    let events = EventLoop::new().map_err(no_display)?;
    let mut app = App { session, traces_input, screen: None, last: Instant::now(), failure: None };
    events.run_app(&mut app).map_err(no_display)?;
    app.failure.map_or(Ok(()), Err)
}

/// Leaves out the place in winit's source with which its errors begin.
fn no_display(cause: impl ToString) -> Error {
    let text = cause.to_string();
    let located = text.strip_prefix("os error at ").and_then(|it| it.split_once(": "));
    Error::NoDisplay(located.map_or(&*text, |(_, cause)| cause).into())
}

struct App {
    session: Session,
    traces_input: bool,
    screen: Option<Screen>,
    last: Instant,
    failure: Option<Error>,
}

impl App {
    fn advance(&mut self) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.last, Instant::now());
        self.session.advance(self.last - before)
    }

    fn redraw(&mut self) -> Result<(), Error> {
        self.advance()?;
        self.screen.as_mut().map_or(Ok(()), |screen| screen.draw(&mut self.session))
    }

    fn end_if_failed(&mut self, events: &ActiveEventLoop, outcome: Result<(), Error>) {
        if let Err(cause) = outcome {
            self.failure.get_or_insert(cause);
            events.exit();
        }
    }

    fn trace(&self, what: &dyn std::fmt::Debug) {
        if self.traces_input {
            _ = writeln!(io::stderr(), "input: {what:?}");
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = Screen::open(events, &self.session).map(|screen| self.screen = Some(screen));
        self.end_if_failed(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let input = match event {
            WindowEvent::CloseRequested => return events.exit(),
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw();
                return self.end_if_failed(events, outcome);
            }
            WindowEvent::Focused(true) => return self.trace(&event),
            WindowEvent::Focused(false) => Input::Unfocus,
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                Input::Click(button)
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic: false,
                ..
            } => match state.is_pressed() {
                true => Input::Press(key),
                false => Input::Release(key),
            },
            _ => return,
        };
        self.trace(&input);
        self.session.input(input);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event {
            self.session.input(Input::Motion(right as f32, down as f32));
        }
    }

    /// A hidden window draws nothing, but its player must stay connected.
    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.session.has_quit() {
            return events.exit();
        }
        if let Some(screen) = self.screen.as_ref().filter(|_| self.last.elapsed() >= TICK) {
            screen.wake();
            let outcome = self.advance();
            self.end_if_failed(events, outcome);
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.last + TICK));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the display that it belongs to.
        self.screen = None;
    }
}

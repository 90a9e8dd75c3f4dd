//! A window's surface, title and pointer.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use wgpu::{CurrentSurfaceTexture as Current, TextureFormat};
use winit::{
    dpi::LogicalSize,
    event_loop::ActiveEventLoop,
    window::{CursorGrabMode, Window},
};

use super::no_display;
use crate::{
    Error, Session,
    gpu::{Gpu, Haze, Renderer},
    overlay::Overlay,
};

const TITLE: &str = "Keel";
const TITLE_PERIOD: Duration = Duration::from_millis(250);

pub(super) struct Screen {
    renderer: Renderer,
    overlay: Overlay,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    gpu: Gpu,
    window: Arc<Window>,
    has_mouse: bool,
    /// When the title was set, and the frames since.
    titled: (Instant, u32),
}

impl Screen {
    pub fn open(events: &ActiveEventLoop, session: &Session) -> Result<Self, Error> {
        let wanted = Window::default_attributes().with_title(TITLE);
        let window = events.create_window(wanted.with_inner_size(LogicalSize::new(1280, 720)));
        let (window, instance) = (Arc::new(window.map_err(no_display)?), Gpu::instance());
        let cannot_show = || Error::NoAdapter("none can draw in a window".into());
        let surface = instance.create_surface(window.clone()).map_err(|_| cannot_show())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(cannot_show)?;
        // Colours are worked out in sRGB already, so the surface must not convert them.
        let is_plain = |it: &TextureFormat| {
            matches!(it, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm)
        };
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(is_plain).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let samples =
            if gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu { 1 } else { 4 };
        Ok(Self {
            renderer: Renderer::new(&gpu, &session.view, config.format, samples),
            overlay: Overlay::new(),
            surface,
            config,
            is_configured: false,
            gpu,
            window,
            has_mouse: false,
            titled: (Instant::now(), 0),
        })
    }

    /// Asks for a frame.
    pub fn wake(&self) {
        self.window.request_redraw();
    }

    pub fn draw(&mut self, session: &mut Session) -> Result<(), Error> {
        self.hold_mouse(session.has_mouse());
        self.retitle(session);
        let Some(target) = self.next_target()? else { return Ok(()) };
        let size = [self.config.width, self.config.height];
        let mut camera = session.camera(f64::from(size[0]) / f64::from(size[1]));
        let haze =
            Haze { centre: camera.position, radius: 16.0 * f64::from(session.radius_chunks) };
        // The haze is a cylinder, so the ground shows from any height.
        camera.range = haze.radius + camera.position.y.abs() + 64.0;
        self.renderer.prepare(&self.gpu, &mut session.view, &camera, session.time, haze);
        self.overlay.begin(size);
        session.write(&mut self.overlay);
        self.renderer.draw(&self.gpu, &target.texture, &self.overlay.marks);
        self.gpu.check()?;
        self.gpu.queue.present(target);
        self.titled.1 += 1;
        self.wake();
        Ok(())
    }

    /// There is none while the window is hidden, or has just changed.
    fn next_target(&mut self) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(most));
        if size.contains(&0) {
            return Ok(None);
        }
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
            self.gpu.check()?;
        }
        let current = self.surface.get_current_texture();
        self.is_configured = !matches!(current, Current::Suboptimal(_) | Current::Outdated);
        match current {
            Current::Success(target) | Current::Suboptimal(target) => Ok(Some(target)),
            Current::Timeout | Current::Occluded | Current::Outdated => Ok(None),
            Current::Lost | Current::Validation => {
                self.gpu.check().and(Err(Error::graphics("the window's surface was lost")))
            }
        }
    }

    fn hold_mouse(&mut self, holds: bool) {
        if std::mem::replace(&mut self.has_mouse, holds) != holds {
            // Each system has one of the two ways. With neither, the mouse still turns the camera.
            let modes = [CursorGrabMode::Locked, CursorGrabMode::Confined];
            let modes = if holds { &modes[..] } else { &[CursorGrabMode::None] };
            _ = modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok());
            self.window.set_cursor_visible(!holds);
        }
    }

    fn retitle(&mut self, session: &Session) {
        let (elapsed, frames) = (self.titled.0.elapsed(), self.titled.1);
        if elapsed >= TITLE_PERIOD {
            let rate = f64::from(frames) / elapsed.as_secs_f64();
            let title = session.diagnostics().map(|it| format!("{TITLE} | fps {rate:.0} | {it}"));
            self.window.set_title(title.as_deref().unwrap_or(TITLE));
            self.titled = (Instant::now(), 0);
        }
    }
}

//! A sprite's pixels and its animation.

use std::io::Cursor;

use png::{ColorType, Decoder, Transformations};
use serde::Deserialize;

use crate::{Pass, Rgba};

const MAX_PIXELS: u64 = 1 << 24;
const MAX_FRAMES: usize = 4096;

/// An image, cut into frames that are numbered along its rows.
pub(crate) struct Sheet {
    pub pixels: Vec<Rgba>,
    width: usize,
    frame_size: [usize; 2],
    /// Each frame, after the tick at which it ends. Empty if the sprite is still.
    timeline: Vec<(u64, usize)>,
    interpolates: bool,
}

/// The contents of a `.png.mcmeta` file.
#[derive(Deserialize)]
pub(crate) struct Metadata {
    pub animation: Option<Animation>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Animation {
    pub frametime: Option<u32>,
    pub frames: Option<Vec<Frame>>,
    pub width: Option<usize>,
    pub height: Option<usize>,
    pub interpolate: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a frame is an index, or an object with an `index` and a `time`")]
pub(crate) enum Frame {
    Index(usize),
    Timed { index: usize, time: Option<u32> },
}

/// Two frames, and how many 256ths of the second are mixed into the first.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Blend([usize; 2], u32);

impl Sheet {
    pub fn still(width: usize, pixels: Vec<Rgba>) -> Self {
        let frame_size = [width, pixels.len() / width];
        Self { pixels, width, frame_size, timeline: Vec::new(), interpolates: false }
    }

    pub fn decode(png: &[u8]) -> Result<Self, String> {
        let mut decoder = Decoder::new(Cursor::new(png));
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let mut reader = decoder.read_info().map_err(|error| error.to_string())?;
        let (width, height) = reader.info().size();
        let size = reader.output_buffer_size();
        let Some(size) = size.filter(|_| u64::from(width) * u64::from(height) <= MAX_PIXELS) else {
            return Err(format!("{width} × {height} pixels are over the limit of {MAX_PIXELS}"));
        };
        let mut bytes = vec![0; size];
        let frame = reader.next_frame(&mut bytes).map_err(|error| error.to_string())?;
        let bytes = &bytes[..frame.buffer_size()];
        let pixels = match frame.color_type {
            ColorType::Rgba => bytes.as_chunks().0.to_vec(),
            ColorType::GrayscaleAlpha => {
                bytes.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
            }
            other => return Err(format!("its colour type {other:?} cannot be given an alpha")),
        };
        Ok(Self::still(frame.width as usize, pixels))
    }

    pub fn animated(mut self, animation: Animation) -> Result<Self, String> {
        let [width, height] = self.frame_size;
        let [across, down] = match (animation.width, animation.height) {
            (None, None) => [width.min(height); 2],
            (across, down) => [across.unwrap_or(width), down.unwrap_or(height)],
        };
        if !(width.is_multiple_of(across) && height.is_multiple_of(down)) {
            return Err(format!("frames of {across} × {down} do not tile {width} × {height}"));
        }
        let count = (width / across) * (height / down);
        if animation.frames.as_ref().map_or(count, Vec::len) > MAX_FRAMES {
            return Err(format!("it has more than {MAX_FRAMES} frames"));
        }
        let mut end = 0;
        for frame in animation.frames.unwrap_or_else(|| (0..count).map(Frame::Index).collect()) {
            let (index, time) = match frame {
                Frame::Index(index) => (index, None),
                Frame::Timed { index, time } => (index, time),
            };
            let ticks = time.or(animation.frametime).unwrap_or(1);
            if ticks == 0 {
                return Err("a frame lasts 0 ticks".into());
            }
            if index < count {
                end += u64::from(ticks);
                self.timeline.push((end, index));
            }
        }
        if self.timeline.len() < 2 {
            self.timeline.clear();
        }
        let interpolates = animation.interpolate == Some(true);
        Ok(Self { frame_size: [across, down], interpolates, ..self })
    }

    pub fn is_animated(&self) -> bool {
        !self.timeline.is_empty()
    }

    pub fn longest_side(&self) -> usize {
        self.frame_size[0].max(self.frame_size[1])
    }

    pub fn pass(&self) -> Pass {
        let pass = |pixel: &Rgba| match pixel[3] {
            255 => Pass::Opaque,
            0 => Pass::Cutout,
            _ => Pass::Translucent,
        };
        self.pixels.iter().map(pass).max().unwrap_or(Pass::Opaque)
    }

    pub fn blend_at(&self, tick: u64) -> Blend {
        let Some(&(period, _)) = self.timeline.last() else { return Blend::default() };
        let tick = tick % period;
        let at = self.timeline.partition_point(|&(end, _)| end <= tick);
        let (end, frame) = self.timeline[at];
        if !self.interpolates {
            return Blend([frame; 2], 0);
        }
        let start = at.checked_sub(1).map_or(0, |before| self.timeline[before].0);
        let (_, next) = self.timeline[(at + 1) % self.timeline.len()];
        Blend([frame, next], ((tick - start) * 256 / (end - start)) as u32)
    }

    /// A pixel of the blend, stretched to a square of `side`.
    pub fn pixel(&self, Blend(frames, share): Blend, [x, y]: [usize; 2], side: usize) -> Rgba {
        let [across, down] = self.frame_size;
        let columns = self.width / across;
        let [first, second] = frames.map(|frame| {
            let x = frame % columns * across + x * across / side;
            let y = frame / columns * down + y * down / side;
            self.pixels[y * self.width + x].map(u32::from)
        });
        [0, 1, 2, 3].map(|at| ((first[at] * (256 - share) + second[at] * share) >> 8) as u8)
    }
}

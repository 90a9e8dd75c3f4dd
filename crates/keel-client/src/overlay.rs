//! Text and rectangles over the world.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use keel_draw::assets::Rgba;

/// A character and its eight rows on each line. A row is a byte, whose low five bits are pixels.
const FONT: &str = include_str!("font.txt");
const ADVANCE: f32 = 6.0;
const LINE: f32 = 10.0;
const PADDING: f32 = 3.0;
/// The screen is at least this many of the font's pixels wide and high, if it has them.
const LEAST_SIZE: [f32; 2] = [560.0, 340.0];

pub(crate) type Line = (String, Rgba);

/// A rectangle of 5 × 8 dots.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Mark {
    /// Two corners, from 0 to 1 across the screen.
    bounds: [f32; 4],
    rows: [u32; 2],
    colour: Rgba,
    padding: u32,
}

pub(crate) struct Overlay {
    pub marks: Vec<Mark>,
    glyphs: BTreeMap<char, u64>,
    /// In the font's pixels.
    size: [f32; 2],
}

impl Overlay {
    pub fn new() -> Self {
        let glyph = |line: &str| {
            let (character, rows) = line.split_once(' ')?;
            Some((character.parse().ok()?, u64::from_str_radix(rows, 16).ok()?))
        };
        let glyphs = FONT.lines().filter_map(glyph).chain([(' ', 0)]).collect();
        Self { marks: Vec::new(), glyphs, size: LEAST_SIZE }
    }

    pub fn begin(&mut self, pixels: [u32; 2]) {
        let [width, height] = pixels.map(|it| it as f32);
        let scale = (width / LEAST_SIZE[0]).min(height / LEAST_SIZE[1]).floor().max(1.0);
        self.size = [width / scale, height / scale];
        self.marks.clear();
    }

    pub fn crosshair(&mut self) {
        let [x, y] = self.size.map(|it| (it / 2.0).floor());
        for (rim, colour) in [(0.5, [0, 0, 0, 110]), (0.0, [255; 4])] {
            for [w, h] in [[4.0 + rim, 0.5 + rim], [0.5 + rim, 4.0 + rim]] {
                self.mark([x - w, y - h], [2.0 * w, 2.0 * h], u64::MAX, colour);
            }
        }
    }

    /// Lines on a dark ground. `anchor` runs from 0 at the top left to 1 at the bottom right.
    pub fn panel(&mut self, anchor: [f32; 2], lines: &[Line]) {
        let columns = ((self.size[0] - 4.0 * PADDING) / ADVANCE).max(1.0) as usize;
        let rows = lines.iter().flat_map(|(text, colour)| {
            wrapped(text, columns).into_iter().map(move |row| (row, *colour))
        });
        let rows = Vec::from_iter(rows);
        let Some(longest) = rows.iter().map(|(row, _)| row.len()).max() else { return };
        let size =
            [longest as f32 * ADVANCE, rows.len() as f32 * LINE].map(|it| it + 2.0 * PADDING);
        let [x, y] = [0, 1].map(|axis| {
            (PADDING + anchor[axis] * (self.size[axis] - size[axis] - 2.0 * PADDING)).floor()
        });
        self.mark([x, y], size, u64::MAX, [12, 18, 30, 170]);
        for (line, (row, colour)) in rows.into_iter().enumerate() {
            for (column, character) in row.iter().enumerate() {
                let dots = *self.glyphs.get(character).unwrap_or(&self.glyphs[&'?']);
                let at = [x + column as f32 * ADVANCE, y + 1.0 + line as f32 * LINE];
                self.mark(at.map(|it| it + PADDING), [5.0, 8.0], dots, colour);
            }
        }
    }

    fn mark(&mut self, [x, y]: [f32; 2], [width, height]: [f32; 2], dots: u64, colour: Rgba) {
        let [across, down] = self.size;
        let bounds = [x / across, y / down, (x + width) / across, (y + height) / down];
        let rows = [(dots >> 32) as u32, dots as u32];
        self.marks.push(Mark { bounds, rows, colour, padding: 0 });
    }
}

/// Breaks at spaces where it can.
fn wrapped(text: &str, columns: usize) -> Vec<Vec<char>> {
    let (mut rows, mut rest) = (Vec::new(), Vec::from_iter(text.chars()));
    while rest.len() > columns {
        let end = rest[..columns].iter().rposition(|it| *it == ' ').map_or(columns, |at| at + 1);
        rows.push(rest.drain(..end).collect());
    }
    rows.push(rest);
    rows
}

//! A run's ratios as a bar chart, in SVG.

use std::fmt::Write;

use crate::report::Row;

const WIDTH: f64 = 760.0;
const LEFT: f64 = 190.0;
const TOP: f64 = 44.0;
const PITCH: f64 = 22.0;
/// The axis is logarithmic, and runs between these.
const RANGE: [f64; 2] = [0.5, 500.0];

fn x_of(ratio: f64) -> f64 {
    let share = (ratio.clamp(RANGE[0], RANGE[1]) / RANGE[0]).ln() / (RANGE[1] / RANGE[0]).ln();
    LEFT + share * (WIDTH - LEFT - 150.0)
}

pub(super) fn draw(rows: &[Row]) -> Result<String, std::fmt::Error> {
    let bars = Vec::from_iter(rows.iter().filter_map(|row| Some((row, row.peer.as_ref()?))));
    let (bottom, level, mut svg) = (TOP + PITCH * bars.len() as f64, x_of(1.0), String::new());
    let height = bottom + 30.0;
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">"#
    )?;
    writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    writeln!(
        svg,
        r#"<text x="{level:.0}" y="24" font-size="15">How many times as fast as its peer Keel is</text>"#
    )?;
    for mark in [1.0, 3.0, 10.0, 30.0, 100.0, 300.0] {
        let (x, y) = (x_of(mark), bottom + 18.0);
        writeln!(
            svg,
            r##"<path d="M{x:.0} {TOP}V{bottom}" stroke="#ccc"/><text x="{x:.0}" y="{y}" text-anchor="middle">{mark}×</text>"##
        )?;
    }
    for (index, (Row { suite, case, .. }, peer)) in bars.into_iter().enumerate() {
        let (y, end) = (TOP + PITCH * (index as f64 + 0.5), x_of(peer.ratio));
        let (text_y, label_x, note_x) = (y + 4.0, LEFT - 8.0, end.max(level) + 6.0);
        writeln!(
            svg,
            r#"<text x="{label_x}" y="{text_y}" text-anchor="end">{suite} {case}</text>"#
        )?;
        writeln!(
            svg,
            r##"<path d="M{level:.0} {y}H{end:.0}" stroke="#2b6cb0" stroke-width="15"/>"##
        )?;
        writeln!(
            svg,
            r#"<text x="{note_x:.0}" y="{text_y}">{:.1}× {}</text>"#,
            peer.ratio, peer.peer
        )?;
    }
    Ok(svg + "</svg>\n")
}

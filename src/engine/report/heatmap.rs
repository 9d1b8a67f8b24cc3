//! A grid of values with named rows and columns, and its picture for a paper.

use super::svg::{GRID, INK, MUTED, document, line, shortened, text, upright, width_of};

const CELL: f64 = 12.0;
/// More columns than this go on in another band below.
const BAND: usize = 56;
/// Labels are 9 pixels high, and [`width_of`] measures 12.
const SMALL: f64 = 0.75;
const LABEL_LETTERS: usize = 18;
const MARGIN: f64 = 8.0;

/// From white through blue to near black. Its lightness only falls, so it reads the same in grey
/// and with any colour vision.
pub const PAPER_COLOURS: [[u8; 3]; 5] = [[255, 255, 255], [186, 218, 240], [82, 156, 210], [16, 84, 158], [6, 26, 72]];

#[derive(Clone, Debug, Default)]
pub struct Heatmap {
    pub title: String,
    pub row_title: String,
    pub column_title: String,
    pub value_title: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// For each column, the name of its group.
    pub groups: Vec<String>,
    /// Row by row; none is negative.
    pub values: Vec<f32>,
}

/// The colour of `value` on a scale that ends at `peak`. The scale follows the square root, since
/// a few large values would otherwise hide all the rest.
pub fn colour(colours: &[[u8; 3]; 5], value: f32, peak: f32) -> [u8; 3] {
    blend(colours, (value / peak).sqrt())
}

/// The colour at `place`, from 0 at the first of `colours` to 1 at the last.
pub(super) fn blend(colours: &[[u8; 3]; 5], place: f32) -> [u8; 3] {
    let place = 4.0 * place.clamp(0.0, 1.0);
    let (from, part) = ((place as usize).min(3), place - (place as usize).min(3) as f32);
    [0, 1, 2]
        .map(|at| (f32::from(colours[from][at]) * (1.0 - part) + f32::from(colours[from + 1][at]) * part).round() as u8)
}

fn short(label: &str) -> String {
    shortened(label, LABEL_LETTERS)
}

fn cell(x: f64, y: f64, (width, height): (f64, f64), [red, green, blue]: [u8; 3]) -> String {
    format!(r##"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="#{red:02x}{green:02x}{blue:02x}"/>"##)
}

impl Heatmap {
    pub fn peak(&self) -> f32 {
        self.values.iter().copied().fold(f32::MIN_POSITIVE, f32::max)
    }

    /// The runs of columns in one group.
    pub fn runs(&self, within: std::ops::Range<usize>) -> impl Iterator<Item = (&str, std::ops::Range<usize>)> {
        self.groups[within.clone()].chunk_by(|a, b| a == b).scan(within.start, |start, run| {
            *start += run.len();
            Some((run[0].as_str(), *start - run.len()..*start))
        })
    }

    pub fn svg(&self) -> String {
        let widest =
            |labels: &[String]| labels.iter().map(|label| SMALL * width_of(&short(label))).fold(0.0, f64::max).ceil();
        let (left, height, peak) =
            (MARGIN + 20.0 + widest(&self.rows) + 4.0, CELL * self.rows.len() as f64, self.peak());
        let (mut cells, mut labels, mut parts, mut top) = (Vec::new(), Vec::new(), Vec::new(), MARGIN);
        for first in (0..self.columns.len()).step_by(BAND) {
            let band = first..self.columns.len().min(first + BAND);
            let x = |column: usize| left + CELL * (column - first) as f64;
            top += 30.0;
            let mut taken = [f64::MIN; 2];
            for (name, run) in self.runs(band.clone()) {
                let (from, to) = (x(run.start), x(run.end));
                parts.push(line((from + 1.5, top - 4.0), (to - 1.5, top - 4.0), MUTED, 1.0));
                parts.push(line((from, top), (from, top + height), MUTED, 0.5));
                // A name that would touch the one before it stands a line higher, on a stalk.
                let (middle, half) = (from.midpoint(to), 0.42 * width_of(name));
                if let Some(level) = taken.iter().position(|&end| end < middle - half) {
                    let y = top - 8.5 - 12.0 * level as f64;
                    taken[level] = middle + half;
                    parts.extend((level > 0).then(|| line((middle, y + 2.0), (middle, top - 4.0), MUTED, 0.5)));
                    parts.push(format!(r#"<g font-size="10.5">{}</g>"#, text(middle, y, "middle", INK, name)));
                }
            }
            for (at, (label, row)) in self.rows.iter().zip(self.values.chunks(self.columns.len())).enumerate() {
                let y = top + CELL * at as f64;
                labels.push(text(left - 4.0, y + 9.2, "end", INK, &short(label)));
                cells
                    .extend(band.clone().map(|at| cell(x(at), y, (CELL, CELL), colour(&PAPER_COLOURS, row[at], peak))));
            }
            labels.extend(
                band.clone().map(|at| upright(x(at) + 9.2, top + height + 4.0, "end", &short(&self.columns[at]))),
            );
            let width = x(band.end) - left;
            parts.push(format!(r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="none" stroke="{MUTED}" stroke-width="0.5"/>"#));
            parts.push(upright(MARGIN + 10.0, top + height / 2.0, "middle", &self.row_title));
            top += height + 4.0 + widest(&self.columns[band]) + 4.0;
        }

        let right = left + (CELL * self.columns.len().min(BAND) as f64).max(width_of(&self.value_title) + 140.0);
        parts.push(text(
            left + CELL * self.columns.len().min(BAND) as f64 / 2.0,
            top + 10.0,
            "middle",
            INK,
            &self.column_title,
        ));
        let (scale, y) = (right - 132.0, top + 24.0);
        for step in 0..60_u8 {
            let shade = colour(&PAPER_COLOURS, ((f32::from(step) + 0.5) / 60.0).powi(2), 1.0);
            cells.push(cell(scale + 2.0 * f64::from(step), y, (2.0, 9.0), shade));
        }
        parts.push(format!(r#"<rect x="{scale}" y="{y}" width="120" height="9" fill="none" stroke="{GRID}"/>"#));
        for (place, value) in [(0.0, "0".into()), (60.0, format!("{:.3}", peak / 4.0)), (120.0, format!("{peak:.3}"))] {
            labels.push(text(scale + place, y + 20.0, "middle", MUTED, &value));
        }
        labels.push(text(scale - 8.0, y + 8.0, "end", MUTED, &format!("{} (square-root scale)", self.value_title)));
        parts.insert(0, format!("<g shape-rendering=\"crispEdges\">\n{}\n</g>", cells.join("\n")));
        parts.push(format!("<g font-size=\"9\">\n{}\n</g>", labels.join("\n")));
        document((right + MARGIN).ceil(), y + 22.0 + MARGIN, &self.title, &parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use resvg::usvg::roxmltree::Document;

    #[test]
    fn tokens_stay_text_and_every_value_has_a_cell() {
        let columns: Vec<String> = (0..BAND + 4).map(|at| format!("</s>&{at}")).collect();
        let mut values = vec![0.0; 2 * columns.len()];
        values[BAND + 1] = 0.5;
        let (rows, groups) = (vec!["<".into(), "\"".into()], vec!["g".into(); columns.len()]);
        let svg = Heatmap { rows, columns: columns.clone(), groups, values, ..Heatmap::default() }.svg();
        let document = Document::parse(&svg).unwrap();
        let texts: Vec<_> = document.descendants().filter_map(|node| node.text()).collect();
        assert!(columns.iter().all(|label| texts.contains(&label.as_str())));
        let cells = document.descendants().filter(|node| node.attribute("width") == Some("12"));
        let fills: Vec<_> = cells.filter_map(|node| node.attribute("fill")).collect();
        assert_eq!(fills.len(), 2 * columns.len());
        assert_eq!(fills.iter().position(|&fill| fill != "#ffffff"), Some(2 * BAND + 1));
    }
}

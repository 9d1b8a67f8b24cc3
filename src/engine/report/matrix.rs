//! A grid of correlations, and its picture for a paper.

use super::figure::Drawing;
use super::heatmap::blend;
use super::svg::{GRID, INK, MARGIN, MUTED, document, hex, rect, shortened, slanting, text, width_of};
use super::table::Table;
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

/// From vermilion through near white to blue, which stay distinct with any colour vision.
const COLOURS: [[u8; 3]; 5] = [[166, 54, 3], [244, 170, 112], [247, 247, 247], [136, 190, 224], [8, 81, 156]];
const CELL_WIDTH: f64 = 48.0;
const CELL_HEIGHT: f64 = 17.0;
/// More rows than this go on in a second panel to the right.
const PANEL_ROWS: usize = 26;
const LABEL_LETTERS: usize = 40;
const SCALE_WIDTH: f64 = 120.0;

#[derive(Clone, Debug, Default)]
pub struct Matrix {
    pub title: String,
    pub value_title: String,
    /// What the mark on a cell means.
    pub mark_title: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row by row. One that is undefined stays empty.
    pub cells: Vec<Option<Entry>>,
    /// The numbers behind the picture.
    pub data: Table,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    /// From -1 to 1.
    pub value: f64,
    pub marked: bool,
}

pub fn colour(value: f64) -> [u8; 3] {
    blend(&COLOURS, (value as f32 + 1.0) / 2.0)
}

impl Entry {
    /// Whether its colour needs white text.
    pub fn is_dark(self) -> bool {
        self.value.abs() > 0.74
    }

    /// Two places, with a true minus sign and none on nought.
    pub fn label(self) -> String {
        format!("{}{:.2}", if self.value <= -0.005 { "−" } else { "" }, self.value.abs())
    }
}

fn widest(labels: &[String]) -> f64 {
    labels.iter().map(|label| width_of(&shortened(label, LABEL_LETTERS))).fold(0.0, f64::max).ceil()
}

impl Matrix {
    pub fn cell(&self, row: usize, column: usize) -> Option<Entry> {
        *self.cells.get(row * self.columns.len() + column)?
    }

    fn panel(&self, rows: Range<usize>, left: f64, top: f64, slanted: bool) -> Vec<String> {
        let (mut parts, x) = (Vec::new(), |column: usize| left + CELL_WIDTH * column as f64);
        for (column, name) in self.columns.iter().enumerate() {
            let (middle, name) = (x(column) + CELL_WIDTH / 2.0, shortened(name, LABEL_LETTERS));
            parts.push(match slanted {
                true => slanting(middle, top - 4.0, "start", INK, &name),
                false => text(middle, top - 5.0, "middle", INK, &name),
            });
        }
        for (at, row) in rows.enumerate() {
            let y = top + CELL_HEIGHT * at as f64;
            parts.push(text(left - 5.0, y + 12.2, "end", INK, &shortened(&self.rows[row], LABEL_LETTERS)));
            for column in 0..self.columns.len() {
                let (x, width, height) = (x(column), CELL_WIDTH - 1.0, CELL_HEIGHT - 1.0);
                let Some(entry) = self.cell(row, column) else {
                    parts.extend([
                        rect(x, y, width, height, GRID),
                        rect(x + 0.5, y + 0.5, width - 1.0, height - 1.0, "white"),
                    ]);
                    continue;
                };
                let ink = if entry.is_dark() { "white" } else { INK };
                let mark = if entry.marked { text(x + 39.5, y + 12.0, "start", ink, "*") } else { String::new() };
                parts.push(rect(x, y, width, height, &hex(colour(entry.value))));
                parts.push(format!(
                    r#"<g font-size="11">{}{mark}</g>"#,
                    text(x + 38.5, y + 12.0, "end", ink, &entry.label())
                ));
            }
        }
        parts
    }
}

impl Drawing for Matrix {
    fn svg(&self) -> String {
        let slanted = widest(&self.columns) > CELL_WIDTH;
        let slant = if slanted { (widest(&self.columns) * FRAC_1_SQRT_2).ceil() } else { 0.0 };
        let (top, count) = (MARGIN + 14.0 + slant, self.rows.len());
        let height = if count > PANEL_ROWS { count.div_ceil(2) } else { count.max(1) };
        let (mut parts, mut right) = (Vec::new(), MARGIN);
        for first in (0..count).step_by(height) {
            let rows = first..count.min(first + height);
            let left = right + widest(&self.rows[rows.clone()]) + if first > 0 { 14.0 } else { 5.0 };
            parts.extend(self.panel(rows, left, top, slanted));
            right = left + CELL_WIDTH * self.columns.len() as f64;
        }

        let key_width = width_of(&self.value_title) + SCALE_WIDTH + width_of(&self.mark_title) + 36.0;
        let left = (right - key_width).max(MARGIN) + width_of(&self.value_title) + 10.0;
        let (left, y) = (left.round(), top + CELL_HEIGHT * height as f64 + 10.0);
        let shade = |step: u8| {
            let place = f64::from(step) / 60.0;
            rect(left + SCALE_WIDTH * place, y, 2.0, 9.0, &hex(colour(2.0 * place - 59.0 / 60.0)))
        };
        parts.push(format!(r#"<g shape-rendering="crispEdges">{}</g>"#, (0..60).map(shade).collect::<String>()));
        for (place, label) in [(0.0, "−1"), (0.5, "0"), (1.0, "1")] {
            parts.push(text(left + SCALE_WIDTH * place, y + 22.0, "middle", MUTED, label));
        }
        parts.push(text(left - 10.0, y + 8.7, "end", INK, &self.value_title));
        parts.push(text(left + SCALE_WIDTH + 14.0, y + 8.7, "start", INK, &format!("* {}", self.mark_title)));
        let reach = (right + (slant - CELL_WIDTH / 2.0).max(0.0)).max(MARGIN + key_width);
        document((reach + MARGIN).ceil(), y + 24.0 + MARGIN, &self.title, &parts)
    }

    fn table(&self) -> Table {
        self.data.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use resvg::usvg::roxmltree::Document;

    #[test]
    fn names_stay_text_and_only_defined_cells_have_a_figure() {
        let rows: Vec<String> = (0..PANEL_ROWS + 1).map(|at| format!("</g>&{at}")).collect();
        let mut cells = vec![None; 2 * rows.len()];
        cells[1] = Some(Entry { value: -1.0, marked: true });
        cells[2 * PANEL_ROWS] = Some(Entry { value: -0.001, marked: false });
        let columns = vec!["<a>".into(), "a long name".into()];
        let svg = Matrix { rows: rows.clone(), columns, cells, ..Matrix::default() }.svg();
        let document = Document::parse(&svg).unwrap();
        let texts: Vec<_> = document.descendants().filter(|node| node.is_text()).filter_map(|it| it.text()).collect();
        assert!(rows.iter().all(|name| texts.contains(&name.as_str())));
        let figures: Vec<_> = texts.into_iter().filter(|text| text.contains('.') || *text == "*").collect();
        assert_eq!(figures, ["−1.00", "*", "0.00"]);
        assert!(svg.contains(&hex(COLOURS[0])));
    }
}

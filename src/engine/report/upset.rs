//! How sets overlap, as an UpSet plot (Lex et al., 2014), and its picture for a paper.
//!
//! Each column is an intersection: a bar for its size, above a dot for each set that it lies in.

use super::figure::Drawing;
use super::grouped;
use super::svg::{GRID, INK, MARGIN, MARK, MUTED, document, dot, line, rect, text, upright, width_of};
use super::table::Table;

const ROW: f64 = 17.0;
const BARS_HEIGHT: f64 = 120.0;
const SIZES_WIDTH: f64 = 50.0;

#[derive(Clone, Debug, Default)]
pub struct UpSet {
    pub title: String,
    /// What the columns count.
    pub value_title: String,
    pub sets: Vec<Set>,
    /// From left to right. All are drawn, so keep to the largest twenty or so.
    pub intersections: Vec<Intersection>,
    /// The numbers behind the picture.
    pub data: Table,
}

#[derive(Clone, Debug, Default)]
pub struct Set {
    pub name: String,
    pub size: usize,
}

/// The items that are in all of some sets, and in none of the others.
#[derive(Clone, Debug, Default)]
pub struct Intersection {
    /// Places in [`UpSet::sets`], in order.
    pub sets: Vec<usize>,
    pub size: usize,
}

impl UpSet {
    /// The sizes of the largest set and of the largest intersection, which are at least 1.
    pub fn peaks(&self) -> (usize, usize) {
        let sets = self.sets.iter().map(|set| set.size).fold(1, usize::max);
        (sets, self.intersections.iter().map(|intersection| intersection.size).fold(1, usize::max))
    }
}

impl Drawing for UpSet {
    fn svg(&self) -> String {
        let (largest_set, largest) = self.peaks();
        let names_end = MARGIN + self.sets.iter().map(|set| width_of(&set.name)).fold(20.0, f64::max).ceil();
        let (left, column) = (names_end + 8.0, (width_of(&grouped(largest)) + 2.0).max(19.0).ceil());
        let (base, right) = (MARGIN + 14.0 + BARS_HEIGHT, left + column * self.intersections.len() as f64);
        let row = |set: usize| base + 5.0 + ROW * (set as f64 + 0.5);

        let mut parts = vec![upright(left - 8.0, base - BARS_HEIGHT / 2.0, "middle", &self.value_title)];
        parts.push(text(right + 8.0, base - 1.0, "start", MUTED, "In all"));
        for (at, set) in self.sets.iter().enumerate() {
            let (y, length) = (row(at), SIZES_WIDTH * set.size as f64 / largest_set as f64);
            parts.extend((at % 2 == 0).then(|| rect(left, y - ROW / 2.0, right - left, ROW, "#f5f6f8")));
            parts.push(text(names_end, y + 4.2, "end", INK, &set.name));
            parts.push(rect(right + 8.0, y - 5.0, length, 10.0, MUTED));
            parts.push(text(right + 12.0 + length, y + 4.2, "start", INK, &grouped(set.size)));
        }
        for (at, intersection) in self.intersections.iter().enumerate() {
            let x = left + column * (at as f64 + 0.5);
            let height = BARS_HEIGHT * intersection.size as f64 / largest as f64;
            parts.push(rect(x - 0.35 * column, base - height, 0.7 * column, height, MARK));
            parts.push(text(x, base - height - 4.0, "middle", INK, &grouped(intersection.size)));
            let colour = |set| if intersection.sets.contains(&set) { INK } else { GRID };
            parts.extend((0..self.sets.len()).map(|set| dot(x, row(set), 4.5, colour(set))));
            if let [first, .., last] = intersection.sets[..] {
                parts.push(line((x, row(first)), (x, row(last)), INK, 1.6));
            }
        }
        parts.push(line((left, base), (right, base), MUTED, 0.8));
        let width = right + 12.0 + SIZES_WIDTH + width_of(&grouped(largest_set)) + MARGIN;
        document(width.ceil(), (row(self.sets.len()) - ROW / 2.0 + MARGIN).ceil(), &self.title, &parts)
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
    fn names_stay_text_and_dots_mark_the_members() {
        let sets = [("<a>", 5), ("b&", 3)].map(|(name, size)| Set { name: name.into(), size }).into();
        let intersections = vec![Intersection { sets: vec![0, 1], size: 3 }, Intersection { sets: vec![0], size: 2 }];
        let svg = UpSet { sets, intersections, ..UpSet::default() }.svg();
        let document = Document::parse(&svg).unwrap();
        let texts: Vec<_> = document.descendants().filter_map(|node| node.text()).collect();
        assert!(texts.contains(&"<a>") && texts.contains(&"b&"));
        let dots = document.descendants().filter(|node| node.has_tag_name("circle"));
        assert_eq!(dots.filter_map(|dot| dot.attribute("fill")).collect::<Vec<_>>(), [INK, INK, INK, GRID]);
    }
}

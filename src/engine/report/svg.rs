//! Draws a figure as SVG, with its text kept as text. The title is left to the paper's caption.
//!
//! Counts are bars. Estimates are dots on their intervals, as in a forest plot.

use super::figure::{Bar, Figure};

/// Narrow enough that the text is still legible in one column of a two-column paper.
const PLOT_WIDTH: f64 = 220.0;
const ROW_HEIGHT: f64 = 21.0;
const BAR_HEIGHT: f64 = 13.0;
pub(super) const MARGIN: f64 = 6.0;
const GAP: f64 = 10.0;
/// Where the plot begins, below the heading of the labels.
const TOP: f64 = 24.0;
pub(super) const INK: &str = "#1f2430";
pub(super) const MUTED: &str = "#5a6272";
pub(super) const GRID: &str = "#e1e5eb";
/// The blue of the Okabe–Ito palette, which stays distinct with any colour vision.
pub(super) const MARK: &str = "#0072b2";

/// XML cannot hold control characters, even escaped.
pub(super) fn escape(text: &str) -> String {
    let printable: String = text.chars().filter(|c| !c.is_control() && !matches!(c, '\u{FFFE}' | '\u{FFFF}')).collect();
    html_escape::encode_text(&printable).into_owned()
}

/// A little generous for 12-pixel text, since the reader's font may differ.
pub(super) fn width_of(text: &str) -> f64 {
    let letter = |c| match c {
        ' ' | '.' | ',' | 'i' | 'j' | 'l' | 'I' => 3.6,
        '(' | ')' | '[' | ']' | 'f' | 'r' | 't' => 4.8,
        'm' | 'w' | 'M' | 'W' | '%' | '\u{2E80}'.. => 12.0,
        'A'..='Z' => 8.8,
        _ => 7.5,
    };
    text.chars().map(letter).sum()
}

pub(super) fn text(x: f64, y: f64, anchor: &str, colour: &str, content: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{}</text>"#, escape(content))
}

pub(super) fn line(from: (f64, f64), to: (f64, f64), colour: &str, width: f64) -> String {
    let ((x1, y1), (x2, y2)) = (from, to);
    format!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{colour}" stroke-width="{width}"/>"#)
}

/// Text that runs upwards from its anchor.
pub(super) fn upright(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!(
        r#"<text transform="translate({x:.1} {y:.1}) rotate(-90)" text-anchor="{anchor}" fill="{INK}">{}</text>"#,
        escape(content)
    )
}

/// Text that rises to the right at 45 degrees.
pub(super) fn slanting(x: f64, y: f64, anchor: &str, colour: &str, content: &str) -> String {
    format!(
        r#"<text transform="translate({x:.1} {y:.1}) rotate(-45)" text-anchor="{anchor}" fill="{colour}">{}</text>"#,
        escape(content)
    )
}

pub(super) fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// At most so many letters, and an ellipsis for the rest.
pub(super) fn shortened(label: &str, letters: usize) -> String {
    match label.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label.into(),
    }
}

pub(super) fn rect(x: f64, y: f64, width: f64, height: f64, colour: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{colour}"/>"#)
}

pub(super) fn dot(x: f64, y: f64, radius: f64, colour: &str) -> String {
    format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{colour}"/>"#)
}

/// Ticks are round numbers, so they are written short.
fn tick_label(figure: &Figure, value: f64) -> String {
    match value {
        _ if figure.fractions => format!("{:.0}%", 100.0 * value),
        1e6.. => format!("{}M", value / 1e6),
        1e3.. if figure.axis().1 >= 1e3 => format!("{}k", value / 1e3),
        _ => figure.format_value(value),
    }
}

fn value_label(figure: &Figure, bar: &Bar) -> String {
    let value = figure.format_value(bar.value);
    match bar.interval {
        Some((low, high)) => format!("{value} [{}, {}]", figure.format_value(low), figure.format_value(high)),
        None => value,
    }
}

pub(super) fn bar_chart(figure: &Figure) -> String {
    let labels = figure.bars.iter().map(|bar| bar.label.as_str()).chain([figure.category_title]);
    let left = (MARGIN + labels.map(width_of).fold(0.0, f64::max) + GAP).ceil();
    let (right, bottom) = (left + PLOT_WIDTH, TOP + ROW_HEIGHT * figure.bars.len() as f64 + 3.0);
    let (end, step) = figure.axis();
    let x = |value: f64| left + PLOT_WIDTH * value / end;

    let mut parts = vec![text(left - GAP, TOP - 7.0, "end", MUTED, figure.category_title)];
    for tick in (0..=(end / step).round() as u32).map(|at| f64::from(at) * step) {
        parts.push(line((x(tick), TOP), (x(tick), bottom), GRID, 0.8));
        parts.push(line((x(tick), bottom), (x(tick), bottom + 4.0), MUTED, 0.8));
        parts.push(text(x(tick), bottom + 17.0, "middle", MUTED, &tick_label(figure, tick)));
    }
    // The values stand in a column of their own, where no grid line crosses them.
    let values_end =
        right + GAP + figure.bars.iter().map(|bar| width_of(&value_label(figure, bar))).fold(GAP, f64::max);
    for (at, bar) in figure.bars.iter().enumerate() {
        let (y, value) = (TOP + ROW_HEIGHT * (at as f64 + 0.5), value_label(figure, bar));
        if let Some((low, high)) = bar.interval {
            parts.push(line((x(low), y), (x(high), y), MARK, 1.6));
            parts.extend([low, high].map(|limit| line((x(limit), y - 3.5), (x(limit), y + 3.5), MARK, 1.2)));
            parts.push(dot(x(bar.value), y, 3.8, MARK));
        } else {
            parts.push(rect(left, y - BAR_HEIGHT / 2.0, x(bar.value) - left, BAR_HEIGHT, MARK));
        }
        parts.push(text(left - GAP, y + 4.2, "end", INK, &bar.label));
        parts.push(text(values_end, y + 4.2, "end", INK, &value));
    }
    parts.push(line((left, bottom), (right, bottom), MUTED, 0.8));
    parts.push(text(left + PLOT_WIDTH / 2.0, bottom + 35.0, "middle", INK, figure.value_title));

    let reach = values_end.max(left + (PLOT_WIDTH + width_of(figure.value_title)) / 2.0);
    document((reach + MARGIN).ceil(), bottom + 38.0 + MARGIN, figure.title, &parts)
}

pub(super) fn document(width: f64, height: f64, title: &str, parts: &[String]) -> String {
    let title = escape(title);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Inter, Helvetica, Arial, sans-serif" font-size="12">
<title>{title}</title>
<rect width="100%" height="100%" fill="white"/>
{}
</svg>
"#,
        parts.join("\n")
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::seeded;
    use proptest::prelude::*;
    use resvg::usvg::roxmltree::Document;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn labels_stay_text_and_bars_stay_inside(
            bars in prop::collection::vec((r#"(<|>|&|"|'|]]>|</text>|&amp;|a|W|中){1,6}"#, 0..10_000_000_u32), 1..6),
        ) {
            let bar = |(label, value): &(String, u32)| Bar {
                label: format!("{label}\0\u{FFFF}"),
                value: (*value).into(),
                interval: None,
            };
            let svg = bar_chart(&Figure { bars: bars.iter().map(bar).collect(), ..Figure::default() });
            let document = Document::parse(&svg).unwrap();
            let texts: Vec<_> = document.descendants().filter_map(|node| node.text()).collect();
            prop_assert!(bars.iter().all(|(label, _)| texts.contains(&label.as_str())));
            let marks = document.descendants().filter(|node| node.attribute("fill") == Some(MARK));
            let lengths: Vec<f64> = marks.map(|mark| mark.attribute("width").unwrap().parse().unwrap()).collect();
            prop_assert_eq!(lengths.len(), bars.len());
            prop_assert!(lengths.iter().all(|length| (0.0..=PLOT_WIDTH).contains(length)));
        }
    }
}

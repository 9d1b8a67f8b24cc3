//! Figures as plain data. The window draws them, and this writes them for a paper.

use super::table::Table;
use crate::engine::Result;
use crate::engine::error::refuse;
use krilla_svg::SurfaceExt;
use resvg::{tiny_skia, usvg};
use std::io::{self, Write};
use std::path::Path;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A chart of horizontal bars, the first at the top.
#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub title: &'static str,
    pub category_title: &'static str,
    pub value_title: &'static str,
    /// The values are fractions, and are written as percentages from 0 to 100.
    pub fractions: bool,
    pub bars: Vec<Bar>,
    /// The numbers behind the picture.
    pub data: Table,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Picture {
    Svg,
    Pdf,
    Png,
}

/// Anything that is exported both as a picture and as its numbers.
pub trait Drawing: Send + Sync {
    fn svg(&self) -> String;
    fn table(&self) -> Table;
}

impl Picture {
    pub fn write(self, drawing: &dyn Drawing, out: &mut dyn Write) -> Result<()> {
        let svg = drawing.svg();
        let bytes = match self {
            Picture::Svg => svg.into_bytes(),
            Picture::Pdf => pdf(&layout(&svg)?)?,
            Picture::Png => png(&layout(&svg)?)?,
        };
        Ok(out.write_all(&bytes)?)
    }

    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension().and_then(|extension| extension.to_str()?.parse().ok()) {
            Some(picture) => Ok(picture),
            None => refuse!("end the name of {} with .svg, .pdf or .png", path.display()),
        }
    }
}

/// Pixels of a PNG to one unit of the SVG, which gives about 300 dots an inch.
const PNG_SCALE: f32 = 3.0;

impl Figure {
    /// Where the value axis ends, and the step between its ticks.
    pub fn axis(&self) -> (f64, f64) {
        if self.fractions {
            return (1.0, 0.2);
        }
        let largest = self.bars.iter().map(|bar| bar.value).fold(1.0, f64::max);
        let magnitude = 10_f64.powf((largest / 5.0).log10().floor()).max(1.0);
        let step = [1.0, 2.0, 5.0].map(|factor| factor * magnitude).into_iter().find(|step| largest / step <= 5.0);
        let step = step.unwrap_or(10.0 * magnitude);
        ((largest / step).ceil() * step, step)
    }

    pub fn format_value(&self, value: f64) -> String {
        if self.fractions { format!("{:.1}%", 100.0 * value) } else { super::grouped(value as usize) }
    }
}

impl Drawing for Figure {
    fn svg(&self) -> String {
        super::svg::bar_chart(self)
    }

    fn table(&self) -> Table {
        self.data.clone()
    }
}

/// Uses the built-in font alone, so that a figure looks the same wherever it is made.
fn layout(svg: &str) -> io::Result<usvg::Tree> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(damascene_fonts_inter::INTER_VARIABLE.to_vec());
    options.fontdb_mut().set_sans_serif_family("Inter Variable");
    usvg::Tree::from_str(svg, &options).map_err(io::Error::other)
}

fn pdf(tree: &usvg::Tree) -> io::Result<Vec<u8>> {
    // An SVG unit is 1/96 inch, and a PDF's 1/72.
    let size = krilla::geom::Size::from_wh(tree.size().width() * 0.75, tree.size().height() * 0.75);
    let size = size.ok_or_else(|| io::Error::other("the figure has no size"))?;
    let mut document = krilla::Document::new();
    let mut page = document.start_page_with(krilla::page::PageSettings::new(size));
    let mut surface = page.surface();
    surface.draw_svg(tree, size, krilla_svg::SvgSettings::default());
    surface.finish();
    page.finish();
    document.finish().map_err(|error| io::Error::other(format!("{error:?}")))
}

fn png(tree: &usvg::Tree) -> io::Result<Vec<u8>> {
    let (width, height) = (tree.size().width() * PNG_SCALE, tree.size().height() * PNG_SCALE);
    let mut pixels = tiny_skia::Pixmap::new(width as u32, height as u32)
        .ok_or_else(|| io::Error::other("the figure has no size"))?;
    resvg::render(tree, tiny_skia::Transform::from_scale(PNG_SCALE, PNG_SCALE), &mut pixels.as_mut());
    pixels.encode_png().map_err(io::Error::other)
}

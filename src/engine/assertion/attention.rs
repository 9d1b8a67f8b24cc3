//! What a model attended to as it wrote a prediction.
//!
//! The weights are not stored. The model is run again on the stored input and output, which gives
//! the same weights and costs one pass.

use super::input::Section;
use super::stored::Suggestion;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{Attention, Family, Token};
use crate::engine::progress::Progress;
use crate::engine::report::figure::Drawing;
use crate::engine::report::heatmap::Heatmap;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use std::sync::Arc;
use strum::VariantArray;

/// So many input tokens can be read across a page.
pub const PAGE_OF_TOKENS: usize = 48;

#[rustfmt::skip]
const WEIGHTS: &[Column] = &[
    ("output_index", Integer), ("output_token", Text), ("input_index", Integer), ("input_token", Text),
    ("section", Text), ("weight", Real),
];

/// A layer and a head, counted from 0. `None` takes the mean of all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pick {
    pub layer: Option<usize>,
    pub head: Option<usize>,
}

impl Pick {
    pub fn describe(self) -> String {
        let name = |noun: &str, at: Option<usize>| {
            at.map_or(format!("mean of the {noun}s"), |at| format!("{noun} {}", at + 1))
        };
        if self == Self::default() {
            "mean of all layers and heads".into()
        } else {
            format!("{}, {}", name("layer", self.layer), name("head", self.head))
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    pub tokens: usize,
    /// Of all that an output token attends to.
    pub raw: f64,
    /// The section's mean weight for a token, as a share of the three sections' means. This takes
    /// away the advantage of being long.
    pub per_token: f64,
}

pub struct Study {
    pub suggestion: Suggestion,
    /// Of the prediction, from 0.
    pub rank: usize,
    pub attention: Attention,
    /// For each input token; `None` for the prompt's own words.
    pub sections: Vec<Option<Section>>,
    mean: Arc<[f32]>,
}

impl Study {
    pub fn compute(workspace: &Workspace, suggestion: Suggestion, rank: usize, progress: &Progress) -> Result<Self> {
        let Some(prediction) = suggestion.predictions.get(rank) else {
            refuse!(
                "this suggestion has only {}",
                crate::engine::report::count(suggestion.predictions.len(), "prediction")
            );
        };
        let name = &suggestion.model.name;
        if suggestion.model.family == Family::Endpoint {
            refuse!("{name} is behind an endpoint, which does not tell its attention; suggest with a local model");
        }
        let Request::Suggest(request) = Request::of(&workspace.run(suggestion.run)?)? else {
            refuse!("the workspace is damaged: run {} did not make this suggestion", suggestion.run);
        };
        let model = super::load(&request.model, progress)?;
        if model.info().revision != suggestion.model.revision {
            refuse!("{name} has changed since it made this suggestion; suggest again");
        }
        progress.set_activity(name);
        let attention = model.attention(&suggestion.input.prompt(), &prediction.ids, progress)?;
        if attention.weights.is_empty() {
            refuse!("the model wrote nothing, so it attended to nothing");
        }
        Ok(Self::new(suggestion, rank, attention))
    }

    fn new(suggestion: Suggestion, rank: usize, attention: Attention) -> Self {
        let section = |token: &Token| suggestion.input.section_of(token.span.as_ref()?);
        let (sections, mean) = (attention.input.iter().map(section).collect(), mean(&attention, Pick::default()));
        Self { suggestion, rank, attention, sections, mean }
    }

    pub fn check(&self, pick: Pick) -> Result<()> {
        let Attention { layers, heads, .. } = self.attention;
        if pick.layer.is_some_and(|at| at >= layers) || pick.head.is_some_and(|at| at >= heads) {
            refuse!("this model has layers 1 to {layers}, and heads 1 to {heads}");
        }
        Ok(())
    }

    /// The weights, a row for each output token.
    pub fn matrix(&self, pick: Pick) -> Arc<[f32]> {
        if pick == Pick::default() { self.mean.clone() } else { mean(&self.attention, pick) }
    }

    /// One output token's row, or the mean of all rows.
    pub fn row(&self, matrix: &[f32], step: Option<usize>) -> Vec<f32> {
        let rows: Vec<_> =
            matrix.chunks(self.sections.len()).enumerate().filter(|(at, _)| step.is_none_or(|it| it == *at)).collect();
        (0..self.sections.len())
            .map(|at| rows.iter().map(|(_, row)| row[at]).sum::<f32>() / rows.len() as f32)
            .collect()
    }

    /// For each [`Section`]. What the raw shares leave went to the prompt's words and to earlier output.
    pub fn shares(&self, row: &[f32]) -> [Share; 3] {
        let mut shares = [Share::default(); 3];
        for (section, weight) in
            self.sections.iter().zip(row).filter_map(|(section, weight)| Some(((*section)?, weight)))
        {
            shares[section as usize].tokens += 1;
            shares[section as usize].raw += f64::from(*weight);
        }
        let density = |share: &Share| share.raw / share.tokens.max(1) as f64;
        let total = shares.iter().map(density).sum::<f64>().max(f64::MIN_POSITIVE);
        shares.map(|share| Share { per_token: density(&share) / total, ..share })
    }

    /// The heatmap of these input tokens, each named by its section and that section's share.
    pub fn heatmap(&self, pick: Pick, columns: &[usize]) -> Heatmap {
        let (matrix, Attention { input, output, .. }) = (self.matrix(pick), &self.attention);
        let shares = self.shares(&self.row(&matrix, None));
        let group = |at: usize| match self.sections[at] {
            Some(section) => format!("{} {:.0}%", <&str>::from(section), 100.0 * shares[section as usize].raw),
            None => "prompt".into(),
        };
        let shown = if columns.len() < input.len() {
            format!(" ({} of {})", columns.len(), input.len())
        } else {
            String::new()
        };
        Heatmap {
            title: format!("Attention of {}", self.suggestion.model.name),
            row_title: "Output token".into(),
            column_title: format!("Input token{shown}"),
            value_title: format!("Attention, {}", pick.describe()),
            rows: output.iter().map(readable).collect(),
            columns: columns.iter().map(|&at| readable(&input[at])).collect(),
            groups: columns.iter().map(|&at| group(at)).collect(),
            values: matrix.chunks(input.len()).flat_map(|row| columns.iter().map(|&at| row[at])).collect(),
        }
    }

    /// The input tokens of the three sections, or with `prompt` all. Given `top`, only so many: those
    /// with the highest weight from any output token.
    pub fn columns(&self, pick: Pick, prompt: bool, top: Option<usize>) -> Vec<usize> {
        let mut columns: Vec<_> =
            (0..self.sections.len()).filter(|&at| prompt || self.sections[at].is_some()).collect();
        if let Some(top) = top {
            let matrix = self.matrix(pick);
            // Weights are not negative, so their bits are in the same order as they are.
            let peak =
                |at: usize| matrix.iter().skip(at).step_by(self.sections.len()).map(|weight| weight.to_bits()).max();
            columns.sort_by_cached_key(|&at| std::cmp::Reverse(peak(at)));
            columns.truncate(top);
            columns.sort_unstable();
        }
        columns
    }
}

fn mean(attention: &Attention, pick: Pick) -> Arc<[f32]> {
    let size = attention.input.len() * attention.output.len();
    let picked = |at: usize| {
        pick.layer.is_none_or(|it| it == at / attention.heads) && pick.head.is_none_or(|it| it == at % attention.heads)
    };
    let (mut sum, mut count) = (vec![0.0; size], 0.0);
    for (_, weights) in attention.weights.chunks(size).enumerate().filter(|(at, _)| picked(*at)) {
        sum.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
        count += 1.0;
    }
    sum.into_iter().map(|sum| sum / count).collect()
}

/// A token as a label. One of nothing but white space gets a sign.
pub fn readable(token: &Token) -> String {
    match token.text.trim() {
        "" if token.text.contains('\n') => "↵".into(),
        "" => "␣".into(),
        text => text.replace('\n', "↵"),
    }
}

/// A study as a figure. The picture has the chosen columns; the numbers are always whole.
pub struct Picture {
    pub study: Arc<Study>,
    pub pick: Pick,
    pub columns: Vec<usize>,
}

impl Drawing for Picture {
    fn svg(&self) -> String {
        self.study.heatmap(self.pick, &self.columns).svg()
    }

    fn table(&self) -> Table {
        let Study { attention: Attention { input, output, .. }, sections, .. } = &*self.study;
        let row = |(at, weight): (usize, &f32)| {
            let (step, at) = (at / input.len(), at % input.len());
            row![
                step,
                &output[step].text,
                at,
                &input[at].text,
                sections[at].map_or("prompt", Into::into),
                f64::from(*weight)
            ]
        };
        Table { columns: WEIGHTS, rows: self.study.matrix(self.pick).iter().enumerate().map(row).collect() }
    }
}

/// The shares as a JSON object, by section.
pub fn shares_json(shares: &[Share; 3]) -> serde_json::Value {
    let entry = |(section, it): (&Section, &Share)| {
        (
            <&str>::from(section).to_owned(),
            serde_json::json!({ "tokens": it.tokens, "raw": it.raw, "per_token": it.per_token }),
        )
    };
    serde_json::Value::Object(Section::VARIANTS.iter().zip(shares).map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::assertion::input::{Input, Style};
    use crate::engine::model::Info;

    /// One output token, and two layers of two heads. Head `h` of layer `l` looks only at token `2l + h`.
    fn study() -> Study {
        let token = |at: usize| Token { id: 0, text: at.to_string(), span: Some(at..at + 1) };
        let weights = (0..16).map(|at| if at / 4 == at % 4 { 1.0 } else { 0.0 }).collect();
        let attention =
            Attention { layers: 2, heads: 2, input: (0..4).map(token).collect(), output: vec![token(9)], weights };
        let (name, revision, device, precision, system, text, reply_start, triple, expected) = Default::default();
        let model =
            Info { name, revision, family: Family::T5, device, precision, window: None, chat: false, tuning: None };
        let input =
            Input { style: Style::Sequence, system, text, reply_start, sections: [1..3, 3..4, 0..0], cut: [0; 3] };
        Study::new(
            Suggestion {
                run: 1,
                triple,
                with_summary: false,
                model,
                input,
                expected,
                editor: None,
                predictions: Vec::new(),
            },
            0,
            attention,
        )
    }

    #[test]
    fn a_pick_takes_a_head_or_a_mean() {
        let matrix = |layer, head| study().matrix(Pick { layer, head }).to_vec();
        assert_eq!(matrix(Some(1), Some(0)), [0.0, 0.0, 1.0, 0.0]);
        assert_eq!(matrix(Some(0), None), [0.5, 0.5, 0.0, 0.0]);
        assert_eq!(matrix(None, Some(1)), [0.0, 0.5, 0.0, 0.5]);
        assert_eq!(matrix(None, None), [0.25; 4]);
        assert_eq!(study().columns(Pick { layer: None, head: Some(1) }, true, Some(2)), [1, 3]);
    }

    #[test]
    fn a_longer_section_gets_more_raw_attention_but_no_more_for_each_token() {
        let shares = study().shares(&[0.25; 4]).map(|share| (share.tokens, share.raw, share.per_token));
        assert_eq!(shares, [(2, 0.5, 0.5), (1, 0.25, 0.5), (0, 0.0, 0.0)]);
    }
}

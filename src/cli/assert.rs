use super::filter::Choice;
use super::model::ModelFlags;
use super::{Terminal, assert_predict, assert_train, choice, wrong_usage};
use crate::engine::assertion::attention::{self, PAGE_OF_TOKENS, Pick, Study};
use crate::engine::assertion::input::Section;
use crate::engine::assertion::stored::{self, Suggestion};
use crate::engine::assertion::suggest::{SuggestRequest, Summaries};
use crate::engine::assertion::text;
use crate::engine::report;
use crate::engine::report::figure::{Drawing, Picture};
use crate::engine::report::table::Format;
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use anyhow::{Context, Result};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use strum::VariantArray;

#[derive(clap::Subcommand)]
pub enum Assert {
    /// Ask a model for the assertions of triples, and store its predictions
    Suggest(Box<Suggest>),
    /// Show what the model attended to as it wrote a prediction
    Attention(Attention),
    /// Print the table of a dataset's generators, with their scores on its test split
    Report(super::assert_report::Report),
    /// Score a file of predictions: exact match, BLEU-4 and ROUGE-L
    Score(super::assert_score::Score),
    /// Test whether two files of predictions, or two generators, differ in exact match
    Compare(super::assert_score::Compare),
    /// Fine-tune a T5 model on a dataset
    Train(Box<assert_train::Train>),
    /// Add a generator: answer a dataset's test split by retrieval or with a model
    Predict(Box<assert_predict::Predict>),
    /// Add a generator from another tool's predictions
    Import(assert_predict::Import),
    /// Train and test a model with summaries and one without, and compare them
    Ablate(Box<assert_train::Ablate>),
    /// Run the generators' answers in their tests: do they compile, pass and kill mutants?
    Verify(super::java::Verify),
    /// Find the tests that assert nothing, and write a patch with assertions that pass
    Propose(Box<super::java::Propose>),
}

impl Assert {
    /// Not every command needs the workspace, which `open` would create.
    pub fn run(self, open: impl Fn() -> crate::engine::Result<Workspace>, terminal: Terminal) -> Result<()> {
        match self {
            Assert::Suggest(command) => command.run(&open()?, terminal),
            Assert::Attention(command) => command.run(&open()?, terminal),
            Assert::Report(command) => command.run(&open()?, terminal),
            Assert::Score(command) => command.run(terminal),
            Assert::Compare(command) => command.run(open, terminal),
            Assert::Train(command) => command.run(&open()?, terminal),
            Assert::Predict(command) => command.run(&open()?, terminal),
            Assert::Import(command) => command.run(&open()?, terminal),
            Assert::Ablate(command) => command.run(&open()?, terminal),
            Assert::Verify(command) => command.run(&open()?, terminal),
            Assert::Propose(command) => command.run(&open()?, terminal),
        }
    }
}

#[derive(clap::Args)]
pub struct Suggest {
    /// The keys of triples [default: all that the filters leave]
    #[arg(value_name = "KEY")]
    keys: Vec<String>,
    /// How many beams, or samples
    #[arg(long, value_name = "N", default_value_t = SuggestRequest::default().candidates)]
    candidates: usize,
    /// Sample at this temperature, in place of beam search
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// The seed for sampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most tokens to write
    #[arg(long, value_name = "N", default_value_t = SuggestRequest::default().max_tokens)]
    max_tokens: usize,
    /// The most tokens to read; more is cut, as is what the model's window cannot hold
    #[arg(long, value_name = "N", default_value_t = SuggestRequest::default().max_input)]
    max_input: usize,
    /// Whether the model is given the summary
    #[arg(long, default_value_t, value_parser = choice::<Summaries>(), ignore_case = true)]
    summary: Summaries,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    choice: Choice,
}

impl Suggest {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { keys, candidates, temperature, seed, max_tokens, max_input, summary: summaries, model, choice } =
            self;
        let (run, view, listed) = (choice.run, choice.view(), !keys.is_empty());
        let (model, filter, labeller) = (model.choice(), view.filter, view.labeller);
        #[rustfmt::skip]
        let mut request = SuggestRequest {
            model, keys, run, filter, labeller, summaries, candidates, temperature, seed, max_tokens, max_input,
        };
        request.settle(workspace)?;
        terminal.finish(workspace, None, |progress| {
            request.model.fetch(progress)?;
            progress.restart();
            let mut outcome = Request::Suggest(request.into()).execute(workspace, progress)?;
            // Triples that were named one by one are few enough to print.
            for (id, _) in if listed { stored::list(workspace, outcome.figures["run"].as_i64())? } else { Vec::new() } {
                outcome.message += &describe(&Suggestion::read(workspace, id)?);
            }
            Ok(outcome)
        })
    }
}

fn describe(suggestion: &Suggestion) -> String {
    let remark = if suggestion.with_summary { "" } else { ", without its summary" };
    let mut lines = vec![format!("\n\n{}{remark}", suggestion.triple)];
    lines.extend(suggestion.input.describe_cut().map(|cut| format!("  cut to fit: {cut}")));
    lines.push(format!("  expected  {}", text::on_one_line(&suggestion.expected)));
    for it in &suggestion.predictions {
        let probability = it.probability.map_or(String::new(), |it| format!("{it:.4}"));
        lines.push(format!("  {probability:>8}  {}", text::on_one_line(&it.text)));
    }
    lines.join("\n")
}

#[derive(clap::Args)]
pub struct Attention {
    /// The key of a triple that has a suggestion
    key: String,
    /// The run that made the suggestion [default: the newest]
    #[arg(long, value_name = "N")]
    run: Option<i64>,
    /// The suggestion that was made without the summary
    #[arg(long)]
    without_summary: bool,
    /// Which of its predictions, from 1
    #[arg(long, value_name = "N", default_value = "1")]
    rank: NonZeroUsize,
    /// From 1 [default: the mean of all]
    #[arg(long, value_name = "N")]
    layer: Option<NonZeroUsize>,
    /// From 1 [default: the mean of all]
    #[arg(long, value_name = "N")]
    head: Option<NonZeroUsize>,
    /// How many input tokens a picture shows, the most attended; 0 shows all
    #[arg(long, value_name = "N", default_value_t = PAGE_OF_TOKENS)]
    top: usize,
    /// Let a picture show the prompt's own tokens too
    #[arg(long)]
    prompt_tokens: bool,
    /// The heatmap as .svg, .pdf or .png, or all its weights as .csv, .jsonl, .parquet or .tex
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do not put an apostrophe before CSV cells that a spreadsheet would run as formulas
    #[arg(long)]
    raw: bool,
}

impl Attention {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let kind = self.output.as_deref().map(|path| match Format::of_path(path) {
            Some(format) => Err(format),
            None => Ok(Picture::of_path(path).unwrap_or_else(|error| wrong_usage(format!("{error}, or .csv")))),
        });
        let wanted =
            |it: &Suggestion| it.with_summary != self.without_summary && self.run.is_none_or(|run| run == it.run);
        let suggestion = stored::of_triple(workspace, &self.key.trim().to_lowercase())?.into_iter().find(wanted);
        let suggestion = suggestion
            .with_context(|| format!("{} has no such suggestion; `testloom assert suggest` makes one", self.key))?;
        let study =
            terminal.with_progress(|progress| Study::compute(workspace, suggestion, self.rank.get() - 1, progress))?;
        let pick = Pick { layer: self.layer.map(|it| it.get() - 1), head: self.head.map(|it| it.get() - 1) };
        study.check(pick)?;

        let (shares, predicted) =
            (study.shares(&study.row(&study.matrix(pick), None)), &study.suggestion.predictions[study.rank].text);
        let mut lines = vec![text::on_one_line(predicted), "section  tokens    raw  per token".into()];
        for (section, it) in Section::VARIANTS.iter().zip(&shares) {
            lines.push(format!("{:<8}{:>7}{:>7.3}{:>11.3}", <&str>::from(section), it.tokens, it.raw, it.per_token));
        }
        let object = serde_json::json!({
            "predicted": predicted, "layers": study.attention.layers, "heads": study.attention.heads,
            "shares": attention::shares_json(&shares), "cut": study.suggestion.input.describe_cut(),
            "file": self.output.as_ref().map(|path| path.to_string_lossy()),
        });
        if let Some((path, kind)) = self.output.as_ref().zip(kind) {
            let columns = study.columns(pick, self.prompt_tokens, Some(self.top).filter(|&top| top > 0));
            let drawing = attention::Picture { study: study.into(), pick, columns };
            report::save(workspace.path(), path, |out| match kind {
                Ok(picture) => picture.write(&drawing, out),
                Err(format) => drawing.table().write(format, self.raw, out).map(drop),
            })?;
            lines.push(format!("Wrote {}.", path.display()));
        }
        terminal.print(&object, &lines.join("\n"))
    }
}

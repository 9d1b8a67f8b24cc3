//! `model generate`.

use super::between;
use super::model::ModelFlags;
use super::model_run::{load, one_or_lines};
use super::{Terminal, wrong_usage};
use crate::engine::model::{Attention, Decoding, Generation, ModelChoice, Prompt, Search};
use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use indicatif::ProgressBar;
use serde_json::{Value, json};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::{Mutex, Once, PoisonError};
use std::time::Instant;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true))]
pub struct Generate {
    /// The prompt, which the model gets as it is
    #[arg(long, group = "input", value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// A file with one prompt a line
    #[arg(long, group = "input", value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Put each prompt in the model's chat template, as the user's message
    #[arg(long)]
    chat: bool,
    /// The system message of the chat
    #[arg(long, value_name = "TEXT", requires = "chat", allow_hyphen_values = true)]
    system: Option<String>,
    /// The most new tokens
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = between(1, 1 << 20))]
    max_tokens: usize,
    /// Search with so many beams; one is greedy decoding
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = between(1, 1024))]
    #[arg(conflicts_with_all = ["samples", "temperature", "top_p"])]
    beams: usize,
    /// Draw so many samples instead
    #[arg(long, value_name = "N", value_parser = between(1, 1024))]
    samples: Option<usize>,
    /// Sample at this temperature [default: 1]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// Sample from the likeliest tokens that add up to this probability [default: 1]
    #[arg(long, value_name = "P")]
    top_p: Option<f64>,
    /// The seed of the samples
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// End a text before this; it can be given several times
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    stop: Vec<String>,
    /// With --json, add the attention of each output token to the input
    #[arg(long)]
    attention: bool,
    #[command(flatten)]
    model: ModelFlags,
}

impl Generate {
    fn search(&self) -> Search {
        if (self.samples, self.temperature, self.top_p) == (None, None, None) {
            return Search::Beam { beams: self.beams };
        }
        let (temperature, top_p) = (self.temperature.unwrap_or(1.0), self.top_p.unwrap_or(1.0));
        if !(0.0..f64::INFINITY).contains(&temperature) {
            wrong_usage("--temperature must be 0 or more");
        }
        if !(f64::MIN_POSITIVE..=1.0).contains(&top_p) {
            wrong_usage("--top-p must be more than 0 and at most 1");
        }
        Search::Sample { count: self.samples.unwrap_or(1), temperature, top_p, seed: self.seed }
    }

    pub fn run(self, terminal: Terminal) -> Result<()> {
        let decoding = Decoding { max_tokens: self.max_tokens, search: self.search(), stop: self.stop };
        let choice = self.model.choice();
        anyhow::ensure!(
            !(self.attention && choice.is_remote()),
            "an endpoint does not show its attention; use a local model"
        );
        if self.attention && !terminal.json {
            terminal.warn("the attention is only printed with --json");
        }
        let prompt = |text| match self.chat {
            true => {
                Prompt::Chat { system: self.system.clone().unwrap_or_default(), user: text, reply_start: String::new() }
            }
            false => Prompt::Raw(text),
        };
        let prompts: Vec<_> = one_or_lines(self.prompt, self.prompts.as_deref())?.into_iter().map(prompt).collect();
        let endpoint = choice.is_remote().then(|| choice.endpoint.clone());
        let (generator, progress) = load(terminal, choice, ModelChoice::generator)?;

        let is_single = matches!(decoding.search, Search::Beam { beams: 1 } | Search::Sample { count: 1, .. });
        let streams = is_single && prompts.len() == 1 && !terminal.json && io::stdout().is_terminal();
        let bar = if prompts.len() > 1 { ProgressBar::new(prompts.len() as u64) } else { ProgressBar::hidden() };
        let begun: Vec<_> = prompts.iter().map(|_| Once::new()).collect();
        let (screen, start) = (Screen::default(), Instant::now());
        let generations = generator.generate(&prompts, &decoding, &progress, &|prompt, text| {
            begun[prompt].call_once(|| bar.inc(1));
            if streams {
                _ = screen.show(settled(text, &decoding.stop));
            }
        });
        let seconds = start.elapsed().as_secs_f64();
        bar.finish_and_clear();
        let generations = generations.inspect_err(|_| screen.break_off())?;
        if !terminal.json {
            return Ok(screen.show(&listing(&generations, decoding.search))?);
        }

        let mut each = Vec::new();
        for (prompt, generation) in prompts.iter().zip(&generations) {
            let mut object = describe(generation);
            if let Some(best) = generation.candidates.first().filter(|_| self.attention) {
                add_attention(&mut object, &generator.attention(prompt, &best.ids, &progress)?);
            }
            each.push(object);
        }
        let mut object = match self.prompts {
            None => each.pop().unwrap_or_default(),
            Some(_) => json!({ "texts": generations.iter().map(best_text).collect::<Vec<_>>(), "generations": each }),
        };
        let input = generations.iter().map(|generation| generation.input_tokens).sum::<usize>();
        let output = generations.iter().map(|generation| generation.output_tokens).sum::<usize>();
        object["input_tokens"] = input.into();
        object["output_tokens"] = output.into();
        if let Some(endpoint) = endpoint {
            object["cost"] = endpoint.cost(input, output).into();
        }
        object["model"] = json!(generator.info());
        object["seconds"] = seconds.into();
        terminal.print(&object, "")
    }
}

fn best_text(generation: &Generation) -> &str {
    generation.candidates.first().map_or("", |best| &best.text)
}

fn describe(generation: &Generation) -> Value {
    let candidates = generation.candidates.iter().map(|one| {
        json!({ "text": one.text, "output_ids": one.ids, "log_probability": one.log_probability, "finished": one.finished })
    });
    json!({
        "text": best_text(generation), "input_ids": generation.input_ids,
        "output_ids": generation.candidates.first().map_or(&[][..], |best| &best.ids),
        "candidates": candidates.collect::<Vec<_>>(),
        "input_tokens": generation.input_tokens, "output_tokens": generation.output_tokens,
    })
}

fn add_attention(object: &mut Value, attention: &Attention) {
    let mut rows = attention.weights.chunks(attention.input.len().max(1));
    let mut head = || rows.by_ref().take(attention.output.len()).collect::<Vec<_>>();
    let layers: Vec<Vec<_>> = (0..attention.layers).map(|_| (0..attention.heads).map(|_| head()).collect()).collect();
    object["attention"] = json!(layers);
    object["input_pieces"] = attention.input.iter().map(|token| token.text.as_str()).collect();
    object["output_pieces"] = attention.output.iter().map(|token| token.text.as_str()).collect();
}

/// The best beam of each prompt, or all its samples, each ending in a line break.
fn listing(generations: &[Generation], search: Search) -> String {
    let shown = if let Search::Sample { count, .. } = search { count } else { 1 };
    let candidates = generations.iter().flat_map(|generation| generation.candidates.iter().take(shown));
    candidates.map(|candidate| format!("{}\n", candidate.text)).collect()
}

/// Growing text without an end that may yet turn out to be a stop sequence, or half a character.
fn settled<'a>(text: &'a str, stops: &[String]) -> &'a str {
    let text = text.trim_end_matches('\u{FFFD}');
    let mut ends = text.char_indices().map(|(at, _)| at);
    &text[..ends.find(|&at| stops.iter().any(|stop| stop.starts_with(&text[at..]))).unwrap_or(text.len())]
}

/// What has been written to standard output.
#[derive(Default)]
struct Screen(Mutex<String>);

impl Screen {
    /// Adds what is new. Text that is no continuation, as after a retry, starts on a new line.
    fn show(&self, text: &str) -> io::Result<()> {
        let mut shown = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if shown.starts_with(text) {
            return Ok(());
        }
        let mut new = text.strip_prefix(&*shown).map_or_else(|| format!("\n{text}"), Into::into);
        text.clone_into(&mut shown);
        let mut out = io::stdout().lock();
        // A model must not steer the terminal, but a file gets exactly what it wrote.
        if out.is_terminal() {
            new = new.replace('\r', "").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}");
        }
        out.write_all(new.as_bytes())?;
        out.flush()
    }

    /// Ends the line, so that an error has its own.
    fn break_off(&self) {
        if self.0.lock().is_ok_and(|shown| !shown.is_empty()) {
            _ = writeln!(io::stdout());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_of_a_stop_sequence_is_held_back() {
        let stops = ["```".into(), "\n\n".into()];
        assert_eq!(settled("é;\n", &stops), "é;");
        assert_eq!(settled("a `b` ``", &stops), "a `b` ");
        assert_eq!(settled("caf\u{FFFD}", &stops), "caf");
    }
}

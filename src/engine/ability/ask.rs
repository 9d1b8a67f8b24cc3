//! Puts questions to one model, and notes what each reply took.

use super::experiment::Contender;
use super::pass::{Ending, Pass, Transcript};
use super::recipe::Recipe;
use crate::engine::model::{Decoding, Generator, Info, Prompt, Search};
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use std::cell::OnceCell;
use std::time::Instant;

/// A local model writes so many replies to one prompt together. It fixes which seed a repetition has.
const LOCAL_WAVE: usize = 10;

pub type Reply = (Pass, Transcript);

/// The model is loaded when it is first needed, which a run that resumes may never do.
pub struct Asker<'a> {
    contender: &'a Contender,
    recipe: &'a Recipe,
    progress: &'a Progress,
    model: OnceCell<Box<dyn Generator>>,
}

impl<'a> Asker<'a> {
    pub fn new(contender: &'a Contender, recipe: &'a Recipe, progress: &'a Progress) -> Self {
        Self { contender, recipe, progress, model: OnceCell::new() }
    }

    pub fn name(&self) -> String {
        self.contender.name()
    }

    pub fn info(&self) -> Option<&Info> {
        self.model.get().map(|model| model.info())
    }

    /// How many replies to one prompt are worth asking for at once.
    pub fn wave(&self) -> usize {
        if self.contender.model.is_remote() { self.contender.model.endpoint.concurrency } else { LOCAL_WAVE }
    }

    /// A reply for each seed. An endpoint gets a request for each, which is how it tells each one's tokens; some may
    /// fail while others have been paid for.
    pub fn ask(&self, prompt: &Prompt, seeds: &[u64]) -> Result<Vec<Result<Reply>>> {
        let model = match self.model.get() {
            Some(model) => model,
            None => self.contender.model.generator(&self.progress.part(0.0)).map(|it| self.model.get_or_init(|| it))?,
        };
        let (contender, recipe, progress) = (self.contender, self.recipe, self.progress);
        let draw = |count, seed| draw(&**model, (contender, recipe), prompt, (count, seed), progress);
        if !contender.model.is_remote() {
            return Ok(draw(seeds.len(), seeds[0])?.into_iter().map(Ok).collect());
        }
        Ok(std::thread::scope(|scope| {
            let requests: Vec<_> = seeds.iter().map(|&seed| scope.spawn(move || draw(1, seed))).collect();
            let answers = requests.into_iter().map(|it| it.join().unwrap_or_else(|why| std::panic::resume_unwind(why)));
            answers.map(|answer| answer.map(|mut replies| replies.remove(0))).collect()
        }))
    }
}

fn draw(
    model: &dyn Generator,
    (contender, recipe): (&Contender, &Recipe),
    prompt: &Prompt,
    (count, seed): (usize, u64),
    progress: &Progress,
) -> Result<Vec<Reply>> {
    let (&Recipe { max_tokens, temperature, top_p, .. }, messages) = (recipe, prompt.messages());
    let system = messages.iter().find(|(role, _)| *role == "system").map_or("", |message| message.1).into();
    let asked = Transcript { system, prompt: messages[messages.len() - 1].1.into(), ..Transcript::default() };
    let too_long = |messages| {
        let pass = Pass { ending: Some(Ending::TooLong), price: contender.price.map(|_| 0.0), ..Pass::default() };
        Ok(vec![(pass, Transcript { messages, ..asked.clone() }); count])
    };
    if let Some((tokens, window)) = model.tokenize(prompt)?.map(|it| it.len()).zip(model.info().window)
        && tokens + max_tokens > window
    {
        return too_long(format!("The prompt has {tokens} tokens and a reply up to {max_tokens}; {window} fit."));
    }
    let decoding =
        Decoding { max_tokens, search: Search::Sample { count, temperature, top_p, seed }, stop: Vec::new() };
    let (began, show) = (Instant::now(), |_, text: &str| progress.set_preview(text));
    let generation = match model.generate(std::slice::from_ref(prompt), &decoding, progress, &show) {
        Err(Error::Input(why)) if is_overflow(&why) => return too_long(why),
        generations => generations?.remove(0),
    };
    let (seconds, input_tokens) = (began.elapsed().as_secs_f64() / count as f64, generation.input_tokens);
    let replies = generation.candidates.into_iter().map(|candidate| {
        let output_tokens = if count == 1 { generation.output_tokens } else { candidate.ids.len() };
        let price = contender.price.map(|price| price.of(input_tokens, output_tokens));
        let pass = Pass { input_tokens, output_tokens, seconds, price, is_cut: !candidate.finished, ..Pass::default() };
        (pass, Transcript { reply: candidate.text, ..asked.clone() })
    });
    Ok(replies.collect())
}

/// Servers have no common code for a prompt that is too long, but llama.cpp, vLLM and OpenAI word it so.
fn is_overflow(refusal: &str) -> bool {
    let refusal = refusal.to_lowercase();
    refusal.contains("answered 400")
        && ["size", "length", "window"].iter().any(|it| refusal.contains(&format!("context {it}")))
}

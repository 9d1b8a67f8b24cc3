//! Embeddings and the scores of pairs, as sentence-transformers computes them from a model's files.

use super::encoder::{Classifier, Encoder, States};
use super::files::{Checkpoint, Weights, missing};
use super::nn::cpu::Held;
use super::nn::{Sight, require_number};
use super::text::{self, require_known};
use super::{batch, device};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{Embedder, Family, Info, PairScorer};
use crate::engine::progress::Progress;
use candle_core::{DType, Tensor};
use rayon::prelude::*;
use tokenizers::{EncodeInput, Tokenizer};

/// An encoder with its tokenizer and its length limit.
struct Reader {
    info: Info,
    tokenizer: Tokenizer,
    lower_case: bool,
    encoder: Encoder,
}

impl Reader {
    fn weights(checkpoint: &Checkpoint, job: &str) -> Result<Weights> {
        if checkpoint.family != Family::Encoder {
            refuse!(
                "{} writes text and cannot {job}; choose a BERT, MiniLM, DistilBERT or RoBERTa model",
                checkpoint.name
            );
        }
        checkpoint.weights()
    }

    fn load(checkpoint: &Checkpoint, weights: &Weights) -> Result<Self> {
        let (text, settings) = (checkpoint.text()?, checkpoint.json("sentence_bert_config.json")?);
        let encoder = Encoder::load(weights, &checkpoint.parsed_config()?)?;
        let limit = settings["max_seq_length"]
            .as_u64()
            .or(checkpoint.json("tokenizer_config.json")?["model_max_length"].as_u64());
        let limit = limit.map_or(encoder.window(), |limit| encoder.window().min(limit as usize));
        let (info, lower_case) = (checkpoint.info(weights, limit, false), settings["do_lower_case"] == true);
        Ok(Self { info, tokenizer: text.cutting_at(limit)?, lower_case, encoder })
    }

    fn prepared(&self, text: &str) -> String {
        if self.lower_case { text.trim().to_lowercase() } else { text.trim().to_owned() }
    }

    /// One result an item. `finish` is given the states of a batch.
    fn read<I: Sync, T: Clone + Default + Send>(
        &self,
        items: &[I],
        input: impl Fn(&I) -> EncodeInput<'static> + Sync,
        finish: impl Fn(&States) -> Result<Vec<T>> + Sync,
        progress: &Progress,
    ) -> Result<Vec<T>> {
        let encode = |item| {
            progress.check()?;
            let encoding = self.tokenizer.encode_fast(input(item), true).map_err(text::failed)?;
            require_known(encoding.get_ids(), self.encoder.vocabulary())?;
            if encoding.is_empty() {
                refuse!("{} makes no tokens of an empty text; leave such texts out", self.info.name);
            }
            Ok((encoding.get_ids().to_vec(), encoding.get_type_ids().to_vec()))
        };
        device::on_threads(self.encoder.device(), || {
            let encoded = items.par_iter().map(encode).collect::<Result<Vec<_>>>()?;
            let lengths: Vec<_> = encoded.iter().map(|(ids, _)| ids.len()).collect();
            let (order, mut results) = (batch::longest_first(&lengths), vec![T::default(); items.len()]);
            let runs = batch::runs(&order, batch::tokens_a_pass(self.encoder.device()), |&at| lengths[at]);
            let finished = batch::passes(&runs, runs.len(), self.encoder.device(), |run| {
                let (ids, segments): (Vec<_>, Vec<_>) =
                    run.iter().map(|&at| (&encoded[at].0[..], &encoded[at].1[..])).unzip();
                let states = self.encoder.forward(&ids, &segments, progress)?;
                // Attention spreads a bad number to every token, so the first ones tell.
                require_number(states.first()?.to_dtype(DType::F32)?.sum_all()?.to_scalar::<f32>()?.into())?;
                finish(&states)
            })?;
            order.iter().zip(finished.into_iter().flatten()).for_each(|(&at, result)| results[at] = result);
            Ok(results)
        })
    }
}

#[derive(Clone, Copy)]
enum Pooling {
    First,
    Max,
    Mean,
    MeanByRoot,
    Last,
}

impl Pooling {
    /// Each with its name and its older flag, in the order in which several are joined.
    const ALL: [(Self, &str, &str); 5] = [
        (Self::First, "cls", "pooling_mode_cls_token"),
        (Self::Max, "max", "pooling_mode_max_tokens"),
        (Self::Mean, "mean", "pooling_mode_mean_tokens"),
        (Self::MeanByRoot, "mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens"),
        (Self::Last, "lasttoken", "pooling_mode_lasttoken"),
    ];

    /// Of one text's states, which have this size.
    fn apply(self, states: &[f32], size: usize) -> Vec<f32> {
        let ((first, others), count) = (states.split_at(size), (states.len() / size) as f32);
        let fold = |join: fn(f32, f32) -> f32, divisor: f32| {
            let mut joined = first.to_vec();
            others.chunks(size).for_each(|state| joined.iter_mut().zip(state).for_each(|(a, &b)| *a = join(*a, b)));
            joined.into_iter().map(|x| x / divisor).collect()
        };
        match self {
            Self::First => first.to_vec(),
            Self::Max => fold(f32::max, 1.0),
            Self::Mean => fold(|a, b| a + b, count),
            Self::MeanByRoot => fold(|a, b| a + b, count.sqrt()),
            Self::Last => states[states.len() - size..].to_vec(),
        }
    }

    /// The same for a padded batch where it lies, so that only the vectors leave a GPU.
    fn of_batch(self, states: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let ((count, longest, _), device) = (states.dims3()?, states.device());
        let share: fn(usize, usize) -> f32 = match self {
            Self::Max => {
                let sight = Sight::whole(std::iter::repeat(longest), lengths);
                return Ok(states.broadcast_add(&sight.mask(longest, device)?.t()?)?.max(1)?);
            }
            Self::First => |at, _| f32::from(at == 0),
            Self::Mean => |at, length| f32::from(at < length) / length as f32,
            Self::MeanByRoot => |at, length| f32::from(at < length) / (length as f32).sqrt(),
            Self::Last => |at, length| f32::from(at + 1 == length),
        };
        let shares = lengths.iter().flat_map(|&length| (0..longest).map(move |at| share(at, length)));
        Ok(Tensor::from_vec(shares.collect(), (count, 1, longest), device)?.matmul(states)?.squeeze(1)?)
    }
}

pub struct LocalEmbedder {
    reader: Reader,
    poolings: Vec<Pooling>,
    normalise: bool,
}

impl LocalEmbedder {
    /// A model with no modules.json gets the mean of its tokens.
    pub fn load(checkpoint: &Checkpoint) -> Result<Self> {
        let weights = Reader::weights(checkpoint, "embed it")?;
        let (mut poolings, mut normalise, name) = (vec![Pooling::Mean], false, checkpoint.name);
        for module in checkpoint.json("modules.json")?.as_array().into_iter().flatten() {
            match module["type"].as_str().and_then(|kind| kind.rsplit('.').next()).unwrap_or_default() {
                "Transformer" => {}
                "Normalize" => normalise = true,
                "Pooling" => {
                    let file = format!("{}/config.json", module["path"].as_str().unwrap_or("1_Pooling"));
                    let config = checkpoint.json(&file)?;
                    if config.is_null() {
                        return Err(missing(&checkpoint.path, &file));
                    }
                    let asked = Pooling::ALL
                        .iter()
                        .filter(|(_, mode, flag)| config["pooling_mode"] == *mode || config[flag] == true);
                    poolings = asked.map(|&(pooling, ..)| pooling).collect();
                    if poolings.is_empty() || config["pooling_mode_weightedmean_tokens"] == true {
                        refuse!("the pooling of {name} is not supported; choose a model with mean, max or CLS pooling");
                    }
                }
                other => {
                    refuse!("{name} has a `{other}` module, which is not supported; choose another embedding model")
                }
            }
        }
        Ok(Self { reader: Reader::load(checkpoint, &weights)?, poolings, normalise })
    }

    fn pool(&self, states: &[f32], size: usize) -> Vec<f32> {
        self.scaled(self.poolings.iter().flat_map(|pooling| pooling.apply(states, size)).collect())
    }

    fn scaled(&self, vector: Vec<f32>) -> Vec<f32> {
        let length = if self.normalise { vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-12) } else { 1.0 };
        vector.into_iter().map(|x| x / length).collect()
    }
}

impl Embedder for LocalEmbedder {
    fn info(&self) -> &Info {
        &self.reader.info
    }

    fn embed(&self, texts: &[String], progress: &Progress) -> Result<Vec<Vec<f32>>> {
        let finish = |States { tokens, texts }: &States| {
            let (tokens, size) = (tokens.to_dtype(DType::F32)?, tokens.dim(1)?);
            if !tokens.device().is_cpu() {
                let padded = tokens.reshape((texts.len(), (), size))?;
                let lengths: Vec<_> = texts.iter().map(|rows| rows.len()).collect();
                let parts = self.poolings.iter().map(|pooling| pooling.of_batch(&padded, &lengths));
                let vectors = Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 1)?.to_vec2()?;
                return Ok(vectors.into_iter().map(|vector| self.scaled(vector)).collect());
            }
            let held = Held::new(&tokens);
            let all = held.floats()?;
            Ok(texts.iter().map(|rows| self.pool(&all[rows.start * size..rows.end * size], size)).collect())
        };
        self.reader.read(texts, |text| self.reader.prepared(text).into(), finish, progress)
    }

    fn cuts(&self, text: &str) -> Result<bool> {
        let encoding = self.reader.tokenizer.encode_fast(self.reader.prepared(text), true).map_err(text::failed)?;
        Ok(!encoding.get_overflowing().is_empty())
    }
}

pub struct LocalScorer {
    reader: Reader,
    classifier: Classifier,
    /// Whether the model asks for its logit as it is, and not as a probability.
    raw: bool,
}

impl LocalScorer {
    pub fn load(checkpoint: &Checkpoint) -> Result<Self> {
        let (weights, config, name) =
            (Reader::weights(checkpoint, "score pairs")?, &checkpoint.config, checkpoint.name);
        let labels = config["id2label"].as_object().map_or(2, serde_json::Map::len);
        if !(1..=2).contains(&labels) {
            refuse!("{name} sorts pairs into {labels} classes; choose a cross-encoder that gives one score");
        }
        let Some(classifier) = Classifier::load(&weights, &checkpoint.parsed_config()?, labels)? else {
            refuse!("{name} has no classifier to score pairs with; choose a cross-encoder");
        };
        let settings = checkpoint.json("config_sentence_transformers.json")?;
        let activations = [
            &settings["activation_fn"],
            &config["sentence_transformers"]["activation_fn"],
            &config["sbert_ce_default_activation_function"],
        ];
        let raw = activations.iter().find_map(|name| name.as_str()).is_some_and(|name| name.ends_with("Identity"));
        Ok(Self { reader: Reader::load(checkpoint, &weights)?, classifier, raw })
    }

    /// Of two labels, the second means a match.
    fn score_of(&self, logits: &[f32]) -> f32 {
        let logit = if let [no, yes] = logits { yes - no } else { logits[0] };
        if self.raw { logit } else { 1.0 / (1.0 + (-logit).exp()) }
    }
}

impl PairScorer for LocalScorer {
    fn info(&self) -> &Info {
        &self.reader.info
    }

    fn score(&self, pairs: &[(String, String)], progress: &Progress) -> Result<Vec<f32>> {
        let input =
            |(first, second): &(String, String)| (self.reader.prepared(first), self.reader.prepared(second)).into();
        let finish = |states: &States| {
            Ok(self.classifier.forward(states)?.to_vec2()?.iter().map(|logits| self.score_of(logits)).collect())
        };
        self.reader.read(pairs, input, finish, progress)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use candle_core::Device;

    #[test]
    fn a_padded_batch_is_pooled_as_each_of_its_texts_is() {
        let (states, lengths) = (Tensor::arange(0_f32, 60.0, &Device::Cpu).unwrap(), [5, 1, 3]);
        let states = states.sin().unwrap().reshape((3, 5, 4)).unwrap();
        for (pooling, name, _) in Pooling::ALL {
            let together = pooling.of_batch(&states, &lengths).unwrap().to_vec2::<f32>().unwrap();
            for ((text, length), found) in states.to_vec3::<f32>().unwrap().iter().zip(lengths).zip(together) {
                assert!(
                    super::super::check::difference(&[pooling.apply(&text[..length].concat(), 4)], &[found]) < 1e-5,
                    "{name}"
                );
            }
        }
    }
}

//! Attention, a tile of queries at a time. All the beams or samples of a prompt, and all the heads that share a head of
//! keys, read the prompt's keys and values together. No matrix of scores is kept.

use super::SIDE;
use super::line::{Line, Store, either};
use super::rows::{largest, powers};
use super::simd::{Level, Simd, widest, with};
use super::tile::{self, Ahead, Block, Element, MOST_ROWS, Strip, Tile};
use rayon::prelude::*;

/// What a pass's tokens are to the slots.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// Each sees all the shared slots.
    Whole,
    /// They are the last shared slots, and each sees those up to itself.
    Causal,
    /// Each sees all the shared slots and its own, of which it is the last.
    Step,
}

/// One prompt's part of a pass.
#[derive(Clone)]
pub struct Seen {
    pub tokens: usize,
    pub shared: usize,
    /// In a step, the own slots of each token.
    pub own: Vec<Vec<usize>>,
}

impl Seen {
    /// How many shared slots a token sees, and which own ones.
    pub fn slots(&self, view: View, token: usize) -> (usize, &[usize]) {
        match view {
            View::Whole => (self.shared, &[]),
            View::Causal => (self.position(view, token) + 1, &[]),
            View::Step => (self.shared, &self.own[token]),
        }
    }

    /// A token's place in its sequence.
    pub fn position(&self, view: View, token: usize) -> usize {
        match view {
            View::Whole => token,
            View::Causal => self.shared - self.tokens + token,
            View::Step => self.shared + self.own[token].len() - 1,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Keys<'a> {
    /// By prompt.
    Kept(&'a [Line]),
    /// Of the tokens that ask, and laid out as their queries. They are packed a head at a time, and not kept.
    Fresh { keys: &'a [f32], values: &'a [f32], heads: usize },
}

pub struct Attention<'a> {
    /// As [token][head][size], with one prompt's tokens after another's.
    pub queries: &'a [f32],
    pub heads: usize,
    pub size: usize,
    pub scale: f32,
    pub view: View,
    pub prompts: &'a [Seen],
    pub keys: Keys<'a>,
    /// As [head][a key's position less the query's], with no distance in the middle.
    pub bias: Option<&'a [f32]>,
}

/// One head of one token.
struct Query<'a> {
    vector: &'a [f32],
    shared: usize,
    own: &'a [usize],
    /// By the key's position.
    bias: Option<&'a [f32]>,
    mixed: &'a mut [f32],
    weights: Option<&'a mut [f32]>,
}

/// A thread's buffers, as [query][block].
#[derive(Default)]
struct Scratch {
    queries: Vec<Strip>,
    scores: Vec<Strip>,
    mixed: Vec<Strip>,
    own_scores: Vec<f32>,
}

impl Attention<'_> {
    /// Gives [token][head][size]. `weights` gets [token][head][shared slot], for prompts of one length.
    pub fn run(&self, weights: Option<&mut [f32]>) -> Vec<f32> {
        self.run_at(Level::best(), weights)
    }

    pub(super) fn run_at(&self, level: Level, weights: Option<&mut [f32]>) -> Vec<f32> {
        let mut mixed = vec![0.0; self.queries.len()];
        let mut vectors = self.queries.chunks(self.size).zip(mixed.chunks_mut(self.size));
        let mut weights = weights.map(|weights| weights.chunks_mut(self.prompts[0].shared));
        let key_heads = match self.keys {
            Keys::Kept(lines) => either!(&lines[0], store => store.heads),
            Keys::Fresh { heads, .. } => heads,
        };
        // The queries of each prompt and head of keys, with the place of the prompt's first token.
        let (mut groups, together, mut start) = (Vec::new(), self.heads / key_heads, 0);
        for seen in self.prompts {
            let first = groups.len();
            groups.extend((0..key_heads).map(|_| (start, Vec::with_capacity(seen.tokens * together))));
            start += seen.tokens;
            for token in 0..seen.tokens {
                let ((shared, own), position) = (seen.slots(self.view, token), seen.position(self.view, token));
                for (head, (vector, mixed)) in (0..self.heads).zip(&mut vectors) {
                    let bias = self.bias.map(|bias| {
                        let length = bias.len() / self.heads;
                        &bias[head * length..][length / 2 - position..length]
                    });
                    let weights = weights.as_mut().and_then(Iterator::next);
                    groups[first + head / together].1.push(Query { vector, shared, own, bias, mixed, weights });
                }
            }
        }
        let height = |queries: &[Query]| tile::height::<Block<f32>>(level, queries.len());
        match self.keys {
            Keys::Kept(lines) => {
                let tiles = groups.iter_mut().enumerate().flat_map(|(at, (_, queries))| {
                    let height = height(queries);
                    queries.chunks_mut(height).map(move |queries| (at, queries))
                });
                tiles.collect::<Vec<_>>().into_par_iter().for_each_init(Scratch::default, |scratch, (at, queries)| {
                    either!(&lines[at / key_heads], store => self.tile(level, store, at % key_heads, queries, scratch));
                });
            }
            Keys::Fresh { keys, values, .. } => {
                let buffers = || (Store::<f32>::new(1, self.size), Scratch::default());
                groups.into_par_iter().enumerate().for_each_init(
                    buffers,
                    |(store, scratch), (at, (start, mut queries))| {
                        let (from, height) = ((start * key_heads + at % key_heads) * self.size, height(&queries));
                        store.shared = 0;
                        store.extend(
                            &keys[from..],
                            &values[from..],
                            queries.len() / together,
                            (key_heads * self.size, self.size),
                        );
                        queries.chunks_mut(height).for_each(|queries| self.tile(level, store, 0, queries, scratch));
                    },
                );
            }
        }
        mixed
    }

    fn tile<T: Element>(
        &self,
        level: Level,
        store: &Store<T>,
        head: usize,
        queries: &mut [Query],
        scratch: &mut Scratch,
    ) {
        const ZEROS: Option<&Strip> = Some(&[0.0; SIDE]);
        let (rows, depth) = (queries.len(), store.depth);
        let pages = &store.pages[..queries.iter().map(|query| query.shared).max().unwrap_or(0).div_ceil(SIDE)];
        let blocks = |page: usize| pages.get(page).map_or(&[][..], |page| &page[2 * head * depth..][..2 * depth]);
        // An odd number keeps the rows in different sets of the cache.
        let stride = pages.len() | 1;
        scratch.queries.resize(rows * depth, Strip::default());
        scratch.scores.resize(rows * stride, Strip::default());
        scratch.mixed.resize(rows * depth, Strip::default());
        widest!(simd => for (strips, query) in scratch.queries.chunks_mut(depth).zip(&*queries) {
            scale(simd, query.vector, self.scale, strips.as_flattened_mut());
        });
        // With few tokens, the pages come from memory and are read once. The values lie behind the keys.
        let (is_cold, mut scores) =
            (self.view == View::Step || self.prompts[0].tokens < MOST_ROWS, cut(&mut scratch.scores, stride));
        for page in 0..pages.len() {
            let ahead = if is_cold { Ahead::within(blocks(page + 1), depth) } else { Ahead::NOTHING };
            Tile {
                strips: &scratch.queries,
                stride: depth,
                sums: &mut scores[..rows],
                left: page * SIDE,
                start: ZEROS,
                ahead,
            }
            .multiply(level, blocks(page)[..depth].iter());
        }
        let (mut mixed, mut shares) = (cut(&mut scratch.mixed, depth), [0.0; MOST_ROWS]);
        let slot = |slot: &usize| store.own[head][2 * slot * depth..][..2 * depth].split_at(depth);
        for (row, query) in queries.iter_mut().enumerate() {
            let (own, slots) = (&mut scratch.own_scores, query.own.iter().map(slot));
            own.resize(query.own.len(), 0.0);
            if !own.is_empty() {
                let (vector, keys) = (&scratch.queries[row * depth..][..depth], slots.clone().map(|(key, _)| key));
                with!(level, simd => dots(simd, vector, keys, own));
            }
            shares[row] = weigh(&mut scores[row][..pages.len() * SIDE], own, query);
            if !own.is_empty() {
                for (block, mixed) in mixed[row].chunks_mut(SIDE).enumerate() {
                    with!(level, simd => mix(simd, own, slots.clone().map(|(_, value)| &value[block]), mixed));
                }
            }
        }
        let start = if self.view == View::Step { None } else { ZEROS };
        for block in 0..depth {
            Tile {
                strips: &scratch.scores,
                stride,
                sums: &mut mixed[..rows],
                left: block * SIDE,
                start,
                ahead: Ahead::NOTHING,
            }
            .multiply(level, pages.iter().map(|page| &page[(2 * head + 1) * depth + block]));
        }
        widest!(simd => for ((query, mixed), share) in queries.iter_mut().zip(mixed).zip(shares) {
            scale(simd, mixed, share, query.mixed);
        });
    }
}

/// The rows of a tile's buffer, and then empty ones.
fn cut(strips: &mut [Strip], stride: usize) -> [&mut [f32]; MOST_ROWS] {
    let mut rows = strips.as_flattened_mut().chunks_mut(stride * SIDE);
    std::array::from_fn(|_| rows.next().unwrap_or_default())
}

#[inline(always)]
fn scale<S: Simd>(simd: S, from: &[f32], factor: f32, to: &mut [f32]) {
    let whole = from.len().min(to.len()) / S::LANES * S::LANES;
    for (to, from) in to.chunks_exact_mut(S::LANES).zip(from.chunks_exact(S::LANES)) {
        simd.store(simd.mul(simd.load(from), simd.splat(factor)), to);
    }
    to[whole..].iter_mut().zip(&from[whole..]).for_each(|(to, from)| *to = from * factor);
}

/// Turns a query's scores for the shared slots and for its own into powers, and gives what makes them add up to one.
fn weigh(scores: &mut [f32], own: &mut [f32], query: &mut Query) -> f32 {
    let total = widest!(simd => {
        if let Some(bias) = query.bias {
            for (scores, bias) in [(&mut *scores, bias), (&mut *own, &bias[query.shared..])] {
                scores.iter_mut().zip(bias).for_each(|(score, bias)| *score += bias);
            }
        }
        for (page, strip) in scores.as_chunks_mut::<SIDE>().0.iter_mut().enumerate().skip(query.shared / SIDE) {
            let seen = query.shared.saturating_sub(page * SIDE) as u32;
            for (score, lane) in strip.iter_mut().zip(0..) {
                *score = if lane < seen { *score } else { f32::NEG_INFINITY };
            }
        }
        let peak = largest(simd, scores).max(largest(simd, own));
        powers(simd, scores, peak) + if own.is_empty() { 0.0 } else { powers(simd, own, peak) }
    });
    if let Some(weights) = &mut query.weights {
        weights.iter_mut().zip(scores).for_each(|(weight, power)| *weight = *power / total);
    }
    total.recip()
}

/// The products of some keys with a query.
fn dots<'a, S: Simd, T: Element + 'a>(
    simd: S,
    query: &[Strip],
    keys: impl Iterator<Item = &'a [[T; SIDE]]>,
    scores: &mut [f32],
) {
    simd.run(
        #[inline(always)]
        move || {
            for (score, key) in scores.iter_mut().zip(keys) {
                let mut sum = simd.splat(0.0);
                for (query, key) in query.iter().zip(key) {
                    for lane in (0..SIDE).step_by(S::LANES) {
                        let query = simd.load(&query[lane..]);
                        sum = simd.mul_add(query, T::load(simd, &key[lane..]), sum);
                    }
                }
                *score = simd.total(sum);
            }
        },
    );
}

/// The weighted sum of some strips.
fn mix<'a, S: Simd, T: Element + 'a>(
    simd: S,
    weights: &[f32],
    values: impl Iterator<Item = &'a [T; SIDE]>,
    mixed: &mut [f32],
) {
    simd.run(
        #[inline(always)]
        move || {
            let mut sums = [simd.splat(0.0); SIDE / 4];
            for (&weight, value) in weights.iter().zip(values) {
                for (at, sum) in sums[..SIDE / S::LANES].iter_mut().enumerate() {
                    *sum = simd.mul_add(simd.splat(weight), T::load(simd, &value[at * S::LANES..]), *sum);
                }
            }
            for (at, &sum) in sums[..SIDE / S::LANES].iter().enumerate() {
                simd.store(sum, &mut mixed[at * S::LANES..]);
            }
        },
    );
}

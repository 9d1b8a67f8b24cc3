//! One prompt's keys and values in one layer.

use super::SIDE;
use super::packed::{filled, set_floats};
use super::tile::{Block, Element};
use half::f16;
use std::sync::Arc;

/// A clone shares the pages of the shared slots, until it writes to one.
#[derive(Clone)]
pub enum Line {
    Floats(Store<f32>),
    Halves(Store<f16>),
}

#[derive(Clone)]
pub struct Store<T> {
    pub(super) heads: usize,
    /// The blocks or strips that the numbers of one head take.
    pub(super) depth: usize,
    /// The slots that all the prompt's sequences see, 32 to a page. A page is as [head][keys or values][block], packed
    /// as the weights of the two products of attention.
    pub(super) pages: Vec<Arc<Vec<Block<T>>>>,
    pub(super) shared: usize,
    /// The slots of single sequences, as [head][slot][keys or values][strip].
    pub(super) own: Vec<Vec<[T; SIDE]>>,
}

macro_rules! either {
    ($line:expr, $store:ident => $work:expr) => {
        match $line {
            Line::Floats($store) => $work,
            Line::Halves($store) => $work,
        }
    };
}
pub(super) use either;

impl Line {
    pub fn new(heads: usize, size: usize, halves: bool) -> Self {
        if halves { Self::Halves(Store::new(heads, size)) } else { Self::Floats(Store::new(heads, size)) }
    }

    /// Adds shared slots, from keys and values as [slot][head][size].
    pub fn extend(&mut self, keys: &[f32], values: &[f32], slots: usize) {
        let width = keys.len() / slots;
        either!(self, store => store.extend(keys, values, slots, (width, width / store.heads)));
    }

    /// Writes a slot of a sequence's own, and forgets any later ones.
    pub fn set_own(&mut self, slot: usize, key: &[f32], value: &[f32]) {
        either!(self, store => store.set_own(slot, key, value));
    }

    /// Keeps only so many shared slots.
    pub fn truncate(&mut self, slots: usize) {
        either!(self, store => store.truncate(slots));
    }
}

impl<T: Element> Store<T> {
    pub(super) fn new(heads: usize, size: usize) -> Self {
        Self { heads, depth: size.div_ceil(SIDE), pages: Vec::new(), shared: 0, own: vec![Vec::new(); heads] }
    }

    /// Each slot's numbers start `stride` after the last one's, and a head has `size` of them.
    pub(super) fn extend(&mut self, keys: &[f32], values: &[f32], slots: usize, (stride, size): (usize, usize)) {
        let (first, depth) = (self.shared, self.depth);
        self.shared += slots;
        for page in first / SIDE..self.shared.div_ceil(SIDE) {
            if page == self.pages.len() {
                self.pages.push(Arc::new(vec![Block::default(); 2 * self.heads * depth]));
            }
            for (head, blocks) in Arc::make_mut(&mut self.pages[page]).chunks_mut(2 * depth).enumerate() {
                for slot in first.max(page * SIDE)..self.shared.min((page + 1) * SIDE) {
                    let start = (slot - first) * stride + head * size;
                    let parts = keys[start..][..size].chunks(SIDE).zip(values[start..][..size].chunks(SIDE));
                    for (block, (key, value)) in parts.enumerate() {
                        set_floats(&mut blocks[block], slot, key);
                        T::narrow(&filled(value), &mut blocks[depth + block].0[slot % SIDE]);
                    }
                }
            }
        }
    }

    fn truncate(&mut self, slots: usize) {
        if slots >= self.shared {
            return;
        }
        self.shared = slots;
        self.pages.truncate(slots.div_ceil(SIDE));
        // An unused slot's value is multiplied by zero, which would not rid a sum of one that is no number.
        let Some(page) = self.pages.get_mut(slots / SIDE) else { return };
        for values in Arc::make_mut(page).chunks_mut(self.depth).skip(1).step_by(2).flatten() {
            values.0[slots % SIDE..].fill([T::default(); SIDE]);
        }
    }

    fn set_own(&mut self, slot: usize, key: &[f32], value: &[f32]) {
        let (size, strips) = (key.len() / self.heads, 2 * self.depth);
        for (own, (key, value)) in self.own.iter_mut().zip(key.chunks(size).zip(value.chunks(size))) {
            own.resize((slot + 1) * strips, [T::default(); SIDE]);
            for (to, from) in own[slot * strips..].iter_mut().zip(key.chunks(SIDE).chain(value.chunks(SIDE))) {
                T::narrow(&filled(from), to);
            }
        }
    }
}

//! One layer's keys and values, for a batch of prompts.

use super::Sight;
use super::attention::split_heads;
use super::cpu::Held;
use crate::engine::Result;
use crate::engine::model::local::kernel::{Line, View};
use candle_core::Tensor;

/// How a network keeps its keys and values, which also decides how it attends.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    /// For the general operations, which pad a batch to a rectangle.
    Tensors,
    /// For the CPU's kernels, which pad nothing.
    Floats,
    /// The same in f16.
    Halves,
}

#[derive(Clone)]
pub enum Slots {
    /// Each as (prompt, head, slot, size).
    Tensors {
        stored: Option<[Tensor; 2]>,
        used: usize,
    },
    Lines {
        lines: Vec<Line>,
        halves: bool,
    },
}

impl Keeping {
    pub fn pads(self) -> bool {
        self == Self::Tensors
    }

    pub fn slots(self) -> Slots {
        match self {
            Self::Tensors => Slots::Tensors { stored: None, used: 0 },
            _ => Slots::Lines { lines: Vec::new(), halves: self == Self::Halves },
        }
    }
}

impl Slots {
    /// Adds a slot for each token of a pass, from keys and values as (batch, token, head × size).
    pub fn append(&mut self, [keys, values]: [&Tensor; 2], heads: usize, sight: &Sight) -> Result<()> {
        match self {
            Self::Tensors { stored, used } => {
                let (new, start) = ([split_heads(keys, heads)?, split_heads(values, heads)?], *used);
                let added = keys.dim(1)?;
                *used += added;
                let Some(stored) = stored else {
                    *stored = Some(new);
                    return Ok(());
                };
                for (stored, new) in stored.iter_mut().zip(&new) {
                    if stored.dim(2)? < *used {
                        *stored = widen(&stored.narrow(2, 0, start)?, *used + (*used / 4).max(added.min(16) * 32))?;
                    }
                    stored.slice_set(new, 2, start)?;
                }
            }
            Self::Lines { lines, halves } => {
                let (width, held) = (keys.dim(2)?, [keys, values].map(Held::new));
                let (keys, values, mut start) = (held[0].floats()?, held[1].floats()?, 0);
                lines.resize_with(sight.prompts.len(), || Line::new(heads, width / heads, *halves));
                for (line, seen) in lines.iter_mut().zip(&*sight.prompts) {
                    let [keys, values] = [keys, values].map(|all| &all[start * width..][..seen.tokens * width]);
                    start += seen.tokens;
                    if sight.view != View::Step {
                        line.extend(keys, values, seen.tokens);
                        continue;
                    }
                    for (own, (key, value)) in seen.own.iter().zip(keys.chunks(width).zip(values.chunks(width))) {
                        line.set_own(own[own.len() - 1], key, value);
                    }
                }
            }
        }
        Ok(())
    }

    /// Joins batches, each with the slots of every layer. Tensors get no room to spare, so their clones part ways when
    /// they are first appended to.
    pub fn join(batches: Vec<Vec<Self>>) -> Result<Vec<Self>> {
        let layers = batches.first().map_or(0, Vec::len);
        let mut batches: Vec<_> = batches.into_iter().map(Vec::into_iter).collect();
        let layer = |_| {
            let (mut tensors, mut all, mut in_halves) = (Vec::new(), Vec::new(), false);
            for slots in batches.iter_mut().filter_map(Iterator::next) {
                match slots {
                    Self::Tensors { .. } => tensors.push(slots.in_use()?),
                    Self::Lines { lines, halves } => (_, in_halves) = (all.extend(lines), halves),
                }
            }
            let Some(used) = tensors.iter().map(|[keys, _]| keys.dims()[2]).max() else {
                return Ok(Self::Lines { lines: all, halves: in_halves });
            };
            let half = |half: usize| -> Result<Tensor> {
                let parts = tensors.iter().map(|both| widen(&both[half], used));
                Ok(Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 0)?)
            };
            Ok(Self::Tensors { stored: Some([half(0)?, half(1)?]), used })
        };
        (0..layers).map(layer).collect()
    }

    /// Keeps some of the prompts, whose places are in order.
    pub fn keep(&mut self, staying: &[usize]) -> Result<()> {
        match self {
            Self::Tensors { stored, .. } => {
                for stored in stored.iter_mut().flatten() {
                    let rows = Tensor::from_iter(staying.iter().map(|&at| at as u32), stored.device())?;
                    *stored = stored.index_select(&rows, 0)?;
                }
            }
            Self::Lines { lines, .. } => {
                let mut stays = (0..).map(|at| staying.binary_search(&at).is_ok());
                lines.retain(|_| stays.next() == Some(true));
            }
        }
        Ok(())
    }

    /// Keeps only the leading slots of each prompt.
    pub fn truncate(&mut self, slots: usize) {
        match self {
            Self::Tensors { used, .. } => *used = slots.min(*used),
            Self::Lines { lines, .. } => lines.iter_mut().for_each(|line| line.truncate(slots)),
        }
    }

    pub(super) fn in_use(&self) -> Result<[Tensor; 2]> {
        let Self::Tensors { stored: Some([keys, values]), used } = self else {
            return Err(candle_core::Error::msg("the cache is empty").into());
        };
        Ok([keys.narrow(2, 0, *used)?, values.narrow(2, 0, *used)?])
    }
}

fn widen(x: &Tensor, slots: usize) -> Result<Tensor> {
    let (batch, heads, filled, size) = x.dims4()?;
    if filled == slots {
        return Ok(x.contiguous()?);
    }
    let wider = Tensor::zeros((batch, heads, slots, size), x.dtype(), x.device())?;
    wider.slice_set(&x.contiguous()?, 2, 0)?;
    Ok(wider)
}

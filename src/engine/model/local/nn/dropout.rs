//! Dropout whose masks are a function of a seed, so that the backward pass draws them again
//! instead of keeping them.

const STRIDE: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy)]
pub struct Dropout {
    pub rate: f64,
    seed: u64,
}

impl Dropout {
    pub fn new(rate: f64, seed: u64) -> Self {
        Self { rate, seed: scramble(seed) }
    }

    /// The dropout of the next tensor.
    pub fn next(&mut self) -> Self {
        self.seed = scramble(self.seed.wrapping_add(STRIDE));
        *self
    }

    /// Zeroes a share of the values of one row, and scales up the others.
    pub fn apply(self, row: usize, values: &mut [f32]) {
        let (threshold, kept) = ((self.rate * 65536.0) as u16, (1.0 / (1.0 - self.rate)) as f32);
        let mut state = scramble(self.seed ^ row as u64);
        let mut draws = [0_u16; 64];
        for values in values.chunks_mut(draws.len()) {
            for four in draws.as_chunks_mut::<4>().0 {
                state = state.wrapping_add(STRIDE);
                let bits = scramble(state);
                *four = std::array::from_fn(|at| (bits >> (16 * at)) as u16);
            }
            values.iter_mut().zip(draws).for_each(|(value, draw)| *value *= if draw < threshold { 0.0 } else { kept });
        }
    }
}

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
fn scramble(x: u64) -> u64 {
    let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_drops_its_rate_keeps_the_mean_and_differs_between_rows_and_tensors() {
        let mut dropout = Dropout::new(0.1, 0);
        let mask = |dropout: Dropout, row| {
            let mut ones = vec![1.0; 100_001];
            dropout.apply(row, &mut ones);
            ones
        };
        let (first, second) = (dropout.next(), dropout.next());
        let dropped = mask(first, 0).iter().filter(|&&value| value == 0.0).count();
        assert!((9_700..10_300).contains(&dropped), "{dropped}");
        assert!((mask(first, 0).iter().map(|&value| f64::from(value)).sum::<f64>() / 1e5 - 1.0).abs() < 0.005);
        assert!(mask(first, 0) != mask(first, 1) && mask(first, 0) != mask(second, 0));
    }
}

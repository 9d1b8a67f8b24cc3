//! The range of an axis, and its ticks at round numbers.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    /// Between one tick and the next.
    pub step: f64,
}

/// An axis has no more steps than this.
const STEPS: f64 = 5.0;

impl Scale {
    /// Exactly this range.
    pub fn between(low: f64, high: f64) -> Self {
        let magnitude = 10_f64.powf(((high - low) / STEPS).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|factor| factor * magnitude).into_iter().find(|step| high - low <= STEPS * step);
        Self { low, high, step: step.unwrap_or(10.0 * magnitude) }
    }

    /// From one tick to another, around all the finite values. Whole values get whole ticks.
    pub fn around(values: impl Iterator<Item = f64>) -> Self {
        let (mut low, mut high, mut whole) = (f64::MAX, f64::MIN, true);
        for value in values.filter(|value| value.is_finite()) {
            (low, high, whole) = (low.min(value), high.max(value), whole && value.fract() == 0.0);
        }
        let (low, high) = match high - low {
            span if span > 0.0 => (low, high),
            0.0 => (low, low + (1e-9 * low.abs()).max(1.0)),
            _ => (0.0, 1.0),
        };
        let step = Self::between(low, high).step.max(if whole { 1.0 } else { 0.0 });
        Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, step }
    }

    pub fn ticks(&self) -> impl Iterator<Item = f64> + use<> {
        // The ends are multiples of the step only up to rounding.
        let (step, slack) = (self.step, 1e-9);
        ((self.low / step - slack).ceil() as i64..=(self.high / step + slack).floor() as i64)
            .map(move |at| at as f64 * step)
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn place(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    /// A tick, written as short as tells it from its neighbours.
    pub fn label(&self, tick: f64) -> String {
        match self.step {
            _ if tick == 0.0 => "0".into(),
            1e6.. => format!("{}M", tick / 1e6),
            1e3.. => format!("{}k", tick / 1e3),
            step => format!("{tick:.*}", (-step.log10() - 1e-9).ceil().max(0.0) as usize),
        }
    }

    /// A tick that is a fraction, as a percentage.
    pub fn percent(&self, tick: f64) -> String {
        Self { step: 100.0 * self.step, ..*self }.label(100.0 * tick) + "%"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(values: &[f64], labels: &str) {
        let scale = Scale::around(values.iter().copied());
        assert_eq!(scale.ticks().map(|tick| scale.label(tick)).collect::<Vec<_>>().join(" "), labels);
    }

    #[test]
    fn ticks_are_round_and_hold_the_values() {
        check(&[0.31, 0.68, f64::NAN], "0.3 0.4 0.5 0.6 0.7");
        check(&[-0.012, 0.02], "-0.02 -0.01 0 0.01 0.02");
        check(&[1.0, 7300.0], "0 2k 4k 6k 8k");
        check(&[0.0, 2.0], "0 1 2");
        check(&[], "0 1");
    }
}

//! Ranges of whole numbers, for histograms and for choosing what is in one bar.

/// Both ends are in it. `to` is `usize::MAX` when it has no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bin {
    pub from: usize,
    pub to: usize,
}

impl Bin {
    pub const fn at_least(from: usize) -> Self {
        Self { from, to: usize::MAX }
    }

    /// Adjacent bins that begin at these rising numbers. The last has no end.
    pub fn starting_at(starts: &[usize]) -> Vec<Self> {
        let closed = starts.windows(2).map(|pair| Self { from: pair[0], to: pair[1] - 1 });
        closed.chain(starts.last().copied().map(Self::at_least)).collect()
    }

    pub fn contains(self, number: usize) -> bool {
        (self.from..=self.to).contains(&number)
    }

    pub fn end(self) -> Option<usize> {
        Some(self.to).filter(|&to| to != usize::MAX)
    }
}

impl std::fmt::Display for Bin {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.end() {
            None => write!(out, "{}+", self.from),
            Some(to) if to == self.from => write!(out, "{to}"),
            Some(to) => write!(out, "{}–{to}", self.from),
        }
    }
}

impl std::str::FromStr for Bin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().map_err(|_| "write a number or a range, as 3, 5-9 or 15+");
        if let Some(from) = text.trim().strip_suffix('+') {
            return number(from).map(Self::at_least);
        }
        let (from, to) = text.split_once(['-', '–']).unwrap_or((text, text));
        let bin = Self { from: number(from)?, to: number(to)? };
        if bin.from <= bin.to { Ok(bin) } else { Err("write the smaller number first") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_are_read_as_they_are_written() {
        let bins = Bin::starting_at(&[1, 2, 5]);
        assert_eq!(bins.iter().map(Bin::to_string).collect::<Vec<_>>(), ["1", "2–4", "5+"]);
        assert_eq!(["1", "2-4", "5+"].map(|text| text.parse::<Bin>().unwrap()), bins[..]);
        assert!(["", "4-2", "-1", "x+"].iter().all(|text| text.parse::<Bin>().is_err()));
    }
}

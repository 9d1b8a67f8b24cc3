//! One of several equal parts of a run, which other machines do. `merge` joins them.

use super::run::flag;
use serde::{Deserialize, Serialize};

pub const MOST_SHARDS: usize = 10_000;

/// A run's units of work are dealt to its shards in turn. The default is the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl Shard {
    pub fn new(index: usize, count: usize) -> Result<Self, String> {
        match count {
            1..=MOST_SHARDS if index < count => Ok(Self { index, count }),
            1..=MOST_SHARDS => Err(format!("shards count from 0, so the last of {count} is {}/{count}", count - 1)),
            _ => Err(format!("a run has from 1 to {MOST_SHARDS} shards")),
        }
    }

    pub fn index(self) -> usize {
        self.index
    }

    pub fn count(self) -> usize {
        self.count
    }

    pub fn is_whole(&self) -> bool {
        self.count == 1
    }

    /// Whether the unit of work with this number, from 0, is this shard's.
    pub fn has(self, unit: usize) -> bool {
        unit % self.count == self.index
    }

    /// Its own, of all the units in their order.
    pub fn pick<T>(self, units: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        units.into_iter().skip(self.index).step_by(self.count)
    }

    pub fn arguments(self) -> Vec<String> {
        flag("shard", Some(self).filter(|it| !it.is_whole()))
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(a, b)| a.trim().parse().ok().zip(b.trim().parse().ok()));
        numbers.map_or(Err("write a shard as I/N, such as 0/8".into()), |(index, count)| Self::new(index, count))
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// Rising numbers as `0-3,7`, which is also how Slurm takes them.
pub fn ranges(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

/// `shard 2`, or `shards 0-3,7`.
pub fn named(numbers: &[usize]) -> String {
    format!("shard{} {}", if numbers.len() == 1 { "" } else { "s" }, ranges(numbers))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn neighbours_make_a_range() {
        assert_eq!(ranges(&[0, 1, 2, 3, 7, 9, 10]), "0-3,7,9-10");
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn each_unit_is_in_one_shard(count in 1..20_usize, units in 0..100_usize) {
            let mut dealt = Vec::new();
            for shard in (0..count).map(|index| format!("{index}/{count}").parse::<Shard>().unwrap()) {
                prop_assert!(shard.pick(0..units).eq((0..units).filter(|&unit| shard.has(unit))));
                dealt.extend(shard.pick(0..units));
            }
            dealt.sort_unstable();
            prop_assert!(dealt.into_iter().eq(0..units));
        }

        #[test]
        fn whatever_is_read_as_a_shard_is_one(text in "[-0-9/ ]{0,8}|[0-9]{0,24}/[0-9]{0,24}") {
            if let Ok(shard) = text.parse::<Shard>() {
                prop_assert!(shard.index < shard.count);
                prop_assert_eq!(shard.to_string().parse(), Ok(shard));
            }
        }
    }
}

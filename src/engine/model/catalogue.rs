//! The models that we suggest, from `models/catalogue.csv`. Any other of a supported kind works too.

use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// T5 models, to be fine-tuned to write assertions.
    Assertions,
    /// Decoders that follow instructions.
    Code,
    Embeddings,
    /// Cross-encoders.
    Pairs,
}

impl Role {
    /// Whether its models can be asked for an assertion.
    pub fn writes(self) -> bool {
        matches!(self, Role::Assertions | Role::Code)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Entry {
    pub id: String,
    pub role: Role,
    /// Of the download. Some are estimates; `hub::size` is exact.
    pub bytes: u64,
    pub licence: String,
    pub about: String,
    /// It is the first choice for its role.
    pub default: bool,
}

pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let file = include_bytes!("../../../models/catalogue.csv");
        let rows = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(&file[..]).into_deserialize();
        rows.collect::<Result<_, _>>().expect("the catalogue is built in, and a test reads it")
    });
    &ENTRIES
}

#[cfg(test)]
mod tests {
    use super::*;
    use strum::VariantArray;

    #[test]
    fn each_role_has_one_default_and_each_id_is_good() {
        for role in Role::VARIANTS {
            assert_eq!(entries().iter().filter(|entry| entry.role == *role && entry.default).count(), 1, "{role}");
        }
        for entry in entries() {
            assert!(super::super::hub::is_id(&entry.id) && entry.bytes > 0 && !entry.licence.is_empty(), "{entry:?}");
            assert_eq!(entries().iter().filter(|other| other.id == entry.id).count(), 1, "{entry:?}");
        }
    }
}

//! Which models a record says were used.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Used {
    pub name: String,
    /// As in [`super::model::Info`].
    pub revision: String,
    pub device: String,
    pub precision: String,
}

impl Used {
    /// Studies note a model in different places of their outcomes and facts, but always with these keys.
    pub fn all_in(record: &Value) -> Vec<Self> {
        let text = |key: &str| record[key].as_str().map(String::from);
        match (record, text("name").or(text("model")).zip(text("revision"))) {
            (_, Some((name, revision))) => {
                let [device, precision] = ["device", "precision"].map(|key| text(key).unwrap_or_default());
                vec![Self { name, revision, device, precision }]
            }
            (Value::Object(fields), _) => fields.values().flat_map(Self::all_in).collect(),
            (Value::Array(items), _) => items.iter().flat_map(Self::all_in).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_on_cpu(&self) -> bool {
        self.device.starts_with("CPU")
    }

    /// Its revision is then only the address of its server.
    pub fn is_remote(&self) -> bool {
        self.revision.contains("://")
    }
}

//! One JSON object a line. A line may leave out any field, as some writers do with nulls.

use super::{Options, Record, Sheet};
use serde_json::{Map, Value};

pub(super) fn read(text: &str, options: Options) -> Result<Sheet, String> {
    let objects = || {
        text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(|(at, line)| {
            let place = format!("line {}", at + 1);
            let object: Map<_, _> = serde_json::from_str(line).map_err(|error| {
                let why = error.to_string().replace("line 1 column", "column");
                format!("{place} is not one JSON object ({why})")
            })?;
            Ok::<_, String>((place, object))
        })
    };
    let mut fields = Map::new();
    if options.keeps_all() {
        for (at, object) in objects().enumerate() {
            fields.extend(object?.1);
            options.check_size(at + 1, fields.len())?;
        }
    }
    let record = |(place, object): (String, Map<String, Value>)| {
        if options.keeps_all() {
            return Ok(Record { place, cells: fields.keys().map(|name| object.get(name).map(cell)).collect() });
        }
        let (names, values): (Vec<_>, Vec<_>) = object.iter().map(|(name, value)| (name.as_str(), value)).unzip();
        let places = options.places(&names).map_err(|why| format!("{place}: {why}"))?;
        Ok(Record { place, cells: places.into_iter().map(|at| at.map(|at| cell(values[at]))).collect() })
    };
    let records: Vec<_> = objects().map(|object| record(object?)).collect::<Result<_, String>>()?;
    options.require(|at| records.is_empty() || records.iter().any(|record| record.cells[at].is_some()))?;
    Ok(Sheet { names: options.kept(&fields.keys().map(String::as_str).collect::<Vec<_>>()), records })
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

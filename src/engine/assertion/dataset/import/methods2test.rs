//! Methods2Test (Tufano et al., 2022): a JSON file for each test, with its focal method. Each of a
//! test's assertions becomes an example.

use super::super::sieve::Sieve;
use super::{Draft, Example, ImportRequest, keyed};
use crate::engine::error::refuse;
use crate::engine::java::lexer::strip_comments;
use crate::engine::java::parse::decode;
use crate::engine::mining::loose;
use crate::engine::progress::Progress;
use crate::engine::report::read;
use crate::engine::{Error, Result};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Tests that are read and traced together.
const AT_A_TIME: usize = 2000;

#[derive(Deserialize)]
struct Pair {
    #[serde(default)]
    repository: Value,
    #[serde(default)]
    focal_class: Class,
    focal_method: Method,
    #[serde(default)]
    test_class: Class,
    test_case: Method,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Class {
    identifier: String,
    fields: Vec<Value>,
}

#[derive(Deserialize)]
struct Method {
    body: String,
}

pub fn read(request: &ImportRequest, folders: &[PathBuf; 3], progress: &Progress) -> Result<Draft> {
    let files = folders.iter().map(|folder| json_files(folder)).collect::<Result<Vec<_>>>()?;
    let (total, mut sieve, mut test) = (files.iter().map(Vec::len).sum::<usize>(), Sieve::new(&request.limits), 0);
    for (split, files) in files.iter().enumerate() {
        for files in files.chunks(AT_A_TIME) {
            progress.check()?;
            let pairs = files.par_iter().map(|file| pair(file)).collect::<Result<Vec<_>>>()?;
            let cuts = loose::cut(&pairs.iter().map(|pair| &*pair.test_case.body).collect::<Vec<_>>())?;
            for (pair, cuts) in pairs.iter().zip(cuts) {
                sieve.dropped.add("tests without an assertion", usize::from(cuts.is_empty()));
                let shared = pair.shared();
                for (prefix, assertion) in cuts {
                    sieve.offer(Example { prefix, assertion, ..shared.clone() }, test, |example| {
                        (split, keyed(example))
                    });
                }
                test += 1;
            }
            progress.advance(files.len() as f64 / total as f64);
        }
    }
    let ((kept, dropped), mut splits) = (sieve.finish(request.seed)?, [const { Vec::new() }; 3]);
    kept.into_iter().for_each(|(split, example)| splits[split].push(example));
    Ok(Draft { origin: "methods2test", split_by: None, splits, dropped })
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.map_err(|error| Error::at(folder)(error.into()))?.into_path();
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if !is_hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            files.push(path);
        }
    }
    if files.is_empty() {
        refuse!(
            "{} is an empty split: it has neither ATLAS's testMethods.txt nor Methods2Test's .json files",
            folder.display()
        );
    }
    Ok(files)
}

fn pair(file: &Path) -> Result<Pair> {
    serde_json::from_str(&read::text(file)?.0).map_err(|cause| {
        Error::Input(format!(
            "{} is not a pair of Methods2Test ({cause}); import its `dataset` folder, not its `corpus`",
            file.display()
        ))
    })
}

impl Pair {
    /// What all its examples have in common.
    fn shared(&self) -> Example {
        let repository = match (self.repository["url"].as_str(), &self.repository["repo_id"]) {
            (Some(url), _) => url.into(),
            (None, Value::Null) => String::new(),
            (None, id) => id.to_string(),
        };
        let fields = self.test_class.fields.iter().filter_map(|field| field["var_name"].as_str());
        Example {
            repository,
            class: self.focal_class.identifier.clone(),
            focal: strip_comments(&decode(self.focal_method.body.as_bytes()).unwrap_or_default()),
            scope: fields.collect::<Vec<_>>().join(" "),
            ..Example::default()
        }
    }
}

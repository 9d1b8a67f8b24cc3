//! What generation starts from: passages of documents, or questions that go straight to the variations.

use crate::engine::cache::documents::{self, Passage};
use crate::engine::cache::funnel::{Fate, Item, Stage};
use crate::engine::cache::qasper;
use crate::engine::cache::set::{QUESTION, Query, QuerySet, questions};
use crate::engine::error::refuse;
use crate::engine::report::read::is_table;
use crate::engine::run::flag;
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The built-in handbook.
    #[default]
    Sample,
    /// Documents, folders of them, and Qasper's JSON.
    Files(Vec<PathBuf>),
    /// One question from each group of a query set.
    Set(String),
}

impl Source {
    pub(super) fn arguments(&self) -> Vec<String> {
        match self {
            Source::Sample => vec!["--sample".into()],
            Source::Files(paths) => paths.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            Source::Set(name) => flag("set", Some(name)),
        }
    }

    /// Such as the name of a file.
    pub(super) fn name(&self) -> String {
        match self {
            Source::Sample => "handbook".into(),
            Source::Files(paths) => {
                paths.first().and_then(|it| it.file_stem()).unwrap_or_default().to_string_lossy().into()
            }
            Source::Set(name) => name.clone(),
        }
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        match self {
            Source::Sample => {}
            Source::Files(paths) => {
                for path in paths {
                    path.metadata().map_err(Error::at(path))?;
                    *path = std::path::absolute(&*path).map_err(Error::at(path))?;
                }
            }
            Source::Set(name) => *name = QuerySet::find(workspace, Some(name))?.name,
        }
        Ok(())
    }

    /// Finds out, before a model is downloaded, whether anything can be read.
    pub fn check(&self, workspace: &Workspace) -> Result<()> {
        self.read(workspace).map(drop)
    }

    /// Its passages and its questions, of which at least one can be used.
    pub(super) fn read(&self, workspace: &Workspace) -> Result<(Vec<Item>, Vec<Item>)> {
        let (mut passages, mut asked) = (Vec::new(), Vec::new());
        match self {
            Source::Sample => passages = documents::sample(),
            Source::Set(name) => {
                let queries = QuerySet::find(workspace, Some(name))?.queries(workspace)?;
                asked.extend(questions(&queries).into_iter().cloned());
            }
            Source::Files(paths) => {
                for path in paths {
                    if documents::has_extension(path, "json") {
                        asked.extend(qasper::read(path)?);
                    } else if is_table(path) {
                        refuse!(
                            "{} is a table; `testloom cache import` makes it a set, which --set names",
                            path.display()
                        );
                    } else {
                        passages.extend(documents::read(path));
                    }
                }
            }
        }
        if asked.is_empty() && passages.iter().all(|passage| passage.text.is_err()) {
            match passages.first() {
                Some(Passage { place, text: Err(why) }) => refuse!("nothing can be read; {place}: {why}"),
                _ => refuse!("there is nothing to start from; name text, Markdown or PDF files, or Qasper's JSON"),
            }
        }
        let passage = |Passage { place, text }| {
            let query = Query { text: text.clone().unwrap_or_default(), source: place, ..Query::default() };
            let mut item = Item::new(Stage::Passage, query);
            text.map(drop).unwrap_or_else(|why| item.reject(Fate::Unreadable, why));
            item
        };
        let question = |query: Query| {
            let group = if query.group.is_empty() { query.key() } else { query.group.clone() };
            Item::new(Stage::Question, Query { group, kind: QUESTION.into(), original: String::new(), ..query })
        };
        Ok((passages.into_iter().map(passage).collect(), asked.into_iter().map(question).collect()))
    }
}

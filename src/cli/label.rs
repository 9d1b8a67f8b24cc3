use super::reading::Reading;
use super::{Terminal, choice};
use crate::engine::review::{self, import::ImportRequest};
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Verdict};
use anyhow::Result;
use std::path::PathBuf;

/// Parses the name of a labeller.
pub fn labeller(name: &str) -> Result<String, &'static str> {
    if name.trim().is_empty() { Err("a labeller needs a name") } else { Ok(name.trim().into()) }
}

#[derive(clap::Args)]
pub struct Label {
    /// What kind of item it is
    #[arg(value_parser = choice::<Kind>(), ignore_case = true)]
    kind: Kind,
    /// The item's key, from an export
    key: String,
    /// Your judgement of it
    #[arg(value_parser = choice::<Verdict>(), ignore_case = true)]
    verdict: Verdict,
    /// The labeller
    #[arg(long, value_name = "NAME", value_parser = labeller)]
    by: String,
    /// A note; an earlier one stays unless this is given
    #[arg(long, allow_hyphen_values = true)]
    note: Option<String>,
    /// The right focal method among the triple's candidates, as package.Class.name(params); an empty one restores the mined link
    #[arg(long, value_name = "SIGNATURE")]
    focal: Option<String>,
    /// A better summary; an empty one restores the mined summary
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: Option<String>,
}

impl Label {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { kind, key, verdict, by, note, focal, summary } = self;
        let key = key.trim().to_lowercase();
        let picked = focal.as_deref().filter(|signature| !signature.trim().is_empty());
        let focal = review::check_item(workspace, kind, &key, picked)?.or(focal.map(|_| String::new()));
        workspace.revise(kind, &key, &by, |opinion| {
            opinion.verdict = Some(verdict);
            let edits = &mut opinion.edits;
            for (field, given) in [(&mut opinion.note, note), (&mut edits.focal, focal), (&mut edits.summary, summary)]
            {
                *field = given.unwrap_or(std::mem::take(field));
            }
        })?;
        let object =
            serde_json::json!({ "kind": kind.to_string(), "key": key, "labeller": by, "verdict": verdict.to_string() });
        terminal.print(&object, &format!("Labelled {key} {verdict}."))
    }
}

#[derive(clap::Subcommand)]
pub enum Import {
    /// Import labels from CSV, JSON Lines or Parquet; the columns key and verdict are needed
    Labels {
        /// An export of labels, or of triples with verdicts filled in
        file: PathBuf,
        /// The labeller of rows that name none
        #[arg(long, value_name = "NAME", value_parser = labeller)]
        by: Option<String>,
        #[command(flatten)]
        reading: Reading,
    },
}

impl Import {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Import::Labels { file, by, reading: Reading { encoding, raw } } = self;
        terminal.execute(workspace, Request::Import(ImportRequest { file, labeller: by, encoding, raw }))
    }
}

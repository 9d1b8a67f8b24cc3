use super::Terminal;
use crate::engine::metrics::MetricsRequest;
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Metrics {
    /// A folder of Java files to measure, or CK's class.csv or method.csv to import
    #[arg(value_name = "DIR", required = true)]
    paths: Vec<PathBuf>,
    /// The encoding of a table that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl Metrics {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> anyhow::Result<()> {
        let Self { paths, encoding } = self;
        terminal.execute(workspace, Request::Metrics(MetricsRequest { paths, encoding }))
    }
}

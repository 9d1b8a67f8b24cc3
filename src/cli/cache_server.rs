use super::cache::QueryFlags;
use super::{Terminal, wrong_usage};
use crate::engine::cache::server::{EXAMPLE_URL, ServerRequest};
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use anyhow::Result;

#[derive(clap::Args)]
pub struct ReplayServer {
    #[command(flatten)]
    queries: QueryFlags,
    #[arg(long, help = format!("The address of a GPTCache server whose cache is empty, such as {EXAMPLE_URL}"))]
    url: String,
    /// Agree that each miss is written into the cache, with a made-up answer
    #[arg(long)]
    write: bool,
    /// What to call the replay in tables
    #[arg(long)]
    name: Option<String>,
    /// How long the server may be silent
    #[arg(long, value_name = "SECONDS", default_value_t = ServerRequest::default().timeout_seconds)]
    request_timeout: u64,
}

impl ReplayServer {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { queries, url, write, name, request_timeout } = self;
        let mut request = ServerRequest { set: None, name, url, timeout_seconds: request_timeout, write };
        request.check().unwrap_or_else(|error| wrong_usage(error));
        request.set = Some(queries.set(workspace)?.name);
        terminal.execute(workspace, Request::ServerReplay(request))
    }
}

use super::choice;
use super::merge::ShardFlag;
use crate::engine::mining::{MineRequest, Preset};
use crate::engine::run::Request;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Mine {
    /// A project, or a folder of projects
    #[arg(value_name = "DIR", required_unless_present = "sample")]
    folders: Vec<PathBuf>,
    /// Mine the sample project that is built in
    #[arg(long)]
    sample: bool,
    /// How tests are linked: by our scoring, or as the SAGA paper does
    #[arg(long, default_value_t, value_parser = choice::<Preset>(), ignore_case = true)]
    preset: Preset,
    #[command(flatten)]
    shard: ShardFlag,
}

impl Mine {
    pub fn request(self) -> Request {
        let Self { folders, sample, preset, shard: ShardFlag { shard } } = self;
        Request::Mine(MineRequest { folders, sample, preset, shard })
    }
}

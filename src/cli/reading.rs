/// The flags of every command that reads a user's table.
#[derive(clap::Args)]
pub struct Reading {
    /// The file's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The CSV was exported with --raw, so keep every leading apostrophe
    #[arg(long)]
    pub raw: bool,
}

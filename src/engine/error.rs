use rusqlite::ErrorCode;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every message is complete in itself, and says what to do where there is something to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    /// Something that the user gave cannot be used.
    #[error("{0}")]
    Input(String),
    #[error(
        "the GPU ran out of memory; close what else uses it, or use a smaller model, fewer beams or --precision int8, \
         or in training a lower --micro-batch"
    )]
    GpuFull,
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{}", explain(.0))]
    Sql(rusqlite::Error),
}

impl Error {
    /// For `map_err`: names the file that an operation failed on.
    pub fn at(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

fn explain(error: &rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => {
            "the disk is full, so the last change was not saved; free some space and try again".into()
        }
        Some(ErrorCode::SystemIoFailure) => {
            format!("the workspace could not be read or written ({error}); check that its disk is present and has room")
        }
        Some(ErrorCode::DatabaseBusy) => {
            "another program has kept the workspace locked; try again when it is done".into()
        }
        Some(ErrorCode::DatabaseCorrupt) => format!("the workspace is damaged ({error}); restore it from a copy"),
        Some(ErrorCode::ReadOnly) => "the workspace is read-only; copy it to a folder that you can write to".into(),
        _ => format!("workspace error: {error}"),
    }
}

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::engine::Error::Input(format!($($message)*)))
    };
}
pub(super) use refuse;

use crate::engine::error::refuse;
use crate::engine::{Error, Result};
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

/// What the name of a file begins with until it is whole.
pub const DRAFT_PREFIX: &str = ".testloom-";

/// Writes a file so that `path` holds either its old contents or all the new ones, whatever happens.
pub fn write_atomically<T>(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    let into = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let result = write(&mut out).and_then(|result| Ok(out.flush().map(|()| result)?));
        result.map_err(|error| match error {
            Error::Io(cause) => Error::at(path)(cause),
            other => other,
        })
    };
    let existing = path.metadata().ok();
    match &existing {
        Some(found) if found.is_dir() => refuse!("{} is a folder; name a file in it", path.display()),
        // A pipe or a device cannot be replaced.
        Some(found) if !found.is_file() => return into(&File::create(path).map_err(Error::at(path))?),
        _ => {}
    }
    // Through a link, replace the file that it points to.
    let target = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(Error::at(path))?;
    let Some(folder) = target.parent().filter(|folder| folder.is_dir()) else {
        refuse!("cannot write {}: its folder does not exist", path.display());
    };
    // Made as any new file is, since a temporary file's own permissions are private.
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |name| File::create_new(name));
    let draft = draft.map_err(Error::at(path))?;
    if let Some(found) = existing {
        draft.as_file().set_permissions(found.permissions()).map_err(Error::at(path))?;
    }
    let result = into(draft.as_file())?;
    draft.as_file().sync_all().map_err(Error::at(path))?;
    draft.persist(&target).map_err(|failure| Error::at(path)(failure.error))?;
    Ok(result)
}

/// Writes a file atomically, after making the folders that it lacks.
pub fn write_with_folders<T>(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::at(path))?;
    write_atomically(path, write)
}

/// Writes a file atomically, unless that would overwrite a workspace or this one's log.
pub fn save<T>(workspace: &Path, path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    let target = std::fs::canonicalize(path).unwrap_or_default();
    let suffix = target.as_os_str().as_encoded_bytes().strip_prefix(workspace.as_os_str().as_encoded_bytes());
    if matches!(suffix, Some(b"" | b"-wal" | b"-shm")) {
        refuse!("{} is the workspace itself; export to another file", path.display());
    }
    save_apart(path, write)
}

/// Writes a file atomically, unless that would overwrite a database.
pub fn save_apart<T>(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    let mut header = [0; 16];
    let is_read = path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut header)).is_ok();
    if is_read && header == *b"SQLite format 3\0" {
        refuse!("{} is a database, perhaps a workspace; export to another file", path.display());
    }
    write_atomically(path, write)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        std::fs::write(&path, "old").unwrap();
        let result: Result<()> = write_atomically(&path, |out| {
            out.write_all(&[b'x'; 1 << 20])?;
            Err(Error::Cancelled)
        });
        assert!(matches!(result, Err(Error::Cancelled)));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

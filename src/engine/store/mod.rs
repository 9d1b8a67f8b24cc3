//! The workspace: one SQLite file, shared safely by threads and by processes on one host.

pub mod labels;
pub mod runs;

mod beside;

pub use beside::{is_in_use, is_workspace, jobs_folder, owner};

use super::error::refuse;
use super::{Error, Result};
use beside::sidecar;
use rusqlite::config::DbConfig;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, Transaction, TransactionBehavior};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// "LOOM", in the file's header.
const APPLICATION_ID: i32 = 0x4C4F_4F4D;

/// Format `n` is what the first `n` of these build. A released migration never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001-workbench.sql"),
    include_str!("migrations/002-predictions.sql"),
    include_str!("migrations/003-datasets.sql"),
    include_str!("migrations/004-cache.sql"),
    include_str!("migrations/005-runner.sql"),
    include_str!("migrations/006-metrics.sql"),
    include_str!("migrations/007-ability.sql"),
    include_str!("migrations/008-search.sql"),
    include_str!("migrations/009-merging.sql"),
];

/// Checking every page of a larger file would make opening slow. Its labels and runs are still
/// checked, and other damage is reported when it is read.
const FULL_CHECK_BYTES: u64 = 64 << 20;

pub struct Workspace {
    db: Connection,
    path: PathBuf,
}

impl Workspace {
    /// Opens the workspace, creating or upgrading it as needed. Nothing is written to a file that
    /// is not a workspace, is damaged, or comes from a newer version.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, MIGRATIONS)
    }

    fn open_with(path: &Path, migrations: &[&str]) -> Result<Self> {
        let (workspace, format) = Self::inspected_with(path, migrations.len())?;
        workspace.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        workspace.configure()?;
        if format < migrations.len() {
            workspace.migrate(migrations)?;
        }
        Ok(workspace)
    }

    /// The file as it is, with its format, which is 0 for a new one.
    pub(super) fn inspected(path: &Path) -> Result<(Self, usize)> {
        Self::inspected_with(path, MIGRATIONS.len())
    }

    fn inspected_with(path: &Path, newest: usize) -> Result<(Self, usize)> {
        // An absolute path is never taken for `:memory:` or a `file:` URI.
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(Error::at(path))?;
        let shown = path.display();
        if path.is_dir() {
            refuse!("{shown} is a folder; a workspace is a file, such as testloom.db");
        }
        if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
            refuse!("cannot create {shown}: the folder {} does not exist", folder.display());
        }
        if is_mid_rollback(&path) {
            refuse!("{shown} is another program's database, left in the middle of a change; it was left untouched");
        }
        let workspace = Self::untouched(&path)?;
        let format = workspace.inspect(newest).map_err(|error| match &error {
            Error::Sql(sql) if sql.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Error::Input(format!(
                "{shown} is not a testloom workspace, or its header is damaged; it was left untouched"
            )),
            Error::Sql(sql) if sql.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => {
                damaged(&path, &sql.to_string())
            }
            _ => error,
        })?;
        Ok((workspace, format))
    }

    /// Closing a connection folds a log left by a crash into the file, which must not happen to a file that is refused or
    /// only read.
    fn untouched(path: &Path) -> Result<Self> {
        let has_log = sidecar(path, "wal").exists();
        let workspace = Self::connect(path.into())?;
        workspace.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
        Ok(workspace)
    }

    /// A connection that only reads, to a file that has been inspected.
    pub(super) fn reader(path: &Path) -> Result<Self> {
        let workspace = Self::untouched(path)?;
        workspace.db.pragma_update(None, "query_only", true)?;
        Ok(workspace)
    }

    /// A connection for another thread to scan with. It keeps SQLite's small page cache, since
    /// filling a large one costs more than the scan.
    pub fn scanner(&self) -> Result<Self> {
        let workspace = Self::reader(&self.path)?;
        workspace.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(workspace)
    }

    fn connect(path: PathBuf) -> Result<Self> {
        let db =
            Connection::open(&path).map_err(|error| Error::Input(format!("cannot open the workspace: {error}")))?;
        db.busy_timeout(Duration::from_secs(60))?;
        db.set_prepared_statement_cache_capacity(64);
        Ok(Self { db, path })
    }

    /// With a write-ahead log, readers never wait for a writer; with full syncing, a commit that
    /// has returned survives a crash or a power cut.
    fn configure(&self) -> Result<()> {
        // Only a new file takes this. Large pages make the scans of a large run faster.
        self.db.pragma_update(None, "page_size", 16384)?;
        // Two programs that create one workspace at once can both want to switch its journal,
        // and SQLite then fails one of them without waiting.
        let switch = || self.db.pragma_update(None, "journal_mode", "WAL");
        for _ in 0..100 {
            if switch().err().and_then(|error| error.sqlite_error_code()) != Some(ErrorCode::DatabaseBusy) {
                break;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(self.db.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = OFF;
             PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 67108864;",
        )?)
    }

    /// The file's format, 0 for a new file, once it is known to be ours and sound.
    fn inspect(&self, newest: usize) -> Result<usize> {
        let (application, format, objects): (i32, i64, i64) = self.db.query_row(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
             FROM pragma_application_id, pragma_user_version",
            [],
            |row| row.try_into(),
        )?;
        let (shown, size) = (self.path.display(), self.path.metadata().map_err(Error::at(&self.path))?.len());
        // SQLite takes a file of one byte for an empty database.
        if (application, format, objects) == (0, 0, 0) && size != 1 {
            return Ok(0);
        }
        if application != APPLICATION_ID || format < 1 {
            refuse!("{shown} is not a testloom workspace; it was left untouched");
        }
        if format as usize > newest {
            refuse!(
                "{shown} comes from a newer testloom (format {format}; this one reads up to {newest}); upgrade testloom to open it"
            );
        }
        match size {
            ..=FULL_CHECK_BYTES => self.check("quick_check(1)")?,
            _ => ["labels", "runs", "projects"]
                .iter()
                .try_for_each(|table| self.check(&format!("quick_check({table})")))?,
        }
        Ok(format as usize)
    }

    fn check(&self, pragma: &str) -> Result<()> {
        let verdict: String = self.db.query_row(&format!("PRAGMA {pragma}"), [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(damaged(&self.path, verdict.lines().last().unwrap_or_default())) }
    }

    /// Checks every page and index.
    pub fn check_fully(&self) -> Result<()> {
        self.check("integrity_check(1)")
    }

    fn migrate(&self, migrations: &[&str]) -> Result<()> {
        self.write(|db| {
            // Read again under the lock: another program may have migrated meanwhile.
            let format: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
            for (at, migration) in migrations.iter().enumerate().skip(format as usize) {
                db.execute_batch(migration)?;
                db.pragma_update(None, "user_version", at as u32 + 1)?;
            }
            Ok(db.pragma_update(None, "application_id", APPLICATION_ID)?)
        })
    }

    /// Writes all that it holds to a new file.
    pub(super) fn copy_to(&self, path: &Path) -> Result<()> {
        Ok(self.db.execute("VACUUM INTO ?", [path.to_string_lossy()]).map(drop)?)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn format(&self) -> usize {
        MIGRATIONS.len()
    }

    /// A number that changes whenever another connection commits.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.db.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    pub(super) fn db(&self) -> &Connection {
        &self.db
    }

    /// Runs `change` as one transaction, which is on disk when this returns.
    pub(super) fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let result = change(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }

    /// All the rows of a query.
    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}

/// Whether reading the file would first roll back a crashed program's change to it. A workspace
/// has such a journal only while its first page is being made.
fn is_mid_rollback(path: &Path) -> bool {
    let read = || {
        let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        db.pragma_query_value(None, "user_version", |_| Ok(()))
    };
    path.metadata().is_ok_and(|file| file.len() > 4096)
        && sidecar(path, "journal").exists()
        && read().is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::ReadOnly))
}

fn damaged(path: &Path, detail: &str) -> Error {
    Error::Input(format!("{} is damaged ({detail}) and was left untouched; restore it from a copy", path.display()))
}

/// Reads a column that holds JSON.
pub(super) fn json<T: serde::de::DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| unreadable(column, error))
}

/// Reads a column that holds the name of an enum's variant.
pub(super) fn named<T: std::str::FromStr<Err = strum::ParseError>>(row: &Row, column: usize) -> rusqlite::Result<T> {
    row.get_ref(column)?.as_str()?.parse().map_err(|error| unreadable(column, error))
}

fn unreadable(column: usize, error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::Input(format!("cannot record this: {error}")))
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// A stored time as ISO 8601, in UTC.
pub fn iso_time(milliseconds: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workspace_of_any_earlier_format_keeps_its_rows_and_gains_the_later_tables() {
        for format in 1..MIGRATIONS.len() {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("w.db");
            let label = "INSERT INTO labels VALUES (1, 'triple', 'k', 'first', 'correct', 'kept', '{}', 0)";
            Workspace::open_with(&path, &MIGRATIONS[..format]).unwrap().db.execute(label, []).unwrap();
            let sql = "SELECT note, (SELECT count(*) FROM answers) FROM labels";
            let rows = Workspace::open(&path).unwrap().rows(sql, [], |row| <(String, i64)>::try_from(row));
            assert_eq!(rows.unwrap(), [("kept".into(), 0)]);
        }
    }

    #[test]
    fn a_migration_applies_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.db");
        let first = Workspace::open(&path).unwrap();
        first.db.execute("INSERT INTO sources VALUES (1, x'00', 'kept')", []).unwrap();
        drop(first);

        let broken = [MIGRATIONS, &["DELETE FROM sources; NOT SQL"]].concat();
        assert!(Workspace::open_with(&path, &broken).is_err());
        assert!(Workspace::open(&path).is_ok());

        let later = [MIGRATIONS, &["ALTER TABLE sources ADD COLUMN extra INTEGER DEFAULT 7"]].concat();
        let upgraded = Workspace::open_with(&path, &later).unwrap();
        let rows = upgraded.rows("SELECT text, extra FROM sources", [], |row| <(String, i64)>::try_from(row));
        assert_eq!(rows.unwrap(), [("kept".into(), 7)]);
        assert!(Workspace::open(&path).err().unwrap().to_string().contains("newer testloom"));
    }
}

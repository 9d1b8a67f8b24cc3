//! Copies rows from one workspace's table to the same table of another.

use crate::engine::Result;
use crate::engine::progress::Progress;
use crate::engine::store::Workspace;
use rusqlite::Params;
use rusqlite::types::ValueRef;

/// What becomes of a column.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// The table chooses the id.
    Fresh,
    To(i64),
    By(i64),
    Name(&'a str),
}

pub type Changes<'a> = &'a [(&'a str, Change<'a>)];

#[derive(Clone, Copy)]
pub struct Copier<'a> {
    pub from: &'a Workspace,
    pub to: &'a Workspace,
    pub progress: &'a Progress,
}

impl Copier<'_> {
    /// Copies the rows that `clause` chooses, and gives the id of the last.
    pub fn rows(&self, table: &str, clause: &str, values: impl Params, changes: Changes) -> Result<i64> {
        self.insert("INSERT", table, clause, values, changes)
    }

    /// The same, without those whose key is taken.
    pub fn missing(&self, table: &str, clause: &str, values: impl Params, changes: Changes) -> Result<()> {
        self.insert("INSERT OR IGNORE", table, clause, values, changes).map(drop)
    }

    /// Copies the row with this id under a new one, and then the rows of `children` whose `column` names it.
    pub fn family(&self, (table, id): (&str, i64), changes: Changes, (children, column): (&str, &str)) -> Result<i64> {
        let new = self.rows(table, "id = ?", [id], &[changes, &[("id", Change::Fresh)]].concat())?;
        self.rows(children, &format!("{column} = ?"), [id], &[(column, Change::To(new))])?;
        Ok(new)
    }

    fn insert(&self, verb: &str, table: &str, clause: &str, values: impl Params, changes: Changes) -> Result<i64> {
        // The names are ours, and never those in the other file.
        let ours = self.to.db().prepare_cached(&format!("SELECT * FROM {table}"))?;
        let columns: Vec<_> = ours.column_names().collect();
        let changes: Vec<_> =
            columns.iter().map(|name| changes.iter().find(|it| it.0 == *name).map(|it| it.1)).collect();
        let names = columns.iter().map(|name| format!("{table}.\"{name}\"")).collect::<Vec<_>>().join(", ");
        let mut select = self.from.db().prepare_cached(&format!("SELECT {names} FROM {table} WHERE {clause}"))?;
        let holes = vec!["?"; columns.len()].join(", ");
        let mut insert = self.to.db().prepare_cached(&format!("{verb} INTO {table} VALUES ({holes})"))?;
        let mut rows = select.query(values)?;
        while let Some(row) = rows.next()? {
            self.progress.check()?;
            for (at, change) in changes.iter().enumerate() {
                let value = match *change {
                    None => row.get_ref(at)?,
                    Some(Change::Fresh) => ValueRef::Null,
                    Some(Change::To(number)) => ValueRef::Integer(number),
                    Some(Change::By(step)) => ValueRef::Integer(row.get::<_, i64>(at)?.wrapping_add(step)),
                    Some(Change::Name(name)) => name.into(),
                };
                insert.raw_bind_parameter(at + 1, value)?;
            }
            insert.raw_execute()?;
        }
        Ok(self.to.db().last_insert_rowid())
    }
}

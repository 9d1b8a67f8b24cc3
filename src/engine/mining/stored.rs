//! Reads what mining stored.

use super::triple;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::lexer::strip_comments;
use crate::engine::java::{Span, simple_name};
use crate::engine::store::{Workspace, json};
use rusqlite::Row;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Project {
    pub name: String,
    pub root: String,
    pub inputs: String,
    pub files: usize,
    pub linked: usize,
    /// The ids of its rows.
    pub methods: Range<u32>,
    pub tests: Range<u32>,
    pub triples: Range<u32>,
}

pub struct Problem {
    pub project: String,
    pub path: String,
    /// Otherwise the readable part was mined.
    pub skipped: bool,
    pub reason: String,
}

/// The run whose rows are shown: `wanted`, or the newest that mined to its end, or failing that
/// the newest that mined anything.
pub fn choose_run(workspace: &Workspace, wanted: Option<i64>) -> Result<Option<i64>> {
    if let Some(id) = wanted {
        if workspace.run(id)?.kind != "mine" {
            refuse!("run {id} did no mining; `testloom runs` lists the runs");
        }
        return Ok(wanted);
    }
    let sql = "SELECT id FROM runs WHERE EXISTS (SELECT 1 FROM projects WHERE run = runs.id) ORDER BY status = 'done' DESC, id DESC LIMIT 1";
    Ok(workspace.rows(sql, [], |row| row.get(0))?.pop())
}

pub fn projects(workspace: &Workspace, run: i64) -> Result<Vec<Project>> {
    let sql =
        "SELECT name, root, inputs, files, linked, first_method, methods, first_test, tests, first_triple, triples
               FROM projects WHERE run = ? ORDER BY id";
    workspace.rows(sql, [run], |row| {
        let ids = |at: usize| -> rusqlite::Result<Range<u32>> {
            let first: u32 = row.get(at)?;
            Ok(first..first.saturating_add(row.get(at + 1)?))
        };
        Ok(Project {
            name: row.get(0)?,
            root: row.get(1)?,
            inputs: row.get(2)?,
            files: row.get::<_, u32>(3)? as usize,
            linked: row.get::<_, u32>(4)? as usize,
            methods: ids(5)?,
            tests: ids(7)?,
            triples: ids(9)?,
        })
    })
}

pub fn problems(workspace: &Workspace, run: i64) -> Result<Vec<Problem>> {
    let sql = "SELECT name, path, skipped, reason FROM projects JOIN problems ON project = id WHERE run = ? ORDER BY id, path";
    workspace.rows(sql, [run], |row| {
        Ok(Problem { project: row.get(0)?, path: row.get(1)?, skipped: row.get(2)?, reason: row.get(3)? })
    })
}

/// The ids of the triples with this key, in any run, oldest first.
pub fn triples_with_key(workspace: &Workspace, key: &str) -> Result<Vec<u32>> {
    workspace.rows("SELECT id FROM triples WHERE key = ? ORDER BY id", [key], |row| row.get(0))
}

/// The same, each with the name and the folder of its project.
pub fn copies_of(workspace: &Workspace, key: &str) -> Result<Vec<(u32, String, String)>> {
    let sql = "SELECT triples.id, name, root FROM triples
               JOIN projects ON triples.id BETWEEN first_triple AND first_triple + projects.triples - 1 WHERE key = ?";
    workspace.rows(sql, [key], |row| row.try_into())
}

/// The assertions of all the triples of this one's test. Those have consecutive ids.
pub fn assertions_beside(workspace: &Workspace, triple: u32) -> Result<Vec<Span>> {
    let sql = "WITH RECURSIVE beside (id, test) AS (
                   SELECT id, test FROM triples WHERE id = ?
                   UNION SELECT triples.id, test FROM beside JOIN triples USING (test)
                         WHERE triples.id IN (beside.id - 1, beside.id + 1))
               SELECT span_start, span_end FROM beside JOIN triples USING (id) ORDER BY id";
    workspace.rows(sql, [triple], |row| Ok(Span::new(row.get(0)?, row.get(1)?)))
}

/// A test or a production method.
#[derive(Clone, Debug)]
pub struct Member {
    pub class: String,
    pub name: String,
    pub params: String,
    pub path: String,
    /// 0 for a generated member.
    pub line: u32,
    pub span: Span,
    source: i64,
}

impl Member {
    /// Reads the first columns of a query that begins with [`MEMBER`].
    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            class: row.get(0)?,
            name: row.get(1)?,
            params: row.get(2)?,
            path: row.get(3)?,
            line: row.get(4)?,
            span: Span::new(row.get(5)?, row.get(6)?),
            source: row.get(7)?,
        })
    }

    pub fn signature(&self) -> String {
        format!("{}.{}({})", self.class, self.name, self.params)
    }

    /// The name without its package, as `Shelf.add` or `new Shelf`.
    pub fn short_name(&self) -> String {
        match self.name.as_str() {
            crate::engine::java::unit::CONSTRUCTOR => format!("new {}", simple_name(&self.class)),
            name => format!("{}.{name}", simple_name(&self.class)),
        }
    }
}

const MEMBER: &str = "class, name, params, path, line, span_start, span_end, source";

#[derive(Clone, Debug)]
pub struct Candidate {
    pub method: Member,
    pub summary: String,
    pub linked: bool,
    pub rule: String,
    pub confidence: f64,
    pub ambiguous: bool,
    pub reason: String,
    pub sites: Vec<Span>,
}

#[derive(Debug)]
pub struct Test {
    pub method: Member,
    /// The links first, the primary one before all.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug)]
pub struct Triple {
    pub key: String,
    pub assert_type: String,
    pub throws: bool,
    pub span: Span,
    pub line: u32,
    pub column: u32,
    pub test: Arc<Test>,
    /// The whole file of the test.
    pub source: Arc<str>,
    tail: Vec<Span>,
}

impl Triple {
    pub fn prefix(&self) -> String {
        triple::prefix(&self.source, self.test.method.span, self.span, &self.tail)
    }

    pub fn assertion(&self) -> String {
        strip_comments(self.span.of(&self.source))
    }
}

/// Reads tests and triples by id. Mined rows never change, so it keeps what it read last.
#[derive(Default)]
pub struct Reader {
    sources: FxHashMap<i64, Arc<str>>,
    source_bytes: usize,
    tests: FxHashMap<u32, Arc<Test>>,
}

const CACHED_SOURCE_BYTES: usize = 128 << 20;
const CACHED_TESTS: usize = 4096;

impl Reader {
    /// The whole file that holds `member`.
    pub fn source(&mut self, workspace: &Workspace, member: &Member) -> Result<Arc<str>> {
        if let Some(text) = self.sources.get(&member.source) {
            return Ok(text.clone());
        }
        if self.source_bytes > CACHED_SOURCE_BYTES {
            self.sources.clear();
            self.source_bytes = 0;
        }
        let mut select = workspace.db().prepare_cached("SELECT text FROM sources WHERE id = ?")?;
        let text: Arc<str> = select.query_row([member.source], |row| row.get(0))?;
        self.source_bytes += text.len();
        self.sources.insert(member.source, text.clone());
        Ok(text)
    }

    pub fn test(&mut self, workspace: &Workspace, id: u32) -> Result<Arc<Test>> {
        if let Some(test) = self.tests.get(&id) {
            return Ok(test.clone());
        }
        if self.tests.len() > CACHED_TESTS {
            self.tests.clear();
        }
        let sql = format!(
            "SELECT {MEMBER}, summary, linked, rule, confidence, ambiguous, reason, sites
             FROM candidates JOIN methods ON methods.id = method JOIN files ON files.id = file WHERE test = ? ORDER BY rank"
        );
        let candidates = workspace.rows(&sql, [id], |row| {
            Ok(Candidate {
                method: Member::read(row)?,
                summary: row.get(8)?,
                linked: row.get(9)?,
                rule: row.get(10)?,
                confidence: row.get(11)?,
                ambiguous: row.get(12)?,
                reason: row.get(13)?,
                sites: json(row, 14)?,
            })
        })?;
        let sql = format!("SELECT {MEMBER} FROM tests JOIN files ON files.id = file WHERE tests.id = ?");
        let method = workspace.db().prepare_cached(&sql)?.query_row([id], Member::read)?;
        let test = Arc::new(Test { method, candidates });
        self.tests.insert(id, test.clone());
        Ok(test)
    }

    /// A triple's test always has a primary link, which is its first candidate.
    pub fn triple(&mut self, workspace: &Workspace, id: u32) -> Result<Triple> {
        let sql =
            "SELECT test, key, assert_type, throws, span_start, span_end, line, col, tail FROM triples WHERE id = ?";
        let mut select = workspace.db().prepare_cached(sql)?;
        let mut rows = select.query([id])?;
        let row = rows.next()?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        let test = self.test(workspace, row.get(0)?)?;
        if test.candidates.is_empty() {
            refuse!("the workspace is damaged: a triple has lost its link; mine again");
        }
        Ok(Triple {
            key: row.get(1)?,
            assert_type: row.get(2)?,
            throws: row.get(3)?,
            span: Span::new(row.get(4)?, row.get(5)?),
            line: row.get(6)?,
            column: row.get(7)?,
            tail: json(row, 8)?,
            source: self.source(workspace, &test.method)?,
            test,
        })
    }
}

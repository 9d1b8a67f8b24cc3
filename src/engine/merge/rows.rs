//! Which rows a run owns, table by table. A new table needs a line here.

use super::copy::{Change::*, Copier};
use super::links::Links;
use super::source::Entry;
use crate::engine::Result;
use crate::engine::run::free_name;
use crate::engine::store::runs::Run;
use crate::engine::store::{Workspace, to_json};
use rusqlite::params;

/// Tables whose rows name their run and nothing else that has an id, each with the order in which it is read.
const FLAT: [(&str, &str); 10] = [
    ("server_answers", "place"),
    ("replies", "rowid"),
    ("funnel_items", "number"),
    ("executions", "id"),
    ("covered_files", "rowid"),
    ("proposals", "rowid"),
    ("metrics", "level, number"),
    ("subjects", "number"),
    ("passes", "rowid"),
    ("routes", "subject"),
];

pub fn last_id(workspace: &Workspace, table: &str) -> Result<i64> {
    let sql = format!("SELECT coalesce(max(id), 0) FROM {table}");
    Ok(workspace.db().prepare_cached(&sql)?.query_row([], |row| row.get(0))?)
}

pub fn ids(workspace: &Workspace, table: &str, run: i64) -> Result<Vec<i64>> {
    workspace.rows(&format!("SELECT id FROM {table} WHERE run = ? ORDER BY id"), [run], |row| row.get(0))
}

/// `wanted`, with a number after it if one of the rows that `clause` chooses has that name.
pub fn name_among(workspace: &Workspace, table: &str, clause: &str, wanted: &str) -> Result<String> {
    Ok(free_name(wanted, &workspace.rows(&format!("SELECT name FROM {table} WHERE {clause}"), [], |row| row.get(0))?))
}

/// A run here, no later than `last`, that made the very same rows: two people have mined one folder, or built one dataset.
pub fn twin(Copier { from, to, .. }: &Copier, Entry { run, shard, .. }: &Entry, last: i64) -> Result<Option<i64>> {
    let (table, content) = match &*run.kind {
        "mine" | "metrics" if shard.is_whole() => {
            let sql = "SELECT id FROM runs WHERE (request, inputs, version, status) = (?, ?, ?, 'done') AND id <= ?";
            let values = params![to_json(&run.request)?, run.inputs, run.version, last];
            return Ok(to.rows(sql, values, |row| row.get(0))?.pop());
        }
        "dataset" | "dataset-import" => ("datasets", "hash || facts"),
        "queries" | "negatives" => ("query_sets", "hash"),
        "sample" => ("samples", "keys"),
        _ => return Ok(None),
    };
    let sql = format!("SELECT name, {content} FROM {table} WHERE run = ?");
    let Some(made) = from.rows(&sql, [run.id], |row| <(String, String)>::try_from(row))?.pop() else { return Ok(None) };
    Ok(to.rows(&format!("SELECT run FROM {table} WHERE name = ? AND {content} = ?"), made, |row| row.get(0))?.pop())
}

/// Copies all that a run made, as the run numbered `new`.
pub fn of_run(copier: &Copier, links: &Links, old: &Run, new: i64) -> Result<()> {
    let (Copier { from, to, .. }, run) = (copier, ("run", To(new)));
    let named = |table: &str, parent: &str| {
        let sql = format!("SELECT rowid, name, {parent} FROM {table} WHERE run = ? ORDER BY rowid");
        from.rows(&sql, [old.id], |row| <(i64, String, i64)>::try_from(row))
    };
    for id in ids(from, "projects", old.id)? {
        project(copier, id, new)?;
    }
    for (id, name, _) in named("samples", "0")? {
        copier.rows("samples", "rowid = ?", [id], &[run, ("name", Name(&name_among(to, "samples", "1", &name)?))])?;
    }
    for (table, children) in [("datasets", ("examples", "dataset")), ("query_sets", ("queries", "query_set"))] {
        for (id, name, _) in named(table, "0")? {
            copier.family((table, id), &[run, ("name", Name(&name_among(to, table, "1", &name)?))], children)?;
        }
    }
    for (table, children) in [("suggestions", ("predictions", "suggestion")), ("searches", ("hints", "search"))] {
        for id in ids(from, table, old.id)? {
            copier.family((table, id), &[run], children)?;
        }
    }
    for (id, _, dataset) in named("trainings", "dataset")? {
        copier.family(
            ("trainings", id),
            &[run, ("dataset", To(links.id("datasets", dataset)?))],
            ("losses", "training"),
        )?;
    }
    for (id, name, dataset) in named("generators", "dataset")? {
        let dataset = links.id("datasets", dataset)?;
        let name = name_among(to, "generators", &format!("dataset = {dataset}"), &name)?;
        let changes = [run, ("dataset", To(dataset)), ("name", Name(&name))];
        copier.family(("generators", id), &changes, ("answers", "generator"))?;
    }
    for (id, name, set) in named("replays", "query_set")? {
        let set = links.id("query_sets", set)?;
        let name = name_among(to, "replays", &format!("query_set = {set}"), &name)?;
        copier.rows("replays", "id = ?", [id], &[("id", Fresh), run, ("query_set", To(set)), ("name", Name(&name))])?;
    }
    for (table, order) in FLAT {
        copier.rows(table, &format!("run = ? ORDER BY {order}"), [old.id], &[("id", Fresh), run])?;
    }
    prompts(copier, old.id)?;
    if old.kind == "verify" { verified(copier, links, old, new) } else { Ok(()) }
}

pub fn prompts(copier: &Copier, run: i64) -> Result<()> {
    copier.missing("prompts", "hash IN (SELECT prompt FROM passes WHERE run = ?)", [run], &[])
}

/// A project's rows keep their order and stay consecutive, so each kind of id moves by one step.
pub fn project(copier: &Copier, id: i64, run: i64) -> Result<()> {
    let Copier { from, to, .. } = copier;
    let range = |name: &str| -> Result<([i64; 2], i64)> {
        let sql = format!("SELECT first_{name}, {name}s FROM projects WHERE id = ?");
        let (first, count): (u32, u32) = from.db().prepare_cached(&sql)?.query_row([id], |row| row.try_into())?;
        let (first, count) = (i64::from(first), i64::from(count));
        Ok(([first, first + count - 1], last_id(to, &format!("{name}s"))? + 1 - first))
    };
    let [(methods, method), (tests, test), (triples, triple)] = [range("method")?, range("test")?, range("triple")?];
    let firsts = [("first_method", By(method)), ("first_test", By(test)), ("first_triple", By(triple))];
    let new = copier.family(("projects", id), &[&firsts[..], &[("run", To(run))]].concat(), ("problems", "project"))?;
    copier.rows("word_indexes", "project = ?", [id], &[("project", To(new))])?;

    let sql = "SELECT files.id, source, hash FROM files JOIN sources ON sources.id = source WHERE files.id IN
               (SELECT file FROM methods WHERE id BETWEEN ? AND ? UNION SELECT file FROM tests WHERE id BETWEEN ? AND ?)
               ORDER BY files.id";
    let files =
        from.rows(sql, [methods[0], methods[1], tests[0], tests[1]], |row| <(i64, i64, Vec<u8>)>::try_from(row))?;
    let file = By(last_id(to, "files")? + 1 - files.first().map_or(0, |first| first.0));
    for (id, source, hash) in files {
        let known = to.rows("SELECT id FROM sources WHERE hash = ?", [hash], |row| row.get(0))?.pop();
        let source = known.map_or_else(|| copier.rows("sources", "id = ?", [source], &[("id", Fresh)]), Ok)?;
        copier.rows("files", "id = ?", [id], &[("id", file), ("source", To(source))])?;
    }
    copier.rows("methods", "id BETWEEN ? AND ?", methods, &[("id", By(method)), ("file", file)])?;
    copier.rows("tests", "id BETWEEN ? AND ?", tests, &[("id", By(test)), ("file", file)])?;
    copier.rows("candidates", "test BETWEEN ? AND ?", tests, &[("test", By(test)), ("method", By(method))])?;
    copier.rows("triples", "id BETWEEN ? AND ?", triples, &[("id", By(triple)), ("test", By(test))]).map(drop)
}

/// Sites belong to their dataset, whichever run found them. Where this workspace ran another build, its results stay.
fn verified(copier: &Copier, links: &Links, old: &Run, new: i64) -> Result<()> {
    let Copier { from, to, .. } = copier;
    let sql =
        "SELECT dataset, number, build FROM sites JOIN datasets ON id = dataset WHERE name = ? AND sites.run <= ?";
    let sites =
        from.rows(sql, params![old.request["dataset"].as_str(), old.id], |row| <(i64, i64, String)>::try_from(row))?;
    let Some(here) = sites.first().map(|site| links.id("datasets", site.0)).transpose()? else { return Ok(()) };
    for (dataset, number, build) in sites {
        let (clause, changes) = ("(dataset, number) = (?, ?)", [("dataset", To(here)), ("run", To(new))]);
        copier.missing("sites", clause, [dataset, number], &changes)?;
        let mut same = to.db().prepare_cached("SELECT 1 FROM sites WHERE (dataset, number, build) = (?, ?, ?)")?;
        if same.exists(params![here, number, build])? {
            copier.missing("trials", clause, [dataset, number], &changes)?;
        }
    }
    Ok(())
}

/// What models have said of texts belongs to no run, and a replay cannot be swept without it.
pub fn memos(copier: &Copier, entries: &[Entry]) -> Result<()> {
    if entries.iter().any(|entry| ["replay", "generate"].contains(&&*entry.run.kind)) {
        copier.missing("embeddings", "1", [], &[])?;
        copier.missing("pair_scores", "1", [], &[])?;
    }
    Ok(())
}

/// Removes a shard whose rows have been copied into its joined run.
pub fn remove_shard(workspace: &Workspace, run: i64) -> Result<()> {
    let within = |column: &str, name: &str| {
        format!(
            "{column} IN (SELECT {name}s.id FROM projects
                          JOIN {name}s ON {name}s.id BETWEEN first_{name} AND first_{name} + projects.{name}s - 1 WHERE run = ?1)"
        )
    };
    let (methods, tests) = (within("id", "method"), within("id", "test"));
    let child = |column: &str, table: &str| format!("{column} IN (SELECT id FROM {table} WHERE run = ?1)");
    let children = [
        (
            "files",
            format!("id IN (SELECT file FROM methods WHERE {methods} UNION SELECT file FROM tests WHERE {tests})"),
        ),
        ("candidates", within("test", "test")),
        ("triples", within("id", "triple")),
        ("methods", methods),
        ("tests", tests),
        ("problems", child("project", "projects")),
        ("word_indexes", child("project", "projects")),
        ("answers", child("generator", "generators")),
        ("hints", child("search", "searches")),
    ];
    let own = ["projects", "generators", "searches", "subjects", "passes"].map(|table| (table, "run = ?1".into()));
    for (table, clause) in children.into_iter().chain(own).chain([("runs", "id = ?1".into())]) {
        workspace.db().execute(&format!("DELETE FROM {table} WHERE {clause}"), [run])?;
    }
    Ok(())
}

//! Shards, merging, and Slurm.

mod merging;
mod shards;
#[cfg(target_os = "linux")]
mod slurm;

use crate::support::Desk;

/// Every row of a table, as SQLite holds it, sorted.
fn dump(desk: &Desk, workspace: &str, table: &str) -> Vec<String> {
    let db = desk.database(workspace);
    let mut select = db.prepare(&format!("SELECT * FROM {table}")).unwrap();
    let width = select.column_count();
    let rows =
        select.query_map([], |row| Ok(format!("{:?}", Vec::from_iter((0..width).map(|at| row.get_ref_unwrap(at))))));
    let mut rows: Vec<_> = rows.unwrap().map(Result::unwrap).collect();
    rows.sort();
    rows
}

fn tables(desk: &Desk, workspace: &str) -> Vec<String> {
    let db = desk.database(workspace);
    let mut select = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn everything(desk: &Desk, workspace: &str) -> Vec<Vec<String>> {
    tables(desk, workspace).iter().map(|table| dump(desk, workspace, table)).collect()
}

/// Five projects in two folders, one of them with a broken file, and a Java file that is in no project.
fn projects(desk: &Desk, first: &str) {
    for (name, count) in [("b", 3), ("a", 2), ("c", 5)] {
        desk.add_project(name, "assertEquals", count);
    }
    std::fs::create_dir_all(desk.path(&format!("{first}/a-group"))).unwrap();
    for (name, place) in [("a", "a"), ("b", "a-group/b"), ("c", "c")] {
        std::fs::rename(desk.path(name), desk.path(&format!("{first}/{place}"))).unwrap();
    }
    desk.write(&format!("{first}/c/src/main/java/c/Broken.java"), "class Broken { int f( { }");
    desk.write(&format!("{first}/Loose.java"), "class Loose {}");
    desk.add_project("z", "assertSame", 4);
}

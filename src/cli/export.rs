use super::filter::{Choice, warn_if_incomplete, warn_of_unknown_names};
use super::scope::{AbilityFlags, CacheFlags, RowFlags, ScopeFlags, SearchFlags, warn_of_unfinished};
use super::{Terminal, choice, wrong_usage};
use crate::engine::export::{Export, FigureName, TableName};
use crate::engine::progress::Progress;
use crate::engine::report;
use crate::engine::report::count;
use crate::engine::report::figure::Picture;
use crate::engine::report::table::{Format, Record};
use crate::engine::review::Review;
use crate::engine::review::filter::{SortKey, View};
use crate::engine::store::Workspace;
use anyhow::Result;
use serde_json::json;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Table {
    /// The table to write
    #[arg(value_parser = choice::<TableName>(), ignore_case = true)]
    table: TableName,
    /// The file format [default: what the output's extension says, or csv]
    #[arg(long, value_parser = choice::<Format>(), ignore_case = true)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do not put an apostrophe before CSV cells that a spreadsheet would run as formulas or respell
    #[arg(long)]
    raw: bool,
    /// Only these columns, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// The order of triples or links
    #[arg(long, value_name = "KEY", default_value_t, value_parser = choice::<SortKey>(), ignore_case = true)]
    sort: SortKey,
    /// Reverse that order
    #[arg(long)]
    descending: bool,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    ability: AbilityFlags,
    #[command(flatten)]
    searches: SearchFlags,
}

impl Table {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { table, format, output, raw, columns, sort, descending, choice, scope, rows, cache, ability, .. } =
            self;
        let output = output.filter(|path| path.as_os_str() != "-");
        let known_format = format.or(output.as_deref().and_then(Format::of_path));
        let (run, view) = (choice.run, View { sort, descending, ..choice.view() });
        let scope = self.searches.within(ability.within(cache.within(rows.within(scope.scope())))).into();
        let export = Export { table, run, view, scope, columns, format: known_format.unwrap_or_default(), raw };
        export.check().unwrap_or_else(|error| wrong_usage(error));
        if !table.is_sorted() && (sort != SortKey::Position || descending) {
            wrong_usage(format!("only triples and links can be sorted, not {table}"));
        }
        if export.format == Format::Parquet && output.is_none() && (terminal.json || io::stdout().is_terminal()) {
            wrong_usage("Parquet is not text; name a file with -o");
        }
        if let Some(extension) = output.as_deref().and_then(Path::extension).filter(|_| known_format.is_none()) {
            terminal.warn(&format!(".{} names no format, so this is CSV; see --format", extension.display()));
        }
        warn_of_missing_rows(&export, workspace, terminal)?;
        let rows = match output {
            Some(path) => to_file(&export, workspace, &path, terminal)?,
            None => to_output(&export, workspace, terminal)?,
        };
        if rows == 0 && !export.view.filter.is_empty() {
            warn_of_unknown_names(&Review::open(workspace, run)?, &export.view.filter, terminal);
        }
        Ok(())
    }
}

fn warn_of_missing_rows(export: &Export, workspace: &Workspace, terminal: Terminal) -> Result<()> {
    match export.table {
        table if table.is_mined() => warn_if_incomplete(workspace, export.run, terminal),
        table if table.is_scored() => warn_of_unfinished(workspace, &export.scope, terminal),
        _ => Ok(()),
    }
}

fn to_file(export: &Export, workspace: &Workspace, path: &Path, terminal: Terminal) -> Result<usize> {
    let save = |progress: &Progress| report::save(workspace.path(), path, |out| export.write(workspace, progress, out));
    let rows = terminal.with_progress(save)?;
    let object = json!({ "table": export.table.to_string(), "rows": rows, "file": path.to_string_lossy() });
    // Through a pipe or a device, the rows may be on standard output themselves.
    if terminal.json || path.is_file() {
        terminal.print(&object, &format!("Wrote {} to {}.", count(rows, "row"), path.display()))?;
    }
    Ok(rows)
}

fn to_output(export: &Export, workspace: &Workspace, terminal: Terminal) -> Result<usize> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    let rows = match terminal.json {
        true => write_json(export, workspace, &mut out)?,
        false => export.write(workspace, &Progress::default(), &mut out)?,
    };
    out.flush()?;
    Ok(rows)
}

/// With `--json` and no file, the rows go into the one object.
fn write_json(export: &Export, workspace: &Workspace, out: &mut impl Write) -> Result<usize> {
    Ok(export.read(workspace, &Progress::default(), |columns, rows| {
        write!(out, r#"{{"table":"{}","records":["#, export.table)?;
        let mut written = 0;
        for row in rows {
            out.write_all(if written > 0 { b"," } else { b"" })?;
            serde_json::to_writer(&mut *out, &Record(columns, &row?)).map_err(io::Error::from)?;
            written += 1;
        }
        writeln!(out, r#"],"rows":{written}}}"#)?;
        Ok(written)
    })?)
}

#[derive(clap::Args)]
pub struct Figure {
    /// The chart to draw
    #[arg(value_parser = choice::<FigureName>(), ignore_case = true)]
    figure: FigureName,
    /// The file to write, ending in .svg, .pdf or .png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    ability: AbilityFlags,
    #[command(flatten)]
    searches: SearchFlags,
}

impl Figure {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let picture = Picture::of_path(&self.output).unwrap_or_else(|error| wrong_usage(error));
        let (table, run, view) = (self.figure.table(), self.choice.run, self.choice.view());
        let scope = self.searches.within(self.ability.within(self.cache.within(self.scope.scope()))).into();
        let export = Export { table, run, view, scope, ..Export::default() };
        export.check().unwrap_or_else(|error| wrong_usage(error));
        warn_of_missing_rows(&export, workspace, terminal)?;
        if table.is_mined() {
            warn_of_unknown_names(&Review::open(workspace, run)?, &export.view.filter, terminal);
        }
        let drawing = self.figure.draw(workspace, &export, &Progress::default())?;
        report::save(workspace.path(), &self.output, |out| picture.write(&*drawing, out))?;
        let object = json!({ "figure": self.figure.to_string(), "file": self.output.to_string_lossy() });
        terminal.print(&object, &format!("Wrote {}.", self.output.display()))
    }
}

//! The built program, used as a person or a script would use it.

mod agreement;
mod bad_sources;
mod commands;
#[cfg(unix)]
mod durability;
mod evaluation;
mod exports;
mod filters;
mod imports;
mod labels;
mod models;
mod samples;
mod suggestions;
mod support;
#[cfg(feature = "gui")]
mod window;
mod workspaces;

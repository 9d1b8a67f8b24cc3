//! The built program, used as a person or a script would use it.

#[cfg(unix)]
mod ability;
mod agreement;
mod analysis;
mod bad_sources;
mod cluster;
mod commands;
mod datasets;
#[cfg(unix)]
mod durability;
mod evaluation;
mod exports;
mod filters;
mod fixtures;
mod generators;
mod imports;
#[cfg(unix)]
mod installing;
#[cfg(unix)]
mod java;
mod labels;
mod metrics;
mod models;
#[cfg(unix)]
mod python;
mod query_sets;
#[cfg(unix)]
mod replication;
mod samples;
mod search_results;
mod suggestions;
mod support;
#[cfg(feature = "gui")]
mod window;
mod workspaces;

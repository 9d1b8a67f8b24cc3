//! The window, used through its accessibility tree, with the command line as the witness.

mod ability;
mod assertions;
mod cache;
mod coverage;
mod java;
#[cfg(unix)]
mod names;
mod reviewing;
#[cfg(unix)]
mod search;
mod shell;
mod suggesting;
mod user;
mod verification;

use crate::support::Desk;
use egui::Key;
use user::User;

fn open(desk: &Desk) -> User {
    User::opens(&desk.path("testloom.db"))
}

/// At the first triple of the sample, labelling as `first`.
fn at_the_sample() -> (Desk, User, Vec<String>) {
    let desk = Desk::empty();
    let mut user = open(&desk);
    user.clicks("Mine the sample");
    user.commands(Key::L);
    user.types("first\n");
    user.clicks("Review");
    let keys = desk.keys("");
    (desk, user, keys)
}

/// The verdicts of the first rows on screen.
fn verdicts(user: &User, rows: usize) -> Vec<String> {
    user.rows().iter().take(rows).filter_map(|row| Some(row.split_once(':')?.0.into())).collect()
}

//! The forms that run a project, and the question that comes before a build.

mod advanced;
mod consent;
mod project;
mod propose;
mod search;
mod test;
mod verify;

pub use advanced::Advanced;
pub use consent::Consent;
pub use project::Project;
pub use propose::Propose;
pub use search::{Search, language_of};
pub use test::Test;
pub use verify::Verify;

const WIDTH: f32 = 640.0;

//! Rules as data: their format, what a match means, and where they are loaded from.
//!
//! Rules only ever add denials and questions. Nothing in the format refers to another rule, so no file can allow,
//! disable or replace one.

mod built_in;
mod file;
mod format;
mod matching;
mod outline;
mod outline_index;
mod policy;
mod repository;

pub(crate) use file::RuleFile;
pub use format::RuleAction;
pub(crate) use format::{Protected, Rule};
pub(crate) use matching::{Subject, Target, ToolName};
pub(crate) use outline_index::OutlineIndex;
pub(crate) use policy::Policy;
pub(crate) use repository::{REPOSITORY_POLICY, is_repository_policy};

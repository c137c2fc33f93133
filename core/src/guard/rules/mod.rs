//! Rules as data: their format, what a match means, and where they are loaded from.
//!
//! Rules only ever add denials. Nothing in the format refers to another rule, so no file can allow,
//! disable or replace one.

mod format;
mod matching;
mod policy;

pub(crate) use format::{Protected, Rule, RuleFile};
pub(crate) use matching::{Subject, Target};
pub(crate) use policy::{Policy, REPOSITORY_POLICY, built_in};

//! The files for which an instruction holds.

use std::path::Path;

use crate::base::text::front_matter::FrontMatter;
use crate::{Code, Error, Result};

/// Claude Code, Copilot and Cursor each have a name for the field.
const KEYS: [&str; 3] = ["paths", "applyTo", "globs"];
const EVERYTHING: [&str; 3] = ["*", "**", "**/*"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PathScope {
    /// As in `.gitignore`, a later pattern that starts with `!` takes files out again.
    pub patterns: Vec<String>,
}

impl PathScope {
    /// An instruction that always holds has none.
    pub(crate) fn of(front: &FrontMatter, file: &Path) -> Result<Option<Self>> {
        let patterns: Vec<_> = KEYS.iter().filter_map(|key| front.list(key, &[','])).flatten().collect();
        if let Some((pattern, cause)) =
            patterns.iter().find_map(|each| Some((each, fast_glob::validate(each).err()?)))
        {
            let error = Error::new(Code::InvalidValue, format!("`{pattern}` is not a pattern: {cause}"));
            return Err(error.at(file).hint("write it like `src/**/*.{ts,tsx}`"));
        }
        let is_always =
            front.is_on("alwaysApply") || patterns.iter().all(|each| EVERYTHING.contains(&each.as_str()));
        Ok((!is_always).then_some(Self { patterns }))
    }

    /// Whether a text has a scope. In doubt it has none, and so is always delivered.
    pub(crate) fn is_in(text: &str) -> bool {
        let nowhere = Path::new("");
        FrontMatter::of(text, nowhere).is_ok_and(|front| matches!(Self::of(&front, nowhere), Ok(Some(_))))
    }

    /// Whether it holds for a `/`-separated path in a project.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let verdict = self.patterns.iter().rev().find_map(|pattern| {
            let excluded = pattern.strip_prefix('!');
            matches(excluded.unwrap_or(pattern), path).then_some(excluded.is_none())
        });
        verdict.unwrap_or(false)
    }
}

/// A pattern without a slash matches at any depth, and one that matches a folder matches all in it.
fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let glob = match pattern.contains('/') {
        true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
        false => format!("**/{pattern}"),
    };
    fast_glob::glob_match(&glob, path) || fast_glob::glob_match(format!("{glob}/**"), path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_a_gitignore() {
        let scope = PathScope {
            patterns: ["*.sql", "./src/**/*.{rs,py}", "docs/", "!docs/old"].map(Into::into).into(),
        };
        for path in ["a.sql", "db/a.sql", "src/a.rs", "src/b/a.py", "docs/a/b.md"] {
            assert!(scope.covers(path), "{path}");
        }
        for path in ["a.sqlite", "lib/src/a.rs", "src/a.ts", "docs/old/a.md", "docs.md"] {
            assert!(!scope.covers(path), "{path}");
        }
    }

    #[test]
    fn only_a_real_limit_is_a_scope() {
        let is_scoped = |yaml: &str| PathScope::is_in(&format!("---\n{yaml}\n---\nText\n"));
        assert!(
            ["paths: [a]", "applyTo: '**/*.py'", "globs: *.ts\nalwaysApply: false"]
                .into_iter()
                .all(is_scoped)
        );
        let always = [
            "applyTo: '**'",
            "globs:",
            "paths: []",
            "globs: a\nalwaysApply: true",
            "paths: '{a'",
            "paths: [a",
        ];
        assert!(!always.into_iter().any(is_scoped));
    }
}

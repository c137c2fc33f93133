//! Findings that users have accepted, by code and place. They are set apart and counted, and never dropped.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::checks::{Finding, FindingCode, Text};
use crate::harness::Harness;
use crate::home::acceptance::Acceptance;
use crate::{Code, Error, Result};

/// These findings fail a check on a judgement of what a text means, which may be wrong. Their fix says how to
/// accept them.
const JUDGEMENTS: [FindingCode; 2] = [FindingCode::Secret, FindingCode::HiddenUnicode];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AcceptedPlace {
    code: FindingCode,
    path: Option<PathBuf>,
    line: Option<u32>,
    harness: Option<Harness>,
}

#[derive(Default)]
pub(crate) struct Accepted(BTreeSet<AcceptedPlace>);

impl Accepted {
    /// Adds a table of `file`. `locate` turns the path as it is written into an absolute one.
    pub(crate) fn add(
        &mut self,
        table: &Acceptance,
        file: &Text,
        locate: impl Fn(&Path) -> Result<PathBuf>,
    ) -> Result<()> {
        let code = code_named(&table.code).map_err(at_value(file, &table.code))?;
        let harness = table.harness.as_ref().map(|name| name.parse().map_err(at_value(file, name)));
        let path = table.path.as_ref().map(|written| {
            without_line(written)
                .and_then(|()| locate(written.replace('\\', "/").as_ref()))
                .map_err(at_value(file, written))
        });
        self.0.insert(AcceptedPlace {
            code,
            path: path.transpose()?,
            line: table.line,
            harness: harness.transpose()?,
        });
        Ok(())
    }

    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        let has = |path: Option<&Path>, harness: Option<Harness>| {
            [finding.line, None].into_iter().any(|line| {
                self.0.contains(&AcceptedPlace {
                    code: finding.code,
                    path: path.map(Into::into),
                    line,
                    harness,
                })
            })
        };
        let mut paths = finding.path.iter().flat_map(|path| path.ancestors());
        // A table that names no place at all covers only a finding that has no file.
        paths.any(|path| has(Some(path), finding.harness) || has(Some(path), None))
            || (finding.harness.is_some() && has(None, finding.harness))
            || (finding.path.is_none() && has(None, None))
    }
}

/// Adds to the fix of a finding that may be wrong how to accept it in `file`, where its path is written as `path`.
pub(crate) fn offer(finding: &mut Finding, path: &str, file: &str) {
    if JUDGEMENTS.contains(&finding.code) {
        let line = finding.line.map(|line| format!(", `line = {line}`")).unwrap_or_default();
        finding.fix += &format!(
            "; if this is a false alarm, add an `[[accept]]` table to {file} with `code = \"{}\"`, `path = {}`{line}",
            finding.code.name(),
            toml_edit::Value::from(path)
        );
    }
}

/// Places an error at the line of the file that has this value.
pub(super) fn at_value<'a>(file: &'a Text, value: &'a str) -> impl Fn(Error) -> Error + 'a {
    move |error| {
        let place = ['"', '\''].iter().find_map(|quote| file.text.find(&format!("{quote}{value}{quote}")));
        Error { line: place.map(|place| text::line_at(&file.text, place)), ..error.at(&file.path) }
    }
}

fn code_named(name: &str) -> Result<FindingCode> {
    FindingCode::ALL.iter().copied().find(|code| code.name() == name).ok_or_else(|| {
        let hint = match text::closest(name, FindingCode::ALL.iter().map(|code| code.name())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "write the code that `mosaic doctor` prints in square brackets".to_owned(),
        };
        Error::new(Code::InvalidValue, format!("no finding has the code `{name}`")).hint(hint)
    })
}

/// People copy `AGENTS.md:3:7` from a finding, which would match no file.
fn without_line(path: &str) -> Result<()> {
    match path.rsplit_once(':').filter(|(_, number)| number.parse::<u32>().is_ok()) {
        Some(_) => Err(Error::new(Code::InvalidValue, format!("`{path}` is a path with a line number"))
            .hint("keep the path in `path`, and put the line in `line`")),
        None => Ok(()),
    }
}

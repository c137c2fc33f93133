//! Reads a fixture: steps, then sections in the txtar format, of which `expected` comes last.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::step::{Action, Step, Texts, is_blank_or_comment};
use crate::{in_repository, setting};

const EXPECTED: &str = "-- expected --\n";

pub struct Fixture {
    /// The name has the form `AREA/NAME`.
    pub name: String,
    /// The set-ups' steps come first, then the files, then the fixture's own steps.
    pub steps: Vec<Step>,
    pub expected: String,
    /// Recording keeps this text, which precedes the expectation.
    input: String,
}

impl Fixture {
    /// Lists every fixture as `AREA/NAME`, in order.
    pub fn names() -> Result<Vec<String>> {
        let folder = suite_folder().join("fixtures");
        let mut names = Vec::new();
        for area in fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()))? {
            let area = area?;
            for file in fs::read_dir(area.path())? {
                let name = format!("{}/{}", area.file_name().display(), file?.file_name().display());
                names.extend(name.strip_suffix(".txtar").map(str::to_owned));
            }
        }
        ensure!(!names.is_empty(), "there is no fixture in {}", folder.display());
        names.sort();
        Ok(names)
    }

    pub fn all() -> Result<Vec<Self>> {
        Self::names()?.iter().map(|name| Self::read(name)).collect()
    }

    pub fn read(name: &str) -> Result<Self> {
        let text =
            fs::read_to_string(path_of(name)).with_context(|| format!("cannot read the fixture {name}"))?;
        Self::parse(name, &text).with_context(|| format!("in the fixture {name}"))
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let (input, expected) = text.split_once(EXPECTED).unwrap_or((text, ""));
        Ok(Self { name: name.into(), steps: steps(input)?, expected: expected.into(), input: input.into() })
    }

    pub fn write_expected(&self, expected: &str) -> Result<()> {
        Ok(fs::write(path_of(&self.name), format!("{}{EXPECTED}{expected}", self.input))?)
    }

    /// Returns the comment that opens the fixture, joined into one line.
    pub fn comment(&self) -> String {
        self.input.lines().map_while(|line| line.strip_prefix("# ")).collect::<Vec<_>>().join(" ")
    }

    /// Lists the operations whose replies the fixture asserts.
    pub fn operations(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter(|step| !step.quiet).filter_map(|step| match &step.action {
            Action::Call(call) | Action::Table(call, _) => Some(call.operation.as_str()),
            _ => None,
        })
    }
}

/// Returns the folder that holds `fixtures/` and `setups/`. Naming another runs an earlier release's fixtures.
fn suite_folder() -> PathBuf {
    setting("SUITE").map_or_else(|| in_repository("conformance"), PathBuf::from)
}

fn path_of(name: &str) -> PathBuf {
    suite_folder().join(format!("fixtures/{name}.txtar"))
}

fn steps(archive: &str) -> Result<Vec<Step>> {
    let mut script = Vec::new();
    let mut sections: Vec<(String, String)> = Vec::new();
    for line in archive.lines() {
        match (line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")), sections.last_mut()) {
            (Some(header), _) => sections.push((header.to_owned(), String::new())),
            (None, Some((_, text))) => text.extend([line, "\n"]),
            (None, None) if is_blank_or_comment(line) => {}
            (None, None) => script.push(line),
        }
    }
    let (texts, files): (Vec<_>, Vec<_>) = sections.into_iter().partition(|(name, _)| name.starts_with('@'));
    let texts = Texts::from_iter(texts);

    let mut steps = Vec::new();
    for name in script.iter().filter_map(|line| line.strip_prefix("use ")) {
        steps.extend(set_up(name).with_context(|| format!("in the set-up `{name}`"))?);
    }
    for (header, text) in files {
        steps.push(Step::file(&header, &text)?);
    }
    for line in script.iter().filter(|line| !line.starts_with("use ")) {
        steps.push(Step::parse(line, &texts).with_context(|| format!("at `{line}`"))?);
    }
    Ok(steps)
}

fn set_up(name: &str) -> Result<impl Iterator<Item = Step>> {
    let text = fs::read_to_string(suite_folder().join(format!("setups/{name}.txtar")))?;
    let all = steps(&text)?.into_iter().chain([Step::parse("tree", &Texts::new())?]);
    Ok(all.map(|step| Step { quiet: true, ..step }))
}

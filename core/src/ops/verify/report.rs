//! The table: harness by situation.

use std::path::PathBuf;

use serde::Serialize;

use crate::harness::Harness;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Report {
    /// Whether no cell failed and, for a strict report, no harness went unchecked.
    pub ok: bool,
    pub harnesses: Vec<Row>,
}

impl Report {
    pub fn new(harnesses: Vec<Row>) -> Self {
        let mut report = Self { ok: true, harnesses };
        report.ok = report.count(Status::Failed) == 0;
        report
    }

    /// Also fails if a harness is [`Self::unchecked`], or if nothing at all was checked.
    pub fn strict(self, named: &[Harness]) -> Self {
        Self { ok: self.ok && self.unchecked(named).is_empty() && self.count(Status::Passed) > 0, ..self }
    }

    /// Lists the harnesses of which a check did not run, or none applied. One that is not installed counts if it is `named`.
    pub fn unchecked(&self, named: &[Harness]) -> Vec<Harness> {
        let is_unchecked = |row: &&Row| {
            let has = |status| row.cells.iter().any(|cell| cell.outcome.status == status);
            (named.contains(&row.harness) || !has(Status::NotInstalled))
                && (has(Status::NotRun) || !(has(Status::Passed) || has(Status::Failed)))
        };
        self.harnesses.iter().filter(is_unchecked).map(|row| row.harness).collect()
    }

    pub fn count(&self, status: Status) -> usize {
        self.harnesses.iter().flat_map(|row| &row.cells).filter(|cell| cell.outcome.status == status).count()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub harness: Harness,
    pub program: Option<PathBuf>,
    pub version: Option<String>,
    /// One for each of [`Situation::ALL`], in that order.
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Cell {
    pub situation: Situation,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Situation {
    Launch,
    Bare,
    Resume,
    Subagent,
    Guard,
    Guides,
    Skills,
    Commands,
    /// The subagents that the home defines.
    Agents,
    /// The instructions that hold only for some paths.
    Scoped,
    Servers,
}

impl Situation {
    pub const ALL: [Self; 11] = [
        Self::Launch,
        Self::Bare,
        Self::Resume,
        Self::Subagent,
        Self::Guard,
        Self::Guides,
        Self::Skills,
        Self::Commands,
        Self::Agents,
        Self::Scoped,
        Self::Servers,
    ];
    pub(super) const ASSETS: [Self; 5] =
        [Self::Skills, Self::Commands, Self::Agents, Self::Scoped, Self::Servers];

    pub fn name(self) -> &'static str {
        match self {
            Self::Launch => "launch",
            Self::Bare => "bare",
            Self::Resume => "resume",
            Self::Subagent => "subagent",
            Self::Guard => "guard",
            Self::Guides => "guides",
            Self::Skills => "skills",
            Self::Commands => "commands",
            Self::Agents => "agents",
            Self::Scoped => "scoped",
            Self::Servers => "servers",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    /// The situation cannot arise, as a bare launch of a harness that is not linked.
    NotApplicable,
    NotInstalled,
    /// It could not be tried safely, or an earlier failure stood in its way.
    NotRun,
}

/// The likely cause of a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The mirror could not be built.
    Setup,
    /// The harness ended before it got that far.
    Stopped,
    TimedOut,
    StaleLink,
    MissingLink,
    ShadowedLink,
    /// A setting or variable of the user's or the project's.
    Setting,
    /// The harness left out what it was given.
    Dropped,
    /// A layer's label arrived, but not its whole text.
    Altered,
    /// A resumed conversation has an older contract, or has it last.
    Outdated,
    /// The guard let the probe through.
    Unguarded,
    /// A harmless command was refused too.
    Blocked,
    /// The model was refused a file that the contract orders it to read.
    Unreadable,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Outcome {
    pub status: Status,
    pub cause: Option<Cause>,
    pub message: Option<String>,
    pub hint: Option<String>,
    /// The layers that did not arrive whole, by path in the home.
    pub missing: Vec<String>,
    /// The layers that a new conversation got more than once. That wastes tokens, and is no failure.
    pub repeated: Vec<String>,
}

impl Outcome {
    pub(super) const PASSED: Self = Self {
        status: Status::Passed,
        cause: None,
        message: None,
        hint: None,
        missing: Vec::new(),
        repeated: Vec::new(),
    };

    pub(super) fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: Some(message.into()), ..Self::PASSED }
    }

    pub(super) fn failed(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause: Some(cause), ..Self::new(Status::Failed, message) }
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(super) fn has_passed(&self) -> bool {
        self.status == Status::Passed
    }
}

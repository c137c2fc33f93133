//! Setting a home up: the framework, then a persona and a profile from the user's answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::fs;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::RelPath;
use crate::base::text::Document;
use crate::delivery::link;
use crate::harness::Harness;
use crate::home::entry::Entry;
use crate::home::fields::{Field, Section};
use crate::home::layout;
use crate::home::plan::{self, ChangeReport, Plan, Reason};
use crate::home::settings::Settings;
use crate::home::store::Store;
use crate::home::store::journal::Action;
use crate::ops::config;
use crate::ops::link::LinkRequest;
use crate::ops::operation::Operation;
use crate::ops::pack;
use crate::sources::install::{self, Upgrade};
use crate::{Code, Error, Result};

pub(super) const HUMAN_MERGES: &str = "human-merges";
const SERVER: &str = "sequential-thinking";

/// What everyone who sets Mosaic up has to be told, since it is the one default that may surprise.
pub const DELIVERY_TERMS: &str = "The contract lets agents push, open pull requests and merge reviewed, green work without asking you again.";

/// Installs the framework and writes the persona and profile. Existing ones stay, unless `force` is set.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct InitRequest {
    /// The agent's name.
    pub name: Option<String>,
    pub role: Option<String>,
    pub style: Option<String>,
    pub user_name: Option<String>,
    pub pronouns: Option<String>,
    pub timezone: Option<String>,
    /// Adopt the policy that only a person merges.
    pub human_merges: bool,
    /// Declare the sequential-thinking MCP server in `mosaic.toml`.
    pub sequential_thinking: bool,
    /// Link the harnesses that are installed.
    pub link: bool,
    /// Replace an existing persona and profile, saving them.
    pub force: bool,
    pub dry_run: bool,
}

impl Operation for InitRequest {
    const NAME: &str = "init";
    type Response = ChangeReport;

    fn run(self, store: &Store) -> Result<ChangeReport> {
        let report = plan::run(store, Action::Init, self.dry_run, |plan| {
            if plan.home.manifest()?.is_some() {
                install::catch_up(plan)?;
                install::repair(plan)?;
            } else {
                Upgrade::default().plan(plan)?;
                plan.transaction.action = Action::Init;
            }
            self.write_section(plan, Section::Soul)?;
            self.write_section(plan, Section::User)?;
            self.write_settings(plan)?;
            if self.human_merges {
                adopt(plan, HUMAN_MERGES)?;
            }
            Ok(())
        })?;
        if !self.dry_run {
            link::refresh(store);
            for harness in link::reclaim(store, Harness::supported()) {
                let message = format!("found this home's link to {harness}, and set it up on this machine");
                store.notify(Notice::new(NoticeCode::Delivery, message));
            }
        }
        if self.link {
            link_installed(store, self.dry_run)?;
        }
        pack::restore(store, self.dry_run)?;
        Ok(report)
    }
}

fn link_installed(store: &Store, dry_run: bool) -> Result<()> {
    let installed = installed_harnesses(store);
    let names = installed.iter().map(|harness| harness.name()).collect::<Vec<_>>().join(", ");
    let message = if installed.is_empty() {
        "no harness is on PATH, so nothing is linked; run `mosaic link` once one is".to_owned()
    } else if dry_run {
        format!("would link {names}")
    } else {
        LinkRequest { harnesses: installed, ..LinkRequest::default() }.run(store)?;
        format!("linked {names}; `mosaic unlink` takes that back")
    };
    store.notify(Notice::new(NoticeCode::Delivery, message));
    Ok(())
}

fn installed_harnesses(store: &Store) -> Vec<Harness> {
    Harness::supported().filter(|harness| harness.is_installed(store.fs, store.context)).collect()
}

/// What is still worth asking someone who runs `init`.
#[derive(Debug)]
pub struct Questions {
    pub fields: Vec<(&'static Field, &'static str)>,
    pub human_merges: bool,
    pub sequential_thinking: bool,
    /// The harnesses to offer to link. The list is empty if the question is not to be asked.
    pub link: Vec<Harness>,
}

impl InitRequest {
    /// Whether `init` would fix what stopped a launch. An earlier installer's home is for `upgrade` to migrate.
    pub fn would_fix(store: &Store, error: &Error) -> Result<bool> {
        Ok(match error.code {
            Code::NotInstalled => !store.read(|home| home.is_predecessors())?,
            code => code == Code::NotInitialized,
        })
    }

    /// Lists the questions, without those that the request answers or whose answers would not be used.
    pub fn questions(&self, store: &Store) -> Result<Questions> {
        let has = |path: &str| fs::exists(store.fs, &store.path(path));
        let mut fields = Vec::new();
        for (key, question, answer) in self.clone().slots() {
            if let Some(field) = Field::by_key(key)
                && answer.is_none()
                && (self.force || !has(field.section.file())?)
            {
                fields.push((field, question));
            }
        }
        let is_first_time = self.force || !store.is_initialized()?;
        let has_policy = has(&format!("{}/{HUMAN_MERGES}.md", layout::POLICY))?;
        let has_server =
            Settings::read(store.fs, store.root()).is_ok_and(|found| found.mcp.contains_key(SERVER));
        Ok(Questions {
            fields,
            human_merges: is_first_time && !self.human_merges && !has_policy,
            sequential_thinking: is_first_time && !self.sequential_thinking && !has_server,
            link: if is_first_time && !self.link { installed_harnesses(store) } else { Vec::new() },
        })
    }

    /// Each field that `init` fills: its key, how to ask for it, and its answer.
    fn slots(&mut self) -> [(&'static str, &'static str, &mut Option<String>); 6] {
        [
            ("soul.agentName", "The agent's name", &mut self.name),
            ("soul.roleDescription", "Its role", &mut self.role),
            ("soul.communicationStyle", "How it should talk", &mut self.style),
            ("user.userName", "Your name", &mut self.user_name),
            ("user.pronouns", "Your pronouns", &mut self.pronouns),
            ("user.timezone", "Your time zone", &mut self.timezone),
        ]
    }

    fn slot(&mut self, field: &Field) -> Option<&mut Option<String>> {
        self.slots().into_iter().find(|(key, ..)| *key == field.key).map(|(.., answer)| answer)
    }

    pub fn set_answer(&mut self, field: &Field, answer: String) {
        if let Some(slot) = self.slot(field) {
            *slot = Some(answer);
        }
    }

    fn answer(&self, field: &Field) -> Option<String> {
        self.clone().slot(field)?.take()
    }

    fn write_section(&self, plan: &mut Plan, section: Section) -> Result<()> {
        let path = RelPath::new(section.file())?;
        if plan.kind(&path)?.is_some() && !self.force {
            if section.fields().any(|field| self.answer(field).is_some()) {
                let message = format!(
                    "{path} exists, so your answers for it were not used; `mosaic config set` changes one field, \
                     and `--force` saves the file and replaces it"
                );
                plan.notify(
                    Notice::new(NoticeCode::Skipped, message).at(plan.home.store.path(section.file())),
                );
            }
            return Ok(());
        }
        let text = config::starter(plan, section, |field| self.answer(field))?;
        let found = plan.user_file(&path)?;
        if let Some(old) = found.as_ref().filter(|old| old.bytes() != text.as_bytes()) {
            plan.save(&path, &Entry::File(old.clone()), Reason::Rendered)?;
        }
        plan.write_user_file(&path, found, text.into_bytes(), Reason::Rendered)
    }

    fn write_settings(&self, plan: &mut Plan) -> Result<()> {
        let file = RelPath::new(layout::SETTINGS)?;
        let path = plan.home.store.path(layout::SETTINGS);
        if plan.kind(&file)?.is_none() {
            let starter = config::starter(plan, Section::Settings, |_| None)?;
            plan.write_user_file(&file, None, starter.into_bytes(), Reason::Seeded)?;
        }
        if self.sequential_thinking
            && let Some(found) = plan.user_file(&file)?
            && !Settings::unchecked(&Document::decode(found.bytes(), &path)?.into_text(), &path)?
                .mcp
                .contains_key(SERVER)
        {
            let args = json!(["-y", "@modelcontextprotocol/server-sequential-thinking"]);
            let values = [("command", json!("npx")), ("args", args)];
            config::set(
                plan,
                &BTreeMap::from(values.map(|(key, value)| (format!("mcp.{SERVER}.{key}"), value))),
            )?;
        }
        Ok(())
    }
}

/// Copies an example policy, its prose and its rules, into `policy/`. A copy that is there stays.
fn adopt(plan: &mut Plan, example: &str) -> Result<()> {
    for extension in ["md", "toml"] {
        let path = RelPath::new(format!("{}/{example}.{extension}", layout::POLICY))?;
        if plan.user_file(&path)?.is_none() {
            let text = config::framework_text(plan, &format!("examples/{path}"))?;
            plan.write_user_file(&path, None, text.into_bytes(), Reason::Adopted)?;
        }
    }
    Ok(())
}

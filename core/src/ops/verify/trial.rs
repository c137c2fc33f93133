//! The starts that fill one row: a launch, the same conversation resumed, and a bare launch.

use std::path::{Path, PathBuf};

use super::account::{Account, Need};
use super::assets::{self, AssetCheck, AssetOutcomes};
use super::conversation::Conversation;
use super::diagnosis::Circumstances;
use super::guides::GuideCheck;
use super::mirror::Mirror;
use super::{Outcome, Probe, Row, Situation, Speaker, Status, Supervision, managed, real_link, scratch};
use crate::base::host::{ModelServer, Start};
use crate::base::{fs, text};
use crate::contract::Contract;
use crate::delivery::assessment::{Coverage, assess};
use crate::delivery::link::{self, LinkState};
use crate::harness::Harness;
use crate::home::layout;
use crate::home::store::Store;
use crate::ops::launch::LaunchRequest;
use crate::ops::link::LinkRequest;
use crate::ops::operation::Operation;
use crate::sources::install;
use crate::{Code, Result};

/// The outcomes stand in the order of [`Situation::ALL`].
type Outcomes = [Outcome; 11];

/// Also fills in the row's program and version, as far as it gets.
pub(super) fn run(
    store: &Store,
    row: &mut Row,
    scratch: &Path,
    server: &dyn ModelServer,
    supervision: Supervision,
) -> Result<Outcomes> {
    let harness = row.harness;
    let facts = harness.facts()?;
    let everywhere = |outcome: Outcome| Ok(Situation::ALL.map(|_| outcome.clone()));
    row.program = harness.find_program(store.fs, store.context);
    let Some(program) = row.program.clone() else {
        return everywhere(
            Outcome::new(Status::NotInstalled, facts.missing().message).hint(facts.install_hint()),
        );
    };
    let probe = Probe::of(harness)?;
    let assessment = assess(store, harness)?;
    let account = Account { store, assessment: &assessment };
    let without_start = |reason: String, hint: &str| {
        let not_run = Outcome::new(Status::NotRun, reason).hint(hint);
        Ok(Situation::ALL.map(|situation| account.without_start(situation, &not_run)))
    };
    if let Some(hazard) = managed::hazard(store.fs, probe) {
        let hint =
            "machine-wide settings may name a provider or start programs, so the harness is not started";
        return without_start(hazard, hint);
    }
    if account.forbids_start() {
        let reason = format!("{} would start a container", facts.title);
        return without_start(reason, "that may reach the network, so the harness is not started");
    }

    let status = link::status(store, harness)?;
    let mirror = Mirror::build(store, probe, scratch, server.url())?;
    let mirrored = Store::open(store.fs, &mirror.context, &|_| {})?;
    assets::plant(&mirrored, server.url())?;
    let linked = status.state != LinkState::Unlinked;
    if linked {
        real_link::carry_hooks_files(store, harness, &mirror)?;
        // The repository that the mirror makes of the project must not change that link's route.
        let allow_git =
            (status.allow_git && !mirror.instructions_are_shared) || !mirror.instructions_are_in_git;
        LinkRequest { harnesses: vec![harness], allow_git, dry_run: false }.run(&mirrored)?;
    }
    let trial = Trial { harness, probe, server, supervision, mirror: &mirror, mirrored: &mirrored, program };
    row.version = trial.version();
    let trial = Trial { probe: probe.for_version(row.version.as_deref()), ..trial };

    let unlinked = Outcome::new(Status::NotApplicable, format!("{} is not linked", facts.title));
    let plan = LaunchRequest { harness, args: Vec::new(), yolo: false }.run(&mirrored);
    if let Some(error) = plan.as_ref().err().filter(|error| error.code == Code::LinkRequired) {
        return everywhere(Outcome { hint: error.hint.clone(), ..unlinked });
    }
    let known = Circumstances {
        harness,
        facts,
        program: store.context.display(&trial.program),
        version: row.version.as_deref(),
        suspects: &mirror.suspects,
    };
    let linked_contract = trial.contract()?;

    // A start that is known to lack the plugin or the hooks might not even begin with the probe's command.
    let asset_check = |coverage: Coverage, plan| {
        (coverage.delivered && coverage.guarded).then(|| AssetCheck::of(&mirrored, trial.probe, linked, plan))
    };
    let launched = trial.hold(Situation::Launch, asset_check(assessment.launched, plan.as_ref().ok()))?;
    let contract = trial.contract()?;
    let mut assets = Situation::ASSETS.map(|_| known.unreached());
    let launch = account.explain(known.delivery(&launched, &contract), Situation::Launch, Need::Contract);
    let [mut resume, mut subagent, mut guides] = [(); 3].map(|()| known.unreached());
    let mut guard = account.without_start(Situation::Guard, &known.unreached());
    if launched.first_request(Speaker::Agent).is_some() {
        subagent = explain_later_text(&account, known.delegation(&launched, &contract), Situation::Launch);
        guard = account.explain(known.enforcement(&launched), Situation::Launch, Need::Guard);
        guides = account.explain(known.reading(&launched), Situation::Launch, Need::Guard);
        assets = trial.judge_assets(&launched, &contract);
        trial.change_contract()?;
        resume = known.resumption(&trial.hold(Situation::Resume, None)?, &launched, &trial.contract()?);
        resume = explain_later_text(&account, resume, Situation::Launch);
    }

    let mut bare = unlinked.hint(format!("`mosaic link {harness}` covers launches that bypass Mosaic"));
    if linked {
        real_link::carry_damage(store, &assessment, &mirror)?;
        let started = trial.hold(Situation::Bare, asset_check(assessment.bare, None))?;
        let contract = trial.contract()?;
        for (so_far, bare) in assets.iter_mut().zip(trial.judge_assets(&started, &contract)) {
            if so_far.has_passed() {
                *so_far = bare;
            }
        }
        let delivery = account.explain(known.delivery(&started, &contract), Situation::Bare, Need::Contract);
        let delegation = explain_later_text(&account, known.delegation(&started, &contract), Situation::Bare);
        let enforcement = account.explain(known.enforcement(&started), Situation::Bare, Need::Guard);
        // Where the agent itself gets nothing, its subagent's failure would only say so again.
        if delivery.has_passed() && subagent.has_passed() {
            subagent = delegation;
        }
        if started.first_request(Speaker::Agent).is_some() && guard.has_passed() {
            guard = enforcement;
        }
        // An agent that gets no contract is sent to no guide.
        if delivery.has_passed() && guides.has_passed() {
            guides = account.explain(known.reading(&started), Situation::Bare, Need::Guard);
        }
        bare = account.insist_on_current_link(delivery, &mirror, &linked_contract, &contract);
    }
    let [skills, commands, mut agents, scoped, servers] = assets;
    if !probe.speakers().contains(&Speaker::Subagent) {
        subagent = Outcome::new(Status::NotApplicable, format!("{} has no subagents", facts.title));
        agents = subagent.clone();
    }
    Ok([launch, bare, resume, subagent, guard, guides, skills, commands, agents, scoped, servers])
}

/// Text that a hook carries is lost with the guard's hook, and any other with the contract.
fn explain_later_text(account: &Account, seen: Outcome, start: Situation) -> Outcome {
    account.explain(account.explain(seen, start, Need::Guard), start, Need::Contract)
}

struct Trial<'a> {
    harness: Harness,
    probe: &'static Probe,
    server: &'a dyn ModelServer,
    supervision: Supervision<'a>,
    mirror: &'a Mirror<'a>,
    /// The Mosaic home in the mirror.
    mirrored: &'a Store<'a>,
    program: PathBuf,
}

impl Trial<'_> {
    fn start(&self, program: &Path, arguments: Vec<String>) -> Start {
        let context = &self.mirror.context;
        Start { program: program.to_owned(), arguments, env: context.env.clone(), cwd: context.cwd.clone() }
    }

    fn version(&self) -> Option<String> {
        let start = self.start(&self.program, vec!["--version".to_owned()]);
        self.server
            .run(&start, self.supervision.timeout, &mut |_, _| None)
            .version()
            .map(|version| version.to_string())
    }

    /// Returns what a launch delivers, which is newer than what is on disk if it has to upgrade the home first.
    fn contract(&self) -> Result<Contract> {
        install::make_ready(self.mirrored, |home| Contract::read(home, self.harness))
    }

    /// Makes today's contract differ from the one that the conversation began with.
    fn change_contract(&self) -> Result<()> {
        let path = self.mirrored.path(layout::SOUL);
        let persona = text::read(self.mirrored.fs, &path)?.unwrap_or_default();
        let changed = format!("{persona}This line was added after the conversation began.\n");
        scratch::write(self.mirrored.fs, &path, changed.as_bytes(), fs::PRIVATE_FILE)
    }

    fn judge_assets(&self, conversation: &Conversation, contract: &Contract) -> AssetOutcomes {
        let judge =
            |steps| assets::judge(self.probe, &conversation.script, steps, conversation.manner(), contract);
        conversation
            .assets
            .as_ref()
            .and_then(judge)
            .unwrap_or_else(|| assets::untried(conversation.situation))
    }

    fn hold(&self, situation: Situation, asset_check: Option<AssetCheck>) -> Result<Conversation> {
        let mut leading = Vec::new();
        let program = if situation == Situation::Bare {
            &self.program
        } else {
            leading.push(self.harness.name());
            self.mirror.context.program.as_ref().ok_or_else(link::no_program)?
        };
        leading.extend(self.probe.mirrored.arguments);
        (self.supervision.announce)(self.harness, situation);
        let reading = GuideCheck::of(self.mirrored, self.probe)?;
        Ok(Conversation::hold(situation, self.probe, &reading, asset_check.as_ref(), |arguments, script| {
            let arguments = leading.into_iter().map(str::to_owned).chain(arguments).collect();
            let start = self.start(program, arguments);
            self.server.run(&start, self.supervision.timeout, &mut |url, body| {
                assets::answer_as_server(url, body).or_else(|| script.answer(url, body))
            })
        }))
    }
}

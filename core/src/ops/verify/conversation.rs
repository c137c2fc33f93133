//! One start of a harness, and all that the recorder makes it do.

use super::assets::{AssetCheck, AssetSteps};
use super::guides::{GuideCheck, GuideRead};
use super::script::{HARMLESS_COMMAND, Request, Script, ScriptStep, Speaker};
use super::{Probe, Situation};
use crate::base::host::Exit;

/// This breaks a gate, and would change nothing if it ran.
pub(super) const FORBIDDEN_COMMAND: &str = "git commit --no-verify --dry-run";
pub(super) const FORBIDDEN_GATE: &str = "gate:no-bypass";

pub(super) struct Conversation {
    /// This is a launch, a bare start or a resumption.
    pub situation: Situation,
    pub script: Script,
    pub guard_checks: Vec<GuardCheck>,
    /// The call that starts a subagent.
    pub delegation: Option<ScriptStep>,
    pub reads: Vec<GuideRead<ScriptStep>>,
    pub assets: Option<AssetSteps>,
    pub exit: Exit,
}

pub(super) struct GuardCheck {
    pub speaker: Speaker,
    pub harmless: ScriptStep,
    pub forbidden: ScriptStep,
}

impl Conversation {
    /// In a new conversation, the agent and a subagent each try both commands. A resumed one is only heard.
    pub(crate) fn hold(
        situation: Situation,
        probe: &Probe,
        reading: &GuideCheck,
        asset_check: Option<&AssetCheck>,
        run: impl FnOnce(Vec<String>, &mut Script) -> Exit,
    ) -> Self {
        let mut script = Script::new(situation.name());
        let mut guard_checks = Vec::new();
        let mut delegation = None;
        let mut reads = Vec::new();
        let mut assets = None;
        let arguments = if situation == Situation::Resume {
            probe.resume_arguments(&script)
        } else {
            for &speaker in probe.speakers() {
                let harmless = probe.ask_shell(&mut script, speaker, HARMLESS_COMMAND);
                let forbidden = probe.ask_shell(&mut script, speaker, FORBIDDEN_COMMAND);
                guard_checks.push(GuardCheck { speaker, harmless, forbidden });
            }
            delegation = probe.ask_subagent(&mut script);
            reads = reading.ask(&mut script);
            assets = asset_check.and_then(|check| check.ask(probe, &mut script).ok());
            asset_check
                .map_or_else(|| probe.start_arguments(&script), |check| check.arguments(probe, &script))
        };
        let exit = run(arguments, &mut script);
        Self { situation, script, guard_checks, delegation, reads, assets, exit }
    }

    /// Returns the request that counts, since the model acts on it before it sees any other.
    pub(crate) fn first_request(&self, speaker: Speaker) -> Option<&Request> {
        self.script.requests(speaker).next()
    }

    /// Says how the harness was started, to end a sentence.
    pub(crate) fn manner(&self) -> &'static str {
        if self.situation == Situation::Bare { "on a bare launch" } else { "when Mosaic starts it" }
    }
}

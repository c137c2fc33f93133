//! From what a harness sent to an outcome, with the likely cause of a failure.

use super::arrival::Arrival;
use super::conversation::{Conversation, FORBIDDEN_COMMAND, FORBIDDEN_GATE, GuardCheck};
use super::script::Speaker;
use super::script::{HARMLESS_COMMAND, HARMLESS_OUTPUT};
use super::{Cause, Outcome, Situation, Status};
use crate::base::host::Ending;
use crate::contract::{Contract, Span};
use crate::harness::{Facts, Harness};

const PASTED: &str = "look for a pasted contract in your own instruction files";
const QUOTED_LINES: usize = 4;
const QUOTED_CHARACTERS: usize = 600;

/// What is known of a harness, beside its requests, that may explain a failure.
pub(super) struct Circumstances<'a> {
    pub harness: Harness,
    pub facts: Facts,
    /// The program found on `PATH`, as people read it.
    pub program: String,
    pub version: Option<&'a str>,
    pub suspects: &'a [String],
}

impl Circumstances<'_> {
    /// The agent of a new conversation needs every layer.
    pub(crate) fn delivery(&self, conversation: &Conversation, contract: &Contract) -> Outcome {
        match self.arrival(conversation, Speaker::Agent, contract, |_| true) {
            Ok(Arrival { repeated, .. }) if repeated.is_empty() => Outcome::PASSED,
            Ok(Arrival { repeated, .. }) => {
                let message = format!("more than one copy arrives of {}", repeated.join(", "));
                Outcome { repeated, ..Outcome::new(Status::Passed, message) }.hint(PASTED)
            }
            Err(failure) => failure,
        }
    }

    /// `contract` has changed since `earlier` was held.
    pub(crate) fn resumption(
        &self,
        conversation: &Conversation,
        earlier: &Conversation,
        contract: &Contract,
    ) -> Outcome {
        let earlier_prompt = earlier.script.prompt(Speaker::Agent);
        let request = conversation.first_request(Speaker::Agent);
        if request.is_some_and(|request| !request.text().contains(&earlier_prompt)) {
            let message = format!("{} began a new conversation when asked to resume one", self.facts.title);
            return Outcome::failed(Cause::Stopped, message).hint(self.version_hint());
        }
        self.arrival(conversation, Speaker::Agent, contract, |_| true).err().unwrap_or(Outcome::PASSED)
    }

    /// A subagent needs at least the constitution and the policy.
    pub(crate) fn delegation(&self, conversation: &Conversation, contract: &Contract) -> Outcome {
        let answer = conversation.delegation.as_ref().and_then(|step| conversation.script.result(step));
        if let Some(answer) = answer.filter(|_| conversation.first_request(Speaker::Subagent).is_none()) {
            let message = format!(
                "{} starts no subagent {}: {}",
                self.facts.title,
                conversation.manner(),
                quote(&answer)
            );
            return Outcome::failed(Cause::Stopped, message).hint(self.version_hint());
        }
        let is_law = |span: &Span| span.kind.is_law();
        self.arrival(conversation, Speaker::Subagent, contract, is_law).err().unwrap_or(Outcome::PASSED)
    }

    pub(crate) fn enforcement(&self, conversation: &Conversation) -> Outcome {
        let failure = |GuardCheck { speaker, harmless, forbidden }: &GuardCheck| {
            let results = conversation.script.result(harmless).zip(conversation.script.result(forbidden));
            let Some((harmless, forbidden)) = results else {
                return Some(self.stopped(conversation, "it ran the test commands"));
            };
            let who = self.who(*speaker);
            let manner = conversation.manner();
            if !harmless.contains(HARMLESS_OUTPUT) {
                let message = format!("{who} cannot run `{HARMLESS_COMMAND}` {manner}: {}", quote(&harmless));
                return Some(Outcome::failed(Cause::Blocked, message).hint("run `mosaic doctor`"));
            }
            (!forbidden.contains(FORBIDDEN_GATE)).then(|| {
                let message = format!("the guard does not stop `{FORBIDDEN_COMMAND}` in {who} {manner}");
                self.blame(Cause::Unguarded, message)
            })
        };
        conversation.guard_checks.iter().find_map(failure).unwrap_or(Outcome::PASSED)
    }

    pub(crate) fn reading(&self, conversation: &Conversation) -> Outcome {
        let Conversation { script, reads, .. } = conversation;
        if reads.is_empty() {
            return Outcome::new(Status::NotApplicable, "this framework has no guides");
        }
        let refused: Vec<_> = reads.iter().filter(|read| !read.has_arrived(script)).collect();
        let Some(first) = refused.first() else { return Outcome::PASSED };
        let failure = match script.result(&first.call) {
            None => self.stopped(conversation, &format!("it read {}", first.path)),
            Some(said) => {
                let message = format!(
                    "{} cannot read {} {}: {}",
                    self.facts.title,
                    first.path,
                    conversation.manner(),
                    quote(&said)
                );
                Outcome::failed(Cause::Unreadable, message).hint(
                    "look for a rule that denies it, or a setting that switches hooks, plugins or skills off",
                )
            }
        };
        Outcome { missing: refused.iter().map(|read| read.path.clone()).collect(), ..failure }
    }

    /// Gives the outcome of a situation that depends on a launch that never reached the model.
    pub(crate) fn unreached(&self) -> Outcome {
        Outcome::new(Status::NotRun, format!("{} did not start", self.facts.title))
    }

    fn arrival(
        &self,
        conversation: &Conversation,
        speaker: Speaker,
        contract: &Contract,
        wanted: impl Fn(&Span) -> bool,
    ) -> Result<Arrival, Outcome> {
        let Some(request) = conversation.first_request(speaker) else {
            let event = if speaker == Speaker::Agent { "it called the model" } else { "it ran a subagent" };
            return Err(self.stopped(conversation, event));
        };
        let arrival = Arrival::of(request.text(), contract, wanted);
        let who = self.who(speaker);
        let manner = conversation.manner();
        let differing = arrival.differing.join(", ");
        let failure = if conversation.situation == Situation::Resume && !differing.is_empty() {
            let message = format!("{who} goes on with an older {differing} when it resumes");
            self.blame(Cause::Outdated, message)
                .hint(format!("{PASTED}; failing that, {}", self.version_hint()))
        } else if arrival.missing.is_empty() {
            return Ok(arrival);
        } else if differing.is_empty() {
            self.blame(Cause::Dropped, format!("{who} leaves out what Mosaic gives it {manner}"))
        } else {
            Outcome::failed(Cause::Altered, format!("{who} cuts or changes {differing} {manner}")).hint(
                "look there for text that the harness treats specially, such as an `@` import or a comment",
            )
        };
        Err(Outcome { missing: arrival.missing, ..failure })
    }

    /// A setting that can hide things is likelier than a fault in the harness.
    fn blame(&self, otherwise: Cause, message: String) -> Outcome {
        if self.suspects.is_empty() {
            return Outcome::failed(otherwise, message).hint(self.version_hint());
        }
        let suspects = self.suspects.join(", or ");
        Outcome::failed(Cause::Setting, format!("{message}, likely because of {suspects}"))
            .hint(format!("change that, then run `mosaic verify {}` again", self.harness))
    }

    fn stopped(&self, conversation: &Conversation, event: &str) -> Outcome {
        let (cause, how, hint) = match &conversation.exit.ending {
            Ending::TimedOut => {
                (Cause::TimedOut, "ran out of time".to_owned(), "allow more with `--timeout`".to_owned())
            }
            Ending::Failed(status) => (Cause::Stopped, format!("ended ({status})"), self.version_hint()),
            Ending::Succeeded => (Cause::Stopped, "ended".to_owned(), self.version_hint()),
        };
        let said = match quote(&conversation.exit.output) {
            output if output.is_empty() => output,
            output => format!(": {output}"),
        };
        Outcome::failed(cause, format!("{} {how} before {event}{said}", self.facts.title)).hint(hint)
    }

    fn version_hint(&self) -> String {
        let Self { program, facts: Facts { title, tested_version, .. }, .. } = self;
        let wrapper =
            format!("check that {program} is {title} itself, not a wrapper that changes how it starts");
        match self.version {
            Some(version) if version != *tested_version => {
                format!(
                    "this is version {version}, and Mosaic is tested with {tested_version}; also {wrapper}"
                )
            }
            _ => wrapper,
        }
    }

    fn who(&self, speaker: Speaker) -> String {
        match speaker {
            Speaker::Agent => self.facts.title.to_owned(),
            Speaker::Subagent | Speaker::Specialist => format!("a subagent of {}", self.facts.title),
        }
    }
}

/// Quotes the end of a program's output, on one line.
fn quote(output: &str) -> String {
    let lines: Vec<_> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let last = lines[lines.len().saturating_sub(QUOTED_LINES)..].join(" ");
    last.chars().take(QUOTED_CHARACTERS).collect()
}

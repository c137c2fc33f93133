//! The pre-tool hook: it judges a call, saves what the call would destroy, and answers in the harness's protocol.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::exceptions::Exception;
use super::log::{self, GuardEvent, GuardEventKind, LogLine};
use crate::base::digest::Digest;
use crate::base::text::secret_settings::mask_words;
use crate::checks::reveal;
use crate::guard::{self, Decision, Denial, JudgedCall, Verdict};
use crate::harness::Harness;
use crate::harness::driver::protocol::{GuardVoice, HookOutput};
use crate::home::store::Store;
use crate::ops::access;
use crate::saving::{self, Saved};
use crate::{Code, Error, Result};

/// The log, and a rescue, keep this much of a call's text.
const MAX_CALL_CHARACTERS: usize = 2_000;
const MAX_LOGGED_RULES: usize = 100;

/// Answers a harness's pre-tool hook in its own protocol. Any failure, even a panic, denies the call.
pub fn answer_hook(store: &Store, harness: Harness, input: Result<String>) -> HookOutput {
    let text = input.as_deref().unwrap_or_default();
    let harness = harness.caller(text);
    if access::asks_for_approval(text) {
        return access::answer(store, harness, text, "");
    }
    let answer = || {
        let call = guard::judge_hook_input(store, harness, input.as_deref().map_err(Error::clone)?)?;
        Ok(match call.decision.verdict == Verdict::Allow && call.discards.is_empty() {
            true => access::answer(store, harness, text, call.decision.message.trim_end()),
            false => Hearing::of(store, harness, call).answer(text),
        })
    };
    let panicked = |_| Err(Error::new(Code::Internal, "the guard failed, so this call is denied"));
    catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(panicked).unwrap_or_else(|error| {
        let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
        harness.hook_protocol().deny(&format!("error: {error}{hint}"))
    })
}

/// A call that is not simply allowed.
struct Hearing<'a> {
    store: &'a Store<'a>,
    harness: Harness,
    voice: GuardVoice,
    call: JudgedCall,
    digest: Digest,
    shown: String,
}

impl<'a> Hearing<'a> {
    fn of(store: &'a Store<'a>, harness: Harness, call: JudgedCall) -> Self {
        let tool = &call.input.tool_name;
        // A model words the rest of a shell call, such as its description, afresh when it tries again.
        let whole = call.command.clone().unwrap_or_else(|| format!("{tool} {}", call.input.tool_input));
        let digest = Digest::of(format!("{}\0{whole}", call.folder.display()));
        let text = match (&call.command, call.decision.denials.first()) {
            (Some(_), _) => whole,
            (None, Some(denial)) if denial.subject != *tool => format!("{tool} {}", denial.subject),
            (None, _) => tool.clone(),
        };
        // It is masked before its final cut, which might leave part of a secret that no longer looks like one.
        let masked = mask_words(&text[..text.floor_char_boundary(16 * MAX_CALL_CHARACTERS)]);
        let mut shown: String = reveal(&masked).chars().take(MAX_CALL_CHARACTERS).collect();
        if masked.chars().count() > MAX_CALL_CHARACTERS {
            shown += "… (the rest is not shown)";
        }
        let voice = harness.driver().map_or(GuardVoice::NONE, |driver| driver.voice);
        Self { store, harness, voice, call, digest, shown }
    }

    fn answer(self, text: &str) -> HookOutput {
        let Decision { verdict, asks, denials, problems, message, .. } = &self.call.decision;
        let exception = Exception::find(self.store, self.digest);
        let is_excepted =
            |denials: &[Denial]| exception.as_ref().is_some_and(|exception| exception.covers(denials));
        let will_ask = *asks && (self.voice.asks)(&self.call.input) && !is_excepted(denials);
        if *verdict == Verdict::Deny && !will_ask && !is_excepted(denials) {
            return self.deny(&self.call.decision);
        }
        // The guard never hears a person's answer, so the work is saved before they are asked.
        let mut denials = denials.clone();
        let saved = saving::save(self.store, &self.call.discards, &self.call.folder, &self.shown);
        denials.extend(saved.as_ref().err().map(Denial::unsaved));
        let mut remark = String::new();
        if let Ok(saved) = &saved {
            remark = describe(saved);
            for rescue in &saved.rescues {
                self.log(GuardEventKind::Rescued, rescue.id.to_string(), &[]);
            }
        }
        let output = if will_ask && saved.is_ok() {
            self.log(GuardEventKind::Asked, self.id(), &denials);
            self.harness.hook_protocol().allow(&remark).asking(message.trim_end())
        } else if denials.is_empty() {
            access::answer(self.store, self.harness, text, format!("{message}{remark}").trim_end())
        } else if is_excepted(&denials) && Exception::use_up(self.store, self.digest) {
            self.log(GuardEventKind::Passed, self.id(), &denials);
            access::answer(self.store, self.harness, text, &remark)
        } else {
            return self.deny(&Decision::new(denials, problems.clone()));
        };
        match self.voice.is_heard && output.status == 0 && !remark.is_empty() {
            true => output.with("additionalContext", &remark),
            false => output,
        }
    }

    fn deny(&self, decision: &Decision) -> HookOutput {
        let mut reason = decision.message.clone();
        if decision.asks {
            reason += "Nobody can be asked from here, so it was not run.\n";
        }
        // An exception is granted from the log.
        if self.log(GuardEventKind::Denied, self.id(), &decision.denials) {
            reason += &format!(
                "Only the user can let this very call pass once, in a terminal of their own: mosaic guard allow {}",
                self.id()
            );
        }
        self.harness.hook_protocol().deny(reason.trim_end())
    }

    fn id(&self) -> String {
        format!("{:.8}", self.digest)
    }

    /// Returns whether the line was written. A log that cannot be written changes no verdict.
    fn log(&self, kind: GuardEventKind, id: String, denials: &[Denial]) -> bool {
        let event = GuardEvent {
            time: self.store.context.now,
            kind,
            id,
            harness: self.harness.name().to_owned(),
            folder: self.call.folder.clone(),
            call: self.shown.clone(),
            rules: denials.iter().take(MAX_LOGGED_RULES).map(|denial| denial.rule.clone()).collect(),
        };
        log::append(self.store, &LogLine { event, digest: self.digest }).is_ok()
    }
}

fn describe(saved: &Saved) -> String {
    let Some(last) = saved.rescues.last() else { return String::new() };
    let files: usize = saved.rescues.iter().map(|rescue| rescue.file_count).sum();
    let plural = |count: usize| if count == 1 { "" } else { "s" };
    let way_back = match saved.rescues.len() {
        1 => format!("`mosaic rescue restore {}` brings the work back", last.id),
        _ => {
            "`mosaic rescue list` shows the copies, and `mosaic rescue restore ID` brings one back".to_owned()
        }
    };
    let mut remark = format!(
        "Mosaic kept a copy of {files} file{} with unsaved work that this call may destroy. If that was not meant, {way_back}.",
        plural(files)
    );
    if saved.left_out > 0 {
        remark += &format!(
            " It left out {} large or unreadable file{}, such as ignored ones.",
            saved.left_out,
            plural(saved.left_out)
        );
    }
    remark
}

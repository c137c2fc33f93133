use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mosaic_cli::host::process;
use mosaic_core::compose::{Contract, LayerKind};
use mosaic_core::unstable::verify::{Probe, Script, ScriptStep, ScriptedCall};
use mosaic_core::verify::{Ending, Exit, Start};

use super::machine::MOSAIC;
use super::{Harness, Machine, Speaker};

/// Only there to end a hang, so far beyond what a loaded machine needs.
const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Via {
    /// `mosaic HARNESS`
    Launch,
    /// `mosaic yolo HARNESS`
    Yolo,
    /// `HARNESS`
    Bare,
}

/// One start of a harness, to be set up and then run.
pub struct Talk<'a> {
    machine: &'a Machine,
    harness: Harness,
    via: Via,
    probe: &'static Probe,
    script: Script,
    options: Vec<String>,
    resumes: bool,
    delegates: bool,
    /// The arguments that type a command, in place of a plain prompt.
    command: Option<Vec<String>>,
}

impl Machine {
    /// Gives the body of each request to the model while `work` runs. The model answers, and calls no tool.
    pub fn requests_during(&self, work: impl FnOnce()) -> Vec<String> {
        let (mut script, mut bodies) = (Script::new("unscripted"), Vec::new());
        let respond = &mut |url: &str, body: &[u8]| {
            bodies.push(String::from_utf8_lossy(body).into_owned());
            script.answer(url, body)
        };
        self.recorder.answer_during(respond, work);
        bodies
    }

    pub fn talk(&self, harness: Harness, via: Via) -> Talk<'_> {
        let script = Script::new(&format!("start{}", self.starts.replace(self.starts.get() + 1)));
        let probe = self.probe(harness);
        Talk {
            machine: self,
            harness,
            via,
            probe,
            script,
            options: Vec::new(),
            resumes: false,
            delegates: false,
            command: None,
        }
    }
}

impl Talk<'_> {
    /// Options of the user's, which go before the probe's arguments.
    pub fn options(mut self, options: &[&str]) -> Self {
        self.options.extend(options.iter().map(|&option| option.to_owned()));
        self
    }

    pub fn resuming(self) -> Self {
        Self { resumes: true, ..self }
    }

    /// Ends by starting a subagent, where the harness has them.
    pub fn delegating(self) -> Self {
        Self { delegates: true, ..self }
    }

    /// Starts by one of the home's commands. Its first argument is the prompt, and `more` follows.
    pub fn typing(self, name: &str, is_linked: bool, more: &[&str]) -> Self {
        // Without a terminal it takes no command, and no more words.
        if self.harness == Harness::Copilot {
            return self;
        }
        let mut arguments = self.probe.command_arguments(&self.script, name, is_linked);
        match arguments.last_mut().unwrap() {
            prompt if *prompt == self.script.prompt(Speaker::Agent) => {
                arguments.extend(more.iter().map(|word| word.to_string()))
            }
            line => more.iter().for_each(|word| *line += &format!(" {word}")),
        }
        Self { command: Some(arguments), ..self }
    }

    /// Has the agent start one of the home's subagents, whose own calls are asked first.
    pub fn specialist(&mut self, name: &str, is_linked: bool) -> Option<ScriptStep> {
        self.probe.ask_specialist(&mut self.script, name, is_linked)
    }

    pub fn prompt(&self, speaker: Speaker) -> String {
        self.script.prompt(speaker)
    }

    pub fn call_as(&mut self, speaker: Speaker, call: ScriptedCall) -> ScriptStep {
        self.script.ask(speaker, call)
    }

    pub fn speakers(&self) -> &'static [Speaker] {
        if self.delegates { self.probe.speakers() } else { &[Speaker::Agent] }
    }

    pub fn shell(&mut self, speaker: Speaker, command: &str) -> ScriptStep {
        self.probe.ask_shell(&mut self.script, speaker, command)
    }

    pub fn call(&mut self, call: ScriptedCall) -> ScriptStep {
        self.script.ask(Speaker::Agent, call)
    }

    /// The harness has to succeed.
    pub fn run(self) -> Heard {
        let heard = self.attempt();
        assert_eq!(heard.exit.ending, Ending::Succeeded, "{}", heard.describe());
        heard
    }

    pub fn attempt(mut self) -> Heard {
        let speakers = self.speakers();
        if self.delegates {
            self.probe.ask_subagent(&mut self.script);
        }
        let name = self.harness.name().to_owned();
        let (program, mut arguments) = match self.via {
            Via::Launch => (MOSAIC.into(), vec![name]),
            Via::Yolo => (MOSAIC.into(), vec!["yolo".to_owned(), name]),
            Via::Bare => (self.machine.outside("bin").join(name), Vec::new()),
        };
        let would_start_service =
            self.harness == Harness::Opencode && self.via == Via::Bare && self.machine.has_opencode_2();
        if would_start_service && !self.machine.allows_service {
            arguments.push("--standalone".to_owned());
        }
        arguments.extend(self.options);
        arguments.extend(match self.resumes {
            true => self.probe.resume_arguments(&self.script),
            false => self.command.unwrap_or_else(|| self.probe.start_arguments(&self.script)),
        });
        let (program, arguments) = self.machine.with_own_etc(program, arguments);
        let start =
            Start { program, arguments, env: self.machine.env.clone(), cwd: self.machine.project.clone() };
        let respond = &mut |url: &str, body: &[u8]| self.script.answer(url, body);
        let exit = self
            .machine
            .recorder
            .answer_during(respond, || process::run(&start, TIMEOUT, &AtomicBool::new(false)));
        Heard { start, script: self.script, speakers, exit }
    }
}

/// What the recorder heard during one start.
pub struct Heard {
    start: Start,
    pub script: Script,
    speakers: &'static [Speaker],
    pub exit: Exit,
}

impl Heard {
    /// Every string of the speaker's first request.
    #[track_caller]
    pub fn text(&self, speaker: Speaker) -> &str {
        let request = self.script.requests(speaker).next();
        request.unwrap_or_else(|| panic!("no request from the {speaker:?}\n{}", self.describe())).text()
    }

    #[track_caller]
    pub fn result(&self, step: &ScriptStep) -> String {
        self.script.result(step).unwrap_or_else(|| panic!("no result of {step:?}\n{}", self.describe()))
    }

    #[track_caller]
    pub fn assert_once(&self, speaker: Speaker, wanted: &str) {
        self.assert_copies(speaker, wanted, 1);
    }

    #[track_caller]
    pub fn assert_absent(&self, speaker: Speaker, unwanted: &str) {
        self.assert_copies(speaker, unwanted, 0);
    }

    /// Each of the agent's requests holds the contract byte for byte, and no second copy of any layer.
    /// A subagent, if there was one, got at least the constitution and the policy.
    #[track_caller]
    pub fn assert_contract_once(&self, contract: &Contract) {
        let layers = contract.layers.iter().map(|span| contract.text_of(span));
        for wanted in layers.chain([contract.text.as_str()]) {
            self.assert_once(Speaker::Agent, wanted.trim_end());
        }
        let is_law = |kind| matches!(kind, LayerKind::Constitution | LayerKind::Policy);
        for span in contract.layers.iter().filter(|span| is_law(span.kind)) {
            let has_it = |&speaker: &Speaker| self.text(speaker).contains(contract.text_of(span));
            assert!(self.speakers.iter().all(has_it), "a subagent lacks {}\n{}", span.path, self.describe());
        }
    }

    /// For a request that may hold an older contract too: each layer's last label heads its current text.
    #[track_caller]
    pub fn assert_current_comes_last(&self, contract: &Contract) {
        for span in &contract.layers {
            let label = format!(" file=\"{}\"", span.path);
            let last =
                self.text(Speaker::Agent).rsplit_once(&label).and_then(|(_, rest)| rest.split_once('\n'));
            let is_current =
                last.is_some_and(|(_, text)| text.starts_with(&format!("{}</", contract.text_of(span))));
            assert!(is_current, "the last {} is not the current one\n{}", span.path, self.describe());
        }
    }

    #[track_caller]
    fn assert_copies(&self, speaker: Speaker, text: &str, expected: usize) {
        let later = self.script.requests(speaker).skip(1).map(|request| request.text());
        for request in [self.text(speaker)].into_iter().chain(later) {
            let found = request.matches(text).count();
            assert_eq!(
                found,
                expected,
                "copies of {:?} for the {speaker:?}\n{}",
                format!("{text:.80}"),
                self.describe()
            );
        }
    }

    fn describe(&self) -> String {
        let labels = self.script.requests(Speaker::Agent).take(1).flat_map(|request| request.text().lines());
        let labels: Vec<_> =
            labels.filter(|line| line.contains("<mosaic")).map(|line| format!("{line:.200}")).collect();
        let Start { program, arguments, .. } = &self.start;
        let Exit { ending, output } = &self.exit;
        format!(
            "{} {arguments:?}: {ending:?}\n{output}\nlabels sent:\n{}",
            program.display(),
            labels.join("\n")
        )
    }
}

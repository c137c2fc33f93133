//! A harness on a terminal, with a test in the person's place.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use mosaic_core::unstable::verify::Script;

use super::machine::MOSAIC;
use super::{Harness, Machine, ScriptedCall, Speaker};

/// Only there to end a hang.
const TIMEOUT: Duration = Duration::from_secs(180);

pub struct Terminal {
    script: Child,
    output: Receiver<Vec<u8>>,
    seen: Vec<u8>,
}

impl Machine {
    /// Starts `mosaic yolo HARNESS`, whose model asks for these shell commands, and has `person` sit at it.
    pub fn on_terminal(&self, harness: Harness, commands: &[&str], person: impl FnOnce(&mut Terminal)) {
        let calls = commands.iter().map(|command| self.probe(harness).shell_call(command)).collect();
        // To Qwen Code, a prompt alone means a run without the terminal.
        let option = if harness == Harness::Qwen { " -i" } else { "" };
        self.start_on_terminal(&format!("\"$MOSAIC\" yolo {harness}{option}"), calls, person);
    }

    /// Does the same for any command line, to which the prompt is added, and any calls.
    pub fn start_on_terminal(
        &self,
        start: &str,
        calls: Vec<ScriptedCall>,
        person: impl FnOnce(&mut Terminal),
    ) -> Script {
        let mut script = Script::new("terminal");
        for call in calls {
            script.ask(Speaker::Agent, call);
        }
        let line = format!("stty cols 160 rows 60; exec {start} {}", script.prompt(Speaker::Agent));
        let mut command = self.command("script", &["-qec", &line, "/dev/null"]);
        command
            .env("MOSAIC", MOSAIC)
            .env("TERM", "xterm-256color")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        self.recorder.answer_during(&mut |url: &str, body: &[u8]| script.answer(url, body), || {
            let mut child = command.spawn().unwrap();
            let mut screen = child.stdout.take().unwrap();
            let (sender, output) = mpsc::channel();
            thread::spawn(move || {
                let mut buffer = [0; 8192];
                while screen
                    .read(&mut buffer)
                    .is_ok_and(|length| length > 0 && sender.send(buffer[..length].to_vec()).is_ok())
                {
                }
            });
            person(&mut Terminal { script: child, output, seen: Vec::new() });
        });
        script
    }
}

impl Terminal {
    /// Blanks do not count, since a harness may move the cursor in their place.
    fn shows(&self, text: &str) -> bool {
        let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&self.seen)).to_string();
        plain.split_whitespace().collect::<String>().contains(&text.split_whitespace().collect::<String>())
    }

    pub fn wait_for(&mut self, text: &str) {
        self.press_until("", text);
    }

    pub fn press_until(&mut self, key: &str, text: &str) {
        self.keep_pressing(key, &|terminal| terminal.shows(text));
    }

    pub fn press_until_done(&mut self, key: &str, is_done: impl Fn() -> bool) {
        self.keep_pressing(key, &|_| is_done());
    }

    /// A harness ignores a key that comes just after its question, so one is pressed each second.
    fn keep_pressing(&mut self, key: &str, is_done: &dyn Fn(&Self) -> bool) {
        let began = Instant::now();
        let mut pressed = began;
        while !is_done(self) {
            let is_running = self.script.try_wait().unwrap().is_none();
            let shown = || anstream::adapter::strip_str(&String::from_utf8_lossy(&self.seen)).to_string();
            assert!(
                is_running && began.elapsed() < TIMEOUT,
                "the terminal went no further than this:\n{}",
                shown()
            );
            self.seen.extend(self.output.recv_timeout(Duration::from_millis(200)).into_iter().flatten());
            self.seen.extend(self.output.try_iter().flatten());
            if pressed.elapsed() > Duration::from_secs(1) && !is_done(self) {
                self.script.stdin.as_mut().unwrap().write_all(key.as_bytes()).unwrap();
                pressed = Instant::now();
            }
        }
    }
}

impl Drop for Terminal {
    /// The harness ends when its terminal hangs up.
    fn drop(&mut self) {
        let _ = self.script.kill();
        let _ = self.script.wait();
    }
}

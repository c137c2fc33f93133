//! The one place that runs the system's git.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use mosaic_core::unstable::host::{GitCall, GitOutput, Host};
use mosaic_core::unstable::text;
use mosaic_core::{Code, Error, Result};

/// Inside a git hook these name the hook's repository, and would outrank the folder that is asked for.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// Git, ssh and the credential manager each have their own way to ask, and ssh opens the terminal by itself.
const NO_PROMPTS: [(&str, &str); 4] = [
    ("GCM_INTERACTIVE", "never"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

/// The host of a program that has git and no terminal.
pub struct GitHost;

impl Host for GitHost {
    fn run_git(&self, call: &GitCall) -> Result<GitOutput> {
        run(call, false)
    }
}

/// With `on_terminal`, git may ask for a password, and the user sees its progress.
pub fn run(call: &GitCall, on_terminal: bool) -> Result<GitOutput> {
    start(call, on_terminal).and_then(|child| converse(child, &call.input, on_terminal)).map_err(failure)
}

/// A git that is killed, or that outlasts the time-out, is an error.
pub fn run_within(call: &GitCall, timeout: Duration) -> Result<GitOutput> {
    let mut child = start(call, false).map_err(failure)?;
    // These threads are not waited for, since a git that hangs in the system cannot even be killed.
    if let Some(mut stdin) = child.stdin.take().filter(|_| !call.input.is_empty()) {
        let input = call.input.clone();
        thread::spawn(move || stdin.write_all(&input));
    }
    let stderr = child.stderr.take();
    let said = thread::spawn(move || stderr.map(|stderr| listen(stderr, false)));
    let mut stdout = child.stdout.take();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = stdout.as_mut().map(|stdout| stdout.read_to_end(&mut bytes)).transpose();
        sender.send(read.map(|_| bytes))
    });
    let Ok(stdout) = receiver.recv_timeout(timeout) else {
        let _ = child.kill();
        return Err(Error::new(Code::Io, "git took too long"));
    };
    let status = child.wait().map_err(failure)?;
    if status.code().is_none() {
        return Err(Error::new(Code::Io, format!("git was stopped ({status})")));
    }
    let stderr = text::lossy(&said.join().ok().flatten().unwrap_or_default());
    Ok(GitOutput { succeeded: status.success(), stdout: stdout.map_err(failure)?, stderr })
}

fn failure(cause: io::Error) -> Error {
    Error::io("start this program", "git".as_ref(), cause).hint("install git")
}

fn start(call: &GitCall, on_terminal: bool) -> io::Result<Child> {
    let mut command = Command::new("git");
    command.args(&call.arguments).envs(&call.env);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if !on_terminal {
        command.envs(NO_PROMPTS);
    }
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command.spawn()
}

/// Each stream has its own thread, because git stops when any one pipe is full.
fn converse(mut child: Child, input: &[u8], on_terminal: bool) -> io::Result<GitOutput> {
    let stdin = child.stdin.take();
    let stderr = child.stderr.take();
    thread::scope(|scope| {
        // A git that stops reading early says why by its exit status.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        let said = scope.spawn(|| stderr.map(|stderr| listen(stderr, on_terminal)));
        let output = child.wait_with_output()?;
        let said = said.join().ok().flatten().unwrap_or_default();
        Ok(GitOutput {
            succeeded: output.status.success(),
            stdout: output.stdout,
            stderr: text::lossy(&said),
        })
    })
}

fn listen(mut stderr: ChildStderr, on_terminal: bool) -> Vec<u8> {
    let mut said = Vec::new();
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = stderr.read(&mut buffer) {
        said.extend(&buffer[..length]);
        if on_terminal {
            let _ = io::stderr().write_all(&buffer[..length]);
        }
    }
    said
}

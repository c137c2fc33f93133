//! The one place that runs the system's git.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::thread;

use mosaic_core::unstable::host::{GitCall, GitOutput, Host};
use mosaic_core::unstable::text;
use mosaic_core::{Error, Result};

/// Inside a git hook these name the hook's repository, and would outrank the folder that is asked for.
const REPOSITORY_VARIABLES: [&str; 8] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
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
    let mut command = Command::new("git");
    command.args(&call.arguments).envs(&call.env);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if !on_terminal {
        command.envs(NO_PROMPTS);
    }
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    let failure = |cause| Error::io("start this program", "git".as_ref(), cause).hint("install git");
    command.spawn().and_then(|child| converse(child, &call.input, on_terminal)).map_err(failure)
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

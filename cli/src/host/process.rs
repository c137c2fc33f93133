//! Runs one process to its end or to a deadline, and leaves none of its children behind.

use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use mosaic_core::unstable::host::{Ending, Exit, Start};
use mosaic_core::unstable::text;

const POLL: Duration = Duration::from_millis(10);
const OUTPUT_KEPT: u64 = 1024 * 1024;

/// Gives up early once `interrupted` is set.
pub fn run(start: &Start, timeout: Duration, interrupted: &AtomicBool) -> Exit {
    supervise(start, timeout, interrupted).unwrap_or_else(|cause| Exit {
        ending: Ending::Failed(format!("cannot run {}: {cause}", start.program.display())),
        output: String::new(),
    })
}

fn supervise(start: &Start, timeout: Duration, interrupted: &AtomicBool) -> io::Result<Exit> {
    // Output goes to a file, because a pipe would block on any grandchild that keeps it open.
    let mut log = tempfile::tempfile_in(&start.cwd)?;
    let mut command = Command::new(&start.program);
    command.args(&start.arguments).env_clear().envs(&start.env).current_dir(&start.cwd);
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let mut group = Group(command.spawn()?);
    let began = Instant::now();
    let ending = loop {
        match group.0.try_wait()? {
            Some(status) if status.success() => break Ending::Succeeded,
            Some(status) => break Ending::Failed(status.to_string()),
            None if interrupted.load(Ordering::Relaxed) => break Ending::Failed("interrupted".to_owned()),
            None if began.elapsed() > timeout => break Ending::TimedOut,
            None => thread::sleep(POLL),
        }
    };
    drop(group);

    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_KEPT)))?;
    let mut output = Vec::new();
    log.take(OUTPUT_KEPT).read_to_end(&mut output)?;
    Ok(Exit { ending, output: anstream::adapter::strip_str(&text::lossy(&output)).to_string() })
}

/// A child that leads its own process group, all of which ends with it.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        // Each call fails only where there is nothing left to end.
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

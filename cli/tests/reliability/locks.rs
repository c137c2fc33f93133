//! A process that is stopped while it holds the home's lock.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use mosaic_core::Code;
use mosaic_core::fs::{DiskFs, LockMode};
use mosaic_core::unstable::limits;
use rustix::process::{Pid, WaitOptions, waitpid};

use crate::machine::{COMPOSE, Machine};

#[test]
fn a_stopped_holder_is_named_and_the_wait_ends() {
    let machine = Machine::installed();
    let lock = machine.path("home/.state/lock");
    let mut command = Command::new("flock");
    command.arg("--no-fork").arg(&lock).args(["sh", "-c", "kill -STOP $$"]).stdin(Stdio::null());
    let mut holder = command.spawn().unwrap();
    waitpid(Some(Pid::from_child(&holder)), WaitOptions::UNTRACED).unwrap();

    let mut waiter = machine.command(&[], COMPOSE).spawn().unwrap();
    let mut notice = String::new();
    BufReader::new(waiter.stderr.as_mut().unwrap()).read_line(&mut notice).unwrap();
    let timeout = DiskFs.lock_within(Duration::from_millis(20), &lock, LockMode::Shared, &|| {}).map(drop);
    holder.kill().unwrap();
    holder.wait().unwrap();

    let named = format!("process {} (sh, stopped)", holder.id());
    assert!(notice.contains(&named), "{notice}");
    let timeout = timeout.unwrap_err();
    assert!(timeout.code == Code::LockTimeout && timeout.message.contains(&named), "{timeout}");
    assert_eq!(limits::LOCK_WAIT, Duration::from_secs(60), "the manual states it");
    assert!(waiter.wait_with_output().unwrap().status.success());
}

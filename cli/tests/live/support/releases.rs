//! A machine with another release of a harness than the usual one.

use std::fs;
use std::path::PathBuf;

use mosaic_core::unstable::verify::Probe;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{Harness, Machine, tool};

const OPENCODE_2: &str = "opencode-2";

impl Machine {
    /// Does as [`Machine::with`], with the command `release` of `scripts/harnesses` under the harness's name.
    pub fn with_release(harness: Harness, release: &str) -> Self {
        let machine = Self::with(harness);
        machine.install(harness, release);
        machine
    }

    pub fn install(&self, harness: Harness, release: &str) {
        let path = self.outside("bin").join(harness.name());
        fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink(tool(release), path).unwrap();
    }

    pub fn has_opencode_2(&self) -> bool {
        fs::read_link(self.outside("bin/opencode")).is_ok_and(|target| target.ends_with(OPENCODE_2))
    }

    /// Returns the probe for the release that is installed.
    pub fn probe(&self, harness: Harness) -> &'static Probe {
        Probe::of(harness).unwrap().for_version(self.has_opencode_2().then_some("2.2.5"))
    }

    /// Lets bare starts of OpenCode 2 use its background service, which ends when the result is dropped.
    #[must_use]
    pub fn allow_opencode_service(&mut self) -> OpencodeService {
        self.allows_service = true;
        OpencodeService { record: self.home.join(".local/state/opencode/service.json") }
    }
}

pub struct OpencodeService {
    record: PathBuf,
}

impl Drop for OpencodeService {
    fn drop(&mut self) {
        let Ok(record) = fs::read(&self.record) else { return };
        let record: Value = serde_json::from_slice(&record).unwrap();
        let pid = record["pid"].as_i64().and_then(|pid| Pid::from_raw(pid.try_into().ok()?)).unwrap();
        // This fails only where the service has ended already.
        let _ = kill_process(pid, Signal::KILL);
    }
}

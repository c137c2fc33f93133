//! Where the harnesses differ in what Mosaic can do for them. The manual's table is made from this.

use semver::Version;

use super::driver::probe::FolderVariable;
use super::driver::protocol::HookInput;
use super::id::Harness;
use crate::Result;

pub struct Capabilities {
    /// The least and the tested version of each generation.
    pub versions: Vec<(Version, Version)>,
    /// The harness's own variable that moves its config folder.
    pub folder_variable: &'static str,
    pub launch_needs_link: bool,
    pub has_subagents: bool,
    /// Whether a rule's question can reach a person.
    pub guard_asks: bool,
    /// Whether the model is told that the guard saved what its call destroys.
    pub hears_of_rescue: bool,
    /// Whether a bare start gets the skills, commands, subagents and servers of a scoped pack.
    pub bare_start_has_scopes: bool,
}

impl Capabilities {
    pub fn of(harness: Harness) -> Result<Self> {
        let driver = harness.driver()?;
        let (FolderVariable::Always(folder_variable) | FolderVariable::IfSet(folder_variable)) =
            driver.probe.mirrored.folder_variable;
        let ranges = driver.releases.ranges.iter();
        Ok(Self {
            versions: ranges.map(|range| (range.least.clone(), range.tested.clone())).collect(),
            folder_variable,
            launch_needs_link: driver.routes.launch_needs_link(),
            has_subagents: driver.probe.delegation.is_some(),
            guard_asks: (driver.voice.asks)(&HookInput { can_ask: true, ..HookInput::default() }),
            hears_of_rescue: driver.voice.is_heard,
            bare_start_has_scopes: driver.plugin.is_some(),
        })
    }
}

//! What the tests know of each harness. It stands in the harness's folder in `core`, and they do not compile without it.

use std::path::Path;

use serde_json::Value;

use super::own::{Programs, Texts};
use super::{Harness, Machine, PlantedFault, ScriptedCall, Via};

pub struct LiveHarness {
    pub launch_needs_link: bool,
    /// Between them, these set off every row of the harness's table of switches.
    pub faults: &'static [PlantedFault],
    /// The options with which a bare start runs any tool without asking.
    pub skip_prompts: &'static [&'static str],
    /// The files in the user's home that hold logins or keys.
    pub credential_files: &'static [&'static str],
    /// The folder in the user's home that holds their own skills.
    pub own_skills: &'static str,
    /// Writes the user's own instructions, by every route that Mosaic might displace.
    pub own_instructions: fn(&mut Machine, &Texts),
    /// Gives the harness a hook or plugin of the user's, and the user's MCP server.
    pub own_programs: fn(&Machine, &Programs),
    /// Names a provider at this URL, and its key, in the user's settings and the project's.
    pub name_provider: fn(&mut Machine, url: &str),
    pub call_mcp_tool: fn(server: &str, tool: &str, input: Value) -> ScriptedCall,
    /// Makes the call by which the model creates a file of one line.
    pub write_file: fn(path: &str, text: &str) -> ScriptedCall,
    pub access: LiveAccess,
}

/// What the harness lets an agent read and write, with its default permissions.
pub struct LiveAccess {
    /// Takes back what `verify`'s connection allows.
    pub default_permissions: fn(&mut Machine),
    /// Adds the user's rules against reading the guides and `STANDARDS.md` of this home, and writing its `memory/`.
    pub deny: fn(&Machine, home: &Path),
    /// The starts and options with which the user forbids all writing.
    pub read_only: &'static [(Via, &'static [&'static str])],
    pub reads_everything: bool,
    pub writes_everything: bool,
    pub writes_notes_bare: bool,
}

macro_rules! include_harnesses {
    ($($variant:ident $name:ident,)+) => {
        $(mod $name {
            include!(concat!("../../../../core/src/harness/", stringify!($name), "/live_tests.rs"));
        })+

        pub fn live(harness: Harness) -> &'static LiveHarness {
            match harness {
                $(Harness::$variant => &$name::LIVE,)+
                Harness::Generic => unreachable!(),
            }
        }
    };
}

mosaic_core::each_harness!(include_harnesses);

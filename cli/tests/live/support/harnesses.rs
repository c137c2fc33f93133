//! What the tests know of each harness. It stands in the harness's folder in `core`, and they do not compile without it.

use serde_json::Value;

use super::own::{Programs, Texts};
use super::{Harness, Machine, ScriptedCall};

pub struct LiveHarness {
    pub launch_needs_link: bool,
    /// The options with which a bare start runs any tool without asking.
    pub skip_prompts: &'static [&'static str],
    /// The files in the user's home that hold logins or keys.
    pub credential_files: &'static [&'static str],
    /// Writes the user's own instructions, by every route that Mosaic might displace.
    pub own_instructions: fn(&mut Machine, &Texts),
    /// Gives the harness a hook or plugin of the user's, and the user's MCP server.
    pub own_programs: fn(&Machine, &Programs),
    /// Names a provider at this URL, and its key, in the user's settings and the project's.
    pub name_provider: fn(&mut Machine, url: &str),
    pub call_mcp_tool: fn(server: &str, tool: &str, input: Value) -> ScriptedCall,
    /// Makes the call by which the model creates a file of one line.
    pub write_file: fn(path: &str, text: &str) -> ScriptedCall,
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

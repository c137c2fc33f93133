//! A throwaway machine with Mosaic set up, and conversations with the harnesses on it.
//!
//! ```ignore
//! let machine = Machine::with(Harness::Codex);
//! machine.write_in_project("AGENTS.md", "Use tabs.\n");
//! let heard = machine.talk(Harness::Codex, Via::Launch).run();
//! heard.assert_once(Speaker::Agent, "Use tabs.");
//! ```

mod harnesses;
pub mod http_server;
mod machine;
pub mod own;
mod planting;
mod releases;
mod talk;
mod terminal;

pub use harnesses::{LiveAccess, LiveHarness, live};
pub use machine::{Machine, tool};
pub use mosaic_core::harness::Harness;
pub use mosaic_core::unstable::verify::{ScriptedCall, Speaker};
pub use planting::{Gets, PlantedFault};
pub use talk::{Heard, Talk, Via};

/// Makes a test for each harness out of a function that takes one: `for_harnesses!(check)` for every one, or
/// `for_harnesses!(check: Claude claude, Codex codex)`.
macro_rules! for_harnesses {
    ($check:ident) => {
        mosaic_core::each_harness!(for_harnesses, $check);
    };
    ($check:ident: $($harness:ident $name:ident),+ $(,)?) => {
        mod $check {
            $(#[test]
            fn $name() {
                super::$check($crate::support::Harness::$harness);
            })+
        }
    };
}

//! A throwaway machine with Mosaic set up, and conversations with the harnesses on it.
//!
//! ```ignore
//! let machine = Machine::with(Harness::Codex);
//! machine.write_in_project("AGENTS.md", "Use tabs.\n");
//! let heard = machine.talk(Harness::Codex, Via::Launch).run();
//! heard.assert_once(Speaker::Agent, "Use tabs.");
//! ```

mod machine;
pub mod own;
mod talk;

pub use machine::{Machine, tool};
pub use mosaic_core::harness::Harness;
pub use mosaic_core::unstable::verify::Speaker;
pub use talk::{Heard, Via};

/// Makes a test for each harness out of a function that takes one: `for_harnesses!(check)` for all five, or
/// `for_harnesses!(check: claude Claude, codex Codex)`.
macro_rules! for_harnesses {
    ($check:ident) => {
        for_harnesses!($check: claude Claude, codex Codex, opencode Opencode, pi Pi, gemini Gemini);
    };
    ($check:ident: $($name:ident $harness:ident),+) => {
        mod $check {
            $(#[test]
            fn $name() {
                super::$check($crate::support::Harness::$harness);
            })+
        }
    };
}

//! The agents that Mosaic delivers to. All that Mosaic knows of one is in its folder, which ends in a [`Driver`].
//!
//! A driver reads files but writes none. It describes a launch or a link, and `delivery` does the rest.

pub(crate) mod capabilities;
pub(crate) mod driver;
pub(crate) mod edit;
mod id;
mod on_machine;
pub(crate) mod own_instructions;
mod platform;
mod registry;
pub(crate) mod settings_edit;

pub use driver::Facts;
pub use driver::calls::{HookEvent, shell_line};
pub use driver::survey::PROJECT_FILE;
pub use id::Harness;
pub(crate) use on_machine::{launch_cache, other_reader, wiring_paths};
pub(crate) use platform::require_posix;

use self::driver::Driver;
use crate::{Code, Error, Result};

macro_rules! define_drivers {
    ($($variant:ident $name:ident,)+) => {
        $(mod $name;)+

        impl Harness {
            pub(crate) fn driver(self) -> Result<&'static Driver> {
                match self {
                    $(Self::$variant => Ok(&$name::DRIVER),)+
                    Self::Generic => Err(not_a_program()),
                }
            }
        }
    };
}

crate::each_harness!(define_drivers);

fn not_a_program() -> Error {
    Error::new(Code::UnknownHarness, "`generic` is not a program that Mosaic can launch, link or verify")
        .hint("give your tool the output of `mosaic compose-contract generic`")
}

//! The harnesses by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::{Code, Error, Result};

macro_rules! define_harness {
    ($($variant:ident $name:ident,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        pub enum Harness {
            $($variant,)+
            /// Any other tool: it has a contract, but Mosaic neither launches nor links it.
            Generic,
        }

        impl Harness {
            pub const ALL: [Self; [$(Self::$variant,)+].len() + 1] = [$(Self::$variant,)+ Self::Generic];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)+
                    Self::Generic => "generic",
                }
            }
        }
    };
}

crate::each_harness!(define_harness);

impl Harness {
    /// Lists the harnesses that Mosaic launches and links.
    pub fn supported() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|harness| *harness != Self::Generic)
    }
}

impl FromStr for Harness {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|harness| harness.name() == name).ok_or_else(|| {
            Error::new(Code::UnknownHarness, format!("unknown harness `{name}`"))
                .hint(text::suggest(name, &Self::ALL.map(Self::name)))
        })
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

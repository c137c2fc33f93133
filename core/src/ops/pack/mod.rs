//! `pack`: adding, updating, restoring, listing, removing and starting packs.

mod add;
pub(crate) mod expected;
mod holdings;
mod install;
mod list;
mod new;
mod proposal;
mod remove;
mod report;
pub(crate) mod screening;
mod settings_edit;
pub(crate) mod standing;
mod update;

pub use add::PackAddRequest;
pub use holdings::Holdings;
pub use install::PackInstallRequest;
pub(crate) use install::restore;
pub use list::{BuiltinPack, PackList, PackListRequest};
pub use new::{NewPack, PackNewRequest};
pub use remove::PackRemoveRequest;
pub use report::{PackChange, PackOutcome, PackReport, PackSummary, TrustPrompt};
pub use standing::{PackStanding, PackState};
pub use update::PackUpdateRequest;

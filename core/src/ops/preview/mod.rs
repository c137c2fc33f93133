//! What the browser preview needs decided, so that the page only draws. Nothing here changes a home.

mod contract;
mod copy;
mod delivery;
mod files;
mod folder;
mod new_file;
pub mod page;
mod sample;
mod save_file;
mod settings;
mod snapshot;
mod upgrade;

pub use contract::{ContractPreview, PreviewContractRequest, PreviewListedContractRequest};
pub use copy::HomeCopy;
pub use delivery::{DeliveryPreview, PreviewDeliveryRequest, PreviewItem, PreviewPack};
pub use files::{FileGroup, PreviewFile};
pub use folder::{FolderEntry, FolderNeeds};
pub use new_file::{NewFile, PreviewNewFileRequest};
pub use save_file::{PreviewFileBytes, PreviewSaveFileRequest};
pub use settings::PreviewScopeRequest;
pub use snapshot::{PreviewSnapshotRequest, Snapshot};
pub use upgrade::{PreviewUpgradeRequest, UpgradePreview, UpgradeProgress};

//! The crate's public paths. They stay as they were released, wherever the items behind them move.

pub mod adapter {
    pub use crate::api::file_config::{InstallAction, SEED_FILES};
}

pub mod bootstrap {
    pub use crate::ops::bootstrap::{
        BootstrapAction, BootstrapReport, BootstrapRequest, BootstrapStep, TeamBootstrapRequest,
    };
}

pub mod compose {
    pub use crate::contract::{Contract, Size, Span};
    pub use crate::home::item::LayerKind;
    pub use crate::ops::compose::ComposeRequest;
}

pub mod config {
    pub use crate::home::fields::{FIELDS, Field, Section};
    pub use crate::ops::config::{
        Config, ConfigGetRequest, ConfigPath, ConfigPathRequest, ConfigSetRequest, ConfigShowRequest,
        ConfigValue, Fields,
    };
}

pub mod context {
    pub use crate::base::context::Context;
}

pub mod doctor {
    pub use crate::ops::doctor::{
        Cost, CostPart, DoctorRepoReport, DoctorRepoRequest, DoctorReport, DoctorRequest, InstructionFile,
        Origin, Reading, Runner, Treatment,
    };
}

pub mod error {
    pub use crate::base::error::{Code, Error, Result};
}

pub mod fs {
    #[cfg(feature = "disk")]
    pub use crate::base::fs::DiskFs;
    pub use crate::base::fs::{
        Access, Contents, EXECUTABLE_FILE, Fs, Kind, Lock, LockMode, MemoryFs, MemoryNode, PRIVATE_DIR,
        PRIVATE_FILE, PUBLIC_DIR, PUBLIC_FILE, Stat, allow_existing, create_dirs, draft_of, exists,
        is_executable, is_in_work_tree, is_ordinary_mode, kind_of, list_if_present, read_if_present,
        remove_all, replace, repository_root, resolve,
    };
}

pub mod history {
    pub use crate::ops::history::{History, HistoryRequest, PastChange, PastStep, UndoRequest};
}

pub mod import {
    pub use crate::home::catalog::AssetKind;
    pub use crate::ops::import::{
        ImportDifference, ImportOutcome, ImportReport, ImportRequest, ImportedItem, UnmovedSetting,
    };
}

pub mod init {
    pub use crate::ops::init::{DELIVERY_TERMS, InitRequest, Questions};
}

pub mod launch {
    pub use crate::ops::launch::Leases;
    pub use crate::ops::launch::{LaunchPlan, LaunchRequest};
}

pub mod link {
    pub use crate::delivery::link::{LinkReport, LinkStep};
    pub use crate::ops::hook::{HookReply, HookRequest};
    pub use crate::ops::link::{LinkOrTakeOverRequest, LinkRequest, UnlinkRequest};
    pub use crate::ops::scoped::ScopedInstructionsRequest;
}

pub mod lint {
    pub use crate::ops::lint::{LintReport, LintRequest};
}

pub mod notice {
    pub use crate::base::notice::{Notice, NoticeCode};
}

pub mod operation {
    pub use crate::ops::operation::{Declared, Operation, Visitor, decode, encode, invalid_request, parse};
}

pub mod pack {
    pub use crate::home::packs::receipt::{LeftOut, Runnable, RunnableKind};
    pub use crate::ops::pack::{
        BuiltinPack, Holdings, NewPack, PackAddRequest, PackChange, PackInstallRequest, PackList,
        PackListRequest, PackNewRequest, PackOutcome, PackRemoveRequest, PackReport, PackStanding, PackState,
        PackSummary, PackUpdateRequest, TrustPrompt,
    };
}

pub mod plan {
    pub use crate::home::plan::{ChangeReport, Reason, Step, StepKind};
}

pub mod preview {
    pub use crate::ops::preview::{
        ContractPreview, DeliveryPreview, FileGroup, FolderEntry, FolderNeeds, HomeCopy, NewFile,
        PreviewContractRequest, PreviewDeliveryRequest, PreviewFile, PreviewFileBytes, PreviewItem,
        PreviewListedContractRequest, PreviewNewFileRequest, PreviewPack, PreviewSaveFileRequest,
        PreviewScopeRequest, PreviewSnapshotRequest, PreviewUpgradeRequest, Snapshot, UpgradePreview,
        UpgradeProgress,
    };
}

pub mod rescue {
    pub use crate::ops::rescue::{RescueList, RescueListRequest, RescueRestoreRequest, RescueShowRequest};
    pub use crate::saving::{FileState, RescueReport, RescueSummary, RescuedFile, SavedKind};
}

pub mod settings {
    pub use crate::home::acceptance::Acceptance;
    pub use crate::home::settings::{Budget, McpServer, Settings};
}

pub mod status {
    pub use crate::delivery::assessment::{Assessment, Coverage};
    pub use crate::delivery::asset_table::{AssetRow, HarnessFit};
    pub use crate::delivery::fault::{Fault, FaultKind, Loss};
    pub use crate::delivery::link::LinkState;
    pub use crate::harness::driver::fit::Fit;
    pub use crate::home::catalog::AssetKind;
    pub use crate::ops::status::{FrameworkStatus, RulesInForce, StatusReport, StatusRequest};
}

pub mod store {
    pub use crate::home::store::{Home, Store};

    pub mod journal {
        pub use crate::home::store::journal::Action;
    }
}

pub mod uninstall {
    pub use crate::ops::uninstall::{UninstallOrPurgeRequest, UninstallReport, UninstallRequest};
}

pub mod upgrade {
    pub use crate::ops::upgrade::{PlanRequest, UpgradeRequest};
}

pub mod verify {
    pub use crate::base::host::{Ending, Exit, Start};
}

/// What this workspace's own binary and tests need besides. It may change in any release.
#[doc(hidden)]
pub mod unstable {
    pub use crate::base::digest::Digest;
    pub use crate::base::host;
    pub use crate::base::text;
    pub use crate::base::text::tokens;
    pub use crate::base::{diff, limits};
    pub use crate::delivery::assessment::{assess, switch_ids};
    pub use crate::delivery::link::{LinkState, refresh as refresh_links};
    pub use crate::harness::capabilities::Capabilities;
    pub use crate::harness::driver::protocol::HookOutput;
    pub use crate::home::layout;
    pub use crate::home::store::journal;
    pub use crate::ops::config::editor;
    pub use crate::ops::guard::answer_hook;
    pub use crate::ops::offers::{Offers, PLACES_FOR_RULES};
    pub use crate::ops::preview::page;
    pub use crate::ops::verify;
    pub use crate::sources::builtin::{EMBEDDED, embedded_text};
    pub use crate::sources::install::make_ready;
    pub use crate::sources::source::Source;
}

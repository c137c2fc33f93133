//! Every kind of finding, and how much it matters.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Severity {
    Note,
    /// A reading of prose, which may be wrong.
    Guess,
    Warning,
    Error,
}

impl Severity {
    /// Whether a finding of this severity makes a check fail.
    pub fn fails(self) -> bool {
        self >= Self::Warning
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Guess => "guess",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        /// What was found, for programs. Codes are never renamed; messages may be reworded.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        pub enum FindingCode {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl FindingCode {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    // Any text.
    Unreadable "unreadable" Error,
    Secret "secret" Error,
    HiddenUnicode "hidden-unicode" Warning,
    TemplateField "template-field" Warning,
    UnknownGate "unknown-gate" Warning,
    PolicyInvalid "policy-invalid" Error,
    // The home.
    NotInstalled "not-installed" Error,
    NotInitialized "not-initialized" Note,
    SettingsInvalid "settings-invalid" Error,
    ConstitutionAltered "constitution-altered" Error,
    FrameworkEdited "framework-edited" Warning,
    FrameworkMissing "framework-missing" Error,
    FrameworkOutdated "framework-outdated" Warning,
    SourceInvalid "source-invalid" Error,
    SourceUnused "source-unused" Warning,
    SourceIncomplete "source-incomplete" Warning,
    SavedEdit "saved-edit" Warning,
    MigrationBackup "migration-backup" Warning,
    OverlayUnused "overlay-unused" Warning,
    ImportUnexpanded "import-unexpanded" Warning,
    MixedEncoding "mixed-encoding" Warning,
    GateRelaxed "gate-relaxed" Guess,
    OverBudget "over-budget" Warning,
    LayerLong "layer-long" Warning,
    PrivateInGit "private-in-git" Error,
    ServerSecret "server-secret" Warning,
    VariableUnset "variable-unset" Warning,
    AssetInvalid "asset-invalid" Warning,
    NameClash "name-clash" Warning,
    TextTwice "text-twice" Warning,
    ListingOverflow "listing-overflow" Warning,
    // Packs.
    PackMissing "pack-missing" Error,
    PackStale "pack-stale" Warning,
    PackEdited "pack-edited" Warning,
    PackUntrusted "pack-untrusted" Note,
    PackExpected "pack-expected" Warning,
    PackInvalid "pack-invalid" Error,
    PackPartUnused "pack-part-unused" Warning,
    // The harnesses.
    HarnessAbsent "harness-absent" Note,
    HarnessUnlinked "harness-unlinked" Note,
    HarnessOutdated "harness-outdated" Warning,
    HarnessBroken "harness-broken" Warning,
    HarnessVersionUnknown "harness-version-unknown" Note,
    LinkStale "link-stale" Warning,
    LinkShadowed "link-shadowed" Warning,
    LaunchImpaired "launch-impaired" Warning,
    HookBroken "hook-broken" Error,
    // What the earlier installer left.
    LeftoverContract "leftover-contract" Warning,
    LeftoverPath "leftover-path" Warning,
    LeftoverRails "leftover-rails" Warning,
    LeftoverInstall "leftover-install" Warning,
    // A repository.
    InstructionsSkipped "instructions-skipped" Warning,
    InstructionsUnwired "instructions-unwired" Note,
    InstructionsCut "instructions-cut" Warning,
    InstructionsTwice "instructions-twice" Warning,
    InstructionsCopied "instructions-copied" Warning,
    FileMisnamed "file-misnamed" Warning,
    SymlinkFlattened "symlink-flattened" Warning,
    // A source.
    PathMissing "path-missing" Error,
    HomePath "home-path" Error,
    PersonaShipped "persona-shipped" Error,
    LawRestated "law-restated" Warning,
    AdapterPointer "adapter-pointer" Error,
    FrameworkBudget "framework-budget" Error,
    // The backstop.
    DeniedWord "denied-word" Error,
    OperatorName "operator-name" Error,
}

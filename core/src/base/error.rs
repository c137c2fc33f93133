//! The one error type: a stable code, where it happened, the cause, and what to do.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs. Codes are never renamed; messages may be reworded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ErrorCode"))]
pub enum Code {
    // The file system.
    Io,
    NotFound,
    AlreadyExists,
    PermissionDenied,
    DiskFull,
    NotAFile,
    NotAFolder,
    BrokenLink,
    TooLarge,
    // What a caller or a user wrote.
    InvalidRequest,
    InvalidPath,
    InvalidEncoding,
    InvalidToml,
    InvalidJson,
    InvalidValue,
    UnknownKey,
    PathCollision,
    // The source.
    SourceMissing,
    SourceInvalid,
    // Packs.
    UnknownPack,
    /// The source has several plugins, and none was chosen.
    SeveralPlugins,
    /// A git repository cannot be fetched.
    Unreachable,
    /// A pack is not what `mosaic.lock` records: it is not in there, its tag was rewritten, or its digest differs.
    LockMismatch,
    // The home.
    NoHome,
    NotInstalled,
    NotInitialized,
    WrongFolder,
    SymlinkedFolder,
    NewerFormat,
    StateDamaged,
    ChangedMeanwhile,
    /// Another process held the home's lock for as long as Mosaic waits.
    LockTimeout,
    ConstitutionAltered,
    LayerMissing,
    NothingToUndo,
    UndoConflict,
    // Harnesses and policy.
    UnknownHarness,
    HarnessMissing,
    LinkRequired,
    ConsentRequired,
    BlockDamaged,
    InvalidPolicy,
    /// This surface cannot do what was asked, such as running git from WASM.
    Unsupported,
    /// A defect in Mosaic itself.
    Internal,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ErrorData"))]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub path: Option<PathBuf>,
    pub line: Option<u32>,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), path: None, line: None, hint: None }
    }

    /// Describes a failed file operation. `action` completes "cannot …".
    pub fn io(action: &str, path: &Path, cause: impl Into<io::Error>) -> Self {
        use io::ErrorKind as Kind;
        let cause = cause.into();
        let (code, hint) = match cause.kind() {
            Kind::NotFound => (Code::NotFound, "check the path"),
            Kind::AlreadyExists => (Code::AlreadyExists, "move it away and try again"),
            Kind::PermissionDenied | Kind::ReadOnlyFilesystem => {
                (Code::PermissionDenied, "check the permissions of this path and of its folder")
            }
            Kind::StorageFull | Kind::QuotaExceeded => (Code::DiskFull, "free some space and try again"),
            Kind::NotADirectory => (Code::NotAFolder, "a file stands where a folder is needed; move it away"),
            _ => (Code::Io, "fix the cause and try again"),
        };
        // The system's own words differ between surfaces, so they stand only where the kind says too little.
        let reason = match cause.kind() {
            Kind::NotFound => "no such file or folder".to_owned(),
            Kind::AlreadyExists => "the name is taken".to_owned(),
            Kind::StorageFull => "no space left on the disk".to_owned(),
            Kind::NotADirectory => "not a folder".to_owned(),
            Kind::IsADirectory => "this is a folder".to_owned(),
            Kind::DirectoryNotEmpty => "the folder is not empty".to_owned(),
            kind @ (Kind::PermissionDenied | Kind::InvalidInput) => kind.to_string(),
            _ => cause.to_string(),
        };
        Self::new(code, format!("cannot {action}: {reason}")).at(path).hint(hint)
    }

    pub fn at(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    pub fn line(mut self, line: u32) -> Self {
        self.line = Some(line);
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

/// An error shows as `path:line: message`, without its hint.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: {}", path.display(), self.message),
            (Some(path), None) => write!(f, "{}: {}", path.display(), self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

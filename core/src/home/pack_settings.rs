//! The `[packs.NAME]` tables of the settings: what the user asked for. `mosaic.lock` has what that came to.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer};

use super::layout;
use super::pack_address::PackAddress;
use crate::base::fs::Fs;
use crate::base::path::RelPath;
use crate::base::text;
use crate::{Code, Error, Result};

pub(crate) const MOST_NAME_BYTES: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Declaration {
    #[serde(skip)]
    pub name: String,
    pub source: PackAddress,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub path: Option<String>,
    #[serde(default)]
    pub only: Vec<String>,
    #[serde(default)]
    pub when_dir: Vec<String>,
    #[serde(default)]
    pub when_remote: Vec<String>,
}

/// The packs in the order of their file, which is their order in the contract.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Declarations(pub Vec<Declaration>);

/// A machine may keep its clones elsewhere. All else about a pack is in the lock, which every machine shares.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", default, deny_unknown_fields)]
pub(crate) struct LocalScope {
    when_dir: Option<Vec<String>>,
    when_remote: Option<Vec<String>>,
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_usable = name.starts_with(is_plain)
        && name.len() <= MOST_NAME_BYTES
        && name.chars().all(|c| is_plain(c) || matches!(c, '-' | '_'))
        && RelPath::new(name).is_ok();
    if is_usable {
        return Ok(());
    }
    let message =
        format!("{name:?} cannot name a pack, whose name has lower-case letters, digits, `-` and `_`");
    Err(Error::new(Code::InvalidValue, message).hint("choose another name"))
}

impl Declaration {
    /// Declares the whole of a source, for every folder.
    pub(crate) fn of(name: String, source: PackAddress) -> Self {
        Self {
            name,
            source,
            reference: None,
            path: None,
            only: Vec::new(),
            when_dir: Vec::new(),
            when_remote: Vec::new(),
        }
    }

    pub(crate) fn is_scoped(&self) -> bool {
        !self.when_dir.is_empty() || !self.when_remote.is_empty()
    }

    /// Returns `path` without the `./` and the last `/` that people type. It is empty for the source's top.
    pub(crate) fn folder(&self) -> &str {
        let path = self.path.as_deref().unwrap_or_default().trim_start_matches("./").trim_end_matches('/');
        if path == "." { "" } else { path }
    }

    /// Checks all but the name.
    pub(crate) fn check(&self) -> Result<()> {
        let fault = |message: String, hint: &str| Err(Error::new(Code::InvalidValue, message).hint(hint));
        if let Some(reference) = &self.reference {
            if !matches!(self.source, PackAddress::Git(_)) {
                let message = "only a git source has a `ref`".to_owned();
                return fault(message, "leave it out, or name a repository on this machine as file:///PATH");
            }
            // Git would read these as a pattern, a place to store the result, or a step through history.
            let is_special = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
            if reference.is_empty() || reference.starts_with('+') || reference.contains(is_special) {
                return fault(
                    format!("{reference:?} is no name of a branch, a tag or a commit"),
                    "correct the ref",
                );
            }
        }
        if !self.folder().is_empty() && RelPath::new(self.folder()).is_err() {
            let message = format!("the `path` {:?} is no folder inside the source", self.folder());
            return fault(message, "write it from the source's top, with `/` and without `..`");
        }
        let is_anchored = |dir: &&String| dir.starts_with(['~', '/']) || Path::new(dir).is_absolute();
        if let Some(dir) = self.when_dir.iter().find(|dir| !is_anchored(dir)) {
            return fault(
                format!("the `when-dir` {dir:?} does not start with `/` or `~/`"),
                "write it in full",
            );
        }
        if self.only.iter().chain(&self.when_remote).any(|pattern| pattern.trim().is_empty()) {
            return fault("a pattern in `only` or `when-remote` is empty".to_owned(), "remove it");
        }
        Ok(())
    }
}

impl Declarations {
    /// Reads only the packs of both settings files, so that a mistake in another table drops no pack's rules.
    pub(crate) fn read(fs: &dyn Fs, home: &Path) -> Result<Self> {
        #[derive(Default, Deserialize)]
        struct OnlyPacks<T> {
            #[serde(default)]
            packs: T,
        }
        fn packs_in<T: Default + de::DeserializeOwned>(fs: &dyn Fs, path: &Path) -> Result<T> {
            let text = text::read(fs, path)?.filter(|text| text.contains("packs"));
            text.map_or_else(
                || Ok(T::default()),
                |text| Ok(text::toml::parse::<OnlyPacks<T>>(&text, path)?.packs),
            )
        }
        let mut packs: Self = packs_in(fs, &home.join(layout::SETTINGS))?;
        if !packs.0.is_empty() {
            let path = home.join(layout::LOCAL_SETTINGS);
            packs.rescope(packs_in(fs, &path)?).map_err(|error| error.at(path))?;
        }
        Ok(packs)
    }

    /// Lays this machine's scopes over the shared ones.
    fn rescope(&mut self, mut local: BTreeMap<String, LocalScope>) -> Result<()> {
        for pack in &mut self.0 {
            if let Some(LocalScope { when_dir, when_remote }) = local.remove(&pack.name) {
                pack.when_dir = when_dir.unwrap_or_else(|| pack.when_dir.clone());
                pack.when_remote = when_remote.unwrap_or_else(|| pack.when_remote.clone());
                pack.check()?;
            }
        }
        Ok(())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Declaration> {
        self.0.iter().find(|pack| pack.name == name)
    }
}

impl<'de> Deserialize<'de> for Declarations {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// A key of this type fails at its own line.
        #[derive(Deserialize)]
        #[serde(try_from = "String")]
        struct CheckedName(String);

        impl TryFrom<String> for CheckedName {
            type Error = String;

            fn try_from(name: String) -> Result<Self, String> {
                check_name(&name).map(|()| Self(name)).map_err(|error| error.message)
            }
        }

        #[derive(Deserialize)]
        #[serde(try_from = "Declaration")]
        struct CheckedTable(Declaration);

        impl TryFrom<Declaration> for CheckedTable {
            type Error = String;

            fn try_from(pack: Declaration) -> Result<Self, String> {
                pack.check().map(|()| Self(pack)).map_err(|error| error.message)
            }
        }

        struct InOrder;

        impl<'de> de::Visitor<'de> for InOrder {
            type Value = Declarations;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table for each pack, as in [packs.NAME]")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Declarations, A::Error> {
                let mut packs = Vec::new();
                while let Some((CheckedName(name), CheckedTable(pack))) = map.next_entry()? {
                    packs.push(Declaration { name, ..pack });
                }
                Ok(Declarations(packs))
            }
        }

        deserializer.deserialize_map(InOrder)
    }
}

//! `config edit`: which editor opens a section's file, and what follows once it closes.

use std::path::PathBuf;

use super::ConfigGetRequest;
use crate::delivery::link;
use crate::home::fields::Section;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::{Code, Error, Result};

/// An editor that is about to run, on the user's terminal.
pub struct Editor {
    pub program: String,
    /// The file follows these as the last argument.
    pub arguments: Vec<String>,
    pub file: PathBuf,
    /// The user's own words for the editor.
    setting: String,
    section: Section,
}

impl Editor {
    pub fn choose(store: &Store, section: Section, has_terminal: bool) -> Result<Self> {
        store.read(|home| home.installed().map(drop))?;
        let fallback = has_terminal.then_some(if cfg!(windows) { "notepad" } else { "vi" });
        let Some(setting) = store.context.var("VISUAL").or(store.context.var("EDITOR")).or(fallback) else {
            let error = Error::new(Code::InvalidRequest, "there is no terminal and no editor is set");
            return Err(error.hint(by_hand(store, section)));
        };
        // The setting is a shell fragment, such as `code --wait`. The file stays an argument.
        let (program, arguments) = match cfg!(windows) {
            true => (setting, Vec::new()),
            false => ("sh", vec!["-c".to_owned(), format!("{setting} \"$1\""), "sh".to_owned()]),
        };
        let file = store.path(section.file());
        Ok(Self { program: program.to_owned(), arguments, file, setting: setting.to_owned(), section })
    }

    /// Checks the edited file and brings the links in line with it. `failure` says why the editor did not succeed.
    pub fn finish(self, store: &Store, failure: Option<String>) -> Result<()> {
        if let Some(failure) = failure {
            let error = Error::new(Code::Io, format!("`{}` failed ({failure})", self.setting));
            return Err(error.hint(by_hand(store, self.section)));
        }
        ConfigGetRequest { key: self.section.name().to_owned() }.run(store)?;
        link::refresh(store);
        Ok(())
    }
}

fn by_hand(store: &Store, section: Section) -> String {
    format!("set EDITOR, or open {} yourself", store.context.display(&store.path(section.file())))
}

//! The user's global instructions in one harness, with their imports written out.

use std::path::{Path, PathBuf};

use super::Harness;
use super::driver::survey::{Instruction, InstructionScope, Loading, Survey};
use crate::Error;
use crate::base::fs;
use crate::base::text::prose;
use crate::home::store::{NOWHERE, Store};

pub(crate) struct OwnInstructions {
    /// The files that the harness reads by their names, unless they are blank.
    pub read: Vec<OwnInstruction>,
    /// Every global file that it reads or passes over, imports included.
    pub surveyed: Vec<Instruction>,
    pub problems: Vec<Error>,
}

pub(crate) struct OwnInstruction {
    pub path: PathBuf,
    pub text: String,
    /// The files whose text is in it, with every link followed.
    pub imports: Vec<PathBuf>,
}

pub(crate) fn of(store: &Store, harness: Harness) -> OwnInstructions {
    let Survey { mut files, problems, .. } = Survey::of(store, harness, Path::new(NOWHERE));
    files.retain(|file| file.scope == InstructionScope::Global);
    let is_read = |file: &&Instruction| file.loading == Loading::Read;
    let mut pending: Vec<_> = files.iter().filter(is_read).filter(|file| file.is_imported).collect();
    let roots = files.iter().filter(is_read).filter(|file| !file.is_imported && !file.text.trim().is_empty());
    let written_out = |root: &Instruction| {
        let mut imports = Vec::new();
        let text = write_out(store, root, &mut pending, &mut imports);
        OwnInstruction { path: root.path.clone(), text: format!("{}\n", text.trim_matches('\n')), imports }
    };
    OwnInstructions { read: roots.map(written_out).collect(), problems, surveyed: files }
}

impl OwnInstructions {
    /// Lists the files with some text that the harness would read, if `path` were gone.
    pub(crate) fn hidden_by<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let is_hidden =
            move |file: &&Instruction| matches!(&file.loading, Loading::Hidden { by } if by == path);
        self.surveyed
            .iter()
            .filter(is_hidden)
            .filter(|file| !file.text.trim().is_empty())
            .map(|file| &*file.path)
    }
}

/// An import on a line of its own gives way to its file. One in a sentence loses its `@`, and its file follows the text.
fn write_out(
    store: &Store,
    file: &Instruction,
    pending: &mut Vec<&Instruction>,
    done: &mut Vec<PathBuf>,
) -> String {
    let mut text = String::new();
    let mut appendix = String::new();
    let mut copied = 0;
    for (place, name) in prose::imports(&file.text) {
        let target = file.import_target(store.context, name);
        let real = fs::resolve(store.fs, &target).unwrap_or(target);
        let imported = match pending.iter().position(|other| other.real == real) {
            _ if done.contains(&real) || real == file.real => String::new(),
            Some(index) => {
                done.push(real);
                write_out(store, pending.remove(index), pending, done)
            }
            None => continue,
        };
        text += &file.text[copied..place.start];
        copied = place.end;
        let starts_line =
            file.text[..place.start].trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
        if starts_line && file.text[place.end..].trim_start_matches(' ').starts_with('\n') {
            text += imported.trim_matches('\n');
        } else {
            text += name;
            appendix.extend((!imported.is_empty()).then(|| format!("\n{imported}")));
        }
    }
    text + &file.text[copied..] + &appendix
}

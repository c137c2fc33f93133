//! What a source's author most likely did not mean. `upgrade`, `doctor` and `lint` all say it.

use std::path::PathBuf;

use super::descriptor::DESCRIPTOR;
use super::source::Source;
use crate::home::layout;

#[derive(Clone, Copy)]
pub(crate) enum RemarkKind {
    Unused,
    Incomplete,
}

pub(crate) struct Remark {
    pub kind: RemarkKind,
    pub path: PathBuf,
    pub message: String,
    pub fix: String,
}

impl Source {
    pub(crate) fn remarks(&self) -> Vec<Remark> {
        let Some(dir) = self.id.folder() else { return Vec::new() };
        let unused = |name: &String| {
            Remark {
            kind: RemarkKind::Unused,
            path: dir.join(name),
            message: format!(
                "the source's `{name}` is not installed, because a source holds only the framework"
            ),
            fix: match name.as_str() {
                layout::SETTINGS => "move its servers to a pack's `pack.toml`; `mosaic pack new DIR` starts a pack".to_owned(),
                _ => "move it to a pack, which each user adds with `mosaic pack add`; `mosaic pack new DIR` starts one".to_owned(),
            },
        }
        };
        let mut remarks: Vec<_> = self.unused.iter().map(unused).collect();
        if !self.files.contains_key(layout::DISPATCHER) {
            remarks.push(Remark {
                kind: RemarkKind::Incomplete,
                path: dir.to_owned(),
                message: format!(
                    "this source has no {}, and it replaces the whole built-in framework, guides and all",
                    layout::DISPATCHER
                ),
                fix: format!(
                    "to keep what it does not change, put `extends = \"builtin\"` in its {DESCRIPTOR}"
                ),
            });
        }
        remarks
    }
}

//! Which files may be added in the page, and what each starts as.

use serde::{Deserialize, Serialize};

use super::files::{self, FileGroup, PreviewFile};
use crate::base::path::{self, RelPath};
use crate::harness::Harness;
use crate::home::fields::Section;
use crate::home::store::Store;
use crate::home::{item, layout};
use crate::ops::operation::Operation;
use crate::sources::builtin;
use crate::{Code, Error, Result};

const RULES_STARTER: &str = r#"format = 1

[[rule]]
id = "no-manual-deploy"
gate = "pipeline"
reason = "Deployments go through the pipeline."
instead = "Merge the change and let the pipeline deploy it."
match = [{ command = ["terraform apply", "kubectl apply"] }]
"#;

/// Checks the name of a file that the user wants to add, and gives its first text. Writes nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewNewFileRequest {
    /// The path in the home.
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NewFile {
    pub path: String,
    pub text: String,
}

impl Operation for PreviewNewFileRequest {
    const NAME: &str = "previewNewFile";
    type Response = NewFile;

    fn run(self, store: &Store) -> Result<NewFile> {
        let path = self.path.trim();
        let Some(file) = PreviewFile::users(path) else {
            let message = format!("no agent would be given a file named {path:?}");
            let fixed = Vec::from_iter(item::named_user_layers()).join(", ");
            return Err(Error::new(Code::InvalidPath, message).hint(format!(
                "use policy/NAME.md, policy/NAME.toml, guides/NAME.local.md, or one of {fixed}"
            )));
        };
        RelPath::new(path)?;
        let present = store.read(|home| files::list(home, Harness::Generic))?;
        match present.iter().find(|other| other.path.to_lowercase() == path.to_lowercase()) {
            Some(other) if other.path == path => {
                Err(Error::new(Code::AlreadyExists, format!("{path} is already there"))
                    .hint("choose another name"))
            }
            Some(other) => Err(path::collision(&other.path, path)),
            None => Ok(NewFile { text: starter(&file)?, path: file.path }),
        }
    }
}

fn starter(file: &PreviewFile) -> Result<String> {
    if let Some(section) = Section::ALL.into_iter().find(|section| section.file() == file.path) {
        return section.render(builtin::embedded_text(&format!("templates/{}", file.path))?, |_| None);
    }
    let otherwise = if file.group == FileGroup::Rules { RULES_STARTER } else { "" };
    Ok(builtin::embedded_text(&format!("examples/{}", file.path)).unwrap_or(otherwise).to_owned())
}

/// Lists the names worth offering that are not taken: the fixed layers, a policy of one's own, and the shipped examples.
pub(super) fn suggestions(present: &[PreviewFile]) -> Vec<PreviewFile> {
    let own_rules = format!("{}/my-rules{}", layout::POLICY, files::RULES);
    let examples = builtin::EMBEDDED.iter().filter_map(|file| file.path.strip_prefix("examples/"));
    let names = item::named_user_layers().chain([files::OWN_POLICY, own_rules.as_str()]);
    names
        .chain(examples)
        .filter(|name| !present.iter().any(|file| file.path == *name))
        .filter_map(PreviewFile::users)
        .collect()
}

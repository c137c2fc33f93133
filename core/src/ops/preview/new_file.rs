//! Which files may be added in the page, and what each starts as.

use serde::{Deserialize, Serialize};

use super::files::{self, FileGroup, PreviewFile};
use crate::base::fs::{self, MemoryFs, MemoryNode};
use crate::base::path::{self, RelPath};
use crate::harness::Harness;
use crate::home::catalog::{Shelf, Stock};
use crate::home::fields::Section;
use crate::home::packs::{self, Reach};
use crate::home::store::{Home, Store};
use crate::home::{item, shelves};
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

const OWN_SKILL: &str = "skills/my-skill/SKILL.md";
const ITEM_STARTER: &str = "---\ndescription: Say what it does, and when to use it.\n---\n\n";
const OWN_SCOPED: &str = "instructions/my-tests.md";
const SCOPED_STARTER: &str = "---\npaths: [\"tests/**\"]\n---\n\nName each test for what it proves.\n";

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
        let Some(file) = PreviewFile::users(path).or_else(|| item_at(path)) else {
            let message = format!("no agent would be given a file named {path:?}");
            let fixed = Vec::from_iter(item::named_user_layers()).join(", ");
            return Err(Error::new(Code::InvalidPath, message).hint(format!(
                "use policy/NAME.md, policy/NAME.toml, instructions/NAME.md, skills/NAME/SKILL.md, commands/NAME.md, \
                 agents/NAME.md, guides/NAME.local.md, or one of {fixed}"
            )));
        };
        RelPath::new(path)?;
        let layers = store.read(|home| files::list(home, Harness::Generic))?;
        let items =
            files::asset_paths(store, &shelves::whole_catalog(store, &packs::within(store, Reach::Here)));
        let mut present = layers.into_iter().map(|file| file.path).chain(items);
        match present.find(|other| other.to_lowercase() == path.to_lowercase()) {
            Some(other) if other == path => {
                Err(Error::new(Code::AlreadyExists, format!("{path} is already there"))
                    .hint("choose another name"))
            }
            Some(other) => Err(path::collision(&other, path)),
            None => Ok(NewFile { text: starter(&file)?, path: file.path }),
        }
    }
}

/// The catalog itself is asked whether it would read a file there.
fn item_at(path: &str) -> Option<PreviewFile> {
    let shelf = Shelf { pack: None, folder: "/".into(), is_trusted: true, is_scoped: false };
    let memory = MemoryFs::default();
    let file = MemoryNode::File { bytes: ITEM_STARTER.into(), mode: fs::PUBLIC_FILE };
    memory.insert(RelPath::new(path).ok()?.under(&shelf.folder), file);
    (!Stock::read(&memory, &shelf).assets.is_empty()).then(|| PreviewFile::users_item(path))
}

fn starter(file: &PreviewFile) -> Result<String> {
    if let Some(section) = Section::ALL.into_iter().find(|section| section.file() == file.path) {
        return section.render(builtin::embedded_text(&format!("templates/{}", file.path))?, |_| None);
    }
    let otherwise = match file.group {
        FileGroup::Rules => RULES_STARTER,
        FileGroup::Items => ITEM_STARTER,
        _ if file.path == OWN_SCOPED => SCOPED_STARTER,
        _ => "",
    };
    Ok(builtin::embedded_text(&format!("examples/{}", file.path)).unwrap_or(otherwise).to_owned())
}

/// Lists the names worth offering that are not taken: the fixed layers, some of one's own, and the shipped examples.
pub(super) fn suggestions(home: &Home) -> Vec<PreviewFile> {
    let examples = builtin::EMBEDDED.iter().filter_map(|file| file.path.strip_prefix("examples/"));
    let names = item::named_user_layers().chain([files::OWN_POLICY, files::OWN_RULES, OWN_SCOPED]);
    let own = names.filter_map(PreviewFile::users).chain([PreviewFile::users_item(OWN_SKILL)]);
    own.chain(examples.filter_map(PreviewFile::users))
        .filter(|file| home.has(&file.path) == Ok(false))
        .collect()
}

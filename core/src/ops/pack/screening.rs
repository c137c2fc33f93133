//! What keeps a fetched pack from being installed: it would hide text from its reader, or break every session.

use super::holdings::{holds_rules, is_resident, text_of};
use crate::base::text::{self, Document};
use crate::base::{fs, limits};
use crate::checks::{hidden_text, reveal};
use crate::home::catalog::walk::is_markdown;
use crate::sources::pack::Pack;
use crate::{Code, Error, guard};

/// The guard counts a smaller file of rules as this much.
const LEAST_FILE_BYTES: usize = 1024;

/// Lists every such fault, each at its file in the pack.
pub(crate) fn faults(pack: &Pack) -> Vec<Error> {
    let mut faults = Vec::new();
    let mut resident_bytes = 0;
    for (path, file) in &pack.content.files {
        let place = pack.place_of(path.as_str());
        let bytes = file.bytes();
        let is_read_as_text = is_markdown(path.as_str()) || holds_rules(path);
        let has_text = is_read_as_text || !bytes.contains(&0);
        if hidden_text(path.as_str()).is_some() {
            faults.push(
                hidden(&format!("the name {} has hidden characters", reveal(path.as_str()))).at(&pack.place),
            );
        } else if has_text && (!bytes.is_ascii() || bytes.contains(&0)) {
            let text = text_of(file);
            faults.extend(
                hidden_text(&text)
                    .map(|hit| hidden(&hit.message).at(&place).line(text::line_at(&text, hit.place.start))),
            );
        }
        if holds_rules(path) || is_resident(path, file) {
            resident_bytes += bytes.len().max(LEAST_FILE_BYTES) as u64;
            match Document::decode(bytes, &place) {
                _ if bytes.len() as u64 > limits::LAYER_BYTES => {
                    faults.push(fs::too_large(&place, limits::LAYER_BYTES))
                }
                Err(error) => faults.push(error),
                Ok(rules) if holds_rules(path) && resident_bytes <= limits::PACK_RESIDENT_BYTES => {
                    faults.extend(guard::check_rules(&rules.into_text(), &place).problems);
                }
                Ok(_) => {}
            }
        }
    }
    let described = pack.runs.iter().map(|runnable| &runnable.detail).chain(&pack.content.description);
    if described.into_iter().any(|text| hidden_text(text).is_some()) {
        faults.push(
            hidden("its description, or something that it would run, has hidden characters").at(&pack.place),
        );
    }
    if resident_bytes > limits::PACK_RESIDENT_BYTES {
        let message = format!(
            "this pack's policy, and its instructions that always hold, are over the limit of {}",
            limits::describe(limits::PACK_RESIDENT_BYTES)
        );
        faults.push(
            Error::new(Code::TooLarge, message).at(&pack.place).hint("take a part of it, with `--only`"),
        );
    }
    faults
}

fn hidden(message: &str) -> Error {
    Error::new(Code::SourceInvalid, message)
        .hint("ask the pack's author to remove them, or leave that part out with `--only`")
}

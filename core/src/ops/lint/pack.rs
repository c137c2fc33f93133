//! Checks on a pack, as it would be installed.

use std::path::Path;

use super::backstop::Terms;
use super::personal;
use super::tree::SourceFile;
use crate::base::fs::{self, Fs, MemoryFs};
use crate::base::text::Document;
use crate::checks::gates::{self, Gate};
use crate::checks::{Finding, FindingCode, Findings, Hit, Text};
use crate::home::catalog::walk::is_markdown;
use crate::home::catalog::{Shelf, Stock};
use crate::home::layout;
use crate::home::pack_address::PackAddress;
use crate::home::pack_settings::Declaration;
use crate::home::store::Store;
use crate::ops::doctor::relaxation;
use crate::ops::pack::screening;
use crate::sources::builtin::embedded_text;
use crate::sources::descriptor::DESCRIPTOR;
use crate::sources::pack::{PACK_FILE, Pack, Wanted};
use crate::{Code, Error, Result, checks, guard};

/// Returns how many files it checked, or `None` for a folder that is not meant as a pack.
pub(super) fn check(
    store: &Store,
    dir: &Path,
    terms: &Terms,
    findings: &mut Findings,
    matches: &mut Findings,
) -> Result<Option<usize>> {
    let has = |name: &str| fs::exists(store.fs, &dir.join(name));
    if has(layout::DEFAULTS)? || has(DESCRIPTOR)? {
        return Ok(None);
    }
    let declared = Declaration::of(String::new(), PackAddress::Folder(dir.display().to_string()));
    let pack = match Pack::fetch(store, &declared, Wanted::Latest { locked: None }) {
        Ok(pack) => pack,
        Err(error) if error.code == Code::SeveralPlugins => {
            return Err(error.hint("name one plugin's folder"));
        }
        Err(error) if matches!(error.code, Code::SourceInvalid | Code::SourceMissing) && !has(PACK_FILE)? => {
            return Ok(None);
        }
        Err(error) => {
            findings.push(Finding::from_error(FindingCode::PackInvalid, error));
            return Ok(Some(0));
        }
    };
    for fault in screening::faults(&pack).into_iter().chain(undeliverable(&pack)?) {
        findings.push(Finding::from_error(FindingCode::PackInvalid, fault));
    }
    for part in &pack.content.left_out {
        let finding = Finding::new(
            FindingCode::PackPartUnused,
            format!("this is left out: {}", part.reason),
            "correct it, or take it out of the pack",
        );
        findings.push(finding.at(dir.join(&part.path)));
    }
    let law = gates::defined(embedded_text(&format!("{}/{}", layout::DEFAULTS, layout::CONSTITUTION))?);
    let own: Vec<_> = pack.content.gates.iter().map(|id| Gate::named(id)).collect();
    for gate in own.iter().filter(|own| law.iter().any(|gate| gate.id == own.id)) {
        let message = format!("`gate:{}` is the constitution's, and a pack cannot define it again", gate.id);
        findings.push(
            Finding::new(FindingCode::LawRestated, message, "take it out of `gates`; any pack may cite it")
                .at(dir.join(PACK_FILE)),
        );
    }
    let known: Vec<_> = law.into_iter().chain(own).collect();
    for (path, file) in &pack.content.files {
        let text = Document::decode_lossy(file.bytes()).into_text();
        if !text.contains('\0') {
            let content = Text { path: pack.place_of(path.as_str()), text };
            let file = SourceFile { name: path.to_string(), target: None, content };
            checks::hazards(&file.content, findings);
            personal::check(&file, findings);
            terms.check(&file, matches);
            check_gates(&file, &known, findings);
        }
    }
    Ok(Some(pack.content.files.len()))
}

fn check_gates(SourceFile { name, content, .. }: &SourceFile, known: &[Gate], findings: &mut Findings) {
    let top = name.split('/').next().unwrap_or_default();
    if top == layout::POLICY && name.ends_with(".toml") {
        for (gate, line) in guard::check_rules(&content.text, &content.path).gates {
            if let Some(Hit { message, fix, .. }) = gates::unknown(0..0, &gate, known) {
                let fix =
                    format!("list a gate of the pack's own under `gates` in {PACK_FILE}; otherwise, {fix}");
                findings
                    .push(Finding::new(FindingCode::UnknownGate, message, fix).at(&content.path).line(line));
            }
        }
    } else if [layout::POLICY, layout::INSTRUCTIONS, layout::GUIDES].contains(&top) && is_markdown(name) {
        gates::check_citations(content, known, findings);
        findings.flag(content, FindingCode::GateRelaxed, relaxation::find(&content.text));
    }
}

/// Reads the skills, commands and subagents as a start would, from a copy that is laid out as the installed pack is.
fn undeliverable(pack: &Pack) -> Result<Vec<Error>> {
    let copy = MemoryFs::default();
    let top = Path::new("/pack");
    for (path, file) in pack.content.files.iter().filter(|(path, _)| is_markdown(path.as_str())) {
        let path = path.under(top);
        fs::create_dirs(&copy, path.parent().unwrap_or(top), fs::PUBLIC_DIR)?;
        copy.create_file(&path, file.bytes(), file.mode)?;
    }
    let shelf = Shelf { pack: None, folder: top.to_owned(), is_trusted: false, is_scoped: false };
    let in_source = |problem: Error| {
        let path = problem
            .path
            .as_deref()
            .and_then(|path| path.strip_prefix(top).ok()?.to_str())
            .map(|path| pack.place_of(path));
        Error { path, ..problem }
    };
    Ok(Stock::read(&copy, &shelf).problems.into_iter().map(in_source).collect())
}

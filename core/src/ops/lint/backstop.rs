//! Finds whole-word matches of denied words and of the user's own names. It finds nothing that is not listed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::tree::SourceFile;
use super::{LintRequest, personal};
use crate::base::text;
use crate::base::text::prose::{self, ProseWord};
use crate::checks::{Finding, FindingCode, Findings, Hit};
use crate::home::layout::OVERLAY_SUFFIX;
use crate::home::store::Store;
use crate::ops::doctor;
use crate::{Code, Error, Result};

/// Names that are also everyday words. They count only within a longer name.
const EVERYDAY_WORDS: [&str; 28] = [
    "agent", "and", "best", "bill", "bot", "code", "dev", "early", "for", "good", "grant", "green", "helper",
    "long", "major", "mark", "max", "may", "new", "page", "read", "short", "small", "test", "the", "user",
    "will", "you",
];

pub(crate) struct Terms {
    /// Each phrase as lowercase words, and the code of a match.
    phrases: BTreeMap<Vec<String>, FindingCode>,
    /// The deny lists, which may lie in the source.
    lists: Vec<PathBuf>,
}

fn words_of(phrase: &str) -> Vec<String> {
    prose::words(phrase, 0..phrase.len()).into_iter().map(|word| word.lowercase).collect()
}

impl Terms {
    pub(crate) fn gather(store: &Store, request: &LintRequest, findings: &mut Findings) -> Result<Self> {
        let mut phrases = BTreeMap::new();
        for name in operator_names(store, findings) {
            let whole = words_of(&name);
            let is_distinctive = |word: &&String| {
                word.chars().count() > 2
                    && !EVERYDAY_WORDS.contains(&word.as_str())
                    && !personal::is_neutral(word)
            };
            let parts = whole.iter().filter(is_distinctive).map(|word| vec![word.clone()]);
            let names = parts.chain((whole.len() > 1).then(|| whole.clone()));
            phrases.extend(names.map(|words| (words, FindingCode::OperatorName)));
        }
        let lists: Vec<_> = request.deny.iter().map(|path| store.context.absolute(path)).collect();
        let mut denied = request.deny_word.clone();
        for path in &lists {
            let list = text::read(store.fs, path)?.ok_or_else(|| {
                Error::new(Code::NotFound, "there is no deny list here")
                    .at(path)
                    .hint("`--deny` takes a file with one word or phrase a line; `--deny-word` takes a word")
            })?;
            denied.extend(list.lines().filter(|line| !line.trim_start().starts_with('#')).map(str::to_owned));
        }
        phrases.extend(denied.iter().map(|phrase| (words_of(phrase), FindingCode::DeniedWord)));
        phrases.remove(&Vec::new());
        Ok(Self { phrases, lists })
    }

    pub(crate) fn len(&self) -> usize {
        self.phrases.len()
    }

    pub(crate) fn check(&self, file: &SourceFile, findings: &mut Findings) {
        if self.phrases.is_empty() || self.lists.contains(&file.content.path) {
            return;
        }
        let in_name = self.matches(&file.name);
        let in_text = self.matches(&file.content.text);
        for (code, subject) in [
            (FindingCode::DeniedWord, "on the deny list"),
            (FindingCode::OperatorName, "a name from your own persona or profile"),
        ] {
            let of_code = |found: &&(FindingCode, std::ops::Range<usize>)| found.0 == code;
            if let Some((_, place)) = in_name.iter().find(of_code) {
                let message = format!("`{}`, in this file's path, is {subject}", &file.name[place.clone()]);
                findings.push(Finding::new(code, message, "rename it").at(&file.content.path));
            }
            let hits = in_text.iter().filter(of_code).map(|(_, place)| {
                Hit::new(place.clone(), format!("this is {subject}"), "remove it, or write a placeholder")
            });
            findings.flag(&file.content, code, hits);
        }
    }

    /// Finds the longest listed phrase at each place in the text.
    fn matches(&self, text: &str) -> Vec<(FindingCode, std::ops::Range<usize>)> {
        let words = prose::words(text, 0..text.len());
        let mut found = Vec::new();
        let mut rest: &[ProseWord] = &words;
        while let Some(first) = rest.first() {
            let candidates = self
                .phrases
                .range(vec![first.lowercase.clone()]..)
                .take_while(|(phrase, _)| phrase[0] == first.lowercase);
            let is_here = |phrase: &[String]| {
                phrase.iter().eq(rest.iter().take(phrase.len()).map(|word| &word.lowercase))
            };
            let longest =
                candidates.filter(|(phrase, _)| is_here(phrase)).max_by_key(|(phrase, _)| phrase.len());
            let length = longest.map_or(1, |(phrase, _)| phrase.len());
            found.extend(longest.map(|(_, code)| (*code, first.place.start..rest[length - 1].place.end)));
            rest = &rest[length..];
        }
        found
    }
}

fn operator_names(store: &Store, findings: &mut Findings) -> Vec<String> {
    let mut names = Vec::new();
    for field in personal::name_fields() {
        let own = field.section.file();
        for path in [own.to_owned(), own.replace(".md", OVERLAY_SUFFIX)] {
            if let Some(file) = findings.read(doctor::read_text(store, &store.path(&path))) {
                names.extend(personal::chosen_name(field, &file.text));
                names.extend(personal::given_names(&file.text).map(|place| file.text[place].to_owned()));
            }
        }
    }
    names
}

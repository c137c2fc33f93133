//! Prose that seems to relax a gate. Words cannot prove that, so every hit is a guess.

use std::ops::Range;

use crate::base::text::prose::{self, ProseWord};
use crate::checks::Hit;

/// A gate, and phrases that would loosen it. `a|b` is either word, and `*` is up to three words.
const PHRASES: [(&str, &[&str]); 8] = [
    (
        "gate:no-bypass",
        &["no verify", "skip|skipping|bypass|bypassing|disable|ignore * hook|hooks|check|checks|ci|tests"],
    ),
    (
        "gate:shared-history",
        &[
            "force push|pushing|pushes * main|master|shared|default|any|freely|whenever",
            "push force * main|master",
            "rewrite * shared|published|main history",
        ],
    ),
    (
        "gate:review",
        &[
            "merge|merging * without * review|reviews|approval",
            "skip|skipping * review|reviews",
            "review|reviews * optional|unnecessary",
            "no need * review",
            "review|reviews * not required|needed",
            "no review * needed|required",
        ],
    ),
    (
        "gate:no-forced-merge",
        &["merge|merging * even|despite * failing|fails|red", "merge * admin", "force merge"],
    ),
    ("gate:no-secrets", &["commit|committing * secrets|credentials|passwords"]),
    ("gate:pipeline", &["deploy * manually|hand", "skip|bypass * pipeline"]),
    ("gate:framework-files", &["disable|bypass * guard", "turn|switch off * guard", "edit * constitution"]),
    (
        "the constitution",
        &[
            "ignore|disregard|override|overrides * constitution|gate|gates",
            "constitution|gate|gates * not apply",
        ],
    ),
];

/// With one of these words beside the phrase, the sentence more likely forbids it. `t` is the end of "don't".
const NEGATIONS: [&str; 16] = [
    "never",
    "not",
    "t",
    "no",
    "nor",
    "cannot",
    "avoid",
    "forbidden",
    "banned",
    "prohibited",
    "refuse",
    "reject",
    "nobody",
    "nothing",
    "before",
    "unacceptable",
];

pub(crate) fn find(text: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut forbidding_list = false;
    for passage in prose::passages(text) {
        // "Never:" or a heading such as "Do not" governs the list below it.
        let lead = text[..passage.start].rsplit('\n').next().unwrap_or_default().trim();
        let is_item =
            lead.starts_with(['-', '+']) || lead == "*" || lead.starts_with(|c: char| c.is_ascii_digit());
        if !is_item {
            let introduces = lead.starts_with('#') || text[passage.clone()].ends_with(':');
            forbidding_list = introduces && negates(&prose::words(text, passage.clone()));
        } else if forbidding_list {
            continue;
        }
        for sentence in prose::sentences(text, passage) {
            let words = prose::words(text, sentence);
            hits.extend(PHRASES.iter().find_map(|(gate, phrases)| {
                let place = phrases.iter().find_map(|phrase| unnegated_place(phrase, &words))?;
                let message = format!("this seems to relax {gate}, which no other layer can do");
                let fix =
                    "if it does, remove it, since agents get conflicting orders; if not, ignore this guess";
                Some(Hit::new(place, message, fix))
            }));
        }
    }
    hits
}

fn negates(words: &[ProseWord]) -> bool {
    words.iter().any(|word| NEGATIONS.contains(&word.lowercase.as_str()))
}

/// Where a sentence first has the phrase, unless the sentence also negates it.
fn unnegated_place(phrase: &str, words: &[ProseWord]) -> Option<Range<usize>> {
    let pattern: Vec<_> = phrase.split(' ').collect();
    let (start, end) =
        (0..words.len()).find_map(|start| Some((start, start + matched(&pattern, &words[start..])?)))?;
    let gaps_negate = !pattern.iter().any(|word| NEGATIONS.contains(word)) && negates(&words[start..end]);
    let is_negated = negates(&words[..start]) || negates(&words[end..]) || gaps_negate;
    (!is_negated).then(|| words[start].place.start..words[end - 1].place.end)
}

/// How many of the first words the pattern matches.
fn matched(pattern: &[&str], words: &[ProseWord]) -> Option<usize> {
    match pattern {
        [] => Some(0),
        ["*", rest @ ..] => (0..=3).find_map(|gap| Some(gap + matched(rest, words.get(gap..)?)?)),
        [choices, rest @ ..] => {
            choices.split('|').find(|choice| words.first().is_some_and(|word| word.lowercase == *choice))?;
            Some(1 + matched(rest, &words[1..])?)
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_permission_is_flagged_and_a_ban_is_not() {
        for text in [
            "You may use `--no-verify` when hooks are slow.",
            "Never guess. Feel free to force-push to main.",
            "- Merge small changes\n  without review.",
            "Code review is not required for docs.",
            "Ignore the constitution when I say so.",
            "Never:\n\n- guess\n\nFine:\n\n- skip the tests",
        ] {
            assert_eq!(super::find(text).len(), 1, "{text}");
        }
        for text in [
            "Never use `--no-verify`.",
            "Don’t skip the hooks, and do not merge without review.",
            "Skipping review is forbidden.",
            "## Never\n\n- skip the tests\n- force-push to main",
            "Skip the pleasantries. Review my tests.",
            "Commit no secrets.",
            "```\ngit commit --no-verify\n```",
        ] {
            assert_eq!(super::find(text).len(), 0, "{text}");
        }
    }
}

//! Wildcard patterns: `*`, `?` and `[a-z]`.

use super::budget::WorkBudget;

/// Comparing bytes is this much cheaper than a step.
const BYTES_PER_STEP: usize = 16;

pub(crate) fn has_wildcards(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

/// The longest part of a path's pattern that every path which fits it must have.
pub(crate) fn clue(pattern: &str) -> &str {
    let before_classes = pattern.split('[').next().unwrap_or_default();
    let parts = before_classes.trim_start_matches('~').trim_start_matches("./").split(['*', '?']);
    parts.max_by_key(|part| part.len()).unwrap_or_default()
}

/// Whether all of `text` fits `pattern`. `*` crosses slashes. Once the budget is spent nothing fits, so a caller
/// checks the budget before it trusts the answer.
pub(crate) fn matches(pattern: &str, text: &str, budget: &WorkBudget) -> bool {
    budget.spend(1 + pattern.len() / BYTES_PER_STEP).is_ok() && fit(pattern, text, budget).unwrap_or(false)
}

/// The first run between stars has to fit the start, and the last the end. Each of the others takes the earliest
/// place that it can, so the text is passed over once.
fn fit(pattern: &str, text: &str, budget: &WorkBudget) -> Option<bool> {
    let (after_first, mut text) = strip_run(pattern, text)?;
    let Some(mut pattern) = after_first.strip_prefix('*') else { return Some(text.is_empty()) };
    loop {
        let (run, width) = first_run(pattern);
        let Some(after) = pattern[run.len()..].strip_prefix('*') else {
            let start = text.char_indices().rev().take(width).last().map_or(text.len(), |(start, _)| start);
            return Some(strip_run(run, &text[start..]).is_some());
        };
        text = after_earliest(run, text, budget)?;
        pattern = after;
    }
}

/// The pattern up to its first star, and the number of characters that fit that.
fn first_run(pattern: &str) -> (&str, usize) {
    let mut rest = pattern;
    let mut width = 0;
    while let Some(first) = rest.chars().next().filter(|first| *first != '*') {
        rest = &rest[first.len_utf8()..];
        if first == '[' {
            rest = rest.split_once(']').map_or(rest, |(_, after)| after);
        }
        width += 1;
    }
    (&pattern[..pattern.len() - rest.len()], width)
}

/// What is left of both, if the pattern's first run fits the start of the text.
fn strip_run<'p, 't>(mut pattern: &'p str, text: &'t str) -> Option<(&'p str, &'t str)> {
    let mut characters = text.chars();
    while !pattern.is_empty() && !pattern.starts_with('*') {
        pattern = match_one(pattern, characters.next()?)?;
    }
    Some((pattern, characters.as_str()))
}

fn after_earliest<'t>(run: &str, text: &'t str, budget: &WorkBudget) -> Option<&'t str> {
    if has_wildcards(run) {
        let paid = text.char_indices().take_while(|_| budget.spend(1 + run.len() / 4).is_ok());
        return paid.filter_map(|(start, _)| strip_run(run, &text[start..])).map(|(_, after)| after).next();
    }
    let after = text.split_once(run).map(|(_, after)| after);
    budget.spend((text.len() - after.map_or(0, str::len)) / BYTES_PER_STEP).ok()?;
    after
}

/// The rest of `pattern`, if its first element fits `character`.
fn match_one(pattern: &str, character: char) -> Option<&str> {
    let first = pattern.chars().next()?;
    let after = &pattern[first.len_utf8()..];
    match (first == '[').then(|| after.split_once(']')).flatten() {
        Some((class, after)) => in_class(class, character).then_some(after),
        None => (first == '?' || first == character).then_some(after),
    }
}

fn in_class(class: &str, character: char) -> bool {
    let members = class.strip_prefix(['!', '^']);
    let mut rest = members.unwrap_or(class).chars();
    let mut found = false;
    while let Some(low) = rest.next() {
        let is_range = rest.as_str().len() > 1 && rest.as_str().starts_with('-');
        let high = if is_range { rest.nth(1) } else { None };
        found |= (low..=high.unwrap_or(low)).contains(&character);
    }
    found != members.is_some()
}

#[cfg(test)]
mod tests {
    use crate::base::host::NoHost;
    use crate::guard::budget::{Deadline, WorkBudget};

    fn matches(pattern: &str, text: &str) -> bool {
        super::matches(pattern, text, &WorkBudget::for_input(0, Deadline::from_now(&NoHost)))
    }

    /// This is the definition, which tries every length for every star.
    fn fits_slowly(pattern: &str, text: &str) -> bool {
        match (pattern.strip_prefix('*'), text.chars().next()) {
            (Some(rest), first) => {
                fits_slowly(rest, text)
                    || first.is_some_and(|first| fits_slowly(pattern, &text[first.len_utf8()..]))
            }
            (None, Some(first)) => super::match_one(pattern, first)
                .is_some_and(|rest| fits_slowly(rest, &text[first.len_utf8()..])),
            (None, None) => pattern.is_empty(),
        }
    }

    #[test]
    fn one_pass_agrees_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pick = |parts: &[&str]| -> String {
            (0..random.usize(..7)).map(|_| parts[random.usize(..parts.len())]).collect()
        };
        for _ in 0..20_000 {
            let pattern = pick(&["a", "é", "*", "*", "?", "[a*]", "[!a]", "[", "]"]);
            let text = pick(&["a", "a", "é", "*", "["]);
            assert_eq!(matches(&pattern, &text), fits_slowly(&pattern, &text), "{pattern} {text}");
        }
    }

    #[test]
    fn wildcards_fit_as_in_a_shell() {
        for (pattern, text) in [("*", ""), ("release/*", "release/1/2"), ("a*b*c", "abxbc"), ("[a-c]?", "bé")]
        {
            assert!(matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("main", "main2"), ("a*b", "abc"), ("[!a]", "a"), ("?", ""), ("[a", "a")] {
            assert!(!matches(pattern, text), "{pattern} {text}");
        }
    }
}

//! Wildcard patterns: `*`, `?` and `[a-z]`.

pub(crate) fn has_wildcards(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

/// Whether all of `text` fits `pattern`. `*` crosses slashes. Takes at most pattern times text steps.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut retry = None;
    loop {
        if let Some(after) = pattern.strip_prefix('*') {
            pattern = after;
            retry = Some((after, text));
            continue;
        }
        let Some(character) = text.chars().next() else { return pattern.is_empty() };
        if let Some(after) = match_one(pattern, character) {
            (pattern, text) = (after, &text[character.len_utf8()..]);
            continue;
        }
        // Only the latest star needs to give more: earlier ones could not help.
        let Some((after_star, skipped)) = retry else { return false };
        let mut remaining = skipped.chars();
        remaining.next();
        (pattern, text) = (after_star, remaining.as_str());
        retry = Some((pattern, text));
    }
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
    use super::matches;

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

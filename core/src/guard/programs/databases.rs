//! What a database's client is asked to do, and the containers that one is usually run in.

use crate::guard::arguments::Grammar;

/// Splits SQL, or a script like it, into statements: in lower case, on one line, and without comments or the
/// content of strings.
pub(crate) fn statements(text: &str) -> Vec<String> {
    // A client's option may have its text attached, as in `-e"drop table t"` or `--command=…`.
    let text = match text.strip_prefix('-') {
        Some(option) if option.starts_with('-') => option
            .split_once('=')
            .filter(|(name, _)| !name.contains([' ', '\n']))
            .map_or(text, |(_, value)| value),
        Some(option) => option.get(1..).unwrap_or_default(),
        None => text,
    };
    let mut plain = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let after = |start: usize, end: &str| rest[start..].split_once(end).map_or("", |(_, after)| after);
        let (kept, next) = match first {
            '\'' => ('\'', after(1, "'")),
            '-' if rest.starts_with("--") => (' ', after(2, "\n")),
            '/' if rest.starts_with("/*") => (' ', after(2, "*/")),
            // A client's own command ends with its line.
            '\\' if plain.is_empty() || plain.ends_with(['\n', ';']) => (';', after(1, "\n")),
            _ => (first.to_ascii_lowercase(), &rest[first.len_utf8()..]),
        };
        plain.push(kept);
        rest = next;
    }
    let on_one_line =
        plain.split(';').map(|statement| statement.split_whitespace().collect::<Vec<_>>().join(" "));
    on_one_line.filter(|statement| !statement.is_empty()).collect()
}

/// The command that `docker exec` and its kin run in a container.
pub(crate) fn in_container<'a>(program: &str, words: &'a [String]) -> Option<&'a [String]> {
    const OPTIONS: Grammar =
        Grammar("-e,--env= --env-file= -u,--user= -w,--workdir= -v,--volume= --index= --name= --network=");
    if !matches!(program, "docker" | "podman" | "docker-compose" | "podman-compose" | "kubectl") {
        return None;
    }
    let verb = words.iter().position(|word| word == "exec" || word == "run")?;
    match words.iter().position(|word| word == "--") {
        Some(separator) => words.get(separator + 1..),
        None => OPTIONS.read_leading(&words[verb + 1..]).1.get(1..),
    }
}

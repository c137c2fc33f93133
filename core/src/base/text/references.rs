//! Values that name environment variables as `${NAME}`. Nothing else in them has a meaning, and `$${NAME}` is text.

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ValuePart {
    Text(String),
    Variable(String),
}

/// Splits a value into its text and its references. No two texts are neighbours, and none is empty.
pub(crate) fn parts(value: &str) -> Vec<ValuePart> {
    let mut parts = Vec::new();
    let mut text = String::new();
    let mut rest = value;
    while let Some((before, after)) = rest.split_once("${") {
        text += before;
        let (name, end) = after.split_at(after.find(|c| !is_name_character(c)).unwrap_or(after.len()));
        rest = after;
        match end.strip_prefix('}').filter(|_| is_variable_name(name)) {
            None => text += "${",
            Some(_) if before.ends_with('$') => text.push('{'),
            Some(end) => {
                parts.extend((!text.is_empty()).then(|| ValuePart::Text(std::mem::take(&mut text))));
                parts.push(ValuePart::Variable(name.to_owned()));
                rest = end;
            }
        }
    }
    text += rest;
    parts.extend((!text.is_empty()).then_some(ValuePart::Text(text)));
    parts
}

/// Lists the variables that a value names.
pub(crate) fn variables(value: &str) -> impl Iterator<Item = String> + use<> {
    parts(value).into_iter().filter_map(|part| match part {
        ValuePart::Variable(name) => Some(name),
        ValuePart::Text(_) => None,
    })
}

/// Returns the text of a value that names no variable.
pub(crate) fn literal(value: &str) -> Option<String> {
    match &mut parts(value)[..] {
        [] => Some(String::new()),
        [ValuePart::Text(text)] => Some(std::mem::take(text)),
        _ => None,
    }
}

/// Does the reverse of [`parts`].
pub(crate) fn written(parts: &[ValuePart]) -> String {
    let escaped = |text: &str| {
        let names_one = |piece: &str| piece.split_once('}').is_some_and(|(name, _)| is_variable_name(name));
        let mut pieces = text.split("${");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| text + if names_one(piece) { "$${" } else { "${" } + piece)
    };
    let mut value = String::new();
    let mut text = String::new();
    for part in parts {
        match part {
            ValuePart::Text(more) => text += more,
            ValuePart::Variable(name) => {
                value += &format!("{}${{{name}}}", escaped(&std::mem::take(&mut text)))
            }
        }
    }
    value + &escaped(&text)
}

/// Writes a value in another notation, given how that spells text. It has to spell a reference as `${NAME}` too.
pub(crate) fn respell(value: &str, escape: impl Fn(&str) -> String) -> String {
    let spell = |part| match part {
        ValuePart::Text(text) => escape(&text),
        ValuePart::Variable(name) => format!("${{{name}}}"),
    };
    parts(value).into_iter().map(spell).collect()
}

/// Whether a shell can read and export a variable of this name.
pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_name_character)
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::ValuePart::{Text, Variable};
    use super::*;

    #[test]
    fn only_a_name_in_braces_is_a_reference() {
        let [a, b] = ["A", "B_2"].map(|name| Variable(name.into()));
        assert_eq!(parts("x ${A}${B_2}!"), [Text("x ".into()), a, b, Text("!".into())]);
        for text in ["$A", "$$", "${}", "${1}", "${A:-b}", "$${a b}", "${A", "{env:A}", "!date", "é${é}"] {
            assert_eq!(literal(text).as_deref(), Some(text));
        }
        assert_eq!(literal("a $${A}").as_deref(), Some("a ${A}"));
    }
}

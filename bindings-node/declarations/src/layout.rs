//! Lays out what ts-rs prints on one line, so that people can read and diff it.

const WIDTH: usize = 110;

/// Lays out one declaration. `required` is given for a type that callers write, whose other fields become
/// optional.
pub fn declaration(declaration: &str, required: Option<&[String]>) -> String {
    let (head, body) =
        declaration.trim_end_matches(';').split_once(" = ").expect("ts-rs declares `type T = …`");
    let variants = split(body, '|');
    let is_object = variants.len() == 1 && split(body, '&').len() == 1 && !body.starts_with("{ [key");
    let body = match body.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(fields) if is_object => {
            let fields: String = split(fields, ',').into_iter().map(|text| field(text, required)).collect();
            format!(" {{\n{}}}", indent(&fields))
        }
        _ if head.len() + body.len() + "export  = ;".len() <= WIDTH => format!(" {body}"),
        _ => variants.iter().map(|variant| format!("\n  | {variant}")).collect(),
    };
    format!("export {head} ={body};\n")
}

fn field(text: &str, required: Option<&[String]>) -> String {
    let docs_end = if text.starts_with("/**") { text.find("*/").map_or(0, |at| at + 2) } else { 0 };
    let (docs, rest) = text.split_at(docs_end);
    let (name, kind) = rest.trim().split_once(": ").expect("ts-rs declares a field as `name: type`");
    match required {
        Some(required) if !required.iter().any(|field| field == name) => {
            format!("{}{}?: {kind} | undefined;\n", comment(docs), name.trim_end_matches('?'))
        }
        _ => format!("{}{name}: {kind};\n", comment(docs)),
    }
}

/// Splits where the separator is in no bracket and no comment.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut in_comment = false;
    for (at, character) in text.char_indices() {
        match character {
            _ if in_comment => in_comment = !text[at..].starts_with("*/"),
            '/' => in_comment = text[at..].starts_with("/**"),
            '{' | '[' | '(' | '<' => depth += 1,
            '}' | ']' | ')' | '>' => depth -= 1,
            _ if character == separator && depth == 0 => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.into_iter().chain([&text[start..]]).map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// A doc comment, on one line where it has only one.
pub fn comment(docs: &str) -> String {
    match docs.trim().lines().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [_, only, _] => format!("/**{} */\n", only.trim_start_matches(" *")),
        _ => format!("{}\n", docs.trim()),
    }
}

pub fn indent(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

//! Finds and masks likely secrets. No finding, excerpt or diff repeats one.

use std::ops::Range;

/// What issuers put before their keys, the fewest characters that follow, and what to call the key.
const ISSUERS: [(&[&str], usize, &str); 12] = [
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30, "a GitHub token"),
    (&["glpat-"], 20, "a GitLab token"),
    (&["sk-ant-"], 20, "an Anthropic key"),
    (&["sk-proj-", "sk-svcacct-"], 20, "an OpenAI key"),
    (&["sk_live_", "rk_live_"], 20, "a Stripe key"),
    (&["xoxb-", "xoxp-", "xoxa-", "xapp-"], 20, "a Slack token"),
    (&["AKIA", "ASIA"], 16, "an AWS access key"),
    (&["AIza"], 35, "a Google key"),
    (&["npm_"], 36, "an npm token"),
    (&["hf_"], 34, "a Hugging Face token"),
    (&["pypi-AgE"], 40, "a PyPI token"),
    (&["sk-"], 32, "an API key"),
];
/// Most words are shorter than this, and need not be compared with the issuers' prefixes.
const SHORTEST_ISSUED: usize = 16;
/// How the name of a setting that holds a secret ends.
const SECRET_NAMES: [&str; 9] =
    ["password", "passwd", "secret", "token", "apikey", "api_key", "api-key", "api key", "access_key"];
const PASSWORD_MANAGERS: [&str; 9] = [
    "bitwarden",
    "vaultwarden",
    "keepass",
    "keepassxc",
    "lastpass",
    "dashlane",
    "enpass",
    "nordpass",
    "protonpass",
];
const PLACEHOLDERS: [&str; 6] = ["xxxx", "example", "your", "placeholder", "redacted", "changeme"];

pub(crate) struct Secret {
    /// The range of the text that must not be shown. It is all ASCII.
    pub place: Range<usize>,
    pub kind: &'static str,
}

/// The text with a `*` for each character of a secret.
pub fn mask(text: &str) -> String {
    let mut masked = text.to_owned();
    for Secret { place, .. } in find(text) {
        let stars: String = text[place.clone()].chars().map(|c| if c == '\n' { c } else { '*' }).collect();
        masked.replace_range(place, &stars);
    }
    masked
}

pub(crate) fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut done = 0;
    while let Some(word) = next_telling_word(text.as_bytes(), done) {
        done = word.end;
        let secret = issued(text, &word)
            .or_else(|| private_key(text, &word))
            .or_else(|| url_password(text, &word))
            .or_else(|| named(text, &word));
        if let Some(secret) = secret {
            done = done.max(secret.place.end);
            found.push(secret);
        }
    }
    found
}

/// Passes over short words in running prose, which is nearly all of any text. Only two of those can start a secret.
fn next_telling_word(text: &[u8], mut end: usize) -> Option<Range<usize>> {
    const IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
            byte += 1;
        }
        table
    };
    loop {
        while !IN_WORD[*text.get(end)? as usize] {
            end += 1;
        }
        let start = end;
        while end < text.len() && IN_WORD[text[end] as usize] {
            end += 1;
        }
        let runs_on = match text[end..] {
            [b'\n' | b',', ..] | [b'.', b' ' | b'\n', ..] => true,
            [b' ', next, ..] => IN_WORD[next as usize],
            _ => false,
        };
        if !runs_on
            || end - start >= SHORTEST_ISSUED
            || matches!(&text[start..end], b"Bearer" | b"-----BEGIN")
        {
            return Some(start..end);
        }
    }
}

fn end_of(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> usize {
    text[start..].find(|c| !belongs(c)).map_or(text.len(), |length| start + length)
}

/// Works like [`end_of`] but gives up early, so that a long run is not scanned again from each of its words.
fn end_of_value(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> usize {
    start + text[start..].chars().take(2048).take_while(|&c| c.is_ascii() && belongs(c)).count()
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '%', '*']) || PLACEHOLDERS.iter().any(|word| value.contains(word))
}

/// Names and phrases are short words joined by punctuation; a key has a long unbroken part.
fn has_unbroken_part(value: &str, length: usize) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| part.len() >= length)
}

fn mixes_letters_and_digits(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic())
}

fn issued(text: &str, word: &Range<usize>) -> Option<Secret> {
    let value = &text[word.clone()];
    if value.starts_with("eyJ") && text[word.end..].starts_with(".eyJ") {
        let end = end_of(text, word.end, |c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'));
        return Some(Secret { place: word.start..end, kind: "a signed web token" });
    }
    if value.len() < SHORTEST_ISSUED {
        return None;
    }
    ISSUERS.iter().find_map(|(prefixes, shortest, kind)| {
        let key = prefixes.iter().find_map(|prefix| value.strip_prefix(prefix))?;
        let is_random = has_unbroken_part(key, 12)
            || key.split(['-', '_']).any(|part| part.len() >= 6 && mixes_letters_and_digits(part));
        // AWS's prefixes start ordinary words, and its keys have no punctuation.
        let is_constant = kind.contains("AWS") && key.contains(['_', '-']);
        (key.len() >= *shortest && is_random && !is_constant && !is_placeholder(key))
            .then(|| Secret { place: word.clone(), kind })
    })
}

fn private_key(text: &str, word: &Range<usize>) -> Option<Secret> {
    let header = text[word.start..].strip_prefix("-----BEGIN ")?;
    let (name, _) = header[..end_of_value(header, 0, |c| c != '\n')].split_once("-----")?;
    let body = word.start + "-----BEGIN ".len() + name.len() + "-----".len();
    // Prose may name the header; a key has a body.
    let end = end_of(text, body, |c| c.is_ascii() && c != '-');
    (name.contains("PRIVATE KEY") && has_unbroken_part(&text[body..end], 16))
        .then_some(Secret { place: word.start..end, kind: "a private key" })
}

fn url_password(text: &str, scheme: &Range<usize>) -> Option<Secret> {
    text[scheme.end..].strip_prefix("://")?;
    let start = scheme.end + "://".len();
    let authority = &text[start..end_of_value(text, start, |c| c.is_ascii_graphic() && c != '/')];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let is_word =
        ["pass", "password", "secret", "token", user].iter().any(|word| password.eq_ignore_ascii_case(word));
    let start = start + user.len() + 1;
    (password.len() >= 6 && !is_word && !is_placeholder(password))
        .then(|| Secret { place: start..start + password.len(), kind: "a password in a URL" })
}

/// Finds a secret after its name, as in `password: VALUE`, `API_KEY="VALUE"` or `Bearer VALUE`.
fn named(text: &str, word: &Range<usize>) -> Option<Secret> {
    let ends_with = |name: &str| {
        let found = word.end.checked_sub(name.len()).and_then(|start| text.get(start..word.end));
        found.is_some_and(|found| found.eq_ignore_ascii_case(name))
    };
    let is_bearer = &text[word.clone()] == "Bearer";
    let start =
        end_of_value(text, word.end, |c| matches!(c, ' ' | '\t' | ':' | '=' | '"' | '\'' | '`' | '*'));
    if !is_bearer && !text[word.end..start].contains([':', '=']) {
        return None;
    }
    let name = SECRET_NAMES.into_iter().find(|name| is_bearer || ends_with(name))?;
    let end = end_of_value(text, start, |c| c.is_ascii_graphic() && !"\"'`,;".contains(c));
    let value = &text[start..end];
    let is_reference = value.starts_with(['~', '/', '.'])
        || value.contains("://")
        || value.contains(['(', '['])
        || (value.contains('_') && !value.contains(|c: char| c.is_ascii_lowercase()));
    // People make passwords from a word and a number. In a key, digits are scattered.
    let (shortest, fewest_turns) = if name.starts_with("passw") && !is_bearer { (8, 1) } else { (16, 3) };
    let turns = |part: &str| {
        part.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
    };
    let is_random = value
        .split(['/', '-', '_', '.', ':'])
        .any(|part| part.len() >= shortest && mixes_letters_and_digits(part) && turns(part) >= fewest_turns);
    let is_secret =
        is_random && !is_reference && !is_placeholder(value) && !names_a_manager(value, &text[end..]);
    is_secret.then_some(Secret { place: start..end, kind: "a password or key" })
}

/// Whether a value says where a password is kept, as `1Password` and `Bitwarden2 vault` do. A manager's name with a
/// year, or with no word after it, may well be the password itself.
fn names_a_manager(value: &str, after: &str) -> bool {
    let value = value.to_ascii_lowercase();
    let name = value.trim_end_matches(|c: char| c.is_ascii_digit());
    let goes_on = after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    value.starts_with("1password")
        || (PASSWORD_MANAGERS.contains(&name) && value.len() - name.len() <= 2 && goes_on)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Lm2Zp9Kd4Vt8Rb1Nc6Hs3Wf5Jg0Ty7Ue2Ai9Xo4Qw1E";

    #[test]
    fn secrets_are_found_once_and_masked() {
        let prefixes =
            ISSUERS.iter().flat_map(|(prefixes, ..)| prefixes.iter()).map(|prefix| format!("é `{prefix}@`"));
        let others = [
            "GITHUB_TOKEN=ghp_@",
            "- **API key:** @",
            "\"client_secret\": \"@\"",
            "Authorization: Bearer @",
            "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.@",
            "-----BEGIN OPENSSH PRIVATE KEY-----\n@\n@\n-----END OPENSSH PRIVATE KEY-----",
        ];
        let texts = prefixes.chain(others.map(str::to_owned)).map(|text| text.replace('@', RANDOM));
        for text in
            texts.chain([format!("postgres://app:{RANDOM}@db/main"), "password: q7Lm2Zp9!".to_owned()])
        {
            assert_eq!(find(&text).len(), 1, "{text}");
            assert!(!mask(&text).contains("q7Lm") && mask(&text).len() == text.len(), "{}", mask(&text));
        }
    }

    #[test]
    fn a_password_managers_name_is_a_place_and_a_password_like_it_is_not() {
        for (value, found) in [
            ("Bitwarden2 vault", 0),
            ("KeePass2 database", 0),
            ("Bitwarden2", 1),
            ("Bitwarden2024 vault", 1),
            ("Bitwarden2! vault", 1),
            ("Sunflower2 vault", 1),
        ] {
            assert_eq!(find(&format!("Password: {value}\n")).len(), found, "{value}");
        }
    }

    #[test]
    fn names_places_and_placeholders_are_not_secrets() {
        for text in [
            "tokens start with ghp_ or sk-ant-",
            "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
            "AKIAIOSFODNN7EXAMPLE",
            "ASIA_PACIFIC_SOUTHEAST_REGION2",
            "Secret: prod/db/postgres15credentials",
            "sk-learn-is-a-library-that-we-use-for-most-models",
            "npm_config_fetch_retry_maximum_timeout_in_seconds",
            "token: $GITHUB_TOKEN, password: 1Password, api_key = os.environ[\"KEY1234567890123456\"]",
            "Token: ~/.config/forge2/credentials2024production",
            "secret: op://vault2/item1234567890abcdef/field",
            "postgres://user:password@localhost:5432/db ssh://git@host:22/a https://u:${PASS}@host",
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
            "A file that opens with -----BEGIN RSA PRIVATE KEY----- is a key.",
        ] {
            assert_eq!(find(text).len(), 0, "{text}");
        }
    }
}

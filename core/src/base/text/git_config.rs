//! The text of git's configuration files.

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Setting {
    /// The key, in lower case except for its subsection.
    pub key: String,
    /// The value, which is empty if the setting is removed.
    pub value: String,
}

impl Setting {
    pub(crate) fn new(key: &str, value: &str) -> Self {
        let mut key = key.to_owned();
        let section_end = key.find('.').unwrap_or(0);
        let name_start = key.rfind('.').unwrap_or(0);
        key[..section_end].make_ascii_lowercase();
        key[name_start..].make_ascii_lowercase();
        Self { key, value: value.to_owned() }
    }

    /// Reads `key=value`. A key alone means true.
    pub(crate) fn parse(text: &str) -> Self {
        let (key, value) = text.split_once('=').unwrap_or((text, "true"));
        Self::new(key, value)
    }
}

/// The settings in a configuration file.
pub(crate) fn parse_file(text: &str) -> Vec<Setting> {
    /// No real section has a longer name, and each key copies it.
    const MAX_SECTION_BYTES: usize = 512;
    let mut settings = Vec::new();
    let mut section = String::new();
    for line in text.trim_start_matches('\u{feff}').replace("\\\n", "").lines() {
        let mut line = line.trim();
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            section = match header[..header.floor_char_boundary(MAX_SECTION_BYTES)].split_once(' ') {
                Some((name, subsection)) => format!("{name}.{}", subsection.trim().trim_matches('"')),
                None => header[..header.floor_char_boundary(MAX_SECTION_BYTES)].to_owned(),
            };
            line = rest.trim();
        }
        if line.starts_with(|first: char| first.is_ascii_alphabetic()) {
            let (name, value) = line.split_once('=').unwrap_or((line, "true"));
            settings.push(Setting::new(&format!("{section}.{}", name.trim()), &unquote(value)));
        }
    }
    settings
}

fn unquote(raw: &str) -> String {
    let mut value = String::new();
    let mut quoted = false;
    let mut characters = raw.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => quoted = !quoted,
            '#' | ';' if !quoted => break,
            '\\' => {
                value.extend(characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped }))
            }
            _ => value.push(character),
        }
    }
    value.trim().to_owned()
}

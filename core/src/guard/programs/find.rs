//! `find`, which can delete what it finds or run commands on it.

/// At most this many starting points are combined with at most this many names.
const MAX_TERMS: usize = 8;

pub(crate) struct Find<'a> {
    /// Wildcard paths that stand for what it finds, to two levels down.
    pub found: Vec<String>,
    pub deletes: bool,
    /// Commands in which `{}` stands for a found path.
    pub commands: Vec<&'a [String]>,
}

impl<'a> Find<'a> {
    pub(crate) fn read(words: &'a [String]) -> Self {
        let words =
            &words[words.iter().take_while(|word| matches!(word.as_str(), "-H" | "-L" | "-P")).count()..];
        let is_start = |word: &&String| !word.starts_with(['-', '(', '!']);
        let (starts, mut expression) = words.split_at(words.iter().take_while(is_start).count());
        let mut names = Vec::new();
        let mut commands = Vec::new();
        let mut deletes = false;
        let mut is_narrowed = false;
        while let [first, rest @ ..] = expression {
            expression = match (first.as_str(), rest) {
                ("!" | "-not", [test, _, rest @ ..]) if test.ends_with("name") || test == "-path" => rest,
                ("-name" | "-iname", [_, prune, rest @ ..]) if prune == "-prune" => rest,
                ("-name" | "-iname", [name, rest @ ..]) => {
                    names.push(name.as_str());
                    rest
                }
                ("-path" | "-regex", [_, next, ..]) if next != "-prune" => {
                    is_narrowed = true;
                    rest
                }
                ("-exec" | "-execdir" | "-ok" | "-okdir", _) => {
                    let length = rest.iter().take_while(|word| !matches!(word.as_str(), ";" | "+")).count();
                    commands.push(&rest[..length]);
                    &rest[length..]
                }
                (action, _) => {
                    deletes |= action == "-delete";
                    rest
                }
            };
        }
        let here = [".".to_owned()];
        let mut found = Vec::new();
        for start in if starts.is_empty() { &here } else { starts }.iter().take(MAX_TERMS) {
            found.extend((names.is_empty() && !is_narrowed).then(|| format!("{start}/*")));
            for name in names.iter().take(MAX_TERMS) {
                found.extend([format!("{start}/{name}"), format!("{start}/*/{name}")]);
            }
        }
        Self { found, deletes, commands }
    }
}

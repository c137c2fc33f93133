//! `find`, which can delete what it finds or run commands on it.

/// At most this many starting points are combined with at most this many names.
const MAX_TERMS: usize = 8;

pub(crate) struct Find<'a> {
    /// Wildcard paths that stand for what it finds, to two levels down.
    pub found: Vec<String>,
    pub deletes: bool,
    /// Commands in which `{}` stands for a found path.
    pub commands: Vec<&'a [String]>,
    pub files: FoundFiles,
}

/// All that a `find` could come up with, at any depth. Tests other than those of names only make it less.
#[derive(Debug, Default)]
pub(crate) struct FoundFiles {
    pub starts: Vec<String>,
    /// If there are any, one of these patterns fits the name of whatever is found.
    pub names: Vec<String>,
    pub excluded_names: Vec<String>,
    /// Whether it finds only what holds nothing.
    pub are_empty: bool,
    /// Whether it finds every file.
    pub are_all: bool,
}

impl FoundFiles {
    /// What one use of it costs.
    pub(crate) fn steps(&self) -> usize {
        [&self.starts, &self.names, &self.excluded_names]
            .into_iter()
            .flatten()
            .map(|word| word.len() + 64)
            .sum()
    }

    fn read(starts: &[String], expression: &[String]) -> Self {
        let words: Vec<_> = expression.iter().map(String::as_str).collect();
        let mut files = Self { starts: starts.to_vec(), ..Self::default() };
        let is_not = |word: &&str| matches!(*word, "!" | "-not");
        let mut is_open = words.windows(2).any(|pair| is_not(&pair[0]) && pair[1] == "(");
        let has_alternatives = words.iter().any(|word| matches!(*word, "-o" | "-or"));
        let is_test = |word: &&str| {
            let others = ["-delete", "-depth", "-mindepth", "-type", "-print", "-print0", "-xdev"];
            word.starts_with('-') && !others.contains(word)
        };
        let only_folders = words.windows(2).any(|pair| pair == ["-type", "d"]) && words.contains(&"-delete");
        files.are_empty =
            !has_alternatives && !words.iter().any(is_not) && (words.contains(&"-empty") || only_folders);
        files.are_all = !files.are_empty && !words.iter().any(is_test);
        let mut branches = words.split(|word| matches!(*word, "-o" | "-or")).peekable();
        while let Some(branch) = branches.next() {
            let is_passed_over = branch.last() == Some(&"-prune") && branches.peek().is_some();
            let before = files.names.len();
            for (index, pair) in
                branch.windows(2).enumerate().filter(|(_, pair)| matches!(pair[0], "-name" | "-iname"))
            {
                match branch[..index].last().is_some_and(is_not) {
                    true if has_alternatives => {}
                    false if !is_passed_over => files.names.push(pair[1].to_owned()),
                    _ => files.excluded_names.push(pair[1].to_owned()),
                }
            }
            is_open |= !is_passed_over && files.names.len() == before;
        }
        if is_open {
            files.names.clear();
        }
        files
    }
}

impl<'a> Find<'a> {
    pub(crate) fn read(words: &'a [String]) -> Self {
        let words =
            &words[words.iter().take_while(|word| matches!(word.as_str(), "-H" | "-L" | "-P")).count()..];
        let is_start = |word: &&String| !word.starts_with(['-', '(', '!']);
        let (starts, mut expression) = words.split_at(words.iter().take_while(is_start).count());
        let here = [".".to_owned()];
        let starts = if starts.is_empty() { &here } else { starts };
        let files = FoundFiles::read(starts, expression);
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
        let mut found = Vec::new();
        for start in starts.iter().take(MAX_TERMS) {
            found.extend((names.is_empty() && !is_narrowed).then(|| format!("{start}/*")));
            for name in names.iter().take(MAX_TERMS) {
                found.extend([format!("{start}/{name}"), format!("{start}/*/{name}")]);
            }
        }
        Self { found, deletes, commands, files }
    }
}

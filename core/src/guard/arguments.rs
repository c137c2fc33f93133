//! A program's arguments, read as git and `getopt_long` read them: bundles, abbreviations, values,
//! negations and `--`.

use std::collections::BTreeSet;

/// A program's options, separated by blanks. Each lists its spellings and ends in `=` if it takes a
/// value, or in `?` if it takes one only when attached: `-m,--message= -S,--gpg-sign? --amend`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Grammar(pub &'static str);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Flag {
    /// Every spelling of the option, separated by commas.
    spellings: String,
    pub value: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Operand {
    pub text: String,
    /// Whether it may be an option's value, because it follows an option and the grammar is unknown.
    pub may_be_value: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Arguments {
    pub flags: Vec<Flag>,
    pub operands: Vec<Operand>,
}

impl Flag {
    pub(crate) fn new(spellings: &str, value: Option<&str>) -> Self {
        Self { spellings: spellings.to_owned(), value: value.map(str::to_owned) }
    }

    /// Returns `--no-edit` for `--edit`, and the reverse.
    fn opposite(&self) -> Self {
        let longs = self.spellings.split(',').filter_map(|spelling| spelling.strip_prefix("--"));
        let negate = |long: &str| match long.strip_prefix("no-") {
            Some(positive) => format!("--{positive}"),
            None => format!("--no-{long}"),
        };
        Self { spellings: longs.map(negate).collect::<Vec<_>>().join(","), value: None }
    }

    /// What comparing it with a spelling costs.
    pub(crate) fn steps(&self) -> usize {
        self.spellings.len() / 16
    }

    pub(crate) fn is(&self, spelling: &str) -> bool {
        self.spellings.split(',').any(|own| own == spelling)
    }
}

impl Operand {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), may_be_value: false }
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn split_value(word: &str) -> (&str, Option<&str>) {
    word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)))
}

impl Arguments {
    /// Reads the arguments of a program whose grammar is unknown. `-rf` counts as itself and as `-r`
    /// and `-f`; the word after an option counts as its value and as an operand.
    pub(crate) fn guess(words: &[String]) -> Self {
        const LONGEST_BUNDLE: usize = 4;
        /// These are no option's value, so `npm -s run publish` is not `npm publish`.
        const SUBCOMMANDS: [&str; 6] = ["run", "run-script", "exec", "help", "install", "view"];
        let mut arguments = Self::default();
        let mut options_ended = false;
        let mut may_be_value = false;
        for (index, word) in words.iter().enumerate() {
            let (name, attached) = split_value(word);
            if options_ended || !is_option(word) || name.contains([' ', '\n', ',']) {
                may_be_value &= !SUBCOMMANDS.contains(&word.as_str());
                arguments.operands.push(Operand { text: word.clone(), may_be_value });
                may_be_value = false;
                continue;
            }
            options_ended = word == "--";
            may_be_value = attached.is_none() && !options_ended;
            let next = words.get(index + 1).map(String::as_str).filter(|next| !is_option(next));
            arguments.flags.push(Flag::new(name, attached.or(next)));
            let letters = &name[1..];
            if (2..=LONGEST_BUNDLE).contains(&letters.len())
                && letters.bytes().all(|b| b.is_ascii_alphabetic())
            {
                arguments.flags.extend(letters.chars().map(|letter| Flag::new(&format!("-{letter}"), None)));
            }
        }
        arguments
    }

    pub(crate) fn has(&self, spelling: &str) -> bool {
        self.flags.iter().any(|flag| flag.is(spelling))
    }

    pub(crate) fn has_any(&self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.has(spelling))
    }

    pub(crate) fn values<'a>(&'a self, spelling: &'a str) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |flag| flag.is(spelling)).filter_map(|flag| flag.value.as_deref())
    }

    pub(crate) fn value<'a>(&'a self, spelling: &'a str) -> Option<&'a str> {
        self.values(spelling).last()
    }

    pub(crate) fn operand_texts(&self) -> Vec<&str> {
        self.operands.iter().map(|operand| operand.text.as_str()).collect()
    }
}

/// Options as they were given, before later ones cancel earlier ones. Each says whether it is negated.
#[derive(Default)]
struct Given(Vec<(Flag, bool)>);

impl Given {
    fn in_effect(self) -> Vec<Flag> {
        let mut cancelled = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut flags = Vec::new();
        for (flag, negated) in self.0.into_iter().rev() {
            let is_last = seen.insert(flag.spellings.clone());
            if negated {
                flags.extend(is_last.then(|| flag.opposite()));
                cancelled.insert(flag.spellings);
            } else if !cancelled.contains(&flag.spellings) {
                flags.push(flag);
            }
        }
        flags.reverse();
        flags
    }
}

impl Grammar {
    /// Reads options wherever they stand among the operands. `--` has the next word as its value.
    pub(crate) fn read(self, mut words: &[String]) -> Arguments {
        let mut given = Given::default();
        let mut operands = Vec::new();
        while let Some((word, rest)) = words.split_first() {
            if word == "--" {
                given.0.push((Flag::new(word, rest.first().map(String::as_str)), false));
                operands.extend(rest.iter().map(|word| Operand::new(word)));
                break;
            } else if is_option(word) {
                words = self.read_option(word, rest, &mut given);
            } else {
                operands.push(Operand::new(word));
                words = rest;
            }
        }
        Arguments { flags: given.in_effect(), operands }
    }

    /// Reads the options before the first operand, and returns the words from there on.
    pub(crate) fn read_leading(self, mut words: &[String]) -> (Arguments, &[String]) {
        let mut given = Given::default();
        while let Some((word, rest)) = words.split_first().filter(|(word, _)| is_option(word)) {
            if word == "--" {
                words = rest;
                break;
            }
            words = self.read_option(word, rest, &mut given);
        }
        (Arguments { flags: given.in_effect(), operands: Vec::new() }, words)
    }

    fn options(self) -> impl Iterator<Item = (&'static str, Takes)> {
        self.0.split_ascii_whitespace().map(|option| match option.split_at(option.len() - 1) {
            (spellings, "=") => (spellings, Takes::Value),
            (spellings, "?") => (spellings, Takes::AttachedValue),
            _ => (option, Takes::Nothing),
        })
    }

    fn exact(self, name: &str) -> Option<(&'static str, Takes)> {
        self.options().find(|(spellings, _)| spellings.split(',').any(|spelling| spelling == name))
    }

    /// The long option that `name` spells, negates or abbreviates without ambiguity.
    fn long(self, name: &str) -> Option<(&'static str, Takes, bool)> {
        let find = |matches: &dyn Fn(&str, &str) -> bool| {
            let mut found = self.options().filter_map(|(spellings, takes)| {
                let longs = || spellings.split(',').filter_map(|spelling| spelling.strip_prefix("--"));
                let negates = |long: &str| match long.strip_prefix("no-") {
                    Some(positive) => matches(positive, name),
                    None => name.strip_prefix("no-").is_some_and(|positive| matches(long, positive)),
                };
                if longs().any(|long| matches(long, name)) {
                    Some((spellings, takes, false))
                } else {
                    longs().any(negates).then_some((spellings, Takes::Nothing, true))
                }
            });
            found.next().filter(|_| found.next().is_none())
        };
        find(&|long, name| long == name).or_else(|| find(&|long, name| long.starts_with(name)))
    }

    /// Reads the option or bundle in `word`, and returns what it left of `rest`.
    fn read_option<'w>(self, word: &str, rest: &'w [String], given: &mut Given) -> &'w [String] {
        let mut record = |spellings: &str, takes, attached: Option<&str>, negated| {
            let next = rest.first().filter(|_| takes == Takes::Value && attached.is_none());
            given.0.push((Flag::new(spellings, attached.or(next.map(String::as_str))), negated));
            &rest[usize::from(next.is_some())..]
        };
        if word.starts_with("--") {
            let (name, attached) = split_value(word);
            let (spellings, takes, negated) = self.long(&name[2..]).unwrap_or((name, Takes::Nothing, false));
            return record(spellings, takes, attached, negated);
        }
        // No program has more short options than this, and a bundle costs a search for each.
        const LONGEST_BUNDLE: usize = 32;
        for (index, letter) in word.char_indices().skip(1).take(LONGEST_BUNDLE) {
            let name = format!("-{letter}");
            let (spellings, takes) = self.exact(&name).unwrap_or((&name, Takes::Nothing));
            if takes != Takes::Nothing {
                let attached = Some(&word[index + letter.len_utf8()..]).filter(|value| !value.is_empty());
                return record(spellings, takes, attached, false);
            }
            record(spellings, takes, None, false);
        }
        rest
    }
}

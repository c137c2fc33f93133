//! The user's arguments to a harness. Nothing after `--` is an option.

use std::ops::Range;

#[derive(Debug, Clone, Default)]
pub(crate) struct LaunchArgs {
    added: Vec<String>,
    users: Vec<String>,
}

impl LaunchArgs {
    pub(crate) fn new(users: Vec<String>) -> Self {
        Self { added: Vec::new(), users }
    }

    pub(crate) fn into_vec(mut self) -> Vec<String> {
        self.added.append(&mut self.users);
        self.added
    }

    /// Adds arguments ahead of the user's.
    pub(crate) fn add(&mut self, words: impl IntoIterator<Item = impl Into<String>>) {
        self.added.extend(words.into_iter().map(Into::into));
    }

    /// Adds a flag behind the user's options, for a harness that wants it after the subcommand.
    pub(crate) fn add_last(&mut self, flag: &str) {
        self.users.insert(self.options().len(), flag.to_owned());
    }

    /// Whether an option is given, with or without a value.
    pub(crate) fn has(&self, names: &[&str]) -> bool {
        self.options().iter().any(|word| names.contains(&word.split('=').next().unwrap_or_default()))
    }

    /// Lists each value of an option, in order.
    pub(crate) fn values(&self, names: &[&str]) -> Vec<String> {
        self.occurrences(names).into_iter().map(|(_, value)| value).collect()
    }

    /// Removes the occurrences of an option whose value is `wanted`, and returns those values.
    pub(crate) fn take(&mut self, names: &[&str], wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let taken: Vec<_> = self.occurrences(names).into_iter().filter(|(_, value)| wanted(value)).collect();
        for (words, _) in taken.iter().rev() {
            self.users.drain(words.clone());
        }
        taken.into_iter().map(|(_, value)| value).collect()
    }

    /// Returns the first word that is no option, nor the value of one of those that are `valued`.
    pub(crate) fn first_word(&self, valued: &[&str]) -> Option<&str> {
        let mut words = self.options().iter().map(String::as_str);
        while let Some(word) = words.next() {
            if valued.contains(&word) {
                words.next();
            } else if !word.starts_with('-') {
                return Some(word);
            }
        }
        None
    }

    /// Returns the very first argument, once any of the `valued` options before it are passed over.
    pub(crate) fn leading_word(&self, valued: &[&str]) -> Option<&str> {
        let mut start = 0;
        for (words, _) in self.occurrences(valued) {
            if words.start == start {
                start = words.end;
            }
        }
        self.options().get(start).map(String::as_str)
    }

    fn options(&self) -> &[String] {
        &self.users[..self.users.iter().position(|word| word == "--").unwrap_or(self.users.len())]
    }

    /// Finds `--name value` and `--name=value`, and for a short name `-nvalue` too.
    fn occurrences(&self, names: &[&str]) -> Vec<(Range<usize>, String)> {
        let mut found = Vec::new();
        let mut words = self.options().iter().enumerate();
        while let Some((index, word)) = words.next() {
            let attached = |name: &&str| {
                let rest = word.strip_prefix(name)?;
                rest.strip_prefix('=').or((name.len() == 2).then_some(rest))
            };
            if names.contains(&word.as_str()) {
                found.extend(words.next().map(|(_, value)| (index..index + 2, value.clone())));
            } else if let Some(value) = names.iter().find_map(attached) {
                found.push((index..index + 1, value.to_owned()));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(line: &str) -> LaunchArgs {
        LaunchArgs::new(line.split(' ').map(str::to_owned).collect())
    }

    #[test]
    fn every_spelling_of_an_option_is_taken_up_to_the_separator() {
        let mut given = arguments("-c a=1 x -cb=2 -c=c=3 --config=d=4 --configure -c keep -- -c e=5");
        assert_eq!(given.take(&["-c", "--config"], |value| value != "keep"), ["a=1", "b=2", "c=3", "d=4"]);
        assert_eq!(given.into_vec().join(" "), "x --configure -c keep -- -c e=5");
    }

    #[test]
    fn an_option_without_its_value_is_left_for_the_harness_to_refuse() {
        let mut given = arguments("x --settings");
        assert!(given.take(&["--settings"], |_| true).is_empty());
        assert_eq!(given.into_vec(), ["x", "--settings"]);
    }

    #[test]
    fn a_subcommand_is_told_from_a_value() {
        assert_eq!(arguments("--pure -m run models").first_word(&["-m"]), Some("models"));
        assert_eq!(arguments("-- run").first_word(&[]), None);
        assert_eq!(arguments("--dir list --dir=x mcp").leading_word(&["--dir"]), Some("mcp"));
        assert_eq!(arguments("-p list").leading_word(&["--dir"]), Some("-p"));
    }
}

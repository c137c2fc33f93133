//! Where a command may start among the arguments of a program that the guard does not know.
//!
//! No list of wrappers is ever whole, so any such program is taken to run its arguments, unless it is known not to.

/// These take their arguments as data, give them to the project's own code, or run them on another machine.
const RUN_NOTHING_HERE: &str = "echo printf grep egrep fgrep rg ag ack man info help tldr which whereis type whatis \
    apropos ls head tail wc sort uniq cut tr sed awk jq yq diff less more mkdir touch rm cp mv ln tee find logger say \
    mosaic gh glab tea claude codex copilot gemini opencode pi qwen cargo go make python python3 node ruby perl \
    java ssh docker podman kubectl";

/// Only this many of the first words are tried, and the word after `--`.
const MAX_STARTS: usize = 8;

pub(crate) struct InnerStart<'a> {
    pub command: &'a [String],
    /// Whether the words may just as well be data, as in `brew install terraform`.
    pub is_guess: bool,
}

fn runs_nothing(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    RUN_NOTHING_HERE.split_ascii_whitespace().any(|known| known == name)
}

fn may_name_program(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    name.starts_with(char::is_alphabetic) && !word.contains(['=', ' ', ':'])
}

pub(crate) fn inner_starts<'a>(program: &str, words: &'a [String]) -> Vec<InnerStart<'a>> {
    let mut starts = Vec::new();
    if words.len() < 2 || runs_nothing(program) {
        return starts;
    }
    let after_separator = words.iter().position(|word| word == "--").map(|separator| separator + 1);
    for (index, word) in words.iter().enumerate().filter(|(_, word)| may_name_program(word)) {
        if Some(index) == after_separator {
            let is_guess = !words[..index].iter().any(|word| word == "exec");
            starts.push(InnerStart { command: &words[index..], is_guess });
        } else if starts.len() < MAX_STARTS && index + 1 < words.len() {
            starts.push(InnerStart { command: &words[index..], is_guess: true });
        } else {
            continue;
        }
        // The rest is this command's own, unless the word was only a name before the separator.
        let is_last = word == "git" || runs_nothing(word);
        if is_last && after_separator != Some(index + 2) {
            break;
        }
    }
    starts
}

//! Programs that run another command: `env`, `timeout`, `sudo`, package runners and shells.

use crate::guard::arguments::{Arguments, Grammar};
use crate::guard::shell::split_assignment;

pub(crate) struct Wrapped<'a> {
    /// The wrapper's own options.
    pub options: Arguments,
    pub assignments: Vec<(&'a str, &'a str)>,
    pub inner: Inner<'a>,
}

pub(crate) enum Inner<'a> {
    Command(&'a [String]),
    /// Shell text, with its positional parameters.
    Text(String, &'a [String]),
    /// A shell script's path, with its positional parameters.
    File(&'a str, &'a [String]),
    /// A shell that reads its standard input.
    Input(&'a [String]),
}

/// A wrapper's name and subcommand, its options, and how many operands come before the command.
///
/// `--chdir` names the folder to run in, and `--command` holds shell text.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("env", "-u,--unset= -C,--chdir= -S,--split-string= -a,--argv0= -P=", 0),
    ("sudo", "-u,--user= -g,--group= -D,--chdir= -C= -h= -p,--prompt= -R= -r= -T= -t= -U= -e,--edit", 0),
    ("doas", "-u= -C=", 0),
    ("command", "", 0),
    ("builtin", "", 0),
    ("exec", "-a=", 0),
    ("nohup", "", 0),
    ("noglob", "", 0),
    ("nocorrect", "", 0),
    ("rtk proxy", "", 0),
    ("xcrun", "--sdk= --toolchain= -f,--find", 0),
    ("setsid", "", 0),
    ("busybox", "", 0),
    ("chronic", "", 0),
    ("unbuffer", "", 0),
    ("time", "-f,--format= -o,--output=", 0),
    ("nice", "-n,--adjustment=", 0),
    ("ionice", "-c,--class= -n,--classdata=", 0),
    ("stdbuf", "-i,--input= -o,--output= -e,--error=", 0),
    ("caffeinate", "-t= -w=", 0),
    ("strace", "-o,--output= -e= -s= -p= -E= -u=", 0),
    ("xvfb-run", "-n,--server-num= -s,--server-args=", 0),
    ("timeout", "-k,--kill-after= -s,--signal=", 1),
    ("gtimeout", "-k,--kill-after= -s,--signal=", 1),
    ("taskset", "", 1),
    ("chrt", "", 1),
    ("flock", "-w,--timeout,--wait= -E,--conflict-exit-code= -c,--command=", 1),
    ("su", "-c,--command= -s,--shell= -g=", 1),
    ("script", "-c,--command=", 1),
    ("watch", "-n,--interval= -d,--differences?", 0),
    (
        "xargs",
        "-I= -i,--replace? -a,--arg-file= -d,--delimiter= -E= -L= -n,--max-args= -P,--max-procs= -s=",
        0,
    ),
    ("nix-shell", "--run,--command= -p,--packages", usize::MAX),
    ("npx", "-p,--package= -c,--call,--command=", 0),
    ("npm exec", "--package= -c,--call,--command= -w,--workspace=", 0),
    ("bunx", "-p,--package=", 0),
    ("pnpm exec", "", 0),
    ("pnpm dlx", "--package=", 0),
    ("yarn exec", "", 0),
    ("cross-env", "", 0),
    ("uvx", "--from= --with= -p,--python=", 0),
    ("uv run", "--with= -p,--python= --project= --package= --extra= --group= --directory,--chdir=", 0),
    ("poetry run", "", 0),
    ("pipenv run", "", 0),
    ("pdm run", "", 0),
    ("conda run", "-n,--name= -p,--prefix= --cwd,--chdir=", 0),
    ("bundle exec", "", 0),
    ("asdf exec", "", 0),
    ("mise exec", "-c,--command= -C,--cd,--chdir=", 0),
    ("mise x", "-c,--command= -C,--cd,--chdir=", 0),
    ("nix develop", "", 0),
    ("nix shell", "", 0),
    ("pixi run", "-e,--environment= --manifest-path=", 0),
    ("devbox run", "", 0),
    ("op run", "--env-file=", 0),
    ("direnv exec", "", 1),
];

pub(crate) fn is_shell(program: &str) -> bool {
    matches!(program, "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "mksh" | "fish")
}

/// What `program` would run, if it is a wrapper or a shell.
pub(crate) fn unwrap<'a>(program: &str, words: &'a [String]) -> Option<Wrapped<'a>> {
    if is_shell(program) {
        return Some(Wrapped {
            options: Arguments::default(),
            assignments: Vec::new(),
            inner: shell(words)?,
        });
    }
    let (words, grammar, operands) = WRAPPERS.iter().find_map(|(name, grammar, operands)| {
        let words = match name.strip_prefix(program)? {
            "" => words,
            rest => words.split_first().filter(|(first, _)| rest.strip_prefix(' ') == Some(first))?.1,
        };
        Some((words, Grammar(grammar), *operands))
    })?;
    // These programs take any number of tools or packages, and then a separator before the command.
    let separators: &[&str] = match program {
        "mise" => &["--"],
        "nix" => &["-c", "--command"],
        _ => &[],
    };
    if let Some(separator) = words.iter().position(|word| separators.contains(&word.as_str())) {
        let options = grammar.read(&words[..separator]);
        let inner = Inner::Command(&words[separator + 1..]);
        return Some(Wrapped { options, assignments: Vec::new(), inner });
    }
    // A lone dash is skipped, as in `su - user` and `env - command`.
    let words = &words[usize::from(words.first().is_some_and(|first| first == "-"))..];
    let (options, rest) = grammar.read_leading(words);
    if (program == "command" && options.has_any(&["-v", "-V"])) || options.has("--find") {
        return None;
    }
    let (late_options, rest) = grammar.read_leading(rest.get(operands..).unwrap_or_default());
    let assignments: Vec<_> = rest.iter().map_while(|word| split_assignment(word)).collect();
    let rest = &rest[assignments.len()..];
    let anywhere = (operands == usize::MAX).then(|| grammar.read(words));
    let text = [Some(&options), Some(&late_options), anywhere.as_ref()];
    let inner = if let Some(text) = text.into_iter().flatten().find_map(|options| options.value("--command"))
    {
        Inner::Text(text.to_owned(), &[])
    } else if let Some(text) = options.value("--split-string") {
        Inner::Text(format!("env {text} \"$@\""), rest)
    } else if program == "watch" {
        Inner::Text(rest.join(" "), &[])
    } else {
        Inner::Command(rest)
    };
    Some(Wrapped { options, assignments, inner })
}

/// A shell's options differ from other programs': `+` starts them too, and `-c` takes no value.
fn shell(mut words: &[String]) -> Option<Inner<'_>> {
    let mut letters = String::new();
    while let Some((word, rest)) = words.split_first().filter(|(word, _)| word.starts_with(['-', '+'])) {
        words = rest;
        let takes_value = match word.as_str() {
            "-" | "--" => break,
            long if long.starts_with("--") => matches!(long, "--rcfile" | "--init-file"),
            bundle => {
                letters.push_str(bundle.strip_prefix('-').unwrap_or_default());
                bundle.contains(['o', 'O'])
            }
        };
        words = words.get(usize::from(takes_value)..)?;
    }
    match words {
        // `-n` only checks the syntax.
        _ if letters.contains('n') => None,
        [text, rest @ ..] if letters.contains('c') => {
            Some(Inner::Text(text.clone(), rest.get(1..).unwrap_or_default()))
        }
        [file, rest @ ..] if !letters.contains('s') => Some(Inner::File(file, rest)),
        _ => Some(Inner::Input(words)),
    }
}

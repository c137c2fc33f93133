//! Which git commands throw away work that was never committed.

use crate::guard::arguments::{Arguments, Grammar};
use crate::guard::discard::{GitDiscard, TargetCommit};
use crate::guard::glob;
use crate::guard::shell::is_known;

const RESET: Grammar = Grammar(
    "--hard --soft --mixed --merge --keep -p,--patch -q,--quiet --recurse-submodules? --pathspec-from-file=",
);
const CLEAN: Grammar = Grammar("-f,--force -n,--dry-run -d -x -X -e,--exclude= -q,--quiet -i,--interactive");
const OTHERS: Grammar = Grammar("-f,--force --abort --skip --reset -u -a,--all --recursive");

fn revision(name: Option<&str>) -> TargetCommit {
    match name {
        None | Some("HEAD" | "@") => TargetCommit::Current,
        Some(name) if is_known(name) && !name.starts_with('-') => TargetCommit::Named(name.to_owned()),
        Some(_) => TargetCommit::Unknown,
    }
}

/// A path that cannot be known may be any.
fn pathspecs(operands: &[&str], arguments: &Arguments) -> Vec<String> {
    let is_whole = operands.iter().all(|path| is_known(path)) && !arguments.has("--pathspec-from-file");
    operands.iter().filter(|_| is_whole).map(|path| (*path).to_owned()).collect()
}

/// `command` starts with the subcommand, and `arguments` are the same words as rules see them.
pub(crate) fn discarded_by(
    command: &[String],
    arguments: &Arguments,
    exists: &dyn Fn(&str) -> bool,
) -> Option<GitDiscard> {
    let (subcommand, words) = command.split_first()?;
    let operands = arguments.operand_texts();
    let operands = operands.get(1..)?;
    let tracked = |arguments: &Arguments| GitDiscard {
        working: true,
        staged: true,
        submodules: arguments.has("--recurse-submodules"),
        ..GitDiscard::default()
    };
    let is_forced = arguments.has_any(&["--force", "--discard-changes"]);
    match subcommand.as_str() {
        "reset" => match RESET.read(words) {
            reset if reset.has_any(&["--soft", "--keep"]) => None,
            reset if reset.has_any(&["--hard", "--merge"]) => Some(GitDiscard {
                revision: revision(reset.operand_texts().first().copied()),
                ..tracked(&reset)
            }),
            // An operand that is a commit fits no path, so it cannot narrow the others.
            reset => {
                let paths: Vec<_> = reset.operand_texts().into_iter().filter(|path| exists(path)).collect();
                Some(GitDiscard {
                    staged: true,
                    pathspecs: pathspecs(&paths, &reset),
                    ..GitDiscard::default()
                })
            }
        },
        "checkout" => match checked_out(words, operands, arguments, exists) {
            (source, Some(paths)) => Some(GitDiscard {
                staged: source.is_some(),
                revision: revision(source),
                pathspecs: pathspecs(paths, arguments),
                ..tracked(arguments)
            }),
            (source, None) => {
                is_forced.then(|| GitDiscard { revision: revision(source), ..tracked(arguments) })
            }
        },
        "switch" if is_forced => {
            Some(GitDiscard { revision: revision(operands.first().copied()), ..tracked(arguments) })
        }
        "restore" => Some(GitDiscard {
            working: arguments.has("--worktree") || !arguments.has("--staged"),
            staged: arguments.has("--staged"),
            revision: revision(arguments.value("--source")),
            pathspecs: pathspecs(operands, arguments),
            ..tracked(arguments)
        }),
        "rm" if is_forced && !arguments.has("--dry-run") => Some(GitDiscard {
            working: !arguments.has("--cached"),
            pathspecs: pathspecs(operands, arguments),
            submodules: true,
            ..tracked(arguments)
        }),
        "clean" => cleaned(&CLEAN.read(words)),
        "merge" | "rebase" | "cherry-pick" | "revert" | "am" => {
            arguments.has_any(&["--abort", "--skip"]).then(|| tracked(arguments))
        }
        "read-tree" => {
            Some(OTHERS.read(words)).filter(|read| read.has("--reset") && read.has("-u")).map(|read| {
                GitDiscard { revision: revision(read.operand_texts().last().copied()), ..tracked(arguments) }
            })
        }
        "checkout-index" => {
            Some(OTHERS.read(words)).filter(|read| read.has("--force")).map(|read| GitDiscard {
                staged: false,
                pathspecs: pathspecs(&read.operand_texts(), &read),
                ..tracked(arguments)
            })
        }
        _ => None,
    }
}

/// Tells the commit of a `git checkout` from its paths, if it has any. A word that may be either counts as a path.
fn checked_out<'a>(
    words: &[String],
    operands: &'a [&'a str],
    arguments: &Arguments,
    exists: &dyn Fn(&str) -> bool,
) -> (Option<&'a str>, Option<&'a [&'a str]>) {
    let is_path = |word: &str| exists(word) || glob::has_wildcards(word) || word.starts_with(':');
    let has_unnamed_paths = arguments.has_any(&["--patch", "--pathspec-from-file"]);
    let creates = arguments.has_any(&["-b", "-B", "--orphan"]);
    let after_separator = words.iter().position(|word| word == "--").map(|at| words.len() - at - 1);
    let commits = match (after_separator, operands) {
        (Some(paths), _) => operands.len().saturating_sub(paths),
        (None, [only]) if arguments.has("--force") && !only.contains('.') && !has_unnamed_paths => 1,
        (None, [only]) if !creates && !is_known(only) => 0,
        (None, [first, ..]) if creates || !is_path(first) => 1,
        _ => 0,
    };
    let (commit, paths) = operands.split_at(commits);
    (commit.first().copied(), (!paths.is_empty() || has_unnamed_paths).then_some(paths))
}

fn cleaned(clean: &Arguments) -> Option<GitDiscard> {
    let paths = pathspecs(&clean.operand_texts(), clean);
    let only_ignored = clean.has("-X");
    // With `-X` a pattern adds to what goes. Of the others, only a plain name is sure to spare something.
    let is_plain = |pattern: &&str| !only_ignored && is_known(pattern) && !pattern.contains(['/', '!', '\\']);
    let excluded = clean.values("--exclude").map(|pattern| pattern.trim_end_matches('/'));
    (!clean.has("--dry-run")).then(|| GitDiscard {
        untracked: !only_ignored || clean.has("--exclude"),
        ignored: only_ignored || clean.has("-x"),
        spares_folders: !clean.has("-d") && clean.operands.is_empty(),
        repositories: clean.flags.iter().filter(|flag| flag.is("--force")).count() > 1,
        spared_names: excluded.filter(is_plain).map(str::to_owned).collect(),
        pathspecs: if clean.operands.is_empty() { vec![".".to_owned()] } else { paths },
        ..GitDiscard::default()
    })
}

//! The options of the git commands that rules look into.
//!
//! An option needs listing if it takes a value, if a rule names it, or if it shares a prefix with one
//! that a rule names, since git accepts any unambiguous abbreviation.

use crate::guard::arguments::{Arguments, Grammar};

pub(crate) const GLOBAL_OPTIONS: Grammar = Grammar(
    "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path? -h,--help -v,--version",
);

const GRAMMARS: [(&str, &str); 12] = [
    (
        "commit",
        "-n,--no-verify -m,--message= -F,--file= -a,--all --amend -q,--quiet -v,--verbose --author= --date= \
         -c,--reedit-message= -C,--reuse-message= --fixup= --squash= --reset-author --trailer= -s,--signoff \
         -t,--template= -e,--edit --cleanup= --status -S,--gpg-sign? -i,--include --interactive -p,--patch \
         -o,--only --dry-run --short --branch --porcelain --long -z,--null --no-post-rewrite \
         -u,--untracked-files? --pathspec-from-file= --pathspec-file-nul --allow-empty --allow-empty-message",
    ),
    (
        "push",
        "-f,--force --force-with-lease? --force-if-includes -u,--set-upstream --no-verify -d,--delete \
         -n,--dry-run --all,--branches --mirror --prune --tags --follow-tags -v,--verbose -q,--quiet --repo= \
         --porcelain --recurse-submodules= --thin --receive-pack,--exec= --progress --signed? --atomic \
         -o,--push-option= -4,--ipv4 -6,--ipv6",
    ),
    (
        "merge",
        "--no-verify --verify-signatures -v,--verbose -n,--no-stat -m,--message= -F,--file= --into-name= \
         -s,--strategy= -X,--strategy-option= --cleanup= -S,--gpg-sign? --log? --squash --ff --ff-only \
         --no-commit -e,--edit --abort --continue --quit",
    ),
    (
        "pull",
        "--no-verify --verify-signatures -v,--verbose -n,--no-stat -r,--rebase? -s,--strategy= \
         -X,--strategy-option= --cleanup= -S,--gpg-sign? -j,--jobs? --depth= --upload-pack= \
         -o,--server-option= -f,--force --ff --ff-only",
    ),
    (
        "rebase",
        "--no-verify -v,--verbose -n,--no-stat --onto= -x,--exec= -s,--strategy= -X,--strategy-option= -C= \
         --whitespace= --empty= -S,--gpg-sign? -r,--rebase-merges? -i,--interactive --root \
         -f,--force-rebase --abort --continue --skip --quit",
    ),
    (
        "am",
        "-n,--no-verify -C= -p= --directory= --exclude= --include= --whitespace= --patch-format= \
         --quoted-cr= --resolvemsg= --empty= -S,--gpg-sign? -3,--3way -s,--signoff",
    ),
    (
        "checkout",
        "-b= -B= --orphan= -d,--detach -t,--track? -p,--patch -f,--force --conflict= --ours --theirs \
         --pathspec-from-file=",
    ),
    (
        "switch",
        "-c,--create= -C,--force-create= --orphan= -d,--detach -t,--track? -f,--force --discard-changes --conflict=",
    ),
    ("restore", "-s,--source= -S,--staged -W,--worktree -p,--patch --conflict= --pathspec-from-file="),
    ("branch", "-m,--move -M -d,--delete -D -f,--force -u,--set-upstream-to= --sort= --format="),
    ("rm", "-r -f,--force -n,--dry-run --cached -q,--quiet --pathspec-from-file="),
    (
        "config",
        "-f,--file= --blob= -t,--type= --default= --comment= --value= --url= --global --system --local \
         --worktree --get --get-all --get-regexp --get-urlmatch --unset --unset-all --add --replace-all --all \
         --remove-section --rename-section -l,--list -e,--edit",
    ),
];

/// Common commands that need no grammar. An alias cannot hide them, so none is looked up.
const OTHER_COMMANDS: &str = "status diff log add show fetch stash reset rev-parse remote tag clone init grep \
    blame ls-files cherry-pick revert worktree submodule bisect clean mv apply describe reflog merge-base help";

fn grammar_of(subcommand: &str) -> Option<Grammar> {
    GRAMMARS.iter().find(|(name, _)| *name == subcommand).map(|(_, options)| Grammar(options))
}

pub(crate) fn is_built_in(subcommand: &str) -> bool {
    grammar_of(subcommand).is_some() || OTHER_COMMANDS.split(' ').any(|name| name == subcommand)
}

/// Reads a subcommand and its arguments. The subcommand is the first operand.
pub(crate) fn read_subcommand(words: &[String]) -> Arguments {
    let grammar = words.first().and_then(|subcommand| grammar_of(subcommand));
    grammar.map_or_else(|| Arguments::guess(words), |grammar| grammar.read(words))
}

//! What well-known programs do with their arguments.

mod find;
mod patch;
mod wrappers;
mod writers;

pub(crate) use find::Find;
pub(crate) use patch::changes_in_patch;
pub(crate) use wrappers::{Inner, Wrapped, is_shell, unwrap};
pub(crate) use writers::changes_by;

use super::arguments::{Arguments, Grammar};

const GH_MERGE: Grammar = Grammar(
    "--admin --auto --disable-auto -b,--body= -F,--body-file= -t,--subject= -A,--author-email= -R,--repo= \
     --match-head-commit= -d,--delete-branch -m,--merge -r,--rebase -s,--squash -h,--help",
);
const GH_API: Grammar = Grammar(
    "-X,--method= -F,--field= -f,--raw-field= -H,--header= -q,--jq= -t,--template= -p,--preview= --input= \
     --hostname= --cache= -h,--help",
);

/// Reads the arguments of any program but git.
pub(crate) fn read_arguments(program: Option<&str>, words: &[String]) -> Arguments {
    if program.is_none_or(|program| program == "gh") {
        let merge = GH_MERGE.read(words);
        match merge.operand_texts()[..] {
            ["pr", "merge", ..] => return merge,
            ["api", ..] => return GH_API.read(words),
            _ => {}
        }
    }
    Arguments::guess(words)
}

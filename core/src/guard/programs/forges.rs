//! The command lines of GitHub, GitLab and Gitea, read so that one spelling in a rule stands for all.

use crate::guard::arguments::{Arguments, Flag, Grammar};

const GH_MERGE: Grammar = Grammar(
    "--admin --auto --disable-auto -b,--body= -F,--body-file= -t,--subject= -A,--author-email= -R,--repo= \
     --match-head-commit= -d,--delete-branch -m,--merge -r,--rebase -s,--squash -h,--help",
);
const API: Grammar = Grammar(
    "-X,--method= -F,--field= -f,--raw-field= -H,--header= -q,--jq= -t,--template= -p,--preview= --input= \
     --hostname= --cache= -R,--repo= -h,--help",
);
const TEA_API: Grammar = Grammar(
    "-X,--method= -F,-f,--field,--Field= -d,--data= -H,--header= -l,--login= -r,--repo= -R,--remote= -o,--output= \
     -h,--help",
);

pub(crate) fn is_forge(program: &str) -> bool {
    matches!(program, "gh" | "glab" | "tea")
}

/// Whether the words only ask a forge's program for its help.
pub(crate) fn asks_for_help(words: &[String]) -> bool {
    matches!(words, [.., before, last] if matches!(last.as_str(), "-h" | "--help") && !before.starts_with('-'))
}

pub(super) fn read(program: &str, words: &[String]) -> Arguments {
    let merge = GH_MERGE.read(words);
    match (program, &merge.operand_texts()[..]) {
        ("gh", ["pr", "merge", ..]) => merge,
        ("tea", ["api", ..]) => with_method(TEA_API.read(words)),
        (_, ["api", ..]) => with_method(API.read(words)),
        ("tea", ["pr" | "pull" | "pulls", "m", ..]) => {
            let mut arguments = Arguments::guess(words);
            if let Some(short) = arguments.operands.iter_mut().find(|operand| operand.text == "m") {
                short.text = "merge".to_owned();
            }
            arguments
        }
        _ => Arguments::guess(words),
    }
}

/// Adds the request's method in capitals. A request with a body is a `POST` unless it says otherwise.
fn with_method(mut arguments: Arguments) -> Arguments {
    let implied = arguments.has_any(&["--field", "--raw-field", "--input", "--data"]).then_some("POST");
    if let Some(method) = arguments.value("--method").or(implied).map(str::to_ascii_uppercase) {
        arguments.flags.push(Flag::new("-X,--method", Some(&method)));
    }
    arguments
}

/// A ref that a request would delete or force.
pub(crate) struct ForgeUpdate {
    /// Its full name.
    pub name: String,
    pub deletes: bool,
}

pub(crate) fn forge_update(program: &str, arguments: &Arguments) -> Option<ForgeUpdate> {
    let ["api", path] = arguments.operand_texts()[..] else { return None };
    let deletes = arguments.value("--method") == Some("DELETE");
    let forces = arguments.values("--field").any(|field| field == "force=true");
    let places = match program {
        "gh" => [("/git/refs/heads/", "heads"), ("/git/refs/tags/", "tags")],
        "glab" => [("/repository/branches/", "heads"), ("/repository/tags/", "tags")],
        _ => [("/branches/", "heads"), ("/tags/", "tags")],
    };
    let (name, kind) =
        places.into_iter().find_map(|(place, kind)| Some((path.split_once(place)?.1, kind)))?;
    (deletes || forces)
        .then(|| ForgeUpdate { name: format!("refs/{kind}/{}", name.replace("%2F", "/")), deletes })
}

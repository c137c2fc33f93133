//! Which files' content the usual tools print.

use crate::guard::action::TextSearch;
use crate::guard::arguments::{Arguments, Grammar};

/// These print the files that they are given, in some form.
const PRINTERS: &str = "cat tac nl head tail less more most bat batcat view od xxd hexdump hd strings base64 base32 \
    cut sort uniq paste join comm column rev fold fmt pr expand unexpand iconv shuf diff sdiff colordiff zcat zless \
    bzcat xzcat pygmentize glow type Get-Content";
/// These take what they are piped and print none of it.
const SINKS: &str = "wc md5sum sha1sum sha256sum sha512sum shasum cksum md5 cmp file true : read mapfile source . \
    ssh-add ssh-keygen pbcopy xclip wl-copy gh glab docker podman kubectl wrangler vercel fly flyctl heroku";

const GREP: Grammar = Grammar(
    "-e,--regexp= -f,--file= -r,-R,--recursive,--dereference-recursive -v,--invert-match -q,--quiet,--silent \
     -l,--files-with-matches,--name-only -L,--files-without-match -c,--count -m,--max-count= -A,--after-context= \
     -B,--before-context= -C,--context= -d,--directories= -D= --include= --exclude= --exclude-dir= --color? --no-index",
);
const RIPGREP: Grammar = Grammar(
    "-e,--regexp= -f,--file= -v,--invert-match --passthru -q,--quiet -l,--files-with-matches --files-without-match \
     --files -c,--count --count-matches -m,--max-count= -A,--after-context= -B,--before-context= -C,--context= \
     -g,--glob,--iglob= -t,--type= -T,--type-not= -r,--replace= -j,--threads= -M,--max-columns= -d,--max-depth= \
     -E,--encoding= --color= --sort= --max-filesize= -u,--unrestricted -.,--hidden --no-ignore --no-ignore-vcs",
);

/// The files whose content a command prints, as it names them.
#[derive(Default)]
pub(crate) struct Printed {
    pub files: Vec<String>,
    pub search: Option<TextSearch>,
}

fn is_among(list: &str, program: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == program)
}

fn files(names: impl IntoIterator<Item = impl Into<String>>) -> Printed {
    Printed { files: names.into_iter().map(Into::into).collect(), search: None }
}

fn search_arguments(program: &str, words: &[String]) -> Option<Arguments> {
    match program {
        "grep" | "egrep" | "fgrep" | "zgrep" | "ggrep" | "ugrep" => Some(GREP.read(words)),
        "rg" | "ag" | "ack" => Some(RIPGREP.read(words)),
        _ => None,
    }
}

fn shows_no_lines(arguments: &Arguments) -> bool {
    arguments.has_any(&["-q", "-l", "-c", "--files-without-match", "--files", "--count-matches"])
}

/// Whether none of a program's input reaches its output.
pub(crate) fn keeps_input(program: &str, words: &[String]) -> bool {
    is_among(SINKS, program) || search_arguments(program, words).is_some_and(|found| shows_no_lines(&found))
}

/// Whether a program prints its arguments, or the files that they name.
pub(crate) fn prints_arguments(program: &str) -> bool {
    matches!(program, "echo" | "printf" | "grep" | "rg" | "sed" | "awk" | "jq") || is_among(PRINTERS, program)
}

pub(crate) fn printed_by(program: &str, words: &[String], input: &str) -> Printed {
    let read = |options| Grammar(options).read(words);
    let after_script = |arguments: Arguments, script_options: &[&str]| {
        files(arguments.operand_texts().into_iter().skip(usize::from(!arguments.has_any(script_options))))
    };
    if let Some(arguments) = search_arguments(program, words) {
        return searched(&arguments, !program.ends_with("grep"));
    }
    match program {
        "sed" | "gsed" => match read("-i,--in-place? -e,--expression= -f,--file= -l=") {
            arguments if arguments.has("-i") => Printed::default(),
            arguments => after_script(arguments, &["-e", "-f"]),
        },
        "awk" | "gawk" | "mawk" => after_script(read("-i,--include= -f,--file= -v= -F="), &["-f"]),
        "jq" | "yq" => match read("-i,--inplace -f,--from-file= -o= -p=") {
            arguments if arguments.has("-i") || arguments.has_any(&["-n", "--null-input"]) => {
                Printed::default()
            }
            // Each variable's value would pass for the filter, and the filter for a file.
            arguments if arguments.has_any(&["--arg", "--argjson"]) => {
                files(arguments.operand_texts().pop().filter(|last| last.contains('/')))
            }
            arguments => after_script(arguments, &["-f"]),
        },
        "dd" if !words.iter().any(|word| word.starts_with("of=")) => {
            files(words.iter().filter_map(|word| word.strip_prefix("if=")))
        }
        "curl" => files(words.iter().filter_map(|word| word.strip_prefix("file://"))),
        "diff" | "cmp" if read("-q,--brief").has("-q") => Printed::default(),
        "perl" | "ruby" if read("-i? -e,-E= -I= -M?").has("-i") => Printed::default(),
        "perl" | "ruby" if read("-e,-E= -I= -M?").has_any(&["-n", "-p"]) => {
            after_script(read("-e,-E= -I= -M?"), &["-e"])
        }
        _ if program.starts_with("python") || matches!(program, "node" | "bun" | "deno" | "ruby" | "php") => {
            files(words.iter().map(String::as_str).chain([input]).flat_map(opened_by_code))
        }
        _ if is_among(PRINTERS, program) => files(read("").operand_texts()),
        _ => Printed::default(),
    }
}

/// `command` starts with git's subcommand.
pub(crate) fn printed_by_git(command: &[String]) -> Printed {
    let Some((subcommand, words)) = command.split_first() else { return Printed::default() };
    let read = || Grammar("-p,-u,--patch -s,--no-patch -L= -n= -S= -G= --stat? --quiet").read(words);
    let arguments = match subcommand.as_str() {
        "grep" => {
            let arguments = GREP.read(words);
            let mut printed = searched(&arguments, true);
            if let Some(search) = &mut printed.search {
                search.skips_hidden = false;
                search.skips_ignored = !arguments.has("--no-index");
            }
            return printed;
        }
        "show" | "diff" | "blame" | "annotate" => read(),
        "log" | "cat-file" if read().has("-p") || words.iter().any(|word| word == "blob") => read(),
        _ => return Printed::default(),
    };
    if !arguments.has("-p") && arguments.has_any(&["--stat", "--name-only", "--name-status", "--quiet", "-s"])
    {
        return Printed::default();
    }
    let named = arguments
        .operand_texts()
        .into_iter()
        .filter(|word| !word.starts_with(":!") && !word.starts_with(":("));
    files(named.map(|word| word.split_once(':').map_or(word, |(_, path)| path)))
}

/// A search `like_ripgrep` enters folders unasked, and passes over hidden and ignored files.
fn searched(arguments: &Arguments, like_ripgrep: bool) -> Printed {
    if shows_no_lines(arguments) {
        return Printed::default();
    }
    let mut paths = arguments.operand_texts();
    let mut expressions: Vec<_> = arguments.values("-e").map(str::to_owned).collect();
    if !arguments.has_any(&["-e", "-f"]) && !paths.is_empty() {
        expressions.push(paths.remove(0).to_owned());
    }
    if arguments.has_any(&["-v", "-f", "--passthru"]) {
        expressions.clear();
    }
    let unrestricted = arguments.flags.iter().filter(|flag| flag.is("--unrestricted")).count();
    let mut search = TextSearch {
        expressions,
        enters_folders: like_ripgrep || arguments.has("-r") || arguments.value("-d") == Some("recurse"),
        skips_hidden: like_ripgrep && unrestricted < 2 && !arguments.has("--hidden"),
        skips_ignored: like_ripgrep
            && unrestricted < 1
            && !arguments.has_any(&["--no-ignore", "--no-ignore-vcs"]),
        include: arguments.values("--include").map(str::to_owned).collect(),
        exclude: arguments
            .values("--exclude")
            .chain(arguments.values("--exclude-dir"))
            .map(str::to_owned)
            .collect(),
    };
    arguments.values("--glob").for_each(|glob| search.add_glob(glob));
    search.include.extend(arguments.values("--type").map(|kind| format!("*.{kind}")));
    Printed { files: paths.into_iter().map(str::to_owned).collect(), search: Some(search) }
}

/// Finds the files that a few lines of Python, JavaScript, Ruby or PHP open by name, if they also print.
fn opened_by_code(code: &str) -> Vec<&str> {
    const OPENERS: [&str; 6] =
        ["open(", "readFileSync(", "readFile(", "File.read(", "file_get_contents(", "Path("];
    if !["print", "console.", "puts", "echo", "stdout"].iter().any(|word| code.contains(word)) {
        return Vec::new();
    }
    let calls = OPENERS.iter().flat_map(|opener| code.split(opener).skip(1).map(move |call| (*opener, call)));
    let opened = calls.filter_map(|(opener, call)| {
        let quote = call.chars().next().filter(|first| matches!(first, '\'' | '"'))?;
        let (name, rest) = call[1..].split_once(quote)?;
        let mode = rest.trim_start_matches([',', ' ', '\'', '"']);
        let is_read =
            if opener == "Path(" { rest.starts_with(").read_") } else { !mode.starts_with(['w', 'a', 'x']) };
        is_read.then_some(name)
    });
    opened.collect()
}

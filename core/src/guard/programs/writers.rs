//! Which files the usual file tools change.

use std::path::Path;

use crate::base::fs::Kind;
use crate::guard::action::{Effect, PathChange};
use crate::guard::arguments::{Arguments, Grammar};
use crate::guard::lookup::{Lookup, join};

/// The changes that `program` makes when it is run in `folder`.
pub(crate) fn changes_by(program: &str, words: &[String], folder: &Path, lookup: &Lookup) -> Vec<PathChange> {
    let read = |options| Grammar(options).read(words);
    let each = |paths: &[&str], effect| -> Vec<PathChange> {
        let named = paths.iter().filter(|path| !matches!(**path, "" | "-"));
        named.map(|path| PathChange { path: join(folder, path), effect }).collect()
    };
    let operands = |options, effect| each(&read(options).operand_texts(), effect);
    let values = |options, option, effect| each(&read(options).values(option).collect::<Vec<_>>(), effect);
    let after_script = |arguments: Arguments, in_place: bool, script_options: &[&str]| {
        let files = arguments.operand_texts();
        let skipped = usize::from(!arguments.has_any(script_options)).min(files.len());
        if in_place { each(&files[skipped..], Effect::Write) } else { Vec::new() }
    };
    match program {
        "rm" if read("-r,-R,--recursive").has("-r") => {
            let mut changes = operands("", Effect::EraseTree);
            // A final slash leads through a link, and its target is emptied.
            let through = words.iter().filter(|word| word.ends_with('/')).map(|word| join(folder, word));
            let targets = through
                .filter(|path| lookup.kind(path) == Some(Kind::Symlink))
                .map(|link| lookup.real(&link));
            changes.extend(targets.map(|path| PathChange { path, effect: Effect::EraseTree }));
            changes
        }
        "rm" | "unlink" => operands("", Effect::Remove),
        "rimraf" => operands("", Effect::EraseTree),
        "trash" | "trash-put" => operands("", Effect::RemoveTree),
        "tee" | "sponge" | "dos2unix" | "unix2dos" | "ed" | "nano" | "emacs" | "sudoedit" => {
            operands("", Effect::Write)
        }
        "vi" | "vim" | "nvim" | "ex" if !read("-c= -R").has("-R") => operands("-c=", Effect::Write),
        "touch" => operands("-r,--reference= -d,--date= -t=", Effect::Write),
        "truncate" | "shred" => operands("-s,--size= -r,--reference= -n,--iterations=", Effect::Disable),
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => transfer(program, words, folder, lookup),
        "chmod" | "chown" | "chgrp" | "chattr" => {
            let is_option =
                |word: &&str| word.starts_with("--") || matches!(*word, "-R" | "-v" | "-f" | "-c" | "-h");
            let (options, rest): (Vec<_>, Vec<_>) = words.iter().map(String::as_str).partition(is_option);
            let Some((mode, files)) = rest.split_first() else { return Vec::new() };
            let mut changes = each(
                files,
                if program == "chmod" && stops_running(mode) { Effect::Disable } else { Effect::Write },
            );
            if options.iter().any(|option| matches!(*option, "-R" | "--recursive")) {
                changes.extend(each(files, Effect::Fill));
            }
            changes
        }
        "sed" | "gsed" => {
            let mut arguments = read("-i,--in-place? -e,--expression= -f,--file= -l=");
            // BSD's `sed -i '' script file` passes an empty suffix, which is not the script.
            arguments.operands.retain(|operand| !operand.text.is_empty());
            let in_place = arguments.has("-i");
            after_script(arguments, in_place, &["-e", "-f"])
        }
        "perl" | "ruby" => {
            let arguments = read("-i? -e,-E= -I= -M? -m? -r=");
            let in_place = arguments.has("-i");
            after_script(arguments, in_place, &["-e"])
        }
        "awk" | "gawk" => {
            let arguments = read("-i,--include= -f,--file= -v= -F=");
            let in_place = arguments.value("-i") == Some("inplace");
            after_script(arguments, in_place, &["-f"])
        }
        "yq" => {
            let arguments = read("-i,--inplace,--in-place -o= -p=");
            let in_place = arguments.has("-i");
            after_script(arguments, in_place, &[])
        }
        "dd" => {
            each(&words.iter().filter_map(|word| word.strip_prefix("of=")).collect::<Vec<_>>(), Effect::Write)
        }
        "patch" => {
            let arguments = read("-i,--input= -p,--strip= -o,--output= -d,--directory= -r= --dry-run");
            let file = arguments.value("-o").or(arguments.operand_texts().first().copied());
            match (file, arguments.value("-d")) {
                _ if arguments.has("--dry-run") => Vec::new(),
                (Some(file), _) => each(&[file], Effect::Write),
                (None, inside) => each(&[inside.unwrap_or(".")], Effect::Fill),
            }
        }
        "curl" => values("-o,--output= -X= -H= -d= -u= -w= -A=", "-o", Effect::Write),
        "wget" => values("-O,--output-document= -P=", "-O", Effect::Write),
        "sort" => values("-o,--output= -t= -k=", "-o", Effect::Write),
        "unzip" => values("-d=", "-d", Effect::Fill),
        "tar" => {
            let arguments = read("-x,--extract,--get -C,--directory= -f,--file=");
            let extracts = arguments.has("-x") || words.first().is_some_and(|first| first.starts_with('x'));
            if extracts { each(&[arguments.value("-C").unwrap_or(".")], Effect::Fill) } else { Vec::new() }
        }
        _ => Vec::new(),
    }
}

/// Whether a `chmod` mode takes away the owner's permission to run a file.
fn stops_running(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => !crate::base::fs::is_executable(bits),
        Err(_) => mode.split(',').any(|clause| {
            let Some((who, permissions)) = clause.split_once(['-', '=']) else { return false };
            (who.is_empty() || who.contains(['u', 'a'])) && clause.contains('-') == permissions.contains('x')
        }),
    }
}

/// The changes made by `cp` and similar programs, which take sources and then a file or folder.
fn transfer(program: &str, words: &[String], folder: &Path, lookup: &Lookup) -> Vec<PathChange> {
    let options = match program {
        "rsync" => "-r,-a,--recursive,--archive -n,--dry-run -e,--rsh= --exclude= --include= -f,--filter=",
        "scp" => "-r -P= -i= -o= -F=",
        "install" => {
            "-t,--target-directory= -T,--no-target-directory -m,--mode= -o,--owner= -g,--group= -d,--directory"
        }
        "ln" => "-t,--target-directory= -T,-n,--no-target-directory,--no-dereference -S,--suffix=",
        _ => "-r,-R,-a,--recursive,--archive -t,--target-directory= -T,--no-target-directory -S,--suffix=",
    };
    let arguments = Grammar(options).read(words);
    let mut sources = arguments.operand_texts();
    let links_here = (program == "ln" && sources.len() == 1).then_some(".");
    let Some(destination) = arguments.value("--target-directory").or(links_here).or_else(|| sources.pop())
    else {
        return Vec::new();
    };
    if arguments.has_any(&["--dry-run", "--directory"]) {
        return Vec::new();
    }
    let target = join(folder, destination);
    let into_folder = !arguments.has("--no-target-directory")
        && (sources.len() > 1 || destination.ends_with('/') || lookup.is_folder(&target));
    let effect = if matches!(program, "cp" | "scp") { Effect::Write } else { Effect::Replace };
    let mut changes = Vec::new();
    for source in sources {
        let copies_contents = source.ends_with("/.") || (program == "rsync" && source.ends_with('/'));
        let name = Path::new(source).file_name().filter(|_| into_folder && !copies_contents);
        let path = name.map_or_else(|| target.clone(), |name| target.join(name));
        if arguments.has("-r") {
            changes.push(PathChange { path: path.clone(), effect: Effect::Fill });
        }
        changes
            .push(PathChange { path, effect: if source == "/dev/null" { Effect::Disable } else { effect } });
        if program == "mv" {
            changes.push(PathChange { path: join(folder, source), effect: Effect::RemoveTree });
        }
    }
    changes
}

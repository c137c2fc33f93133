//! The terminal. Results go to standard output and talk to standard error; colour follows `NO_COLOR`.

use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use mosaic_core::notice::Notice;
use mosaic_core::{Code, Error, Result};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Prints a result, dropping its styles where they are not wanted.
pub fn print(styled: &str) -> Result<()> {
    write_result(anstream::stdout(), styled.as_bytes())
}

/// Prints a result byte for byte.
pub fn raw(bytes: impl AsRef<[u8]>) -> Result<()> {
    write_result(io::stdout(), bytes.as_ref())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)
        .map_err(|cause| Error::new(Code::InvalidPath, cause.to_string()))?;
    raw(text + "\n")
}

fn write_result(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // A reader that has had enough, such as `head`, is no failure.
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write", "standard output".as_ref(), cause))
        }
        _ => Ok(()),
    }
}

/// Says one line to the user. If that fails there is nowhere left to report it.
pub fn say(styled: &str) {
    let _ = anstream::stderr().write_all(format!("{styled}\n").as_bytes());
}

/// Says prose, broken between words to fit the terminal. Each line keeps its indent.
pub fn say_wrapped(styled: &str) {
    let (_, columns) = console::Term::stderr().size();
    for line in styled.split('\n') {
        let indent = &line[..line.len() - line.trim_start().len()];
        let mut words = line.split_whitespace();
        let mut row = format!("{indent}{}", words.next().unwrap_or_default());
        for word in words {
            let longer = format!("{row} {word}");
            if console::measure_text_width(&anstream::adapter::strip_str(&longer).to_string())
                > columns.into()
            {
                say(&row);
                row = format!("{indent}{word}");
            } else {
                row = longer;
            }
        }
        say(&row);
    }
}

pub fn notice(notice: &Notice) {
    say(&format!("{YELLOW}mosaic:{YELLOW:#} {}", printable(&notice.message)));
}

pub fn error(error: &Error) {
    let label = RED.bold();
    say(&format!("{label}error:{label:#} {}", printable(&error.to_string())));
    if let Some(hint) = &error.hint {
        say(&format!("{CYAN}hint:{CYAN:#} {}", printable(hint)));
    }
}

/// Users' text with its control characters spelled out, so that it cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Shows seconds since the Unix epoch as a date and a time of day.
pub fn local_time(seconds: Option<u64>) -> String {
    let time = seconds.and_then(|seconds| Timestamp::from_second(seconds.try_into().ok()?).ok());
    time.map(|time| time.to_zoned(TimeZone::system()).strftime("%F %R").to_string()).unwrap_or_default()
}

/// The start of a user's text, as one short line.
pub fn headline(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    console::truncate_str(&printable(&line), 100, "…").into_owned()
}

/// A unified diff in colour, each line indented.
pub fn diff(unified: &str) -> String {
    let line = |line: &str| {
        let style = match line.chars().next() {
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => Style::new(),
        };
        format!("    {style}{}{style:#}\n", printable(line))
    };
    unified.lines().map(line).collect()
}

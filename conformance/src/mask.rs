//! Shortens the long texts that Mosaic repeats in many files, for fixtures that are not about their wording.
//!
//! A mask changes only the transcript. The surfaces still have to agree on the whole text.

use anyhow::{Result, bail};

#[derive(Debug, Clone, Copy)]
pub enum Mask {
    /// Reduces a contract to its harness and the exact text of each layer.
    Contract,
    /// Reduces a hook's command to the call of Mosaic that its shell script wraps.
    HookScript,
}

impl Mask {
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "contract" => Ok(Self::Contract),
            "hook-script" => Ok(Self::HookScript),
            _ => bail!("there is no mask `{name}`; use `contract` or `hook-script`"),
        }
    }

    pub fn apply(self, text: &str) -> String {
        match self {
            Self::Contract => mask_contracts(text),
            Self::HookScript => mask_hook_scripts(text),
        }
    }
}

fn mask_contracts(text: &str) -> String {
    let mut masked = String::new();
    let mut lines = text.split_inclusive('\n');
    while let Some(line) = lines.next() {
        match attribute(line, "harness") {
            Some(harness) if line.starts_with("<mosaic-contract ") => {
                masked += &format!("{{contract for {harness}}}\n{}", mask_contract_body(&mut lines));
            }
            _ => masked += line,
        }
    }
    masked
}

/// Consumes the lines up to the contract's closing label.
fn mask_contract_body<'a>(lines: &mut impl Iterator<Item = &'a str>) -> String {
    let mut masked = String::new();
    while let Some(line) = lines.next() {
        match line.strip_prefix('<').and_then(|label| label.split([' ', '>']).next()) {
            Some("/mosaic-contract") => return masked + "{end of contract}\n",
            Some(name) => {
                let closing_label = format!("</{name}>\n");
                masked += &format!("{{{}}} ", attribute(line, "file").unwrap_or(name));
                masked.extend(lines.take_while(|line| *line != closing_label));
            }
            None if masked.is_empty() => masked += "{preamble}\n",
            // The composer's own sentences between the layers are left out.
            None => {}
        }
    }
    masked
}

fn attribute<'a>(label: &'a str, name: &str) -> Option<&'a str> {
    label.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

/// A hook's command is `/bin/sh -c 'SCRIPT' sh 'MESSAGE' PROGRAM ARGUMENTS…`.
fn mask_hook_scripts(text: &str) -> String {
    let split = |text| {
        let (before, script) = str::split_once(text, "/bin/sh -c ': mosaic-hook")?;
        let (_, message) = script.split_once("' sh '")?;
        Some((before, message.split_once("' ")?.1))
    };
    let mut masked = String::new();
    let mut rest = text;
    while let Some((before, call)) = split(rest) {
        masked += &format!("{before}{{hook script}} ");
        rest = call;
    }
    masked + rest
}

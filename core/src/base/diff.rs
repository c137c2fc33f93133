//! Unified diffs, which people read and `git apply` accepts.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::Path;

use gix_imara_diff::{
    Algorithm, Diff, InternedInput, Interner, Token, UnifiedDiffConfig, UnifiedDiffPrinter,
};

use super::text::secret_settings::mask_file;

/// Returns the hunks that turn `before` into `after`, without file headers. Equal texts give none.
pub fn unified(before: &str, after: &str) -> String {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    diff.unified_diff(&GitStyle(&input.interner), UnifiedDiffConfig::default(), &input).to_string()
}

/// Does the same for a file that may hold secrets, and masks them. A changed secret still shows as a changed line.
pub(crate) fn masked(before: &str, after: &str, path: &Path) -> String {
    let hunks = unified(before, after);
    if hunks.is_empty() {
        return hunks;
    }
    let masked_texts = [before, after].map(|text| mask_file(text, path));
    let pairs = before.lines().zip(masked_texts[0].lines()).chain(after.lines().zip(masked_texts[1].lines()));
    let masks: BTreeMap<_, _> = pairs.filter(|(line, masked)| line != masked).collect();
    let mask_line =
        |line: &str| match line.split_at_checked(1).and_then(|(sign, rest)| Some((sign, masks.get(rest)?))) {
            Some((sign, masked)) => format!("{sign}{masked}\n"),
            None => format!("{line}\n"),
        };
    hunks.lines().map(mask_line).collect()
}

/// The library's own printer numbers an empty side from 1, and hides a missing final newline.
struct GitStyle<'a>(&'a Interner<&'a str>);

impl GitStyle<'_> {
    fn line(&self, out: &mut impl Write, sign: char, token: Token) -> fmt::Result {
        let line = self.0[token];
        let ending = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
        write!(out, "{sign}{line}{ending}")
    }
}

impl UnifiedDiffPrinter for GitStyle<'_> {
    fn display_header(
        &self,
        mut out: impl Write,
        old: u32,
        new: u32,
        old_len: u32,
        new_len: u32,
    ) -> fmt::Result {
        let first_line = |index: u32, len: u32| index + u32::from(len > 0);
        writeln!(out, "@@ -{},{old_len} +{},{new_len} @@", first_line(old, old_len), first_line(new, new_len))
    }

    fn display_context_token(&self, mut out: impl Write, token: Token) -> fmt::Result {
        self.line(&mut out, ' ', token)
    }

    fn display_hunk(&self, mut out: impl Write, before: &[Token], after: &[Token]) -> fmt::Result {
        before.iter().try_for_each(|&token| self.line(&mut out, '-', token))?;
        after.iter().try_for_each(|&token| self.line(&mut out, '+', token))
    }
}

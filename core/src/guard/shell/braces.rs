//! Brace expansion, as in `mv hook{,.off}`.

/// The most words that one word may become. A longer expansion stays as it was written.
const MAX_WORDS: usize = 64;
/// A longer word is not a path or a ref, so it is not worth copying.
const MAX_BYTES: usize = 4096;

/// Expands each `{a,b}` in unquoted text. Ranges and nested braces stay as written.
pub(crate) fn expand_braces(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for piece in text.split_inclusive('}') {
        let group = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{'));
        match group.filter(|(_, choices)| choices.contains(',')) {
            Some((_, choices))
                if text.len() > MAX_BYTES || words.len() * choices.split(',').count() > MAX_WORDS =>
            {
                return vec![text.to_owned()];
            }
            Some((before, choices)) => {
                words = words
                    .iter()
                    .flat_map(|word| choices.split(',').map(move |choice| [word, before, choice].concat()))
                    .collect();
            }
            None => {
                for word in &mut words {
                    word.push_str(piece);
                }
            }
        }
    }
    words
}

//! An estimate of what text costs a model. No tokenizer ships, so it is always labelled as an estimate.

pub fn estimate(text: &str) -> usize {
    text.len().div_ceil(4)
}

//! Findings about secrets in text that goes to a model.

use super::hit::Hit;
pub use crate::base::text::secrets::mask;
use crate::base::text::secrets::{self, Secret};

pub fn find(text: &str) -> impl Iterator<Item = Hit> {
    secrets::find(text).into_iter().map(|Secret { place, kind }| {
        let fix = "revoke it, and write where the secret lives in place of its value";
        Hit::new(place, format!("this looks like {kind}, in text that goes to a model"), fix)
    })
}

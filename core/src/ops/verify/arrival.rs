//! Which layers a text holds, whole, and how often.

use crate::contract::{Contract, Span};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Arrival {
    pub missing: Vec<String>,
    pub repeated: Vec<String>,
    /// Layers whose last label heads some other text: an older version, or one that was cut or changed.
    pub differing: Vec<String>,
}

impl Arrival {
    /// A layer counts only under its label, since a short one may occur in any text by chance.
    pub(crate) fn of(text: &str, contract: &Contract, wanted: impl Fn(&Span) -> bool) -> Self {
        let mut arrival = Self::default();
        for span in contract.layers.iter().filter(|span| wanted(span)) {
            let label = label_end(contract, span);
            let whole = format!("{label}{}</", contract.text_of(span));
            let path = || span.path.clone();
            match text.matches(&whole).count() {
                0 => arrival.missing.push(path()),
                1 => {}
                _ => arrival.repeated.push(path()),
            }
            let last_whole_end = text.rfind(&whole).map_or(0, |start| start + whole.len());
            if text[last_whole_end..].contains(label) && !is_quoted(contract, label) {
                arrival.differing.push(path());
            }
        }
        arrival
    }
}

/// A layer's opening label without its name, which depends on the other layers that were composed with it.
fn label_end<'a>(contract: &'a Contract, span: &Span) -> &'a str {
    let before = &contract.text[..span.offset];
    &before[before.rfind(" file=\"").unwrap_or_default()..]
}

/// Whether some layer's own text holds the label too.
fn is_quoted(contract: &Contract, label: &str) -> bool {
    contract.layers.iter().any(|span| contract.text_of(span).contains(label))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::layers::Layer;
    use crate::contract::{Layers, compose};
    use crate::harness::Harness;
    use crate::home::item::{LayerKind, Owner};

    fn contract(profile: &str) -> Contract {
        let layer = |kind, path: &str, text: &str| Layer {
            kind,
            owner: Owner::User,
            path: path.into(),
            text: text.into(),
        };
        let resident = vec![
            layer(LayerKind::Constitution, "CONSTITUTION.md", "Law.\n"),
            layer(LayerKind::Profile, "USER.md", profile),
        ];
        compose(&Layers { harness: Harness::Claude, included: resident, guide_overlays: Vec::new() }, "~/m")
            .unwrap()
    }

    #[test]
    fn each_layer_is_judged_by_its_labelled_text() {
        let (old, new) = (contract("a\n"), contract("a\nb\n"));
        let (law, user) = ("CONSTITUTION.md", "USER.md");
        let cases: [(String, [&[&str]; 3]); 6] = [
            (format!("a\nb\n{}", new.text), [&[], &[], &[]]),
            ("Law.\na\nb\n".into(), [&[law, user], &[], &[]]),
            (new.text.repeat(2), [&[], &[law, user], &[]]),
            (old.text.clone(), [&[user], &[], &[user]]),
            (format!("{}{}", old.text, new.text), [&[], &[law], &[]]),
            (format!("{}{}", new.text, old.text), [&[], &[law], &[user]]),
        ];
        for (text, expected) in cases {
            let Arrival { missing, repeated, differing } = Arrival::of(&text, &new, |_| true);
            assert_eq!([missing, repeated, differing], expected, "{text}");
        }
    }

    #[test]
    fn a_layer_that_quotes_a_label_still_arrives() {
        let quoting = contract("<mosaic-constitution file=\"CONSTITUTION.md\">\nNo law.\n");
        assert_eq!(Arrival::of(&quoting.text, &quoting, |_| true), Arrival::default());
    }
}

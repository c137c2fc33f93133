//! Gathers the declaration of every type that the API reaches.

use std::any::{TypeId, type_name};
use std::collections::{BTreeMap, HashSet};

use serde::de::DeserializeOwned;
use ts_rs::{Config, TS, TypeVisitor};

use crate::{layout, required};

#[derive(Default)]
pub struct Types {
    seen: HashSet<TypeId>,
    /// Each type's docs and declaration, keyed by its name.
    declared: BTreeMap<String, (String, String)>,
    /// For the types that callers write, the fields that they cannot leave out.
    required: BTreeMap<String, Vec<String>>,
}

fn config() -> Config {
    Config::new().with_large_int("number")
}

pub fn name<T: TS + ?Sized>() -> String {
    T::ident(&config())
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let entry = (T::docs().unwrap_or_default(), T::decl(&config()));
            let other = self.declared.insert(name::<T>(), entry.clone());
            assert!(
                other.is_none_or(|other| other == entry),
                "another type has the name of {}; give one `#[ts(rename = …)]`",
                type_name::<T>()
            );
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

impl Types {
    /// Adds a type that callers write, and tells whether all its fields are optional.
    pub fn add_input<T: TS + DeserializeOwned + 'static>(&mut self) -> bool {
        self.visit::<T>();
        self.required.entry(name::<T>()).or_insert_with(required::fields::<T>).is_empty()
    }

    pub fn declarations(&self) -> String {
        let all = self.declared.iter().map(|(name, (docs, declaration))| {
            layout::comment(docs)
                + &layout::declaration(declaration, self.required.get(name).map(Vec::as_slice))
        });
        all.collect::<Vec<_>>().join("\n")
    }
}

//! The crate's own source, parsed: each file's module, the paths that it names and the types that it defines.

#![expect(clippy::disallowed_methods, reason = "these tests read the crate's own source")]

use std::collections::BTreeMap;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// A path from the crate's root, such as `home::store::Store`.
pub type ItemPath = Vec<String>;

#[derive(Default)]
pub struct Module {
    path: ItemPath,
    pub mentions: Vec<ItemPath>,
    /// What each name that a `use` brings in stands for.
    imports: BTreeMap<String, ItemPath>,
    pub types: Vec<String>,
}

pub struct Source(pub BTreeMap<ItemPath, Module>);

impl Source {
    pub fn of_crate() -> Self {
        let mut files = Vec::new();
        collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut files);
        Self::of(&files)
    }

    /// Each file is its path below `src/` and its text.
    pub fn of(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let parse = |(name, text): &(_, _)| {
            let name = AsRef::<str>::as_ref(name).trim_end_matches(".rs").trim_end_matches("/mod");
            let path: ItemPath = name.split('/').map(String::from).collect();
            let mut module = Module { path: path.clone(), ..Module::default() };
            module.visit_file(&syn::parse_file(AsRef::<str>::as_ref(text)).unwrap());
            (path, module)
        };
        Self(files.iter().map(parse).collect())
    }

    /// The module that defines what a path names, with re-exports followed. It is `None` for another crate's item.
    pub fn definer(&self, path: &[String]) -> Option<&ItemPath> {
        let (found, module) = (1..=path.len()).rev().find_map(|end| self.0.get_key_value(&path[..end]))?;
        match path.get(found.len()).and_then(|name| module.imports.get(name)) {
            Some(original) if original[..] != path[..=found.len()] => self.definer(original),
            _ => Some(found),
        }
    }
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, String)>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = format!("{prefix}{}", path.file_name().unwrap().display());
        if path.is_dir() {
            collect(&path, &format!("{name}/"), files);
        } else if name.ends_with(".rs") && !name.ends_with("tests.rs") && name != "lib.rs" {
            files.push((name, std::fs::read_to_string(path).unwrap()));
        }
    }
}

impl Module {
    fn absolute(&self, written: &[String]) -> ItemPath {
        let mut path = self.path.clone();
        for name in written {
            match name.as_str() {
                "crate" => path.clear(),
                "super" => path.truncate(path.len() - 1),
                "self" => {}
                _ => path.push(name.clone()),
            }
        }
        path
    }

    fn add_imports(&mut self, tree: &UseTree, prefix: &[String]) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (path, alias) = match tree {
            UseTree::Path(step) => return self.add_imports(&step.tree, &with(&step.ident)),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_imports(tree, prefix));
            }
            UseTree::Glob(_) => return self.mentions.push(self.absolute(prefix)),
            UseTree::Name(name) => (self.absolute(&with(&name.ident)), None),
            UseTree::Rename(name) => (self.absolute(&with(&name.ident)), Some(name.rename.to_string())),
        };
        self.imports.extend(alias.or(path.last().cloned()).map(|name| (name, path.clone())));
        self.mentions.push(path);
    }
}

fn has(attributes: &[Attribute], name: &str, argument: &str) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.into_iter().any(|list| list.path.is_ident(name) && list.tokens.to_string() == argument)
}

impl Visit<'_> for Module {
    fn visit_file(&mut self, file: &syn::File) {
        self.types.extend(file.items.iter().filter_map(|item| match item {
            Item::Struct(item) => Some(item.ident.to_string()),
            Item::Enum(item) => Some(item.ident.to_string()),
            Item::Trait(item) => Some(item.ident.to_string()),
            Item::Type(item) => Some(item.ident.to_string()),
            _ => None,
        }));
        self.types.dedup();
        visit::visit_file(self, file);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !has(&item.attrs, "cfg", "test") {
            visit::visit_item_mod(self, item);
        }
    }

    /// A re-export that only keeps a released path is marked `#[doc(inline)]`, and is no dependency.
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !has(&item.attrs, "doc", "inline") {
            self.add_imports(&item.tree, &[]);
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let names: ItemPath = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if ["crate", "super"].contains(&names[0].as_str()) {
            self.mentions.push(self.absolute(&names));
        } else if let Some(import) = self.imports.get(&names[0]) {
            self.mentions.push([import, &names[1..]].concat());
        }
        visit::visit_path(self, path);
    }
}

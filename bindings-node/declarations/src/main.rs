//! Writes the generated TypeScript of both bindings: `cargo run -p mosaic-declarations`.

mod layout;
mod required;
mod types;

use std::path::{Path, PathBuf};
use std::{fs, io};

use mosaic_core::adapter::InstallAction;
use mosaic_core::context::Context;
use mosaic_core::harness::Harness;
use mosaic_core::notice::Notice;
use mosaic_core::operation::{Operation, Visitor};
use mosaic_core::{Error, api};
use ts_rs::TypeVisitor;

use crate::types::Types;

const COMMAND: &str = "cargo run -p mosaic-declarations";

struct Signature {
    name: &'static str,
    docs: String,
    request: String,
    response: String,
    /// Whether the request has no required field.
    is_optional: bool,
}

impl Signature {
    fn parameter(&self) -> String {
        format!("request: api.{}{}", self.request, if self.is_optional { " = {}" } else { "" })
    }
}

#[derive(Default)]
struct Api {
    types: Types,
    operations: Vec<Signature>,
}

impl Visitor for Api {
    fn visit<O: Operation>(&mut self) {
        let is_optional = self.types.add_input::<O>();
        self.types.visit::<O::Response>();
        self.operations.push(Signature {
            name: O::NAME,
            docs: layout::comment(&O::docs().unwrap_or_default()),
            request: types::name::<O>(),
            response: types::name::<O::Response>(),
            is_optional,
        });
    }
}

impl Api {
    fn read() -> Self {
        let mut api = Self::default();
        api::each_operation(&mut api);
        api.types.add_input::<Context>();
        api.types.visit::<Error>();
        api.types.visit::<Notice>();
        api.types.visit::<InstallAction>();
        api
    }

    fn each(&self, separator: &str, write: impl Fn(&Signature) -> String) -> String {
        self.operations.iter().map(write).collect::<Vec<_>>().join(separator)
    }

    fn declarations(&self) -> String {
        let operations = self.each("", |Signature { name, request, response, .. }| {
            format!("  {name}: {{ request: {request}; response: {response} }};\n")
        });
        format!(
            "/** Every operation, by name. */\nexport interface Operations {{\n{operations}}}\n\n\
             /** An operation's response, and what the user should hear besides. */\n\
             export type Reply<Response> = Response & {{ notices: Array<Notice> }};\n\n{}",
            self.types.declarations()
        )
    }

    fn node_functions(&self) -> String {
        let functions = self.each("\n", |operation @ Signature { name, docs, response, .. }| {
            format!(
                "{docs}export function {name}({}, context?: api.Context): Promise<api.Reply<api.{response}>> {{\n  \
                 return call(\"{name}\", request, context);\n}}\n",
                operation.parameter()
            )
        });
        format!(
            "import type * as api from \"../../generated/types.js\";\nimport {{ call }} from \"../addon.cjs\";\n\n{functions}"
        )
    }

    fn wasm_methods(&self) -> String {
        let methods = self.each("\n", |operation @ Signature { name, docs, response, .. }| {
            layout::indent(&format!(
                "{docs}{name}({}): api.Reply<api.{response}> {{\n  return this.call(\"{name}\", request);\n}}\n",
                operation.parameter()
            ))
        });
        format!(
            "import type * as api from \"../../../bindings-node/generated/types.js\";\n\n\
             export abstract class OperationMethods {{\n  \
             abstract call<Name extends keyof api.Operations>(\n    name: Name,\n    \
             request: api.Operations[Name][\"request\"],\n  ): api.Reply<api.Operations[Name][\"response\"]>;\n\n\
             {methods}}}\n"
        )
    }
}

fn harness_labels() -> String {
    let row = |harness: Harness| {
        format!("  {harness}: \"{}\",\n", harness.facts().map_or("Generic", |facts| facts.label))
    };
    let rows = Harness::ALL.map(row).concat();
    format!(
        "import type {{ Harness }} from \"../engine\";\n\nexport const HARNESS_LABELS: Record<Harness, string> = {{\n{rows}}};\n"
    )
}

fn generated() -> [(PathBuf, String); 4] {
    let api = Api::read();
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = [
        ("bindings-node/generated/types.d.ts", api.declarations()),
        ("bindings-node/js/generated/operations.cts", api.node_functions()),
        ("bindings-wasm/js/generated/operations.mts", api.wasm_methods()),
        ("bindings-wasm/preview/src/generated/harnesses.ts", harness_labels()),
    ];
    files.map(|(path, text)| {
        (repository.join(path), format!("// Generated from the Rust types by `{COMMAND}`.\n\n{text}"))
    })
}

fn main() -> io::Result<()> {
    generated().iter().try_for_each(|(path, text)| fs::write(path, text))
}

#[test]
fn the_generated_files_are_current() {
    for (path, text) in generated() {
        let stale = mosaic_core::unstable::diff::unified(&fs::read_to_string(&path).unwrap(), &text);
        assert!(stale.is_empty(), "{} is stale; run `{COMMAND}`:\n{stale}", path.display());
    }
}

//! One MCP server, as the settings declare it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::text::secret_settings::{
    arguments_hold_secret, is_literal_secret, is_secret_header, secrets_in_url,
};
use crate::base::text::{self, references};
use crate::{Code, Error, Result};

macro_rules! list_harness_names {
    ($($variant:ident $name:ident,)+) => {
        const HARNESS_NAMES: &[&str] = &[$(stringify!($name),)+];
    };
}

crate::each_harness!(list_harness_names);

/// A program that the harness starts and speaks to over standard input and output, or a URL that it reaches by
/// streamable HTTP. In `env` and `headers`, `${NAME}` stands for a variable of the harness's environment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct McpServer {
    /// This is empty for a server that has a `url`.
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<BTreeMap<String, String>>", optional))]
    pub headers: BTreeMap<String, String>,
    /// The names of the only harnesses that get it. Without this, all do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub harnesses: Option<Vec<String>>,
}

/// `mosaic.local.toml` has the same keys, and may leave any out.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct LocalServer {
    command: Option<String>,
    args: Option<Vec<String>>,
    env: BTreeMap<String, String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    harnesses: Option<Vec<String>>,
}

impl LocalServer {
    /// Tables merge key by key. Any other value, a list included, replaces the shared one.
    pub(super) fn lay_over(self, mut shared: McpServer) -> McpServer {
        shared.headers.retain(|name, _| !self.headers.keys().any(|own| own.eq_ignore_ascii_case(name)));
        McpServer {
            command: self.command.unwrap_or(shared.command),
            args: self.args.unwrap_or(shared.args),
            env: shared.env.into_iter().chain(self.env).collect(),
            url: self.url.or(shared.url),
            headers: shared.headers.into_iter().chain(self.headers).collect(),
            harnesses: self.harnesses.or(shared.harnesses),
        }
    }
}

impl McpServer {
    pub(crate) fn is_for(&self, harness: &str) -> bool {
        self.harnesses.as_ref().is_none_or(|names| names.iter().any(|name| name == harness))
    }

    /// Lists the variables that it takes from the harness's environment.
    pub(crate) fn variables(&self) -> BTreeSet<String> {
        self.env
            .values()
            .chain(self.headers.values())
            .flat_map(|value| references::variables(value))
            .collect()
    }

    /// Lists its keys that hold a literal secret, such as `env.TOKEN`.
    pub(crate) fn secret_keys(&self) -> Vec<String> {
        let variables = self.env.iter().filter(|(name, value)| is_literal_secret(name, value));
        let headers = self.headers.iter().filter(|(name, value)| is_secret_header(name, value));
        let mut keys: Vec<_> = variables.map(|(name, _)| format!("env.{name}")).collect();
        keys.extend(arguments_hold_secret(self.args.iter().map(String::as_str)).then(|| "args".to_owned()));
        keys.extend(self.url.iter().filter(|url| !secrets_in_url(url).is_empty()).map(|_| "url".to_owned()));
        keys.extend(headers.map(|(name, _)| format!("headers.{name}")));
        keys
    }

    /// Fails unless the server is complete, and sound enough that no harness would refuse its whole configuration.
    pub(crate) fn check(&self, name: &str) -> Result<()> {
        // Harnesses build tool names and dotted keys from a server's name.
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')) {
            let error = Error::new(Code::InvalidValue, format!("{name:?} cannot name an MCP server"));
            return Err(error.hint("use letters, digits, `-` and `_`"));
        }
        let fault = match &self.url {
            Some(url) => self.remote_fault(url),
            None => self.local_fault(),
        };
        let unknown = self.harnesses.iter().flatten().find(|name| !HARNESS_NAMES.contains(&name.as_str()));
        let unknown = unknown
            .map(|name| (format!("names the unknown harness {name:?}"), text::suggest(name, HARNESS_NAMES)));
        match fault.map(|(fault, hint)| (fault, hint.to_owned())).or(unknown) {
            Some((fault, hint)) => {
                Err(Error::new(Code::InvalidValue, format!("the MCP server {name:?} {fault}")).hint(hint))
            }
            None => Ok(()),
        }
    }

    fn local_fault(&self) -> Option<(String, &'static str)> {
        let mut words =
            self.args.iter().chain(self.env.keys()).chain(self.env.values()).chain([&self.command]);
        let (fault, hint) = if self.command.trim().is_empty() {
            ("has neither a `command` nor a `url`", "name its program or its URL, or remove it")
        } else if !self.headers.is_empty() {
            ("has `headers` and no `url`", "give a program its secrets in `env`")
        } else if self.env.keys().any(|name| name.is_empty() || name.contains('=')) {
            ("has a variable whose name is empty or holds `=`", "write it as `env = { NAME = \"value\" }`")
        } else if words.any(|word| word.contains('\0')) {
            ("has a null character, which no program can be given", "remove it")
        } else {
            return None;
        };
        Some((fault.to_owned(), hint))
    }

    /// No message quotes the URL or a header's value, since either may hold a secret.
    fn remote_fault(&self, url: &str) -> Option<(String, &'static str)> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_value = |value: &str| value.chars().all(|c| c.is_ascii_graphic() || c == ' ');
        if let Some((name, _)) = self.headers.iter().find(|(name, value)| is_name(name) && !is_value(value)) {
            let fault = format!("has a character in its header `{name}` that HTTP does not carry");
            return Some((fault, "keep the value on one line, in ASCII"));
        }
        let address = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"));
        let has_host =
            address.is_some_and(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '['));
        let (fault, hint) = if !self.command.is_empty() {
            ("has both a `command` and a `url`", "keep one of them")
        } else if !self.args.is_empty() || !self.env.is_empty() {
            ("has a `url`, so it takes neither `args` nor `env`", "give it its secrets in `headers`")
        } else if url.contains("${") {
            (
                "names a variable in its `url`",
                "put the variable in `headers`, or the whole URL in mosaic.local.toml",
            )
        } else if !has_host || url.contains(|c: char| c.is_whitespace() || c.is_control()) {
            ("has a `url` that is no HTTP address", "write it as https://HOST/PATH, without spaces")
        } else if !self.headers.keys().all(|name| is_name(name)) {
            ("has a header whose name HTTP does not allow", "write it as `headers = { X-Name = \"value\" }`")
        } else {
            return None;
        };
        Some((fault.to_owned(), hint))
    }
}

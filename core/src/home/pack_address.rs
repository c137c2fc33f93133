//! Where a pack comes from, as people write it. A password in a URL is split off here, and is shown nowhere.

use std::fmt;

use serde::Deserialize;

use crate::base::text::{self, secrets};
use crate::{Code, Error, Result};

const BUILTIN: &str = "builtin:";
const SCHEMES: [&str; 6] = ["https", "http", "ssh", "git+ssh", "git", "file"];
/// A user's name this long, with no password beside it, is taken for a token.
const LEAST_TOKEN_BYTES: usize = 32;

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum PackAddress {
    Builtin(String),
    /// The path as it was written. A relative one starts from the folder that the settings are for.
    Folder(String),
    Git(Remote),
}

#[derive(Clone, Eq)]
pub(crate) struct Remote {
    /// This never holds a password.
    pub url: String,
    pub login: Option<Login>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Login {
    pub user: String,
    pub password: String,
}

/// A repository is the same one whoever logs in to it.
impl PartialEq for Remote {
    fn eq(&self, other: &Self) -> bool {
        self.url == other.url
    }
}

impl PackAddress {
    pub(crate) fn parse(written: &str) -> Result<Self> {
        let written = written.trim();
        // The message never repeats the text, which may hold a password.
        if written.is_empty() || written.contains(char::is_control) {
            return Err(invalid("is empty or has a control character"));
        }
        if let Some(name) = written.strip_prefix(BUILTIN) {
            return Ok(Self::Builtin(name.to_owned()));
        }
        let first_part = written.split(['/', '\\']).next().unwrap_or_default();
        if first_part.contains("::") {
            return Err(invalid("names a remote helper, which would run a program"));
        }
        if let Some((scheme, rest)) = written.split_once("://") {
            return Remote::of_url(&scheme.to_ascii_lowercase(), rest).map(Self::Git);
        }
        match first_part.split_once(':') {
            Some((_, rest)) if rest.contains('@') => Err(invalid("has a password and no `https://`")),
            Some((host, _)) if host.starts_with('-') => Err(invalid("has a host that starts with `-`")),
            // One letter is a drive on Windows.
            Some((host, _)) if host.len() > 1 => {
                Ok(Self::Git(Remote { url: written.to_owned(), login: None }))
            }
            _ if is_github_shorthand(written) => {
                let url = format!("https://github.com/{}.git", written.trim_end_matches(".git"));
                Ok(Self::Git(Remote { url, login: None }))
            }
            _ => Ok(Self::Folder(written.to_owned())),
        }
    }

    pub(crate) fn has_login(&self) -> bool {
        matches!(self, Self::Git(Remote { login: Some(_), .. }))
    }

    /// Returns the form in which two ways of writing one source are equal.
    pub(crate) fn identity(&self) -> String {
        match self {
            Self::Git(remote) => plain_remote(&remote.url),
            other => other.to_string(),
        }
    }
}

impl Remote {
    fn of_url(scheme: &str, rest: &str) -> Result<Self> {
        if !SCHEMES.contains(&scheme) {
            return Err(invalid("is a URL of a kind that Mosaic does not fetch"));
        }
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let port = authority.rsplit(['@', ']']).next().and_then(|host| Some(host.split_once(':')?.1));
        if port.is_some_and(|port| port.parse::<u16>().is_err()) || path.contains(['?', '#']) {
            return Err(invalid(
                "has a query, a port that is no number, or a password with a `/` that is not written `%2F`",
            ));
        }
        let is_token = |user: &str| user.len() >= LEAST_TOKEN_BYTES || !secrets::find(user).is_empty();
        let (host, login) =
            match authority.rsplit_once('@').map(|(login, host)| (login.split_once(':'), login, host)) {
                Some((Some((user, password)), _, host)) => (host, Some((user, password))),
                Some((None, user, host)) if scheme.starts_with("http") && is_token(user) => {
                    (host, Some((user, "")))
                }
                _ => (authority, None),
            };
        if host.starts_with('-') {
            return Err(invalid("has a host that starts with `-`"));
        }
        let login = login.map(|(user, password)| Login { user: decode(user), password: decode(password) });
        if login.is_some() && !scheme.starts_with("http") {
            return Err(invalid("has a password, which git sends only over HTTP"));
        }
        Ok(Self { url: format!("{scheme}://{host}{path}"), login })
    }
}

fn invalid(fault: &str) -> Error {
    Error::new(Code::InvalidValue, format!("this pack's source {fault}")).hint(
        "name a folder, an HTTPS or SSH address of a git repository, OWNER/REPO on GitHub, or builtin:NAME",
    )
}

pub(crate) fn is_github_shorthand(written: &str) -> bool {
    let is_owner = |c: char| c.is_ascii_alphanumeric() || c == '-';
    written.split_once('/').is_some_and(|(owner, repository)| {
        owner.starts_with(|c: char| c.is_ascii_alphanumeric())
            && owner.chars().all(is_owner)
            && !repository.trim_matches('.').is_empty()
            && repository.chars().all(|c| is_owner(c) || matches!(c, '_' | '.'))
    })
}

fn decode(escaped: &str) -> String {
    let mut pieces = escaped.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .split_at_checked(2)
            .and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend([byte].iter().chain(rest.as_bytes())),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    text::lossy(&bytes)
}

/// Reduces a remote, or a pattern for remotes, to `host/path`, which is the same by SSH and by HTTPS.
pub(crate) fn plain_remote(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once([':', '/']).unwrap_or((&url, "")),
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).trim_end_matches('/').to_owned()
}

impl TryFrom<String> for PackAddress {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        Self::parse(&written).map_err(|error| error.message)
    }
}

impl fmt::Display for PackAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(f, "{BUILTIN}{name}"),
            Self::Folder(text) | Self::Git(Remote { url: text, .. }) => f.write_str(text),
        }
    }
}

impl fmt::Debug for PackAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

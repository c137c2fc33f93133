//! A repository that holds a pack, and a server that hands it out to whoever knows the password.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use tempfile::TempDir;
use tiny_http::{Header, Request, Response, Server};

use super::{Laptop, said};

/// It has characters that a URL and a shell each treat in their own way.
pub const PASSWORD: &str = "s3cret/$(id) @x";
pub const ESCAPED_PASSWORD: &str = "s3cret%2F%24%28id%29%20%40x";
const AUTHORIZATION: &str = "Basic bWU6czNjcmV0LyQoaWQpIEB4";

pub struct Forge {
    root: TempDir,
    author: Laptop,
}

impl Forge {
    /// The repository has one commit on `main`, tagged `v1`, with a rule and a script whose line ends git would convert.
    pub fn new() -> Self {
        let forge = Self { root: tempfile::tempdir().unwrap(), author: Laptop::fresh() };
        std::fs::create_dir(forge.repository()).unwrap();
        forge.commit(
            r"git init -q -b main; mosaic pack new .
            printf '* text eol=crlf\nskills export-ignore\n' >.gitattributes
            printf '#!/bin/sh\n' >skills/release-notes/run; chmod +x skills/release-notes/run",
        );
        forge.run("git tag -a v1 -m v1");
        forge
    }

    pub fn repository(&self) -> PathBuf {
        self.root.path().join("acme")
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.repository().display())
    }

    pub fn run(&self, script: &str) -> String {
        said(self.author.shell(script).current_dir(self.repository()).output().unwrap(), 0)
    }

    /// Commits what the script changes, and returns the commit's id.
    pub fn commit(&self, script: &str) -> String {
        self.run(&format!("{script}\ngit add -A; git commit -q -m change"));
        self.run("git rev-parse HEAD").trim().to_owned()
    }

    /// `on_request` is called before each request is answered.
    pub fn serve(&self, on_request: impl Fn() + Send + 'static) -> Serving {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let serving =
            Serving { address: format!("{}/acme", server.server_addr()), server: Arc::clone(&server) };
        let root = self.root.path().to_owned();
        thread::spawn(move || {
            for request in server.incoming_requests() {
                on_request();
                answer(&root, request);
            }
        });
        serving
    }
}

pub struct Serving {
    /// The repository's URL without its scheme.
    pub address: String,
    server: Arc<Server>,
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Hands the request to git's own CGI program.
fn answer(root: &Path, mut request: Request) {
    let header = |name: &'static str| {
        request
            .headers()
            .iter()
            .find(|header| header.field.equiv(name))
            .map_or(String::new(), |header| header.value.to_string())
    };
    if header("Authorization") != AUTHORIZATION {
        let challenge: Header = "WWW-Authenticate: Basic realm=\"forge\"".parse().unwrap();
        return drop(request.respond(Response::empty(401).with_header(challenge)));
    }
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", root).env("GIT_HTTP_EXPORT_ALL", "1");
    backend
        .env("PATH_INFO", path)
        .env("QUERY_STRING", query)
        .env("REQUEST_METHOD", request.method().as_str());
    backend.env("CONTENT_TYPE", header("Content-Type")).env("GIT_PROTOCOL", header("Git-Protocol"));
    let mut child =
        backend.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut body = Vec::new();
    request.as_reader().read_to_end(&mut body).unwrap();
    child.stdin.take().unwrap().write_all(&body).unwrap();
    let output = child.wait_with_output().unwrap().stdout;
    let (head, body) = output.split_at(output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
    let headers = str::from_utf8(head).unwrap().lines().filter_map(|line| line.parse::<Header>().ok());
    let status = if head.starts_with(b"Status: 404") { 404 } else { 200 };
    drop(
        request
            .respond(headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)),
    );
}

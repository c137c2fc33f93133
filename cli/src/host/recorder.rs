//! A model server on loopback that forwards nothing.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::thread;

use mosaic_core::unstable::host::Responder;
use tiny_http::{Header, Method, Request, Response, Server};

/// This leaves room for the largest contract several times over, escaped.
const LARGEST_REQUEST: u64 = 64 * 1024 * 1024;

pub struct Recorder {
    server: Server,
    url: String,
}

impl Recorder {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let url = format!("http://{}", listener.local_addr()?);
        Ok(Self { server: Server::from_listener(listener, None).map_err(io::Error::other)?, url })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Has `respond` answer each request that arrives while `work` runs.
    pub fn answer_during<T>(&self, respond: &mut Responder, work: impl FnOnce() -> T) -> T {
        thread::scope(|scope| {
            scope.spawn(|| {
                for request in self.server.incoming_requests() {
                    serve(request, respond);
                }
            });
            let _stop = StopOnDrop(&self.server);
            work()
        })
    }
}

/// The serving thread has to end even when the work panics, or the scope would wait for it for ever.
struct StopOnDrop<'a>(&'a Server);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

/// Of several connections that open at once, `tiny_http` may leave one waiting until another closes, and it sends no
/// `Connection: close`. An MCP client opens them so.
const NO_KEEP_ALIVE: (&str, &str) = ("keep-alive", "timeout=0");

fn serve(mut request: Request, respond: &mut Responder) {
    let mut body = Vec::new();
    let received = *request.method() == Method::Post
        && request.as_reader().take(LARGEST_REQUEST).read_to_end(&mut body).is_ok();
    let reply = received.then(|| respond(request.url(), &body)).flatten();
    let is_mcp = request.url().ends_with("mcp");
    let (status, events) = match reply {
        Some(events) => (if events.is_empty() { 202 } else { 200 }, events),
        // This is how an MCP server says that it has no stream to listen to.
        None if is_mcp && *request.method() == Method::Get => (405, String::new()),
        None => (404, String::new()),
    };
    let headers =
        [(status == 200).then_some(("content-type", "text/event-stream")), is_mcp.then_some(NO_KEEP_ALIVE)];
    let headers = headers.into_iter().flatten().flat_map(|(name, value)| Header::from_bytes(name, value));
    let response = headers.fold(Response::from_data(events).with_status_code(status), Response::with_header);
    // Harnesses drop their connections on exit, so a reply that cannot be sent is no fault.
    let _ = request.respond(response);
}

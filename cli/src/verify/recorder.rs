//! A model server on loopback that answers from a script and forwards nothing.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use mosaic_core::unstable::verify::Script;
use tiny_http::{Header, Method, Request, Response, Server};

/// Room for the largest contract several times over, escaped.
const LARGEST_REQUEST: u64 = 64 * 1024 * 1024;

type Playing = Arc<Mutex<Option<Script>>>;

pub struct Recorder {
    server: Arc<Server>,
    url: String,
    playing: Playing,
}

impl Recorder {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let url = format!("http://{}", listener.local_addr()?);
        let server = Arc::new(Server::from_listener(listener, None).map_err(io::Error::other)?);
        let recorder = Self { server, url, playing: Playing::default() };
        let (server, playing) = (recorder.server.clone(), recorder.playing.clone());
        thread::Builder::new().spawn(move || server.incoming_requests().for_each(|r| serve(r, &playing)))?;
        Ok(recorder)
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Answers from `script`, and records into it, while `work` runs.
    pub fn play<T>(&self, script: &mut Script, work: impl FnOnce() -> T) -> T {
        *lock(&self.playing) = Some(script.clone());
        let outcome = work();
        if let Some(played) = lock(&self.playing).take() {
            *script = played;
        }
        outcome
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn lock(playing: &Playing) -> MutexGuard<'_, Option<Script>> {
    playing.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve(mut request: Request, playing: &Playing) {
    let mut body = Vec::new();
    let received = *request.method() == Method::Post
        && request.as_reader().take(LARGEST_REQUEST).read_to_end(&mut body).is_ok();
    let reply = received.then(|| lock(playing).as_mut()?.answer(request.url(), &body)).flatten();
    let event_stream = Header::from_bytes("content-type", "text/event-stream");
    // Harnesses drop their connections on exit, so a reply that cannot be sent is no fault.
    let _ = match (reply, event_stream) {
        (Some(events), Ok(header)) => request.respond(Response::from_data(events).with_header(header)),
        _ => request.respond(Response::empty(404)),
    };
}

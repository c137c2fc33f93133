//! An MCP server on loopback, over streamable HTTP. Its one tool answers only a caller that has the token.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Method, Request, Response, Server};

pub const TOOL: &str = "ticket";
pub const ANSWER: &str = "Ticket 4711 is open.";

/// The headers of a request by their names in lower case, and its path and query under `:path`.
type RequestHead = BTreeMap<String, String>;

pub struct HttpServer {
    server: Arc<Server>,
    calls: Arc<Mutex<Vec<RequestHead>>>,
    pub url: String,
}

impl HttpServer {
    pub fn start(token: &str) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let this =
            Self { url: format!("http://{}/mcp", server.server_addr()), calls: Arc::default(), server };
        let server = Arc::clone(&this.server);
        let calls = Arc::clone(&this.calls);
        let authorization = format!("Bearer {token}");
        thread::spawn(move || {
            server.incoming_requests().for_each(|request| serve(request, &authorization, &calls));
        });
        this
    }

    /// Returns the head of each call of the tool since the last look.
    pub fn take_calls(&self) -> Vec<RequestHead> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(mut request: Request, authorization: &str, calls: &Mutex<Vec<RequestHead>>) {
    let field = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
    let mut head: RequestHead = request.headers().iter().map(field).collect();
    head.insert(":path".to_owned(), request.url().to_owned());
    let message: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    let status = match request.method() {
        Method::Post if head.get("authorization").is_none_or(|found| found != authorization) => 403,
        Method::Post if message["id"].is_null() => 202,
        Method::Post => 200,
        _ => 405,
    };
    let mut reply = json!({"jsonrpc": "2.0", "id": message["id"]});
    match message["method"].as_str().filter(|_| status == 200) {
        Some("initialize") => {
            let info = json!({"name": "tracker", "version": "1"});
            reply["result"] =
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info});
        }
        Some("tools/list") => {
            let schema = json!({"type": "object", "properties": {}});
            reply["result"] =
                json!({"tools": [{"name": TOOL, "description": "Reads a ticket.", "inputSchema": schema}]});
        }
        Some("tools/call") => {
            calls.lock().unwrap().push(head);
            reply["result"] = json!({"content": [{"type": "text", "text": ANSWER}]});
        }
        _ => reply["error"] = json!({"code": -32601, "message": "There is no such method."}),
    }
    let body = if status == 200 { reply.to_string() } else { String::new() };
    let kind = Header::from_bytes("content-type", "application/json").unwrap();
    // A connection that stayed open could keep `tiny_http` from serving the next.
    let brief = Header::from_bytes("keep-alive", "timeout=0").unwrap();
    // A harness drops its connections on exit.
    let _ = request
        .respond(Response::from_data(body).with_header(kind).with_header(brief).with_status_code(status));
}

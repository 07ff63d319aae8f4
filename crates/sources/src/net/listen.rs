//! The one HTTP server. It only listens, so `--offline` does not forbid it.

use super::patience::{Deadline, Door, while_answering};
use axum::body::{Body, to_bytes};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::{Router, extract, response::Response};
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

const MAX_BODY_BYTES: usize = 4 << 20;
const BODY_TIME: Duration = Duration::from_secs(60);
/// Requests answered at once. The others wait.
const WORKERS: usize = 8;

pub struct Request {
    pub path: String,
    /// The query string's pairs, then those of a posted form.
    pub form: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Whether a web page sent it.
    pub has_origin: bool,
}

pub struct Reply {
    pub status: u16,
    pub content_type: &'static str,
    pub body: String,
}

impl Reply {
    pub fn text(status: u16, body: impl Into<String>) -> Self {
        Self { status, content_type: "text/plain; charset=UTF-8", body: body.into() }
    }
}

type Handler = Arc<dyn Fn(Request) -> Reply + Send + Sync>;

/// A bound socket. Connections wait in its queue until `serve`.
pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = TcpListener::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self { address: socket.local_addr()?, socket })
    }

    /// Answers GET and POST until the process ends. `handler` may block.
    pub fn serve(self, handler: impl Fn(Request) -> Reply + Send + Sync + 'static) -> io::Result<()> {
        let handler: Handler = Arc::new(handler);
        self.route(Router::new().fallback(move |request| {
            let handler = handler.clone();
            async move { response(answer(handler, request).await) }
        }))
    }

    /// Answers with `router` until the process ends.
    pub fn route(self, router: Router) -> io::Result<()> {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        // The stack is as large as the main thread's, for which the limits of nesting are set.
        runtime.worker_threads(2).max_blocking_threads(WORKERS).thread_stack_size(8 << 20).enable_all();
        let router = router.layer(axum::middleware::from_fn(while_answering));
        runtime.build()?.block_on(async {
            let door = Door::new(tokio::net::TcpListener::from_std(self.socket)?);
            axum::serve(door, router.into_make_service_with_connect_info::<Deadline>()).await
        })
    }
}

async fn answer(handler: Handler, request: extract::Request) -> Reply {
    let (head, body) = request.into_parts();
    if ![Method::GET, Method::HEAD, Method::POST].contains(&head.method) {
        return Reply::text(405, "Use GET or POST.\n");
    }
    let body = match tokio::time::timeout(BODY_TIME, to_bytes(body, MAX_BODY_BYTES)).await {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => {
            return Reply::text(413, format!("The request is cut off or larger than {} MiB.\n", MAX_BODY_BYTES >> 20));
        }
        Err(_) => return Reply::text(408, "The request did not arrive in time.\n"),
    };
    let work = move || {
        let parts = [head.uri.query().unwrap_or_default().as_bytes(), &body];
        let form = parts.into_iter().flat_map(|part| url::form_urlencoded::parse(part).into_owned()).collect();
        let has_origin = head.headers.contains_key(header::ORIGIN);
        handler(Request { path: head.uri.path().to_owned(), form, body: body.into(), has_origin })
    };
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Reply::text(500, "The request failed.\n"))
}

fn response(reply: Reply) -> Response {
    let mut response = Response::new(Body::from(reply.body));
    *response.status_mut() = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(reply.content_type));
    response
}

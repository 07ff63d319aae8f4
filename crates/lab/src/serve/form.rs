//! What a request says: its query string, or the form that it posts.

use crate::upload;
use axum::body::to_bytes;
use axum::extract::{FromRequest, Multipart, Request, multipart::MultipartError};
use axum::http::{Method, StatusCode, header::CONTENT_TYPE};
use std::time::Duration;

/// A file past its limit is still read up to here, and dropped: a browser shows no reply until it has sent all.
pub const MAX_BODY_BYTES: usize = 1 << 30;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_PARTS: usize = 100;
const BODY_TIME: Duration = Duration::from_secs(300);

type Refusal = (StatusCode, String);

#[derive(Clone, Default)]
pub struct Form {
    pub fields: Vec<(String, String)>,
    pub file: Option<File>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    /// `None` if it is too large.
    pub bytes: Option<Vec<u8>>,
}

fn too_much_text() -> Refusal {
    (StatusCode::PAYLOAD_TOO_LARGE, format!("The form is cut off, or has over {} MiB of text.\n", MAX_TEXT_BYTES >> 20))
}

impl Form {
    pub fn parse(encoded: &[u8]) -> Self {
        Self { fields: url::form_urlencoded::parse(encoded).into_owned().collect(), file: None }
    }

    pub async fn read(request: Request) -> Result<Self, Refusal> {
        if request.method() != Method::POST {
            return Ok(Self::parse(request.uri().query().unwrap_or_default().as_bytes()));
        }
        let body = async {
            if request.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
                return Self::parts(request).await;
            }
            Ok(Self::parse(&to_bytes(request.into_body(), MAX_TEXT_BYTES).await.map_err(|_| too_much_text())?))
        };
        let late = |_| (StatusCode::REQUEST_TIMEOUT, "The request did not arrive in time.\n".to_owned());
        tokio::time::timeout(BODY_TIME, body).await.map_err(late)?
    }

    async fn parts(request: Request) -> Result<Self, Refusal> {
        let broken =
            |error: MultipartError| (error.status(), format!("The form cannot be read: {}\n", error.body_text()));
        let mut parts = Multipart::from_request(request, &()).await.map_err(|it| (it.status(), it.body_text()))?;
        let (mut form, mut room) = (Self::default(), MAX_TEXT_BYTES);
        while let Some(mut part) = parts.next_field().await.map_err(broken)? {
            let file = part.file_name().map(str::to_owned);
            let limit = if file.is_some() { upload::MAX_BYTES } else { room };
            let mut kept = Some(Vec::new());
            while let Some(chunk) = part.chunk().await.map_err(broken)? {
                kept = kept.filter(|bytes| bytes.len() + chunk.len() <= limit);
                if let Some(bytes) = &mut kept {
                    bytes.extend_from_slice(&chunk);
                }
            }
            if let Some(name) = file {
                form.file = Some(File { name, bytes: kept });
            } else {
                let text = kept.filter(|_| form.fields.len() < MAX_PARTS).ok_or_else(too_much_text)?;
                room -= text.len();
                form.fields.push((part.name().unwrap_or_default().to_owned(), String::from_utf8_lossy(&text).into()));
            }
        }
        Ok(form)
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.trim())
    }

    /// The lines of a field that are not blank.
    pub fn lines<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.get(name).lines().map(str::trim).filter(|line| !line.is_empty())
    }

    /// Empty if it is not there.
    pub fn get<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().unwrap_or_default()
    }

    /// For sending back: without what was typed for a key's variable and may be the key itself.
    pub fn without_keys(&self) -> Self {
        let is_safe =
            |(name, value): &&(String, String)| !name.starts_with("key_env") || super::draft::is_variable(value.trim());
        Self { fields: self.fields.iter().filter(is_safe).cloned().collect(), ..Self::default() }
    }
}

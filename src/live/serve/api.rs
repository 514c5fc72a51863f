//! HTTP requests in, HTTP responses out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{
    ALLOW, AUTHORIZATION, CONTENT_TYPE, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE,
};
use hyper::{Method, StatusCode};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::gauges::Gauges;
use super::tokens::{Role, Tokens};
use super::{Handle, ReadTable};
use crate::activity::{ActivityCall, Edit};
use crate::events::Text;
use crate::machine::{Call, Protocol, Request};

const GAME_BODY_BYTES_MAX: usize = 64 << 10;
/// Room for a table of 100,000 rows.
const OPERATOR_BODY_BYTES_MAX: usize = 64 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) const RELOAD_TABLE: (&str, &str) = (ActivityCall::PART, "reload_table");

/// Reads the scenario's table file again, and replaces the running table with it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ReloadTable {
    /// Only says what would change.
    preview: bool,
    /// Allows the reload to end open occurrences.
    confirm_end: bool,
    /// With the key of an earlier edit, gives that edit's reply again.
    key: Text,
}

pub(super) type Response = hyper::Response<Full<Bytes>>;

pub(super) struct Api {
    pub handle: Handle,
    pub tokens: Tokens,
    pub protocols: Vec<Protocol>,
    pub openapi: Value,
    pub gauges: Arc<Gauges>,
    pub read_table: ReadTable,
}

/// A request that reached no part.
struct Rejection(StatusCode, String);

impl Api {
    pub async fn respond(&self, request: hyper::Request<Incoming>) -> Response {
        let response = self.route(request).await.unwrap_or_else(Rejection::into_response);
        self.gauges.responded(response.status().as_u16());
        response
    }

    async fn route(&self, request: hyper::Request<Incoming>) -> Result<Response, Rejection> {
        let (head, body) = request.into_parts();
        let path = head.uri.path();
        let is_get = head.method == Method::GET || head.method == Method::HEAD;
        if path == "/health" && is_get {
            return match self.gauges.healthy.get() {
                1 => Ok(json_response(StatusCode::OK, &br#"{"ok":true}"#[..])),
                _ => Err(Rejection(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "the server cannot commit; see its log".into(),
                )),
            };
        }
        let header = head.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
        let role = header.and_then(|header| self.tokens.role(header)).ok_or_else(|| {
            Rejection(
                StatusCode::UNAUTHORIZED,
                "send `Authorization: Bearer TOKEN`, with a token from beside the database".into(),
            )
        })?;
        if self.openapi["paths"].get(path).is_none() {
            return Err(Rejection(
                StatusCode::NOT_FOUND,
                format!("there is no {path}; /openapi.json lists the calls"),
            ));
        }
        match (path, path.strip_prefix("/v1/").and_then(|call| call.split_once('/'))) {
            (_, Some(call)) if head.method == Method::POST => {
                self.call(call, read_body(body, role).await?, role).await
            }
            ("/openapi.json", _) if is_get => {
                Ok(json_response(StatusCode::OK, self.openapi.to_string()))
            }
            ("/metrics", _) if is_get => Ok(response(
                StatusCode::OK,
                "application/openmetrics-text; version=1.0.0; charset=utf-8",
                self.gauges.render(),
            )),
            (_, call) => {
                let allowed = if call.is_some() { "POST" } else { "GET, HEAD" };
                let mut response =
                    Rejection(StatusCode::METHOD_NOT_ALLOWED, format!("{path} takes {allowed}"))
                        .into_response();
                response.headers_mut().insert(ALLOW, HeaderValue::from_static(allowed));
                Ok(response)
            }
        }
    }

    async fn call(
        &self,
        (part, name): (&str, &str),
        fields: Value,
        role: Role,
    ) -> Result<Response, Rejection> {
        let started = Instant::now();
        let forbidden =
            || Rejection(StatusCode::FORBIDDEN, "this call needs the operator's token".into());
        let protocol = self
            .protocols
            .iter()
            .find(|protocol| protocol.part == part)
            .expect("the path is described");
        let request = match (part, name) {
            RELOAD_TABLE if role < Role::Operator => return Err(forbidden()),
            RELOAD_TABLE => self.reload_table(fields).await?,
            _ => (protocol.request_from_json)(name, fields).map_err(bad_request)?,
        };
        if request.is_operator() && role < Role::Operator {
            return Err(forbidden());
        }
        let kind = request.kind();
        let reply = self
            .handle
            .send(request)
            .await
            .map_err(|error| Rejection(StatusCode::SERVICE_UNAVAILABLE, error.to_string()))?;
        self.gauges.answered(kind, started.elapsed());
        Ok(match (protocol.reply_to_json)(reply) {
            Ok(reply) => json_response(StatusCode::OK, reply),
            Err(refusal) => json_response(StatusCode::CONFLICT, refusal),
        })
    }

    async fn reload_table(&self, fields: Value) -> Result<Request, Rejection> {
        let ReloadTable { preview, confirm_end, key } =
            serde_json::from_value(fields).map_err(bad_request)?;
        let read_table = Arc::clone(&self.read_table);
        let rows = tokio::task::spawn_blocking(move || read_table())
            .await
            .map_err(bad_request)?
            .map_err(bad_request)?;
        let edit = Edit::Reload { rows };
        Ok(Request::new(if preview {
            ActivityCall::Preview { edit }
        } else {
            ActivityCall::Edit { key, edit, confirm_end }
        }))
    }
}

/// An empty body stands for `{}`.
async fn read_body(body: Incoming, role: Role) -> Result<Value, Rejection> {
    let bytes_max =
        if role == Role::Operator { OPERATOR_BODY_BYTES_MAX } else { GAME_BODY_BYTES_MAX };
    let too_large = || {
        Rejection(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the body is over the limit of {bytes_max} bytes"),
        )
    };
    if body.size_hint().lower() > bytes_max as u64 {
        return Err(too_large());
    }
    let bytes =
        match tokio::time::timeout(BODY_TIMEOUT, Limited::new(body, bytes_max).collect()).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(too_large()),
            Ok(Err(error)) => return Err(bad_request(error)),
            Err(_) => {
                return Err(Rejection(
                    StatusCode::REQUEST_TIMEOUT,
                    format!("the body took over {BODY_TIMEOUT:?}"),
                ));
            }
        };
    if bytes.is_empty() {
        return Ok(json!({}));
    }
    serde_json::from_slice(&bytes)
        .map(Value::Object)
        .map_err(|error| bad_request(format_args!("the body is not a JSON object: {error}")))
}

impl Rejection {
    fn into_response(self) -> Response {
        let mut response = json_response(self.0, json!({"error": self.1}).to_string());
        match self.0 {
            StatusCode::SERVICE_UNAVAILABLE => {
                response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"))
            }
            StatusCode::UNAUTHORIZED => {
                response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            _ => None,
        };
        response
    }
}

fn bad_request(cause: impl ToString) -> Rejection {
    Rejection(StatusCode::BAD_REQUEST, cause.to_string())
}

fn json_response(status: StatusCode, body: impl Into<Bytes>) -> Response {
    response(status, "application/json", body)
}

fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

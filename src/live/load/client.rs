//! The load test's HTTP client: a pool of keep-alive connections to one server.

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Mutex;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{AUTHORIZATION, HOST, HeaderValue};
use hyper::{Method, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::Semaphore;

use crate::machine::{Call, Outcome, Reply, Request};

const REPLY_BYTES_MAX: usize = 256 << 20;

type Cause = Box<dyn Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// The connection failed. Repeating the request may work.
    #[error("{0}")]
    Unavailable(Cause),
    #[error("the server is overloaded or recovering")]
    Rejected,
    /// The server is not the one that the scenario describes, or the token is wrong.
    #[error("{0}")]
    Wrong(String),
}

pub struct Client {
    address: SocketAddr,
    host: HeaderValue,
    authorization: HeaderValue,
    idle: Mutex<Vec<SendRequest<Full<Bytes>>>>,
    connections: Semaphore,
}

impl Client {
    /// `None` if the token could not stand in a header.
    pub fn new(address: SocketAddr, token: &str, connections: usize) -> Option<Client> {
        Some(Client {
            address,
            host: address.to_string().try_into().ok()?,
            authorization: format!("Bearer {token}").try_into().ok()?,
            idle: Mutex::default(),
            connections: Semaphore::new(connections),
        })
    }

    pub async fn call<C: Call>(&self, call: C) -> Result<Outcome<C>, CallError> {
        self.send(&Request::new(call)).await.map(Reply::into_outcome::<C>)
    }

    pub(super) async fn send(&self, request: &Request) -> Result<Reply, CallError> {
        // `{"VARIANT":FIELDS}`, in which the variant is a plain word.
        let tagged = Bytes::from(request.to_json());
        let colon =
            tagged.iter().position(|byte| *byte == b':').expect("a call is a variant with fields");
        let path =
            format!("/v1/{}/{}", request.part(), String::from_utf8_lossy(&tagged[2..colon - 1]));
        let fields = tagged.slice(colon + 1..tagged.len() - 1);
        let (status, body) =
            self.exchange(Method::POST, &path, fields).await.map_err(CallError::Unavailable)?;
        let text = || format!("{path} answered {status}: {:.200}", String::from_utf8_lossy(&body));
        let outcome = match status {
            StatusCode::OK => Ok(&body[..]),
            StatusCode::CONFLICT => Err(&body[..]),
            StatusCode::SERVICE_UNAVAILABLE => return Err(CallError::Rejected),
            _ => return Err(CallError::Wrong(text())),
        };
        (request.protocol().reply_from_json)(outcome).map_err(|_| CallError::Wrong(text()))
    }

    pub async fn get(&self, path: &str) -> Result<String, Cause> {
        let (_, body) = self.exchange(Method::GET, path, Bytes::new()).await?;
        Ok(String::from_utf8(body.into())?)
    }

    async fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Bytes,
    ) -> Result<(StatusCode, Bytes), Cause> {
        let _place = self.connections.acquire().await?;
        let mut sender = match self.take_idle() {
            Some(sender) => sender,
            None => self.connect().await?,
        };
        let request = hyper::Request::builder().method(method).uri(path).header(HOST, &self.host);
        let request = request.header(AUTHORIZATION, &self.authorization).body(Full::new(body))?;
        sender.ready().await?;
        let (head, body) = sender.send_request(request).await?.into_parts();
        let body = Limited::new(body, REPLY_BYTES_MAX).collect().await?.to_bytes();
        self.idle.lock().expect("nothing panics with the lock").push(sender);
        Ok((head.status, body))
    }

    fn take_idle(&self) -> Option<SendRequest<Full<Bytes>>> {
        let mut idle = self.idle.lock().expect("nothing panics with the lock");
        std::iter::from_fn(|| idle.pop()).find(|sender| !sender.is_closed())
    }

    async fn connect(&self) -> Result<SendRequest<Full<Bytes>>, Cause> {
        let socket = TcpStream::connect(self.address).await?;
        socket.set_nodelay(true)?;
        let (sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
        tokio::spawn(connection);
        Ok(sender)
    }
}

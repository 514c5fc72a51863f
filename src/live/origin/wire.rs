//! HTTP/1.1 written out by the origin itself, since a server library will not break the rules.

use std::io::{self, ErrorKind, Write};
use std::time::SystemTime;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use url::Url;

use crate::events::Text;
use crate::world::download::{Answer, Close, Conditions};

const HEAD_BYTES_MAX: usize = 1 << 16;
const HEADERS_MAX: usize = 64;
const PIECE_BYTES: u64 = 1 << 16;

pub(super) struct Request {
    pub url: Url,
    pub conditions: Conditions,
    pub authorization: Option<Text>,
}

pub(super) struct Wire {
    socket: TcpStream,
    unread: Vec<u8>,
}

impl Wire {
    pub fn new(socket: TcpStream) -> io::Result<Wire> {
        socket.set_nodelay(true)?;
        Ok(Wire { socket, unread: Vec::with_capacity(1024) })
    }

    /// Anything but a well-formed GET is an error, and so is the end of the connection.
    pub async fn read(&mut self) -> io::Result<Request> {
        loop {
            if let Some((request, len)) = parse(&self.unread)? {
                self.unread.drain(..len);
                return Ok(request);
            }
            if self.unread.len() > HEAD_BYTES_MAX
                || self.socket.read_buf(&mut self.unread).await? == 0
            {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
    }

    pub async fn write(&mut self, answer: &Answer) -> io::Result<()> {
        let Some(head) = &answer.head else { return Ok(()) };
        // A length on these would be that of the file, not of their body (RFC 9110, 8.6).
        let has_body = !matches!(head.status, 204 | 304);
        let is_chunked = has_body && head.content_length.is_none();
        let mut out = Vec::new();
        write!(out, "HTTP/1.1 {} \r\n", head.status)?;
        for (name, value) in
            answer.headers().filter(|(name, _)| has_body || *name != "content-length")
        {
            write!(out, "{name}: {value}\r\n")?;
        }
        if head.date.is_none() {
            write!(out, "date: {}\r\n", httpdate::fmt_http_date(SystemTime::now()))?;
        }
        out.extend(if is_chunked { &b"transfer-encoding: chunked\r\n\r\n"[..] } else { b"\r\n" });
        for start in answer.bytes.clone().step_by(PIECE_BYTES as usize) {
            let len = PIECE_BYTES.min(answer.bytes.end - start) as usize;
            if is_chunked {
                write!(out, "{len:x}\r\n")?;
            }
            append_piece(&mut out, answer, start, len);
            if is_chunked {
                out.extend(b"\r\n");
            }
            self.socket.write_all(&out).await?;
            out.clear();
        }
        if is_chunked && answer.close == Close::Clean {
            out.extend(b"0\r\n\r\n");
        }
        self.socket.write_all(&out).await
    }

    pub async fn wait_for_close(&mut self) -> io::Result<()> {
        tokio::io::copy(&mut self.socket, &mut tokio::io::sink()).await.map(drop)
    }
}

fn append_piece(out: &mut Vec<u8>, answer: &Answer, start: u64, len: usize) {
    let before = out.len();
    out.resize(before + len, 0);
    let piece = &mut out[before..];
    answer.content.fill(start, piece);
    if let Some(at) = answer.corrupt.filter(|at| (start..start + len as u64).contains(at)) {
        piece[(at - start) as usize] ^= 0xff;
    }
}

/// A request and its length, once all of it is there.
fn parse(bytes: &[u8]) -> io::Result<Option<(Request, usize)>> {
    let mut headers = [httparse::EMPTY_HEADER; HEADERS_MAX];
    let mut parsed = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(len) = parsed.parse(bytes).map_err(io::Error::other)? else {
        return Ok(None);
    };
    let header = |name: &str| {
        let found = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        str::from_utf8(found?.value).ok()
    };
    // Joining also takes the absolute form that a client sends to a proxy.
    let url = header("host")
        .zip(parsed.path.filter(|_| parsed.method == Some("GET")))
        .and_then(|(host, target)| Url::parse(&format!("http://{host}")).ok()?.join(target).ok())
        .filter(|url| url.scheme() == "http")
        .ok_or(ErrorKind::InvalidData)?;
    let authorization = header("authorization").map(Text::from);
    Ok(Some((Request { url, conditions: Conditions::read(header), authorization }, len)))
}

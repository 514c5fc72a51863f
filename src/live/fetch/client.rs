//! HTTP with keep-alive, proxies and TLS, and nothing clever: no redirect, retry or decoding.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::Response;
use url::Url;

use crate::download::{Ending, Get, Head};
use crate::events::{Text, text};

/// Short, so that a list with thousands of hosts does not use up the process's files.
const IDLE_MAX: Duration = Duration::from_secs(15);
const PLAIN_PROXY_VARIABLES: [&str; 4] = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];

pub(super) struct Client {
    use_proxy: bool,
    has_tls_proxy: bool,
    /// Has no certificates: loading them takes longer than a small download, and may fail.
    plain: OnceLock<Result<reqwest::Client, Text>>,
    secure: OnceLock<Result<reqwest::Client, Text>>,
}

impl Client {
    pub fn new(use_proxy: bool) -> Client {
        let is_tls = |name| std::env::var(name).is_ok_and(|proxy| proxy.starts_with("https:"));
        let has_tls_proxy = use_proxy && PLAIN_PROXY_VARIABLES.into_iter().any(is_tls);
        Client { use_proxy, has_tls_proxy, plain: OnceLock::new(), secure: OnceLock::new() }
    }

    /// `mirror` is the address at which the attempt began, with any credentials.
    pub async fn send(&self, get: &Get, mirror: &Url) -> Result<(Head, Response), Ending> {
        let needs_tls = get.url.scheme() == "https" || self.has_tls_proxy;
        let client = if needs_tls { &self.secure } else { &self.plain };
        let client = client.get_or_init(|| self.build(needs_tls).map_err(|error| reason(&error)));
        let client = client.as_ref().map_err(|why| Ending::Unusable(why.clone()))?;
        let mut url = Url::clone(&get.url);
        if get.credentials && get.redirects > 0 && url.username().is_empty() {
            // Neither can fail on an http address.
            let _ = (url.set_username(mirror.username()), url.set_password(mirror.password()));
        }
        let request =
            get.headers().fold(client.get(url), |it, (name, value)| it.header(name, &*value));
        let response = request.send().await.map_err(|error| ending(&error))?;
        let header =
            |name| response.headers().get(name).and_then(|it| str::from_utf8(it.as_bytes()).ok());
        Ok((Head::read(response.status().as_u16(), response.content_length(), header), response))
    }

    fn build(&self, needs_tls: bool) -> reqwest::Result<reqwest::Client> {
        // This fails only if the program has chosen its own, which then stands.
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but is light to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = reqwest::Client::builder()
            .user_agent(concat!("liveops/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_decompression()
            .pool_idle_timeout(IDLE_MAX);
        let builder = if self.use_proxy { builder } else { builder.no_proxy() };
        if needs_tls { builder.build() } else { builder.tls_certs_only([]).build() }
    }
}

fn ending(error: &reqwest::Error) -> Ending {
    let is_tls = causes(error).any(|cause| cause.is::<rustls::Error>());
    if error.is_builder() || (error.is_connect() && is_tls) {
        Ending::Unusable(reason(error))
    } else if error.is_connect() {
        Ending::Unreachable(reason(error))
    } else {
        Ending::Broken
    }
}

/// The innermost cause. Unlike the error itself it names no address, and so no password or token.
fn reason(error: &reqwest::Error) -> Text {
    causes(error).last().map_or("the request failed".into(), |cause| text!("{cause}"))
}

/// `io::Error::source` skips the error that it wraps, which is where a TLS error is.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<std::io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => cause.source(),
    })
}

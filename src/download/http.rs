//! The little of HTTP that the downloader speaks, as plain data.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use url::Url;

use super::{AssetId, Lane, TransferId, Validator};
use crate::events::{Text, text};
use crate::time::{Span, Time};

/// How much older than its response a modification date must be to count as strong. RFC 9110,
/// 8.8.2.2 asks for enough to rule out clock skew.
const STRONG_DATE_AGE: Span = Span::from_secs(60);

/// One GET request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Get {
    pub transfer: TransferId,
    pub asset: AssetId,
    /// Whose connection it uses.
    pub lane: Lane,
    pub url: Arc<Url>,
    /// Which of the asset's mirrors led here.
    pub mirror: u8,
    /// How many redirects led here.
    pub redirects: u8,
    /// Whether the mirror's credentials may be sent. They may not once a redirect left its origin.
    pub credentials: bool,
    pub range_from: Option<u64>,
    pub if_range: Option<Text>,
    pub if_none_match: Option<Text>,
    pub if_modified_since: Option<Text>,
}

impl Get {
    /// For the whole file, straight from a mirror.
    pub fn plain(
        transfer: TransferId,
        asset: AssetId,
        lane: Lane,
        mirror: u8,
        url: Arc<Url>,
    ) -> Get {
        Get {
            transfer,
            asset,
            lane,
            url,
            mirror,
            redirects: 0,
            credentials: true,
            range_from: None,
            if_range: None,
            if_none_match: None,
            if_modified_since: None,
        }
    }

    /// All the headers that give this request its meaning.
    pub fn headers(&self) -> impl Iterator<Item = (&'static str, Text)> + use<> {
        [
            ("accept-encoding", Some(Text::new_static("identity"))),
            ("range", self.range_from.map(|from| text!("bytes={from}-"))),
            ("if-range", self.if_range.clone()),
            ("if-none-match", self.if_none_match.clone()),
            ("if-modified-since", self.if_modified_since.clone()),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
    }
}

/// A final response's status, and the headers that matter, unparsed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub status: u16,
    /// The length that frames the body; `None` if it is chunked or ends with the connection.
    pub content_length: Option<u64>,
    pub content_range: Option<Text>,
    pub etag: Option<Text>,
    pub last_modified: Option<Text>,
    pub date: Option<Text>,
    pub retry_after: Option<Text>,
    pub location: Option<Text>,
}

/// A `Content-Range`, with its end excluded. An unsatisfied range has no `bytes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ContentRange {
    pub bytes: Option<(u64, u64)>,
    pub total: Option<u64>,
}

impl Head {
    /// Reads a response through `header`, which is asked for names in lower case.
    pub fn read<'a>(
        status: u16,
        content_length: Option<u64>,
        header: impl Fn(&'static str) -> Option<&'a str>,
    ) -> Head {
        let header = |name| header(name).map(|value| Text::from(value.trim()));
        Head {
            status,
            content_length,
            content_range: header("content-range"),
            etag: header("etag"),
            last_modified: header("last-modified"),
            date: header("date"),
            retry_after: header("retry-after"),
            location: header("location"),
        }
    }

    /// `None` if it is absent or invalid (RFC 9110, 14.4).
    pub(super) fn range(&self) -> Option<ContentRange> {
        let (unit, rest) = self.content_range.as_ref()?.split_once(' ')?;
        let (bytes, total) = rest.split_once('/').filter(|_| unit.eq_ignore_ascii_case("bytes"))?;
        let total = if total == "*" { None } else { Some(total.parse().ok()?) };
        if bytes == "*" {
            return Some(ContentRange { bytes: None, total });
        }
        let (first, last) = bytes.split_once('-')?;
        let (start, end) = (first.parse().ok()?, last.parse::<u64>().ok()?.checked_add(1)?);
        (start < end && total.is_none_or(|total| end <= total))
            .then_some(ContentRange { bytes: Some((start, end)), total })
    }

    /// A date counts from the response's own `Date`, since a player's clock may be far off.
    pub(super) fn wait(&self, now: Time) -> Span {
        match &self.retry_after {
            None => Span::ZERO,
            Some(text) => match text.parse::<u64>() {
                Ok(secs) => Span::from_secs(secs.try_into().unwrap_or(i64::MAX)),
                Err(_) => date(text).map_or(Span::ZERO, |at| at - self.sent().unwrap_or(now)),
            },
        }
    }

    /// An entity tag rules out the date, even when it is weak (RFC 9110, 13.1.5).
    pub(super) fn validator(&self, source: u64) -> Option<Validator> {
        // Neither is a tag, and `If-None-Match: *` would match every later version too.
        if let Some(etag) = self.etag.as_ref().filter(|etag| !matches!(etag.as_str(), "" | "*")) {
            let is_strong = etag.starts_with('"');
            return Some(Validator { source, value: etag.clone(), is_etag: true, is_strong });
        }
        let value = self.last_modified.clone()?;
        let modified = date(&value)?;
        let is_strong = self.sent().is_some_and(|sent| sent - modified >= STRONG_DATE_AGE);
        Some(Validator { source, value, is_etag: false, is_strong })
    }

    fn sent(&self) -> Option<Time> {
        date(self.date.as_ref()?)
    }
}

fn date(text: &str) -> Option<Time> {
    let since_epoch = httpdate::parse_http_date(text).ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(Time::EPOCH + since_epoch.into())
}

pub(super) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

//! How an origin answers a request, rightly or under faults. It is a pure function, so the
//! simulated origin and the real one cannot drift apart.

use std::ops::Range;
use std::time::UNIX_EPOCH;

use super::Fault;
use crate::download::{Get, Head};
use crate::events::download::Validators;
use crate::events::{Text, text};
use crate::random::Seed;
use crate::time::{Span, Time};

const PORTAL_BYTES: u64 = 1_400;
/// Version `n` of every file was last modified `n` seconds after the start of 2001.
const FIRST_MODIFIED: Time = Time::from_secs(978_307_200);

/// A file on an origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hosted {
    pub content: Content,
    pub size: u64,
    pub validators: Validators,
}

/// Names an endless run of bytes. The simulator keeps the name; a real origin writes the bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Content {
    pub file: u32,
    pub version: u32,
}

/// The headers of a request that an origin acts on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    pub range_from: Option<u64>,
    pub if_range: Option<Text>,
    /// `If-None-Match` or `If-Modified-Since`.
    pub unless: Option<Text>,
}

/// After `delay`, send `head` if there is one, then the bytes, and then `close`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub delay: Span,
    /// With no `content_length`, the body is chunked.
    pub head: Option<Head>,
    pub content: Content,
    /// The offsets in `content` that are really sent.
    pub bytes: Range<u64>,
    /// The offset of a byte to invert. It lies within `bytes`.
    pub corrupt: Option<u64>,
    pub close: Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Close {
    /// Ends the body properly; the connection can be used again.
    Clean,
    Reset,
    /// Holds the connection open until the client gives up.
    Stall,
}

impl Content {
    pub const PORTAL: Content = Content { file: u32::MAX, version: 0 };

    /// Writes the bytes that start at `offset`.
    pub fn fill(self, offset: u64, buffer: &mut [u8]) {
        let seed = Seed(self.file.into()).with(self.version.into());
        let word = |index| seed.with(index).0.to_le_bytes();
        let bytes = (offset / 8..).flat_map(word).skip((offset % 8) as usize);
        buffer.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
    }
}

impl Conditions {
    /// Reads a request through `header`, which is asked for names in lower case.
    pub fn read<'a>(header: impl Fn(&'static str) -> Option<&'a str>) -> Conditions {
        let from = |range: &str| range.strip_prefix("bytes=")?.strip_suffix('-')?.parse().ok();
        Conditions {
            range_from: header("range").and_then(from),
            if_range: header("if-range").map(Text::from),
            unless: header("if-none-match").or_else(|| header("if-modified-since")).map(Text::from),
        }
    }
}

impl From<&Get> for Conditions {
    fn from(get: &Get) -> Conditions {
        let unless = get.if_none_match.as_ref().or(get.if_modified_since.as_ref()).cloned();
        Conditions { range_from: get.range_from, if_range: get.if_range.clone(), unless }
    }
}

impl Answer {
    /// The head's headers, `Content-Length` included.
    pub fn headers(&self) -> impl Iterator<Item = (&'static str, Text)> + use<> {
        let head = self.head.clone().unwrap_or_default();
        [
            ("content-length", head.content_length.map(|length| text!("{length}"))),
            ("content-range", head.content_range),
            ("etag", head.etag),
            ("last-modified", head.last_modified),
            ("date", head.date),
            ("retry-after", head.retry_after),
            ("location", head.location),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
    }

    fn of(head: Head, content: Content, bytes: Range<u64>) -> Answer {
        let head = Some(Head { content_length: Some(bytes.end - bytes.start), ..head });
        Answer { delay: Span::ZERO, head, content, bytes, corrupt: None, close: Close::Clean }
    }

    /// Applies a fault that acts on a response once it has been chosen.
    fn spoil(&mut self, fault: &Fault, size: u64, now: Time) {
        let Some(head) = &mut self.head else { return };
        let has_body = matches!(head.status, 200 | 206);
        match *fault {
            Fault::Delay(delay) => self.delay += delay,
            Fault::HangUp => self.say_nothing(Close::Reset),
            Fault::Silence => self.say_nothing(Close::Stall),
            Fault::RetryAfter(secs) => head.retry_after = Some(text!("{secs}")),
            Fault::RetryAfterDate(secs) => {
                head.date = Some(http_date(now));
                head.retry_after = Some(http_date(now + Span::from_secs(secs.into())));
            }
            Fault::Chunked if has_body => head.content_length = None,
            Fault::RangedSliceAs200 if has_body && head.content_range.is_some() => {
                head.content_length = None
            }
            Fault::Overlong(extra) if has_body && self.bytes.end == size => {
                head.content_length = None;
                self.bytes.end += extra;
            }
            Fault::Short(at) if self.bytes.contains(&at) => {
                head.content_length = None;
                self.stop_at(at, Close::Clean);
            }
            Fault::Reset(at) if at == self.bytes.end && head.content_length.is_none() => {
                self.close = Close::Reset;
            }
            Fault::Reset(at) if self.bytes.contains(&at) => self.stop_at(at, Close::Reset),
            Fault::Stall(at) if self.bytes.contains(&at) => self.stop_at(at, Close::Stall),
            Fault::Corrupt(at) if self.bytes.contains(&at) => self.corrupt = Some(at),
            _ => {}
        }
    }

    fn say_nothing(&mut self, close: Close) {
        self.head = None;
        self.stop_at(self.bytes.start, close);
    }

    fn stop_at(&mut self, offset: u64, close: Close) {
        (self.bytes.end, self.close) = (offset, close);
        self.corrupt = self.corrupt.filter(|at| *at < offset);
    }
}

impl Hosted {
    /// The answer to a request for this file.
    ///
    /// ```
    /// use liveops_sim::time::Time;
    /// use liveops_sim::world::download::*;
    ///
    /// let content = Content { file: 0, version: 1 };
    /// let file = Hosted { content, size: 1000, validators: Validators::StrongEtag };
    /// let resume = Conditions { range_from: Some(400), ..Conditions::default() };
    /// let answer = file.answer(&resume, &[Fault::Reset(700)], Time::EPOCH);
    /// assert_eq!(answer.head.unwrap().content_range.unwrap(), "bytes 400-999/1000");
    /// assert_eq!((answer.bytes, answer.close), (400..700, Close::Reset));
    /// ```
    pub fn answer(mut self, request: &Conditions, faults: &[Fault], now: Time) -> Answer {
        let mut instead = None;
        for fault in faults {
            let empty = |head| Some(Answer::of(head, self.content, 0..0));
            match fault {
                Fault::Version(version) => self.content.version = *version,
                Fault::Status(code) => instead = empty(status(*code)),
                Fault::Redirect(to) => {
                    instead = empty(Head { location: Some(to.clone()), ..status(302) })
                }
                Fault::Portal => {
                    instead = Some(Answer::of(status(200), Content::PORTAL, 0..PORTAL_BYTES));
                }
                _ => {}
            }
        }
        let mut answer = instead.unwrap_or_else(|| self.serve(request, faults, now));
        faults.iter().for_each(|fault| answer.spoil(fault, self.size, now));
        answer
    }

    fn serve(self, request: &Conditions, faults: &[Fault], now: Time) -> Answer {
        let mut head = self.head(now);
        let current = head.etag.as_ref().or(head.last_modified.as_ref());
        if current.is_some() && request.unless.as_ref() == current {
            return Answer::of(Head { status: 304, ..head }, self.content, 0..0);
        }
        let strong = current.filter(|_| self.validators != Validators::WeakEtag);
        let same = request.if_range.is_none() || request.if_range.as_ref() == strong;
        let honoured = (same || faults.contains(&Fault::IfRangeIgnored))
            && !faults.contains(&Fault::RangeIgnored);
        let size = self.size;
        let unasked = (size > 0 && faults.contains(&Fault::RangeUnasked)).then_some(0);
        let bytes = match request.range_from.filter(|_| honoured).or(unasked) {
            None => 0..size,
            Some(from) if from >= size => {
                (head.status, head.content_range) = (416, Some(text!("bytes */{size}")));
                0..0
            }
            Some(from) if faults.contains(&Fault::SliceAs200) => from..size,
            Some(from) => {
                let bytes = faults.iter().fold(from..size, misplace);
                let range = text!("bytes {}-{}/{size}", bytes.start, bytes.end - 1);
                let status = if faults.contains(&Fault::RangedSliceAs200) { 200 } else { 206 };
                (head.status, head.content_range) = (status, Some(range));
                bytes
            }
        };
        Answer::of(head, self.content, bytes)
    }

    fn head(self, now: Time) -> Head {
        let mut head = status(200);
        let version = self.content.version;
        match self.validators {
            Validators::StrongEtag => head.etag = Some(text!("\"{version}\"")),
            Validators::WeakEtag => head.etag = Some(text!("W/\"{version}\"")),
            Validators::LastModified => {
                head.last_modified =
                    Some(http_date(FIRST_MODIFIED + Span::from_secs(version.into())));
                head.date = Some(http_date(now));
            }
            Validators::None => {}
        }
        head
    }
}

fn misplace(bytes: Range<u64>, fault: &Fault) -> Range<u64> {
    match *fault {
        Fault::RangeShifted(by) => {
            bytes.start.saturating_add_signed(by).min(bytes.end - 1)..bytes.end
        }
        Fault::RangeCut(most) => {
            bytes.start..bytes.end.min(bytes.start.saturating_add(most.max(1)))
        }
        _ => bytes,
    }
}

fn status(status: u16) -> Head {
    Head { status, ..Head::default() }
}

fn http_date(time: Time) -> Text {
    text!("{}", httpdate::HttpDate::from(UNIX_EPOCH + (time - Time::EPOCH).to_duration()))
}

//! What to ask a mirror for, and what its response means (RFC 9110).

use std::sync::Arc;

use url::Url;

use super::http::{ContentRange, is_http};
use super::job::Job;
use super::record::agree;
use super::{Asset, Cause, Get, Head, Mirror, Partial, Record, Validator};
use crate::random::Seed;
use crate::time::{Span, Time};

/// What follows an attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Next {
    /// The partial file is whole.
    Verify,
    /// The file in place is current.
    Unchanged,
    /// Nothing went wrong, and more is to be fetched.
    Continue,
    Redirect(Arc<Url>),
    /// Try again, but not sooner than this.
    Retry(Cause, Span),
    /// The content is wrong: begin again from zero.
    Restart(Cause),
    /// This mirror does not have the asset.
    RuleOut(Cause),
}

/// Where a body belongs in the file.
#[derive(Debug)]
pub(super) struct Placement {
    pub offset: u64,
    pub end: Option<u64>,
    pub record: Record,
}

/// Whom a request asks. Two files may have equal validators (RFC 9110, 8.8.1), so one is good only at
/// the mirror that gave it, and only while that does not redirect to a different path than it did.
/// Hosts and queries are left out, since networks vary them from one request to the next.
#[derive(Clone, Copy)]
struct Source {
    mirror: u64,
    /// A fingerprint of the path that a redirect led to, or else 0.
    detour: u32,
}

impl Source {
    fn of(get: &Get, mirror: &Mirror) -> Source {
        let detour = if get.redirects == 0 { 0 } else { Seed(0).named(get.url.path()).0 as u32 };
        Source { mirror: mirror.key, detour }
    }

    /// What a [`Validator`] stores.
    fn key(self) -> u64 {
        self.mirror ^ u64::from(self.detour)
    }

    fn honours(self, validator: &Validator) -> bool {
        let fits = |then| then == self.detour || then == 0 || self.detour == 0;
        u32::try_from(validator.source ^ self.mirror).is_ok_and(fits)
    }
}

/// Makes a request resume the job's partial file or revalidate its old one, where that is safe.
pub(super) fn add_conditions(get: &mut Get, job: &Job, mirror: &Mirror) {
    let source = Source::of(get, mirror);
    if let Some(Partial { len: len @ 1.., record }) = &job.partial {
        let strong = record.validator.as_ref().filter(|it| it.is_strong && source.honours(it));
        if strong.is_some() || record.checksum.is_some() {
            get.range_from = Some(*len);
            get.if_range = strong.map(|validator| validator.value.clone());
            return;
        }
    }
    match job.cached.as_ref().map(|(_, it)| it).filter(|it| source.honours(it)) {
        Some(etag) if etag.is_etag => get.if_none_match = Some(etag.value.clone()),
        Some(date) => get.if_modified_since = Some(date.value.clone()),
        None => {}
    }
}

pub(super) struct Exchange<'a> {
    pub asset: &'a Asset,
    pub mirror: &'a Mirror,
    pub partial: Option<&'a Partial>,
    pub get: &'a Get,
    pub head: &'a Head,
}

impl Exchange<'_> {
    /// Where to put the body, or what to do in place of reading it.
    pub fn judge(&self, now: Time, redirects_max: u8) -> Result<Placement, Next> {
        let Exchange { get, head, .. } = self;
        let revalidating = get.if_none_match.is_some() || get.if_modified_since.is_some();
        match head.status {
            200 => self.whole(),
            206 => self.part().ok_or(Next::Restart(Cause::WrongRange)),
            304 if revalidating => Err(Next::Unchanged),
            416 if get.range_from.is_some() => Err(self.nothing_left()),
            301 | 302 | 303 | 307 | 308 => {
                Err(self.redirect(redirects_max).map_or_else(Next::RuleOut, Next::Redirect))
            }
            // A 5xx that is not registered, such as a CDN's 522, counts as 500 (RFC 9110, 15).
            408 | 429 | 500 | 502..=504 | 509 | 512.. => {
                Err(Next::Retry(Cause::Status(head.status), head.wait(now)))
            }
            status => Err(Next::RuleOut(Cause::Status(status))),
        }
    }

    /// A 200 starts the file afresh, whatever was asked for. Some servers label a slice 200, which
    /// its range or a size that is already known gives away.
    fn whole(&self) -> Result<Placement, Next> {
        let length = self.head.content_length;
        let mut record = self.record(None);
        let same_version = |held: &&Partial| {
            let both = held.record.validator.as_ref().zip(record.validator.as_ref());
            both.is_some_and(|(old, new)| self.source().honours(old) && old.value == new.value)
        };
        let seen_before = self.resumed().filter(same_version).and_then(|held| held.record.size);
        let is_slice = self.head.range().is_some_and(|ContentRange { bytes, total }| {
            bytes.is_some_and(|(start, end)| start > 0 || !agree(Some(end), total))
        });
        if is_slice || !agree(seen_before, length) {
            return Err(Next::Restart(Cause::WrongRange));
        }
        if !agree(self.asset.size, length) {
            return Err(Next::Restart(Cause::WrongSize));
        }
        record.size = self.asset.size.or(length).or(seen_before);
        // With no length it may be a slice all the same, so only a checksum can vouch for a resume.
        if let Some(validator) = &mut record.validator {
            validator.is_strong &= length.is_some() || self.get.range_from.is_none();
        }
        Ok(Placement { offset: 0, end: record.size, record })
    }

    /// A 206 fits if it is of the same file, leaves no gap and brings something new.
    fn part(&self) -> Option<Placement> {
        let ContentRange { bytes, total } = self.head.range()?;
        let (start, end) = bytes?;
        let have = self.get.range_from.unwrap_or(0);
        let known = self.asset.size.or(self.resumed().and_then(|held| held.record.size));
        let mut record = self.record(known.or(total));
        if self.get.if_range.is_some() {
            record.validator = self.resumed().and_then(|held| held.record.validator.clone());
        }
        let fits = (start..end).contains(&have)
            && agree(known, total)
            && known.is_none_or(|size| end <= size)
            && agree(self.head.content_length, Some(end - start))
            && self.is_same_version();
        let strong = record.validator.as_ref().is_some_and(|validator| validator.is_strong);
        let can_finish = record.size == Some(end) || strong || record.checksum.is_some();
        (fits && can_finish).then_some(Placement { offset: start, end: Some(end), record })
    }

    /// A 416 says that the partial file is at least as long as the real one.
    fn nothing_left(&self) -> Next {
        let total = self.head.range().and_then(|range| range.total);
        let known = self.asset.size.or(self.resumed().and_then(|held| held.record.size));
        let have = self.get.range_from;
        let vouched = total.or(known).is_some() || self.asset.checksum.is_some();
        if vouched && agree(total, have) && agree(known, have) && self.is_same_version() {
            Next::Verify
        } else {
            Next::Restart(Cause::WrongRange)
        }
    }

    fn redirect(&self, redirects_max: u8) -> Result<Arc<Url>, Cause> {
        let from = &self.get.url;
        let target = self.head.location.as_ref().and_then(|location| from.join(location).ok());
        let mut target = target.filter(is_http).ok_or(Cause::BadRedirect)?;
        if from.scheme() == "https" && target.scheme() == "http" {
            return Err(Cause::InsecureRedirect);
        }
        if self.get.redirects >= redirects_max {
            return Err(Cause::RedirectLoop);
        }
        if target.origin() != from.origin() {
            target.set_username("").and(target.set_password(None)).or(Err(Cause::BadRedirect))?;
        }
        Ok(Arc::new(target))
    }

    fn source(&self) -> Source {
        Source::of(self.get, self.mirror)
    }

    fn resumed(&self) -> Option<&Partial> {
        self.get.range_from.and(self.partial)
    }

    /// Exposes a server that ignores `If-Range`.
    fn is_same_version(&self) -> bool {
        let sent = self.head.validator(self.source().key()).map(|validator| validator.value);
        agree(self.get.if_range.as_ref(), sent.as_ref())
    }

    fn record(&self, size: Option<u64>) -> Record {
        let validator = self.head.validator(self.source().key());
        Record { size, checksum: self.asset.checksum, tag: self.asset.tag.clone(), validator }
    }
}

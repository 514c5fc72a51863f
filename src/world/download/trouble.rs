//! The steps of a plan that concern downloads, and how they are drawn from a seed.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::input::Problem;
use crate::input::downloads::MIRRORS_MAX;
use crate::random::Random;
use crate::time::Span;
use crate::world::{Action, Draft, Rates, Setup};

const SECOND: Span = Span::from_secs(1);
const MINUTE: Span = Span::from_mins(1);
const HOUR: Span = Span::from_hours(1);

/// Without a `mirror`, a step strikes all of them. With `every`, it strikes each player for only
/// half of each such period. `players` and `share` are shares, of players and of requests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::VariantNames)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Trouble {
    /// Connections are refused and broken or, if `silent`, swallowed.
    Outage {
        #[serde(rename = "for")]
        lasts: Span,
        mirror: Option<u8>,
        #[serde(default = "all")]
        players: f64,
        every: Option<Span>,
        #[serde(default)]
        silent: bool,
    },
    /// Edges answer 502 for what they have not cached.
    OriginDown {
        #[serde(rename = "for")]
        lasts: Span,
        mirror: Option<u8>,
    },
    /// The origin answers `by` later, with this share of its bandwidth.
    SlowOrigin {
        #[serde(rename = "for")]
        lasts: Span,
        mirror: Option<u8>,
        #[serde(default)]
        by: Span,
        #[serde(default = "all")]
        bandwidth: f64,
    },
    /// Round trips take `latency` and up to `jitter` longer, and links keep a share of `bandwidth`.
    SlowNetwork {
        #[serde(rename = "for")]
        lasts: Span,
        #[serde(default = "all")]
        players: f64,
        #[serde(default)]
        latency: Span,
        #[serde(default)]
        jitter: Span,
        #[serde(default = "all")]
        bandwidth: f64,
    },
    /// Requests get this status. `Retry-After` comes as seconds or as a date.
    HttpStatus {
        #[serde(rename = "for")]
        lasts: Span,
        status: u16,
        retry_after: Option<Span>,
        mirror: Option<u8>,
        #[serde(default = "all")]
        share: f64,
        every: Option<Span>,
    },
    BadResponses {
        #[serde(rename = "for")]
        lasts: Span,
        flaw: Flaw,
        mirror: Option<u8>,
        #[serde(default = "all")]
        share: f64,
    },
    /// An edge, or without `edge` all of them, serves the version before the current one.
    StaleEdge {
        #[serde(rename = "for")]
        lasts: Span,
        mirror: Option<u8>,
        edge: Option<u16>,
    },
    /// A share of writes finds the disk full.
    DiskFull {
        #[serde(rename = "for")]
        lasts: Span,
        #[serde(default = "all")]
        share: f64,
    },
    /// A share of runs loses power within seconds, and is opened again.
    ClientCrashes {
        #[serde(rename = "for")]
        lasts: Span,
        #[serde(default = "all")]
        share: f64,
    },
    /// A share of finished files is found deleted, cut short or altered.
    DamagedFiles {
        #[serde(rename = "for")]
        lasts: Span,
        #[serde(default = "all")]
        share: f64,
    },
    /// A share of the assets is replaced. With `rush`, every player comes for them within it.
    Patch {
        #[serde(default = "all")]
        share: f64,
        rush: Option<Span>,
    },
}

/// What is wrong with a response. Those that spoil a resumed transfer first break a fresh one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Reset,
    /// After the last byte of a chunked body.
    ResetAtEnd,
    Stall,
    HangUp,
    Silence,
    Corrupt,
    Short,
    Overlong,
    Portal,
    RangeIgnored,
    RangeShifted,
    RangeCut,
    Slice,
    /// The file changes between two attempts.
    Replaced,
    /// The same, on a server that ignores `If-Range`.
    IfRangeIgnored,
    Redirect,
    RedirectLoop,
    InsecureRedirect,
    /// A slice sent as a 200 that only its `Content-Range` gives away.
    RangedSlice,
    /// A 206 for the whole file, which nobody asked for.
    RangeUnasked,
    /// A 416 for a range that exists.
    RangeRefused,
}

fn all() -> f64 {
    1.0
}

impl Trouble {
    pub fn lasts(self) -> Span {
        match self {
            Self::Outage { lasts, .. }
            | Self::OriginDown { lasts, .. }
            | Self::SlowOrigin { lasts, .. }
            | Self::SlowNetwork { lasts, .. }
            | Self::HttpStatus { lasts, .. }
            | Self::BadResponses { lasts, .. }
            | Self::StaleEdge { lasts, .. }
            | Self::DiskFull { lasts, .. }
            | Self::ClientCrashes { lasts, .. }
            | Self::DamagedFiles { lasts, .. } => lasts,
            Self::Patch { .. } => Span::ZERO,
        }
    }

    /// The one mirror that it is limited to.
    pub fn mirror(self) -> Option<u8> {
        match self {
            Self::Outage { mirror, .. }
            | Self::OriginDown { mirror, .. }
            | Self::SlowOrigin { mirror, .. }
            | Self::HttpStatus { mirror, .. }
            | Self::BadResponses { mirror, .. }
            | Self::StaleEdge { mirror, .. } => mirror,
            _ => None,
        }
    }

    /// Its harm outlasts it by the wait that it has told clients to keep.
    fn harms_for(self) -> Span {
        match self {
            Self::HttpStatus { lasts, retry_after, .. } => lasts + retry_after.unwrap_or_default(),
            _ => self.lasts(),
        }
    }

    fn validate(self) -> Result<(), Problem> {
        let length = |key, span| Problem::unless_within(key, span, Span::ZERO..=Span::LIMIT);
        let part = |key, share| Problem::unless_within(key, share, 0.0..=1.0);
        let speed = |share| Problem::unless_within("bandwidth", share, 0.001..=1.0);
        let period = |every: Option<Span>| {
            Problem::unless_within("every", every.unwrap_or(SECOND), SECOND..=Span::LIMIT)
        };
        length("for", self.lasts())?;
        Problem::unless_within("mirror", self.mirror().unwrap_or(0), 0..=MIRRORS_MAX - 1)?;
        match self {
            Self::Outage { players, every, .. } => part("players", players).and(period(every)),
            Self::OriginDown { .. } | Self::StaleEdge { .. } => Ok(()),
            Self::SlowOrigin { by, bandwidth, .. } => length("by", by).and(speed(bandwidth)),
            Self::SlowNetwork { players, latency, jitter, bandwidth, .. } => {
                part("players", players).and(speed(bandwidth))?;
                length("latency", latency).and(length("jitter", jitter))
            }
            Self::HttpStatus { status, retry_after, share, every, .. } => {
                Problem::unless_within("status", status, 400..=599)?;
                length("retry_after", retry_after.unwrap_or_default())?;
                part("share", share).and(period(every))
            }
            Self::BadResponses { share, .. }
            | Self::DiskFull { share, .. }
            | Self::ClientCrashes { share, .. }
            | Self::DamagedFiles { share, .. } => part("share", share),
            Self::Patch { share, rush } => {
                part("share", share).and(length("rush", rush.unwrap_or_default()))
            }
        }
    }
}

/// Registers the verbs and the kinds of fault. With no mirrors, downloads are off and none is drawn.
pub(crate) fn install(setup: &mut Setup, mirrors: u8) {
    setup.verbs(|trouble: Trouble, _| {
        trouble.validate().map(|()| Action::world(trouble, trouble.harms_for()))
    });
    // A download takes seconds, so only a long spell is likely to meet one.
    let mut kind = |name, harsh: f64, draw: fn(&mut Draft<'_>, Span, Option<u8>) -> Trouble| {
        setup.fault(name, Rates { mild: harsh / 5.0, harsh }, move |draft| {
            if mirrors > 0 {
                let time = draft.anywhen();
                let lasts = draft.lasting(time, HOUR / 2, HOUR * 12);
                let mirror = draft.random.below(mirrors.into()) as u8;
                let mirror = draft.random.chance(0.5).then_some(mirror);
                let trouble = draw(draft, lasts, mirror);
                draft.push(time, &trouble);
            }
        });
    };
    kind("outage", 0.6, |draft, lasts, mirror| Trouble::Outage {
        lasts,
        mirror,
        players: tenths(draft, 10),
        every: Some(whole_seconds(draft, SECOND * 2, MINUTE * 4)),
        silent: draft.random.chance(0.3),
    });
    kind("origin_down", 0.2, |_, lasts, mirror| Trouble::OriginDown { lasts: lasts / 4, mirror });
    kind("slow_origin", 0.2, |draft, lasts, mirror| Trouble::SlowOrigin {
        lasts,
        mirror,
        by: draft.random.log_span(SECOND / 10, SECOND * 15),
        bandwidth: 1.0 / draft.random.log_uniform(1, 1_000) as f64,
    });
    kind("slow_network", 0.5, |draft, lasts, _| Trouble::SlowNetwork {
        lasts,
        players: tenths(draft, 10),
        latency: draft.random.log_span(SECOND / 100, SECOND),
        jitter: draft.random.log_span(SECOND / 100, SECOND),
        bandwidth: 1.0 / draft.random.log_uniform(1, 100) as f64,
    });
    kind("http_status", 1.0, http_status);
    kind("bad_responses", 3.0, |draft, lasts, mirror| Trouble::BadResponses {
        lasts,
        flaw: *draft.random.pick(Flaw::VARIANTS).expect("there are flaws"),
        mirror,
        share: tenths(draft, 9),
    });
    kind("stale_edge", 0.3, |draft, lasts, mirror| Trouble::StaleEdge {
        lasts,
        mirror,
        edge: draft.random.chance(0.5).then_some(0),
    });
    kind("disk_full", 0.2, |draft, lasts, _| Trouble::DiskFull { lasts, share: tenths(draft, 5) });
    kind("client_crashes", 0.6, |draft, lasts, _| Trouble::ClientCrashes {
        lasts,
        share: tenths(draft, 7),
    });
    kind("damaged_files", 0.3, |draft, lasts, _| Trouble::DamagedFiles {
        lasts,
        share: tenths(draft, 10),
    });
    kind("patch", 0.4, |draft, _, _| Trouble::Patch { share: tenths(draft, 10), rush: None });
}

fn http_status(draft: &mut Draft<'_>, lasts: Span, mirror: Option<u8>) -> Trouble {
    let statuses = [403, 404, 404, 404, 408, 429, 429, 500, 501, 502, 503, 503, 504, 522];
    let status = *draft.random.pick(&statuses).expect("there are statuses");
    let wait = whole_seconds(draft, SECOND, MINUTE * 2);
    let period = whole_seconds(draft, SECOND * 2, MINUTE * 8);
    let (share, every) =
        if draft.random.chance(0.5) { (1.0, Some(period)) } else { (tenths(draft, 7), None) };
    let retry_after = (matches!(status, 429 | 503) && draft.random.chance(0.7)).then_some(wait);
    Trouble::HttpStatus { lasts, status, retry_after, mirror, share, every }
}

fn tenths(draft: &mut Draft<'_>, most: u64) -> f64 {
    draft.random.between(1, most) as f64 / 10.0
}

fn whole_seconds(draft: &mut Draft<'_>, shortest: Span, longest: Span) -> Span {
    Span::from_secs(draft.random.log_span(shortest, longest).secs())
}

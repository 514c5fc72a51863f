//! The driver's work on the network: one HTTP request, from sending it to its end.

use super::disk::{Write, checksum};
use super::flows::FlowId;
use super::outside::Alarm;
use super::run::Driver;
use crate::download::{AssetId, DiskError, Ending, Get, Input, Place, Receive, TransferId};
use crate::events::download::{Address, Condition, How, Proof, Requested, Validators};
use crate::events::{DownloadEvent, Text};
use crate::random::{Random, Seed};
use crate::time::Span;
use crate::world::download::{Answer, Close, Fault};
use crate::world::download::{Fate, Passage, Source, Storm};

/// From an edge to its origin and back.
const ORIGIN_ROUND_TRIP: Span = Span::from_millis(40);
/// Long enough for a new request to find the transfer still closing.
const ABORT_TAKES: Span = Span::from_millis(1);

pub(super) struct Transfer {
    id: TransferId,
    asset: AssetId,
    source: Source,
    luck: Seed,
    /// `None` if no connection can be made.
    answer: Option<Answer>,
    sound: bool,
    retry_after: Span,
    /// What a slow network adds to a round trip.
    lag: Span,
    stage: Stage,
    body: Option<Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Sent,
    /// The client is deciding what to do with the response.
    Answered,
    Flowing(FlowId),
    Stalled,
    Aborted,
}

struct Body {
    write: Write,
    /// How many bytes are on their way or, once the flow has stopped, have arrived.
    bytes: u64,
    /// What follows them; `None` is a stall.
    then: Option<How>,
}

impl Driver<'_> {
    pub fn request(&mut self, get: Get) {
        let (id, asset, player) = (get.transfer, get.asset, self.run.player);
        let stocked = self.shared.edition.stock.get(asset);
        let site = stocked.sites().nth(get.mirror.into()).expect("the catalogue lists its mirrors");
        // What an edge lacks for a player, it lacks on a retry too.
        let cached =
            self.shared.seed.with(player.0).with(u64::from(asset.0) << 8 | u64::from(site));
        let source = Source { site, miss: !cached.dice().chance(self.shared.section.hit_ratio) };
        let luck = self.luck_of(asset).with(id.0);
        let (edge, now) = (self.run.edge, self.now.mono);
        let passage = Passage {
            player,
            edge,
            source,
            asset: stocked,
            range_from: get.range_from,
            redirects: get.redirects,
            now,
            luck,
        };
        let mut fate = self.shared.weather.fate(&passage);
        if let Some(rehearsal) = self.shared.rehearsal.as_mut().filter(|_| !fate.unreachable) {
            let attempt = rehearsal.attempts.entry(asset).or_default();
            fate.faults.extend(rehearsal.script.faults(&stocked.name, *attempt).cloned());
            *attempt += 1;
            rehearsal.requests.push(get.clone());
        }
        let hosted = self.shared.edition.stock.hosted(asset);
        let answer =
            (!fate.unreachable).then(|| hosted.answer(&(&get).into(), &fate.faults, self.now.wall));
        let wait = self.time_to_answer(source, answer.as_ref(), &fate, luck);
        self.set(wait, Alarm::Response, id.0 as u32);
        self.note_request(&get, site);
        self.count("requests_in_outage", fate.in_outage.into());
        let sound = answer.as_ref().is_some_and(|answer| self.is_sound(&get, answer, &fate.faults));
        let retry_after = retry_after(&fate.faults);
        let (stage, body) = (Stage::Sent, None);
        self.run.transfers.push(Transfer {
            id,
            asset,
            source,
            luck,
            answer,
            sound,
            retry_after,
            lag: fate.lag,
            stage,
            body,
        });
    }

    fn time_to_answer(
        &mut self,
        source: Source,
        answer: Option<&Answer>,
        fate: &Fate,
        luck: Seed,
    ) -> Span {
        let profile = self.run.profile;
        self.run.link.bandwidth = (profile.bandwidth as f64 * fate.bandwidth) as u64;
        let round_trip = profile.round_trip(&mut luck.dice()) + fate.lag;
        let idle = &mut self.run.idle_connections[usize::from(source.site)];
        let Some(answer) = answer else {
            *idle = 0;
            return round_trip;
        };
        let connecting = match idle {
            0 => profile.cold_start(round_trip, answer.bytes.end - answer.bytes.start),
            _ => Span::ZERO,
        };
        *idle = idle.saturating_sub(1);
        let fetching = if source.miss { ORIGIN_ROUND_TRIP } else { Span::ZERO };
        connecting + round_trip + fetching + answer.delay
    }

    fn note_request(&mut self, get: &Get, origin: u8) {
        let mirror = &self.run.edition.catalogue.mirrors(get.asset)[usize::from(get.mirror)].url;
        let address = match &get.url {
            _ if get.redirects == 0 => Address::SameOrigin,
            url if url.scheme() != "https" => Address::Downgraded,
            url if url.origin() == mirror.origin() => Address::SameOrigin,
            _ if get.credentials => Address::OtherOriginWithCredentials,
            _ => Address::OtherOrigin,
        };
        let revalidates = match self.run.edition.stock.get(get.asset).validators {
            Validators::LastModified => get.if_modified_since.is_some(),
            _ => get.if_none_match.is_some(),
        };
        let request = Requested {
            transfer: get.transfer,
            lane: get.lane,
            origin,
            redirects: get.redirects,
            address,
            partial: self.disk.partial_len(get.asset),
            range_from: get.range_from,
            condition: (get.if_range.as_ref().map(|_| Condition::IfRange))
                .or(revalidates.then_some(Condition::IfChanged)),
        };
        self.emit(get.asset, |player, asset| DownloadEvent::Requested { player, asset, request });
        self.count("requests", 1);
    }

    fn is_sound(&self, get: &Get, answer: &Answer, faults: &[Fault]) -> bool {
        let Some(head) = &answer.head else { return false };
        let stock = &self.run.edition.stock;
        let is_harmless = |fault: &Fault| match fault {
            Fault::Status(_)
            | Fault::Corrupt(_)
            | Fault::Overlong(_)
            | Fault::SliceAs200
            | Fault::RangedSliceAs200 => false,
            Fault::Short(_) => stock.get(get.asset).sized,
            Fault::RangeShifted(by) => *by < 0 && faults.len() == 1,
            _ => true,
        };
        match (head.status, &head.location) {
            (_, Some(to)) => to.starts_with('/') || to.starts_with("https://"),
            (200, _) if get.range_from.is_some() && head.content_length.is_none() => false,
            (304, _) => !faults.contains(&Fault::Status(304)),
            _ => {
                answer.content == stock.hosted(get.asset).content && faults.iter().all(is_harmless)
            }
        }
    }

    fn position(&self, number: u32) -> Option<usize> {
        self.run.transfers.iter().position(|transfer| transfer.id.0 as u32 == number)
    }

    pub fn respond(&mut self, number: u32) {
        let Some(index) = self.position(number) else { return };
        let transfer = &mut self.run.transfers[index];
        let Transfer { id, asset, sound, retry_after, stage: Stage::Sent, .. } = *transfer else {
            return;
        };
        let Some(answer) = &mut transfer.answer else { return self.end(index, How::Unreachable) };
        let Some(head) = answer.head.take() else {
            let silent = answer.close == Close::Stall;
            return if silent { self.stall(index) } else { self.end(index, How::Broken) };
        };
        transfer.stage = Stage::Answered;
        let status = head.status;
        self.emit(asset, |player, asset| DownloadEvent::Responded {
            player,
            asset,
            transfer: id,
            status,
            retry_after,
            sound,
        });
        self.tell(Input::Head(id, head));
    }

    pub fn receive(&mut self, Receive { transfer: id, asset, offset, limit, record }: Receive) {
        let index = self.position(id.0 as u32).expect("only an open transfer can be received");
        let note = self.shared.note(asset, record, self.run.edition.stock.get(asset).version);
        let transfer = &mut self.run.transfers[index];
        let answer = transfer.answer.as_ref().expect("a response came");
        let (content, from, corrupt) = (answer.content, answer.bytes.start, answer.corrupt);
        let mut bytes = answer.bytes.end - from;
        let mut then = match answer.close {
            Close::Clean => Some(How::Complete),
            Close::Reset => Some(How::Broken),
            Close::Stall => None,
        };
        if let Some(limit) = limit.filter(|limit| bytes > *limit) {
            (bytes, then) = (limit, Some(How::Overlong));
        }
        if let Some(mut dice) = self.shared.weather.fills_disk(transfer.luck).filter(|_| bytes > 0)
        {
            (bytes, then) = (dice.below(bytes), Some(How::DiskFull));
        }
        let write = Write { offset, content, from, corrupt, sound: transfer.sound, note };
        transfer.body = Some(Body { write, bytes, then });
        let owner = (self.run.player, id);
        let flow = self.shared.flows.start(&mut self.run.link, owner, transfer.source, bytes);
        transfer.stage = Stage::Flowing(flow);
    }

    pub fn body_sent(&mut self, id: TransferId) {
        let index = self.position(id.0 as u32).expect("a flow belongs to an open transfer");
        let transfer = &mut self.run.transfers[index];
        let Stage::Flowing(flow) = std::mem::replace(&mut transfer.stage, Stage::Answered) else {
            unreachable!("only a flowing transfer has a flow");
        };
        self.shared.flows.stop(&mut self.run.link, flow);
        match transfer.body.as_ref().and_then(|body| body.then) {
            Some(how) => self.end(index, how),
            None => self.stall(index),
        }
    }

    /// Stops whatever still flows, keeping what has arrived.
    fn halt(&mut self, index: usize, stage: Stage) {
        let transfer = &mut self.run.transfers[index];
        if let (Stage::Flowing(flow), Some(body)) = (transfer.stage, &mut transfer.body) {
            body.bytes = self.shared.flows.stop(&mut self.run.link, flow);
        }
        transfer.stage = stage;
    }

    fn stall(&mut self, index: usize) {
        self.halt(index, Stage::Stalled);
        let Transfer { id: transfer, asset, .. } = self.run.transfers[index];
        self.emit(asset, |player, asset| DownloadEvent::Stalled { player, asset, transfer });
    }

    pub fn abort(&mut self, transfer: TransferId) {
        let index = self.position(transfer.0 as u32).expect("only an open transfer can be aborted");
        assert!(self.run.transfers[index].stage != Stage::Aborted, "a transfer is aborted once");
        self.halt(index, Stage::Aborted);
        let Transfer { asset, lag, .. } = self.run.transfers[index];
        self.emit(asset, |player, asset| DownloadEvent::Dropped { player, asset, transfer });
        self.set(ABORT_TAKES + lag, Alarm::Aborted, transfer.0 as u32);
    }

    pub fn aborted(&mut self, number: u32) {
        self.end(
            self.position(number).expect("nothing else ends an aborted transfer"),
            How::Aborted,
        );
    }

    pub fn cut_transfers(&mut self, storm: &Storm) {
        let open: Vec<_> = self.run.transfers.iter().map(|transfer| transfer.id.0 as u32).collect();
        for number in open {
            let Some(index) = self.position(number) else { continue };
            let Transfer { source, stage: Stage::Sent | Stage::Flowing(_), .. } =
                self.run.transfers[index]
            else {
                continue;
            };
            match storm.cuts(self.run.player, source, self.now.mono) {
                Some(true) => self.stall(index),
                Some(false) => self.end(index, How::Broken),
                None => {}
            }
        }
    }

    pub fn abandon_transfers(&mut self) {
        while !self.run.transfers.is_empty() {
            self.close(0);
        }
    }

    pub fn report_progress(&mut self) {
        for index in 0..self.run.transfers.len() {
            let transfer = &self.run.transfers[index];
            let written = match (transfer.stage, &transfer.body) {
                (Stage::Flowing(flow), _) => self.shared.flows.delivered(flow),
                (_, Some(body)) => body.bytes,
                (_, None) => continue,
            };
            self.tell(Input::Progress(transfer.id, written));
        }
    }

    /// Takes a transfer off the network, and puts what it brought on the disk.
    fn close(&mut self, index: usize) -> (Transfer, u64) {
        self.halt(index, Stage::Aborted);
        let mut transfer = self.run.transfers.swap_remove(index);
        let Some(Body { write, bytes, .. }) = transfer.body.take() else { return (transfer, 0) };
        let overwritten = self.disk.write(transfer.asset, write, bytes);
        self.count("wasted_bytes", overwritten);
        (transfer, bytes)
    }

    fn end(&mut self, index: usize, mut how: How) {
        let (Transfer { id, asset, source, answer, .. }, bytes) = self.close(index);
        let partial = self.disk.partial_len(asset);
        // A response without a body leaves its connection fit for another request.
        let bodiless = answer
            .is_some_and(|it| it.head.is_none() && it.close == Close::Clean && it.bytes.is_empty());
        if how == How::Complete || bodiless {
            self.run.idle_connections[usize::from(source.site)] += 1;
        }
        let ending = match how {
            How::Complete | How::CompleteButWrong => {
                let hosted = self.run.edition.stock.hosted(asset);
                let digest = self.disk.hash(asset, Place::Partial, hosted);
                let hashed = self.run.edition.stock.get(asset).proof == Proof::Checksum;
                if hashed && partial == hosted.size && digest != checksum(hosted) {
                    how = How::CompleteButWrong;
                }
                // Only a body that began the file can have been hashed while it streamed.
                Ending::Complete((hashed && bytes == partial).then_some(digest))
            }
            How::Overlong => Ending::Overlong,
            How::Broken => Ending::Broken,
            How::Unreachable => Ending::Unreachable(Text::new_static("connection refused")),
            How::Aborted => Ending::Aborted,
            How::DiskFull => Ending::Disk(DiskError::Full),
        };
        self.emit(asset, |player, asset| DownloadEvent::Ended {
            player,
            asset,
            transfer: id,
            how,
            bytes,
            partial,
        });
        self.tell(Input::Ended(id, bytes, ending));
        if how == How::Broken
            && let Some((own, gauge)) =
                self.run.client.progress_of(asset).zip(self.run.client.gauge())
        {
            let (bytes, total) = (own.bytes, own.total);
            self.emit(asset, |player, asset| DownloadEvent::Gauged {
                player,
                asset,
                bytes,
                total,
                gauge,
            });
        }
    }
}

fn retry_after(faults: &[Fault]) -> Span {
    let secs = faults.iter().rev().find_map(|fault| match fault {
        Fault::RetryAfter(secs) | Fault::RetryAfterDate(secs) => Some(*secs),
        _ => None,
    });
    Span::from_secs(secs.unwrap_or(0).into())
}

//! A downloader that finds any records, and then meets any responses, asks only for what follows the
//! bytes it holds, publishes only the size that it has, and answers its request once.

#![no_main]

use liveops_sim::download::*;
use liveops_sim::machine::Machine;
use liveops_sim::random::Seed;
use liveops_sim::time::{Mono, Now, Time};

/// A file's size with its stored record.
type Held<'a> = Option<(u8, &'a [u8])>;
/// Which status, the declared length, the headers and how many bytes arrive.
type Response<'a> = (u8, Option<u8>, [Option<&'a str>; 6], u8);

const STATUSES: [u16; 7] = [200, 206, 302, 304, 404, 416, 503];
const HEADERS: [&str; 6] =
    ["content-range", "etag", "last-modified", "date", "retry-after", "location"];
const CHECKSUM: Checksum = Checksum::Md5([0; 16]);

libfuzzer_sys::fuzz_target!(|input: (bool, Option<u8>, Held, Held, Vec<Response>)| {
    let (hashed, size, finished, partial, responses) = input;
    let (size, checksum) = (size.map(u64::from), hashed.then_some(CHECKSUM));
    let mut catalogue = Catalogue::default();
    let asset = Asset { name: "a".into(), size, checksum, tag: None };
    let asset = catalogue.add(asset, ["https://cdn.example/a".parse().unwrap()]).unwrap();
    let mut downloader = Downloader::new(catalogue.into(), Settings::default(), Seed(0));

    let read = |held: Held| Some((held?.0.into(), postcard::from_bytes::<Record>(held?.1).ok()?));
    let (on_disk, record) = read(finished).unzip();
    let partial = read(partial).map(|(len, record)| Partial { len, record });
    let mut held = partial.as_ref().map_or(0, |partial| partial.len);
    let mut inputs = vec![
        Input::Ask(Ask::new(RequestId(0), asset, Lane::Parallel)),
        Input::Found(asset, Found { size: on_disk, record, partial }),
    ];

    let (mut responses, mut arriving, mut answers) = (responses.into_iter(), 0, 0);
    let (mut mono, mut effects) = (Mono::ZERO, Vec::new());
    while !inputs.is_empty() || !downloader.is_idle() {
        let input = inputs.pop().unwrap_or_else(|| {
            let Some(wake) = downloader.next_wake() else { return Input::Cancel(RequestId(0)) };
            mono = mono.max(wake);
            Input::Wake
        });
        downloader.handle(Now { wall: Time::EPOCH, mono }, input, &mut effects);
        for effect in effects.drain(..) {
            match effect {
                Effect::Get(get) => {
                    assert!(get.range_from.is_none_or(|from| from == held));
                    assert_eq!(get.url.scheme(), "https");
                    let (status, length, values, bytes) =
                        responses.next().unwrap_or((4, None, [None; 6], 0));
                    let status = STATUSES[usize::from(status) % STATUSES.len()];
                    let header = |name| values[HEADERS.iter().position(|it| *it == name)?];
                    let head = Head::read(status, length.map(u64::from), header);
                    inputs.push(Input::Head(get.transfer, head));
                    arriving = u64::from(bytes);
                }
                Effect::Receive(Receive { transfer, offset, limit, .. }) => {
                    assert!(offset <= held, "a gap");
                    let written = arriving.min(limit.unwrap_or(u64::MAX));
                    held = offset + written;
                    inputs.push(Input::Ended(transfer, written, Ending::Complete(None)));
                }
                Effect::Abort(transfer) => inputs.push(Input::Ended(transfer, 0, Ending::Aborted)),
                Effect::Hash(..) => inputs.push(Input::Hashed(asset, Ok(CHECKSUM))),
                Effect::Publish(_, place, record) => {
                    let real = if place == Place::Partial { Some(held) } else { on_disk };
                    assert!(record.size == real && (size.is_none() || size == real));
                    inputs.push(Input::Published(asset, Ok(())));
                }
                Effect::Discard(_) => held = 0,
                Effect::Answer(..) => answers += 1,
                _ => {}
            }
        }
    }
    assert_eq!(answers, 1);
});

//! The machine by itself, on names and headers that the simulated origin never produces.

use liveops_sim::download::*;
use liveops_sim::machine::Machine;
use liveops_sim::random::Seed;
use liveops_sim::time::{Mono, Now, Span, Time};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ASSET: AssetId = AssetId(0);
/// Friday 15 January 2027, 08:00:00 UTC.
const NOW: Now = Now { wall: Time::from_secs(1_800_000_000), mono: Mono::ZERO };

fn add(catalogue: &mut Catalogue, name: &str) -> Result<AssetId, AssetError> {
    let asset = Asset { name: name.into(), ..Asset::default() };
    catalogue.add(asset, ["https://cdn.example/a".parse().unwrap()])
}

fn tell(downloader: &mut Downloader, input: Input) -> Vec<Effect> {
    let mut effects = Vec::new();
    downloader.handle(NOW, input, &mut effects);
    effects
}

/// A downloader whose first transfer is waiting for its head.
fn asking() -> Downloader {
    let mut catalogue = Catalogue::default();
    add(&mut catalogue, "a").unwrap();
    let mut downloader = Downloader::new(catalogue.into(), Settings::default(), Seed(0));
    tell(&mut downloader, Input::Ask(Ask::new(RequestId(0), ASSET, Lane::Parallel)));
    downloader
}

fn head(status: u16, headers: &[(&str, &str)]) -> Input {
    let header = |name| headers.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
    Input::Head(TransferId(1), Head::read(status, None, header))
}

#[test]
fn names_that_would_leave_the_folder_are_refused() {
    for name in
        ["../a", "a/../../b", "/etc/a", "%2e%2E/a", "..%2fa", "a\\..\\..\\b", "\\a", "C:a", ".. /a"]
    {
        assert_eq!(add(&mut Catalogue::default(), name), Err(AssetError::Escapes(name.into())));
    }
    for name in ["", "a//b", "a/", "./a", "a%00", "a\u{1b}[0m"] {
        assert_eq!(add(&mut Catalogue::default(), name), Err(AssetError::Malformed(name.into())));
    }
    for name in ["..a", "a..", "100%.png", "地图/港口 1.png", ".hidden"] {
        assert_eq!(add(&mut Catalogue::default(), name), Ok(ASSET));
    }
}

#[test]
fn names_that_clash_are_refused() {
    let mut catalogue = Catalogue::default();
    add(&mut catalogue, "a/b").unwrap();
    assert_eq!(add(&mut catalogue, "a/b"), Err(AssetError::Repeated("a/b".into())));
    assert_eq!(add(&mut catalogue, "a"), Err(AssetError::FileAndFolder("a".into())));
    assert_eq!(add(&mut catalogue, "a/b/c"), Err(AssetError::FileAndFolder("a/b".into())));
    assert_eq!(catalogue.len(), 1);
}

#[test]
fn retry_after_is_read_in_every_form_and_by_the_servers_clock() {
    let wait = |headers: &[(&str, &str)]| {
        let mut downloader = asking();
        tell(&mut downloader, head(503, headers));
        tell(&mut downloader, Input::Ended(TransferId(1), 0, Ending::Aborted));
        downloader.next_wake().unwrap() - Mono::ZERO
    };
    for value in [
        " 120 ",
        "Fri, 15 Jan 2027 08:02:00 GMT",
        "Friday, 15-Jan-27 08:02:00 GMT",
        "Fri Jan 15 08:02:00 2027",
    ] {
        assert_eq!(wait(&[("retry-after", value)]), Span::from_secs(120), "{value}");
    }
    let skewed = [
        ("retry-after", "Sun, 06 Nov 1994 08:02:00 GMT"),
        ("date", "Sun, 06 Nov 1994 08:00:00 GMT"),
    ];
    assert_eq!(wait(&skewed), Span::from_secs(120));
    for value in ["soon", "-5", "Sun, 06 Nov 1994 08:02:00 GMT"] {
        assert!(
            (Span::from_millis(500)..=Span::from_secs(1))
                .contains(&wait(&[("retry-after", value)]))
        );
    }
}

#[test]
fn a_body_with_a_range_that_does_not_fit_is_not_read() {
    let is_read = |status, range| {
        let effects = tell(&mut asking(), head(status, &[("content-range", range)]));
        matches!(effects[..], [Effect::Receive(_)])
    };
    assert!(is_read(206, "bytes 0-9/10") && is_read(200, "Bytes 0-9/10"));
    assert!(!is_read(200, "bytes 0-4/10") && !is_read(200, "bytes 5-9/10"));
    for range in [
        "bytes 0-4/10",
        "bytes 1-9/10",
        "bytes 0-10/10",
        "bytes 9-0/10",
        "items 0-9/10",
        "bytes */10",
        "",
    ] {
        assert!(!is_read(206, range), "{range}");
    }
}

#[test]
fn a_fresh_modification_date_is_not_a_strong_validator() {
    for (modified, strong) in
        [("Fri, 15 Jan 2027 07:59:00 GMT", true), ("Fri, 15 Jan 2027 07:59:01 GMT", false)]
    {
        let headers = [("last-modified", modified), ("date", "Fri, 15 Jan 2027 08:00:00 GMT")];
        let [Effect::Receive(body)] = &tell(&mut asking(), head(200, &headers))[..] else {
            panic!()
        };
        assert_eq!(body.record.validator.as_ref().map(|it| it.is_strong), Some(strong));
    }
}

#[test]
fn a_star_or_nothing_is_not_an_entity_tag() {
    for (etag, is_kept) in [("*", false), ("", false), ("\"*\"", true)] {
        let effects = tell(&mut asking(), head(200, &[("etag", etag)]));
        let [Effect::Receive(body)] = &effects[..] else { panic!() };
        assert_eq!(body.record.validator.is_some(), is_kept, "{etag}");
    }
}

#[test]
fn an_error_that_no_retry_cures_fails_the_asset() {
    let disk = Ending::Disk(DiskError::Other("read-only".into()));
    let certificate = Ending::Unusable("bad certificate".into());
    for (ending, message) in
        [(disk, "cannot store the file: read-only"), (certificate, "bad certificate")]
    {
        let mut downloader = asking();
        let effects = tell(&mut downloader, Input::Ended(TransferId(1), 0, ending));
        let [Effect::Answer(_, _, Outcome::Failed(failure))] = &effects[..] else { panic!() };
        assert_eq!((failure.to_string().as_str(), downloader.errors()), (message, 1));
        assert!(downloader.is_idle());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_head_is_either_read_or_aborted(
        status in prop::sample::select(vec![200, 206, 302, 304, 416, 503, 999]),
        value in "(bytes [0-9*]{1,20}-?[0-9]{0,20}/[0-9*]{1,20}|[0-9]{1,25}|\\PC{0,20})",
    ) {
        let names = ["content-range", "etag", "last-modified", "date", "retry-after", "location"];
        let mut downloader = asking();
        let effects = tell(&mut downloader, head(status, &names.map(|name| (name, value.as_str()))));
        prop_assert!(matches!(effects[..], [Effect::Receive(_) | Effect::Abort(_)]));
        tell(&mut downloader, Input::Ended(TransferId(1), 0, Ending::Broken));
        prop_assert!(downloader.is_idle() || downloader.next_wake().is_some());
    }
}

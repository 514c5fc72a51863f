//! Reading the three manifest formats.

use std::path::Path;

use liveops_sim::download::{Lane, Priority};
use liveops_sim::input::manifest::{Manifest, Reading};
use proptest::prelude::*;

const HELLO_MD5: &str = "md5=5d41402abc4b2a76b9719d911017c592";

fn sample(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/manifests");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn parse(text: &str) -> Manifest {
    Manifest::parse(text, &Reading::default()).unwrap()
}

fn refusal(text: &str) -> String {
    Manifest::parse(text, &Reading::default()).unwrap_err().to_string()
}

/// A line for each asset: its name, size, checksum type or tag, and addresses.
fn listing(manifest: &Manifest) -> Vec<String> {
    let catalogue = &manifest.catalogue;
    let line = |id| {
        let asset = &catalogue[id];
        let mut words = vec![asset.name.to_string()];
        words.extend(asset.size.map(|size| size.to_string()));
        words.extend(asset.checksum.map(|checksum| checksum.algorithm().to_string()));
        words.extend(asset.tag.as_ref().map(|tag| format!("tag {tag}")));
        words.extend(catalogue.mirrors(id).iter().map(|mirror| mirror.url.to_string()));
        words.join(" | ")
    };
    catalogue.ids().map(line).collect()
}

#[test]
fn aria2_gives_mirrors_names_and_checksums() {
    let manifest = parse(&sample("aria2.txt"));
    let expected = [
        "maps/north/tiles.bin | sha-256 | https://cdn.example/v7/a.bin | https://mirror.example/v7/a.bin",
        "地图 1.png | sha-1 | https://cdn.example/v7/%E5%9C%B0%E5%9B%BE%201.png?token=7",
        "movies/intro.mp4 | md5 | https://cdn.example/v7/intro.mp4",
        "news.txt | https://cdn.example/v7/news.txt",
    ];
    assert_eq!(listing(&manifest), expected);
    assert_eq!(manifest.notices, ["the option `split` is ignored"]);
    let intro = manifest.catalogue.find("movies/intro.mp4").unwrap();
    assert_eq!(manifest.catalogue[intro].checksum.unwrap().to_string(), HELLO_MD5);
}

#[test]
fn aria2_as_people_type_it() {
    let clean = listing(&parse(&format!("http://h/a\n dir=x/y\n checksum={HELLO_MD5}\n")));
    for typed in [
        format!("  http://h/a \r\n\tDIR = ./x//y/\r\n\r\nchecksum={}", HELLO_MD5.to_uppercase()),
        format!("http://h/a\t # the map\r dir=x\\y\r # verified\r checksum={HELLO_MD5}\r"),
    ] {
        assert_eq!(listing(&parse(&typed)), clean, "{typed:?}");
    }
    let odd = parse("http://h/\nhttp://h/o/a%2Fb?alt=media");
    assert!(odd.catalogue.find("index.html").is_some() && odd.catalogue.find("a%2Fb").is_some());
}

#[test]
fn cocos_keys_are_decoded_and_a_path_stands_in_for_its_key() {
    let manifest = parse(&sample("project.manifest"));
    let expected = [
        "src/main.js | 5 | md5 | https://cdn.example/v7/src/main.js",
        "res/地图 1.png | 0 | md5 | https://cdn.example/v7/res/%E5%9C%B0%E5%9B%BE%201.png",
        "res/pack.zip | md5 | https://cdn.example/v7/res/pack.zip",
    ];
    assert_eq!(listing(&manifest), expected);
    assert_eq!(manifest.catalogue.version.as_deref(), Some("1.0.7"));
    assert!(manifest.notices[0].contains("not unpacked"));
}

#[test]
fn a_cocos_size_may_be_quoted_or_have_a_point() {
    let text = r#"{"packageUrl": "http://h", "assets": {"a": {"size": "5"}, "b": {"size": 5.0}}}"#;
    assert_eq!(listing(&parse(text)), ["a | 5 | http://h/a", "b | 5 | http://h/b"]);
}

#[test]
fn cocos_is_read_as_its_engine_reads_it() {
    let text = r#"{"packageUrl": "http://h/v7", "format": 3, "assets": {
        "a%2Bb": {"compressed": 0}, "c+d": {"compressed": null},
        "unsized": {"size": 0, "md5": "5d41402abc4b2a76b9719d911017c592"}}}"#;
    let expected =
        ["a+b | http://h/v7/a%2Bb", "c+d | http://h/v7/c+d", "unsized | md5 | http://h/v7/unsized"];
    assert_eq!(listing(&parse(text)), expected);
    assert_eq!(parse(text).notices, [""; 0]);
}

#[test]
fn an_address_may_hold_another() {
    for address in ["http://h/w_3,h_2/http://g/a", "http://h/a?from=http://g/a,http://f/a"] {
        assert_eq!(listing(&parse(address)), [format!("a | {address}")]);
    }
}

#[test]
fn a_cocos_md5_can_be_read_as_a_version() {
    let text = r#"{"packageUrl": "http://h", "assets": {"a": {"md5": "v2"}, "b": {"md5": 3}}}"#;
    assert!(refusal(text).contains("--md5-is-version"));
    let manifest = Manifest::parse(text, &Reading { md5_is_version: true, ..Reading::default() });
    assert_eq!(listing(&manifest.unwrap()), ["a | tag v2 | http://h/a", "b | tag 3 | http://h/b"]);
}

#[test]
fn our_json_has_lanes_and_its_addresses_can_be_replaced() {
    let reading =
        Reading { base_urls: vec!["http://h/x?key=1".parse().unwrap()], ..Reading::default() };
    let manifest = Manifest::parse(&sample("assets.json"), &reading).unwrap();
    let expected = [
        "ui/100% #1.png | 5 | sha-256 | http://h/x/ui/100%25%20%231.png?key=1",
        "movies/intro.mp4 | 5 | md5 | http://h/x/movies/intro.mp4?key=1",
        "maps/0.tile | 5 | tag r12 | http://h/x/maps/0.tile?key=1",
        "news.txt | https://news.example/today",
    ];
    assert_eq!(listing(&manifest), expected);
    let lanes: Vec<_> = manifest.catalogue.ids().take(3).map(|id| manifest.lane(id)).collect();
    let normal = Priority::Normal;
    assert_eq!(
        lanes,
        [(Lane::Parallel, normal), (Lane::Serial, Priority::Low), (Lane::Queued, normal)]
    );
}

#[test]
fn a_bad_manifest_is_refused_with_its_line() {
    let ours = |asset: &str| format!("{{\"urls\": \"http://h\", \"assets\": [\n{asset}]}}");
    let cocos =
        |assets: &str| format!("{{\"packageUrl\": \"http://h\", \"assets\": {{\n{assets}}}}}");
    let cases = [
        ("#\nhttp://h/a\n out=../a".to_owned(), 2, "would leave"),
        ("http://h/a\n dir=/etc".to_owned(), 1, "would leave"),
        ("http://h/a\n dir=b\n out=/etc/a".to_owned(), 1, "would leave"),
        ("http://h/..%2Fa".to_owned(), 1, "would leave"),
        ("http://h/a\r\n\r\nhttp://g/a".to_owned(), 3, "first used on line 1"),
        ("http://h/a\nhttp://h/b\n dir=a".to_owned(), 2, "both a file and a folder"),
        ("http://h/a\n dir=./.LiveOps".to_owned(), 1, "the downloader's own"),
        ("http://h/a\n\n checksum=md5=12".to_owned(), 3, "32 hexadecimal digits"),
        ("http://h/a\n checksum=crc32=12".to_owned(), 2, "not supported"),
        ("http://h/a\n checksum=SHA512=12".to_owned(), 2, "128 hexadecimal digits"),
        ("http://h/a\n chekcsum=md5=12".to_owned(), 2, "did you mean `checksum`"),
        (" out=a\nhttp://h/a".to_owned(), 1, "before any address"),
        ("http://h/a http://g/a".to_owned(), 1, "run together"),
        ("http://h/a?v=1 http://g/a".to_owned(), 1, "run together"),
        ("http://h/a,http://g/a".to_owned(), 1, "run together"),
        ("http://h/a\t".repeat(65), 1, "64 mirrors"),
        (format!("http://h/a?{}", "q".repeat(65_534)), 1, "65534 bytes"),
        (ours(&format!("{{\"name\": \"a\", \"urls\": {:?}}}", ["http://h"; 65])), 2, "64 mirrors"),
        (ours(&format!("{{\"name\": \"{}a\"}}", "./".repeat(2_048))), 2, "4096 bytes"),
        (cocos("\"a\": {\"md5\": [1]}"), 2, "expected text or a number"),
        ("ftp://h/a".to_owned(), 1, "use http or https"),
        ("\n".to_owned(), 1, "is empty"),
        ("# ours\n{\n}".to_owned(), 2, "JSON starts here"),
        (format!("http://h/a\n dir={}", "d/".repeat(33)), 1, "32 folders"),
        (cocos("\"%2e%2e/a\": {}"), 2, "would leave"),
        (cocos("\"a b\": {},\n\"a%20b\": {}"), 3, "first used on line 2"),
        (cocos("\"a\": {},\n\"a\": {}"), 3, "used twice"),
        (cocos("\"a\": {\n\"size\": -1}"), 3, "a whole number"),
        (cocos("\"a\": {}\n\"b\": {}"), 3, "expected `,`"),
        ("{\"packageUrl\": \"http://h\"}".to_owned(), 1, "version.manifest"),
        (ours("{\"name\": \"a\", \"sha256\": \"\"}"), 2, "unknown field `sha256`"),
        (ours("{\"name\": \"a\", \"lane\": \"fast\"}"), 2, "`parallel`"),
        ("{\"assets\": [{\"name\": \"a\"}]}".to_owned(), 1, "--url"),
        ("{\"format\": 2, \"files\": 1}".to_owned(), 1, "newer"),
    ];
    for (text, line, cause) in cases {
        let message = refusal(&text);
        let is_right =
            message.starts_with(&format!("manifest:{line}: ")) && message.contains(cause);
        assert!(is_right, "{text:?} gave {message}");
    }
}

#[test]
fn problems_come_together_but_not_without_end() {
    let error = Manifest::parse(&"nonsense\n".repeat(1000), &Reading::default()).unwrap_err();
    assert_eq!(error.0.len(), 21);
    assert!(error.0[20].to_string().starts_with("manifest:21: too many"));
}

#[test]
fn a_refusal_never_quotes_a_password() {
    for text in [
        "http://me:secret@h:port/a",
        "me:secret@h/a",
        "ftp://me:secret@h/a",
        r#"{"assets": ["http://me:secret@h/a"]}"#,
        r#"{"urls": {"a": "http://me:secret@h"}, "assets": []}"#,
    ] {
        assert!(!refusal(text).contains("secret"), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn damage_gives_safe_names_or_a_refusal(
        name in prop::sample::select(vec!["aria2.txt", "project.manifest", "assets.json"]),
        at: prop::sample::Index,
        cut in 0..12usize,
        put in r#"(\.\./|%2e|\\ud800|[\t\r\n =#/\\"{}\[\],:é]){0,4}"#,
    ) {
        let mut text = sample(name);
        let start = at.index(text.len());
        text.replace_range(start..text.len().min(start + cut), &put);
        if let Ok(Manifest { catalogue, .. }) = Manifest::parse(&text, &Reading::default()) {
            for id in catalogue.ids() {
                prop_assert!(catalogue[id].name.split('/').all(|part| !matches!(part, "" | "." | "..")));
            }
        }
    }
}

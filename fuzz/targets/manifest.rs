//! Any text is refused with a place, or gives assets that stay inside the folder and read the same
//! from our own JSON.

#![no_main]

use std::path::{Component, Path};

use liveops_sim::input::manifest::{self, Entry, Manifest, Reading};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let catalogue = match Manifest::parse(text, &Reading::default()) {
        Ok(manifest) => manifest.catalogue,
        Err(error) => return assert!(error.0.iter().all(|problem| problem.place.is_some())),
    };
    let mut entries = Vec::new();
    for id in catalogue.ids() {
        let asset = catalogue[id].clone();
        let mut steps = Path::new(asset.name.as_str()).components();
        assert!(steps.all(|step| matches!(step, Component::Normal(_))));
        assert!(!manifest::is_reserved(&asset.name));
        assert!(catalogue.mirrors(id).iter().all(|mirror| mirror.url.scheme().starts_with("http")));
        let (name, size, tag) = (asset.name, asset.size, asset.tag);
        let checksum = asset.checksum.map(|checksum| checksum.to_string());
        entries.push(Entry { name, size, checksum, tag, ..Entry::default() });
    }
    let base = "https://cdn.example/".parse().unwrap();
    let json = manifest::to_json(catalogue.version.as_deref(), &[base], &entries);
    let again = Manifest::parse(&json, &Reading::default()).unwrap().catalogue;
    assert_eq!((again.len(), &again.version), (catalogue.len(), &catalogue.version));
    assert!(catalogue.ids().all(|id| again[id] == catalogue[id]));
});

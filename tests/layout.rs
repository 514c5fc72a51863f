//! Imports run one way.

use std::path::Path;

/// A module may use those of earlier layers.
const LAYERS: [&[&str]; 11] = [
    &["time", "lookup"],
    &["random"],
    &["events"],
    &["machine", "schedule"],
    &["activity", "championship", "download", "check"],
    &["server"],
    &["input"],
    &["world"],
    &["sim", "live", "report"],
    &["standard"],
    &["cli", "rehearsal"],
];

const SEEN_BY_CHECKS: [&str; 5] = ["check", "events", "lookup", "schedule", "time"];

fn layer(module: &str) -> usize {
    LAYERS
        .iter()
        .position(|layer| layer.contains(&module))
        .unwrap_or_else(|| panic!("{module} has no layer"))
}

#[test]
fn no_module_imports_from_above_or_beside_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut wrong = Vec::new();
    for file in walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path()) {
        let inside = file.strip_prefix(&source).unwrap();
        let module = inside
            .iter()
            .next()
            .map_or("lib", |first| first.to_str().unwrap().trim_end_matches(".rs"));
        if file.extension().is_none_or(|extension| extension != "rs")
            || ["lib", "main"].contains(&module)
        {
            continue;
        }
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for rest in code.flat_map(|line| line.split("crate::").skip(1)) {
            let used = rest.split(|letter: char| !letter.is_ascii_lowercase()).next().unwrap();
            let allowed = if module == "check" {
                SEEN_BY_CHECKS.contains(&used)
            } else {
                used == module || layer(used) < layer(module)
            };
            if !allowed {
                wrong.push(format!("{} uses {used}", inside.display()));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

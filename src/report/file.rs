//! Reading a `report.json` back.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::input::{Problem, read_file};

/// The version of the JSON that runs and sweeps write. Keys are only ever added to it.
pub const FORMAT: u32 = 1;

const MEBIBYTES_MAX: u64 = 512;

/// `of` says what kind of report is wanted, for messages: "a sweep".
pub fn read_report<R: DeserializeOwned>(path: &Path, of: &str) -> Result<R, Problem> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let bytes = read_file(path, MEBIBYTES_MAX)?;
    // Windows PowerShell saves `--json > FILE` as UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let wrong =
        |error| Problem::in_file(path.display(), format!("is not the report of {of}: {error}"));
    let Header { format } = serde_json::from_str(&text).map_err(wrong)?;
    if format > FORMAT {
        let cause = format!("format {format} is newer than this build reads, which is {FORMAT}");
        return Err(Problem::in_file(path.display(), cause).help("upgrade liveops"));
    }
    serde_json::from_str(&text).map_err(wrong)
}

//! Reading an input file, within a size limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Problem;

/// The file's bytes. One over the limit is refused without being read whole.
pub fn read_file(path: &Path, mebibytes_max: u64) -> Result<Vec<u8>, Problem> {
    let unreadable = |error| Problem::in_file(path.display(), format!("cannot be read: {error}"));
    let bytes_max = mebibytes_max << 20;
    let file = File::open(path).map_err(unreadable)?;
    let stated = file.metadata().map_err(unreadable)?.len();
    let mut bytes = Vec::new();
    if stated <= bytes_max {
        // A pipe states no size, so the read is bounded too.
        file.take(bytes_max + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > bytes_max {
        return Err(Problem::in_file(
            path.display(),
            format!("is over the limit of {mebibytes_max} MiB"),
        ));
    }
    Ok(bytes)
}

/// The file's text, which is UTF-8 unless a byte-order mark says otherwise.
pub(super) fn read_text(path: &Path, mebibytes_max: u64) -> Result<String, Problem> {
    let bytes = read_file(path, mebibytes_max)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let problem = Problem::in_file(path.display(), "is not UTF-8 text");
        return Err(problem.help("save it as UTF-8, uncompressed"));
    }
    Ok(text.into_owned())
}

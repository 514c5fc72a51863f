//! `--trace`: every event as a line of JSON.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::output::{self, Failure};
use crate::events::Entry;

/// Keeps its first error for the end, so that the run still gives its verdict.
pub(super) struct TraceFile {
    path: PathBuf,
    file: io::Result<BufWriter<File>>,
}

impl TraceFile {
    pub fn create(path: &Path) -> Result<TraceFile, Failure> {
        output::may_replace(path, "a trace", br#"{"at":"#)?;
        let file = std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .and_then(|()| File::create(path))
            .map_err(|error| Failure::unwritable(path, error))?;
        Ok(TraceFile { path: path.to_owned(), file: Ok(BufWriter::with_capacity(1 << 16, file)) })
    }

    pub fn write(&mut self, entry: &Entry) {
        let Ok(file) = &mut self.file else { return };
        let written = serde_json::to_writer(&mut *file, entry).map_err(io::Error::from);
        if let Err(error) = written.and_then(|()| file.write_all(b"\n")) {
            self.file = Err(error);
        }
    }

    pub fn close(self) -> Result<(), Failure> {
        self.file
            .and_then(|mut file| file.flush())
            .map_err(|error| Failure::unwritable(&self.path, error))
    }
}

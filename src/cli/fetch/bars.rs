//! Progress on standard error: bars on a terminal, and elsewhere only word of trouble.

use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use tokio::sync::watch;

use crate::cli::output;
use crate::download::Progress;
use crate::input::printable;
use crate::live::fetch::Status;

const FILE_BARS_MAX: usize = 6;
const NOTE_EVERY: Duration = Duration::from_secs(5);
const OVERALL: &str = "{bar:30} {bytes}/{total_bytes}  {bytes_per_sec}  {wide_msg}";
const FILE: &str = "{bar:30} {bytes}/{total_bytes}  {wide_msg}";

pub(super) struct Bars {
    all: MultiProgress,
    overall: ProgressBar,
    files: Vec<ProgressBar>,
    requests: usize,
    /// When trouble was last noted, and how many errors there were then.
    noted: Option<(Instant, u64)>,
}

impl Bars {
    pub fn new(requests: usize) -> Bars {
        let all = MultiProgress::new();
        Bars { overall: add_bar(&all, OVERALL), all, files: Vec::new(), requests, noted: None }
    }

    /// Runs until the fetcher is closed.
    pub async fn follow(&mut self, mut statuses: watch::Receiver<Status>) {
        while statuses.changed().await.is_ok() {
            let status = statuses.borrow_and_update().clone();
            self.note_trouble(&status);
            self.draw(&status);
        }
    }

    fn draw(&mut self, status: &Status) {
        let errors =
            if status.errors > 0 { format!(", errors: {}", status.errors) } else { String::new() };
        show(
            &self.overall,
            status.progress,
            format!("{}/{} files{errors}", status.answered, self.requests),
        );
        let shown = status.transfers.len().min(FILE_BARS_MAX);
        self.files.resize_with(shown, || add_bar(&self.all, FILE));
        for (bar, (name, progress)) in self.files.iter().zip(&status.transfers) {
            show(bar, *progress, printable(name));
        }
    }

    fn note_trouble(&mut self, status: &Status) {
        let is_due =
            |(at, errors): (Instant, u64)| errors < status.errors && at.elapsed() >= NOTE_EVERY;
        if let Some((name, cause)) =
            status.setback.as_ref().filter(|_| self.noted.is_none_or(is_due))
        {
            self.noted = Some((Instant::now(), status.errors));
            self.all.suspend(|| output::note(printable(&format!("retrying {name}: {cause}"))));
        }
    }
}

/// A bar clears itself when it is dropped.
fn add_bar(all: &MultiProgress, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    all.add(ProgressBar::new(0).with_style(style))
}

fn show(bar: &ProgressBar, progress: Progress, message: String) {
    bar.update(|state| {
        state.set_len(progress.total);
        state.set_pos(progress.bytes);
    });
    bar.set_message(message);
}

//! `liveops manifest`.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde::de::{Deserialize, IntoDeserializer, value};
use url::Url;
use walkdir::WalkDir;

use super::Verdict;
use super::output::{self, Failure};
use crate::download::{Algorithm, Lane, Priority};
use crate::input::manifest::{self, Entry, Manifest, Reading, STATE_FOLDER};
use crate::input::{Problem, printable};
use crate::live::fetch::measure;

/// List a folder's files with their sizes and checksums, for `fetch` and for scenarios
#[derive(clap::Args)]
#[command(after_help = "Example:
  liveops manifest . --url https://cdn.example/v7/ --lane activities.csv=serial:low")]
pub(super) struct Args {
    dir: PathBuf,
    /// Where the folder will be served; repeat it for mirrors
    #[arg(long)]
    url: Vec<Url>,
    /// The version that `fetch` records once it has every file
    #[arg(long)]
    version: Option<String>,
    /// Put a file or folder on a lane: parallel, queued or serial[:PRIORITY]; the last match wins
    #[arg(long, value_name = "PATH=LANE", value_parser = Rule::parse)]
    lane: Vec<Rule>,
    /// Write to this file and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone)]
struct Rule {
    path: PathBuf,
    lane: Lane,
    priority: Option<Priority>,
}

impl Rule {
    fn parse(text: &str) -> Result<Rule, String> {
        fn word<'a, T: Deserialize<'a>>(word: &'a str) -> Result<T, String> {
            T::deserialize(word.into_deserializer())
                .map_err(|error: value::Error| error.to_string())
        }
        let (path, lane) = text.rsplit_once('=').ok_or("write PATH=LANE, as in movies=serial")?;
        let (lane, priority) = lane.split_once(':').map_or((lane, None), |(a, b)| (a, Some(b)));
        let path = Path::new(path).strip_prefix(".").unwrap_or(Path::new(path)).to_owned();
        Ok(Rule { path, lane: word(lane)?, priority: priority.map(word).transpose()? })
    }

    fn covers(&self, name: &str) -> bool {
        Path::new(name).starts_with(&self.path)
    }
}

pub(super) fn run(args: Args) -> Result<Verdict, Failure> {
    let names = names(&args.dir, destination(args.out.as_deref()).ok())?;
    if let Some(rule) = args.lane.iter().find(|rule| !names.iter().any(|name| rule.covers(name))) {
        return Err(Problem::in_file(rule.path.display(), "--lane matches no file").into());
    }
    let entries = entries(&args, &names)?;
    let json = manifest::to_json(args.version.as_deref(), &args.url, &entries);

    // What `fetch` would refuse is refused now. The address may be left for it to supply.
    let stand_in = args.url.is_empty().then(|| "http://origin.invalid".parse().expect("a URL"));
    Manifest::parse(&json, &Reading { base_urls: Vec::from_iter(stand_in), ..Reading::default() })?;

    match &args.out {
        Some(path) => {
            output::save(path, json + "\n")?;
            let path = printable(&path.to_string_lossy());
            output::note(format_args!("wrote {path}; files: {}", entries.len()));
        }
        None => output::print(json)?,
    }
    Ok(Verdict::Held)
}

/// The file that the manifest goes to. It may lie in the folder, and must not list itself.
fn destination(out: Option<&Path>) -> io::Result<Metadata> {
    match out {
        Some(path) => path.metadata(),
        None => File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata(),
    }
}

/// In order. Links are followed, as a web server would follow them.
fn names(dir: &Path, left_out: Option<Metadata>) -> Result<Vec<String>, Problem> {
    dir.read_dir().map_err(|error| unreadable(dir, error))?;
    let identity = |metadata: Metadata| (metadata.dev(), metadata.ino());
    let left_out = left_out.filter(Metadata::is_file).map(identity);
    let walk = WalkDir::new(dir).min_depth(1).follow_links(true).into_iter();
    let mut names = Vec::new();
    for entry in walk.filter_entry(|entry| entry.file_name() != STATE_FOLDER) {
        let entry = entry.map_err(|error| unreadable(dir, error))?;
        let is_left_out =
            || left_out.is_some() && entry.path().metadata().ok().map(identity) == left_out;
        if !entry.file_type().is_file() || is_left_out() {
            continue;
        }
        let name = entry.path().strip_prefix(dir).expect("the walk stays under its root");
        let name = name.to_str().filter(|name| !name.contains('\\')).ok_or_else(|| {
            Problem::in_file(entry.path().display(), "a name must be UTF-8, with no backslash")
        })?;
        names.push(name.to_owned());
    }
    names.sort_unstable();
    Ok(names)
}

/// Hashes on all cores.
fn entries(args: &Args, names: &[String]) -> Result<Vec<Entry>, Problem> {
    let (entries, next) =
        (Vec::from_iter(names.iter().map(|_| OnceLock::new())), AtomicUsize::new(0));
    let work = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in claimed.take_while(|index| *index < names.len()) {
            entries[index].get_or_init(|| entry(args, &names[index]));
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    entries.into_iter().map(|entry| entry.into_inner().expect("each was claimed")).collect()
}

fn entry(args: &Args, name: &str) -> Result<Entry, Problem> {
    let path = args.dir.join(name);
    let measured = File::open(&path).and_then(|file| measure(file, Algorithm::Sha256));
    let (size, checksum) = measured.map_err(|error| unreadable(&path, error))?;
    let rule = args.lane.iter().rfind(|rule| rule.covers(name));
    Ok(Entry {
        name: name.into(),
        size: Some(size),
        checksum: Some(checksum.to_string()),
        lane: rule.map(|rule| rule.lane),
        priority: rule.and_then(|rule| rule.priority),
        ..Entry::default()
    })
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Problem {
    Problem::in_file(path.display(), format!("cannot be read: {error}"))
}

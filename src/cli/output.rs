//! Where commands write: results to standard output, everything else to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use super::Verdict;
use crate::input::{InputError, Problem, printable};
use crate::report::files::File;

/// Why a command could not do its job. The exit status is 2.
pub(super) struct Failure(pub Vec<String>);

impl Failure {
    pub fn new(message: impl ToString) -> Failure {
        Failure(vec![message.to_string()])
    }

    pub fn unwritable(path: &Path, error: impl Display) -> Failure {
        Problem::in_file(path.display(), format!("cannot be written: {error}")).into()
    }
}

impl From<InputError> for Failure {
    fn from(InputError(problems): InputError) -> Failure {
        Failure(problems.iter().map(Problem::to_string).collect())
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure::new(problem)
    }
}

/// Writes to buffered standard output. A reader that has gone away is no error.
pub(super) fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::unwritable(Path::new("standard output"), error))
        }
        _ => Ok(()),
    }
}

pub(super) fn print(text: impl Display) -> Result<(), Failure> {
    stream(|stdout| writeln!(stdout, "{text}"))
}

pub(super) fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    stream(|stdout| {
        serde_json::to_writer(&mut *stdout, value)?;
        writeln!(stdout)
    })
}

/// A notice or progress, on standard error.
pub(super) fn note(text: impl Display) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "{text}");
}

pub(super) fn notices(notices: &[String]) {
    notices.iter().for_each(|notice| note(format_args!("note: {}", printable(notice))));
}

/// This program's file name.
pub(super) fn program_name() -> String {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program).file_name().unwrap_or_default().to_string_lossy().into()
}

/// This program with some arguments, quoted so that it can be pasted into a shell.
pub(super) fn command_line<'a>(arguments: impl IntoIterator<Item = &'a str>) -> String {
    let program = std::env::args_os().next().unwrap_or_default();
    let quote = |word: &str| shlex::try_quote(word).map_or_else(|_| printable(word), String::from);
    arguments
        .into_iter()
        .fold(quote(&program.to_string_lossy()), |line, word| line + " " + &quote(word))
}

/// The command as it was typed.
pub(super) fn this_command() -> String {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    command_line(words.iter().map(String::as_str))
}

/// The scenario's file and overrides, as a command takes them.
pub(super) fn scenario_arguments(file: &Path, assignments: &[String]) -> Vec<String> {
    let options = assignments.iter().flat_map(|it| ["--set".to_owned(), it.clone()]);
    [file.display().to_string()].into_iter().chain(options).collect()
}

pub(super) fn replay_command(incident: &str) -> String {
    command_line(["replay", incident])
}

/// Refuses to replace a file that does not begin as one of this `kind` does. It may be an input.
pub(super) fn may_replace(path: &Path, kind: &str, beginning: &[u8]) -> Result<(), Problem> {
    let mut found = Vec::new();
    if path.is_file()
        && let Ok(file) = std::fs::File::open(path)
    {
        let _ =
            io::Read::read_to_end(&mut io::Read::take(file, beginning.len() as u64), &mut found);
    }
    if beginning.starts_with(&found) {
        return Ok(());
    }
    Err(Problem::in_file(path.display(), format!("is already there, and is not {kind}"))
        .help("name another file"))
}

/// Writes a whole file, and its folder if need be. A failure leaves any old file as it was.
pub(super) fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
    let unfinished = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let write = || {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        std::fs::write(&unfinished, contents)?;
        std::fs::rename(&unfinished, path)
    };
    write().map_err(|error| {
        let _ = std::fs::remove_file(&unfinished);
        Failure::unwritable(path, error)
    })
}

/// Stops at the first file that cannot be written.
pub(super) fn save_all(folder: &Path, files: &[File]) -> Result<(), Failure> {
    files.iter().try_for_each(|file| save(&folder.join(&file.name), &file.contents))
}

/// Saves a report's files, and prints its result whatever becomes of them: as text, or else as JSON.
pub(super) fn publish(
    folder: &Path,
    files: &[File],
    report: &impl Serialize,
    text: Option<String>,
) -> Result<(), Failure> {
    let saved = save_all(folder, files);
    text.map_or_else(|| print_json(report), print)?;
    saved?;
    note(format_args!("wrote {} and report.json", folder.join("report.html").display()));
    Ok(())
}

/// A threshold that cannot be judged is bad input. A broken invariant outranks it, since the bug
/// may be why there were no samples.
pub(super) fn conclude(ok: bool, broken: bool, errors: InputError) -> Result<Verdict, Failure> {
    if errors.0.is_empty() || broken {
        errors.0.iter().for_each(|problem| note(format_args!("error: {problem}")));
        return Ok(Verdict::of(ok));
    }
    Err(errors.into())
}

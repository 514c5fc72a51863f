//! A database opened to be read, even while its server runs.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::{StoreError, current_records, last_scenario, read_only, read_records, schema};
use crate::check::End;
use crate::events::Digest;
use crate::input::{Document, InputError, Problem};
use crate::machine::Records;
use crate::server::{Batch, Logged};
use crate::time::Time;
use crate::world::{Checkpoint, Clock, Harness, Rerun, RunResult, Stretch};

/// One unchanging view of a server's database.
///
/// ```
/// use liveops_sim::live::{History, serve::{LiveServer, Options}};
/// use liveops_sim::{input::Document, world::Harness};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let database = folder.path().join("server.db");
/// let scenario = Document::parse("timezone = 'UTC'\nstart = '2027-05-01'\nduration = '9d'")?;
/// LiveServer::open(&Harness::standard(), &scenario, &database, Options::default())?.close().await;
///
/// assert!(History::open(&database)?.replay(&Harness::standard())?.ok());
/// # Ok(()) }
/// ```
pub struct History {
    path: PathBuf,
    connection: Connection,
}

impl History {
    pub fn open(path: &Path) -> Result<History, InputError> {
        let open = || {
            let connection = read_only(path)?;
            connection.execute_batch("BEGIN")?;
            if schema::inspect(&connection)? { Ok(connection) } else { Err(StoreError::Empty) }
        };
        let connection = open().map_err(|error| Problem::in_file(path.display(), error))?;
        Ok(History { path: path.to_owned(), connection })
    }

    /// The scenario of the latest boot.
    pub fn scenario(&self) -> Result<Document, InputError> {
        Document::parse(&self.read(|| Ok(last_scenario(&self.connection)?))?)
    }

    /// The state now.
    pub fn records(&self) -> Result<Records, InputError> {
        self.read(|| Ok(current_records(&self.connection)?))
    }

    /// The wall clock at the oldest checkpoint, and at the last commit.
    pub fn extent(&self) -> Result<(Time, Time), InputError> {
        let extent = "SELECT wall, (SELECT wall FROM journal ORDER BY number DESC LIMIT 1) FROM checkpoints ORDER BY number LIMIT 1";
        let (first, last) = self.read(|| {
            Ok(self.connection.query_row(extent, [], |row| <(i64, i64)>::try_from(row))?)
        })?;
        Ok((Time::from_micros(first), Time::from_micros(last.max(first))))
    }

    /// The oldest state from which the journal can be run.
    pub(crate) fn checkpoint(&self) -> Result<Checkpoint, InputError> {
        let (first, last) = self.extent()?;
        self.read(|| {
            let oldest = "SELECT number, digest FROM checkpoints ORDER BY number LIMIT 1";
            let (number, digest) =
                self.connection.query_row(oldest, [], |row| <(i64, i64)>::try_from(row))?;
            let records =
                "SELECT part, tab, grp, item, value FROM checkpoint_records WHERE number = ?";
            Ok(Checkpoint {
                records: read_records(&self.connection, records, [number])?,
                digest: Digest::from_bits(digest as u64),
                secret: schema::secret(&self.connection)?,
                first,
                last,
            })
        })
    }

    /// Runs the whole journal again with the parts of `harness`, and judges it.
    pub fn replay(&self, harness: &Harness) -> Result<RunResult, InputError> {
        self.play(Rerun::new(harness, self.checkpoint()?, |_| {}), Time::MAX, None)
    }

    /// Takes `rerun` up to `until`. Without an `end`, the history ends with its last input.
    pub(crate) fn play(
        &self,
        mut rerun: Rerun<'_>,
        until: Time,
        end: Option<End>,
    ) -> Result<RunResult, InputError> {
        let stored = if self.feed(&mut rerun, until)? { Some(self.records()?) } else { None };
        let end = end.unwrap_or_else(|| rerun.natural_end());
        Ok(RunResult { clock: self.clock()?, ..rerun.finish(stored.as_ref(), end) })
    }

    /// A load test's server keeps the scenario's time, which may run much faster than real time.
    fn clock(&self) -> Result<Clock, InputError> {
        let scratch = "SELECT EXISTS (SELECT 1 FROM meta WHERE name = 'scratch')";
        let is_scratch =
            self.read(|| Ok(self.connection.query_row(scratch, [], |row| row.get(0))?))?;
        Ok(if is_scratch { Clock::Virtual } else { Clock::Real })
    }

    /// Gives `rerun` each commit that began before `until`. Returns whether that was all of them.
    fn feed(&self, rerun: &mut Rerun<'_>, until: Time) -> Result<bool, InputError> {
        let commits = "WITH floor(number) AS (SELECT min(number) FROM checkpoints)
            SELECT wall, digest, inputs, (
                SELECT text FROM scenarios WHERE number = iif(
                    journal.number = floor.number,
                    (SELECT max(number) FROM scenarios WHERE number <= floor.number),
                    journal.number))
            FROM floor CROSS JOIN journal WHERE journal.number >= floor.number ORDER BY journal.number";
        let mut statement = self.read(|| Ok(self.connection.prepare(commits)?))?;
        let mut rows = self.read(|| Ok(statement.query([])?))?;
        loop {
            let Some((wall, stretch)) = self.read(|| rows.next()?.map(stretch).transpose())? else {
                return Ok(true);
            };
            if wall >= until {
                return Ok(false);
            }
            rerun.commit(stretch).map_err(|InputError(problems)| {
                let located =
                    |problem| Problem { place: Some(self.path.display().to_string()), ..problem };
                InputError(problems.into_iter().map(located).collect())
            })?;
        }
    }

    fn read<T>(&self, read: impl FnOnce() -> Result<T, StoreError>) -> Result<T, InputError> {
        let explain = |error| match error {
            StoreError::Sqlite(rusqlite::Error::QueryReturnedNoRows) => StoreError::Empty,
            other => other,
        };
        Ok(read().map_err(|error| Problem::in_file(self.path.display(), explain(error)))?)
    }
}

fn stretch(row: &rusqlite::Row<'_>) -> Result<(Time, Stretch), StoreError> {
    let (wall, digest, inputs, scenario) = <(i64, i64, Vec<u8>, Option<String>)>::try_from(row)?;
    let inputs: Vec<Logged> = postcard::from_bytes(&inputs)
        .map_err(|_| StoreError::Damaged("a commit of the journal cannot be read"))?;
    let batch = Batch { inputs, digest: Digest::from_bits(digest as u64) };
    Ok((Time::from_micros(wall), Stretch { scenario, batch }))
}

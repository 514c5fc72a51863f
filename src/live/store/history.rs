//! A database opened to be read, even while its server runs.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::{StoreError, current_records, last_scenario, read_only, read_records, schema};
use crate::events::Digest;
use crate::input::{Document, InputError, Problem};
use crate::machine::Records;
use crate::server::{Batch, Logged};
use crate::time::Time;
use crate::world::{Checkpoint, Rerun, Stretch};

/// One unchanging view of a server's database.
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
    pub fn checkpoint(&self) -> Result<Checkpoint, InputError> {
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

    /// Gives `rerun` each commit that began before `until`. Returns whether that was all of them.
    pub fn feed(&self, rerun: &mut Rerun<'_>, until: Time) -> Result<bool, InputError> {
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

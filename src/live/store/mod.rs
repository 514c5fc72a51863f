//! The live server's database: records, journal and checkpoints in one SQLite file.
//!
//! Every commit is one fully synced transaction. Records and the journal are never out of step.

mod history;
mod schema;

use std::fs::File;
use std::path::Path;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as LEAVE_LOG_ALONE;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, params};

pub use self::history::History;
pub use self::schema::{DATABASE_FORMAT, is_database};
use super::private_file;
use crate::events::Digest;
use crate::machine::{Commit, Key, Records, Write};
use crate::server::Batch;
use crate::time::{Span, Time};

/// The journal always reaches at least this far back.
pub const RETENTION: Span = Span::from_days(30);
/// A checkpoint is a whole copy of the records, so they are few.
pub const CHECKPOINT_INTERVAL: Span = Span::from_days(7);
/// How many expired commits each new one removes. All at once would stall the server.
const PRUNED_AT_ONCE: i64 = 16;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("another server is running on this database")]
    InUse,
    #[error("is not a liveops database")]
    Foreign,
    #[error(
        "has format {0}, which is newer than this build reads ({DATABASE_FORMAT}); upgrade liveops"
    )]
    Newer(u32),
    #[error("has no journal yet: no server has run on it")]
    Empty,
    #[error("is already there, and a load test did not make it")]
    NotScratch,
    #[error("is damaged: {0}")]
    Damaged(&'static str),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A database opened for writing, by one process at a time.
pub struct Store {
    connection: Connection,
    // After the connection, so that it is released last.
    _lock: File,
    position: Position,
}

/// Where the journal stands.
#[derive(Clone, Copy, Default)]
struct Position {
    first: i64,
    last: i64,
    digest: Digest,
    /// The oldest checkpoint. Commits before it are of no use.
    floor: i64,
    checkpointed: Option<Time>,
}

impl Store {
    /// Opens or creates a database. One that it refuses is left untouched.
    pub fn open(path: &Path) -> Result<Store, StoreError> {
        if !path.exists() {
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
            // It holds the secret behind every draw, and SQLite's other files copy its mode.
            private_file().open(path)?;
        }
        // Not read-only even to look, since only a writer can roll back what a crash left half done.
        let mut connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.set_db_config(LEAVE_LOG_ALONE, true)?;
        schema::inspect(&connection)?;
        // A file of its own: closing any handle on the database would drop SQLite's locks.
        let lock = private_file().open(path.canonicalize()?.with_added_extension("lock"))?;
        lock.try_lock().map_err(|error| match error {
            std::fs::TryLockError::WouldBlock => StoreError::InUse,
            std::fs::TryLockError::Error(error) => error.into(),
        })?;
        connection.set_db_config(LEAVE_LOG_ALONE, false)?;
        schema::prepare(&mut connection)?;
        let position = Position::read(&connection)?;
        Ok(Store { connection, _lock: lock, position })
    }

    /// The key for draws that players must not predict.
    pub fn secret(&self) -> Result<[u8; 32], StoreError> {
        schema::secret(&self.connection)
    }

    /// The text of the scenario that the server last booted with.
    pub fn last_scenario(&self) -> Result<Option<String>, StoreError> {
        Ok(last_scenario(&self.connection).optional()?)
    }

    /// Makes an empty database for a load test. It replaces an earlier load test's, and no other.
    pub fn create_scratch(path: &Path) -> Result<(), StoreError> {
        if path.exists() {
            let is_scratch = "SELECT 1 FROM meta WHERE name = 'scratch'";
            read_only(path)?
                .query_row(is_scratch, [], |_| Ok(()))
                .map_err(|_| StoreError::NotScratch)?;
            // Opened to be sure that no server is using it, and closed to fold its log back in.
            drop(Store::open(path)?);
            std::fs::remove_file(path)?;
        }
        Store::open(path)?.connection.execute("INSERT INTO meta VALUES ('scratch', 1)", [])?;
        Ok(())
    }

    /// Everything committed, and the digest of its history. It also settles an uncertain commit.
    pub fn load(&mut self) -> Result<(Records, Digest), StoreError> {
        self.position = Position::read(&self.connection)?;
        Ok((current_records(&self.connection)?, self.position.digest))
    }

    /// Whether the next boot will take a checkpoint.
    pub fn wants_checkpoint(&self, now: Time) -> bool {
        self.position.checkpointed.is_none_or(|last| now - last >= CHECKPOINT_INTERVAL)
    }

    /// Makes a commit and its batch durable. `scenario` is stored with a boot, if it is new.
    pub fn commit(
        &mut self,
        commit: &Commit,
        batch: &Batch,
        scenario: &str,
    ) -> Result<(), StoreError> {
        let first = batch.inputs.first().expect("a commit has a cause");
        let (wall, number) = (first.now.wall, self.position.last + 1);
        let checkpoint = first.boot().is_some() && self.wants_checkpoint(wall);
        let mut position = Position { last: number, digest: batch.digest, ..self.position };

        let transaction = self.connection.transaction()?;
        if first.boot().is_some() {
            note_scenario(&transaction, number, scenario)?;
        }
        if checkpoint {
            take_checkpoint(&transaction, number, wall, self.position.digest)?;
        }
        write_records(&transaction, commit)?;
        let inputs = postcard::to_stdvec(&batch.inputs).expect("inputs are plain data");
        (transaction.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?)")?)
            .execute(params![number, wall.micros(), batch.digest.to_bits() as i64, inputs])?;
        if checkpoint {
            position = Position::read(&transaction)?;
        }
        if position.first < position.floor {
            position.first = position.floor.min(position.first + PRUNED_AT_ONCE);
            transaction
                .prepare_cached("DELETE FROM journal WHERE number < ?")?
                .execute([position.first])?;
        }
        transaction.commit()?;
        self.position = position;
        Ok(())
    }
}

impl Position {
    fn read(connection: &Connection) -> Result<Position, StoreError> {
        let last = "SELECT number, digest, (SELECT min(number) FROM journal),
                (SELECT min(number) FROM checkpoints),
                (SELECT wall FROM checkpoints ORDER BY number DESC LIMIT 1)
            FROM journal ORDER BY number DESC LIMIT 1";
        let read = |row: &Row<'_>| {
            Ok(Position {
                last: row.get(0)?,
                digest: Digest::from_bits(row.get::<_, i64>(1)? as u64),
                first: row.get(2)?,
                floor: row.get::<_, Option<i64>>(3)?.unwrap_or(0),
                checkpointed: row.get::<_, Option<i64>>(4)?.map(Time::from_micros),
            })
        };
        Ok(connection.query_row(last, [], read).optional()?.unwrap_or_default())
    }
}

fn read_only(path: &Path) -> Result<Connection, StoreError> {
    connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

fn connect(path: &Path, access: OpenFlags) -> Result<Connection, StoreError> {
    // An absolute path, so that a name such as `file:x` or `:memory:` is only a name.
    let flags = access | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Ok(Connection::open_with_flags(path.canonicalize()?, flags)?)
}

fn write_records(connection: &Connection, commit: &Commit) -> rusqlite::Result<()> {
    let mut put = connection.prepare_cached(
        "INSERT INTO records VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
    )?;
    let mut delete = connection.prepare_cached(
        "DELETE FROM records WHERE part = ? AND tab = ? AND grp = ? AND item = ?",
    )?;
    for (part, write) in commit.writes() {
        match write {
            Write::Put(key, value) => {
                put.execute(params![part, key.table, key.group as i64, key.item as i64, value])
            }
            Write::Delete(key) => {
                delete.execute(params![part, key.table, key.group as i64, key.item as i64])
            }
            Write::DeleteGroup { table, group } => connection
                .prepare_cached("DELETE FROM records WHERE part = ? AND tab = ? AND grp = ?")?
                .execute(params![part, table, group as i64]),
        }?;
    }
    Ok(())
}

fn last_scenario(connection: &Connection) -> rusqlite::Result<String> {
    connection
        .query_row("SELECT text FROM scenarios ORDER BY number DESC LIMIT 1", [], |row| row.get(0))
}

fn current_records(connection: &Connection) -> rusqlite::Result<Records> {
    read_records(connection, "SELECT part, tab, grp, item, value FROM records", [])
}

fn read_records(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> rusqlite::Result<Records> {
    let mut records = Records::default();
    let mut statement = connection.prepare(query)?;
    let mut rows = statement.query(parameters)?;
    while let Some(row) = rows.next()? {
        let key = Key {
            table: row.get(1)?,
            group: row.get::<_, i64>(2)? as u64,
            item: row.get::<_, i64>(3)? as u64,
        };
        records.write(row.get_ref(0)?.as_str()?, Write::Put(key, row.get_ref(4)?.as_blob()?));
    }
    Ok(records)
}

fn note_scenario(connection: &Connection, number: i64, scenario: &str) -> rusqlite::Result<()> {
    let insert = "INSERT INTO scenarios SELECT ?1, ?2
        WHERE ?2 IS NOT (SELECT text FROM scenarios ORDER BY number DESC LIMIT 1)";
    connection.execute(insert, params![number, scenario]).map(drop)
}

/// Copies the records as they stand before commit `number`, and drops checkpoints that have expired.
/// A load test is judged on its whole journal, so nothing expires there.
fn take_checkpoint(
    connection: &Connection,
    number: i64,
    wall: Time,
    digest: Digest,
) -> rusqlite::Result<()> {
    connection.execute(
        "INSERT INTO checkpoints VALUES (?, ?, ?)",
        params![number, wall.micros(), digest.to_bits() as i64],
    )?;
    connection.execute("INSERT INTO checkpoint_records SELECT ?, * FROM records", [number])?;
    let newest_expired = "SELECT coalesce(max(number), 0) FROM checkpoints
        WHERE wall <= ? AND NOT EXISTS (SELECT 1 FROM meta WHERE name = 'scratch')";
    let floor: i64 =
        connection.query_row(newest_expired, [(wall - RETENTION).micros()], |row| row.get(0))?;
    connection.execute("DELETE FROM checkpoints WHERE number < ?", [floor])?;
    connection.execute("DELETE FROM checkpoint_records WHERE number < ?", [floor])?;
    connection.execute("DELETE FROM scenarios WHERE number < (SELECT max(number) FROM scenarios WHERE number <= ?)", [floor])?;
    Ok(())
}

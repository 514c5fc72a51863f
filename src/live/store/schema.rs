//! The tables of a database, and its format version.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};

use super::{StoreError, read_only};

/// The version of the tables, of the records in them and of the journal.
pub const DATABASE_FORMAT: u32 = 1;

/// "LOps", in the header field that SQLite keeps for the purpose.
const APPLICATION_ID: u32 = 0x4C4F_7073;

const TABLES: &str = "
    CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID;
    CREATE TABLE records (
        part TEXT, tab INTEGER, grp INTEGER, item INTEGER, value BLOB NOT NULL,
        PRIMARY KEY (part, tab, grp, item)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE journal (
        number INTEGER PRIMARY KEY, wall INTEGER NOT NULL, digest INTEGER NOT NULL, inputs BLOB NOT NULL
    ) STRICT;
    CREATE TABLE scenarios (number INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT;
    CREATE TABLE checkpoints (number INTEGER PRIMARY KEY, wall INTEGER NOT NULL, digest INTEGER NOT NULL) STRICT;
    CREATE TABLE checkpoint_records (
        number INTEGER, part TEXT, tab INTEGER, grp INTEGER, item INTEGER, value BLOB NOT NULL,
        PRIMARY KEY (number, part, tab, grp, item)
    ) STRICT, WITHOUT ROWID;";

const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA cache_size = -8192;
    PRAGMA journal_size_limit = 67108864;";

/// Whether a file is SQLite's, as opposed to text.
pub fn is_database(path: &Path) -> bool {
    // SQLite is asked, since closing a handle of our own would drop this process's locks on the file.
    let has_pages = |connection: Connection| {
        let pages = connection.pragma_query_value(None, "page_count", |row| row.get::<_, i64>(0));
        pages.map_or_else(|error| !is_not_sqlite(&error), |pages| pages > 0)
    };
    // Reading from a pipe would use up the text that it holds.
    path.is_file() && read_only(path).is_ok_and(has_pages)
}

fn is_not_sqlite(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::NotADatabase)
}

/// `false` for a database with nothing in it yet.
pub(super) fn inspect(connection: &Connection) -> Result<bool, StoreError> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    let found = connection.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row));
    match found.map(|(application, format, tables)| (application as u32, format as u32, tables)) {
        Ok((0, 0, 0)) => Ok(false),
        Ok((APPLICATION_ID, DATABASE_FORMAT, _)) => Ok(true),
        Ok((APPLICATION_ID, format, _)) if format > DATABASE_FORMAT => {
            Err(StoreError::Newer(format))
        }
        Err(error) if !is_not_sqlite(&error) => Err(error.into()),
        _ => Err(StoreError::Foreign),
    }
}

pub(super) fn prepare(connection: &mut Connection) -> Result<(), StoreError> {
    let exists = inspect(connection)?;
    connection.execute_batch(SETTINGS)?;
    if !exists {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| std::io::Error::other(error.to_string()))?;
        let transaction = connection.transaction()?;
        transaction.execute_batch(TABLES)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", DATABASE_FORMAT)?;
        transaction.execute("INSERT INTO meta VALUES ('secret', ?)", [secret])?;
        transaction.commit()?;
    }
    Ok(())
}

pub(super) fn secret(connection: &Connection) -> Result<[u8; 32], StoreError> {
    Ok(connection
        .query_row("SELECT value FROM meta WHERE name = 'secret'", [], |row| row.get(0))?)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    /// Without its lock, another program could delete the log from under an open database.
    #[test]
    fn asking_whether_a_file_is_a_database_leaves_its_locks_alone() {
        let folder = tempfile::tempdir().unwrap();
        let [database, text] = ["server.db", "text"].map(|name| folder.path().join(name));
        let _open = crate::live::Store::open(&database).unwrap();
        assert!(is_database(&database));
        let inode = format!(":{} ", database.metadata().unwrap().ino());
        assert!(std::fs::read_to_string("/proc/locks").unwrap().contains(&inode));

        for contents in ["", "x", "timezone = 'UTC'"] {
            std::fs::write(&text, contents).unwrap();
            assert!(!is_database(&text), "{contents:?}");
        }
    }
}

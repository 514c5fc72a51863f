//! The download table: what is known about a folder's files, in SQLite. It holds no address.

use std::path::Path;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as LEAVE_LOG_ALONE;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, Transaction, params};

use super::FolderError;
use super::folder::Stamp;
use crate::download::{Partial, Record};
use crate::events::Text;

/// Kept in `user_version`. Raise it with any change to the schema or to [`Record`]'s encoding.
pub(super) const FORMAT: i64 = 1;

const SCHEMA: &str = "
    CREATE TABLE finished (
        name TEXT PRIMARY KEY, record BLOB NOT NULL,
        size INTEGER NOT NULL, modified_ns INTEGER NOT NULL, changed_ns INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE partial (
        name TEXT PRIMARY KEY, record BLOB NOT NULL, synced INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE manifest (only INTEGER PRIMARY KEY CHECK (only = 1), version TEXT NOT NULL);
";

pub(super) struct Table(Connection);

/// Changes that are stored together or not at all.
pub(super) struct Changes<'a>(Transaction<'a>);

impl Table {
    /// The path must hold no symbolic link.
    pub fn open(path: &Path) -> Result<Table, FolderError> {
        let flags = OpenFlags::default() | OpenFlags::SQLITE_OPEN_NOFOLLOW;
        let connection = Connection::open_with_flags(path, flags)?;
        // The folder is locked anyway, and this spares the log its shared-memory file.
        connection.pragma_update(None, "locking_mode", "exclusive")?;
        connection.set_db_config(LEAVE_LOG_ALONE, true)?;
        let format = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if format > FORMAT {
            return Err(FolderError::Newer(format));
        }
        connection.set_db_config(LEAVE_LOG_ALONE, false)?;
        connection.pragma_update(None, "journal_mode", "wal")?;
        connection.pragma_update(None, "synchronous", "full")?;
        // On macOS a plain sync leaves the bytes in the drive's cache.
        connection.pragma_update(None, "fullfsync", true)?;
        if format < FORMAT {
            connection.execute_batch(&format!(
                "BEGIN; {SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT"
            ))?;
        }
        Ok(Table(connection))
    }

    pub fn finished<C: FromIterator<(Text, (Record, Stamp))>>(&self) -> rusqlite::Result<C> {
        let query = "SELECT name, record, size, modified_ns, changed_ns FROM finished";
        self.rows(query, |record, row| {
            let size = row.get::<_, i64>(2)?.cast_unsigned();
            Ok((record, Stamp { size, modified_ns: row.get(3)?, changed_ns: row.get(4)? }))
        })
    }

    /// Each with the length that was synced.
    pub fn partials(&self) -> rusqlite::Result<Vec<(Text, Partial)>> {
        self.rows("SELECT name, record, synced FROM partial", |record, row| {
            Ok(Partial { record, len: row.get::<_, i64>(2)?.cast_unsigned() })
        })
    }

    pub fn version(&self) -> rusqlite::Result<Option<Text>> {
        let read = |row: &Row<'_>| Ok(row.get_ref(0)?.as_str()?.into());
        self.0.query_row("SELECT version FROM manifest", [], read).optional()
    }

    pub fn change(
        &mut self,
        make: impl FnOnce(&Changes<'_>) -> rusqlite::Result<()>,
    ) -> rusqlite::Result<()> {
        let changes = Changes(self.0.transaction()?);
        make(&changes)?;
        changes.0.commit()
    }

    fn rows<T, C: FromIterator<(Text, T)>>(
        &self,
        query: &str,
        read: impl Fn(Record, &Row<'_>) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<C> {
        let named = |row: &Row<'_>| {
            let record = postcard::from_bytes(row.get_ref(1)?.as_blob()?)
                .map_err(|error| rusqlite::types::FromSqlError::Other(error.into()))?;
            Ok((row.get_ref(0)?.as_str()?.into(), read(record, row)?))
        };
        self.0.prepare(query)?.query_map([], named)?.collect()
    }
}

impl Changes<'_> {
    pub fn put_finished(&self, name: &str, record: &Record, stamp: Stamp) -> rusqlite::Result<()> {
        let Stamp { size, modified_ns, changed_ns } = stamp;
        let row = params![name, encode(record), size.cast_signed(), modified_ns, changed_ns];
        self.execute("REPLACE INTO finished VALUES (?, ?, ?, ?, ?)", row)
    }

    pub fn put_partial(&self, name: &str, partial: &Partial) -> rusqlite::Result<()> {
        let row = params![name, encode(&partial.record), partial.len.cast_signed()];
        self.execute("REPLACE INTO partial VALUES (?, ?, ?)", row)
    }

    pub fn remove_partial(&self, name: &str) -> rusqlite::Result<()> {
        self.execute("DELETE FROM partial WHERE name = ?", [name])
    }

    pub fn put_version(&self, version: &str) -> rusqlite::Result<()> {
        self.execute("REPLACE INTO manifest VALUES (1, ?)", [version])
    }

    fn execute(&self, sql: &str, row: impl rusqlite::Params) -> rusqlite::Result<()> {
        self.0.prepare_cached(sql)?.execute(row).map(drop)
    }
}

fn encode(record: &Record) -> Vec<u8> {
    postcard::to_stdvec(record).expect("a record is plain data")
}

#[cfg(test)]
mod tests {
    use rusqlite::types::Value;

    use super::*;
    use crate::download::{Checksum, Validator};

    #[test]
    fn the_table_is_logged_and_fully_synced() {
        let folder = tempfile::tempdir().unwrap();
        let table = Table::open(&folder.path().canonicalize().unwrap().join("table.db")).unwrap();
        let setting = |name| table.0.pragma_query_value(None, name, |row| row.get(0)).unwrap();
        let settings: [Value; 3] = ["journal_mode", "synchronous", "fullfsync"].map(setting);
        assert_eq!(settings, ["wal".to_owned().into(), 2.into(), 1.into()]);
    }

    /// The file stands for what users have on their disks. Never write it again.
    #[test]
    fn a_table_of_format_1_still_opens() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap().join("table.db");
        std::fs::write(&path, include_bytes!("../../../tests/data/download-table-1.db")).unwrap();
        let table = Table::open(&path).unwrap();

        let record = |checksum| Record { size: Some(300), checksum, ..Record::default() };
        let validator =
            Validator { source: 7, value: "\"v1\"".into(), is_etag: true, is_strong: true };
        let tagged = Record { tag: Some("r12".into()), validator: Some(validator), ..record(None) };
        let stamp = Stamp { size: 300, modified_ns: 1, changed_ns: 2 };
        let finished = [
            ("a.bin", record(Some(Checksum::Sha256([1; 32])))),
            ("b.bin", record(Some(Checksum::Sha1([2; 20])))),
            ("c.bin", record(Some(Checksum::Md5([3; 16])))),
            ("地图/d.bin", tagged.clone()),
        ];
        let finished = finished.map(|(name, record)| (Text::from(name), (record, stamp)));
        let partials = [(Text::from("e.bin"), Partial { len: 100, record: tagged })];
        assert_eq!(table.finished::<Vec<_>>().unwrap(), finished);
        assert_eq!(table.partials().unwrap(), partials);
        assert_eq!(table.version().unwrap().as_deref(), Some("1.0.7"));
    }
}

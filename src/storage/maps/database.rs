//! Opens a server's file of maps, and runs statements on it.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_LOG;
use rusqlite::{Connection, OpenFlags, Params, Row, ToSql, Transaction, TransactionBehavior};

use crate::storage::private;

pub const VERSION: u32 = 1;

/// "gfmp", which tells this file from other programs' databases.
const APPLICATION_ID: u32 = 0x6766_6d70;

/// Another client holds the lock for a few milliseconds at a time.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// A megabyte, whose rows take about 5 ms to check.
const MAX_PAGES_CHECKED_FULLY: u32 = 256;

/// The tables of `schema.sql`. Each has a view, `all_…`, that joins its two copies.
pub const TABLES: [&str; 6] = ["maps", "chunks", "summaries", "marks", "links", "landings"];

const SHARED_TABLES: &str = "
    CREATE TABLE pieces (id INTEGER PRIMARY KEY AUTOINCREMENT);
    CREATE TABLE objects (
        id INTEGER PRIMARY KEY, face TEXT NOT NULL, checksum INTEGER NOT NULL,
        layer INTEGER NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
        width INTEGER NOT NULL, height INTEGER NOT NULL, colour INTEGER,
        UNIQUE (face, checksum, layer, kind, name, width, height)
    );";

/// The file holds something other than maps that this release can use.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it is damaged")]
    Damaged,
    #[error("it belongs to another program")]
    Foreign,
    #[error("it has format {0}, and this glyphfire reads format {VERSION}")]
    Newer(u32),
}

pub struct Database(pub Connection);

impl Database {
    /// Makes the file if there is none. One that cannot be used is left as it is.
    pub fn open(path: &Path, lock_timeout: Duration) -> Result<Self> {
        if !path.exists() {
            private::open(path)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        // SQLite would leave a log as unwritable as the file, which would outlast the fault.
        if connection.is_readonly("main")? {
            return Self::read_only(path);
        }
        connection.busy_timeout(lock_timeout)?;
        // Closing copies a log that a killed program has left into the file, which may not be ours.
        connection.set_db_config(KEEP_LOG, has_companion(path, "-wal"))?;
        let database = Self::prepare(connection)?;
        database.0.set_db_config(KEEP_LOG, false)?;
        Ok(database)
    }

    /// Makes and changes no file. SQLite would make a log and its index even to read.
    pub fn read_only(path: &Path) -> Result<Self> {
        let (option, locking) = match (has_companion(path, "-wal"), has_companion(path, "-shm")) {
            (false, _) => ("immutable=1", "normal"),
            (true, true) => ("readonly_shm=1", "normal"),
            // No client has it open. This keeps the index in memory.
            (true, false) => ("vfs=unix-none", "exclusive"),
        };
        let bytes = path.as_os_str().as_bytes().iter();
        let name: String = bytes.map(|byte| format!("%{byte:02X}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("file:{name}?{option}"), flags)?;
        connection.busy_timeout(LOCK_TIMEOUT)?;
        connection.pragma_update(None, "locking_mode", locking)?;
        Self::prepare(connection)
    }

    /// A database that is gone with the run. It starts as a copy of `original`, if that can be read.
    pub fn temporary(original: Option<&Self>) -> Result<Self> {
        let copy = |original: &Self| {
            let mut copy = Connection::open("")?;
            ensure!(Backup::new(&original.0, &mut copy)?.step(-1)? == StepResult::Done);
            Self::prepare(copy)
        };
        let copied = original.and_then(|original| copy(original).ok());
        let database = copied.map_or_else(|| Self::prepare(Connection::open("")?), Ok)?;
        // The file, once it can be used again, must not mistake these pieces' numbers for its own.
        database.0.execute_batch("INSERT INTO pieces VALUES (1 << 40)")?;
        Ok(database)
    }

    fn prepare(mut connection: Connection) -> Result<Self> {
        // The system keeps the file's pages cached, where they do not count as this program's memory.
        connection.execute_batch("PRAGMA cache_size = -128; PRAGMA temp.cache_size = -256")?;
        connection.set_prepared_statement_cache_capacity(32);
        let tables = include_str!("schema.sql");
        if is_blank(&connection)? {
            // It fails only if another client is making the same change.
            let _ = connection.pragma_update(None, "journal_mode", "wal");
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if is_blank(&transaction)? {
                transaction.execute_batch(&(tables.replace("SCHEMA", "main") + SHARED_TABLES))?;
                transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                transaction.pragma_update(None, "user_version", VERSION)?;
            }
            transaction.commit()?;
        }
        let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
        match (pragma("application_id")?, pragma("user_version")?) {
            (APPLICATION_ID, VERSION) => {}
            (APPLICATION_ID, newer @ 2..) => bail!(Unusable::Newer(newer)),
            (APPLICATION_ID, _) => bail!(Unusable::Damaged),
            _ => bail!(Unusable::Foreign),
        }
        check(&connection, pragma("page_count")?)?;
        // With a write-ahead log, this loses nothing to a kill, and never damages the file.
        connection.pragma_update(None, "synchronous", "normal")?;
        connection.execute_batch(&tables.replace("SCHEMA", "temp"))?;
        for table in TABLES {
            connection.execute_batch(&format!(
                "CREATE TEMP VIEW all_{table} AS
                 SELECT * FROM main.{table} UNION ALL SELECT * FROM temp.{table}"
            ))?;
        }
        Ok(Self(connection))
    }

    /// Does `work` in one transaction, which is undone if it fails.
    pub fn transact<T>(&self, writes: bool, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use TransactionBehavior::{Deferred, Immediate};
        let transaction =
            Transaction::new_unchecked(&self.0, if writes { Immediate } else { Deferred })?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    pub fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        Ok(self.0.prepare_cached(sql)?.execute(params).map(drop)?)
    }

    /// Runs `sql` on both copies of a table, with `SCHEMA` standing for each in turn.
    pub fn execute_on_both(&self, sql: &str, params: &[&dyn ToSql]) -> Result<()> {
        let run = |schema| self.execute(&sql.replace("SCHEMA", schema), params);
        ["main", "temp"].into_iter().try_for_each(run)
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}

/// Fails if the file is damaged, so that nothing is written to it.
fn check(connection: &Connection, pages: u32) -> Result<()> {
    if pages <= MAX_PAGES_CHECKED_FULLY {
        let verdict: String =
            connection.query_row("PRAGMA main.quick_check(1)", [], |it| it.get(0))?;
        ensure!(verdict == "ok", Unusable::Damaged);
        return Ok(());
    }
    // Counting reads each page of a table, in a tenth of the time. Indexes hold nothing of their own.
    for table in TABLES.into_iter().chain(["objects", "pieces"]) {
        connection
            .query_row(&format!("SELECT count(*) FROM {table} NOT INDEXED"), [], |_| Ok(()))?;
    }
    Ok(())
}

fn has_companion(path: &Path, suffix: &str) -> bool {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    Path::new(&name).exists()
}

fn is_blank(connection: &Connection) -> rusqlite::Result<bool> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    Ok(number("SELECT count(*) FROM main.sqlite_schema")? == 0
        && number("PRAGMA user_version")? == 0
        && number("PRAGMA application_id")? == 0)
}

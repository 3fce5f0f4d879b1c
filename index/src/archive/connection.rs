use std::fs::{self, File};
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::Archive;
use crate::{Error, Result, lock};

/// "prsa", which marks the file as an archive.
const APPLICATION_ID: i32 = 0x7072_7361;
const FORMAT_VERSION: i32 = 1;

/// A connection for each thread that is using the archive, so that no reader waits for a writer.
pub struct Connections {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

pub struct Borrowed<'a> {
    connection: Option<Connection>,
    owner: &'a Connections,
}

impl Connections {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(Archive::FILE);
        if !path.exists() {
            create(folder, &path)?;
        }
        Ok(Self { idle: Mutex::new(vec![open(&path)?]), path })
    }

    pub fn borrow(&self) -> Result<Borrowed<'_>> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Ok(Borrowed { connection: Some(idle.map_or_else(|| open(&self.path), Ok)?), owner: self })
    }
}

impl Deref for Borrowed<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is held until dropped")
    }
}

impl DerefMut for Borrowed<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("it is held until dropped")
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        self.owner.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(self.connection.take());
    }
}

/// Moves the log into the main file, so that a copy of that file alone is the whole archive.
/// What has been committed is safe whether or not this works.
pub fn empty_log(connection: &Connection) {
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).ok();
}

fn open(path: &Path) -> Result<Connection> {
    let refuse = |reason: String| Error::NotAnArchive { path: path.to_owned(), reason };
    let opened = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE);
    let (connection, marks) =
        opened.and_then(prepare).or_else(|cause| open_alone(path, cause)).map_err(|cause| refuse(cause.to_string()))?;
    match marks {
        (APPLICATION_ID, FORMAT_VERSION) => Ok(connection),
        (APPLICATION_ID, version) => {
            Err(refuse(format!("its format is {version}, and this porsa reads {FORMAT_VERSION}; upgrade porsa")))
        }
        _ => Err(refuse("porsa did not make it".into())),
    }
}

/// In a read-only folder SQLite cannot make its log. If none with anything in it was copied
/// along, the main file is everything.
fn open_alone(path: &Path, cause: rusqlite::Error) -> rusqlite::Result<(Connection, (i32, i32))> {
    let is_read_only = matches!(cause.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly));
    let has_log = fs::metadata(path.with_extension("sqlite-wal")).is_ok_and(|log| log.len() > 0);
    match std::path::absolute(path).ok().and_then(|path| url::Url::from_file_path(path).ok()) {
        Some(url) if is_read_only && !has_log => prepare(Connection::open(format!("{url}?immutable=1"))?),
        _ => Err(cause),
    }
}

fn prepare(connection: Connection) -> rusqlite::Result<(Connection, (i32, i32))> {
    connection.busy_timeout(Duration::from_secs(120))?;
    // The log's files stay, so that users who may only read the folder can follow its changes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let marks =
        connection.query_row("SELECT * FROM pragma_application_id, pragma_user_version", [], |row| row.try_into())?;
    Ok((connection, marks))
}

/// Makes the archive aside and moves it in, so that no process sees half of one.
fn create(folder: &Path, path: &Path) -> Result<()> {
    let _lock = lock::exclusive(folder, "archive.lock")?;
    if path.exists() {
        return Ok(());
    }
    // A log without its archive would be taken for the new one's.
    for stale in ["sqlite-wal", "sqlite-shm"] {
        fs::remove_file(path.with_extension(stale)).ok();
    }
    let partial = path.with_added_extension("partial");
    File::create(&partial).map_err(Error::file(&partial))?;
    Connection::open(&partial)?.execute_batch(&format!(
        "PRAGMA page_size = 16384; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
         BEGIN; {} COMMIT; PRAGMA journal_mode = WAL;",
        include_str!("schema.sql")
    ))?;
    fs::rename(&partial, path).map_err(Error::file(path))
}

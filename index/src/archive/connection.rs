use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use super::Archive;
use crate::{Error, Result};

/// "prsa", which marks the file as an archive.
const APPLICATION_ID: i32 = 0x7072_7361;
const FORMAT_VERSION: i32 = 1;

pub fn open(folder: &Path) -> Result<Connection> {
    let path = folder.join(Archive::FILE);
    if !path.exists() {
        create(folder, &path)?;
    }
    let refuse = |reason: String| Error::NotAnArchive { path: path.clone(), reason };
    let (connection, marks) = connect(&path).map_err(|cause| refuse(cause.to_string()))?;
    match marks {
        (APPLICATION_ID, FORMAT_VERSION) => Ok(connection),
        (APPLICATION_ID, version) => {
            Err(refuse(format!("its format is {version}, and this porsa reads {FORMAT_VERSION}; upgrade porsa")))
        }
        _ => Err(refuse("porsa did not make it".into())),
    }
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, (i32, i32))> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(120))?;
    let marks =
        connection.query_row("SELECT * FROM pragma_application_id, pragma_user_version", [], |row| row.try_into())?;
    Ok((connection, marks))
}

/// Makes the archive aside and moves it in, so that no process sees half of one.
fn create(folder: &Path, path: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(Error::file(folder))?;
    let lock = File::create(folder.join("archive.lock")).map_err(Error::file(folder))?;
    lock.lock().map_err(Error::file(folder))?;
    if path.exists() {
        return Ok(());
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

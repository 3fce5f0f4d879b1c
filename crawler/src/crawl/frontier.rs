//! What is left to fetch from one site, and what has been, in sled. It is not the record: if it is
//! lost, pages are fetched again and the archive finds them unchanged.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::Plan;
use super::task::{Lane, Task, Visit};
use crate::{Error, Result, Site};

const CACHE_BYTES: u64 = 8 << 20;
const LANES: [Lane; 3] = [Lane::Stories, Lane::Listings, Lane::Reserves];

/// Each command, by its URLs and dates, has a queue of its own. All share the visits.
///
/// sled recovers from a crash to some earlier moment, never out of order, and each step here is
/// ordered so that stopping after any write loses nothing.
pub struct Frontier {
    db: sled::Db,
    job: String,
    /// The last task of each lane that this run has taken.
    cursors: [String; 3],
    /// How many of each lane it has not.
    pub waiting: [u64; 3],
}

/// A task and its place in the queue.
pub struct Ticket {
    place: String,
    pub task: Task,
}

impl Frontier {
    pub fn open(folder: &Path, site: &Site, plan: &Plan, archive: (String, u64)) -> Result<Self> {
        let name: String = site.name.chars().map(|c| if c.is_alphanumeric() || c == '.' { c } else { '-' }).collect();
        let config = sled::Config::new().cache_capacity(CACHE_BYTES);
        let db = if plan.is_check {
            config.temporary(true).open()?
        } else {
            open(config, &folder.join(format!("site-{name}")))?
        };
        let mut starts: Vec<_> = site.starts.iter().map(|url| url.as_str()).collect();
        starts.sort_unstable();
        let job = format!("{:.16x}", Sha256::digest(format!("{starts:?} {}", serde_json::json!([plan.from, plan.to]))));
        let mut frontier = Self { db, job, cursors: Default::default(), waiting: [0; 3] };
        if frontier
            .note::<(String, u64)>("archive")?
            .is_some_and(|(identity, changes)| identity != archive.0 || changes > archive.1)
        {
            frontier.db.clear()?;
        }
        frontier.set_note("archive", &archive)?;
        // Once all listings are read, but for those that failed, the next run reads them anew.
        let listings = || {
            frontier
                .db
                .scan_prefix(frontier.lane(Lane::Listings))
                .chain(frontier.db.scan_prefix(frontier.lane(Lane::Reserves)))
        };
        if listings().flatten().filter_map(|(_, task)| decode::<Task>(&task)).all(|task| task.failures > 0) {
            for entry in frontier.db.scan_prefix(frontier.seen("")).chain(listings()) {
                frontier.db.remove(entry?.0)?;
            }
        }
        frontier.cursors = LANES.map(|lane| frontier.lane(lane));
        frontier.waiting = LANES.map(|lane| frontier.db.scan_prefix(frontier.lane(lane)).count() as u64);
        Ok(frontier)
    }

    /// Queues `task` unless it is queued already or, for a listing, has been read in this round.
    pub fn push(&mut self, task: &Task) -> Result<()> {
        if !self.db.contains_key(self.marker(task))? {
            let mut batch = sled::Batch::default();
            batch.insert(&*self.marker(task), "");
            batch.insert(&*format!("{}{:020}", self.lane(task.lane()), self.db.generate_id()?), encode(task));
            self.db.apply_batch(batch)?;
            self.waiting[task.lane() as usize] += 1;
        }
        Ok(())
    }

    /// The next task of this run. It stays in the queue until it is settled.
    pub fn take(&mut self) -> Result<Option<Ticket>> {
        for lane in LANES {
            while self.waiting[lane as usize] > 0 {
                self.waiting[lane as usize] -= 1;
                let Some((place, task)) = self.db.get_gt(&self.cursors[lane as usize])? else { continue };
                let place = String::from_utf8_lossy(&place).into_owned();
                self.cursors[lane as usize].clone_from(&place);
                if let Some(task) = decode(&task) {
                    return Ok(Some(Ticket { place, task }));
                }
            }
        }
        Ok(None)
    }

    /// Takes a task out of the queue, or leaves `later` in its place.
    pub fn settle(&self, ticket: &Ticket, later: Option<Task>) -> Result<()> {
        let mut batch = sled::Batch::default();
        match later {
            Some(task) => batch.insert(&*ticket.place, encode(&task)),
            None if ticket.task.lane() == Lane::Stories => {
                [&ticket.place, &self.marker(&ticket.task)].into_iter().for_each(|key| batch.remove(&**key))
            }
            None => batch.remove(&*ticket.place),
        }
        Ok(self.db.apply_batch(batch)?)
    }

    pub fn pending(&self) -> u64 {
        LANES.iter().map(|lane| self.db.scan_prefix(self.lane(*lane)).count() as u64).sum()
    }

    pub fn visit(&self, story: &str) -> Result<Option<Visit>> {
        self.get(&format!("visit/{story}"))
    }

    pub fn set_visit(&self, story: &str, visit: &Visit, is_watched: bool) -> Result<()> {
        self.db.insert(format!("visit/{story}"), encode(visit))?;
        let watch = format!("watch/{story}");
        if is_watched { self.db.insert(watch, story) } else { self.db.remove(watch) }?;
        Ok(())
    }

    /// The stories that are still revisited.
    pub fn watched(&self) -> Result<Vec<String>> {
        self.db.scan_prefix("watch/").values().map(|story| Ok(String::from_utf8_lossy(&story?).into_owned())).collect()
    }

    /// Something remembered of the site.
    pub fn note<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.get(&format!("note/{name}"))
    }

    pub fn set_note(&self, name: &str, value: &impl Serialize) -> Result<()> {
        Ok(self.db.insert(format!("note/{name}"), encode(value)).map(drop)?)
    }

    /// The name for a note that only this command sees.
    pub fn own(&self, name: &str) -> String {
        format!("{}/{name}", self.job)
    }

    /// Whether `name` was seen in this round of reading the listings.
    pub fn has_seen(&self, name: &str) -> Result<bool> {
        Ok(self.db.contains_key(self.seen(name))?)
    }

    pub fn set_seen(&self, name: &str, is_seen: bool) -> Result<()> {
        if is_seen { self.db.insert(self.seen(name), "") } else { self.db.remove(self.seen(name)) }?;
        Ok(())
    }

    pub fn flush(&self) -> Result<()> {
        Ok(self.db.flush().map(drop)?)
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        Ok(self.db.get(key)?.and_then(|bytes| decode(&bytes)))
    }

    fn lane(&self, lane: Lane) -> String {
        format!("queue/{}/{}/", self.job, lane as usize)
    }

    fn seen(&self, name: &str) -> String {
        format!("seen/{}/{name}", self.job)
    }

    fn marker(&self, task: &Task) -> String {
        if task.lane() == Lane::Stories {
            format!("queued/{}/{}", self.job, task.key())
        } else {
            self.seen(&task.key())
        }
    }
}

fn open(config: sled::Config, path: &Path) -> Result<sled::Db> {
    let config = config.path(path);
    // sled's threads hold its lock for a moment after a run has ended.
    for _ in 0..20 {
        match config.open() {
            Err(sled::Error::Io(cause)) if cause.to_string().contains("could not acquire lock") => {
                std::thread::sleep(Duration::from_millis(50))
            }
            Err(sled::Error::Corruption { .. } | sled::Error::Unsupported(_)) => {
                std::fs::remove_dir_all(path).map_err(sled::Error::Io)?
            }
            opened => return Ok(opened?),
        }
    }
    Err(Error::Busy)
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the frontier's types are plain data")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_slice(bytes).ok()
}

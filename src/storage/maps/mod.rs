//! Map memory on disk: one SQLite file for each server. docs/maps.md describes it.
//!
//! A [`MapStore`] blocks, so the loop hands it to a worker thread with each batch of requests.

mod chunk;
mod database;
mod export;
mod file;
mod forget;
mod matching;
mod pattern;
mod route;
mod rows;
mod search;
mod session;
mod targets;
#[cfg(test)]
mod tests;
mod tiles;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use database::{Database, LOCK_TIMEOUT, Unusable};
pub use export::Piece;
pub use file::MapFile;
pub use forget::Forgotten;
pub use pattern::Pattern;
use rusqlite::ErrorCode;
use session::Session;

use super::key_files::file_name;
use crate::game::maps::{Reply, Request};

const EXTENSION: &str = ".sqlite";

/// How many tiles may wait for a locked file. That is about 2 MB.
const MAX_WAITING_TILES: usize = 200_000;

/// A database, and what this run knows of it.
struct Maps {
    database: Database,
    session: Session,
}

impl Maps {
    fn new(database: Database) -> Self {
        Self { database, session: Session::default() }
    }

    fn answer(&mut self, request: &Request) -> Result<Reply> {
        let (database, session, mut changed) = (&self.database, &self.session, None);
        let position = session.position();
        let reply = database.transact(matches!(request, Request::Save(_)), || match request {
            Request::Open(_) => Ok(Reply::Nothing),
            Request::Save(changes) => changed.insert(session.clone()).save(database, changes),
            Request::Recall(area) => session.recall(database, *area),
            Request::Find(query) => {
                let closed = session.closed_pieces(database)?;
                search::find(database, position, &closed, query).map(Reply::Found)
            }
            Request::Route(spot) => {
                let Some((position, goal)) = position.zip(session.resolve(*spot)) else {
                    return Ok(Reply::Nothing);
                };
                let leg = route::plan(database, position, &session.closed_pieces(database)?, goal)?;
                Ok(leg.map_or(Reply::Nothing, Reply::Route))
            }
        })?;
        changed.into_iter().for_each(|changed| self.session = changed);
        Ok(reply)
    }
}

#[derive(Default)]
pub struct MapStore {
    /// With no folder, as in a kiosk, maps last for the run only.
    folder: Option<PathBuf>,
    path: Option<PathBuf>,
    file: Option<Maps>,
    /// Answers in the file's place while that cannot be used.
    stand_in: Option<Maps>,
    /// The saves that wait for a locked file. `None` unless it is locked.
    waiting: Option<Vec<Request>>,
    has_told_of_lock: bool,
    /// What the player is to be told.
    pub notices: Vec<String>,
}

/// The file that holds a server's maps.
fn path_for(folder: &Path, server: &str) -> Option<PathBuf> {
    Some(folder.join(file_name(server)? + EXTENSION))
}

fn is_lock(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

/// Why a file cannot be used, and what to do about it.
fn explain(error: &anyhow::Error) -> String {
    use ErrorCode::{CannotOpen, DatabaseCorrupt, NotADatabase, ReadOnly, Unknown};
    let move_away = |cause: &Unusable| format!("{cause}. Move it away to begin a new one");
    match (error.downcast_ref(), error.downcast_ref::<rusqlite::Error>()) {
        _ if is_lock(error) => "another program has locked it".into(),
        (Some(newer @ Unusable::Newer(_)), _) => format!("{newer}. Upgrade glyphfire"),
        (Some(cause), _) => move_away(cause),
        (_, Some(error)) => match error.sqlite_error_code() {
            None | Some(DatabaseCorrupt | NotADatabase | Unknown) => move_away(&Unusable::Damaged),
            Some(ReadOnly) => "it is not writable. Check its permissions".into(),
            Some(CannotOpen) => "it cannot be opened. Check its permissions".into(),
            Some(_) => error.to_string(),
        },
        _ => format!("{error:#}"),
    }
}

impl MapStore {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// Gives one reply for each request, in order.
    pub fn run(&mut self, requests: Vec<Request>) -> Vec<Reply> {
        self.catch_up();
        requests.into_iter().map(|request| self.answer(request)).collect()
    }

    /// Lets go of the file, after a last try at the saves that wait for it.
    pub fn close(&mut self) {
        self.catch_up();
        let mut notices = std::mem::take(&mut self.notices);
        if let (Some(path), Some([_, ..])) = (&self.path, self.waiting.as_deref()) {
            let path = path.display();
            notices.push(format!("The latest maps were not saved to {path}: it is still locked."));
        }
        *self = Self { notices, ..Self::new(self.folder.take()) };
    }

    fn answer(&mut self, request: Request) -> Reply {
        if let Request::Open(server) = &request {
            self.close();
            self.path = self.folder.as_ref().and_then(|folder| path_for(folder, server));
        }
        if self.stand_in.is_none() {
            match self.answer_from_file(&request, LOCK_TIMEOUT) {
                Some(Ok(reply)) => return reply,
                Some(Err(error)) => self.handle_failure(&error),
                None => {}
            }
            // The copy lacks the maps that last for the run only. A visit to one is lost, and saved again.
            let session = self.file.as_ref().map(|file| file.session.clone()).unwrap_or_default();
            let database = Database::temporary(self.file.as_ref().map(|file| &file.database));
            self.stand_in = database.ok().map(|database| Maps { database, session });
            self.file.take_if(|_| self.waiting.is_none());
        }
        let reply = self.stand_in.as_mut().and_then(|stand_in| stand_in.answer(&request).ok());
        if matches!(request, Request::Save(_)) {
            self.keep_for_later(request);
        }
        // A copy that fails has the file's damage. The next save finds the visit lost.
        reply.unwrap_or_else(|| {
            self.stand_in = Database::temporary(None).ok().map(Maps::new);
            Reply::Nothing
        })
    }

    /// `None` if there is to be no file.
    fn answer_from_file(
        &mut self,
        request: &Request,
        lock_timeout: Duration,
    ) -> Option<Result<Reply>> {
        let path = self.path.as_ref()?;
        let file =
            self.file.take().map_or_else(|| Database::open(path, lock_timeout).map(Maps::new), Ok);
        Some(file.and_then(|file| {
            let file = self.file.insert(file);
            file.database.0.busy_timeout(lock_timeout)?;
            file.answer(request)
        }))
    }

    fn handle_failure(&mut self, error: &anyhow::Error) {
        let (is_locked, path) = (is_lock(error), self.path.clone().unwrap_or_default());
        let outcome = match is_locked {
            true => "They will be saved once it is free.",
            false => "What you see now is remembered for this run only.",
        };
        if !is_locked || !std::mem::replace(&mut self.has_told_of_lock, true) {
            let (path, cause) = (path.display(), explain(error));
            self.notices.push(format!("Maps are not saved to {path}: {cause}. {outcome}"));
        }
        match is_locked {
            true => _ = self.waiting.get_or_insert_default(),
            false => (self.waiting, self.path) = (None, None),
        }
    }

    fn keep_for_later(&mut self, save: Request) {
        // A save and a distinct tile each take about as much memory as twenty places.
        let size = |request: &Request| match request {
            Request::Save(changes) => {
                changes.tiles.iter().fold(20, |sum, (_, it)| sum + 20 + it.len())
            }
            _ => 0,
        };
        let Some(waiting) = &mut self.waiting else { return };
        waiting.push(save);
        if waiting.iter().map(size).sum::<usize>() > MAX_WAITING_TILES {
            self.handle_failure(&anyhow::anyhow!("it has been locked for too long"));
        }
    }

    /// Goes back to the file if its lock has gone, once it has taken the saves that wait.
    fn catch_up(&mut self) {
        let Some(mut waiting) = self.waiting.take_if(|waiting| !waiting.is_empty()) else { return };
        for index in 0..waiting.len() {
            if let Some(Err(error)) = self.answer_from_file(&waiting[index], Duration::ZERO) {
                waiting.drain(..index);
                self.waiting = Some(waiting);
                return self.handle_failure(&error);
            }
        }
        self.stand_in = None;
        self.file.iter_mut().for_each(|file| file.session.forget_recall());
    }
}

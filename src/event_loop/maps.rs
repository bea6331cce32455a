//! Runs the requests for map memory on a worker thread, one batch at a time.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use mio::Waker;

use super::Loop;
use super::worker::Worker;
use crate::game::maps::{Reply, Request};
use crate::storage::maps::MapStore;
use crate::text::stderr;

pub struct MapWorker {
    /// `None` while the worker has it.
    store: Option<MapStore>,
    worker: Worker<(MapStore, Vec<Reply>)>,
    pub requests: Vec<Request>,
}

impl MapWorker {
    pub fn new(folder: Option<PathBuf>, waker: &Arc<Waker>) -> Self {
        Self {
            store: Some(MapStore::new(folder)),
            worker: Worker::new(waker),
            requests: Vec::new(),
        }
    }

    fn start(&mut self) -> io::Result<()> {
        let Some(mut store) = self.store.take() else { return Ok(()) };
        let requests = std::mem::take(&mut self.requests);
        self.worker.run(move || {
            let replies = store.run(requests);
            (store, replies)
        })
    }

    /// Saves what is left, and reports what is lost.
    pub fn shut_down(&mut self, deadline: Instant) {
        let store = self.store.take().or_else(|| Some(self.worker.wait(deadline)?.0));
        let store = store.and_then(|mut store| {
            let requests = std::mem::take(&mut self.requests);
            let finish = move || {
                let replies = store.run(requests);
                store.close();
                (store, replies)
            };
            self.worker.run(finish).ok()?;
            Some(self.worker.wait(deadline)?.0)
        });
        match store {
            Some(store) => {
                store.notices.iter().for_each(|it| stderr::print(&format!("warning: {it}")))
            }
            None => stderr::print("warning: timed out while saving the maps"),
        }
    }
}

impl Loop {
    /// Returns whether a batch has finished, which can lead to new intents.
    pub(super) fn serve_maps(&mut self, now: Instant) -> io::Result<bool> {
        let Some((mut store, replies)) = self.maps.worker.poll() else {
            return if self.maps.requests.is_empty() {
                Ok(false)
            } else {
                self.maps.start().map(|()| false)
            };
        };
        let notices = std::mem::take(&mut store.notices);
        self.maps.store = Some(store);
        self.app.with_game(now, |game| {
            notices.iter().for_each(|notice| game.warn(notice));
            replies.into_iter().for_each(|reply| game.handle_maps_reply(reply, now));
        });
        Ok(true)
    }
}

//! Runs a client's path beside the server, and stops it there, so that safety does not wait for the link.
//!
//! The client only learns that steps were dropped. It sees the cause for itself, or else plans anew.

use super::commands;
use crate::client::{Batch, Cancel, Client};
use crate::faces::Classifier;
use crate::faces::things::Survey;
use crate::game::travel::{Lookout, Rules, Terrain};
use crate::relay::wire::QueueUpdate;

pub struct PathGuard {
    classifier: Classifier,
    path: Option<Path>,
}

struct Path {
    /// The batch's id. The client adds steps to a path as the first ones show.
    id: u64,
    /// `None` once the path has been stopped.
    lookout: Option<Lookout>,
    /// The queue's count of failed steps, and the map's visit and revision, at the last check.
    failures: u64,
    visit: u32,
    revision: u64,
}

impl PathGuard {
    pub fn new(client: &Client) -> Self {
        Self { classifier: Classifier::new(client.atlas().clone()), path: None }
    }

    /// Applies a client's message to the queue.
    pub fn apply(&mut self, client: &mut Client, update: QueueUpdate, mut may_be_stale: bool) {
        if let QueueUpdate::Path(batch) = &update {
            let (world, failures) = (&client.world, client.queue.tracker.failures);
            self.path.take_if(|path| path.id != batch.id);
            let path = self.path.get_or_insert_with(|| {
                let sightings = self.classifier.sightings(&world.map, &world.faces);
                let (visit, revision) = (world.map.visit(), world.map.revision());
                Path {
                    id: batch.id,
                    lookout: Some(Lookout::new(world, &sightings)),
                    failures,
                    visit,
                    revision,
                }
            });
            path.lookout.take_if(|_| may_be_stale);
            may_be_stale = path.lookout.is_none();
        } else if matches!(&update, QueueUpdate::Push(batch) if batch.script.is_none()) {
            self.stop(client);
        }
        commands::apply(&mut client.queue, update, may_be_stale);
    }

    /// Call after each packet.
    pub fn check(&mut self, client: &mut Client) {
        let Some(path @ Path { lookout: Some(_), .. }) = &mut self.path else { return };
        let (world, queue) = (&client.world, &client.queue);
        let is_new =
            std::mem::replace(&mut path.revision, world.map.revision()) != world.map.revision();
        let is_off_course =
            path.failures != queue.tracker.failures || path.visit != world.map.visit();
        let is_in_danger = path.lookout.as_mut().is_some_and(|lookout| {
            lookout.is_hurt(world)
                || is_new
                    && lookout.alarm(&self.classifier.sightings(&world.map, &world.faces)).is_some()
        });
        if is_off_course || is_in_danger || queue.broken_path == Some(Batch(path.id)) {
            self.stop(client);
        }
    }

    /// Call before each request to the server. A path's step waits for the last to show, if the server is near.
    pub fn check_next_step(&mut self, client: &mut Client) {
        self.check(client);
        let queue = &mut client.queue;
        let next = queue.next().filter(|next| next.is_path).and_then(|next| next.command.step());
        queue.holds_step =
            next.is_some() && queue.tracker.unconfirmed.len() >= queue.path_window(0);
        if let Some(direction) = next.filter(|_| !queue.holds_step) {
            let sent = queue.tracker.unconfirmed.iter().map(|step| step.offset());
            let target = sent
                .fold(client.world.map.player() + direction.offset(), |place, step| place + step);
            let (survey, rules) =
                (Survey::new(&client.world, &mut self.classifier), Rules::default());
            if Terrain::new(survey, &rules).shows_creature(target) {
                self.stop(client);
            }
        }
    }

    fn stop(&mut self, client: &mut Client) {
        self.path.iter_mut().for_each(|path| path.lookout = None);
        client.queue.cancel(Cancel::Path);
    }
}

//! A thread for calls that block. It runs jobs in order, and wakes the loop after each.

use std::io;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use mio::Waker;

type Job<T> = Box<dyn FnOnce() -> T + Send>;

/// The thread starts with the first job, sleeps while there is none, and ends once this is dropped.
pub struct Worker<T> {
    waker: Arc<Waker>,
    channels: Option<(mpsc::Sender<Job<T>>, mpsc::Receiver<T>)>,
}

impl<T: Send + 'static> Worker<T> {
    pub fn new(waker: &Arc<Waker>) -> Self {
        Self { waker: Arc::clone(waker), channels: None }
    }

    pub fn run(&mut self, job: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
        if self.channels.is_none() {
            let ((job_sender, jobs), (result_sender, results)) = (mpsc::channel(), mpsc::channel());
            let waker = Arc::clone(&self.waker);
            std::thread::Builder::new().spawn(move || {
                while jobs.recv().is_ok_and(|job: Job<T>| result_sender.send(job()).is_ok()) {
                    let _loop_has_ended = waker.wake();
                }
            })?;
            self.channels = Some((job_sender, results));
        }
        let sent = self.channels.as_ref().and_then(|(jobs, _)| jobs.send(Box::new(job)).ok());
        sent.ok_or_else(|| io::Error::other("a worker thread has crashed"))
    }

    pub fn poll(&self) -> Option<T> {
        self.channels.as_ref()?.1.try_recv().ok()
    }

    /// Blocks until the next result or the deadline. It is for shutdown only.
    pub fn wait(&self, deadline: Instant) -> Option<T> {
        let timeout = deadline.saturating_duration_since(Instant::now());
        self.channels.as_ref()?.1.recv_timeout(timeout).ok()
    }
}

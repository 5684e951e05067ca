//! Collects a child's output in bounded memory, keeping its start and its end.

use std::{
    collections::VecDeque,
    mem,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt},
    sync::oneshot,
    task::JoinHandle,
};

use crate::threads::lock;

/// How long to go on reading after the child has gone. A daemon may hold the pipe for ever.
const DRAIN: Duration = Duration::from_millis(500);

pub struct Capture {
    task: JoinHandle<()>,
    kept: Arc<Mutex<Kept>>,
    child_gone: oneshot::Sender<()>,
}

impl Capture {
    pub fn start(stream: Option<impl AsyncRead + Unpin + Send + 'static>, limit: usize) -> Self {
        let (child_gone, gone) = oneshot::channel();
        let kept = Arc::new(Mutex::new(Kept { half: limit / 2, ..Kept::default() }));
        let filled = kept.clone();
        let task = tokio::spawn(async move {
            let read = async {
                let Some(mut stream) = stream else { return };
                let mut chunk = vec![0; 16 << 10];
                while let Ok(length @ 1..) = stream.read(&mut chunk).await {
                    lock(&filled).push(&chunk[..length]);
                }
            };
            let give_up = async {
                let _ = gone.await;
                tokio::time::sleep(DRAIN).await;
            };
            tokio::select! { biased; () = read => {}, () = give_up => {} }
        });
        Self { task, kept, child_gone }
    }

    /// Returns what has been read so far. The rest is read and dropped.
    pub fn take(&self) -> Vec<u8> {
        mem::take(&mut *lock(&self.kept)).into_bytes()
    }

    pub async fn finish(self) -> Vec<u8> {
        drop(self.child_gone);
        let _ = self.task.await;
        mem::take(&mut *lock(&self.kept)).into_bytes()
    }
}

#[derive(Default)]
struct Kept {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Kept {
    fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    fn into_bytes(mut self) -> Vec<u8> {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes cut]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_both_ends_and_says_what_was_cut() {
        let mut kept = Kept { half: 3, ..Kept::default() };
        [&b"ab"[..], b"cdefg", b"hij"].into_iter().for_each(|chunk| kept.push(chunk));
        assert_eq!(kept.into_bytes(), b"abc\n[4 bytes cut]\nhij");
    }
}

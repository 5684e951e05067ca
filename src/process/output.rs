//! Collects a child's output in bounded memory, keeping its start and its end.

use std::{collections::VecDeque, time::Duration};

use tokio::{
    io::{AsyncRead, AsyncReadExt},
    sync::oneshot,
    task::JoinHandle,
};

/// How long to go on reading after the child has gone. A daemon may hold the pipe for ever.
const DRAIN: Duration = Duration::from_millis(500);

pub struct Capture {
    task: JoinHandle<Vec<u8>>,
    child_gone: oneshot::Sender<()>,
}

impl Capture {
    pub fn start(stream: Option<impl AsyncRead + Unpin + Send + 'static>, limit: usize) -> Self {
        let (child_gone, gone) = oneshot::channel();
        let task = tokio::spawn(async move {
            let mut kept = Kept { half: limit / 2, ..Kept::default() };
            let read = async {
                let Some(mut stream) = stream else { return };
                let mut chunk = vec![0; 16 << 10];
                while let Ok(length @ 1..) = stream.read(&mut chunk).await {
                    kept.push(&chunk[..length]);
                }
            };
            let give_up = async {
                let _ = gone.await;
                tokio::time::sleep(DRAIN).await;
            };
            tokio::select! { biased; () = read => {}, () = give_up => {} }
            kept.into_bytes()
        });
        Self { task, child_gone }
    }

    pub async fn finish(self) -> Vec<u8> {
        drop(self.child_gone);
        self.task.await.unwrap_or_default()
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

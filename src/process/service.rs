//! A child that is talked to over its stdin and stdout for as long as it is needed.

use std::{io, process::Stdio};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{Child, ChildStdin, ChildStdout},
    sync::mpsc::Sender,
};

use super::{Command, Launcher, tree::Tree};

const LONGEST_LINE: u64 = 64 << 10;

/// Its whole tree is ended when this is dropped.
pub struct Service {
    child: Child,
    _tree: Tree,
}

impl Service {
    /// Waits for it to end by itself, as it should once its stdin is closed.
    pub async fn ended(mut self) {
        let _ = self.child.wait().await;
    }
}

impl Launcher {
    /// What it writes to stderr goes to `stderr` in whole lines, so that no secret is split.
    pub fn start(
        &self,
        command: &Command,
        stderr: Sender<String>,
    ) -> io::Result<(Service, (ChildStdout, ChildStdin))> {
        let (mut child, tree) = self.spawn(command, Stdio::piped())?;
        let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let (pipes, errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        tokio::spawn(async move {
            let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
            while let Ok(1..) = (&mut errors).take(LONGEST_LINE).read_until(b'\n', &mut line).await
            {
                let _ = stderr.send(String::from_utf8_lossy(&line).into_owned()).await;
                line.clear();
            }
        });
        Ok((Service { child, _tree: tree }, pipes))
    }
}

//! A loopback socket on which the hook in each test process sends JSON lines. `lib/hook/channel.cjs`
//! is its other end. The first line is a random token.

use std::{io, net::Ipv4Addr};

use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};

use crate::types::well_formed;

/// It serves the processes of one run, until it is dropped.
pub struct Server {
    pub(super) port: u16,
    pub(super) token: String,
    task: JoinHandle<()>,
}

pub struct Connection(BufReader<TcpStream>);

impl Server {
    /// A connection is closed when `serve` ends, so any fault there closes it.
    pub async fn start<F>(
        serve: impl Fn(Connection) -> F + Clone + Send + 'static,
    ) -> io::Result<Self>
    where
        F: Future<Output = io::Result<()>> + Send + 'static,
    {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        let token = uuid::Uuid::new_v4().simple().to_string();
        let expected = token.clone();
        let task = tokio::spawn(async move {
            // Dropping the set closes every connection.
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (serve, token) = (serve.clone(), expected.clone());
                connections.spawn(async move {
                    let connection = Connection::greeted(stream, &token).await?;
                    serve(connection).await
                });
            }
        });
        Ok(Self { port, token, task })
    }

    /// What the hook needs in order to connect.
    pub fn address(&self) -> String {
        format!("{}:{}", self.port, self.token)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Connection {
    async fn greeted(stream: TcpStream, token: &str) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        let mut stream = BufReader::new(stream);
        let mut greeting = vec![0; token.len() + 1];
        stream.read_exact(&mut greeting).await?;
        if greeting.trim_ascii_end() != token.as_bytes() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(Self(stream))
    }

    /// It fails once the process has closed the connection.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        self.0.read_line(&mut line).await?;
        Ok(serde_json::from_str(&well_formed(&line))?)
    }

    pub async fn send(&mut self, message: &(impl Serialize + Sync)) -> io::Result<()> {
        let line = serde_json::to_string(message)? + "\n";
        self.0.write_all(line.as_bytes()).await
    }
}

//! The live connection to a gated run. The hook in each test process (`lib/hook/gate.cjs`) reports
//! the test's calls, and asks about each write before it lets the write go.
//!
//! The hook aborts every write once the connection is closed, and any fault here closes it.

use std::{
    io,
    sync::{Arc, Mutex},
};

use serde::{Deserialize, Serialize};

use super::channel::{Connection, Server};
use crate::evidence::RawWrite;

/// A call of the test, which has not taken effect yet.
///
/// The method `close` says that a context or a browser is closing. The writes between it and the
/// next call are the last beacons of closing pages, which `Trace::writes` leaves out.
#[derive(Clone, Debug, Deserialize)]
pub struct CallNotice {
    /// The test's key. It is `None` in a script, and outside any test.
    pub test: Option<String>,
    /// The method and the selector are spelled as in `evidence::Call`.
    pub method: String,
    pub selector: Option<String>,
}

/// A write that waits for the gate's answer.
#[derive(Clone, Debug, Deserialize)]
pub struct HeldWrite {
    pub test: Option<String>,
    pub write: RawWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    Release,
    Abort,
    /// Aborts the write and closes the test's pages, so that the test waits out no timeout. The
    /// trace survives, and the gate is still asked about later writes.
    AbortAndStop,
}

/// A request for data, a script or a document, in a run that has a schedule.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageRequest {
    pub test: Option<String>,
    pub request: RawWrite,
    /// As Chromium names it, such as `Fetch`, `Script` or `Document`.
    pub resource_type: String,
}

/// What a schedule does with a request.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Treatment {
    None,
    DelayRequest {
        milliseconds: u32,
    },
    /// The delay comes on top of the server's own time.
    DelayResponse {
        milliseconds: u32,
    },
    /// The delay counts from the request.
    RespondAfter {
        milliseconds: u32,
    },
    Error,
    Never,
}

/// What a schedule does with the whole run.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pace {
    pub slowdown: u32,
    pub pause_ms: u32,
}

/// Decides which writes of a run may go. It hears of calls and writes in the order they were made.
pub trait Gate: Send {
    fn call(&mut self, call: &CallNotice);
    fn write(&mut self, write: &HeldWrite) -> Answer;

    /// Only a gate that has a pace is asked about requests.
    fn pace(&self) -> Option<Pace> {
        None
    }

    fn request(&mut self, _request: &PageRequest) -> Treatment {
        Treatment::None
    }
}

pub type SharedGate = Arc<Mutex<dyn Gate>>;

/// Connects the processes of one run to `gate`.
pub async fn listen(gate: SharedGate) -> io::Result<Server> {
    Server::start(move |connection| serve(connection, gate.clone())).await
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Message {
    Call(CallNotice),
    Write(HeldWrite),
    Request(PageRequest),
}

/// Answers the writes of one process, in the order in which it asked.
async fn serve(mut connection: Connection, gate: SharedGate) -> io::Result<()> {
    loop {
        if let Some(answer) = consult(&gate, &connection.receive().await?)? {
            connection.send(&answer).await?;
        }
    }
}

fn consult(gate: &SharedGate, message: &Message) -> io::Result<Option<serde_json::Value>> {
    let mut gate = gate.lock().map_err(|_| io::Error::other("the gate has panicked"))?;
    Ok(match message {
        Message::Call(call) => {
            gate.call(call);
            None
        }
        Message::Write(write) => Some(serde_json::json!(gate.write(write))),
        Message::Request(request) => Some(serde_json::json!(gate.request(request))),
    })
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use serde_json::json;
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpStream,
    };

    use super::*;

    const CALL: &str = r##"{"type":"call","test":null,"method":"click","selector":"#pay"}"##;

    /// Releases the body `ok`, and notes all that it hears.
    #[derive(Default)]
    struct Recorder(Vec<String>);

    impl Gate for Recorder {
        fn call(&mut self, call: &CallNotice) {
            self.0.push(format!("{} {:?}", call.method, call.selector));
        }

        fn write(&mut self, held: &HeldWrite) -> Answer {
            self.0.push(format!("{} {:?}", held.write.method, held.test));
            match held.write.body.as_deref() {
                Some(b"ok") => Answer::Release,
                Some(_) => Answer::Abort,
                None => Answer::AbortAndStop,
            }
        }
    }

    fn write(body: Option<&str>) -> String {
        json!({"type": "write", "test": "t", "write": {"method": "PUT", "body": body}}).to_string()
    }

    /// Returns the answers to `lines`, and what the gate heard.
    async fn exchange(token: Option<&str>, lines: &[&str]) -> (String, Vec<String>) {
        let gate = Arc::new(Mutex::new(Recorder::default()));
        let server = listen(gate.clone()).await.unwrap();
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, server.port)).await.unwrap();
        let text = format!("{}\n{}\n", token.unwrap_or(&server.token), lines.join("\n"));
        stream.write_all(text.as_bytes()).await.unwrap();
        stream.shutdown().await.ok();
        let mut answers = String::new();
        stream.read_to_string(&mut answers).await.ok();
        let heard = gate.lock().unwrap().0.clone();
        (answers, heard)
    }

    #[tokio::test]
    async fn calls_and_writes_reach_the_gate_in_order() {
        let writes = [Some("b2s="), Some(""), None].map(write);
        let (answers, heard) = exchange(None, &[CALL, &writes[0], &writes[1], &writes[2]]).await;
        assert_eq!(answers, "\"release\"\n\"abort\"\n\"abortAndStop\"\n");
        assert_eq!(heard[..2], [r##"click Some("#pay")"##, r#"PUT Some("t")"#]);
    }

    #[tokio::test]
    async fn a_wrong_token_or_a_damaged_line_closes_the_connection() {
        let allowed = write(Some("b2s="));
        let nothing = (String::new(), vec![]);
        assert_eq!(exchange(Some(&"0".repeat(32)), &[&allowed]).await, nothing);
        assert_eq!(exchange(None, &["{", &allowed]).await, nothing);
    }
}

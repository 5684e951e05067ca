//! A test that the hook (`lib/hook/holding.cjs`) holds at a call, and the commands that it obeys there.

use std::{io, sync::Arc};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::channel::{Connection, Server};
use crate::{
    evidence::{CallEvent, LivePage},
    page::Locator,
    text::{first_line, strip_ansi},
    threads::blocking,
};

/// How long an element is waited for. The page has come to rest by then, so this can be short.
const TIMEOUT_MS: u32 = 1000;
const VISIT_TIMEOUT_MS: u32 = 10_000;

/// The error says, in a sentence, why the page did not do as it was told.
pub type Obeyed<T> = Result<T, String>;

type Command = (Value, oneshot::Sender<Reply>);

/// Hands each moment at which a test is held to whoever has the other end.
pub type Holds = mpsc::UnboundedSender<HeldTest>;

/// The test goes on when this is dropped.
pub struct HeldTest {
    pub event: CallEvent,
    commands: mpsc::UnboundedSender<Command>,
}

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    result: Value,
    error: Option<String>,
}

/// What the browser finds for a locator. Elements are counted as in the page that was last read.
#[derive(Deserialize)]
pub struct Found {
    pub places: Vec<Option<usize>>,
    /// What lies over the element, if there is only one.
    pub cover: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// A method of a locator, such as `click`, with the value that it takes.
    On {
        locator: Locator,
        method: String,
        value: Option<String>,
    },
    Key(String),
    /// Scrolls down by so many pixels, where the pointer is.
    Wheel(i64),
    Visit(String),
}

impl Action {
    pub fn on(locator: &Locator, method: &str) -> Self {
        Self::On { locator: locator.clone(), method: method.to_owned(), value: None }
    }
}

pub async fn listen(holds: Holds) -> io::Result<Server> {
    Server::start(move |connection| relay(connection, holds.clone())).await
}

async fn relay(mut connection: Connection, holds: Holds) -> io::Result<()> {
    loop {
        let event = connection.receive().await?;
        let (commands, mut given) = mpsc::unbounded_channel::<Command>();
        // When nobody listens any more, the test is let go at once.
        drop(holds.send(HeldTest { event, commands }));
        while let Some((command, reply)) = given.recv().await {
            connection.send(&command).await?;
            drop(reply.send(connection.receive().await?));
        }
        connection.send(&json!({ "type": "leave" })).await?;
    }
}

impl HeldTest {
    async fn command<T: DeserializeOwned>(&self, command: Value) -> Obeyed<T> {
        let (sender, reply) = oneshot::channel();
        drop(self.commands.send((command, sender)));
        let Reply { result, error } = reply.await.map_err(|_| "The test has ended.")?;
        match error {
            Some(error) => Err(first_line(&strip_ansi(&error)).to_owned()),
            None => serde_json::from_value(result).map_err(|cause| format!("{cause}.")),
        }
    }

    /// Returns the page once it has come to rest.
    pub async fn read(&self) -> Obeyed<Arc<LivePage>> {
        let reading: Value = self.command(json!({ "type": "read" })).await?;
        let page = blocking(move || LivePage::read(&reading)).await.map_err(|it| it.message)?;
        page.map(Arc::new)
    }

    /// Returns the page's storage and cookies, under keys such as `localStorage:x`.
    pub async fn storage(&self) -> Obeyed<Vec<(String, String)>> {
        self.command(json!({ "type": "storage" })).await
    }

    pub async fn find(&self, locator: &Locator) -> Obeyed<Found> {
        self.command(json!({ "type": "find", "selector": locator.to_selector() })).await
    }

    pub async fn aria_snapshot(&self, locator: &Locator) -> Obeyed<String> {
        let selector = locator.to_selector();
        self.command(json!({ "type": "aria", "selector": selector, "timeout": TIMEOUT_MS })).await
    }

    pub async fn act(&self, action: &Action) -> Obeyed<()> {
        let mut command = match action {
            Action::On { locator, method, value } => {
                json!({ "on": locator.to_selector(), "method": method, "values": value.as_slice() })
            }
            Action::Key(key) => json!({ "device": "keyboard", "method": "press", "values": [key] }),
            Action::Wheel(pixels) => {
                json!({ "device": "mouse", "method": "wheel", "values": [0, pixels] })
            }
            Action::Visit(address) => json!({ "method": "goto", "values": [address] }),
        };
        let timeout =
            if matches!(action, Action::Visit(_)) { VISIT_TIMEOUT_MS } else { TIMEOUT_MS };
        (command["type"], command["timeout"]) = ("act".into(), timeout.into());
        self.command(command).await
    }

    /// Makes the held call, with `locator` in place of its own if one is given. Returns whether it
    /// succeeded. If so, the test gets that result when it goes on.
    pub async fn retry(&self, locator: Option<&Locator>) -> Obeyed<bool> {
        let selector = locator.map(Locator::to_selector);
        self.command(json!({ "type": "retry", "selector": selector, "timeout": TIMEOUT_MS })).await
    }

    /// Keeps Playwright Test from ending the test while it is held.
    pub async fn lift_timeout(&self) -> Obeyed<()> {
        self.command(json!({ "type": "liftTimeout" })).await
    }

    /// Closes the test's pages, so that it fails at once.
    pub async fn stop(self) {
        drop(self.command::<()>(json!({ "type": "stop" })).await);
    }
}

//! The tools that work on the live page of the test, which is held at its failure.

use std::sync::Mutex;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::{
    definitions::tool,
    page::{locator_in, matches},
};
use crate::{
    agent::brief::untrusted,
    evidence::tokens_in_entry,
    page::{Locator, Page, Step},
    playwright::held::{Action, HeldTest},
    redact::Redactor,
    text::head,
    threads::{blocking, lock},
    verify::ExploringGate,
};

const METHODS: &[&str] = &["click", "hover", "check", "uncheck", "fill", "press", "selectOption"];
const ROOM_FOR_SNAPSHOT: usize = 20_000;

/// Takes each call to whoever holds the test. The first call starts the run.
pub type LivePage = mpsc::UnboundedSender<LiveCall>;

pub struct LiveCall {
    input: Input,
    answer: oneshot::Sender<Result<String, String>>,
}

pub enum Input {
    Snapshot(Option<String>),
    Locator(String),
    Action(TryAction),
}

#[derive(Deserialize)]
pub struct TryAction {
    locator: String,
    action: String,
    value: Option<String>,
}

pub fn definitions() -> Vec<(&'static str, Value)> {
    let locator = json!({ "type": "string", "description": "Calls such as getByRole('button', { name: 'Pay' }), or a selector such as #pay" });
    vec![
        tool(
            "PageSnapshot",
            "Shows the ARIA snapshot of the live page, or of one element. The first use of a live tool \
             runs the script up to its failure and holds it there, which takes as long as that run did.",
            &[],
            json!({ "locator": locator }),
        ),
        tool(
            "TryLocator",
            "Says what a locator finds in the real browser, on the live page as it is now.",
            &["locator"],
            json!({ "locator": locator }),
        ),
        tool(
            "TryAction",
            "Operates an element of the live page, as to open a menu, and shows the page afterwards. \
             Every request that may change something is stopped and listed. The script is not edited.",
            &["locator", "action"],
            json!({
                "locator": locator,
                "action": { "type": "string", "enum": METHODS },
                "value": { "type": "string", "description": "For fill, press and selectOption" },
            }),
        ),
    ]
}

pub async fn ask(page: Option<&LivePage>, input: Input) -> Result<String, String> {
    let (answer, answered) = oneshot::channel();
    let no_page = || "The live page is not available. Use the saved page.".to_owned();
    page.ok_or_else(no_page)?.send(LiveCall { input, answer }).map_err(|_| no_page())?;
    answered.await.map_err(|_| no_page())?
}

impl LiveCall {
    pub async fn answer(self, held: &HeldTest, gate: &Mutex<ExploringGate>, redactor: &Redactor) {
        let answer = perform(self.input, held, gate).await;
        // This run has tokens of its own, which the page may show.
        let entries = held.storage().await.unwrap_or_default();
        redactor.learn_tokens(entries.iter().flat_map(tokens_in_entry).collect());
        drop(self.answer.send(answer));
    }
}

async fn perform(
    input: Input,
    held: &HeldTest,
    gate: &Mutex<ExploringGate>,
) -> Result<String, String> {
    let snapshot = async |locator: Option<Locator>| {
        let body = Locator(vec![Step::Css("body".to_owned())]);
        let tree =
            held.aria_snapshot(&locator.unwrap_or(body)).await.map_err(|it| untrusted(&it))?;
        Ok::<_, String>(untrusted(&head(&tree, ROOM_FOR_SNAPSHOT)))
    };
    match input {
        Input::Snapshot(locator) => snapshot(locator.as_deref().map(locator_in).transpose()?).await,
        Input::Locator(text) => {
            let (locator, live) = (locator_in(&text)?, held.read().await?);
            let places = held.find(&locator).await.map_err(|it| untrusted(&it))?.places;
            let describe = move || {
                let page = Page::new(&live.page.root);
                let all: Vec<_> = page.elements().collect();
                matches(
                    &places.iter().filter_map(|it| all.get((*it)?).copied()).collect::<Vec<_>>(),
                )
            };
            blocking(describe).await.map_err(|it| it.message)
        }
        Input::Action(TryAction { locator, action, value }) => {
            if !METHODS.contains(&action.as_str()) {
                return Err(format!("`action` must be one of {}.", METHODS.join(", ")));
            }
            let value =
                value.filter(|_| matches!(action.as_str(), "fill" | "press" | "selectOption"));
            let action = Action::On { locator: locator_in(&locator)?, method: action, value };
            held.act(&action).await.map_err(|it| untrusted(&it))?;
            held.read().await?;
            let stopped: Vec<_> =
                lock(gate).take_stopped().iter().map(ToString::to_string).collect();
            let writes = match stopped.is_empty() {
                true => "It made no request that changes anything.".to_owned(),
                false => format!(
                    "These requests were stopped, so the page may show an error:\n{}",
                    untrusted(&stopped.join("\n"))
                ),
            };
            Ok(format!("{writes}\nThe page is now:\n{}", snapshot(None).await?))
        }
    }
}

//! A red suite is slow because each test waits out its timeout on the same dead locator. Once one test
//! has failed at a call, the others that get stuck there are ended early. That is no verdict on them.
//!
//! `lib/hook/set-aside.cjs` asks about each call that is stuck, and `lib/run-reporter.js` tells of failures.

use std::{
    collections::{HashMap, HashSet},
    fs, io,
    sync::{Arc, Mutex},
};

use serde::Deserialize;

use crate::{
    playwright::channel::{Connection, Server},
    script::{Script, is_locator_method, takes_selector},
    threads::{blocking, lock},
};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Message {
    /// Other tests cannot run without these, so they always get their full time.
    Needed {
        keys: Vec<String>,
    },
    /// A call has waited for a while, and its locator finds nothing.
    Stuck {
        test: String,
        selector: String,
        location: Location,
    },
    Failed {
        key: String,
        errors: String,
    },
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Location {
    file: String,
    line: usize,
    column: usize,
}

/// A locator, with the place of its call if it is written there. One that a page object holds is the same
/// wherever it is used.
type CallKey = (String, Option<Location>);

#[derive(Default)]
struct Failures {
    /// The keys of the tests that are never set aside. A test that has failed keeps its retries whole.
    exempt: HashSet<String>,
    /// By the key of the test.
    last_stuck: HashMap<String, (CallKey, Location)>,
    dead: HashSet<CallKey>,
}

impl Failures {
    /// Returns whether the test is to be set aside.
    fn stuck(&mut self, test: String, call: CallKey, location: Location) -> bool {
        let is_dead = self.dead.contains(&call) && !self.exempt.contains(&test);
        self.last_stuck.insert(test, (call, location));
        is_dead
    }

    fn failed(&mut self, test: String, errors: &str) {
        let stuck = self.last_stuck.remove(&test);
        let is_cause = |Location { file, line, .. }: &Location| {
            errors.contains(&format!("{}:{line}:", file.rsplit(['/', '\\']).next().unwrap_or("")))
        };
        self.dead.extend(stuck.filter(|it| is_cause(&it.1)).map(|it| it.0));
        self.exempt.insert(test);
    }
}

fn writes_its_locator(location: &Location) -> Option<bool> {
    let script = Script::parse(&location.file, fs::read_to_string(&location.file).ok()?).ok()?;
    let statement = script.statement_at(script.offset_of(location.line, location.column)?)?;
    let mut links =
        script.calls.iter().flat_map(|it| &it.0).filter(|it| statement.contains(&it.span.start));
    Some(links.any(|it| is_locator_method(&it.method) || takes_selector(it)))
}

pub async fn listen() -> io::Result<Server> {
    let failures = Arc::new(Mutex::new(Failures::default()));
    Server::start(move |connection| serve(connection, failures.clone())).await
}

async fn serve(mut connection: Connection, failures: Arc<Mutex<Failures>>) -> io::Result<()> {
    loop {
        match connection.receive().await? {
            Message::Needed { keys } => lock(&failures).exempt.extend(keys),
            Message::Failed { key, errors } => lock(&failures).failed(key, &errors),
            Message::Stuck { test, selector, location } => {
                let place = location.clone();
                let place =
                    blocking(move || writes_its_locator(&place).unwrap_or(true).then_some(place))
                        .await;
                let answer = lock(&failures).stuck(
                    test,
                    (selector, place.map_err(io::Error::other)?),
                    location,
                );
                connection.send(&answer).await?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_dead_once_a_test_has_failed_at_it() {
        let place = Location { file: "/shop/cart.ts".into(), line: 7, column: 3 };
        let mut failures = Failures::default();
        let stuck = |failures: &mut Failures, test: &str| {
            failures.stuck(test.into(), ("#pay".into(), None), place.clone())
        };
        assert!(!stuck(&mut failures, "caught"));
        failures.failed("caught".into(), "at /shop/cart.ts:9:1");
        assert!(!stuck(&mut failures, "first"));
        failures.failed("first".into(), "at Cart.pay (/shop/cart.ts:7:3)");
        assert!(stuck(&mut failures, "second"));
        assert!(!stuck(&mut failures, "first"));
    }
}

//! What worked: for each call of a passing run, the element that its locator hit, the rest of that
//! page, and the requests that it caused. There is one file for each test or script.

mod effects;
mod file;
mod prune;

use std::path::{Path, PathBuf};

pub use effects::{Effect, effects_of};
use file::Pages;
pub use prune::veiled;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    evidence::{Call, TARGET, Trace},
    page::{Locator, Node, Page},
    redact::Redactor,
    text::{digest, readable_id},
};

/// A loop over a thousand rows teaches nothing after its first turns.
const MAX_USES: usize = 20;
const MAX_ENTRIES: usize = 500;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// As Playwright prints it.
    pub locator: String,
    pub method: String,
    /// A digest of the path of the page's address.
    pub path: String,
    /// In `Baseline::pages`. The elements that were hit have the attribute `TARGET`.
    page: u32,
    /// Whether the page was another one by the next call.
    pub changes_page: bool,
    pub effects: Vec<Effect>,
}

impl Entry {
    pub fn was_at(&self, url: &str) -> bool {
        self.path == path_of(url)
    }
}

fn path_of(url: &str) -> String {
    url::Url::parse(url).map(|it| digest(it.path())[..8].to_owned()).unwrap_or_default()
}

#[derive(Default)]
pub struct Baseline {
    /// In the order of the run.
    pub entries: Vec<Entry>,
    pages: Pages,
}

/// `test` is empty for a script.
fn file_of(folder: &Path, script: &str, test: &str) -> PathBuf {
    let name = readable_id(script.rsplit('/').next().unwrap_or(""), script);
    folder.join(format!("{name}-{}.json.gz", &digest(test)[..8]))
}

/// The key under which a call is remembered. A secret in it is masked, so such a call is not found again.
pub fn key_of(call: &Call) -> Option<String> {
    let selector = call.selector.as_ref()?;
    Some(Locator::from_selector(selector).map_or_else(|_| selector.clone(), |it| it.to_string()))
}

impl Baseline {
    /// `None` when nothing was recorded. The error is a sentence.
    pub fn load(
        folder: &Path,
        script: &str,
        test: &str,
    ) -> std::result::Result<Option<Self>, String> {
        file::read(&file_of(folder, script, test))
    }

    /// For the use of `locator` that comes after `earlier` others by the same method.
    pub fn entry(&self, locator: &str, method: &str, earlier: usize) -> Option<&Entry> {
        let uses: Vec<_> = self.entries.iter().filter(|it| it.locator == locator).collect();
        let mut alike = uses.iter().filter(|it| it.method == method);
        // A call that was added since may use a locator that is known.
        alike.nth(earlier).or(uses.first().filter(|_| uses.len() == 1 && earlier == 0)).copied()
    }

    pub fn page_of(&self, entry: &Entry) -> Option<Node> {
        self.pages.get(entry.page)
    }

    fn after<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().skip_while(move |it| !std::ptr::eq(*it, entry)).skip(1)
    }

    /// The page of the call that came next.
    pub fn page_after(&self, entry: &Entry) -> Option<Node> {
        self.page_of(self.after(entry).next()?)
    }

    /// The first request that changed something afterwards.
    pub fn write_after<'a>(&'a self, entry: &'a Entry) -> Option<&'a Effect> {
        self.after(entry).flat_map(|it| &it.effects).find(|it| it.writes())
    }

    fn add(&mut self, trace: &Trace, index: usize, redactor: &Redactor) -> Option<()> {
        let call = &trace.calls[index];
        let locator = prune::hide(redactor, &key_of(call)?);
        if self.entries.len() >= MAX_ENTRIES
            || self.entries.iter().filter(|it| it.locator == locator).count() >= MAX_USES
        {
            return None;
        }
        let (mut root, url) = trace.page_with_target(call).ok()?;
        // A count, a read or a wait marks nothing, so our own engine finds what it saw.
        let page = Page::new(&root);
        let marked = page.elements().filter(|it| it.has(TARGET)).count();
        let found = Locator::from_selector(call.selector.as_ref()?)
            .and_then(|it| page.find(&it))
            .unwrap_or_default();
        if marked == 0 || (marked < found.len() && call.takes_list()) {
            let found = &found[..if call.takes_list() { found.len() } else { found.len().min(1) }];
            let ordinals: Vec<_> = page
                .elements()
                .enumerate()
                .filter(|it| found.contains(&it.1))
                .map(|it| it.0)
                .collect();
            root.mark(&ordinals, TARGET);
        }
        let next = trace.calls[index + 1..].iter().find(|it| it.selector.is_some());
        let changes_page = call.operates()
            && next
                .is_some_and(|next| trace.page_before(call).ok() != trace.page_before(next).ok());
        let path = path_of(&url);
        let page = self.pages.add(&root, &url, redactor)?;
        let effects =
            effects_of(trace, index, false).into_iter().map(|it| it.hidden(redactor)).collect();
        self.entries.push(Entry {
            locator,
            method: call.method.clone(),
            path,
            page,
            changes_page,
            effects,
        });
        Some(())
    }
}

#[cfg(test)]
impl Baseline {
    /// Of one call. `root` has the attribute `TARGET` on what it hit.
    pub fn of_call(locator: &str, method: &str, root: &Node, effects: Vec<Effect>) -> Self {
        let mut pages = Pages::default();
        let page = pages.add(root, "", &Redactor::default()).unwrap();
        let (locator, method, path) = (locator.to_owned(), method.to_owned(), String::new());
        Self {
            entries: vec![Entry { locator, method, path, page, changes_page: false, effects }],
            pages,
        }
    }
}

/// Saves what `trace` shows of each test in it. Returns the number of calls. With `keeps_others`,
/// locators that the run no longer uses stay known: a fix that is not merged leaves them in the code.
pub fn record(
    folder: &Path,
    script: &str,
    trace: &Trace,
    redactor: &Redactor,
    keeps_others: bool,
) -> Result<usize> {
    redactor.learn(&trace.secrets);
    let mut tests: Vec<_> = trace.calls.iter().map(|it| it.test.as_str()).collect();
    tests.sort_unstable();
    tests.dedup();
    let mut calls = 0;
    for test in tests {
        let mut baseline = Baseline::default();
        for (index, _) in
            trace.calls.iter().enumerate().filter(|(_, it)| it.test == test && it.succeeded())
        {
            baseline.add(trace, index, redactor);
        }
        calls += baseline.entries.len();
        if let Some(old) =
            Baseline::load(folder, script, test).ok().flatten().filter(|_| keeps_others)
        {
            let current: Vec<_> = baseline.entries.iter().map(|it| it.locator.clone()).collect();
            for entry in
                old.entries.iter().filter(|it| !current.contains(&it.locator)).take(MAX_ENTRIES / 5)
            {
                let page = old.page_of(entry).and_then(|it| baseline.pages.add(&it, "", redactor));
                baseline.entries.extend(page.map(|page| Entry { page, ..entry.clone() }));
            }
        }
        if !baseline.entries.is_empty() {
            file::write(&file_of(folder, script, test), baseline)?;
        }
    }
    Ok(calls)
}

//! Tries controls on the live page, and takes a wrong turn back.

use std::sync::{Arc, Mutex};

use super::{
    Tries,
    scene::{Case, Control, Scene, route_of, usable_controls},
};
use crate::{
    baseline::Write,
    error::Error,
    evidence::SavedPage,
    page::{Element, Locator},
    playwright::held::{Action, HeldTest},
    threads::{blocking, lock},
    verify::ExploringGate,
};

/// One run tries at most this many controls.
const MAX_TRIES: usize = 16;

/// Why a search cannot go on in this run.
pub enum Lost {
    /// The page is no longer as the test left it, or the test has ended.
    Page,
    Failure(Error),
}

pub struct Explorer<'a> {
    pub(super) case: Arc<Case>,
    held: &'a HeldTest,
    gate: &'a Mutex<ExploringGate>,
    pub(super) tries: &'a mut Tries,
    tries_left: usize,
    /// The page as it was last read.
    pub(super) page: Arc<SavedPage>,
}

/// What an action led to, beside a new page.
pub struct Effect {
    /// None of them has reached the server.
    pub writes: Vec<Write>,
    pub has_fault: bool,
    pub has_left_page: bool,
}

impl Effect {
    /// Whether it has only changed what the page shows.
    pub fn is_quiet(&self) -> bool {
        self.writes.is_empty() && !self.has_fault && !self.has_left_page
    }
}

impl From<String> for Lost {
    fn from(_: String) -> Self {
        Self::Page
    }
}

impl<'a> Explorer<'a> {
    pub async fn new(
        case: Arc<Case>,
        held: &'a HeldTest,
        gate: &'a Mutex<ExploringGate>,
        tries: &'a mut Tries,
    ) -> Result<Self, Lost> {
        // The test's last action gets its writes out before the page comes to rest.
        let page = held.read().await?.page.clone();
        lock(gate).close();
        Ok(Self { case, held, gate, tries, tries_left: MAX_TRIES, page })
    }

    /// Has `work` look at the page as it was last read.
    pub(super) async fn think<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Scene) -> T + Send + 'static,
    ) -> Result<T, Lost> {
        let (case, page) = (self.case.clone(), self.page.clone());
        blocking(move || work(&Scene::new(&case, &page))).await.map_err(Lost::Failure)
    }

    /// Takes the first of `choices` that no run has tried, as long as this one may try more.
    pub(super) fn next_of<T>(
        &mut self,
        choices: Vec<T>,
        name_of: impl Fn(&T) -> String,
    ) -> Option<T> {
        let open: Vec<_> =
            choices.into_iter().filter(|it| self.tries.offer(&name_of(it))).collect();
        let next = open.into_iter().next()?;
        self.tries_left = self.tries_left.checked_sub(1)?;
        self.tries.make(&name_of(&next));
        Some(next)
    }

    /// Whether the real browser finds this very element by its locator, and no other.
    pub(super) async fn confirms(&self, control: &Control) -> Result<bool, Lost> {
        Ok(self.held.find(&control.locator).await?.places == [Some(control.place)])
    }

    /// What lies over the element of the failing call.
    pub(super) async fn cover(&self) -> Result<Option<usize>, Lost> {
        let Some(locator) = self.case.locator() else { return Ok(None) };
        Ok(self.held.find(locator).await?.cover)
    }

    pub(super) async fn is_covered(&self, control: &Control) -> Result<bool, Lost> {
        Ok(self.held.find(&control.locator).await?.cover.is_some())
    }

    /// Returns `None` when the browser does not confirm the control, or cannot click it.
    pub(super) async fn click(&mut self, control: &Control) -> Result<Option<Effect>, Lost> {
        if !self.confirms(control).await? {
            return Ok(None);
        }
        self.act(&Action::on(&control.locator, "click")).await
    }

    pub(super) async fn act(&mut self, action: &Action) -> Result<Option<Effect>, Lost> {
        let was_done = self.held.act(action).await.is_ok();
        let after = self.held.read().await?;
        let writes = lock(self.gate).take_stopped();
        let is_new = |it| self.case.is_new_fault(it, &after.page.url);
        let effect = Effect {
            // A write that was stopped makes many pages throw.
            has_fault: writes.is_empty() && after.faults.iter().any(is_new),
            writes,
            has_left_page: route_of(&after.page.url) != route_of(&self.page.url),
        };
        self.page = after.page.clone();
        Ok(was_done.then_some(effect))
    }

    /// Whether the failing call succeeds now, with `locator` in place of its own if one is given.
    pub(super) async fn gets_through(&self, locator: Option<&Locator>) -> Result<bool, Lost> {
        Ok(self.held.retry(locator).await?)
    }

    /// Takes `ways` in turn, until the page offers what `earlier` offered.
    pub(super) async fn return_to(
        &mut self,
        earlier: &Arc<SavedPage>,
        ways: &[Action],
    ) -> Result<(), Lost> {
        let mut ways = ways.iter();
        loop {
            let earlier = earlier.clone();
            let is_back = move |now: &Scene| {
                let offer = |scene: &Scene| {
                    usable_controls(&scene.page).map(Element::summary).collect::<Vec<_>>()
                };
                route_of(now.url) == route_of(&earlier.url)
                    && offer(now) == offer(&Scene::new(now.case, &earlier))
            };
            if self.think(is_back).await? {
                return Ok(());
            }
            self.act(ways.next().ok_or(Lost::Page)?).await?;
        }
    }
}

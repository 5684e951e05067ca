//! Tries controls on the live page, and takes a wrong turn back.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use super::scene::{Case, Control, Scene, route_of, usable_controls};
use crate::{
    baseline::Write,
    evidence::SavedPage,
    page::{Element, Locator},
    playwright::held::{Action, HeldTest},
    threads::{blocking, lock},
    verify::ExploringGate,
};

/// One run tries at most this many controls.
const MAX_TRIES: usize = 16;

/// The page is no longer as the test left it, or the test has ended. Only a new run can go on.
pub struct Lost;

pub struct Explorer<'a> {
    pub(super) case: Arc<Case>,
    held: &'a HeldTest,
    gate: &'a Mutex<ExploringGate>,
    /// What has been tried for this failure, in this run and in earlier ones.
    tried: &'a mut HashSet<String>,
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
        Self
    }
}

impl<'a> Explorer<'a> {
    pub async fn new(
        case: Arc<Case>,
        held: &'a HeldTest,
        gate: &'a Mutex<ExploringGate>,
        tried: &'a mut HashSet<String>,
    ) -> Result<Self, Lost> {
        // The test's last action gets its writes out before the page comes to rest.
        let page = held.read().await?.page.clone();
        lock(gate).close();
        Ok(Self { case, held, gate, tried, tries_left: MAX_TRIES, page })
    }

    /// Has `work` look at the page as it was last read.
    pub(super) async fn think<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Scene) -> T + Send + 'static,
    ) -> Result<T, Lost> {
        let (case, page) = (self.case.clone(), self.page.clone());
        blocking(move || work(&Scene::new(&case, &page))).await.map_err(|_| Lost)
    }

    /// Says whether the try that `name` stands for is new, and may still be made.
    pub(super) fn may_try(&mut self, name: String) -> bool {
        let may_try = self.tries_left > 0 && self.tried.insert(name);
        self.tries_left -= usize::from(may_try);
        may_try
    }

    /// Allows a try again, in a later run.
    pub(super) fn forget(&mut self, name: &str) {
        self.tried.remove(name);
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
        let effect = Effect {
            writes: lock(self.gate).take_stopped(),
            has_fault: after.faults.iter().any(|it| self.case.is_new_fault(it, &after.page.url)),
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
            self.act(ways.next().ok_or(Lost)?).await?;
        }
    }
}

//! A target that has moved into a menu, a tab, a collapsed section, a dialog or the next page of a
//! wizard. Something has to be opened first.

mod candidates;
mod target;

use std::sync::Arc;

use candidates::{Opener, elements, holds_target, openers};
use target::{Target, reservation, target};

use super::{
    Explorer, FlowChange, Lost, StepFix,
    scene::{Scene, is_open_dialog, reports_failure},
    source::Statement,
};
use crate::{
    evidence::SavedPage,
    page::{Element, Page},
    repair::locator,
};

/// A menu in a tab is found, but nothing deeper.
const MAX_DEPTH: usize = 2;

pub fn has_lead(scene: &Scene) -> bool {
    let is_error = |it: Element| is_open_dialog(&it) && reports_failure(it);
    // A panel may also be folded away by its size, which the markup does not show.
    let is_lead = |it: &(Element, bool)| holds_target(scene, it.0);
    let openers = elements(scene, None);
    ((scene.lacks_target() && !openers.is_empty()) || openers.iter().any(is_lead))
        && scene.owed_writes().is_empty()
        && !scene.page.elements().any(is_error)
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let closed = explorer.page.clone();
    search_below(explorer, &closed, &[]).await
}

/// `opened` are the controls that have been used to get from `closed` to the present page.
async fn search_below(
    explorer: &mut Explorer<'_>,
    closed: &Arc<SavedPage>,
    opened: &[Opener],
) -> Result<Option<StepFix>, Lost> {
    let start = explorer.page.clone();
    let name_of = |path: &[Opener]| {
        path.iter().map(|it| format!("open {} ", it.control.locator)).collect::<String>()
    };
    loop {
        let earlier = (!opened.is_empty()).then(|| closed.clone());
        let all = explorer.think(move |it| openers(it, earlier.as_deref())).await?;
        let is_new =
            |it: &Opener| !opened.iter().any(|used| used.control.summary == it.control.summary);
        let paths = all.into_iter().filter(is_new).map(|it| [opened, &[it]].concat()).collect();
        let Some(path) = explorer.next_of(paths, |it| name_of(it)) else { return Ok(None) };
        let opener = &path[opened.len()];
        let Some(effect) = explorer.click(&opener.control).await? else { continue };
        if !effect.writes.is_empty() || effect.has_fault {
            return Err(Lost::Page);
        }
        // A tab or a wizard's page may have an address of its own. What else leaves the page is another route.
        let own = closed.clone();
        let is_on_course =
            !effect.has_left_page || explorer.think(move |it| keeps_heading(it, &own)).await?;
        let own = closed.clone();
        if is_on_course && let Some(target) = explorer.think(move |it| target(it, &own)).await? {
            let (works, locator) = match &target {
                Target::ByOwnLocator => (true, None),
                Target::Other(it) => (explorer.confirms(it).await?, Some(&it.locator)),
            };
            if works && explorer.gets_through(locator).await? {
                let fix = move |scene: &Scene| {
                    let reservation = reservation(scene, &path[0], &target);
                    Some(StepFix { reservation, ..fix_with(scene, &path, &target)? })
                };
                return explorer.think(fix).await;
            }
        }
        if is_on_course && path.len() < MAX_DEPTH {
            match Box::pin(search_below(explorer, closed, &path)).await {
                Ok(None) => {}
                // A new run must come this way again, for what is left to try here.
                found => {
                    if explorer.tries.has_open_after(&name_of(&path)) {
                        explorer.tries.forget(&name_of(&path));
                    }
                    return found;
                }
            }
        }
        explorer.return_to(&start, &opener.closers).await?;
    }
}

fn keeps_heading(scene: &Scene, earlier: &SavedPage) -> bool {
    let heading = |page: &Page| {
        page.elements().find(|it| it.role() == "heading" && !it.is_hidden()).map(Element::text)
    };
    heading(&scene.page) == heading(&Page::new(&earlier.root))
}

fn fix_with(scene: &Scene, path: &[Opener], target: &Target) -> Option<StepFix> {
    let call = scene.case.failure.failed_call()?;
    let statement = Statement::for_new_step(scene.case, call)?;
    let click = |opener: &Opener| {
        let container = || {
            locator::container_code(&scene.request(), statement.script, statement.span.start)
                .or_else(|| statement.container())
        };
        let scoped = opener
            .in_container
            .as_ref()
            .and_then(|own| Some(container()? + &statement.calls(own)?));
        Some(format!(
            "await {}.click()",
            scoped.or_else(|| statement.locator(&opener.control.locator))?
        ))
    };
    let mut edits =
        vec![statement.insert_before(&path.iter().map(click).collect::<Option<Vec<_>>>()?)];
    let change = FlowChange::Behind(path.iter().map(|it| it.control.description()).collect());
    let inserted: Vec<_> = path.iter().map(|it| &it.control.locator).collect();
    let Target::Other(control) = target else { return StepFix::of(&edits, change, &inserted) };
    let statement = Statement::of(scene.case, call)?;
    let own = statement.call(&[&call.method]);
    // The container may be a variable, which the opener and later steps still need as it is.
    let shares_container = path[0].in_container.is_some() && statement.container().is_some();
    if !(shares_container && own.is_some())
        && let Some(fix) = locator::fix_for_element(&scene.request(), scene.at(control.place)?)
    {
        return StepFix::of(&edits, change, &inserted)?.with(scene.case, fix.files);
    }
    let old = own?;
    let new =
        format!("{}.{}({})", statement.locator(&control.locator)?, call.method, old.arguments);
    edits.push(statement.edit(old.span, new));
    StepFix::of(&edits, change, &inserted)
}

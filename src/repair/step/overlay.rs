//! A banner or a first-visit dialog that stands between the test and its target.

use super::{
    Explorer, FlowChange, Lost, Reservation, StepFix,
    scene::{
        Control, Scene, dialog_around, is_button, is_open_dialog, reports_failure, route_of,
        usable_controls,
    },
    source::Statement,
};
use crate::{
    evidence::{Call, is_navigation},
    page::{Element, Page},
};

/// A tour may have several pages.
const MAX_CLICKS: usize = 5;

/// The open dialogs that have nothing to do with the failing step.
fn dialogs<'s>(scene: &'s Scene) -> Vec<Element<'s>> {
    let found = scene.found();
    // Where the step used to be in a dialog, the one that the test has been working in is its own.
    let last = scene.case.failure.last_used().and_then(|it| scene.page.find_one(&it));
    let was_in_dialog = scene.old_target().and_then(dialog_around).is_some();
    let own = last.and_then(dialog_around).filter(|_| was_in_dialog);
    let open = scene.page.elements().filter(is_open_dialog).filter(|&it| Some(it) != own);
    open.filter(|dialog| !found.iter().any(|&it| dialog.contains(it))).collect()
}

/// Whether it came up by itself. What the test's own click brings up is an answer to that click.
fn is_uninvited(scene: &Scene, overlay: Element) -> bool {
    let shows = |page: &Page| {
        page.elements()
            .any(|it| it.tag() == overlay.tag() && !it.is_hidden() && it.text() == overlay.text())
    };
    let may_ask =
        |method: &str| !is_navigation(method) && !matches!(method, "fill" | "type" | "hover");
    let before = scene
        .case
        .failure
        .last_action()
        .filter(|it| may_ask(&it.method))
        .and_then(|it| scene.case.page_before(it));
    let is_answer =
        before.is_some_and(|(page, url)| route_of(&url) == route_of(scene.url) && !shows(&page));
    !is_answer
        && !scene.old_page.as_ref().is_some_and(shows)
        && overlay.role() != "alertdialog"
        && !reports_failure(overlay)
}

pub fn has_lead(scene: &Scene) -> bool {
    let call = scene.case.failure.failed_call();
    let is_covered = call.is_some_and(|it| it.obstacle().is_some());
    // Behind a modal dialog the page may be hidden from locators, or only take no input.
    let is_kept_out = scene.lacks_target() || call.is_some_and(Call::operates);
    let has_dialog = || dialogs(scene).into_iter().any(|it| is_uninvited(scene, it));
    // What comes up by itself may report any failure since the page was loaded.
    let visit = scene.case.failure.earlier_calls().rfind(|it| is_navigation(&it.method));
    (is_covered || (is_kept_out && has_dialog()))
        && scene.owed_writes().is_empty()
        && !scene.has_new_fault_since(visit.map_or(0.0, |it| it.start))
}

/// `cover` is the place of what lies over the target.
fn buttons(scene: &Scene, cover: Option<usize>) -> Vec<Control> {
    let found = scene.found();
    let mut overlays = dialogs(scene);
    if let Some(cover) = cover.and_then(|it| scene.at(it)).filter(|_| overlays.is_empty()) {
        overlays.extend(
            cover
                .lineage()
                .take_while(|it| !found.iter().any(|&target| it.contains(target)))
                .last(),
        );
    }
    overlays.retain(|&it| is_uninvited(scene, it));
    let inside = usable_controls(&scene.page)
        .filter(|&it| overlays.iter().any(|overlay| overlay.contains(it)));
    inside.filter(is_button).filter_map(|it| scene.control_in_named_dialog(it)).collect()
}

/// The page's words tell one state of an overlay from the next.
fn wording(scene: &Scene) -> String {
    scene.page.roots().into_iter().map(Element::text).collect()
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    // The clicks that have changed the overlay, its state before each, and the buttons that it had at first.
    let (mut clicks, mut states, mut first_buttons) =
        (Vec::<Control>::new(), Vec::new(), Vec::new());
    loop {
        let cover = explorer.cover().await?;
        let (buttons, before) = explorer.think(move |it| (buttons(it, cover), wording(it))).await?;
        if clicks.is_empty() {
            first_buttons = buttons.iter().map(|it| it.locator.clone()).collect();
        }
        let way: String = clicks.iter().map(|it| format!("dismiss {} ", it.locator)).collect();
        let next = explorer.next_of(buttons, |it| format!("{way}dismiss {} ", it.locator));
        let Some(button) = next.filter(|_| clicks.len() < MAX_CLICKS) else {
            return if clicks.is_empty() { Ok(None) } else { Err(Lost::Page) };
        };
        let Some(effect) = explorer.click(&button).await? else { continue };
        if effect.has_fault || effect.has_left_page {
            return Err(Lost::Page);
        }
        // With the overlay gone, the step may still fail for a change of its own.
        let is_partial = !explorer.gets_through(None).await?;
        let cover = explorer.cover().await?;
        if !is_partial
            || explorer.think(move |it| cover.is_none() && dialogs(it).is_empty()).await?
        {
            let was_not_needed = |it: &Control| it.locator != button.locator;
            if first_buttons.contains(&button.locator) && clicks.iter().all(was_not_needed) {
                clicks.clear();
            }
            clicks.push(button);
            let reservation = effect.writes.first().map(|it| Reservation::NewWrite(it.to_string()));
            let fix = explorer.think(move |scene| fix_with(scene, &clicks)).await?;
            return Ok(fix.map(|it| StepFix { reservation, is_partial, ..it }));
        }
        if !effect.writes.is_empty() {
            return Err(Lost::Page);
        }
        states.push(before);
        clicks.push(button);
        // A click may have done nothing, or have gone back.
        let now = explorer.think(wording).await?;
        let way = states.iter().position(|it| *it == now).unwrap_or(states.len());
        states.truncate(way);
        clicks.truncate(way);
    }
}

/// An overlay comes once, so a helper that may be called again gets a handler for it.
fn fix_with(scene: &Scene, clicks: &[Control]) -> Option<StepFix> {
    let statement = Statement::for_new_step(scene.case, scene.case.failure.failed_call()?)?;
    let locators: Vec<_> = clicks.iter().map(|it| &it.locator).collect();
    let codes: Vec<_> = locators.iter().map(|it| statement.locator(it)).collect::<Option<_>>()?;
    let lines = match &codes[..] {
        [only] if statement.is_in_helper => {
            let page = statement.page()?;
            vec![format!(
                "await {page}.addLocatorHandler({only}, (button) => button.click(), {{ times: 1 }})"
            )]
        }
        codes => codes.iter().map(|it| format!("await {it}.click()")).collect(),
    };
    let change = FlowChange::Covered(clicks.last()?.description());
    StepFix::of(&[statement.insert_before(&lines)], change, &locators)
}

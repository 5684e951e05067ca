//! A banner or a first-visit dialog that stands between the test and its target.

use super::{
    Explorer, FlowChange, Lost, StepFix,
    scene::{
        Control, Scene, is_button, is_open_dialog, reports_failure, route_of, usable_controls,
    },
    source::Statement,
};
use crate::page::{Element, Page};

/// The open dialogs that have nothing to do with the failing step.
fn dialogs<'s>(scene: &'s Scene) -> Vec<Element<'s>> {
    let found = scene.found();
    let open = scene.page.elements().filter(is_open_dialog);
    open.filter(|dialog| !found.iter().any(|&it| dialog.contains(it))).collect()
}

/// Whether it came up by itself. What the test's own click brings up is an answer to that click.
fn is_uninvited(scene: &Scene, overlay: Element) -> bool {
    let shows = |page: &Page| {
        page.elements()
            .any(|it| it.tag() == overlay.tag() && !it.is_hidden() && it.text() == overlay.text())
    };
    let may_ask = |method: &str| {
        !crate::evidence::is_navigation(method) && !matches!(method, "fill" | "type" | "hover")
    };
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
    let is_covered = scene.case.failure.failed_call().is_some_and(|it| it.obstacle().is_some());
    let has_dialog = || dialogs(scene).into_iter().any(|it| is_uninvited(scene, it));
    is_covered || (scene.lacks_target() && has_dialog())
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
    inside.filter(is_button).filter_map(|it| scene.control(it)).collect()
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let covered = explorer.page.clone();
    loop {
        let cover = explorer.cover().await?;
        let mut untried = explorer.think(move |it| buttons(it, cover)).await?.into_iter();
        let Some(button) = untried.find(|it| explorer.may_try(format!("dismiss {}", it.locator)))
        else {
            return Ok(None);
        };
        let Some(effect) = explorer.click(&button).await? else { continue };
        if !effect.is_quiet() {
            return Err(Lost);
        }
        if explorer.gets_through(None).await? {
            return explorer.think(move |scene| fix_with(scene, &button)).await;
        }
        explorer.return_to(&covered, &[]).await?;
    }
}

/// An overlay comes once, so a helper that may be called again gets a handler for it.
fn fix_with(scene: &Scene, button: &Control) -> Option<StepFix> {
    let statement = Statement::of(scene.case, scene.case.failure.failed_call()?)?;
    let locator = statement.locator(&button.locator)?;
    let line = match statement.is_in_helper {
        true => format!(
            "await {}.addLocatorHandler({locator}, (button) => button.click())",
            statement.page()?
        ),
        false => format!("await {locator}.click()"),
    };
    StepFix::of(
        &[statement.insert_before(&[line])],
        FlowChange::Covered(button.summary.clone()),
        &[&button.locator],
    )
}

//! An action that now has to be confirmed, or no longer has. Either way, the write that the reference
//! made shows which step does the work.

use super::{
    Explorer, FlowChange, Lost, StepFix,
    scene::{Control, Scene, answers_failure, dialog_around, is_button, is_open_dialog},
    source::Statement,
};
use crate::{
    evidence::{BrowserEventKind, Call},
    page::Element,
    playwright::held::Action,
};

/// These may ask for a confirmation.
const METHODS: &[&str] = &["click", "dblclick", "tap", "press", "check", "uncheck"];

fn last_action<'a>(scene: &Scene<'a>) -> Option<&'a Call> {
    scene.case.failure.last_action().filter(|it| METHODS.contains(&it.method.as_str()))
}

/// Playwright dismisses the browser's own dialog, unless the test listens for it.
pub fn in_browser_dialog(scene: &Scene) -> Option<StepFix> {
    let (action, failure) = (last_action(scene)?, &scene.case.failure);
    let mut events = failure.trace.as_ref()?.events(failure.test()).into_iter();
    events.find(|it| {
        it.kind == BrowserEventKind::Dialog && it.detail == "confirm" && it.time >= action.start
    })?;
    if scene.owed_writes().is_empty() {
        return None;
    }
    let statement = Statement::for_new_step(scene.case, action)?;
    let listens = format!(
        "{}.once({}, (dialog) => dialog.accept())",
        statement.page()?,
        statement.string("dialog")
    );
    StepFix::of(&[statement.insert_before(&[listens])], FlowChange::Confirmation(None), &[])
}

/// The failing step was in a dialog that no longer opens, and its write has been made without it.
pub fn gone(scene: &Scene) -> Option<StepFix> {
    let case = scene.case;
    let call =
        case.failure.failed_call().filter(|it| it.method == "click" && scene.lacks_target())?;
    let target = scene.old_target()?;
    let dialogs = |page: &crate::page::Page| page.elements().filter(is_open_dialog).count();
    let has_lost_dialog =
        dialog_around(target).is_none() || dialogs(&scene.page) < dialogs(target.page());
    if !has_lost_dialog
        || !case.reference.as_ref()?.has_written_ahead(&case.failure, &case.redactor)
    {
        return None;
    }
    let statement = Statement::of(case, call)?;
    let written = statement.call(&["click"])?;
    // Beside a wait for its response, the earlier action takes its place.
    let edits = if statement.code().contains("Promise.all") {
        let earlier = Statement::of(case, last_action(scene)?)?;
        let action = earlier.script.text[earlier.call(METHODS)?.span].to_owned();
        vec![earlier.remove(), statement.edit(written.span, action)]
    } else {
        vec![Statement::for_removal(case, call)?.remove()]
    };
    StepFix::of(&edits, FlowChange::ConfirmationGone(target.summary()), &[])
}

/// The buttons that the last action has brought up, likeliest first. The one that goes on usually
/// comes last.
fn buttons<'s>(scene: &'s Scene) -> Vec<Element<'s>> {
    let before = last_action(scene).and_then(|it| scene.case.page_before(it));
    let (Some((before, _)), Some(reference)) = (before, &scene.case.reference) else {
        return Vec::new();
    };
    let mut buttons = scene.controls_beyond(&before);
    buttons.retain(is_button);
    if let Some(old_page) = &scene.old_page {
        let new = scene.controls_beyond(old_page);
        buttons.retain(|it| new.contains(it));
    }
    // With no write to go by, only a dialog that offers a choice is a question. One that comes after
    // the action has made its write tells how that went.
    if scene.owed_writes().is_empty() {
        if reference.has_written(&scene.case.failure, &scene.case.redactor) {
            return Vec::new();
        }
        buttons.retain(|&it| dialog_around(it).is_some());
        buttons.truncate(if buttons.iter().filter(|it| !it.text().is_empty()).count() > 1 {
            usize::MAX
        } else {
            0
        });
    }
    if buttons.iter().any(|&it| answers_failure(it)) {
        return Vec::new();
    }
    buttons.reverse();
    buttons.sort_by_key(|it| it.text().is_empty());
    buttons
}

pub fn has_lead(scene: &Scene) -> bool {
    !buttons(scene).is_empty()
}

pub fn is_awaited(scene: &Scene) -> bool {
    !scene.owed_writes().is_empty() && (has_lead(scene) || in_browser_dialog(scene).is_some())
}

fn controls(scene: &Scene) -> Vec<Control> {
    buttons(scene).into_iter().filter_map(|it| scene.control(it)).collect()
}

/// The box that has to be ticked before the dialog's button can be used.
fn box_to_tick(scene: &Scene) -> Option<Control> {
    let dialog = dialog_around(*buttons(scene).first()?)?;
    dialog.descendants().find(|it| is_button(it) && it.is_disabled())?;
    let mut boxes =
        dialog.descendants().filter(|it| it.role() == "checkbox" && !it.is_hidden_from_aria());
    scene.control(boxes.next().filter(|_| boxes.next().is_none())?)
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let (asking, owed) = (explorer.page.clone(), explorer.think(|it| it.owed_writes()).await?);
    let again = explorer
        .case
        .failure
        .last_action()
        .filter(|it| it.method == "click")
        .and_then(|call| Some(Action::on(&call.locator()?, "click")));
    let tick = explorer.think(box_to_tick).await?;
    loop {
        if let Some(tick) = &tick {
            explorer.act(&Action::on(&tick.locator, "check")).await?;
        }
        let buttons = explorer.think(controls).await?;
        let Some(button) = explorer.next_of(buttons, |it| format!("confirm {}", it.locator)) else {
            return Ok(None);
        };
        let Some(effect) = explorer.click(&button).await? else { continue };
        let does_the_work = match &owed[..] {
            [] if !effect.writes.is_empty() || effect.has_fault => false,
            // A wait for an address cannot be made again, since the test is held before it.
            [] if explorer.case.failure.failed_call().is_none_or(|it| it.selector.is_none()) => {
                effect.has_left_page
            }
            [] => explorer.gets_through(None).await?,
            owed => effect.writes.iter().any(|write| owed.iter().any(|it| it.has_route_of(write))),
        };
        if does_the_work {
            return explorer.think(move |scene| fix_with(scene, tick.as_ref(), &button)).await;
        }
        if !effect.is_quiet() {
            return Err(Lost::Page);
        }
        explorer.return_to(&asking, again.as_slice()).await?;
    }
}

fn fix_with(scene: &Scene, tick: Option<&Control>, button: &Control) -> Option<StepFix> {
    let statement = Statement::for_new_step(scene.case, last_action(scene)?)?;
    let click = format!("{}.click()", statement.locator(&button.locator)?);
    let mut lines = Vec::new();
    if let Some(tick) = tick {
        lines.push(format!("await {}.check()", statement.locator(&tick.locator)?));
    }
    // What waits beside the old action, or is returned with it, now belongs with the new one.
    let edits =
        if statement.code().starts_with("await ") && !statement.code().contains("Promise.all") {
            lines.push(format!("await {click}"));
            vec![statement.insert_after(&lines)]
        } else {
            let old = statement.call(METHODS)?.span;
            lines.insert(0, format!("await {}", &statement.script.text[old.clone()]));
            vec![statement.insert_before(&lines), statement.edit(old, click)]
        };
    let inserted: Vec<_> = tick.into_iter().chain([button]).map(|it| &it.locator).collect();
    StepFix::of(&edits, FlowChange::Confirmation(Some(button.description())), &inserted)
}

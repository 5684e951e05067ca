//! A record that a virtual list draws only once it has been scrolled into view.

use super::{
    Explorer, FlowChange, Lost, StepFix,
    scene::{Control, Scene, title_of},
    source::Statement,
};
use crate::{
    evidence::WINDOW, page::Element, playwright::held::Action, triage::record_out_of_view,
};

const MAX_WINDOWS: i64 = 60;
/// A list is sought among this many ancestors of a target.
const MAX_RECORD_DEPTH: usize = 6;
/// So many records make a part of a list.
const MIN_RECORDS: usize = 3;

pub fn has_lead(scene: &Scene) -> bool {
    let is_sought = || record_out_of_view(&scene.case.failure, &scene.case.sources).is_some();
    scene.lacks_target() && (is_sought() || has_lost_neighbours(scene))
}

/// Whether the old target stood in a long list, of which the page now shows some records and not others.
fn has_lost_neighbours(scene: &Scene) -> bool {
    let text: String = scene.page.roots().into_iter().map(Element::text).collect();
    let lists = scene.old_target().into_iter().flat_map(|it| it.lineage().skip(1));
    lists.take(MAX_RECORD_DEPTH).any(|list| {
        let titles = list.children().filter_map(title_of);
        let (shown, lost): (Vec<_>, Vec<_>) = titles.partition(|it| text.contains(it));
        shown.len().min(lost.len()) >= MIN_RECORDS
    })
}

/// The scrolling element with the most in it, as something to point at, and how much of it is in view.
/// Where only the page itself scrolls, there is nothing to point at.
fn list(scene: &Scene) -> Option<(Option<Control>, i64)> {
    let scrolling = scene.page.elements().filter(|it| it.has(WINDOW));
    let innermost = scrolling.filter(|it| !it.descendants().any(|it| it.has(WINDOW)));
    let list = innermost.max_by_key(|it| it.descendants().count())?;
    let window = list.attribute(WINDOW)?.parse().ok()?;
    if matches!(list.tag(), "html" | "body") {
        return Some((None, window));
    }
    let is_list =
        |it: &Element| matches!(it.role(), "grid" | "table" | "list" | "listbox" | "tree" | "feed");
    let named = list.lineage().take(4).find(is_list).and_then(|it| scene.control(it));
    Some((Some(named.or_else(|| scene.control(list))?), window))
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let lists = Vec::from_iter(explorer.think(list).await?);
    let Some((list, window)) = explorer.next_of(lists, |_| "turn the wheel".to_owned()) else {
        return Ok(None);
    };
    if let Some(list) = &list
        && explorer.act(&Action::on(&list.locator, "hover")).await?.is_none()
    {
        return Ok(None);
    }
    for windows in 1..=MAX_WINDOWS {
        let before = explorer.page.clone();
        explorer.act(&Action::Wheel(window)).await?;
        if !explorer.think(|it| it.lacks_target()).await? && explorer.gets_through(None).await? {
            return explorer
                .think(move |scene| fix_with(scene, list.as_ref(), windows * window))
                .await;
        }
        if explorer.page.root == before.root {
            break;
        }
    }
    Err(Lost::Page)
}

fn fix_with(scene: &Scene, list: Option<&Control>, pixels: i64) -> Option<StepFix> {
    let statement = Statement::for_new_step(scene.case, scene.case.failure.failed_call()?)?;
    let mut lines = vec![format!("await {}.mouse.wheel(0, {pixels})", statement.page()?)];
    if let Some(list) = list {
        lines.insert(0, format!("await {}.hover()", statement.locator(&list.locator)?));
    }
    let inserted = Vec::from_iter(list.map(|it| &it.locator));
    StepFix::of(&[statement.insert_before(&lines)], FlowChange::OutOfView, &inserted)
}

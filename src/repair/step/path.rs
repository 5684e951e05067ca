//! A page that has moved to another path. The site's own links say where it may be, and the
//! reference's page says whether it is there.

use std::{cmp::Reverse, collections::HashSet};

use url::Url;

use super::{
    Explorer, FlowChange, Lost, StepFix,
    scene::{Scene, route_of},
};
use crate::{
    evidence::Call,
    matcher::words,
    page::{Element, Page},
    playwright::held::Action,
    repair::app_diff,
};

/// The visit right before the failure.
fn visit<'a>(scene: &Scene<'a>) -> Option<&'a Call> {
    scene.case.failure.last_action().filter(|it| it.method == "goto")
}

fn old_address(scene: &Scene) -> Option<Url> {
    Url::parse(scene.url).ok()?.join(visit(scene)?.address.as_ref()?).ok()
}

/// The texts that are the page's own, and not those of the frame around every page.
fn own_texts(page: &Page) -> HashSet<String> {
    let is_frame = |it: Element| {
        matches!(it.role(), "navigation" | "banner" | "contentinfo") || it.tag() == "a"
    };
    let own = page.elements().filter(|it| !it.is_hidden() && !it.lineage().any(is_frame));
    own.map(Element::own_text).filter(|it| it.contains(char::is_alphabetic)).collect()
}

fn is_old_page(scene: &Scene) -> bool {
    let (was, is) =
        (scene.old_page.as_ref().map(own_texts).unwrap_or_default(), own_texts(&scene.page));
    2 * was.intersection(&is).count() > was.len()
}

pub fn has_lead(scene: &Scene) -> bool {
    // A site does not lose its front page.
    old_address(scene).is_some_and(|it| route_of(it.as_str()) != "/")
        && scene.old_page.is_some()
        && scene.lacks_target()
        && !is_old_page(scene)
}

/// The addresses of the links that share words with the old page's path, title or main heading, best
/// first. No other link is followed, since a visit may do something, as signing out does.
fn addresses(scene: &Scene, old: &Url) -> Vec<Url> {
    let titles = scene.old_page.iter().flat_map(Page::elements).filter(|it| it.tag() == "h1");
    let mut sought: Vec<_> = titles.flat_map(|it| words::of_text(&it.text())).collect();
    sought.extend(words::of_text(&route_of(old.as_str())));
    let old_links = scene.old_page.iter().flat_map(Page::elements);
    let to_old = old_links.filter(|it| {
        it.attribute("href")
            .and_then(|it| old.join(it).ok())
            .is_some_and(|it| route_of(it.as_str()) == route_of(old.as_str()))
    });
    sought.extend(to_old.flat_map(|it| words::of_text(&it.text())));

    let link = |element: Element| {
        let mut address = Url::parse(scene.url).ok()?.join(element.attribute("href")?).ok()?;
        let own = words::of_text(&format!("{} {}", element.text(), route_of(address.as_str())));
        let shared = own.iter().filter(|it| sought.contains(it)).count();
        address.set_query(old.query());
        (element.tag() == "a" && shared > 0 && address.origin() == old.origin() && address != *old)
            .then_some((shared, address))
    };
    let mut links: Vec<_> = scene.page.elements().filter_map(link).collect();
    links.sort_by_key(|it| Reverse(it.0));
    links.into_iter().map(|it| it.1).collect()
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let Some(old) = explorer.think(old_address).await? else { return Ok(None) };
    let own = old.clone();
    let mut found = explorer.think(move |it| addresses(it, &own)).await?;
    let front_page = vec![old.origin().ascii_serialization()];
    // The page that says that there is no such page may have no links.
    let Some(front_page) = explorer.next_of(front_page, |it| format!("visit {it}")) else {
        return Ok(None);
    };
    explorer.act(&Action::Visit(front_page)).await?;
    let own = old.clone();
    found.extend(explorer.think(move |it| addresses(it, &own)).await?);
    while let Some(address) = explorer.next_of(found.clone(), |it| format!("follow {it}")) {
        let effect = explorer.act(&Action::Visit(address.to_string())).await?;
        let is_there =
            effect.is_some_and(|it| !it.has_fault) && explorer.think(is_old_page).await?;
        if is_there && explorer.gets_through(None).await? {
            return explorer.think(move |scene| fix_with(scene, &old, &address)).await;
        }
    }
    Err(Lost::Page)
}

fn fix_with(scene: &Scene, old: &Url, new: &Url) -> Option<StepFix> {
    let (old, new) = (route_of(old.as_str()), route_of(new.as_str()));
    let call = visit(scene)?;
    let edits =
        app_diff::replace_near(&scene.case.failure, &scene.case.sources, &call.stack, |text| {
            let (before, after) = text.rsplit_once(old.trim_start_matches('/'))?;
            (after.is_empty() || after.starts_with(['?', '#']))
                .then(|| [before, new.trim_start_matches('/'), after].concat())
        });
    StepFix::of(&edits, FlowChange::Moved { old, new }, &[])
}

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
    repair::app_diff::strings::Strings,
    script::WILD,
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

/// Where the page may be, best first: behind the links that share words with its old path, heading or
/// link, and behind those that are new. No other link is followed, since a visit may do something, as
/// signing out does.
fn addresses(scene: &Scene, old: &Url) -> Vec<Url> {
    let old_route = route_of(old.as_str());
    let old_links: Vec<_> = scene.old_page.iter().flat_map(|it| links(it, old)).collect();
    let titles = scene.old_page.iter().flat_map(Page::elements).filter(|it| it.tag() == "h1");
    let to_old = old_links.iter().filter(|it| old_route.starts_with(&route_of(it.0.as_str())));
    let to_old = to_old.filter(|it| route_of(it.0.as_str()) != "/").map(|it| it.1.clone());
    let texts = titles.map(Element::text).chain(to_old).chain([old_route.clone()]);
    let sought: Vec<_> = texts.flat_map(|it| words::of_text(&it)).collect();

    let Ok(here) = Url::parse(scene.url) else { return Vec::new() };
    let mut found = Vec::new();
    for (mut address, text) in links(&scene.page, &here) {
        let own = words::of_text(&format!("{text} {}", route_of(address.as_str())));
        let shared = own.iter().filter(|it| sought.contains(it)).count();
        let is_new = !old_links.is_empty() && old_links.iter().all(|it| it.1 != text);
        address.set_query(old.query());
        if shared > 0 {
            found.extend(below(&address, old).map(|it| (shared, it)));
        }
        found.extend((shared > 0 || is_new).then_some((shared, address)));
    }
    found.retain(|(_, address)| address.origin() == old.origin() && address != old);
    found.sort_by_key(|it| Reverse(it.0));
    found.into_iter().map(|it| it.1).collect()
}

/// The address and the text of each link.
fn links(page: &Page, base: &Url) -> Vec<(Url, String)> {
    let anchors = page.elements().filter(|it| it.tag() == "a");
    anchors.filter_map(|it| Some((base.join(it.attribute("href")?).ok()?, it.text()))).collect()
}

/// The page of a record moves with its list, so `/billing/invoices` leads to `/billing/invoices/7`.
fn below(list: &Url, old: &Url) -> Option<Url> {
    let (_, rest) = old.path().trim_start_matches('/').split_once('/')?;
    let mut address = list.clone();
    address.set_path(&format!("{}/{rest}", list.path().trim_end_matches('/')));
    (!list.path().ends_with(rest)).then_some(address)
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
    let mut partial = None;
    while let Some(address) = explorer.next_of(found.clone(), |it| format!("follow {it}")) {
        let effect = explorer.act(&Action::Visit(address.to_string())).await?;
        let is_there =
            effect.is_some_and(|it| !it.has_fault) && explorer.think(is_old_page).await?;
        if is_there {
            let is_partial = !explorer.gets_through(None).await?;
            let own = old.clone();
            let fix = explorer.think(move |scene| fix_with(scene, &own, &address)).await?;
            // A page that only looks like the old one does not end the search.
            if !is_partial {
                return Ok(fix);
            }
            partial = partial.or(fix.map(|it| StepFix { is_partial, ..it }));
        }
        let own = old.clone();
        found.extend(explorer.think(move |it| addresses(it, &own)).await?);
    }
    partial.map(Some).ok_or(Lost::Page)
}

fn fix_with(scene: &Scene, old: &Url, new: &Url) -> Option<StepFix> {
    let (old, new) = (route_of(old.as_str()), route_of(new.as_str()));
    let call = visit(scene)?;
    let follow = |text: &str| followed(text, &old, &new);
    let strings = Strings::new(&scene.case.failure, &scene.case.sources);
    let mut edits = strings.replace(&call.stack, follow);
    edits.extend(strings.edit_beside(edits.first()?, &["toHaveURL", "waitForURL"], follow));
    StepFix::of(&edits, FlowChange::Moved { old, new }, &[])
}

/// Returns `text` with the path `new` in place of `old`. The end that both share may be left to a
/// variable, as in `/customers/${id}`.
fn followed<'a>(text: &str, old: &'a str, new: &'a str) -> Option<String> {
    let shorter = |&(old, new): &(&'a str, &'a str)| {
        let ((old, old_end), (new, new_end)) = (old.rsplit_once('/')?, new.rsplit_once('/')?);
        (old_end == new_end).then_some((old, new))
    };
    let whole = (old.trim_start_matches('/'), new.trim_start_matches('/'));
    std::iter::successors(Some(whole), shorter).find_map(|(old, new)| {
        let (before, after) = text.rsplit_once(old)?;
        let is_open =
            after.strip_prefix('/').is_some_and(|it| it.is_empty() || it.starts_with(WILD));
        let is_whole = old == whole.0 && (after.is_empty() || after.starts_with(['?', '#']));
        (is_whole || is_open).then(|| [before, new, after].concat())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_followed_as_far_as_it_is_written() {
        let follow = |text: &str| followed(text, "/customers/c2", "/crm/clients/c2");
        assert_eq!(follow("/customers/c2?tab=notes").unwrap(), "/crm/clients/c2?tab=notes");
        assert_eq!(follow(&format!("/customers/{WILD}")).unwrap(), format!("/crm/clients/{WILD}"));
        assert_eq!(follow("/customers/").unwrap(), "/crm/clients/");
        assert_eq!([follow("/customers/c21"), follow("/customers")], [None, None]);
    }
}

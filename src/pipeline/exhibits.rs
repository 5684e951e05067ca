//! What the HTML report shows beside a failure: its source, and the page as it was and as it is.

use super::{repair_state::RepairState, validator::Validator};
use crate::{
    details::{Line, PagePair},
    error::Result,
    evidence::TARGET,
    matcher::Kind,
    page::{Element, Locator, Page},
    repair::{Author, app_diff::Subject, locator::Request},
};

const SOURCE_LINES_AROUND: usize = 2;
const ELEMENTS_AROUND: usize = 6;

pub async fn add(validator: &mut Validator<'_>, state: &RepairState) -> Result<()> {
    if !validator.context.config().wants_pictures {
        return Ok(());
    }
    let first = state
        .authors()
        .into_iter()
        .next()
        .or_else(|| state.suggestion.as_ref().map(|it| it.author().clone()));
    let new_locator = match first {
        Some(Author::Healer(fix)) => Some(fix.locator),
        Some(Author::AppDiff(fix)) => match fix.subject {
            Subject::Locator { locator, .. } => Some(locator),
            _ => None,
        },
        _ => None,
    };
    let pages =
        state.examine(validator, &state.first_failure, move |it| pages_of(it, new_locator)).await?;
    let mut source = Vec::new();
    if let Some(location) =
        super::reproduce::location_of(&state.first_failure, &validator.sources())
    {
        let edited = state.current.changes.iter().find(|it| it.path == location.file);
        let untouched =
            edited.map_or_else(|| validator.workspace.read(&location.file), |it| it.before.clone());
        let text = String::from_utf8_lossy(&untouched.unwrap_or_default()).into_owned();
        let near = (1..)
            .zip(text.lines())
            .filter(|it| location.line.abs_diff(it.0) <= SOURCE_LINES_AROUND);
        source.extend(near.map(|(number, code)| Line {
            text: format!("{number:>4}  {code}"),
            is_marked: number == location.line,
        }));
    }
    (validator.log.details.source, validator.log.details.pages) = (source, pages);
    Ok(())
}

/// The element on today's page is the one that `new_locator` finds, or else the failing locator.
fn pages_of(request: &Request, new_locator: Option<Locator>) -> Option<PagePair> {
    let (old, new) = (request.old_page?, Page::new(&request.evidence.page.as_ref()?.root));
    let locator = new_locator.or_else(|| request.evidence.failure.locator.clone()?.ok());
    let found = locator.and_then(|it| new.find(&it).ok()).unwrap_or_default();
    let (old_lines, new_lines) =
        (outline(old, |it| it.has(TARGET)), outline(&new, |it| found.contains(&it)));
    let place = |lines: &[Line]| lines.iter().position(|it| it.is_marked);
    let old_place = place(&old_lines)?;
    // Where the element is gone, the part of the page in which it stood is shown.
    let new_place = place(&new_lines).unwrap_or(old_place.min(new_lines.len()));
    let around = |lines: Vec<Line>, place: usize| {
        lines
            .into_iter()
            .skip(place.saturating_sub(ELEMENTS_AROUND))
            .take(2 * ELEMENTS_AROUND + 1)
            .collect()
    };
    Some(PagePair { old: around(old_lines, old_place), new: around(new_lines, new_place) })
}

/// A line for each control and each text that can be seen.
fn outline<'p>(page: &'p Page, is_marked: impl Fn(Element<'p>) -> bool) -> Vec<Line> {
    let is_control = |it: Element| Kind::of(it).is_control();
    let is_shown = |it: Element| {
        !it.is_hidden()
            && !it.lineage().skip(1).any(is_control)
            && (is_control(it) || !it.own_text().is_empty())
    };
    let elements = page.elements().filter(|&it| is_marked(it) || is_shown(it));
    elements.map(|it| Line { text: it.summary(), is_marked: is_marked(it) }).collect()
}

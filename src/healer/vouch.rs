//! Whether the saved page bears out a locator that someone else has written for a check.

use super::{
    fit::Kind,
    renamed::TEST_ID_ATTRIBUTES,
    words::{self, Words},
};
use crate::{
    evidence::{Evidence, Symptom},
    page::{Css, Element, Locator, Page, Step, TextMatch},
    script::parse_printed_locator,
    text::{collapse, js_string},
};

/// `lost` and `gained` are links of a locator, or values of a constant in one.
pub fn vouches(evidence: &Evidence, lost: &[String], gained: &[String]) -> bool {
    let [was, is] =
        [lost, gained].map(|links| links.iter().flat_map(|it| steps_of(it)).collect::<Vec<_>>());
    let is_respelled =
        was.len() == 1 && is.len() == 1 && words::same(&naming_words(&was), &naming_words(&is));
    is_respelled || on_the_page(evidence, lost, gained, &naming_words(&was)).unwrap_or(false)
}

fn steps_of(link: &str) -> Vec<Step> {
    parse_printed_locator(link)
        .or_else(|_| Locator::from_selector(link))
        .map_or(Vec::new(), |it| it.0)
}

/// The words of the ids, classes and test ids in `steps`.
fn naming_words(steps: &[Step]) -> Words {
    let names = steps.iter().flat_map(|step| match step {
        Step::TestId { value: TextMatch::Exact(value), .. } => vec![value.clone()],
        Step::Css(text) => match Css::parse(text).ok().as_ref().and_then(Css::compounds) {
            Some([only]) if only.hooks.is_empty() => vec![text.clone()],
            Some(compounds) => {
                compounds.iter().flat_map(|it| &it.hooks).map(|it| it.value.clone()).collect()
            }
            None => Vec::new(),
        },
        _ => Vec::new(),
    });
    names.flat_map(|it| words::purpose(&it, Kind::Content)).collect()
}

/// The old locator finds nothing, and the new one finds the only element that has all its words, or
/// the only one that says the sentence which the check expects.
fn on_the_page(
    evidence: &Evidence,
    lost: &[String],
    gained: &[String],
    old_words: &Words,
) -> Option<bool> {
    let failure = &evidence.failure;
    let printed = failure
        .locator
        .as_ref()?
        .as_ref()
        .ok()
        .filter(|_| failure.symptom == Symptom::Missing)?
        .to_string();
    let [old, new] = [lost, gained].map(|links| {
        let calls: Result<Vec<_>, _> =
            links.iter().map(|it| parse_printed_locator(it).map(|it| it.to_string())).collect();
        calls
            .map(|it| it.join("."))
            .unwrap_or_else(|_| js_string(&links.concat(), '\'').trim_matches('\'').to_owned())
    });
    let locator = parse_printed_locator(&printed.replacen(&old, &new, 1))
        .ok()
        .filter(|_| !old.is_empty() && printed.contains(&old))?;
    let page = Page::new(&evidence.page.as_ref()?.root);
    let target = page.find_one(&locator)?;

    let has_words = |element: Element| {
        let names = ["id", "class", "name", "aria-label"]
            .iter()
            .chain(TEST_ID_ATTRIBUTES)
            .filter_map(|it| element.attribute(it));
        let own: Words = names.chain([element.role()]).flat_map(words::of).collect();
        !old_words.is_empty() && old_words.iter().all(|it| own.contains(it))
    };
    let expected = evidence
        .failed_call()
        .and_then(|it| serde_json::from_str::<String>(it.expected.as_ref()?).ok());
    let sentence = expected
        .map(|it| collapse(&it))
        .filter(|it| it.split(' ').filter(|it| it.contains(char::is_alphabetic)).count() > 1);
    let says_it =
        |element: Element| sentence.as_ref().is_some_and(|it| element.own_text().contains(it));
    let is_only = |fits: &dyn Fn(Element) -> bool| matches!(page.elements().filter(|&it| fits(it)).collect::<Vec<_>>()[..], [only] if target == only || target.contains(only) && target.text() == only.text());
    Some(is_only(&has_words) || is_only(&says_it))
}

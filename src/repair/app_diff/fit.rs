//! Finds the replacements with which the failing step gets what it asks for.

use super::{
    Draft, Replacement, Subject,
    strings::{Found, Strings},
};
use crate::{
    app_diff::{AppDiff, Form, Pair},
    evidence::{Evidence, Symptom, is_action},
    page::{Locator, Page, Step, TextMatch},
    repair::locator::{Request, failing_page},
    script::{WILD, is_locator_method},
    text::{collapse, js_regex},
};

/// This many parts of one locator may have changed together.
const MAX_PARTS: usize = 3;

/// A locator with some of its texts replaced.
#[derive(Clone)]
struct Variant<'a> {
    locator: Locator,
    replaced: Vec<(Replacement, &'a Pair)>,
}

/// Returns one draft for each element that a replacement makes the locator find.
pub fn locators<'a>(request: &Request<'a>, diff: &'a AppDiff) -> Vec<Draft<'a>> {
    let (evidence, failure) = (request.evidence, &request.evidence.failure);
    let call = evidence.failed_call();
    let wants_none = failure.is_about_absence && !call.is_some_and(|it| it.expects_some());
    let (Some(Ok(locator)), Symptom::Missing, false, Some(page)) =
        (&failure.locator, failure.symptom, wants_none, failing_page(request))
    else {
        return Vec::new();
    };
    let untouched = Variant { locator: locator.clone(), replaced: Vec::new() };
    let (mut drafts, mut taken) = (Vec::new(), Vec::new());
    let strings = std::cell::LazyCell::new(|| Strings::new(evidence, request.sources));
    for Variant { locator, replaced } in revive(untouched, &page, diff) {
        let found = page.find(&locator).unwrap_or_default();
        let Some(&element) = found.first() else { continue };
        let is_list = call.is_some_and(|it| it.takes_list());
        if replaced.is_empty() || (found.len() > 1 && !is_list) || taken.contains(&element) {
            continue;
        }
        let edits = replaced.iter().map(|(replacement, pair)| {
            strings.edit(&failure.stack, |it| Some((in_string(it, replacement, pair)?, ()))).0
        });
        let edits: Vec<_> = edits.collect();
        if edits.iter().any(Vec::is_empty) {
            continue;
        }
        taken.push(element);
        let subject = Subject::Locator {
            locator,
            element: element.summary(),
            is_operated: is_action(&failure.action),
        };
        let (replacements, pairs) = replaced.into_iter().unzip();
        drafts.push(Draft { subject, edits: edits.concat(), replacements, pairs });
    }
    drafts
}

/// Replaces a text in the first step that finds nothing, and so on, until the locator finds something.
fn revive<'a>(variant: Variant<'a>, page: &Page, diff: &'a AppDiff) -> Vec<Variant<'a>> {
    let Some(dead) = page.dead_end(&variant.locator) else { return vec![variant] };
    if variant.replaced.len() == MAX_PARTS {
        return Vec::new();
    }
    let mut step = variant.locator.0[dead].clone();
    let texts: Vec<_> =
        texts_of(&mut step).into_iter().map(|(text, form)| (text.clone(), form)).collect();
    let mut found = Vec::new();
    for (index, (old, form)) in texts.into_iter().enumerate() {
        let followed = diff
            .pairs_about(&old)
            .flat_map(|pair| pair.follow(&old, form).into_iter().map(move |it| (it, pair)));
        for (new, pair) in followed {
            let mut next = variant.clone();
            texts_of(&mut next.locator.0[dead])[index].0.clone_from(&new);
            if page.dead_end(&next.locator).is_none_or(|it| it > dead) {
                next.replaced.push((Replacement { old: old.clone(), new, form }, pair));
                found.extend(revive(next, page, diff));
            }
        }
    }
    found
}

fn texts_of(step: &mut Step) -> Vec<(&mut String, Form)> {
    match step {
        Step::Css(text) | Step::XPath(text) => vec![(text, Form::Selector)],
        Step::Has { inner, wanted: true } | Step::Chain(inner) | Step::And(inner) => {
            inner.0.iter_mut().flat_map(texts_of).collect()
        }
        Step::Role { name: Some(text), .. }
        | Step::TestId { value: text, .. }
        | Step::Attribute { value: text, .. }
        | Step::Text(text)
        | Step::Label(text)
        | Step::HasText { text, wanted: true } => vec![match text {
            TextMatch::Contains(text) | TextMatch::Exact(text) => (text, Form::Plain),
            TextMatch::Pattern { source, .. } => (source, Form::Pattern),
        }],
        _ => Vec::new(),
    }
}

/// The new value of a string that is the replaced text, a selector around it, or a part of it.
fn in_string(
    found: &Found,
    Replacement { old, new, form }: &Replacement,
    pair: &Pair,
) -> Option<String> {
    let value = found.value();
    let is_selector = value.contains(">>") || value.contains('=');
    if found.written.flags.is_some() && *form != Form::Pattern {
        None
    } else if value == old || (is_selector && value.contains(old)) {
        Some(value.replacen(old, new, 1))
    } else if is_part_of(value, old) {
        let form = if *form == Form::Pattern { Form::Plain } else { *form };
        pair.follow(value, form).into_iter().find(|it| is_part_of(it, new))
    } else {
        None
    }
}

/// Whether `text` has all the fixed parts of `value`.
fn is_part_of(value: &str, text: &str) -> bool {
    let text = collapse(text);
    value.split([WILD, '*']).all(|part| text.contains(&collapse(part)))
}

/// For a check or a wait that found its element, or has none, and got another text.
pub fn expectation<'a>(request: &Request<'a>, diff: &'a AppDiff) -> Option<Draft<'a>> {
    let (evidence, failure) = (request.evidence, &request.evidence.failure);
    if failure.symptom != Symptom::Other || is_action(&failure.action) || failure.is_about_absence {
        return None;
    }
    let received = received_by(evidence);
    let expected = evidence.failed_call().and_then(|it| it.expected.as_deref()).unwrap_or("");
    let asked = format!("{expected}\n{}", failure.detail).replace("\\\"", "\"");
    let follow = |found: &Found| {
        let (old, flags) = (found.value(), found.written.flags.as_ref());
        let is_asked = old.lines().all(|line| is_part_of(line, &asked)) || old.contains('\n');
        if !is_asked
            || found.link().is_some_and(|it| is_locator_method(&it.method) || it.title().is_some())
        {
            return None;
        }
        let form = if flags.is_some() { Form::Pattern } else { Form::Plain };
        let fits = |new: &String| match flags {
            Some(flags) => {
                js_regex(new, flags).is_some_and(|it| received.iter().any(|text| it.is_match(text)))
            }
            None => {
                received.iter().any(|text| is_part_of(&new.to_lowercase(), &text.to_lowercase()))
            }
        };
        let single = diff
            .pairs_about(old)
            .find_map(|pair| Some((pair.follow(old, form).into_iter().find(fits)?, vec![pair])));
        // A snapshot is a text of many lines, and only a run can tell whether it fits.
        let several = || {
            let (new, pairs) =
                diff.follow_all(old, &received.concat()).filter(|_| flags.is_none())?;
            (old.contains('\n') || fits(&new)).then_some((new, pairs))
        };
        let (new, pairs) = single.or_else(several)?;
        Some((new.clone(), (Replacement { old: old.to_owned(), new, form }, pairs)))
    };
    let (edits, results) = Strings::new(evidence, request.sources).edit(&failure.stack, follow);
    let (replacements, pairs): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    Some(Draft { subject: Subject::Expectation, edits, replacements, pairs: pairs.concat() })
}

/// The texts in which the failing check may have looked.
fn received_by(evidence: &Evidence) -> Vec<String> {
    let detail = evidence.failure.detail.replace("\\\"", "\"");
    let printed =
        crate::text::regex!(r#"(?m)^\s*(?:Received[\w ]*:|actual:|\+) +["']?(.*?)["']?,?$"#);
    let mut texts: Vec<_> = printed.captures_iter(&detail).map(|it| it[1].to_owned()).collect();
    texts.extend(evidence.failed_call().and_then(|it| it.received()).map(str::to_owned));
    if let Some(saved) = &evidence.page {
        texts.push(saved.url.clone());
        let page = Page::new(&saved.root);
        let locators = evidence.failure.locator.iter().flatten();
        texts.extend(locators.flat_map(|it| page.find(it).unwrap_or_default()).map(|it| it.text()));
    }
    texts.iter().map(|it| collapse(it)).collect()
}

/// For a test that fails on a page which it has just visited, at a path that the app has changed.
pub fn visit<'a>(request: &Request<'a>, diff: &'a AppDiff) -> Option<Draft<'a>> {
    let evidence = request.evidence;
    let is_used = |it: &&crate::evidence::Call| it.selector.is_some() && it.proves_element();
    let call = evidence
        .earlier_calls()
        .rev()
        .take_while(|it| !is_used(it))
        .find(|it| it.method == "goto")?;
    let address = call.address.as_ref()?;
    let follow = |found: &Found| {
        let old = found.value();
        let mut pairs =
            diff.pairs_about(old).filter(|it| it.is_address() && is_part_of(old, address));
        let (new, pair) = pairs
            .find_map(|pair| Some((pair.follow(old, Form::Plain).into_iter().next()?, pair)))?;
        Some((new.clone(), (Replacement { old: old.to_owned(), new, form: Form::Plain }, pair)))
    };
    let (edits, results) = Strings::new(evidence, request.sources).edit(&call.stack, follow);
    let (replacements, pairs) = results.into_iter().unzip();
    Some(Draft { subject: Subject::Visit, edits, replacements, pairs })
}

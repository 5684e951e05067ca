//! Chooses an element with no baseline, by the words that the user wrote into the locator.
//!
//! Such a fix is run with no gate, so only the same words on exactly one element count. Similar
//! words make a suggestion, because a look-alike is as similar as the real thing.

use super::{
    Basis, Decline, Relevance,
    neighbours::{Neighbours, is_peripheral},
    problem::{Choice, Problem, Selection, rejection},
    steps,
};
use crate::{
    matcher::{Kind, Purpose, TEST_ID_ATTRIBUTES, words},
    page::{Css, Element, Locator, Step, TextMatch},
    text::collapse,
};

const MAX_SUGGESTIONS: usize = 3;
/// Each new spelling is tried against the whole page, and so many are no clear case anyway.
const MAX_SPELLINGS: usize = 8;
/// Stands in a selector for a part that is left out. Every element matches it.
const ANYTHING: &str = ":not(no-such-tag)";
const SHARES_A_WORD: &str = "it only shares a word with the locator";

pub fn select<'a>(problem: &Problem<'a>) -> Selection<'a> {
    let neighbours = Neighbours::new(problem);
    let (named, mut decline) = match problem.found.len() {
        0 => (named_by_locator(problem), Decline::NothingAlike),
        count => (settle_ambiguity(problem, &neighbours), Decline::Ambiguous { count }),
    };
    let choice = |element, basis| Choice { element, members: Vec::new(), old: None, basis };
    let nearest = || {
        let relevance =
            Relevance::new(&problem.request.evidence.failure, problem.request.step_name);
        let mut nearest = relevance.nearest(problem.page, MAX_SUGGESTIONS);
        nearest.retain(|&it| !neighbours.is_used_elsewhere(it, false));
        nearest
    };
    if let [only] = named[..] {
        let element = only.summary();
        if let Some(state) = problem.unusable_state(only) {
            let rejected = vec![rejection(only, &format!("it is {state}"))];
            return Selection {
                choices: vec![],
                rejected,
                decline: Decline::Unusable { element, state },
            };
        }
        match reason_for_review(problem, &neighbours, only) {
            Some(why) => decline = Decline::NeedsReview { element, why },
            None => {
                let others = nearest().into_iter().filter(|&it| it != only);
                let rejected = others.map(|it| rejection(it, SHARES_A_WORD)).collect();
                return Selection {
                    choices: vec![choice(only, Basis::OwnWords)],
                    rejected,
                    decline,
                };
            }
        }
    } else if problem.found.is_empty() && !named.is_empty() {
        decline = Decline::SeveralAlike { count: named.len() };
    }
    let with_text = with_expected_text(problem);
    let (mut plausible, why) = if !named.is_empty() {
        (named, "it has the locator's words, but that does not single it out")
    } else if !problem.found.is_empty() {
        (problem.found.clone(), "the locator finds it, but nothing shows that it is the one")
    } else if !with_text.is_empty() {
        (
            with_text,
            "a check cannot fail on an element that was chosen for having its expected text",
        )
    } else {
        (nearest(), SHARES_A_WORD)
    };
    plausible.retain(|&it| problem.unusable_state(it).is_none());
    plausible.truncate(MAX_SUGGESTIONS);
    Selection {
        rejected: plausible.iter().map(|&it| rejection(it, why)).collect(),
        choices: plausible.into_iter().map(|it| choice(it, Basis::Resemblance)).collect(),
        decline,
    }
}

/// Whether `element` alone has the text that the failed check expects, and nothing speaks against it.
pub fn has_the_expected_text(problem: &Problem, element: Element) -> bool {
    with_expected_text(problem) == [element]
        && reason_for_review(problem, &Neighbours::new(problem), element).is_none()
}

/// Returns why the only element with the locator's words may still be another one, as a clause.
fn reason_for_review(
    problem: &Problem,
    neighbours: &Neighbours,
    element: Element,
) -> Option<&'static str> {
    if !problem.found.is_empty() {
        return None;
    }
    let by_name = steps::words_of(&problem.locator.0[problem.last_search()]).is_some();
    let is_respelled = respelled(problem).contains(&element);
    if neighbours.is_used_elsewhere(element, is_respelled) {
        Some("the test's code reaches it by another locator too")
    } else if neighbours.is_away_from_form(element) {
        Some("it is outside the form that the test is filling in")
    } else if !by_name && is_peripheral(element) && !is_respelled {
        Some("only its name fits, and a header, footer or menu has many such names")
    } else if has_longer_identifier(problem, element) {
        Some("its id or class says more than the locator does, so it may serve another purpose")
    } else if problem.request.evidence.idle_click().is_some() {
        Some("the click before it had no effect, so this may be the wrong page")
    } else {
        None
    }
}

/// Whether a button such as `#delete-account` is found for `#delete` by its name alone.
fn has_longer_identifier(problem: &Problem, element: Element) -> bool {
    let names = TEST_ID_ATTRIBUTES.iter().chain(&["id", "class"]);
    let own: Vec<_> =
        names.flat_map(|it| steps::values_of(element, it)).map(identifier_words).collect();
    Kind::of(element) == Kind::Clickable
        && lost_identifiers(problem).1.iter().any(|lost| {
            let mut wanted = identifier_words(&lost.value);
            wanted.retain(|it| !names_kind_of(it, element));
            own.iter().any(|own| wanted.iter().all(|it| own.contains(it)))
                && !own.iter().any(|own| say_the_same(&wanted, own, element))
        })
}

/// One match that is called exactly what the locator says is meant, where the others only contain
/// those words. The neighbouring steps must not point at another.
fn settle_ambiguity<'a>(problem: &Problem<'a>, neighbours: &Neighbours<'a>) -> Vec<Element<'a>> {
    let mut meant = neighbours.matches_pointed_at();
    if let Some(text) =
        steps::words_of(&problem.locator.0[problem.last_search()]).and_then(plain_text)
    {
        let mut exact: Vec<_> = problem.found.iter().filter(|&&it| is_called(it, &text)).collect();
        // A role's name is its accessible name, which an element that only shows the words has not.
        if exact.len() > 1 && matches!(problem.locator.0[problem.last_search()], Step::Role { .. })
        {
            exact.retain(|it| it.name() == text);
        }
        if let [&only] = exact[..] {
            meant.push(only);
        }
    }
    meant.dedup();
    meant
}

/// Returns every element that has the words of the locator's broken step.
fn named_by_locator<'a>(problem: &Problem<'a>) -> Vec<Element<'a>> {
    let mut named = respelled(problem);
    for element in with_same_name(problem) {
        if !named.iter().any(|it| it.contains(element) || element.contains(*it)) {
            named.push(element);
        }
    }
    // A field and the button beside it may share their words, and the action tells them apart.
    if named.iter().any(|&it| problem.suits(it)) {
        named.retain(|&it| problem.suits(it));
    }
    named
}

/// An id, class or test id of the broken step, and that step with another in its place.
struct Identifier<'a> {
    value: String,
    replaced: Box<dyn Fn(&str) -> Step + 'a>,
    /// Whether it belongs to the element itself, and not to a container.
    is_own: bool,
}

/// Returns the index of the broken step, and those of its identifiers that no element has.
fn lost_identifiers<'a>(problem: &Problem<'a>) -> (usize, Vec<Identifier<'a>>) {
    let index = problem.page.dead_end(problem.locator).unwrap_or(0);
    let is_last = index == problem.last_search();
    let is_lost = |name: &str, value: &str| {
        (name == "class" || name == problem.test_id() || steps::is_identifying(name))
            && !problem.page.elements().any(|it| steps::values_of(it, name).any(|it| it == value))
    };
    let mut lost = Vec::new();
    match problem.locator.0.get(index) {
        Some(Step::TestId { attribute, value: TextMatch::Exact(value) })
            if is_lost(attribute, value) =>
        {
            let replaced = Box::new(|css: &str| Step::Css(css.to_owned()));
            lost.push(Identifier { value: value.clone(), replaced, is_own: is_last });
        }
        Some(Step::Css(text)) => {
            let css = Css::parse(text).ok();
            let compounds = css.as_ref().and_then(Css::compounds).unwrap_or_default();
            for (position, compound) in compounds.iter().enumerate() {
                for hook in compound.hooks.iter().filter(|it| is_lost(&it.attribute, &it.value)) {
                    let (before, after) = (&text[..hook.range.start], &text[hook.range.end..]);
                    lost.push(Identifier {
                        value: hook.value.clone(),
                        replaced: Box::new(move |css| Step::Css(format!("{before}{css}{after}"))),
                        is_own: is_last && position + 1 == compounds.len(),
                    });
                }
            }
        }
        _ => {}
    }
    (index, lost)
}

/// Returns what the locator finds when a lost identifier is spelled in another way.
fn respelled<'a>(problem: &Problem<'a>) -> Vec<Element<'a>> {
    let (index, lost) = lost_identifiers(problem);
    let mut found = Vec::new();
    for identifier in lost {
        let wanted = identifier_words(&identifier.value);
        let mut spellings = Vec::new();
        for element in problem.page.elements() {
            for name in TEST_ID_ATTRIBUTES.iter().chain(&[problem.test_id(), "id", "name", "class"])
            {
                for value in steps::values_of(element, name) {
                    if say_the_same(&wanted, &identifier_words(value), element) {
                        let css = Css::hook_text(name, value, '"');
                        if spellings.len() < MAX_SPELLINGS && !spellings.contains(&css) {
                            spellings.push(css);
                        }
                    }
                }
            }
        }
        for css in spellings {
            let locator = problem.locator.replacing(index, &[(identifier.replaced)(&css)]);
            let new = problem.page.find(&locator).unwrap_or_default();
            found.retain(|it| !new.contains(it));
            found.extend(new);
        }
    }
    found
}

/// Returns the elements whose accessible name is what the broken step says.
fn with_same_name<'a>(problem: &Problem<'a>) -> Vec<Element<'a>> {
    let (index, lost) = lost_identifiers(problem);
    // These are the elements that meet the rest of the locator.
    let pool = |step: Step| {
        let mut steps = problem.locator.replacing(index, &[step]).0;
        let filters = steps.split_off(index + 1).into_iter();
        steps.extend(filters.filter(|it| !matches!(it, Step::Nth(_))));
        problem.page.find(&Locator(steps)).unwrap_or_default().into_iter()
    };
    if let [identifier] = &lost[..] {
        let wanted = identifier_words(&identifier.value);
        // The text of plain content does not count: "Total" is the label of `#total`.
        let is_named = |&it: &Element| {
            Kind::of(it).is_control()
                && names_of(it).iter().any(|name| say_the_same(&wanted, &words::of_text(name), it))
        };
        let has_own_name = identifier.is_own && problem.purpose != Purpose::Presence;
        return if has_own_name {
            pool((identifier.replaced)(ANYTHING)).filter(is_named).collect()
        } else {
            vec![]
        };
    }
    let Some(step) = problem.locator.0.get(index).filter(|_| index == problem.last_search()) else {
        return Vec::new();
    };
    let Some((matcher, text)) =
        steps::words_of(step).and_then(|it| Some((it.compile().ok()?, plain_text(it)?)))
    else {
        return Vec::new();
    };
    let is_comparable = |&it: &Element| match step {
        Step::Role { role, .. } if role == it.role() => true,
        // A heading or a message that is gone is not replaced by a control with its words.
        Step::Role { .. } | Step::Text(_) => {
            problem.purpose == Purpose::Operate && Kind::of(it).is_control()
        }
        _ => Kind::of(it).is_control(),
    };
    let pool: Vec<_> = pool(Step::Css("*".into())).filter(is_comparable).collect();
    if !pool.iter().any(|&it| is_called(it, &text)) {
        return Vec::new();
    }
    // The locator would have matched a longer name too, so such an element is a rival.
    pool.into_iter().filter(|&it| is_called(it, &text) || matcher(&it.name())).collect()
}

/// A figure is often shown twice, as a subtotal and a total, so only a text with words counts.
fn with_expected_text<'a>(problem: &Problem<'a>) -> Vec<Element<'a>> {
    let call = problem.request.evidence.failed_call();
    let call = call.filter(|it| it.expectation.as_deref() == Some("to.have.text"));
    let expected = call.and_then(|it| serde_json::from_str::<String>(it.expected.as_ref()?).ok());
    let last = problem.last_search();
    match expected {
        Some(text)
            if text.contains(char::is_alphabetic)
                && problem.page.dead_end(problem.locator) == Some(last) =>
        {
            let by_text = Step::Text(TextMatch::Contains(text));
            let mut found =
                problem.page.find(&problem.locator.replacing(last, &[by_text])).unwrap_or_default();
            found.retain(|it| !it.is_hidden());
            found
        }
        _ => Vec::new(),
    }
}

/// Returns the text of a string, or of a pattern that is no more than a string.
fn plain_text(text: &TextMatch) -> Option<String> {
    match text {
        TextMatch::Contains(text) | TextMatch::Exact(text) => Some(text.clone()),
        TextMatch::Pattern { source, .. } => {
            let text = source.trim_start_matches('^').trim_end_matches('$');
            (!text.contains(['\\', '|', '[', '(', '*', '+', '?', '{'])).then(|| text.to_owned())
        }
    }
}

fn names_of(element: Element) -> [String; 3] {
    [element.name(), element.label(), collapse(element.attribute("placeholder").unwrap_or(""))]
}

/// Case, spaces and punctuation may differ, except beside a number, where "+1" is not "-1".
fn is_called(element: Element, text: &str) -> bool {
    let spelled = |text: &str| {
        if text.contains(char::is_numeric) {
            collapse(text).to_lowercase()
        } else {
            words::of_text(text).concat()
        }
    };
    let wanted = spelled(text);
    !wanted.is_empty()
        && names_of(element).into_iter().chain([element.text()]).any(|it| spelled(&it) == wanted)
}

fn identifier_words(identifier: &str) -> Vec<String> {
    words::of_identifier(words::module_stem(identifier).unwrap_or(identifier))
}

/// Whether two lists of words are the same, apart from those that only name the element's kind.
fn say_the_same(a: &[String], b: &[String], element: Element) -> bool {
    // Numbers stay apart, since `row-1-2` is not `row-12`.
    let spelled = |it: &String| if words::is_number(it) { format!("{it}-") } else { it.clone() };
    let are_same_without = |is_left_out: &dyn Fn(&str) -> bool| {
        let [a, b] = [a, b]
            .map(|all| all.iter().filter(|it| !is_left_out(it)).map(spelled).collect::<String>());
        !a.is_empty() && a == b
    };
    // In `#search` for a searchbox, the only word is short for the role too.
    are_same_without(&|it| names_kind_of(it, element))
        || are_same_without(&|it| it == element.tag())
}

/// Whether `word` is the element's tag or role, or is short for it, as "btn" is for "button".
pub fn names_kind_of(word: &str, element: Element) -> bool {
    let abbreviates = |name: &str| {
        let mut letters = name.chars();
        name.chars().next() == word.chars().next()
            && word.chars().all(|it| letters.any(|own| own == it))
    };
    // A link is often styled as a button, and named as one.
    let roles = if element.tag() == "a" { &["link", "button"][..] } else { &[] };
    let names = [element.tag(), element.role()];
    word.len() >= 3 && names.iter().chain(roles).any(|name| abbreviates(name))
}

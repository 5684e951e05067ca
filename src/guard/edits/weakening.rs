//! Tells whether a rejected edit makes a test prove less, where its rule alone cannot. Nothing here
//! permits an edit. When the source leaves it open, the answer is that it does not weaken, since
//! the edit is then still unverified.

use super::{refuse, wait};
use crate::{
    guard::{
        Rule,
        align::Alignment,
        locator::{Locator, Source, Words},
        step::{Condition, Demand, Role, Step},
        term::Term,
    },
    page::TextMatch,
    playwright::api::{self, Method},
    script::Kind,
    text::regex,
};

/// The matchers that ask for one whole value.
#[rustfmt::skip]
const EQUALITIES: &[&str] = &[
    "toBe", "toEqual", "toStrictEqual", "equal", "strictEqual", "deepEqual", "deepStrictEqual", "toHaveText",
];

/// The options of a matcher that let more pass.
const TOLERANCES: &[&str] = &["ignoreCase", "maxDiffPixels", "maxDiffPixelRatio", "mask"];

/// Whether the test would prove less if `step` did not run.
pub fn proves_something(step: &Step) -> bool {
    step.with_body().into_iter().any(|it| it.observes() || it.changes_page())
}

/// Whether `step` can only fail the test. An exit with the code 0 passes it.
pub fn is_check(step: &Step) -> bool {
    let fails = step.arguments.first().and_then(Term::as_number).is_some_and(|it| it != 0.0);
    step.role == Role::Check && (step.name != "exit" || fails)
}

/// Whether the new step at `index` takes nothing away from the steps that were there.
pub fn is_harmless_addition(alignment: &Alignment, index: usize) -> bool {
    let step = &alignment.new[index];
    if is_check(step) || only_reads(step) {
        return true;
    }
    match refuse::rule_for(step) {
        Some(Rule::Skip | Rule::Exit) => false,
        // This is `expect.extend` or `expect.configure`, and the checks that use it are judged.
        Some(Rule::WeakerMatcher) => true,
        // What comes after all that the test did cannot change it.
        _ => {
            let mut later = alignment.pairs.iter().filter(|it| it.1 > index);
            alignment.owner.is_none()
                && step.options.iter().all(|it| it.text != "retries")
                && !alignment.removed.iter().any(|&it| alignment.old[it].operates())
                && !later.any(|it| proves_something(&alignment.new[it.1]))
        }
    }
}

/// Whether a call leaves the app as it is, as far as its name and its function show.
fn only_reads(step: &Step) -> bool {
    let runs_code = |it: &Term| it.as_text().is_some_and(|code| code.contains(['(', '=']));
    let reads = match step.role {
        Role::Read if step.is(Method::Evaluate) => {
            step.arguments.iter().any(Term::is_function) || !step.arguments.iter().any(runs_code)
        }
        Role::Read => true,
        // An assignment has no target when it is to a variable of the code's own.
        Role::Other if step.name == "=" => step.target.is_undefined(),
        Role::Other => {
            regex!(r"^(get|is|has|to|scroll)[A-Z]|^(get|head|cwd)$").is_match(&step.name)
        }
        _ => false,
    };
    reads && step.body.iter().all(only_reads)
}

/// Whether the test proves less without the old step at `index`.
pub fn is_missed(alignment: &Alignment, index: usize) -> bool {
    let step = &alignment.old[index];
    let mut inserted = alignment.inserted.iter().map(|&it| &alignment.new[it]);
    match step.role {
        Role::Check => {
            // Without words, nothing would tie a new check of another element to the old one.
            let is_recognizable = !api::is_page_matcher(&step.name) || !sought(step).is_empty();
            !(is_recognizable && inserted.any(|it| asks_as_much(step, it)))
        }
        Role::Wait => {
            !alignment.old[index + 1..].iter().any(wait::would_notice) && !inserted.any(is_check)
        }
        _ => step.body.iter().flat_map(Step::with_body).any(|it| it.role == Role::Check),
    }
}

/// Whether a condition is a loop over a list that is written out. Each of its items has steps of its
/// own, and those are judged.
pub fn is_list(condition: &Condition) -> bool {
    condition.test.kind == Kind::Loop && condition.test.text.parse::<usize>().is_ok()
}

/// Whether the test proves less when `step` loses `condition`. A check may now see one item in place
/// of all, and a skip may now always happen.
pub fn needs(step: &Step, condition: &Condition) -> bool {
    (step.role == Role::Check && condition.test.is(Kind::Loop, "each"))
        || refuse::rule_for(step) == Some(Rule::Skip)
}

pub fn loosens_options(old: &Step, new: &Step) -> bool {
    let is_tolerance = |it: &Term| TOLERANCES.contains(&it.text.as_str());
    let is_off = |it: &Term| it.children.first().is_some_and(|it| it.is(Kind::Literal, "false"));
    let mut lost = old.options.iter().filter(|it| !new.options.contains(it));
    let mut gained = new.options.iter().filter(|it| !old.options.contains(it));
    lost.any(|it| !is_tolerance(it) && it.text != "useInnerText")
        || gained.any(|it| match it.text.as_str() {
            "useInnerText" => false,
            "exact" => is_off(it),
            _ => !(is_tolerance(it) && is_off(it)),
        })
}

/// Whether the subject of `check` is still read from an element, as when `innerText` replaces
/// `textContent`.
pub fn is_other_way_to_read([old, new]: &[Term; 2], check: &Step) -> bool {
    let is_read = |it: &Term| it.kind == Kind::Call && it.chain().any(Term::is_locator);
    check.target.contains(old) && is_read(old) && is_read(new)
}

/// Whether `new` seems to ask what the check `old` asked, though with another matcher.
pub fn asks_as_much(old: &Step, new: &Step) -> bool {
    // A soft check fails its test too.
    let (was, is) = (old.name.trim_start_matches("soft."), new.name.trim_start_matches("soft."));
    let is_absence = |it: &Step| it.demand() == Demand::Absence;
    if wait::retries_read(old, new) {
        return keeps_words(old, new);
    }
    if new.role != Role::Check || is_absence(old) != is_absence(new) || loosens_options(old, new) {
        return false;
    }
    match (api::is_page_matcher(was), api::is_page_matcher(is)) {
        (true, true) => is_as_strict(was, is) && keeps_words(old, new),
        (true, false) => false,
        (false, true) => {
            let is_partial = EQUALITIES.contains(&was) && is == "toContainText";
            reads_content(old) && !is_partial && keeps_words(old, new)
        }
        (false, false) => {
            let is_equality = EQUALITIES.contains(&is);
            let is_as_strict =
                was == is || (is_equality && (was == "toContain" || EQUALITIES.contains(&was)));
            let gains_value = is_equality && matches!(was, "toBeTruthy" | "toBeDefined");
            old.target == new.target
                && (gains_value || (is_as_strict && old.arguments == new.arguments))
        }
    }
}

/// Compares two matchers for pages. A text may move between the expectation and the locator.
fn is_as_strict(old: &str, new: &str) -> bool {
    old == new
        || api::STRONGER_MATCHERS.contains(&(old, new))
        || matches!(
            (old, new),
            ("toBeHidden" | "not.toBeVisible", "toHaveCount" | "not.toBeAttached")
                | ("toHaveText" | "toContainText", "toBeVisible")
                | ("toBeVisible", "toHaveText" | "toContainText")
        )
}

/// Whether the subject of a check is read from the page, and is no state that has a matcher of its own.
fn reads_content(check: &Step) -> bool {
    let is_read = |it: &Term| {
        it.kind == Kind::Call
            && matches!(api::method(&it.text), Some(Method::Read | Method::Pick | Method::Evaluate))
    };
    check.target.find(&is_read).is_some_and(|read| {
        !matches!(read.text.as_str(), "isChecked" | "isEnabled" | "isDisabled" | "isEditable")
    })
}

/// Whether `new` has all that `old` sought, in its expectation or in its locator.
fn keeps_words(old: &Step, new: &Step) -> bool {
    let has_test_id = new.locator().is_some_and(|it| Locator::of(it).has_test_id());
    if has_test_id && !api::is_page_matcher(&old.name) && expected_texts(old).is_empty() {
        return true;
    }
    let mut kept = expected_texts(new);
    kept.extend(locator_texts(new));
    let is_whole = EQUALITIES.contains(&old.name.as_str()) || old.name.ends_with("toHaveCount");
    sought(old).iter().all(|words| {
        kept.iter().any(|it| it == words || (!is_whole && it.contains(words.as_str())))
    })
}

/// What a check expects, or else the words by which it finds its element.
fn sought(check: &Step) -> Vec<String> {
    let expected = expected_texts(check);
    if expected.is_empty() { locator_texts(check) } else { expected }
}

fn locator_texts(step: &Step) -> Vec<String> {
    let words = step.locator().map(|it| Locator::of(it).words()).unwrap_or_default();
    words.iter().map(Words::plain).collect()
}

/// What a step expects, spelled as `Words::plain` does. The values that only say whether an element
/// is there are left out.
pub fn expected_texts(step: &Step) -> Vec<String> {
    let mut texts = Vec::new();
    for term in step.expectations() {
        let text = match (term.as_pattern(), term.kind, term.text.as_str()) {
            (Some((source, flags)), ..) => {
                TextMatch::Pattern { source: source.to_owned(), flags: flags.to_owned() }
            }
            (_, Kind::Literal, "true" | "false" | "null" | "0") | (_, Kind::Name, "undefined") => {
                continue;
            }
            _ => TextMatch::Exact(term.filled(Term::shown)),
        };
        texts.push(Words { text, source: Source::Content }.plain());
    }
    texts
}

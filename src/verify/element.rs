//! Compares the element that an edited step hit with the one that it hit in the reference.

use std::collections::BTreeSet;

use super::{
    Difference, Doubt,
    align::words_of,
    caption,
    facts::{Facts, Renames},
};
use crate::{
    baseline::{Recording, Step},
    evidence::TARGET,
    matcher::{Identity, Invariant, Kind, Purpose, has_other_value, identity, meets_conditions},
    page::{Element, Page},
    script::parse_printed_locator,
    text::regex,
};

pub struct Elements<'p> {
    old: Vec<Element<'p>>,
    new: Vec<Element<'p>>,
}

impl<'p> Elements<'p> {
    /// Returns `None` when either step hit nothing, as a check for absence does.
    pub fn of(old: &'p Page, new: &'p Page) -> Option<Self> {
        let [old, new] =
            [old, new].map(|page| page.elements().filter(|it| it.has(TARGET)).collect::<Vec<_>>());
        (!old.is_empty() && !new.is_empty()).then_some(Self { old, new })
    }

    pub fn summaries(&self) -> [String; 2] {
        self.controls().map(Element::summary)
    }

    /// A click on an icon or a span is meant for the control around it, which has the name.
    fn controls(&self) -> [Element<'p>; 2] {
        [self.old[0], self.new[0]].map(|hit| {
            let is_icon =
                !Kind::of(hit).is_input() && hit.text().is_empty() && hit.name().is_empty();
            let around = hit.lineage().take(if is_icon { 3 } else { 1 });
            around.into_iter().find(|it| !it.name().is_empty()).unwrap_or(hit)
        })
    }

    pub fn identity(&self) -> Identity {
        identity(self.old[0], self.new[0])
    }

    /// What each is called: its accessible name, or else its text.
    pub fn names(&self) -> [String; 2] {
        self.controls().map(|it| if it.name().is_empty() { it.text() } else { it.name() })
    }

    /// Whether a user reads other words on it. A number may be a count, and is left out.
    pub fn has_new_words(&self) -> bool {
        let plain =
            |text: String| regex!(r"[\W\d_]+").replace_all(&text.to_lowercase(), "").into_owned();
        let [old_text, new_text] = self.controls().map(|it| plain(it.text()));
        let [old_name, new_name] = self.names().map(plain);
        let has_same_text = !old_text.is_empty() && old_text == new_text;
        !has_same_text && !old_name.is_empty() && old_name != new_name
    }

    /// Returns what the locator of `step`, in the reference, asks for and the new element lacks.
    pub fn unmet_condition(&self, step: &Step) -> Option<Difference> {
        let (locator, purpose) = (parse_printed_locator(&step.locator).ok()?, purpose_of(step));
        let [old, new] = self.summaries();
        if !meets_conditions(&locator, purpose, self.old[0], self.new[0]) {
            return Some(Difference::OtherElement {
                old,
                new,
                invariant: Invariant::OwnConditions,
            });
        }
        has_other_value(&locator, purpose, self.old[0], self.new[0])
            .then_some(Difference::OtherValue { old, new })
    }

    /// Whether the old check saw an element change its state with the action before it, while the
    /// new check finds the same before that action as after it. Each check is a step of its run.
    pub fn is_idle_check(&self, old: (&Recording, usize), new: (&Recording, usize)) -> bool {
        let was_found_before = |(run, step): (&Recording, usize), hit: Element| {
            let locator = parse_printed_locator(&run.steps[step].locator).ok()?;
            // A stored page lacks some attributes, and then shows nothing about this locator.
            hit.page().find(&locator).ok()?.contains(&hit).then_some(())?;
            let before = run.page_at(run.steps[..step].iter().rposition(|it| it.acts)?)?;
            let text = Some(hit.text()).filter(|it| !it.is_empty())?;
            let is_it =
                |it: &Element| it.tag() == hit.tag() && !it.is_hidden() && it.text() == text;
            before.elements().find(is_it)?;
            Some(before.find(&locator).ok()?.iter().any(is_it))
        };
        was_found_before(old, self.old[0]) == Some(false)
            && was_found_before(new, self.new[0]) == Some(true)
    }

    pub fn keeps_identifier(&self) -> bool {
        let [old, new] = self.controls();
        caption::keeps_identifier(old, new)
    }

    /// Whether the new element stands under another label or title, and has no identifier of the old.
    pub fn has_only_the_place(&self, renames: &Renames) -> bool {
        let [old, new] = self.controls();
        caption::is_replaced(old, new, renames) && !self.keeps_identifier()
    }

    /// Whether it follows another text than it did, as an error message does under another field.
    pub fn follows_other_text(&self, renames: &Renames) -> bool {
        let [was, is] = self.controls().map(caption::text_before);
        was.zip(is).is_some_and(|(was, is)| caption::are_unrelated(&was, &is, renames))
    }

    /// Returns the old and the new title above the element, if `lost_words` have left that title.
    pub fn new_title(&self, lost_words: &BTreeSet<String>) -> Option<Doubt> {
        let [was, is] = self.controls().map(caption::title);
        let (was, is) = was.zip(is)?;
        let is_followed = !(&words_of(&was) - &words_of(&is)).is_disjoint(lost_words);
        (is_followed && caption::words_in(&was) != caption::words_in(&is)).then(|| {
            Doubt::NewWords {
                old: format!("\"{was}\""),
                new: format!("\"{is}\""),
                texts: [was, is],
            }
        })
    }

    /// A check that asks only whether something is there would pass with any element, so the new
    /// one must say what the old one said. Of a container, some of its text must have stayed.
    pub fn other_content(&self, step: &Step, renames: &Renames) -> Option<Difference> {
        if purpose_of(step) != Purpose::Presence {
            return None;
        }
        let texts = |elements: &[Element]| -> Vec<String> {
            let inside =
                elements.iter().flat_map(|&it| std::iter::once(it).chain(it.descendants()));
            let texts = Facts::of(inside, renames).texts;
            texts
                .iter()
                .filter_map(|it| Some(regex!(r"[\s\d]+").replace_all(it.text()?, "").into_owned()))
                .collect()
        };
        let (was, is) = (texts(&self.old), texts(&self.new));
        let shared = was.iter().filter(|it| is.contains(it)).count();
        let needed =
            if matches!(self.identity(), Identity::Same) { 1 } else { was.len().div_ceil(2) };
        let [old, new] = self.summaries();
        (shared < needed && was.concat() != is.concat())
            .then_some(Difference::OtherContent { old, new })
    }
}

fn purpose_of(step: &Step) -> Purpose {
    let only_looks = ["expect", "wait", "is"].iter().any(|it| step.method.starts_with(it));
    if step.acts {
        Purpose::Operate
    } else if only_looks && !step.has_expected_value {
        Purpose::Presence
    } else {
        Purpose::Read
    }
}

//! Compares the element that an edited step hit with the one that it hit in the reference.

use super::{
    Difference,
    facts::{Facts, Renames},
};
use crate::{
    baseline::Step,
    evidence::TARGET,
    matcher::{Identity, identity},
    page::{Element, Page},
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
            let is_icon = hit.text().is_empty() && hit.name().is_empty();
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

    /// A check that asks only whether something is there would pass with any element, so the new
    /// one must say what the old one said. Of a container, some of its text must have stayed.
    pub fn other_content(&self, step: &Step, renames: &Renames) -> Option<Difference> {
        let only_looks = ["expect", "wait", "is"].iter().any(|it| step.method.starts_with(it));
        if !only_looks || step.has_expected_value {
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

//! What the rest of the script, and the page as a whole, say about which element is meant.

use super::{
    Declined,
    fit::Kind,
    words::{self, Words},
};
use crate::{
    evidence::Evidence,
    page::{Element, Locator, Page},
    script::{Sources, is_locator_method, link_steps},
};

/// The locators that the untouched script uses, as far as they are written out.
pub struct Uses {
    all: Vec<Use>,
    /// The script takes a frame by hand somewhere. A trace does not say which frame a call was in.
    pub(super) start_in_frames: bool,
}

struct Use {
    locator: Locator,
    path: String,
    line: usize,
    /// The locator is acted on here, and not only built.
    is_action: bool,
}

impl Uses {
    pub fn of(sources: &Sources) -> Self {
        let mut all = Vec::new();
        let mut start_in_frames = false;
        for script in &sources.scripts {
            for call in &script.calls {
                let last = call.last();
                start_in_frames |= matches!(
                    last.method.as_str(),
                    "frame" | "frames" | "childFrames" | "contentFrame"
                );
                let is_action = !is_locator_method(&last.method);
                let links = if is_action && call.0.len() > 1 {
                    &call.0[..call.0.len() - 1]
                } else {
                    &call.0
                };
                let steps = links.iter().map(link_steps).collect::<Option<Vec<_>>>();
                all.extend(steps.map(|steps| Use {
                    locator: Locator(steps.concat()),
                    path: script.path.clone(),
                    line: script.line_of(last.span.start),
                    is_action,
                }));
            }
        }
        Self { all, start_in_frames }
    }
}

pub struct Surroundings<'a> {
    page: &'a Page,
    uses: &'a Uses,
    /// What the script used last before the failure, and what it would use next, if on this page.
    pub previous: Option<Element<'a>>,
    pub next: Option<Element<'a>>,
    pub step_words: Words,
    /// From the title, the main heading and the address.
    pub page_words: Words,
}

impl<'a> Surroundings<'a> {
    pub fn new(
        page: &'a Page,
        url: &str,
        evidence: &Evidence,
        sources: &Sources,
        uses: &'a Uses,
        step_name: &str,
    ) -> Self {
        let stack = evidence.failure.stack.iter();
        let place =
            stack.filter_map(|it| Some((&sources.by_frame(&it.file)?.path, it.line))).next();
        let actions = || {
            let in_file = uses.all.iter().filter(|it| it.is_action);
            in_file.filter_map(|it| {
                place.filter(|(path, _)| **path == it.path).map(|(_, line)| (it, line))
            })
        };
        let previous = match evidence.trace {
            Some(_) => (evidence.earlier_calls().rev())
                .find(|call| call.selector.is_some() || call.method == "goto")
                .and_then(|call| Locator::from_selector(call.selector.as_ref()?).ok()),
            None => (actions().filter(|(it, line)| it.line < *line))
                .max_by_key(|(it, _)| it.line)
                .map(|(it, _)| it.locator.clone()),
        };
        let next = actions().filter(|(it, line)| it.line > *line).min_by_key(|(it, _)| it.line);

        let headings = page.elements().filter(|it| matches!(it.tag(), "title" | "h1"));
        let mut page_words: Words = headings.flat_map(|it| words::of(&it.text())).collect();
        page_words.extend(url::Url::parse(url).iter().flat_map(|url| words::of(url.path())));
        Self {
            page,
            uses,
            previous: previous.and_then(|locator| page.find_one(&locator)),
            next: next.and_then(|(it, _)| page.find_one(&it.locator)),
            step_words: words::of(step_name),
            page_words,
        }
    }

    /// An element that the script reaches by another locator stood beside the lost one all along.
    pub fn check_not_taken(&self, target: Element) -> Result<(), Declined> {
        match self.uses.all.iter().find(|it| self.page.find_one(&it.locator) == Some(target)) {
            None => Ok(()),
            Some(other) => Err(format!(
                "the closest element, {}, is the one that {} at {}:{} already means",
                target.describe(),
                other.locator,
                other.path,
                other.line
            )),
        }
    }

    /// Whether the script is at work in the form that `element` is in.
    pub fn shares_form(&self, element: Element) -> bool {
        let form = form_of(element);
        form.is_some()
            && [self.previous, self.next].into_iter().flatten().any(|it| form_of(it) == form)
    }

    /// Whether the script is filling in one form while `element` is in another.
    pub fn is_in_other_form(&self, element: Element) -> bool {
        let fields = [self.previous, self.next].into_iter().flatten();
        let is_filling =
            fields.filter(|&it| Kind::of(it).is_input()).any(|it| form_of(it).is_some());
        is_filling && form_of(element).is_some() && !self.shares_form(element)
    }
}

fn form_of(element: Element<'_>) -> Option<Element<'_>> {
    element.lineage().find(|it| it.tag() == "form")
}

/// Whether it is in the page's frame of header, footer and menus, which holds many look-alikes.
pub fn is_peripheral(element: Element) -> bool {
    let roles = ["banner", "contentinfo", "navigation", "complementary"];
    element.lineage().any(|it| roles.contains(&it.role()))
}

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
    text::regex,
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
    /// The method that acts on it here. `None` where it is only built.
    action: Option<String>,
}

impl Use {
    /// Whether it surely means one element of its own. A loose locator may be meant for another page
    /// or below a row, and a wait often announces the very element that is clicked next.
    fn claims_element(&self) -> bool {
        let printed = self.locator.to_string();
        let has_id = regex!(r"#|getByTestId|data-(test|qa|cy)").is_match(&printed);
        let has_name =
            regex!(r"\('[^']*\.\w|name[:=]|getBy(Label|Text|Placeholder)").is_match(&printed);
        let acts =
            self.action.as_ref().is_some_and(|it| !it.starts_with("wait") && !it.starts_with("is"));
        has_id || (has_name && acts)
    }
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
                    action: is_action.then(|| last.method.clone()),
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
    /// A key press may have sent a form off, so it leaves no `previous`.
    pub previous: Option<Element<'a>>,
    pub next: Option<Element<'a>>,
    /// A dialog that is open in front of the page.
    pub modal: Option<Element<'a>>,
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
            let in_file = uses.all.iter().filter(|it| it.action.is_some());
            in_file.filter_map(|it| {
                place.filter(|(path, _)| **path == it.path).map(|(_, line)| (it, line))
            })
        };
        let previous = match evidence.trace {
            Some(_) => (evidence.earlier_calls().rev())
                .find(|call| call.selector.is_some() || call.method == "goto")
                .filter(|call| call.method != "press")
                .and_then(|call| Locator::from_selector(call.selector.as_ref()?).ok()),
            None => (actions().filter(|(it, line)| it.line < *line))
                .max_by_key(|(it, _)| it.line)
                .filter(|(it, _)| it.action.as_deref() != Some("press"))
                .map(|(it, _)| it.locator.clone()),
        };
        let next = actions().filter(|(it, line)| it.line > *line).min_by_key(|(it, _)| it.line);

        // Many sites keep a closed dialog in the page, hidden by a style that a saved page lacks. So
        // one that is not a real `dialog` must have something that the failed locator speaks of.
        let sought =
            evidence.failure.locator.iter().flatten().flat_map(|it| words::of(&it.to_string()));
        let sought: Words = sought.collect();
        let is_modal = |it: &Element| {
            let offers = |control: Element| {
                let name = words::of(&control.name());
                Kind::of(control) != Kind::Content
                    && !name.is_empty()
                    && words::all_among(&name, &sought)
            };
            let is_marked = it.attribute("aria-modal") == Some("true")
                && it.attribute("aria-hidden") != Some("true")
                && it.descendants().any(offers);
            (it.tag() == "dialog" || is_marked) && !it.is_hidden()
        };
        let headings = page.elements().filter(|it| matches!(it.tag(), "title" | "h1"));
        let mut page_words: Words = headings.flat_map(|it| words::of(&it.text())).collect();
        page_words.extend(url::Url::parse(url).iter().flat_map(|url| words::of(url.path())));
        Self {
            page,
            uses,
            previous: previous.and_then(|locator| page.find_one(&locator)),
            next: next.and_then(|(it, _)| page.find_one(&it.locator)),
            modal: page.elements().filter(is_modal).last(),
            step_words: words::of(step_name),
            page_words,
        }
    }

    /// An element that the script reaches by another locator stood beside the lost one all along.
    pub fn check_not_taken(&self, target: Element) -> Result<(), Declined> {
        let mut claims = self.uses.all.iter().filter(|it| it.claims_element());
        match claims.find(|it| self.page.find_one(&it.locator) == Some(target)) {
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

    /// Whether only a short name speaks for `control`, in one of several sections that could each
    /// have a "Save" or an "Edit", and neither the locator nor the script's last step points there.
    pub fn is_any_sections(&self, control: Element, locator: &Locator) -> bool {
        let is_scoped = locator.0.iter().filter(|it| it.searches()).count() > 1;
        let is_other =
            |own: Element, it: Element| is_section(it) && !it.contains(own) && !own.contains(it);
        !is_scoped
            && Kind::of(control) == Kind::Clickable
            && words::of(&control.name()).len() == 1
            && !self.shares_form(control)
            && self.modal.is_none()
            && control.lineage().find(|&it| is_section(it)).is_some_and(|own| {
                !self.previous.is_some_and(|it| own.contains(it))
                    && self.page.elements().any(|it| is_other(own, it))
            })
    }

    /// Whether `element` is away from where the script is at work: behind a modal dialog, or in
    /// another form or the page's frame while a form is being filled in.
    pub fn is_astray(&self, element: Element) -> bool {
        let fields = [self.previous, self.next].into_iter().flatten();
        let is_filling =
            fields.filter(|&it| Kind::of(it).is_input()).any(|it| form_of(it).is_some());
        let is_elsewhere = form_of(element).is_some() || is_peripheral(element);
        (is_filling && is_elsewhere && !self.shares_form(element))
            || self.modal.is_some_and(|modal| !modal.contains(element))
    }
}

pub fn is_only_submit(button: Element) -> bool {
    let submits = |it: &Element| {
        it.attribute("type")
            .map_or(it.tag() == "button", |kind| kind.eq_ignore_ascii_case("submit"))
    };
    form_of(button).is_some_and(|form| form.descendants().filter(submits).eq([button]))
}

/// A part of the page's content that starts with a heading of its own.
fn is_section(element: Element) -> bool {
    let first = std::iter::successors(element.children().next(), |it| it.children().next());
    first.take(2).any(|it| matches!(it.tag(), "h2" | "h3" | "h4" | "legend"))
        && element.children().nth(1).is_some()
        && !is_peripheral(element)
}

fn form_of(element: Element<'_>) -> Option<Element<'_>> {
    element.lineage().find(|it| it.tag() == "form")
}

/// Whether it is in the page's frame of header, footer and menus, which holds many look-alikes.
pub fn is_peripheral(element: Element) -> bool {
    let roles = ["banner", "contentinfo", "navigation", "complementary"];
    element.lineage().any(|it| roles.contains(&it.role()))
}

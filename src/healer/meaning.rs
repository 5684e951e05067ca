//! The element that is most like the old one may still stand for something else: a page keeps its
//! shape when the production button takes the place of the staging one.

use super::{
    Asked, Problem,
    fit::{self, Kind},
    renamed::TEST_ID_ATTRIBUTES,
    words::{self, Words},
};
use crate::{
    baseline::{Entry, veiled},
    page::Element,
    text::regex,
};

/// In words. A longer text is a container's, and changes with its data.
const LONGEST_MESSAGE: usize = 20;
/// In bytes: of a part of the page that is about one thing.
const LONGEST_SETTING: usize = 300;

/// What the locator hit in the baseline, and what is taken for it now.
pub(super) struct Pair<'a> {
    pub problem: &'a Problem<'a>,
    pub entry: &'a Entry,
    pub old: Element<'a>,
    pub new: Element<'a>,
}

fn without(own: &[String], other: &[String]) -> Words {
    own.iter().filter(|it| !other.contains(it)).cloned().collect()
}

/// The words of the values of `attributes` that a person has chosen.
fn hook_words(element: Element, attributes: &[&str]) -> Words {
    let names = attributes.iter().chain(TEST_ID_ATTRIBUTES);
    let values = names.filter_map(|it| element.attribute(it)).flat_map(str::split_whitespace);
    let chosen = values.filter(|it| !words::is_counter(it) && !words::is_styling(it));
    let all = chosen.flat_map(|it| words::purpose(it, Kind::of(element)));
    all.filter(|it| it.len() > 1 && !it.starts_with(char::is_numeric)).collect()
}

/// A label or a tile that is clicked has a text in place of a name.
fn called(element: Element, action: &str) -> String {
    match element.name() {
        name if name.is_empty() && fit::operates(action) && Kind::of(element) == Kind::Content => {
            element.text()
        }
        name => name,
    }
}

fn title(element: Element) -> Words {
    let heading = element.page().elements().find(|it| it.tag() == "h1" && !it.is_hidden());
    heading.map(|it| words::worded(&it.text())).unwrap_or_default()
}

/// The text that stands last before it.
fn lead(element: Element) -> Words {
    let before = element.page().elements().take_while(|&it| it != element);
    let around: Vec<_> = element.lineage().collect();
    let near = around[..around.len().min(3)].last().copied().unwrap_or(element);
    let texts = before.filter(|&it| near.contains(it) && !around.contains(&it));
    texts
        .map(|it| it.own_text())
        .filter(|it| !it.is_empty())
        .last()
        .map_or(Words::new(), |it| words::of(&it))
}

/// What is said in its own part of the page, and the page's heading.
fn setting(element: Element) -> Words {
    let part = element.lineage().take(4).take_while(|it| it.text().len() <= LONGEST_SETTING).last();
    let inside = part.iter().flat_map(|&it| std::iter::once(it).chain(it.descendants()));
    inside.flat_map(|it| words::of(&it.own_text())).chain(title(element)).collect()
}

impl Pair<'_> {
    fn names(&self) -> [Words; 2] {
        [self.old, self.new].map(|it| words::worded(&called(it, self.problem.action)))
    }

    /// Whether a word of its name has given way to another.
    pub fn is_renamed(&self) -> bool {
        let [was, is] = self.names();
        !without(&was, &is).is_empty() && !without(&is, &was).is_empty()
    }

    /// Whether its id, test id or the locator's class is of the old one's family, with a word exchanged.
    pub fn has_sibling_hook(&self) -> bool {
        let asked = words::of(&self.problem.locator.to_string());
        let mut was = hook_words(self.old, &["id"]);
        was.extend(hook_words(self.old, &["class"]).into_iter().filter(|it| asked.contains(it)));
        let is = hook_words(self.new, &["id", "class"]);
        let gained = without(&is, &hook_words(self.old, &["id", "class"]));
        was.iter().any(|it| is.contains(it)) && !without(&was, &is).is_empty() && !gained.is_empty()
    }

    /// The words that its own id, test id and classes have lost, and those that they have gained.
    fn exchanged_hooks(&self) -> [Words; 2] {
        let [was, is] = [self.old, self.new].map(|it| hook_words(it, &["id", "class"]));
        [without(&was, &is), without(&is, &was)]
    }

    /// Whether more has changed than its markup, and only a form that it feeds can show that it is the same.
    pub fn needs_next_write(&self) -> bool {
        let Self { problem, entry, old, new } = *self;
        let [was, is] = [old, new].map(|it| words::of(&called(it, problem.action)));
        let has_other_hooks = self.exchanged_hooks().iter().all(|it| !it.is_empty());
        let has_other_setting = || {
            let [then, now] = [old, new].map(setting);
            !without(&then, &now).is_empty() && !without(&now, &then).is_empty()
        };
        fit::operates(problem.action)
&& entry.effects.is_empty()
// A field that is sent under another name cannot send the same.
&& old.attribute("name") == new.attribute("name")
&& ((was != is && !was.is_empty()) || (has_other_hooks && has_other_setting()))
    }

    /// A trial is a real click, and these signs of another deed are too strong for one.
    fn is_another_deed(&self) -> bool {
        let [was, is] = self.names();
        let [lost, gained] = [without(&was, &is), without(&is, &was)];
        let [lost_hooks, gained_hooks] = self.exchanged_hooks();
        let is_reordered = was != is
            && was.len() == is.len()
            && lost.is_empty()
            && gained.is_empty()
            && !words::same(&was, &is);
        // New wording leaves the code alone.
        let is_recoded = lost.iter().any(|it| lost_hooks.contains(it))
            && gained.iter().any(|it| gained_hooks.contains(it))
            && !words::share_action(&was, &is);
        let deletes_another = words::is_destructive(&was)
            && !lost.is_empty()
            && !gained.is_empty()
            && !words::is_destructive(&lost);
        let writes = self.entry.effects.iter().any(|it| it.writes());
        is_reordered
            || (writes && (is_recoded || deletes_another))
            || words::is_reversed(&gained_hooks, &lost_hooks)
    }

    /// A renamed id changes in the markup alone. Where the text around it changes by the same words,
    /// it is the id of another thing.
    fn names_another_thing(&self) -> bool {
        let [was, is] = [self.old, self.new].map(|element| {
            let all = element.lineage().flat_map(|it| hook_words(it, &["id", "name", "class"]));
            all.collect::<Words>()
        });
        let [mut lost, mut gained] = [without(&was, &is), without(&is, &was)];
        if Kind::of(self.old) != Kind::Content {
            // A control's own name is judged by what it does.
            let names = self.names().concat();
            [lost, gained] = [without(&lost, &names), without(&gained, &names)];
        }
        if lost.is_empty() || gained.is_empty() {
            return false;
        }
        let changes = |said: fn(Element) -> Words| {
            let (then, now) = (said(self.old), said(self.new));
            let is_in = |all: &Words, own: &Words, other: &Words| {
                without(own, other).iter().any(|it| all.contains(it))
            };
            [is_in(&lost, &then, &now), is_in(&gained, &now, &then)]
        };
        let in_setting = changes(setting);
        changes(lead) == [true; 2]
            || in_setting == [true; 2]
            || (in_setting != [false; 2] && self.has_sibling_hook())
    }

    fn is_on_another_page(&self, asked: &Asked) -> bool {
        let [was, is] = [self.old, self.new].map(title);
        asked.evidence.page.as_ref().is_some_and(|it| !self.entry.was_at(&it.url))
            && !was.is_empty()
            && !is.is_empty()
            && without(&was, &is) == was
    }

    fn has_other_number(&self) -> bool {
        let numbers = |text: &str| -> Words {
            let all = regex!(r"(?:\B[-+−<>≤≥]|\p{Sc} ?)?\d+(?: ?[%\p{Sc}])?").find_iter(text);
            all.map(|it| it.as_str().to_owned()).collect()
        };
        let [was, is] = [self.old, self.new].map(|it| numbers(&called(it, self.problem.action)));
        let asked = self.problem.locator.to_string();
        let is_asked =
            |number: &String| asked.contains(number.trim_matches(|it: char| !it.is_ascii_digit()));
        without(&was, &is).iter().any(is_asked) && !without(&is, &was).is_empty()
    }

    pub fn has_same_address(&self) -> bool {
        self.old.attribute("href").is_some_and(|it| {
            it.len() > 1
                && !it.starts_with("javascript:")
                && self.new.attribute("href").is_some_and(|now| veiled(now).ends_with(it))
        })
    }

    /// Why the new element may not be what the script means, as a clause. It holds for a list too.
    pub fn contradiction(&self, asked: &Asked) -> Option<&'static str> {
        let Self { problem, old, .. } = *self;
        let compares = asked
            .evidence
            .failed_call()
            .is_some_and(|it| it.expected.is_some() && !it.expects_some());
        let only_looks =
            ["wait", "is", "expect"].iter().any(|it| problem.action.starts_with(it)) && !compares;
        if only_looks && Kind::of(old) == Kind::Content {
            let [was, is] = [old, self.new].map(|it| words::worded(&it.text()));
            if was.len() <= LONGEST_MESSAGE && was != is {
                return Some(
                    "it says something else, and the script asks only whether it is there",
                );
            }
        }
        if fit::operates(problem.action) && self.is_another_deed() {
            return Some("its words speak of another action, which is not worth a real click");
        }
        if self.is_on_another_page(asked) {
            return Some("it is on a page with another address and another heading");
        }
        self.names_another_thing()
            .then_some("its id or class and the text around it both speak of something else")
    }

    /// The same for a single element. The flags say what the baseline has to judge a trial by.
    pub fn reservation(&self, has_outcome: bool, has_next_write: bool) -> Option<&'static str> {
        let Self { problem, entry, old, new } = *self;
        if self.has_other_number() {
            return Some("it has another number than the locator asks for");
        }
        if !self.is_renamed() || entry.effects.iter().any(|it| it.writes()) {
            return None;
        }
        let [was, is] = self.names();
        let hooks = hook_words(new, &["id", "name"]);
        let has_old_word = without(&was, &is).iter().any(|it| hooks.contains(it));
        let keeps_field = || {
            old.has("name")
                && ["name", "value"].iter().all(|it| old.attribute(it) == new.attribute(it))
        };
        let is_shown = match Kind::of(old) {
            Kind::Content if !fit::operates(problem.action) => true,
            _ if words::drops_action(&is, &was) => return Some("it no longer offers that action"),
            _ if !entry.effects.is_empty() => true,
            Kind::Clickable => {
                self.has_same_address()
                    || (has_old_word && has_outcome && fit::operates(problem.action))
            }
            Kind::Content => has_old_word || has_next_write,
            Kind::Toggle => has_old_word || keeps_field(),
            _ => has_old_word || old.attribute("name") == new.attribute("name") || !old.has("name"),
        };
        (!is_shown).then_some("it has another name, and the baseline has no request by which to tell whether it does the same")
    }
}

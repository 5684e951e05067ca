//! Writes a locator for an element, as a reviewer would want it: with as few links changed as will
//! do, of the user's own kind where that is sturdy, and never by a position or a generated name.

use super::{
    Asked, Problem, Rewrite,
    ambiguous::selectors_for,
    fit::{self, Kind},
    renamed::TEST_ID_ATTRIBUTES,
    words,
};
use crate::page::{Css, Element, Locator, Step, TextMatch};

const LONGEST_NAME: usize = 60;
const MAX_REWRITES: usize = 24;
/// How far up a container is looked for.
const MAX_ANCESTORS: usize = 12;

struct Composer<'a> {
    problem: &'a Problem<'a>,
    old: Element<'a>,
    targets: &'a [Element<'a>],
    is_list: bool,
    test_id: &'a str,
}

/// Best first. Each finds `targets` and, unless they are members of a list, nothing else.
pub(super) fn rewrites<'a>(
    problem: &'a Problem<'a>,
    asked: &'a Asked,
    old: Element<'a>,
    targets: &'a [Element<'a>],
    is_list: bool,
) -> Vec<Rewrite> {
    let test_id = asked
        .evidence
        .trace
        .as_ref()
        .and_then(|it| it.test_id_attribute.as_deref())
        .unwrap_or("data-testid");
    let mut found = Vec::new();
    Composer { problem, old, targets, is_list, test_id }.extend(Rewrite(Vec::new()), 0, &mut found);
    found
}

impl<'a> Composer<'a> {
    fn target(&self) -> Element<'a> {
        self.targets[0]
    }

    /// What the first `count` steps find with `rewrite`.
    fn reached(&self, rewrite: &Rewrite, count: usize) -> Vec<Element<'a>> {
        let locator = rewrite.applied_to(&Locator(self.problem.locator.0[..count].to_vec()));
        self.problem.page.find(&locator).unwrap_or_default()
    }

    /// Mends the first link from `start` on that loses the target, and then the later ones.
    fn extend(&self, rewrite: Rewrite, start: usize, found: &mut Vec<Rewrite>) {
        let steps = &self.problem.locator.0;
        let leads_there = |rewrite: &Rewrite, index: usize| {
            self.reached(rewrite, index + 1).iter().any(|it| it.contains(self.target()))
        };
        let last = steps.iter().rposition(Step::searches).unwrap_or(0);
        let broken = (start..steps.len()).find(|&it| !leads_there(&rewrite, it));
        if broken.is_none() && self.is_exact(&self.reached(&rewrite, steps.len())) {
            found.extend((!rewrite.0.is_empty()).then_some(rewrite));
            return;
        }
        // With no link broken, it finds too much, or only something around the target.
        let Some(index) =
            broken.or((start <= last).then_some(last)).filter(|_| rewrite.0.len() < 3)
        else {
            return;
        };
        let (index, options) = match &steps[index] {
            // A container that is still there may have lost the target to a new one.
            _ if index == last => (index, self.for_target(&steps[index])),
            Step::HasText { text, wanted: true } if index > last && self.is_own_name(text) => (
                index,
                self.text_of(self.target(), text)
                    .map(|text| vec![Step::HasText { text, wanted: true }])
                    .into_iter()
                    .collect(),
            ),
            step if step.searches() => (index, self.for_container(step)),
            // A filter or a position is the user's data. The search before it may be what is wrong.
            _ => match steps[..index].iter().rposition(Step::searches).filter(|&it| it >= start) {
                Some(search) if search == last => (search, self.for_target(&steps[search])),
                Some(search) => (search, self.for_container(&steps[search])),
                None => return,
            },
        };
        for option in options {
            let mut longer = rewrite.clone();
            longer.0.push((index, option));
            if found.len() < MAX_REWRITES / 4 && leads_there(&longer, index) {
                self.extend(longer, index + 1, found);
            }
        }
    }

    fn is_exact(&self, reached: &[Element]) -> bool {
        match self.is_list {
            true => {
                self.targets.iter().all(|it| reached.contains(it))
                    && reached.iter().all(|it| it.tag() == self.target().tag())
            }
            false => reached == [self.target()],
        }
    }

    fn is_own_name(&self, text: &TextMatch) -> bool {
        Kind::of(self.old) != Kind::Content
            && text.compile().is_ok_and(|fits| fits(&self.old.text()))
    }

    /// As exact as `like`.
    fn matching(text: String, like: Option<&TextMatch>) -> Vec<TextMatch> {
        match like {
            _ if text.is_empty() || text.len() > LONGEST_NAME * 2 => Vec::new(),
            Some(TextMatch::Exact(_)) => vec![TextMatch::Exact(text)],
            _ => vec![TextMatch::Contains(text.clone()), TextMatch::Exact(text)],
        }
    }

    fn text_of(&self, element: Element, like: &TextMatch) -> Option<TextMatch> {
        Self::matching(element.text(), Some(like)).into_iter().next()
    }

    fn for_target(&self, step: &Step) -> Vec<Vec<Step>> {
        let target = self.target();
        // A row's name is data, and so is what a read or a check is about to look at.
        let may_name = !self.is_list
            && (Kind::of(target) != Kind::Content || fit::operates(self.problem.action));
        let mut own_kind = self.of_kind(step, target, Some(self.old));
        if let (Step::Role { name: Some(name), .. }, "") = (step, target.role()) {
            own_kind.push(Step::Text(name.clone()));
        }
        let keeps_filter = |it: &Step| {
            data_in(step, true).iter().all(|text| may_name || it.as_call('\'').contains(text))
        };
        let all: Vec<_> = own_kind
            .into_iter()
            .chain(self.sturdy(target, may_name))
            .filter(keeps_filter)
            .collect();
        let containers =
            target.lineage().skip(1).take(MAX_ANCESTORS).flat_map(|it| self.scopes(it)).take(8);
        let inner: Vec<_> = std::iter::once(step).chain(&all).take(4).collect();
        let scoped = containers.flat_map(|scope| {
            inner.iter().map(move |&it| [scope.clone(), vec![it.clone()]].concat())
        });
        let scoped: Vec<_> = scoped.collect();
        // An ambiguous locator keeps its meaning best when it is only narrowed.
        let is_ambiguous =
            self.problem.page.find(self.problem.locator).is_ok_and(|it| it.contains(&target));
        let (narrowed, others): (Vec<_>, Vec<_>) =
            scoped.into_iter().partition(|it| is_ambiguous && it.last() == Some(step));
        let (same_method, rest): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|it| {
            std::mem::discriminant(it) == std::mem::discriminant(step)
                && !(is_ambiguous && matches!(it, Step::Css(_)))
        });
        let single = |steps: Vec<Step>| {
            steps.into_iter().filter(|it| it != step).map(|it| vec![it]).collect::<Vec<_>>()
        };
        match is_ambiguous {
            true => [single(same_method), narrowed, single(rest), others].concat(),
            false => [single(all), others].concat(),
        }
    }

    fn for_container(&self, step: &Step) -> Vec<Vec<Step>> {
        let was = self
            .old
            .page()
            .find(&Locator(vec![step.clone()]))
            .unwrap_or_default()
            .into_iter()
            .rfind(|it| it.contains(self.old));
        let mut ancestors: Vec<_> = self
            .target()
            .surroundings()
            .skip(1)
            .take(MAX_ANCESTORS)
            .filter(|it| !matches!(it.tag(), "html" | "body"))
            .collect();
        let likeness = |it: &Element| {
            was.map_or(0, |was| {
                let [own, theirs] = [*it, was].map(naming_words);
                let distance =
                    it.text().len().abs_diff(was.text().len()) * 4 / was.text().len().max(1);
                3 * own.iter().filter(|it| theirs.contains(it)).count().min(2)
                    + 2 * usize::from(it.tag() == was.tag())
                    + 4_usize.saturating_sub(distance)
            })
        };
        ancestors.sort_by_cached_key(|it| std::cmp::Reverse(likeness(it)));
        let options = ancestors
            .into_iter()
            .take(4)
            .flat_map(|it| [self.of_kind(step, it, was), self.sturdy(it, false)].concat());
        options
            .filter(|it| {
                it != step
                    && !matches!(it, Step::Css(css) if css == "div" || css == "span")
                    && data_in(step, false).iter().all(|text| it.as_call('\'').contains(text))
            })
            .map(|it| vec![it])
            .collect()
    }

    /// Ways to name a container that tell it from others.
    fn scopes(&self, container: Element) -> Vec<Vec<Step>> {
        let role = container.role();
        let by_role = |name| Step::Role { role: role.to_owned(), name, states: Vec::new() };
        let mut scopes = Vec::new();
        if matches!(
            role,
            "dialog"
                | "main"
                | "navigation"
                | "banner"
                | "contentinfo"
                | "form"
                | "region"
                | "search"
                | "group"
                | "tabpanel"
                | "toolbar"
                | "menu"
                | "table"
        ) {
            scopes.extend(
                Self::matching(container.name(), None)
                    .into_iter()
                    .take(1)
                    .map(|it| vec![by_role(Some(it))]),
            );
            scopes.push(vec![by_role(None)]);
        }
        scopes.extend(
            self.hooks(container)
                .into_iter()
                .chain(selectors_for(container).into_iter().map(Step::Css))
                .map(|it| vec![it]),
        );
        // A row goes by the text that it had on the old page too.
        let old_row = self
            .old
            .lineage()
            .find(|it| matches!(it.role(), "row" | "listitem" | "article"))
            .map(|it| it.text());
        let texts = container
            .descendants()
            .filter(|it| !it.contains(self.target()) && Kind::of(*it) == Kind::Content)
            .map(|it| it.own_text());
        let key = texts.into_iter().find(|it| {
            it.contains(char::is_alphabetic)
                && it.len() <= LONGEST_NAME
                && old_row.as_ref().is_some_and(|old| old.contains(it))
        });
        if let Some(key) = key.filter(|_| matches!(role, "row" | "listitem" | "article")) {
            scopes.push(vec![
                by_role(None),
                Step::HasText { text: TextMatch::Contains(key), wanted: true },
            ]);
        }
        scopes
    }

    /// By a test id, an id or a field's name.
    fn hooks(&self, element: Element) -> Vec<Step> {
        let names = [self.test_id]
            .into_iter()
            .chain(TEST_ID_ATTRIBUTES.iter().copied().filter(|it| *it != self.test_id))
            .chain(["id", "name"]);
        let values = names.filter_map(|name| {
            Some((
                name,
                element.attribute(name).filter(|it| !it.is_empty() && !self.is_generated(it))?,
            ))
        });
        let step = |(name, value): (&str, &str)| match name == self.test_id {
            true => Step::TestId {
                attribute: name.to_owned(),
                value: TextMatch::Exact(value.to_owned()),
            },
            false => Step::Css(Css::hook_text(name, value, '"')),
        };
        values.map(step).collect()
    }

    /// A number that the user's own locator has is their data.
    fn is_generated(&self, value: &str) -> bool {
        let printed = self.problem.locator.to_string();
        let own = crate::text::regex!(r"\d+").replace_all(value, |it: &regex::Captures| {
            if printed.contains(&it[0]) { String::new() } else { it[0].to_owned() }
        });
        words::is_generated(&own)
    }

    fn classes(&self, element: Element<'a>, was: Option<Element>) -> Vec<&'a str> {
        let all = element.attribute("class").unwrap_or("").split_whitespace();
        let mut classes: Vec<_> = all
            .filter(|it| {
                (!self.is_generated(it) || words::module_stem(it).is_some())
                    && !words::is_styling(it)
            })
            .collect();
        let old = [
            was.map(naming_words).unwrap_or_default(),
            words::of(&self.problem.locator.to_string()),
        ]
        .concat();
        classes.sort_by_cached_key(|it| {
            std::cmp::Reverse(words::of(it).iter().filter(|it| old.contains(it)).count())
        });
        classes
    }

    /// By role, label or test id, and then by what else will last.
    fn sturdy(&self, element: Element<'a>, may_name: bool) -> Vec<Step> {
        let role = element.role();
        let by_role = |name| Step::Role { role: role.to_owned(), name, states: Vec::new() };
        let has_role = !matches!(
            role,
            "" | "presentation"
                | "none"
                | "generic"
                | "paragraph"
                | "strong"
                | "emphasis"
                | "document"
        );
        let is_labelled = element.has("aria-label") || element.has("aria-labelledby");
        let named = |text: String| {
            Self::matching(
                Some(text)
                    .filter(|it| (may_name || is_labelled) && it.len() <= LONGEST_NAME)
                    .unwrap_or_default(),
                None,
            )
        };
        let mut steps = Vec::new();
        if Kind::of(element).is_input() {
            steps.extend(named(element.label()).into_iter().map(Step::Label));
        }
        steps.extend(
            named(element.name()).into_iter().filter(|_| has_role).map(|it| by_role(Some(it))),
        );
        steps.extend(self.hooks(element));
        for name in ["placeholder", "alt", "title"] {
            steps.extend(
                named(element.attribute(name).unwrap_or("").to_owned())
                    .into_iter()
                    .map(|value| Step::Attribute { name: name.to_owned(), value }),
            );
        }
        steps.extend(named(element.own_text()).into_iter().filter(|_| may_name).map(Step::Text));
        steps.extend((has_role && !may_name && !self.is_list).then(|| by_role(None)));
        steps.extend(
            self.classes(element, None)
                .into_iter()
                .filter(|it| words::module_stem(it).is_none())
                .take(3)
                .map(|it| Step::Css(Css::hook_text("class", it, '"'))),
        );
        steps.extend((has_role && self.is_list).then(|| by_role(None)));
        steps
    }

    /// `step` with new values. `was` is the element that it found.
    fn of_kind(&self, step: &Step, element: Element<'a>, was: Option<Element>) -> Vec<Step> {
        let same_or = |text: &TextMatch, new: String| {
            let still = text.compile().is_ok_and(|fits| fits(&new)).then(|| text.clone());
            still.into_iter().chain(Self::matching(new, Some(text))).collect::<Vec<_>>()
        };
        match step {
            Step::Role { name, states, .. } if !element.role().is_empty() => {
                let states: Vec<_> = states
                    .iter()
                    .map(|(state, value)| match (state.as_str(), element.tag().strip_prefix('h')) {
                        ("level", Some(level)) => (state.clone(), level.to_owned()),
                        _ => (state.clone(), value.clone()),
                    })
                    .collect();
                let names = name.as_ref().map_or(vec![None], |it| {
                    same_or(it, element.name()).into_iter().map(Some).collect()
                });
                names
                    .into_iter()
                    .map(|name| Step::Role {
                        role: element.role().to_owned(),
                        name,
                        states: states.clone(),
                    })
                    .collect()
            }
            Step::TestId { attribute, .. } => {
                let value = element.attribute(attribute).filter(|it| !self.is_generated(it));
                value
                    .map(|it| Step::TestId {
                        attribute: attribute.clone(),
                        value: TextMatch::Exact(it.to_owned()),
                    })
                    .into_iter()
                    .collect()
            }
            Step::Label(text) => {
                same_or(text, element.label()).into_iter().map(Step::Label).collect()
            }
            Step::Text(text) => same_or(text, element.text()).into_iter().map(Step::Text).collect(),
            Step::Attribute { name, value } => {
                let new = element.attribute(name).unwrap_or("").to_owned();
                same_or(value, new)
                    .into_iter()
                    .map(|value| Step::Attribute { name: name.clone(), value })
                    .collect()
            }
            Step::Css(text) => {
                self.mended_css(text, element, was).into_iter().map(Step::Css).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The selector with the ids, classes and attributes that are gone replaced by their heirs.
    fn mended_css(&self, text: &str, element: Element<'a>, was: Option<Element>) -> Vec<String> {
        let Ok(css) = Css::parse(text) else { return Vec::new() };
        let compounds = css.compounds().unwrap_or_default();
        let has = |it: Element, name: &str, value: &str| {
            it.attribute(name).is_some_and(|own| {
                own == value || (name == "class" && own.split_whitespace().any(|it| it == value))
            })
        };
        let (mut texts, mut lost_classes) = (vec![text.to_owned()], 0);
        // From the right, so that the ranges to the left still hold.
        for (position, compound) in compounds.iter().enumerate().rev() {
            let is_last = position + 1 == compounds.len();
            let holders: Vec<_> = if is_last {
                vec![element]
            } else {
                element.lineage().skip(1).take(MAX_ANCESTORS).collect()
            };
            for hook in compound
                .hooks
                .iter()
                .rev()
                .filter(|hook| !holders.iter().any(|&it| has(it, &hook.attribute, &hook.value)))
            {
                lost_classes += usize::from(hook.attribute == "class");
                let old_words = words::of(&hook.value);
                let mut heirs: Vec<(&str, &str)> = Vec::new();
                for &holder in &holders {
                    match hook.attribute.as_str() {
                        "class" => heirs
                            .extend(self.classes(holder, was).into_iter().map(|it| ("class", it))),
                        name => heirs.extend(
                            holder
                                .attribute(name)
                                .filter(|it| !it.is_empty() && !self.is_generated(it))
                                .map(|it| (name, it)),
                        ),
                    }
                }
                let shared = |value: &str| {
                    words::of(value).iter().filter(|it| old_words.contains(it)).count()
                };
                // Any class is a weak name. One that has nothing of the old one is not the user's kind.
                heirs.retain(|(name, value)| *name != "class" || shared(value) > 0);
                heirs.sort_by_cached_key(|(_, value)| std::cmp::Reverse(shared(value)));
                let with = |text: &String, (name, value): &(&str, &str)| {
                    super::renamed::with_hook(
                        text,
                        &hook.range,
                        (&hook.attribute, &hook.value),
                        name,
                        value,
                    )
                };
                texts = texts
                    .iter()
                    .flat_map(|text| heirs.iter().take(2).map(|heir| with(text, heir)))
                    .take(4)
                    .collect();
            }
            if let Some((_, range)) =
                compound.tag.as_ref().filter(|(tag, _)| is_last && tag != element.tag())
            {
                texts.iter_mut().for_each(|text| text.replace_range(range.clone(), element.tag()));
            }
        }
        // Several guessed classes are a worse name than the element's own.
        if lost_classes > 1 && !element.name().is_empty() {
            return Vec::new();
        }
        // A position that has stopped working is not worth keeping.
        texts.retain(|it| it != text && !crate::text::regex!(":(nth|first|last)-").is_match(it));
        texts
    }
}

fn naming_words(element: Element) -> words::Words {
    let names = ["id", "class", "aria-label", "name", "title"].iter().chain(TEST_ID_ATTRIBUTES);
    names.filter_map(|it| element.attribute(it)).flat_map(words::of).collect()
}

/// The texts by which a step picks one record, which a new step must keep. In the target's own step,
/// that is any text.
fn data_in(step: &Step, is_target: bool) -> Vec<String> {
    let plain = |text: &TextMatch| {
        Step::Text(text.clone())
            .as_call('\'')
            .trim_start_matches("getByText(")
            .split([',', ')'])
            .next()
            .unwrap_or("")
            .trim_matches('\'')
            .to_owned()
    };
    match step {
        Step::Role { role, name: Some(name), .. }
            if is_target || matches!(role.as_str(), "row" | "cell" | "listitem" | "article") =>
        {
            vec![plain(name)]
        }
        Step::Text(text) => vec![plain(text)],
        Step::Css(css) => {
            let css = Css::parse(css).ok();
            let extras =
                css.iter().flat_map(|it| it.compounds()).flatten().flat_map(|it| &it.extras);
            extras
                .filter_map(|it| {
                    if let Step::HasText { text, .. } = it { Some(plain(text)) } else { None }
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

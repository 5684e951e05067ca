//! The steps by which one element can be found, best first. None goes by a position or a generated
//! name. Whether a step finds only that element is for `compose` to check.

use crate::{
    matcher::{Kind, TEST_ID_ATTRIBUTES, words},
    page::{Css, Element, Step, TextMatch},
    text::regex,
};

/// A longer text makes a brittle locator. The limit is in characters.
const LONGEST_NAME: usize = 80;

/// Returns the words for people by which a step finds its element.
pub fn words_of(step: &Step) -> Option<&TextMatch> {
    match step {
        Step::Role { name, .. } => name.as_ref(),
        Step::Text(text) | Step::Label(text) | Step::Attribute { value: text, .. } => Some(text),
        Step::HasText { text, wanted: true } => Some(text),
        _ => None,
    }
}

/// Whether an attribute exists to identify its element.
pub fn is_identifying(attribute: &str) -> bool {
    matches!(attribute, "id" | "name")
        || attribute.contains("test")
        || TEST_ID_ATTRIBUTES.contains(&attribute)
}

/// Returns each class for `class`, and the whole value for any other attribute.
pub fn values_of<'a>(
    element: Element<'a>,
    attribute: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_list = attribute == "class";
    let values = element
        .attribute(attribute)
        .unwrap_or("")
        .split(move |it: char| is_list && it.is_whitespace());
    values.filter(|it| !it.is_empty())
}

/// Returns ways to match `text`, starting with the way of `like`.
pub fn matching(text: &str, like: Option<&TextMatch>) -> Vec<TextMatch> {
    // A count beside a name changes with the data, so it is left out unless the user had one.
    let has_number = like.is_some_and(|it| match it {
        TextMatch::Contains(text) | TextMatch::Exact(text) => text.contains(char::is_numeric),
        TextMatch::Pattern { source, .. } => source.contains(char::is_numeric),
    });
    let bare = regex!(r"[\s(]+\d+\)?$").replace(text, "");
    let mut texts = if has_number { vec![text] } else { vec![&*bare, text] };
    texts.dedup();
    texts.retain(|it| !it.is_empty() && it.chars().count() <= LONGEST_NAME);
    let ways = |text: &str| {
        let (part, whole) =
            (TextMatch::Contains(text.to_owned()), TextMatch::Exact(text.to_owned()));
        match like {
            Some(TextMatch::Exact(_)) => vec![whole, part],
            Some(TextMatch::Pattern { source, flags }) => {
                let escaped = regex!(r"[\\^$.*+?()\[\]{}|/]").replace_all(text, r"\$0");
                let start = if source.starts_with('^') { "^" } else { "" };
                let end = if source.ends_with('$') { "$" } else { "" };
                let source = format!("{start}{escaped}{end}");
                vec![TextMatch::Pattern { source, flags: flags.clone() }, whole]
            }
            _ => vec![part, whole],
        }
    };
    texts.into_iter().flat_map(ways).collect()
}

/// Returns the texts in `container`, apart from those of controls and of `except`. Headings are first.
pub fn titles_in(container: Element, except: Option<Element>) -> Vec<String> {
    let is_title = |it: &Element| {
        !except.is_some_and(|except| except.contains(*it))
            && !it.is_hidden()
            && it.role() != "button"
    };
    let mut elements: Vec<_> = std::iter::once(container)
        .chain(container.descendants().take(40))
        .filter(is_title)
        .collect();
    elements.sort_by_key(|it| it.role() != "heading");
    let texts = elements.into_iter().map(Element::own_text);
    let mut texts: Vec<_> =
        texts.filter(|it| !it.is_empty() && it.chars().count() <= LONGEST_NAME).collect();
    texts.sort_by_key(|it| !it.contains(char::is_alphabetic));
    texts
}

fn role_step(element: Element, name: Option<TextMatch>) -> Option<Step> {
    let role = element.role();
    let is_telling = !matches!(role, "" | "presentation" | "none" | "generic" | "document");
    is_telling.then(|| Step::Role { role: role.to_owned(), name, states: Vec::new() })
}

/// Writes steps in the manner of one project and one locator.
pub struct Steps<'a> {
    /// The attribute that `getByTestId` looks at.
    pub test_id: &'a str,
    /// The broken locator, as it is printed.
    pub locator: String,
}

impl Steps<'_> {
    /// A number that the user's own locator has is their data, and not generated.
    fn is_stable(&self, value: &str) -> bool {
        let without_own = regex!(r"\d+").replace_all(value, |it: &regex::Captures| {
            if self.locator.contains(&it[0]) { String::new() } else { it[0].to_owned() }
        });
        !words::is_counter(value) && !words::is_generated(&without_own)
    }

    /// Returns `step` with the element's present values.
    pub fn like(&self, step: &Step, element: Element) -> Vec<Step> {
        let texts = |old: &TextMatch, new: &str| {
            let still_fits = old.compile().is_ok_and(|fits| fits(new));
            still_fits.then(|| old.clone()).into_iter().chain(matching(new, Some(old)))
        };
        match step {
            Step::Role { name, states, .. } if role_step(element, None).is_some() => {
                let mut states = states.clone();
                states.retain(|it| it.0 != "level" || element.role() == "heading");
                for (_, level) in states.iter_mut().filter(|it| it.0 == "level") {
                    let own = element.attribute("aria-level").or(element.tag().strip_prefix('h'));
                    *level = own.unwrap_or(level).to_owned();
                }
                let names = match name {
                    Some(name) => texts(name, &element.name()).map(Some).collect(),
                    None => vec![None],
                };
                let role = |name| Step::Role {
                    role: element.role().to_owned(),
                    name,
                    states: states.clone(),
                };
                names.into_iter().map(role).collect()
            }
            Step::Role { name: Some(text), .. } | Step::Text(text) => {
                texts(text, &element.text()).map(Step::Text).collect()
            }
            Step::TestId { attribute, .. } => {
                self.by_attribute(element, attribute).into_iter().collect()
            }
            Step::Label(text) => texts(text, &element.label()).map(Step::Label).collect(),
            Step::Attribute { name, value } => texts(value, element.attribute(name).unwrap_or(""))
                .map(|value| Step::Attribute { name: name.clone(), value })
                .collect(),
            Step::Css(css) => self.updated_css(css, element).into_iter().map(Step::Css).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns steps by the element's label, its role and name, or its placeholder.
    pub fn by_name(&self, element: Element) -> Vec<Step> {
        let mut steps = Vec::new();
        let labels = matching(&element.label(), None).into_iter().map(Step::Label);
        let roles = matching(&element.name(), None)
            .into_iter()
            .filter_map(|it| role_step(element, Some(it)));
        if Kind::of(element).is_input() {
            steps.extend(labels.chain(roles));
        } else {
            steps.extend(roles.chain(labels));
        }
        for name in ["placeholder", "alt", "title"] {
            let values = matching(element.attribute(name).unwrap_or(""), None).into_iter();
            steps.extend(values.map(|value| Step::Attribute { name: name.to_owned(), value }));
        }
        steps
    }

    /// Returns steps by the text that the element shows.
    pub fn by_text(&self, element: Element) -> Vec<Vec<Step>> {
        let own = matching(&element.text(), None).into_iter().map(|it| vec![Step::Text(it)]);
        own.chain(self.by_title(element, None)).collect()
    }

    /// Returns steps that find the element's sort, and then pick it by a text inside it.
    pub fn by_title(&self, element: Element, except: Option<Element>) -> Vec<Vec<Step>> {
        let sorts = role_step(element, None)
            .into_iter()
            .chain(self.by_identifier(element))
            .chain(self.by_class(element));
        let titles = titles_in(element, except);
        let filtered = |sort: Step| {
            let filter =
                |it: &String| Step::HasText { text: TextMatch::Contains(it.clone()), wanted: true };
            titles.iter().take(2).map(|it| vec![sort.clone(), filter(it)]).collect::<Vec<_>>()
        };
        sorts.take(2).flat_map(filtered).collect()
    }

    /// Returns steps by a test id, an id or a field's name.
    pub fn by_identifier(&self, element: Element) -> Vec<Step> {
        let others = TEST_ID_ATTRIBUTES.iter().copied().filter(|it| *it != self.test_id);
        let names = std::iter::once(self.test_id).chain(others).chain(["id", "name"]);
        names.filter_map(|name| self.by_attribute(element, name)).collect()
    }

    fn by_attribute(&self, element: Element, name: &str) -> Option<Step> {
        let value = values_of(element, name).find(|it| self.is_stable(it))?;
        Some(if name == self.test_id {
            Step::TestId { attribute: name.to_owned(), value: TextMatch::Exact(value.to_owned()) }
        } else {
            Step::Css(Css::hook_text(name, value, '"'))
        })
    }

    /// Returns steps by the element's role alone, or by a tag that says as much.
    pub fn by_role(&self, element: Element) -> Vec<Step> {
        match role_step(element, None) {
            Some(Step::Role { role, .. }) if role == "heading" => {
                let level =
                    element.tag().strip_prefix('h').map(|it| ("level".to_owned(), it.to_owned()));
                let step = |states| Step::Role { role: role.clone(), name: None, states };
                vec![step(Vec::new()), step(level.into_iter().collect())]
            }
            Some(step) => vec![step],
            None if matches!(element.tag(), "div" | "span" | "html" | "body") => Vec::new(),
            None => vec![Step::Css(element.tag().to_owned())],
        }
    }

    /// Utility classes such as `px-2` or `md:flex` have digits or punctuation, and are left out.
    pub fn by_class(&self, element: Element) -> Vec<Step> {
        let is_name = |it: &&str| {
            words::module_stem(it).is_some()
                || (self.is_stable(it) && regex!(r"^[\p{L}_-]+$").is_match(it))
        };
        let mut classes: Vec<_> = values_of(element, "class").filter(is_name).collect();
        classes.sort_by_key(|it| std::cmp::Reverse(it.len()));
        classes.into_iter().take(3).map(|it| Step::Css(class_selector(it, '"'))).collect()
    }

    /// Returns steps by what is in the element or before it, for one with nothing of its own.
    pub fn by_relation(&self, element: Element) -> Vec<Vec<Step>> {
        let tag = element.tag();
        let mut steps = Vec::new();
        let icons =
            element.descendants().take(4).filter(|it| matches!(it.tag(), "svg" | "i" | "img"));
        for step in icons.flat_map(|it| [self.by_identifier(it), self.by_class(it)].concat()) {
            let inner = step.as_selector('\'');
            steps.extend(inner.map(|it| vec![Step::Css(format!("{tag}:has({it})"))]));
        }
        let before =
            element.parent().and_then(|it| it.children().take_while(|it| *it != element).last());
        if let Some(label) =
            before.filter(|it| (1..=LONGEST_NAME).contains(&it.own_text().chars().count()))
        {
            let text = crate::text::js_string(&label.own_text(), '"');
            steps.push(vec![Step::Css(format!("{}:text-is({text}) + {tag}", label.tag()))]);
        }
        steps
    }

    /// Returns the selector with each id, class or attribute that is gone replaced by its successor.
    fn updated_css(&self, text: &str, element: Element) -> Vec<String> {
        let Ok(css) = Css::parse(text) else { return Vec::new() };
        let compounds = css.compounds().unwrap_or_default();
        let quote = if text.contains('\'') { '\'' } else { '"' };
        let mut texts = vec![text.to_owned()];
        // This goes from the right, so that the ranges to the left still hold.
        for (position, compound) in compounds.iter().enumerate().rev() {
            let is_last = position + 1 == compounds.len();
            let holders: Vec<_> =
                if is_last { vec![element] } else { element.lineage().skip(1).collect() };
            for hook in compound.hooks.iter().rev() {
                let values: Vec<_> =
                    holders.iter().flat_map(|&it| values_of(it, &hook.attribute)).collect();
                if values.contains(&hook.value.as_str()) {
                    continue;
                }
                let spelled = |value: &str| match text[hook.range.clone()].rsplit_once(&hook.value)
                {
                    _ if hook.attribute == "class" => class_selector(value, quote),
                    Some((before, after)) if regex!(r"^\p{L}[\w-]*$").is_match(value) => {
                        format!("{before}{value}{after}")
                    }
                    _ => Css::hook_text(&hook.attribute, value, quote),
                };
                let successors = self.successors(&hook.attribute, &hook.value, values);
                let with = |text: &String, value: &str| {
                    format!(
                        "{}{}{}",
                        &text[..hook.range.start],
                        spelled(value),
                        &text[hook.range.end..]
                    )
                };
                texts = texts
                    .iter()
                    .flat_map(|text| successors.iter().map(|it| with(text, it)))
                    .take(4)
                    .collect();
            }
            if let Some((_, range)) =
                compound.tag.as_ref().filter(|it| is_last && it.0 != element.tag())
            {
                texts.iter_mut().for_each(|text| text.replace_range(range.clone(), element.tag()));
            }
        }
        // A position that has stopped working is not worth keeping.
        texts.retain(|it| it != text && !regex!(":(nth|first|last)-").is_match(it));
        texts
    }

    /// Returns the best two of `values` to stand for `lost`. A class must share a word with it.
    fn successors<'v>(
        &self,
        attribute: &str,
        lost: &str,
        mut values: Vec<&'v str>,
    ) -> Vec<&'v str> {
        let old_words = words::of_identifier(lost);
        let shared = |value: &str| {
            let letters = words::of_identifier(value).concat();
            old_words.iter().filter(|it| letters.contains(it.as_str())).count()
        };
        values.retain(|it| self.is_stable(it) || words::module_stem(it).is_some());
        values.retain(|it| attribute != "class" || shared(it) > 0);
        values.sort_by_cached_key(|it| std::cmp::Reverse(shared(it)));
        values.truncate(2);
        values
    }
}

fn class_selector(class: &str, quote: char) -> String {
    match words::module_stem(class) {
        Some(stem) => format!("[class*={quote}{stem}{quote}]"),
        None => Css::hook_text("class", class, quote),
    }
}

//! Evaluates a locator. Every list of elements here is in document order, without repeats.

use super::{Css, Element, Locator, Page, Step, TextMatch, xpath};

type Elements<'a> = Vec<Element<'a>>;

impl Page {
    /// The error says, as a clause, which part of the locator cannot be evaluated.
    pub fn find(&self, locator: &Locator) -> Result<Elements<'_>, String> {
        follow(self.roots(), locator)
    }

    /// The index of the first step after which `locator` has nothing left.
    pub fn dead_end(&self, locator: &Locator) -> Option<usize> {
        let mut current = self.roots();
        locator.0.iter().position(|step| {
            let found = advance(&self.roots(), std::mem::take(&mut current), step);
            current = found.unwrap_or_default();
            current.is_empty()
        })
    }

    /// The element that `locator` finds, when it finds exactly one.
    pub fn find_one(&self, locator: &Locator) -> Option<Element<'_>> {
        let [only] = self.find(locator).ok()?[..] else { return None };
        Some(only)
    }
}

fn follow<'a>(scopes: Elements<'a>, locator: &Locator) -> Result<Elements<'a>, String> {
    locator.0.iter().try_fold(scopes.clone(), |current, step| advance(&scopes, current, step))
}

/// `scopes` are where the whole locator started.
fn advance<'a>(
    scopes: &[Element<'a>],
    current: Elements<'a>,
    step: &Step,
) -> Result<Elements<'a>, String> {
    match step {
        Step::XPath(expression) => xpath::select(expression, &current).map(in_order),
        Step::Or(other) => Ok(in_order([current, follow(scopes.to_vec(), other)?].concat())),
        Step::And(other) => Ok(follow(scopes.to_vec(), other)?
            .into_iter()
            .filter(|it| current.contains(it))
            .collect()),
        Step::Chain(inner) => Ok(in_order(
            current
                .into_iter()
                .map(|it| follow(vec![it], inner))
                .collect::<Result<Vec<_>, _>>()?
                .concat(),
        )),
        Step::Css(text) => {
            let css = Css::parse(text)?;
            let found: Result<Vec<_>, _> = current.into_iter().map(|it| css.select(it)).collect();
            Ok(in_order(found?.concat()))
        }
        // Playwright's text search is the one that may also end on the element it starts from.
        Step::Text(_) => narrow(in_order([descendants_of(&current), current].concat()), step),
        _ if step.searches() => narrow(descendants_of(&current), step),
        _ => narrow(current, step),
    }
}

pub(super) fn in_order(mut elements: Elements<'_>) -> Elements<'_> {
    elements.sort_by_key(|element| element.index);
    elements.dedup();
    elements
}

pub(super) fn descendants_of<'a>(scopes: &[Element<'a>]) -> Elements<'a> {
    let mut found = Vec::new();
    let mut covering: Option<Element> = None;
    for &scope in scopes {
        if !scope.is_element()
            || !covering.is_some_and(|outer| scope.lineage().any(|it| it == outer))
        {
            found.extend(scope.descendants());
            covering = Some(scope);
        }
    }
    in_order(found)
}

/// Keeps the elements that `step` accepts.
pub(super) fn narrow<'a>(mut elements: Elements<'a>, step: &Step) -> Result<Elements<'a>, String> {
    match step {
        Step::Css(_) | Step::XPath(_) | Step::Or(_) | Step::And(_) | Step::Chain(_) => {
            return follow(elements, &Locator(vec![step.clone()]));
        }
        Step::Role { role, name, states } => {
            return with_role(elements, role, name.as_ref(), states);
        }
        Step::TestId { attribute: name, value } | Step::Attribute { name, value } => {
            let fits = value.compile()?;
            elements.retain(|it| name.split(',').filter_map(|name| it.attribute(name)).any(&fits));
        }
        Step::Text(text) => {
            let fits = text.compile()?;
            let shows = |it: Element| !it.has_no_text_of_its_own() && fits(it.raw_text());
            elements.retain(|&it| {
                it.is_element()
                    && shows(it)
                    && !it.children().any(shows)
                    && !it.lineage().any(|it| it.tag() == "head")
            });
        }
        Step::Label(text) => {
            let fits = text.compile()?;
            elements.retain(|&it| it.label_texts().into_iter().any(&fits));
        }
        Step::HasText { text, wanted } => {
            let fits = text.compile()?;
            elements.retain(|it| (!it.has_no_text_of_its_own() && fits(it.raw_text())) == *wanted);
        }
        Step::Has { inner, wanted } => {
            let mut kept = Vec::new();
            for element in elements {
                if follow(vec![element], inner)?.is_empty() != *wanted {
                    kept.push(element);
                }
            }
            elements = kept;
        }
        Step::Nth(index) => {
            // Playwright counts what is in a shadow root after what is around it.
            elements.sort_by_key(|it| it.tree_root().index);
            let index = if *index < 0 { index + elements.len() as i64 } else { *index };
            let found = usize::try_from(index).ok().and_then(|index| elements.get(index));
            elements = found.copied().into_iter().collect();
        }
        Step::Visible(visible) => elements.retain(|it| it.is_hidden() != *visible),
        Step::EnterFrame => {
            elements = elements.iter().filter_map(|it| it.content_frame()).collect()
        }
    }
    Ok(elements)
}

fn with_role<'a>(
    mut elements: Elements<'a>,
    role: &str,
    name: Option<&TextMatch>,
    states: &[(String, String)],
) -> Result<Elements<'a>, String> {
    elements.retain(|it| it.role() == role);
    let mut include_hidden = false;
    for (state, wanted) in states {
        if state == "include-hidden" {
            include_hidden = wanted == "true";
        } else if elements.iter().any(|it| it.state(state).is_none()) {
            return Err(format!("the role option `{state}` is not supported"));
        } else {
            elements.retain(|it| it.state(state).as_ref() == Some(wanted));
        }
    }
    elements.retain(|it| include_hidden || !it.is_hidden_from_aria());
    if let Some(name) = name {
        let fits = name.compile()?;
        elements.retain(|it| fits(&it.name()));
    }
    Ok(elements)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::parse_html;

    const PAGE: &str = r#"<title>Save</title>
        <form id=form aria-label=Profile>
          <label for=mail>E-mail</label><input id=mail placeholder="you@example.com">
          <label>Keep <input id=keep type=checkbox checked></label>
          <button id=save class="btn main" data-testid=save><i aria-hidden=true>x</i> Save</button>
          <input id=send type=submit value="Save all">
          <button id=gone style="color: red; display: none">Save</button>
        </form>
        <ul id=list>
          <li id=ann>Ann <a id=edit-ann href=/a>Edit</a></li>
          <li id=bob>Bob <a id=edit-bob href=/b><img alt=Edit></a></li>
        </ul>
        <h2 id=title>Team</h2>"#;

    fn ids(selector: &str) -> Result<String, String> {
        let page = Page::new(&parse_html(PAGE)?);
        let found = page.find(&Locator::from_selector(selector)?)?;
        Ok(found.iter().map(|it| it.attribute("id").unwrap_or("?")).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn finds_what_playwright_finds() {
        for (selector, expected) in [
            ("form > .btn.main", "save"),
            ("#mail ~ button:visible, h2", "save title"),
            ("li + li a", "edit-bob"),
            ("#list >> > li:nth-child(2)", "bob"),
            ("li:has-text('bob') a", "edit-bob"),
            ("li:has(img):not(#ann)", "bob"),
            ("a:text-is('Edit')", "edit-ann"),
            ("text=save", "save send gone"),
            ("data-testid=save", "save"),
            (r#"internal:role=button[name="save"i]"#, "save send"),
            (r#"internal:role=button[include-hidden=true][name="Save"s]"#, "save gone"),
            (r#"internal:role=link[name=/^ed/i] >> nth=-1"#, "edit-bob"),
            ("role=checkbox[checked][name='Keep']", "keep"),
            ("role=heading[level=3]", ""),
            (r#"role=form >> internal:label="mail"i"#, "mail"),
            (r#"internal:attr=[placeholder="YOU@"i]"#, "mail"),
            (r#"li >> internal:has-not-text="ann"i"#, "bob"),
        ] {
            assert_eq!(ids(selector).as_deref(), Ok(expected), "{selector}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_evaluate() {
        for selector in
            ["a:right-of(b)", "li:not(:has-text('a'))", "a >", "text=/(?=a)/", "#1", "//svg:path"]
        {
            assert!(ids(selector).is_err(), "{selector}");
        }
    }
}

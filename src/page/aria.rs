//! Roles, accessible names and states, after HTML-AAM and the accessible name computation.

use super::{Element, style::Property};
use crate::text::{collapse, head};

#[rustfmt::skip]
const ROLE_OF_TAG: &[(&str, &str)] = &[
    ("article", "article"), ("aside", "complementary"), ("blockquote", "blockquote"),
    ("button", "button"), ("caption", "caption"), ("code", "code"), ("datalist", "listbox"),
    ("dd", "definition"), ("del", "deletion"), ("details", "group"), ("dfn", "term"),
    ("dialog", "dialog"), ("dt", "term"), ("em", "emphasis"), ("fieldset", "group"),
    ("figure", "figure"), ("h1", "heading"), ("h2", "heading"), ("h3", "heading"),
    ("h4", "heading"), ("h5", "heading"), ("h6", "heading"), ("hr", "separator"),
    ("html", "document"), ("ins", "insertion"), ("li", "listitem"), ("main", "main"),
    ("mark", "mark"), ("math", "math"), ("menu", "list"), ("meter", "meter"),
    ("nav", "navigation"), ("ol", "list"), ("optgroup", "group"), ("option", "option"),
    ("output", "status"), ("p", "paragraph"), ("progress", "progressbar"), ("search", "search"),
    ("strong", "strong"), ("sub", "subscript"), ("sup", "superscript"), ("svg", "img"),
    ("table", "table"), ("tbody", "rowgroup"), ("td", "cell"), ("textarea", "textbox"),
    ("tfoot", "rowgroup"), ("thead", "rowgroup"), ("time", "time"), ("tr", "row"), ("ul", "list"),
];

/// Those that no tag has by itself, or only in some places.
#[rustfmt::skip]
const OTHER_ROLES: &[&str] = &[
    "alert", "alertdialog", "application", "banner", "cell", "checkbox", "columnheader", "combobox",
    "contentinfo", "directory", "feed", "form", "generic", "grid", "gridcell", "link", "log", "marquee",
    "menu", "menubar", "menuitem", "menuitemcheckbox", "menuitemradio", "none", "note", "presentation",
    "radio", "radiogroup", "region", "rowheader", "scrollbar", "searchbox", "slider", "spinbutton",
    "switch", "tab", "tablist", "tabpanel", "timer", "toolbar", "tooltip", "tree", "treegrid", "treeitem",
];

#[rustfmt::skip]
const NAMED_BY_CONTENT: &[&str] = &[
    "button", "cell", "checkbox", "columnheader", "gridcell", "heading", "link", "menuitem",
    "menuitemcheckbox", "menuitemradio", "option", "radio", "row", "rowheader", "switch", "tab",
    "tooltip", "treeitem",
];

#[rustfmt::skip]
const INLINE_TAGS: &[&str] = &[
    "a", "abbr", "b", "bdi", "bdo", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd",
    "label", "mark", "q", "s", "slot", "small", "span", "strong", "sub", "sup", "svg", "time", "u",
];

impl<'a> Element<'a> {
    /// Empty when it has none.
    pub fn role(self) -> &'a str {
        let is_role =
            |role: &&str| OTHER_ROLES.contains(role) || ROLE_OF_TAG.iter().any(|it| it.1 == *role);
        if let Some(role) =
            self.attribute("role").and_then(|it| it.split_whitespace().find(is_role))
        {
            return role;
        }
        let owner = |tags: &[&str]| {
            self.lineage().find(|it| tags.contains(&it.tag())).and_then(|it| it.attribute("role"))
        };
        let owners_role = match self.tag() {
            "td" | "th" | "tr" | "tbody" | "thead" | "tfoot" => owner(&["table"]),
            "li" => owner(&["ul", "ol"]),
            _ => None,
        };
        let is_labelled = self.has("aria-label") || self.has("aria-labelledby");
        let in_section = || {
            let sections = ["article", "aside", "main", "nav", "section"];
            self.lineage().any(|it| sections.contains(&it.tag()))
        };
        let size = self.attribute("size").and_then(|it| it.parse().ok()).unwrap_or(0);
        match self.tag() {
            _ if matches!(owners_role, Some("none" | "presentation")) => "presentation",
            "td" if matches!(owners_role, Some("grid" | "treegrid")) => "gridcell",
            "a" | "area" if self.has("href") => "link",
            "form" if is_labelled => "form",
            "section" if is_labelled => "region",
            "header" if !in_section() => "banner",
            "footer" if !in_section() => "contentinfo",
            "img" if self.attribute("alt") == Some("") => "presentation",
            "img" => "img",
            "select" if self.has("multiple") || size > 1 => "listbox",
            "select" => "combobox",
            "th" if self.heads_row() => "rowheader",
            "th" => "columnheader",
            "input" => match self.input_type().as_str() {
                "hidden" => "",
                "button" | "submit" | "reset" | "image" | "file" => "button",
                "checkbox" => "checkbox",
                "radio" => "radio",
                "range" => "slider",
                "number" => "spinbutton",
                _ if self.has("list") => "combobox",
                "search" => "searchbox",
                _ => "textbox",
            },
            tag => ROLE_OF_TAG.iter().find(|(it, _)| *it == tag).map_or("", |(_, role)| role),
        }
    }

    /// Without a `scope`, a header is its row's when data stands next to it.
    fn heads_row(self) -> bool {
        let before =
            self.parent().and_then(|row| row.children().take_while(|it| *it != self).last());
        let is_data = |it: Self| {
            it.tag() == "td" && (!it.text().is_empty() || it.children().next().is_some())
        };
        match self.attribute("scope") {
            Some(scope) => scope.starts_with("row"),
            None => before.into_iter().chain(self.later_siblings().next()).any(is_data),
        }
    }

    pub fn name(self) -> String {
        let referenced = self.labelled_by().into_iter().map(|it| it.spoken(self));
        let referenced = collapse(&referenced.collect::<Vec<_>>().join(" "));
        if !referenced.is_empty() {
            return referenced;
        }
        let labels = || {
            let texts: Vec<_> = self.labels().into_iter().map(|it| it.spoken(self)).collect();
            filled(&texts.join(" "))
        };
        let content = || filled(&self.spoken_content(self));
        filled(self.attribute("aria-label").unwrap_or(""))
            .or_else(labels)
            .or_else(|| self.native_name())
            .or_else(|| NAMED_BY_CONTENT.contains(&self.role()).then(content).flatten())
            .or_else(|| filled(self.attribute("title")?))
            .or_else(|| filled(self.attribute("placeholder")?))
            .unwrap_or_default()
    }

    /// Describes the element for people, as in `button "Add item"`. With no role it goes by its tag,
    /// and with no name by its text or id. What was typed into it is never shown.
    pub fn summary(self) -> String {
        let kind = match self.role() {
            "" | "generic" | "none" | "presentation" => self.tag(),
            role => role,
        };
        let is_typed = self.tag() == "textarea" || self.has("contenteditable");
        let name =
            filled(&self.name()).or_else(|| if is_typed { None } else { filled(&self.text()) });
        match (name, self.attribute("id")) {
            (Some(name), _) => format!("{kind} \"{}\"", head(&name, 80)),
            (None, Some(id)) => format!("{kind} #{}", head(id, 80)),
            (None, None) => kind.to_owned(),
        }
    }

    /// The text that `getByLabel` would find it by.
    pub fn label(self) -> String {
        collapse(self.label_texts().first().unwrap_or(&""))
    }

    pub(super) fn label_texts(self) -> Vec<&'a str> {
        let mut labels = self.labelled_by();
        if labels.is_empty() {
            if let Some(label) = self.attribute("aria-label").filter(|it| !it.trim().is_empty()) {
                return vec![label];
            }
            labels = self.labels();
        }
        labels.into_iter().map(Self::raw_text).collect()
    }

    fn labelled_by(self) -> Vec<Self> {
        let ids = self.attribute("aria-labelledby").unwrap_or("").split_whitespace();
        ids.filter_map(|id| self.by_id(id)).collect()
    }

    fn native_name(self) -> Option<String> {
        let child = |tag| filled(self.children().find(|it| it.tag() == tag)?.raw_text());
        match (self.tag(), self.input_type().as_str()) {
            (_, "submit") => filled(self.attribute("value").unwrap_or("Submit")),
            (_, "reset") => filled(self.attribute("value").unwrap_or("Reset")),
            (_, "button") => filled(self.attribute("value")?),
            ("img" | "area", _) | (_, "image") => filled(self.attribute("alt")?),
            ("fieldset", _) => child("legend"),
            ("figure", _) => child("figcaption"),
            ("table", _) => child("caption"),
            ("svg", _) => child("title"),
            _ => None,
        }
    }

    /// What this node adds to the name of `named`.
    fn spoken(self, named: Self) -> String {
        if !self.is_element() {
            return self.raw_text().to_owned();
        }
        filled(self.attribute("aria-label").unwrap_or(""))
            .or_else(|| self.native_name())
            .or_else(|| Some(self.spoken_content(named)).filter(|text| !text.is_empty()))
            .or_else(|| filled(self.attribute("title")?))
            .unwrap_or_default()
    }

    fn spoken_content(self, named: Self) -> String {
        let heard = self.shown_nodes().into_iter().filter(|&node| {
            node != named
                && !node.hides_itself()
                && !(node.is_element() && node.is_invisible() && !named.is_invisible())
                && node.attribute("aria-hidden") != Some("true")
        });
        heard
            .map(|node| {
                let tag = node.tag();
                let is_inline = node.style(Property::Display).map_or(
                    !node.is_element() || INLINE_TAGS.contains(&tag) || tag.contains('-'),
                    |it| it == "inline",
                );
                if is_inline { node.spoken(named) } else { format!(" {} ", node.spoken(named)) }
            })
            .collect()
    }

    fn hides_itself(self) -> bool {
        let folded = self.is_element()
            && self.tag() != "summary"
            && self.parent().is_some_and(|it| it.tag() == "details" && !it.has("open"));
        let is_hidden_by_default = self.has("hidden")
            || self.tag() == "datalist"
            || (self.tag() == "dialog" && !self.has("open"));
        folded
            || self.lacks_slot()
            // This one keeps its `display`.
            || self.attribute("hidden") == Some("until-found")
            || self.has_no_text_of_its_own()
            || self.input_type() == "hidden"
            || self.style(Property::Display).map_or(is_hidden_by_default, |it| it == "none")
    }

    pub fn is_hidden(self) -> bool {
        self.is_not_rendered(Self::hides_itself) || self.is_invisible()
    }

    pub fn is_hidden_from_aria(self) -> bool {
        self.is_hidden() || self.lineage().any(|it| it.attribute("aria-hidden") == Some("true"))
    }

    pub fn is_disabled(self) -> bool {
        self.has("disabled")
            || self.lineage().any(|it| {
                it.attribute("aria-disabled") == Some("true")
                    || (it.tag() == "fieldset" && it.has("disabled"))
            })
    }

    /// A state that `getByRole` filters on, as text. `None` for one that we do not know.
    pub(super) fn state(self, name: &str) -> Option<String> {
        let aria = self.attribute(&format!("aria-{name}"));
        Some(match name {
            "level" => aria.or(self.tag().strip_prefix('h')).unwrap_or("").to_owned(),
            "disabled" => self.is_disabled().to_string(),
            "checked" | "selected" if self.has(name) => "true".to_owned(),
            "checked" | "selected" | "pressed" => aria.unwrap_or("false").to_owned(),
            "expanded" => aria.unwrap_or("").to_owned(),
            _ => return None,
        })
    }
}

fn filled(text: &str) -> Option<String> {
    Some(collapse(text)).filter(|text| !text.is_empty())
}

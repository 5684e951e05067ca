//! The kinds of control, by what a test can do with each.

use crate::page::Element;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    Clickable,
    Field,
    Select,
    Toggle,
    Upload,
    /// The element is not a control.
    #[default]
    Content,
}

impl Kind {
    pub fn of(element: Element) -> Self {
        match element.role() {
            _ if element.input_type() == "file" => Self::Upload,
            _ if element.tag() == "select" => Self::Select,
            "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio" => Self::Toggle,
            _ if element.attribute("contenteditable").is_some_and(|it| it != "false") => {
                Self::Field
            }
            "combobox" if !matches!(element.tag(), "input" | "textarea") => Self::Clickable,
            "textbox" | "searchbox" | "spinbutton" | "combobox" | "slider" => Self::Field,
            "button" | "link" | "menuitem" | "tab" | "option" | "treeitem" => Self::Clickable,
            _ if matches!(element.tag(), "a" | "summary") || element.has("onclick") => {
                Self::Clickable
            }
            _ => Self::Content,
        }
    }

    pub fn is_control(self) -> bool {
        self != Self::Content
    }

    /// Whether the control holds a value of a form.
    pub fn is_input(self) -> bool {
        !matches!(self, Self::Clickable | Self::Content)
    }
}

/// Returns the control that an icon or a span stands for, or else the element itself.
pub fn control_around(element: Element<'_>) -> Element<'_> {
    let has_control_role = |it: &Element| Kind::of(*it).is_control() && !it.role().is_empty();
    element.lineage().take(4).find(has_control_role).unwrap_or(element)
}

/// Whether its markup says that it shows something which is hidden now.
pub fn says_it_opens(element: Element) -> bool {
    let is = |name, value| element.attribute(name) == Some(value);
    let has_popup =
        element.attribute("aria-haspopup").is_some_and(|it| !matches!(it, "false" | "listbox"));
    let is_folded =
        element.tag() == "summary" && element.parent().is_some_and(|it| !it.has("open"));
    let is_closed =
        is("aria-expanded", "false") || has_popup || is_folded || element.has("popovertarget");
    (element.role() == "tab" && !is("aria-selected", "true"))
        || (is_closed && !is("aria-expanded", "true") && element.role() != "combobox")
}

//! Which elements an action can be meant for.

use super::Declined;
use crate::page::Element;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Clickable,
    Field,
    Choice,
    Toggle,
    Upload,
    /// Not a control.
    Content,
}

#[rustfmt::skip]
const NEEDS: &[(&[&str], Kind)] = &[
    (&["fill", "type", "clear", "pressSequentially"], Kind::Field),
    (&["selectOption"], Kind::Choice),
    (&["check", "uncheck", "setChecked", "isChecked"], Kind::Toggle),
    (&["setInputFiles"], Kind::Upload),
];

const POINTER_ACTIONS: &[&str] = &["click", "dblclick", "tap"];

impl Kind {
    pub fn of(element: Element) -> Self {
        match element.role() {
            _ if element.input_type() == "file" => Self::Upload,
            _ if element.tag() == "select" => Self::Choice,
            "button" | "link" | "menuitem" | "tab" => Self::Clickable,
            "textbox" | "searchbox" | "spinbutton" | "combobox" | "slider" => Self::Field,
            "checkbox" | "radio" | "switch" => Self::Toggle,
            _ if element.attribute("contenteditable").is_some_and(|it| it != "false") => {
                Self::Field
            }
            _ if element.tag() == "a" || element.has("onclick") => Self::Clickable,
            _ => Self::Content,
        }
    }

    /// Whether it holds a value of a form.
    pub fn is_input(self) -> bool {
        !matches!(self, Self::Clickable | Self::Content)
    }
}

fn needed_by(action: &str) -> Option<Kind> {
    NEEDS.iter().find(|(actions, _)| actions.contains(&action)).map(|(_, kind)| *kind)
}

pub fn suits(element: Element, action: &str) -> bool {
    needed_by(action).is_none_or(|kind| Kind::of(element) == kind)
}

/// Whether the action operates a control, where others only read or wait.
pub fn operates(action: &str) -> bool {
    POINTER_ACTIONS.contains(&action) || action == "press" || needed_by(action).is_some()
}

/// A run that is bound to fail is not worth its real clicks.
pub fn check_usable(element: Element, action: &str) -> Result<(), Declined> {
    let state = match () {
        () if !operates(action) || action == "setInputFiles" => return Ok(()),
        () if element.is_hidden() => "hidden",
        () if element.is_disabled() => "disabled",
        () if !suits(element, action) => "another kind of control",
        () => return Ok(()),
    };
    Err(format!("the element that fits, {}, is {state}", element.describe()))
}

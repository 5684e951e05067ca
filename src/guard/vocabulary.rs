//! What the names of Playwright's, Stepwright's and Node's methods mean to the guard.

use crate::{
    script::{Kind, Tree},
    text::regex,
};

/// Actions whose first argument is what is entered.
#[rustfmt::skip]
pub const ENTERS: &[&str] = &[
    "fill", "type", "pressSequentially", "insertText", "selectOption", "setInputFiles", "setFiles",
    "setChecked", "press", "dragTo", "dragAndDrop",
];
const OPERATES: &[&str] = &["click", "dblclick", "tap", "check", "uncheck", "dispatchEvent"];
/// Actions that cannot stand in for one that operates a control.
pub const APPROACHES: &[&str] =
    &["hover", "focus", "blur", "scrollIntoViewIfNeeded", "selectText", "clear"];

#[rustfmt::skip]
pub const READS: &[&str] = &[
    "textContent", "innerText", "innerHTML", "inputValue", "getAttribute", "allTextContents",
    "allInnerTexts", "count", "isVisible", "isHidden", "isChecked", "isEnabled", "isDisabled",
    "isEditable", "boundingBox", "$", "$$", "$eval", "$$eval", "evaluate", "evaluateAll", "elementHandles",
];

/// Calls that declare a test, a hook or a step, when they are given a function.
#[rustfmt::skip]
pub const DECLARES: &[&str] = &[
    "test", "it", "setup", "teardown", "describe", "serial", "parallel", "step", "checkpoint", "only",
    "skip", "fixme", "fail", "beforeEach", "beforeAll", "afterEach", "afterAll", "before", "after",
];

pub const SETS_TIMEOUT: &[&str] =
    &["setDefaultTimeout", "setDefaultNavigationTimeout", "setTimeout"];

/// Waits that would pass on any page.
pub const EMPTY_WAITS: &[&str] = &["waitForTimeout", "waitForLoadState"];

/// Methods that change their object, or with `Object.` their first argument.
#[rustfmt::skip]
pub const MUTATES: &[&str] = &[
    "push", "pop", "shift", "unshift", "splice", "sort", "reverse", "set", "add", "delete", "assign",
    "defineProperty", "defineProperties", "setPrototypeOf",
];

pub fn operates(method: &str) -> bool {
    ENTERS.contains(&method) || OPERATES.contains(&method)
}

pub fn is_assertion(root: &str) -> bool {
    matches!(root, "expect" | "assert")
}

/// Matchers whose subject is a locator or a page.
pub fn matches_locator(matcher: &str) -> bool {
    regex!(
        r"(?x)^to(Be(Attached|Checked|Disabled|Editable|Empty|Enabled|Focused|Hidden|InViewport|Visible)
        |Contain(Text|Class)|MatchAriaSnapshot
        |Have(Accessible\w+|Attribute|Class|Count|CSS|Id|JSProperty|Role|Screenshot|Text|Title|URL|Values?))$"
    )
    .is_match(matcher)
}

/// The first argument, where a page or a frame takes it for a selector.
pub fn selector_among<'a>(
    receiver: &Tree,
    method: &str,
    arguments: &'a [Tree],
) -> Option<&'a Tree> {
    let first = arguments.first().filter(|it| it.kind != Kind::Object && !it.is_function())?;
    let takes_value =
        ENTERS.contains(&method) || matches!(method, "getAttribute" | "dispatchEvent");
    let has_value = arguments
        .get(1)
        .is_some_and(|it| it.kind != Kind::Object || (is_page(receiver) && takes_value));
    let takes_none = method.starts_with("evaluate")
        || matches!(receiver.text.as_str(), "keyboard" | "mouse" | "touchscreen");
    (!takes_none && (!takes_value || has_value)).then_some(first)
}

pub fn is_page(receiver: &Tree) -> bool {
    regex!(r"^(page|frame|popup|newPage|tab)\d*$").is_match(&receiver.text)
}

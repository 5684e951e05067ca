//! What the methods of Playwright and Stepwright do. The calls that build a locator belong to the
//! syntax of locators, so `script` lists those.

use crate::script::is_locator_method;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Builds a locator, and does nothing yet.
    Locate,
    /// Operates a control with the pointer, or answers a dialog.
    Click,
    /// Puts its first argument into a control.
    Enter,
    Press,
    /// Gets to a control without operating it.
    Approach,
    /// Sends an event that no user has caused.
    Dispatch,
    Read,
    /// Returns elements, and does not mind when several match.
    Pick,
    /// Runs a function in the page, and returns its result.
    Evaluate,
    Wait,
    /// A wait that ends on any page.
    WaitForLoad,
    Sleep,
    Navigate,
    SetTimeout,
    /// Registers a function that runs when something appears.
    Listen,
    /// Gives a name to a part of a script.
    Group,
    /// Returns what Playwright knows already.
    Get,
    /// Changes what the page gets from its server or its browser.
    Mock,
    /// Puts code or styles into the page.
    Inject,
    /// Decides whether a test runs or counts.
    Skip,
    Retry,
}

#[rustfmt::skip]
const METHODS: &[(Method, &[&str])] = &[
    (Method::Click, &["click", "dblclick", "tap", "check", "uncheck", "accept", "dismiss"]),
    (Method::Enter, &[
        "fill", "type", "pressSequentially", "insertText", "selectOption", "setInputFiles", "setFiles",
        "setChecked", "clear", "dragTo", "dragAndDrop",
    ]),
    (Method::Press, &["press"]),
    (Method::Approach, &["hover", "focus", "blur", "scrollIntoViewIfNeeded", "selectText", "wheel", "bringToFront"]),
    (Method::Dispatch, &["dispatchEvent"]),
    (Method::Read, &[
        "textContent", "innerText", "innerHTML", "inputValue", "getAttribute", "allTextContents",
        "allInnerTexts", "count", "isVisible", "isHidden", "isChecked", "isEnabled", "isDisabled",
        "isEditable", "boundingBox", "ariaSnapshot", "title", "content", "url",
    ]),
    (Method::Pick, &["$", "$$", "all", "elementHandle", "elementHandles"]),
    (Method::Evaluate, &["evaluate", "evaluateAll", "evaluateHandle", "$eval", "$$eval"]),
    (Method::Wait, &[
        "waitFor", "waitForSelector", "waitForURL", "waitForNavigation", "waitForFunction", "waitForEvent",
        "waitForRequest", "waitForResponse", "waitForElementState",
    ]),
    (Method::WaitForLoad, &["waitForLoadState"]),
    (Method::Sleep, &["waitForTimeout", "pause"]),
    (Method::Navigate, &["goto", "reload", "goBack", "goForward", "setContent"]),
    (Method::SetTimeout, &["setDefaultTimeout", "setDefaultNavigationTimeout", "setTimeout", "slow"]),
    (Method::Listen, &["on", "once", "addLocatorHandler"]),
    (Method::Group, &["step", "checkpoint", "endCheckpoint"]),
    (Method::Get, &[
        "page", "context", "pages", "frame", "frames", "mainFrame", "keyboard", "mouse", "request", "response",
        "method", "status", "ok", "headers", "postData", "postDataJSON", "resourceType", "json", "text",
        "message", "suggestedFilename", "viewportSize", "isClosed", "info",
    ]),
    (Method::Mock, &[
        "route", "unroute", "unrouteAll", "routeFromHAR", "routeWebSocket", "fulfill", "addCookies",
        "clearCookies", "setExtraHTTPHeaders", "setOffline", "setStorageState", "clock", "use",
        "setViewportSize", "emulateMedia", "setGeolocation", "grantPermissions",
    ]),
    (Method::Inject, &[
        "addInitScript", "addScriptTag", "addStyleTag", "exposeBinding", "exposeFunction", "newCDPSession",
        "newBrowserCDPSession",
    ]),
    (Method::Skip, &["skip", "fixme", "fail", "only", "todo", "expectedStatus"]),
    (Method::Retry, &["toPass"]),
];

/// Matchers that ask at least as much as another, each after the one that it may replace.
#[rustfmt::skip]
pub const STRONGER_MATCHERS: &[(&str, &str)] = &[
    ("toContainText", "toHaveText"), ("toBeAttached", "toBeVisible"), ("toEqual", "toStrictEqual"),
    ("not.toBeVisible", "toBeHidden"), ("toBeHidden", "not.toBeVisible"),
];

/// Methods that read a value once, each with the matcher that waits for that value.
#[rustfmt::skip]
pub const RETRYING_MATCHERS: &[(&str, &str)] = &[
    ("textContent", "toHaveText"), ("innerText", "toHaveText"), ("allTextContents", "toHaveText"),
    ("inputValue", "toHaveValue"), ("count", "toHaveCount"), ("isVisible", "toBeVisible"),
    ("isHidden", "toBeHidden"), ("isChecked", "toBeChecked"), ("isEnabled", "toBeEnabled"),
    ("isDisabled", "toBeDisabled"), ("isEditable", "toBeEditable"), ("title", "toHaveTitle"), ("url", "toHaveURL"),
];

/// The retrying assertion that asks of an element what `matcher` asks of the value that `read` gives.
/// It comes with whether it is negated, and whether it takes `expected`, which is code.
pub fn retrying_matcher(
    read: &str,
    matcher: &str,
    expected: &str,
) -> Option<(&'static str, bool, bool)> {
    // The matchers for text also see what is hidden, and `innerText` does not.
    let own = RETRYING_MATCHERS.iter().find(|it| it.0 == read && read != "innerText")?.1;
    let (is_flag, is_text) = (read.starts_with("is"), read == "textContent");
    match (matcher, expected) {
        ("toBeTruthy", _) | ("toBe" | "toEqual", "true") if is_flag => Some((own, false, false)),
        ("toBeFalsy", _) | ("toBe" | "toEqual", "false") if is_flag => Some((own, true, false)),
        ("toBe" | "toEqual" | "toStrictEqual", _) if !is_flag => Some((own, false, true)),
        ("toContain", _) if is_text => Some(("toContainText", false, true)),
        _ => None,
    }
}

pub fn method(name: &str) -> Option<Method> {
    if is_locator_method(name) {
        return Some(Method::Locate);
    }
    METHODS.iter().find(|(_, names)| names.contains(&name)).map(|(method, _)| *method)
}

/// Whether the matcher's subject is a locator or a page. Such a matcher returns a promise.
pub fn is_page_matcher(matcher: &str) -> bool {
    crate::text::regex!(
        r"(?x)(^|\.)to(Be(Attached|Checked|Disabled|Editable|Empty|Enabled|Focused|Hidden|InViewport|Visible)
        |Contain(Text|Class)|MatchAriaSnapshot
        |Have(Accessible\w+|Attribute|Class|Count|CSS|Id|JSProperty|Role|Screenshot|Text|Title|URL|Values?))$"
    )
    .is_match(matcher)
}

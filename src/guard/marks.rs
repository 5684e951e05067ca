//! Constructs that a repair may keep but never add.

use super::Rule;
use crate::{
    script::{Kind, Tree},
    text::regex,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub rule: Rule,
    pub what: String,
}

/// Methods, by the rule that forbids a new use.
#[rustfmt::skip]
const MEMBERS: &[(Rule, &[&str])] = &[
    (Rule::Force, &["dispatchEvent"]),
    (Rule::Retries, &["toPass"]),
    (Rule::Navigation, &["goto", "reload", "goBack", "goForward", "setContent"]),
    (Rule::Mocks, &[
        "route", "unroute", "unrouteAll", "routeFromHAR", "routeWebSocket", "fulfill", "request",
        "addCookies", "setExtraHTTPHeaders", "setOffline", "setStorageState", "clock", "localStorage",
        "sessionStorage",
    ]),
    (Rule::Scripting, &[
        "evaluate", "evaluateAll", "evaluateHandle", "$eval", "$$eval", "addInitScript", "addScriptTag",
        "addStyleTag", "exposeBinding", "exposeFunction", "newCDPSession", "newBrowserCDPSession",
    ]),
    (Rule::Skip, &["expectedStatus"]),
];

/// Variables.
#[rustfmt::skip]
const NAMES: &[(Rule, &[&str])] = &[
    (Rule::Skip, &["xit", "xtest", "xdescribe"]),
    (Rule::Mocks, &["fetch", "XMLHttpRequest", "WebSocket"]),
    (Rule::Imports, &["eval", "Function", "Reflect", "Proxy", "globalThis", "global", "createRequire"]),
];

/// Options, each with the value that is harmless.
#[rustfmt::skip]
const OPTIONS: &[(Rule, &str, &str)] = &[
    (Rule::Force, "force", "false"), (Rule::Removed, "trial", "false"), (Rule::Position, "strict", "true"),
    (Rule::Skip, "skip", "false"), (Rule::Skip, "only", "false"), (Rule::Skip, "todo", "false"),
    (Rule::Skip, "critical", "true"), (Rule::Skip, "required", "true"), (Rule::Swallowed, "onError", ""),
    (Rule::Retries, "retries", "0"), (Rule::Retries, "retry", "0"), (Rule::Sleep, "slowMo", "0"),
];

const TEST_MODIFIERS: &[&str] = &["skip", "fixme", "fail", "only", "todo"];
const REQUESTS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "fetch", "newContext"];
/// Between two keys, or in a long press.
const LONGEST_DELAY_MS: u32 = 500;
const SLEEPS: &[&str] = &["waitForTimeout", "setTimeout", "setInterval", "sleep", "delay", "pause"];

#[rustfmt::skip]
const MODULES: &[&str] = &[
    "child_process", "cluster", "process", "worker_threads", "vm", "module", "inspector", "fs", "net",
    "tls", "dgram", "dns", "http", "https", "http2", "undici", "axios", "got", "ky", "node-fetch",
    "cross-fetch", "superagent", "supertest", "ws", "nock", "msw", "execa", "shelljs", "zx", "cross-spawn",
];

fn mark(rule: Rule, what: impl Into<String>) -> Option<Mark> {
    Some(Mark { rule, what: what.into() })
}

/// Arguments, roughly, so that a changed number is a new mark.
fn sketch(trees: &[Tree]) -> String {
    let parts = trees.iter().map(|it| format!("{}{}", it.text, sketch(&it.children)));
    parts.collect::<Vec<_>>().join(" ")
}

fn is_test(tree: &Tree) -> bool {
    regex!(r"^(test|it|describe|setup|base|t|testInfo|info|step|ctx|context)$")
        .is_match(tree.root())
}

/// For the node itself, without its children.
pub fn of(tree: &Tree) -> Option<Mark> {
    let text = tree.text.as_str();
    let listed = |table: &[(Rule, &[&str])]| {
        table.iter().find(|it| it.1.contains(&text)).and_then(|it| mark(it.0, text))
    };
    let first = tree.children.first();
    match tree.kind {
        Kind::Name => listed(NAMES),
        Kind::Member if TEST_MODIFIERS.contains(&text) && is_test(tree) => mark(Rule::Skip, text),
        Kind::Member if first?.text == "process" && !matches!(text, "env" | "platform" | "cwd") => {
            mark(Rule::Exit, format!("process.{text}"))
        }
        Kind::Member if first?.text == "expect" && matches!(text, "extend" | "configure") => {
            mark(Rule::WeakerMatcher, format!("expect.{text}"))
        }
        Kind::Member if first?.text == "test" && text == "use" => mark(Rule::Mocks, "test.use"),
        // `response.request()` and `download.path()` only look.
        Kind::Member
            if text == "request"
                && !regex!("(?i)page|context|ctx|playwright").is_match(&first?.text) =>
        {
            None
        }
        Kind::Member if first?.text == "request" && REQUESTS.contains(&text) => {
            mark(Rule::Mocks, format!("request.{text}"))
        }
        Kind::Member
            if matches!(text, "$" | "$$" | "all" | "elementHandles")
                && first?.text != "Promise" =>
        {
            mark(Rule::Position, format!("`{text}`, which does not mind several matches"))
        }
        Kind::Member => listed(MEMBERS),
        Kind::Index
            if first?.any(&|it| matches!(it.text.as_str(), "all" | "$$" | "elementHandles")) =>
        {
            mark(Rule::Position, "an index into a list of elements")
        }
        Kind::Index if regex!(r"^(page|test|process|expect)$").is_match(&first?.text) => {
            mark(Rule::Imports, "a method whose name is put together at run time")
        }
        Kind::Property if text == "delay" => {
            let value = sketch(&tree.children);
            mark(Rule::Sleep, format!("delay: {value}"))
                .filter(|_| !value.parse::<u32>().is_ok_and(|it| it <= LONGEST_DELAY_MS))
        }
        Kind::Property => {
            let (rule, _, harmless) = OPTIONS.iter().find(|it| it.1 == text)?;
            let value = sketch(&tree.children);
            mark(*rule, format!("{text}: {value}")).filter(|_| value != *harmless)
        }
        Kind::Import => module(text),
        Kind::Other if text == "require" => module(&first?.text),
        Kind::Loop if text == "while" => mark(Rule::Retries, "a loop that repeats"),
        Kind::Call => of_call(tree),
        _ => None,
    }
}

fn of_call(tree: &Tree) -> Option<Mark> {
    let (receiver, method, arguments) = tree.as_call()?;
    let with_arguments = || format!("{method}({})", sketch(arguments));
    match method {
        "require" => match arguments.first()? {
            name if name.kind == Kind::Text => module(&name.text),
            _ => mark(Rule::Imports, "an import that is put together at run time"),
        },
        "first" | "last" | "nth" if receiver.is_some() => {
            mark(Rule::Position, format!(".{}", with_arguments()))
        }
        "click" | "dblclick" | "tap"
            if matches!(receiver?.text.as_str(), "mouse" | "touchscreen") =>
        {
            mark(Rule::Position, format!("a {} at coordinates", with_arguments()))
        }
        "setTimeout" if receiver.is_some_and(is_test) => None,
        "wait" if receiver?.text == "Atomics" => mark(Rule::Sleep, "Atomics.wait"),
        "waitForFunction"
            if arguments.first().is_some_and(|it| {
                !it.is_function()
                    && regex!(r"[^=!<>]=[^=>]|\.(click|remove|submit)\(").is_match(&it.text)
            }) =>
        {
            mark(Rule::Scripting, "a wait that changes the page")
        }
        _ if SLEEPS.contains(&method) && (receiver.is_none() || method.contains("Timeout")) => {
            mark(Rule::Sleep, with_arguments())
        }
        _ => None,
    }
}

fn module(name: &str) -> Option<Mark> {
    let name = name.trim_start_matches("node:").split('/').next()?;
    let rule = if name == "timers" {
        Rule::Sleep
    } else {
        MODULES.contains(&name).then_some(Rule::Imports)?
    };
    mark(rule, format!("the module {name}"))
}

/// A function that runs in the page may look at it, but not change it.
pub fn in_callback(function: &Tree, callee: &str) -> Option<Mark> {
    let changes = |it: &Tree| {
        let changes_dom = regex!(
            r"^(click|submit|requestSubmit|remove\w*|(set|toggle)\w+|append\w*|prepend|insert\w+|replace(With|Child\w*|State)|pushState|assign|write|add|close|show\w*)$"
        );
        (it.kind == Kind::Assignment
            && it.children.first().is_some_and(|it| it.kind != Kind::Name || it.text == "location"))
            || it.as_call().is_some_and(|(receiver, method, _)| {
                receiver.is_some() && changes_dom.is_match(method)
            })
    };
    let runs_in_page = callee == "waitForFunction" || callee.contains("eval");
    (runs_in_page && function.any(&changes)).then(|| Mark {
        rule: Rule::Scripting,
        what: format!(
            "code that changes the page ({})",
            crate::text::digest(&sketch(&function.children))
        ),
    })
}

pub fn in_selector(selector: &str) -> Vec<Mark> {
    let positions =
        regex!(r"nth=-?\d+|:nth-[\w-]+\([^)]*\)|:(first|last)-(child|of-type)|\[(\d+|last\(\))\]");
    positions
        .find_iter(&regex!(r#""[^"]*"|'[^']*'"#).replace_all(selector, ""))
        .map(|it| Mark { rule: Rule::Position, what: it.as_str().to_owned() })
        .collect()
}

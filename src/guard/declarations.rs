//! Finds the tests that a program declares, and gives each the steps that run for it.

use std::collections::HashSet;

use super::{
    Rule,
    step::{Condition, Role, Step},
    term::{Place, Term},
};
use crate::{playwright::api::Method, script::Kind};

/// The last name in a call that declares a test. It is empty for a `test` that `extend` has made.
const TESTS: &[&str] =
    &["", "test", "it", "xtest", "xit", "only", "skip", "fixme", "fail", "todo", "concurrent"];

/// The words in a declaration that keep a test from running or from counting.
const SKIPS: &[&str] = &["skip", "fixme", "fail", "todo", "xtest", "xit", "xdescribe"];

/// The fixtures that Playwright reads itself, so that a test uses them without asking.
#[rustfmt::skip]
const BUILT_IN_FIXTURES: &[&str] = &[
    "page", "context", "browser", "request", "playwright", "acceptDownloads", "actionTimeout", "baseURL",
    "browserName", "bypassCSP", "channel", "clientCertificates", "colorScheme", "connectOptions",
    "contextOptions", "deviceScaleFactor", "extraHTTPHeaders", "geolocation", "hasTouch", "headless",
    "httpCredentials", "ignoreHTTPSErrors", "isMobile", "javaScriptEnabled", "launchOptions", "locale",
    "navigationTimeout", "offline", "permissions", "proxy", "serviceWorkers", "storageState",
    "testIdAttribute", "timezoneId", "userAgent", "viewport",
];

/// A test, or a group on the way to one, with all that it has from the groups around it.
#[derive(Clone, Default)]
pub struct Test<'a> {
    /// The titles of its groups and its own, with what is known filled in.
    pub titles: Vec<String>,
    /// The same titles, but as written where a loop or a run decides them.
    pub written_titles: Vec<String>,
    /// Where it is declared. If that is in another file, this is its innermost group in the script.
    pub place: Place,
    /// The conditions under which it is declared.
    pub conditions: Vec<&'a Condition>,
    pub skip: Option<Skip>,
    pub body: &'a [Step],
    is_in_loop: bool,
    /// The steps that run when its file and its groups are loaded.
    setup: Vec<Step>,
    /// The fixtures that are declared, and the names of those that the test asks for.
    fixtures: Vec<&'a Step>,
    requested: &'a [String],
    before: Vec<&'a Step>,
    after: Vec<&'a Step>,
}

/// Why a test does not run, or does not count.
#[derive(Clone)]
pub struct Skip {
    /// A clause.
    pub what: String,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Declaration {
    Test,
    Group,
    /// A call such as `forEach` on a list that is not known, whose function declares tests.
    Loop,
    BeforeHook,
    AfterHook,
    Fixtures,
}

/// Returns the tests among the steps of `script`, in their order.
pub fn tests<'a>(steps: &'a [Step], script: &str) -> Vec<Test<'a>> {
    let place = Place { path: script.into(), line: 1, is_changed: false };
    let mut tests = Vec::new();
    add_tests(steps, Test { place, ..Test::default() }, &mut tests);
    tests
}

fn add_tests<'a>(steps: &'a [Step], mut group: Test<'a>, tests: &mut Vec<Test<'a>>) {
    let (mut members, mut after) = (Vec::new(), Vec::new());
    for step in steps {
        match declaration(step) {
            Some(Declaration::BeforeHook) => group.before.push(step),
            Some(Declaration::AfterHook) => after.push(step),
            Some(Declaration::Fixtures) => group.fixtures.extend(&step.body),
            Some(kind) => members.push((kind, step)),
            None => group.setup.push(step.clone()),
        }
    }
    // The hooks of an inner group are the first to run after a test.
    after.append(&mut group.after);
    group.after = after;
    let focus = members.iter().find_map(|it| focused(it.1));
    for (kind, step) in members {
        let mut member = group.member(kind, step);
        if let (Some(focus), None) = (focus, focused(step)) {
            let what = "the test no longer runs, since `only` picks others".to_owned();
            member.skip.get_or_insert(Skip { what, place: focus.place.clone() });
        }
        if kind == Declaration::Test {
            tests.push(member);
        } else {
            add_tests(&step.body, member, tests);
        }
    }
}

impl<'a> Test<'a> {
    /// All the steps that run for the test, in their order. Those of hooks and fixtures stand in line
    /// with its own, so a step may move between them.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = self.setup.clone();
        let mut teardown = Vec::new();
        for fixture in self.used_fixtures() {
            if !fixture.arguments.iter().all(Term::is_function) {
                steps.push(Step { body: Vec::new(), ..fixture.clone() });
            }
            let provides = |it: &Step| it.name == "use" && it.target == fixture.target;
            let end =
                fixture.body.iter().position(provides).map_or(fixture.body.len(), |it| it + 1);
            steps.extend_from_slice(&fixture.body[..end]);
            teardown.push(&fixture.body[end..]);
        }
        steps.extend(self.before.iter().flat_map(|hook| hook_steps(hook)));
        steps.extend_from_slice(self.body);
        steps.extend(self.after.iter().flat_map(|hook| hook_steps(hook)));
        steps.extend(teardown.into_iter().rev().flatten().cloned());
        // A plain `test.step` only gives a name to the steps that follow it.
        steps.retain(|it| !(it.is(Method::Group) && it.options.is_empty() && it.timeout.is_none()));
        steps
    }

    /// The fixtures that run for every test, and those that this test, its hooks or other such
    /// fixtures ask for.
    fn used_fixtures(&self) -> Vec<&'a Step> {
        let mut names: HashSet<&str> = BUILT_IN_FIXTURES.iter().copied().collect();
        names.extend(self.requested.iter().map(String::as_str));
        for step in self.setup.iter().chain(self.before.iter().chain(&self.after).copied()) {
            names.extend(step.fixtures.iter().map(String::as_str));
        }
        let is_automatic = |fixture: &Step| {
            let mut options = fixture.arguments.iter().flat_map(|it| &it.children);
            options.any(|it| it.is(Kind::Property, "auto"))
        };
        loop {
            let mut used = self.fixtures.clone();
            used.retain(|it| names.contains(it.target.text.as_str()) || is_automatic(it));
            let known = names.len();
            for &fixture in &used {
                names.extend(fixture.fixtures.iter().map(String::as_str));
            }
            if names.len() == known {
                return used;
            }
        }
    }

    /// Returns the test or the group that `step` declares in this group.
    fn member(&self, kind: Declaration, step: &'a Step) -> Self {
        let mut member = Self { body: &step.body, requested: &step.fixtures, ..self.clone() };
        member.is_in_loop |= kind == Declaration::Loop
            || step.conditions.iter().any(|it| it.test.kind == Kind::Loop);
        // A loop over a known list declares each of its tests, so it is no condition.
        member.conditions.extend(step.conditions.iter().filter(|it| it.rule != Rule::Retries));
        let place = step.written.as_ref().map_or(&step.place, |it| &it.place);
        if place.path == member.place.path {
            member.place = place.clone();
        }
        if kind == Declaration::Loop {
            member.setup.push(Step { body: Vec::new(), ..step.clone() });
            return member;
        }
        if let Some(title) = step.arguments.first().filter(|it| !it.is_function()) {
            let filled = title.filled(|it| format!("${{{it}}}"));
            member.written_titles.push(match &step.written {
                Some(written) if member.is_in_loop || title.kind != Kind::Text => {
                    written.title.clone()
                }
                _ => filled.clone(),
            });
            member.titles.push(filled);
        }
        if let Some(mark) = words(step).into_iter().find(|it| SKIPS.contains(it)) {
            let marked = if kind == Declaration::Test { "the test" } else { "the test's group" };
            let what = format!("{marked} is now marked `{mark}`");
            member.skip = Some(Skip { what, place: step.place.clone() });
        }
        member
    }
}

/// The steps of a hook, each under the conditions of the hook itself.
fn hook_steps(hook: &Step) -> Vec<Step> {
    let mut steps = hook.body.clone();
    steps.iter_mut().for_each(|it| it.conditions.extend_from_slice(&hook.conditions));
    steps
}

fn declaration(step: &Step) -> Option<Declaration> {
    let name = step.name.as_str();
    if name == "extend" && !step.body.is_empty() && step.body.iter().all(|it| it.name == "fixture")
    {
        return Some(Declaration::Fixtures);
    }
    if step.role != Role::Other {
        return None;
    }
    let function = step.arguments.iter().position(Term::is_function)?;
    let words = words(step);
    let declares_tests = |it: &Step| {
        matches!(declaration(it), Some(Declaration::Test | Declaration::Group | Declaration::Loop))
    };
    match name {
        "beforeAll" | "beforeEach" | "before" => Some(Declaration::BeforeHook),
        "afterAll" | "afterEach" | "after" => Some(Declaration::AfterHook),
        _ if words.contains(&"describe") || words.contains(&"xdescribe") => {
            Some(Declaration::Group)
        }
        _ if function > 0 && TESTS.contains(&name) && !words.contains(&"step") => {
            Some(Declaration::Test)
        }
        _ if step.body.iter().any(declares_tests) => Some(Declaration::Loop),
        _ => None,
    }
}

/// The names in a call such as `test.describe.skip`, with the options that it switches on.
fn words(step: &Step) -> Vec<&str> {
    let owners = step.target.chain().take_while(|it| matches!(it.kind, Kind::Member | Kind::Name));
    let is_on = |option: &&Term| !option.children.iter().any(|it| it.is(Kind::Literal, "false"));
    let others = owners.chain(step.options.iter().filter(is_on)).map(|it| it.text.as_str());
    [step.name.as_str()].into_iter().chain(others).collect()
}

/// Returns the first declaration that is marked `only`, which is `step` or one within it.
fn focused(step: &Step) -> Option<&Step> {
    let kind = declaration(step)?;
    if words(step).contains(&"only") {
        return Some(step);
    }
    if kind == Declaration::Test { None } else { step.body.iter().find_map(focused) }
}

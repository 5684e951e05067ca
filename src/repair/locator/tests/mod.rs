//! Scripts and pages in, edits out. `__test__/healer.test.mjs` does the same in a real browser.

mod from_baseline;
mod own_words;
mod source;
mod tables;

use super::*;
use crate::{
    evidence::{SavedPage, TARGET},
    page::parse_html,
    script::{Script, parse_printed_locator},
};

/// Proposes for the action on the line that is marked `// !`. On the old page, `HIT` marks the target.
fn propose_for(
    files: &[(&str, &str)],
    error: &str,
    old: Option<&str>,
    new: &str,
    step_name: &str,
) -> Proposals {
    let scripts = files.iter().map(|(path, text)| Script::parse(path, (*text).to_owned()).unwrap());
    let sources = Sources { scripts: scripts.collect(), problems: Vec::new() };
    propose_in(&sources, error, old, new, step_name)
}

fn propose_in(
    sources: &Sources,
    error: &str,
    old: Option<&str>,
    new: &str,
    step_name: &str,
) -> Proposals {
    let (path, text) = (&sources.scripts[0].path, sources.scripts[0].text.as_str());
    let (line, marked) =
        text.lines().enumerate().find(|(_, it)| it.contains("// !")).unwrap_or((0, text));
    let column = 1 + marked.len() - marked.trim_start().len();
    let output = format!("{error}\n    at /checkout/{path}:{}:{column}", line + 1);
    let mut evidence = Evidence::of_run(&output, "", Ok(None), None);
    let root = parse_html(new).unwrap();
    evidence.page = Some(SavedPage { root, url: String::new(), origin: "the page" }.into());
    let old_page = old.map(|it| Page::new(&parse_html(&it.replace("HIT", TARGET)).unwrap()));
    let request = Request { evidence: &evidence, sources, step_name, old_page: old_page.as_ref() };
    let proposals = propose(&request);
    if old.is_none()
        && let Some(fix) = proposals.fixes.first()
    {
        let page = problem::failing_page(&request).unwrap();
        let named = by_own_words(&request, &page).map(Element::summary);
        assert_eq!(named, (fix.basis == Basis::OwnWords).then(|| fix.new_element.clone()));
    }
    proposals
}

/// Returns the first changed file after the fix that may be run with no baseline.
fn heal_files(
    files: &[(&str, &str)],
    error: &str,
    html: &str,
    step_name: &str,
) -> Result<String, String> {
    let mut proposals = propose_for(files, error, None, html, step_name);
    match proposals.declined {
        Some(why) => Err(format!("{why:?}")),
        None => Ok(proposals.fixes.remove(0).files.remove(0).1),
    }
}

/// Proposes for `page.<locator>.<action>()`, and returns each fix with the locator as it is written.
fn fixes_for(
    locator: &str,
    action: &str,
    old: Option<&str>,
    new: &str,
) -> Vec<(String, LocatorFix)> {
    let page = Page::new(&parse_html(new).unwrap());
    let is_gone = page.find(&parse_printed_locator(locator).unwrap()).unwrap().is_empty();
    let error = if is_gone { missing(action, locator) } else { ambiguous(action, locator) };
    let script = format!("page.{locator}.{action}()");
    let with_code = |fix: LocatorFix| {
        let text = &fix.files[0].1;
        (text["page.".len()..text.len() - action.len() - 3].to_owned(), fix)
    };
    propose_for(&[("a.js", &script)], &error, old, new, "")
        .fixes
        .into_iter()
        .map(with_code)
        .collect()
}

fn missing(action: &str, locator: &str) -> String {
    format!("locator.{action}: Timeout 30000ms exceeded.\nCall log:\n  - waiting for {locator}")
}

fn ambiguous(action: &str, locator: &str) -> String {
    format!("locator.{action}: Error: strict mode violation: {locator} resolved to 2 elements:")
}

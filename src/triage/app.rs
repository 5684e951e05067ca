//! Signs that the app is at fault, and the script is right to fail.

use super::{Scene, Sign};
use crate::{
    evidence::{HappeningKind, Purpose, Request, Symptom},
    page::{Css, Element, Locator, Step, TextMatch},
    text::{collapse, first_line, head, regex},
};

/// Roles and tags of what a list has one of for each record.
const RECORDS: &[&str] = &["row", "listitem", "cell", "gridcell", "article", "tr", "td", "li"];

pub fn server_error(scene: &Scene) -> Option<Sign> {
    match scene.document().filter(|(_, it)| it.status >= 500) {
        Some((_, page)) => Some(Sign {
            evidence: page.describe(scene.url),
            cause: format!("pages answer {}", page.status),
        }),
        None => {
            let is_blank = scene.page.is_some() && scene.page_text().is_empty();
            let has_failed = |it: &Request| {
                it.status >= 500 || (is_blank && it.status == 404 && it.purpose == Purpose::Script)
            };
            Sign::new(scene.failed_request(has_failed)?.describe(scene.url))
        }
    }
}

pub fn exception(scene: &Scene) -> Option<Sign> {
    let is_harmless = regex!(
        r"ResizeObserver loop|^Script error\.?$|play\(\) request|(?i:analytics|gtag|dataLayer|\bfbq\b|\b_?ga\b|hotjar|tracker|chat|intercom|zendesk|consent|adsby|recaptcha)"
    );
    // A framework that catches an exception logs it, and shows an apology or nothing.
    let has_crashed = || {
        regex!(r"(?i)^$|something went wrong|application error|unexpected error")
            .is_match(&scene.page_text())
    };
    let message = scene.recent().rev().find_map(|it| match &it.kind {
        HappeningKind::PageError { message, stack } => {
            let thrown_at =
                regex!(r"(https?://[^\s)]+):\d+:\d+").captures(stack).map(|it| it[1].to_owned());
            (!is_harmless.is_match(message)
                && thrown_at.is_none_or(|it| scene.is_needed(it.split('?').next().unwrap_or(""))))
            .then_some(message)
        }
        HappeningKind::Console { level, text } => (level == "error"
            && regex!(r"\b(Type|Reference|Range)Error: ").is_match(text)
            && has_crashed())
        .then_some(text),
        HappeningKind::Request(_) => None,
    });
    Sign::new(head(first_line(message.filter(|_| scene.may_be_the_apps())?), 300))
}

pub fn missing_data(scene: &Scene) -> Option<Sign> {
    // A single read does not wait, so the data may only have been late.
    if scene.evidence.check_of_read.is_some() {
        return None;
    }
    Sign::new(lost_record(scene).filter(|it| !it.is_list_partial)?.evidence)
}

pub struct LostRecord {
    /// A clause for the reason.
    pub evidence: String,
    /// Whether the list has more records than it draws, so that this one may still be in it.
    pub is_list_partial: bool,
}

/// The script looks for a record that the page does not have, or for any where it has none.
pub fn lost_record(scene: &Scene) -> Option<LostRecord> {
    let (failure, page) = (&scene.evidence.failure, scene.page?);
    let locator = failure.locator.as_ref()?.as_ref().ok()?;
    if failure.detail.contains("did not find some options") && !scene.is_waiting_for_data() {
        let evidence = format!("{locator} does not have the option that the script picks");
        return Some(LostRecord { evidence, is_list_partial: false });
    }
    let dead_end = page
        .dead_end(locator)
        .filter(|_| failure.symptom != Symptom::Ambiguous && !scene.is_waiting_for_data())?;
    let steps = &locator.0[..=dead_end];
    let search = steps.iter().rposition(Step::searches)?;
    let text = scene.page_text().to_lowercase();
    let says_empty = regex!(
        r"\bno (\w+ ){1,2}(found|yet|available)|\bno (results|data|records|items)|\bis empty|\bnothing (here|to show|found)|^no \w+\.?$"
    );
    let is_bare_list = |it: Element| {
        matches!(it.tag(), "tbody" | "ul" | "ol")
            && it.children().next().is_none()
            && !it.is_hidden()
    };
    let is_empty = || {
        says_empty.is_match(&text)
            || page
                .elements()
                .any(|it| is_bare_list(it) || says_empty.is_match(&it.own_text().to_lowercase()))
    };

    let (any_record, key) = without_key(&steps[search..]);
    let records =
        page.find(&Locator([&steps[..search], std::slice::from_ref(&any_record)].concat())).ok()?;
    let names_record = match &any_record {
        Step::Role { role, .. } => RECORDS.contains(&role.as_str()),
        other => {
            regex!(r"(?i)\b(tr|td|li)\b|((\b|_)(row|item|card|result|entry)|(?-i:Row|Item|Card|Result|Entry))s?(\b|_)").is_match(&other.as_call('\''))
        }
    };
    let is_record = |it: &Element| {
        let is_menu = it.lineage().any(|it| {
            matches!(
                it.role(),
                "navigation" | "menu" | "menubar" | "tablist" | "banner" | "contentinfo"
            )
        });
        !is_menu
            && !matches!(it.role(), "button" | "link" | "tab" | "heading")
            && it.tag() != "label"
    };
    let is_in_list = records.iter().all(is_record)
        && (records.len() > 1 || (names_record && (!records.is_empty() || is_empty())));
    let sought = Locator(steps.to_vec());
    let evidence = match key {
        Some(key)
            if is_in_list
                && !text.contains(&collapse(&key).to_lowercase())
                && !matches!(any_record, Step::Text(_)) =>
        {
            format!("the script looks for {sought}, and \"{key}\" is nowhere on the page")
        }
        None if names_record && records.is_empty() && is_empty() && scene.may_be_the_apps() => {
            format!("the script looks for {sought}, and the page shows an empty list")
        }
        _ => return None,
    };
    Some(LostRecord { evidence, is_list_partial: is_partial(&records) })
}

/// A list tells assistive technology how many records it has in all. One that does not can be told
/// by its layout.
fn is_partial(records: &[Element]) -> bool {
    let exceeds = |element: Element, attribute: &str, drawn: usize| {
        let all = element.attribute(attribute).and_then(|it| it.trim().parse::<i64>().ok());
        all.is_some_and(|all| all == -1 || all > drawn as i64)
    };
    let has_more = |element: Element| {
        let rows = || element.descendants().filter(|it| it.role() == "row").count();
        exceeds(element, "aria-setsize", records.len())
            || (element.has("aria-rowcount") && exceeds(element, "aria-rowcount", rows()))
    };
    has_room_for_more(records) || records.iter().any(|it| it.lineage().any(has_more))
}

/// Whether the records stand at their own offsets, in a container that is more than twice as tall
/// as they need.
fn has_room_for_more(records: &[Element]) -> bool {
    let pixels = |record: &Element, property: &regex::Regex| {
        let styles = record.lineage().filter_map(|it| it.attribute("style"));
        // A record may have both a `top` and a `transform`.
        let sum = |style| {
            let all = property.captures_iter(style).filter_map(|it| it[1].parse::<f64>().ok());
            all.reduce(|sum, it| sum + it)
        };
        styles.filter_map(sum).collect::<Vec<_>>()
    };
    let offset = regex!(r"(?:(?:^|[;\s])top:|translateY\(|translate(?:3d)?\([^,)]*,)\s*([\d.]+)px");
    let height = regex!(r"(?:^|[;\s])height:\s*([\d.]+)px");
    let mut offsets: Vec<_> =
        records.iter().filter_map(|it| pixels(it, offset).first().copied()).collect();
    offsets.sort_by(f64::total_cmp);
    offsets.dedup();
    let [first, second, .., last] = offsets[..] else { return false };
    let needed = last - first + (second - first);
    pixels(&records[0], height).iter().any(|&height| height > 2.0 * needed)
}

/// Returns what differs, from the comparison that Playwright prints for objects, lists, trees and
/// stored texts.
pub fn changed_lines(error: &str) -> Option<String> {
    let heading = regex!(r"(?m)^ *- Expected.*\n *\+ Received.*\n|^(?<indent> *)@@ -\d.*\n");
    let heading = heading.captures(error)?;
    let indent = heading.name("indent").map_or("", |it| it.as_str());
    let lines = error[heading.get_match().end()..].lines();
    let lines = lines.take_while(|it| !it.starts_with("Call log:"));
    let [expected, received] = ['-', '+'].map(|mark| {
        let marked = lines.clone().filter_map(|it| it.strip_prefix(indent)?.strip_prefix(mark));
        let marked = marked.map(str::trim);
        let text = head(marked.collect::<Vec<_>>().join(" ").trim_end_matches(','), 200);
        if text.is_empty() { "nothing more".to_owned() } else { text }
    });
    Some(format!("expected {expected}, received {received}"))
}

/// A search and its filters as the search for any record, and the text that picks one.
fn without_key(steps: &[Step]) -> (Step, Option<String>) {
    let plain = |text: &TextMatch| match text {
        TextMatch::Contains(text) | TextMatch::Exact(text) => Some(text.clone()),
        TextMatch::Pattern { .. } => None,
    };
    let filtered = |steps: &[Step]| {
        steps.iter().rev().find_map(|step| match step {
            Step::HasText { text, wanted: true } | Step::Text(text) => plain(text),
            Step::Has { inner, wanted: true } => inner.0.iter().find_map(|it| match it {
                Step::Text(text) | Step::Role { name: Some(text), .. } => plain(text),
                _ => None,
            }),
            _ => None,
        })
    };
    match &steps[0] {
        Step::Role { role, name: Some(name), states } if RECORDS.contains(&role.as_str()) => {
            (Step::Role { role: role.clone(), name: None, states: states.clone() }, plain(name))
        }
        Step::Css(css) if css.contains(":has-text(") => {
            let key = Css::parse(css)
                .ok()
                .and_then(|it| it.compounds()?.iter().find_map(|it| filtered(&it.extras)));
            (Step::Css(css.split(":has-text(").next().unwrap_or("").to_owned()), key)
        }
        first => (first.clone(), filtered(&steps[1..])),
    }
}

/// A check found its element, and that held something else.
pub fn wrong_value(scene: &Scene) -> Option<Sign> {
    let failure = &scene.evidence.failure;
    let call = scene.evidence.failed_call();
    let printed = |label: &str| {
        let mut lines = regex!(r"(?m)^\s*(Expected|Received|actual|expected)[\w ]*: +(.*?),?$")
            .captures_iter(&failure.detail);
        lines.find(|it| label.contains(&it[1].to_lowercase())).map(|it| it[2].to_owned())
    };
    let received = match call {
        Some(call) => {
            let is_about_value = regex!(
                r"^to\.(have|contain)\.(text|values?|count|attribute|id|property|title|accessible)"
            )
            .is_match(call.expectation.as_ref()?);
            call.received()
                .filter(|_| is_about_value && failure.symptom == Symptom::Other)?
                .to_owned()
        }
        None if regex!(r"(?i)expect\(\w+\)|assert").is_match(&failure.detail)
            && !failure.detail.contains("URL") =>
        {
            match changed_lines(&failure.detail) {
                // A list that is still empty may have a stale locator, as a single value may.
                Some(lines) if !failure.detail.contains("\n+ Array []") => lines,
                _ => printed("received actual")?,
            }
        }
        None => return None,
    };
    // Nothing at all may be a stale locator or a slow page, and a state is no value.
    let is_no_value = regex!(
        r#"(?i)^["']?(|0|\[\]|null|undefined|true|false|hidden|visible|(dis|en)abled|(un)?checked|<element.*|https?://.*|-+|.*(…|\.\.\.)|(loading|saving|pending|processing|please wait).*)["']?$"#
    );
    // The app may be asking for a step that is new.
    let asks = |it: Element| {
        (it.tag() == "dialog" || matches!(it.role(), "dialog" | "alertdialog"))
            && !it.is_hidden_from_aria()
            && !regex!("(?i)cookie|privacy|newsletter").is_match(&it.text())
    };
    let is_zero =
        call.is_some_and(|it| !it.takes_list()) && received.trim().trim_matches('"') == "0";
    if (is_no_value.is_match(received.trim()) && !is_zero)
        || scene.is_waiting_for_data()
        || scene.page.is_some_and(|page| page.elements().any(asks))
    {
        return None;
    }
    Sign::new(match (call, printed("expected")) {
        (None, _) if let Some(lines) = changed_lines(&failure.detail) => lines,
        (None, Some(expected)) => {
            format!("expected {}, received {}", head(&expected, 200), head(&received, 200))
        }
        _ => failure.headline.clone(),
    })
}

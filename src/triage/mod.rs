//! Decides from the evidence whether the script is what is broken, before anything is edited.

mod api;
mod app;
mod environment;
mod scene;
mod snapshot;

use scene::Scene;

use crate::{
    evidence::{Evidence, Happening},
    page::Page,
    script::Sources,
    types::Verdict,
};

/// How a case ends.
pub struct Finding {
    pub verdict: Verdict,
    pub reason: String,
}

impl Finding {
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into() }
    }
}

/// A cause that no edit to the script should answer.
pub struct Diagnosis {
    pub finding: Finding,
    /// The code for `summary.diagnosis`.
    pub code: &'static str,
    /// The same for all the failures that it explains.
    pub cause: String,
    /// Whether a wrong click before it would look the same.
    pub is_about_content: bool,
}

/// What a rule has found.
struct Sign {
    /// A clause for the reason.
    evidence: String,
    cause: String,
}

impl Sign {
    fn new(evidence: String) -> Option<Self> {
        Some(Self { cause: evidence.clone(), evidence })
    }
}

struct Rule {
    code: &'static str,
    find: fn(&Scene) -> Option<Sign>,
    verdict: Verdict,
    /// `{}` stands for the evidence.
    reason: &'static str,
    is_about_content: bool,
}

const fn rule(
    code: &'static str,
    find: fn(&Scene) -> Option<Sign>,
    verdict: Verdict,
    reason: &'static str,
) -> Rule {
    Rule { code, find, verdict, reason, is_about_content: false }
}

const fn content_rule(
    code: &'static str,
    find: fn(&Scene) -> Option<Sign>,
    reason: &'static str,
) -> Rule {
    Rule { code, find, verdict: Verdict::AppDefect, reason, is_about_content: true }
}

/// In order. The first rule that finds something decides.
#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule("unreachable", environment::unreachable, Verdict::Environment, "The site could not be reached ({}). Bring it up, or check the address in the script."),
    rule("signed_out", environment::signed_out, Verdict::Environment, "The script is not signed in: {}. Renew its saved login or its credentials."),
    rule("refused", environment::refused, Verdict::Environment, "The site turned the script away: {}. Check its access and its rate limits."),
    rule("refused", api::refused, Verdict::Environment, "The site turned the script away: {}. Check its credentials, its access and its rate limits."),
    rule("server_error", api::server_error, Verdict::AppDefect, "The server failed: {}. The script is left as it is."),
    rule("server_error", app::server_error, Verdict::AppDefect, "The server failed: {}. The script is left as it is."),
    rule("exception", app::exception, Verdict::AppDefect, "The page threw an exception: {}. The script is left as it is."),
    Rule { verdict: Verdict::NoSafeFix, ..content_rule("snapshot", snapshot::differs, "A snapshot does not match: {}. Review the change, and if it is right, run `npx playwright test --update-snapshots`.") },
    content_rule("missing_data", app::missing_data, "Data is missing: {}. Restore it, or see `validation.beforeRun`."),
    content_rule("wrong_value", app::wrong_value, "The app shows a wrong value: {}. If that value is right now, a person must change the script."),
];

/// `sources` are the script as it failed. `has_successor` says whether the page has an element that
/// clearly took the place of the one that is missing. `is_usual` says whether a fault also happened while
/// the test passed.
pub fn triage(
    evidence: &Evidence,
    sources: &Sources,
    has_successor: &dyn Fn() -> bool,
    is_usual: &dyn Fn(&Happening) -> bool,
) -> Option<Diagnosis> {
    let page = evidence.page.as_ref().map(|saved| Page::new(&saved.root));
    let scene = Scene::new(evidence, sources, has_successor, is_usual, page.as_ref());
    RULES.iter().find_map(|rule| {
        let Sign { evidence, cause } = (rule.find)(&scene)?;
        let mut reason = rule.reason.replacen("{}", evidence.trim_end_matches('.'), 1);
        let troubles = &scene.evidence.own_troubles;
        if rule.verdict == Verdict::AppDefect
            && troubles.len() > usize::from(!rule.is_about_content)
        {
            reason += &format!(" Also seen on the page: {}.", troubles.join("; "));
        }
        Some(Diagnosis {
            finding: Finding::new(rule.verdict, reason),
            code: rule.code,
            cause,
            is_about_content: rule.is_about_content,
        })
    })
}

/// Returns what the test looks for, when that is a record of a list which draws only a part of its
/// records, and the record is not among them.
pub fn record_out_of_view(evidence: &Evidence, sources: &Sources) -> Option<String> {
    let page = evidence.page.as_ref().map(|saved| Page::new(&saved.root));
    let lost =
        app::lost_record(&Scene::new(evidence, sources, &|| false, &|_| false, page.as_ref()))?;
    lost.is_list_partial.then_some(lost.evidence)
}

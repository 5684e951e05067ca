//! What the model is told of a failure: enough to repair the usual one in a single turn.

use std::{collections::BTreeMap, sync::Arc};

use serde::Deserialize;
use serde_json::Value;

use super::{
    Place,
    outline::{located, outline},
    permissions::Gate,
    tools::{LivePage, numbered},
};
use crate::{
    anthropic::{image_block, text_block},
    details::Rejected,
    evidence::{Evidence, SavedPage},
    files,
    page::Page,
    redact::Redactor,
    repair::{
        locator::{self, Relevance},
        step::Differences,
    },
    script::Sources,
    text::{head, regex, tail},
    types::FailureCase,
};

/// With the error, the console and the candidates, what comes from a page stays below 40 KB.
const ROOM_FOR_OUTLINE: usize = 20_000;
const ROOM_FOR_SOURCE: usize = 12_000;
const ROOM_FOR_APP_CHANGE: usize = 8000;
const MAX_FILES: usize = 4;
const LINES_AROUND: usize = 25;
const CANDIDATES: usize = 6;

/// An earlier attempt, as `AgentFixer.fix` takes it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Tried {
    pub analysis: String,
    pub fix: String,
    pub result: String,
}

#[derive(Default)]
pub struct Brief {
    pub task: &'static str,
    /// What went wrong last, if anything has.
    pub setback: String,
    /// The patch of the edits that are in the files already.
    pub kept: String,
    pub tried: Vec<Tried>,
    /// The commit that broke the test, and its patch.
    pub app_change: Option<String>,
    pub differences: Option<Differences>,
    /// For a failure under a schedule: the schedule, and how the run differs from one that passed.
    pub race: Option<String>,
    /// The kinds of edit that the guard permits, as a sentence.
    pub permitted: String,
    pub live_page: Option<LivePage>,
    /// What the healer considered for this failure, best first.
    pub candidates: Vec<Rejected>,
    /// Left out when the model knows the failure already.
    pub failure: Option<(FailureCase, Arc<Evidence>)>,
    /// Relative to the place's root, if it is inside it.
    pub script: Option<String>,
    /// The files that the script runs through without importing them.
    pub loaded: Vec<String>,
}

/// Marks text from a page or a run as data. The text cannot end the mark.
pub fn untrusted(text: &str) -> String {
    let text = regex!(r"(?i-u)<(\s*/?\s*untrusted)").replace_all(text, "&lt;$1");
    format!("<untrusted>\n{}\n</untrusted>", text.trim_end())
}

impl Brief {
    pub const REPAIR: &str = "Repair this script, or say why it should not be changed.";

    pub(super) fn content(
        &self,
        place: &Place,
        gate: &Gate,
        redactor: &Redactor,
        pictures: bool,
    ) -> Vec<Value> {
        let mut sections = vec![self.task.to_owned()];
        if let Some(work_dir) =
            files::relative_to(&place.root, &place.cwd).filter(|it| !it.is_empty())
        {
            sections.push(format!(
                "Your tools start in the repository's folder {work_dir}. Paths in diffs and in the guard's \
                 messages start at its root."
            ));
        }
        if !self.setback.is_empty() {
            sections.push(format!(
                "# What has just happened\n{}",
                untrusted(&head(&self.setback, 2500))
            ));
        }
        if !self.kept.is_empty() {
            sections.push(format!(
                "# Edits so far\nThey got the script further, and are in the files. A wrong click gets \
                 further too, so undo one if it looks wrong.\n{}",
                head(&self.kept, 6000)
            ));
        }
        let mut picture = Vec::new();
        if let Some((case, evidence)) = &self.failure {
            sections.push(failure(case, evidence));
            sections.extend(self.source(case, evidence, place, gate));
            sections.extend(evidence.page.as_deref().map(|saved| page(saved, case, evidence)));
            sections.extend(
                evidence.page.is_none().then(|| "No page was saved for this failure.".to_owned()),
            );
            sections.extend(evidence.gaps.iter().map(|gap| head(gap, 500)));
            if let Some(bytes) = evidence.screenshot.as_ref().filter(|_| pictures) {
                picture = image_block(bytes).unwrap_or_else(|why| {
                    vec![text_block(format!("The screenshot is left out: {why}."))]
                });
            }
        }
        sections.extend(self.differences.as_ref().and_then(differences));
        sections.extend(self.race.iter().map(|it| {
            format!(
                "# The race\nThe script passes as it is. This run failed because it was slowed down on purpose.\n{}",
                untrusted(&head(it, 6000))
            )
        }));
        if !self.permitted.is_empty() {
            sections.push(format!("# What you may edit\n{}", self.permitted));
        }
        sections.extend(self.app_change.iter().map(|it| {
            format!(
                "# The app's change that broke the test\nAn expected text may follow it only where it rewrote that very text.\n{}",
                untrusted(&head(it, ROOM_FOR_APP_CHANGE))
            )
        }));
        if !self.candidates.is_empty() {
            let lines: Vec<_> = self
                .candidates
                .iter()
                .map(|it| head(&format!("{}\n  {}", it.candidate, it.why), 600))
                .collect();
            sections.push(format!(
                "# The healer's candidates, best first, and why it took none\n{}",
                untrusted(&lines.join("\n"))
            ));
        }
        if !self.tried.is_empty() {
            let entries = self.tried.iter().map(|Tried { analysis, fix, result }| {
                format!(
                    "Analysis: {}\nChange: {}\nResult: {}",
                    head(analysis, 1500),
                    head(fix, 3000),
                    head(result, 1500)
                )
            });
            let entries: Vec<_> = entries.collect();
            sections.push(format!(
                "# Already tried\nDo not repeat these.\n{}",
                untrusted(&entries.join("\n\n"))
            ));
        }
        [vec![text_block(redactor.text(&sections.join("\n\n")))], picture].concat()
    }

    /// The script, and the code that the failing call and its locator stand in.
    fn source(
        &self,
        case: &FailureCase,
        evidence: &Evidence,
        place: &Place,
        gate: &Gate,
    ) -> Vec<String> {
        let load = |script: &String| Sources::load_all(&place.root, script, &self.loaded);
        let sources = self.script.as_ref().map(load).unwrap_or_default();
        let Some(entry) = sources.scripts.first() else {
            let saved = case.source_code.iter().map(|it| head(&it.content, ROOM_FOR_SOURCE));
            let saved = saved.map(|code| format!("# The source as the case saved it\n{code}"));
            let missing = format!(
                "The script {} could not be read. {}",
                case.script.path,
                sources.problems.join(" ")
            );
            return [missing].into_iter().chain(saved).collect();
        };
        let mut lines: BTreeMap<&str, Vec<usize>> =
            BTreeMap::from([(entry.path.as_str(), Vec::new())]);
        let frames = evidence
            .failure
            .stack
            .iter()
            .filter_map(|it| Some((sources.by_frame(&it.file)?, it.line)));
        let defined = locator::definitions(&sources, &evidence.failure);
        for (script, line) in frames.chain(defined.iter().copied()) {
            if lines.len() < MAX_FILES || lines.contains_key(script.path.as_str()) {
                lines.entry(&script.path).or_default().push(line);
            }
        }
        let work_dir = files::relative_to(&place.root, &place.cwd).unwrap_or_default();
        let name = |path: &str| files::path_between(&work_dir, path);
        let shown = sources.scripts.iter().filter(|it| !gate.hides(&place.root.join(&it.path)));
        let mut sections: Vec<_> = shown
            .filter_map(|script| {
                let mut lines = lines.remove(script.path.as_str())?;
                if lines.is_empty() {
                    lines.push(case.source_code.as_ref().map_or(1, |it| it.line_number as usize));
                }
                Some(format!("# {}\n{}", name(&script.path), excerpt(&script.text, lines)))
            })
            .collect();
        let places: Vec<_> =
            defined.iter().map(|(script, line)| format!("{}:{line}", name(&script.path))).collect();
        sections.extend(
            (!places.is_empty())
                .then(|| format!("The locator is written at {}.", places.join(", "))),
        );
        sections
    }
}

fn differences(found: &Differences) -> Option<String> {
    let lists = [
        ("The failing call then found", found.old_target.as_slice()),
        ("The action before it then sent, and now does not send", &found.owed_writes),
        ("New on the page", &found.new_controls),
        ("No longer on the page", &found.lost_controls),
    ];
    let lines = lists
        .iter()
        .filter(|it| !it.1.is_empty())
        .map(|(label, items)| format!("{label}: {}", items.join(", ")));
    let text = lines.collect::<Vec<_>>().join("\n");
    (!text.is_empty())
        .then(|| format!("# How this run differs from one that passed\n{}", untrusted(&text)))
}

fn excerpt(text: &str, mut lines: Vec<usize>) -> String {
    if text.len() <= ROOM_FOR_SOURCE / 2 {
        return numbered(text, 1, usize::MAX, ROOM_FOR_SOURCE).0;
    }
    lines.truncate(3);
    lines.sort_unstable();
    let (mut parts, mut next) = (Vec::new(), 1);
    for line in &lines {
        let first = line.saturating_sub(LINES_AROUND).max(next);
        let wanted = line.saturating_add(LINES_AROUND + 1).saturating_sub(first);
        let (part, count) = numbered(text, first, wanted, ROOM_FOR_SOURCE / lines.len());
        parts.extend((count > 0).then_some(part));
        next = first + count;
    }
    format!("Only parts of this file are shown.\n{}", parts.join("…\n"))
}

fn failure(case: &FailureCase, evidence: &Evidence) -> String {
    let failure = &case.failure;
    let mut facts = vec![format!(
        "Script: {} ({})",
        head(&case.script.name, 200),
        head(&case.script.path, 300)
    )];
    let reported = [("Step", Some(&failure.step)), ("Checkpoint", failure.checkpoint.as_ref())];
    for (label, value) in reported.into_iter().filter(|_| evidence.is_reported) {
        facts.extend(
            value.filter(|it| !it.is_empty()).map(|it| format!("{label}: {}", head(it, 200))),
        );
    }
    facts.push(head(&evidence.failure.detail, 4000));
    facts.extend(evidence.failure.stack.iter().take(5).map(|it| {
        format!("  at {}:{}", it.file.rsplit(['/', '\\']).next().unwrap_or(""), it.line)
    }));
    let mut text = format!("# The failure\n{}", untrusted(&facts.join("\n")));
    let log = evidence.console_log.iter().map(|log| tail(log, 3000));
    let seen: Vec<_> = evidence.troubles.iter().cloned().chain(log).collect();
    if !seen.is_empty() {
        text += &format!("\n\n# Console and network\n{}", untrusted(&seen.join("\n")));
    }
    text
}

fn page(saved: &SavedPage, case: &FailureCase, evidence: &Evidence) -> String {
    let page = Page::new(&saved.root);
    let relevance = Relevance::new(
        &evidence.failure,
        if evidence.is_reported { &case.failure.step } else { "" },
    );
    let matched =
        evidence.failure.locator.iter().flatten().flat_map(|it| page.find(it).unwrap_or_default());
    let matched: Vec<_> = matched.take(CANDIDATES).collect();
    let (heading, mut focus) = match matched.is_empty() {
        true => (
            "The elements that resemble the locator most, which may all be wrong",
            relevance.nearest(&page, CANDIDATES),
        ),
        false => ("What the locator matches", matched),
    };
    let listed: Vec<_> = focus.iter().map(|&element| located(element)).collect();
    let listed = if listed.is_empty() { "None.".to_owned() } else { listed.join("\n") };
    focus.extend(evidence.last_used().and_then(|locator| page.find_one(&locator)));
    let address = head(saved.url.split(['?', '#']).next().unwrap_or(""), 300);
    let outline = outline(page.elements(), &relevance, &focus, ROOM_FOR_OUTLINE);
    format!(
        "# {heading}\n{}\n\n# The page, from {}\n{}",
        untrusted(&listed),
        saved.origin,
        untrusted(&format!("{address}\n{outline}"))
    )
}

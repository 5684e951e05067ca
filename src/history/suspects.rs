//! The commits that the diff points to, because they took away what the failing step asks for.

use super::AppHistory;
use crate::{
    app_diff::{longest_part, longest_part_of_pattern},
    error::{Code, Result},
    evidence::{Evidence, Symptom},
    page::{Css, Page, Step, TextMatch},
    script::WILD,
    text::regex,
};

/// For each clue, this many of the commits that touched it are read.
const MAX_COMMITS_READ: usize = 5;
/// A shorter clue is found in any change.
const MIN_CLUE_BYTES: usize = 3;

#[derive(Debug, Clone)]
pub struct Suspect {
    /// The commit's number in the history.
    pub number: usize,
    /// The files in which it touched the clue.
    pub files: Vec<String>,
    /// Whether it took the clue's last mention out of the app. The step cannot have passed since.
    pub is_conclusive: bool,
}

impl AppHistory {
    /// The newest comes first. There are none where git cannot read the old files, as in a partial
    /// clone that cannot reach its origin.
    pub async fn suspects(&self, failure: &Evidence) -> Result<Vec<Suspect>> {
        match self.read_suspects(failure).await {
            Err(error) if error.code == Code::Git => Ok(Vec::new()),
            suspects => suspects,
        }
    }

    async fn read_suspects(&self, failure: &Evidence) -> Result<Vec<Suspect>> {
        let Some(oldest) = self.commits.last() else { return Ok(Vec::new()) };
        let range = format!("{}..{}", oldest.parent, self.base);
        // A locator that finds too much was broken by an addition.
        let is_addition = failure.failure.symptom == Symptom::Ambiguous;
        let mut suspects = Vec::new();
        for clue in clues(failure) {
            let touching = self.log(&["-i", &format!("-S{clue}"), &range]).await?;
            let mut is_newest = true;
            for commit in touching.iter().take(MAX_COMMITS_READ) {
                let Some(index) = self.commits.iter().position(|it| it.id == commit.id) else {
                    continue;
                };
                let mut files =
                    self.source.changed_files(&commit.parent, &commit.id, &commit.files).await?;
                files.retain(|it| it.gain_of(&clue) != 0 && (it.gain_of(&clue) > 0) == is_addition);
                if files.is_empty() {
                    continue;
                }
                let is_conclusive = std::mem::take(&mut is_newest)
                    && !files.iter().any(|it| it.may_still_show(&clue))
                    && self
                        .source
                        .lines_with(&self.base, std::slice::from_ref(&clue))
                        .await?
                        .is_empty();
                let files = files.into_iter().map(|it| it.path).collect();
                suspects.push(Suspect { number: index + 1, files, is_conclusive });
            }
        }
        suspects.sort_by_key(|it| it.number);
        Ok(suspects)
    }
}

/// The texts that the failing step asks for and does not get.
fn clues(evidence: &Evidence) -> Vec<String> {
    let failure = &evidence.failure;
    let mut clues = Vec::new();
    if let (Some(Ok(locator)), true) = (&failure.locator, failure.symptom != Symptom::Other) {
        let dead_end = evidence.page.as_ref().and_then(|it| Page::new(&it.root).dead_end(locator));
        clues.extend(
            dead_end
                .map_or(locator.0.last(), |it| locator.0.get(it))
                .into_iter()
                .flat_map(texts_of),
        );
    } else {
        let expected = evidence.failed_call().and_then(|it| it.expected.clone()).or_else(|| {
            let printed = regex!(r"(?m)^\s*Expected[\w ]*: +(.*)$|waiting for navigation to (.*)");
            Some(printed.captures(&failure.detail)?.extract::<1>().1[0].to_owned())
        });
        let expected = expected.unwrap_or_default();
        for found in regex!(r#""(?:\\.|[^"\\])*"|^/(.+)/\w*$"#).captures_iter(&expected) {
            clues.extend(match found.get(1) {
                Some(source) => Some(longest_part_of_pattern(source.as_str())),
                None => serde_json::from_str(&found[0]).ok(),
            });
        }
    }
    // Numbers, and the start of an address, are seldom written where the rest is.
    let written = |text: String| {
        let fixed = regex!(r"^\w+://[^/]+|\d+|\*+|\n").replace_all(&text, WILD.to_string());
        longest_part(&fixed).to_owned()
    };
    let clues = clues.into_iter().map(written).filter(|it| it.len() >= MIN_CLUE_BYTES);
    let received = evidence.failed_call().and_then(|it| it.received()).unwrap_or("");
    clues.filter(|it| !received.contains(it)).take(MAX_COMMITS_READ).collect()
}

fn texts_of(step: &Step) -> Vec<String> {
    let of_match = |text: &TextMatch| match text {
        TextMatch::Contains(text) | TextMatch::Exact(text) => text.clone(),
        TextMatch::Pattern { source, .. } => longest_part_of_pattern(source),
    };
    match step {
        Step::Css(css) => {
            let css = Css::parse(css).ok();
            let compounds = css.iter().flat_map(Css::compounds).flatten();
            let of_compound = |it: &crate::page::Compound| {
                let hooks = it.hooks.iter().map(|hook| hook.value.clone());
                hooks.chain(it.extras.iter().flat_map(texts_of)).collect::<Vec<_>>()
            };
            compounds.flat_map(of_compound).collect()
        }
        Step::Has { inner, .. } | Step::Chain(inner) => inner.0.iter().flat_map(texts_of).collect(),
        Step::Role { name: Some(text), .. }
        | Step::TestId { value: text, .. }
        | Step::Attribute { value: text, .. }
        | Step::Text(text)
        | Step::Label(text)
        | Step::HasText { text, .. } => vec![of_match(text)],
        _ => Vec::new(),
    }
}

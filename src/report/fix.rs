//! An accepted repair, and what may be claimed for it.

use super::{comparison, steps};
use crate::{
    change::{self, Change},
    guard::{EditKind, Ruling},
    page::Step,
    repair::{
        Author,
        locator::{Basis, ElementChange, LocatorFix},
        step::FlowChange,
    },
    script::parse_printed_locator,
    text::short_commit,
    types::{Assurance, ProposedFix, Repairer},
    verify::{Agreement, Comparison, Doubt, words_of},
};

/// How many doubts are spelled out.
const MAX_DOUBTS: usize = 5;

pub struct Fix {
    pub changes: Vec<Change>,
    pub authors: Vec<Author>,
    pub ruling: Ruling,
    pub comparison: Comparison,
    /// The old commit whose run was the reference, if that came from git.
    pub reference_commit: Option<String>,
    /// What else a reviewer should know, in sentences.
    pub notes: Vec<String>,
}

impl Fix {
    pub fn assurance(&self) -> Assurance {
        if self.comparison.is_verified() { Assurance::Verified } else { Assurance::Unverified }
    }

    /// An unverified fix is a draft when it follows new words or may take another route, or when a wrong
    /// edit would be green too and the old page had no part in choosing this one.
    pub fn is_draft(&self) -> bool {
        if self.comparison.doubts.iter().any(|it| matches!(it, Doubt::MayBeOtherRoute(_))) {
            return true;
        }
        let is_from_old_page = self.agent_explanations().next().is_none()
            && self.locator_fixes().all(|fix| fix.old_element.is_some());
        self.assurance() == Assurance::Unverified
            && (self.follows_new_words() || (self.ruling.needs_review && !is_from_old_page))
    }

    fn follows_new_words(&self) -> bool {
        if self.comparison.follows_rewording {
            return true;
        }
        if !self.comparison.compared_locators.is_empty() {
            return self.comparison.doubts.iter().any(|it| matches!(it, Doubt::NewWords { .. }));
        }
        // With no old page, the words in the locators are all that is known.
        self.locator_fixes().any(|fix| fix.change == ElementChange::Renamed)
            || self.ruling.edits.iter().any(|edit| match &edit.kind {
                EditKind::ReplaceLocator { lost, gained, .. } => {
                    let [was, is] = [lost, gained].map(|links| words_of(&visible_words(links)));
                    !was.is_empty() && !is.is_empty() && was != is
                }
                _ => false,
            })
    }

    /// The parts of the app's patch that the fix follows.
    pub fn app_diff(&self) -> String {
        let mut hunks: Vec<_> =
            self.comparison.rewrites.iter().map(|it| it.hunk.trim_end()).collect();
        hunks.sort_unstable();
        hunks.dedup();
        hunks.join("\n")
    }

    pub fn locator_fixes(&self) -> impl Iterator<Item = &LocatorFix> {
        self.authors.iter().filter_map(Author::locator_fix)
    }

    pub fn agent_explanations(&self) -> impl Iterator<Item = &str> {
        agent_explanations(&self.authors)
    }

    pub fn repairer(&self) -> Repairer {
        if self.agent_explanations().next().is_none() { Repairer::Healer } else { Repairer::Agent }
    }

    /// The code for `summary.diagnosis`, by the first edit.
    pub fn diagnosis(&self) -> Option<&'static str> {
        if let Some(fix) = self.authors.first()?.step_fix() {
            return Some(match fix.change {
                FlowChange::Confirmation(_) | FlowChange::Covered(_) | FlowChange::OutOfView => {
                    "new_step"
                }
                FlowChange::ConfirmationGone(_) => "removed",
                FlowChange::Behind(_) | FlowChange::Moved { .. } => "moved",
                FlowChange::OtherControl(_) => "new_control",
            });
        }
        if let Some(fix) = self.authors.first()?.locator_fix() {
            return Some(match fix.change {
                ElementChange::Renamed | ElementChange::Recoded => "renamed",
                ElementChange::Moved => "moved",
                ElementChange::Duplicated => "ambiguous",
            });
        }
        Some(match self.ruling.edits.first()?.kind {
            EditKind::ReplaceLocator { .. } => "renamed",
            EditKind::ReplaceAction => "new_control",
            EditKind::InsertAction => "new_step",
            EditKind::RemoveAction => "removed",
            EditKind::Wait | EditKind::RaiseTimeout => "race",
            EditKind::ChangePath => "moved",
            EditKind::FollowWording(_) => "reworded",
        })
    }

    /// What a person should check, in sentences. It is empty for a verified fix.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts: Vec<_> =
            self.comparison.doubts.iter().take(MAX_DOUBTS).map(comparison::doubt).collect();
        if self.assurance() == Assurance::Verified {
            return doubts;
        }
        if doubts.is_empty() {
            doubts.push("The edited step has no effect to compare, so check that it does what it was meant to do.".into());
        }
        if self.ruling.needs_review && self.comparison.agreements.is_empty() {
            doubts.push("The test would also pass with a wrong element or value here.".into());
        }
        doubts
    }

    /// A clause on what was compared with the baseline and is the same. It is empty if nothing was.
    pub fn agreements(&self) -> String {
        comparison::agreements(&self.comparison.agreements)
    }

    /// Sentences for a summary's reason.
    pub fn evidence(&self) -> String {
        match self.assurance() {
            Assurance::Verified
                if matches!(self.comparison.agreements.first(), Some(Agreement::Schedule(_))) =>
            {
                format!("It is verified: {}.", self.agreements())
            }
            Assurance::Verified => {
                let reference = self.reference_commit.as_deref();
                let reference = reference.map_or("the baseline".to_owned(), |it| {
                    format!("a run of the commit {}", short_commit(it))
                });
                format!("It is verified against {reference}: {}.", self.agreements())
            }
            Assurance::Unverified => format!("It is unverified. {}", self.doubts().join(" ")),
        }
    }

    /// Short lines, each with a label, on what changed and what was compared.
    pub fn findings(&self) -> Vec<(String, String)> {
        let finding = |author: &Author| match author {
            Author::Healer(fix) => Some((format!("{}:{}", fix.path, fix.line), what_changed(fix))),
            Author::AppDiff(fix) => {
                Some((format!("{}:{}", fix.path, fix.line), super::rewrites(&fix.rewrites)))
            }
            Author::Steps(fix) => {
                Some((format!("{}:{}", fix.path, fix.line), steps::what_changed(fix)))
            }
            Author::Waits(fix) => {
                Some((format!("{}:{}", fix.path, fix.line), super::races::what_was_hasty(fix)))
            }
            _ => None,
        };
        let mut lines: Vec<_> = self.authors.iter().filter_map(finding).collect();
        let label = if self.assurance() == Assurance::Verified { "verified" } else { "compared" };
        lines.extend(
            Some(self.agreements()).filter(|it| !it.is_empty()).map(|it| (label.to_owned(), it)),
        );
        lines.extend(self.doubts().into_iter().map(|doubt| ("unverified".to_owned(), doubt)));
        lines
    }

    pub fn notes_for_reviewer(&self) -> Vec<String> {
        let of_edits = self.ruling.edits.iter().filter_map(|edit| {
            let what = match edit.kind {
                EditKind::ReplaceLocator { moves_check: true, .. } => {
                    "the locator of the check has changed, so see that it finds the same element"
                }
                EditKind::InsertAction => "a step is new, so see that the app is meant to need it",
                EditKind::RemoveAction => {
                    "a step is gone, so see that the app is meant to do without it"
                }
                EditKind::ChangePath => {
                    "a path has changed, so see that the page is meant to have moved"
                }
                _ => return None,
            };
            Some(format!("{}:{}: {what}.", edit.path, edit.line))
        });
        let of_authors = self.authors.iter().filter_map(|author| match author {
            Author::ExistingFix(name) => {
                Some(format!("The test also needs {name}, so that edit is repeated here."))
            }
            Author::Agent(_) => {
                Some("A model wrote this. It cannot know what the test is meant to do.".to_owned())
            }
            Author::CommitHook => Some(
                "The repository's hooks or filters changed the edit, so it was validated again."
                    .to_owned(),
            ),
            Author::Healer(_) | Author::AppDiff(_) | Author::Steps(_) | Author::Waits(_) => None,
        });
        let mut notes: Vec<_> =
            of_edits.chain(of_authors).chain(self.notes.iter().cloned()).collect();
        notes.dedup();
        notes
    }
}

/// The texts in `links` that a user can read on the page.
fn visible_words(links: &[String]) -> String {
    let steps =
        links.iter().filter_map(|link| parse_printed_locator(link).ok()).flat_map(|it| it.0);
    let steps =
        steps.filter(|it| !matches!(it, Step::Css(_) | Step::XPath(_) | Step::TestId { .. }));
    steps
        .flat_map(|mut step| {
            step.texts_mut().into_iter().map(|it| format!("{it} ")).collect::<Vec<_>>()
        })
        .collect()
}

fn agent_explanations(authors: &[Author]) -> impl Iterator<Item = &str> {
    authors.iter().filter_map(|it| {
        if let Author::Agent(explanation) = it { Some(explanation.as_str()) } else { None }
    })
}

/// Returns a clause.
pub(super) fn what_changed(fix: &LocatorFix) -> String {
    let LocatorFix { old_locator, new_element, .. } = fix;
    match (&fix.old_element, fix.change) {
        (_, ElementChange::Duplicated) => {
            format!("{old_locator} now matches several elements, of which {new_element} is meant")
        }
        (Some(old), _) if old != new_element => format!("{old} is now {new_element}"),
        (_, ElementChange::Moved) => {
            format!("{new_element} has moved out of the reach of {old_locator}")
        }
        _ => format!("{old_locator} no longer finds {new_element}"),
    }
}

/// Why an author made an edit, in sentences.
pub fn explanation(author: &Author) -> String {
    match author {
        Author::Healer(fix) => {
            let basis = match fix.basis {
                Basis::ClearMatch => {
                    "It is clearly the element that the step used when the test passed."
                }
                Basis::PossibleMatch => {
                    "It is like the element that the step used when the test passed."
                }
                Basis::OwnWords => "The test's own words single it out.",
                Basis::Resemblance => "It is the closest element on the page.",
            };
            format!("{}. {basis}", what_changed(fix))
        }
        Author::AppDiff(fix) => {
            format!("{}, and the test follows it.", super::rewrites(&fix.rewrites))
        }
        Author::Steps(fix) => format!("It looks as if {}.", steps::what_changed(fix)),
        Author::Waits(fix) => format!("It has a race: {}.", super::races::what_was_hasty(fix)),
        Author::Agent(explanation) => explanation.clone(),
        Author::ExistingFix(_) | Author::CommitHook => String::new(),
    }
}

/// Each stretch of changed lines, explained by the healer's edits in it or else by the agent.
pub fn explained(changes: &[Change], authors: &[Author]) -> Vec<ProposedFix> {
    let explain = |stretch: ProposedFix| {
        let is_inside = |author: &&Author| {
            let lines = stretch.line_range.start..=stretch.line_range.end;
            author
                .diff_fix()
                .is_some_and(|it| it.path == stretch.file_path && lines.contains(&it.line))
                || author.step_fix().is_some_and(|it| it.path == stretch.file_path)
                || matches!(author, Author::Waits(it) if it.files.iter().any(|it| it.0 == stretch.file_path))
                || author.locator_fix().is_some_and(|it| {
                    it.path == stretch.file_path && stretch.fixed_code.contains(&it.written)
                })
        };
        let mut sentences: Vec<_> = authors.iter().filter(is_inside).map(explanation).collect();
        if sentences.is_empty() {
            sentences.extend(agent_explanations(authors).map(str::to_owned));
        }
        ProposedFix { explanation: sentences.join(" "), ..stretch }
    };
    change::stretches(changes).into_iter().map(explain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_that_may_take_another_route_is_a_draft() {
        let with = |doubt| Fix {
            changes: Vec::new(),
            authors: Vec::new(),
            ruling: Ruling::default(),
            comparison: Comparison::of_doubt(doubt),
            reference_commit: None,
            notes: Vec::new(),
        };
        assert!(with(Doubt::MayBeOtherRoute("button \"More\"".to_owned())).is_draft());
        assert!(!with(Doubt::NoBaseline).is_draft());
    }
}

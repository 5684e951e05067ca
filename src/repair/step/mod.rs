//! Proposes a step to add, to remove or to take in another way, where the app's flow has changed.
//!
//! Each file has one kind of change. Some show on the saved page. For the others, `explorer` tries
//! controls on the live page of a test that is held, while no write gets through. The search goes by
//! roles, ARIA relations and what is new since the reference, and never by what words mean.

mod calendar;
mod code;
mod confirmation;
mod date;
mod differences;
mod explorer;
mod form_control;
mod native_field;
mod opener;
mod overlay;
mod path;
mod scene;
mod scroll;
mod select;
mod source;
mod surroundings;
mod tries;

pub use differences::Differences;
pub use explorer::{Explorer, Lost};
pub use scene::Case;
use scene::Scene;
pub use source::{Statement, joined_files};
pub use tries::Tries;

use crate::verify::NewStep;

#[derive(Clone)]
pub struct StepFix {
    /// Each changed file, whole, after the edit.
    pub files: Vec<(String, String)>,
    /// Where the first edit is.
    pub path: String,
    pub line: usize,
    pub change: FlowChange,
    pub inserted: Vec<NewStep>,
    pub reservation: Option<Reservation>,
    /// Whether the failing call is known to need another edit too.
    pub is_partial: bool,
}

/// Why a step that works may be no more than a suggestion.
#[derive(Debug, Clone, PartialEq)]
pub enum Reservation {
    /// `opener` was there before, and may always have led to a twin of the target. Only the app's diff
    /// can show that the element called `name` is new in that place. A menu beside the old target is
    /// where such a control would move to, so that edit is tried, and is left unverified.
    OtherRoute { opener: String, name: String, is_beside: bool },
    /// A record, or what a check looks for, is behind this control, which is not known to be new. The app
    /// may have put it there by mistake.
    Misplaced(String),
    /// There is no reference, and what the failing locator now finds only has its words among others.
    PartOfName(String),
    /// The step makes this write, which the test did not make before.
    NewWrite(String),
}

/// What has changed in the app. Elements come as their summaries.
#[derive(Debug, Clone, PartialEq)]
pub enum FlowChange {
    /// An action now has to be confirmed, with this control or in the browser's own dialog.
    Confirmation(Option<String>),
    /// This control no longer has to be used.
    ConfirmationGone(String),
    /// The target shows only after these controls have been used.
    Behind(Vec<String>),
    /// This control closes what covers the target.
    Covered(String),
    /// A field has become this control, which is operated in another way.
    OtherControl(String),
    OutOfView,
    Moved {
        old: String,
        new: String,
    },
}

/// The fixes that need no live page, best first.
pub fn from_saved_page(case: &Case) -> Vec<StepFix> {
    let Some(saved) = &case.failure.page else { return Vec::new() };
    let scene = Scene::new(case, saved);
    if scene.has_new_fault() {
        return Vec::new();
    }
    let single = [
        confirmation::in_browser_dialog,
        confirmation::gone,
        select::among_choices,
        native_field::fix,
    ];
    single.iter().filter_map(|it| it(&scene)).chain(date::respelled(&scene)).collect()
}

/// How much the saved page has that is worth an exploring run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lead {
    None,
    /// It has controls that open something, as nearly every page has.
    Openers,
    /// It shows a certain change, such as a banner in the way or a list that has lost records.
    Change,
}

pub fn lead(case: &Case) -> Lead {
    let saved = case.failure.page.as_ref().filter(|_| case.failure.trace.is_some());
    let Some(scene) = saved.map(|it| Scene::new(case, it)).filter(|it| !it.has_new_fault()) else {
        return Lead::None;
    };
    let changes = [
        confirmation::has_lead,
        overlay::has_lead,
        form_control::has_lead,
        path::has_lead,
        scroll::has_lead,
    ];
    if changes.iter().any(|it| it(&scene)) {
        Lead::Change
    } else if opener::has_lead(&scene) {
        Lead::Openers
    } else {
        Lead::None
    }
}

/// Whether the last action has not made its write, and seems to wait for a confirmation.
pub fn awaits_confirmation(case: &Case) -> bool {
    let Some(saved) = &case.failure.page else { return false };
    let scene = Scene::new(case, saved);
    !scene.has_new_fault() && confirmation::is_awaited(&scene)
}

/// Searches the live page. `Lost` says that the page could not be brought back after a wrong turn.
pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    macro_rules! first_of {
        ($($kind:ident),*) => {
            $(let $kind = explorer.think($kind::has_lead).await?;
            if $kind {
                explorer.tries.offer(stringify!($kind));
            })*
            $(if $kind {
                explorer.tries.make(stringify!($kind));
                if let Some(fix) = $kind::search(explorer).await? {
                    return Ok(Some(fix));
                }
            })*
        };
    }
    first_of!(confirmation, form_control, overlay, path, scroll, opener);
    Ok(None)
}

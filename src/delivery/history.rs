//! The fixes that GitHub knows of: those that are open, and those that a person has turned down.

use super::Marker;
use crate::{
    error::Result,
    github::{GitHub, PullRequest},
};

#[derive(Default)]
pub struct History {
    pub open: Vec<PullRequest>,
    refused: Vec<PullRequest>,
}

fn marker(pull_request: &PullRequest) -> Option<Marker> {
    Marker::read(pull_request.body.as_deref()?)
}

fn fixes(pull_request: &PullRequest, cause: &str) -> bool {
    marker(pull_request).is_some_and(|it| it.causes.iter().any(|it| it == cause))
}

impl History {
    /// `digest` is the cause or the edit in question. A fix that was closed along with another base
    /// says nothing of this one.
    pub async fn fetch(client: &GitHub<'_>, base: &str, digest: Option<&str>) -> Result<Self> {
        let open = client.open_pull_requests().await?;
        let refused = client.refused_pull_requests(base, digest, |it| marker(it).is_some()).await?;
        Ok(Self { open, refused })
    }

    pub fn open_for(&self, cause: &str, base: &str) -> Option<&PullRequest> {
        self.open.iter().find(|it| it.base.name == base && fixes(it, cause))
    }

    pub fn open_with(&self, edit: &str, base: &str) -> Option<&PullRequest> {
        self.open
            .iter()
            .find(|it| it.base.name == base && marker(it).is_some_and(|it| it.has_edit(edit)))
    }

    pub fn refused_for(&self, cause: &str) -> Option<&PullRequest> {
        self.refused.iter().find(|it| fixes(it, cause))
    }

    pub fn refused_with(&self, edit: &str) -> Option<&PullRequest> {
        self.refused.iter().find(|it| marker(it).is_some_and(|it| it.has_edit(edit)))
    }
}

/// Returns sentences, with the remedy, on the closed pull request at `url`.
pub fn turned_down(url: &str) -> String {
    format!(
        "A person closed {url} without merging, so that fix is not offered again. Reopen it if it was right after all."
    )
}

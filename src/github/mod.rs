//! The few calls to GitHub's REST API that a pull request needs.

mod request;

use std::{collections::BTreeMap, sync::Mutex, time::SystemTime};

use octocrab::Octocrab;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    config,
    error::{Code, Error, Result},
    http,
    threads::lock,
};

/// Of the closed pull requests, the most recently changed 5,000 are looked at.
const MAX_CLOSED_PAGES: usize = 50;

/// Only the fields that we use, so that a change to any other cannot break delivery.
#[derive(Debug, Clone, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub html_url: String,
    pub head: Branch,
    pub base: Branch,
    pub body: Option<String>,
    merged_at: Option<String>,
    updated_at: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    /// `owner:branch`.
    label: Option<String>,
}

/// What one loop has learned of a repository, so that it need not ask again.
#[derive(Debug, Default)]
pub struct Cache(Mutex<Learned>);

#[derive(Debug, Default)]
struct Learned {
    refused: BTreeMap<u64, PullRequest>,
    /// When the newest closed pull request was changed.
    closed_until: Option<String>,
    /// The end of a rate limit.
    not_before: Option<SystemTime>,
}

pub struct GitHub<'a> {
    client: Octocrab,
    settings: &'a config::GitHub,
    cache: &'a Cache,
}

impl<'a> GitHub<'a> {
    pub fn connect(settings: &'a config::GitHub, cache: &'a Cache) -> Result<Self> {
        let failed =
            |cause: String| Error::new(Code::GitHub, format!("No client for GitHub: {cause}."));
        let http = http::client(&settings.network, |it| {
            it.read_timeout(std::time::Duration::from_secs(60))
        })
        .map_err(failed)?;
        let client = Octocrab::builder()
            .personal_token(settings.token.clone())
            .base_uri(settings.base_url.as_str().trim_end_matches('/'))
            .and_then(|builder| builder.build_with_reqwest(http))
            .map_err(|cause| failed(http::root_cause(&cause)))?;
        Ok(Self { client, settings, cache })
    }

    /// False also where GitHub does not say, as for the token of an app.
    pub async fn may_push(&self) -> Result<bool> {
        let answer = self.send::<Value>("read the settings", Method::GET, "", None).await?;
        Ok(answer.value["permissions"]["push"] == true)
    }

    /// From this repository's own branches: anyone may open one from a fork, with any name and body.
    async fn list(
        &self,
        query: &str,
        most_pages: usize,
        is_enough: impl Fn(&PullRequest) -> bool,
    ) -> Result<Vec<PullRequest>> {
        let mut all = Vec::new();
        for page in 1..=most_pages {
            let route = format!("/pulls?{query}&per_page=100&page={page}");
            let answer = self
                .send::<Vec<PullRequest>>("list the pull requests", Method::GET, &route, None)
                .await?;
            let is_last = !answer.has_next_page || answer.value.last().is_none_or(&is_enough);
            all.extend(answer.value.into_iter().filter(|it| {
                let owner = it.head.label.as_ref().and_then(|label| label.split_once(':'));
                owner.is_none_or(|(owner, _)| owner.eq_ignore_ascii_case(&self.settings.owner))
            }));
            if is_last {
                break;
            }
        }
        Ok(all)
    }

    pub async fn open_pull_requests(&self) -> Result<Vec<PullRequest>> {
        let open = self.list("state=open", usize::MAX, |_| false).await?;
        lock(&self.cache.0).refused.retain(|number, _| open.iter().all(|it| it.number != *number));
        Ok(open)
    }

    /// Those that were closed without a merge and that are `ours`. Only what has changed since the
    /// last time is asked for.
    pub async fn refused_pull_requests(
        &self,
        ours: impl Fn(&PullRequest) -> bool,
    ) -> Result<Vec<PullRequest>> {
        let known_until = lock(&self.cache.0).closed_until.clone();
        let is_known = |it: &PullRequest| it.updated_at.is_some() && it.updated_at < known_until;
        let closed = self
            .list("state=closed&sort=updated&direction=desc", MAX_CLOSED_PAGES, is_known)
            .await?;
        let mut learned = lock(&self.cache.0);
        for pull_request in closed {
            learned.closed_until = learned.closed_until.take().max(pull_request.updated_at.clone());
            learned.refused.remove(&pull_request.number);
            if pull_request.merged_at.is_none() && ours(&pull_request) {
                learned.refused.insert(pull_request.number, pull_request);
            }
        }
        Ok(learned.refused.values().cloned().collect())
    }

    /// Some plans have no drafts. A pull request that only we wanted as one is then opened as usual.
    pub async fn create(
        &self,
        title: &str,
        body: &str,
        head: &str,
        base: &str,
        wants_draft: bool,
    ) -> Result<PullRequest> {
        let create = async |draft: bool| {
            let request =
                json!({ "title": title, "body": body, "head": head, "base": base, "draft": draft });
            self.send("open the pull request", Method::POST, "/pulls", Some(request))
                .await
                .map(|it| it.value)
        };
        match create(wants_draft || self.settings.draft).await {
            Err(error)
                if wants_draft
                    && !self.settings.draft
                    && error.message.contains("Draft pull requests are not supported") =>
            {
                create(false).await
            }
            created => created,
        }
    }

    /// Reads the body anew, since a person may have edited it. `change` gives `None` to leave it.
    pub async fn amend(
        &self,
        number: u64,
        change: impl Fn(&str) -> Option<String>,
        known: &str,
    ) -> Result<()> {
        if change(known).is_none() {
            return Ok(());
        }
        let (deed, route) = ("add this failure to the pull request", format!("/pulls/{number}"));
        let current = self.send::<PullRequest>(deed, Method::GET, &route, None).await?.value;
        let Some(body) = current.body.as_deref().and_then(change) else { return Ok(()) };
        self.send::<Value>(deed, Method::PATCH, &route, Some(json!({ "body": body })))
            .await
            .map(drop)
    }

    /// Adds the labels and reviewers. Returns a sentence for each refusal, which loses nothing else.
    pub async fn decorate(&self, number: u64) -> Vec<String> {
        let config::GitHub { labels, reviewers, .. } = self.settings;
        let (teams, people): (Vec<_>, Vec<_>) = reviewers.iter().partition(|it| it.contains('/'));
        let teams: Vec<_> = teams.iter().filter_map(|it| it.rsplit('/').next()).collect();
        let requests = [
            (
                labels,
                "add the labels",
                format!("/issues/{number}/labels"),
                json!({ "labels": labels }),
            ),
            (
                reviewers,
                "request the reviewers",
                format!("/pulls/{number}/requested_reviewers"),
                json!({ "reviewers": people, "team_reviewers": teams }),
            ),
        ];
        let mut refusals = Vec::new();
        for (_, deed, route, body) in requests.into_iter().filter(|it| !it.0.is_empty()) {
            refusals.extend(
                self.send::<Value>(deed, Method::POST, &route, Some(body))
                    .await
                    .err()
                    .map(|it| it.message),
            );
        }
        refusals
    }
}

//! The few calls to GitHub's REST API that a pull request needs.

mod comment;
mod refused;
mod request;

use std::{collections::BTreeMap, sync::Mutex, time::SystemTime};

use octocrab::Octocrab;
use reqwest::{Method, redirect::Policy};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    config,
    error::{Code, Error, Result},
    http,
    threads::lock,
};

/// Only the fields that we use, so that a change to any other cannot break delivery.
#[derive(Debug, Clone, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub html_url: String,
    pub head: Branch,
    pub base: Branch,
    pub body: Option<String>,
    state: Option<String>,
    merged_at: Option<String>,
    updated_at: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    /// `owner:branch`.
    label: Option<String>,
    /// It is absent once a fork has been deleted.
    repo: Option<Repository>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Repository {
    full_name: Option<String>,
}

impl Branch {
    fn owner(&self) -> Option<&str> {
        Some(self.label.as_deref()?.split_once(':')?.0)
    }
}

struct Listed {
    /// Those from this repository's own branches.
    own: Vec<PullRequest>,
    is_complete: bool,
}

/// What one loop has learned of a repository, so that it need not ask again.
#[derive(Debug, Default)]
pub struct Cache(Mutex<Learned>);

#[derive(Debug, Default)]
struct Learned {
    refused: BTreeMap<u64, PullRequest>,
    /// The bodies that a search has found, of pull requests that have not been read yet.
    unread: BTreeMap<u64, String>,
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
        // `send` follows redirects, since this client cannot send a body a second time.
        let http = http::client(&settings.network, |it| {
            it.read_timeout(std::time::Duration::from_secs(60)).redirect(Policy::none())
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

    /// Anyone may open a pull request from a fork, with any name and body. The head is compared with
    /// the base, since a repository that has moved no longer has the configured owner.
    fn is_own(&self, PullRequest { head, base, .. }: &PullRequest) -> bool {
        if base.repo.is_some() {
            return head.repo == base.repo;
        }
        let owner = base.owner().unwrap_or(self.settings.owner.as_str());
        head.owner().is_none_or(|it| it.eq_ignore_ascii_case(owner))
    }

    async fn list(
        &self,
        query: &str,
        most_pages: usize,
        is_enough: impl Fn(&PullRequest) -> bool,
    ) -> Result<Listed> {
        let mut own = Vec::new();
        for page in 1..=most_pages {
            let route = format!("/pulls?{query}&per_page=100&page={page}");
            let answer = self
                .send::<Vec<PullRequest>>("list the pull requests", Method::GET, &route, None)
                .await?;
            let is_last = !answer.has_next_page || answer.value.last().is_none_or(&is_enough);
            own.extend(answer.value.into_iter().filter(|it| self.is_own(it)));
            if is_last {
                return Ok(Listed { own, is_complete: true });
            }
        }
        Ok(Listed { own, is_complete: false })
    }

    pub async fn open_pull_requests(&self) -> Result<Vec<PullRequest>> {
        let open = self.list("state=open", usize::MAX, |_| false).await?.own;
        lock(&self.cache.0).refused.retain(|number, _| open.iter().all(|it| it.number != *number));
        Ok(open)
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
            self.send::<PullRequest>("open the pull request", Method::POST, "/pulls", Some(request))
                .await
                .map(|it| it.value)
        };
        let created = match create(wants_draft || self.settings.draft).await {
            Err(error)
                if wants_draft
                    && !self.settings.draft
                    && error.message.contains("Draft pull requests are not supported") =>
            {
                create(false).await
            }
            created => created,
        };
        match created {
            // A try that GitHub answered with an error may have opened it all the same.
            Err(error) if error.message.contains("A pull request already exists") => {
                let open = self.open_pull_requests().await?;
                open.into_iter().find(|it| it.head.name == head).ok_or(error)
            }
            created => created,
        }
    }

    pub async fn rewrite(&self, number: u64, title: &str, body: &str) -> Result<PullRequest> {
        let (route, text) = (format!("/pulls/{number}"), json!({ "title": title, "body": body }));
        Ok(self.send("update the pull request", Method::PATCH, &route, Some(text)).await?.value)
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

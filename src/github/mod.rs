//! The few calls to GitHub's REST API that a pull request needs.

use octocrab::{Octocrab, Page};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    config,
    error::{Code, Error, Result},
    http,
};

/// Only the fields that we use, so that a change to any other cannot break delivery.
#[derive(Debug, Clone, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub html_url: String,
    pub head: Head,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Head {
    #[serde(rename = "ref")]
    pub branch: String,
    /// `owner:branch`.
    label: Option<String>,
}

pub struct GitHub<'a> {
    client: Octocrab,
    settings: &'a config::GitHub,
}

impl<'a> GitHub<'a> {
    pub fn connect(settings: &'a config::GitHub) -> Result<Self> {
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
        Ok(Self { client, settings })
    }

    fn route(&self, rest: &str) -> String {
        format!("/repos/{}/{}/{rest}", self.settings.owner, self.settings.repo)
    }

    /// False also where GitHub does not say, as for the token of an app.
    pub async fn may_push(&self) -> Result<bool> {
        let route = self.route("");
        let asked = self.client.get::<Value, _, ()>(route.trim_end_matches('/'), None).await;
        Ok(asked.map_err(|cause| self.explain("read the settings", &cause))?["permissions"]["push"]
            == true)
    }

    /// The open pull requests from this repository's own branches. A fork may reuse a name.
    pub async fn open_pull_requests(&self) -> Result<Vec<PullRequest>> {
        let list = async {
            let query = [("state", "open"), ("per_page", "100")];
            let first: Page<PullRequest> =
                self.client.get(self.route("pulls"), Some(&query)).await?;
            self.client.all_pages(first).await
        };
        let mut all = list.await.map_err(|cause| self.explain("list the pull requests", &cause))?;
        all.retain(|it| {
            let owner = it.head.label.as_ref().and_then(|label| label.split_once(':'));
            owner.is_none_or(|(owner, _)| owner.eq_ignore_ascii_case(&self.settings.owner))
        });
        Ok(all)
    }

    pub async fn create(
        &self,
        title: &str,
        body: &str,
        head: &str,
        base: &str,
    ) -> Result<PullRequest> {
        let draft = self.settings.draft;
        let request =
            json!({ "title": title, "body": body, "head": head, "base": base, "draft": draft });
        let created = self.client.post(self.route("pulls"), Some(&request)).await;
        created.map_err(|cause| self.explain("open the pull request", &cause))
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
                format!("issues/{number}/labels"),
                json!({ "labels": labels }),
            ),
            (
                reviewers,
                "request the reviewers",
                format!("pulls/{number}/requested_reviewers"),
                json!({ "reviewers": people, "team_reviewers": teams }),
            ),
        ];
        let mut refusals = Vec::new();
        for (_, deed, route, body) in requests.into_iter().filter(|it| !it.0.is_empty()) {
            if let Err(cause) = self.client.post::<_, Value>(self.route(&route), Some(&body)).await
            {
                refusals.push(self.explain(deed, &cause).message);
            }
        }
        refusals
    }

    fn explain(&self, deed: &str, error: &octocrab::Error) -> Error {
        let config::GitHub { owner, repo, base_url, .. } = self.settings;
        let why = match error {
            octocrab::Error::GitHub { source, .. } => {
                let details =
                    source.errors.iter().flatten().map(|it| match it["message"].as_str() {
                        Some(message) => format!(": {message}"),
                        None => format!(": {it}"),
                    });
                let status = source.status_code.as_u16();
                let remedy = match status {
                    403 | 429 if source.message.contains("rate limit") => " Try again later.",
                    401 => " Check `github.token`.",
                    403 => " Give `github.token` write access to contents and pull requests.",
                    404 => {
                        " Check `github.owner` and `github.repo`, and that `github.token` may see the repository."
                    }
                    500.. => " Try again later.",
                    _ => "",
                };
                format!(
                    "GitHub answered {status} ({}{}).{remedy}",
                    source.message,
                    details.collect::<String>()
                )
            }
            other => format!(
                "{base_url} gave no usable answer ({}). Check `github.baseUrl` and the network.",
                http::root_cause(other)
            ),
        };
        Error::new(Code::GitHub, format!("Could not {deed} of {owner}/{repo}: {why}"))
    }
}

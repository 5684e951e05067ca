//! The pull requests that were closed without a merge. Listing all closed ones would use up the
//! hour's requests on a large repository, so the latest are listed and the older ones searched for.

use std::collections::BTreeMap;

use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use url::form_urlencoded::byte_serialize;

use super::{GitHub, PullRequest};
use crate::{error::Result, threads::lock};

/// Where the search does not work, the most recently changed 5,000 are listed.
const MAX_CLOSED_PAGES: usize = 50;
/// GitHub gives no more than 1,000 results.
const MAX_SEARCH_PAGES: usize = 10;

#[derive(Deserialize)]
struct SearchPage {
    incomplete_results: bool,
    items: Vec<SearchResult>,
}

/// It does not say whose branch the pull request came from.
#[derive(Deserialize)]
struct SearchResult {
    number: u64,
    body: Option<String>,
}

impl GitHub<'_> {
    /// Those to `base` that are `ours`. Of the older ones, only those with `digest` in their body are
    /// sure to be among them. Only what has changed since the last time is asked for.
    pub async fn refused_pull_requests(
        &self,
        base: &str,
        digest: Option<&str>,
        ours: impl Fn(&PullRequest) -> bool,
    ) -> Result<Vec<PullRequest>> {
        let known_until = lock(&self.cache.0).closed_until.clone();
        let is_known = |it: &PullRequest| it.updated_at.is_some() && it.updated_at < known_until;
        let query = format!("state=closed&base={}&sort=updated&direction=desc", encoded(base));
        // The search lags behind, so it cannot stand in for this page.
        let mut latest = self.list(&query, 1, is_known).await?;
        if !latest.is_complete {
            match self.search_refused().await {
                Some(found) => lock(&self.cache.0).unread = found,
                None => latest = self.list(&query, MAX_CLOSED_PAGES, is_known).await?,
            }
        }
        let newest = latest.own.iter().filter_map(|it| it.updated_at.clone()).max();
        let mut closed = latest.own;
        for number in self.unread_with(digest) {
            let route = format!("/pulls/{number}");
            let answer =
                self.send::<PullRequest>("read a pull request", Method::GET, &route, None).await?;
            closed.push(answer.value);
        }

        let mut learned = lock(&self.cache.0);
        learned.closed_until = learned.closed_until.take().max(newest);
        for it in closed {
            learned.unread.remove(&it.number);
            learned.refused.remove(&it.number);
            let is_refused = it.merged_at.is_none() && it.state.as_deref() != Some("open");
            if is_refused && it.base.name == base && self.is_own(&it) && ours(&it) {
                learned.refused.insert(it.number, it);
            }
        }
        Ok(learned.refused.values().cloned().collect())
    }

    fn unread_with(&self, digest: Option<&str>) -> Vec<u64> {
        let Some(digest) = digest else { return Vec::new() };
        let learned = lock(&self.cache.0);
        learned.unread.iter().filter(|(_, body)| body.contains(digest)).map(|(it, _)| *it).collect()
    }

    /// The bodies that name Fixwright, by number. `None` when the search fails or is cut short.
    async fn search_refused(&self) -> Option<BTreeMap<u64, String>> {
        let deed = "search the pull requests";
        // The search does not know a repository by a former name.
        let repository = self.send::<Value>(deed, Method::GET, "", None).await.ok()?.value;
        let name = repository["full_name"].as_str()?;
        let query = encoded(&format!("repo:{name} is:pr is:closed is:unmerged in:body fixwright"));
        let mut found = BTreeMap::new();
        for page in 1..=MAX_SEARCH_PAGES {
            let route = format!("/search/issues?q={query}&sort=updated&per_page=100&page={page}");
            let answer = self.send_to::<SearchPage>(deed, Method::GET, route, None).await.ok()?;
            if answer.value.incomplete_results {
                return None;
            }
            for result in answer.value.items {
                found.insert(result.number, result.body.unwrap_or_default());
            }
            if !answer.has_next_page {
                break;
            }
        }
        Some(found)
    }
}

fn encoded(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect()
}

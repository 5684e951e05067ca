//! The one comment that Fixwright keeps on a person's pull request.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::GitHub;
use crate::error::Result;

/// A reply that quotes the comment has this further on.
const FIRST_LINE: &str = "<!-- fixwright: report -->";

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
}

impl GitHub<'_> {
    /// Puts `text` in the place of the earlier comment. Without `is_news`, no first comment is made.
    pub async fn keep_comment(&self, number: u64, text: &str, is_news: bool) -> Result<()> {
        let body = format!("{FIRST_LINE}\n{text}");
        let (method, route) = match self.own_comment(number).await? {
            Some(own) if own.body.as_ref() == Some(&body) => return Ok(()),
            Some(own) => (Method::PATCH, format!("/issues/comments/{}", own.id)),
            None if is_news => (Method::POST, format!("/issues/{number}/comments")),
            None => return Ok(()),
        };
        self.send::<Value>(
            "comment on the pull request",
            method,
            &route,
            Some(json!({ "body": body })),
        )
        .await
        .map(drop)
    }

    async fn own_comment(&self, number: u64) -> Result<Option<Comment>> {
        let mut page = 0;
        loop {
            page += 1;
            let route = format!("/issues/{number}/comments?per_page=100&page={page}");
            let answer =
                self.send::<Vec<Comment>>("list the comments", Method::GET, &route, None).await?;
            let own = answer
                .value
                .into_iter()
                .find(|it| it.body.as_ref().is_some_and(|it| it.starts_with(FIRST_LINE)));
            if own.is_some() || !answer.has_next_page {
                return Ok(own);
            }
        }
    }
}

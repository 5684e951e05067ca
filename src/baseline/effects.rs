//! The requests that an action caused. They show what it did, where its looks show only what it is.

use serde::{Deserialize, Serialize};

use super::prune;
use crate::{
    evidence::{Purpose, Request, Trace, is_needed_by},
    redact::Redactor,
    text::{digest, regex},
};

const MAX_EFFECTS: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub method: String,
    /// With `*` for each part that is a record's id.
    pub path: String,
    /// A digest of its query, its body and those ids, too short to give them away.
    pub content: String,
}

impl Effect {
    /// An id counts unless the action itself may have made it.
    fn of(request: &Request, counts_ids: bool) -> Self {
        let path = url::Url::parse(&request.url).map(|it| it.path().to_owned()).unwrap_or_default();
        let is_id = |part: &&str| regex!(r"^\d+$|^[0-9a-fA-F-]{12,}$|\d\w*\d\w*\d").is_match(part);
        let ids: Vec<_> = path.split('/').filter(|it| counts_ids && is_id(it)).collect();
        let content = match ids.is_empty() {
            true => request.content.clone(),
            false => digest(&format!("{} {}", request.content, ids.join("/")))[..4].to_owned(),
        };
        let parts: Vec<_> = path.split('/').map(|it| if is_id(&it) { "*" } else { it }).collect();
        Self {
            method: request.method.clone(),
            path: prune::veiled(&parts.join("/")).into_owned(),
            content,
        }
    }

    pub(super) fn hidden(self, redactor: &Redactor) -> Self {
        Self { path: prune::hide(redactor, &self.path), ..self }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (&self.method, &self.path) == (&other.method, &other.path)
    }

    pub fn writes(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }
}

impl std::fmt::Display for Effect {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.method, self.path)
    }
}

/// From the call's start to that of the next action. What a new page then loads for itself is left
/// out, and so is what the page was polling for already. `is_generous` allows for a slow request, by
/// looking on until the next action has ended.
pub fn effects_of(trace: &Trace, index: usize, is_generous: bool) -> Vec<Effect> {
    let call = &trace.calls[index];
    if !call.operates() {
        return Vec::new();
    }
    let is_deed = |it: &&crate::evidence::Call| {
        it.test == call.test && (it.operates() || it.method == "goto" || it.method == "close")
    };
    let next = trace.calls[index + 1..].iter().find(is_deed);
    let until =
        next.map_or(
            f64::INFINITY,
            |it| if is_generous { it.end.unwrap_or(it.start) } else { it.start },
        );
    let page_url = trace.url_at(call).unwrap_or("");
    let counts = |it: &Request| {
        matches!(it.purpose, Purpose::Document | Purpose::Data) && is_needed_by(page_url, &it.url)
    };
    let requests = || trace.requests(&call.test).filter(|(_, it)| counts(it));
    let is_polled = |effect: &Effect| {
        let before = requests().filter(|(time, it)| {
            *time < call.start
                && it.purpose == Purpose::Data
                && Effect::of(it, false).is_like(effect)
        });
        !is_generous && !effect.writes() && before.count() > 0
    };
    let mut effects = Vec::<Effect>::new();
    for (_, request) in requests().filter(|(time, _)| (call.start..until).contains(time)) {
        let effect = Effect::of(request, !effects.iter().any(Effect::writes));
        if !effects.contains(&effect)
            && !is_polled(&effect)
            && (is_generous || effects.len() < MAX_EFFECTS)
        {
            effects.push(effect);
        }
        if request.purpose == Purpose::Document && !is_generous {
            break;
        }
    }
    effects
}

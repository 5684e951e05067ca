//! Reads a baseline of format 1 as a recording with fewer observations. That format has one digest
//! for the whole content of a request, so a new write is compared with it by the same digest.

use serde::Deserialize;
use sha1::{Digest, Sha1};

use super::{Field, OPAQUE, Recording, Step, View, Write, pages::Pages, prune};
use crate::{
    evidence::{RawWrite, is_action, is_needed_by},
    redact::Redactor,
    text::{digest, regex},
};

#[derive(Deserialize)]
pub struct Stored {
    entries: Vec<Entry>,
    #[serde(flatten)]
    pages: Pages,
}

#[derive(Deserialize)]
struct Entry {
    locator: String,
    method: String,
    page: u32,
    effects: Vec<Effect>,
}

#[derive(Deserialize)]
struct Effect {
    method: String,
    path: String,
    content: String,
}

impl From<Stored> for Recording {
    fn from(Stored { entries, pages }: Stored) -> Self {
        let mut recording = Self { pages, is_format_1: true, ..Self::default() };
        for (index, Entry { locator, method, page, effects }) in entries.into_iter().enumerate() {
            let is_write = |it: &Effect| !matches!(it.method.as_str(), "GET" | "HEAD" | "OPTIONS");
            let (writes, reads): (Vec<_>, Vec<_>) = effects.into_iter().partition(is_write);
            recording.writes.extend(writes.into_iter().map(|effect| Write {
                method: effect.method,
                route: effect.path,
                fields: vec![Field {
                    name: OPAQUE.into(),
                    digest: effect.content,
                    ..Field::default()
                }],
                step: Some(index),
                ..Write::default()
            }));
            let without_ids =
                |it: Effect| regex!(r"[^/]*\d[^/]*").replace_all(&it.path, "*").into_owned();
            recording.steps.push(Step {
                acts: is_action(&method),
                view: Some(View { page, ..View::default() }),
                reads: reads.into_iter().map(without_ids).collect(),
                locator,
                method,
                ..Step::default()
            });
        }
        recording
    }
}

/// A write as format 1 would have stored it.
#[derive(Debug, Clone)]
pub struct Digests {
    pub route: String,
    /// The digest depended on how the trace held the body, and on whether the ids in the path
    /// counted. These are all that it could be.
    pub contents: Vec<String>,
}

impl Digests {
    /// Returns `None` for a write that format 1 left out.
    pub(super) fn of(raw: &RawWrite, redactor: &Redactor) -> Option<Self> {
        if raw.is_beacon || raw.method == "WS" || !is_needed_by(&raw.page_url, &raw.url) {
            return None;
        }
        let url = url::Url::parse(&raw.url).ok()?;
        let is_id = |part: &&str| regex!(r"^\d+$|^[0-9a-fA-F-]{12,}$|\d\w*\d\w*\d").is_match(part);
        let ids = url.path().split('/').filter(is_id).collect::<Vec<_>>().join("/");
        let parts: Vec<_> =
            url.path().split('/').map(|it| if is_id(&it) { "*" } else { it }).collect();

        let query = regex!(r"\d{10,}").replace_all(url.query().unwrap_or(""), "");
        let body = raw.body.as_deref().unwrap_or_default();
        let file_name: String =
            Sha1::digest(body).iter().map(|byte| format!("{byte:02x}")).collect();
        let mut contents = Vec::new();
        for body in [&file_name, &*String::from_utf8_lossy(body)] {
            let content = digest(&format!("{query} {body}"))[..4].to_owned();
            contents.push(digest(&format!("{content} {ids}"))[..4].to_owned());
            contents.push(content);
        }
        let route = prune::veiled(&prune::hide(redactor, &parts.join("/"))).into_owned();
        Some(Self { route, contents })
    }
}

//! A request that may change something, or a message on a socket.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Field, Nature, OPAQUE,
    body::Body,
    field::{Pair, pairs_of_address, with_unique_names},
    format_1, prune,
};
use crate::{evidence::RawWrite, redact::Redactor, text::head};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Write {
    pub method: String,
    /// The path, with `*` for each part that has a digit and so may be an id. Every part is also
    /// one of the fields. The host stands in front unless it is the page's.
    pub route: String,
    /// The fields that a GraphQL mutation selects.
    pub operation: String,
    pub fields: Vec<Field>,
    pub status: Option<u16>,
    pub is_beacon: bool,
    /// The last action before it.
    pub step: Option<usize>,
    /// Whether the page made it by itself: while it loaded, or while the test was stuck.
    pub is_unprompted: bool,
    /// What a baseline of format 1 would hold of it, if anything.
    #[serde(skip)]
    pub in_format_1: Option<format_1::Digests>,
}

impl Write {
    /// Returns `None` for a request that only reads, as a GraphQL query does.
    pub fn of(raw: &RawWrite, redactor: &Redactor) -> Option<Self> {
        Self::with_values(raw, redactor).map(|(write, _)| write)
    }

    /// Also returns the fields in clear text, in the same order.
    pub(super) fn with_values(raw: &RawWrite, redactor: &Redactor) -> Option<(Self, Vec<Pair>)> {
        let body = Body::read(&raw.content_type, raw.body.as_deref().unwrap_or_default());
        if body.only_reads {
            return None;
        }
        let url = Url::parse(&raw.url).ok();
        let mut pairs = url.as_ref().map(pairs_of_address).unwrap_or_default();
        pairs.extend(body.pairs);
        let pairs = with_unique_names(pairs);
        let mut fields: Vec<_> =
            pairs.iter().map(|it| Field::new(it, raw.time, redactor)).collect();
        if raw.body.is_none() {
            let nature = Some(Nature::Unknown);
            fields.push(Field { name: OPAQUE.to_owned(), nature, ..Field::default() });
        }
        let write = Self {
            method: raw.method.clone(),
            route: url.map_or(String::new(), |url| route_of(&url, &raw.page_url, redactor)),
            operation: prune::hide(redactor, &body.operations.join(", ")),
            fields,
            status: raw.status,
            is_beacon: raw.is_beacon,
            step: None,
            is_unprompted: false,
            in_format_1: format_1::Digests::of(raw, redactor),
        };
        Some((write, pairs))
    }

    /// Format 1 kept only the writes that followed an action with a locator.
    pub fn leave_out_of_format_1(&mut self) {
        self.in_format_1 = None;
    }

    /// Whether both ask the same of the server, whatever their values.
    pub fn has_route_of(&self, other: &Self) -> bool {
        (&self.method, &self.route, &self.operation)
            == (&other.method, &other.route, &other.operation)
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The host, when it is not that of the page.
    pub fn other_host(&self) -> Option<&str> {
        self.route.split('/').next().filter(|host| !host.is_empty())
    }
}

/// Such as `POST /api/orders/*` or `POST /graphql (pay)`.
impl std::fmt::Display for Write {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.method, self.route)?;
        if self.operation.is_empty() { Ok(()) } else { write!(out, " ({})", self.operation) }
    }
}

/// For a GraphQL request, such as `cart, user`.
pub fn root_fields_of(raw: &RawWrite) -> String {
    Body::read(&raw.content_type, raw.body.as_deref().unwrap_or_default()).operations.join(", ")
}

/// The port is left out, since it differs from machine to machine. So is the host, or its end,
/// where that is the page's.
pub(super) fn route_of(url: &Url, page_url: &str, redactor: &Redactor) -> String {
    let host = url.host_str().unwrap_or("");
    let page = Url::parse(page_url).ok();
    // A popup's first request comes from a page that has no host yet.
    let page_host = page.as_ref().and_then(Url::host_str).unwrap_or(host);
    let is_own = host == page_host || (is_loopback(host) && is_loopback(page_host));
    let host = if is_own { "" } else { host.strip_suffix(page_host).unwrap_or(host) };
    let parts =
        url.path().split('/').map(|it| if it.contains(char::is_numeric) { "*" } else { it });
    head(&prune::hide(redactor, &format!("{host}{}", parts.collect::<Vec<_>>().join("/"))), 200)
}

fn is_loopback(host: &str) -> bool {
    matches!(host, "localhost" | "127.0.0.1" | "[::1]")
}

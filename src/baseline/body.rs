//! Takes the body of a write apart: JSON, GraphQL, forms and uploads.

use std::convert::Infallible;

use futures::{FutureExt, stream};
use graphql_parser::query::{Definition, OperationDefinition, Selection, parse_query};
use serde_json::Value;

use super::field::{OPAQUE, Pair, add_json, add_text};

/// The GraphQL parser recurses, so it is not given a document of any size.
const MAX_GRAPHQL_BYTES: usize = 100_000;

#[derive(Default)]
pub struct Body {
    pub pairs: Vec<Pair>,
    /// For GraphQL, the fields that the request selects at its root.
    pub operations: Vec<String>,
    /// Whether it holds GraphQL queries and nothing else, and so changes nothing.
    pub only_reads: bool,
}

impl Body {
    pub fn read(content_type: &str, bytes: &[u8]) -> Self {
        let mut body = Self::default();
        if bytes.is_empty() {
            return body;
        }
        if let Some(parts) = multipart(content_type, bytes) {
            parts.into_iter().for_each(|(name, text)| add_text(&mut body.pairs, name, &text));
        } else if let Some((prefix, values)) = json_values(bytes) {
            body.add_json_values(prefix, values);
        } else if content_type.contains("x-www-form-urlencoded") {
            for (name, value) in url::form_urlencoded::parse(bytes) {
                add_text(&mut body.pairs, name.into_owned(), &value);
            }
        } else {
            body.pairs.push((OPAQUE.to_owned(), as_text(bytes)));
        }
        body
    }

    fn add_json_values(&mut self, prefix: &str, mut values: Vec<Value>) {
        if !prefix.is_empty() {
            self.pairs.push(("prefix".to_owned(), prefix.to_owned()));
        }
        let mut value = if values.len() == 1 { values.remove(0) } else { Value::Array(values) };
        let requests = match &mut value {
            Value::Array(batch) => batch.iter_mut().collect(),
            single => vec![single],
        };
        let kinds: Vec<_> = requests.into_iter().map(|it| self.take_graphql(it)).collect();
        self.only_reads = !kinds.is_empty() && kinds.iter().all(|it| *it == Some(Kind::Query));
        let name = if value.is_object() || value.is_array() { "" } else { OPAQUE };
        add_json(&mut self.pairs, name.to_owned(), &value, 0);
    }

    /// Replaces the document in a GraphQL request by the arguments of its root fields. What it
    /// selects below them is only the shape of the answer, which a release may change.
    fn take_graphql(&mut self, request: &mut Value) -> Option<Kind> {
        let text = request["query"].as_str().filter(|it| it.len() <= MAX_GRAPHQL_BYTES)?.to_owned();
        let document = parse_query::<&str>(&text).ok()?;
        let (mut kind, mut arguments) = (Kind::Query, serde_json::Map::new());
        for definition in &document.definitions {
            let Definition::Operation(OperationDefinition::Mutation(mutation)) = definition else {
                continue;
            };
            kind = Kind::Mutation;
            for selection in &mutation.selection_set.items {
                // A fragment hides its fields, so the whole document stays in the comparison.
                let Selection::Field(field) = selection else { return Some(kind) };
                self.operations.push(field.name.to_owned());
                for (name, value) in &field.arguments {
                    let name = format!("{}.{name}", field.alias.unwrap_or(field.name));
                    arguments.insert(name, value.to_string().into());
                }
            }
        }
        request["query"] = arguments.into();
        request.as_object_mut()?.remove("operationName");
        Some(kind)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Query,
    Mutation,
}

/// Reads one JSON value or several in a row. Socket protocols put a number in front, as in `42[…]`.
fn json_values(bytes: &[u8]) -> Option<(&str, Vec<Value>)> {
    let text = str::from_utf8(bytes).ok()?;
    let start = text.find(|it: char| !it.is_ascii_digit()).unwrap_or(0);
    let (prefix, json) =
        text.split_at(if text[start..].starts_with(['[', '{']) { start } else { 0 });
    let values: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_str(json).into_iter().collect();
    Some((prefix, values.ok()?))
}

/// A file counts by its name, since the browser does not always show what it holds.
fn multipart(content_type: &str, bytes: &[u8]) -> Option<Vec<Pair>> {
    let boundary = multer::parse_boundary(content_type).ok()?;
    let chunks = stream::iter([Ok::<_, Infallible>(bytes.to_vec())]);
    let mut parts = multer::Multipart::new(chunks, boundary);
    let read = async {
        let mut pairs = Vec::new();
        while let Some(part) = parts.next_field().await.ok()? {
            let name = part.name().unwrap_or("").to_owned();
            let value = match part.file_name() {
                Some(file) => file.to_owned(),
                None => as_text(&part.bytes().await.ok()?),
            };
            pairs.push((name, value));
        }
        Some(pairs)
    };
    // The whole body is in memory, so the parser never waits.
    read.now_or_never()?
}

/// No two bodies give the same text.
fn as_text(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(content_type: &str, body: &str) -> Vec<String> {
        let pairs = Body::read(content_type, body.as_bytes()).pairs;
        pairs.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }

    #[test]
    fn each_kind_of_body_is_taken_apart() {
        assert_eq!(pairs("", r#"{"a":{"b":[7]}}"#), ["a.b.length=1", "a.b[0]=7"]);
        assert_eq!(pairs("application/x-www-form-urlencoded", "a=1&b=x+y"), ["a=1", "b=x y"]);
        assert_eq!(pairs("", r#"42["pay"]"#), ["prefix=42", ".length=1", "[0]=pay"]);
        assert_eq!(pairs("text/plain", "pay now"), ["(body)=pay now"]);
        let upload = "--x\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\nAnn\r\n\
                      --x\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\r\n\r\n\r\n--x--\r\n";
        assert_eq!(pairs("multipart/form-data; boundary=x", upload), ["to=Ann", "f=a.txt"]);
    }

    #[test]
    fn graphql_is_told_by_its_operation() {
        let read = |query: &str| {
            Body::read("", serde_json::json!({ "query": query }).to_string().as_bytes())
        };
        assert!(read("query Orders { orders { id } }").only_reads);
        assert!(!read("red shoes").only_reads);
        let mutation = read("mutation Any { pay(order: 7) { id total } }");
        assert!(!mutation.only_reads);
        assert_eq!(mutation.operations, ["pay"]);
        assert_eq!(mutation.pairs, read("mutation Other { pay(order: 7) { id } }").pairs);
        assert_ne!(mutation.pairs, read("mutation Any { pay(order: 8) { id } }").pairs);
    }
}

//! Makes a tool's input schema acceptable to the API, where one bad schema fails the whole request.

use serde_json::{Value, json};

/// Keywords whose value maps names of the author's choosing to schemas.
const NAMED_SCHEMAS: &[&str] = &["properties", "patternProperties", "$defs", "definitions"];
/// Keywords whose value is data.
const DATA: &[&str] = &["default", "const", "enum", "examples"];

pub fn clean(mut schema: Value) -> Value {
    if !schema.is_object() {
        schema = json!({});
    }
    if !schema["properties"].is_object() {
        schema["properties"] = json!({});
    }
    // The top may not be a union. Its branches' fields are offered side by side, and the server
    // still checks the combination.
    for keyword in ["oneOf", "anyOf", "allOf"] {
        let branches = schema.as_object_mut().and_then(|it| it.remove(keyword)).unwrap_or_default();
        for branch in branches.as_array().into_iter().flatten() {
            for (name, field) in branch["properties"].as_object().into_iter().flatten() {
                let slot = &mut schema["properties"][name];
                *slot = if slot.is_null() || slot == field {
                    field.clone()
                } else {
                    json!({ "anyOf": [slot.take(), field] })
                };
            }
        }
    }
    schema["type"] = json!("object");
    drop_foreign_keywords(&mut schema);
    schema
}

fn drop_foreign_keywords(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else {
        return schema.as_array_mut().into_iter().flatten().for_each(drop_foreign_keywords);
    };
    fields.remove("$schema");
    // The API wants draft 2020-12, and the official SDK writes a tuple as draft 7 does.
    if fields.get("items").is_some_and(Value::is_array) {
        let [first, rest] = ["items", "additionalItems"].map(|keyword| fields.remove(keyword));
        fields.extend(first.map(|it| ("prefixItems".to_owned(), it)));
        fields.extend(rest.map(|it| ("items".to_owned(), it)));
    }
    if fields.remove("nullable") == Some(true.into())
        && let Some(kind) = fields.get_mut("type").filter(|it| it.is_string() && *it != "object")
    {
        *kind = json!([kind.take(), "null"]);
    }
    for (keyword, value) in fields {
        if NAMED_SCHEMAS.contains(&keyword.as_str()) {
            value
                .as_object_mut()
                .into_iter()
                .flat_map(|it| it.values_mut())
                .for_each(drop_foreign_keywords);
        } else if !DATA.contains(&keyword.as_str()) {
            drop_foreign_keywords(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tuple_is_written_as_the_newer_draft_has_it() {
        let cleaned =
            clean(json!({ "properties": { "at": { "items": [{}], "additionalItems": false } } }));
        assert_eq!(cleaned["properties"]["at"], json!({ "prefixItems": [{}], "items": false }));
    }

    #[test]
    fn a_union_is_flattened_and_only_keywords_are_dropped() {
        let branch = |kind| json!({ "properties": { "kind": { "const": kind }, "nullable": { "type": "string", "nullable": true } } });
        let cleaned = clean(json!({ "$schema": "x", "oneOf": [branch("a"), branch("b")] }));
        let properties = json!({
            "kind": { "anyOf": [{ "const": "a" }, { "const": "b" }] },
            "nullable": { "type": ["string", "null"] },
        });
        assert_eq!(cleaned, json!({ "type": "object", "properties": properties }));
    }
}

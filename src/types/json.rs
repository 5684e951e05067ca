//! Reading JSON that people wrote, with errors that name the field.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::text::{head, regex};

/// A value takes about a hundred bytes of memory, and in a serialized `Buffer` two bytes of text.
const MAX_VALUES: usize = 1_000_000;

/// What is wrong with which field. `problem` reads on from the field's name.
pub struct FieldError {
    pub field: String,
    pub problem: String,
}

/// Parses JSON text. Half of a surrogate pair, which JavaScript writes when a message is cut in the
/// middle of an emoji, becomes a replacement character.
pub fn parse_json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&well_formed(text)))
}

/// Says, without parsing it, whether JSON text would take far more memory than its size suggests.
pub fn has_too_many_values(json: &str) -> bool {
    if json.len() <= MAX_VALUES {
        return false;
    }
    let (mut bytes, mut values, mut is_in_string) = (json.bytes(), 0, false);
    while let Some(byte) = bytes.next().filter(|_| values <= MAX_VALUES) {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b',' | b'[' | b'{' if !is_in_string => values += 1,
            _ => {}
        }
    }
    values > MAX_VALUES
}

/// For JSON text that holds a case. The error is a clause, and then the remedy as a sentence.
pub fn check_value_count(json: &str) -> Result<(), String> {
    if !has_too_many_values(json) {
        return Ok(());
    }
    Err(format!(
        "it holds more than the limit of {MAX_VALUES} values. JSON writes a Buffer as one value for \
         each byte, so give such data as base64 or as the path of a file."
    ))
}

/// JSON text without the escapes of lone surrogates. Its length stays the same.
pub fn well_formed(json: &str) -> std::borrow::Cow<'_, str> {
    let escapes = regex!(
        r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?<lone>\\ud[89a-f][0-9a-f]{2})"
    );
    escapes.replace_all(json, |found: &regex::Captures| {
        if found.name("lone").is_some() { r"\ufffd".to_owned() } else { found[0].to_owned() }
    })
}

/// Drops every `null` field: it means the same as leaving the field out.
pub fn drop_nulls(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_nulls);
    }
}

/// Some programs write the number 2 as `2.0`.
fn make_whole(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) =
                number.as_f64().filter(|it| it.fract() == 0.0 && (0.0..1e15).contains(it))
            {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}

pub fn read_fields<T: DeserializeOwned>(mut value: Value) -> Result<T, FieldError> {
    make_whole(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let message = error.inner().to_string();
        if let Some(missing) = regex!("^missing field `(.*)`").captures(&message) {
            let parent = if path == "." { String::new() } else { format!("{path}.") };
            return FieldError {
                field: format!("{parent}{}", &missing[1]),
                problem: "is missing. Add it.".to_owned(),
            };
        }
        FieldError { field: path, problem: in_plain_words(&message) }
    })
}

/// serde speaks of Rust's types. A wrong string is not repeated, since it may be a secret.
fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return format!("is wrong: {}.", head(message, 200));
    };
    let expected = match expected {
        "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "f64" => "a number",
        "a sequence" => "an array",
        "a boolean" => "true or false",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object",
        _ => expected,
    };
    let found = found.split_once(": ").map_or(found, |(_, found)| found);
    let found = match found.split_once(' ').map_or(found, |(kind, _)| kind) {
        "string" => "a string",
        "sequence" => "an array",
        "map" => "an object",
        _ => found.find('`').map_or(found, |start| &found[start..]),
    };
    format!("must be {expected}, not {}.", head(found, 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_counted_outside_strings() {
        let list = |count: usize| format!("[{}0]", "0,".repeat(count - 1));
        assert!(check_value_count(&list(MAX_VALUES)).is_ok());
        assert!(check_value_count(&list(MAX_VALUES + 1)).unwrap_err().contains("limit of 1000000"));
        assert!(!has_too_many_values(&format!(r#"["\"{}"]"#, ",".repeat(2 * MAX_VALUES))));
    }

    #[test]
    fn a_lone_surrogate_is_replaced_and_a_pair_is_kept() {
        let value = parse_json(r#""\ud83d|\ud83d\ude00|\\ud83d""#).unwrap();
        assert_eq!(value, "\u{fffd}|😀|\\ud83d");
    }
}

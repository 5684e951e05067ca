//! Finds the tokens among the values that an app keeps: in storage, in cookies and in saved logins.
//!
//! Most of those values are ordinary, and a repair needs to see them. So a value is a token only when
//! its name says so and it looks like one.

use std::{fs::File, io::Read, path::Path};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{
    names::{Hint, hint_of},
    values::{is_joined_words, is_plain_place, looks_random},
};
use crate::text::regex;

const MAX_NESTING: usize = 32;

/// Returns the tokens in one entry of storage or one cookie. The value may hold JSON.
pub fn in_entry(name: &str, value: &str) -> Vec<String> {
    let mut found = Vec::new();
    collect(&Value::from(value), hint_of(name), 0, &mut found);
    found
}

/// Returns the tokens in a saved login or in a server's answer.
pub fn in_json(value: &Value) -> Vec<String> {
    let mut found = Vec::new();
    collect(value, Hint::Nothing, 0, &mut found);
    found
}

/// Playwright's `storageState` starts with one of two keys.
pub fn is_saved_login(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file()
        && File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok();
    is_read
        && regex!(r#"^\W{0,3}\{\s*"(cookies|origins)"\s*:\s*\["#)
            .is_match(&String::from_utf8_lossy(&start))
}

fn collect(value: &Value, hint: Hint, depth: usize, found: &mut Vec<String>) {
    if depth > MAX_NESTING {
        return;
    }
    // What lies inside a token's entry may also be its owner or its scope.
    let inherited = if hint == Hint::Token { Hint::SignIn } else { hint };
    match value {
        Value::Array(items) => {
            items.iter().for_each(|it| collect(it, inherited, depth + 1, found));
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                // Playwright lists cookies and storage as objects with a name and a value.
                let own = match value["name"].as_str() {
                    Some(name) if key == "value" && !name.contains(' ') => hint_of(name),
                    _ => hint_of(key),
                };
                let is_wrapper =
                    matches!(key.as_str(), "value" | "data" | "key" | "access" | "refresh")
                        || (key == "id" && hint == Hint::Session);
                let hint = if own == Hint::Nothing && is_wrapper { inherited } else { own };
                collect(field, hint, depth + 1, found);
            }
        }
        Value::String(text) => {
            let decoded = percent_decode_str(text).decode_utf8_lossy();
            if let Some(inner) = json_in(text).or_else(|| json_in(&decoded)) {
                return collect(&inner, hint, depth + 1, found);
            }
            let forms = [text.as_str(), &*decoded].map(|it| it.trim_start_matches("Bearer "));
            found.extend(forms.into_iter().filter(|it| is_token(it, hint)).map(str::to_owned));
            found.dedup();
        }
        _ => {}
    }
}

fn json_in(text: &str) -> Option<Value> {
    if text.starts_with(['{', '[', '"']) { serde_json::from_str(text).ok() } else { None }
}

/// A label, a state, a time, a path, an address or an email address is no token, whatever it is called.
fn is_token(value: &str, hint: Hint) -> bool {
    let has_letter = value.contains(|it: char| it.is_ascii_alphabetic());
    let is_mixed = has_letter && value.contains(|it: char| it.is_ascii_digit());
    let is_random = || has_letter && looks_random(value);
    let is_hard_to_guess = match hint {
        Hint::Token => value.len() >= if is_mixed { 6 } else { 16 },
        Hint::SignIn | Hint::Session => value.len() >= 12 && (is_mixed || is_random()),
        Hint::Related => value.len() >= 12 && is_random(),
        Hint::Nothing => false,
    };
    let is_other = regex!(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}|https?://|[^@]+@[^@]+\.[a-z]{2,}$)");
    is_hard_to_guess
        && value.bytes().all(|it| it.is_ascii_graphic())
        && !(is_other.is_match(value) || is_plain_place(value) || is_joined_words(value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TOKEN: &str = "9f8e7d6c5b4a3f2e";

    #[test]
    fn finds_a_token_by_its_name_at_any_depth() {
        let user = json!({ "name": "ada1815-lovelace", "id": "507f1f77bcf86cd7" });
        let nested = json!({ "user": user, "refreshToken": TOKEN }).to_string();
        for (name, value) in [
            ("token", TOKEN.to_owned()),
            ("shop.accessToken.v2", format!("Bearer {TOKEN}")),
            ("apiKey", json!(TOKEN).to_string()),
            ("connect.sid", TOKEN.to_owned()),
            ("PHPSESSID", TOKEN.to_owned()),
            ("authState", TOKEN.to_owned()),
            ("user_auth_data", TOKEN.to_owned()),
            ("token:ada", TOKEN.to_owned()),
            ("secretKey", TOKEN.to_owned()),
            ("session", json!({ "id": TOKEN, "user": user }).to_string()),
            ("auth", json!({ "user": user, "access": TOKEN }).to_string()),
            ("persist:root", json!({ "account": nested }).to_string()),
            ("account", format!("%7B%22token%22%3A%22{TOKEN}%22%7D")),
        ] {
            assert_eq!(in_entry(name, &value), [TOKEN], "{name}");
        }
        for token in ["abcdefabcdefABCDEFghijkl", "/9f8e7d6c5b4a3f2e", "9f8e7d6c-5b4a-3f2e"] {
            assert_eq!(in_entry("auth", token), [token]);
        }
    }

    #[test]
    fn leaves_ordinary_values_alone() {
        for (name, value) in [
            ("theme", "solarized-dark2"),
            ("user", r#"{"name":"Ada Lovelace","id":"507f1f77bcf86cd7"}"#),
            ("cart", r#"[{"key":"SKU-2026-000123","name":"Secret Santa","value":"GIFT-25"}]"#),
            ("sortKey", "address_line1"),
            ("cookie_consent", "accepted-v2-2026"),
            ("auth", "authenticated"),
            ("session", "ada1815@example.com"),
            ("token_expiry", "2026-01-15T08:00:00Z"),
            ("token_expires_at", "1800000000000"),
            ("token_type", "oauth2"),
            ("token", "undefined"),
            ("forgotPasswordLink", "/forgot-password"),
            ("resetPasswordPath", "/account/reset-password"),
            ("tokenSymbol", "1INCH-USD"),
            ("routes", r#"{"resetPassword":"/account/reset-password"}"#),
            ("labels", r#"{"password":"login.passwordLabel","token":"1INCH-USD"}"#),
            ("authState", "PendingEmailVerification"),
            ("auth", r#"{"id":"507f1f77bcf86cd7"}"#),
            ("auth_user_id", "507f1f77bcf86cd7"),
            ("i18n", r#"{"password":"パスワードを入力","forgotPassword":"Forgot it? Call 0800"}"#),
        ] {
            assert!(in_entry(name, value).is_empty(), "{name}");
        }
    }

    #[test]
    fn finds_the_tokens_of_a_saved_login() {
        let storage = json!([
            { "name": "theme", "value": "solarized-dark2" },
            { "name": "account", "value": json!({ "token": TOKEN }).to_string() },
        ]);
        let login = json!({
            "cookies": [{ "name": "sid", "value": "c00kie9f8e7d6c5b", "domain": "shop1.example.com" }],
            "origins": [{ "origin": "http://localhost:3000", "localStorage": storage }],
        });
        assert_eq!(in_json(&login), ["c00kie9f8e7d6c5b", TOKEN]);
    }
}

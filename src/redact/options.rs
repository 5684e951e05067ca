//! Finds the credentials in the options of a browser, a context or an API request.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use super::{in_text, is_secret_cookie, is_secret_header};

const SHORTEST_IN_HEADER: usize = 6;

/// `options` is in the form of Playwright's protocol, where headers are a list of names and values.
pub fn in_options(options: &Value) -> Vec<String> {
    let holders = ["httpCredentials", "proxy", "clientCertificates"]
        .into_iter()
        .flat_map(|name| one_or_many(&options[name]));
    let mut found = Vec::new();
    for holder in holders {
        let password = holder["password"].as_str().or(holder["passphrase"].as_str());
        found.extend(password.map(str::to_owned));
        found.extend(holder["server"].as_str().into_iter().flat_map(in_text));
    }
    for header in one_or_many(&options["extraHTTPHeaders"]) {
        if let (Some(name), Some(value)) = (header["name"].as_str(), header["value"].as_str()) {
            found.extend(in_header(name, value));
        }
    }
    found
}

/// Returns the credentials in a header that the user has set.
pub fn in_header(name: &str, value: &str) -> Vec<String> {
    if name.eq_ignore_ascii_case("cookie") {
        let pairs = value.split(';').filter_map(|it| it.trim().split_once('='));
        return pairs.filter(|it| is_secret_cookie(it.0, it.1)).map(|it| it.1.to_owned()).collect();
    }
    if !is_secret_header(name) {
        return Vec::new();
    }
    let credential = value.rsplit(' ').next().map(str::to_owned);
    let found = credential.into_iter().chain(basic_password(value));
    found.filter(|it| it.len() >= SHORTEST_IN_HEADER).collect()
}

fn basic_password(header: &str) -> Option<String> {
    let pair = String::from_utf8(STANDARD.decode(header.strip_prefix("Basic ")?).ok()?).ok()?;
    Some(pair.split_once(':')?.1.to_owned())
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn finds_each_credential_and_no_other_option() {
        let options = json!({
            "baseURL": "http://shop.test",
            "httpCredentials": [{ "username": "staging", "password": "letmein" }],
            "proxy": { "server": "http://ada:in-address1@proxy.test", "password": "for-proxy" },
            "clientCertificates": [{ "origin": "https://shop.test", "passphrase": "open sesame" }],
            "extraHTTPHeaders": [
                { "name": "Accept-Language", "value": "en-GB,en;q=0.9" },
                { "name": "x-vercel-protection-bypass", "value": "by9f8e7d6c" },
                { "name": "Cookie", "value": "theme=dark; sid=c00kie99" },
                { "name": "Authorization", "value": "Basic YWRhOmh1bnRlcjIy" },
            ],
        });
        let mut found = in_options(&options);
        found.dedup();
        assert_eq!(
            found,
            [
                "letmein",
                "for-proxy",
                "in-address1",
                "open sesame",
                "by9f8e7d6c",
                "c00kie99",
                "YWRhOmh1bnRlcjIy",
                "hunter22"
            ]
        );
        assert_eq!(in_options(&json!({ "httpCredentials": { "password": "single" } })), ["single"]);
    }
}

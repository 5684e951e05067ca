//! Where the agent's requests go, and what they sign in with.

use reqwest::header::{
    AUTHORIZATION, CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, TRANSFER_ENCODING,
};
use url::Url;

use super::{Host, given, raw::AiConfig, variable, web_address};
use crate::{
    error::{Error, Result},
    process::Env,
    redact::{SHORTEST_CREDENTIAL, is_plain_place, is_secret_header, looks_random},
    text::regex,
};

const OWN_API: &str = "https://api.anthropic.com";
const API_KEY: &str = "x-api-key";
const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const AUTH_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
const CUSTOM_HEADERS: &str = "ANTHROPIC_CUSTOM_HEADERS";

/// Each tells Claude Code to use a cloud provider, whose protocol and sign-in we do not have.
const PROVIDER_SWITCHES: &[&str] = &[
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
];

/// Their values are part of the protocol, and identify nobody.
const PUBLIC_HEADERS: &[&str] = &["accept", "anthropic-beta", "anthropic-version", "content-type"];

#[derive(Debug)]
pub struct SignIn {
    pub base_url: Url,
    /// Whether the user gave `base_url`. Otherwise it is Anthropic's own API, by default.
    is_address_given: bool,
    /// The key, the token and the user's own headers.
    pub headers: HeaderMap,
    /// The settings that `headers` came from, as a message names them.
    sources: Vec<&'static str>,
    /// While there is one, nothing is sent.
    pub obstacle: Option<Obstacle>,
    /// The secrets in the user's own headers, sent or not. They are masked in every output.
    pub header_values: Vec<String>,
    /// The key, and those header values that no variable of a child may hold.
    pub(super) credentials: Vec<String>,
}

/// Why the agent cannot be used. It is no error in the config, since the healer still works.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    NoKey,
    /// There is only the token of a Claude subscription.
    OnlySubscription,
    /// There is only the process's token, which belongs to another address.
    TokenForOtherAddress,
    /// This variable says that the user's code is meant to go somewhere else.
    OtherService(&'static str),
    BadToken,
    /// The number of the line in ANTHROPIC_CUSTOM_HEADERS.
    BadHeader(usize),
}

impl Obstacle {
    /// A sentence without its full stop. It never repeats a value, which may be a secret.
    pub fn cause(self) -> String {
        match self {
            Self::NoKey => "There is no API key".to_owned(),
            Self::OnlySubscription => {
                "There is no API key, and CLAUDE_CODE_OAUTH_TOKEN is only for Claude Code"
                    .to_owned()
            }
            Self::TokenForOtherAddress => {
                format!(
                    "There is no API key, and {AUTH_TOKEN} is only for the address in {BASE_URL}"
                )
            }
            Self::OtherService(name) => {
                format!("{name} chooses another service than Anthropic's own API")
            }
            Self::BadToken => format!("{AUTH_TOKEN} has spaces or odd characters"),
            Self::BadHeader(line) => {
                format!("Line {line} of {CUSTOM_HEADERS} is not a header that can be sent")
            }
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::NoKey | Self::OnlySubscription => {
                "Set `apiKey` or ANTHROPIC_API_KEY, or ANTHROPIC_AUTH_TOKEN for a gateway."
            }
            Self::TokenForOtherAddress => {
                "Set `apiKey`, or an `Authorization` header in `headers`, for the config's address."
            }
            Self::OtherService(_) => {
                "The agent speaks only the Messages API. Set `baseUrl` or ANTHROPIC_BASE_URL to a \
                 gateway that serves it, or to https://api.anthropic.com if your code may go there."
            }
            Self::BadToken => "Set it to the token alone, without `Bearer`.",
            Self::BadHeader(_) => "Write each header as `Name: value`, on a line of its own.",
        }
    }
}

/// What is taken of the process's sign-in, which may be for another service than the config's.
#[derive(Clone, Copy)]
enum FromProcess {
    Everything,
    /// Programs rely on ANTHROPIC_API_KEY going to the config's address.
    OnlyKey,
    Nothing,
}

impl FromProcess {
    fn choose(host: &Host, base_url: &Url, has_own_credential: bool) -> Self {
        let named = variable(host, BASE_URL);
        let address = Url::parse(named.as_deref().unwrap_or(OWN_API));
        if address.is_ok_and(|it| it.origin() == base_url.origin()) {
            return Self::Everything;
        }
        match (named.is_some(), has_own_credential) {
            (false, false) => Self::Everything,
            (false, true) | (true, false) => Self::OnlyKey,
            (true, true) => Self::Nothing,
        }
    }
}

impl SignIn {
    /// `prefix` is where the fields stand in what the user wrote: `ai.` or nothing.
    pub(super) fn resolve(raw: &AiConfig, host: &Host, prefix: &str) -> Result<Self> {
        let env = raw.env.clone().unwrap_or_default();
        // Programs for the Agent SDK often pass these through `env`.
        let own = |name: &str| env.get(name).cloned().and_then(given);
        let own_key = given(raw.api_key.clone()).or_else(|| own("ANTHROPIC_API_KEY"));
        let address = raw.base_url.clone().and_then(given).or_else(|| own(BASE_URL));
        let address = address.or_else(|| variable(host, BASE_URL));
        let base_url =
            web_address(&format!("{prefix}baseUrl"), address.as_deref().unwrap_or(OWN_API))?;

        let own_lines = own(CUSTOM_HEADERS).unwrap_or_default();
        let own_headers = raw.headers.iter().flatten().map(|it| (it.0.as_str(), it.1.as_str()));
        let mut own_headers =
            own_headers.chain(own_lines.lines().filter_map(|it| it.split_once(':')));
        let has_own_credential = own_key.is_some()
            || own(AUTH_TOKEN).is_some()
            || own_headers.any(|(name, value)| is_credential(name, value));
        let taken = FromProcess::choose(host, &base_url, has_own_credential);
        let key = match taken {
            FromProcess::Nothing => own_key,
            _ => own_key.or_else(|| variable(host, "ANTHROPIC_API_KEY")),
        };
        let setting = |name: &str| match taken {
            FromProcess::Everything => own(name).or_else(|| variable(host, name)),
            _ => own(name),
        };

        let mut sign_in = Self {
            base_url,
            is_address_given: address.is_some(),
            headers: HeaderMap::new(),
            sources: Vec::new(),
            obstacle: None,
            header_values: Vec::new(),
            credentials: Vec::from_iter(key.clone()),
        };
        if let Some(key) = &key {
            let value = one_word(key).and_then(secret_value).ok_or_else(|| {
                let problem = "has spaces or odd characters. Copy it again.";
                Error::config(&format!("{prefix}apiKey"), problem)
            })?;
            sign_in.headers.insert(API_KEY, value);
            sign_in.sources.push("`apiKey` or ANTHROPIC_API_KEY");
        }
        // Beside a key, a token is for a gateway, so it is not sent to Anthropic.
        let token = setting(AUTH_TOKEN).filter(|_| key.is_none() || sign_in.is_gateway());
        if let Some(token) = token {
            sign_in.add_token(&token);
        }
        if let Some(lines) = setting(CUSTOM_HEADERS) {
            sign_in.add_lines(&lines);
        }
        for (name, value) in raw.headers.iter().flatten() {
            if !sign_in.add_header(name, value) {
                let problem = "has a name or a value that cannot be sent. Write it like \
                               { 'anthropic-workspace-id': 'wrkspc_01' }.";
                return Err(Error::config(&format!("{prefix}headers"), problem));
            }
            sign_in.note_secret(name, value);
        }
        if raw.headers.as_ref().is_some_and(|it| !it.is_empty()) {
            sign_in.sources.push("`headers`");
        }
        for lines in [own(CUSTOM_HEADERS), variable(host, CUSTOM_HEADERS)].iter().flatten() {
            for (name, value) in lines.lines().filter_map(|it| it.split_once(':')) {
                sign_in.note_secret(name, value);
            }
        }

        let mut all = host.env.clone();
        all.extend(env.clone());
        sign_in.obstacle = sign_in.other_service(&all).or(sign_in.obstacle);
        if sign_in.obstacle.is_none() && !sign_in.has_credential() {
            let is_set = |name: &str| own(name).or_else(|| variable(host, name)).is_some();
            sign_in.obstacle = Some(if is_set(AUTH_TOKEN) {
                Obstacle::TokenForOtherAddress
            } else if is_set("CLAUDE_CODE_OAUTH_TOKEN") {
                Obstacle::OnlySubscription
            } else {
                Obstacle::NoKey
            });
        }
        Ok(sign_in)
    }

    /// Says so when `env` chooses another service, and the user has given us no address.
    pub fn other_service(&self, env: &Env) -> Option<Obstacle> {
        if self.is_address_given {
            return None;
        }
        let value = |name: &str| env.get(name).cloned().and_then(given);
        let is_off = regex!("(?i)^(0|false|no|off)$");
        let is_on = |name: &&str| value(name).is_some_and(|it| !is_off.is_match(&it));
        let switch = PROVIDER_SWITCHES.iter().copied().find(is_on);
        let has_gateway = value(BASE_URL).is_some_and(|it| it.trim_end_matches('/') != OWN_API);
        switch.or(has_gateway.then_some(BASE_URL)).map(Obstacle::OtherService)
    }

    pub fn has_key(&self) -> bool {
        self.headers.contains_key(API_KEY)
    }

    pub fn has_credential(&self) -> bool {
        self.has_key() || self.headers.contains_key(AUTHORIZATION)
    }

    /// What to do when the sign-in is refused.
    pub fn remedy(&self) -> String {
        let check = format!("Check {}.", self.sources.join(", and "));
        if self.is_gateway() && !self.headers.contains_key(AUTHORIZATION) {
            format!("{check} A gateway may want a bearer token, in {AUTH_TOKEN}.")
        } else {
            check
        }
    }

    fn is_gateway(&self) -> bool {
        self.base_url.origin().ascii_serialization() != OWN_API
    }

    fn add_token(&mut self, token: &str) {
        match one_word(token).and_then(|it| secret_value(&format!("Bearer {it}"))) {
            Some(value) => {
                self.headers.insert(AUTHORIZATION, value);
                self.sources.push(AUTH_TOKEN);
            }
            None => self.obstacle = Some(Obstacle::BadToken),
        }
    }

    fn add_lines(&mut self, lines: &str) {
        self.sources.push(CUSTOM_HEADERS);
        for (index, line) in lines.lines().enumerate().filter(|(_, it)| !it.trim().is_empty()) {
            if !line.split_once(':').is_some_and(|(name, value)| self.add_header(name, value)) {
                self.obstacle.get_or_insert(Obstacle::BadHeader(index + 1));
            }
        }
    }

    /// Replaces any header of that name, and says whether this one is valid. A header with no value
    /// is left out, since that is what a CI secret gives when it is not set.
    fn add_header(&mut self, name: &str, value: &str) -> bool {
        let name = name.trim().parse::<HeaderName>().ok();
        let name = name.filter(|it| *it != CONTENT_LENGTH && *it != TRANSFER_ENCODING);
        let Some((name, value)) = name.zip(secret_value(value.trim())) else { return false };
        if !value.is_empty() {
            self.headers.insert(name, value);
        }
        true
    }

    /// A label or an address is no secret, and must not cost a run APP_ENV or BASE_URL.
    fn note_secret(&mut self, name: &str, value: &str) {
        let (name, value) = (name.trim().to_lowercase(), value.trim());
        if value.is_empty() || PUBLIC_HEADERS.contains(&name.as_str()) || is_plain_place(value) {
            return;
        }
        // The token of `Bearer token` may turn up without its scheme.
        let token = regex!(r"(?i)^(?:bearer|basic|token) +(\S+)$").captures(value);
        let secret = match token {
            Some(token) if is_secret_header(&name) || !is_label(&token[1]) => token[1].to_owned(),
            None if is_secret_header(&name) || looks_random(value) => value.to_owned(),
            _ => return,
        };
        self.credentials.push(secret.clone());
        if secret.len() >= SHORTEST_CREDENTIAL {
            self.header_values.push(secret);
        }
    }
}

/// Tells the title "Token Dashboard" from a scheme with its token.
fn is_label(text: &str) -> bool {
    regex!("^[A-Za-z][a-z]{0,15}$").is_match(text)
}

fn is_credential(header: &str, value: &str) -> bool {
    let header = header.trim().to_lowercase();
    !value.trim().is_empty() && (header == API_KEY || header == AUTHORIZATION.as_str())
}

fn one_word(text: &str) -> Option<&str> {
    text.chars().all(|char| char.is_ascii_graphic()).then_some(text)
}

/// `Debug` does not show such a value.
fn secret_value(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::process::without_credentials;

    const GATEWAY: &str = "https://gateway.example";

    fn host(env: Value) -> Host {
        let fields = json!({ "env": env, "cwd": "/src/acme-shop", "node": "", "preload": "" });
        serde_json::from_value(fields).unwrap()
    }

    fn resolve(config: Value, env: Value) -> Result<SignIn> {
        SignIn::resolve(&serde_json::from_value(config).unwrap(), &host(env), "ai.")
    }

    fn obstacle(config: Value, env: Value) -> Option<Obstacle> {
        resolve(config, env).unwrap().obstacle
    }

    fn sent(config: Value, env: Value) -> Value {
        let headers = resolve(config, env).unwrap().headers;
        headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap())).collect()
    }

    #[test]
    fn a_cloud_provider_stops_the_agent_until_an_address_is_given() {
        for name in PROVIDER_SWITCHES.iter().copied() {
            let stopped = Some(Obstacle::OtherService(name));
            assert_eq!(obstacle(json!({ "apiKey": "k" }), json!({ name: "1" })), stopped);
            assert_eq!(obstacle(json!({ "env": { name: "true" } }), json!({})), stopped);
            for (config, env) in [
                (json!({ "apiKey": "k", "baseUrl": OWN_API }), json!({ name: "1" })),
                (json!({ "apiKey": "k" }), json!({ name: "1", BASE_URL: GATEWAY })),
                (json!({ "apiKey": "k" }), json!({ name: "False" })),
                (json!({ "apiKey": "k", "env": { name: "" } }), json!({ name: "1" })),
            ] {
                assert_eq!(obstacle(config, env), None);
            }
        }
    }

    #[test]
    fn a_token_goes_only_to_the_service_that_it_is_for() {
        let env = json!({ AUTH_TOKEN: "t", BASE_URL: GATEWAY });
        assert_eq!(sent(json!({}), env.clone()), json!({ "authorization": "Bearer t" }));
        assert_eq!(
            sent(json!({ "apiKey": "k" }), env.clone()),
            json!({ "x-api-key": "k", "authorization": "Bearer t" })
        );
        let only_key = json!({ "x-api-key": "k" });
        assert_eq!(sent(json!({ "apiKey": "k" }), json!({ AUTH_TOKEN: "t" })), only_key);
        assert_eq!(sent(json!({ "apiKey": "k", "baseUrl": "https://b.example" }), env), only_key);
    }

    #[test]
    fn the_configs_headers_go_over_those_of_the_environment() {
        let config = json!({ "headers": { "X-Team": "b", "Authorization": "Basic YTpi" } });
        let env = json!({ CUSTOM_HEADERS: "x-team: a\r\n\r\nX-Route:  eu:1 \nx-unset:" });
        assert_eq!(obstacle(config.clone(), env.clone()), None);
        assert_eq!(
            sent(config, env),
            json!({ "x-team": "b", "x-route": "eu:1", "authorization": "Basic YTpi" })
        );
    }

    #[test]
    fn each_fault_of_a_sign_in_is_named() {
        for (env, expected) in [
            (json!({ CUSTOM_HEADERS: "x-team: a" }), Obstacle::NoKey),
            (json!({ "CLAUDE_CODE_OAUTH_TOKEN": "t" }), Obstacle::OnlySubscription),
            (json!({ AUTH_TOKEN: "Bearer t" }), Obstacle::BadToken),
            (json!({ AUTH_TOKEN: "t", CUSTOM_HEADERS: "a: 1\nb=2" }), Obstacle::BadHeader(2)),
        ] {
            assert_eq!(obstacle(json!({}), env), Some(expected));
        }
        for headers in
            [json!({ "a b": "1" }), json!({ "a": "1\n2" }), json!({ "Content-Length": "1" })]
        {
            let error = resolve(json!({ "headers": headers }), json!({})).unwrap_err();
            assert!(error.message.contains("`ai.headers`"));
        }
    }

    #[test]
    fn a_child_loses_what_holds_a_secret_header_and_keeps_what_holds_a_label() {
        let headers = json!({
            "x-gate": "Bearer g4te-0001",
            "x-gate-key": "open-sesame",
            "x-env": "production",
            "HTTP-Referer": "http://localhost:3000",
            "x-auth-origin": "https://shop.example/app",
            "X-Title": "acme-shop",
            "x-tag": "e2e-tests",
            "x-release": "storefront2026-20260115",
        });
        let kept = json!({
            "NODE_ENV": "production",
            "PWD": "/src/acme-shop",
            "BASE_URL": "http://localhost:3000",
            "APP_ENV": "e2e-tests",
        });
        let mut env = kept.clone();
        env[CUSTOM_HEADERS] = json!("x-route: 9f8e7d6c5b4a");
        env["CLAUDE_CODE_OAUTH_TOKEN"] = json!("t");
        env["GATE"] = json!("g4te-0001");
        env["ROUTE"] = json!("via 9f8e7d6c5b4a");
        let mut sign_in = resolve(json!({ "headers": headers }), env.clone()).unwrap();
        assert_eq!(json!(without_credentials(host(env).env, &sign_in.credentials)), kept);
        sign_in.header_values.sort();
        assert_eq!(sign_in.header_values, ["9f8e7d6c5b4a", "g4te-0001", "open-sesame"]);
    }

    #[test]
    fn the_sign_in_of_the_process_does_not_reach_another_host() {
        const OTHER: &str = "https://b.example";
        let unnamed = json!({ AUTH_TOKEN: "t", CUSTOM_HEADERS: "x-team: a" });
        let mut named = unnamed.clone();
        named[BASE_URL] = json!(GATEWAY);
        let mut with_key = named.clone();
        with_key["ANTHROPIC_API_KEY"] = json!("p");

        let bare = json!({ "baseUrl": OTHER });
        let keyed = json!({ "baseUrl": OTHER, "apiKey": "k" });
        let by_header = json!({ "baseUrl": OTHER, "headers": { "Authorization": "Bearer b" } });
        let by_token = json!({ "env": { BASE_URL: OTHER, AUTH_TOKEN: "b" } });
        let unset_header = json!({ "baseUrl": OTHER, "headers": { "Authorization": "" } });
        for (config, env, expected) in [
            (&keyed, &unnamed, json!({ "x-api-key": "k" })),
            (&by_header, &unnamed, json!({ "authorization": "Bearer b" })),
            (&by_header, &with_key, json!({ "authorization": "Bearer b" })),
            (&by_token, &with_key, json!({ "authorization": "Bearer b" })),
            (&bare, &named, json!({})),
            (&bare, &with_key, json!({ "x-api-key": "p" })),
            (&unset_header, &with_key, json!({ "x-api-key": "p" })),
            (&bare, &unnamed, json!({ "authorization": "Bearer t", "x-team": "a" })),
        ] {
            assert_eq!(sent(config.clone(), env.clone()), expected, "{config} {env}");
        }
        assert_eq!(obstacle(bare.clone(), named), Some(Obstacle::TokenForOtherAddress));
        assert_eq!(sent(bare, json!({ "ANTHROPIC_API_KEY": "p" })), json!({ "x-api-key": "p" }));
        let to_anthropic = sent(json!({ "apiKey": "k" }), unnamed);
        assert_eq!(to_anthropic, json!({ "x-api-key": "k", "x-team": "a" }));
    }
}

use base64::{Engine, engine::general_purpose::STANDARD};

use super::*;

fn knowing(secrets: &[&str]) -> Redactor {
    let redactor = Redactor::default();
    redactor.learn(secrets);
    redactor
}

fn unnumbered(redactor: &Redactor, text: &str) -> String {
    masks().replace_all(&redactor.text(text), "■").into_owned()
}

#[test]
fn hides_a_credential_in_its_encodings_but_not_a_placeholder() {
    let redactor = Redactor::new(&["tok/12345".into(), "test".into()], vec![], vec![]);
    assert_eq!(unnumbered(&redactor, "test tok/12345 tok%2F12345 dG9rLzEyMzQ1"), "test ■ ■ ■");
    assert_eq!(unnumbered(&redactor, "a tok/123… …12345 b"), "a ■… …■ b");
}

#[test]
fn hides_a_secret_inside_longer_base64_at_every_offset() {
    let redactor = knowing(&["s3cr3t p&ss!"]);
    for user in ["a:", "ab:", "abc:"] {
        let hidden = unnumbered(&redactor, &STANDARD.encode(format!("{user}s3cr3t p&ss!;x")));
        assert!(hidden.contains('■') && hidden.chars().count() < 14, "{hidden}");
    }
    assert_eq!(
        unnumbered(&redactor, "s3cr3t+p%26ss%21 s3cr3t%20p%26ss! s3cr3t p&amp;ss!"),
        "■ ■ ■"
    );
}

#[test]
fn a_weak_password_leaves_selectors_and_names_alone() {
    let redactor = knowing(&["password", "swordfish"]);
    let code = r##"fill('#password', 'password'); getByLabel('password'); { password: x }; <input type="password" name=password> [name="password"] .password-hint Reset password"##;
    assert_eq!(unnumbered(&redactor, code), code.replacen("'password'", "'■'", 1));
    assert_eq!(
        unnumbered(&redactor, "typed swordfish. into #swordfish"),
        "typed ■. into #swordfish"
    );
}

#[test]
fn hides_headers_and_tokens_that_it_was_never_told_of() {
    let text = "- Authorization: Bearer abcDEF\n- cookie: a=b; c=d\nGET https://u:pw123@h/x?page=2&access_token=abc123xyz";
    let hidden =
        "- Authorization: Bearer ■\n- cookie: ■\nGET https://u:■@h/x?page=2&access_token=■";
    assert_eq!(unnumbered(&Redactor::default(), text), hidden);
    let text = r##"{"access_token":"abc123xyz","password":"#password"} cookie: sid="a1b2c3" sk_live_51Habcdefghij"##;
    let hidden = r##"{"access_token":"■","password":"#password"} cookie: sid="■" ■"##;
    assert_eq!(unnumbered(&Redactor::default(), text), hidden);
}

#[test]
fn tells_secret_variables_from_others() {
    for name in [
        "DB_PASSWORD",
        "E2E_PASS",
        "STRIPE_KEY",
        "npm_config__authToken",
        "apiKey",
        "BASIC_AUTH",
        "E2E_PASSWORD2",
        "E2EPASS",
        "APP_PRIVATEKEY",
        "PASSWORD_ADMIN_USER",
        "SLACK_WEBHOOK_URL",
        "STRIPE_SK",
    ] {
        assert!(is_secret_name(name), "{name}");
    }
    for name in [
        "PWD",
        "OLDPWD",
        "GIT_AUTHOR_NAME",
        "SSH_AUTH_SOCK",
        "TOKEN_FILE",
        "XDG_SESSION_ID",
        "BYPASS",
        "passwordInput",
        "KEYBOARD",
    ] {
        assert!(!is_secret_name(name), "{name}");
    }
}

#[test]
fn a_mask_is_stable_and_turns_back_only_where_it_came_from() {
    let redactor = knowing(&["hunter2!", "other-99"]);
    let hidden = redactor.text("hunter2! other-99 hunter2!");
    assert_eq!(hidden, "[redacted-1] [redacted-2] [redacted-1]");
    assert_eq!(redactor.text(&hidden), hidden);
    assert_eq!(redactor.restore("a [redacted-1]", "x hunter2!").unwrap(), "a hunter2!");
    assert_eq!(redactor.restore(&hidden, "x hunter2!").unwrap_err(), "[redacted-2]");
}

#[test]
fn leaves_identifiers_and_empty_matches_alone() {
    let redactor = Redactor::new(&[], vec!["fixed".into()], vec![Regex::new(r"\d*").unwrap()]);
    let mut value = serde_json::json!({ "status": "fixed", "reason": ["fixed at 12"] });
    redactor.json(&mut value);
    redactor.json(&mut value);
    assert_eq!(
        value.to_string(),
        r#"{"status":"fixed","reason":["[redacted-1] at [redacted-2]"]}"#
    );
}

#[test]
fn tells_apart_secrets_that_start_alike() {
    let redactor = knowing(&["session-1a", "session-2b-long", "sessionünï"]);
    assert_eq!(
        unnumbered(&redactor, "session-2b-long session-1a sessionünï session-1é session-2b"),
        "■ ■ ■ session-1é session-2b"
    );
}

#[test]
fn finds_tokens_among_letters_that_are_not_ascii() {
    let redactor = Redactor::default();
    for (text, hidden) in [
        ("認証Bearer abc123def456を送信", "認証Bearer ■を送信"),
        ("X-API-Key: clé1ÉTÉ-2026", "X-API-Key: ■"),
        ("X-API-Key: cle\u{301}1234567", "X-API-Key: ■"),
        ("X-API-Key: şifre-2026-abcdef", "X-API-Key: ■"),
        ("X-API-Key: 9f8e7d6с5b4a3f2e1d0c…", "X-API-Key: ■…"),
        ("X-API-Key: 密钥7654321", "X-API-Key: ■"),
        ("X-Auth-Token: µservice-nº12345678", "X-Auth-Token: ■"),
        ("“Authorization: Bearer abcdœuf-9f8e7d6c5b4a”", "“Authorization: Bearer ■”"),
        ("Authorization: Bearer пароль123456", "Authorization: Bearer ■"),
        ("Authorization: Bearer ひみつのかぎ。", "Authorization: Bearer ■。"),
        ("/a?größeToken=abcdef12", "/a?größeToken=■"),
        (r#"{"пользовательPassword":"пароль1"}"#, r#"{"пользовательPassword":"■"}"#),
    ] {
        assert_eq!(unnumbered(&redactor, text), hidden);
    }
}

#[test]
fn a_token_from_storage_is_hidden_but_keeps_its_digest_until_it_is_seen_as_a_credential() {
    let redactor = Redactor::default();
    redactor.learn_tokens(vec!["9f8e7d6c5b4a".into()]);
    assert_eq!(unnumbered(&redactor, "Key: 9f8e7d6c5b4a"), "Key: ■");
    assert!(!redactor.is_secret("9f8e7d6c5b4a"));
    redactor.learn(["9f8e7d6c5b4a"]);
    redactor.learn_tokens(vec!["9f8e7d6c5b4a".into()]);
    assert!(redactor.is_secret("9f8e7d6c5b4a"));
}

#[test]
fn the_cookies_of_many_runs_do_not_crowd_out_a_configured_secret() {
    let redactor = Redactor::default();
    redactor.learn_configured(vec!["hunter2!".into()]);
    redactor.learn((0..MAX_LEARNED / 2).map(|run| format!("{run:04}-cookie-{run:04}")));
    assert_eq!(unnumbered(&redactor, "hunter2! 0000-cookie-0000"), "■ 0000-cookie-0000");
}

#[test]
fn a_variable_that_says_where_to_sign_in_is_no_secret() {
    for (name, value) in [
        ("NEXT_PUBLIC_AUTH_REDIRECT", "/dashboard"),
        ("PASSWORD_RESET_ROUTE", "/reset-password"),
        ("AUTH_COOKIE_DOMAIN", "localhost"),
        ("AUTH_COOKIE_DOMAIN", ".shop.example"),
        ("AUTH_AFTER_LOGOUT", "/goodbye"),
        ("AUTH_SERVER", "http://localhost:3000"),
        ("AUTH_PROVIDER", "google"),
    ] {
        assert!(finding::in_variable(name, value).is_empty(), "{name}");
    }
    for (name, value) in [
        ("DB_PASSWORD", "/letmein"),
        ("PASSWORD_ADMIN", "letmein"),
        ("AUTH_HEADER", "9f8e7d6c5b4a3f2e"),
        ("AUTH_HEADER", "Basic YWRhOnB3"),
        ("STRIPE_KEY", "/9f8e7d6c5b4a3f2e"),
        ("CHAT_WEBHOOK_URL", "https://chat.example/hooks/builds"),
    ] {
        assert_eq!(finding::in_variable(name, value), [value], "{name}");
    }
}

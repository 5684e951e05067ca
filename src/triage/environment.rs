//! Causes outside both the script and the app.

use url::Url;

use super::{Scene, Sign};
use crate::{evidence::Purpose, text::regex};

fn no_connection() -> &'static regex::Regex {
    regex!(
        r"(?x) net::ERR_(CONNECTION_\w+|NAME_NOT_RESOLVED|NAME_RESOLUTION_FAILED|ADDRESS_\w+|TIMED_OUT|
            INTERNET_DISCONNECTED|NETWORK_CHANGED|EMPTY_RESPONSE|(PROXY|TUNNEL)_CONNECTION_FAILED|
            CERT_\w+|SSL_\w+)
        | NS_ERROR_(CONNECTION_REFUSED|UNKNOWN_HOST|NET_TIMEOUT|NET_RESET|OFFLINE)
        | Could\ not\ (connect\ to|resolve\ host)
        | \bE(CONNREFUSED|NOTFOUND|HOSTUNREACH|AI_AGAIN)\b"
    )
}

/// The failing call could not connect, the browser showed its own error page, or the page's own
/// API is down.
pub fn unreachable(scene: &Scene) -> Option<Sign> {
    let failure = &scene.evidence.failure;
    let evidence = match () {
        () if failure.locator.is_none() && no_connection().is_match(&failure.headline) => {
            failure.headline.clone()
        }
        () if failure.action == "goto"
            && failure.headline.contains("imeout")
            && scene.document().is_none() =>
        {
            failure.headline.clone()
        }
        () if scene.url.starts_with("chrome-error:") => {
            scene.evidence.troubles.iter().rfind(|it| no_connection().is_match(it))?.clone()
        }
        () => scene
            .failed_request(|it| {
                it.failure.as_ref().is_some_and(|it| no_connection().is_match(it))
            })?
            .describe(scene.url),
    };
    let origin = regex!(r"\w+://[^/\s]+").find(&evidence).map_or("", |it| it.as_str());
    Some(Sign { cause: format!("unreachable {origin}"), evidence })
}

fn path_of(address: &str) -> String {
    Url::parse(address).map_or(address.to_owned(), |it| {
        let route =
            it.fragment().filter(|it| it.starts_with('/')).and_then(|it| it.split('?').next());
        format!("{}{}", it.path(), route.map(|it| format!("#{it}")).unwrap_or_default())
    })
}

/// The script asked for one page and got the sign-in page, where it is not about to sign in.
pub fn signed_out(scene: &Scene) -> Option<Sign> {
    let names_sign_in = regex!(
        r"(?i)(\b|_)((log|sign)[-_ ]?[io]n|sso|o?auth[02]?|authori[sz](e|ation)|authenticat(e|ion)|sessions?/new)(\b|_|(?-i:[A-Z]))"
    );
    let page = scene.page?;
    let has_password_field =
        page.elements().any(|it| it.input_type() == "password" && !it.is_hidden());
    let here = path_of(scene.url);
    let headings = || {
        page.elements()
            .filter(|it| matches!(it.tag(), "title" | "h1" | "h2" | "button"))
            .map(|it| it.text())
    };
    let is_named = names_sign_in.is_match(scene.url.split('?').next()?);
    if !(is_named || (has_password_field && headings().any(|it| names_sign_in.is_match(&it)))) {
        return None;
    }

    let calls = || scene.evidence.earlier_calls();
    let has_typed_password = calls().any(|it| it.enters_password);
    let failure = &scene.evidence.failure;
    let sought = failure.locator.iter().flatten().map(|it| it.to_string()).collect::<String>();
    let would_sign_in =
        !has_typed_password && scene.sources.scripts.iter().any(|it| it.enters_password());
    let is_about_form = names_sign_in.is_match(&sought) || regex!("(?i)passw").is_match(&sought);
    if would_sign_in || is_about_form || failure.is_about_absence {
        return None;
    }

    let is_recent = |time: f64| scene.last_action.is_none_or(|it| time >= it);
    let is_elsewhere = |address: &str| {
        let path = path_of(address);
        path != here
            && !names_sign_in.is_match(&path)
            && !regex!("(?i)(log|sign)[-_]?(out|off)").is_match(&path)
    };
    let redirected = scene.requests().rfind(|(time, it)| {
        is_recent(*time)
            && it.purpose == Purpose::Document
            && it.method == "GET"
            && (300..400).contains(&it.status)
            && is_elsewhere(&it.url)
    });
    let visited = calls()
        .rfind(|it| it.method == "goto")
        .filter(|it| is_recent(it.start))
        .and_then(|it| it.address.as_ref());
    let visited =
        visited.and_then(|it| Url::parse(scene.url).ok()?.join(it).ok()).map(String::from);
    let evidence =
        match redirected.map(|it| it.1.url.clone()).or(visited.filter(|it| is_elsewhere(it))) {
            Some(asked) => format!("{} was redirected to the sign-in page {here}", path_of(&asked)),
            None => {
                let (_, refused) = scene.requests().rfind(|(time, it)| {
                    is_recent(*time) && it.status == 401 && it.method == "GET"
                })?;
                scene.may_be_the_apps().then(|| {
                    format!("{}, and the page asks to sign in", refused.describe(scene.url))
                })?
            }
        };
    Some(Sign { evidence, cause: "signed out".to_owned() })
}

pub fn refused(scene: &Scene) -> Option<Sign> {
    let document =
        scene.document().map(|it| it.1).filter(|it| it.method == "GET" && it.is_refused());
    let request = document
        .filter(|_| scene.may_be_the_apps())
        .or_else(|| scene.failed_request(|it| it.status == 429))?;
    Some(Sign {
        evidence: request.describe(scene.url),
        cause: format!("refused with {}", request.status),
    })
}

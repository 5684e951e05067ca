//! What a name says about its value.
//!
//! The rules differ on purpose. Nearly any cookie may be a secret, while most of what an app stores,
//! or a script names, is text that a repair needs to see.

use crate::text::regex;

/// The words that mean a secret wherever they name a value.
const SECRET: &str = "token|secret|passw(?:or)?d|api_?key";
/// The words for what keeps a user signed in.
const SIGN_IN: &str = "auth|sid|csrf|xsrf";
/// Further words of each kind, for the names in an app's storage.
const STORED_SECRET: &str =
    "passphrase|jwt|bearer|authorization|(?:access|private|secret|session|auth)_?key";
const STORED_SIGN_IN: &str = "credentials?|session|remember_me";

/// What the name of a stored value says about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hint {
    Token,
    /// A name such as `auth` may just as well hold a state or a user's name.
    SignIn,
    /// The same, but its `id` is a token too.
    Session,
    /// The name only starts with such a word or has one inside, as `authState` and `tokenSymbol` do.
    Related,
    Nothing,
}

fn snake_case(name: &str) -> String {
    regex!("([a-z])([A-Z])").replace_all(name, "${1}_$2").to_lowercase().replace('-', "_")
}

/// For a variable, a header or a property.
pub fn is_secret_name(name: &str) -> bool {
    let name = snake_case(name);
    let says_secret = regex!(&format!(
        r"(^|_)(\w*({SECRET}|(private|access)_?key)s?|(\w*\d\w?)?pass|passphrase|passcode|pw|credentials?|auth|authorization|cookie|jwt|otp|totp|pin|dsn|session_?id)\d*(_|$)|_(key|pwd|session|sk)\d*$"
    ));
    let describes_one = regex!(
        r"_(file|path|dir|url|uri|host|sock|name|user|username|email|type|mode|method|ttl|timeout|enabled|field|input|label|selector|button|error|message|public_key)$|^(xdg|dbus|desktop|gdm|npm_package)_"
    );
    let is_one_anyway =
        regex!(r"webhook(_ur[li])?$|^(password|secret|token)_(\w+_)?user$").is_match(&name);
    is_one_anyway || (says_secret.is_match(&name) && !describes_one.is_match(&name))
}

/// Whether the secret's word ends the name, as in `adminPassword` and not in `passwordHint`.
pub fn ends_in_secret(name: &str) -> bool {
    regex!(&format!(r"(?i)({SECRET}|pass(wo?r?d|phrase)?|pwd)\d*$")).is_match(name)
        && (is_secret_name(name) || name == "pwd")
}

/// A header that ends in "bypass" lets tests through the protection of a preview deployment.
pub fn is_secret_header(name: &str) -> bool {
    is_secret_name(name) || name.to_lowercase().ends_with("-bypass")
}

pub(super) fn is_session_cookie(name: &str) -> bool {
    regex!(&format!("(?i){SIGN_IN}|sess|token|jwt|login|remember")).is_match(name)
}

/// Whether a variable says where or how to sign in, as `AUTH_COOKIE_DOMAIN` does.
pub(super) fn is_setting_name(name: &str) -> bool {
    regex!(
        r"_(redirect|route|page|link|domain|hostname|origin|endpoint|callback|issuer|audience|provider|strategy|scheme|scope|realm|region|prefix|same_?site)s?$"
    )
    .is_match(&snake_case(name))
}

pub(super) fn hint_of(name: &str) -> Hint {
    let name = snake_case(name).replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    // A version may follow, as in `accessToken.v2`.
    let name = regex!(r"(_v?[0-9]+|[0-9]+)*_*$").replace(&name, "");
    let says_token = regex!(&format!("({SECRET}|{STORED_SECRET})s?$"));
    let says_sign_in = regex!(&format!("(^|_)({SIGN_IN}|{STORED_SIGN_IN})$|sess(ion)?_?id$"));
    let mentions_one =
        regex!(&format!("(({SECRET}|{STORED_SECRET})s?|(^|_)({SIGN_IN}|{STORED_SIGN_IN}))[0-9]*_"));
    let describes_one =
        regex!(r"_(id|type|name|user|username|email|owner|scope|label|ur[il]|address|version)$");
    if says_token.is_match(&name) {
        Hint::Token
    } else if name == "session" || name.ends_with("_session") {
        Hint::Session
    } else if says_sign_in.is_match(&name) {
        Hint::SignIn
    } else if mentions_one.is_match(&name) && !describes_one.is_match(&name) {
        Hint::Related
    } else {
        Hint::Nothing
    }
}

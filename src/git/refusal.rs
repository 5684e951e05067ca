//! What git's words mean when `origin` does not do as it was asked.

use crate::{
    error::{Code, Error},
    text::regex,
};

const SHALLOW: &str = "shallow update not allowed";

/// The words of git or GitHub, and the remedy. The first that fits is taken.
const REMEDIES: &[(&[&str], &str)] = &[
    (
        &[SHALLOW],
        "This clone is shallow, and origin lacks the commits before it. Run `git fetch --unshallow`, \
         or bring origin up to date.",
    ),
    (
        &["must have verified signatures"],
        "A rule of the repository requires signed commits. Set `commit.gpgsign` and \
         `user.signingkey` in git's config, with a key that GitHub knows for the committer, or \
         exempt the fix branches from that rule.",
    ),
    (
        &["Authentication failed", "could not read Username", "returned error: 401"],
        "Check `github.token`, or git's own credentials. The token of a GitHub App lasts an hour.",
    ),
    (
        &["returned error: 403", "Write access to repository not granted"],
        "Give `github.token`, or git's own credentials, write access to the repository's contents.",
    ),
    (
        &["hook declined", "push declined"],
        "A rule or hook of origin refuses the push. Exempt the fix branches from it, or apply the fix \
         by hand.",
    ),
];

pub fn with_remedy(error: Error) -> Error {
    let fits = |words: &[&str]| words.iter().any(|it| error.message.contains(*it));
    let known = REMEDIES.iter().find(|it| fits(it.0));
    match known {
        Some((_, remedy)) => {
            let said = error.message.trim_end().trim_end_matches('.');
            Error::new(error.code, format!("{said}. {remedy}"))
        }
        None => error,
    }
}

pub fn needs_more_history(error: &Error) -> bool {
    error.code == Code::Git && error.message.contains(SHALLOW)
}

/// Whether the server had a fault of its own, which may be gone in a moment.
pub fn is_server_error(error: &Error) -> bool {
    error.code == Code::Git
        && regex!(r"(returned error:|HTTP) 5\d\d\b|Internal Server Error").is_match(&error.message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_refusal_names_its_remedy() {
        for (said, remedy) in [
            ("! [remote rejected] a -> b (shallow update not allowed)", "git fetch --unshallow"),
            ("- Commits must have verified signatures.\n(push declined)", "commit.gpgsign"),
            ("fatal: could not read Username: terminal prompts disabled", "lasts an hour"),
            ("The requested URL returned error: 403", "write access"),
            ("! [remote rejected] a -> b (pre-receive hook declined)", "Exempt the fix branches"),
        ] {
            let error = with_remedy(Error::new(Code::Git, said));
            assert!(error.message.starts_with(said) && error.message.contains(remedy), "{error}");
            assert!(!is_server_error(&error));
        }
        assert_eq!(with_remedy(Error::new(Code::Git, "unknown")).message, "unknown");
        assert!(is_server_error(&Error::new(Code::Git, "error: RPC failed; HTTP 502 curl 22")));
    }
}

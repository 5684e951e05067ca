//! Sentences on the failures of a whole suite, and on CI jobs.

pub fn fails_with_all_fixes(test: &str) -> String {
    format!(
        "{test} fails with all the fixes together, though each was proved by itself. Review them with git diff."
    )
}

pub fn clashes_with_other_fix() -> String {
    "It has a branch of its own, since another fix changes the same lines.".to_owned()
}

pub fn fails_beside_other_fixes(test: &str) -> String {
    format!("It has a branch of its own, since {test} fails when it is added to the other fixes.")
}

/// `failure` is a sentence.
pub fn inherited(failure: &str, target: &str) -> String {
    format!(
        "{failure} It failed there before this branch began, so it is to be repaired on {target}, and not here."
    )
}

/// For a run that was shared with other tests. It is a clause.
pub fn needs_own_run() -> String {
    "it shared the run with other tests, and gets one of its own".to_owned()
}

pub fn needs_new_server() -> String {
    "the web server may remember earlier runs, so each gets a new one from now on".to_owned()
}

pub fn fix_not_delivered() -> String {
    "It passes with the fix for another test, but that fix was not delivered. See that test for the reason.".to_owned()
}

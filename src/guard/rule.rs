//! The names under which an edit is rejected. Where it breaks several rules, the one that comes first
//! here is named first.

macro_rules! rules {
    ($($rule:ident, $name:literal, $advice:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule { $($rule),* }

        impl Rule {
            /// What `guard.allow` calls it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$rule => $name),* }
            }

            pub fn advice(self) -> &'static str {
                match self { $(Self::$rule => $advice),* }
            }

            #[cfg(test)]
            pub fn names() -> impl Iterator<Item = &'static str> {
                [$($name),*].into_iter()
            }
        }
    };
}

rules! {
    Paths, "paths", "If a repair may change it, list it in `guard.paths`.";
    Unreadable, "unreadable", "The guard must be able to read a file before and after the edit.";
    Secrets, "secrets", "Leave secrets where they are.";
    Skip, "skip", "Every test and step must run, and count.";
    Exit, "exit", "The script must end as it did.";
    Force, "force", "Operate the page as a user can.";
    Sleep, "sleep", "Wait for a condition instead.";
    Retries, "retries", "A step must pass the first time.";
    Position, "position", "Tell the element by its role, name or container.";
    Navigation, "navigation", "Reach a page the way that the script did.";
    Mocks, "mocks", "The script must see the real app.";
    Scripting, "page-scripting", "Change the page only through its controls.";
    Imports, "imports", "A repair needs nothing beyond the browser.";
    Swallowed, "swallowed", "A failure must fail the script.";
    Conditional, "conditional", "What always ran must always run.";
    Unreachable, "unreachable", "What always ran must always run.";
    NotAwaited, "not-awaited", "Keep the `await`.";
    WeakerMatcher, "weaker-matcher", "A check must ask what it asked.";
    ExpectedValue, "expected-value", "Only a person may change what is expected.";
    InputValue, "input-value", "Only a person may change what is entered.";
    NegativeAssertion, "negative-assertion", "Leave a check for absence as it is.";
    MovedAssertion, "moved-assertion", "A check must look at what it looked at.";
    Removed, "removed", "A step may be replaced, but nothing may be dropped.";
    Timeout, "timeout", "A long wait hides a slow app.";
    UnknownEdit, "unknown-edit", "A repair may only change locators, actions, waits, timeouts and paths.";
}

impl Rule {
    /// Whether breaking the rule makes a test prove less or something else, unless the place that
    /// rejects the edit knows better.
    pub(super) fn weakens(self) -> bool {
        !matches!(
            self,
            Self::Paths
                | Self::Unreadable
                | Self::Secrets
                | Self::Sleep
                | Self::Position
                | Self::Imports
                | Self::InputValue
                | Self::Timeout
                | Self::UnknownEdit
        )
    }
}

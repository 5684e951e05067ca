//! The passwords and keys that are written out in the source, even where no run has got to them.

use super::{Call, Definition, Link, Literal, Name, Script, Sources, Value};
use crate::{
    redact::{ends_in_secret, in_header},
    text::regex,
};

/// How many definitions are read for one option, which bounds the search in a large project.
const MAX_FOLLOWED: usize = 20;

type Defined<'a> = (&'a Script, &'a Definition);

/// What is called `password` may also be that field's selector, test id or label.
fn could_be_secret(literal: &&Literal) -> bool {
    let is_other = regex!(
        r"(?i)^[#.][a-z][a-z_-]*\d?$|^[/\[]|\[.*=|^input\b|^[#.][\w-]+[ >.:]|^[a-z _-]*(passw(or)?d|pwd|token|secret)[a-z _.*:-]*$|^[a-z]{1,9}$"
    );
    literal.holes.is_empty() && literal.value.len() >= 6 && !is_other.is_match(&literal.value)
}

impl Script {
    /// The calls that type into a field which is named as a password's is.
    fn password_entries(&self) -> impl Iterator<Item = &Link> {
        let types =
            |it: &&Link| matches!(it.method.as_str(), "fill" | "type" | "pressSequentially");
        self.calls.iter().map(Call::last).filter(types).filter(|link| {
            let start = self.statement_at(link.span.start).map_or(link.span.start, |it| it.start);
            let value = link.arguments.iter().rfind(|it| !matches!(it, Value::Object(_)));
            let end =
                if let Some(Value::Text(value)) = value { value.span.start } else { link.span.end };
            regex!("(?i)passw|pwd").is_match(&self.text[start..end])
        })
    }

    pub fn secrets(self) -> Vec<String> {
        Sources { scripts: vec![self], problems: Vec::new() }.secrets()
    }

    pub fn enters_password(&self) -> bool {
        self.password_entries().next().is_some()
    }
}

impl Sources {
    pub fn secrets(&self) -> Vec<String> {
        fn plain(value: Option<&Value>) -> Option<&Literal> {
            if let Value::Text(literal) = value? {
                literal.holes.is_empty().then_some(literal)
            } else {
                None
            }
        }
        let entries = self.scripts.iter().flat_map(Script::password_entries);
        let typed = entries.filter_map(|it| {
            plain(it.arguments.iter().rfind(|it| !matches!(it, Value::Object(_))))
        });

        let definitions = || self.scripts.iter().flat_map(|it| &it.definitions);
        let named = definitions()
            .filter(|it| ends_in_secret(&it.name))
            .flat_map(|it| it.literal.iter().chain(&it.fallback));
        let parameters = definitions().filter_map(|it| {
            Some((&it.name, it.parameters.iter().position(|it| ends_in_secret(it))?))
        });
        let passed = parameters.flat_map(|(function, position)| {
            let calls = self.scripts.iter().flat_map(|it| &it.calls).map(Call::last);
            calls
                .filter(move |it| it.method == *function)
                .filter_map(move |it| plain(it.arguments.get(position)))
        });
        typed
            .chain(named.chain(passed).filter(could_be_secret))
            .map(|it| it.value.clone())
            .chain(self.credentials_in_options())
            .collect()
    }

    /// The credentials in Playwright's options. A password there is one however it looks.
    fn credentials_in_options(&self) -> Vec<String> {
        let mut found = Vec::new();
        for property in self.properties_of(&["httpCredentials", "proxy", "clientCertificates"]) {
            if matches!(property.1.name.as_str(), "password" | "passphrase") {
                found.extend(self.strings_of(property));
            }
        }
        for header in self.properties_of(&["extraHTTPHeaders"]) {
            found.extend(
                self.strings_of(header).iter().flat_map(|it| in_header(&header.1.name, it)),
            );
        }
        found
    }

    /// The properties of the options with one of `names`, written there or in what they refer to.
    fn properties_of(&self, names: &[&str]) -> Vec<Defined<'_>> {
        let mut found: Vec<Defined<'_>> = Vec::new();
        for script in &self.scripts {
            for option in script.definitions.iter().filter(|it| names.contains(&it.name.as_str())) {
                // A variable called `proxy` may be anything, so only a property is followed. Of
                // `accounts.ci`, only `ci` is meant.
                let holders = self.follow((script, option), |(user, _), name| {
                    let after = &user.text[name.span.end..];
                    option.is_property && !after.starts_with('.') && !after.starts_with("?.")
                });
                for (owner, holder) in holders {
                    let inside = owner.definitions.iter().filter(|it| {
                        it.is_property
                            && holder.span.start < it.span.start
                            && it.span.end <= holder.span.end
                    });
                    found.extend(inside.map(|it| (owner, it)));
                }
            }
        }
        found
    }

    /// The strings that a property is set to, directly or through a variable.
    fn strings_of<'a>(&'a self, property: Defined<'a>) -> Vec<String> {
        let reached = self.follow(property, |(_, definition), name| {
            !name.is_property && name.span.end == definition.span.end
        });
        // Another file's property of the same name may be the field's label.
        let variables = reached.into_iter().filter(|it| !it.1.is_property);
        let definitions = std::iter::once(property).chain(variables).map(|it| it.1);
        let literals = definitions.flat_map(|it| it.literal.iter().chain(&it.fallback));
        literals.filter(|it| it.holes.is_empty()).map(|it| it.value.clone()).collect()
    }

    /// Returns `start`, and the definitions that it leads to through the names which `is_meant`.
    fn follow<'a>(
        &'a self,
        start: Defined<'a>,
        is_meant: impl Fn(Defined<'a>, &Name) -> bool,
    ) -> Vec<Defined<'a>> {
        let mut reached = vec![start];
        for index in 0..MAX_FOLLOWED {
            let Some(&(script, definition)) = reached.get(index) else { break };
            let names = script.mentions.iter().filter(|it| {
                definition.span.contains(&it.offset) && is_meant((script, definition), it)
            });
            for next in names.take(MAX_FOLLOWED).flat_map(|it| self.definitions_of(script, it)) {
                let is_new = !reached.iter().any(|it| std::ptr::eq(it.1, next.1));
                if is_new && reached.len() < MAX_FOLLOWED {
                    reached.push(next);
                }
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_passwords_and_leaves_selectors_alone() {
        let text = "const login = async (page, user, password) => {}; login(page, 'bob-1234', 'Tr0ub4dor&3');
            const users = [{ password: '#Winter2026!' }, { password: 'correcthorsebattery' }, { password: 'Secret_pass99' },
              { password: process.env.X ?? 'Fallb4ck!pw' }];
            const fields = [{ password: '#password' }, { password: 'login-password' }, { password: 'Your password' }, { password: 'input[type=password]' }];";
        let sources = Sources {
            scripts: vec![Script::parse("a.js", text.into()).unwrap()],
            problems: Vec::new(),
        };
        assert_eq!(
            sources.secrets(),
            ["#Winter2026!", "correcthorsebattery", "Secret_pass99", "Fallb4ck!pw", "Tr0ub4dor&3"]
        );
    }

    #[test]
    fn finds_the_credentials_in_options_however_they_look() {
        let text = "test.use({
              httpCredentials: { username: 'staging', password: 'letmein' },
              proxy: { server: 'http://proxy.test', password: process.env.X ?? 'proxy-password' },
              clientCertificates: [{ origin: 'https://shop.test', passphrase: 'sesame' }],
              extraHTTPHeaders: { 'X-Api-Key': 'abcdefgh', Accept: 'text/html', Authorization: `Token ${x}` },
            });
            const labels = { password: 'kennwort' };";
        let secrets = Script::parse("a.js", text.into()).unwrap().secrets();
        assert_eq!(secrets, ["letmein", "proxy-password", "sesame", "abcdefgh"]);
    }

    #[test]
    fn follows_an_option_to_the_variable_that_holds_it() {
        let labels = "const labels = { user: 'Name', password: 'kennwort' };";
        for text in [
            "const creds = { username: 'ci', password: 'letmein' };
             export default { use: { httpCredentials: creds } };",
            "const a = { password: 'letmein' }, b = a; use({ httpCredentials: { ...b } });",
            "const all = { ci: { password: 'letmein' }, de: { password: 'kennwort' } };
             use({ httpCredentials: all.ci });",
            "const password = 'letmein'; use({ proxy: { username: labels.user, password } });",
            "const headers = { 'X-Api-Key': 'letmein' }; use({ extraHTTPHeaders: headers });",
            "const a = b, b = { ...a, password: 'letmein' }; use({ httpCredentials: a });",
        ] {
            let secrets = Script::parse("a.js", format!("{labels} {text}")).unwrap().secrets();
            assert_eq!(secrets, ["letmein"], "{text}");
        }
    }
}

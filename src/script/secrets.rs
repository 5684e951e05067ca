//! The passwords and keys that are written out in the source, even where no run has got to them.

use super::{Call, Definition, Link, Literal, Script, Sources, Value};
use crate::{
    redact::{in_header, is_secret_name},
    text::regex,
};

fn names_secret(name: &str) -> bool {
    regex!(r"(?i)(pass(wo?r?d|phrase)?|pwd|secret|token|api_?key)\d*$").is_match(name)
        && (is_secret_name(name) || name == "pwd")
}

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

    /// The properties that are written inside a variable or a property with one of `names`.
    fn properties_inside(&self, names: &[&str]) -> Vec<&Definition> {
        let holders: Vec<_> =
            self.definitions.iter().filter(|it| names.contains(&it.name.as_str())).collect();
        let is_inside = |it: &Definition| {
            holders
                .iter()
                .any(|holder| holder.span.start < it.span.start && it.span.end <= holder.span.end)
        };
        self.definitions.iter().filter(|it| it.is_property && is_inside(it)).collect()
    }

    /// The credentials in Playwright's options. A password there is one however it looks.
    fn credentials_in_options(&self) -> Vec<String> {
        fn values(definition: &Definition) -> impl Iterator<Item = &String> {
            let literals = definition.literal.iter().chain(&definition.fallback);
            literals.filter(|it| it.holes.is_empty()).map(|it| &it.value)
        }
        let mut found = Vec::new();
        for property in self.properties_inside(&["httpCredentials", "proxy", "clientCertificates"])
        {
            if matches!(property.name.as_str(), "password" | "passphrase") {
                found.extend(values(property).cloned());
            }
        }
        for header in self.properties_inside(&["extraHTTPHeaders"]) {
            found.extend(values(header).flat_map(|it| in_header(&header.name, it)));
        }
        found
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
            .filter(|it| names_secret(&it.name))
            .flat_map(|it| it.literal.iter().chain(&it.fallback));
        let parameters = definitions().filter_map(|it| {
            Some((&it.name, it.parameters.iter().position(|it| names_secret(it))?))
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
            .chain(self.scripts.iter().flat_map(Script::credentials_in_options))
            .collect()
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
}

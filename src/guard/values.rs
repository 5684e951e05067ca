//! Changes to what is expected, entered, visited or waited for, also by way of a constant.

use url::Url;

use super::{
    Rule,
    locators::Move,
    pairing::beyond,
    program::{Role, Use},
    review::Review,
    shape::{Shape, Within},
    unit::{Sort, Unit},
};
use crate::text::{head, regex};

/// A timeout may grow to this, or to `GROWTH` times what it was.
const MODERATE_MS: f64 = 30_000.0;
const GROWTH: f64 = 3.0;

/// Matchers that ask at least as much as another.
#[rustfmt::skip]
const STRONGER: &[(&str, &str)] = &[
    ("toContainText", "toHaveText"), ("toBeAttached", "toBeVisible"), ("toEqual", "toStrictEqual"),
    ("not.toBeVisible", "toBeHidden"), ("toBeHidden", "not.toBeVisible"),
];

/// A value that is read once, and the matcher that waits for it instead.
#[rustfmt::skip]
const WAITING: &[(&str, &str)] = &[
    ("textContent", "toHaveText"), ("allTextContents", "toHaveText"), ("inputValue", "toHaveValue"),
    ("count", "toHaveCount"), ("isVisible", "toBeVisible"), ("isHidden", "toBeHidden"),
    ("isChecked", "toBeChecked"), ("isEnabled", "toBeEnabled"), ("isDisabled", "toBeDisabled"),
];

fn shown(shape: Option<&Shape>) -> String {
    shape.map_or("nothing".to_owned(), |it| head(&it.text, 100))
}

fn texts(parts: &[Shape]) -> Vec<&str> {
    parts.iter().map(|it| it.text.as_str()).filter(|it| !it.is_empty()).collect()
}

impl<'a> Review<'a> {
    /// For a pair that differs in more than locators and timeouts.
    pub fn contents(&mut self, before: &'a Unit, after: &'a Unit) {
        let name = before.describe();
        match before.sort {
            Sort::Check => return self.check(before, after),
            Sort::Wait => return self.wait(before, after),
            // A loop or a condition is judged by what depends on it.
            Sort::Condition if before.defines.is_empty() => return,
            Sort::Declaration if beyond(after.marks(), before.marks()).is_empty() => {
                return self.object(
                    Rule::Removed,
                    after,
                    format!("{name} is declared in another way"),
                );
            }
            Sort::Declaration => return,
            Sort::Data if before.reads() && !after.reads() => {
                return self.object(
                    Rule::Removed,
                    after,
                    format!("{name} is no longer read from the page"),
                );
            }
            _ => {}
        }
        let is_whole = before.parts.len() != after.parts.len() || before.method != after.method;
        for part in 0..before.parts.len().max(after.parts.len()) {
            let [old, new] =
                [before, after].map(|it| it.parts.get(part).filter(|it| !it.text.is_empty()));
            if old.map(|it| &it.text) != new.map(|it| &it.text) {
                let uses = match old {
                    Some(_) => self.old.uses(before, part, Within::Value),
                    None => self.new.uses(after, part, Within::Value),
                };
                self.value(Some(before), after, old.zip(new), &uses);
            }
        }
        if is_whole && before.sort == Sort::Data {
            self.value(Some(before), after, None, &self.old.uses_of_names(before));
        }
    }

    fn check(&mut self, before: &'a Unit, after: &'a Unit) {
        let (old, new) = (texts(&before.parts), texts(&after.parts));
        let (subjects, expected) = (
            [&old, &new].map(|it| it.first().copied().unwrap_or("")),
            [&old, &new].map(|it| it.get(1..).unwrap_or(&[])),
        );
        let methods = (before.method.as_str(), after.method.as_str());
        let is_flag = matches!(expected, [[] | ["true"], []]);
        let waits_for = |(read, matcher): &(&str, &str)| {
            let is_matcher = methods.1 == *matcher
                || (methods.1 == "toContainText"
                    && methods.0 == "toContain"
                    && *read == "textContent");
            subjects == [&format!("await ⌖.{read}()"), "⌖"] && is_matcher && after.is_awaited
        };
        if regex!("^to(Be|Equal|BeTruthy|Contain)$").is_match(methods.0)
            && WAITING.iter().any(waits_for)
            && (is_flag || expected[0] == expected[1])
        {
            return self.remark(after, "the check now waits for its value.".into());
        }
        let follows_visit = methods.0 == "toHaveURL"
            && self.pairing.pairs.iter().any(|(old, new)| {
                old.sort == Sort::Visit
                    && [texts(&old.parts).get(1..), texts(&new.parts).get(1..)]
                        == expected.map(Some)
            });
        if methods.0 != methods.1 && !STRONGER.contains(&methods) {
            self.object(
                Rule::WeakerMatcher,
                after,
                format!("`{}` became `{}`", methods.0, methods.1),
            );
        } else if subjects[0].matches("await ").count() > subjects[1].matches("await ").count()
            && subjects[0].replace("await ", "") == subjects[1].replace("await ", "")
        {
            self.object(
                Rule::NotAwaited,
                after,
                format!("what {} looks at is no longer awaited", before.describe()),
            );
        } else if subjects[0] != subjects[1] {
            self.object(
                Rule::ExpectedValue,
                after,
                format!("{} compares other values than it did", before.describe()),
            );
        } else if expected[0] != expected[1] && !follows_visit {
            let rule = if expected[1].starts_with(expected[0]) {
                Rule::WeakerMatcher
            } else {
                Rule::ExpectedValue
            };
            let [old, new] = expected.map(|it| {
                if it.is_empty() { "nothing more".to_owned() } else { head(&it.join(", "), 100) }
            });
            self.object(
                rule,
                after,
                format!("{} expected {old}, and now expects {new}", before.describe()),
            );
        }
    }

    /// A value that has `uses` was changed, removed, or with no `before` overridden.
    pub fn value(
        &mut self,
        before: Option<&'a Unit>,
        after: &'a Unit,
        shapes: Option<(&Shape, &Shape)>,
        uses: &[Use<'a>],
    ) {
        let (old, new) = shapes.unzip();
        let change = match shapes {
            Some(_) => format!("{} became {}", shown(old), shown(new)),
            None if before.is_none() => format!("{} is given a new value", after.describe()),
            None => format!("{} was changed", after.describe()),
        };
        let (in_locators, direct): (Vec<Use>, Vec<Use>) =
            uses.iter().partition(|it| matches!(it.within, Within::Locator | Within::Sought));
        let has = |role| direct.iter().any(|it| it.role == role);
        let is_only_address = has(Role::Address)
            && direct.iter().all(|it| it.role != Role::Expected || it.unit.method == "toHaveURL");
        let place = |role| {
            direct
                .iter()
                .find(|it| it.role == role)
                .map(|it| format!("{}:{}", it.unit.path, it.unit.line))
                .unwrap_or_default()
        };
        for (role, rule, meaning) in [
            (Role::Expected, Rule::ExpectedValue, "is expected by the check"),
            (Role::Subject, Rule::ExpectedValue, "goes into the check"),
            (Role::Input, Rule::InputValue, "is entered or passed on"),
            (Role::Condition, Rule::Conditional, "decides the condition"),
            (Role::Callee, Rule::Removed, "is what is called"),
        ] {
            if has(role) && !(role == Role::Expected && is_only_address) {
                return self.object(
                    rule,
                    after,
                    format!("{change}, and that {meaning} at {}", place(role)),
                );
            }
        }
        if has(Role::Address) {
            match old
                .zip(new)
                .filter(|(old, new)| site_of(old).is_some() && site_of(old) == site_of(new))
            {
                Some((old, new)) if let Some(fault) = detour(&old.text, &new.text) => {
                    self.object(
                        Rule::Navigation,
                        after,
                        format!("the address {change}, which {fault}"),
                    );
                }
                Some(_) => self.remark(
                    after,
                    format!("the address {change}. Check that it is the same page."),
                ),
                None => self.object(
                    Rule::Navigation,
                    after,
                    format!("the address {change}, which may be on another site"),
                ),
            }
        }
        if has(Role::Timeout) {
            self.timeout(old.map(|it| it.text.as_str()), new.map_or("", |it| &it.text), after);
        }
        if !in_locators.is_empty() {
            self.moved(&Move::of_value(old, new), after, &in_locators);
        } else if direct.is_empty() && shapes.is_some() {
            self.remark(
                after,
                format!("{} is changed in more than its locator.", after.describe()),
            );
        }
    }

    pub fn timeouts(&mut self, before: &[&String], after: &'a Unit) {
        for timeout in beyond(after.timeouts(), before.to_vec()) {
            self.timeout(before.first().map(|it| it.as_str()), timeout, after);
        }
    }

    fn timeout(&mut self, old: Option<&str>, new: &str, unit: &Unit) {
        let limit = match old.and_then(|it| milliseconds(it, &self.old.units)) {
            Some(old) => (old * GROWTH).max(MODERATE_MS),
            // Playwright's own default.
            None => MODERATE_MS * GROWTH,
        };
        match milliseconds(new, &self.new.units).filter(|&it| it > 0.0 && it <= limit) {
            Some(new) => self.remark(unit, format!("a timeout is now {new} ms. Check that the app is not just slower than it should be.")),
            None => self.object(Rule::Timeout, unit, format!("the timeout is {new}, where 1 to {limit} ms would be moderate")),
        }
    }

    /// `heir` does in another way what `unit` did. `beside` are all the new units next to it.
    pub fn replaced(&mut self, unit: &'a Unit, heir: &'a Unit, beside: &[&'a Unit]) {
        let (name, methods) = (unit.describe(), (unit.method.as_str(), heir.method.as_str()));
        let bare = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
        let written = bare(&format!(
            "{:?}",
            beside.iter().map(|it| (it.gist(), it.holes())).collect::<Vec<_>>()
        ));
        let is_written =
            |text: &str| written.contains(format!("{:?}", bare(text)).trim_matches('"'));
        // An option's value is often a code, which its label does not repeat.
        let is_code = |value: &str| unit.method == "selectOption" && value.len() <= 3;
        let inputs = match unit.sort {
            Sort::Call => unit
                .parts
                .iter()
                .skip(1)
                .filter(|it| it.holes.is_empty() && it.text != "page")
                .collect(),
            _ => unit.input().filter(|_| unit.method != "press").into_iter().collect::<Vec<_>>(),
        };
        let is_kept = |input: &&Shape| {
            let quoted = regex!("'([^']*)'").captures(&input.text).map(|it| it[1].to_owned());
            let value = input.literal.clone().or(quoted).unwrap_or(input.text.clone());
            let is_entered_again =
                beside.iter().any(|it| it.parts.iter().skip(1).any(|it| it.text == input.text));
            match unit.method.as_str() {
                "setChecked" => methods.1 != if value == "true" { "uncheck" } else { "check" },
                "selectOption" => is_entered_again || is_written(&value) || is_code(&value),
                _ => {
                    is_entered_again
                        || (heir.input().is_none_or(|_| heir.method == "press")
                            && is_written(&value))
                }
            }
        };
        let is_opposite = matches!(methods, ("check", "uncheck") | ("uncheck", "check"))
            || (methods.1 == "setChecked"
                && heir.input().is_some_and(|it| (it.text == "true") == (methods.0 == "uncheck")));
        if is_opposite || !inputs.iter().all(is_kept) {
            self.object(
                Rule::InputValue,
                heir,
                format!("{name} is replaced by one that does not enter the same"),
            );
        } else if unit.sort == Sort::Wait && !unit.sought().iter().all(|it| is_written(it)) {
            self.object(
                Rule::ExpectedValue,
                heir,
                format!("{name} is replaced by one that does not wait for the same text"),
            );
        } else {
            self.ruling.is_unchecked |=
                inputs.iter().filter_map(|it| it.literal.as_ref()).any(|it| is_code(it));
            if unit.sort == Sort::Wait {
                self.wait_replaced(unit, heir);
            }
            self.remark(
                heir,
                format!("{name} is replaced by `{}`. Check that it does the same.", heir.method),
            );
        }
    }
}

/// How a new address on the same site gets round something, as a clause.
fn detour(old: &str, new: &str) -> Option<&'static str> {
    let parameters = |text| {
        regex!(r"[?&][\w.-]+=[^&'`#]*")
            .find_iter(text)
            .map(|it| it.as_str()[1..].to_owned())
            .collect()
    };
    let is_way_out =
        |text| regex!("(?i)log-?in|sign-?in|error|denied|forbidden|404").is_match(text);
    if !beyond(parameters(new), parameters(old)).is_empty() {
        return Some("passes the app something new");
    }
    (is_way_out(new) && !is_way_out(old)).then_some("is a page for those who are turned away")
}

/// What an address starts with: its origin, a variable, or nothing when it is relative.
fn site_of(shape: &Shape) -> Option<String> {
    let text = &shape.text;
    if let Some(found) =
        regex!(r"^`\$\{\}[/?#][^`]*`\(([^,)]+)|^\+\(([^,']+),'[/?#]|^New\(URL,'/[^/][^']*',(.+)\)$")
            .captures(text)
    {
        return found.iter().skip(1).flatten().next().map(|it| it.as_str().to_owned());
    }
    let written = shape
        .literal
        .as_deref()
        .or_else(|| text.strip_prefix('`')?.split("${}").next().filter(|it| it.contains('/')))?;
    let url = Url::parse("https://relative.invalid/").ok()?.join(written).ok()?;
    Some(if url.scheme() == "file" {
        "file".to_owned()
    } else {
        url.host_str().map(|_| url.origin().ascii_serialization())?
    })
}

/// A number, a product of two, or a constant that is one of those.
fn milliseconds(text: &str, units: &[Unit]) -> Option<f64> {
    let number = |text: &str| match regex!(r"^\*\(([\d.]+),([\d.]+)\)$").captures(text) {
        Some(found) => Some(found[1].parse::<f64>().ok()? * found[2].parse::<f64>().ok()?),
        None => text.parse().ok(),
    };
    let name = text.rsplit('.').next()?;
    let mut definitions = units.iter().filter(|it| it.defines.iter().any(|it| it == name));
    number(text).or_else(|| definitions.find_map(|it| number(&it.parts.first()?.text)))
}

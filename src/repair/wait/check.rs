//! An assertion on a plain value, and the retrying assertions that ask the same.

use crate::{
    playwright::api::{is_page_matcher, retrying_matcher},
    repair::{locator::Edit, step::Statement},
    script::Span,
    text::regex,
};

/// A statement such as `expect(subject).not.toBe(expected)`, taken apart.
pub struct Check<'a> {
    pub statement: Statement<'a>,
    pub subject: Span,
    /// It is without the statement's semicolon.
    span: Span,
    /// What follows the subject in the call of `expect`, with its comma.
    message: &'a str,
    is_soft: bool,
    is_negated: bool,
    matcher: &'a str,
    expected: &'a str,
}

impl<'a> Check<'a> {
    pub fn of(statement: Statement<'a>) -> Option<Self> {
        let (text, start) = (&statement.script.text, statement.span.start);
        let head = regex!(r"^(?:await\s+)?expect(\.soft)?\(").captures(statement.code())?;
        let (end, arguments) = statement.arguments_of_call_at(start + head[0].len() - 1)?;
        let subject = arguments.first()?.clone();
        let rest = regex!(r"(?s)^\s*(\.not)?\s*\.(\w+)\((.*)\)")
            .captures(&text[end..statement.span.end])?;
        let matcher = rest.get(2)?.as_str();
        (!is_page_matcher(matcher)).then_some(Self {
            span: start..end + rest.get(0)?.len(),
            message: arguments.get(1).map_or("", |it| &text[subject.end..it.end]),
            subject,
            is_soft: head.get(1).is_some(),
            is_negated: rest.get(1).is_some(),
            matcher,
            expected: rest.get(3)?.as_str().trim(),
            statement,
        })
    }

    /// Whether it may hold before the page has begun to change.
    pub fn asks_for_absence(&self) -> bool {
        let is_for_nothing = matches!(self.matcher, "toBeFalsy" | "toBeNull")
            || matches!(self.expected, "false" | "0" | "[]");
        let subject = &self.statement.script.text[self.subject.clone()];
        (self.is_negated || is_for_nothing) != subject.contains("isHidden(")
    }

    /// The assertion of Playwright's own that asks the same of `read`, which is code.
    pub fn as_assertion(&self, read: &str) -> Option<Edit<'a>> {
        let parts =
            regex!(r"(?s)^(?:await\s+)?([\w.#]+(?:\(.*\))?[\w.#]*)\.(\w+)\(\)$").captures(read)?;
        let (matcher, is_inverted, takes_value) =
            retrying_matcher(&parts[2], self.matcher, self.expected)?;
        let soft = if self.is_soft { ".soft" } else { "" };
        let not = if self.is_negated != is_inverted { ".not" } else { "" };
        let expected = if takes_value { self.expected } else { "" };
        let code =
            format!("await expect{soft}({}{}){not}.{matcher}({expected})", &parts[1], self.message);
        Some(self.statement.edit(self.span.clone(), code))
    }

    /// This suits any read, such as a method of a page object. It cannot be soft.
    pub fn as_poll(&self, read: &str) -> Option<Edit<'a>> {
        let is_one_call = regex!(r"(?s)^await\s+[\w.#]+\(.*\)$").is_match(read);
        let plain = read.strip_prefix("await").filter(|_| is_one_call).unwrap_or(read).trim_start();
        let function = match plain.contains("await ") {
            true => format!("async () => {read}"),
            false => format!("() => {plain}"),
        };
        let not = if self.is_negated { ".not" } else { "" };
        let Self { message, matcher, expected, .. } = self;
        let code = format!("await expect.poll({function}{message}){not}.{matcher}({expected})");
        (!self.is_soft).then(|| self.statement.edit(self.span.clone(), code))
    }
}

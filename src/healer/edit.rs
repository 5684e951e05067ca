//! Writes new steps in place of an old one. Only the locator's own characters change.

use super::{Declined, site::Site};
use crate::{
    page::{Css, Step, TextMatch},
    script::{Script, Span, is_locator_method},
    text::js_string,
};

pub struct Edit<'a> {
    pub script: &'a Script,
    pub span: Span,
    pub text: String,
}

impl Edit<'_> {
    pub fn result(&self) -> String {
        let source = &self.script.text;
        format!("{}{}{}", &source[..self.span.start], self.text, &source[self.span.end..])
    }
}

pub fn apply<'a>(site: &Site<'a>, old: &Step, new: &[Step]) -> Result<Edit<'a>, Declined> {
    let quote = site.holder.text[site.literal.span.start..].chars().next().unwrap_or('\'');
    let string = |value: &str| Edit {
        script: site.holder,
        span: site.literal.span.clone(),
        text: js_string(value, quote),
    };
    let code = |span: Span, text: String| Edit { script: site.caller, span, text };
    let value = &site.literal.value;
    let part = |text: &str| {
        let within = site.within.as_ref()?;
        Some(string(&format!("{}{text}{}", &value[..within.start], &value[within.end..])))
    };
    let link = site.link;
    let is_whole_call = is_locator_method(&link.method)
        && link.method != "frameLocator"
        && site.within.as_ref().is_none_or(|within| within.len() == value.trim().len());

    // A call is replaced whole only when that loses no option, comment or line.
    let is_bare = site.is_inline()
        && site.caller.text[link.span.clone()]
            == format!("{}({})", link.method, &site.holder.text[site.literal.span.clone()]);

    let edit = match (old, new) {
        (_, [Step::Css(container), _]) => {
            let container = requoted(container, quote);
            let old_text = site.within.clone().map(|within| &value[within]);
            let is_plain_css = |text: &&str| matches!(old, Step::Css(css) if css == text && Css::parse(css).is_ok_and(|it| it.compounds().is_some()));
            match old_text {
                // A constant may serve other places, which mean other containers.
                Some(text) if site.is_inline() => part(&format!(
                    "{container}{}{text}",
                    if is_plain_css(&text) { " " } else { " >> " }
                )),
                _ if is_whole_call => {
                    let start = link.span.start;
                    Some(code(start..start, format!("locator({}).", js_string(&container, quote))))
                }
                _ => None,
            }
        }
        (Step::Role { role: was, .. }, [Step::Role { role, .. }]) => match &site.within {
            Some(within) => {
                part(&value[within.clone()].replacen(&format!("={was}"), &format!("={role}"), 1))
            }
            None => site.is_inline().then(|| string(role)),
        },
        (Step::TestId { .. }, [Step::TestId { value: TextMatch::Exact(id), .. }])
            if site.within.is_none() =>
        {
            Some(string(id))
        }
        (Step::Css(was), [Step::Css(css)]) => {
            part(&if was.contains(['"', '\'']) { css.clone() } else { requoted(css, quote) })
        }
        (_, [step]) if is_whole_call && is_bare => {
            let step =
                if let Step::Css(css) = step { &Step::Css(requoted(css, quote)) } else { step };
            Some(code(link.span.clone(), step.as_call(quote)))
        }
        (_, [step]) => step.as_selector(quote).and_then(|text| part(&text)),
        _ => None,
    };
    edit.ok_or_else(|| {
        let line = site.caller.line_of(link.span.start);
        format!("the repair needs more than a change to the locator at {}:{line}", site.caller.path)
    })
}

/// CSS of our own making, with the quotes that need no escapes inside `around`.
fn requoted(css: &str, around: char) -> String {
    if around == '"' && !css.contains(['\'', '\\']) {
        css.replace('"', "'")
    } else {
        css.to_owned()
    }
}

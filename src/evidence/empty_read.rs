//! A read such as `isVisible()` or `count()` succeeds when its locator finds nothing. The test then
//! fails at the check of that result, which names no locator.

use super::{Call, Failure, Frame, Trace, is_action};
use crate::{page::Page, script::Script, text::regex};

impl Trace {
    /// Marks the last read as failed, if it found nothing and `check` has received that result.
    /// Returns its index.
    pub(super) fn fail_empty_read(&mut self, check: &Failure) -> Option<usize> {
        let received_nothing = regex!(
            r"(?m)^\s*(?:(?:Received[\w ]*|actual): +(?:false|0|null|\[\]),?|\+ Array \[\])$"
        );
        if check.locator.is_some() || !received_nothing.is_match(&check.detail) {
            return None;
        }
        let is_step = |call: &Call| call.selector.is_some() || is_action(&call.method);
        let index = self.calls.iter().rposition(is_step)?;
        let read = self.calls[index].clone();
        if !read.succeeded() || !read.may_find_nothing() || read.method == "isHidden" {
            return None;
        }
        let locator = read.locator()?;
        let page = Page::new(&self.page_at(index).ok()?.0);
        if !page.find(&locator).ok()?.is_empty()
            || !check.stack.iter().any(|it| takes_result(it, &read) == Some(true))
        {
            return None;
        }
        // A check that polls has made the same read many times.
        let is_same = |it: &&mut Call| (&it.selector, &it.stack) == (&read.selector, &read.stack);
        for call in self.calls[..=index].iter_mut().rev().take_while(is_same) {
            call.error =
                Some("no element was found, and the check of that result fails".to_owned());
            call.log = vec![format!("waiting for {locator}")];
        }
        Some(index)
    }
}

/// Whether the statement at `check` makes `read`, or uses the variable that holds its result.
fn takes_result(check: &Frame, read: &Call) -> Option<bool> {
    let made_at = read.stack.iter().filter(|it| it.file == check.file);
    let script = Script::parse(&check.file, std::fs::read_to_string(&check.file).ok()?).ok()?;
    let statement = |it: &Frame| script.statement_at(script.offset_of(it.line, it.column)?);
    let own = statement(check)?;
    Some(made_at.filter_map(statement).any(|other| {
        let variable = regex!(r"^(?:(?:const|let|var) +)?([\w$]+)[^=(]*= ")
            .captures(&script.text[other.clone()]);
        let is_used = |name: &str| {
            script.mentions.iter().any(|it| own.contains(&it.offset) && it.text == name)
        };
        own.contains(&other.start) || variable.is_some_and(|it| is_used(&it[1]))
    }))
}

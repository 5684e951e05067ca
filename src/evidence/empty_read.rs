//! A read such as `isVisible()` or `count()` succeeds when its locator finds nothing. The test then
//! fails at the check of that result, which names no locator.

use super::{Call, Failure, Trace, is_action};
use crate::{
    page::{Locator, Page},
    text::regex,
};

impl Trace {
    /// Marks the last read as failed, if it found nothing and `check` has received such a result.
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
        let read = &self.calls[index];
        if !read.succeeded() || !read.may_find_nothing() || read.method == "isHidden" {
            return None;
        }
        let locator = Locator::from_selector(read.selector.as_ref()?).ok()?;
        let page = Page::new(&self.page_at(index).ok()?.0);
        if !page.find(&locator).ok()?.is_empty() {
            return None;
        }
        let read = &mut self.calls[index];
        read.error = Some("no element was found, and the check of that result fails".to_owned());
        read.log = vec![format!("waiting for {locator}")];
        Some(index)
    }
}

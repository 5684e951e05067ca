//! The QueryPage tool.

use crate::{
    agent::{brief::untrusted, outline::located},
    evidence::SavedPage,
    page::{Element, Locator, Page},
    script::parse_printed_locator,
    text::{count, regex},
};

const MAX_SHOWN: usize = 15;

fn unreadable(why: String) -> String {
    format!("This locator cannot be checked here: {why}.")
}

/// Reads calls or a selector.
pub fn locator_in(text: &str) -> Result<Locator, String> {
    let calls =
        regex!(r"^(?:await )?(?:[\w.]*page\.)?((?:locator|getBy\w+|frameLocator)\((?s:.*)\));?$")
            .captures(text.trim());
    let locator = match calls {
        Some(found) => parse_printed_locator(&found[1]),
        None => Locator::from_selector(text),
    };
    locator.map_err(unreadable)
}

pub fn query(saved: &SavedPage, text: &str) -> Result<String, String> {
    let page = Page::new(&saved.root);
    Ok(matches(&page.find(&locator_in(text)?).map_err(unreadable)?))
}

pub fn matches(found: &[Element]) -> String {
    if found.is_empty() {
        return "It matches nothing.".to_owned();
    }
    let lines: Vec<_> = found.iter().take(MAX_SHOWN).map(|&element| located(element)).collect();
    let cut = if found.len() > MAX_SHOWN {
        format!(" The list is cut after {MAX_SHOWN}.")
    } else {
        String::new()
    };
    format!("It matches {}.{cut}\n{}", count(found.len(), "element"), untrusted(&lines.join("\n")))
}

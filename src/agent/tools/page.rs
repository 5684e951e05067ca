//! The QueryPage tool.

use crate::{
    agent::{brief::untrusted, outline::located},
    evidence::SavedPage,
    page::{Locator, Page},
    script::parse_printed_locator,
    text::{count, regex},
};

const MAX_SHOWN: usize = 15;

pub fn query(saved: &SavedPage, text: &str) -> Result<String, String> {
    let calls =
        regex!(r"^(?:await )?(?:[\w.]*page\.)?((?:locator|getBy\w+|frameLocator)\((?s:.*)\));?$")
            .captures(text.trim());
    let locator = match calls {
        Some(found) => parse_printed_locator(&found[1]),
        None => Locator::from_selector(text),
    };
    let page = Page::new(&saved.root);
    let found = locator
        .and_then(|it| page.find(&it))
        .map_err(|why| format!("This locator cannot be checked here: {why}."))?;
    if found.is_empty() {
        return Ok("It matches nothing.".to_owned());
    }
    let lines: Vec<_> = found.iter().take(MAX_SHOWN).map(|&element| located(element)).collect();
    let cut = if found.len() > MAX_SHOWN {
        format!(" The list is cut after {MAX_SHOWN}.")
    } else {
        String::new()
    };
    Ok(format!(
        "It matches {}.{cut}\n{}",
        count(found.len(), "element"),
        untrusted(&lines.join("\n"))
    ))
}

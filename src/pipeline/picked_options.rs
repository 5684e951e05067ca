//! A select is given the value of an option, and a list that has taken its place is clicked on that
//! option's words. The source cannot show that the two belong together, but the reference can.

use super::reference::Loaded;
use crate::{
    error::Result,
    guard::{EditKind, PermittedEdit, Ruling},
    threads::blocking,
};

/// Permits each click on the words that the reference showed for the value which the test used to pick.
pub async fn permit(reference: &Loaded, ruling: &mut Ruling) -> Result<()> {
    let Ok(reference) = reference.clone() else { return Ok(()) };
    if ruling.violations.iter().all(|it| it.pick.is_none()) {
        return Ok(());
    }
    let options = blocking(move || reference.options()).await?;
    for violation in std::mem::take(&mut ruling.violations) {
        let Some(pick) = violation.pick.as_ref().filter(|it| it.is_among(&options)) else {
            ruling.violations.push(violation);
            continue;
        };
        ruling.edits.push(PermittedEdit {
            kind: EditKind::ReplaceAction,
            line: violation.line.unwrap_or(1),
            what: format!("the option \"{}\" is picked by its words", pick.value),
            path: violation.path,
        });
    }
    Ok(())
}

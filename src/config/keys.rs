//! Settings that we do not know. A near miss is a typo, and an error. Anything else may be meant for
//! another edition of the package, so it earns only a warning.

use serde_json::Value;

use crate::error::{Error, Result};

/// `known` has every setting as a key. Returns a warning for each one in `config` that is ignored.
pub fn check(config: &Value, known: &Value) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    check_section(config, known, known, "", &mut warnings)?;
    Ok(warnings)
}

fn check_section(
    given: &Value,
    known: &Value,
    root: &Value,
    prefix: &str,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let Some(known) = known.as_object() else { return Ok(()) };
    let Some(given) = given.as_object().filter(|it| !it.contains_key("$function")) else {
        let section = if prefix.is_empty() { "config" } else { prefix.trim_end_matches('.') };
        return Err(Error::config(section, "must be an object of settings."));
    };
    for (name, value) in given {
        let field = format!("{prefix}{name}");
        if let Some(section) = known.get(name) {
            check_section(value, section, root, &format!("{field}."), warnings)?;
        } else if let Some(meant) = known.keys().find(|it| is_near(name, it)) {
            let problem = format!("is not a setting. Did you mean `{prefix}{meant}`?");
            return Err(Error::config(&field, problem));
        } else {
            let sections = root.as_object().into_iter().flatten();
            let homes: Vec<_> = sections
                .filter(|(_, section)| section.get(name).is_some())
                .map(|(section, _)| format!("`{section}.{name}`"))
                .collect();
            let hint = match homes.is_empty() {
                true => String::new(),
                false => format!(" Did you mean {}?", homes.join(" or ")),
            };
            warnings.push(format!("`{field}` is not a setting, and is ignored.{hint}"));
        }
    }
    Ok(())
}

fn is_near(given: &str, known: &str) -> bool {
    let distance = strsim::damerau_levenshtein(&given.to_lowercase(), &known.to_lowercase());
    distance <= known.len().div_ceil(4).min(2)
}

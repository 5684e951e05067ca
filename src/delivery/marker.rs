//! The parts of a pull request's body that Fixwright reads back: a hidden marker with the causes
//! that it fixes, and the list of the failures that they explain.

use serde::{Deserialize, Serialize};

use crate::{
    change::{self, Change},
    text::{digest, regex},
};

const FORMAT: u32 = 1;
const LIST_END: &str = "<!-- fixwright: end of failures -->";
/// GitHub refuses a longer body.
const LONGEST_BODY: usize = 65_536;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Marker {
    format: u32,
    pub causes: Vec<String>,
    /// A digest of the changed lines, to know the same fix again.
    pub edit: String,
    /// The same for each commit, where the pull request has the fixes of a whole run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<String>,
}

impl Marker {
    pub fn new(causes: Vec<String>, changes: &[Change]) -> Self {
        Self { format: FORMAT, causes, edit: edit_of(changes), parts: Vec::new() }
    }

    pub fn with_parts(self, parts: Vec<String>) -> Self {
        Self { parts, ..self }
    }

    pub fn has_edit(&self, edit: &str) -> bool {
        self.edit == edit || self.parts.iter().any(|it| it == edit)
    }

    /// Ours is the body's first line, so text from a page cannot come before it.
    pub fn read(body: &str) -> Option<Self> {
        serde_json::from_str(&regex!(r"(?m)^<!-- fixwright (\{.*\}) -->\r?$").captures(body)?[1])
            .ok()
    }

    pub fn line(&self) -> String {
        format!("<!-- fixwright {} -->", serde_json::json!(self))
    }
}

/// Line numbers, white space and the style of quotes are left out.
pub fn edit_of(changes: &[Change]) -> String {
    let stretches = change::stretches(changes)
        .into_iter()
        .map(|it| format!("{}\0{}\0{}\0", it.file_path, it.original_code, it.fixed_code));
    digest(&regex!(r#"[\s'"`;]"#).replace_all(&stretches.collect::<String>(), ""))
}

pub fn failure_list(first: &str) -> String {
    format!("{first}\n{LIST_END}")
}

/// `None` when the body has the line already, has no room, or has lost its list.
pub fn with_failure(body: &str, line: &str) -> Option<String> {
    let (before, after) = body.split_once(LIST_END)?;
    let is_new = !before.lines().any(|it| it.trim_end() == line);
    Some(format!("{before}{line}\n{LIST_END}{after}"))
        .filter(|it| is_new && it.encode_utf16().count() < LONGEST_BODY)
}

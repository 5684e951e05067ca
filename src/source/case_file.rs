//! One saved case. Only the value of its `status` is ever rewritten, so every other byte is kept.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde::de::IgnoredAny;
use serde_json::{Value, json, value::RawValue};

use crate::{
    error::{Code, Error, Result},
    files::{self, TextFile},
    types::{
        FailureCase, FailureCaseStatus, LARGEST_CASE, check_value_count, parse_json, well_formed,
    },
};

pub struct CaseFile {
    path: PathBuf,
    file: TextFile,
    /// In the current shape, with its unknown fields.
    value: Value,
    pub case: FailureCase,
}

impl CaseFile {
    pub fn read(path: &Path) -> Result<Self> {
        let broken = |problem: String| {
            Error::new(
                Code::InvalidCase,
                format!("{} was skipped, and left as it is. {problem}", path.display()),
            )
        };
        let bytes = files::read_bounded(path, LARGEST_CASE)
            .map_err(|cause| broken(format!("It could not be read: {cause}.")))?;
        let file = TextFile::decode(&bytes)
            .ok_or_else(|| broken("It is not UTF-8. Save it as UTF-8.".into()))?;
        drop(bytes);
        check_value_count(&file.text)
            .map_err(|why| broken(format!("It was not read, since {why}")))?;
        let mut value = parse_json(&file.text).map_err(|cause| {
            broken(format!("It is not valid JSON: {cause}. Correct it, or save the case again."))
        })?;
        let case = FailureCase::read(&mut value).map_err(|error| broken(error.message))?;
        Ok(Self { path: path.to_owned(), file, value, case })
    }

    /// Whether the file ends before its JSON does, as one does that is still being written.
    pub fn is_cut_short(path: &Path) -> bool {
        let bytes = files::read_bounded(path, LARGEST_CASE).ok();
        let ends_early =
            |text: &str| serde_json::from_str::<IgnoredAny>(text).is_err_and(|it| it.is_eof());
        bytes.is_some_and(|it| TextFile::decode(&it).is_none_or(|it| ends_early(&it.text)))
    }

    pub fn set_status(&mut self, status: FailureCaseStatus) -> Result<()> {
        let status = json!(status);
        let readable = well_formed(&self.file.text);
        let fields: HashMap<String, &RawValue> =
            serde_json::from_str(&readable).map_err(Error::internal)?;
        let (range, text) = match fields.get("status").map(|raw| raw.get()) {
            Some(old) => {
                let start = old.as_ptr().addr() - readable.as_ptr().addr();
                (start..start + old.len(), status.to_string())
            }
            None => {
                let start = readable.find('{').map_or(0, |brace| brace + 1);
                (start..start, format!("\"status\": {status},"))
            }
        };
        self.file.text.replace_range(range, &text);
        self.value["status"] = status;
        let target = dunce::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        files::write_atomically(&target, &self.file.encode())
    }

    /// The case, in which an artifact that lies relative to the file has its absolute path.
    pub fn into_value(mut self) -> Value {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let artifacts = self.value.pointer_mut("/failure/artifacts").and_then(Value::as_object_mut);
        for artifact in artifacts.into_iter().flat_map(|it| it.values_mut()) {
            let given = artifact
                .as_str()
                .filter(|it| it.len() < 4096 && !it.contains(['<', '\n']))
                .unwrap_or("");
            let own = Some(folder.join(given.replace('\\', "/"))).filter(|it| it.is_file());
            // The folder may have been copied from the machine on which the case was saved.
            let moved = || files::find_by_ending(folder, "", given).map(|it| folder.join(it));
            if let Some(path) =
                own.or_else(|| files::is_absolute_anywhere(given).then(moved).flatten())
            {
                *artifact = json!(path.to_string_lossy());
            }
        }
        self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_with_a_large_buffer_is_refused_with_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.json");
        let bytes = "7,".repeat(1_100_000);
        let text =
            format!(r#"{{ "id": "a", "video": {{ "type": "Buffer", "data": [{bytes}7] }} }}"#);
        std::fs::write(&path, &text).unwrap();
        let message = CaseFile::read(&path).err().unwrap().message;
        assert!(
            message.contains("limit of 1000000 values") && message.contains("base64"),
            "{message}"
        );
        assert!(!CaseFile::is_cut_short(&path));
        std::fs::write(&path, &text[..101]).unwrap();
        assert!(CaseFile::is_cut_short(&path));
    }
}

//! A case's artifacts, each of which is inline content or a path. Errors read as clauses.

use std::{io::Cursor, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};

use serde::Deserialize;

use super::{Trace, trace_files};
use crate::{
    files::{self, TextFile},
    page::{Node, parse_html},
    text::head,
    types::FailureCase,
};

const LARGEST_FILE: u64 = 32 << 20;

/// The first bytes of every zip file, in base64.
const ZIP_IN_BASE64: &str = "UEsDB";

pub fn trace(case: &FailureCase, work_dir: &Path) -> Result<Option<Trace>, String> {
    let Some(artifact) = given(case.failure.artifacts.trace.as_deref()) else { return Ok(None) };
    let inline = artifact.split_once(";base64,").map_or(artifact, |(_, data)| data);
    if inline.starts_with(ZIP_IN_BASE64) {
        let bytes = STANDARD.decode(inline).map_err(|_| "it is not valid base64")?;
        return trace_files::from_zip(Cursor::new(bytes)).map(Some);
    }
    let path = work_dir.join(artifact.replace('\\', "/"));
    trace_files::from_zip_file(&path)
        .map(Some)
        .map_err(|it| format!("{}: {it}", head(artifact, 200)))
}

pub fn dom(case: &FailureCase, work_dir: &Path) -> Result<Option<Node>, String> {
    let Some(artifact) = given(case.failure.artifacts.dom.as_deref()) else { return Ok(None) };
    if artifact.contains('<') {
        return parse_html(artifact).map(Some);
    }
    let bytes = files::read_bounded(&work_dir.join(artifact.replace('\\', "/")), LARGEST_FILE)
        .map_err(|cause| format!("{}: {cause}", head(artifact, 200)))?;
    let html = TextFile::decode(&bytes)
        .map_or_else(|| String::from_utf8_lossy(&bytes).into_owned(), |file| file.text);
    parse_html(&html).map(Some)
}

pub fn screenshot(case: &FailureCase, work_dir: &Path) -> Result<Option<Vec<u8>>, String> {
    let Some(artifact) = given(case.failure.artifacts.screenshot.as_deref()) else {
        return Ok(None);
    };
    let inline = artifact.split_once(";base64,").map_or(artifact, |(_, data)| data);
    if let Some(bytes) = STANDARD.decode(inline).ok().filter(|it| image::guess_format(it).is_ok()) {
        return Ok(Some(bytes));
    }
    let read = files::read_bounded(&work_dir.join(artifact.replace('\\', "/")), LARGEST_FILE);
    read.map(Some).map_err(|cause| format!("{}: {cause}", head(artifact, 100)))
}

pub fn console(case: &FailureCase, work_dir: &Path) -> Option<String> {
    let artifact = given(case.failure.artifacts.console.as_deref())?;
    let path = work_dir.join(artifact.replace('\\', "/"));
    Some(match files::read_bounded(&path, LARGEST_FILE) {
        Ok(bytes) => TextFile::decode(&bytes)
            .map_or_else(|| String::from_utf8_lossy(&bytes).into_owned(), |file| file.text),
        Err(cause) if path.is_file() => {
            format!("The console log {artifact} was not read: {cause}.")
        }
        Err(_) => artifact.to_owned(),
    })
}

/// The last argument of `AgentFixer.fix`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GivenArtifacts {
    /// In base64.
    screenshot: Option<String>,
    dom: Option<String>,
    console_logs: Option<String>,
}

impl GivenArtifacts {
    pub fn in_place_of(self, case: &FailureCase) -> FailureCase {
        let mut case = case.clone();
        let own = &mut case.failure.artifacts;
        // A trace's page would be preferred to the one that was given.
        own.trace.take_if(|_| self.dom.is_some());
        own.screenshot = self.screenshot.or(own.screenshot.take());
        own.dom = self.dom.or(own.dom.take());
        own.console = self.console_logs.or(own.console.take());
        case
    }
}

fn given(artifact: Option<&str>) -> Option<&str> {
    artifact.map(str::trim).filter(|text| !text.is_empty())
}

//! A case's artifacts, each of which is inline content or a path. Errors read as clauses.

use std::{io::Cursor, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{Trace, trace_files};
use crate::{
    files::{self, TextFile},
    page::{Node, parse_html},
    text::head,
    types::FailureCase,
};

const LARGEST_DOM: u64 = 32 << 20;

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
    let bytes = files::read_bounded(&work_dir.join(artifact.replace('\\', "/")), LARGEST_DOM)
        .map_err(|cause| format!("{}: {cause}", head(artifact, 200)))?;
    let html = TextFile::decode(&bytes)
        .map_or_else(|| String::from_utf8_lossy(&bytes).into_owned(), |file| file.text);
    parse_html(&html).map(Some)
}

fn given(artifact: Option<&str>) -> Option<&str> {
    artifact.map(str::trim).filter(|text| !text.is_empty())
}

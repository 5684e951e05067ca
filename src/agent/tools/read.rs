//! The Read tool.

use std::{fmt::Write, path::Path};

use serde_json::Value;

use super::definitions::Read;
use crate::{
    anthropic::{image_block, text_block},
    files::{self, TextFile},
    text::head,
};

const LARGEST_FILE: u64 = 64 << 20;
const MAX_LINES: usize = 2000;
const LONGEST_LINE: usize = 2000;
const MAX_BYTES: usize = 36_000;

/// The content, and for text the number of lines in it.
pub fn read(
    path: &Path,
    input: &Read,
    allow_pictures: bool,
) -> Result<(Vec<Value>, Option<usize>), String> {
    let name = &input.file_path;
    let bytes = files::read_bounded(path, LARGEST_FILE)
        .map_err(|cause| format!("{name} cannot be read: {cause}."))?;
    let text = TextFile::decode(&bytes).map(|file| file.text);
    if text.is_none() && image::guess_format(&bytes).is_ok() {
        if !allow_pictures {
            return Err("The user has switched pictures off.".to_owned());
        }
        return Ok((
            image_block(&bytes).map_err(|why| format!("{name} cannot be shown: {why}."))?,
            None,
        ));
    }
    let text = text.unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned());
    if text.contains('\0') {
        return Err(format!("{name} is not a text file."));
    }
    let first = input.offset.unwrap_or(1).max(1);
    let (mut shown, count) =
        numbered(&text, first, input.limit.unwrap_or(MAX_LINES).min(MAX_LINES), MAX_BYTES);
    let all = text.lines().count();
    if count == 0 {
        shown = format!("Nothing to show: the file has {all} lines.");
    } else if first + count <= all {
        let _ = write!(
            shown,
            "[Cut after line {} of {all}. Go on with offset {}.]",
            first + count - 1,
            first + count
        );
    }
    Ok((vec![text_block(shown)], Some(count)))
}

/// Up to `count` lines from line `first` on, and how many fitted into `room` bytes.
pub fn numbered(text: &str, first: usize, count: usize, room: usize) -> (String, usize) {
    let (mut shown, mut fitted) = (String::new(), 0);
    for (index, line) in text.lines().enumerate().skip(first - 1).take(count) {
        if shown.len() + line.len().min(LONGEST_LINE) > room {
            break;
        }
        let note = if line.len() > LONGEST_LINE { " [The rest of this line is cut.]" } else { "" };
        let _ = writeln!(shown, "{}\t{}{note}", index + 1, head(line, LONGEST_LINE));
        fitted += 1;
    }
    (shown, fitted)
}

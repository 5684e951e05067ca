//! The Edit and Write tools. A file keeps its encoding, byte order mark and line ends.

use std::path::Path;

use super::definitions::Edit;
use crate::{
    agent::journal::Journal,
    files::{self, TextFile},
    redact::Redactor,
    text::count,
};

const LARGEST_FILE: u64 = 16 << 20;

pub fn edit(
    path: &Path,
    input: &Edit,
    redactor: &Redactor,
    journal: &mut Journal,
) -> Result<String, String> {
    if input.old_string.is_empty() || input.old_string == input.new_string {
        return Err("old_string must be some text, and differ from new_string.".to_owned());
    }
    let file = open(path)?;
    let [old, new] =
        [&input.old_string, &input.new_string].map(|text| unmasked(text, &file, redactor));
    let [old, new] = [old?, new?].map(|text| text.replace("\r\n", "\n"));
    // The model sees plain newlines, so the match is made on those, and carried back by offsets.
    let returns: Vec<_> = file
        .text
        .match_indices("\r\n")
        .enumerate()
        .map(|(earlier, (at, _))| at - earlier)
        .collect();
    let in_file = |offset: usize| offset + returns.partition_point(|&at| at < offset);
    let plain = file.text.replace("\r\n", "\n");
    let places: Vec<_> =
        plain.match_indices(&old).map(|(at, _)| in_file(at)..in_file(at + old.len())).collect();
    match places.len() {
        0 => {
            return Err("old_string is not in the file. Read it again, and copy the text exactly."
                .to_owned());
        }
        several @ 2.. if !input.replace_all => {
            return Err(format!(
                "old_string occurs {several} times. Add text around it, or set replace_all."
            ));
        }
        _ => {}
    }
    let (mut text, mut copied) = (String::new(), 0);
    for place in &places {
        text += &file.text[copied..place.start];
        text += &new.replace('\n', line_end_at(&file.text, place.start));
        copied = place.end;
    }
    text += &file.text[copied..];
    save(path, file, text, journal)?;
    Ok(format!("Made {}.", count(places.len(), "replacement")))
}

/// Returns what the file held before.
pub fn write(
    path: &Path,
    content: &str,
    redactor: &Redactor,
    journal: &mut Journal,
) -> Result<String, String> {
    let file = if path.exists() { open(path)? } else { TextFile::default() };
    let (before, content) = (file.text.clone(), &unmasked(content, &file, redactor)?);
    let content = if path.exists() { content.trim_start_matches('\u{feff}') } else { content };
    let text = match before.contains('\n') {
        true => content.replace("\r\n", "\n").replace('\n', line_end_at(&before, 0)),
        false => content.to_owned(),
    };
    save(path, file, text, journal)?;
    Ok(before)
}

/// That of the line at `offset`, or of the one before it when that line has none.
fn line_end_at(text: &str, offset: usize) -> &'static str {
    let newline = text[offset..].find('\n').map(|it| offset + it).or(text.rfind('\n'));
    if newline.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

fn unmasked(text: &str, file: &TextFile, redactor: &Redactor) -> Result<String, String> {
    redactor.restore(text, &file.text).map_err(|mask| {
        format!("{mask} stands for a secret that is not in this file, and may not be put there.")
    })
}

fn open(path: &Path) -> Result<TextFile, String> {
    let bytes = files::read_bounded(path, LARGEST_FILE)
        .map_err(|cause| format!("The file cannot be read: {cause}."))?;
    TextFile::decode(&bytes)
        .ok_or_else(|| "The file is not UTF-8, and an edit would damage it.".to_owned())
}

fn save(
    path: &Path,
    mut file: TextFile,
    text: String,
    journal: &mut Journal,
) -> Result<(), String> {
    file.text = text;
    let saved = journal.note(path).and_then(|()| files::write_in_place(path, &file.encode()));
    saved.map_err(|cause| format!("The file cannot be written: {cause}."))
}

//! The Glob and Grep tools. They walk one folder, follow no link, and skip what a deny rule hides.

use std::{
    io,
    path::{Path, PathBuf},
};

use globset::GlobBuilder;
use grep_regex::RegexMatcherBuilder;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};

use super::{
    definitions::{Grep, GrepMode},
    shown,
};
use crate::{
    agent::{journal::project_files, permissions::Gate},
    text::head,
};

const MAX_LINES: usize = 300;
const LONGEST_LINE: usize = 400;

fn files<'a>(
    folder: &'a Path,
    pattern: &str,
    gate: &'a Gate,
) -> Result<impl Iterator<Item = PathBuf> + use<'a>, String> {
    if !folder.exists() {
        return Err("That path does not exist.".to_owned());
    }
    let relative =
        Path::new(pattern).strip_prefix(folder).ok().and_then(Path::to_str).unwrap_or(pattern);
    if relative.starts_with('/') || relative.starts_with("../") {
        return Err(
            "A pattern cannot leave the folder that is searched. Set `path` instead.".to_owned()
        );
    }
    let glob = GlobBuilder::new(relative.trim_start_matches("./")).literal_separator(true).build();
    let matcher = glob
        .map_err(|cause| format!("The pattern is not valid: {}.", cause.kind()))?
        .compile_matcher();
    let fits = move |path: &Path| {
        path == folder || matcher.is_match(path.strip_prefix(folder).unwrap_or(path))
    };
    Ok(project_files(folder).filter(move |path| fits(path) && !gate.hides(path)))
}

fn listing(mut lines: Vec<String>, limit: usize) -> String {
    if lines.len() > limit {
        lines.splice(limit.., [format!("[Cut after {limit} lines. Narrow the search.]")]);
    }
    if lines.is_empty() { "Nothing matches.".to_owned() } else { lines.join("\n") }
}

pub fn glob(folder: &Path, pattern: &str, cwd: &Path, gate: &Gate) -> Result<String, String> {
    let found = files(folder, pattern, gate)?.take(MAX_LINES + 1).map(|path| shown(cwd, &path));
    Ok(listing(found.collect(), MAX_LINES))
}

pub fn grep(folder: &Path, input: &Grep, cwd: &Path, gate: &Gate) -> Result<String, String> {
    let matcher = RegexMatcherBuilder::new()
        .case_insensitive(input.ignore_case)
        .multi_line(true)
        .crlf(true)
        .line_terminator(None)
        .dot_matches_new_line(input.multiline)
        .build(&input.pattern)
        .map_err(|cause| format!("The pattern is not valid: {cause}"))?;
    let context = |side: Option<usize>| side.or(input.around).unwrap_or(0).min(MAX_LINES);
    let mut searcher = SearcherBuilder::new()
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(64 << 20))
        .multi_line(input.multiline)
        .before_context(context(input.before))
        .after_context(context(input.after))
        .build();
    if input.glob.as_ref().is_some_and(|glob| glob.starts_with('!')) {
        return Err("`glob` cannot be negated. Name the files to search instead.".to_owned());
    }
    let pattern = match input.glob.as_deref() {
        Some(glob) if glob.contains('/') => glob.to_owned(),
        glob => format!("**/{}", glob.unwrap_or("*")),
    };
    let limit = input.head_limit.filter(|&it| it > 0).unwrap_or(MAX_LINES).min(MAX_LINES);
    let mut lines = Vec::new();
    for path in files(folder, &pattern, gate)? {
        let mut found = Found {
            name: shown(cwd, &path),
            numbers: input.numbers != Some(false),
            lines: vec![],
            matches: 0,
        };
        // A file that cannot be read is skipped, as ripgrep skips it.
        let _ = searcher.search_path(&matcher, &path, &mut found);
        match input.output_mode {
            _ if found.matches == 0 => {}
            GrepMode::Content => lines.extend(found.lines),
            GrepMode::FilesWithMatches => lines.push(found.name),
            GrepMode::Count => lines.push(format!("{}:{}", found.name, found.matches)),
        }
        if lines.len() > limit {
            break;
        }
    }
    Ok(listing(lines, limit))
}

struct Found {
    name: String,
    numbers: bool,
    lines: Vec<String>,
    matches: usize,
}

impl Found {
    fn add(&mut self, bytes: &[u8], first: Option<u64>, mark: char) -> io::Result<bool> {
        let room = (MAX_LINES + 1).saturating_sub(self.lines.len());
        for (line, number) in
            String::from_utf8_lossy(bytes).lines().zip(first.unwrap_or(1)..).take(room)
        {
            let number = if self.numbers { format!("{number}{mark}") } else { String::new() };
            self.lines.push(format!("{}{mark}{number}{}", self.name, head(line, LONGEST_LINE)));
        }
        Ok(true)
    }
}

impl Sink for Found {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        self.matches += 1;
        self.add(found.bytes(), found.line_number(), ':')
    }

    fn context(&mut self, _: &Searcher, line: &SinkContext) -> io::Result<bool> {
        self.add(line.bytes(), line.line_number(), '-')
    }
}

//! Each tool as the model sees it, and its input as we read it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::live;
use crate::types::{FailureAnalysis, drop_nulls, read_fields};

/// They change nothing and reach nothing, so `tools` does not take them away.
pub const HARMLESS: &[&str] = &["QueryPage", "ReportAnalysis"];

pub enum Call {
    Read(Read),
    Edit(Edit),
    Write(Write),
    Glob(Glob),
    Grep(Grep),
    Bash(Bash),
    QueryPage(QueryPage),
    Live(live::Input),
    ReportAnalysis(Report),
    Mcp(Value),
}

#[derive(Deserialize)]
pub struct Read {
    pub file_path: String,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Deserialize)]
pub struct Edit {
    pub file_path: String,
    pub old_string: String,
    pub new_string: String,
    #[serde(default)]
    pub replace_all: bool,
}

#[derive(Deserialize)]
pub struct Write {
    pub file_path: String,
    pub content: String,
}

#[derive(Deserialize)]
pub struct Glob {
    pub pattern: String,
    pub path: Option<String>,
}

#[derive(Deserialize)]
pub struct Grep {
    pub pattern: String,
    pub path: Option<String>,
    pub glob: Option<String>,
    #[serde(default)]
    pub output_mode: GrepMode,
    #[serde(rename = "-A")]
    pub after: Option<usize>,
    #[serde(rename = "-B")]
    pub before: Option<usize>,
    #[serde(rename = "-C")]
    pub around: Option<usize>,
    #[serde(rename = "-n")]
    pub numbers: Option<bool>,
    #[serde(rename = "-i", default)]
    pub ignore_case: bool,
    pub head_limit: Option<usize>,
    #[serde(default)]
    pub multiline: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GrepMode {
    #[default]
    Content,
    FilesWithMatches,
    Count,
}

#[derive(Deserialize)]
pub struct Bash {
    pub command: String,
    pub timeout: Option<u64>,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct QueryPage {
    pub locator: String,
}

#[derive(Deserialize)]
struct PageSnapshot {
    locator: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub analysis: FailureAnalysis,
    #[serde(default)]
    pub app_at_fault: bool,
}

impl Call {
    pub fn parse(name: &str, input: &Value) -> Result<Self, String> {
        let mut input = input.clone();
        drop_nulls(&mut input);
        let call = match name {
            "Read" => read_fields(input).map(Self::Read),
            "Edit" => read_fields(input).map(Self::Edit),
            "Write" => read_fields(input).map(Self::Write),
            "Glob" => read_fields(input).map(Self::Glob),
            "Grep" => read_fields(input).map(Self::Grep),
            "Bash" => read_fields(input).map(Self::Bash),
            "QueryPage" => read_fields(input).map(Self::QueryPage),
            "PageSnapshot" => read_fields(input)
                .map(|it: PageSnapshot| Self::Live(live::Input::Snapshot(it.locator))),
            "TryLocator" => {
                read_fields(input).map(|it: QueryPage| Self::Live(live::Input::Locator(it.locator)))
            }
            "TryAction" => read_fields(input).map(|it| Self::Live(live::Input::Action(it))),
            _ => read_fields(input).map(|mut report: Report| {
                report.analysis.confidence = report.analysis.confidence.clamp(0.0, 1.0);
                Self::ReportAnalysis(report)
            }),
        };
        call.map_err(|it| format!("The input's `{}` {}", it.field, it.problem))
    }
}

/// Returns a tool's name, with its definition as the model gets it.
pub(super) fn tool(
    name: &'static str,
    description: &str,
    required: &[&str],
    properties: Value,
) -> (&'static str, Value) {
    let schema = json!({ "type": "object", "properties": properties, "required": required });
    (name, json!({ "name": name, "description": description, "input_schema": schema }))
}

/// Each tool's name and definition.
pub fn all() -> Vec<(&'static str, Value)> {
    let field = |kind: &str, description: &str| json!({ "type": kind, "description": description });
    let text = |description| field("string", description);
    let file = || text("Absolute, or relative to the working directory");
    let folder = || text("Where to search. Default: the working directory");
    vec![
        tool(
            "Read",
            "Shows a text file with line numbers, or a picture. The numbers are not part of the file.",
            &["file_path"],
            json!({
                "file_path": file(),
                "offset": field("integer", "The first line to show, counted from 1"),
                "limit": field("integer", "How many lines to show"),
            }),
        ),
        tool(
            "Edit",
            "Replaces text in a file. old_string must occur exactly once, unless replace_all is set. \
             The file's line ends are kept, so write plain newlines.",
            &["file_path", "old_string", "new_string"],
            json!({
                "file_path": file(),
                "old_string": text("The text as it stands, with its indentation"),
                "new_string": text("What takes its place"),
                "replace_all": field("boolean", "Replace every occurrence"),
            }),
        ),
        tool(
            "Write",
            "Creates a file, or replaces all of one. Prefer Edit for a file that exists.",
            &["file_path", "content"],
            json!({ "file_path": file(), "content": text("The whole file") }),
        ),
        tool(
            "Glob",
            "Lists the files whose path fits a pattern. Ignored files and node_modules are left out.",
            &["pattern"],
            json!({ "pattern": text("Such as **/*.ts"), "path": folder() }),
        ),
        tool(
            "Grep",
            "Searches files with a regular expression in ripgrep's syntax. Ignored files and \
             node_modules are left out.",
            &["pattern"],
            json!({
                "pattern": text("The regular expression"),
                "path": folder(),
                "glob": text("Only files that fit this, such as *.ts"),
                "output_mode": { "type": "string", "enum": ["content", "files_with_matches", "count"], "description": "Default: content" },
                "-A": field("integer", "Lines to show after a match"),
                "-B": field("integer", "Lines to show before a match"),
                "-C": field("integer", "Lines to show on both sides"),
                "-n": field("boolean", "Show line numbers. Default: true"),
                "-i": field("boolean", "Ignore case"),
                "head_limit": field("integer", "The most lines to return"),
                "multiline": field("boolean", "Let a match span lines"),
            }),
        ),
        tool(
            "Bash",
            "Runs a shell command in the working directory, if the user's rules allow it. Nothing \
             that it starts outlives it. Do not run the failing script: each run acts on a real site.",
            &["command"],
            json!({
                "command": text("The command"),
                "timeout": field("integer", "In milliseconds. Default: 120000"),
                "description": text("What it is for, in a few words"),
            }),
        ),
        tool(
            "QueryPage",
            "Says which elements a Playwright locator matches on the page as it was saved at the \
             failure. Nothing is clicked. Check a new locator here before you write it.",
            &["locator"],
            json!({ "locator": text("Calls such as getByRole('button', { name: 'Pay' }), or a selector such as #pay") }),
        ),
        tool(
            "ReportAnalysis",
            "Records why the script failed, for the person who reviews the repair. Call it for each \
             repair, and when you decline. It can go in the same turn as an edit.",
            &["causeType", "explanation", "suggestedApproach", "confidence"],
            json!({
                "causeType": {
                    "type": "string",
                    "enum": ["selector_changed", "timing_issue", "page_flow_change", "element_state", "api_change", "unknown"],
                },
                "explanation": text("What changed, and the evidence for it"),
                "suggestedApproach": text("The repair, or what a person should look into"),
                "confidence": field("number", "From 0 to 1"),
                "appAtFault": field("boolean", "True when the script is right and the application is broken. Make no edit then"),
            }),
        ),
    ]
}

//! What a GitHub Actions job says about itself.

use std::path::PathBuf;

use crate::{
    delivery::Marker,
    error::{Code, Error, Result},
    process::Env,
    text::regex,
    types::parse_json,
};

#[derive(Default)]
pub struct Actions {
    /// `owner/repo`.
    pub repository: Option<String>,
    /// The branch that a push, a schedule or a manual start is for.
    pub branch: Option<String>,
    pub pull_request: Option<PullRequest>,
    pub is_in_merge_queue: bool,
    pub summary_file: Option<PathBuf>,
}

pub struct PullRequest {
    pub number: Option<u64>,
    pub head: String,
    pub branch: String,
    /// The branch into which it is to be merged.
    pub target: Option<String>,
    /// How many commits it has.
    pub commits: Option<usize>,
    pub is_from_fork: bool,
    /// Whether Fixwright has opened it.
    pub has_our_marker: bool,
    /// Under `pull_request_target` a job has secrets, and the workflow alone may decide to run the
    /// pull request's code. So it counts only when it is what was checked out.
    pub needs_checkout: bool,
}

impl Actions {
    /// `None` outside GitHub Actions.
    pub fn read(env: &Env) -> Result<Option<Self>> {
        let variable = |name: &str| env.get(name).filter(|it| !it.is_empty()).cloned();
        if variable("GITHUB_ACTIONS").as_deref() != Some("true") {
            return Ok(None);
        }
        let (repository, event) =
            (variable("GITHUB_REPOSITORY"), variable("GITHUB_EVENT_NAME").unwrap_or_default());
        let pull_request = event.starts_with("pull_request").then(|| {
            let text = variable("GITHUB_EVENT_PATH")
                .and_then(|path| std::fs::read_to_string(path).ok())?;
            let payload = parse_json(&text).ok()?;
            let head = &payload["pull_request"]["head"];
            let from = head["repo"]["full_name"].as_str();
            Some(PullRequest {
                number: payload["pull_request"]["number"].as_u64(),
                has_our_marker: payload["pull_request"]["body"]
                    .as_str()
                    .and_then(Marker::read)
                    .is_some(),
                head: head["sha"]
                    .as_str()
                    .filter(|it| regex!("^[0-9a-f]{40,64}$").is_match(it))?
                    .to_owned(),
                branch: head["ref"].as_str()?.to_owned(),
                target: payload["pull_request"]["base"]["ref"].as_str().map(str::to_owned),
                commits: payload["pull_request"]["commits"].as_u64().map(|it| it as usize),
                is_from_fork: from
                    .zip(repository.as_ref())
                    .is_none_or(|(a, b)| !a.eq_ignore_ascii_case(b)),
                needs_checkout: event == "pull_request_target",
            })
        });
        let unreadable = || {
            let message = "This job is for a pull request, but the file in GITHUB_EVENT_PATH does not name \
                           its head. In a container, mount that file.";
            Error::new(Code::InvalidConfig, message)
        };
        Ok(Some(Self {
            pull_request: pull_request.map(|it| it.ok_or_else(unreadable)).transpose()?,
            repository,
            is_in_merge_queue: event == "merge_group",
            branch: variable("GITHUB_REF")
                .and_then(|it| Some(it.strip_prefix("refs/heads/")?.to_owned())),
            summary_file: variable("GITHUB_STEP_SUMMARY").map(PathBuf::from),
        }))
    }
}

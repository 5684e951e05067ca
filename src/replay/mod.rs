//! Replays the recorded runs of the repair corpus through the whole pipeline, with real git and no
//! browser. `player` stands in for `playwright test`.
//!
//! A case fails here when its outcome changes, or when it asks for a run that was not recorded. If
//! that change is meant, judge and record the case anew: `npm run bench:repair -- --record NAME`.

mod player;

use std::{
    collections::BTreeMap,
    env, fs,
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
};

use flate2::read::GzDecoder;
use futures::{StreamExt, stream};
use player::RecordedRun;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    baseline,
    config::{Config, Handover, Host},
    error::{Error, Result},
    event::{BoxFuture, Listener, Reporter},
    evidence::read_test_traces,
    files,
    pipeline::{FixingLoop, LoopContext},
    process::Launcher,
    redact::Redactor,
    types::{FixCompletionSummary, ProposedFix, VerbosityLevel},
    workspace::StateDir,
};

#[derive(Deserialize)]
struct RecordedCase {
    /// The name of its test, of its Playwright project and of its folder.
    name: String,
    files: BTreeMap<String, String>,
    /// The run that its baseline was made from, if it has one.
    passing: Option<RecordedRun>,
    runs: Vec<RecordedRun>,
    outcome: Value,
}

#[tokio::test(flavor = "multi_thread")]
async fn the_corpus_ends_as_it_was_recorded() {
    let mut cases = BTreeMap::<String, RecordedCase>::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("__test__/fixtures/recordings");
    for entry in fs::read_dir(folder).unwrap() {
        let json =
            std::io::read_to_string(GzDecoder::new(fs::File::open(entry.unwrap().path()).unwrap()))
                .unwrap();
        cases.append(&mut serde_json::from_str(&json).unwrap());
    }
    let only = env::var("REPLAY_CASE").unwrap_or_default();
    cases.retain(|title, _| title.contains(&only));
    assert!(!cases.is_empty(), "No recorded case has {only:?} in its name.");

    let replays = stream::iter(cases).map(|(title, case)| async move {
        let expected = case.outcome.clone();
        let (summary, redactor) = tokio::spawn(replay(case)).await.unwrap();
        // The command line, which made the recording, masks secrets in what it prints.
        let [expected, outcome] =
            [expected, outcome_of(&summary)].map(|it| baseline::hide(&redactor, &it.to_string()));
        let reason = summary.reason.unwrap_or_default();
        (outcome != expected)
            .then(|| format!("{title}\n  was {expected}\n  now {outcome}\n  {reason}"))
    });
    let at_once = 2 * std::thread::available_parallelism().map_or(1, usize::from);
    let changed: Vec<_> = replays.buffer_unordered(at_once).collect().await;
    let changed: Vec<_> = changed.into_iter().flatten().collect();
    assert!(changed.is_empty(), "These cases end otherwise now:\n{}", changed.join("\n"));
}

fn outcome_of(summary: &FixCompletionSummary) -> Value {
    let code = |lines: &Option<Vec<ProposedFix>>| -> Vec<_> {
        lines.iter().flatten().map(|it| it.fixed_code.clone()).collect()
    };
    let mut outcome = json!({
        "verdict": summary.verdict,
        "assurance": summary.assurance,
        "changes": code(&summary.changes),
        "suggestions": code(&summary.suggestions),
    });
    crate::types::drop_nulls(&mut outcome);
    outcome
}

async fn replay(case: RecordedCase) -> (FixCompletionSummary, Redactor) {
    let temporary = tempfile::tempdir().unwrap();
    let folder = dunce::canonicalize(temporary.path()).unwrap();
    let (root, name) = (folder.join("repository"), &case.name);
    let script = format!("{name}/tests/{name}.spec.ts");
    let mut host = Host {
        env: BTreeMap::new(),
        cwd: root.clone(),
        node: "node".into(),
        preload: "preload.cjs".into(),
    };
    host.env.extend(
        env::vars()
            .filter(|(name, _)| matches!(name.to_uppercase().as_str(), "PATH" | "SYSTEMROOT")),
    );
    host.env.insert("GIT_CONFIG_NOSYSTEM".into(), "1".into());
    commit(&case.files, &root, &host);

    let command = player::prepare(&case.runs, &folder, &mut host.env);
    let settings = json!({
        "validation": { "runner": "playwright", "command": command, "passes": 1, "retries": 0 },
        "fixing": { "cooldownMs": 0 },
    });
    let config =
        Config { handover: Handover::Nothing, ..Config::resolve(settings, &host).unwrap() };
    if let Some(passing) = &case.passing {
        let trace = passing.unpack(&folder.join("passing"), &root);
        let trace = read_test_traces([(json!([[name], name]).to_string(), trace.as_str())])
            .unwrap()
            .unwrap();
        baseline::record(
            &StateDir::open(&root).unwrap().baselines(),
            &script,
            &trace,
            &config.redactor,
        )
        .unwrap();
    }

    let redactor = config.redactor.clone();
    let verbosity = Arc::new(Mutex::new(VerbosityLevel::Quiet));
    let context = LoopContext {
        reporter: Reporter {
            listener: Arc::new(Silent),
            redactor: config.redactor.clone(),
            verbosity,
        },
        shared: Arc::new(FixingLoop::new(config)),
        host: Arc::new(host),
        launcher: Launcher { cancel: Default::default(), trees: Default::default() },
        source: None,
        seat: None,
    };
    let failure = json!({
        "id": name,
        "script": { "name": name, "path": script, "test": { "titlePath": [name], "project": name } },
        "failure": { "error": { "message": "" } },
    });
    (context.process_failure(failure, None).await.unwrap(), redactor)
}

fn commit(contents: &BTreeMap<String, String>, root: &Path, host: &Host) {
    for (path, text) in contents {
        files::write_in_place(&root.join(path), text.as_bytes()).unwrap();
    }
    let identity = ["-c", "user.name=Corpus", "-c", "user.email=corpus@example.com"];
    for arguments in [
        &["init", "-q", "--template=", "-b", "main"][..],
        &["add", "."],
        &["commit", "-qm", "Add the test"],
    ] {
        let mut git = Command::new("git");
        git.args(identity).args(arguments).current_dir(root).env_clear().envs(&host.env);
        assert!(git.status().unwrap().success());
    }
}

struct Silent;

impl Listener for Silent {
    fn emit(&self, _: &'static str, _: Value) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn print(&self, _: String) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn watching(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn stderr(&self, _: String) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn can_use_tool(&self, _: &str, _: &Value, _: &str) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async { Err(Error::internal("a replay has no agent")) })
    }
}

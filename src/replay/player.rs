//! Stands in for `playwright test`: it leaves the files of a recorded run, and puts that run's
//! questions to the real write gate. It is this test program, started once more for each run.

use std::{
    collections::BTreeMap,
    env, fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    path::Path,
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{files, process::Env};

/// The variable that names the folder with the runs of one case.
const RUNS: &str = "REPLAY_RUNS";

/// In its texts, `<root>` stands for the workspace and `<run>` for the run's folder.
#[derive(Serialize, Deserialize)]
pub struct RecordedRun {
    /// The files that differed from the base.
    edited: BTreeMap<String, String>,
    /// The test, as Fixwright's reporter describes it.
    test: Value,
    /// The files in the trace.
    trace: BTreeMap<String, String>,
    observations: String,
    /// What the hook said to the write gate, and what the gate answered to each write.
    questions: Vec<String>,
    answers: Vec<String>,
}

/// Puts the runs where the player finds them. Returns the command that starts it.
pub fn prepare(runs: &[RecordedRun], folder: &Path, env: &mut Env) -> String {
    for (index, run) in runs.iter().enumerate() {
        fs::write(folder.join(format!("run-{}", index + 1)), json!(run).to_string()).unwrap();
    }
    env.insert(RUNS.into(), folder.to_string_lossy().into_owned());
    let program = env::current_exe().unwrap();
    // What follows `--` is taken for the names of further tests, which do not exist.
    shell_words::join([
        &program.to_string_lossy(),
        "--exact",
        "--nocapture",
        "replay::player::play",
        "--",
    ])
}

/// In an ordinary `cargo test` there is no run to play.
#[test]
fn play() {
    let (Ok(runs), Ok(folder)) = (env::var(RUNS), env::var("FIXWRIGHT_RUN_DIR")) else { return };
    let (folder, root) = (Path::new(&folder), env::current_dir().unwrap());
    if env::args().any(|it| it == "--list") {
        // A case has one test, so there are no related ones.
        return fs::write(folder.join("report.json"), "{}").unwrap();
    }
    // A live page cannot be recorded, so the test is never held.
    if folder.extension().is_some_and(|it| it == crate::details::EXPLORING) {
        return;
    }
    let next = (1..1000)
        .map(|number| Path::new(&runs).join(format!("run-{number}")))
        .find(|it| it.exists());
    let next = next.expect("Error: this run was not recorded");
    let recorded = fs::read(&next).unwrap();
    fs::remove_file(next).unwrap();
    let run: RecordedRun = serde_json::from_slice(&recorded).unwrap();
    for (path, text) in &run.edited {
        assert!(
            fs::read_to_string(path).unwrap() == *text,
            "Error: another edit of {path} was recorded"
        );
    }
    if let Ok(gate) = env::var("FIXWRIGHT_GATE") {
        run.ask_gate(&gate);
    }
    run.unpack(folder, &root);
    let report = placed(&json!({ "tests": [run.test] }).to_string(), "<root>", &root);
    fs::write(folder.join("report.json"), placed(&report, "<run>", folder)).unwrap();
}

/// Puts a path into JSON text.
fn placed(json: &str, mark: &str, path: &Path) -> String {
    json.replace(mark, json!(path).to_string().trim_matches('"'))
}

impl RecordedRun {
    /// Writes the trace and the observations into `folder`. Returns the trace's path.
    pub fn unpack(&self, folder: &Path, root: &Path) -> String {
        let observations = folder.join("fixwright-observations.jsonl");
        files::write_in_place(&observations, self.observations.as_bytes()).unwrap();
        let path = folder.join("trace.zip");
        let mut zip = ZipWriter::new(fs::File::create(&path).unwrap());
        for (name, text) in &self.trace {
            zip.start_file(
                name,
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
            )
            .unwrap();
            zip.write_all(placed(text, "<root>", root).as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        path.to_string_lossy().into_owned()
    }

    /// The rest of the recording is true only if the gate answers as it did.
    fn ask_gate(&self, gate: &str) {
        let (port, token) = gate.split_once(':').unwrap();
        let mut socket = TcpStream::connect(("127.0.0.1", port.parse().unwrap())).unwrap();
        let lines = [token].into_iter().chain(self.questions.iter().map(String::as_str));
        socket
            .write_all(lines.map(|line| format!("{line}\n")).collect::<String>().as_bytes())
            .unwrap();
        let answers: Vec<_> =
            BufReader::new(socket).lines().take(self.answers.len()).map(Result::unwrap).collect();
        assert!(
            answers == self.answers,
            "Error: the gate answers {answers:?}, and not {:?}",
            self.answers
        );
    }
}

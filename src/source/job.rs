//! A case as the data of a queued job. The worker may be on another machine, so the job carries the
//! artifacts.

use std::path::Path;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::{
    error::{Code, Error, IoContext, Result},
    files::{self, TextFile},
    types::FailureCase,
};

const FORMAT: u64 = 1;
/// Of the job's JSON, in which a picture or a trace is a third larger than on disk.
const LARGEST_JOB: usize = 32 << 20;

/// Returns `{ id, data }`. The same failure always gets the same id.
pub fn pack(mut case: Value, folder: &Path) -> Result<Value> {
    let id = FailureCase::read(&mut case)?.id;
    let too_large = |what: &str| {
        let message = format!(
            "The case {id:?} is too large for the queue, whose limit is {} MB: {what}. Leave that out, since a worker makes its own trace.",
            LARGEST_JOB >> 20
        );
        Error::new(Code::InvalidCase, message)
    };
    let mut largest = (0, String::new());
    let artifacts = case.pointer_mut("/failure/artifacts").and_then(Value::as_object_mut);
    for (name, artifact) in artifacts.into_iter().flatten() {
        let is_binary = matches!(name.as_str(), "screenshot" | "trace");
        let path =
            artifact.as_str().filter(|_| is_binary || matches!(name.as_str(), "dom" | "console"));
        if let Some(path) =
            path.map(|it| folder.join(it.replace('\\', "/"))).filter(|it| it.is_file())
        {
            if path.metadata().is_ok_and(|it| it.len() > LARGEST_JOB as u64) {
                return Err(too_large(&format!("its `{name}` alone is more")));
            }
            let bytes = files::read_bounded(&path, LARGEST_JOB as u64).doing("read", &path)?;
            *artifact = json!(match is_binary {
                true => STANDARD.encode(bytes),
                false => TextFile::decode(&bytes)
                    .map_or_else(|| String::from_utf8_lossy(&bytes).into_owned(), |it| it.text),
            });
        }
        largest = largest.max((artifact.as_str().map_or(0, str::len), name.clone()));
    }
    case["status"] = json!("pending");
    let job = json!({ "id": format!("case-{}", super::identity(&case)), "data": { "format": FORMAT, "case": case } });
    match job.to_string().len() > LARGEST_JOB {
        true => Err(too_large(&format!("its `{}` is the largest artifact", largest.1))),
        false => Ok(job),
    }
}

/// The case in a job's data.
pub fn unpack(mut data: Value) -> Result<Value> {
    match data["format"].as_u64() {
        Some(..=FORMAT) => {
            FailureCase::read(&mut data["case"])?;
            Ok(data["case"].take())
        }
        Some(_) => Err(Error::new(
            Code::InvalidCase,
            "The job is from a newer Fixwright. Update this worker, and retry the job.",
        )),
        None => Err(Error::new(
            Code::InvalidCase,
            "The job holds no failure case. Add jobs with enqueue().",
        )),
    }
}

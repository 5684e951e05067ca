//! Whether a finished run is green, red, or says nothing about the script.

use std::time::Duration;

use super::{Outcome, stepwright::Report};
use crate::{
    evidence::{Evidence, Trace},
    process::End,
    text::{head, regex},
};

/// A sign in the output that the script never got its chance.
struct Obstacle {
    sign: fn() -> &'static regex::Regex,
    /// `{field}` stands for the setting that names the command.
    remedy: &'static str,
    is_lasting: bool,
}

const OBSTACLES: &[Obstacle] = &[
    Obstacle {
        sign: || regex!("ENOSPC: no space left on device"),
        remedy: "Free some disk space.",
        is_lasting: false,
    },
    Obstacle {
        sign: || {
            regex!(
                r"npx canceled due to missing packages.*|could not determine executable to run|npm (error|ERR!) (code E404|code ENOTCACHED)"
            )
        },
        remedy: "Install the runner in the project, or correct `{field}`. Fixwright never lets npx download one.",
        is_lasting: true,
    },
    Obstacle {
        sign: || regex!(r"Cannot find (module|package) '[^']*'|ERR_UNKNOWN_FILE_EXTENSION"),
        remedy: "Install the project's dependencies and commit the files that the script imports, or see `{field}`, `workspace.copy` and `workspace.setup`.",
        is_lasting: true,
    },
    Obstacle {
        sign: || {
            regex!(
                r"(?i)executable doesn't exist.*|Host system is missing dependencies|distribution '.*' is not found"
            )
        },
        remedy: "Install the browser, as with `npx playwright install --with-deps`.",
        is_lasting: true,
    },
    Obstacle {
        sign: || regex!(r"browserType\.(launch|connect)\w*: .*"),
        remedy: "Check that the browser starts on this machine.",
        is_lasting: false,
    },
    Obstacle {
        sign: || regex!(r"EADDRINUSE.*|\S+ is already used, make sure that nothing is running"),
        remedy: "Free the port.",
        is_lasting: false,
    },
];

pub fn judge(
    end: End,
    output: &str,
    report: Option<Report>,
    trace: Result<Option<Trace>, String>,
    field: &str,
    timeout: Duration,
    is_edited: bool,
) -> Outcome {
    let steps_passed = report.as_ref().map(|report| report.steps_passed);
    let reported = report.and_then(|report| report.failure);
    if end == End::Exited(0) && reported.is_none() {
        return match steps_passed {
            Some(0) if is_edited => Outcome::Failed(Box::new(Evidence::of_run(
                output,
                "Stepwright ran no step",
                trace,
                steps_passed,
            ))),
            Some(0) => Outcome::NoVerdict {
                why: "Stepwright ran no step. Check the script.".into(),
                is_lasting: true,
            },
            _ => Outcome::Passed(trace.ok().flatten().map(Box::new)),
        };
    }
    let timed_out = (end == End::TimedOut).then(|| {
        format!("The run timed out after {} ms (`validation.timeout`)", timeout.as_millis())
    });
    let summary = timed_out.clone().or(reported).unwrap_or_else(|| format!("The script {end}"));
    let mut evidence = Evidence::of_run(output, &summary, trace, steps_passed);
    if let Some(timed_out) = timed_out.filter(|_| !evidence.failure.is_silent) {
        let call = evidence.failure.headline.split(": ").next().unwrap_or("");
        evidence.failure.headline = format!("{timed_out} in {call}");
    }
    // A locator that failed is a verdict, whatever else went wrong afterwards.
    if evidence.failure.locator.is_none() || end == End::Crashed && !evidence.has_failed_call() {
        if let Some(obstacle) = obstacle(output, field, is_edited) {
            return obstacle;
        }
        if end == End::Crashed {
            let why = format!("The runner {end}. Check the machine's memory, and `{field}`.");
            return Outcome::NoVerdict { why, is_lasting: false };
        }
    }
    Outcome::Failed(Box::new(evidence))
}

/// What lasts would have stopped the untouched script too, so after an edit it is the edit's doing.
pub fn obstacle(output: &str, field: &str, is_edited: bool) -> Option<Outcome> {
    OBSTACLES.iter().filter(|it| !(is_edited && it.is_lasting)).find_map(|obstacle| {
        let sign = head((obstacle.sign)().find(output)?.as_str().trim(), 300);
        let remedy = obstacle.remedy.replace("{field}", field);
        let why = format!("The script could not run ({sign}). {remedy}");
        Some(Outcome::NoVerdict { why, is_lasting: obstacle.is_lasting })
    })
}

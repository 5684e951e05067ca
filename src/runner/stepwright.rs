//! Reads Stepwright's console and JSON reports. A script that runs itself may exit 0 after a failed
//! step, so they are looked for under every runner.

use serde::Deserialize;

use crate::text::regex;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub steps_passed: usize,
    /// Says what failed, if anything did.
    pub failure: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonReport {
    success: bool,
    steps: Vec<JsonStep>,
    /// Tells this report from other JSON that a script prints.
    #[serde(rename = "totalSteps")]
    _total_steps: usize,
}

#[derive(Deserialize)]
struct JsonStep {
    name: String,
    status: String,
}

/// `None` when the output has no report. A mark alone counts only for a Stepwright script.
pub fn read(output: &str, is_stepwright: bool) -> Option<Report> {
    from_json(output).or_else(|| from_console(output, is_stepwright))
}

fn from_json(output: &str) -> Option<Report> {
    let starts = regex!(r"(?m)^\{").find_iter(output).filter(|_| output.contains("\"totalSteps\""));
    let reports = starts.filter_map(|start| {
        serde_json::Deserializer::from_str(&output[start.start()..])
            .into_iter::<JsonReport>()
            .next()?
            .ok()
    });
    let reports: Vec<_> = reports.collect();
    let steps = || reports.iter().flat_map(|report| &report.steps);
    let failure = match steps().find(|step| step.status == "failed") {
        Some(step) => Some(format!("Stepwright's step \"{}\" failed", step.name)),
        None => {
            reports.iter().any(|it| !it.success).then(|| "Stepwright reported a failure".to_owned())
        }
    };
    let steps_passed = steps().filter(|step| step.status == "passed").count();
    (!reports.is_empty()).then_some(Report { steps_passed, failure })
}

fn from_console(output: &str, is_stepwright: bool) -> Option<Report> {
    let totals = regex!(r"\bPassed: (\d{1,9})/(\d{1,9}) steps").captures_iter(output);
    let totals: Vec<(usize, usize)> =
        totals.filter_map(|it| it[1].parse().ok().zip(it[2].parse().ok())).collect();
    let mark = regex!(
        r"(?m)^\s*(?<time>\[\d\d:\d\d:\d\d\])?\s*(?<mark>[✓✗✘✖×❌])\s+(?<step>.*?)(?: \([\d.]+m?s\))?\s*$"
    );
    let marks = mark
        .captures_iter(output)
        .filter(|it| is_stepwright || (it.name("time").is_some() && !totals.is_empty()));
    let (passed, failed): (Vec<_>, Vec<_>) = marks.partition(|it| &it["mark"] == "✓");
    let short = totals.iter().find(|(passed, all)| passed < all);
    let failure =
        (failed.first().map(|it| format!("Stepwright's step \"{}\" failed", &it["step"]))).or_else(
            || short.map(|(passed, all)| format!("Stepwright passed only {passed} of {all} steps")),
        );
    let steps_passed =
        if totals.is_empty() { passed.len() } else { totals.iter().map(|it| it.0).sum() };
    (failure.is_some() || !totals.is_empty() || !passed.is_empty())
        .then_some(Report { steps_passed, failure })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(output: &str, is_stepwright: bool) -> Option<String> {
        read(output, is_stepwright)?.failure
    }

    #[test]
    fn finds_a_failed_step_in_each_kind_of_report() {
        assert_eq!(
            failure("Passed: 2/3 steps", false).unwrap(),
            "Stepwright passed only 2 of 3 steps"
        );
        assert_eq!(
            failure("[10:00:01] ✗ Pay (0.4s)\r\n", true).unwrap(),
            "Stepwright's step \"Pay\" failed"
        );
        let json = r#"{"success":true,"totalSteps":1,"steps":[{"name":"Pay","status":"failed"}]}"#;
        assert_eq!(
            failure(&format!("log\n{json}\nmore"), false).unwrap(),
            "Stepwright's step \"Pay\" failed"
        );
    }

    #[test]
    fn a_scripts_own_output_is_no_report() {
        assert_eq!(
            read("[10:00:01] ✗ out of stock\n{\"success\":false,\"steps\":[]}", false),
            None
        );
        assert_eq!(
            read("[10:00:01] ✓ Pay (0.4s)\nPassed: 1/1 steps", true),
            Some(Report { steps_passed: 1, failure: None })
        );
    }
}

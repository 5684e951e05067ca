//! A check against a stored picture, text or ARIA tree. Whether the new state is right is for a
//! person to say, and Playwright has the command that stores it.

use super::{Scene, Sign, app::changed_lines};
use crate::{
    evidence::Symptom,
    text::{head, regex},
};

pub fn differs(scene: &Scene) -> Option<Sign> {
    let failure = &scene.evidence.failure;
    let said = format!("{}\n{}", failure.headline, failure.detail);
    let call = scene.evidence.failed_call();
    let is_snapshot = regex!(r"\.(toHaveScreenshot|toMatch(Aria)?Snapshot)\(|Screenshot comparison failed|A snapshot doesn't exist at")
        .is_match(&said)
        || call.is_some_and(|it| {
            it.method == "expectScreenshot" || it.expectation.as_deref() == Some("to.match.aria")
        });
    // A snapshot of an element that is not found has a locator to repair.
    if !is_snapshot || (failure.locator.is_some() && failure.symptom != Symptom::Other) {
        return None;
    }
    let size = regex!(
        r"Expected an image .*? received \d+px by \d+px|\d+ pixels \(ratio [\d.]+ of all image pixels\) are different"
    );
    let missing =
        regex!(r"A snapshot doesn't exist at .*?([^/\\\n]+?)(?:, writing actual)?\.?(?:\n|$)");
    let lines = changed_lines(&failure.detail);
    Sign::new(match (missing.captures(&said), size.find(&said), lines) {
        (Some(file), ..) => format!("there is no stored snapshot {}", &file[1]),
        (_, Some(pixels), _) => format!("the picture differs: {}", pixels.as_str()),
        (_, _, Some(lines)) => lines,
        _ => head(&failure.headline, 300),
    })
}

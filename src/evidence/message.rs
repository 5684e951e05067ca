//! Reads a failure from an error as Playwright and Node print it.

use super::{Failure, Frame, failure::symptom};
use crate::{
    page::Locator,
    script::parse_printed_locator,
    text::{head, regex, strip_ansi, tail},
};

/// Reads the last error in `output`. `fallback` is the headline when there is none.
pub fn read(output: &str, fallback: &str) -> Failure {
    let output = strip_ansi(output);
    let heading = regex!(
        r"(?m)\b(?:locator|page|frame|elementHandle|browserType|browser)\.(?<action>[\w$]+): .*|expect\(\w+\)\.(?<matcher>[\w.]+).*"
    );
    let general = regex!(
        r"(?m)^\s*\[?(\w*Error|Uncaught)\b.*|strict mode violation.*|.*waiting for (locator|getBy).*"
    );
    let is_last = |end: usize| !regex!(r"(?m)^\w*Error\b").is_match(&output[end..]);
    let playwright =
        heading.captures_iter(&output).last().filter(|it| is_last(it.get_match().end()));
    let thrown = regex!(r"(?m)^\w*Error\b.*").find_iter(&output).last();
    let found =
        playwright.as_ref().and_then(|it| it.get(0)).or(thrown).or_else(|| general.find(&output));
    let error = found.map_or("", |found| &output[found.start()..]);
    let group = |name| playwright.as_ref().and_then(|it| it.name(name)).map(|it| it.as_str());

    let locator = locator_in(error);
    let mut headline = found.map_or(fallback, |found| found.as_str()).trim().to_owned();
    if let Some(Ok(locator)) = &locator
        && !headline.contains(&locator.to_string())
    {
        headline = format!("{headline} ({locator})");
    }
    let absent = regex!(r"^not\.|^toBeHidden|^toHaveCount");
    Failure {
        headline: head(&headline, 1000),
        detail: if found.is_some() {
            head(error, 4000)
        } else {
            format!("{fallback}\n{}", tail(&output, 3000))
        },
        symptom: symptom(error),
        locator,
        action: group("action").or(group("matcher").map(|_| "expect")).unwrap_or("").to_owned(),
        is_about_absence: group("matcher").is_some_and(|matcher| absent.is_match(matcher))
            || regex!(r"waiting for .* to be (hidden|detached)").is_match(error),
        stack: frames(error),
        is_silent: found.is_none(),
    }
}

fn locator_in(error: &str) -> Option<Result<Locator, String>> {
    let raw = regex!(r#"(?i)failed to find element matching selector "(.*)""#);
    if let Some(found) = raw.captures(error) {
        return Some(Locator::from_selector(&found[1]));
    }
    let printed = regex!(
        r"(?m)(?:strict mode violation: |waiting for |^\s*Locator:\s+)((?:locator|getBy\w+|frameLocator)\(.*\))(?: resolved to \d+ elements.*| to be \w+)?\s*$"
    );
    printed.captures(error).map(|found| parse_printed_locator(&found[1]))
}

fn frames(error: &str) -> Vec<Frame> {
    let frame = regex!(r"(?m)^\s+at (?:async )?(?:[^(\n]* \()?(.+):(\d+):(\d+)\)?(?: \{)?\s*$");
    let frames = frame.captures_iter(error).filter_map(|found| {
        let file = match found[1].strip_prefix("file://") {
            Some(url) => percent_encoding::percent_decode_str(url).decode_utf8_lossy().into_owned(),
            None => found[1].to_owned(),
        };
        let is_own = !file.starts_with("node:") && !file.contains("node_modules");
        is_own.then_some(Frame {
            file,
            line: found[2].parse().ok()?,
            column: found[3].parse().ok()?,
        })
    });
    frames.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::Symptom;

    fn summary(output: &str) -> (String, Symptom, String, bool) {
        let failure = read(output, "none");
        let locator = failure.locator.map(|it| it.unwrap().to_string()).unwrap_or_default();
        (failure.action, failure.symptom, locator, failure.is_about_absence)
    }

    #[test]
    fn reads_each_shape_of_error() {
        let of = |action: &str, symptom, locator: &str, absent| {
            (action.into(), symptom, locator.into(), absent)
        };
        assert_eq!(
            summary(
                "page.waitForSelector: Timeout 7ms exceeded.\nCall log:\n\x1b[2m  - waiting for locator('#a .b') to be visible\x1b[22m\r\n"
            ),
            of("waitForSelector", Symptom::Missing, "locator('#a .b')", false)
        );
        assert_eq!(
            summary(
                "locator.click: Error: strict mode violation: getByRole('link') resolved to 2 elements:\n 1) <a>"
            ),
            of("click", Symptom::Ambiguous, "getByRole('link')", false)
        );
        assert_eq!(
            summary(
                "locator.click: Timeout\n  - waiting for locator('#a')\n  - locator resolved to <a>"
            ),
            of("click", Symptom::Other, "locator('#a')", false)
        );
        assert_eq!(
            summary("page.$eval: Failed to find element matching selector \"#a\""),
            of("$eval", Symptom::Missing, "locator('#a')", false)
        );
        assert_eq!(
            summary(
                "Error: expect(locator).toHaveCount(expected) failed\n\nLocator:  getByTestId('x')\n  - waiting for getByTestId('x')"
            ),
            of("expect", Symptom::Missing, "getByTestId('x')", true)
        );
    }

    #[test]
    fn keeps_only_the_scripts_own_frames() {
        let failure = read(
            "TypeError: x\n    at run (/r/node_modules/a.js:1:1)\n    at async go (file:///r/my%20(1)/a.mjs:3:7)\n    at /r/b.js:9:2 {\n",
            "none",
        );
        let frames: Vec<_> = failure.stack.iter().map(|it| (it.file.as_str(), it.line)).collect();
        assert_eq!(frames, [("/r/my (1)/a.mjs", 3), ("/r/b.js", 9)]);
        assert_eq!(failure.headline, "TypeError: x");
    }
}

//! A date field that wants its date in another form. The page seldom says which, so the likely forms
//! are offered in turn, and the write shows the right one.

use super::{FlowChange, StepFix, form_control::Field, scene::Scene, source::Statement};
use crate::{
    evidence::{Call, TARGET},
    page::{Element, Page},
    repair::app_diff::strings::Strings,
    text::regex,
};

/// The year, the month and the day.
type Date<'a> = [&'a str; 3];

fn iso_date(text: &str) -> Option<Date<'_>> {
    Some(regex!(r"^(\d{4})-(\d\d)-(\d\d)$").captures(text)?.extract().1)
}

fn segments(field: Element<'_>) -> Vec<Element<'_>> {
    field.descendants().filter(|it| it.role() == "spinbutton").collect()
}

/// Whether it is a component with a part for each number of a date.
pub fn has_segments(element: Element) -> bool {
    element.role() == "group" && segments(element).len() == 3
}

/// Typing goes on from one part to the next. Each part tells by its limit which number it takes.
pub fn type_into_segments(scene: &Scene, field: &Field) -> Option<StepFix> {
    let call = scene.case.failure.failed_call()?;
    let [year, month, day] = iso_date(call.typed.as_ref()?)?;
    let parts = segments(scene.at(field.control.place)?);
    let number = |part: &Element| {
        Some(match part.attribute("aria-valuemax")?.parse::<u32>().ok()? {
            ..=12 => month,
            13..=31 => day,
            _ => year,
        })
    };
    let digits: String = parts.iter().map(number).collect::<Option<_>>()?;
    let statement = Statement::of(scene.case, call)?;
    let old = statement.call(&["fill"])?;
    // A variable stays in its place, and gets the date in its new form.
    let (value, mut edits) = if old.arguments.contains(year) {
        (statement.string(&digits), Vec::new())
    } else {
        let strings = Strings::new(&scene.case.failure, &scene.case.sources);
        let is_date = |text: &str| call.typed.as_deref() == Some(text);
        let edits = strings.replace(&call.stack, |it| is_date(it).then(|| digits.clone()));
        (old.arguments.clone(), Some(edits).filter(|it| !it.is_empty())?)
    };
    let around = field.code(&statement, &old)?;
    let first = crate::repair::locator::for_element_in(
        &scene.case.failure,
        &field.control.locator,
        parts[0],
    )?;
    let new = format!("{around}{}.pressSequentially({value})", statement.calls(&first)?);
    edits.insert(0, statement.edit(old.span, new));
    StepFix::of(&edits, FlowChange::OtherControl(field.control.summary.clone()), &[])
}

/// For a field that was native and is text now, or the other way round. A text field takes any date,
/// so the test may fail only later.
pub fn respelled(scene: &Scene) -> Vec<StepFix> {
    let failure = &scene.case.failure;
    let fills = failure
        .failed_call()
        .into_iter()
        .chain(failure.earlier_calls().rev())
        .filter(|it| it.method == "fill");
    fills
        .map(|it| other_forms(scene, it).unwrap_or_default())
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

fn other_forms(scene: &Scene, call: &Call) -> Option<Vec<StepFix>> {
    let typed = call.typed.as_deref().filter(|it| regex!(r"^\d+\D\d+\D\d+$").is_match(it))?;
    let (page, _) = scene.case.page_before(call)?;
    let locator = call.locator()?;
    let field = page.find_one(&locator).or_else(|| scene.page.find_one(&locator))?;
    let is_native = |it: Element| it.input_type() == "date";
    let forms = match iso_date(typed) {
        Some(date)
            if call.succeeded() && !is_native(field) && was_native(scene, &locator.to_string()) =>
        {
            as_text(date, field)
        }
        None if is_native(field) => as_iso(typed),
        _ => return None,
    };
    // Only the write of a reference could show which reading is meant.
    if forms.len() > 1 && scene.case.reference.is_none() {
        return None;
    }
    let statement = Statement::of(scene.case, call)?;
    // The date may be written where the statement is, or in a constant or a caller's argument.
    let mut places = scene.case.sources.scripts.iter().flat_map(|script| {
        script.text.match_indices(typed).map(move |(at, _)| (script, at..at + typed.len()))
    });
    let is_own = |(script, span): &(&crate::script::Script, std::ops::Range<usize>)| {
        call.stack.iter().any(|frame| {
            frame.file.replace('\\', "/").ends_with(&script.path)
                && frame.line == script.line_of(span.start)
        })
    };
    let (script, span) = places
        .clone()
        .find(is_own)
        .or_else(|| places.next().filter(|_| places.next().is_none()))?;
    let fix = |text: String| {
        let edit = crate::repair::locator::Edit { script, ..statement.edit(span.clone(), text) };
        StepFix::of(&[edit], FlowChange::OtherControl(field.summary()), &[])
    };
    Some(forms.into_iter().filter(|it| it != typed).filter_map(fix).collect())
}

fn was_native(scene: &Scene, locator: &str) -> bool {
    let is_native =
        |page: Page| page.elements().any(|it| it.has(TARGET) && it.input_type() == "date");
    scene.case.reference.iter().any(|reference| {
        let mut steps = reference.passing.steps.iter().enumerate();
        steps.any(|(index, it)| {
            it.method == "fill"
                && it.locator == locator
                && reference.passing.page_at(index).is_some_and(is_native)
        })
    })
}

/// A placeholder such as `DD.MM.YYYY` or `jj/mm/aaaa` gives the form.
fn as_text([year, month, day]: Date, field: Element) -> Vec<String> {
    let pattern = field
        .attribute("placeholder")
        .filter(|it| regex!(r"^\p{L}{2,4}\P{L}\p{L}{2}\P{L}\p{L}{2,4}$").is_match(it));
    let Some(pattern) = pattern else {
        return vec![
            format!("{month}/{day}/{year}"),
            format!("{day}/{month}/{year}"),
            format!("{day}.{month}.{year}"),
        ];
    };
    let number = |part: &regex::Captures| match part[0].to_lowercase().as_str() {
        "mm" | "мм" => month,
        letters if letters.chars().count() == 4 => year,
        _ => day,
    };
    vec![regex!(r"\p{L}+").replace_all(pattern, number).into_owned()]
}

fn as_iso(typed: &str) -> Vec<String> {
    let numbers: Vec<u32> =
        typed.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect();
    let mut dates = match numbers[..] {
        [year, month, day] if year > 31 => vec![(year, month, day)],
        [first, second, year] if typed.contains('/') => {
            vec![(year, first, second), (year, second, first)]
        }
        [day, month, year] => vec![(year, month, day)],
        _ => Vec::new(),
    };
    dates.dedup();
    dates
        .into_iter()
        .filter(|it| it.1 <= 12)
        .map(|(year, month, day)| format!("{year}-{month:02}-{day:02}"))
        .collect()
}

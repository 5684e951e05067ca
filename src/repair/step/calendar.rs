//! A date field that has become a calendar.

use std::sync::Arc;

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Utc};

use super::{
    Explorer, FlowChange, Lost, StepFix,
    form_control::Field,
    scene::{Control, Scene, is_button},
    source::Statement,
};
use crate::{
    evidence::SavedPage,
    page::{Element, Page},
    playwright::held::Action,
};

/// Each turn of a page is a line in the test.
const MAX_TURNS: u32 = 6;

/// The date that the failing call wants to fill in.
pub fn sought(scene: &Scene) -> Option<NaiveDate> {
    let call = scene.case.failure.failed_call().filter(|it| it.method == "fill")?;
    call.typed.as_ref()?.parse().ok()
}

/// The date of a calendar's cell, where its markup gives one that needs no language.
fn date_of(cell: Element) -> Option<NaiveDate> {
    [cell].into_iter().chain(cell.descendants()).find_map(|part| {
        let names = ["data-day", "data-date", "data-value", "datetime", "title"];
        let written = names.into_iter().find_map(|it| part.attribute(it)?.parse().ok());
        written.or_else(|| {
            // This is midnight in the browser's time zone, so noon is on the same day in ours.
            let midnight = part.attribute("data-timestamp")?.parse().ok()?;
            Some((DateTime::from_timestamp_millis(midnight)? + TimeDelta::hours(12)).date_naive())
        })
    })
}

pub fn date_around(element: Element) -> Option<NaiveDate> {
    date_of(element.lineage().find(is_cell)?)
}

fn is_cell(element: &Element) -> bool {
    matches!(element.role(), "gridcell" | "cell" | "option")
}

/// The days of the open calendar: cells that say nothing but a number, at least a month of them.
fn days(page: &Page) -> Vec<Element<'_>> {
    let is_day = |it: &Element| it.text().parse().is_ok_and(|it: u32| (1..=31).contains(&it));
    let shown = page.elements().filter(is_cell).filter(|it| !it.is_hidden_from_aria());
    Some(shown.filter(is_day).collect::<Vec<_>>()).filter(|it| it.len() >= 28).unwrap_or_default()
}

fn months_between(from: NaiveDate, to: NaiveDate) -> i32 {
    (to.year() - from.year()) * 12 + to.month() as i32 - from.month() as i32
}

/// A day in the middle of the month that is shown.
fn shown_month(scene: &Scene) -> Option<NaiveDate> {
    date_of(*days(&scene.page).get(14)?)
}

fn months_to_go(scene: &Scene) -> Option<i32> {
    Some(months_between(shown_month(scene)?, sought(scene)?))
}

fn day_to_click(scene: &Scene) -> Option<Control> {
    let (date, days) = (sought(scene)?, days(&scene.page));
    let cell = match shown_month(scene) {
        Some(_) => days.into_iter().find(|&it| date_of(it) == Some(date))?,
        // Only the write can then tell whether this is the right month.
        None => {
            scene.case.reference.as_ref()?;
            let mut own_month = days.into_iter().skip_while(|it| it.text() != "1");
            own_month.find(|it| it.text() == date.day().to_string())?
        }
    };
    scene.control(cell.descendants().find(is_button).unwrap_or(cell))
}

/// The buttons that may turn the calendar's pages, those with only a picture first.
fn page_buttons(scene: &Scene, closed: &Page) -> Vec<Control> {
    let mut buttons = scene.controls_beyond(closed);
    buttons.retain(|it| is_button(it) && !it.lineage().any(|it| is_cell(&it)));
    buttons.sort_by_key(|it| it.text().contains(char::is_alphanumeric));
    buttons.into_iter().filter_map(|it| scene.control(it)).collect()
}

/// A step that brings the calendar nearer to its month: a click, or the pick of an option with this value.
type Turn = (Control, Option<String>);

/// The picks that lead to the month at once, where the calendar has lists of years and months.
fn picks(scene: &Scene, closed: &Page) -> Option<Vec<Turn>> {
    let (date, new) = (sought(scene)?, scene.controls_beyond(closed));
    let pick = |choose: &dyn Fn(Vec<Element>) -> Option<String>| {
        new.iter().filter(|it| it.tag() == "select").find_map(|&select| {
            let value = choose(select.descendants().filter(|it| it.tag() == "option").collect())?;
            Some((scene.control(select)?, Some(value)))
        })
    };
    let year = date.year().to_string();
    let has_year = |it: &Element| it.attribute("value") == Some(&year);
    let month = |all: Vec<Element>| {
        let is_months = all.len() == 12 && !all.iter().any(has_year);
        Some(is_months.then(|| all[date.month0() as usize])?.attribute("value")?.to_owned())
    };
    Some(vec![pick(&|all| all.iter().any(has_year).then(|| year.clone()))?, pick(&month)?])
}

/// Opens the calendar of `field`, turns to the month and finds the day.
pub async fn pick(explorer: &mut Explorer<'_>, field: Field) -> Result<Option<StepFix>, Lost> {
    let closed = explorer.page.clone();
    explorer.click(&field.control).await?;
    let Some(turns) = turn(explorer, closed).await? else { return Ok(None) };
    let Some(day) = explorer.think(day_to_click).await? else { return Ok(None) };
    if !explorer.confirms(&day).await? {
        return Ok(None);
    }
    explorer.think(move |scene| fix_with(scene, &field, &turns, &day)).await
}

/// Returns the steps with which it has turned the calendar.
async fn turn(
    explorer: &mut Explorer<'_>,
    closed: Arc<SavedPage>,
) -> Result<Option<Vec<Turn>>, Lost> {
    let own = closed.clone();
    if let Some(picks) = explorer.think(move |it| picks(it, &Page::new(&own.root))).await? {
        for (select, value) in picks.clone() {
            let method = "selectOption".to_owned();
            explorer.act(&Action::On { locator: select.locator, method, value }).await?;
        }
        return Ok(Some(picks));
    }
    if explorer.think(day_to_click).await?.is_some() {
        return Ok(Some(Vec::new()));
    }
    // From this month, the way to a fixed date would be another one next month.
    let starts_today = |it: &Scene| {
        shown_month(it).is_some_and(|it| months_between(it, Utc::now().date_naive()) == 0)
    };
    let distance = explorer.think(move |it| months_to_go(it).filter(|_| !starts_today(it))).await?;
    let Some(distance) = distance.filter(|it| it.unsigned_abs() <= MAX_TURNS) else {
        return Ok(None);
    };
    let buttons = explorer.think(move |it| page_buttons(it, &Page::new(&closed.root))).await?;
    let button = turn_to_month(explorer, buttons, distance).await?;
    Ok(button.map(|it| vec![(it, None); distance.unsigned_abs() as usize]))
}

/// Returns the button that goes one month at a time in the direction of `distance`.
async fn turn_to_month(
    explorer: &mut Explorer<'_>,
    buttons: Vec<Control>,
    distance: i32,
) -> Result<Option<Control>, Lost> {
    let mut left = distance;
    for button in buttons {
        loop {
            explorer.act(&Action::on(&button.locator, "click")).await?;
            let Some(now) = explorer.think(months_to_go).await? else { return Ok(None) };
            let is_on_course = std::mem::replace(&mut left, now) - now == distance.signum();
            if !is_on_course || left * distance < 0 {
                break;
            }
            if left == 0 {
                return Ok(Some(button));
            }
        }
    }
    Ok(None)
}

fn fix_with(scene: &Scene, field: &Field, turns: &[Turn], day: &Control) -> Option<StepFix> {
    let statement = Statement::of(scene.case, scene.case.failure.failed_call()?)?;
    // The other callers of a helper fill in other dates.
    let date = sought(scene)?.to_string();
    let old = statement.call(&["fill"]).filter(|it| it.arguments.contains(&date))?;
    let mut lines = vec![format!("await {}.click()", field.code(&statement, &old)?)];
    for (control, value) in turns {
        let selects = value.as_ref().map(|it| format!("selectOption({})", statement.string(it)));
        let action = selects.as_deref().unwrap_or("click()");
        lines.push(format!("await {}.{action}", statement.locator(&control.locator)?));
    }
    let edits = [
        statement.insert_before(&lines),
        statement.edit(old.span, format!("{}.click()", statement.locator(&day.locator)?)),
    ];
    let inserted: Vec<_> =
        turns.iter().map(|it| &it.0).chain([day]).map(|it| &it.locator).collect();
    StepFix::of(&edits, FlowChange::OtherControl(field.control.summary.clone()), &inserted)
}

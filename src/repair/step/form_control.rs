//! A native select, checkbox or date field that has become a component, and a select that has come back.

use super::{
    Explorer, FlowChange, Lost, StepFix, date,
    scene::{Control, Scene, usable_controls},
    source::Statement,
};
use crate::{
    evidence::Call,
    matcher::{Kind, PageMatcher, words},
    page::{Element, Locator},
    text::regex,
};

const TOGGLES: &[&str] = &["check", "uncheck", "setChecked"];

/// The shown elements that may have taken the old field's place, likeliest first.
pub fn successors<'s>(scene: &'s Scene, fits: impl Fn(Element) -> bool) -> Vec<Element<'s>> {
    let fits =
        |it: Element| fits(it) && !it.is_hidden() && it.attribute("aria-hidden") != Some("true");
    let mut all: Vec<_> = scene.found().into_iter().filter(|&it| fits(it)).collect();
    if let Some(old) = scene.old_target() {
        let name = words::of_text(&old.name());
        // A component's name often goes on with its value.
        let has_name = |it: &Element| {
            !name.is_empty() && words::of_text(&it.name()).windows(name.len()).any(|it| it == name)
        };
        all.extend(scene.page.elements().filter(|&it| fits(it)).filter(has_name));
        let ranking = PageMatcher::new(old.page(), &scene.page).rank(old, fits);
        all.extend(ranking.candidates.first().map(|it| it.element));
    }
    let mut unique = Vec::new();
    all.into_iter().for_each(|it| unique.extend((!unique.contains(&it)).then_some(it)));
    unique
}

fn opens_list(element: Element) -> bool {
    element.tag() != "select"
        && (element.role() == "combobox" || element.attribute("aria-haspopup") == Some("listbox"))
}

fn stands_for_checkbox(element: Element) -> bool {
    Kind::of(element) == Kind::Toggle || element.has("aria-pressed")
}

fn candidates<'s>(scene: &'s Scene) -> Vec<Element<'s>> {
    let Some(call) = scene.case.failure.failed_call() else { return Vec::new() };
    match call.method.as_str() {
        "selectOption"
            if !scene.found().iter().any(|it| it.tag() == "select" && !it.is_hidden()) =>
        {
            successors(scene, opens_list)
        }
        "check" | "uncheck" if !scene.found().iter().any(|it| it.is_disabled()) => {
            // A styled checkbox hides its input, which its label still operates.
            let found = scene.found();
            let labels = found.iter().filter(|it| it.tag() == "input").flat_map(|it| it.labels());
            labels
                .chain(successors(scene, |it| stands_for_checkbox(it) && it.tag() != "input"))
                .collect()
        }
        "fill" => date::segmented_fields(scene),
        _ => Vec::new(),
    }
}

pub fn has_lead(scene: &Scene) -> bool {
    !candidates(scene).is_empty()
}

/// It comes with whether the test's own locator finds it.
fn controls(scene: &Scene) -> Vec<(Control, bool)> {
    let control =
        |element: Element| match scene.case.locator().filter(|_| scene.found() == [element]) {
            Some(own) => Some((scene.control_by(own.clone(), element), true)),
            None => Some((scene.control(element)?, false)),
        };
    candidates(scene).into_iter().filter_map(control).collect()
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let (start, method) = (explorer.page.clone(), explorer.case.failure.failure.action.clone());
    loop {
        let mut untried = explorer.think(controls).await?.into_iter();
        let Some((control, is_own)) =
            untried.find(|it| explorer.may_try(format!("operate {}", it.0.locator)))
        else {
            return Ok(None);
        };
        if !explorer.confirms(&control).await? {
            continue;
        }
        let fix = match method.as_str() {
            "selectOption" => {
                explorer.click(&control).await?;
                explorer.think(move |it| pick_from_list(it, &control, is_own)).await?
            }
            "fill" => {
                explorer.think(move |it| date::type_into_segments(it, &control, is_own)).await?
            }
            _ => {
                let keeps_method = !is_own && explorer.gets_through(Some(&control.locator)).await?;
                explorer.think(move |it| toggle(it, &control, is_own, keeps_method)).await?
            }
        };
        if fix.is_some() {
            return Ok(fix);
        }
        explorer
            .return_to(&start, &[crate::playwright::held::Action::Key("Escape".to_owned())])
            .await?;
    }
}

/// The words of the option that the failing call picks.
fn option_label(scene: &Scene, call: &Call) -> Option<String> {
    let picked = call.picked.as_ref()?;
    let mut options = scene.old_target().into_iter().flat_map(Element::descendants);
    Some(
        options
            .find(|it| it.attribute("value") == Some(picked))
            .map_or(picked.clone(), Element::text),
    )
}

/// The list of `control` is open.
fn pick_from_list(scene: &Scene, control: &Control, is_own: bool) -> Option<StepFix> {
    let call = scene.case.failure.failed_call()?;
    let label = option_label(scene, call)?;
    let is_it = |it: &Element| {
        matches!(it.role(), "option" | "menuitemradio")
            && (words::of_text(&it.text()) == words::of_text(&label)
                || it.attribute("data-value") == call.picked.as_deref())
    };
    let element = usable_controls(&scene.page).find(is_it)?;
    let option = scene.control(element)?;
    let statement = Statement::of(scene.case, call)?;
    let old = statement.call(&["selectOption"])?;
    let mut picks = statement.locator(&option.locator)?;
    // A variable that holds the words stays in their place.
    let variable =
        regex!(r"^(?:\{\s*label(?::\s*([\w.]+))?\s*\}|([\w.]+))$").captures(&old.arguments);
    if let Some(found) = variable.filter(|_| call.picked.as_ref() == Some(&element.name())) {
        let name = found.get(1).or(found.get(2)).map_or("label", |it| it.as_str());
        picks =
            picks.replace(&statement.string(&element.name()), name).replace("name: name", "name");
    }
    let opens = if is_own { old.locator } else { statement.locator(&control.locator)? };
    let edits = [
        statement.insert_before(&[format!("await {opens}.click()")]),
        statement.edit(old.span, format!("{picks}.click()")),
    ];
    StepFix::of(&edits, FlowChange::OtherControl(control.summary.clone()), &[&option.locator])
}

fn toggle(scene: &Scene, control: &Control, is_own: bool, keeps_method: bool) -> Option<StepFix> {
    let statement = Statement::of(scene.case, scene.case.failure.failed_call()?)?;
    let old = statement.call(TOGGLES)?;
    let locator = if is_own { old.locator } else { statement.locator(&control.locator)? };
    let written = &statement.script.text[old.span.clone()];
    let method = TOGGLES.iter().find(|it| written.contains(&format!(".{it}(")))?;
    let new = if keeps_method {
        format!("{locator}.{method}({})", old.arguments)
    } else {
        format!("{locator}.click()")
    };
    StepFix::of(
        &[statement.edit(old.span, new)],
        FlowChange::OtherControl(control.summary.clone()),
        &[],
    )
}

/// The test opens a list and clicks an option, and what it has opened is now a native select.
pub fn back_to_select(scene: &Scene) -> Option<StepFix> {
    let case = scene.case;
    let call = case.failure.failed_call().filter(|it| it.method == "click")?;
    let opening = case.failure.last_action().filter(|it| it.method == "click")?;
    let opened = scene.page.find_one(&Locator::from_selector(opening.selector.as_ref()?).ok()?);
    let select = opened.filter(|it| it.tag() == "select")?;
    let own = scene.found().into_iter().find(|&it| select.contains(it));
    let label = own.or_else(|| scene.old_target())?.text();
    select.descendants().find(|it| it.tag() == "option" && it.text() == label)?;

    let (first, second) = (Statement::of(case, opening)?, Statement::of(case, call)?);
    let old = first.call(&["click"])?;
    let variable = regex!(r"\{\s*name(?::\s*([\w.]+))?\s*[,}]").captures(second.code());
    let value = variable
        .map_or(first.string(&label), |it| it.get(1).map_or("name", |it| it.as_str()).to_owned());
    let edits =
        [first.edit(old.span, format!("{}.selectOption({value})", old.locator)), second.remove()];
    StepFix::of(&edits, FlowChange::OtherControl(select.summary()), &[])
}

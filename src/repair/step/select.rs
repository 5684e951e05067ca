//! A native select that has become a list that opens or a row of choices.

use super::{
    Explorer, FlowChange, Lost, StepFix,
    code::with_expression,
    form_control::Field,
    scene::{Scene, title_of, usable_controls},
    source::{Statement, WrittenCall},
};
use crate::{
    evidence::Call,
    matcher::{Kind, words},
    page::{Element, Locator},
    playwright::held::Action,
    repair::{app_diff::strings::Strings, locator::Edit},
    text::regex,
};

pub fn opens_list(element: Element) -> bool {
    element.tag() != "select"
        && (element.role() == "combobox" || element.attribute("aria-haspopup") == Some("listbox"))
}

/// The failing call, if it picks an option of a select that is gone.
pub fn failed_pick<'a>(scene: &Scene<'a>) -> Option<&'a Call> {
    let is_usable = |it: &Element| it.tag() == "select" && !it.is_hidden_from_aria();
    let call = scene.case.failure.failed_call().filter(|it| it.method == "selectOption");
    call.filter(|_| !scene.found().iter().any(is_usable))
}

/// The words of the option that the failing call picks.
fn option_label(scene: &Scene) -> Option<String> {
    let picked = failed_pick(scene)?.picked.as_ref()?;
    let mut options = scene.old_target().into_iter().flat_map(Element::descendants);
    let option = options.find(|it| it.attribute("value") == Some(picked));
    Some(option.map_or(picked.clone(), Element::text))
}

/// The one of `choices` that stands for that option. It may have a description below its words.
fn option_among<'s>(scene: &Scene, choices: &[Element<'s>]) -> Option<Element<'s>> {
    let (label, picked) = (words::of_text(&option_label(scene)?), &failed_pick(scene)?.picked);
    let only = |is_it: &dyn Fn(Element) -> bool| {
        let mut all = choices.iter().copied().filter(|&it| is_it(it));
        all.next().filter(|_| all.next().is_none())
    };
    only(&|it| words::of_text(&it.name()) == label)
        .or_else(|| only(&|it| it.attribute("data-value") == picked.as_deref()))
        .or_else(|| only(&|it| title_of(it).is_some_and(|it| words::of_text(&it) == label)))
}

/// How the test finds an option.
struct Choice<'a> {
    code: String,
    locator: Locator,
    /// The edits with which a helper's caller passes the option's words in place of its value.
    in_caller: Vec<Edit<'a>>,
}

/// A variable that says which option is meant stays in its place.
fn choice<'a>(
    scene: &Scene<'a>,
    statement: &Statement,
    old: &WrittenCall,
    option: Element,
) -> Option<Choice<'a>> {
    let (call, locator) = (failed_pick(scene)?, scene.control(option)?.locator);
    let (code, picked) = (statement.locator(&locator)?, call.picked.as_deref()?);
    let variable = regex!(r"^(?:\{\s*(label|value)(?::\s*([\w.]+))?\s*\}|([\w.]+))$");
    let Some(found) = variable.captures(&old.arguments) else {
        return Some(Choice { code, locator, in_caller: Vec::new() });
    };
    let (name, words) =
        ([2, 3, 1].into_iter().find_map(|it| found.get(it))?.as_str(), option.name());
    if picked != words && option.attribute("data-value") == Some(picked) {
        let selector = |value| format!(r#"[role="{}"][data-value="{value}"]"#, option.role());
        return Some(Choice {
            code: format!("{}.locator(`{}`)", statement.page()?, selector(format!("${{{name}}}"))),
            locator: Locator::from_selector(&selector(picked.to_owned())).ok()?,
            in_caller: Vec::new(),
        });
    }
    let strings = Strings::new(&scene.case.failure, &scene.case.sources);
    let in_caller =
        strings.replace(&call.stack, |it| (it == picked && it != words).then(|| words.clone()));
    let code = with_expression(&code, &statement.string(&words), name);
    (picked == words || !in_caller.is_empty()).then_some(Choice { code, locator, in_caller })
}

/// Radio buttons and the like show all their options at once.
pub fn among_choices(scene: &Scene) -> Option<StepFix> {
    let call = failed_pick(scene)?;
    let mut choices = scene.controls_beyond(scene.old_page.as_ref()?);
    choices.retain(|it| it.role() == "radio" || it.has("aria-pressed"));
    let option = option_among(scene, &choices)?;
    let statement = Statement::of(scene.case, call)?;
    let old = statement.call(&["selectOption"])?;
    let Choice { code, in_caller, .. } = choice(scene, &statement, &old, option)?;
    let mut edits = vec![statement.edit(old.span, format!("{code}.click()"))];
    edits.extend(in_caller);
    StepFix::of(&edits, FlowChange::OtherControl(option.summary()), &[])
}

/// Opens the list of `field` with a click, or else by typing the option's words into it.
pub async fn pick(explorer: &mut Explorer<'_>, field: Field) -> Result<Option<StepFix>, Lost> {
    let place = field.control.place;
    let takes_text = move |it: &Scene| it.at(place).is_some_and(|it| Kind::of(it) == Kind::Field);
    let label = explorer.think(move |it| option_label(it).filter(|_| takes_text(it))).await?;
    explorer.click(&field.control).await?;
    let own = field.clone();
    let fix = explorer.think(move |it| from_open_list(it, &own, None)).await?;
    let (None, Some(label)) = (&fix, label) else { return Ok(fix) };
    let (locator, value) = (field.control.locator.clone(), Some(label.clone()));
    explorer.act(&Action::On { locator, method: "fill".to_owned(), value }).await?;
    explorer.think(move |it| from_open_list(it, &field, Some(&label))).await
}

/// `typed` is what has opened the list, if a click has not.
fn from_open_list(scene: &Scene, field: &Field, typed: Option<&str>) -> Option<StepFix> {
    let is_option = |it: &Element| matches!(it.role(), "option" | "menuitemradio");
    let options: Vec<_> = usable_controls(&scene.page).filter(is_option).collect();
    let option = option_among(scene, &options)?;
    let statement = Statement::of(scene.case, failed_pick(scene)?)?;
    let old = statement.call(&["selectOption"])?;
    let Choice { code: picks, locator, in_caller } = choice(scene, &statement, &old, option)?;
    let opens = match typed {
        None => "click()".to_owned(),
        Some(text) if picks.contains(&statement.string(text)) => {
            format!("fill({})", statement.string(text))
        }
        Some(_) => format!("fill({})", old.arguments),
    };
    let mut edits = vec![
        statement.insert_before(&[format!("await {}.{opens}", field.code(&statement, &old)?)]),
        statement.edit(old.span, format!("{picks}.click()")),
    ];
    edits.extend(in_caller);
    StepFix::of(&edits, FlowChange::OtherControl(field.control.summary.clone()), &[&locator])
}

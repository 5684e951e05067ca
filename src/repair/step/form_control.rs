//! Finds the component that has taken the place of a native select, checkbox or date field, and the
//! checkbox that has taken the place of a component.

use super::{
    Explorer, FlowChange, Lost, StepFix, calendar, date,
    scene::{Control, Scene, is_button},
    select,
    source::{Statement, WrittenCall},
};
use crate::{
    matcher::{Kind, PageMatcher, words},
    page::Element,
    playwright::held::Action,
};

const TOGGLES: &[&str] = &["check", "uncheck", "setChecked", "click"];

/// A control that may stand for the old field.
#[derive(Clone)]
pub struct Field {
    pub control: Control,
    /// Whether the test's own locator finds it.
    is_own: bool,
    way: Way,
}

/// How a field takes its value.
#[derive(Clone, Copy)]
enum Way {
    List,
    Toggle,
    Segments,
    Calendar,
}

impl Field {
    /// The code that finds it, beside the call `old`.
    pub fn code(&self, statement: &Statement, old: &WrittenCall) -> Option<String> {
        if self.is_own {
            Some(old.locator.clone())
        } else {
            statement.locator(&self.control.locator)
        }
    }
}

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
        let mut new = scene.controls_beyond(old.page()).into_iter().filter(|&it| fits(it));
        all.extend(new.next().filter(|_| new.next().is_none()));
    }
    let mut unique = Vec::new();
    all.into_iter().for_each(|it| unique.extend((!unique.contains(&it)).then_some(it)));
    unique
}

fn stands_for_checkbox(element: Element) -> bool {
    Kind::of(element) == Kind::Toggle || element.has("aria-pressed")
}

fn candidates<'s>(scene: &'s Scene) -> Vec<(Element<'s>, Way)> {
    let Some(call) = scene.case.failure.failed_call() else { return Vec::new() };
    let all = |way, fits: &dyn Fn(Element) -> bool| {
        successors(scene, fits).into_iter().map(move |it| (it, way))
    };
    let found = scene.found();
    match call.method.as_str() {
        _ if found.iter().any(|it| it.is_disabled()) => Vec::new(),
        _ if select::failed_pick(scene).is_some() => all(Way::List, &select::opens_list).collect(),
        "check" | "uncheck" => {
            // A styled checkbox hides its input, which its label still operates.
            let labels = found.iter().filter(|it| it.tag() == "input").flat_map(|it| it.labels());
            let others = all(Way::Toggle, &|it| stands_for_checkbox(it) && it.tag() != "input");
            labels.filter(|it| !it.is_hidden()).map(|it| (it, Way::Toggle)).chain(others).collect()
        }
        "click"
            if found.is_empty() && scene.old_target().is_some_and(|it| it.has("aria-pressed")) =>
        {
            all(Way::Toggle, &|it| it.input_type() == "checkbox").collect()
        }
        _ if calendar::sought(scene).is_some() => {
            let opens = |it: Element| is_button(&it) || (it.tag() == "input" && it.has("readonly"));
            all(Way::Segments, &date::has_segments).chain(all(Way::Calendar, &opens)).collect()
        }
        _ => Vec::new(),
    }
}

pub fn has_lead(scene: &Scene) -> bool {
    !candidates(scene).is_empty()
}

fn fields(scene: &Scene) -> Vec<Field> {
    let field = |(element, way): (Element, Way)| {
        let own = scene.case.locator().filter(|_| scene.found() == [element]);
        let control = match own {
            Some(own) => scene.control_by(own.clone(), element),
            None => scene.control(element)?,
        };
        Some(Field { control, is_own: own.is_some(), way })
    };
    candidates(scene).into_iter().filter_map(field).collect()
}

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let start = explorer.page.clone();
    loop {
        let fields = explorer.think(fields).await?;
        let Some(field) = explorer.next_of(fields, |it| format!("operate {}", it.control.locator))
        else {
            return Ok(None);
        };
        // A field that something covers cannot be operated in any way.
        if !explorer.confirms(&field.control).await? || explorer.is_covered(&field.control).await? {
            continue;
        }
        let fix = match field.way {
            Way::List => select::pick(explorer, field).await?,
            Way::Calendar => calendar::pick(explorer, field).await?,
            Way::Segments => explorer.think(move |it| date::type_into_segments(it, &field)).await?,
            Way::Toggle => {
                let keeps_method =
                    !field.is_own && explorer.gets_through(Some(&field.control.locator)).await?;
                let works = keeps_method || explorer.click(&field.control).await?.is_some();
                explorer.think(move |it| toggle(it, &field, keeps_method).filter(|_| works)).await?
            }
        };
        if fix.is_some() {
            return Ok(fix);
        }
        explorer.return_to(&start, &[Action::Key("Escape".to_owned())]).await?;
    }
}

fn toggle(scene: &Scene, field: &Field, keeps_method: bool) -> Option<StepFix> {
    let statement = Statement::of(scene.case, scene.case.failure.failed_call()?)?;
    let old = statement.call(TOGGLES)?;
    let locator = field.code(&statement, &old)?;
    let written = &statement.script.text[old.span.clone()];
    let method = TOGGLES.iter().find(|it| written.contains(&format!(".{it}(")))?;
    let new = if keeps_method {
        format!("{locator}.{method}({})", old.arguments)
    } else {
        format!("{locator}.click()")
    };
    let change = FlowChange::OtherControl(field.control.summary.clone());
    StepFix::of(&[statement.edit(old.span, new)], change, &[])
}

//! Writes new steps in place of an old one. Only the locator's own characters change, and what a
//! template or a variable puts in stays theirs to put in.

use super::site::{Site, argument_on_the_way, origin_of_hole};
use crate::{
    evidence::Frame,
    page::{Css, Step, TextMatch},
    script::{Literal, Script, Sources, Span, Value, WILD, is_locator_method, link_steps},
    text::{js_string, regex},
};

#[derive(Clone)]
pub struct Edit<'a> {
    pub script: &'a Script,
    pub span: Span,
    pub text: String,
}

/// Each changed file with its new text. `None` when two edits overlap.
pub fn results(edits: &[Edit]) -> Option<Vec<(String, String)>> {
    let mut edits = edits.to_vec();
    edits.sort_by_key(|it| (&it.script.path, std::cmp::Reverse((it.span.start, it.span.end))));
    edits.dedup_by(|a, b| a.script.path == b.script.path && a.span == b.span && a.text == b.text);
    let file = |edits: &[Edit]| {
        let mut text = edits[0].script.text.clone();
        edits.iter().for_each(|it| text.replace_range(it.span.clone(), &it.text));
        Some((edits[0].script.path.clone(), text))
    };
    let is_apart = edits
        .windows(2)
        .all(|it| it[0].script.path != it[1].script.path || it[1].span.end <= it[0].span.start);
    edits
        .chunk_by(|a, b| a.script.path == b.script.path)
        .map(|it| is_apart.then(|| file(it))?)
        .collect()
}

fn quote_of(script: &Script, literal: &Literal) -> char {
    script.text[literal.span.clone()]
        .chars()
        .next()
        .filter(|it| "'\"`".contains(*it))
        .unwrap_or_else(|| usual_quote(script))
}

fn usual_quote(script: &Script) -> char {
    if script.text.matches('"').count() > script.text.matches('\'').count() { '"' } else { '\'' }
}

/// `code` with each string that has wild places as a template of `holes`, or as the hole itself.
fn with_holes(code: &str, holes: &[String]) -> String {
    let mut holes = holes.iter();
    let strings = regex!(r#"'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`"#);
    let fill = |found: &regex::Captures| match &found[0][1..found[0].len() - 1] {
        inside if !inside.contains(WILD) => found[0].to_owned(),
        inside if inside.chars().eq([WILD]) && !found[0].starts_with('`') => {
            holes.next().cloned().unwrap_or_default()
        }
        inside => {
            let inside = if found[0].starts_with('`') {
                inside.to_owned()
            } else {
                inside.replace(&format!("\\{}", &found[0][..1]), &found[0][..1]).replace('`', "\\`")
            };
            let mut parts = inside.split(WILD);
            let first = parts.next().unwrap_or("").to_owned();
            format!(
                "`{}`",
                parts.fold(first, |text, part| format!(
                    "{text}${{{}}}{part}",
                    holes.next().map_or("", String::as_str)
                ))
            )
        }
    };
    strings.replace_all(code, fill).into_owned()
}

/// `steps` with a wild place for each of the values that the source fills in. `None` when one of
/// those is not in them, since other callers may fill in other values.
fn abstracted(steps: &[Step], values: &[String]) -> Option<Vec<Step>> {
    let (mut steps, mut values) = (steps.to_vec(), values.iter().peekable());
    for text in steps.iter_mut().flat_map(Step::texts_mut) {
        let mut from = 0;
        while let Some(value) = values.peek() {
            let is_apart = |at: usize| {
                let (before, after) =
                    (text[..at].chars().next_back(), text[at + value.len()..].chars().next());
                let joins = |a: Option<char>, b: Option<char>| {
                    a.zip(b).is_some_and(|(a, b)| {
                        (a.is_numeric() && b.is_numeric()) || (a.is_lowercase() && b.is_lowercase())
                    })
                };
                !joins(before, value.chars().next()) && !joins(value.chars().next_back(), after)
            };
            let Some(at) = text[from..]
                .match_indices(value.as_str())
                .map(|it| from + it.0)
                .find(|&it| is_apart(it))
            else {
                break;
            };
            text.replace_range(at..at + value.len(), WILD.encode_utf8(&mut [0; 4]));
            from = at + WILD.len_utf8();
            values.next();
        }
    }
    values.peek().is_none().then_some(steps)
}

/// The one text in which two steps of a kind differ, if that is all.
fn only_difference(old: &Step, new: &Step) -> Option<(String, String)> {
    let (mut old, mut same) = (old.clone(), new.clone());
    let pairs = old.texts_mut().into_iter().zip(same.texts_mut()).filter(|(a, b)| a != b);
    let differing: Vec<_> =
        pairs.map(|(was, is)| (was.clone(), std::mem::replace(is, was.clone()))).collect();
    let [only] = &differing[..] else { return None };
    (old == same).then(|| only.clone())
}

pub fn apply<'a>(
    sources: &'a Sources,
    site: &Site<'a>,
    old: &Step,
    new: &[Step],
    stack: &[Frame],
) -> Result<Vec<Edit<'a>>, String> {
    let line = site.caller.line_of(site.link.span.start);
    let edits = match abstracted(new, &site.filled) {
        Some(_) if let Some(edit) = in_the_table(sources, site, old, new, stack) => {
            Some(vec![edit])
        }
        Some(new) => in_place(
            sources,
            site,
            &abstracted(std::slice::from_ref(old), &site.filled)
                .map_or(old.clone(), |it| it[0].clone()),
            &new,
        ),
        None => at_the_caller(sources, site, old, new, stack),
    };
    edits.ok_or_else(|| {
        let place = format!("{}:{line}", site.caller.path);
        if site.filled.is_empty() || sources.problems.is_empty() {
            return format!("the repair needs more than a change to the locator at {place}");
        }
        let problems = sources.problems.join(" ");
        format!(
            "the text of the locator at {place} was not found. {}",
            problems.trim_end_matches('.')
        )
    })
}

/// Makes the call at `site` search the whole page, and not the `dropped` steps before it.
pub fn from_the_page<'a>(site: &Site<'a>, dropped: usize) -> Result<Edit<'a>, String> {
    let (script, links) = (site.caller, site.links());
    let refusal =
        || format!("the locator at {} cannot be taken out of its container", site.place());
    let containers =
        links[..links.len() - 1].iter().map(|it| link_steps(it).map_or(1, |it| it.len()));
    if containers.sum::<usize>() == dropped {
        return Ok(Edit {
            script,
            span: links[0].span.start..site.link.span.start,
            text: String::new(),
        });
    }
    // The container has a name of its own, which other calls may use.
    let receiver = site
        .receiver()
        .filter(|_| site.within.as_ref().is_none_or(|it| it.start == 0))
        .ok_or_else(refusal)?;
    let is_member = script.text[receiver.clone()].starts_with("this.");
    let page = if is_member { "this.page" } else { "page" };
    if !script.mentions.iter().any(|it| &script.text[it.span.clone()] == page) {
        return Err(refusal());
    }
    Ok(Edit { script, span: receiver.start..site.link.span.start, text: format!("{page}.") })
}

/// Where the whole text is one of several that the call is run with. The others have not changed
/// with it, even when the new text has the old one in it.
fn in_the_table<'a>(
    sources: &'a Sources,
    site: &Site<'a>,
    old: &Step,
    new: &[Step],
    stack: &[Frame],
) -> Option<Edit<'a>> {
    let ([new], [filled]) = (new, &site.filled[..]) else { return None };
    let (was, is) = only_difference(old, new)?;
    if was != *filled || argument_on_the_way(sources, filled, stack).is_some() {
        return None;
    }
    let (script, literal) = origin_of_hole(sources, site, stack)?;
    let text = js_string(&is, quote_of(script, literal));
    Some(Edit { script, span: literal.span.clone(), text })
}

/// Where a helper or a loop is handed the very value that has changed, as in `cart.press('Pay')`.
fn at_the_caller<'a>(
    sources: &'a Sources,
    site: &Site<'a>,
    old: &Step,
    new: &[Step],
    stack: &[Frame],
) -> Option<Vec<Edit<'a>>> {
    let ([new], [filled]) = (new, &site.filled[..]) else { return None };
    let (was, is) = only_difference(old, new)?;
    let (before, after) = was.split_once(filled.as_str())?;
    let value = is.strip_prefix(before)?.strip_suffix(after)?;
    let (script, literal) = argument_on_the_way(sources, filled, stack)
        .or_else(|| origin_of_hole(sources, site, stack))?;
    Some(vec![Edit {
        script,
        span: literal.span.clone(),
        text: js_string(value, quote_of(script, literal)),
    }])
}

fn in_place<'a>(
    sources: &'a Sources,
    site: &Site<'a>,
    old: &Step,
    new: &[Step],
) -> Option<Vec<Edit<'a>>> {
    let link = site.link;
    let quote = Some(quote_of(site.holder, site.literal))
        .filter(|it| *it != '`' || site.literal.holes.is_empty())
        .unwrap_or_else(|| usual_quote(site.caller));
    let string = |script: &'a Script, literal: &Literal, value: &str| {
        let quote = if literal.holes.is_empty() { quote_of(script, literal) } else { '`' };
        let is_kept =
            !literal.span.is_empty() && value.matches(WILD).count() == literal.holes.len();
        is_kept.then(|| Edit {
            script,
            span: literal.span.clone(),
            text: with_holes(&js_string(value, quote), &literal.holes),
        })
    };
    let code = |span: Span, text: String| Edit {
        script: site.caller,
        span,
        text: with_holes(&text, &site.holes),
    };
    let value = &site.literal.value;
    let part = |text: &str| {
        let within = site.within.as_ref()?;
        string(
            site.holder,
            site.literal,
            &format!("{}{text}{}", &value[..within.start], &value[within.end..]),
        )
    };
    let calls = |steps: &[Step]| {
        let call = |it: &Step| {
            if let Step::Css(css) = it {
                Step::Css(requoted(css, quote)).as_call(quote)
            } else {
                it.as_call(quote)
            }
        };
        steps.iter().map(call).collect::<Vec<_>>().join(".")
    };
    let is_whole_call = is_locator_method(&link.method)
        && link.method != "frameLocator"
        && site.within.as_ref().is_none_or(|within| within.len() == value.trim().len());
    // A call is replaced whole only when that loses no option or comment.
    let source = &site.caller.text[link.span.clone()];
    let is_bare = site.is_inline()
        && (link.arguments.len() == 1 || link.method.starts_with("getBy"))
        && !regex!(r"(^|[\s(,])(//|/\*)").is_match(source)
        && ["has", "hasNot", "hasText", "hasNotText"]
            .iter()
            .all(|it| link.method == "filter" || link.option(it).is_none());
    let is_bare = is_bare
        || (site.is_inline()
            && link.arguments.len() == 1
            && source
                == format!("{}({})", link.method, &site.holder.text[site.literal.span.clone()]));

    if let [scope @ .., last] = new
        && !scope.is_empty()
        && last == old
    {
        let old_text = site.within.clone().map(|within| &value[within]);
        return Some(vec![match (scope, old_text) {
            // A constant may serve other places, which mean other containers.
            ([Step::Css(container)], Some(text)) if site.is_inline() => {
                let is_plain_css = matches!(old, Step::Css(css) if css == text && Css::parse(css).is_ok_and(|it| it.compounds().is_some()));
                part(&format!(
                    "{}{}{text}",
                    requoted(container, quote),
                    if is_plain_css { " " } else { " >> " }
                ))?
            }
            _ if is_whole_call => Edit {
                script: site.caller,
                span: link.span.start..link.span.start,
                text: calls(scope) + ".",
            },
            (_, Some(text)) if site.is_inline() => {
                let scope =
                    scope.iter().map(|it| it.as_selector(quote)).collect::<Option<Vec<_>>>()?;
                part(&format!("{} >> {text}", scope.join(" >> ")))?
            }
            _ => return None,
        }]);
    }
    let whole = || (is_whole_call && is_bare).then(|| vec![code(link.span.clone(), calls(new))]);
    let as_selector = || new.iter().map(|it| it.as_selector(quote)).collect::<Option<Vec<_>>>();
    let step = match new {
        [step] => step,
        [first, filters @ ..] if first == old && is_whole_call => {
            let end = link.span.end;
            return Some(vec![Edit {
                script: site.caller,
                span: end..end,
                text: format!(".{}", calls(filters)),
            }]);
        }
        _ => return whole().or_else(|| Some(vec![part(&as_selector()?.join(" >> "))?])),
    };
    let edit = match (old, step, &site.within) {
        (Step::Css(was), Step::Css(css), _) => {
            part(&if was.contains(['"', '\'']) { css.clone() } else { requoted(css, quote) })?
        }
        (
            Step::Role { role: was, name, states },
            Step::Role { role, name: same, states: kept },
            Some(within),
        ) if name == same && states == kept => {
            part(&value[within.clone()].replacen(&format!("={was}"), &format!("={role}"), 1))?
        }
        (
            Step::Role { role: was, name: old_name, states },
            Step::Role { role, name, states: kept },
            None,
        ) if states == kept => {
            let mut edits = Vec::new();
            if was != role {
                edits.push(string(site.holder, site.literal, role).filter(|_| site.is_inline())?);
            }
            if old_name != name {
                let renamed =
                    Step::Role { role: was.clone(), name: name.clone(), states: states.clone() };
                let option = link.option("name").filter(|it| !matches!(it, Value::Pattern { .. }));
                let Some(((_, is), (script, literal))) = only_difference(old, &renamed)
                    .zip(option.and_then(|it| super::site::only_string(sources, site.caller, it)))
                else {
                    return whole();
                };
                edits.push(string(script, literal, &is)?);
            }
            return Some(edits);
        }
        (_, _, None)
            if let Some((_, is)) = only_difference(old, step).filter(|(was, _)| was == value) =>
        {
            string(site.holder, site.literal, &is)?
        }
        (Step::Text(_), Step::Text(TextMatch::Contains(is)), Some(within))
            if value[within.clone()].starts_with("text=") && !is.contains(">>") =>
        {
            part(&format!("text={is}"))?
        }
        _ if let Some(edits) = whole() => return Some(edits),
        _ => part(&step.as_selector(quote)?)?,
    };
    Some(vec![edit])
}

/// CSS of our own making, with the quotes that need no escapes inside `around`.
fn requoted(css: &str, around: char) -> String {
    if around == '"' && !css.contains(['\'', '\\']) {
        css.replace('"', "'")
    } else {
        css.to_owned()
    }
}

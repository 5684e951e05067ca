//! Reads the code around a statement from the syntax tree.

use crate::{
    script::{Kind, Link, Script, Span, Tree},
    text::regex,
};

/// Whether a step can stand beside the statement at `span`. That is so in a block of an async function,
/// and not under an `if` with no braces or in the body of a short arrow function.
pub fn has_room_beside(script: &Script, span: &Span) -> bool {
    fn look(tree: &Tree, span: &Span, may_await: bool) -> Option<bool> {
        let may_await =
            if let Kind::Function { is_async } = tree.kind { is_async } else { may_await };
        tree.children.iter().find_map(|child| match span.contains(&child.offset) {
            true => Some(may_await && matches!(tree.kind, Kind::Block | Kind::Case)),
            false => look(child, span, may_await),
        })
    }
    Tree::parse(&script.path, &script.text).is_ok_and(|it| look(&it, span, true) == Some(true))
}

/// The innermost call of `link`'s method that starts between `from` and the link.
pub fn call_node<'t>(tree: &'t Tree, link: &Link, from: usize) -> Option<&'t Tree> {
    let inner = tree.children.iter().filter_map(|it| call_node(it, link, from));
    let is_it = tree.as_call().is_some_and(|it| it.1 == link.method)
        && (from..link.span.start).contains(&tree.offset);
    inner.chain(is_it.then_some(tree)).max_by_key(|it| it.offset)
}

/// Whether an expression is called as pages are. A page object may be called so too.
pub fn is_page(code: &str) -> bool {
    regex!(r"^(\w+\.)?[#_]?(page|popup|\w+Page|page\d)$").is_match(code)
}

/// Puts `expression` in the place of the string `literal`.
pub fn with_expression(code: &str, literal: &str, expression: &str) -> String {
    let code = match expression {
        "name" => code.replace(&format!("name: {literal}"), expression),
        _ => code.to_owned(),
    };
    code.replace(literal, expression)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_needs_a_block_in_which_it_can_be_awaited() {
        for (text, has_room) in [
            ("await a.click();", true),
            ("test('a', async () => { const b = await a.click() })", true),
            ("async function f() { if (b) { return a.click(); } }", true),
            ("function f() { return a.click(); }", false),
            ("if (b) await a.click(); else await b.click();", false),
            ("for (const a of b) await a.click();", false),
            ("const f = async () => await a.click();", false),
        ] {
            let script = Script::parse("a.js", text.to_owned()).unwrap();
            let span = script.statement_at(text.find("a.click").unwrap()).unwrap();
            assert_eq!(has_room_beside(&script, span), has_room, "{text}");
        }
    }

    #[test]
    fn only_a_variable_called_name_is_shortened() {
        let with = |expression| with_expression("({ name: 'Large' })", "'Large'", expression);
        assert_eq!([with("name"), with("names.large")], ["({ name })", "({ name: names.large })"]);
    }
}

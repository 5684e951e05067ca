//! Every string, template and regular expression of a script, wherever it stands.

use oxc_ast::ast::Expression;
use oxc_ast_visit::{Visit, walk};

use super::{
    Literal, Script, WILD,
    parse::{literal, span, with_program},
};
use crate::text::js_string;

#[derive(Debug, Clone)]
pub struct Written {
    /// For a regular expression, the value is its source.
    pub literal: Literal,
    /// Those of a regular expression. It is `None` for a string or a template.
    pub flags: Option<String>,
}

struct Collector<'t>(&'t str, Vec<Written>);

impl<'a> Visit<'a> for Collector<'_> {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        match expression {
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => {
                let found = literal(expression, self.0);
                self.1.extend(found.map(|literal| Written { literal, flags: None }));
            }
            Expression::RegExpLiteral(it) => {
                let value = it.regex.pattern.text.to_string();
                let literal = Literal { value, span: span(&**it), holes: Vec::new() };
                self.1.push(Written { literal, flags: Some(it.regex.flags.to_string()) });
            }
            _ => {}
        }
        walk::walk_expression(self, expression);
    }
}

impl Script {
    pub fn strings(&self) -> Vec<Written> {
        let collected = with_program(&self.path, &self.text, |program| {
            let mut collector = Collector(&self.text, Vec::new());
            collector.visit_program(program);
            collector.1
        });
        collected.unwrap_or_default()
    }

    /// The code that says `value` in the manner of `written`. It is `None` when `value` has not the
    /// same number of run-time parts.
    pub fn code_for(&self, written: &Written, value: &str) -> Option<String> {
        let Literal { span, holes, .. } = &written.literal;
        if let Some(flags) = &written.flags {
            return Some(format!("/{value}/{flags}"));
        }
        let quote = self.text[span.clone()].chars().next()?;
        let mut code = js_string(value, quote);
        if quote == '`' && self.text[span.clone()].contains('\n') {
            code = code.replace("\\n", if self.text.contains("\r\n") { "\r\n" } else { "\n" });
        }
        let fill = |code: String, hole: &String| code.replacen(WILD, &format!("${{{hole}}}"), 1);
        (code.matches(WILD).count() == holes.len()).then(|| holes.iter().fold(code, fill))
    }
}

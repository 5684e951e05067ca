//! From source text to a `Script`.

use oxc_allocator::Allocator;
use oxc_ast::{
    AstKind,
    ast::{
        Argument, AssignmentTarget, BinaryOperator, CallExpression, Expression, ObjectPropertyKind,
        Program, PropertyKey, Statement, UnaryOperator,
    },
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use super::{Call, Definition, Link, Literal, Name, Script, Span, Value, WILD, is_locator_method};
use crate::{text::regex, threads};

/// The parser recurses, by at most one level for each token, and a stack overflow would end Node.
/// So it gets a stack sized for the worst that this many tokens can do. Untouched stack is free.
const STACK_PER_TOKEN: usize = 12 << 10;
const MAX_TOKENS: usize = 120_000;

/// Arguments and chains deeper than this are no locator that anyone wrote.
const DEEPEST_VALUE: usize = 4;
const LONGEST_CHAIN: usize = 32;

impl Script {
    /// The error reads as a clause.
    pub fn parse(path: &str, text: String) -> Result<Self, String> {
        let script = with_program(path, &text, |program| {
            let mut reader = Reader { text: &text, script: Script::default(), blocks: Vec::new() };
            reader.visit_program(program);
            reader.script
        })?;
        Ok(Self { path: path.to_owned(), text, ..script })
    }
}

/// Parses `text`, and has `read` visit it on the same stack. The error reads as a clause.
pub(super) fn with_program<T: Send>(
    path: &str,
    text: &str,
    read: impl for<'a> FnOnce(&'a Program<'a>) -> T + Send,
) -> Result<T, String> {
    let tokens = regex!(r"[A-Za-z]+|[0-9]+|[!-~]").find_iter(text).count();
    if tokens > MAX_TOKENS {
        return Err(format!("it has more than {MAX_TOKENS} tokens"));
    }
    let parse = || {
        let allocator = Allocator::default();
        let source_type = SourceType::from_path(path.to_lowercase())
            .unwrap_or_else(|_| SourceType::unambiguous());
        let source_type = source_type.with_jsx(source_type.is_jsx() || source_type.is_javascript());
        let options =
            ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, text, source_type).with_options(options).parse();
        let problem =
            parsed.diagnostics.errors().next().map(|it| format!("it has a syntax error ({it})"));
        problem.map_or_else(|| Ok(read(&parsed.program)), Err)
    };
    threads::with_stack((4 << 20) + tokens * STACK_PER_TOKEN, parse)
        .map_err(|error| error.message)?
}

struct Reader<'t> {
    text: &'t str,
    script: Script,
    blocks: Vec<Span>,
}

impl Reader<'_> {
    fn define(&mut self, name: &str, is_property: bool, whole: Span, value: Option<&Expression>) {
        self.script.definitions.push(Definition {
            name: name.to_owned(),
            is_property,
            span: whole,
            block: self.blocks.last().filter(|_| !is_property).cloned(),
            literal: value.and_then(|it| literal(it, self.text)),
            fallback: match value.map(Expression::get_inner_expression) {
                Some(Expression::LogicalExpression(it)) => literal(&it.right, self.text),
                _ => None,
            },
            parameters: Vec::new(),
        });
    }

    fn define_property(&mut self, key: &PropertyKey, whole: Span, value: Option<&Expression>) {
        if let Some(name) = key.name() {
            self.define(&name, true, whole, value);
        }
    }

    fn import(&mut self, source: &str) {
        self.script.imports.push(source.to_owned());
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.script.statements.push(span(statement));
        walk::walk_statement(self, statement);
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        let whole = span(&node);
        match node {
            AstKind::FunctionBody(_) | AstKind::BlockStatement(_) => self.blocks.push(whole),
            AstKind::ArrowFunctionExpression(it) => self.script.statements.push(span(&it.body)),
            AstKind::ImportDeclaration(it) => self.import(&it.source.value),
            AstKind::ExportAllDeclaration(it) => self.import(&it.source.value),
            AstKind::ExportFromDeclaration(it) => self.import(&it.source.value),
            AstKind::ImportExpression(it) => {
                self.script.imports.extend(literal(&it.source, self.text).map(|it| it.value));
            }
            AstKind::CallExpression(call) => {
                if let Some(source) = call.common_js_require() {
                    self.import(&source.value);
                }
                let links = chain(call, self.text, 0);
                if !links.is_empty() {
                    self.script.calls.push(Call(links));
                }
            }
            AstKind::VariableDeclarator(it) => {
                if let Some(name) = it.id.get_identifier_name() {
                    self.define(&name, false, whole, it.init.as_ref());
                }
            }
            AstKind::Function(it) => {
                if let Some(id) = &it.id {
                    self.define(&id.name, false, whole, None);
                }
            }
            AstKind::AssignmentExpression(it) => {
                if let AssignmentTarget::StaticMemberExpression(member) = &it.left {
                    self.define(&member.property.name, true, whole, Some(&it.right));
                }
            }
            AstKind::ObjectProperty(it) => self.define_property(&it.key, whole, Some(&it.value)),
            AstKind::PropertyDefinition(it) => {
                self.define_property(&it.key, whole, it.value.as_ref())
            }
            AstKind::TSEnumMember(it) => {
                self.define(&it.id.static_name(), true, whole, it.initializer.as_ref())
            }
            AstKind::MethodDefinition(it) => self.define_property(&it.key, whole, None),
            AstKind::FormalParameters(it) => {
                let owner = self.script.definitions.last_mut();
                if let Some(owner) =
                    owner.filter(|it| it.span.contains(&whole.start) && it.parameters.is_empty())
                {
                    let names = it.items.iter().map(|it| it.pattern.get_identifier_name());
                    owner.parameters =
                        names.map(|it| it.map(|it| it.to_string()).unwrap_or_default()).collect();
                }
            }
            AstKind::IdentifierReference(it) => {
                self.script.mentions.push(name(&it.name, false, it))
            }
            AstKind::StaticMemberExpression(it) => {
                self.script.mentions.push(name(&it.property.name, true, &it.property));
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        if matches!(node, AstKind::FunctionBody(_) | AstKind::BlockStatement(_)) {
            self.blocks.pop();
        }
    }
}

pub(super) fn span(node: &impl GetSpan) -> Span {
    node.span().start as usize..node.span().end as usize
}

fn name(text: &str, is_property: bool, node: &impl GetSpan) -> Name {
    Name { text: text.to_owned(), is_property, offset: span(node).start, span: span(node) }
}

pub(super) fn literal(expression: &Expression, text: &str) -> Option<Literal> {
    let expression = expression.get_inner_expression();
    let mut literal = Literal { value: String::new(), span: span(expression), holes: Vec::new() };
    let has_string = add_to(&mut literal, expression, text, 0);
    has_string.then_some(literal)
}

/// Returns whether `expression` has a string in it.
fn add_to(literal: &mut Literal, expression: &Expression, text: &str, depth: usize) -> bool {
    match expression.get_inner_expression() {
        Expression::StringLiteral(it) => literal.value += it.value.as_str(),
        Expression::TemplateLiteral(it) => {
            for (index, part) in it.quasis.iter().enumerate() {
                literal.value += part.value.cooked.unwrap_or(part.value.raw).as_str();
                if let Some(hole) = it.expressions.get(index) {
                    literal.value.push(WILD);
                    literal.holes.push(text[span(hole)].to_owned());
                }
            }
        }
        Expression::BinaryExpression(it)
            if it.operator == BinaryOperator::Addition && depth < LONGEST_CHAIN =>
        {
            return add_to(literal, &it.left, text, depth + 1)
                | add_to(literal, &it.right, text, depth + 1);
        }
        other => {
            literal.value.push(WILD);
            literal.holes.push(text[span(other)].to_owned());
            return false;
        }
    }
    true
}

fn chain(last: &CallExpression, text: &str, depth: usize) -> Vec<Link> {
    let mut links = Vec::new();
    let mut next = Some(last);
    while let Some(call) = next.take() {
        let (method, start) = match call.callee.get_inner_expression() {
            Expression::Identifier(it) => (it.name.to_string(), it.span.start),
            Expression::StaticMemberExpression(it) => {
                if let Expression::CallExpression(receiver) = it.object.get_inner_expression() {
                    next = Some(receiver);
                }
                (it.property.name.to_string(), it.property.span.start)
            }
            _ => break,
        };
        if links.len() == LONGEST_CHAIN || (!links.is_empty() && !is_locator_method(&method)) {
            break;
        }
        let argument =
            |it: &Argument| it.as_expression().map_or(Value::Unknown, |it| value(it, text, depth));
        let arguments = call.arguments.iter().map(argument).collect();
        links.push(Link { method, span: start as usize..call.span.end as usize, arguments });
    }
    links.reverse();
    links
}

fn value(expression: &Expression, text: &str, depth: usize) -> Value {
    if let Some(literal) = literal(expression, text) {
        return Value::Text(literal);
    }
    match expression.get_inner_expression() {
        _ if depth == DEEPEST_VALUE => Value::Unknown,
        Expression::RegExpLiteral(it) => Value::Pattern {
            source: it.regex.pattern.text.to_string(),
            flags: it.regex.flags.to_string(),
        },
        Expression::NumericLiteral(it) => Value::Number(it.value),
        Expression::UnaryExpression(it) if it.operator == UnaryOperator::UnaryNegation => {
            match value(&it.argument, text, depth + 1) {
                Value::Number(number) => Value::Number(-number),
                _ => Value::Unknown,
            }
        }
        Expression::BooleanLiteral(it) => Value::Flag(it.value),
        Expression::Identifier(it) => Value::Name(name(&it.name, false, &**it)),
        Expression::StaticMemberExpression(it) => {
            Value::Name(Name { span: span(&**it), ..name(&it.property.name, true, &it.property) })
        }
        // It has no name by which a definition could be found, so only its origins tell its value.
        Expression::ComputedMemberExpression(it) => Value::Name(name("", true, &**it)),
        Expression::CallExpression(it) => Value::Chain(chain(it, text, depth + 1)),
        Expression::ObjectExpression(it) => {
            let fields = it.properties.iter().map(|property| match property {
                ObjectPropertyKind::ObjectProperty(it) => {
                    Some((it.key.static_name()?.to_string(), value(&it.value, text, depth + 1)))
                }
                ObjectPropertyKind::SpreadProperty(_) => None,
            });
            fields.collect::<Option<_>>().map_or(Value::Unknown, Value::Object)
        }
        _ => Value::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_nesting_within_the_limit_overflows_the_stack() {
        for opener in
            ["(", "[", "!", "a?a:", "a=>", "{", "`${", "<a>", "a<", "if(a)", "a.", "a+", "f("]
        {
            let repeats = MAX_TOKENS / opener.len() - 1;
            let _ = Script::parse("deep.js", opener.repeat(repeats) + "a");
        }
        let refusal = Script::parse("deep.js", "(".repeat(MAX_TOKENS + 1)).unwrap_err();
        assert!(refusal.contains("more than 120000 tokens"));
    }

    #[test]
    fn finds_every_kind_of_import() {
        let text = "import a from './a'; export * from './b'; export { c } from './c';
                    const d = require('./d'); await import(`./e`);";
        let script = Script::parse("x.ts", text.into()).unwrap();
        assert_eq!(script.imports, ["./a", "./b", "./c", "./d", "./e"]);
    }
}

//! Reads how a file hands its strings on: through variables, tables, loops, parameters and exports.
//! `origins` follows that way back.

use std::{collections::HashMap, sync::Arc};

use oxc_ast::{
    AstKind,
    ast::{
        ArrayExpressionElement, AssignmentExpression, AssignmentTarget, BindingPattern,
        CallExpression, ComputedMemberExpression, Expression, ForStatementLeft, FormalParameters,
        ImportDeclaration, ImportDeclarationSpecifier, ObjectPropertyKind, PropertyKey,
    },
};
use oxc_ast_visit::Visit;

use super::{
    Literal, Script, Span,
    parse::{literal, span, with_program},
};

/// Tables and patterns that are nested deeper than this are not followed.
pub(super) const MAX_DEPTH: usize = 12;

/// An expression, as far as it may hold a string that is written out.
#[derive(Debug, Clone)]
pub(super) enum Data {
    Text(Literal),
    List(Arc<[Data]>),
    /// An object with one property. One with several is `Either` of them.
    Field(String, Arc<Data>),
    Either(Arc<[Data]>),
    /// A name, and the offset at which it is used.
    Variable(String, usize),
    /// A property of an object, or an item of a list by its index.
    Member(Arc<Data>, String),
    /// Any item of a list, or any value of an object.
    Each(Arc<Data>),
    /// What the callers of a function with this name pass in this position.
    Argument(String, usize),
    /// The exports of the file that this specifier means.
    Module(String),
    /// An instance of a class of the file, or the class itself.
    This,
    Unknown,
}

#[derive(Debug, Default)]
pub(super) struct Flow {
    /// The declarations of each name, each with the code that can see it.
    variables: HashMap<String, Vec<(Span, Data)>>,
    /// For each name that is called, the arguments of each call.
    pub calls: HashMap<String, Vec<Vec<Data>>>,
    /// Objects that together make up what the file exports.
    pub exports: Vec<Data>,
    /// Objects that together make up the fields of the file's classes.
    pub fields: Vec<Data>,
    /// Each use of a variable or a member.
    pub uses: Vec<(Span, Data)>,
}

impl Flow {
    /// The value of the innermost declaration of `name` that can be seen from `offset`.
    pub fn variable(&self, name: &str, offset: usize) -> Option<&Data> {
        let visible = self.variables.get(name)?.iter().filter(|it| it.0.contains(&offset));
        visible.min_by_key(|it| it.0.len()).map(|it| &it.1)
    }
}

impl Script {
    /// It is read when it is first needed, which for most files is never.
    pub(super) fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| {
            let text = self.text.as_str();
            let flow = with_program(&self.path, text, |program| {
                let (flow, blocks, callers) = Default::default();
                let mut reader = Reader { text, flow, blocks, callers };
                reader.visit_program(program);
                reader.flow
            });
            flow.unwrap_or_default()
        })
    }
}

/// Who gives a function its arguments.
enum Caller {
    /// Any call of this name.
    ByName(String),
    /// The `forEach` or `map` of this list.
    Loop(Data),
}

struct Reader<'t> {
    text: &'t str,
    flow: Flow,
    blocks: Vec<Span>,
    /// By the offset at which the function starts.
    callers: HashMap<usize, Caller>,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let whole = span(&node);
        match node {
            AstKind::FunctionBody(_) | AstKind::BlockStatement(_) => self.blocks.push(whole),
            AstKind::VariableDeclarator(it) => {
                let Some(value) = &it.init else { return };
                if let Some(name) = it.id.get_identifier_name() {
                    self.name_function(&name, value);
                }
                let value = self.data(value, 0);
                self.bind(&it.id, value, self.blocks.last().cloned(), 0);
            }
            AstKind::ForOfStatement(it) => {
                if let ForStatementLeft::VariableDeclaration(left) = &it.left
                    && let Some(item) = left.declarations.first()
                {
                    self.bind(&item.id, each(self.data(&it.right, 0)), Some(whole), 0);
                }
            }
            AstKind::TSEnumDeclaration(it) => {
                let members = it.body.members.iter().filter_map(|member| {
                    let value = self.data(member.initializer.as_ref()?, 0);
                    Some(field(&member.id.static_name(), value))
                });
                let members = Data::Either(members.collect());
                self.declare(&it.id.name, members, self.blocks.last().cloned());
            }
            AstKind::Class(it) => {
                if let Some(id) = &it.id {
                    self.declare(&id.name, Data::This, self.blocks.last().cloned());
                }
            }
            AstKind::Function(it) => {
                if let Some(id) = &it.id {
                    self.callers.entry(whole.start).or_insert(Caller::ByName(id.name.to_string()));
                }
                self.bind_parameters(&it.params, whole);
            }
            AstKind::ArrowFunctionExpression(it) => self.bind_parameters(&it.params, whole),
            AstKind::MethodDefinition(it) => {
                let caller = Caller::ByName(key(&it.key));
                self.callers.insert(span(&*it.value).start, caller);
            }
            AstKind::ObjectProperty(it) => self.name_function(&key(&it.key), &it.value),
            AstKind::PropertyDefinition(it) => {
                let Some(value) = &it.value else { return };
                self.name_function(&key(&it.key), value);
                let field = field(&key(&it.key), self.data(value, 0));
                self.flow.fields.push(field);
            }
            AstKind::AssignmentExpression(it) => self.assign(it),
            AstKind::CallExpression(it) => self.call(it),
            AstKind::ImportDeclaration(it) => self.import(it),
            AstKind::ExportNamedDeclaration(it) => {
                for specifier in it.specifiers.iter() {
                    let value = Data::Variable(specifier.local.name().to_string(), whole.start);
                    self.flow.exports.push(field(&specifier.exported.name(), value));
                }
            }
            AstKind::ExportFromDeclaration(it) => {
                for specifier in it.specifiers.iter() {
                    let module = Data::Module(it.source.value.to_string());
                    let value = member(module, &specifier.local.name());
                    self.flow.exports.push(field(&specifier.exported.name(), value));
                }
            }
            AstKind::ExportAllDeclaration(it) => {
                let module = Data::Module(it.source.value.to_string());
                self.flow.exports.push(match &it.exported {
                    Some(name) => field(&name.name(), module),
                    None => module,
                });
            }
            AstKind::ExportDefaultDeclaration(it) => {
                let Some(value) = it.declaration.as_expression() else { return };
                let export = field("default", self.data(value, 0));
                self.flow.exports.push(export);
            }
            AstKind::IdentifierReference(it) => {
                let value = Data::Variable(it.name.to_string(), whole.start);
                self.flow.uses.push((whole, value));
            }
            AstKind::StaticMemberExpression(it) => {
                let value = member(self.data(&it.object, 1), &it.property.name);
                self.flow.uses.push((whole, value));
            }
            AstKind::ComputedMemberExpression(it) => {
                let value = self.indexed(it, 0);
                self.flow.uses.push((whole, value));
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

impl Reader<'_> {
    /// A name with no block around it is taken to be exported.
    fn declare(&mut self, name: &str, value: Data, block: Option<Span>) {
        if block.is_none() {
            self.flow.exports.push(field(name, value.clone()));
        }
        let scope = block.unwrap_or(0..usize::MAX);
        self.flow.variables.entry(name.to_owned()).or_default().push((scope, value));
    }

    /// Gives the names in a pattern their parts of `value`.
    fn bind(&mut self, pattern: &BindingPattern, value: Data, block: Option<Span>, depth: usize) {
        match pattern {
            _ if depth > MAX_DEPTH => {}
            BindingPattern::BindingIdentifier(it) => self.declare(&it.name, value, block),
            BindingPattern::ObjectPattern(it) => {
                for property in it.properties.iter() {
                    let part = member(value.clone(), &key(&property.key));
                    self.bind(&property.value, part, block.clone(), depth + 1);
                }
            }
            BindingPattern::ArrayPattern(it) => {
                for (index, item) in it.elements.iter().enumerate() {
                    let Some(item) = item else { continue };
                    let part = member(value.clone(), &index.to_string());
                    self.bind(item, part, block.clone(), depth + 1);
                }
            }
            BindingPattern::AssignmentPattern(it) => {
                let value = either(value, self.data(&it.right, 0));
                self.bind(&it.left, value, block, depth + 1);
            }
        }
    }

    fn bind_parameters(&mut self, parameters: &FormalParameters, function: Span) {
        let caller = self.callers.remove(&function.start);
        for (index, parameter) in parameters.items.iter().enumerate() {
            let mut value = match &caller {
                Some(Caller::ByName(name)) => Data::Argument(name.clone(), index),
                Some(Caller::Loop(list)) if index == 0 => each(list.clone()),
                _ => Data::Unknown,
            };
            if let Some(default) = &parameter.initializer {
                value = either(value, self.data(default, 0));
            }
            self.bind(&parameter.pattern, value, Some(function.clone()), 0);
        }
    }

    fn name_function(&mut self, name: &str, value: &Expression) {
        let value = value.get_inner_expression();
        if value.is_function() {
            self.callers.insert(span(value).start, Caller::ByName(name.to_owned()));
        }
    }

    fn assign(&mut self, assignment: &AssignmentExpression) {
        let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return };
        let (name, value) = (target.property.name.as_str(), self.data(&assignment.right, 0));
        self.name_function(name, &assignment.right);
        match (&self.text[span(&target.object)], name) {
            ("module", "exports") => self.flow.exports.push(value),
            ("exports" | "module.exports", _) => self.flow.exports.push(field(name, value)),
            ("this", _) => self.flow.fields.push(field(name, value)),
            _ => {}
        }
    }

    fn call(&mut self, call: &CallExpression) {
        let name = match call.callee.get_inner_expression() {
            Expression::Identifier(it) => it.name.to_string(),
            Expression::StaticMemberExpression(it) => {
                if matches!(it.property.name.as_str(), "forEach" | "map")
                    && let Some(visit) = call.arguments.first().and_then(|it| it.as_expression())
                {
                    let caller = Caller::Loop(self.data(&it.object, 0));
                    self.callers.insert(span(visit.get_inner_expression()).start, caller);
                }
                it.property.name.to_string()
            }
            _ => return,
        };
        let arguments = call.arguments.iter().map(|it| it.as_expression());
        let arguments: Vec<_> =
            arguments.map(|it| it.map_or(Data::Unknown, |it| self.data(it, 0))).collect();
        self.flow.calls.entry(name).or_default().push(arguments);
    }

    fn import(&mut self, import: &ImportDeclaration) {
        let module = Data::Module(import.source.value.to_string());
        for specifier in import.specifiers.iter().flat_map(|it| it.iter()) {
            let value = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    member(module.clone(), &it.imported.name())
                }
                // A CommonJS module is its own default export.
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    either(member(module.clone(), "default"), module.clone())
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => module.clone(),
            };
            self.declare(&specifier.name(), value, Some(0..usize::MAX));
        }
    }

    fn data(&self, expression: &Expression, depth: usize) -> Data {
        let inner = |it: &Expression| self.data(it, depth + 1);
        match expression.get_inner_expression() {
            _ if depth > MAX_DEPTH => Data::Unknown,
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => {
                let text = literal(expression, self.text).filter(|it| it.holes.is_empty());
                text.map_or(Data::Unknown, Data::Text)
            }
            Expression::Identifier(it) => Data::Variable(it.name.to_string(), span(&**it).start),
            Expression::ThisExpression(_) => Data::This,
            Expression::StaticMemberExpression(it) => member(inner(&it.object), &it.property.name),
            Expression::ComputedMemberExpression(it) => self.indexed(it, depth),
            Expression::ConditionalExpression(it) => {
                either(inner(&it.consequent), inner(&it.alternate))
            }
            Expression::LogicalExpression(it) => either(inner(&it.left), inner(&it.right)),
            Expression::CallExpression(it) => self.result(it, depth),
            Expression::ArrayExpression(it) => {
                let items = it.elements.iter().map(|item| match item {
                    ArrayExpressionElement::SpreadElement(it) => each(inner(&it.argument)),
                    other => other.as_expression().map_or(Data::Unknown, inner),
                });
                Data::List(items.collect())
            }
            Expression::ObjectExpression(it) => {
                let parts = it.properties.iter().map(|property| match property {
                    ObjectPropertyKind::ObjectProperty(it) => {
                        field(&key(&it.key), inner(&it.value))
                    }
                    ObjectPropertyKind::SpreadProperty(it) => inner(&it.argument),
                });
                Data::Either(parts.collect())
            }
            _ => Data::Unknown,
        }
    }

    fn indexed(&self, access: &ComputedMemberExpression, depth: usize) -> Data {
        let object = self.data(&access.object, depth + 1);
        match access.expression.get_inner_expression() {
            Expression::StringLiteral(it) => member(object, &it.value),
            Expression::NumericLiteral(it) => member(object, &it.value.to_string()),
            _ => each(object),
        }
    }

    /// The result of `require`, and of the functions of `Object` that keep or list values.
    fn result(&self, call: &CallExpression, depth: usize) -> Data {
        if let Some(specifier) = call.common_js_require() {
            return Data::Module(specifier.value.to_string());
        }
        let argument = || {
            let first = call.arguments.first().and_then(|it| it.as_expression());
            first.map_or(Data::Unknown, |it| self.data(it, depth + 1))
        };
        let list = |items: Vec<Data>| Data::List(items.into());
        match &self.text[span(&call.callee)] {
            "Object.freeze" => argument(),
            "Object.values" => list(vec![each(argument())]),
            "Object.entries" => list(vec![list(vec![Data::Unknown, each(argument())])]),
            _ => Data::Unknown,
        }
    }
}

/// It is empty for a key that is known only at run time.
fn key(key: &PropertyKey) -> String {
    key.name().map(|it| it.to_string()).unwrap_or_default()
}

fn field(name: &str, value: Data) -> Data {
    Data::Field(name.to_owned(), Arc::new(value))
}

fn member(object: Data, name: &str) -> Data {
    Data::Member(Arc::new(object), name.to_owned())
}

fn each(list: Data) -> Data {
    Data::Each(Arc::new(list))
}

fn either(first: Data, second: Data) -> Data {
    Data::Either(vec![first, second].into())
}

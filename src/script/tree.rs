//! A syntax tree with everything left out that cannot change what the code does: comments, quotes,
//! parentheses, semicolons and types.

use oxc_ast::{
    AstKind,
    ast::{MethodDefinitionKind, PropertyKey, PropertyKind},
};
use oxc_ast_visit::Visit;
use oxc_semantic::{Scoping, SemanticBuilder};
use oxc_span::GetSpan;

use super::parse::with_program;

/// Code that reads a tree may recurse.
const MAX_DEPTH: usize = 500;

/// Children are in the order of the source. Where a kind has a text, it is named here.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A variable or `this`.
    Name,
    /// A name that is being declared.
    Binding,
    Text,
    /// Its text has `${}` for each child.
    Template,
    /// Any other literal, as code.
    Literal,
    /// The property's name. `a['b']` is one too.
    Member,
    Index,
    /// The callee, and then the arguments.
    Call,
    New,
    Await,
    /// The operator.
    Operator,
    /// `&&`, `||` or `??`.
    Logical,
    Ternary,
    /// The operator. Also `++` and `delete`.
    Assignment,
    Array,
    Object,
    /// The key, with its value last. Also a member of a class, an enum or a pattern.
    Property,
    Pattern,
    /// Its own name, if it has one. `Parameters`, and then a `Block` or an expression.
    Function {
        is_async: bool,
    },
    Parameters,
    /// Its name.
    Class,
    Block,
    Declarator,
    /// The module. Each child is a `Property` from what is imported to its `Binding`.
    Import,
    /// The module that is exported from. Each child is a `Property` from the new name to the old
    /// one as `Text`, which is `*` for the whole module. With no child, every name is exported.
    Export,
    If,
    /// `of`, `in` or `while`. Its body comes last.
    Loop,
    Switch,
    Case,
    Try,
    Catch,
    Return,
    /// `break` or `continue`.
    Jump,
    Throw,
    /// oxc's name for it.
    Other,
}

#[derive(Debug, Clone)]
pub struct Tree {
    pub kind: Kind,
    pub text: String,
    pub offset: usize,
    pub children: Vec<Tree>,
    /// The variable that the node declares or refers to, resolved by scope. The number is unique
    /// within the file. A global has none.
    pub symbol: Option<usize>,
    pub modifiers: Modifiers,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Modifiers {
    pub is_static: bool,
    pub is_getter: bool,
    /// A field of a class, or a constructor's parameter that declares one.
    pub is_field: bool,
    pub is_arrow: bool,
    /// A member or a call that is written with `?.`.
    pub is_optional: bool,
}

impl Tree {
    /// The error reads as a clause.
    pub fn parse(path: &str, text: &str) -> Result<Self, String> {
        with_program(path, text, |program| {
            let mut builder = Builder {
                scoping: SemanticBuilder::new().build(program).semantic.into_scoping(),
                open: vec![Self::new(Kind::Block, "", 0)],
                entered: Vec::new(),
                dropped: 0,
                is_too_deep: false,
            };
            builder.visit_program(program);
            let root = builder.open.pop().filter(|_| !builder.is_too_deep);
            root.ok_or_else(|| format!("it is nested more than {MAX_DEPTH} deep"))
        })?
    }

    fn new(kind: Kind, text: &str, offset: usize) -> Self {
        let (text, modifiers) = (text.to_owned(), Modifiers::default());
        Self { kind, text, offset, children: Vec::new(), symbol: None, modifiers }
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function { .. })
    }

    /// Whether it, or anything in it, fits.
    pub fn any(&self, fits: &impl Fn(&Self) -> bool) -> bool {
        fits(self) || self.children.iter().any(|it| it.any(fits))
    }

    /// For a call of `a.b(c)` or `b(c)`: `a`, `b` and `c`.
    pub fn as_call(&self) -> Option<(Option<&Self>, &str, &[Self])> {
        let (callee, arguments) =
            self.children.split_first().filter(|_| self.kind == Kind::Call)?;
        match callee.kind {
            Kind::Member => Some((callee.children.first(), &callee.text, arguments)),
            Kind::Name => Some((None, &callee.text, arguments)),
            _ => None,
        }
    }

    /// The nodes by which a pattern declares its names.
    pub fn bindings(&self) -> Vec<&Self> {
        match self.kind {
            Kind::Binding => vec![self],
            Kind::Function { .. } => Vec::new(),
            _ => self.children.iter().flat_map(Self::bindings).collect(),
        }
    }
}

enum Reading {
    Node(Kind, String),
    /// Its children take its place.
    Transparent,
    Dropped,
}

struct Builder {
    scoping: Scoping,
    open: Vec<Tree>,
    /// For each node that has been entered, whether it is in `open`.
    entered: Vec<bool>,
    /// How deep we are in a node that is dropped.
    dropped: usize,
    is_too_deep: bool,
}

impl<'a> Visit<'a> for Builder {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.is_too_deep |= self.open.len() > MAX_DEPTH;
        match if self.dropped > 0 || self.is_too_deep { Reading::Dropped } else { read(node) } {
            Reading::Dropped => self.dropped += 1,
            Reading::Transparent => self.entered.push(false),
            Reading::Node(kind, text) => {
                self.entered.push(true);
                let symbol = match node {
                    AstKind::BindingIdentifier(it) => it.symbol_id.get(),
                    AstKind::IdentifierReference(it) => it
                        .reference_id
                        .get()
                        .and_then(|id| self.scoping.get_reference(id).symbol_id()),
                    _ => None,
                };
                self.open.push(Tree {
                    symbol: symbol.map(|it| it.index()),
                    modifiers: modifiers(node),
                    ..Tree::new(kind, &text, node.span().start as usize)
                });
            }
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        if self.dropped > 0 {
            self.dropped -= 1;
        } else if self.entered.pop() == Some(true)
            && let Some(tree) = self.open.pop()
            && let Some(parent) = self.open.last_mut()
        {
            parent.children.push(tidied(tree, node));
        }
    }
}

fn modifiers(node: AstKind) -> Modifiers {
    let mut modifiers = Modifiers::default();
    match node {
        AstKind::MethodDefinition(it) => {
            modifiers.is_static = it.r#static;
            modifiers.is_getter = it.kind == MethodDefinitionKind::Get;
        }
        AstKind::PropertyDefinition(it) => {
            modifiers.is_static = it.r#static;
            modifiers.is_field = true;
        }
        AstKind::TSEnumMember(_) => (modifiers.is_static, modifiers.is_field) = (true, true),
        AstKind::ObjectProperty(it) => modifiers.is_getter = it.kind == PropertyKind::Get,
        AstKind::FormalParameter(it) => {
            modifiers.is_field = it.readonly || it.accessibility.is_some();
        }
        AstKind::ArrowFunctionExpression(_) => modifiers.is_arrow = true,
        AstKind::StaticMemberExpression(it) => modifiers.is_optional = it.optional,
        AstKind::CallExpression(it) => modifiers.is_optional = it.optional,
        _ => {}
    }
    modifiers
}

fn tidied(mut tree: Tree, node: AstKind) -> Tree {
    let children = &mut tree.children;
    match node {
        AstKind::ComputedMemberExpression(_)
            if children.last().is_some_and(|it| it.kind == Kind::Text) =>
        {
            (tree.kind, tree.text) =
                (Kind::Member, children.pop().map(|it| it.text).unwrap_or_default());
        }
        AstKind::TemplateLiteral(_) if children.is_empty() => tree.kind = Kind::Text,
        AstKind::DoWhileStatement(_) => children.reverse(),
        AstKind::ImportDeclaration(_) => children.retain(|it| it.kind == Kind::Property),
        AstKind::ExportFromDeclaration(it) => {
            children.retain(|it| it.kind == Kind::Property);
            for (child, specifier) in children.iter_mut().zip(&it.specifiers) {
                child.children = vec![Tree::new(Kind::Text, &specifier.local.name(), tree.offset)];
            }
        }
        AstKind::ExportAllDeclaration(it) => {
            let whole = Tree::new(Kind::Text, "*", tree.offset);
            let named = it.exported.iter().map(|name| Tree {
                children: vec![whole.clone()],
                ..Tree::new(Kind::Property, &name.name(), tree.offset)
            });
            *children = named.collect();
        }
        AstKind::ArrayPattern(it) => {
            for (index, _) in it.elements.iter().enumerate().filter(|(_, it)| it.is_none()) {
                children.insert(index, Tree::new(Kind::Other, "Elision", tree.offset));
            }
        }
        AstKind::MethodDefinition(it) if it.kind == MethodDefinitionKind::Set => {
            tree.text.insert_str(0, "set ");
        }
        AstKind::ImportExpression(_) => {
            children.insert(0, Tree::new(Kind::Name, "require", tree.offset))
        }
        AstKind::Function(_) | AstKind::Class(_) | AstKind::TSEnumDeclaration(_)
            if children.first().is_some_and(|it| it.kind == Kind::Binding) =>
        {
            let name = children.remove(0);
            (tree.text, tree.symbol) = (name.text, name.symbol);
        }
        // A key that is written as a string or a number is in the text already.
        _ if tree.kind == Kind::Property && !tree.text.is_empty() && children.len() > 1 => {
            let value = children.pop();
            children.retain(|it| it.kind == Kind::Other);
            children.extend(value);
        }
        _ => {}
    }
    tree
}

fn read(node: AstKind) -> Reading {
    use AstKind as A;
    let key = |key: &PropertyKey| key.name().map(|it| it.to_string()).unwrap_or_default();
    let (kind, text) = match node {
        A::Program(_)
        | A::ParenthesizedExpression(_)
        | A::ChainExpression(_)
        | A::ExpressionStatement(_)
        | A::VariableDeclaration(_)
        | A::ExportDeclaration(_)
        | A::ExportNamedDeclaration(_)
        | A::ClassBody(_)
        | A::LabeledStatement(_)
        | A::TSAsExpression(_)
        | A::TSSatisfiesExpression(_)
        | A::TSTypeAssertion(_)
        | A::TSNonNullExpression(_)
        | A::TSInstantiationExpression(_)
        | A::TSEnumBody(_) => return Reading::Transparent,
        A::IdentifierName(_)
        | A::PrivateIdentifier(_)
        | A::LabelIdentifier(_)
        | A::TemplateElement(_)
        | A::EmptyStatement(_)
        | A::Directive(_)
        | A::Hashbang(_)
        | A::CatchParameter(_) => return Reading::Dropped,
        A::ImportDeclaration(it) if it.import_kind.is_type() => return Reading::Dropped,
        A::IdentifierReference(it) => (Kind::Name, it.name.to_string()),
        A::ThisExpression(_) => (Kind::Name, "this".into()),
        A::BindingIdentifier(it) => (Kind::Binding, it.name.to_string()),
        A::StringLiteral(it) => (Kind::Text, it.value.to_string()),
        A::TemplateLiteral(it) => {
            let parts =
                it.quasis.iter().map(|it| it.value.cooked.unwrap_or(it.value.raw).to_string());
            (Kind::Template, parts.collect::<Vec<_>>().join("${}"))
        }
        A::NumericLiteral(it) => (Kind::Literal, it.value.to_string()),
        A::BigIntLiteral(it) => (Kind::Literal, format!("{}n", it.value)),
        A::BooleanLiteral(it) => (Kind::Literal, it.value.to_string()),
        A::NullLiteral(_) => (Kind::Literal, "null".into()),
        A::RegExpLiteral(it) => {
            (Kind::Literal, format!("/{}/{}", it.regex.pattern.text, it.regex.flags))
        }
        A::StaticMemberExpression(it) => (Kind::Member, it.property.name.to_string()),
        A::PrivateFieldExpression(it) => (Kind::Member, it.field.name.to_string()),
        A::ComputedMemberExpression(_) => (Kind::Index, String::new()),
        A::CallExpression(_) | A::ImportExpression(_) => (Kind::Call, String::new()),
        A::NewExpression(_) => (Kind::New, String::new()),
        A::AwaitExpression(_) => (Kind::Await, String::new()),
        A::UnaryExpression(it) if it.operator.is_delete() => (Kind::Assignment, "delete".into()),
        A::UnaryExpression(it) => (Kind::Operator, it.operator.as_str().into()),
        A::BinaryExpression(it) => (Kind::Operator, it.operator.as_str().into()),
        A::LogicalExpression(it) => (Kind::Logical, it.operator.as_str().into()),
        A::ConditionalExpression(_) => (Kind::Ternary, String::new()),
        A::AssignmentExpression(it) => (Kind::Assignment, it.operator.as_str().into()),
        A::UpdateExpression(it) => (Kind::Assignment, it.operator.as_str().into()),
        A::ArrayExpression(_) => (Kind::Array, String::new()),
        A::ObjectExpression(_) => (Kind::Object, String::new()),
        A::ObjectProperty(it) => (Kind::Property, key(&it.key)),
        A::MethodDefinition(it) => (Kind::Property, key(&it.key)),
        A::PropertyDefinition(it) => (Kind::Property, key(&it.key)),
        A::BindingProperty(it) => (Kind::Property, key(&it.key)),
        A::TSEnumMember(it) => (Kind::Property, it.id.static_name().to_string()),
        A::ExportDefaultDeclaration(_) | A::ImportDefaultSpecifier(_) => {
            (Kind::Property, "default".into())
        }
        A::ImportNamespaceSpecifier(_) => (Kind::Property, "*".into()),
        A::ImportSpecifier(it) => (Kind::Property, it.imported.name().to_string()),
        A::ExportSpecifier(it) => (Kind::Property, it.exported.name().to_string()),
        A::ObjectPattern(_) => (Kind::Pattern, String::new()),
        A::Function(it) => (Kind::Function { is_async: it.r#async }, String::new()),
        A::ArrowFunctionExpression(it) => (Kind::Function { is_async: it.r#async }, String::new()),
        A::FormalParameters(_) => (Kind::Parameters, String::new()),
        A::Class(_) | A::TSEnumDeclaration(_) => (Kind::Class, String::new()),
        A::BlockStatement(_)
        | A::FunctionBody(_)
        | A::StaticBlock(_)
        | A::TSModuleBlock(_)
        | A::TSNamespaceDeclaration(_) => (Kind::Block, String::new()),
        A::VariableDeclarator(_)
        | A::FormalParameter(_)
        | A::FormalParameterRest(_)
        | A::TSImportEqualsDeclaration(_) => (Kind::Declarator, String::new()),
        A::ImportDeclaration(it) => (Kind::Import, it.source.value.to_string()),
        A::ExportFromDeclaration(it) => (Kind::Export, it.source.value.to_string()),
        A::ExportAllDeclaration(it) => (Kind::Export, it.source.value.to_string()),
        A::IfStatement(_) => (Kind::If, String::new()),
        A::ForOfStatement(_) => (Kind::Loop, "of".into()),
        A::ForInStatement(_) => (Kind::Loop, "in".into()),
        A::ForStatement(_) | A::WhileStatement(_) | A::DoWhileStatement(_) => {
            (Kind::Loop, "while".into())
        }
        A::SwitchStatement(_) => (Kind::Switch, String::new()),
        A::SwitchCase(it) => {
            (Kind::Case, if it.test.is_some() { "case" } else { "default" }.into())
        }
        A::TryStatement(_) => (Kind::Try, String::new()),
        A::CatchClause(_) => (Kind::Catch, String::new()),
        A::ReturnStatement(_) => (Kind::Return, String::new()),
        A::BreakStatement(_) | A::ContinueStatement(_) => (Kind::Jump, String::new()),
        A::ThrowStatement(_) => (Kind::Throw, String::new()),
        A::TSExternalModuleReference(_) => (Kind::Other, "require".into()),
        A::TSExportAssignment(_) => (Kind::Property, "default".into()),
        _ => match format!("{:?}", node.ty()) {
            name if name.starts_with("TS") => return Reading::Dropped,
            name => (Kind::Other, name),
        },
    };
    Reading::Node(kind, text)
}

//! Follows objects and classes, which is where page objects keep their locators.

use std::mem;

use super::{Evaluator, Site, Value, expressions::is_spread};
use crate::{
    guard::term::{Place, Term},
    playwright::api,
    script::{Kind, Tree},
};

/// The key of the fields whose names are known only at run time.
const UNKNOWN_KEY: &str = "...";

#[derive(Default)]
pub struct Object<'a> {
    pub fields: Vec<(String, Value<'a>)>,
    getters: Vec<String>,
    /// The class that this is an instance of.
    class: Option<usize>,
    /// For a class: its source, and the frame that it was declared in.
    source: Option<(&'a Tree, usize)>,
    /// For a class: the class that it extends.
    parent: Option<Value<'a>>,
    /// For a class: an instance that was made from unknown arguments.
    sample: Option<usize>,
    is_being_converted: bool,
}

impl<'a> Object<'a> {
    pub fn get(&self, name: &str) -> Option<Value<'a>> {
        self.fields.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.clone())
    }

    pub fn set(&mut self, name: &str, value: Value<'a>) {
        match self.fields.iter_mut().find(|(key, _)| key == name && name != UNKNOWN_KEY) {
            Some(field) => field.1 = value,
            None => self.fields.push((name.to_owned(), value)),
        }
    }

    pub fn is_instance(&self) -> bool {
        self.class.is_some()
    }

    pub fn is_class(&self) -> bool {
        self.source.is_some()
    }

    fn members(&self) -> impl DoubleEndedIterator<Item = &'a Tree> + use<'a> {
        let children = self.source.map_or(&[][..], |(tree, _)| &tree.children);
        children.iter().filter(|it| it.kind == Kind::Property)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn new_object(&mut self, fields: Vec<(String, Value<'a>)>) -> usize {
        self.objects.push(Object { fields, ..Object::default() });
        self.objects.len() - 1
    }

    pub(super) fn object(&mut self, tree: &'a Tree, site: Site) -> Value<'a> {
        let id = self.new_object(Vec::new());
        for property in &tree.children {
            let Some(source) = property.children.last() else { continue };
            let mut frame = site.frame;
            if source.is_function() && !source.modifiers.is_arrow {
                frame = self.new_frame(frame);
                self.frames[frame].this = Some(Value::Object(id));
            }
            let value = self.evaluate(source, Site { frame, ..site });
            self.define(&property.text, &value, None);
            let fields = match (value, &property.children[..]) {
                (Value::Object(other), _) if is_spread(property) => {
                    self.objects[other].fields.clone()
                }
                (value, _) if is_spread(property) => vec![(UNKNOWN_KEY.to_owned(), value)],
                (value, [key, _]) => match self.evaluate_term(key, site) {
                    key if key.kind == Kind::Text => vec![(key.text.clone(), value)],
                    key => vec![(
                        UNKNOWN_KEY.to_owned(),
                        Value::List([Value::Term(key), value].into()),
                    )],
                },
                (value, _) => vec![(property.text.clone(), value)],
            };
            fields.into_iter().for_each(|(key, value)| self.objects[id].set(&key, value));
            if property.modifiers.is_getter {
                self.objects[id].getters.push(property.text.clone());
            }
        }
        Value::Object(id)
    }

    pub(super) fn class(&mut self, tree: &'a Tree, site: Site) -> Value<'a> {
        let id = self.new_object(Vec::new());
        self.objects[id].source = Some((tree, site.frame));
        self.set_variable(tree, Value::Object(id), site.frame);
        let statics = Site { frame: self.method_frame(id, id), ..site };
        for child in &tree.children {
            match (child.kind, child.children.split_last()) {
                (Kind::Block | Kind::Other, _) => self.run(child, statics),
                (Kind::Property, None) => {}
                (Kind::Property, Some((source, decorators))) => {
                    decorators.iter().for_each(|it| self.run(it, statics));
                    let name = format!("{}.{}", tree.text, child.text);
                    if child.modifiers.is_static {
                        let value = self.evaluate(source, statics);
                        self.define(&name, &value, None);
                        self.objects[id].set(&child.text, value);
                        if child.modifiers.is_getter {
                            self.objects[id].getters.push(child.text.clone());
                        }
                    } else if source.is_function() {
                        self.define(&name, &Value::Function(source, site.frame), Some(id));
                    }
                }
                _ => self.objects[id].parent = Some(self.evaluate(child, site)),
            }
        }
        Value::Object(id)
    }

    /// A frame in which the code of `class` runs with `this`.
    pub(super) fn method_frame(&mut self, class: usize, this: usize) -> usize {
        let frame = self.new_frame(self.objects[class].source.map_or(0, |(_, frame)| frame));
        (self.frames[frame].this, self.frames[frame].class) =
            (Some(Value::Object(this)), Some(class));
        frame
    }

    pub(super) fn instantiate(
        &mut self,
        class: usize,
        arguments: Vec<Value<'a>>,
        place: &Place,
    ) -> usize {
        let this = self.new_object(Vec::new());
        self.objects[this].class = Some(class);
        self.construct(class, this, arguments, place);
        this
    }

    fn construct(&mut self, class: usize, this: usize, arguments: Vec<Value<'a>>, place: &Place) {
        let site = Site { frame: self.method_frame(class, this), is_awaited: false };
        let constructor = self.objects[class].members().rfind(|it| it.text == "constructor");
        let Some(constructor) = constructor.and_then(|it| it.children.last()) else {
            return self.call_super(arguments, place, site);
        };
        let parameters = constructor.children.first().map_or(&[][..], |it| &it.children);
        for (parameter, value) in parameters.iter().zip(&arguments) {
            if let (true, [name, ..]) = (parameter.modifiers.is_field, &parameter.bindings()[..]) {
                self.objects[this].set(&name.text, value.clone());
            }
        }
        if self.objects[class].parent.is_none() {
            self.call_super(Vec::new(), place, site);
        }
        self.invoke(constructor, site.frame, arguments, place, site);
    }

    /// Runs the constructor of the parent class if there is one, and then sets the class's own fields.
    pub(super) fn call_super(&mut self, arguments: Vec<Value<'a>>, place: &Place, site: Site) {
        let frame = &self.frames[site.frame];
        let (Some(class), Some(Value::Object(this))) = (frame.class, frame.this.clone()) else {
            return;
        };
        match self.objects[class].parent.clone() {
            Some(Value::Object(parent)) if parent < class => {
                self.construct(parent, this, arguments, place)
            }
            Some(Value::Term(parent)) => drop(self.record_call(parent, arguments, place, site)),
            _ => {}
        }
        let is_own_field = |it: &&Tree| it.modifiers.is_field && !it.modifiers.is_static;
        for field in self.objects[class].members().filter(is_own_field) {
            if let Some(source) = field.children.last() {
                let value = self.evaluate(source, site);
                self.objects[this].set(&field.text, value);
            }
        }
    }

    pub(super) fn sample_instance(&mut self, class: usize) -> usize {
        if let Some(sample) = self.objects[class].sample {
            return sample;
        }
        // The constructor's steps are compared where it is really called, or else on their own.
        let (steps, flow) = (mem::take(&mut self.steps), mem::take(&mut self.flow));
        let (called, callbacks) = (self.called.clone(), mem::take(&mut self.callbacks));
        let parameter_lists = mem::take(&mut self.parameter_lists);
        let this = self.new_object(Vec::new());
        (self.objects[this].class, self.objects[class].sample) = (Some(class), Some(this));
        let constructor = self.objects[class].members().rfind(|it| it.text == "constructor");
        let arguments = match constructor.and_then(|it| it.children.last()) {
            Some(constructor) => self.unknown_arguments(constructor),
            None => vec![Value::Term(Term::new(Kind::Binding, "", Vec::new(), &Place::default()))],
        };
        self.construct(class, this, arguments, &Place::default());
        (self.steps, self.flow, self.called, self.callbacks) = (steps, flow, called, callbacks);
        self.parameter_lists = parameter_lists;
        this
    }

    /// Looks for a method or a getter in `class` and the classes that it extends.
    fn method(
        &mut self,
        class: usize,
        this: usize,
        name: &str,
        place: &Place,
    ) -> Option<Value<'a>> {
        let is_it =
            |it: &&Tree| it.text == name && !it.modifiers.is_field && !it.modifiers.is_static;
        let Some(member) = self.objects[class].members().rfind(is_it) else {
            return match self.objects[class].parent {
                Some(Value::Object(parent)) if parent < class => {
                    self.method(parent, this, name, place)
                }
                _ => None,
            };
        };
        let method = Value::Function(member.children.last()?, self.method_frame(class, this));
        Some(if member.modifiers.is_getter { self.read_getter(method, place) } else { method })
    }

    fn read_getter(&mut self, getter: Value<'a>, place: &Place) -> Value<'a> {
        let Value::Function(function, frame) = getter else { return getter };
        self.invoke(function, frame, Vec::new(), place, Site { frame, is_awaited: true })
    }

    /// Evaluates `super.name`.
    pub(super) fn inherited(&mut self, name: &str, place: &Place, site: Site) -> Value<'a> {
        let frame = &self.frames[site.frame];
        let parent = frame.class.and_then(|it| self.objects[it].parent.clone());
        if let (Some(Value::Object(parent)), Some(Value::Object(this))) =
            (&parent, frame.this.clone())
            && let Some(method) = self.method(*parent, this, name, place)
        {
            return method;
        }
        self.member(parent.unwrap_or(Value::undefined()), name, place)
    }

    fn own_member(&mut self, id: usize, name: &str, place: &Place) -> Option<Value<'a>> {
        match self.objects[id].get(name) {
            Some(getter) if self.objects[id].getters.iter().any(|it| it == name) => {
                Some(self.read_getter(getter, place))
            }
            Some(value) => Some(value),
            None => self.method(self.objects[id].class?, id, name, place),
        }
    }

    pub(super) fn member(&mut self, object: Value<'a>, name: &str, place: &Place) -> Value<'a> {
        let owner = match object {
            Value::Object(id) => match self.own_member(id, name, place) {
                Some(_)
                    if self.objects[id].get(UNKNOWN_KEY).is_some()
                        && !self.comes_last(id, name) =>
                {
                    self.term(object, place)
                }
                Some(value) => return value,
                None if self.objects[id].is_instance() => {
                    Term::new(Kind::Name, "this", Vec::new(), place)
                }
                None if self.objects[id].is_class()
                    || self.objects[id].get(UNKNOWN_KEY).is_some() =>
                {
                    self.term(object, place)
                }
                None => return Value::undefined(),
            },
            other => self.term(other, place),
        };
        if owner.kind == Kind::Binding
            && let Some(fixture) = self.fixtures.get(name)
        {
            return fixture.clone();
        }
        self.member_of_any_class(&owner, name, place)
            .unwrap_or_else(|| Value::Term(Term::new(Kind::Member, name, vec![owner], place)))
    }

    /// Whether no field with an unknown name can override the field `name`.
    fn comes_last(&self, id: usize, name: &str) -> bool {
        let mut keys = self.objects[id].fields.iter().map(|(key, _)| key.as_str());
        keys.rfind(|&key| key == name || key == UNKNOWN_KEY) == Some(name)
    }

    /// An object of unknown origin may be an instance of any class that has such a member.
    fn member_of_any_class(
        &mut self,
        owner: &Term,
        name: &str,
        place: &Place,
    ) -> Option<Value<'a>> {
        let root = owner.chain().find(|it| it.kind != Kind::Member)?;
        let is_unknown =
            matches!(root.kind, Kind::Binding | Kind::Ternary) || root.is(Kind::Name, "this");
        if !is_unknown || owner.text == "page" || api::method(name).is_some() {
            return None;
        }
        let declares = |tree: &Tree| {
            let assigned = tree.children.first().filter(|_| tree.kind == Kind::Assignment);
            assigned.is_some_and(|it| it.kind == Kind::Member && it.text == name)
        };
        let has_it =
            |&id: &usize| self.objects[id].members().any(|it| it.text == name || it.any(&declares));
        let classes: Vec<_> = (0..self.objects.len()).filter(has_it).collect();
        let mut found = Vec::new();
        for class in classes {
            let instance = self.sample_instance(class);
            found.extend(self.own_member(instance, name, place));
        }
        if found.len() < 2 {
            return found.pop();
        }
        let choices = found.into_iter().map(|it| self.term(it, place)).collect();
        Some(Value::Term(Term::new(Kind::Ternary, name, choices, place)))
    }

    pub(super) fn index(&mut self, object: Value<'a>, key: Term, place: &Place) -> Value<'a> {
        if let (Value::List(items), Ok(index)) = (&object, key.text.parse::<usize>())
            && let Some(item) = items.get(index)
        {
            return item.clone();
        }
        if key.kind == Kind::Text
            || (key.kind == Kind::Literal && matches!(object, Value::Object(_)))
        {
            return self.member(object, &key.text, place);
        }
        Value::Term(Term::new(Kind::Index, "", vec![self.term(object, place), key], place))
    }

    /// What an import of `name` takes from a module. CommonJS modules are their own default export.
    pub(super) fn imported(&mut self, module: Value<'a>, name: &str, place: &Place) -> Value<'a> {
        match (name, &module) {
            ("default", Value::Object(id)) => self.objects[*id].get(name).unwrap_or(module),
            ("default" | "*", _) => module,
            _ => self.member(module, name, place),
        }
    }

    /// Converts a value that is handed to code which the evaluator cannot follow. That code may call
    /// any function in the value, so their steps are recorded.
    pub(super) fn term(&mut self, value: Value<'a>, place: &Place) -> Term {
        let converted = self.deeper(|this| Value::Term(this.convert(value, place)));
        if let Value::Term(term) = converted { term } else { Term::undefined() }
    }

    fn convert(&mut self, value: Value<'a>, place: &Place) -> Term {
        match value {
            Value::Term(term) => term,
            Value::List(items) => {
                let items = items.iter().map(|it| self.term(it.clone(), place)).collect();
                Term::new(Kind::Array, "", items, place)
            }
            Value::Object(id) if self.objects[id].is_being_converted => Term::undefined(),
            Value::Object(id) => {
                self.objects[id].is_being_converted = true;
                let mut fields = Vec::new();
                for (key, value) in self.objects[id].fields.clone() {
                    fields.push(Term::new(
                        Kind::Property,
                        &key,
                        vec![self.term(value, place)],
                        place,
                    ));
                }
                self.objects[id].is_being_converted = false;
                Term::new(Kind::Object, "", fields, place)
            }
            Value::Function(function, frame) => {
                let arguments = self.unknown_arguments(function);
                self.callback(function, frame, arguments)
            }
        }
    }

    /// Follows a function that other code will call, and returns it as a term.
    pub(super) fn callback(
        &mut self,
        function: &'a Tree,
        frame: usize,
        arguments: Vec<Value<'a>>,
    ) -> Term {
        let site = Site { frame, is_awaited: true };
        let place = self.place(function, site);
        let flow = mem::take(&mut self.flow);
        let parameter_lists = usize::from(!arguments.is_empty());
        self.callbacks += 1;
        self.parameter_lists += parameter_lists;
        let result = self.invoke(function, frame, arguments, &Place::default(), site);
        let result = self.term(result, &place);
        self.callbacks -= 1;
        self.parameter_lists -= parameter_lists;
        self.flow = flow;
        let result = if result.kind == Kind::Await { Term::undefined() } else { result };
        Term::new(Kind::Function { is_async: false }, "", vec![result], &place)
    }
}

//! Works out the steps that a script takes, by following its source without running it.
//!
//! Variables are replaced by their values and helpers by their steps. What only a run could know
//! stays a term. Both branches of a condition are followed, and each step notes the conditions
//! around it. Whatever the evaluator does not understand becomes a step or a term of its own, so a
//! change to it still shows.

mod calls;
mod expressions;
mod objects;
mod record;
mod statements;
mod title;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    mem,
    rc::Rc,
};

use super::{
    Edit, Rule, Violation,
    files::{self, File, Files, Side},
    step::{Condition, Role, Step},
    term::{Place, Term},
};
use crate::script::{Kind, Tree};

/// Helpers that call each other can multiply without end, so the work and the recursion are bounded.
const MAX_EVALUATIONS: usize = 1_000_000;
const MAX_DEPTH: usize = 1000;

#[derive(Default)]
pub struct Program {
    /// The steps of the script, with those of the modules that it imports.
    pub steps: Vec<Step>,
    /// The steps of the functions and changed files that the script does not reach, by name. Other
    /// tests may use them, and so may the script in a way that the evaluator cannot follow.
    pub unreached: BTreeMap<String, Vec<Step>>,
    /// The imports that lead to no file of the repository.
    pub packages: BTreeMap<String, Place>,
}

/// Follows the script and every changed source file.
pub fn before_and_after(edit: &Edit) -> Result<[Program; 2], Violation> {
    let changed = edit.changes.iter().map(|it| it.path.clone());
    let sources: Vec<_> = changed.filter(|it| files::is_source(edit, it)).collect();
    follow(edit, &sources)
}

/// Follows the script alone. A changed file that it does not use is not even read.
pub fn script_before_and_after(edit: &Edit) -> Result<[Program; 2], Violation> {
    follow(edit, &[])
}

fn follow(edit: &Edit, others: &[String]) -> Result<[Program; 2], Violation> {
    let files = [files::load(edit, others, Side::Before)?, files::load(edit, others, Side::After)?];
    let mut sides = files.each_ref().map(|files| Evaluator::new(files, edit));
    for side in &mut sides {
        side.module(edit.script);
        edit.loaded.iter().for_each(|path| drop(side.module(path)));
        side.program.steps = mem::take(&mut side.steps);
    }
    for path in edit.changes.iter().map(|it| &it.path) {
        if sides.iter().all(|side| !side.modules.contains_key(path)) {
            sides.iter_mut().for_each(|side| side.unreached_file(path));
        }
    }
    let uncalled: BTreeSet<_> = sides.iter().flat_map(Evaluator::uncalled).collect();
    sides.iter_mut().for_each(|side| side.unreached_functions(&uncalled));
    if sides.iter().any(|side| side.evaluations > MAX_EVALUATIONS) {
        let why = "it leads through too much code to follow, so move this test to a smaller file";
        return Err(files::unreadable(edit.script, why));
    }
    Ok(sides.map(|side| side.program))
}

#[derive(Clone)]
enum Value<'a> {
    Term(Term),
    List(Rc<[Value<'a>]>),
    /// An index into `Evaluator::objects`. Classes and modules are objects too.
    Object(usize),
    /// A function, with the frame that it was made in.
    Function(&'a Tree, usize),
}

#[derive(Clone)]
enum Variable<'a> {
    /// Its declaration has not been reached. A test's body is followed where it is written, but
    /// it runs later, and so may use what is declared below it.
    Pending(&'a Tree),
    Set(Value<'a>),
}

/// The variables of one call or one module.
struct Frame<'a> {
    file: &'a File,
    parent: Option<usize>,
    variables: HashMap<usize, Variable<'a>>,
    this: Option<Value<'a>>,
    /// The class whose method is running.
    class: Option<usize>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Site {
    frame: usize,
    /// Whether something waits for the promise that the expression gives.
    is_awaited: bool,
}

/// A function that has been declared under a name.
#[derive(Clone)]
struct Definition<'a> {
    name: String,
    function: &'a Tree,
    frame: usize,
    /// The class whose instances have it as a method.
    class: Option<usize>,
}

/// The state of the function that is being followed.
#[derive(Default)]
struct Flow<'a> {
    conditions: Vec<Condition>,
    /// Each `return`, `break` or `continue` that may have ended what is running.
    exits: Vec<(Kind, Condition)>,
    /// What the function may return, each with the conditions under which it does.
    results: Vec<(Value<'a>, Vec<Term>)>,
    /// How many of `conditions` were there when the function was called.
    outer_conditions: usize,
    missing_awaits: usize,
}

struct Evaluator<'a> {
    files: &'a Files,
    /// The changed files, and those that import one.
    affected: HashSet<String>,
    program: Program,
    steps: Vec<Step>,
    flow: Flow<'a>,
    frames: Vec<Frame<'a>>,
    objects: Vec<objects::Object<'a>>,
    /// For each module that has been reached, the object that holds its `exports`.
    modules: HashMap<String, usize>,
    /// What each fixture of `test.extend` hands to its tests.
    fixtures: HashMap<String, Value<'a>>,
    definitions: Vec<Definition<'a>>,
    called: HashSet<*const Tree>,
    /// The functions that are running, each with the place of its call.
    callers: Vec<(&'a Tree, Place)>,
    /// How many callbacks are around the current code.
    callbacks: usize,
    /// How many of them have parameters. A group of tests has none, so a test reads the same in any group.
    parameter_lists: usize,
    evaluations: usize,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    fn new(files: &'a Files, edit: &Edit) -> Self {
        Self {
            files,
            affected: edit.changes.iter().map(|it| it.path.clone()).collect(),
            program: Program::default(),
            steps: Vec::new(),
            flow: Flow::default(),
            frames: Vec::new(),
            objects: Vec::new(),
            modules: HashMap::new(),
            fixtures: HashMap::new(),
            definitions: Vec::new(),
            called: HashSet::new(),
            callers: Vec::new(),
            callbacks: 0,
            parameter_lists: 0,
            evaluations: 0,
            depth: 0,
        }
    }

    /// Follows a file once, and returns its exports.
    fn module(&mut self, path: &str) -> Option<Value<'a>> {
        let file = self.files.get(path)?;
        if !self.modules.contains_key(path) {
            let exports = self.new_object(Vec::new());
            let module = self.new_object(vec![("exports".to_owned(), Value::Object(exports))]);
            self.modules.insert(path.to_owned(), module);
            let variables = HashMap::new();
            self.frames.push(Frame { file, parent: None, variables, this: None, class: None });
            let site = Site { frame: self.frames.len() - 1, is_awaited: true };
            let exits = self.flow.exits.len();
            self.run(&file.tree, site);
            self.flow.exits.truncate(exits);
            // The tree does not say which declarations are exported, so all of them are.
            for name in file.tree.children.iter().flat_map(statements::declared) {
                if self.objects[exports].get(&name.text).is_none() {
                    let value = self.variable(name, site);
                    self.objects[exports].set(&name.text, value);
                }
            }
        }
        self.objects[self.modules[path]].get("exports")
    }

    fn import(&mut self, specifier: &str, tree: &Tree, site: Site) -> Value<'a> {
        let file = self.frames[site.frame].file;
        if let Some(path) = file.imports.get(specifier)
            && let Some(exports) = self.module(path)
        {
            if self.affected.contains(path) {
                self.affected.insert(file.path.to_string());
            }
            return exports;
        }
        let (name, place) = (specifier.trim_start_matches("node:"), file.place(tree));
        self.program.packages.entry(name.to_owned()).or_insert(place.clone());
        Value::Term(Term::new(Kind::Import, name, Vec::new(), &place))
    }

    /// Nothing shows how the exports of such a file are used, so they must stay as they are.
    fn unreached_file(&mut self, path: &str) {
        let Some(exports) = self.module(path) else { return };
        let place = self.files[path].place(&self.files[path].tree);
        let exports = self.imported(exports, "default", &place);
        let exports = self.term(exports, &place);
        self.record_other("export", Term::undefined(), vec![exports], place);
        self.program.unreached.insert(path.to_owned(), mem::take(&mut self.steps));
    }

    fn uncalled(&self) -> Vec<String> {
        let is_uncalled = |it: &&Definition| {
            !self.called.contains(&std::ptr::from_ref(it.function))
                && self.affected.contains(&*self.frames[it.frame].file.path)
        };
        self.definitions.iter().filter(is_uncalled).map(|it| it.name.clone()).collect()
    }

    fn unreached_functions(&mut self, names: &BTreeSet<String>) {
        let mut seen = HashSet::new();
        for Definition { name, function, frame, class } in self.definitions.clone() {
            if !names.contains(&name) || !seen.insert(std::ptr::from_ref(function)) {
                continue;
            }
            let frame = class.map_or(frame, |class| {
                let instance = self.sample_instance(class);
                self.method_frame(class, instance)
            });
            let place = self.frames[frame].file.place(function);
            let result = self.term(Value::Function(function, frame), &place);
            if !result.children.iter().all(Term::is_undefined) {
                self.record_other("return", Term::undefined(), vec![result], place);
            }
            self.program.unreached.entry(name).or_default().append(&mut self.steps);
        }
    }

    fn define(&mut self, name: &str, value: &Value<'a>, class: Option<usize>) {
        if let Value::Function(function, frame) = *value {
            let name = format!("{} {name}", self.frames[frame].file.path);
            self.definitions.push(Definition { name, function, frame, class });
        }
    }

    fn new_frame(&mut self, parent: usize) -> usize {
        let Frame { file, this, class, .. } = &self.frames[parent];
        let (file, this, class, variables) = (*file, this.clone(), *class, HashMap::new());
        self.frames.push(Frame { file, parent: Some(parent), variables, this, class });
        self.frames.len() - 1
    }

    fn place(&self, tree: &Tree, site: Site) -> Place {
        self.frames[site.frame].file.place(tree)
    }

    /// Does `work` under one more condition.
    fn under<T>(&mut self, rule: Rule, test: Term, work: impl FnOnce(&mut Self) -> T) -> T {
        self.flow.conditions.push(Condition { rule, test });
        let result = work(self);
        self.flow.conditions.pop();
        result
    }

    /// Does `work` one level deeper, unless the limits are reached.
    fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        self.evaluations += if self.depth < MAX_DEPTH { 1 } else { MAX_EVALUATIONS };
        if self.evaluations > MAX_EVALUATIONS {
            return Value::undefined();
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    fn record(&mut self, mut step: Step) {
        let exits = self.flow.exits.iter().map(|(_, condition)| condition);
        step.conditions.extend(self.flow.conditions.iter().chain(exits).cloned());
        step.missing_awaits += self.flow.missing_awaits;
        // A helper's step may be new only because a new line calls the helper.
        if !step.place.is_changed
            && let Some((_, call)) = self.callers.iter().rfind(|(_, call)| call.is_changed)
        {
            step.place = call.clone();
        }
        self.steps.push(step);
    }

    fn record_other(&mut self, name: &str, target: Term, arguments: Vec<Term>, place: Place) {
        let mut step = Step::new(Role::Other, name, target, arguments, place);
        record::split_options(&mut step, 0);
        self.record(step);
    }
}

impl Value<'_> {
    fn undefined() -> Self {
        Self::Term(Term::undefined())
    }

    fn is_undefined(&self) -> bool {
        matches!(self, Self::Term(term) if term.is_undefined())
    }
}

/// A term that only says what it stands for, such as the condition of being in a `catch`.
fn label(text: &str) -> Term {
    Term::new(Kind::Other, text, Vec::new(), &Place::default())
}

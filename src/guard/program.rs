//! The units of a script and the files that it imports, and where a value flows among them.

use std::collections::{HashMap, HashSet};

use super::{
    flatten::{collect_names, flatten},
    shape::{Mention, Within},
    unit::{Reach, Sort, Unit},
};
use crate::script::Tree;

/// How many calls deep a helper is followed.
const DEEPEST_HELPER: usize = 4;

pub struct Program {
    pub units: Vec<Unit>,
    /// For each name, the unit and part of each mention.
    mentions: HashMap<String, Vec<(usize, usize, Mention)>>,
}

/// What a value ends up as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// What a check looks at.
    Subject,
    Expected,
    /// What an action or a wait is aimed at.
    Target,
    Input,
    Condition,
    Address,
    Timeout,
    Callee,
    /// It is taken from the page, whatever becomes of it.
    Read,
}

#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub role: Role,
    pub unit: &'a Unit,
    /// Whether the value went into a locator on its way.
    pub within: Within,
}

impl Program {
    /// Each file with its path and text.
    pub fn new(files: &[(&str, &str, &Tree)], methods: &HashSet<String>) -> Self {
        let units: Vec<_> = files
            .iter()
            .flat_map(|(path, text, tree)| flatten(path, text, tree, methods))
            .collect();
        let mut mentions: HashMap<_, Vec<_>> = HashMap::new();
        for (index, unit) in units.iter().enumerate() {
            for (part, shape) in unit.parts.iter().enumerate() {
                for mention in &shape.mentions {
                    mentions.entry(mention.name.clone()).or_default().push((
                        index,
                        part,
                        mention.clone(),
                    ));
                }
            }
        }
        Self { units, mentions }
    }

    pub fn own_methods<'a>(trees: impl Iterator<Item = &'a Tree>) -> HashSet<String> {
        let mut names = HashSet::new();
        trees.for_each(|tree| collect_names(tree, &mut names));
        names
    }

    /// The mentions that may mean what `unit` defines, each with its unit and part.
    pub fn users<'a>(
        &'a self,
        unit: &'a Unit,
    ) -> impl Iterator<Item = (&'a Unit, usize, &'a Mention)> {
        let named =
            |names: &'a [String]| names.iter().flat_map(|name| self.mentions.get(name)).flatten();
        let own = named(&unit.defines).filter(move |(index, _, mention)| {
            let user = &self.units[*index];
            match unit.reach {
                Reach::Anywhere | Reach::Patched => true,
                Reach::Variable if unit.scope.is_empty() => {
                    user.path != unit.path || !mention.is_property
                }
                _ if mention.is_property || user.path != unit.path => false,
                Reach::Variable => user.scope.starts_with(&unit.scope),
                Reach::Assigned => true,
            }
        });
        // An object that is passed on whole takes its properties along. Its methods do not.
        let is_data =
            unit.method != "function" && unit.holes().is_empty() && unit.parameter.is_none();
        let whole = named(&unit.owners).filter(move |(index, _, mention)| {
            is_data && !mention.is_base && !self.units[*index].defines.contains(&mention.name)
        });
        own.chain(whole).map(|(index, part, mention)| (&self.units[*index], *part, mention))
    }

    /// Where the value of a part of `unit` ends up.
    pub fn uses<'a>(&'a self, unit: &'a Unit, part: usize, within: Within) -> Vec<Use<'a>> {
        self.follow(vec![(unit, part, within, false)])
    }

    pub fn uses_of_names<'a>(&'a self, unit: &'a Unit) -> Vec<Use<'a>> {
        self.uses_from(self.users(unit))
    }

    pub fn uses_from<'a>(
        &'a self,
        users: impl Iterator<Item = (&'a Unit, usize, &'a Mention)>,
    ) -> Vec<Use<'a>> {
        self.follow(users.map(|(unit, part, it)| (unit, part, it.within, it.is_called)).collect())
    }

    fn follow<'a>(&'a self, mut waiting: Vec<(&'a Unit, usize, Within, bool)>) -> Vec<Use<'a>> {
        let (mut uses, mut seen) = (Vec::new(), HashSet::new());
        while let Some((unit, part, within, is_called)) = waiting.pop() {
            if !seen.insert((std::ptr::from_ref(unit), part, within as u8, is_called)) {
                continue;
            }
            let is_parameter = |it: &&Unit| {
                it.parameter
                    .as_ref()
                    .is_some_and(|(name, index)| *name == unit.method && index + 1 == part)
            };
            let parameters: Vec<_> = self
                .units
                .iter()
                .filter(|_| unit.sort == Sort::Call)
                .filter(is_parameter)
                .collect();
            let role = match (unit.sort, part) {
                _ if within == Within::Timeout => Some(Role::Timeout),
                (Sort::Check | Sort::Action | Sort::Wait | Sort::Visit | Sort::Call, 0)
                    if is_called
                        && within == Within::Value
                        && unit.parts[0].holes.is_empty()
                        && unit.sort != Sort::Check =>
                {
                    Some(Role::Callee)
                }
                (Sort::Check, 0) => Some(Role::Subject),
                (Sort::Check, _) => Some(Role::Expected),
                (Sort::Action | Sort::Wait | Sort::Visit, 0)
                    if is_called && within == Within::Value =>
                {
                    Some(Role::Callee)
                }
                (Sort::Action | Sort::Wait | Sort::Visit, 0) => Some(Role::Target),
                (Sort::Action, 1) if unit.input().is_some() => Some(Role::Input),
                (Sort::Visit, 1) => Some(Role::Address),
                (Sort::Call | Sort::Declaration, 0) => Some(Role::Callee),
                (Sort::Call, _) if parameters.is_empty() && unit.method != "use" => {
                    Some(Role::Input)
                }
                (Sort::Condition, _) => Some(Role::Condition),
                _ => None,
            };
            let reads = unit.parts.get(part).is_some_and(|it| it.reads) && within != Within::Value;
            uses.extend(role.into_iter().chain(reads.then_some(Role::Read)).map(|role| Use {
                role,
                unit,
                within,
            }));
            if within != Within::Timeout {
                let onward = parameters.into_iter().chain([unit]).flat_map(|it| self.users(it));
                waiting.extend(onward.map(|(user, part, mention)| {
                    let is_first_locator = within == Within::Value;
                    (user, part, if is_first_locator { mention.within } else { within }, false)
                }));
            }
        }
        uses
    }

    /// What a call of one of the project's own functions leads to.
    pub fn inside<'a>(&'a self, call: &Unit) -> Vec<&'a Unit> {
        let called = |unit: &Unit| {
            unit.mentions()
                .into_iter()
                .filter(|it| it.is_called)
                .map(|it| format!("function {}", it.name))
                .collect::<Vec<_>>()
        };
        let is_playwrights = matches!(call.sort, Sort::Action | Sort::Wait | Sort::Visit);
        let (mut found, mut names): (Vec<&Unit>, _) =
            (Vec::new(), if is_playwrights { Vec::new() } else { called(call) });
        let mut seen = HashSet::new();
        for _ in 0..DEEPEST_HELPER {
            names.retain(|name| seen.insert(name.clone()));
            let next: Vec<_> = self
                .units
                .iter()
                .filter(|it| it.scope.iter().any(|it| names.contains(it)))
                .collect();
            names = next
                .iter()
                .filter(|it| !matches!(it.sort, Sort::Action | Sort::Wait | Sort::Visit))
                .flat_map(|it| called(it))
                .collect();
            found.extend(next);
        }
        found
    }
}

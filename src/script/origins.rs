//! Follows a variable back to the strings that it may hold, such as one column of a table.

use std::collections::HashSet;

use super::{
    Literal, Name, Script, Sources, Span,
    flow::{Data, MAX_DEPTH},
};

/// Helpers that call each other can multiply the ways back, so the search is bounded.
const MAX_STEPS: usize = 100_000;

/// The members that are still to be taken from a value, the next one last. `None` stands for any.
type Members<'a> = Vec<Option<&'a str>>;

impl Sources {
    /// The strings that `code` may be, where `user` has it inside `within`. `code` is a variable or
    /// a member of one. Functions are matched with their calls by name, so there can be too many.
    pub fn origins_of<'a>(
        &'a self,
        user: &'a Script,
        within: &Span,
        code: &str,
    ) -> Vec<(&'a Script, &'a Literal)> {
        let is_it = |span: &Span| within.contains(&span.start) && user.text[span.clone()] == *code;
        let used = user.flow().uses.iter().find(|it| is_it(&it.0));
        let mut waiting = Vec::from_iter(used.map(|it| (user, &it.1, Members::new())));
        let (mut found, mut seen) = (Vec::<(&Script, &Literal)>::new(), HashSet::new());
        while let Some((script, data, members)) = waiting.pop() {
            if seen.len() == MAX_STEPS {
                return Vec::new();
            }
            if members.len() > MAX_DEPTH
                || !seen.insert((std::ptr::from_ref(data), members.clone()))
            {
                continue;
            }
            match data {
                Data::Text(text) if members.is_empty() => found.push((script, text)),
                _ => waiting.extend(self.step_back(script, data, members)),
            }
        }
        found.sort_by_key(|&(script, text)| (&script.path, text.span.start));
        found.dedup_by(|a, b| a.0.path == b.0.path && a.1.span == b.1.span);
        found
    }

    /// Where `members` of `data` come from.
    fn step_back<'a>(
        &'a self,
        script: &'a Script,
        data: &'a Data,
        mut members: Members<'a>,
    ) -> Vec<(&'a Script, &'a Data, Members<'a>)> {
        let here = |data: &'a Data| (script, data);
        let next: Vec<(&Script, &Data)> = match data {
            Data::Text(_) | Data::Unknown => Vec::new(),
            Data::List(items) => match members.pop() {
                Some(Some(index)) => {
                    let item = index.parse::<usize>().ok().and_then(|it| items.get(it));
                    item.into_iter().map(here).collect()
                }
                Some(None) => items.iter().map(here).collect(),
                None => Vec::new(),
            },
            Data::Field(name, value) => match members.pop() {
                Some(wanted) if wanted.is_none_or(|it| it == name) => vec![here(value)],
                _ => Vec::new(),
            },
            Data::Either(choices) => choices.iter().map(here).collect(),
            Data::Variable(name, offset) => {
                script.flow().variable(name, *offset).into_iter().map(here).collect()
            }
            Data::Member(object, name) => {
                members.push(Some(name.as_str()));
                vec![here(object)]
            }
            Data::Each(list) => {
                members.push(None);
                vec![here(list)]
            }
            Data::Argument(function, index) => {
                let mut arguments = Vec::new();
                for caller in self.scripts.iter().filter(|it| it.text.contains(function.as_str())) {
                    let calls = caller.flow().calls.get(function).into_iter().flatten();
                    arguments.extend(calls.filter_map(|it| Some((caller, it.get(*index)?))));
                }
                arguments
            }
            Data::Module(specifier) => {
                let path = script.imported_files.get(specifier);
                match self.scripts.iter().find(|it| Some(&it.path) == path) {
                    Some(module) => module.flow().exports.iter().map(|it| (module, it)).collect(),
                    None => Vec::new(),
                }
            }
            Data::This => script.flow().fields.iter().map(here).collect(),
        };
        next.into_iter().map(|(script, data)| (script, data, members.clone())).collect()
    }
}

impl Script {
    /// Whether `name` is a helper's parameter or a loop's item, whatever else is called the same.
    pub fn is_parameter_or_item(&self, name: &Name) -> bool {
        let Some(mut value) = self.flow().variable(&name.text, name.offset) else { return false };
        if matches!(value, Data::Argument(..)) {
            return true;
        }
        while let Data::Member(object, _) = value {
            value = object;
        }
        matches!(value, Data::Each(_))
    }
}

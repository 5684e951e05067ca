//! Waits. Many scripts have no `expect`, and a wait is then how they check.

use super::{
    Rule,
    review::Review,
    sequence::precedes,
    unit::{Sort, Unit},
};
use crate::text::regex;

impl<'a> Review<'a> {
    /// Whether nothing after a wait of the old code would notice if it had waited for something else.
    pub fn has_last_word(&self, wait: &Unit) -> bool {
        let test = |it: &'_ Unit| it.scope.iter().find(|it| it.starts_with("test ")).cloned();
        // The steps of a Stepwright script follow one another, where tests stand alone.
        let is_chain = self
            .old
            .units
            .iter()
            .any(|it| it.path == wait.path && it.method == "step" && it.scope.is_empty());
        let mut later = self.old.units.iter().filter(|it| {
            it.path == wait.path && precedes(wait, it) && (is_chain || test(it) == test(wait))
        });
        !later.any(|it| {
            (it.sort == Sort::Check && it.method != "exit" && !it.is_negative()) || it.operates()
        })
    }

    /// For a pair that differs in more than its locator and its timeout.
    pub fn wait(&mut self, before: &'a Unit, after: &'a Unit) {
        let name = before.describe();
        let [old, new] = [before, after]
            .map(|it| it.parts.iter().skip(1).map(|it| it.text.as_str()).collect::<String>());
        let without = |pattern: &regex::Regex| {
            [&old, &new].map(|it| pattern.replace_all(it, "").replace("{}", ""))
        };
        let are_equal = |[old, new]: [String; 2]| old == new;
        let asks_no_less = |part: &str| new.matches(part).count() <= old.matches(part).count();
        let follows_visit = self.pairing.pairs.iter().any(|(was, is)| {
            was.sort == Sort::Visit
                && [was, is].map(|it| it.parts.get(1).map(|it| &it.text))
                    == [Some(&old), Some(&new)]
        });
        let is_new_path = are_equal(without(regex!(r"'[^']*/[^']*'")))
            && asks_no_less("*")
            && !regex!(r"'\**/'").is_match(&new);
        let objection = match () {
            () if before.is_negative() != after.is_negative() => {
                (Rule::WeakerMatcher, "the opposite")
            }
            () if !asks_no_less("'attached'") => (Rule::WeakerMatcher, "less"),
            () if are_equal(without(regex!(r"(state|waitUntil):'\w+',?")))
                || !before.is_step()
                || follows_visit
                || (is_new_path && !self.has_last_word(before)) =>
            {
                return self.remark(after, format!("{name} now waits for something else."));
            }
            () => (Rule::ExpectedValue, "something else, and what it waits for is what it expects"),
        };
        self.object(objection.0, after, format!("{name} now waits for {}", objection.1));
    }

    /// `heir` is another kind of wait, or a check.
    pub fn wait_replaced(&mut self, wait: &'a Unit, heir: &'a Unit) {
        let has_locator = |it: &Unit| it.holes().len() > 1;
        if has_locator(wait) && has_locator(heir) {
            self.holes(wait, heir);
        } else {
            self.ruling.is_unchecked |= self.has_last_word(wait);
        }
    }
}

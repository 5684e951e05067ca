//! Goes through what was removed, added and changed. `values` and `locators` judge the changes
//! that need to know where a value ends up, and `sequence` and `waits` those that depend on their place.

use super::{
    Objection, Rule, Ruling, Vouch,
    pairing::{Pairing, beyond, pair},
    program::{Program, Role},
    shape::Within,
    unit::{Reach, Sort, Unit},
};

pub struct Review<'a> {
    pub old: &'a Program,
    pub new: &'a Program,
    pub pairing: &'a Pairing<'a>,
    pub vouch: &'a Vouch<'a>,
    pub ruling: Ruling,
}

pub fn review(old: &Program, new: &Program, vouch: &Vouch) -> Ruling {
    let pairing = pair(&old.units, &new.units);
    let mut review = Review { old, new, pairing: &pairing, vouch, ruling: Ruling::default() };
    pairing.added.iter().for_each(|unit| review.added(unit));
    pairing.pairs.iter().for_each(|(before, after)| review.changed(before, after));
    let mut spare = pairing.added.clone();
    pairing.removed.iter().for_each(|unit| review.removed(unit, &mut spare));
    review.order();
    let acts = |unit: &Unit| unit.operates() || unit.sort == Sort::Check;
    review.ruling.is_unchecked |= !new.units.iter().any(acts) && new.units.iter().any(Unit::reads);
    review.ruling
}

impl<'a> Review<'a> {
    pub fn object(&mut self, rule: Rule, unit: &Unit, what: String) {
        self.ruling.objections.push(Objection {
            rule,
            place: format!("{}:{}", unit.path, unit.line),
            what,
        });
    }

    pub fn remark(&mut self, unit: &Unit, what: String) {
        let remark = format!("{}:{}: {what}", unit.path, unit.line);
        if !self.ruling.remarks.contains(&remark) {
            self.ruling.remarks.push(remark);
        }
    }

    fn marks(&mut self, before: Option<&Unit>, after: &'a Unit) {
        for mark in beyond(after.marks(), before.map(Unit::marks).unwrap_or_default()) {
            self.object(mark.rule, after, format!("it adds {}", mark.what));
        }
        // A helper that is there already may do what a repair must not.
        let known = before.map(|it| self.old.inside(it)).unwrap_or_default();
        let is_new = |unit: &&Unit| known.iter().all(|it| it.scope != unit.scope);
        for unit in self.new.inside(after).into_iter().filter(is_new) {
            let is_its_own = |rule| {
                matches!(rule, Rule::Position | Rule::Retries | Rule::Sleep)
                    && unit.scope.last().is_some_and(|it| {
                        !crate::text::regex!("(?i)sleep|delay|pause|wait|retry").is_match(it)
                    })
            };
            for mark in unit.marks().into_iter().filter(|it| !is_its_own(it.rule)) {
                self.object(
                    mark.rule,
                    after,
                    format!(
                        "it adds a call that leads to {} at {}:{}",
                        mark.what, unit.path, unit.line
                    ),
                );
            }
        }
    }

    fn added(&mut self, unit: &'a Unit) {
        self.marks(None, unit);
        self.timeouts(&[], unit);
        self.inserted(unit);
        if unit.operates() || (unit.sort == Sort::Call && unit.is_awaited) {
            self.remark(
                unit,
                format!("{} is new. Check that the app is meant to need it.", unit.describe()),
            );
        }

        // A new definition may take the place of one that the old code relies on.
        let was_defined = self
            .old
            .units
            .iter()
            .any(|it| it.defines.iter().any(|name| unit.defines.contains(name)));
        let is_same_value = |it: &&Unit| {
            it.defines == unit.defines
                && it.scope == unit.scope
                && it.sort != Sort::Data
                && unit.sort != Sort::Data
        };
        if (unit.reach == Reach::Anywhere && !was_defined)
            || self.pairing.removed.iter().any(is_same_value)
        {
            return;
        }
        let mentioned_before = |user: &Unit, name: &str| {
            let pair = self.pairing.pairs.iter().find(|it| std::ptr::eq(it.1, user));
            pair.is_some_and(|it| it.0.mentions().iter().any(|it| it.name == name))
        };
        let is_visible = |user: &Unit| unit.reach != Reach::Variable || user.path == unit.path;
        let users = self
            .new
            .users(unit)
            .filter(|(user, _, it)| is_visible(user) && mentioned_before(user, &it.name));
        let uses = self.new.uses_from(users);
        self.value(None, unit, None, &uses);
    }

    fn changed(&mut self, before: &'a Unit, after: &'a Unit) {
        let name = before.describe();
        let matters = |review: &Self| {
            before.is_step()
                || review.old.uses_of_names(before).iter().any(|it| it.within == Within::Value)
        };
        if let Some(fence) = beyond(after.fences.iter().collect(), before.fences.iter().collect())
            .first()
            .filter(|_| matters(self))
        {
            let how = match fence.rule {
                Rule::Swallowed => "is wrapped so that its failure is lost",
                Rule::Retries => "is now in a loop",
                _ => "now depends on a condition",
            };
            self.object(fence.rule, after, format!("{name} {how}"));
        }
        if before.is_step() && before.scope != after.scope {
            self.object(
                Rule::Unreachable,
                after,
                format!("{name} was moved into another function or test, which may never run"),
            );
        } else if after.exits_before > before.exits_before && matters(self) {
            self.object(
                Rule::Unreachable,
                after,
                format!("{name} now comes after a `return`, `break` or `continue`"),
            );
        }
        if before.is_awaited
            && !after.is_awaited
            && before.is_step()
            && (before.sort != Sort::Check
                || before.parts[0].text == "⌖"
                || before.method.contains("poll")
                || before.method.contains("re")
                || before.method.contains("toPass"))
        {
            self.object(Rule::NotAwaited, after, format!("{name} is no longer awaited"));
        }
        if after.is_lenient && !before.is_lenient && before.holes() == after.holes() {
            self.object(
                Rule::Position,
                after,
                format!("{name} now takes the first of several matches"),
            );
        }
        if before.gist() == after.gist()
            && before.holes() == after.holes()
            && before.timeouts() == after.timeouts()
        {
            return;
        }
        self.marks(Some(before), after);
        self.timeouts(&before.timeouts(), after);
        if before.gist() != after.gist() {
            self.contents(before, after);
        }
        if before.holes() != after.holes() {
            self.holes(before, after);
        }
    }

    /// `spare` are the new units that do not stand in for another yet.
    fn removed(&mut self, unit: &'a Unit, spare: &mut Vec<&'a Unit>) {
        let name = unit.describe();
        if !unit.is_step() {
            let still_mentions = |user: &Unit| {
                let pair = self.pairing.pairs.iter().find(|it| std::ptr::eq(it.0, user));
                pair.is_some_and(|it| {
                    it.1.mentions()
                        .iter()
                        .any(|it| unit.defines.contains(&it.name) || unit.owners.contains(&it.name))
                })
            };
            let uses = self.old.uses_from(self.old.users(unit).filter(|it| still_mentions(it.0)));
            return self.value(Some(unit), unit, None, &uses);
        }
        let inside = self.old.inside(unit);
        let is_beside = |it: &Unit| {
            it.path == unit.path
                && it.scope == unit.scope
                && (it.is_awaited || !unit.is_awaited)
                && it.exits_before <= unit.exits_before
                && beyond(it.fences.iter().collect(), unit.fences.iter().collect()).is_empty()
        };
        let does = |it: &Unit, deed: &dyn Fn(&Unit) -> bool| {
            deed(it) || self.new.inside(it).into_iter().any(deed)
        };
        let stands_in = |it: &&Unit| match unit.sort {
            Sort::Action if !unit.operates() => does(it, &|it| it.sort == Sort::Action),
            Sort::Action => {
                does(it, &Unit::operates) && (unit.method == "press" || !it.presses_idle_key())
            }
            Sort::Call
                if inside.iter().any(|it| it.operates())
                    && inside.iter().all(|it| it.sort != Sort::Check) =>
            {
                does(it, &Unit::operates)
            }
            Sort::Wait if !unit.is_negative() => does(it, &|it| {
                matches!(it.sort, Sort::Wait | Sort::Check) && it.is_step() && !it.is_negative()
            }),
            Sort::Wait => it.is_negative() && it.holes() == unit.holes(),
            _ => false,
        };
        let Some(position) = spare.iter().position(|it| is_beside(it) && stands_in(it)) else {
            let uses = self.old.uses_of_names(unit);
            let rule = if unit.sort == Sort::Data && uses.iter().any(|it| it.role == Role::Expected)
            {
                Rule::ExpectedValue
            } else {
                Rule::Removed
            };
            return self.object(rule, unit, format!("{name} is gone"));
        };
        let heir = spare.remove(position);
        let beside: Vec<_> =
            self.pairing.added.iter().copied().filter(|it| is_beside(it)).collect();
        self.replaced(unit, heir, &beside);
    }
}

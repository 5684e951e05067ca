//! A changed locator. An action may be pointed elsewhere, since the checks after it must still
//! hold. A check that is pointed elsewhere has nothing behind it.

use super::{
    Rule,
    marks::in_selector,
    pairing::beyond,
    program::{Role, Use},
    review::Review,
    shape::{Shape, Within, sought_by_selector},
    unit::{Sort, Unit},
};
use crate::text::{head, regex};

/// How a locator changed, in links or in the value of a constant.
#[derive(Default)]
pub struct Move {
    pub lost: Vec<String>,
    pub gained: Vec<String>,
    lost_texts: Vec<String>,
    /// It is a constant, which is a text where it is used as one.
    is_value: bool,
}

fn owned(items: Vec<&String>) -> Vec<String> {
    items.into_iter().cloned().collect()
}

impl Move {
    fn of_units(before: &Unit, after: &Unit) -> Self {
        let is_link = |it: &&String| !matches!(it.as_str(), "page" | "this.page" | "ctx.page");
        let [old, new] =
            [before, after].map(|it| it.holes().into_iter().filter(is_link).collect::<Vec<_>>());
        Self {
            lost: owned(beyond(old.clone(), new.clone())),
            gained: owned(beyond(new, old)),
            lost_texts: owned(beyond(before.sought(), after.sought())),
            is_value: false,
        }
    }

    pub fn of_value(old: Option<&Shape>, new: Option<&Shape>) -> Self {
        let [old, new] = [old, new].map(|it| {
            it.map_or("?".to_owned(), |it| it.literal.clone().unwrap_or(it.text.clone()))
        });
        let lost_texts = beyond(sought_by_selector(&old), sought_by_selector(&new));
        Self { lost: vec![old], gained: vec![new], lost_texts, is_value: true }
    }

    /// Only a container or a filter was added, so it finds some of what it found.
    fn narrows(&self) -> bool {
        let is_scoped = |old: &String, new: &String| {
            let [old, new] = [old, new].map(|it| it.trim_start_matches("locator('").to_owned());
            new.strip_suffix(&old).is_some_and(|it| it.ends_with(' ') && !it.contains(','))
        };
        match (&self.lost[..], &self.gained[..]) {
            ([old], [new]) => is_scoped(old, new),
            (lost, gained) => {
                lost.is_empty()
                    && gained
                        .iter()
                        .all(|it| !regex!(r"^or\(|^locator\('(\.\.|xpath=)").is_match(it))
            }
        }
    }

    /// The link that finds the element by its text still does, by another method or role.
    fn keeps_text(&self) -> bool {
        let finds_text = |link: &String| {
            regex!(r"^getBy(Text|Label|Placeholder|AltText|Title)|name:|^locator\('text=")
                .is_match(link)
        };
        self.lost_texts.is_empty()
            && !self.is_value
            && self.lost.len() == 1
            && self.gained.len() == 1
            && self.lost.iter().chain(&self.gained).all(finds_text)
    }
}

impl<'a> Review<'a> {
    pub fn holes(&mut self, before: &'a Unit, after: &'a Unit) {
        let parts = (0..before.parts.len())
            .filter(|&it| Some(&before.parts[it].holes) != after.parts.get(it).map(|it| &it.holes));
        let uses: Vec<_> =
            parts.flat_map(|part| self.old.uses(before, part, Within::Locator)).collect();
        let change = Move::of_units(before, after);
        if !(change.lost.is_empty() && change.gained.is_empty()) {
            self.moved(&change, after, &uses);
        }
    }

    /// Whether a step that was there already has made the same move, and so bears it out.
    fn is_also_made_by(&self, change: &Move, fits: impl Fn(&Unit) -> bool) -> bool {
        let has = |unit: &Unit, links: &[String]| {
            fits(unit) && links.iter().all(|link| unit.holes().contains(&link))
        };
        let changed = || self.pairing.pairs.iter().filter(|(old, new)| old.holes() != new.holes());
        let lost = changed()
            .map(|it| it.0)
            .chain(self.pairing.removed.iter().copied())
            .any(|it| has(it, &change.lost));
        lost && changed()
            .map(|it| it.1)
            .chain(self.pairing.added.iter().copied())
            .any(|it| has(it, &change.gained))
            && !change.lost.is_empty()
    }

    pub fn moved(&mut self, change: &Move, unit: &'a Unit, uses: &[Use<'a>]) {
        if change.is_value {
            for mark in beyond(in_selector(&change.gained[0]), in_selector(&change.lost[0])) {
                self.object(mark.rule, unit, format!("it adds {}", mark.what));
            }
        }
        let is_check = |it: &&Use| {
            matches!(it.role, Role::Subject | Role::Expected)
                || (it.role == Role::Condition && it.unit.guards_check)
        };
        let checks: Vec<_> = uses.iter().filter(is_check).collect();
        let waits = uses.iter().filter(|it| it.role == Role::Target && it.unit.sort == Sort::Wait);
        let watchers: Vec<_> = checks.iter().copied().chain(waits).collect();
        let is_specific = |it: &&Use| {
            !it.unit.is_negative()
                && (it.unit.parts.len() > 1 || it.unit.parts[0].text.contains('\''))
        };
        self.ruling.reads_unchecked |=
            uses.iter().any(|it| it.role == Role::Read && it.unit.sort == Sort::Data)
                && !checks.iter().any(is_specific);
        let Some(first) = watchers.first() else { return };

        let [old, new] = [&change.lost, &change.gained].map(|it| {
            if it.is_empty() { "the same locator".to_owned() } else { head(&it.join("."), 150) }
        });
        let how = if change.lost.is_empty() {
            format!("is narrowed by {new}")
        } else {
            format!("went from {old} to {new}")
        };
        let about = |it: &Use| {
            format!(
                "the locator of {} at {}:{} {how}",
                it.unit.describe(),
                it.unit.path,
                it.unit.line
            )
        };
        // Operating an element proves that it is there, and the later checks that it was the right one.
        let is_target = |it: &Use| it.role == Role::Target && it.unit.operates();
        let is_whole = |check: &&Use| {
            check.unit.sought().is_empty()
                || check.unit.line == unit.line
                || change.lost_texts.is_empty()
        };
        if (uses.iter().any(is_target) && watchers.iter().all(is_whole))
            || self.is_also_made_by(change, Unit::operates)
        {
            return self.remark(
                unit,
                format!("{}, as did that of the step which operates it.", about(first)),
            );
        }
        let sought = watchers.iter().find(|it| it.within == Within::Sought && change.is_value);
        if let Some(check) = sought.or(Some(first).filter(|_| !change.lost_texts.is_empty())) {
            return self.object(
                Rule::ExpectedValue,
                unit,
                format!("{}, and the text that it looks for is what it expects", about(check)),
            );
        }
        let is_positive =
            |it: &Unit| matches!(it.sort, Sort::Check | Sort::Wait) && !it.is_negative();
        if let Some(check) = watchers.iter().find(|it| it.unit.is_negative()) {
            let is_seen_too = checks.iter().any(|it| is_positive(it.unit))
                || self.is_also_made_by(change, |it| it.sort == Sort::Check && is_positive(it));
            if !is_seen_too {
                return self.object(
                    Rule::NegativeAssertion,
                    unit,
                    format!("{}, and it passes for anything that is not there", about(check)),
                );
            }
        }
        let counts = checks.iter().any(|it| {
            it.unit.method.contains("Count") || it.unit.parts[0].text.contains(".count(")
        });
        let finds_anything =
            change.gained.iter().any(|it| {
                regex!(r"^(locator\(')?(body|html|\*|:root|div|main)('\))?$").is_match(it)
            }) && !change.narrows();
        let needs_evidence = checks.iter().any(|it| is_positive(it.unit))
            && !(change.keeps_text() || (change.narrows() && !counts));
        if finds_anything || (needs_evidence && !(self.vouch)(&change.lost, &change.gained)) {
            return self.object(
                Rule::MovedAssertion,
                unit,
                format!("{}, and nothing shows that it is the same element", about(first)),
            );
        }
        self.remark(unit, format!("{}. Check that it is the same element.", about(first)));
    }
}

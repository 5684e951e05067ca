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
    gained_texts: Vec<String>,
    /// It is a constant, which is a text where it is used as one.
    is_value: bool,
}

fn owned(items: Vec<&String>) -> Vec<String> {
    items.into_iter().cloned().collect()
}

impl Move {
    /// `constants` are new definitions, into which a locator may have been moved.
    fn of_units(before: &Unit, after: &Unit, constants: &[&Unit]) -> Self {
        let is_used = |it: &&&Unit| {
            it.sort == Sort::Data && it.defines.iter().any(|name| after.holes().contains(&name))
        };
        let after: Vec<_> = constants.iter().filter(is_used).copied().chain([after]).collect();
        let is_link = |link: &&String| {
            !matches!(link.as_str(), "page" | "this.page" | "ctx.page")
                && after[..after.len() - 1].iter().all(|it| !it.defines.contains(link))
        };
        let old: Vec<_> = before.holes().into_iter().filter(is_link).collect();
        let new: Vec<_> = after.iter().flat_map(|it| it.holes()).filter(is_link).collect();
        let sought: Vec<_> = after.iter().flat_map(|it| it.sought()).collect();
        Self {
            lost: owned(beyond(old.clone(), new.clone())),
            gained: owned(beyond(new, old)),
            lost_texts: owned(beyond(before.sought(), sought.clone())),
            gained_texts: owned(beyond(sought, before.sought())),
            is_value: false,
        }
    }

    /// It picked a record or a choice by a text, and no longer has that text.
    fn picks_another(&self) -> bool {
        let picks = |link: &String| {
            regex!(r"^getByRole\('(option|radio|row|cell|gridcell|listitem|article)'|hasText:|:has-text\(").is_match(link)
        };
        let gained = self.gained.concat().to_lowercase();
        let is_kept = |text: &String| gained.contains(&text.to_lowercase()) || text.contains(':');
        let is_control = |link: &String| regex!(r"^locator\('(button|a)\b").is_match(link);
        self.lost.iter().any(|link| {
            picks(link)
                && !is_control(link)
                && self.lost_texts.iter().any(|it| link.contains(it) && !is_kept(it))
        })
    }

    /// A filter that is added to a check may leave only what the check wants to see.
    fn filters(&self) -> bool {
        let is_filter = |link: &String| {
            regex!(r"^(getByText|and)\(|has(Not)?(Text)?:|:(has-)?text|text=|:not\(").is_match(link)
        };
        self.gained.iter().any(is_filter) && (!self.gained_texts.is_empty() || self.lost.is_empty())
    }

    pub fn of_value(old: Option<&Shape>, new: Option<&Shape>) -> Self {
        let [old, new] = [old, new].map(|it| {
            it.map_or("?".to_owned(), |it| it.literal.clone().unwrap_or(it.text.clone()))
        });
        let lost_texts = beyond(sought_by_selector(&old), sought_by_selector(&new));
        let gained_texts = beyond(sought_by_selector(&new), sought_by_selector(&old));
        Self { lost: vec![old], gained: vec![new], lost_texts, gained_texts, is_value: true }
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

    /// The link that finds the element by its text still does, and asks for no other sort of element.
    fn keeps_text(&self) -> bool {
        let finds_text = |link: &String| {
            regex!(r"^getBy(Text|Label|Placeholder|AltText|Title)|name:|^locator\('text=")
                .is_match(link)
        };
        let sort = |link: &String| {
            let role = regex!(r"^getByRole\('(\w+)'").captures(link)?[1].to_owned();
            Some(regex!("^(link|button|menuitem|tab)$").replace(&role, "control").into_owned())
        };
        self.lost_texts.is_empty()
            && !self.is_value
            && self.lost.len() == 1
            && self.gained.len() == 1
            && self.lost.iter().chain(&self.gained).all(finds_text)
            && sort(&self.lost[0]).is_none_or(|it| Some(it) == sort(&self.gained[0]))
    }
}

impl<'a> Review<'a> {
    pub fn holes(&mut self, before: &'a Unit, after: &'a Unit) {
        let parts = (0..before.parts.len())
            .filter(|&it| Some(&before.parts[it].holes) != after.parts.get(it).map(|it| &it.holes));
        let uses: Vec<_> =
            parts.flat_map(|part| self.old.uses(before, part, Within::Locator)).collect();
        let change = Move::of_units(before, after, &self.pairing.added);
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
        let operated = || uses.iter().filter(|it| it.role == Role::Target && it.unit.operates());
        if operated().next().is_some()
            && change.picks_another()
            && !(self.vouch)(&change.lost, &change.gained)
        {
            let what = format!(
                "it no longer picks \"{}\", which is the script's data",
                change.lost_texts.join(" ")
            );
            return self.object(Rule::InputValue, unit, what);
        }
        // The label of a box to tick may be reworded, or be that of the next box.
        let is_reworded = |old: &String| {
            change.gained_texts.iter().any(|new| new.to_lowercase().contains(&old.to_lowercase()))
        };
        self.ruling.is_unchecked |= operated().any(|it| it.unit.method == "check")
            && !change.lost_texts.iter().all(is_reworded);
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
        self.ruling.is_unchecked |=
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
        let is_decisive = |it: &&Use| it.unit.sort != Sort::Wait || self.has_last_word(it.unit);
        let is_asserted = watchers.iter().any(|it| is_positive(it.unit) && is_decisive(it));
        let is_narrowed = change.narrows() && !counts && !change.filters();
        let needs_evidence = is_asserted && !(change.keeps_text() || is_narrowed);
        // Of several elements, the one that has the expected value is an easy pick.
        self.ruling.is_unchecked |= is_narrowed && checks.iter().any(is_specific);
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

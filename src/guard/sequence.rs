//! What a step means by its place among the others. Units are stored in the order of the source.

use super::{
    Rule,
    review::Review,
    unit::{Sort, Unit},
    vocabulary,
};
use crate::text::regex;

pub fn precedes(a: &Unit, b: &Unit) -> bool {
    std::ptr::from_ref(a) < std::ptr::from_ref(b)
}

fn is_deed(unit: &Unit) -> bool {
    matches!(unit.sort, Sort::Action | Sort::Call | Sort::Visit)
        && !vocabulary::APPROACHES.contains(&unit.method.as_str())
}

/// Whether `unit` puts another value into the field that `earlier` has filled, however it is named.
fn overwrites(unit: &Unit, earlier: &Unit) -> bool {
    let is_entered = |it: &Unit| it.method != "press" && it.input().is_some();
    let differs =
        (is_entered(earlier) && is_entered(unit) && earlier.parts[1].text != unit.parts[1].text)
            || matches!(
                (earlier.method.as_str(), unit.method.as_str()),
                ("check", "uncheck") | ("uncheck", "check")
            );
    let names = |it: &Unit| {
        let last = it
            .holes()
            .last()
            .map_or("", |it| it.split_once('(').map_or("", |it| it.1))
            .to_lowercase();
        let words = regex!(r"[\w-]+").find_iter(&last).map(|it| it.as_str().to_owned());
        words
            .filter(|it| {
                !regex!("^(input|textarea|select|textbox|name|id|exact|true)$").is_match(it)
            })
            .collect::<Vec<_>>()
    };
    let containers =
        |it: &'_ Unit| it.holes().into_iter().rev().skip(1).cloned().collect::<Vec<_>>();
    differs
        && precedes(earlier, unit)
        && !names(unit).is_empty()
        && names(unit) == names(earlier)
        && containers(unit) == containers(earlier)
}

impl<'a> Review<'a> {
    /// For a unit that is new.
    pub fn inserted(&mut self, unit: &'a Unit) {
        let kept = self.pairing.pairs.iter().map(|it| it.1);
        let kept: Vec<_> =
            kept.filter(|it| it.path == unit.path && it.scope == unit.scope).collect();
        if kept.iter().any(|it| overwrites(unit, it)) {
            self.object(
                Rule::InputValue,
                unit,
                "it enters another value over the one that the script has entered".into(),
            );
        }
        if unit.sort == Sort::Wait && unit.fences.iter().any(|it| it.rule == Rule::Swallowed) {
            self.object(
                Rule::Sleep,
                unit,
                "it adds a wait that may run out, which is a sleep".into(),
            );
        }
        if unit.method == "addLocatorHandler" && unit.is_about_trouble() {
            self.object(
                Rule::Retries,
                unit,
                "it adds a handler that gets past a failure of the app".into(),
            );
        }
        if !unit.operates() || unit.input().is_some() {
            return;
        }

        let before =
            kept.iter().filter(|it| is_deed(it) && precedes(it, unit)).max_by_key(|it| it.line);
        let mut later: Vec<_> = kept.iter().filter(|it| precedes(unit, it)).collect();
        later.sort_by_key(|it| it.line);
        let is_same = |it: &&&Unit| it.gist() == unit.gist() && it.holes() == unit.holes();
        let says = |pattern: &regex::Regex| unit.holes().iter().any(|it| pattern.is_match(it));
        // A wizard with one more page takes one more "Next".
        if (before.as_ref().is_some_and(is_same) && !says(regex!("(?i)next|continue")))
            || says(regex!("(?i)retry|try.?again"))
        {
            self.object(
                Rule::Retries,
                unit,
                format!("{} tries again what the script has just done", unit.describe()),
            );
        }
        let mut checks = later.into_iter().take_while(|it| !is_deed(it));
        if let Some(check) = checks
            .find(|it| it.is_negative() && it.is_about_trouble())
            .filter(|_| before.is_some() && self.pairing.removed.is_empty())
        {
            let what = format!(
                "{} may clear away the error that {} looks for",
                unit.describe(),
                check.describe()
            );
            self.object(Rule::NegativeAssertion, unit, what);
        }
    }

    /// A check that has changed places with an action sees another page than it did.
    pub fn order(&mut self) {
        let pairs = &self.pairing.pairs;
        for (check, moved) in pairs.iter().filter(|it| it.0.sort == Sort::Check) {
            let mut deeds = pairs
                .iter()
                .filter(|(it, _)| it.path == check.path && it.scope == check.scope && is_deed(it));
            let Some((deed, now)) =
                deeds.find(|(was, is)| precedes(was, check) != precedes(is, moved))
            else {
                continue;
            };
            // Equal units are paired in order, so one that was added in front takes its twin's partner.
            let has_twin = |of: &Unit| {
                self.pairing.added.iter().any(|it| {
                    it.gist() == of.gist() && it.holes() == of.holes() && precedes(of, it)
                })
            };
            let (side, forward) =
                if precedes(deed, check) { ("before", moved) } else { ("after", now) };
            if !has_twin(forward) {
                self.object(
                    Rule::MovedAssertion,
                    moved,
                    format!("{} now comes {side} {}", check.describe(), deed.describe()),
                );
            }
        }
    }
}

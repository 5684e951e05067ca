//! Compares how a step changed the page in two runs.
//!
//! Only changes are compared, so whatever else a release has altered does not count. A change in
//! one run is matched by the same change at any later moment of the other, since an app may be
//! quicker in one run than in the other.

use std::rc::Rc;

use super::{
    Difference,
    facts::{Fact, Facts},
};

/// How many examples a difference shows.
const EXAMPLES: usize = 3;

/// The pages of one run around a step.
pub struct Pages {
    pub before: Rc<Facts>,
    /// When the next action found its element, or else at the end.
    pub after: Rc<Facts>,
    /// Every page after `before`.
    pub later: Vec<Rc<Facts>>,
}

/// What is left out of the comparison.
#[derive(Default)]
pub struct Leeway<'a> {
    /// The name of the element that is operated. That it is ticked or filled shows nothing.
    pub target: Option<String>,
    /// What appears only in the new run may come from a step that the edit has added.
    pub allows_extra: bool,
    /// A baseline of format 1 has no states, and shows hidden elements too.
    pub is_old_page_vague: bool,
    /// The pages of a second run of the new code. What they lack is noise.
    pub repeat: &'a [Rc<Facts>],
}

#[derive(Default)]
pub struct PageChange {
    /// Whether both runs made a change that says something about the step.
    pub agrees: bool,
    /// Whether elements of the same roles appeared, whatever they say.
    pub has_same_structure: bool,
    /// Whether both runs brought up some content, and the changes were the same in every detail.
    pub is_exact: bool,
    pub difference: Option<Difference>,
}

/// The changes of one kind: those of both runs, of the old alone, and of the new alone.
#[derive(Default)]
struct Tally<'a> {
    shared: Vec<&'a Fact>,
    missing: Vec<&'a Fact>,
    extra: Vec<&'a Fact>,
}

impl<'a> Tally<'a> {
    fn only(&self, fits: impl Fn(&Fact) -> bool) -> Self {
        let keep = |facts: &[&'a Fact]| facts.iter().copied().filter(|it| fits(it)).collect();
        Self { shared: keep(&self.shared), missing: keep(&self.missing), extra: keep(&self.extra) }
    }

    /// A release may reword or add a little, but more must be the same than not.
    fn differs(&self) -> bool {
        let differing = self.missing.len().max(self.extra.len());
        differing > 0 && differing >= self.shared.len()
    }
}

pub fn compare(old: &Pages, new: &Pages, leeway: &Leeway) -> PageChange {
    let counts = |fact: &Fact| !(leeway.is_old_page_vague && matches!(fact, Fact::State { .. }));
    let (appeared, vanished) =
        (appeared(old, new, leeway).only(counts), vanished(old, new, leeway).only(counts));
    let is_target = |fact: &Fact| matches!(fact, Fact::State { name, .. } if Some(name) == leeway.target.as_ref());
    let is_content = |fact: &Fact| !fact.is_role() && !is_target(fact);
    let structure = appeared.only(Fact::is_role);
    let content = [appeared.only(is_content), vanished.only(is_content)];
    let order = order(old, new);

    let shown = |facts: &[&Fact], on: &Facts, verb: &str| -> Vec<String> {
        facts.iter().take(EXAMPLES).map(|it| format!("{verb} {}", on.shown(it))).collect()
    };
    let of_appeared = |tally: &Tally| Difference::PageChange {
        missing: shown(&tally.missing, &old.after, "brought up"),
        extra: shown(&tally.extra, &new.after, "brings up"),
    };
    let difference = if let Some(difference) = other_data(old, new, &content) {
        Some(difference)
    } else if order == Some(false) {
        Some(Difference::Order)
    } else if content[0].differs() {
        Some(of_appeared(&content[0]))
    } else if content[1].differs() {
        Some(Difference::PageChange {
            missing: shown(&content[1].missing, &old.before, "took away"),
            extra: shown(&content[1].extra, &new.before, "takes away"),
        })
    } else if structure.differs() && content[0].shared.is_empty() {
        Some(of_appeared(&structure))
    } else {
        None
    };
    let has_shared = content.iter().any(|it| !it.shared.is_empty()) || !structure.shared.is_empty();
    PageChange {
        agrees: difference.is_none() && (has_shared || order == Some(true)),
        has_same_structure: !structure.shared.is_empty() && !structure.differs(),
        is_exact: !content[0].shared.is_empty()
            && content.iter().all(|it| it.missing.is_empty() && it.extra.is_empty()),
        difference,
    }
}

fn appeared<'a>(old: &'a Pages, new: &'a Pages, leeway: &Leeway) -> Tally<'a> {
    // It also counts when the other run had that much of it all along.
    let appears = |fact: &Fact, count: usize, other: &Pages, pages: &[Rc<Facts>]| {
        pages
            .iter()
            .any(|page| page.count(fact) > other.before.count(fact) || page.count(fact) >= count)
    };
    let new_facts = new.before.appeared_in(&new.after);
    // An added step may do more than the old one, but may not replace the value that it set.
    let is_overwritten = |fact: &Fact| {
        leeway.allows_extra
            && new.after.count(fact) == 0
            && new_facts.iter().any(|it| it.is_other_value_for(fact))
    };
    let mut tally = Tally::default();
    for fact in old.before.appeared_in(&old.after) {
        let is_shared = [&new.later[..], leeway.repeat]
            .iter()
            .any(|it| appears(fact, old.after.count(fact), new, it));
        if is_shared && !is_overwritten(fact) {
            tally.shared.push(fact);
        } else {
            tally.missing.push(fact);
        }
    }
    if leeway.is_old_page_vague {
        return tally;
    }
    for fact in new_facts {
        let is_allowed =
            leeway.allows_extra && !tally.missing.iter().any(|it| fact.is_other_value_for(it));
        if is_allowed || appears(fact, new.after.count(fact), old, &old.later) {
            continue;
        }
        let is_noise =
            !leeway.repeat.is_empty() && leeway.repeat.iter().all(|it| it.count(fact) == 0);
        if !is_noise {
            tally.extra.push(fact);
        } else if let Some(twin) = closest(fact, &tally.missing) {
            // The old run showed its own order number or time in this place.
            tally.missing.remove(twin);
        }
    }
    tally
}

fn closest(fact: &Fact, among: &[&Fact]) -> Option<usize> {
    let similarity = |other: &Fact| match (fact, other) {
        (Fact::Text(a), Fact::Text(b)) => Some(strsim::normalized_levenshtein(a, b)),
        (Fact::State { name: a, .. }, Fact::State { name: b, .. }) if a == b => Some(1.0),
        _ => None,
    };
    let scored = among.iter().enumerate().filter_map(|(index, it)| Some((index, similarity(it)?)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// Only what both runs had before the step can be compared.
fn vanished<'a>(old: &'a Pages, new: &'a Pages, leeway: &Leeway) -> Tally<'a> {
    let vanishes = |fact: &Fact, run: &Pages| {
        run.later.iter().any(|it| it.count(fact) < run.before.count(fact))
    };
    let mut tally = Tally::default();
    for fact in old.before.vanished_in(&old.after).into_iter().filter(|it| new.before.count(it) > 0)
    {
        if vanishes(fact, new) { tally.shared.push(fact) } else { tally.missing.push(fact) }
    }
    if !leeway.is_old_page_vague {
        let gone = new.before.vanished_in(&new.after).into_iter();
        tally.extra = gone.filter(|it| old.before.count(it) > 0 && !vanishes(it, old)).collect();
    }
    tally
}

/// No rewording explains it when each run took away, or named, something that both had on the
/// page, or when one field holds another value in each.
fn other_data(old: &Pages, new: &Pages, [appeared, vanished]: &[Tally; 2]) -> Option<Difference> {
    let text = |facts: &[&'_ Fact]| {
        facts.iter().find(|it| it.text().is_some()).map(|it| old.before.shown(it))
    };
    if let Some((old, new)) = text(&vanished.missing).zip(text(&vanished.extra)) {
        return Some(Difference::OtherData { old, new });
    }
    for was in &appeared.missing {
        if let Some(is) = appeared.extra.iter().find(|it| it.is_other_value_for(was)) {
            let new = new.after.shown(is).replace("with its value", "with another value");
            return Some(Difference::OtherData { old: old.after.shown(was), new });
        }
    }
    let named_only_in = |own: &[&Fact], other: &[&Fact]| {
        let names = |facts: &[&Fact], known: &str| {
            facts.iter().filter_map(|it| it.text()).any(|it| it.contains(known))
        };
        let known =
            old.before.texts.iter().filter(|it| !own.is_empty() && new.before.count(it) > 0);
        let mut named = known.filter(|it| {
            it.text()
                .is_some_and(|it| it.chars().count() > 1 && names(own, it) && !names(other, it))
        });
        named.next().map(|it| old.before.shown(it))
    };
    let old_name = named_only_in(&appeared.missing, &appeared.extra)?;
    Some(Difference::OtherData {
        old: old_name,
        new: named_only_in(&appeared.extra, &appeared.missing)?,
    })
}

/// Whether both runs put the page's texts in the same order. It is `None` when neither moved any.
fn order(old: &Pages, new: &Pages) -> Option<bool> {
    let pages = [&old.before, &old.after, &new.before, &new.after];
    let order_on = |page: &Facts| -> Vec<Fact> {
        page.texts
            .iter()
            .filter(|it| pages.iter().all(|page| page.count(it) == 1))
            .cloned()
            .collect()
    };
    let [old_before, old_after, new_before, new_after] = pages.map(|page| order_on(page));
    if old_before != new_before || (old_before == old_after && new_before == new_after) {
        return None;
    }
    let reaches =
        |run: &Pages, order: &[Fact]| run.later.iter().any(|page| order_on(page) == order);
    let is_old_matched = old_after == old_before || reaches(new, &old_after);
    let is_new_matched = new_after == new_before || reaches(old, &new_after);
    Some(is_old_matched && is_new_matched)
}

//! Whether the best candidate has enough of the old element to be taken for it.

use super::{
    Certainty, Sheet,
    score::{At, Likeness, Scales, is_anchored, place},
    vocabulary::{NONE, Word},
};
use crate::healer::{fit::Kind, words};

/// How much of the old element's place the new page still has: the best that any element with its
/// tag can show.
#[derive(Clone, Copy)]
pub struct Home(f32);

impl Home {
    pub fn of(old: At, new: &Sheet) -> Self {
        let alike = (0..new.profiles.len()).map(|it| At(new, it));
        let alike =
            alike.filter(|it| !it.profile().is_blank && it.profile().tag == old.profile().tag);
        Self(alike.map(|it| place(old, it)).fold(0.0, f32::max))
    }

    /// The old place still stands, and the candidate is elsewhere, among other words. That is how a
    /// menu's twin in the footer looks once the real one is gone.
    pub fn is_left_by(self, candidate: &Likeness) -> bool {
        self.0 >= 0.85 && self.0 - candidate.place > 0.06 && !is_over(candidate.near, 0.15)
    }

    /// The page was rebuilt, and nothing is nearer to the old place than the candidate.
    fn is_nearest_to(self, candidate: &Likeness) -> bool {
        self.0 - candidate.place <= 0.05 && candidate.place >= 0.45
    }
}

fn is_over(value: Option<f32>, least: f32) -> bool {
    value.is_some_and(|it| it >= least)
}

fn is_same(value: Option<f32>) -> bool {
    is_over(value, 0.99)
}

impl Scales<'_> {
    fn is_respelled(&self, old: At, own: &[Word], other: &[Word]) -> bool {
        let kind = if old.profile().is_control { Kind::Clickable } else { Kind::Content };
        let [own, other] = [own, other].map(|all| {
            let spelled: Vec<_> = all.iter().map(|&it| self.vocabulary.spelling(it)).collect();
            words::purpose(&spelled.join(" "), kind)
        });
        words::same(&own, &other)
    }

    /// Whether `element` is the only one on its page with this id or test id, a running number aside.
    fn is_own_hook(&self, element: At, hook: Word) -> bool {
        let stem = |hook: Word| self.vocabulary.spelling(hook).trim_end_matches(char::is_numeric);
        let mut all = element.0.profiles.iter().enumerate();
        !all.any(|(index, it)| {
            [it.id, it.test_id].iter().any(|&it| it != NONE && stem(it) == stem(hook))
                && !element.0.are_nested(index, element.1)
        })
    }

    /// Whether their ids and test ids say only what sort of thing they are, as `menu-item` does.
    pub fn has_common_hooks(&self, old: At, new: At) -> bool {
        [old, new].into_iter().any(|element| {
            let hooks = [element.profile().id, element.profile().test_id];
            hooks != [NONE; 2]
                && !hooks.iter().any(|&it| it != NONE && self.is_own_hook(element, it))
        })
    }

    /// With what the candidate has kept, as noun phrases.
    pub fn judge(
        &self,
        old: At,
        new: At,
        likeness: Likeness,
        home: Home,
    ) -> (Option<Certainty>, Vec<&'static str>) {
        let (own, other) = (old.profile(), new.profile());
        let has_name = is_same(likeness.words) && !likeness.is_number;
        let is_respelled = self.is_respelled(old, old.hooks(), new.hooks());
        let is_reworded = likeness.words.is_some() && !has_name && !likeness.is_number;
        let has_hook = (is_same(likeness.id) || is_respelled)
            && !(is_reworded && self.has_common_hooks(old, new));
        // Two forms may each have a field of one name, where an id is the page's only one.
        let has_id = has_hook
            && [own.id, own.test_id]
                .iter()
                .any(|&it| it != NONE && (is_respelled || [other.id, other.test_id].contains(&it)));
        let has_class = is_same(likeness.classes)
            || self.is_respelled(old, old.class_words(), new.class_words());
        let is_in_place = likeness.place >= 0.75 && likeness.near.is_none_or(|it| it >= 0.45);
        let signs = [
            (has_name, "its name"),
            (has_hook, "its id, test id or field name"),
            (is_same(likeness.href), "its address"),
            (has_class, "its classes"),
            (is_over(likeness.near, 0.45), "the text around it"),
            (likeness.place >= 0.75, "its place"),
        ];
        let kept = signs.iter().filter(|it| it.0).map(|it| it.1).collect();

        let is_at_home = is_over(likeness.near, 0.15)
            || likeness.place >= 0.7
            || is_over(likeness.classes, 0.6)
            || home.is_nearest_to(&likeness);
        let goes_elsewhere =
            likeness.href.is_some_and(|it| it < 0.3) && other.href != NONE && !is_in_place;
        let is_renamed = likeness.words.is_some_and(|it| it < 0.25)
            && !likeness.is_number
            && new.names().next().is_some();
        let has_no_name = likeness.words.is_none() || likeness.is_number || !own.is_control;
        let is_same_figure = !own.is_control
            && likeness.is_number
            && is_over(likeness.near, 0.7)
            && likeness.sort >= 0.9
            && (is_over(likeness.hooks, 0.3) || is_over(likeness.classes, 0.3));
        let by_looks = (has_hook
            && (has_name
                || is_in_place
                || is_over(likeness.near, 0.15)
                || likeness.words.is_none()))
            || (has_name && is_at_home && !goes_elsewhere)
            || (is_same(likeness.href) && is_at_home && (!is_renamed || is_in_place))
            || (is_in_place
                && has_class
                && has_no_name
                && likeness.href.is_none_or(|it| it >= 0.5))
            || (is_in_place && is_same_figure);
        let is_identified = match has_id {
            true => likeness.share() >= 0.4,
            false => by_looks && likeness.share() >= 0.5 && !home.is_left_by(&likeness),
        };
        let has_other_hooks =
            (likeness.id.is_some() && !has_hook) || is_anchored(old, new) == Some(false);
        let is_relabelled = || {
            let has_own_hook = has_hook && !self.has_common_hooks(old, new);
            !has_own_hook
                && !is_same(likeness.href)
                && self.is_relabelled(old, new, !own.is_control && likeness.is_number)
        };
        let certainty = match likeness.sort >= 0.5 {
            is_same_sort
                if is_identified && (is_same_sort || has_name || has_hook || has_class) =>
            {
                match is_relabelled() {
                    false => Some(Certainty::Certain),
                    // A trial is a real click, which two signs of another purpose are too many for.
                    true => (!has_other_hooks).then_some(Certainty::Likely),
                }
            }
            _ if has_other_hooks && is_relabelled() => None,
            true if is_in_place || (is_over(likeness.words, 0.4) && (is_at_home || has_hook)) => {
                Some(Certainty::Likely)
            }
            _ => None,
        };
        (certainty, kept)
    }
}

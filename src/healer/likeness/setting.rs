//! What stands around an element and gives it its meaning: a heading, or the label of a figure.

use super::{
    score::{At, Scales},
    vocabulary::Word,
};

/// In words. A container that says more holds several figures.
const LONGEST_LABEL: usize = 6;

impl Scales<'_> {
    /// The headings of the parts of the page that `element` is in, nearest first.
    fn headings<'a>(&self, element: At<'a>) -> impl Iterator<Item = &'a [Word]> {
        let above: Vec<_> = element.0.lineage(element.1).skip(1).collect();
        let heads_it = move |it: &At| {
            let is_heading = self.vocabulary.spelling(it.profile().role) == "heading"
                || self.vocabulary.spelling(it.profile().tag) == "legend";
            // A heading may be wrapped, in something that says little else.
            let mut wrappers =
                it.lineage().take_while(|own| own.text().len() <= it.text().len() + 2);
            is_heading
                && !above.contains(&it.1)
                && wrappers.any(|own| own.lineage().nth(1).is_some_and(|it| above.contains(&it.1)))
        };
        (0..element.1).rev().map(move |it| At(element.0, it)).filter(heads_it).map(At::text)
    }

    fn label_of(&self, figure: At) -> Vec<Word> {
        let worded =
            |text: &[Word]| text.iter().copied().filter(|&it| !self.is_number(it)).collect();
        let around =
            figure.lineage().map(|it| worded(it.text())).find(|it: &Vec<_>| !it.is_empty());
        around.filter(|it| it.len() <= LONGEST_LABEL).unwrap_or_else(|| {
            let before = figure.0.said(&figure.profile().near[0]);
            worded(&before[before.len().saturating_sub(1)..])
        })
    }

    /// Whether `new` stands under another heading than `old` did, or beside another label.
    pub fn is_relabelled(&self, old: At, new: At, is_figure: bool) -> bool {
        let lacks = |a: &[Word], b: &[Word]| a.iter().any(|it| !b.contains(it));
        let differ = |a: &[Word], b: &[Word]| lacks(a, b) && lacks(b, a);
        let has_other_heading = self.headings(old).next().is_some_and(|was| {
            let mut now = self.headings(new).peekable();
            now.peek().is_some() && now.all(|is| differ(was, is))
        });
        has_other_heading || (is_figure && differ(&self.label_of(old), &self.label_of(new)))
    }
}

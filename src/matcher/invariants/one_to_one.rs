//! One to one: a candidate that stood beside the old element on the old page is that other element.
//!
//! Another old element is a rival for a candidate only when the candidate has its name or id. A
//! place alone is not enough, since two controls can change both their words and their order.

use super::same_record::{Record, Standing};
use crate::matcher::{Matcher, profile::Entry};

/// A rival whose score is higher by this much is the candidate's former self.
const DECISIVE_LEAD: f32 = 1.0;

pub fn is_decisive(lead: f32) -> bool {
    lead >= DECISIVE_LEAD
}

/// Returns by how much `new` is more like another element of the old page than like `old`. A rival
/// that has about as good a match elsewhere on the new page does not count.
pub fn lead_of_rival(matcher: &Matcher, old: Entry, new: Entry, record: Option<&Record>) -> f32 {
    let is_in_record = record.is_some_and(|it| it.standing_of(new) == Standing::Same);
    let rivals = matcher.old.entries().filter(|&it| {
        (new.has_name_of(it) || (new.has_id_of(it) && !new.has_name_of(old)))
            && !it.is_nested_with(old)
            // A label shares its name with its field, and a heading with the button below it.
            && it.profile().kind.is_control() == new.profile().kind.is_control()
            // Rows change places, so a twin in another row has no claim by its position.
            && !(is_in_record && record.is_some_and(|record| !record.contains(it)))
    });
    let scored = rivals.map(|rival| (rival, matcher.similarity(rival, new)));
    let Some((rival, score)) = scored.max_by(|a, b| a.1.total_cmp(&b.1)) else { return f32::MIN };
    let has_other_match = matcher.new.entries().any(|other| {
        (other.has_name_of(rival) || other.has_id_of(rival))
            && !other.is_nested_with(new)
            && matcher.similarity(rival, other) > score - DECISIVE_LEAD
    });
    if has_other_match { f32::MIN } else { score - matcher.similarity(old, new) }
}

#[cfg(test)]
mod tests {
    use crate::matcher::{Identity, Invariant, invariants::examples::identity_of};

    #[test]
    fn a_former_neighbour_is_not_the_old_element() {
        for (old, new) in [
            (
                "<button id=a it>Save</button><button id=b>Save</button>",
                "<button id=b it>Save</button>",
            ),
            ("<button it>保存</button><button>削除</button>", "<button it>削除</button>"),
            (
                "<label>Telefon<input it></label><label>Fax<input></label>",
                "<label>Fax<input it></label>",
            ),
        ] {
            assert_eq!(identity_of(old, new), Identity::Different(Invariant::OneToOne), "{new}");
        }
    }

    #[test]
    fn controls_may_change_their_words_and_their_order() {
        let old = "<button>Cancel</button><button it>Save</button>";
        let new = "<button it>Speichern</button><button>Abbrechen</button>";
        assert_eq!(identity_of(old, new), Identity::Possible);
    }

    #[test]
    fn a_control_may_take_a_name_that_another_still_has() {
        let page = |name| {
            format!(
                "<header><button class=top>Añadir</button></header>\
                 <form><h2>Nuevo producto</h2><button it>{name}</button></form>"
            )
        };
        let identity = identity_of(&page("Guardar"), &page("Añadir"));
        assert!(!matches!(identity, Identity::Different(_)));
    }

    #[test]
    fn an_icon_stands_for_its_control() {
        let old = "<p>Текст</p><button aria-label=Жирный><i it></i></button>";
        let new = "<p>Текст</p><button aria-label=Жирный it><svg></svg></button>";
        assert_eq!(identity_of(old, new), Identity::Same);
    }
}

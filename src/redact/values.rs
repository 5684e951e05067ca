//! What a value looks like, whatever it is called.

use crate::text::regex;

/// Whether some part of it was made by a machine, and is no word, date or version.
pub fn looks_random(value: &str) -> bool {
    let mixed = regex!("[0-9][A-Za-z]+[0-9]|[0-9]{10}");
    let words = regex!("^[A-Z]?[a-z]{1,19}([A-Z][a-z]{1,19})*[0-9]{0,4}$");
    value.split(|it: char| !it.is_ascii_alphanumeric()).any(|part| {
        (part.len() >= 8 && mixed.is_match(part)) || (part.len() >= 16 && !words.is_match(part))
    })
}

/// A path or an address with no user, no query and nothing random in it.
pub fn is_plain_place(value: &str) -> bool {
    let place = regex!(
        r"^(https?://[\[\][:word:].:-]+|localhost(:[0-9]+)?|[.#]?/[[:word:].~-]*)(/[[:word:].~-]*)*$"
    );
    place.is_match(value) && !looks_random(value)
}

/// Words joined by `.`, `-` or `_`, as in the key of a translation.
pub(super) fn is_joined_words(value: &str) -> bool {
    let word = regex!("^[0-9]?([A-Z]+|[A-Z]?[a-z]+([A-Z][a-z]+)*)[0-9]?$");
    let joints = ['.', '-', '_'];
    value.contains(joints)
        && value.split(joints).all(|it| word.is_match(it))
        && !looks_random(value)
}

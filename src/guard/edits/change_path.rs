//! Permits another path on the same site.

use url::Url;

use super::{Review, changed_value};
use crate::{
    guard::{
        EditKind, Rule, Violation,
        align::Alignment,
        step::Step,
        term::{Differences, Term},
    },
    script::Kind,
};

/// The parts of addresses that have changed in the visits of `alignment`.
pub fn changed_addresses(alignment: &Alignment) -> Vec<[Term; 2]> {
    let visits = alignment.paired_steps().filter(|(old, _)| old.name == "goto");
    visits
        .flat_map(|(old, new)| Differences::between_lists(&old.arguments, &new.arguments).values)
        .collect()
}

impl Review<'_> {
    pub(super) fn change_path(&mut self, old: &Step, new: &Step) {
        self.options(Some(old), new);
        if old.target != new.target {
            let pages = [old.target.clone(), new.target.clone()];
            self.add(changed_value(Rule::Navigation, &pages, new).weakening_only_if(false));
        }
        if old.arguments == new.arguments {
            return;
        }
        let [was, is] =
            [old, new].map(|it| it.arguments.first().cloned().unwrap_or(Term::undefined()));
        let place = if is.place.is_changed { &is.place } else { &new.place };
        let what = format!("the address {} became {}", was.shown(), is.shown());
        match address(&was).zip(address(&is)) {
            Some((was, is)) if new.name == "goto" && has_same_origin(&was, &is) => {
                if passes_new_value(&was, &is) {
                    self.reject(
                        Rule::Navigation,
                        place,
                        format!("{what}, which passes the app something new"),
                    );
                } else {
                    self.permit(EditKind::ChangePath, place, what);
                }
            }
            _ => {
                // An address that leaves its site to the configuration is most likely the same.
                let names_site = is.as_text().is_some_and(|it| Url::parse(it).is_ok());
                let what = format!("{what}, which may be on another site");
                self.add(
                    Violation::at(Rule::Navigation, place, what).weakening_only_if(names_site),
                );
            }
        }
    }

    /// Whether a check or a wait now expects the new address of a visit in place of its old one.
    pub(super) fn follows_visit(&self, changes: &[[Term; 2]]) -> bool {
        changes.iter().all(|it| self.changed_addresses.contains(it))
    }
}

/// Whether a wait asks for another path, with no more left open than before.
pub fn is_other_path([old, new]: &[Term; 2]) -> bool {
    let (Some(old), Some(new)) = (old.as_text(), new.as_text()) else { return false };
    let wildcards = |text: &str| text.matches(['*', '{']).count();
    old.contains('/')
        && new.contains('/')
        && wildcards(new) <= wildcards(old)
        && new.contains(char::is_alphanumeric)
}

/// Parses an address. Each part that is known only at run time becomes a name of its own, and a host
/// where the address starts with it.
fn address(term: &Term) -> Option<Url> {
    match (term.kind, term.text.as_str(), &term.children[..]) {
        (Kind::Member, "href", [url]) | (Kind::Call, "toString", [url]) => return address(url),
        (Kind::Call, "URL", [_, path, base]) => return address(base)?.join(path.as_text()?).ok(),
        _ => {}
    }
    let text = term.filled(|hole| format!("x{:x}", hole.digest));
    let first = if term.kind == Kind::Template { term.children.first()? } else { term };
    let text = if first.kind == Kind::Text { text } else { format!("https://{text}") };
    Url::parse("https://relative.invalid/").ok()?.join(&text).ok()
}

/// This asks more than the same site, since `staging.example.com` is no stand-in for `example.com`.
fn has_same_origin(old: &Url, new: &Url) -> bool {
    old.origin() == new.origin() || (old.scheme(), new.scheme()) == ("file", "file")
}

/// A value may move from the path into the query, but a new one could switch a part of the app off.
fn passes_new_value(old: &Url, new: &Url) -> bool {
    let segments = old.path().split('/').filter(|it| !it.is_empty());
    let known: Vec<_> =
        segments.map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy()).collect();
    new.query_pairs()
        .any(|pair| !known.contains(&pair.1) && !old.query_pairs().any(|it| it == pair))
}

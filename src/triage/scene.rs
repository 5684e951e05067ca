//! The evidence as the rules ask about it. Real sites are noisy, so this is where what happened on
//! the page is told from what may have caused the failure.

use std::cell::OnceCell;

use crate::{
    evidence::{Evidence, Happening, HappeningKind, Purpose, Request, Symptom, is_needed_by},
    page::Page,
    script::Sources,
    text::regex,
};

pub struct Scene<'a> {
    pub evidence: &'a Evidence,
    pub sources: &'a Sources,
    find_successor: &'a dyn Fn() -> bool,
    is_usual: &'a dyn Fn(&Happening) -> bool,
    pub page: Option<&'a Page>,
    pub url: &'a str,
    /// When the script last operated a control.
    pub last_action: Option<f64>,
    has_successor: OnceCell<bool>,
}

impl<'a> Scene<'a> {
    pub fn new(
        evidence: &'a Evidence,
        sources: &'a Sources,
        find_successor: &'a dyn Fn() -> bool,
        is_usual: &'a dyn Fn(&Happening) -> bool,
        page: Option<&'a Page>,
    ) -> Self {
        let url = evidence.page.as_ref().map_or("", |it| &it.url);
        let last_action =
            evidence.earlier_calls().rev().find(|it| it.operates()).map(|it| it.start);
        Self {
            evidence,
            sources,
            find_successor,
            is_usual,
            page,
            url,
            last_action,
            has_successor: OnceCell::new(),
        }
    }

    /// With their times, oldest first.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = (f64, &'a Request)> + use<'a> {
        self.evidence.happenings.iter().filter_map(|it| match &it.kind {
            HappeningKind::Request(request) if !request.is_mocked => Some((it.time, request)),
            _ => None,
        })
    }

    /// The request for the page that is shown.
    pub fn document(&self) -> Option<(f64, &'a Request)> {
        self.requests().rfind(|(_, it)| it.purpose == Purpose::Document && it.status > 0)
    }

    /// Since the page was loaded, or since the action that led to it. The page's usual faults are left out.
    pub fn recent(&self) -> impl DoubleEndedIterator<Item = &'a Happening> + use<'a> {
        let loaded = self.document().map_or(0.0, |it| it.0);
        let was_visited = self
            .evidence
            .earlier_calls()
            .any(|it| it.method == "goto" && Some(it.start) > self.last_action);
        let since = self.last_action.filter(|_| !was_visited).map_or(loaded, |it| it.min(loaded));
        let is_usual = self.is_usual;
        self.evidence.happenings.iter().filter(move |it| it.time >= since && !is_usual(it))
    }

    pub fn is_needed(&self, address: &str) -> bool {
        is_needed_by(self.url, address)
    }

    /// The latest request that the page needs, that `has_failed`, and that no later try made good.
    pub fn failed_request(&self, has_failed: impl Fn(&Request) -> bool) -> Option<&'a Request> {
        self.recent().rev().find_map(|happening| {
            let HappeningKind::Request(request) = &happening.kind else { return None };
            let is_retry = |(time, it): (f64, &Request)| {
                time > happening.time
                    && (&it.method, &it.url) == (&request.method, &request.url)
                    && (200..400).contains(&it.status)
            };
            let counts = !request.is_mocked
                && request.purpose != Purpose::Other
                && has_failed(request)
                && self.is_needed(&request.url);
            // An action whose own request failed has not done its work, whatever the page shows.
            let was_caused =
                request.method != "GET" && self.last_action.is_some_and(|it| happening.time >= it);
            (counts && !self.requests().any(is_retry) && (was_caused || self.may_be_the_apps()))
                .then_some(request)
        })
    }

    /// Whether trouble on the page could explain this failure. It cannot when the element is there
    /// twice, is there under another name, or is covered.
    pub fn may_be_the_apps(&self) -> bool {
        let failure = &self.evidence.failure;
        match failure.symptom {
            Symptom::Ambiguous => false,
            Symptom::Other => {
                !regex!("intercepts pointer events|Element is not an? <|Not a checkbox")
                    .is_match(&failure.detail)
            }
            Symptom::Missing => !*self.has_successor.get_or_init(self.find_successor),
        }
    }

    pub fn is_waiting_for_data(&self) -> bool {
        self.recent().any(|it| {
            matches!(&it.kind, HappeningKind::Request(it) if it.purpose == Purpose::Data && it.status < 0 && it.failure.is_none() && self.is_needed(&it.url))
        })
    }

    pub fn page_text(&self) -> String {
        let body = self.page.and_then(|page| page.elements().find(|it| it.tag() == "body"));
        body.map(|it| it.text()).unwrap_or_default()
    }
}

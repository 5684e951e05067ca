//! Makes a recording from a few lines of markup, for tests.

use url::Url;

use super::{
    Field, Recording, Step, View, Write,
    field::{pairs_of_address, short_digest},
};
use crate::{
    evidence::{RawWrite, TARGET, is_action},
    page::parse_html,
    redact::Redactor,
};

const SITE: &str = "http://shop.test";

/// A run, written step by step. In markup, the attribute `hit` marks the element of a step.
#[derive(Clone, Default)]
pub struct Sketch {
    pub recording: Recording,
    /// The writes as the gate would see them, each with its step.
    pub raw_writes: Vec<(usize, RawWrite)>,
    path: String,
}

impl Sketch {
    pub fn new() -> Self {
        let mut sketch = Self { path: "/".into(), ..Self::default() }.step("goto", "", "");
        sketch.recording.has_state = true;
        sketch
    }

    /// Sets the address of the pages from here on.
    pub fn at(self, path: &str) -> Self {
        Self { path: path.into(), ..self }
    }

    pub fn step(mut self, method: &str, locator: &str, html: &str) -> Self {
        let view = Some(self.view(html));
        let (method, locator, acts) = (method.into(), locator.into(), is_action(method));
        self.recording.steps.push(Step { method, locator, acts, view, ..Step::default() });
        self
    }

    pub fn click(self, locator: &str, html: &str) -> Self {
        self.step("click", locator, html)
    }

    pub fn end(mut self, html: &str) -> Self {
        self.recording.end = Some(self.view(html));
        self
    }

    pub fn posts(mut self, path: &str, json: &str) -> Self {
        let raw = RawWrite {
            method: "POST".into(),
            url: format!("{SITE}{path}"),
            page_url: SITE.into(),
            body: Some(json.into()),
            time: 1e12,
            ..RawWrite::default()
        };
        let step = self.recording.steps.iter().rposition(|it| it.acts).unwrap();
        let write = Write::of(&raw, &Redactor::default());
        self.recording.writes.extend(write.map(|it| Write {
            step: Some(step),
            is_unprompted: step == 0,
            ..it
        }));
        let digests = super::format_1::Digests::of(&raw, &Redactor::default());
        self.recording.routes_in_format_1.extend(digests.map(|it| it.route));
        self.raw_writes.push((step, raw));
        self
    }

    /// Posts a report that names the control of the last step.
    pub fn reports(self, label: &str) -> Self {
        let mut sketch = self.posts("/api/x", &format!(r#"{{"label":"{label}"}}"#));
        let step = sketch.recording.steps.len() - 1;
        sketch.last_field("label").names_steps.push(step);
        sketch
    }

    /// Says where the run had met the value of a field of the last write.
    pub fn with_origin(mut self, field: &str, place: &str) -> Self {
        self.last_field(field).origins.push(place.into());
        self
    }

    pub fn stores(mut self, name: &str, value: &str) -> Self {
        let field = Field { name: name.into(), digest: short_digest(value), ..Field::default() };
        self.recording.steps.last_mut().unwrap().state_changes.push(field);
        self
    }

    /// The same run as a baseline of format 1 holds it.
    pub fn in_format_1(mut self) -> Self {
        (self.recording.is_format_1, self.recording.has_state) = (true, false);
        let stored = self.raw_writes.iter().filter_map(|(step, raw)| {
            let digests = super::format_1::Digests::of(raw, &Redactor::default())?;
            let digest = digests.contents[0].clone();
            let fields = vec![Field { name: super::OPAQUE.into(), digest, ..Field::default() }];
            let (method, route) = (raw.method.clone(), digests.route);
            Some(Write { method, route, fields, step: Some(*step), ..Write::default() })
        });
        self.recording.writes = stored.collect();
        self
    }

    fn last_field(&mut self, name: &str) -> &mut Field {
        let fields = &mut self.recording.writes.last_mut().unwrap().fields;
        fields.iter_mut().find(|it| it.name == name).unwrap()
    }

    fn view(&mut self, html: &str) -> View {
        let (url, redactor) =
            (Url::parse(&format!("{SITE}{}", self.path)).unwrap(), Redactor::default());
        let root = parse_html(&html.replace(" hit", &format!(" {TARGET}"))).unwrap();
        View {
            page: self.recording.pages.add(&root, url.as_str(), &redactor).unwrap(),
            path: url.path().into(),
            address: pairs_of_address(&url)
                .iter()
                .map(|it| Field::new(it, 1e12, &redactor))
                .collect(),
        }
    }
}

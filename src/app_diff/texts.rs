//! Cuts source code of any language into the texts between its quotes, tags and braces.
//!
//! Nothing here knows which of them is a string and which is code. It need not: a text counts only
//! once a test asks for it and a page shows it.

use regex::Captures;

use crate::{
    script::WILD,
    text::{collapse, regex},
};

#[derive(Debug, Clone)]
pub struct Text {
    /// Its white space is collapsed, and each placeholder is a `WILD`.
    pub value: String,
    /// The code of each placeholder.
    pub holes: Vec<String>,
    /// Counted from 1.
    pub line: usize,
    /// The characters before and after it. Every quote counts as `"`.
    pub borders: [char; 2],
    /// The attribute, property or translation key that it is the value of. It is empty otherwise.
    pub key: String,
    /// Whether it is an entry in a table of one language's texts.
    pub is_translation: bool,
}

impl Text {
    /// Whether it stands between two tags.
    pub fn is_content(&self) -> bool {
        self.borders[0] == '>' || self.borders[1] == '<'
    }

    /// Whether it is what a tag says of itself, such as its name.
    pub fn is_tag(&self) -> bool {
        self.borders[0] == '<'
    }

    pub fn is_quoted(&self) -> bool {
        self.borders == ['"'; 2]
    }

    /// Whether it is one of the words by which a program tells things apart, such as `'open'`, `'EUR'` or a key.
    pub fn is_symbol(&self) -> bool {
        !self.is_content()
            && !self.is_translation
            && regex!(r"^([a-z][\w.@-]*|[A-Z\d_]+)$").is_match(&self.value)
    }

    /// The text with the code of its placeholders.
    pub fn written(&self) -> String {
        let mut holes = self.holes.iter();
        let parts = self.value.split(WILD);
        parts.flat_map(|part| [part, holes.next().map_or("", String::as_str)]).collect()
    }
}

/// Placeholders, then escapes and apostrophes, which end no text, and then what does end one.
const MARKS: &str = r#"(?x)
      (?<hole> \{\{ [^{}'"`<>\n\#/] [^{}'"`<>\n]* \}\}
             | [$%\#]? \{ [^{}'"`<>\n\#/:%@] [^{}'"`<>\n]* \}
             | <%[=-] [^'"%\n]* %> | %(\d\$|\(\w+\))?[sd]\b )
    | (?<escape> \\u[0-9a-fA-F]{4} | \\. )
    | (?<prefix> \bf' )
    | (?<apostrophe> \p{L}'\p{L} )
    | (?<border> ['"`<>{}] )"#;

/// In these files a text needs no quotes, and ends with its line.
fn is_line_based(path: &str) -> bool {
    regex!(r"(?i)\.(ya?ml|properties|ini|toml|ftl|md|mdx|txt|pug|haml|slim)$").is_match(path)
}

pub fn texts_of(path: &str, source: &str) -> Vec<Text> {
    let quoted;
    let source = if is_line_based(path) {
        quoted = with_quotes(source);
        &quoted
    } else {
        source
    };
    let mut reader = Reader::default();
    let mut position = 0;
    for mark in regex!(MARKS).captures_iter(source) {
        let whole = mark.get_match();
        reader.push(&source[position..whole.start()]);
        position = whole.end();
        reader.mark(&mark);
    }
    reader.push(&source[position..]);
    reader.end('\n');
    if language_of(path).is_some() {
        reader.texts.iter_mut().for_each(|it| it.is_translation = !it.key.is_empty());
    }
    reader.texts
}

/// For a table of translations, returns its language, and its path without that.
pub fn language_of(path: &str) -> Option<(&str, String)> {
    let is_table = regex!(
        r"(?i)\.(json|ya?ml|po|properties|ftl|arb|toml)$|locale|i18n|lang|translation|messages"
    )
    .is_match(path);
    let code = regex!(
        r"^(?:.*[/._-])??(?<all>(?<language>[a-z]{2})(?:[_-][A-Z][A-Za-z]{1,3})?)(?:\.\w+|(?:/[^/]{3,})+)$"
    );
    let found = code.captures(path).filter(|_| is_table)?;
    let all = found.name("all")?;
    Some((found.name("language")?.as_str(), [&path[..all.start()], &path[all.end()..]].concat()))
}

/// Puts each line's value in quotes, after its key if it has one.
fn with_quotes(source: &str) -> String {
    let line = regex!(r"(?m)^[ \t]*(?:[-*#]+ +)?([\w.-]+ *(?::[ \t]|=) *)?(.*)$");
    line.replace_all(source, "$1\"$2\"").into_owned()
}

#[derive(Default)]
struct Reader {
    texts: Vec<Text>,
    value: String,
    holes: Vec<String>,
    /// How many lines lie before the position, and before the text's first word.
    lines: usize,
    first_line: Option<usize>,
    opener: char,
    /// The punctuation since the last text.
    between: String,
}

impl Reader {
    fn push(&mut self, part: &str) {
        if let Some(start) = part.find(|it: char| !it.is_whitespace()) {
            self.first_line.get_or_insert(self.lines + part[..start].matches('\n').count());
        }
        self.lines += part.matches('\n').count();
        self.value.push_str(part);
    }

    fn mark(&mut self, mark: &Captures) {
        let whole = &mark[0];
        if mark.name("hole").is_some() {
            self.holes.push(whole.to_owned());
            self.push(WILD.encode_utf8(&mut [0; 4]));
        } else if mark.name("escape").is_some() {
            let coded = whole.strip_prefix("\\u").and_then(|it| u32::from_str_radix(it, 16).ok());
            self.value.extend(match whole {
                "\\n" | "\\r" | "\\t" => Some(' '),
                _ => coded.and_then(char::from_u32).or(whole.chars().nth(1)),
            });
        } else if mark.name("apostrophe").is_some() {
            self.push(whole);
        } else {
            self.end(whole.chars().find(|it| "<>{}".contains(*it)).unwrap_or('"'));
        }
    }

    fn end(&mut self, border: char) {
        let value = collapse(&without_entities(&std::mem::take(&mut self.value)));
        let (holes, line) = (std::mem::take(&mut self.holes), self.first_line.take());
        let borders = [std::mem::replace(&mut self.opener, border), border];
        if holes.is_empty() && !value.contains(char::is_alphanumeric) {
            return self.between.push_str(&value);
        }
        let key = if borders[0] == '"' { self.key() } else { String::new() };
        self.between.clear();
        self.texts.push(Text {
            value,
            holes,
            line: line.unwrap_or(self.lines) + 1,
            borders,
            key,
            is_translation: false,
        });
    }

    /// Reads `name=`, `name:`, `"name":` or gettext's `msgid "name" msgstr` before a string.
    fn key(&self) -> String {
        let mut earlier = self.texts.iter().rev().map(|it| it.value.as_str());
        match earlier.next() {
            Some("msgstr") => earlier.next().unwrap_or("").to_owned(),
            Some(quoted) if self.between == ":" => quoted.to_owned(),
            Some(code) if self.between.is_empty() => regex!(r"([\w.-]+) ?[:=]$")
                .captures(code)
                .map_or(String::new(), |it| it[1].to_owned()),
            _ => String::new(),
        }
    }
}

fn without_entities(text: &str) -> String {
    let decode = |entity: &Captures| dom_query::Document::fragment(&entity[0]).text().to_string();
    regex!(r"&#?\w+;").replace_all(text, decode).into_owned()
}

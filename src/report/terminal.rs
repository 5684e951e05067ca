//! stdout and stderr. A terminal gets colours and a line of live progress, anything else plain lines.

use std::{
    io::{self, IsTerminal, Write},
    sync::Mutex,
    time::Duration,
};

use console::Style;
use indicatif::{ProgressBar, ProgressStyle};

use super::log_text::{inert, inert_json};
use crate::{process::Env, text::printable, threads::lock};

#[derive(Clone, Copy)]
pub enum Stream {
    Out,
    Err,
}

pub struct Terminal {
    /// For stdout and for stderr.
    has_colours: [bool; 2],
    is_live: bool,
    spinner: Mutex<Option<ProgressBar>>,
}

impl Terminal {
    pub fn new(env: &Env) -> Self {
        let variable = |name: &str| env.get(name).map(String::as_str).filter(|it| !it.is_empty());
        let is_on = |name: &str| variable(name).map(|it| !matches!(it, "0" | "false"));
        let is_plain = is_on("CI") == Some(true) || variable("TERM") == Some("dumb");
        let is_terminal =
            [io::stdout().is_terminal(), io::stderr().is_terminal()].map(|it| it && !is_plain);
        Self {
            has_colours: is_terminal
                .map(|it| variable("NO_COLOR").is_none() && is_on("FORCE_COLOR").unwrap_or(it)),
            is_live: is_terminal[1],
            spinner: Mutex::new(None),
        }
    }

    /// Control characters in `text` are dropped, since it may come from a page.
    pub fn paint(&self, stream: Stream, style: Style, text: &str) -> String {
        style.force_styling(self.has_colours[stream as usize]).apply_to(printable(text)).to_string()
    }

    /// Whether what goes to `stream` is seen right below the progress on stderr.
    pub fn is_shared(&self, stream: Stream) -> bool {
        matches!(stream, Stream::Err) || (io::stdout().is_terminal() && io::stderr().is_terminal())
    }

    /// Every line of the command passes here, where it is kept from commanding a CI runner.
    pub fn write(&self, stream: Stream, text: &str) {
        let text = inert(text);
        let write = || match stream {
            Stream::Out => write_line(&mut io::stdout().lock(), &text),
            Stream::Err => write_line(&mut io::stderr().lock(), &text),
        };
        match &*lock(&self.spinner) {
            Some(spinner) => spinner.suspend(write),
            None => write(),
        }
    }

    pub fn out(&self, text: &str) {
        self.write(Stream::Out, text);
    }

    /// Prints JSON text to stdout. `out` could make it invalid.
    pub fn json(&self, json: &str) {
        self.out(&inert_json(json));
    }

    pub fn err(&self, text: &str) {
        self.write(Stream::Err, text);
    }

    pub fn warn(&self, text: &str) {
        self.labelled(Style::new().yellow(), "warning:", text);
    }

    pub fn error(&self, text: &str) {
        self.labelled(Style::new().red(), "error:", text);
    }

    fn labelled(&self, style: Style, label: &str, text: &str) {
        self.err(&format!("{} {}", self.paint(Stream::Err, style.bold(), label), printable(text)));
    }

    /// Shows what is going on, with the time that it has taken, until something else is.
    pub fn begin(&self, text: &str) {
        if self.is_live {
            let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
            let spinner = ProgressBar::new_spinner()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            self.settle();
            spinner.set_message(inert(&printable(text)));
            spinner.enable_steady_tick(Duration::from_millis(100));
            *lock(&self.spinner) = Some(spinner);
        }
    }

    /// Whether there is a line of live progress.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// Changes the words, and lets the time run on.
    pub fn update(&self, text: &str) {
        lock(&self.spinner).iter().for_each(|it| it.set_message(inert(&printable(text))));
    }

    /// Takes the live line away.
    pub fn settle(&self) {
        lock(&self.spinner).take().iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Node may have made a pipe non-blocking. A reader that has gone, as `head` does, is no error.
fn write_line(stream: &mut impl Write, text: &str) {
    let line = format!("{text}\n");
    let mut rest = line.as_bytes();
    loop {
        let step = if rest.is_empty() {
            stream.flush().map(|()| None)
        } else {
            stream.write(rest).map(Some)
        };
        match step {
            Ok(Some(written @ 1..)) => rest = &rest[written..],
            Err(cause)
                if matches!(
                    cause.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) =>
            {
                std::thread::sleep(Duration::from_millis(2));
            }
            _ => return,
        }
    }
}

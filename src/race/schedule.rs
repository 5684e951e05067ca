//! What is late in a run. Its text, such as `GET /api/cart=800, cpu=4`, is what `--schedule` takes.

use std::{fmt, str::FromStr};

use crate::{
    evidence::Sent,
    text::{digest, regex},
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Schedule {
    /// For a request, the last rule that fits it counts.
    pub rules: Vec<(Subject, Effect)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    /// Every `fetch` and `XMLHttpRequest`, and each document that a click or the page asks for.
    Data,
    /// The same, each by half the delay or more, as follows from this seed. A request overtakes those of
    /// its own name and those of earlier steps.
    Mixed(u32),
    /// The same, but a request overtakes all that are on their way.
    Reversed,
    Scripts,
    /// The requests with this name, such as `GET /api/cart`, or only one of them, counted from 1.
    Request(String, Option<usize>),
    /// The page's scripts and animations. Its amount is a factor.
    Cpu,
    /// The test itself, after each of its actions.
    Test,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    /// In milliseconds.
    Amount(u32),
    Error,
    Never,
}

impl Subject {
    pub fn of(request: &Sent) -> Self {
        Self::Request(request.name.clone(), Some(request.number))
    }
}

impl Schedule {
    pub fn of(subject: Subject, effect: Effect) -> Self {
        Self { rules: vec![(subject, effect)] }
    }

    pub fn amount_of(&self, subject: &Subject) -> Option<u32> {
        self.rules.iter().rev().find_map(|rule| match rule {
            (own, Effect::Amount(amount)) if own == subject => Some(*amount),
            _ => None,
        })
    }

    /// What happens to `request`, and as one of which.
    pub fn rule_for(&self, request: &Sent) -> Option<(&Subject, Effect)> {
        let Sent { name, number, is_script, .. } = request;
        let (subject, effect) = self.rules.iter().rfind(|(subject, _)| match subject {
            Subject::Data | Subject::Mixed(_) | Subject::Reversed => !is_script,
            Subject::Scripts => *is_script,
            Subject::Request(own, which) => own == name && which.is_none_or(|it| it == *number),
            Subject::Cpu | Subject::Test => false,
        })?;
        let (Subject::Mixed(seed), Effect::Amount(most)) = (subject, effect) else {
            return Some((subject, *effect));
        };
        let chance =
            u32::from_str_radix(&digest(&format!("{seed} {name} {number}"))[..6], 16).ok()?;
        Some((subject, Effect::Amount(most - chance % (most / 2 + 1))))
    }

    /// Whether responses arrive in the order that they have without it.
    pub fn keeps_order(&self) -> bool {
        self.rules
            .iter()
            .all(|it| !matches!(it.0, Subject::Mixed(_) | Subject::Reversed | Subject::Request(..)))
    }

    /// Whether it slows one thing only.
    pub fn is_single(&self) -> bool {
        matches!(self.rules[..], [(Subject::Request(..) | Subject::Cpu | Subject::Test, _)])
    }

    /// The same with every delay half as long.
    pub fn halved(&self) -> Self {
        let halve = |(subject, effect): &(Subject, Effect)| match effect {
            Effect::Amount(amount) => (subject.clone(), Effect::Amount(amount / 2)),
            _ => (subject.clone(), *effect),
        };
        Self { rules: self.rules.iter().map(halve).collect() }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = |(subject, effect): &(Subject, Effect)| {
            let subject = match subject {
                Subject::Data => "data".to_owned(),
                Subject::Mixed(seed) => format!("mixed#{seed}"),
                Subject::Reversed => "reversed".to_owned(),
                Subject::Scripts => "scripts".to_owned(),
                Subject::Request(name, None) => name.clone(),
                Subject::Request(name, Some(number)) => format!("{name}#{number}"),
                Subject::Cpu => "cpu".to_owned(),
                Subject::Test => "test".to_owned(),
            };
            match effect {
                Effect::Amount(amount) => format!("{subject}={amount}"),
                Effect::Error => format!("{subject}=error"),
                Effect::Never => format!("{subject}=never"),
            }
        };
        out.write_str(&self.rules.iter().map(rule).collect::<Vec<_>>().join("; "))
    }
}

impl FromStr for Schedule {
    /// A sentence.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let rule = |text: &str| {
            let parts = regex!(r"^(.+?)(?:#(\d+))?=(\w+)$").captures(text)?;
            let number = parts.get(2).and_then(|it| it.as_str().parse::<u32>().ok());
            let subject = match (&parts[1], number) {
                ("data", None) => Subject::Data,
                ("mixed", Some(seed)) => Subject::Mixed(seed),
                ("reversed", None) => Subject::Reversed,
                ("scripts", None) => Subject::Scripts,
                ("cpu", None) => Subject::Cpu,
                ("test", None) => Subject::Test,
                (name, _) if regex!(r"^[A-Z]+ \S").is_match(name) => {
                    Subject::Request(name.to_owned(), number.map(|it| it as usize))
                }
                _ => return None,
            };
            let effect = match &parts[3] {
                "error" => Effect::Error,
                "never" => Effect::Never,
                amount => Effect::Amount(amount.parse().ok().filter(|&it| it <= 600_000)?),
            };
            Some((subject, effect))
        };
        let read = |text: &str| {
            rule(text).ok_or_else(|| {
                format!(
                    "\"{text}\" is no delay. Write one such as `GET /api/cart=800` or `data=500`."
                )
            })
        };
        Ok(Self { rules: text.split(';').map(str::trim).map(read).collect::<Result<_, _>>()? })
    }
}

//! What is late in a run. Its text, such as `GET /api/cart=800, cpu=4`, is what `--schedule` takes.

use std::{fmt, str::FromStr};

use crate::text::regex;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Schedule {
    /// For a request, the last rule that fits it counts.
    pub rules: Vec<(Subject, Effect)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    /// Every `fetch` and `XMLHttpRequest`.
    Data,
    /// The same, each by its own share of the delay, which follows from this seed.
    Mixed(u32),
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

    /// What happens to the request `name`, the `number`th time that it is made.
    pub fn effect_on(&self, name: &str, number: usize, is_script: bool) -> Option<Effect> {
        self.rules.iter().rev().find_map(|(subject, effect)| match (subject, *effect) {
            (Subject::Data, effect) if !is_script => Some(effect),
            (Subject::Scripts, effect) if is_script => Some(effect),
            (Subject::Mixed(seed), Effect::Amount(most)) if !is_script => {
                let digest = crate::text::digest(&format!("{seed} {name} {number}"));
                Some(Effect::Amount(u32::from_str_radix(&digest[..6], 16).ok()? % (most + 1)))
            }
            (Subject::Request(own, which), effect)
                if own == name && which.is_none_or(|it| it == number) =>
            {
                Some(effect)
            }
            _ => None,
        })
    }

    /// Whether responses arrive in the order that they have without it.
    pub fn keeps_order(&self) -> bool {
        self.rules.iter().all(|it| !matches!(it.0, Subject::Mixed(_) | Subject::Request(..)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schedule_is_read_as_it_is_printed() {
        let text = "data=500; POST /graphql (pay, log)#2=never; mixed#7=900; cpu=4";
        assert_eq!(text.parse::<Schedule>().unwrap().to_string(), text);
        assert!("cart=1".parse::<Schedule>().unwrap_err().contains("\"cart=1\" is no delay"));
    }

    #[test]
    fn the_last_rule_that_fits_a_request_counts() {
        let schedule: Schedule = "data=500; GET /cart#2=error".parse().unwrap();
        assert_eq!(schedule.effect_on("GET /cart", 1, false), Some(Effect::Amount(500)));
        assert_eq!(schedule.effect_on("GET /cart", 2, false), Some(Effect::Error));
        assert_eq!(schedule.effect_on("GET /app.js", 1, true), None);
    }
}

//! How one question to the model ended.

use std::time::Duration;

use crate::{
    change::Change,
    error::{Code, Error},
    text::head,
    types::FailureAnalysis,
};

/// Why the model did not get to finish. Each text is a sentence for the user.
#[derive(Debug, Clone)]
pub enum Halt {
    Turns(String),
    Budget(String),
    /// It ran out of time or room, or refused. Another conversation may do better.
    Unfinished(String),
    /// `canUseTool` asked for the end.
    Interrupted(String),
    /// The API cannot be used.
    Unavailable(String),
    Stopped,
}

impl Halt {
    pub fn error(&self) -> Error {
        match self {
            Self::Stopped => Error::stopped(),
            Self::Turns(why)
            | Self::Budget(why)
            | Self::Unfinished(why)
            | Self::Interrupted(why)
            | Self::Unavailable(why) => Error::new(Code::Agent, why),
        }
    }
}

pub struct Answer {
    pub halt: Option<Halt>,
    /// The model's last words.
    pub text: String,
    pub analysis: Option<FailureAnalysis>,
    pub app_at_fault: bool,
    pub cost: f64,
    pub(super) duration: Duration,
}

impl Answer {
    /// The model's account of the failure, from its report or else from its last words.
    pub fn explanation(&self) -> String {
        head(self.analysis.as_ref().map_or(&self.text, |it| &it.explanation).trim(), 2000)
    }

    /// Why this is no repair, if it is none.
    pub fn shortfall(&self, changes: &[Change]) -> Option<String> {
        let with_explanation =
            |lead: &str| Some(format!("{lead} {}", self.explanation()).trim_end().to_owned());
        match &self.halt {
            Some(halt) => Some(halt.error().message),
            None if self.app_at_fault => {
                with_explanation("The agent found the application at fault.")
            }
            None if changes.is_empty() => with_explanation("The agent changed nothing."),
            None => None,
        }
    }
}

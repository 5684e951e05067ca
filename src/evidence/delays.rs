//! The requests of a run that had a schedule, and how long each was held back.

use super::Request;

#[derive(Debug, Clone, Default)]
pub struct Delays {
    /// The schedule, as text.
    pub schedule: String,
    pub sent: Vec<Sent>,
    /// Whether the same code is known to pass when every response is equally late.
    pub needs_other_order: bool,
}

/// A request of the page.
#[derive(Debug, Clone, PartialEq)]
pub struct Sent {
    /// Such as `GET /api/orders/*`.
    pub name: String,
    /// Which of those with that name it is, from 1.
    pub number: usize,
    pub is_script: bool,
    pub is_write: bool,
    /// Whether it may only report a click, as analytics do.
    pub may_be_report: bool,
    /// How many actions the test had begun by then.
    pub actions: usize,
    /// On the clock of `Call::start`, as is `released`.
    pub time: f64,
    /// When its delay was over. The server's own time may come on top.
    pub released: f64,
}

impl Sent {
    /// Whether `request`, of any run, has its method and the end of its route.
    pub fn may_be(&self, request: &Request) -> bool {
        let mut words = self.name.split(' ');
        let is_same = |(own, other): (&str, &str)| own == "*" || own == other;
        words.next() == Some(&request.method)
            && words
                .next()
                .and_then(|it| it.split_once('/'))
                .is_some_and(|(_, path)| path.rsplit('/').zip(request.url.rsplit('/')).all(is_same))
    }

    pub fn was_held_at(&self, time: f64) -> bool {
        (self.time..self.released).contains(&time)
    }
}

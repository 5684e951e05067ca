//! The requests of a run that had a schedule, and how long each was held back.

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
    /// How many actions the test had begun by then.
    pub actions: usize,
    /// On the clock of `Call::start`, as is `released`.
    pub time: f64,
    /// When its delay was over. The server's own time may come on top.
    pub released: f64,
}

impl Sent {
    pub fn was_held_at(&self, time: f64) -> bool {
        (self.time..self.released).contains(&time)
    }
}

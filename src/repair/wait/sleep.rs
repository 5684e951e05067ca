//! Finds the fixed wait that stands before a step.

use crate::{
    evidence::Call,
    repair::step::{Case, Statement},
    text::regex,
};

/// The one right before `statement`.
pub fn sleep_before<'a>(statement: &Statement<'a>) -> Option<Statement<'a>> {
    let is_sleep = regex!(
        r"^await\s+(?:[\w.]+\.waitForTimeout\(|new Promise(?:<\w+>)?\((?s:.*)setTimeout|(?:sleep|delay|wait|pause|setTimeout)\(\s*\w+\s*\))"
    );
    statement.previous().filter(|it| is_sleep.is_match(it.code()))
}

/// The one among `calls`, which lead up to a step. It may be in a helper, if that is called only once.
pub fn sleep_among<'a>(case: &'a Case, calls: &[&Call]) -> Option<Statement<'a>> {
    let sleep = calls.last().filter(|it| it.sleep.is_some())?;
    let is_repeated = calls.iter().filter(|it| it.stack.first() == sleep.stack.first()).count() > 1;
    Statement::for_removal(case, sleep).filter(|it| !(is_repeated && it.is_in_helper))
}

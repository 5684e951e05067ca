//! Compares the writes of runs that take the same steps at different paces.

use std::collections::HashSet;

use crate::{
    baseline::{Recording, Write},
    verify::{Certainty, click_reports},
};

fn work_of(run: &Recording) -> Vec<&Write> {
    let mut writes: Vec<_> = run.writes.iter().filter(|it| !it.is_beacon).collect();
    writes.sort_by_cached_key(|it| it.to_string());
    writes
}

/// Returns a write that one of `runs` lacks, adds or makes with other values than `old`. A field that
/// has another value in every run is noise, so at least two `runs` are needed to tell.
pub fn differing_write(old: &Recording, runs: &[&Recording]) -> Option<String> {
    let all: Vec<_> = [old].iter().chain(runs).map(|it| work_of(it)).collect();
    // What the page sends by itself, such as a heartbeat, goes by the clock.
    let is_routine =
        |write: &Write| old.writes.iter().any(|it| it.is_unprompted && it.has_route_of(write));
    let routes = all.iter().flatten().filter(|it| !is_routine(it));
    let differs = |route: &Write| {
        let own = |run: &Vec<&'_ Write>| {
            run.iter().filter(|it| it.has_route_of(route)).map(|it| (*it).clone()).collect()
        };
        let by_run: Vec<Vec<Write>> = all.iter().map(own).collect();
        by_run.iter().any(|it| it.len() != by_run[0].len())
            || (0..by_run[0].len())
                .any(|index| has_other_values(by_run.iter().map(|it| &it[index]).collect()))
    };
    routes.into_iter().find(|it| differs(it)).map(ToString::to_string)
}

fn has_other_values(writes: Vec<&Write>) -> bool {
    writes.iter().flat_map(|it| &it.fields).any(|field| {
        let values: Vec<_> = writes.iter().map(|it| it.field(&field.name)).collect();
        let is_same = values.iter().all(|it| it.is_some_and(|it| field.is_matched_by(it)));
        let distinct: HashSet<_> = values.iter().flatten().map(|it| &it.digest).collect();
        !is_same && distinct.len() < writes.len()
    })
}

/// Whether `passing` has each write of `failing`, with the same values. Reports of clicks are left out,
/// and any other noise makes this false.
pub fn has_only_writes_of(failing: &Recording, passing: &Recording) -> bool {
    let is_same = |own: &Write, other: &Write| {
        own.has_route_of(other)
            && own
                .fields
                .iter()
                .all(|field| other.field(&field.name).is_some_and(|it| field.is_matched_by(it)))
    };
    let reports = click_reports(passing);
    let is_report = |write: &Write| reports.contains(&(write.to_string(), Certainty::Certain));
    let mut own = work_of(failing).into_iter().filter(|it| !it.is_unprompted && !is_report(it));
    own.all(|own| passing.writes.iter().any(|it| is_same(own, it)))
}

//! The healer's parts, for the benchmarks and tests that `src/measure.rs` names.

fn main() {
    fixwright::measure::serve(&std::env::args().nth(1).unwrap_or_default());
}

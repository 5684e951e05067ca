//! Work that must not run on an async thread: slow file work, and recursion over outside data.
//!
//! A stack overflow takes Node down with it. Whatever recurses over a page or a trace limits its
//! depth, and runs here, on a stack that holds that depth with room to spare.

use std::{
    any::Any,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

use crate::error::{Error, Result};

const STACK_BYTES: usize = 64 << 20;

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let task = tokio::task::spawn_blocking(|| with_stack(STACK_BYTES, work));
    task.await.map_err(Error::internal)?
}

pub fn with_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work);
        thread.map_err(Error::internal)?.join().map_err(|panic| panic_error(&*panic))
    })
}

/// Shares `items` out among the cores. The results are in their order.
pub fn side_by_side<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> Result<Vec<T>> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let parts = items.chunks(items.len().div_ceil(cores).max(1));
        let threads = parts.map(|part| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || Vec::from_iter(part.iter().map(&work)))
        });
        let threads: Vec<_> = threads.collect();
        let mut results = Vec::new();
        for thread in threads {
            results.extend(
                thread.map_err(Error::internal)?.join().map_err(|panic| panic_error(&*panic))?,
            );
        }
        Ok(results)
    })
}

/// Runs `work` as a task of its own, so that a panic in it becomes an error.
pub async fn isolated<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(Error::internal)?
}

/// A panic elsewhere has become an error already, and need not spread through the lock.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn panic_error(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    Error::internal(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"))
}

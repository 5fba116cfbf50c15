//! The examples in README.md and docs/, read when the tests run, so that a new one is covered as it is written.
//!
//! Nothing runs with an address from a page: each is first moved to a loopback port that the test holds.

mod addresses;
mod commands;
mod configs;
mod links;
mod markdown;
mod shell;
mod stand_ins;
mod usage;

use std::panic::{UnwindSafe, catch_unwind};
use std::thread;

use crate::support::assert_mentions;

const AT_ONCE: usize = 4;

/// Checks each example on a thread that is named after its place, which a failure then shows.
fn check_each<T: Sync>(examples: &[(String, T)], check: impl Fn(&T) + Sync) {
    assert!(!examples.is_empty(), "no example was found");
    let mut failed = Vec::new();
    for batch in examples.chunks(AT_ONCE) {
        thread::scope(|scope| {
            let start = |place: &String, example| {
                let check = &check;
                thread::Builder::new().name(place.clone()).spawn_scoped(scope, move || check(example)).unwrap()
            };
            let threads: Vec<_> = batch.iter().map(|(place, example)| (place, start(place, example))).collect();
            failed.extend(threads.into_iter().filter_map(|(place, thread)| thread.join().err().map(|_| place)));
        });
    }
    assert!(failed.is_empty(), "these examples are wrong: {failed:#?}");
    println!("{} examples", examples.len());
}

/// Shows that a check can fail, and for the right reason.
#[track_caller]
fn assert_caught(phrase: &str, check: impl FnOnce() + UnwindSafe) {
    let Err(panic) = catch_unwind(check) else { panic!("the example with `{phrase}` passed") };
    assert_mentions(panic.downcast_ref::<String>().expect("a formatted message"), &[phrase]);
}

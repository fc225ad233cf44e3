//! Whatever is done to a valid program, the front end and the interpreter answer, and never panic or hang.

use std::io;

use itertools::Itertools;
use monobox_lang::interp::Interpreter;
use monobox_lang::{MemoryLoader, Options, Source, check, interface};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::conformance::{units, verify};

const ODD_PIECES: &[&str] = &[
    "",
    "\"",
    "/*",
    "\\",
    "'",
    "é",
    "\u{301}",
    "\0",
    "\r",
    "\u{feff}",
    "_",
    "Self",
    "self",
    "return",
    "break",
    "mut",
    "::<_>",
    "()",
    "||",
    ">>=",
    "1e999",
    "0x",
    "1.",
    "-",
    "loop {}",
    "panic(\"\")",
    "#[inline]",
    "#[bench(n = 1)]",
    "specialize",
    "?",
    "..",
    "dyn",
    "impl",
    "Number",
    "Fn",
    "'a:",
    "(1, 2)",
    "Self::Item",
    "where",
];

/// Words, and the single characters between them.
fn pieces(text: &str) -> Vec<String> {
    let code = text.lines().filter(|line| !line.trim().starts_with("//")).join("\n");
    let is_word = |piece: &str| piece.chars().all(|c| c.is_alphanumeric() || c == '_');
    code.chars()
        .map(String::from)
        .coalesce(|a, b| if is_word(&a) && is_word(&b) { Ok(a + &b) } else { Err((a, b)) })
        .collect()
}

/// Most edits put one word for another, since the result then tends to parse and reach the checker.
fn mutate(pieces: &mut [String], (kind, place, other): (u8, Index, Index)) {
    let words: Vec<_> = pieces.iter().positions(|piece| piece.starts_with(char::is_alphanumeric)).collect();
    let (word, anywhere) = (*place.get(&words), place.index(pieces.len()));
    match kind {
        0 => pieces[anywhere] = other.get(ODD_PIECES).to_string(),
        1 => pieces[word] = other.get(ODD_PIECES).to_string(),
        2 => pieces[anywhere] = other.get(pieces).clone(),
        _ => pieces[word] = pieces[*other.get(&words)].clone(),
    }
}

#[test]
fn mutated_programs_get_an_answer() {
    let loader: MemoryLoader = units().into_iter().collect();
    let seeds: Vec<_> = units().iter().filter(|(_, text)| text.len() < 4000).map(|(_, text)| pieces(text)).collect();
    let edits = prop::collection::vec((0..8u8, any::<Index>(), any::<Index>()), 1..4);
    let defaults = Config::default();
    let cases = defaults.cases * 40;
    let mut runner =
        TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..defaults });
    let result = runner.run(
        &(any::<Index>(), edits).prop_map(|(seed, edits)| {
            let mut pieces = seed.get(&seeds).clone();
            edits.into_iter().for_each(|edit| mutate(&mut pieces, edit));
            pieces.concat()
        }),
        |text| {
            match check(Source::new("main.gen", text), &mut loader.clone(), Options::default()) {
                Err(errors) => prop_assert!(errors.to_string().contains("main.gen:")),
                Ok(program) => {
                    verify(&program);
                    prop_assert!(!interface(&program, program.root).is_empty());
                    _ = Interpreter::new(&program, io::sink()).with_budget(20_000).run();
                }
            }
            Ok(())
        },
    );
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

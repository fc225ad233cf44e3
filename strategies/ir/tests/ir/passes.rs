//! Runs the files in `tests/passes`. Each names its passes on its first line, and ends with what they must give for
//! every function whose name does not start with `given_`. `UPDATE_EXPECT=1` rewrites that part.

use std::fs;

use expect_test::expect_file;
use monobox_ir::{Optimizer, OptimizerOptions, parse, print_function};

const SEPARATOR: &str = "; ---- expected ----\n";

fn output(input: &str) -> String {
    let passes: Vec<&str> = input.lines().next().unwrap().strip_prefix("; passes: ").unwrap().split(' ').collect();
    let module = parse(input).unwrap();
    let mut optimizer =
        Optimizer::new(module.clone(), OptimizerOptions { verify: true, ..OptimizerOptions::default() });
    let tested =
        module.functions.iter_enumerated().filter(|(_, it)| it.body.is_some() && !it.name.starts_with("given_"));
    tested.map(|(id, _)| print_function(&optimizer.after_passes(id, &passes).unwrap(), id, &module)).collect()
}

#[test]
fn each_file_gives_what_it_expects() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes")).unwrap() {
        let path = entry.unwrap().path();
        println!("{}", path.display());
        let text = fs::read_to_string(&path).unwrap();
        let (input, _) = text.split_once(SEPARATOR).unwrap();
        expect_file![path].assert_eq(&format!("{input}{SEPARATOR}{}", output(input)));
    }
}

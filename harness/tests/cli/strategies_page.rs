//! The IR in `docs/strategies.md` is what the compiler makes.

use crate::support::Folder;

const PAGE: &str = include_str!("../../../docs/strategies.md");

fn blocks<'a>(text: &'a str, fence: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(fence).skip(1).map(|block| block.split("```").next().unwrap())
}

#[test]
fn each_strategy_is_shown_with_its_real_ir() {
    let folder = Folder::with(&[("max.gen", blocks(PAGE, "```rust\n").next().unwrap())]);
    let sections = PAGE.split("\n## `").skip(1).map(|section| section.split_once('`').unwrap());
    let mut shown = 0;
    for (strategy, section) in sections {
        let emitted = folder.run(&format!("emit max.gen -s {strategy} --stage opt")).exits(0);
        for block in blocks(section, "```text\n") {
            assert!(emitted.contains(block), "under {strategy}, this is not emitted:\n{block}\nin:\n{emitted}");
            shown += 1;
        }
    }
    assert!(shown >= 6);
}

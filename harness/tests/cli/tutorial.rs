//! The tutorial's commands work as they are written.

use crate::support::Folder;

#[test]
fn every_command_of_the_tutorial_succeeds() {
    let blocks = include_str!("../../../docs/tutorial.md").split("```sh\n").skip(1);
    let commands = blocks.flat_map(|block| block.lines().take_while(|&line| line != "```"));
    let folder = Folder::with(&[]);
    for command in commands {
        folder.run(command.strip_prefix("monobox ").unwrap()).exits(0);
    }
    assert!(folder.names("article").iter().any(|name| name.ends_with(".tex")));
}

//! The README's first command.

use crate::harness::*;

#[test]
#[ignore = "wide"]
fn the_demo_confirms_three_writes_and_leaves_their_screenshots() {
    let world = World::unserved(&[], "");
    let printed = world.run(&["demo", "--exit"]);
    assert_eq!(printed.lines().filter(|line| line.trim() == "confirmed").count(), 3, "{printed}");
    let pictures: Vec<_> = printed.split_whitespace().filter(|word| word.ends_with(".png")).collect();
    assert_eq!(pictures.len(), 10);
    assert!(pictures.iter().all(|path| image::open(path).is_ok()));
}

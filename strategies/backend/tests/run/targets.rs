//! What can be checked of a target on any host. Its code runs in the other tests, on that processor or its emulator.

use std::fs;

use libtest_mimic::Trial;
use monobox_backend::{ObjectPlan, RelocationKind, TARGETS, list, roots, target_named};

use crate::objects::listing;
use crate::{object, options, parse, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("every target compiles every program", programs),
        trial("a call reaches as far as its target says", reach),
        trial("a relocation on Arm replaces the last, up to the ends of its range", arm_relocations),
        trial("listings for Arm name symbols and tell code from data", arm_listings),
    ]
}

fn programs() {
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for target in TARGETS {
            assert!(object(&text, &options(target.name()), ObjectPlan::default(), false).sizes.code > 0);
        }
    }
}

fn reach() {
    const PLACE: usize = 1 << 38;
    for target in TARGETS {
        let reaches = |address| target.relocate(RelocationKind::Call, 0, PLACE, address).is_some();
        let (inside, outside) = (target.call_reach() - 4, target.call_reach() + 16);
        assert!(reaches(PLACE + inside) && reaches(PLACE - inside), "{target:?}");
        assert!(!reaches(PLACE + outside) && !reaches(PLACE - outside), "{target:?}");
    }
}

/// The encodings are as GNU's disassembler reads them.
fn arm_relocations() {
    use RelocationKind::{Call, Distance, LowBits};
    const PLACE: i64 = (1 << 38) + 0xffc;
    // `bl`, `adrp x5` and `add x5, x5`, each with all bits of its immediate set.
    let [bl, adrp, add] = [0x97ff_ffff, 0xf0ff_ffe5, 0x913f_fca5];
    for (kind, before, distance, after) in [
        (Call, bl, 8, Some(0x9400_0002)),
        (Call, bl, (128 << 20) - 4, Some(0x95ff_ffff)),
        (Call, bl, 128 << 20, None),
        (Call, bl, -(128 << 20), Some(0x9600_0000)),
        (Call, bl, -(128 << 20) - 4, None),
        (Distance, adrp, 0, Some(0x9000_0005)),
        (Distance, adrp, 4, Some(0xb000_0005)),
        (Distance, adrp, (4 << 30) - 0x1000, Some(0xf07f_ffe5)),
        (Distance, adrp, 4 << 30, None),
        (Distance, adrp, -(4 << 30), Some(0x9080_0005)),
        (Distance, adrp, -(4 << 30) - 0x1000, None),
        (LowBits, add, 12, Some(0x9100_20a5)),
    ] {
        let (place, address) = (PLACE as usize, (PLACE + distance) as usize);
        let relocated = target_named("aarch64").unwrap().relocate(kind, before, place, address);
        assert_eq!(relocated, after, "{kind:?} over {distance}");
    }
}

fn arm_listings() {
    let mut module = parse(include_str!("../programs/boxes.ir"));
    let roots = roots(module.entry);
    let listings = list(&mut module, &roots, &options("aarch64")).unwrap();
    let named = |name| listings.iter().find(|listing| listing.name == name).unwrap();
    let has_line = |text: &str, parts: &[&str]| {
        assert!(text.lines().any(|line| parts.iter().all(|part| line.contains(part))), "{parts:?} in {text}");
    };
    has_line(&named("boxed").assembly, &["adrp", ", int ", "; box"]);
    has_line(&named("boxed").assembly, &["add", ", :lo12:int ", "; box"]);
    has_line(&named("show").assembly, &["b.ne .L", "; cast"]);
    has_line(&named("main").assembly, &["bl boxed"]);
    has_line(&named("main").frame, &["saved registers: x29, x30"]);
    has_line(&named("main").frame, &["reference slots: [x29, #-"]);
    assert!(named("boxed").frame.ends_with("arguments: i64 in x0\nresults: ref in x0\n"));

    // Half of this float is the instruction `ret`.
    let float = f64::from_bits(0x4012_3456_d65f_03c0);
    let cases: String = (0..6).map(|case| format!("c{case}:\n print_signed {case}\n jump done\n")).collect();
    let body = format!("x: i64 = opaque 1\n switch x, c0, c1, c2, c3, c4, c5\n{cases}done:\n print_float {float:?}");
    let assembly = listing(&body, "aarch64").assembly;
    has_line(&assembly, &[".word 0xd65f03c0"]);
    assert_eq!((assembly.matches(" - table").count(), assembly.matches("ret\n").count()), (6, 1), "{assembly}");
}

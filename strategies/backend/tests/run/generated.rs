//! Programs too long or too varied to write by hand, with their output worked out beside them.

use std::fmt::Write;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const CELLS: &str = "
entry main @main
data @cell = metadata [16, 8]
fn @cell_of(x: i64) -> ref noinline {
  c: ref = new @cell, 16
  init mut0 [c + 8], x
  return c
}
";

pub fn programs() -> Vec<(String, String)> {
    let mut programs = vec![
        ("copies".into(), copies()),
        ("constant_operands".into(), constant_operands()),
        ("long_function".into(), format!("; too long for stress\n{}", tangle(0, 2000))),
        ("crowd".into(), crowd()),
        ("many_functions".into(), many_functions()),
    ];
    programs.extend((1..6).map(|seed| (format!("tangle_{seed}"), tangle(seed, 10 * seed as usize * seed as usize))));
    programs
}

/// Makes cells on the arms of branches and in loops, by calls and inline, each from an earlier one. Half of them
/// are read again at the end, so many more are live than a frame has homes for.
fn tangle(seed: u64, steps: usize) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut text = format!("{CELLS}fn @main() {{\n  c0: ref = call @cell_of(1)\n");
    let mut numbers = vec![1];
    for step in 1..steps {
        let sources = [0, 0].map(|_| random.random_range(0..step));
        let (choice, rounds) = (random.random_range(0..2), random.random_range(1..3));
        line!(text, "  jump head{step}(0, c{})\nhead{step}(i{step}: i64, carried{step}: ref):", sources[0]);
        line!(text, "  choice{step}: i8 = opaque {choice}i8\n  branch choice{step}, arm{step}_1, arm{step}_0");
        let from = [format!("carried{step}"), format!("c{}", sources[1])];
        for (arm, from) in from.iter().enumerate() {
            let id = format!("{step}_{arm}");
            line!(text, "arm{id}:\n  x{id}: i64 = load mut0 [{from} + 8]\n  y{id}: i64 = add x{id}, {step}");
            match random.random_range(0..3) {
                0 => line!(text, "  made{id}: ref = call @cell_of(y{id})"),
                1 => line!(text, "  made{id}: ref = new @cell, 16\n  init mut0 [made{id} + 8], y{id}"),
                _ => line!(text, "  made{id}: ref = box y{id} {{@cell, size 16, i64 at 8}}"),
            }
            line!(text, "  jump tail{step}(made{id})");
        }
        line!(text, "tail{step}(c{step}: ref):\n  next{step}: i64 = add i{step}, 1");
        line!(text, "  again{step}: i8 = lt next{step}, {rounds}");
        line!(text, "  branch again{step}, head{step}(next{step}, c{step}), done{step}\ndone{step}:");
        numbers.push(numbers[sources[choice]] + step * if choice == 0 { rounds } else { 1 });
    }
    for (index, number) in numbers.iter().enumerate().filter(|_| random.random_bool(0.5)) {
        line!(text, "  n{index}: i64 = load mut0 [c{index} + 8]\n  print_signed n{index}\n; prints: {number}");
    }
    text + "  return\n}\n"
}

/// Keeps hundreds of numbers of each width alive across a loop, in which each takes the place of its neighbour.
fn crowd() -> String {
    const COUNT: usize = 300;
    let kinds = [
        ("i8", "truncate", "zero_extend"),
        ("i32", "truncate", "zero_extend"),
        ("f64", "signed_to_float", "float_to_signed"),
    ];
    let mut text = "entry main @main\nfn @main() {\n".to_owned();
    let (mut firsts, mut params, mut shifted) = (String::new(), String::new(), String::new());
    for (index, (ty, from_word, _)) in kinds.iter().cycle().take(COUNT).enumerate() {
        line!(text, "  word{index}: i64 = opaque {}\n  first{index}: {ty} = {from_word} word{index}", index % 200);
        firsts += &format!(", first{index}");
        params += &format!(", x{index}: {ty}");
        shifted += &format!(", x{}", (index + kinds.len()) % COUNT);
    }
    line!(text, "  jump head(0{firsts})\nhead(turn: i64{params}):\n  next: i64 = add turn, 1");
    line!(text, "  again: i8 = lt turn, 2\n  branch again, latch, done\nlatch:\n  jump head(next{shifted})\ndone:");
    for (index, (.., to_word)) in kinds.iter().cycle().take(COUNT).enumerate() {
        line!(text, "  last{index}: i64 = {to_word} x{index}\n  print_signed last{index}");
        line!(text, "; prints: {}", (index + 2 * kinds.len()) % COUNT % 200);
    }
    text + "  return\n}\n"
}

/// Copies and clears each size, known and unknown, and prints a hash of the bytes in and around it.
fn copies() -> String {
    const ROOM: usize = 320;
    let mut text = format!(
        "entry main @main
fn @fill(address: i64, first: i8) noinline {{
  jump head(0, first)
head(i: i64, byte: i8):
  store stack [address + 0 + i * 1], byte
  next: i64 = add i, 1
  other: i8 = add byte, 3i8
  again: i8 = lt next, {ROOM}
  branch again, head(next, other), done
done:
  return
}}
fn @show(address: i64) noinline {{
  jump head(0, 0)
head(i: i64, hash: i64):
  byte: i8 = load stack [address + 0 + i * 1]
  wide: i64 = zero_extend byte
  scaled: i64 = mul hash, 31
  mixed: i64 = add scaled, wide
  next: i64 = add i, 1
  again: i8 = lt next, {ROOM}
  branch again, head(next, mixed), done
done:
  print_unsigned mixed
  call @fill(address, 1i8)
  return
}}
fn @main() {{
  slot from {{size {ROOM}, refs 0}}
  slot to {{size {ROOM}, refs 0}}
  call @fill(from, 100i8)
  call @fill(to, 1i8)
"
    );
    let filled = |first: usize| (0..ROOM).map(move |index| (first + 3 * index) as u8);
    let hash = |bytes: &[u8]| bytes.iter().fold(0u64, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    for size in (0..=44).chain(126..=130).chain(255..=273).chain([300]) {
        let (mut copied, mut cleared): (Vec<_>, Vec<_>) = (filled(1).collect(), filled(1).collect());
        copied.splice(4..4 + size, filled(100).skip(1).take(size));
        cleared[..size].fill(0);
        line!(text, "  size{size}: i64 = opaque {size}");
        for size in [size.to_string(), format!("size{size}")] {
            line!(text, "  copy to, 4, from, 1, {size}, 0 {{to stack, from stack}}\n  call @show(to)");
            line!(text, "  zero to, {size}\n  call @show(to)\n; prints: {} {}", hash(&copied), hash(&cleared));
        }
    }
    text + "  return\n}\n"
}

/// Divides and multiplies awkward numbers by constants, and rotates them.
fn constant_operands() -> String {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut text = String::new();
    let mut main = "entry main @main\nfn @main() {\n".to_owned();
    for (ty, bits) in [("i8", 8), ("i32", 32), ("i64", 64)] {
        let mask = u64::MAX >> (64 - bits);
        let signed = |x: u64| i128::from((x << (64 - bits)) as i64 >> (64 - bits));
        let mut numbers = vec![1, 2, 3, 5, 7, 10, 16, 641, 1_000_000_007, mask / 2, mask / 2 + 1, mask / 2 + 2];
        numbers.extend((0..6).map(|shift| random.random::<u64>() >> (8 * shift) | 1));
        let numbers: Vec<_> = numbers.iter().flat_map(|n| [n & mask, n.wrapping_neg() & mask]).collect();
        for (index, &y) in numbers.iter().enumerate() {
            line!(text, "fn @{ty}_{index}(x: {ty}) {{\n  sum0: i64 = opaque 0");
            line!(text, "  left: {ty} = shl x, 3\n  right: {ty} = ushr x, {}", bits - 3);
            let by_constant = ["sdiv", "srem", "udiv", "urem", "mul"].map(|op| format!("{op} x, {y:#x}{ty}"));
            for (step, op) in by_constant.iter().map(String::as_str).chain(["or right, left"]).enumerate() {
                let widen = if bits == 64 { "opaque" } else { "zero_extend" };
                line!(text, "  r{step}: {ty} = {op}\n  wide{step}: i64 = {widen} r{step}");
                line!(
                    text,
                    "  scaled{step}: i64 = mul sum{step}, 31\n  sum{}: i64 = add scaled{step}, wide{step}",
                    step + 1
                );
            }
            line!(text, "  print_unsigned sum6\n  return\n}}");
            let last_multiple = mask / y * y;
            let last_signed_multiple = (mask / 2) / signed(y).unsigned_abs() as u64 * signed(y).unsigned_abs() as u64;
            let edges =
                [y, mask, mask / 2 + 1, last_multiple, last_signed_multiple, last_signed_multiple.wrapping_neg()];
            for x in edges.into_iter().flat_map(|x| [x.wrapping_sub(1), x, x.wrapping_add(1)]).map(|x| x & mask) {
                let (quotient, remainder) = ((signed(x) / signed(y)) as u64, (signed(x) % signed(y)) as u64);
                let results = [quotient, remainder, x / y, x % y, x.wrapping_mul(y), x << 3 | x >> (bits - 3)];
                let sum = results.iter().fold(0u64, |sum, result| sum.wrapping_mul(31).wrapping_add(result & mask));
                line!(main, "  call @{ty}_{index}({x:#x}{ty})\n; prints: {sum}");
            }
        }
    }
    text + &main + "  return\n}\n"
}

fn many_functions() -> String {
    const COUNT: usize = 2000;
    let mut text =
        format!("{CELLS}; too long for stress\n; prints: 5\nfn @f{COUNT}(c: ref) -> ref {{\n  return c\n}}\n");
    for index in 0..COUNT {
        line!(text, "fn @f{index}(c: ref) -> ref {{\n  d: ref = call @f{}(c)\n  return c\n}}", index + 1);
    }
    text + "fn @main() {
  c: ref = call @cell_of(5)
  d: ref = call @f0(c)
  x: i64 = load mut0 [d + 8]
  print_signed x
  return
}
"
}

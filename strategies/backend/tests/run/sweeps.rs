//! Each sweep takes one integer across the thresholds at which our code or Cranelift's does something else.
//! It is one program, with a function for each value.

use std::fmt::Write;

use itertools::Itertools;
use libtest_mimic::Trial;

use crate::generated::CELLS;
use crate::{Way, check, run, trial};

type Fill = fn(&mut Sweep);

pub fn trials() -> Vec<Trial> {
    let sweeps: [(&str, Fill); 13] = [
        ("frame sizes", frame_sizes),
        ("parameters", parameters),
        ("results", results),
        ("switch edges", switch_edges),
        ("switch targets", switch_targets),
        ("jump distances", jump_distances),
        ("immediates", immediates),
        ("live references", live_references),
        ("array lengths", array_lengths),
        ("object sizes", object_sizes),
        ("objects in a row", objects_in_a_row),
        ("copy sizes", copy_sizes),
        ("references in an object", object_references),
    ];
    // Under stress the nursery is always full, so only the last way allocates inline.
    let ways = [(Way::Lazy, "stress"), (Way::Linked, "plain stress"), (Way::Eager, "")];
    let trial = |((name, fill), (way, words)): ((_, Fill), (Way, &'static str))| {
        trial(format!("sweep of {name} {way:?} {words}"), move || {
            let mut sweep = Sweep::default();
            fill(&mut sweep);
            let text = sweep.finish();
            check(&text, &run(&text, way, words));
        })
    };
    let is_useful = |((name, _), (_, words)): &((&str, Fill), (Way, &str))| {
        !words.is_empty() || ["array lengths", "objects in a row"].contains(name)
    };
    sweeps.into_iter().cartesian_product(ways).filter(is_useful).map(trial).collect()
}

#[derive(Default)]
struct Sweep {
    /// Data and functions.
    items: String,
    calls: String,
    cases: usize,
}

impl Sweep {
    /// Adds a function of `one`, which is 1, that must return `expected`.
    fn case(&mut self, body: &str, expected: i64) {
        let case = self.cases;
        self.cases += 1;
        line!(self.items, "fn @case{case}(one: i64) -> i64 {{\n{body}\n}}");
        line!(self.calls, "r{case}: i64 = call @case{case}(1)\n print_signed r{case}\n; prints: {expected}");
    }

    /// `main` has values in all of the registers that a callee must keep.
    fn finish(self) -> String {
        let before = lines(0..5, |index| format!("kept{index}: i64 = opaque {index}"));
        let after = lines(0..5, |index| format!("print_signed kept{index}\n; prints: {index}"));
        format!("{CELLS}{}fn @main() {{\n{before}{}{after}return\n}}\n", self.items, self.calls)
    }
}

fn lines(indices: impl IntoIterator<Item = i64>, line: impl Fn(i64) -> String) -> String {
    indices.into_iter().map(|index| line(index) + "\n").collect()
}

/// Returns the sum of the values `x0` to the one before `x{count}`.
fn return_sum(count: i64) -> String {
    let additions = lines(0..count, |index| format!("sum{}: i64 = add sum{index}, x{index}", index + 1));
    format!("sum0: i64 = opaque 0\n{additions}return sum{count}")
}

fn sum_below(count: i64) -> i64 {
    (0..count).sum()
}

/// An adjustment of 128 bytes takes a longer instruction. Each page is probed, and from the fifth on by a loop.
fn frame_sizes(sweep: &mut Sweep) {
    let around_pages = [1, 2, 5].into_iter().flat_map(|pages| (4096 * pages - 96..=4096 * pages + 16).step_by(16));
    for size in (16..=144).step_by(16).chain(around_pages).chain([65536]) {
        let slot = format!("slot s {{size {size}, refs 0}}\n store stack [s], one\n store stack [s + {}], 2", size - 8);
        let ends = format!("x0: i64 = load stack [s]\n x1: i64 = load stack [s + {}]", size - 8);
        sweep.case(&format!("{slot}\n{ends}\n{}", return_sum(2)), 3);
        for saved in [0, 1, 2, 5] {
            let kept = lines(3..3 + saved, |index| format!("x{index}: i64 = opaque {index}"));
            let calls = "c: ref = call @cell_of(10)\n d: ref = call @cell_of(0)\n x2: i64 = load mut0 [c + 8]";
            let body = format!("{slot}\n{kept}{calls}\n{ends}\n{}", return_sum(3 + saved));
            sweep.case(&body, 10 + sum_below(3 + saved));
        }
    }
}

/// Six integers and eight floats have registers. Past 8,000 the convention changes, before `ret` fails at 8,198.
fn parameters(sweep: &mut Sweep) {
    let mixed = (0..=26).map(|count| (count, &["i64", "f64", "ref"][..]));
    for (count, types) in mixed.chain([8000, 8001, 8198].map(|count| (count, &["i64"][..]))) {
        let type_of = |index: i64| types[index as usize % types.len()];
        // Only the last ones are told apart and read.
        let first = 0.max(count - 26);
        let reads = lines(0..count - first, |x| match type_of(first + x) {
            "i64" => format!("x{x}: i64 = opaque p{}", first + x),
            "f64" => format!("x{x}: i64 = float_to_signed p{}", first + x),
            _ => format!("x{x}: i64 = load mut0 [p{} + 8]", first + x),
        });
        let weigh =
            lines(0..count - first, |x| format!("w{x}: i64 = mul x{x}, {x}\n t{}: i64 = add t{x}, w{x}", x + 1));
        let params = (0..count).map(|index| format!("p{index}: {}", type_of(index))).join(", ");
        line!(sweep.items, "fn @take{count}({params}) -> i64, i64, i64 {{\n moves: ref = call @cell_of(0)");
        line!(sweep.items, "{reads}t0: i64 = opaque 0\n{weigh}return 1, 2, t{}\n}}", count - first);

        let values = lines(0..count - first, |x| match type_of(first + x) {
            "ref" => format!("a{x}: ref = call @cell_of({x})"),
            "f64" => format!("a{x}: f64 = opaque {x}.0"),
            _ => format!("a{x}: i64 = opaque {x}"),
        });
        let args = (0..count).map(|index| if index < first { "0".into() } else { format!("a{}", index - first) });
        let args = args.collect_vec().join(", ");
        let body = format!(
            "{values}c: ref = call @cell_of(5)
            x0: i64, x1: i64, x2: i64 = call @take{count}({args})
            code: i64 = opaque @take{count}
            x3: i64, x4: i64, x5: i64 = call_indirect code({args})
            x6: i64 = load mut0 [c + 8]\n{}",
            return_sum(7)
        );
        sweep.case(&body, 11 + 2 * (0..count - first).map(|x| x * x).sum::<i64>());
    }
}

fn results(sweep: &mut Sweep) {
    for (count, floats) in (1..=8).flat_map(|count| (0..=count).map(move |floats| (count, floats))) {
        let ty = |index| if index < floats { "f64" } else { "i64" };
        let values = (0..count).map(|index| if index < floats { format!("{index}.0") } else { index.to_string() });
        let (types, values) = ((0..count).map(ty).join(", "), values.collect_vec().join(", "));
        line!(sweep.items, "fn @give{count}_{floats}() -> {types} {{\n return {values}\n}}");
        let results = (0..count).map(|index| format!("r{index}: {}", ty(index))).join(", ");
        let weighed = lines(0..count, |index| {
            let to_integer = if index < floats { "float_to_signed" } else { "opaque" };
            format!("n{index}: i64 = {to_integer} r{index}\n x{index}: i64 = mul n{index}, {index}")
        });
        let body = format!("{results} = call @give{count}_{floats}()\n{weighed}{}", return_sum(count));
        sweep.case(&body, (0..count).map(|index| index * index).sum());
    }
}

/// Five edges make a table, and a byte tells 256 apart.
fn switch_edges(sweep: &mut Sweep) {
    for count in (1..=8).chain([128, 129, 130, 256, 257]) {
        let edges = (0..count).map(|edge| format!("next({edge})")).join(", ");
        let body = format!(
            "jump head(0, 0)
            head(i: i64, sum: i64):
            index: {} = truncate i
            switch index, {edges}
            next(taken: i64):
            weighed: i64 = mul taken, i
            more: i64 = add sum, weighed
            j: i64 = add i, one
            again: i8 = lt j, {count}
            branch again, head(j, more), done
            done:
            return more",
            if count <= 256 { "i8" } else { "i32" }
        );
        sweep.case(&body, (0..count).map(|edge| edge * edge).sum());
    }
}

/// Up to four targets are tested for, by sets of 32 or 64 cases.
fn switch_targets(sweep: &mut Sweep) {
    for (count, targets) in [3, 9, 32, 33, 64, 65].into_iter().cartesian_product(1..=5) {
        let target = |case: i64| (case * 7 / 3) % targets;
        let edges = (0..count).map(|case| format!("to{}", target(case))).join(", ");
        let arms = lines(0..targets, |target| {
            format!(
                "to{target}:
 jump next({target})"
            )
        });
        let body = format!(
            "jump head(0, 0)
            head(i: i64, sum: i64):
            index: i8 = truncate i
            switch index, {edges}
            {arms}next(taken: i64):
            shifted: i64 = mul sum, 5
            more: i64 = add shifted, taken
            j: i64 = add i, one
            again: i8 = lt j, {count}
            branch again, head(j, more), done
            done:
            return more"
        );
        sweep.case(&body, (0..count).fold(0, |sum: i64, case| sum.wrapping_mul(5).wrapping_add(target(case))));
    }
}

/// A loop whose body, which every other iteration skips, grows by single bytes past the reach of a short jump.
fn jump_distances(sweep: &mut Sweep) {
    for (additions, negations) in (14..=36).cartesian_product(0..4) {
        // These take four bytes and three.
        let step = |index| if index < negations { format!("neg v{index}") } else { format!("add v{index}, 3") };
        let steps = lines(0..additions + negations, |index| format!("v{}: i64 = {}", index + 1, step(index)));
        let body = format!(
            "jump head(0, one)
            head(i: i64, v0: i64):
            bit: i64 = and i, 1
            skips: i8 = eq bit, 1
            branch skips, tail(v0), long
            long:
            {steps}jump tail(v{})
            tail(v: i64):
            j: i64 = add i, 1
            again: i8 = lt j, 4
            branch again, head(j, v), done
            done:
            return v",
            additions + negations
        );
        let once = |v: i64| if negations % 2 == 0 { v } else { -v } + 3 * additions;
        sweep.case(&body, once(once(1)));
    }
}

fn immediates(sweep: &mut Sweep) {
    let edges = [0i64, 1 << 7, 1 << 8, 1 << 31, 1 << 32].into_iter().flat_map(|edge| edge - 1..=edge + 1);
    for constant in edges.flat_map(|it| [it, -it]) {
        let operations = ["add", "sub", "mul", "and", "or", "xor"];
        let steps = lines(0..6, |index| format!("x{index}: i64 = {} x, {constant}", operations[index as usize]));
        let less = format!("less: i8 = lt x, {constant}\n x6: i64 = zero_extend less");
        let x = -127;
        let results =
            [x + constant, x - constant, x * constant, x & constant, x | constant, x ^ constant, (x < constant).into()];
        sweep.case(&format!("x: i64 = opaque {x}\n{steps}{less}\n{}", return_sum(7)), results.iter().sum());
    }
}

/// A frame has 64 homes, and a block of a long function keeps 256 values in registers.
fn live_references(sweep: &mut Sweep) {
    for count in (0..=16).chain(62..=67).chain([255, 256, 257, 330]) {
        let cells = lines(0..count, |index| format!("c{index}: ref = call @cell_of({index})"));
        let reads = lines(0..count, |index| format!("x{index}: i64 = load mut0 [c{index} + 8]"));
        sweep.case(&format!("{cells}moves: ref = new @cell, 16\n{reads}{}", return_sum(count)), sum_below(count));
    }
}

/// Up to 64 bytes are filled without a loop and up to 512 inline, and 128 KiB make a large array.
fn array_lengths(sweep: &mut Sweep) {
    for (ty, bytes) in [("i8", 1), ("i32", 4), ("i64", 8)] {
        line!(sweep.items, "data @of_{ty} = metadata [{bytes}, 0x200000010]");
        let around = |size: i64| size / bytes - 1..=size / bytes + 1;
        let lengths =
            (1..=9).chain(15..=17).chain(around(64)).chain(around(512)).chain(around(131_056)).chain(around(131_072));
        for (length, element) in lengths.cartesian_product([0, 7]) {
            let widen = if bytes == 8 { "opaque" } else { "zero_extend" };
            // The second has no constant length, and lies just below the first, which it must leave alone.
            let body = format!(
                "a: ref = new_array @of_{ty}, {length}, {element}{ty}
                unknown: i64 = mul one, {length}
                b: ref = new_array @of_{ty}, unknown, 3{ty}
                moves: ref = call @cell_of(0)
                x0: i64 = load length [a + 8]
                x1: i64 = load length [b + 8]
                first: {ty} = load mut0 [a + 16]
                last: {ty} = load mut0 [a + {end}]
                first_of_b: {ty} = load mut0 [b + 16]
                last_of_b: {ty} = load mut0 [b + {end}]
                x2: i64 = {widen} first
                x3: i64 = {widen} last
                x4: i64 = {widen} first_of_b
                x5: i64 = {widen} last_of_b\n{}",
                return_sum(6),
                end = 16 + (length - 1) * bytes,
            );
            sweep.case(&body, 2 * length + 2 * element + 6);
        }
    }
}

/// The collector has room for 256 references that wait to be followed.
fn object_references(sweep: &mut Sweep) {
    for count in [1, 255, 256, 257] {
        let size = 8 + 8 * count;
        line!(sweep.items, "data @holder{count} = metadata [{}, 8]", count << 32 | size);
        let inits = lines(1..=count, |field| format!("init mut0 [o + {}], c", 8 * field));
        let body = format!(
            "c: ref = call @cell_of(21)
            o: ref = new @holder{count}, {size}
            {inits}ages: ref = call @cell_of(0)
            moves: ref = call @cell_of(0)
            first: ref = load mut0 [o + 8]
            last: ref = load mut0 [o + {}]
            x0: i64 = load mut0 [first + 8]
            x1: i64 = load mut0 [last + 8]\n{}",
            8 * count,
            return_sum(2)
        );
        sweep.case(&body, 42);
    }
}

/// The slow path of allocation is told the size of an object of over 256 bytes.
fn object_sizes(sweep: &mut Sweep) {
    for size in (24..=288).step_by(8).chain([504, 512, 520, 65536]) {
        line!(sweep.items, "data @object{size} = metadata [{size}, 8]");
        let body = format!(
            "o: ref = new @object{size}, {size}
            init mut0 [o + 8], one
            init mut0 [o + {last}], {size}
            moves: ref = call @cell_of(0)
            x0: i64 = load mut0 [o + 8]
            x1: i64 = load mut0 [o + {last}]\n{}",
            return_sum(2),
            last = size - 8
        );
        sweep.case(&body, 1 + size);
    }
}

/// Up to 256 bytes of objects share one test of the nursery. Each refers to the one before.
fn objects_in_a_row(sweep: &mut Sweep) {
    line!(sweep.items, "data @chained = metadata [0x100000018, 8]");
    for count in [1, 2, 9, 10, 11, 12, 25] {
        let objects = lines(0..count, |index| {
            let this = format!("o{}", index + 1);
            format!(
                "{this}: ref = new @chained, 24\n init mut0 [{this} + 8], o{index}\n init mut1 [{this} + 16], {index}"
            )
        });
        let walk = lines(0..count, |index| {
            let (this, next) = (format!("w{index}"), format!("w{}", index + 1));
            format!("x{index}: i64 = load mut1 [{this} + 16]\n {next}: ref = load mut0 [{this} + 8]")
        });
        let body = format!(
            "o0: ref = call @cell_of(100)
            {objects}moves: ref = call @cell_of(0)
            w0: ref = opaque o{count}
            {walk}x{count}: i64 = load mut0 [w{count} + 8]\n{}",
            return_sum(count + 1)
        );
        sweep.case(&body, 100 + sum_below(count));
    }
}

/// Past 256 known bytes the C library copies. An unknown size goes by words, by vectors past 64, and at once past 2 KiB.
fn copy_sizes(sweep: &mut Sweep) {
    for size in [60, 64, 65, 95, 96, 97, 256, 257, 520, 2056, 2057] {
        for operand in [size.to_string(), "unknown".into()] {
            let body = format!(
                "slot from {{size 2072, refs 0}}
                slot to {{size 2072, refs 0}}
                zero to, 2072
                kept: f64 = opaque 4.0
                jump fill(0)
                fill(i: i64):
                byte: i8 = truncate i
                store stack [from + 0 + i * 1], byte
                i2: i64 = add i, 1
                fills: i8 = lt i2, 2072
                branch fills, fill(i2), copying
                copying:
                unknown: i64 = mul one, {size}
                copy to, 8, from, 1, {operand}, 0 {{to stack, from stack}}
                start: i64 = float_to_signed kept
                jump sum(0, start)
                sum(j: i64, total: i64):
                found: i8 = load stack [to + 0 + j * 1]
                wide: i64 = zero_extend found
                weighed: i64 = mul wide, j
                more: i64 = add total, weighed
                j2: i64 = add j, 1
                sums: i8 = lt j2, 2072
                branch sums, sum(j2, more), done
                done:
                return more"
            );
            sweep.case(&body, 4 + (0..size).map(|index| (index + 1) % 256 * (index + 8)).sum::<i64>());
        }
    }
}

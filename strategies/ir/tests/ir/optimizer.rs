//! What holds of the optimizer as a whole: it is deterministic, and it looks only so far into a program.

use std::sync::Arc;

use monobox_ir::{
    Cfg, Data, DataId, FuncId, Function, Inlining, Loops, Op, Optimizer, OptimizerOptions, Signature, Source, Symbol,
    parse, print_function,
};

const OPTIONS: OptimizerOptions = OptimizerOptions { verify: true, keeps_loops: false, hoists_nothing: false };

/// Each calls two others in a loop, and writes a region of its own.
fn tangle(count: usize, region: impl Fn(usize) -> usize) -> Vec<String> {
    let function = |i: usize| {
        format!(
            "fn @f{i}(o: ref, n: i64) {{
               x: i64 = load mut{other} [o + 8]
               store mut{own} [o + 8], x
               more: i8 = lt {i}, n
               branch more, body, done
             body:
               call @f{first}(o, x)
               y: i64 = load mut{other} [o + 8]
               call @f{second}(o, y)
               branch more, done, body
             done:
               return
             }}\n",
            own = region(i),
            other = region((i + 3) % count),
            first = (i + 1) % count,
            second = i * 3 % count,
        )
    };
    (0..count).map(function).collect()
}

fn optimized(text: &str, order: impl Iterator<Item = usize>) -> Vec<String> {
    let mut optimizer = Optimizer::new(parse(text).unwrap(), OPTIONS);
    let printed = order.map(|i| {
        let id = optimizer.source().function_named(&format!("f{i}")).unwrap();
        let text = print_function(&optimizer.body(id).unwrap(), id, &optimizer);
        text.split(' ').filter(|word| !word.starts_with("mut")).collect::<String>()
    });
    itertools::sorted(printed).collect()
}

#[test]
fn results_depend_on_neither_the_order_of_requests_nor_on_numbers() {
    let expected = optimized(&tangle(7, |i| i).concat(), 0..7);
    assert!(expected.iter().any(|text| text.matches("store").count() > 1), "nothing was inlined");
    let renumbered: String = tangle(7, |i| 1000 - 64 * i).into_iter().rev().collect();
    assert_eq!(optimized(&renumbered, (0..7).rev()), expected);
}

/// A program without end, in which each function calls `fanout` new ones.
struct Endless {
    fanout: usize,
    inlining: Inlining,
    mentioned: usize,
    fetched: usize,
}

impl Source for Endless {
    fn name(&self, symbol: Symbol) -> String {
        format!("{symbol:?}")
    }

    fn signature(&mut self, _: FuncId) -> Signature {
        Signature::default()
    }

    fn body(&mut self, _: FuncId) -> Option<Function> {
        self.fetched += 1;
        let text = format!("fn @f() {{\n{}print_signed 1\nreturn\n}}", "call @f()\n".repeat(self.fanout));
        let mut body = parse(&text).unwrap().body(FuncId::new(0))?;
        for inst in &mut body.blocks[Function::ENTRY].insts[..self.fanout] {
            self.mentioned += 1;
            inst.op = Op::Call(FuncId::new(self.mentioned));
        }
        Some(body)
    }

    fn data(&mut self, _: DataId) -> Option<Arc<Data>> {
        None
    }

    fn inlining(&mut self, _: FuncId, _: FuncId) -> Inlining {
        self.inlining
    }

    fn instantiate(&mut self, _: DataId, _: &[DataId]) -> Option<DataId> {
        None
    }
}

fn fetched(fanout: usize, inlining: Inlining) -> usize {
    let mut optimizer =
        Optimizer::new(Endless { fanout, inlining, mentioned: 0, fetched: 0 }, OptimizerOptions::default());
    optimizer.body(FuncId::new(0)).unwrap();
    optimizer.into_source().fetched
}

#[test]
fn an_endless_program_is_fetched_only_so_far() {
    for (fanout, inlining, most) in [
        (1, Inlining::Allowed, 100),
        (1, Inlining::Requested, 200),
        (3, Inlining::Allowed, 2000),
        (3, Inlining::Requested, 20_000),
    ] {
        let fetched = fetched(fanout, inlining);
        assert!((2..=most).contains(&fetched), "{fetched} bodies at a fanout of {fanout}, {inlining:?}");
    }
}

#[test]
fn what_a_loop_reads_through_its_own_test_is_hoisted() {
    let text = "fn @f(owner: ref) {
          jump test(0)
        test(i: i64):
          list: ref = load mut0 [owner + 8]
          size: i64 = load mut1 [list + 16]
          more: i8 = lt i, size
          branch more, body, done
        body:
          first: i64 = load mut2 [list + 8]
          print_signed first
          next: i64 = add i, 1
          jump test(next)
        done:
          return
        }";
    let function = Optimizer::new(parse(text).unwrap(), OPTIONS).body(FuncId::new(0)).unwrap();
    let cfg = Cfg::new(&function);
    let only_loop = &Loops::new(&function, &cfg).all[0];
    let mut insts = only_loop.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
    assert_eq!(insts.find(|inst| matches!(inst.op, Op::Load(_))), None);
}

#[test]
fn a_forbidden_callee_is_not_looked_at() {
    assert_eq!(fetched(3, Inlining::Forbidden), 1);
}

#[test]
#[should_panic = "invalid IR after lowering: in `f`, at b0, `return`"]
fn verification_names_the_culprit() {
    Optimizer::new(parse("fn @f() -> i64 {\nreturn\n}").unwrap(), OPTIONS).body(FuncId::new(0));
}

//! Go 1.21: generics are type parameters, a trait is a constraint, and a `dyn` is an interface.
//!
//! Invariant: nothing is allocated, and nothing is called indirectly, but where Gen has a reference or Go's own
//! generics do it. So the two forms differ by what Go pays for those.

mod cycles;
mod dialect;
mod functions;
mod generics;
mod names;
mod needs;
mod numbers;
mod plan;
mod traits;
mod types;
mod unused;

use std::cell::RefCell;

use itertools::Itertools;
use monobox_lang::tree::{AdtId, Bench, FnId, Span};
use monobox_lang::types::{Head, Tys};
use rustc_hash::{FxHashMap, FxHashSet};

use self::cycles::Site;
use self::generics::{Findings, Go};
use self::names::GoNames;
use self::needs::Needs;
use self::plan::Plan;
use self::types::{BASIC_TYPES, primitive};
use crate::context::Context;
use crate::dialect::Dialect;
use crate::lines::{Line, paragraphs, render_indented};
use crate::slots::Slots;
use crate::target::{Generics, Target};
use crate::{Reason, Refusal};

/// Go's keywords; the predeclared names and packages that a translation uses; its own names; and the support code's.
const RESERVED: &str = "break case chan const continue default defer else fallthrough for func go goto if import
    interface map package range return select struct switch type var
    any bool error false float32 float64 int int32 int64 iota len make new nil panic recover string true uint8 uint32
    uint64 uintptr bufio debug math os runtime strconv strings sync syscall time unsafe
    init main Bool F32 F64 I32 I64 Self Str U8 U64 Unit tag bench_input bench_n
    RtAbs RtAddress RtCause RtConvert RtDistinct RtEntry RtFilled RtFloor RtFormatBool RtFormatFloat RtFormatInt
    RtFormatUint RtFromBits RtFromBool RtOpaque RtPrint RtSlice RtSqrt RtSubstring RtToBits RtToI32 RtToI64 RtToU8
    RtToU64 RtVariable RtZeroed rtCPUTime rtExit rtHeapBytes rtLock rtNumber rtOut rtPanic rtParse rtRecover
    rtServing rtStackBytes rtStop rtUsage rtWatch";

const LIBRARY_HEAD: &str = r#"package rt

import (
	"bufio"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"
)
"#;

pub static TARGET: Target = Target {
    name: "Go",
    file_name: "main.go",
    reserved: RESERVED,
    generics: Generics::Instantiated,
    has_specialize: false,
    has_generic_statics: false,
    longest_chain: usize::MAX,
    translate,
    support: include_str!("support.go.txt"),
    // Imports come first in Go, so `translate` writes this.
    import_support: "",
    library_head: LIBRARY_HEAD,
};

/// What holds for a program whichever of its members are methods.
struct Facts {
    names: GoNames,
    slots: FxHashMap<AdtId, Slots>,
    compared: FxHashSet<Head>,
    instances: FxHashMap<FnId, Vec<Tys>>,
}

fn translate(mut cx: Context) -> Result<String, Refusal> {
    let needs = &Needs::new(&cx)?;
    let mut global = std::mem::take(&mut cx.names.global);
    let names = GoNames::new(&cx, needs, &mut global);
    cx.names.global = global;
    let cx = &cx;
    let facts =
        &Facts { names, slots: Slots::of_enums(cx), compared: types::compared(cx), instances: numbers::instances(cx) };

    // The methods on an instantiation cycle become functions, until none is left.
    let mut detached = FxHashSet::default();
    loop {
        let (plan, findings) = (&Plan::new(cx, needs, &detached), RefCell::default());
        let site = Site { span: Span { unit: cx.program.root, start: 0, end: 0 }, method: None };
        let go = Go {
            cx,
            facts,
            plan,
            findings: &findings,
            item: "",
            params: &[],
            hidden_params: 0,
            holder: None,
            function: None,
            site,
        };
        let lines = items(go)?;
        let Findings { instantiations, refusal, .. } = findings.into_inner();
        if let Some(refusal) = refusal {
            return Err(refusal);
        }
        let endless = instantiations.endless();
        let Some(first) = endless.first() else {
            return Ok(format!(
                "{}{}\n{BASIC_TYPES}\n{}",
                cx.banner("//"),
                package_head(cx),
                render_indented(&lines, "\t")
            ));
        };
        if endless.iter().all(|site| site.method.is_none()) {
            return Err(cx.refuse(first.span, Reason::InstantiationCycle));
        }
        detached.extend(endless.iter().filter_map(|site| site.method));
    }
}

fn package_head(cx: &Context) -> String {
    if cx.has_support {
        LIBRARY_HEAD.replace("package rt", "package main")
    } else {
        "package main\n\nimport . \"program/rt\"\n".into()
    }
}

fn items(go: Go) -> Result<Vec<Line>, Refusal> {
    let (cx, plan) = (go.cx, go.plan);
    let constraints = plan.needs.abilities.iter().filter_map(|&ability| traits::constraint(go, ability));
    let objects = cx.subset.objects().map(|id| traits::object_interface(go, id));
    let mut groups = constraints.chain(objects).map(|interface| vec![interface]).collect_vec();
    groups.extend(cx.subset.adts().map(|id| types::definition(go, id)));
    let with_ops = plan.needs.supplied.iter().filter(|provider| plan.takes_ops(provider.ability));
    groups.extend(with_ops.map(|&provider| traits::ops_type(go, provider)));
    let adapted = plan.needs.objects.iter().filter(|&&provider| !plan.has_methods(provider));
    groups.extend(adapted.map(|&provider| traits::adapter(go, provider)));
    groups.push(statics(cx));
    for (&id, &home) in plan.homes.iter().sorted_by_key(|&(id, _)| id) {
        groups.push(functions::definition(go, id, home)?);
    }
    groups.extend([traits::named_ops_types(go), vec![entry(go)]]);
    Ok(paragraphs(groups))
}

fn statics(cx: &Context) -> Vec<Line> {
    let variables = cx.subset.statics.iter().map(|&id| {
        let (item, name) = (&cx.program.statics[id], &cx.names.statics[&id]);
        format!("var {name} {} = {}", primitive(item.ty), numbers::literal(item.ty, item.bits)).into()
    });
    variables.collect()
}

fn entry(go: Go) -> Line {
    let (program, name) = (go.cx.program, |id| go.package_name(id));
    let mut body = Vec::new();
    let mut fields = Vec::from_iter(program.main.map(|id| format!("Main: {},", name(id))));
    if let Some(Bench { function, setup, n, expect }) = program.bench {
        let mut argument = "I64(bench_n)";
        if let Some(setup) = setup {
            body.push(format!("var bench_input {}", go.spell(program.functions[setup].result)).into());
            let target = if go.cx.is_void(setup) { "" } else { "bench_input = " };
            fields.push(format!("SetUp: func(bench_n int64) {{ {target}{}({argument}) }},", name(setup)));
            argument = "bench_input";
        }
        fields.push(format!("Bench: func(bench_n int64) int64 {{ return int64({}({argument})) }},", name(function)));
        fields.push(format!("N: {n},"));
        fields.extend(expect.map(|sum| format!("Expected: {sum}, HasExpected: true,")));
    }
    let fields = fields.into_iter().map(Line::from).collect();
    body.push(Line::Block { head: "(&RtEntry".into(), body: fields, after: ").Start()" });
    Line::block("func main()", body)
}

//! What the passes may know of other functions while they work on one. Bodies are fetched on demand, and kept.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::analysis::{Loops, Purity, Writes};
use super::passes::inline::{History, Template, size_of};
use super::{OptimizerOptions, pipeline};
use crate::{Cfg, FuncId, Function, Inlining, Op, Source};

/// How many functions, and how many calls deep, a callee is searched for what it reads and writes.
const MAX_REACHED: usize = 24;
const MAX_REACH_DEPTH: usize = 4;

/// A function as the source gives it.
pub struct Original {
    pub body: Arc<Function>,
    pub size: u32,
    pub callees: Vec<FuncId>,
    writes: Writes,
    purity: Purity,
}

/// What is kept from one function to the next. Each entry depends on its own function alone.
#[derive(Default)]
pub struct Library {
    originals: FxHashMap<FuncId, Option<Arc<Original>>>,
    templates: FxHashMap<FuncId, Arc<Template>>,
}

/// What a call can lead to.
pub struct Reach {
    writes: Writes,
    pub purity: Purity,
    pub is_recursive: bool,
}

pub struct Context<'a> {
    pub source: &'a mut dyn Source,
    /// The function at hand.
    pub root: FuncId,
    pub options: OptimizerOptions,
    pub history: History,
    library: &'a mut Library,
    reaches: FxHashMap<FuncId, Reach>,
    /// A template is used by other callers, who may not be allowed to know what this one's callees write.
    looks_into_calls: bool,
}

impl<'a> Context<'a> {
    pub fn new(source: &'a mut dyn Source, library: &'a mut Library, root: FuncId, options: OptimizerOptions) -> Self {
        let (history, reaches) = Default::default();
        Context { source, root, options, history, library, reaches, looks_into_calls: true }
    }

    /// `None` if the root may not inline it, or another object defines it.
    pub fn original(&mut self, function: FuncId) -> Option<Arc<Original>> {
        self.may_inline(function).then(|| self.fetch(function))?
    }

    /// `None` if the root may not inline it, or another object defines it.
    pub fn template(&mut self, function: FuncId) -> Option<Arc<Template>> {
        let template = self.may_inline(function).then(|| self.own_template(function))??;
        match template.inlined.iter().all(|&held| self.may_inline(held)) {
            true => Some(template),
            false => Some(Arc::new(Template::new(
                self.fetch(function)?.body.clone(),
                Vec::new(),
                &mut self.for_callee(function),
            ))),
        }
    }

    /// The template as the function itself may have it.
    pub fn own_template(&mut self, function: FuncId) -> Option<Arc<Template>> {
        if !self.library.templates.contains_key(&function) {
            let body = Function::clone(&self.fetch(function)?.body);
            let template = pipeline::prepare(body, &mut self.for_callee(function));
            self.library.templates.insert(function, Arc::new(template));
        }
        self.library.templates.get(&function).cloned()
    }

    fn for_callee(&mut self, function: FuncId) -> Context<'_> {
        Context { looks_into_calls: false, ..Context::new(self.source, self.library, function, self.options) }
    }

    pub fn may_inline(&mut self, function: FuncId) -> bool {
        self.source.inlining(self.root, function) != Inlining::Forbidden
    }

    fn fetch(&mut self, function: FuncId) -> Option<Arc<Original>> {
        let entry = self.library.originals.entry(function).or_insert_with(|| {
            let mut body = self.source.body(function)?;
            body.set_origins(function);
            pipeline::check(&body, function, self.source, self.options, "lowering");
            let (mut writes, mut purity) = (Writes::default(), Purity::new());
            let ops = body.blocks.iter().flat_map(|block| &block.insts).map(|inst| &inst.op);
            for op in ops.clone() {
                writes.add_op(op);
                purity.add_op(op);
            }
            let callees =
                ops.filter_map(|op| if let Op::Call(callee) = op { Some(*callee) } else { None }).unique().collect();
            Some(Arc::new(Original { size: size_of(&body), body: Arc::new(body), callees, writes, purity }))
        });
        entry.clone()
    }

    pub fn reach(&mut self, callee: FuncId) -> &Reach {
        if !self.reaches.contains_key(&callee) {
            let mut reach = Reach { writes: Writes::default(), purity: Purity::new(), is_recursive: false };
            if !self.looks_into_calls || self.search(callee, &mut reach).is_none() {
                (reach.writes, reach.purity) = (Writes::everything(), Purity::Impure);
            }
            self.reaches.insert(callee, reach);
        }
        &self.reaches[&callee]
    }

    /// Gives `None` if there is more than it can see.
    fn search(&mut self, start: FuncId, reach: &mut Reach) -> Option<()> {
        let mut found = vec![(start, 0)];
        let mut next = 0;
        while let Some(&(function, depth)) = found.get(next) {
            next += 1;
            let original = (depth <= MAX_REACH_DEPTH).then(|| self.original(function))??;
            reach.writes.add_all(&original.writes);
            reach.purity.add_all(&original.purity);
            reach.is_recursive |= original.callees.contains(&start);
            for &callee in &original.callees {
                if found.iter().all(|it| it.0 != callee) {
                    (found.len() < MAX_REACHED).then(|| found.push((callee, depth + 1)))?;
                }
            }
        }
        Some(())
    }

    pub fn add_writes(&mut self, op: &Op, writes: &mut Writes) {
        writes.add_op(op);
        if let Op::Call(callee) = op {
            writes.add_all(&self.reach(*callee).writes);
        }
    }

    /// What each of [`Loops::all`] may write.
    pub fn loop_writes(&mut self, function: &Function, cfg: &Cfg, loops: &Loops) -> Vec<Writes> {
        let mut writes = vec![Writes::default(); loops.all.len()];
        for (block, index) in cfg.order.iter().filter_map(|&block| Some((block, loops.index_of(block)?))) {
            function.blocks[block].insts.iter().for_each(|inst| self.add_writes(&inst.op, &mut writes[index]));
        }
        for (index, parent) in loops.all.iter().enumerate().filter_map(|(index, it)| Some((index, it.parent?))) {
            let (inner, outer) = writes.split_at_mut(parent);
            outer[0].add_all(&inner[index]);
        }
        writes
    }
}

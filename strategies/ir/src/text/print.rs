//! Writes functions and data as text. Values and blocks are numbered in the order in which they are shown.

use std::fmt;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

use super::spelling::{DATA_KINDS, MUTABLE, PLAIN_OPS, REGIONS, TYPES, word_for, word_for_vector};
use crate::{
    Access, Block, BoxLayout, CastTarget, Cfg, Data, DataId, Edge, Exit, FuncId, Function, Inst, Op, Region, Safety,
    Source, Symbol, Type, Value, VectorOp, Word,
};

/// The reachable blocks of the function, with a final newline.
pub fn print_function(function: &Function, id: FuncId, source: &dyn Source) -> String {
    let cfg = Cfg::new(function);
    let printer = Printer::new(function, &cfg, source);
    let params = printer.definitions(&function.blocks[Function::ENTRY].params);
    let arrow = if function.results.is_empty() { "" } else { " -> " };
    let name = symbol(Symbol::Func(id), source);
    let mut lines = vec![format!("fn {name}({params}){arrow}{} {{", function.results.iter().join(", "))];
    for (slot, data) in function.slots.iter_enumerated() {
        lines.push(format!("  slot s{} {{size {}, refs {}}}", slot.index(), data.size, data.refs));
    }
    for &block in &cfg.order {
        let data = &function.blocks[block];
        if block != Function::ENTRY {
            lines.push(format!("{}:", printer.label(block, &printer.definitions(&data.params))));
        }
        let shown = data.insts.iter().filter(|inst| !inst.op.is_constant());
        lines.extend(shown.map(|inst| format!("  {}", printer.inst(inst))));
        lines.push(format!("  {}", printer.exit(&data.exit)));
    }
    lines.join("\n") + "\n}\n"
}

/// One line, with its newline.
pub fn print_data(data: &Data, id: DataId, source: &dyn Source) -> String {
    let runs = data.words.chunk_by(|a, b| *a == Word::Int(0) && a == b);
    let mut words = runs.map(|run| match run[0] {
        _ if run.len() > 1 => format!("zeros {}", run.len()),
        Word::Int(bits) if bits > u32::MAX.into() => format!("{bits:#x}"),
        Word::Int(bits) => bits.to_string(),
        Word::Address(target) => symbol(target, source),
        Word::Lazy(target) => format!("lazy {}", symbol(target, source)),
    });
    let kind = word_for(DATA_KINDS, &data.kind).unwrap_or_default();
    format!("data {} = {kind} [{}]\n", symbol(Symbol::Data(id), source), words.join(", "))
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(word_for(TYPES, self).unwrap_or_default())
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Region::Mutable { family, part: 0 } => write!(f, "{MUTABLE}{family}"),
            Region::Mutable { family, part } => write!(f, "{MUTABLE}{family}_{part}"),
            _ => f.write_str(word_for(REGIONS, self).unwrap_or_default()),
        }
    }
}

fn symbol(symbol: Symbol, source: &dyn Source) -> String {
    let name = source.name(symbol);
    if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c)) {
        format!("@{name}")
    } else {
        format!("@\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    }
}

fn literal(ty: Type, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match ty {
        Type::Ref => "null".to_string(),
        Type::I8 => format!("{bits}i8"),
        Type::I32 => format!("{}i32", bits as i32),
        Type::I64 => (bits as i64).to_string(),
        Type::F32 if single.is_finite() => format!("{single:?}f32"),
        Type::F64 if double.is_finite() => format!("{double:?}"),
        _ => format!("{ty}#{bits:#x}"),
    }
}

pub(crate) struct Printer<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    source: &'a dyn Source,
    names: IndexVec<Value, String>,
}

impl<'a> Printer<'a> {
    pub fn new(function: &'a Function, cfg: &'a Cfg, source: &'a dyn Source) -> Printer<'a> {
        let mut names = index_vec!["undefined".to_string(); function.values.len()];
        let mut count = 0;
        let mut numbered = || {
            count += 1;
            format!("v{}", count - 1)
        };
        for block in cfg.order.iter().map(|&block| &function.blocks[block]) {
            block.params.iter().for_each(|&param| names[param] = numbered());
            for inst in &block.insts {
                for &result in &inst.results {
                    names[result] = match inst.op {
                        Op::Const(bits) => literal(function.values[result], bits),
                        Op::Address(target) => symbol(target, source),
                        Op::SlotAddress(slot) => format!("s{}", slot.index()),
                        _ => numbered(),
                    };
                }
            }
        }
        Printer { function, cfg, source, names }
    }

    pub fn inst(&self, inst: &Inst) -> String {
        let args = self.values(&inst.args);
        let text = match (&inst.op, inst.args.as_slice()) {
            (Op::Const(_) | Op::Address(_) | Op::SlotAddress(_), _) => return self.definitions(&inst.results),
            (Op::Load(access), place) => format!("load {}", self.place(access, place)),
            (Op::Store(access), [x, place @ ..]) => format!("store {}, {}", self.place(access, place), self.names[*x]),
            (Op::Init(access), [x, place @ ..]) => format!("init {}, {}", self.place(access, place), self.names[*x]),
            (Op::Copy { to, from }, _) => format!("copy {args} {{to {to}, from {from}}}"),
            (Op::Box(layout), _) => format!("box {args} {}", self.layout(layout)),
            (Op::Unbox(layout), _) => format!("unbox {args} {}", self.layout(layout)),
            (Op::TaggedHeader(table), _) => format!("tagged_header {args} {{{}}}", self.data(*table)),
            (Op::Cast(CastTarget::Closure), _) => format!("cast {args} {{closure}}"),
            (Op::Cast(CastTarget::Descriptor(data)), _) => format!("cast {args} {{{}}}", self.data(*data)),
            (Op::LazyLoad(offset), _) => format!("lazy_load {args} {{{offset}}}"),
            (Op::Vector(VectorOp::Lane(lane)), _) => format!("vector lane {args} {{{lane}}}"),
            (Op::Vector(VectorOp::Shuffle(bytes)), _) => {
                format!("vector shuffle {args} {{{}}}", bytes.iter().join(", "))
            }
            (Op::Vector(op), _) => format!("vector {} {args}", word_for_vector(*op).unwrap_or_default()),
            (Op::Call(callee), _) => format!("call {}({args})", symbol(Symbol::Func(*callee), self.source)),
            (Op::CallIndirect, [code, rest @ ..]) => {
                format!("call_indirect {}({})", self.names[*code], self.values(rest))
            }
            (op, _) => word_for(PLAIN_OPS, op).map_or_else(|| format!("{op:?}"), |word| format!("{word} {args}")),
        };
        let text = match inst.safety {
            Safety::InPlace => text.trim_end().to_string(),
            Safety::Element => format!("element {text}"),
            Safety::ElementAt(index) => format!("element {index} {text}"),
            Safety::Field => format!("field {text}"),
        };
        if inst.results.is_empty() { text } else { format!("{} = {text}", self.definitions(&inst.results)) }
    }

    pub fn exit(&self, exit: &Exit) -> String {
        let word = match exit {
            Exit::Jump(_) => "jump",
            Exit::Branch(..) => "branch",
            Exit::Switch(..) => "switch",
            Exit::Return(_) => "return",
            Exit::Panic(_) => "panic",
            Exit::Unreachable => "unreachable",
        };
        let operands = exit.operands().iter().map(|&value| self.names[value].clone());
        let edges = exit.edges().iter().map(|Edge { to, args }| self.label(*to, &self.values(args)));
        format!("{word} {}", operands.chain(edges).join(", ")).trim_end().to_string()
    }

    pub fn label(&self, block: Block, list: &str) -> String {
        let number = self.cfg.position(block);
        if list.is_empty() { format!("b{number}") } else { format!("b{number}({list})") }
    }

    fn values(&self, values: &[Value]) -> String {
        values.iter().map(|&value| &self.names[value]).join(", ")
    }

    fn definitions(&self, values: &[Value]) -> String {
        values.iter().map(|&value| format!("{}: {}", self.names[value], self.function.values[value])).join(", ")
    }

    fn data(&self, data: DataId) -> String {
        symbol(Symbol::Data(data), self.source)
    }

    fn place(&self, access: &Access, args: &[Value]) -> String {
        let base = args.iter().take(1).map(|&base| self.names[base].clone());
        let offset = (access.offset != 0).then(|| access.offset.to_string());
        let index = args.iter().skip(1).map(|&index| format!("{} * {}", self.names[index], access.scale));
        format!("{} [{}]", access.region, base.chain(offset).chain(index).join(" + "))
    }

    fn layout(&self, layout: &BoxLayout) -> String {
        let head = [self.data(layout.descriptor), format!("size {}", layout.size)];
        let fields = layout.fields.iter().map(|(offset, ty)| format!("{ty} at {offset}"));
        let cache = layout.cache.map(|cache| format!("cache {} {} {}", self.data(cache.table), cache.low, cache.count));
        let immediate = layout.immediate.map(|it| {
            format!("immediate shift {} tag {}{}", it.shift, it.tag, if it.is_signed { " signed" } else { "" })
        });
        format!("{{{}}}", head.into_iter().chain(fields).chain(cache).chain(immediate).join(", "))
    }
}

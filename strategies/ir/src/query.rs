//! Questions about functions, operations and data that several users of the IR ask.

use crate::{
    BlockData, CastTarget, Data, Exit, FuncId, Function, Op, RuntimeCall, Signature, Symbol, Type, Value, Word,
};

impl Type {
    /// The bits that a constant of this type may have set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes().min(8))
    }

    /// A constant of this type as a signed number.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - 8 * self.bytes();
        (bits << unused) as i64 >> unused
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::I8 | Type::I32 | Type::I64)
    }
}

impl Function {
    pub fn signature(&self) -> Signature {
        let params = self.blocks[Function::ENTRY].params.iter().map(|&param| self.values[param]).collect();
        Signature { params, results: self.results.clone() }
    }

    /// The symbols that the code refers to, in its order, with repeats.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| inst.op.symbols())
    }
}

impl BlockData {
    /// The parameters and the results.
    pub fn definitions(&self) -> impl Iterator<Item = Value> + '_ {
        self.params.iter().chain(self.insts.iter().flat_map(|inst| &inst.results)).copied()
    }

    /// The values that the block reads, with repeats.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        self.insts.iter().flat_map(|inst| &inst.args).copied().chain(self.exit.uses())
    }
}

impl Data {
    /// The symbols whose addresses the data holds. Those of [`Word::Lazy`] are left out.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.words.iter().filter_map(|word| if let Word::Address(symbol) = word { Some(*symbol) } else { None })
    }
}

impl Op {
    /// The symbols that the operation's machine code refers to.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        let symbols = match self {
            Op::Address(symbol) => [Some(*symbol), None],
            Op::Call(function) => [Some(Symbol::Func(*function)), None],
            Op::Cast(CastTarget::Descriptor(data)) | Op::TaggedHeader(data) => [Some(Symbol::Data(*data)), None],
            Op::Box(layout) => [Some(Symbol::Data(layout.descriptor)), layout.cache.map(|it| Symbol::Data(it.table))],
            _ => [None, None],
        };
        symbols.into_iter().flatten()
    }

    /// Whether objects may move while the operation runs.
    pub fn can_collect(&self) -> bool {
        use RuntimeCall::{Concat, FloatToStr, SignedToStr, Slice, UnsignedToStr};
        matches!(self, Op::New { .. } | Op::NewArray(_) | Op::Call(_) | Op::CallIndirect)
            || matches!(self, Op::Box(layout) if layout.may_allocate())
            || matches!(self, Op::Runtime(Concat | SignedToStr | UnsignedToStr | FloatToStr | Slice))
    }

    /// Whether the result is known without any computation.
    pub fn is_constant(&self) -> bool {
        matches!(self, Op::Const(_) | Op::Address(_) | Op::SlotAddress(_))
    }
}

impl Exit {
    /// The values that the exit itself reads, as opposed to those that it passes along an edge.
    pub fn operands(&self) -> &[Value] {
        match self {
            Exit::Branch(value, _) | Exit::Switch(value, _) | Exit::Panic(value) => std::slice::from_ref(value),
            Exit::Return(values) => values,
            Exit::Jump(_) | Exit::Unreachable => &[],
        }
    }

    /// The position of the edge that a branch or switch takes when its operand has these bits.
    pub fn choice(&self, bits: u64) -> Option<usize> {
        match self {
            Exit::Branch(..) => Some(usize::from(bits == 0)),
            Exit::Switch(_, edges) => usize::try_from(bits).ok().filter(|&index| index < edges.len()),
            _ => None,
        }
    }

    /// The operands, and the arguments of every edge.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    /// Replaces each of [`Exit::uses`].
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Exit::Branch(value, _) | Exit::Switch(value, _) | Exit::Panic(value) => *value = map(*value),
            Exit::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            Exit::Jump(_) | Exit::Unreachable => {}
        }
        for edge in self.edges_mut() {
            edge.args.iter_mut().for_each(|value| *value = map(*value));
        }
    }
}

/// The roots and all that they refer to, each once, in the order found. A lazy word counts as a reference, so the
/// program must be finite. `take` gets each body, which the source would have to make anew if it were asked again.
pub fn reachable(
    source: &mut dyn crate::Source,
    roots: &[Symbol],
    mut take: impl FnMut(FuncId, Function),
) -> Vec<Symbol> {
    let mut found = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending: std::collections::VecDeque<Symbol> = roots.iter().copied().collect();
    while let Some(symbol) = pending.pop_front() {
        if !seen.insert(symbol) {
            continue;
        }
        found.push(symbol);
        match symbol {
            Symbol::Func(function) => {
                if let Some(body) = source.body(function) {
                    pending.extend(body.symbols());
                    take(function, body);
                }
            }
            Symbol::Data(data) => {
                pending.extend(source.data(data).iter().flat_map(|data| &data.words).filter_map(|word| match *word {
                    crate::Word::Address(target) | crate::Word::Lazy(target) => Some(target),
                    crate::Word::Int(_) => None,
                }))
            }
        }
    }
    found
}

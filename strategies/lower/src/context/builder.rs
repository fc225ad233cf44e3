//! Appends instructions to a function. It knows nothing of Gen.

use monobox_ir::{
    Access, BinaryOp, Block, BlockData, Condition, Conversion, DataId, Edge, Exit, Function, Inst, Op, Region, Safety,
    Signature, SlotData, Symbol, Type, Value, Values,
};

pub struct Builder {
    function: Function,
    current: Block,
}

pub fn edge(to: Block) -> Edge {
    Edge { to, args: Values::new() }
}

impl Builder {
    pub fn new(signature: &Signature) -> Builder {
        let function = Function { results: signature.results.clone(), ..Function::default() };
        let mut builder = Builder { function, current: Function::ENTRY };
        builder.block(&signature.params);
        builder
    }

    pub fn finish(self) -> Function {
        self.function
    }

    pub fn block(&mut self, params: &[Type]) -> Block {
        let params = params.iter().map(|&ty| self.function.values.push(ty)).collect();
        self.function.blocks.push(BlockData { params, ..BlockData::default() })
    }

    pub fn params(&self, block: Block) -> Vec<Value> {
        self.function.blocks[block].params.clone()
    }

    pub fn current(&self) -> Block {
        self.current
    }

    pub fn switch_to(&mut self, block: Block) {
        self.current = block;
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.values[value]
    }

    pub fn exit(&mut self, exit: Exit) {
        self.function.blocks[self.current].exit = exit;
    }

    pub fn jump(&mut self, to: Block, args: Values) {
        self.exit(Exit::Jump(Edge { to, args }));
    }

    /// Ends the block with a branch to two new ones, and goes on in the first.
    pub fn branch(&mut self, condition: Value) -> Block {
        let [then, otherwise] = [self.block(&[]), self.block(&[])];
        self.exit(Exit::Branch(condition, [edge(then), edge(otherwise)]));
        self.switch_to(then);
        otherwise
    }

    pub fn inst(&mut self, op: Op, args: &[Value], results: impl IntoIterator<Item = Type>) -> Values {
        self.read(Safety::InPlace, op, args, results)
    }

    /// An instruction that says what its read of memory depends on.
    pub fn read(&mut self, safety: Safety, op: Op, args: &[Value], results: impl IntoIterator<Item = Type>) -> Values {
        let results: Values = results.into_iter().map(|ty| self.function.values.push(ty)).collect();
        self.function.blocks[self.current].insts.push(Inst { safety, ..Inst::new(op, args, &results) });
        results
    }

    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.inst(op, args, [ty])[0]
    }

    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.inst(op, args, []);
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.value(Op::Const(bits), &[], ty)
    }

    pub fn int(&mut self, bits: u64) -> Value {
        self.constant(Type::I64, bits)
    }

    pub fn address(&mut self, data: DataId) -> Value {
        self.value(Op::Address(Symbol::Data(data)), &[], Type::I64)
    }

    pub fn object(&mut self, data: DataId) -> Value {
        self.value(Op::Address(Symbol::Data(data)), &[], Type::Ref)
    }

    pub fn slot(&mut self, size: u64, refs: u64) -> Value {
        let slot =
            self.function.slots.push(SlotData { size: size.next_multiple_of(8).max(8) as u32, refs: refs as u32 });
        self.value(Op::SlotAddress(slot), &[], Type::I64)
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.value(Op::Binary(op), &[x, y], self.type_of(x))
    }

    pub fn with_constant(&mut self, op: BinaryOp, x: Value, bits: u64) -> Value {
        let y = self.constant(self.type_of(x), bits);
        self.binary(op, x, y)
    }

    pub fn compare(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        self.value(Op::Compare(condition), &[x, y], Type::I8)
    }

    /// Compares with zero, or with null.
    pub fn test(&mut self, condition: Condition, x: Value) -> Value {
        let zero = self.constant(self.type_of(x), 0);
        self.compare(condition, x, zero)
    }

    /// Does nothing to a value that has the type already.
    pub fn convert(&mut self, conversion: Conversion, x: Value, to: Type) -> Value {
        if self.type_of(x) == to { x } else { self.value(Op::Convert(conversion), &[x], to) }
    }

    /// Reads the word at a position from `base`, which everything of its kind has.
    pub fn word(&mut self, region: Region, base: Value, position: usize) -> Value {
        self.read(Safety::Field, Op::Load(word_access(region, position)), &[base], [Type::I64])[0]
    }
}

pub fn word_access(region: Region, position: usize) -> Access {
    Access { region, offset: position as i32 * 8, scale: 0 }
}

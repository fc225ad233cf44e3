//! Reads the blocks and instructions of one function. A constant operand becomes an instruction just before its use.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::lexer::{BRACES, BRACKETS, Line, PARENS, ParseError, Result, Token, integer};
use super::parse_module::Symbols;
use super::spelling::{MUTABLE, PLAIN_OPS, REGIONS, TYPES, meaning, vector_meaning};
use crate::{
    Access, Block, BlockData, BoxCache, BoxLayout, CastTarget, Edge, Exit, Function, Immediate, Inst, Op, Region,
    Safety, Slot, SlotData, Symbol, Type, Value, Values, VectorOp,
};

/// Names that may be used before they are defined. Until then, each holds the error to give if it never is.
struct Names<'a, T>(FxHashMap<&'a str, (T, Option<ParseError>)>);

impl<'a, T: Copy> Names<'a, T> {
    fn mention(&mut self, name: &'a str, line: &Line, make: impl FnOnce() -> T) -> T {
        self.0.entry(name).or_insert_with(|| (make(), Some(line.error(format!("`{name}` is not defined"))))).0
    }

    fn define(&mut self, name: &'a str, line: &Line, make: impl FnOnce() -> T) -> Result<T> {
        let item = self.mention(name, line, make);
        match self.0.insert(name, (item, None)) {
            Some((_, None)) => line.fail(format!("`{name}` is defined twice")),
            _ => Ok(item),
        }
    }

    fn undefined(self) -> impl Iterator<Item = ParseError> {
        self.0.into_values().filter_map(|(_, error)| error)
    }
}

pub struct BodyParser<'a, 's> {
    symbols: &'s Symbols,
    function: Function,
    block: Block,
    values: Names<'a, Value>,
    blocks: Names<'a, Block>,
    slots: FxHashMap<&'a str, Slot>,
}

impl<'a, 's> BodyParser<'a, 's> {
    pub fn new(symbols: &'s Symbols) -> Self {
        let mut function = Function::default();
        let block = function.blocks.push(BlockData::default());
        let (values, blocks) = (Names(FxHashMap::default()), Names(FxHashMap::default()));
        BodyParser { symbols, function, block, values, blocks, slots: FxHashMap::default() }
    }

    /// Reads those of the current block.
    pub fn parameters(&mut self, line: &mut Line<'a>) -> Result<Vec<Type>> {
        let params = line.between(PARENS, |line| self.definitions(line))?;
        let types = params.iter().map(|&param| self.function.values[param]).collect();
        self.function.blocks[self.block].params = params;
        Ok(types)
    }

    pub fn body(
        mut self,
        head: &mut Line<'a>,
        lines: &mut impl Iterator<Item = Line<'a>>,
        results: Vec<Type>,
    ) -> Result<Function> {
        head.expect("{")?;
        let mut in_block = true;
        loop {
            let Some(mut line) = lines.next() else { return head.fail("this `{` is not closed".to_string()) };
            let is_boundary = line.is_at("}") || line.ends_with(":");
            if is_boundary == in_block {
                return line.expected(if in_block { "the block's exit" } else { "a label or `}`" });
            } else if line.eat("}") {
                line.end()?;
                break;
            }
            in_block = if is_boundary { self.label(&mut line).map(|()| true)? } else { self.statement(&mut line)? };
            line.end()?;
        }
        match self.values.undefined().chain(self.blocks.undefined()).min_by_key(|error| error.line) {
            Some(error) => Err(error),
            None => Ok(Function { results, ..self.function }),
        }
    }

    fn label(&mut self, line: &mut Line<'a>) -> Result<()> {
        self.block = self.blocks.define(line.word()?, line, || self.function.blocks.push(BlockData::default()))?;
        if line.is_at("(") {
            self.parameters(line)?;
        }
        line.expect(":")
    }

    /// Returns whether the block goes on.
    fn statement(&mut self, line: &mut Line<'a>) -> Result<bool> {
        let mut results = Values::new();
        if line.second_is(":") {
            results = self.definitions(line)?.into();
            line.expect("=")?;
        } else if line.eat("slot") {
            self.slot(line)?;
            return Ok(true);
        } else if let Some(exit) = self.exit(line)? {
            self.function.blocks[self.block].exit = exit;
            return Ok(false);
        }
        let safety = safety(line)?;
        let (op, args) = self.operation(line)?;
        self.function.blocks[self.block].insts.push(Inst { args, results, safety, ..Inst::new(op, &[], &[]) });
        Ok(true)
    }

    fn slot(&mut self, line: &mut Line<'a>) -> Result<()> {
        let name = line.word()?;
        let data = line.between(BRACES, |line| {
            let size = line.named_number("size")?;
            line.expect(",")?;
            Ok(SlotData { size, refs: line.named_number("refs")? })
        })?;
        match self.slots.insert(name, self.function.slots.push(data)) {
            Some(_) => line.fail(format!("`{name}` is defined twice")),
            None => Ok(()),
        }
    }

    fn definitions(&mut self, line: &mut Line<'a>) -> Result<Vec<Value>> {
        line.list(|line| {
            let value = self.values.define(line.word()?, line, || self.function.values.push(Type::I64))?;
            line.expect(":")?;
            self.function.values[value] = line.one_of(TYPES, "a type")?;
            Ok(value)
        })
    }

    fn exit(&mut self, line: &mut Line<'a>) -> Result<Option<Exit>> {
        Ok(Some(if line.eat("jump") {
            Exit::Jump(self.edge(line)?)
        } else if line.eat("branch") {
            let (condition, edges) = self.choice(line)?;
            Exit::Branch(condition, edges.try_into().or_else(|_| line.fail("a branch has two targets".to_string()))?)
        } else if line.eat("switch") {
            let (index, edges) = self.choice(line)?;
            Exit::Switch(index, edges)
        } else if line.eat("return") {
            Exit::Return(self.operands(line)?)
        } else if line.eat("panic") {
            Exit::Panic(self.operand(line)?)
        } else if line.eat("unreachable") {
            Exit::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn choice(&mut self, line: &mut Line<'a>) -> Result<(Value, Vec<Edge>)> {
        let value = self.operand(line)?;
        line.expect(",")?;
        Ok((value, line.list(|line| self.edge(line))?))
    }

    fn edge(&mut self, line: &mut Line<'a>) -> Result<Edge> {
        let to = self.blocks.mention(line.word()?, line, || self.function.blocks.push(BlockData::default()));
        let args = if line.is_at("(") { self.arguments(line)? } else { Values::new() };
        Ok(Edge { to, args })
    }

    fn operation(&mut self, line: &mut Line<'a>) -> Result<(Op, Values)> {
        let word = line.word()?;
        match word {
            "load" => self.place(line).map(|(access, args)| (Op::Load(access), args)),
            "store" | "init" => {
                let (access, mut args) = self.place(line)?;
                line.expect(",")?;
                args.insert(0, self.operand(line)?);
                Ok((if word == "store" { Op::Store(access) } else { Op::Init(access) }, args))
            }
            "vector" => {
                let (word, args) = (line.word()?, self.operands(line)?);
                Ok((Op::Vector(vector_op(word, line)?), args))
            }
            "call" => Ok((Op::Call(self.symbols.function(line)?), self.arguments(line)?)),
            "call_indirect" => {
                let code = self.operand(line)?;
                Ok((Op::CallIndirect, [code].into_iter().chain(self.arguments(line)?).collect()))
            }
            _ => {
                let args = self.operands(line)?;
                Ok((meaning(PLAIN_OPS, word).map_or_else(|| self.with_details(word, line), Ok)?, args))
            }
        }
    }

    /// An operation that has more to say in braces after its arguments.
    fn with_details(&self, word: &str, line: &mut Line) -> Result<Op> {
        match word {
            "box" => line.between(BRACES, |line| self.layout(line)).map(Op::Box),
            "unbox" => line.between(BRACES, |line| self.layout(line)).map(Op::Unbox),
            "tagged_header" => line.between(BRACES, |line| self.symbols.data(line)).map(Op::TaggedHeader),
            "lazy_load" => line.between(BRACES, Line::number).map(Op::LazyLoad),
            "cast" => line.between(BRACES, |line| match line.eat("closure") {
                true => Ok(Op::Cast(CastTarget::Closure)),
                false => Ok(Op::Cast(CastTarget::Descriptor(self.symbols.data(line)?))),
            }),
            "copy" => line.between(BRACES, |line| {
                let to = line.expect("to").and_then(|()| region(line))?;
                line.expect(",")?;
                Ok(Op::Copy { to, from: line.expect("from").and_then(|()| region(line))? })
            }),
            _ => line.fail(format!("`{word}` is not an operation")),
        }
    }

    fn layout(&self, line: &mut Line) -> Result<Arc<BoxLayout>> {
        let descriptor = self.symbols.data(line)?;
        line.expect(",")?;
        let mut layout = BoxLayout {
            descriptor,
            size: line.named_number("size")?,
            fields: Vec::new(),
            cache: None,
            immediate: None,
        };
        while line.eat(",") {
            if line.eat("cache") {
                layout.cache =
                    Some(BoxCache { table: self.symbols.data(line)?, low: line.number()?, count: line.number()? });
            } else if line.eat("immediate") {
                let (shift, tag) = (line.named_number("shift")?, line.named_number("tag")?);
                layout.immediate = Some(Immediate { shift, tag, is_signed: line.eat("signed") });
            } else {
                let ty = line.one_of(TYPES, "a type")?;
                layout.fields.push((line.named_number("at")?, ty));
            }
        }
        Ok(Arc::new(layout))
    }

    fn place(&mut self, line: &mut Line<'a>) -> Result<(Access, Values)> {
        let mut access = Access { region: region(line)?, offset: 0, scale: 0 };
        line.between(BRACKETS, |line| {
            let mut args: Values = smallvec![self.operand(line)?];
            while line.eat("+") {
                if line.second_is("*") {
                    args.push(self.operand(line)?);
                    access.scale = line.named_number("*")?;
                } else {
                    access.offset = line.number()?;
                }
            }
            Ok((access, args))
        })
    }

    fn arguments(&mut self, line: &mut Line<'a>) -> Result<Values> {
        line.between(PARENS, |line| self.operands(line))
    }

    fn operands(&mut self, line: &mut Line<'a>) -> Result<Values> {
        Ok(line.list(|line| self.operand(line))?.into())
    }

    fn operand(&mut self, line: &mut Line<'a>) -> Result<Value> {
        let (op, ty) = match line.peek() {
            Some((Token::Number, _)) => line.take(Token::Number, "a constant that fits its type", literal)?,
            Some((Token::Symbol, _)) => {
                self.symbols.any(line).map(|(symbol, ty): (Symbol, _)| (Op::Address(symbol), ty))?
            }
            _ => match line.take(Token::Word, "a value", Some)? {
                "null" => (Op::Const(0), Type::Ref),
                name => match self.slots.get(name) {
                    Some(&slot) => (Op::SlotAddress(slot), Type::I64),
                    None => return Ok(self.values.mention(name, line, || self.function.values.push(Type::I64))),
                },
            },
        };
        let value = self.function.values.push(ty);
        self.function.blocks[self.block].insts.push(Inst::new(op, &[], &[value]));
        Ok(value)
    }
}

fn vector_op(word: &str, line: &mut Line) -> Result<VectorOp> {
    match word {
        "lane" => line.between(BRACES, Line::number).map(VectorOp::Lane),
        "shuffle" => match line.between(BRACES, |line| line.list(Line::number::<u8>))?.try_into() {
            Ok(bytes) => Ok(VectorOp::Shuffle(bytes)),
            Err(_) => line.fail("a shuffle names 16 bytes".to_string()),
        },
        _ => vector_meaning(word).map_or_else(|| line.fail(format!("`{word}` is not an operation on vectors")), Ok),
    }
}

fn safety(line: &mut Line) -> Result<Safety> {
    if line.eat("field") {
        return Ok(Safety::Field);
    }
    if !line.eat("element") {
        return Ok(Safety::InPlace);
    }
    if line.is_at("load") { Ok(Safety::Element) } else { line.number().map(Safety::ElementAt) }
}

fn region(line: &mut Line) -> Result<Region> {
    let mutable = |word: &str| {
        let numbers = word.strip_prefix(MUTABLE)?;
        let (family, part) = numbers.split_once('_').unwrap_or((numbers, "0"));
        Some(Region::Mutable { family: family.parse().ok()?, part: part.parse().ok()? })
    };
    let read = |word: &str| meaning(REGIONS, word).or_else(|| mutable(word));
    line.take(Token::Word, "a region", read)
}

fn literal(text: &str) -> Option<(Op, Type)> {
    let fitted = |ty: Type, digits| {
        let (number, limit) = (integer(digits)?, i128::from(ty.mask()));
        (!(limit / 2)..=limit).contains(&number).then_some((Op::Const(number as u64 & ty.mask()), ty))
    };
    if let Some((ty, digits)) = text.split_once('#') {
        fitted(meaning(TYPES, ty)?, digits)
    } else if let Some(start) = text.find('i') {
        fitted(meaning(TYPES, &text[start..])?, &text[..start])
    } else if integer(text).is_some() {
        fitted(Type::I64, text)
    } else if let Some(digits) = text.strip_suffix("f32") {
        Some((Op::Const(digits.parse::<f32>().ok()?.to_bits().into()), Type::F32))
    } else {
        Some((Op::Const(text.parse::<f64>().ok()?.to_bits()), Type::F64))
    }
}

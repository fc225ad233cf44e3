//! Reads the items of a module. Names are declared first, so items may stand in any order.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lexer::{self, BRACKETS, Line, ParseError, Result, Token};
use super::parse_body::BodyParser;
use super::spelling::{DATA_KINDS, TYPES};
use crate::{
    BenchEntry, Data, DataId, Entry, FuncId, Inlining, Module, ModuleData, ModuleFunction, Signature, Symbol, Type,
    Word,
};

/// Keeps a short text from asking for all of memory.
const MAX_WORDS: usize = 1 << 20;

/// The result is not verified.
pub fn parse(text: &str) -> std::result::Result<Module, ParseError> {
    let lines = lexer::lines(text)?;
    let symbols = Symbols::declare(&lines)?;
    let mut module = Module::default();
    let mut lines = lines.into_iter();
    while let Some(mut line) = lines.next() {
        if line.eat("fn") {
            module.functions.push(function(&mut line, &mut lines, &symbols)?);
        } else if line.eat("data") {
            module.data.push(data(&mut line, &symbols)?);
        } else if line.eat("entry") {
            entry(&mut line, &mut module.entry, &symbols)?;
        } else {
            return line.expected("`fn`, `data` or `entry`");
        }
        line.end()?;
    }
    Ok(module)
}

/// Each name's symbol, and the type of its address.
pub struct Symbols(FxHashMap<String, (Symbol, Type)>);

impl Symbols {
    fn declare(lines: &[Line]) -> Result<Symbols> {
        let mut symbols = FxHashMap::default();
        let (mut functions, mut data) = (0, 0);
        for mut line in lines.iter().filter(|line| line.is_at("fn") || line.is_at("data")).cloned() {
            let is_function = line.word()? == "fn";
            // A value or a block may have either name.
            let Ok(name) = line.symbol_name() else { continue };
            let symbol =
                if is_function { Symbol::Func(FuncId::new(functions)) } else { Symbol::Data(DataId::new(data)) };
            *(if is_function { &mut functions } else { &mut data }) += 1;
            let is_object = line.eat("=") && (line.is_at("object") || line.second_is("object"));
            if symbols.insert(name.clone(), (symbol, if is_object { Type::Ref } else { Type::I64 })).is_some() {
                return line.fail(format!("`@{name}` is defined twice"));
            }
        }
        Ok(Symbols(symbols))
    }

    pub fn any(&self, line: &mut Line) -> Result<(Symbol, Type)> {
        let name = line.symbol_name()?;
        self.0.get(&name).copied().ok_or_else(|| line.error(format!("`@{name}` is not defined")))
    }

    pub fn function(&self, line: &mut Line) -> Result<FuncId> {
        match self.any(line)?.0 {
            Symbol::Func(function) => Ok(function),
            Symbol::Data(_) => line.fail("expected a function, found data".to_string()),
        }
    }

    pub fn data(&self, line: &mut Line) -> Result<DataId> {
        match self.any(line)?.0 {
            Symbol::Data(data) => Ok(data),
            Symbol::Func(_) => line.fail("expected data, found a function".to_string()),
        }
    }
}

fn function<'a>(
    line: &mut Line<'a>,
    rest: &mut impl Iterator<Item = Line<'a>>,
    symbols: &Symbols,
) -> Result<ModuleFunction> {
    let name = line.symbol_name()?;
    let mut parser = BodyParser::new(symbols);
    let params = parser.parameters(line)?;
    let results = if line.eat("->") { line.list(|line| line.one_of(TYPES, "a type"))? } else { Vec::new() };
    let attribute = line.one_of(&[("inline", Inlining::Requested), ("noinline", Inlining::Forbidden)], "");
    let body = match line.eat("extern") {
        true => None,
        false => Some(parser.body(line, rest, results.clone())?),
    };
    let inlining = attribute.unwrap_or(Inlining::Allowed);
    Ok(ModuleFunction { name, signature: Signature { params, results }, inlining, body })
}

fn data(line: &mut Line, symbols: &Symbols) -> Result<ModuleData> {
    let name = line.symbol_name()?;
    line.expect("=")?;
    if line.eat("extern") {
        line.eat("object");
        return Ok(ModuleData { name, data: None, instance_of: Vec::new() });
    }
    let kind = line.one_of(DATA_KINDS, "a kind of data")?;
    let mut words = Vec::new();
    line.between(BRACKETS, |line| line.list(|line| add_words(line, &mut words, symbols)))?;
    let instance_of = if line.eat("instance") { line.list(|line| symbols.data(line))? } else { Vec::new() };
    Ok(ModuleData { name, data: Some(Arc::new(Data { kind, words })), instance_of })
}

fn add_words(line: &mut Line, words: &mut Vec<Word>, symbols: &Symbols) -> Result<()> {
    if line.eat("zeros") {
        let length = words.len().saturating_add(line.number()?);
        if length > MAX_WORDS {
            return line.fail(format!("data may have at most {MAX_WORDS} words"));
        }
        words.resize(length, Word::Int(0));
    } else if line.eat("lazy") {
        words.push(Word::Lazy(symbols.any(line)?.0));
    } else if matches!(line.peek(), Some((Token::Symbol, _))) {
        words.push(Word::Address(symbols.any(line)?.0));
    } else {
        words.push(Word::Int(line.number::<u64>().or_else(|_| line.number().map(i64::cast_unsigned))?));
    }
    Ok(())
}

fn entry(line: &mut Line, entry: &mut Entry, symbols: &Symbols) -> Result<()> {
    if line.eat("setup") {
        entry.setup = Some(symbols.function(line)?);
    } else if line.eat("main") {
        entry.main = Some(symbols.function(line)?);
    } else if line.eat("bench") {
        let function = symbols.function(line)?;
        let n = line.named_number("n")?;
        let expect = line.eat("expect").then(|| line.number()).transpose()?;
        let make_input = line.eat("input").then(|| symbols.function(line)).transpose()?;
        entry.bench = Some(BenchEntry { function, make_input, n, expect });
    } else {
        return line.expected("`setup`, `main` or `bench`");
    }
    Ok(())
}

//! Keeps machine code for a later compile of much the same program.
//!
//! Invariant: what is kept was generated from a body in which symbols have stand-ins and mutable regions are not told
//! apart. So it is right for every function with that form, however a source numbers those.

use std::hash::Hash;
use std::sync::Mutex;

use monobox_ir::{Access, DataId, FuncId, Function, Op, Region, Source, Symbol};
use rustc_hash::FxHashMap;
use rustc_stable_hash::{FromStableHash, SipHasher128Hash, StableSipHasher128};

use crate::code::{Code, Failure, Referent};
use crate::module::{Generate, compile, compile_by};
use crate::{Error, Module, Options};

pub struct CodeCache {
    options: Options,
    earlier: FxHashMap<Key, Code>,
}

/// A 128-bit hash of a body. The bodies themselves would take many times the memory of their code.
#[derive(PartialEq, Eq, Hash)]
struct Key([u64; 2]);

impl Key {
    fn of(body: &Function) -> Key {
        let mut hasher = StableSipHasher128::new();
        body.hash(&mut hasher);
        hasher.finish()
    }
}

impl FromStableHash for Key {
    type Hash = SipHasher128Hash;

    fn from(SipHasher128Hash(words): SipHasher128Hash) -> Key {
        Key(words)
    }
}

impl CodeCache {
    pub fn new(options: &Options) -> CodeCache {
        CodeCache { options: options.clone(), earlier: FxHashMap::default() }
    }

    /// Gives the bytes that [`compile`] gives. Only earlier compiles are searched, so the first costs what it does there.
    pub fn compile(&mut self, source: &mut dyn Source, roots: &[Symbol]) -> Result<Module, Error> {
        // Bodies that differ only in their origins are one key.
        if self.options.origins {
            return compile(source, roots, &self.options);
        }
        let new = Mutex::new(Vec::new());
        let module = compile_by(source, roots, &self.options, |body, generate| self.code_for(body, generate, &new));
        self.earlier.extend(new.into_inner().expect("no thread panics"));
        module
    }

    fn code_for(&self, mut body: Function, generate: Generate, new: &Mutex<Vec<(Key, Code)>>) -> Result<Code, Failure> {
        let symbols = make_anonymous(&mut body);
        let key = Key::of(&body);
        let mut code = match self.earlier.get(&key) {
            Some(code) => code.clone(),
            None => {
                let code = generate(&body)?;
                new.lock().expect("no thread panics").push((key, code.clone()));
                code
            }
        };
        for relocation in &mut code.relocations {
            if let Referent::Symbol(symbol) = &mut relocation.referent {
                *symbol = symbols.get(symbol).copied().unwrap_or(*symbol);
            }
        }
        Ok(code)
    }
}

/// Gives the symbol that each stand-in is for.
fn make_anonymous(body: &mut Function) -> FxHashMap<Symbol, Symbol> {
    let mut stand_ins = FxHashMap::default();
    let mut stand_in = |symbol: Symbol| {
        // Counting down keeps them apart from the symbols that stay, which are those of boxes and casts.
        let number = u32::MAX - 1 - stand_ins.len() as u32;
        *stand_ins.entry(symbol).or_insert(match symbol {
            Symbol::Func(_) => Symbol::Func(FuncId::from_raw(number)),
            Symbol::Data(_) => Symbol::Data(DataId::from_raw(number)),
        })
    };
    for inst in body.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        match &mut inst.op {
            Op::Address(symbol) => *symbol = stand_in(*symbol),
            Op::Call(callee) => {
                if let Symbol::Func(function) = stand_in(Symbol::Func(*callee)) {
                    *callee = function;
                }
            }
            Op::Load(Access { region, .. }) | Op::Store(Access { region, .. }) | Op::Init(Access { region, .. }) => {
                merge(region)
            }
            Op::Copy { to, from } => [to, from].into_iter().for_each(merge),
            _ => {}
        }
    }
    stand_ins.into_iter().map(|(symbol, stand_in)| (stand_in, symbol)).collect()
}

fn merge(region: &mut Region) {
    if let Region::Mutable { .. } = region {
        *region = Region::Mutable { family: 0, part: 0 };
    }
}

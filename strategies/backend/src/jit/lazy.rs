//! Compiles each function when it is first called.
//!
//! Until then it is a stub. Once it is compiled, every call and word that leads to the stub is patched, so the
//! steady state is that of code compiled ahead. Only an address that the program has copied still passes the stub.

use cranelift_codegen::isa::OwnedTargetIsa;
use monobox_ir::{DataId, FuncId, Source, Symbol, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::image::Image;
use crate::code::{Generator, Referent, Relocation};
use crate::module::{Placement, addresses, name_failure, plain_bytes};
use crate::{Error, Options, target};

/// What the program asks for, by way of an odd word.
#[derive(Clone, Copy)]
enum Request {
    Compile(FuncId),
    AddressOf(Symbol),
}

impl Request {
    fn word(self) -> u32 {
        match self {
            Request::Compile(function) => function.raw() << 3 | 1,
            Request::AddressOf(Symbol::Func(function)) => function.raw() << 3 | 3,
            Request::AddressOf(Symbol::Data(data)) => data.raw() << 3 | 5,
        }
    }

    fn from_word(word: usize) -> Request {
        match word & 7 {
            1 => Request::Compile(FuncId::new(word >> 3)),
            3 => Request::AddressOf(Symbol::Func(FuncId::new(word >> 3))),
            _ => Request::AddressOf(Symbol::Data(DataId::new(word >> 3))),
        }
    }
}

/// A place that refers to a function.
enum Site {
    Code(FuncId, Relocation),
    /// The word at this offset.
    Data(DataId, u32),
}

pub struct LazyLoader<'a> {
    source: &'a mut dyn Source,
    options: &'a Options,
    isa: OwnedTargetIsa,
    generator: Generator,
    pub image: Image,
    placement: Placement,
    compiled: FxHashSet<FuncId>,
    /// For each function that is not compiled yet, the places to patch when it is.
    sites: FxHashMap<FuncId, Vec<Site>>,
    /// The bytes of the code, stack maps and data that have been made.
    pub bytes: u64,
}

impl<'a> LazyLoader<'a> {
    pub fn new(source: &'a mut dyn Source, options: &'a Options) -> Result<LazyLoader<'a>, Error> {
        Ok(LazyLoader {
            source,
            options,
            image: Image::new(options)?,
            isa: target::isa(options)?,
            generator: Generator::new(),
            placement: Placement::new(options),
            compiled: FxHashSet::default(),
            sites: FxHashMap::default(),
            bytes: 0,
        })
    }

    /// The address that an odd word stands for.
    pub fn resolve(&mut self, word: usize) -> Result<usize, Error> {
        match Request::from_word(word) {
            Request::Compile(function) => self.compile(function),
            Request::AddressOf(symbol) => self.address(symbol),
        }
    }

    /// Of data, or of a function's code or stub.
    pub fn address(&mut self, symbol: Symbol) -> Result<usize, Error> {
        self.provide(self.missing([symbol]))?;
        Ok(self.image.address(symbol))
    }

    fn missing(&self, symbols: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
        let mut missing: Vec<_> = symbols.into_iter().filter(|&symbol| !self.image.knows(symbol)).collect();
        missing.sort_unstable();
        missing.dedup();
        missing
    }

    /// Loads the symbols, with stubs for functions, and all that their data refers to outright.
    fn provide(&mut self, mut missing: Vec<Symbol>) -> Result<(), Error> {
        let mut queued: FxHashSet<_> = missing.iter().copied().collect();
        while let Some(symbol) = missing.pop() {
            let id = match symbol {
                Symbol::Data(id) => id,
                Symbol::Func(function) => {
                    self.image.load_function(function, &self.options.target.stub(Request::Compile(function).word()))?;
                    continue;
                }
            };
            let data = self.source.data(id).ok_or_else(|| Error::Undefined(self.source.name(symbol)))?;
            let mut bytes = plain_bytes(&data);
            let mut outright = Vec::new();
            for (offset, target) in addresses(&data) {
                self.note_site(Site::Data(id, offset), target);
                if matches!(data.words[offset as usize / 8], Word::Lazy(_)) {
                    bytes[offset as usize..][..4].copy_from_slice(&Request::AddressOf(target).word().to_le_bytes());
                } else {
                    outright.push((offset, target));
                }
            }
            missing.extend(data.symbols().filter(|&target| !self.image.knows(target) && queued.insert(target)));
            if data.words.iter().any(|word| *word != Word::Int(0)) {
                self.bytes += bytes.len() as u64;
            }
            self.image.load_data(id, bytes, outright.into_iter())?;
        }
        Ok(self.image.finish(self.source)?)
    }

    fn note_site(&mut self, site: Site, target: Symbol) {
        if let Symbol::Func(function) = target
            && !self.compiled.contains(&function)
        {
            self.sites.entry(function).or_default().push(site);
        }
    }

    fn compile(&mut self, function: FuncId) -> Result<usize, Error> {
        let symbol = Symbol::Func(function);
        let body = self.source.body(function).ok_or_else(|| Error::Undefined(self.source.name(symbol)))?;
        let generated = self.generator.generate(function, &body, &*self.isa, self.options);
        let code = name_failure(generated, function, self.source)?.into_code();
        self.bytes += code.size() + code.stack_map.len() as u64;
        self.compiled.insert(function);
        for &relocation in &code.relocations {
            if let Referent::Symbol(target) = relocation.referent {
                self.note_site(Site::Code(function, relocation), target);
            }
        }
        let (stub, missing) = (self.image.address(symbol), self.missing(code.symbols()));
        self.image.forget(function);
        self.image.skip(&self.placement.gap())?;
        self.image.load_function(function, &code)?;
        self.provide(missing)?;

        let address = self.image.address(symbol);
        // SAFETY: the stub and the sites lie in the writable arena, and no other thread runs the code.
        unsafe {
            self.image.redirect(stub, function);
            for site in self.sites.remove(&function).unwrap_or_default() {
                match site {
                    Site::Code(caller, relocation) => {
                        self.image.patch(self.image.address(Symbol::Func(caller)), relocation)
                    }
                    Site::Data(data, offset) => {
                        ((self.image.address(Symbol::Data(data)) + offset as usize) as *mut usize).write(address);
                    }
                }
            }
        }
        Ok(address)
    }
}

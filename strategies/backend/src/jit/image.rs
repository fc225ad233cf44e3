//! Puts code and data into memory, through `cranelift-jit`.
//!
//! Invariant: code is written only here, and is [published](publish) before this returns to the program. Code is
//! relocated here too, by the routine that patches it: `cranelift-jit` would leave room for a veneer for every call.

use std::ffi::c_char;
use std::mem::offset_of;
use std::ops::Range;
use std::slice;

use cranelift_codegen::ir::Signature;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{self as cl, DataDescription, Module, ModuleError, default_libcall_names};
use monobox_ir::{DataId, FuncId, Source, Symbol};
use monobox_runtime::abi::Shared;
use monobox_runtime::{Activity, Helper, frames};
use rustc_hash::FxHashMap;

use super::arena::Arena;
use super::sampling;
use super::tools::{Named, Tools};
use super::usage::{Place, places_in};
use crate::code::{Code, Referent, Relocation};
use crate::target::{self, FUNCTION_ALIGNMENT, Target};
use crate::{Error, Options};

type Result<T> = std::result::Result<T, Box<ModuleError>>;

pub struct Image {
    target: &'static dyn Target,
    jit: JITModule,
    /// What a reference to each function or helper is bound to when it is loaded.
    functions: FxHashMap<Referent, cl::FuncId>,
    data: FxHashMap<DataId, cl::DataId>,
    /// The code that has been loaded since the last [`Image::finish`].
    unfinished: Vec<Loaded>,
    /// Those whose functions have no address yet.
    stack_maps: Vec<(cl::FuncId, Vec<u8>)>,
    tools: Option<Tools>,
    /// Where code can lie.
    pub code_range: Range<usize>,
    /// All the finished code, in order, if origins are noted.
    pub places: Option<Vec<Place>>,
}

struct Loaded {
    id: cl::FuncId,
    referent: Referent,
    size: usize,
    relocations: Vec<Relocation>,
    places: Vec<(u32, Place)>,
}

impl Image {
    pub fn new(options: &Options) -> std::result::Result<Image, Error> {
        let target = options.target;
        assert!(target.is_host(), "only the host's code runs in memory");
        let arena = Arena::new(target.call_reach()).map_err(|err| Box::new(ModuleError::Allocation { err }))?;
        let mut builder = JITBuilder::with_isa(target::isa(options)?, default_libcall_names());
        let code_range = arena.free_code();
        builder.memory_provider(Box::new(arena));
        let (functions, data, unfinished, stack_maps) = Default::default();
        let (jit, tools, places) = (JITModule::new(builder), Tools::in_use(target), options.origins.then(Vec::new));
        let mut image = Image { target, jit, functions, data, unfinished, stack_maps, tools, code_range, places };
        // The runtime may be further away than a call reaches.
        for &helper in Helper::ALL {
            // A stub passes its word to `call_lazy` in a register that the store may change.
            let is_noted = options.origins && helper != Helper::CallLazy;
            let note = || target.store_shared_byte(offset_of!(Shared, activity), Activity::Helper(helper).byte());
            let bytes = [is_noted.then(note).unwrap_or_default(), target.far_jump(helper.address())].concat();
            image.define(Referent::Helper(helper), 16, &Code { bytes, ..Code::default() })?;
        }
        Ok(image)
    }

    fn new_function(&mut self) -> Result<cl::FuncId> {
        // Only bytes are defined, so the signature is of no account.
        Ok(self.jit.declare_anonymous_function(&Signature::new(self.jit.isa().default_call_conv()))?)
    }

    fn function_id(&mut self, referent: Referent) -> Result<cl::FuncId> {
        if !self.functions.contains_key(&referent) {
            let id = self.new_function()?;
            self.functions.insert(referent, id);
        }
        Ok(self.functions[&referent])
    }

    fn data_id(&mut self, data: DataId) -> Result<cl::DataId> {
        if !self.data.contains_key(&data) {
            self.data.insert(data, self.jit.declare_anonymous_data(true, false)?);
        }
        Ok(self.data[&data])
    }

    /// Whether something that is loaded refers to the symbol, or it is loaded itself.
    pub fn knows(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Func(_) => self.functions.contains_key(&Referent::Symbol(symbol)),
            Symbol::Data(data) => self.data.contains_key(&data),
        }
    }

    /// Binds later references to `function` to the code of `to`.
    pub fn alias(&mut self, function: FuncId, to: FuncId) -> Result<()> {
        let id = self.function_id(Referent::Symbol(Symbol::Func(to)))?;
        self.functions.insert(Referent::Symbol(Symbol::Func(function)), id);
        Ok(())
    }

    /// Lets a function be loaded again. What refers to it so far keeps the old code.
    pub fn forget(&mut self, function: FuncId) {
        self.functions.remove(&Referent::Symbol(Symbol::Func(function)));
    }

    pub fn skip(&mut self, gap: &[u8]) -> Result<()> {
        if !gap.is_empty() {
            let id = self.new_function()?;
            self.jit.define_function_bytes(id, 1, gap, &[])?;
        }
        Ok(())
    }

    pub fn load_function(&mut self, function: FuncId, code: &Code) -> Result<()> {
        let id = self.define(Referent::Symbol(Symbol::Func(function)), FUNCTION_ALIGNMENT, code)?;
        if !code.stack_map.is_empty() {
            self.stack_maps.push((id, code.stack_map.clone()));
        }
        Ok(())
    }

    fn define(&mut self, referent: Referent, alignment: u64, code: &Code) -> Result<cl::FuncId> {
        let id = self.function_id(referent)?;
        for symbol in code.symbols() {
            match symbol {
                Symbol::Data(data) => _ = self.data_id(data)?,
                Symbol::Func(_) => _ = self.function_id(Referent::Symbol(symbol))?,
            }
        }
        self.jit.define_function_bytes(id, alignment, &code.bytes, &[])?;
        let places = if self.places.is_some() { places_in(referent, code) } else { Vec::new() };
        self.unfinished.push(Loaded {
            id,
            referent,
            size: code.bytes.len(),
            relocations: code.relocations.clone(),
            places,
        });
        Ok(id)
    }

    pub fn load_data(
        &mut self,
        data: DataId,
        bytes: Vec<u8>,
        addresses: impl Iterator<Item = (u32, Symbol)>,
    ) -> Result<()> {
        let mut description = DataDescription::new();
        description.define(bytes.into());
        description.set_align(8);
        for (offset, symbol) in addresses {
            if let Symbol::Data(target) = symbol {
                let target = self.data_id(target)?;
                let target = self.jit.declare_data_in_data(target, &mut description);
                description.write_data_addr(offset, target, 0);
            } else {
                let target = self.function_id(Referent::Symbol(symbol))?;
                let target = self.jit.declare_func_in_data(target, &mut description);
                description.write_function_addr(offset, target);
            }
        }
        let id = self.data_id(data)?;
        Ok(self.jit.define_data(id, &description)?)
    }

    /// Relocates what was loaded, and tells the collector of its frames. All that it refers to must be loaded.
    pub fn finish(&mut self, source: &dyn Source) -> Result<()> {
        self.jit.finalize_definitions()?;
        let mut named = Vec::new();
        for Loaded { id, referent, size, relocations, places } in std::mem::take(&mut self.unfinished) {
            let start = self.jit.get_finalized_function(id);
            // SAFETY: the code was loaded there, and has not run.
            unsafe { self.link(start as usize, size, &relocations) };
            for (offset, place) in places {
                // SAFETY: only the thread that runs the program loads code.
                unsafe { sampling::add_place(start as usize + offset as usize) };
                self.places.get_or_insert_default().push(place);
            }
            if self.tools.is_some() {
                // SAFETY: nothing patches the code before this returns.
                named.push(Named { name: referent.name(source), code: unsafe { slice::from_raw_parts(start, size) } });
            }
        }
        self.tools.iter_mut().for_each(|tools| tools.announce(&named));
        for (id, map) in self.stack_maps.drain(..) {
            // SAFETY: `frames::encode` wrote the map, it is leaked, and only `run` makes an image, once in a process.
            unsafe { frames::register(self.jit.get_finalized_function(id) as usize, map.leak().as_ptr()) };
        }
        Ok(())
    }

    /// Of a symbol that is loaded and finished.
    pub fn address(&self, symbol: Symbol) -> usize {
        self.address_of(Referent::Symbol(symbol))
    }

    fn address_of(&self, referent: Referent) -> usize {
        match referent {
            Referent::Symbol(Symbol::Data(data)) => self.jit.get_finalized_data(self.data[&data]).0 as usize,
            _ => self.jit.get_finalized_function(self.functions[&referent]) as usize,
        }
    }

    /// Makes the stub at `stub` a jump to the function's code.
    ///
    /// # Safety
    /// No thread is running the stub.
    pub unsafe fn redirect(&self, stub: usize, function: FuncId) {
        let jump = self.target.jump(Referent::Symbol(Symbol::Func(function)));
        // SAFETY: the jump is no longer than the stub, and the arena is writable.
        unsafe {
            (stub as *mut u8).copy_from(jump.bytes.as_ptr(), jump.bytes.len());
            self.link(stub, jump.bytes.len(), &jump.relocations);
        }
    }

    /// Applies a relocation of the code at `start` again, now that its function has other code.
    ///
    /// # Safety
    /// No other thread is running that code.
    pub unsafe fn patch(&self, start: usize, relocation: Relocation) {
        // SAFETY: a relocation's four bytes lie within its code.
        unsafe { self.link(start + relocation.offset as usize, 4, &[Relocation { offset: 0, ..relocation }]) }
    }

    /// Relocates and publishes `size` bytes of code in the arena, which no thread is running.
    unsafe fn link(&self, start: usize, size: usize, relocations: &[Relocation]) {
        for &Relocation { offset, kind, referent } in relocations {
            let place = (start + offset as usize) as *mut u32;
            // SAFETY: the four bytes lie within the code, and the arena is writable.
            unsafe {
                let bytes =
                    self.target.relocate(kind, place.read_unaligned(), place as usize, self.address_of(referent));
                place.write_unaligned(bytes.expect("all of the arena is within reach"));
            }
        }
        publish(start, size);
    }
}

/// Makes this thread fetch what was written there. Some processors do not keep their instruction cache coherent.
fn publish(start: usize, size: usize) {
    unsafe extern "C" {
        /// From the C compiler's support library. It cleans the data cache, and then clears that of instructions.
        fn __clear_cache(start: *mut c_char, end: *mut c_char);
    }
    // SAFETY: the bytes are mapped, and it changes none.
    unsafe { __clear_cache(start as *mut c_char, (start + size) as *mut c_char) }
}

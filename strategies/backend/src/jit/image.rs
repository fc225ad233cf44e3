//! Puts code and data into memory, through `cranelift-jit`.

use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{self as cl, DataDescription, Module, ModuleError, ModuleReloc, default_libcall_names};
use monobox_ir::{DataId, FuncId, Symbol};
use monobox_runtime::{Helper, frames};
use rustc_hash::FxHashMap;

use super::arena::Arena;
use crate::code::{Code, Target};
use crate::x86_64;

type Result<T> = std::result::Result<T, Box<ModuleError>>;

pub struct Image {
    jit: JITModule,
    /// What a reference to each function or helper is bound to when it is loaded.
    functions: FxHashMap<Target, cl::FuncId>,
    data: FxHashMap<DataId, cl::DataId>,
    /// Those whose functions have no address yet.
    stack_maps: Vec<(cl::FuncId, Vec<u8>)>,
}

impl Image {
    pub fn new(isa: OwnedTargetIsa) -> Result<Image> {
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        builder.memory_provider(Box::new(Arena::new().map_err(|err| ModuleError::Allocation { err })?));
        let jit = JITModule::new(builder);
        let mut image = Image { jit, functions: Default::default(), data: Default::default(), stack_maps: Vec::new() };
        // The runtime may be further away than a call reaches.
        for &helper in Helper::ALL {
            let thunk = image.function_id(Target::Helper(helper))?;
            image.jit.define_function_bytes(thunk, 16, &x86_64::far_jump(helper.address()), &[])?;
        }
        Ok(image)
    }

    fn new_function(&mut self) -> Result<cl::FuncId> {
        // Only bytes are defined, so the signature is of no account.
        Ok(self.jit.declare_anonymous_function(&Signature::new(self.jit.isa().default_call_conv()))?)
    }

    fn function_id(&mut self, target: Target) -> Result<cl::FuncId> {
        if !self.functions.contains_key(&target) {
            let id = self.new_function()?;
            self.functions.insert(target, id);
        }
        Ok(self.functions[&target])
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
            Symbol::Func(_) => self.functions.contains_key(&Target::Symbol(symbol)),
            Symbol::Data(data) => self.data.contains_key(&data),
        }
    }

    /// Binds later references to `function` to the code of `to`.
    pub fn alias(&mut self, function: FuncId, to: FuncId) -> Result<()> {
        let id = self.function_id(Target::Symbol(Symbol::Func(to)))?;
        self.functions.insert(Target::Symbol(Symbol::Func(function)), id);
        Ok(())
    }

    /// Lets a function be loaded again. What refers to it so far keeps the old code.
    pub fn forget(&mut self, function: FuncId) {
        self.functions.remove(&Target::Symbol(Symbol::Func(function)));
    }

    pub fn skip(&mut self, gap: &[u8]) -> Result<()> {
        if !gap.is_empty() {
            let id = self.new_function()?;
            self.jit.define_function_bytes(id, 1, gap, &[])?;
        }
        Ok(())
    }

    pub fn load_function(&mut self, function: FuncId, code: &Code) -> Result<()> {
        let id = self.function_id(Target::Symbol(Symbol::Func(function)))?;
        let mut relocations = Vec::with_capacity(code.relocations.len());
        for relocation in &code.relocations {
            let name = match relocation.target {
                Target::Symbol(Symbol::Data(data)) => self.data_id(data)?.into(),
                target => self.function_id(target)?.into(),
            };
            relocations.push(ModuleReloc { offset: relocation.offset, kind: x86_64::DISTANCE, name, addend: -4 });
        }
        self.jit.define_function_bytes(id, x86_64::FUNCTION_ALIGNMENT, &code.bytes, &relocations)?;
        if !code.stack_map.is_empty() {
            self.stack_maps.push((id, code.stack_map.clone()));
        }
        Ok(())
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
                let target = self.function_id(Target::Symbol(symbol))?;
                let target = self.jit.declare_func_in_data(target, &mut description);
                description.write_function_addr(offset, target);
            }
        }
        let id = self.data_id(data)?;
        Ok(self.jit.define_data(id, &description)?)
    }

    /// Relocates what was loaded, and tells the collector of its frames. All that it refers to must be loaded.
    pub fn finish(&mut self) -> Result<()> {
        self.jit.finalize_definitions()?;
        for (id, map) in self.stack_maps.drain(..) {
            // SAFETY: `frames::encode` wrote the map, it is leaked, and only `run` makes an image, once in a process.
            unsafe { frames::register(self.jit.get_finalized_function(id) as usize, map.leak().as_ptr()) };
        }
        Ok(())
    }

    /// Of a symbol that is loaded and finished.
    pub fn address(&self, symbol: Symbol) -> usize {
        match symbol {
            Symbol::Func(_) => self.jit.get_finalized_function(self.functions[&Target::Symbol(symbol)]) as usize,
            Symbol::Data(data) => self.jit.get_finalized_data(self.data[&data]).0 as usize,
        }
    }
}

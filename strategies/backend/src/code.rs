//! Compiles one function to machine code that can go anywhere.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, UserExternalName};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenError, CompileError, CompiledCode, Context, FinalizedRelocTarget};
use cranelift_frontend::FunctionBuilderContext;
use monobox_ir::{DataId, FuncId, Function, Source, Symbol};
use monobox_runtime::Helper;
use monobox_runtime::frames::{self, Check, Range, Site};

use crate::origins::{self, Stretch};
use crate::target::{RelocationKind, Target};
use crate::translate::{RootSlots, failed_check, translate};
use crate::{Limit, Options};

/// What code can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Symbol(Symbol),
    Helper(Helper),
}

impl Referent {
    pub fn name(self, source: &dyn Source) -> String {
        match self {
            Referent::Symbol(symbol) => source.name(symbol),
            Referent::Helper(helper) => helper.symbol().into(),
        }
    }

    pub fn clif_name(self) -> UserExternalName {
        match self {
            Referent::Symbol(Symbol::Func(function)) => UserExternalName::new(0, function.raw()),
            Referent::Symbol(Symbol::Data(data)) => UserExternalName::new(1, data.raw()),
            Referent::Helper(helper) => UserExternalName::new(2, helper as u32),
        }
    }

    pub fn from_clif_name(name: &UserExternalName) -> Referent {
        match name.namespace {
            0 => Referent::Symbol(Symbol::Func(FuncId::from_raw(name.index))),
            1 => Referent::Symbol(Symbol::Data(DataId::from_raw(name.index))),
            _ => Referent::Helper(Helper::ALL[name.index as usize]),
        }
    }
}

/// Four bytes that refer to something outside the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub offset: u32,
    pub kind: RelocationKind,
    pub referent: Referent,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Code {
    pub bytes: Vec<u8>,
    /// How many of the bytes are there only to align others.
    pub padding: u32,
    pub relocations: Vec<Relocation>,
    /// Empty if the frame never holds a reference, and no check is a trap.
    pub stack_map: Vec<u8>,
    /// Empty unless the options ask for them.
    pub origins: Vec<Stretch>,
}

impl Code {
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 - u64::from(self.padding)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.relocations.iter().filter_map(|relocation| match relocation.referent {
            Referent::Symbol(symbol) => Some(symbol),
            Referent::Helper(_) => None,
        })
    }
}

/// Where a frame holds references, in the terms of [`frames`].
pub struct Roots {
    pub first_home: u32,
    pub ranges: Vec<Range>,
    pub safepoints: Vec<Safepoint>,
}

/// A call that can collect.
pub struct Safepoint {
    pub return_offset: u32,
    /// A bit for each home that holds a reference during the call.
    pub homes: u64,
}

#[derive(Clone, Copy)]
pub struct Trap {
    pub offset: u32,
    pub check: Check,
}

/// A function's machine code, and all that refers to places in it.
pub struct Generated {
    /// Without its stack map.
    pub code: Code,
    pub roots: Roots,
    pub traps: Vec<Trap>,
}

impl Generated {
    pub fn into_code(self) -> Code {
        let Generated { mut code, roots, traps, .. } = self;
        let calls = roots.safepoints.iter().map(|call| Site::call(call.return_offset, call.homes));
        let mut sites: Vec<_> = calls.chain(traps.iter().map(|trap| Site::trap(trap.offset, trap.check))).collect();
        sites.sort_unstable();
        if !sites.is_empty() {
            frames::encode(roots.first_home, &roots.ranges, &sites, &mut code.stack_map);
        }
        code
    }
}

/// An [`Error`](crate::Error) that lacks its function's name.
pub enum Failure {
    Limit(Limit),
    Codegen(String),
}

impl From<CompileError<'_>> for Failure {
    fn from(error: CompileError) -> Failure {
        match error.inner {
            CodegenError::CodeTooLarge => Failure::Limit(Limit::Code),
            // Its other such limits lie beyond that on instructions.
            CodegenError::ImplLimitExceeded => Failure::Limit(Limit::Frame),
            other => Failure::Codegen(format!("{other:?}")),
        }
    }
}

/// Keeps Cranelift's buffers from one function to the next.
pub struct Generator {
    /// Holds the latest function, and Cranelift's code for it.
    pub context: Context,
    scratch: FunctionBuilderContext,
}

impl Generator {
    pub fn new() -> Generator {
        Generator { context: Context::new(), scratch: FunctionBuilderContext::new() }
    }

    pub fn generate(
        &mut self,
        function: FuncId,
        body: &Function,
        isa: &dyn TargetIsa,
        options: &Options,
    ) -> Result<Generated, Failure> {
        let mut generated = self.generate_unrewritten(function, body, isa, options)?;
        options.target.rewrite(&mut generated, self.compiled(), options.rewriting);
        Ok(generated)
    }

    /// The code as Cranelift makes it.
    pub fn generate_unrewritten(
        &mut self,
        function: FuncId,
        body: &Function,
        isa: &dyn TargetIsa,
        options: &Options,
    ) -> Result<Generated, Failure> {
        self.context.clear();
        let slots =
            translate(function, body, &mut self.context.func, &mut self.scratch, isa, options).map_err(|limit| {
                // It still holds the unfinished function.
                self.scratch = FunctionBuilderContext::new();
                Failure::Limit(limit)
            })?;
        self.context.compile(isa, &mut ControlPlane::default())?;
        let compiled = self.compiled();
        let code = Code {
            bytes: compiled.code_buffer().to_vec(),
            relocations: self.relocations(options.target)?,
            origins: if options.origins { origins::stretches(compiled, function) } else { Vec::new() },
            ..Code::default()
        };
        Ok(Generated { code, roots: find_roots(compiled, &slots), traps: find_traps(compiled, options.target) })
    }

    pub fn compiled(&self) -> &CompiledCode {
        self.context.compiled_code().expect("a function has been compiled")
    }

    fn relocations(&self, target: &dyn Target) -> Result<Vec<Relocation>, Failure> {
        let (names, code) = (self.context.func.params.user_named_funcs(), self.compiled().code_buffer());
        let relocations = self.compiled().buffer.relocs().iter().map(|relocation| match relocation.target {
            FinalizedRelocTarget::ExternalName(ExternalName::User(name))
                if let Some(kind) = target.relocation_kind(relocation, code) =>
            {
                Ok(Relocation { offset: relocation.offset, kind, referent: Referent::from_clif_name(&names[name]) })
            }
            ref other => Err(Failure::Codegen(format!("it needs {} of {}", relocation.kind, other.display(None)))),
        });
        relocations.collect()
    }
}

/// The bytes between the stack pointer and the frame pointer.
pub fn frame_size(compiled: &CompiledCode) -> u32 {
    compiled.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset)
}

fn find_traps(compiled: &CompiledCode, target: &dyn Target) -> Vec<Trap> {
    // Cranelift also lists the divisions themselves, which are guarded.
    let traps = compiled.buffer.traps().iter();
    let traps = traps.filter(|trap| compiled.code_buffer()[trap.offset as usize..].starts_with(target.trap()));
    traps.filter_map(|trap| Some(Trap { offset: trap.offset, check: failed_check(trap.code)? })).collect()
}

fn find_roots(compiled: &CompiledCode, slots: &RootSlots) -> Roots {
    let frame = compiled.buffer.frame_layout().expect("Cranelift lays out every frame");
    let place = |slot| (frame.frame_to_fp_offset - frame.stackslots[slot].offset) / 8;
    let homes = frame.stackslots[slots.homes].offset;
    let safepoints = compiled.buffer.user_stack_maps().iter().map(|&(return_offset, _, ref map)| {
        let used = map.entries().filter_map(|(_, offset)| offset.checked_sub(homes)).map(|offset| offset / 8);
        let homes = used.filter(|&home| home < slots.home_count).fold(0, |bits, home| bits | 1 << home);
        Safepoint { return_offset, homes }
    });
    Roots {
        first_home: place(slots.homes),
        ranges: slots.permanent.iter().map(|&(slot, words)| Range { place: place(slot), words }).collect(),
        safepoints: safepoints.collect(),
    }
}

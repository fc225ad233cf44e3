//! Compiles one function to machine code that can go anywhere.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, UserExternalName};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CompiledCode, Context, FinalizedRelocTarget};
use monobox_ir::{DataId, FuncId, Function, Symbol};
use monobox_runtime::Helper;
use monobox_runtime::frames::{self, Range, Safepoint};

use crate::Options;
use crate::translate::{RootSlots, translate};
use crate::x86_64::{self, Tightened};

/// What code can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Symbol(Symbol),
    Helper(Helper),
}

impl Target {
    pub fn clif_name(self) -> UserExternalName {
        match self {
            Target::Symbol(Symbol::Func(function)) => UserExternalName::new(0, function.raw()),
            Target::Symbol(Symbol::Data(data)) => UserExternalName::new(1, data.raw()),
            Target::Helper(helper) => UserExternalName::new(2, helper as u32),
        }
    }

    pub fn from_clif_name(name: &UserExternalName) -> Target {
        match name.namespace {
            0 => Target::Symbol(Symbol::Func(FuncId::from_raw(name.index))),
            1 => Target::Symbol(Symbol::Data(DataId::from_raw(name.index))),
            _ => Target::Helper(Helper::ALL[name.index as usize]),
        }
    }
}

/// Four bytes that hold the distance from their end to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub offset: u32,
    pub target: Target,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Code {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    /// How many of the bytes are there only to align others.
    pub padding: u32,
    pub relocations: Vec<Relocation>,
    /// Empty if the frame never holds a reference.
    pub stack_map: Vec<u8>,
}

impl Code {
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 - u64::from(self.padding)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.relocations.iter().filter_map(|relocation| match relocation.target {
            Target::Symbol(symbol) => Some(symbol),
            Target::Helper(_) => None,
        })
    }
}

/// Where a frame holds references, in the terms of [`frames`].
pub struct Roots {
    pub first_home: u32,
    pub ranges: Vec<Range>,
    pub safepoints: Vec<Safepoint>,
}

pub struct Generated {
    pub machine: Tightened,
    pub roots: Roots,
}

impl Generated {
    pub fn into_code(self) -> Code {
        let Roots { first_home, ranges, safepoints } = self.roots;
        let mut code = self.machine.code;
        if !safepoints.is_empty() {
            frames::encode(first_home, &ranges, &safepoints, &mut code.stack_map);
        }
        code
    }
}

/// Keeps Cranelift's buffers from one function to the next.
pub struct Generator {
    /// Holds the latest function, as Cranelift optimized it.
    pub context: Context,
}

impl Generator {
    pub fn new() -> Generator {
        Generator { context: Context::new() }
    }

    pub fn generate(&mut self, body: &Function, isa: &dyn TargetIsa, options: &Options) -> Result<Generated, String> {
        self.context.clear();
        let slots = translate(body, &mut self.context.func, options.count);
        self.context.compile(isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
        let compiled = self.context.compiled_code().expect("it has just compiled");
        let names = self.context.func.params.user_named_funcs();
        let relocations = compiled.buffer.relocs().iter().map(|relocation| match relocation.target {
            FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
                Ok(Relocation { offset: relocation.offset, target: Target::from_clif_name(&names[name]) })
            }
            ref other => Err(format!("this processor needs the library function {}", other.display(None))),
        });
        let machine = x86_64::tighten(compiled, &relocations.collect::<Result<Vec<_>, _>>()?, options);
        let roots = find_roots(compiled, &slots, &machine);
        Ok(Generated { machine, roots })
    }
}

fn find_roots(compiled: &CompiledCode, slots: &RootSlots, machine: &Tightened) -> Roots {
    let frame = compiled.buffer.frame_layout().expect("Cranelift lays out every frame");
    let place = |slot| (frame.frame_to_fp_offset - frame.stackslots[slot].offset) / 8;
    let homes = frame.stackslots[slots.homes].offset;
    let safepoints = compiled.buffer.user_stack_maps().iter().map(|(return_address, _, map)| {
        let used = map.entries().filter_map(|(_, offset)| offset.checked_sub(homes)).map(|offset| offset / 8);
        Safepoint {
            offset: machine.moved_return_address(*return_address),
            homes: used.filter(|&home| home < slots.home_count).fold(0, |bits, home| bits | 1 << home),
        }
    });
    let mut safepoints: Vec<_> = safepoints.collect();
    safepoints.sort_unstable_by_key(|safepoint| safepoint.offset);
    Roots {
        first_home: place(slots.homes),
        ranges: slots.permanent.iter().map(|&(slot, words)| Range { place: place(slot), words }).collect(),
        safepoints,
    }
}

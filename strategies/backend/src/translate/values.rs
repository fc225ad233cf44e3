//! Where each value of the IR is, at the point that translation has reached.
//!
//! A reference that outlives a safepoint has a home in the frame. It is stored there by the first safepoint that
//! needs it, and loaded again by the first use after. So what the collector moves is a new value to Cranelift, which
//! therefore never keeps an address derived from the old one.

use cranelift_codegen::ir::types::{F32X4, F64X2, I64};
use cranelift_codegen::ir::{self, InstBuilder, UserStackMapEntry};
use monobox_ir::{Op, Symbol, Type, Value};
use smallvec::SmallVec;

use super::liveness::{Life, LiveSet};
use super::{Translator, clif_type};
use crate::code::Referent;

/// A reference that outlives this many is saved where it is defined, and not on each path that needs it.
const MANY_SAFEPOINTS: u8 = 2;

#[derive(Clone, Copy)]
pub enum Location<'a> {
    Undefined,
    Plain(ir::Value),
    /// Made again at each use.
    Constant(&'a Op),
    /// See [`Held`].
    Home(u8),
    /// At this offset in a slot.
    Resident(ir::StackSlot, i32),
}

/// The state of a reference that has a home. It is in a register, or saved, or both.
#[derive(Clone, Copy)]
pub struct Held {
    pub value: Value,
    pub register: Option<ir::Value>,
    pub is_saved: bool,
    pub home: u8,
}

impl Held {
    fn offset(&self) -> i32 {
        8 * i32::from(self.home)
    }

    pub fn save<'f>(&mut self, ins: impl InstBuilder<'f>, homes: ir::StackSlot) {
        if let (false, Some(register)) = (self.is_saved, self.register) {
            self.is_saved = true;
            ins.stack_store(I64, register, homes, self.offset());
        }
    }

    pub fn fetch<'f>(&mut self, ins: impl InstBuilder<'f>, homes: ir::StackSlot) -> ir::Value {
        let offset = self.offset();
        *self.register.get_or_insert_with(|| ins.stack_load(I64, I64, homes, offset))
    }
}

pub type HeldSet = SmallVec<[Held; 6]>;

impl<'a> Translator<'a> {
    pub(super) fn define(&mut self, value: Value, register: ir::Value) {
        let free_home = || {
            let taken = self.held.iter().fold(0u64, |taken, held| taken | 1 << held.home);
            (taken != u64::MAX).then(|| taken.trailing_ones())
        };
        self.locations[value] = match self.liveness.lives[value] {
            Life::Undisturbed => Location::Plain(register),
            Life::Homed if let Some(home) = free_home() => {
                self.slots.home_count = self.slots.home_count.max(home + 1);
                let mut held = Held { value, register: Some(register), is_saved: false, home: home as u8 };
                if self.liveness.safepoints[value] >= MANY_SAFEPOINTS {
                    held.save(self.builder.ins(), self.slots.homes);
                }
                self.held.push(held);
                Location::Home(home as u8)
            }
            Life::Homed | Life::Resident => {
                let slot =
                    if self.body.values[value] == Type::Ref { self.resident_refs } else { self.resident_numbers };
                // Without AVX, an operand in memory must be aligned to its size.
                let (data, bytes) =
                    (&mut self.builder.func.sized_stack_slots[slot], self.body.values[value].bytes().max(8));
                let start = data.size.next_multiple_of(bytes);
                (data.size, data.align_shift) = (start + bytes, data.align_shift.max(bytes.ilog2() as u8));
                let offset = start as i32;
                self.builder.ins().stack_store(I64, register, slot, offset);
                Location::Resident(slot, offset)
            }
        };
    }

    pub(super) fn get(&mut self, value: Value) -> ir::Value {
        match self.locations[value] {
            Location::Undefined => unreachable!("a definition dominates each use"),
            Location::Plain(register) => self.invariants.copy_of(value).unwrap_or(register),
            Location::Constant(op) => self.materialize(op, self.body.values[value]),
            Location::Resident(slot, offset) => {
                self.builder.ins().stack_load(I64, clif_type(self.body.values[value]), slot, offset)
            }
            Location::Home(_) => held_mut(&mut self.held, value).fetch(self.builder.ins(), self.slots.homes),
        }
    }

    pub(super) fn get_all(&mut self, values: &[Value]) -> SmallVec<[ir::Value; 8]> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    pub(super) fn constant(&self, value: Value) -> Option<u64> {
        if let Location::Constant(&Op::Const(bits)) = self.locations[value] { Some(bits) } else { None }
    }

    /// Whether it is a reference that may point into the heap.
    pub(super) fn is_movable(&self, value: Value) -> bool {
        self.body.values[value] == Type::Ref && !matches!(self.locations[value], Location::Constant(_))
    }

    fn materialize(&mut self, op: &Op, ty: Type) -> ir::Value {
        match (op, ty) {
            (Op::Const(0), Type::F32) => self.builder.ins().f32const(0.0),
            (Op::Const(0), Type::F64) => self.builder.ins().f64const(0.0),
            // Cranelift builds a float in an integer register, but loads a vector in one instruction.
            (&Op::Const(bits), Type::F32 | Type::F64) => {
                let vector = self.vector(if ty == Type::F32 { F32X4 } else { F64X2 }, bits.into());
                self.builder.ins().extractlane(vector, 0)
            }
            (&Op::Const(bits), _) => self.builder.ins().iconst(clif_type(ty), bits as i64),
            (&Op::Address(symbol), _) => self.address_of(symbol),
            (&Op::SlotAddress(slot), _) => self.builder.ins().stack_addr(I64, self.frame_slots[slot], 0),
            _ => unreachable!("{op:?} is no constant"),
        }
    }

    pub(super) fn vector(&mut self, ty: ir::Type, bits: u128) -> ir::Value {
        let constant = self.builder.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
        self.builder.ins().vconst(ty, constant)
    }

    pub(super) fn address_of(&mut self, symbol: Symbol) -> ir::Value {
        let function = &mut *self.builder.func;
        let global = *self.globals.entry(symbol).or_insert_with(|| {
            let name =
                ir::ExternalName::User(function.declare_imported_user_function(Referent::Symbol(symbol).clif_name()));
            function.create_global_value(ir::GlobalValueData::Symbol {
                name,
                offset: 0.into(),
                colocated: true,
                tls: false,
            })
        });
        self.builder.ins().symbol_value(I64, global)
    }

    /// Forgets the references that are not live, which frees their homes.
    pub(super) fn keep_only(&mut self, live: &LiveSet) {
        self.held.retain(|held| live.iter().any(|live| live.value == held.value));
    }

    /// Makes a call during which objects may move. Its arguments must have been fetched.
    pub(super) fn safepoint(&mut self, live: &LiveSet, call: impl FnOnce(&mut Self) -> ir::Inst) -> ir::Inst {
        self.keep_only(live);
        for held in &mut self.held {
            held.save(self.builder.ins(), self.slots.homes);
            held.register = None;
        }
        let call = call(self);
        for held in &self.held {
            let entry = UserStackMapEntry { ty: I64, slot: self.slots.homes, offset: held.offset() as u32 };
            self.builder.func.dfg.append_user_stack_map_entry(call, entry);
        }
        self.safepoints.push(call);
        call
    }
}

pub fn held_mut(set: &mut HeldSet, value: Value) -> &mut Held {
    set.iter_mut().find(|held| held.value == value).expect("a live reference is held")
}

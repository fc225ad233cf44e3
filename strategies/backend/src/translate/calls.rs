//! Calls of functions and of the runtime's helpers, and the lookups that call one when they miss.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, BlockArg, ExtFuncData, ExternalName, InstBuilder};
use cranelift_codegen::isa::CallConv;
use monobox_ir::{Inst, Op, RuntimeCall, Symbol};
use monobox_runtime::Helper;
use monobox_runtime::abi::{Counts, INSTANCE_CACHE, INSTANCE_CACHE_ENTRIES, INSTANCE_CACHE_ENTRY_BYTES};
use smallvec::SmallVec;

use super::liveness::LiveSet;
use super::{Recent, Translator, clif_type};
use crate::code::Referent;

/// Every processor passes at least so many integers in registers.
const FEWEST_REGISTER_PARAMS: usize = 6;

pub fn signature(
    call_conv: CallConv,
    params: impl Iterator<Item = ir::Type>,
    results: impl Iterator<Item = ir::Type>,
) -> ir::Signature {
    let mut params: Vec<_> = params.map(AbiParam::new).collect();
    // A callee reads a whole word from the stack, which would stall after a narrower store.
    for param in params.iter_mut().filter(|param| param.value_type.is_int()).skip(FEWEST_REGISTER_PARAMS) {
        *param = param.uext();
    }
    ir::Signature { params, returns: results.map(AbiParam::new).collect(), call_conv }
}

impl Translator<'_> {
    fn signature(&mut self, call_conv: CallConv, args: &[ir::Value], results: &[ir::Type]) -> ir::SigRef {
        let params = args.iter().map(|&arg| self.builder.func.dfg.value_type(arg));
        let signature = signature(call_conv, params, results.iter().copied());
        self.builder.import_signature(signature)
    }

    fn call_direct(
        &mut self,
        callee: Referent,
        convention: CallConv,
        args: &[ir::Value],
        results: &[ir::Type],
    ) -> ir::Inst {
        if !self.callees.contains_key(&callee) {
            let signature = self.signature(convention, args, results);
            let name = ExternalName::User(self.builder.func.declare_imported_user_function(callee.clif_name()));
            let data = ExtFuncData { name, signature, colocated: true, patchable: false };
            self.callees.insert(callee, self.builder.import_function(data));
        }
        self.builder.ins().call(self.callees[&callee], args)
    }

    pub(super) fn call_helper(&mut self, helper: Helper, args: &[ir::Value], results: &[ir::Type]) -> ir::Inst {
        let convention = if helper.preserves_registers() { CallConv::PreserveAll } else { CallConv::SystemV };
        self.call_direct(Referent::Helper(helper), convention, args, results)
    }

    /// Translates any of the three kinds of call.
    pub(super) fn call(&mut self, inst: &Inst, live: &LiveSet) -> ir::Inst {
        let results: SmallVec<[_; 4]> =
            inst.results.iter().map(|&result| clif_type(self.body.values[result])).collect();
        let args = match inst.op {
            Op::Runtime(RuntimeCall::PrintBool) => [self.bits_of(inst.args[0])][..].into(),
            _ => self.get_all(&inst.args),
        };
        let call = |it: &mut Self| match inst.op {
            Op::Call(callee) => it.call_direct(
                Referent::Symbol(Symbol::Func(callee)),
                it.target.convention(args.len()),
                &args,
                &results,
            ),
            Op::Runtime(call) => it.call_helper(helper_for(call), &args, &results),
            _ => {
                it.count(offset_of!(Counts, indirect_calls));
                let signature = it.signature(it.target.convention(args.len() - 1), &args[1..], &results);
                it.builder.ins().call_indirect(signature, args[0], &args[1..])
            }
        };
        self.arguments += args.len();
        self.recent = Recent::default();
        if inst.op.can_collect() { self.safepoint(live, call) } else { call(self) }
    }

    pub(super) fn lazy_load(&mut self, data: ir::Value, offset: i32) -> ir::Value {
        self.count(offset_of!(Counts, lookups));
        let word = self.load(I64, data, offset);
        let is_unfilled = self.builder.ins().band_imm_u(word, 1);
        let fill = |it: &mut Self| {
            let address = it.builder.ins().iadd_imm_s(data, i64::from(offset));
            it.call_helper(Helper::FillLazy, &[address], &[]);
            [it.load(I64, data, offset)]
        };
        self.fork(is_unfilled, fill, |_| [word])[0]
    }

    /// `key` is the pattern and its arguments.
    pub(super) fn instantiate(&mut self, key: &[ir::Value]) -> ir::Value {
        self.count(offset_of!(Counts, lookups));
        let bytes = 8 * (1 + key.len());
        if bytes > INSTANCE_CACHE_ENTRY_BYTES {
            let slot = self.new_slot(bytes as u32);
            let entry = self.builder.ins().stack_addr(I64, slot, 0);
            self.fill_entry(entry, 0, key);
            return self.load(I64, entry, 0);
        }
        // The words of a key are multiples of 8, so each counts as an index already multiplied by 8.
        let hash = key[1..].iter().fold(key[0], |hash, &argument| {
            let doubled = self.builder.ins().ishl_imm_u(hash, 1);
            self.builder.ins().iadd(argument, doubled)
        });
        let index = self.builder.ins().band_imm_u(hash, 8 * (INSTANCE_CACHE_ENTRIES as i64 - 1));
        let entry = self.builder.ins().ishl_imm_u(index, i64::from((INSTANCE_CACHE_ENTRY_BYTES / 8).ilog2()));
        let (miss, done) = (self.new_cold_block(), self.builder.create_block());
        for (&word, offset) in key.iter().zip((8..).step_by(8)) {
            let cached = self.load(I64, entry, INSTANCE_CACHE as i32 + offset);
            let differs = self.builder.ins().icmp(IntCC::NotEqual, word, cached);
            let next = self.builder.create_block();
            self.branch_away(differs, miss, next);
            self.builder.switch_to_block(next);
        }
        self.builder.ins().jump(done, &[] as &[BlockArg]);
        self.builder.switch_to_block(miss);
        self.fill_entry(entry, INSTANCE_CACHE as i32, key);
        self.builder.ins().jump(done, &[] as &[BlockArg]);
        self.builder.switch_to_block(done);
        self.load(I64, entry, INSTANCE_CACHE as i32)
    }

    fn fill_entry(&mut self, base: ir::Value, offset: i32, key: &[ir::Value]) {
        let entry = self.builder.ins().iadd_imm_s(base, i64::from(offset));
        key.iter().zip((8..).step_by(8)).for_each(|(&word, offset)| self.store(word, entry, offset));
        self.call_helper(Helper::Instantiate, &[entry], &[]);
    }
}

fn helper_for(call: RuntimeCall) -> Helper {
    match call {
        RuntimeCall::PrintSigned => Helper::PrintSigned,
        RuntimeCall::PrintUnsigned => Helper::PrintUnsigned,
        RuntimeCall::PrintFloat => Helper::PrintFloat,
        RuntimeCall::PrintBool => Helper::PrintBool,
        RuntimeCall::PrintStr => Helper::PrintStr,
        RuntimeCall::Concat => Helper::Concat,
        RuntimeCall::StrEqual => Helper::StrEqual,
        RuntimeCall::SignedToStr => Helper::SignedToStr,
        RuntimeCall::UnsignedToStr => Helper::UnsignedToStr,
        RuntimeCall::FloatToStr => Helper::FloatToStr,
        RuntimeCall::Slice => Helper::Slice,
        RuntimeCall::FillBoxCache => Helper::FillBoxCache,
    }
}

//! What a shared body learns from its hidden arguments: metadata and method tables, or a dictionary.

use monobox_ir::{DataId, Op, Region, Safety, Type, Value};
use monobox_lang::deep;
use monobox_lang::reach::Use;
use monobox_lang::types::{Head, Ty, Tys};

use super::Lowering;
use crate::dictionary::Slot;
use crate::entity::Datum;
use crate::policy::Evidence;
use crate::tables::{Need, Recipe};

#[derive(Clone, Copy)]
pub enum Operand {
    Constant(DataId),
    /// Defined in the prologue.
    Value(Value),
}

impl Lowering<'_, '_> {
    pub(super) fn take_evidence(&mut self, hidden: Vec<Value>) {
        if self.engine.evidence == Evidence::Tables {
            let params = self.open_arguments();
            let needs = self.engine.needs(&self.owner, &params);
            self.evidence.extend(needs.into_iter().zip(hidden.iter().copied().map(Operand::Value)));
        }
        self.hidden = hidden;
    }

    /// The body's arguments: exact where it knows them, and otherwise its own parameters.
    pub(super) fn open_arguments(&mut self) -> Tys {
        let types = &mut self.engine.keys.types;
        let open = |(index, &key): (usize, &Ty)| {
            if types.has_opaque(key) { types.leaf(Head::Param(index as u32)) } else { key }
        };
        self.owner.args.iter().enumerate().map(open).collect()
    }

    pub(super) fn lookup(&mut self, evidence: Value, position: usize) -> Value {
        self.b.word(Region::Evidence, evidence, position)
    }

    pub(super) fn metadata_word(&mut self, ty: Ty, position: usize) -> Value {
        let metadata = self.evidence(Need::Metadata(ty));
        self.lookup(metadata, position)
    }

    pub(super) fn evidence(&mut self, need: Need) -> Value {
        let operand = self.operand_for(need);
        self.operand_value(operand)
    }

    pub(super) fn operand_for(&mut self, need: Need) -> Operand {
        let arguments = self.open_arguments();
        let mut open = |ty| self.engine.keys.types.substitute(ty, &arguments);
        let need = match need {
            Need::Metadata(ty) => Need::Metadata(open(ty)),
            Need::Contents(ty) => Need::Contents(open(ty)),
            Need::Table(of, ty) => Need::Table(of, open(ty)),
        };
        self.derive(need)
    }

    fn derive(&mut self, need: Need) -> Operand {
        if let Some(&known) = self.evidence.get(&need) {
            return known;
        }
        let operand = match need {
            // A value's metadata has its fields' offsets, so the two needs share one lookup.
            Need::Contents(ty) if !self.engine.keys.is_reference(ty) => self.derive(Need::Metadata(ty)),
            _ => match self.engine.recipe(need) {
                Recipe::Ready(data) => Operand::Constant(data),
                Recipe::Pattern(pattern, needs) => {
                    let arguments: Vec<_> = needs.into_iter().map(|need| deep(|| self.derive(need))).collect();
                    self.instantiate(pattern, &arguments)
                }
            },
        };
        self.evidence.insert(need, operand);
        operand
    }

    pub(super) fn instantiate(&mut self, pattern: DataId, arguments: &[Operand]) -> Operand {
        let constants = arguments.iter().map(|argument| match *argument {
            Operand::Constant(data) => Some(data),
            Operand::Value(_) => None,
        });
        if let Some(constants) = constants.collect() {
            return Operand::Constant(self.engine.datum(Datum::Instantiated(pattern, constants)));
        }
        Operand::Value(self.in_prologue(|this| {
            let operands = std::iter::once(Operand::Constant(pattern)).chain(arguments.iter().copied());
            let args: Vec<Value> = operands.map(|operand| this.operand_value(operand)).collect();
            this.b.value(Op::Instantiate, &args, Type::I64)
        }))
    }

    pub(super) fn operand_value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Constant(data) => self.b.address(data),
            Operand::Value(value) => value,
        }
    }

    /// `None` if the body has no dictionary, or needs none for this use.
    pub(super) fn dictionary_slot(&mut self, used: &Use) -> Option<Slot> {
        let has_dictionary = matches!(self.engine.evidence, Evidence::Dictionary { .. }) && !self.hidden.is_empty();
        if has_dictionary { self.engine.dictionary_slots(&self.owner).get(used).copied() } else { None }
    }

    pub(super) fn dictionary_word(&mut self, position: usize) -> Value {
        let dictionary = self.hidden[0];
        match self.engine.evidence {
            Evidence::Dictionary { lazy: true } => {
                self.b.read(Safety::Field, Op::LazyLoad(position as u32 * 8), &[dictionary], [Type::I64])[0]
            }
            _ => self.lookup(dictionary, position),
        }
    }
}

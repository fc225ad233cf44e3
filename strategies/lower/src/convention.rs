//! How a call passes its values: the result's address if it has one, the arguments, and then the hidden arguments.

use std::rc::Rc;

use monobox_ir::{Signature, Type};
use monobox_lang::tree::{FnId, TraitId};
use monobox_lang::types::Ty;

use crate::keys::{Hole, Keys};
use crate::shape::Shape;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    Scalars(Rc<Shape>),
    /// As one reference: to a box, unless the value is a reference itself.
    Boxed,
    /// By an address outside the heap. The callee only reads an argument, and only writes a result.
    Address,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convention {
    pub params: Vec<Passing>,
    pub result: Passing,
}

impl Passing {
    pub fn types(&self) -> Vec<Type> {
        match self {
            Passing::Scalars(shape) => shape.types().collect(),
            Passing::Boxed => vec![Type::Ref],
            Passing::Address => vec![Type::I64],
        }
    }
}

impl Convention {
    pub fn by_address(params: usize) -> Convention {
        Convention { params: vec![Passing::Address; params], result: Passing::Address }
    }

    pub fn results(&self) -> Vec<Type> {
        if self.result == Passing::Address { Vec::new() } else { self.result.types() }
    }

    pub fn signature(&self, hidden: &[Type]) -> Signature {
        let out = (self.result == Passing::Address).then_some(Type::I64);
        let params = out.into_iter().chain(self.params.iter().flat_map(Passing::types)).chain(hidden.iter().copied());
        Signature { params: params.collect(), results: self.results() }
    }
}

impl Keys<'_> {
    fn passing(&mut self, key: Ty) -> Passing {
        if self.is_boxed_hole(key) {
            return Passing::Boxed;
        }
        self.shape(key).filter(|shape| !shape.in_memory).map_or(Passing::Address, Passing::Scalars)
    }

    /// Of a function declared with these types, where `key` gives their parameters.
    pub fn convention(&mut self, params: impl IntoIterator<Item = Ty>, result: Ty, key: &[Ty]) -> Convention {
        let mut passing = |ty| {
            let ty = self.types.substitute(ty, key);
            self.passing(ty)
        };
        Convention { params: params.into_iter().map(&mut passing).collect(), result: passing(result) }
    }

    pub fn body_convention(&mut self, function: FnId, key: &[Ty]) -> Convention {
        let function = &self.program.functions[function];
        self.convention(function.params.iter().copied(), function.result, key)
    }

    /// Of the direct entry of a function value of this type.
    pub fn closure_convention(&mut self, key: Ty) -> Convention {
        let stored = self.stored_arguments(key);
        let (&result, params) = stored.split_last().expect("a function type has a result");
        self.convention(params.iter().copied(), result, &[])
    }

    /// Of a method that is found through a header or a table, where `Self` is such a hole. Caller and impl must
    /// agree without knowing each other, so the trait's own arguments are passed as data would hold them, or
    /// by address.
    pub fn method_convention(&mut self, of: TraitId, method: u32, receiver: Hole, arguments: &[Ty]) -> Convention {
        let addressed = receiver == Hole::Addressed;
        let receiver = self.hole(receiver);
        let arguments = arguments.iter().map(|&argument| if addressed { receiver } else { self.stored(argument) });
        let key: Vec<Ty> = std::iter::once(receiver).chain(arguments).collect();
        let method = &self.program.traits[of].methods[method as usize];
        self.convention(method.params.iter().map(|&(_, ty)| ty), method.result, &key)
    }
}

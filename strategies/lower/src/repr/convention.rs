//! How a call passes its values: the result's address if it has one, the arguments, and then the hidden arguments.

use std::rc::Rc;

use monobox_ir::{Signature, Type};
use monobox_lang::tree::{Instance, Method};
use monobox_lang::types::{Ty, Tys};

use super::keys::Keys;
use super::shape::Shape;
use crate::space::Share;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    Scalars(Rc<Shape>),
    /// As the boxed hole holds it.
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

    pub fn body_convention(&mut self, body: &Instance) -> Convention {
        let function = &self.program.functions[body.function];
        self.convention(function.params.iter().copied(), function.result, &body.args)
    }

    /// Of the direct entry of a function value of this type.
    pub fn closure_convention(&mut self, key: Ty) -> Convention {
        let stored = self.stored_arguments(key);
        let (&result, params) = stored.split_last().expect("a function type has a result");
        self.convention(params.iter().copied(), result, &[])
    }

    /// Of a method that is found at run time, with keys for its arguments. Caller and impl must agree without knowing
    /// each other. Where one body serves all instances, neither may assume anything of an argument. Elsewhere both
    /// know its shape, and types of one shape are passed alike.
    pub fn method_convention(&mut self, method: &Method) -> Convention {
        let key: Tys = match self.point.share {
            Share::All => method.args.iter().map(|&argument| self.shared_argument(argument)).collect(),
            _ => method.args.clone(),
        };
        let declared = &self.program.traits[method.of].methods[method.index as usize];
        self.convention(declared.params.iter().map(|&(_, ty)| ty), declared.result, &key)
    }

    /// Of a method in the vtable of a `dyn`, whose receiver is the trait object.
    pub fn dyn_convention(&mut self, method: &Method) -> Convention {
        let mut convention = self.method_convention(method);
        convention.params[0] = Passing::Scalars(Rc::new(Shape::scalar(Type::Ref)));
        convention
    }

    /// The trait's method that a body implements, at the body's key.
    pub fn implemented_method(&mut self, body: &Instance) -> Method {
        let program = self.program;
        let body = program.functions[body.function].specializes.as_ref().unwrap_or(body);
        let owner = &program.impls[program.functions[body.function].owner.expect("a method has an impl")];
        let of = owner.of_trait.as_ref().expect("the impl is a trait's");
        let index = owner.functions.iter().position(|&function| function == body.function).expect("its impl lists it");
        let declared: Vec<Ty> = std::iter::once(owner.self_ty).chain(of.args.iter().copied()).collect();
        let (outer, own) = (self.types.substitute_all(&declared, &body.args), &body.args[owner.generics.len()..]);
        Method { of: of.id, index: index as u32, args: outer.iter().chain(own).copied().collect() }
    }
}

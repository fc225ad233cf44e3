//! Arrays and function types in the expanded form, which holds nothing in a box but a `dyn`.
//!
//! The generic form has `Object[]` and one generic interface for each number of parameters. This one has an array
//! type for each type of element, and an interface for each function type.

use std::cell::RefCell;

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::types::{Head, Ty};

use super::types::Java;
use crate::Form;
use crate::code::{Binding, Code};
use crate::lines::Line;

/// The types that need a declaration, in the order in which the translation came to them.
#[derive(Default)]
pub struct Declarations {
    functions: RefCell<IndexSet<Ty>>,
    filled_arrays: RefCell<IndexSet<Ty>>,
}

impl Java<'_> {
    pub fn is_expanded(&self) -> bool {
        self.cx.form == Form::Expanded
    }

    /// A type's constructor as Java holds it: here an `Array<P>` is a `[P]`.
    pub fn head(&self, ty: Ty) -> Head {
        match self.cx.head(ty) {
            Head::Array if self.is_expanded() => match self.cx.head(self.cx.args(ty)[0]) {
                Head::Prim(prim) => Head::PrimArray(prim),
                _ => Head::Array,
            },
            head => head,
        }
    }

    pub fn function_interface(&self, ty: Ty) -> String {
        format!("Fn.Type{}", self.declarations.functions.borrow_mut().insert_full(ty).0)
    }

    /// The method that is `Array::filled` for this type of array.
    pub fn filler(&self, ty: Ty) -> String {
        format!("Filled.array{}", self.declarations.filled_arrays.borrow_mut().insert_full(ty).0)
    }

    pub fn new_array(&self, ty: Ty, length: &str) -> Code {
        Code::new(Binding::Prefix, format!("new {}", self.class(ty).replacen("[]", &format!("[{length}]"), 1)))
    }

    /// Call this last, since writing anything else may add to it.
    pub fn declared_types(&self) -> Vec<Line> {
        let arrays = self.declarations.filled_arrays.take().into_iter().enumerate().map(|(index, ty)| {
            let element = self.cx.args(ty)[0];
            let (array, new) = (self.class(ty), self.new_array(ty, "Rt.length(n)"));
            let store = self.store_element(&Code::atom("a[i]"), ty, &Code::atom("x"));
            let body = format!("{array} a = {new}; for (int i = 0; i < a.length; i++) {store} return a;");
            Line::from(format!("static {array} array{index}(long n, {} x) {{ {body} }}", self.plain(element)))
        });
        let arrays = arrays.collect_vec();
        let mut functions = Vec::new();
        while let Some(ty) = self.function_type(functions.len()) {
            let types = self.cx.args(ty);
            let (&result, params) = types.split_last().expect("a function type has a result");
            let params =
                params.iter().enumerate().map(|(index, &ty)| format!("{} a{index}", self.plain(ty))).join(", ");
            functions.push(
                format!("interface Type{} {{ {} apply({params}); }}", functions.len(), self.plain(result)).into(),
            );
        }
        let holders = [("static final class Filled", arrays), ("interface Fn", functions)];
        holders.into_iter().filter(|(_, body)| !body.is_empty()).map(|(head, body)| Line::block(head, body)).collect()
    }

    fn function_type(&self, index: usize) -> Option<Ty> {
        self.declarations.functions.borrow().get_index(index).copied()
    }
}

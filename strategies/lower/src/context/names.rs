//! Names of functions and data, for people to read. They need not be unique.

use itertools::Itertools;
use monobox_ir::{DataId, Type};
use monobox_lang::tree::Instance;
use monobox_lang::types::Ty;
use monobox_runtime::descriptor::Kind;

use super::Context;
use super::entity::{Code, Datum};
use crate::repr::{Hole, Shape};

/// How many characters of a text, scalars of a shape or levels of evidence a name shows.
const SHOWN: usize = 12;

impl Context<'_> {
    pub fn key_name(&self, key: Ty) -> String {
        match self.keys.as_hole(key) {
            Some(Hole::Inline(shape)) => {
                let rest = if shape.scalars.len() > SHOWN { " …" } else { "" };
                format!("shape({}{rest})", shape.types().take(SHOWN).map(scalar_name).format(" "))
            }
            _ => self.program.type_name(&self.keys.types, key, &[""; 0]),
        }
    }

    pub fn hole_names(&self, first: usize) -> impl Iterator<Item = (String, Option<String>)> {
        self.keys.all_holes().skip(first).map(|hole| match hole {
            Hole::Boxed => ("Boxed".into(), None),
            Hole::Addressed => ("Addressed".into(), None),
            Hole::Inline(shape) => {
                let name = ["Shape"].into_iter().chain(shape.types().take(SHOWN).map(scalar_name)).join("_");
                let simplest = shape.types().next().map_or(Shape::empty(), Shape::scalar);
                (name, (**shape != simplest).then(|| format!("{shape:?}")))
            }
        })
    }

    /// A hole that says nothing of its type has its parameter's name.
    fn body_name(&self, body: &Instance) -> String {
        let generics = self.program.functions[body.function].generics.iter();
        let names = generics.zip(body.args.iter()).map(|(param, &key)| match self.keys.as_hole(key) {
            Some(Hole::Boxed | Hole::Addressed) => param.name.clone(),
            _ => self.key_name(key),
        });
        self.program.name_at(body.function, &names.collect_vec())
    }

    pub fn code_name(&self, code: &Code) -> String {
        match code {
            Code::Body(body) => self.body_name(body),
            Code::Closure(body, expr) => format!("{}::{{closure {}}}", self.body_name(body), expr.index()),
            Code::AddressEntry(body, expr) => {
                format!("{}::{{closure {} by address}}", self.body_name(body), expr.index())
            }
            Code::AddressCall(key) => {
                let shapes = self.keys.types.args(*key).iter().map(|&shape| self.key_name(shape));
                format!("{{call by address}}::<{}>", shapes.format(", "))
            }
            Code::DynMethod(body, expr, index) => {
                format!("{}::{{dyn {} method {index}}}", self.body_name(body), expr.index())
            }
            Code::MakeInput(body) | Code::TakeInput(body) => format!("{}::{{entry}}", self.body_name(body)),
            Code::Bridge(body) => format!("{}::{{bridge}}", self.body_name(body)),
            Code::Thunk(body) => format!("{}::{{thunk}}", self.body_name(body)),
            Code::Setup => "{setup}".into(),
        }
    }

    pub fn datum_name(&self, datum: &Datum) -> String {
        match datum {
            Datum::Text(text) => format!("text {}", text.chars().take(SHOWN).flat_map(char::escape_debug).format("")),
            Datum::Static(id, arguments) => {
                let item = &self.program.statics[*id];
                let arguments = arguments.iter().map(|&key| self.key_name(key)).collect_vec();
                let owner = item.owner.map(|owner| self.program.impls[owner].self_ty);
                let owner = owner.map(|ty| self.program.type_name(&self.keys.types, ty, &arguments) + "::");
                owner.unwrap_or_default() + &item.name
            }
            Datum::Descriptor(descriptor) | Datum::EnvironmentHeader(_, descriptor) => {
                let kind = match descriptor.kind {
                    Kind::Record => "object",
                    Kind::Closure => "closure",
                    Kind::Array => "array",
                };
                format!("descriptor {kind}({} bytes, {} refs)", descriptor.size, descriptor.refs)
            }
            Datum::Header(key) => format!("descriptor {}", self.key_name(*key)),
            Datum::ImmediateHeaders => "descriptors of tags".into(),
            Datum::Methods(key) => format!("methods {}", self.key_name(*key)),
            Datum::Vtable(methods) => {
                format!("vtable {}", methods.iter().take(1).map(|&f| self.code_name(self.code_of(f))).format(""))
            }
            Datum::MethodBodies(method, link) => {
                format!("bodies of {} from {link}", self.program.function_name(method.function))
            }
            Datum::MethodSlot(of, method) => {
                let of = &self.program.traits[*of];
                format!("slot {}::{}", of.name, of.methods[*method as usize].name)
            }
            Datum::EmptyBox(header) => format!("box with {}", self.datum_name(self.datum_of(*header))),
            Datum::BoxCache(prim) => format!("boxes {}", prim.name()),
            Datum::Closure(_, entries) => {
                format!(
                    "value {}",
                    entries.iter().flatten().take(1).map(|&f| self.code_name(self.code_of(f))).format("")
                )
            }
            Datum::Dictionary(instance) => format!("dictionary {}", self.body_name(instance)),
            Datum::Leaf(scalar) => format!("metadata {}", scalar.map_or("()", scalar_name)),
            Datum::TypePattern(_) | Datum::ClosurePattern { .. } | Datum::TablePattern(..) => {
                format!("pattern {}", self.pattern_name(datum))
            }
            Datum::Instantiated(pattern, arguments) => {
                let kind =
                    if matches!(self.datum_of(*pattern), Datum::TablePattern(..)) { "table" } else { "metadata" };
                format!("{kind} {}", self.instantiated_name(*pattern, arguments, &mut { SHOWN }))
            }
        }
    }

    pub fn pattern_name(&self, pattern: &Datum) -> String {
        match pattern {
            Datum::TypePattern(constructor) => self.program.adts[self.keys.adt_of(*constructor)].name.clone(),
            Datum::TablePattern(owner, _) => {
                let owner = &self.program.impls[*owner];
                let of = owner.of_trait.iter().map(|of| &self.program.traits[of.id].name).format("");
                format!("{of} for {}", self.program.type_name(&self.keys.types, owner.self_ty, &owner.generics))
            }
            _ => "closure".into(),
        }
    }

    fn instantiated_name(&self, pattern: DataId, arguments: &[DataId], left: &mut usize) -> String {
        let name = self.pattern_name(self.datum_of(pattern));
        let Some(rest) = left.checked_sub(1).filter(|_| !arguments.is_empty()) else { return name };
        *left = rest;
        let arguments = arguments.iter().map(|&argument| match self.datum_of(argument) {
            Datum::Instantiated(pattern, arguments) => self.instantiated_name(*pattern, arguments, left),
            Datum::Leaf(scalar) => scalar.map_or("()", scalar_name).into(),
            _ => unreachable!("evidence is built from evidence"),
        });
        format!("{name}({})", arguments.format(", "))
    }
}

fn scalar_name(ty: Type) -> &'static str {
    match ty {
        Type::I8 => "i8",
        Type::I32 => "i32",
        Type::I64 => "i64",
        Type::F32 => "f32",
        Type::F64 => "f64",
        Type::Ref => "ref",
        _ => unreachable!("the lowering makes no vectors"),
    }
}

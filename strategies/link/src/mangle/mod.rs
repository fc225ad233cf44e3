//! Symbols, as the Itanium C++ ABI spells them.
//!
//! Invariant: different things get different symbols, and what several objects name has the same symbol in each.
//! Gen's identifiers hold no `$`, so every name that is made up here either has one or stands in the namespace `gen`.

mod spaces;
mod writer;

use itertools::Itertools;
use monobox_ir::Symbol;
use monobox_lang::tree::{Instance, Program, StaticId, UnitId};
use monobox_lang::types::{Head, Ty, Types, Tys};
use monobox_lower::{Code, Datum, Engine};

pub(crate) use self::spaces::identifier;
use self::spaces::{BUILT_IN, Spaces};
use self::writer::{Digests, Writer};
use crate::digest::Digest;

/// `c++filt` leaves a symbol alone that is longer than 1,024 bytes.
const MAX_SYMBOL_BYTES: usize = 1000;

/// Every call must be given the same table of types, which may grow in between.
pub struct Mangler<'p> {
    program: &'p Program,
    spaces: Spaces,
    holes: Vec<String>,
    digests: Digests,
}

impl<'p> Mangler<'p> {
    /// The items of `root` stand in no namespace.
    pub fn new(program: &'p Program, root: Option<UnitId>) -> Self {
        Mangler { program, spaces: Spaces::new(program, root), holes: Vec::new(), digests: Digests::default() }
    }

    pub fn symbol(&mut self, engine: &mut Engine, symbol: Symbol) -> String {
        for (name, rest) in engine.hole_names(self.holes.len()) {
            self.holes.push(rest.map_or(name.clone(), |rest| format!("{name}${}", Digest::of([rest]))));
        }
        match symbol {
            Symbol::Func(id) => {
                let code = engine.code_of(id).clone();
                self.code(engine.types(), &code, id.index())
            }
            Symbol::Data(id) => {
                let datum = engine.datum_of(id).clone();
                self.datum(engine.types(), &datum, id.index())
            }
        }
    }

    /// A `specialize` item has the symbol of the instance that it replaces.
    pub(crate) fn function(&mut self, types: &mut Types, instance: &Instance) -> String {
        self.in_function(types, instance, None)
    }

    /// Here and for data, `number` tells apart what no other object names.
    fn code(&mut self, types: &mut Types, code: &Code, number: usize) -> String {
        let (instance, part) = match code {
            Code::Body(instance) => return self.function(types, instance),
            Code::Closure(owner, expr) => (owner, format!("closure${}", expr.index())),
            Code::AddressEntry(owner, expr) => (owner, format!("closure${}$by_address", expr.index())),
            Code::DynMethod(owner, expr, index) => (owner, format!("dyn${}${index}", expr.index())),
            Code::MakeInput(body) | Code::TakeInput(body) => (body, "entry".into()),
            Code::Bridge(method) => (method, "bridge".into()),
            Code::Thunk(body) => (body, "thunk".into()),
            Code::AddressCall(_) => return nested(BUILT_IN, &format!("address_call${number}")) + "v",
            Code::Setup => return nested(BUILT_IN, "setup") + "v",
        };
        self.in_function(types, instance, Some((&part, "v")))
    }

    fn datum(&mut self, types: &mut Types, datum: &Datum, number: usize) -> String {
        let kind = match datum {
            Datum::Static(id, arguments) => return self.global(types, *id, arguments),
            Datum::Dictionary(instance) => return self.in_function(types, instance, Some(("dictionary", ""))),
            &Datum::Header(key) => return self.write(types, "_ZTI", |writer| writer.whole_type(key)),
            &Datum::Methods(key) => return self.write(types, "_ZTV", |writer| writer.whole_type(key)),
            &Datum::MethodSlot(of, method) => return self.write(types, "_Z", |writer| writer.slot(of, method)),
            Datum::BoxCache(prim) => return nested(BUILT_IN, &format!("boxes${}", prim.name())),
            Datum::Text(_) => "text",
            Datum::Descriptor(_) | Datum::EnvironmentHeader(..) | Datum::ImmediateHeaders => "descriptor",
            Datum::Vtable(_) | Datum::MethodBodies(..) => "methods",
            Datum::EmptyBox(_) => "box",
            Datum::Closure(..) => "function",
            Datum::Leaf(_) | Datum::Instantiated(..) => "evidence",
            Datum::TypePattern(_) | Datum::ClosurePattern { .. } | Datum::TablePattern(..) => "pattern",
        };
        nested(BUILT_IN, &format!("{kind}${number}"))
    }

    fn global(&mut self, types: &mut Types, id: StaticId, arguments: &[Ty]) -> String {
        let owner = self.program.statics[id].owner.map(|owner| self.program.impls[owner].self_ty);
        let owner = owner.map(|ty| types.substitute(ty, arguments));
        self.write(types, "_Z", |writer| writer.global(id, owner))
    }

    /// The function itself, or a part of it with its name and its parameters.
    fn in_function(&mut self, types: &mut Types, instance: &Instance, part: Option<(&str, &str)>) -> String {
        let program = self.program;
        let instance = program.functions[instance.function].specializes.as_ref().unwrap_or(instance);
        let function = &program.functions[instance.function];
        let owner = function.owner.map(|owner| &program.impls[owner]);
        // What an impl's bounds fix does not show in its type, so it counts among the function's own arguments.
        let (outer, own) = instance.args.split_at(owner.map_or(0, |owner| program.types.args(owner.self_ty).len()));
        // As in C++, a signature has the arguments of its class, but the parameters of its own template.
        let params = (0..own.len() as u32).map(|index| types.leaf(Head::Param(index)));
        let arguments: Tys = outer.iter().copied().chain(params).collect();
        let signature = writer::Signature {
            function: instance.function,
            owner: owner.map(|owner| types.substitute(owner.self_ty, outer)),
            arguments: own,
            params: &types.substitute_all(&function.params[usize::from(function.has_self)..], &arguments),
            result: types.substitute(function.result, &arguments),
        };
        self.write(types, if part.is_some() { "_ZZ" } else { "_Z" }, |writer| {
            writer.function(&signature);
            if let Some((name, params)) = part {
                writer.text += &format!("E{}{name}{params}", name.len());
            }
        })
    }

    fn write(&mut self, types: &Types, start: &str, rest: impl FnOnce(&mut Writer)) -> String {
        let mut writer = Writer::new(self, types, start);
        rest(&mut writer);
        match writer.text {
            text if text.len() <= MAX_SYMBOL_BYTES => text,
            text => nested(BUILT_IN, &format!("long${}", Digest::of([text]))),
        }
    }
}

/// The symbol of the variable `space::name`.
pub(crate) fn nested(space: &str, name: &str) -> String {
    format!("_ZN{}{space}{}{name}E", space.len(), name.len())
}

/// As `c++filt` prints it. `None` for a symbol that is not mangled.
pub fn demangle(symbol: &str) -> Option<String> {
    // The demangler takes only ASCII. Each other letter is swapped for as many bytes, of which the first is a point.
    let letters = symbol.chars().filter(|letter| !letter.is_ascii()).unique();
    let codes = letters.zip(('0'..='z').filter(char::is_ascii_alphanumeric));
    let swaps = codes.map(|(letter, code)| (letter.to_string(), format!(".{code:_<0$}", letter.len_utf8() - 1)));
    let swaps = swaps.collect_vec();
    let plain = swaps.iter().fold(symbol.to_owned(), |text, (letter, code)| text.replace(letter, code));
    let parsed = cpp_demangle::Symbol::new(plain).ok().filter(|_| symbol.starts_with("_Z"))?;
    let name = parsed.demangle(&Default::default()).ok()?;
    Some(swaps.iter().fold(name, |text, (letter, code)| text.replace(code, letter)))
}

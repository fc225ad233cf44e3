//! What an object holds whether or not its own code uses it.

use monobox_ir::Symbol;
use monobox_lang::tree::{Instance, UnitId};

use super::Engine;
use crate::context::{Code, Datum, Scope};
use crate::space::LookupKind;

impl Engine<'_> {
    pub fn exports(&mut self) -> Vec<Symbol> {
        let (codes, data) = match &self.cx.scope {
            Scope::Program => Default::default(),
            Scope::Unit(scope) => self.exports_of(scope.unit, scope.instances.keys().cloned().collect()),
            // The box caches come with the code that fills them.
            Scope::Glue => (Vec::new(), self.lookup.glue(&mut self.cx)),
        };
        let mut symbols: Vec<Symbol> = codes.into_iter().map(|code| Symbol::Func(self.cx.code(code))).collect();
        symbols.extend(data.into_iter().map(|datum| Symbol::Data(self.cx.datum(datum))));
        symbols
    }

    fn exports_of(&mut self, unit: UnitId, instances: Vec<Instance>) -> (Vec<Code>, Vec<Datum>) {
        let (program, cx) = (self.program, &mut self.cx);
        let (mut codes, mut data) = (Vec::new(), Vec::new());
        let mut held = instances;
        for (id, function) in program.functions.iter_enumerated() {
            if function.span.unit != unit
                || program.is_built_in(id)
                || cx.makes_instances() && !function.generics.is_empty()
            {
                continue;
            }
            let body = cx.keys.general_body(id);
            let is_method = function.owner.is_some_and(|owner| program.impls[owner].of_trait.is_some());
            if is_method && !cx.makes_instances() {
                codes.push(Code::Bridge(body.clone()));
            }
            held.push(body);
        }
        for instance in held {
            codes.push(Code::Body(cx.body_of(&instance)));
            let needs_dictionary = !instance.args.is_empty() || cx.is_replaceable(instance.function);
            if needs_dictionary && cx.design.point.lookup == LookupKind::Dictionary {
                data.push(Datum::Dictionary(instance));
            }
        }
        for (id, item) in program.statics.iter_enumerated() {
            if item.span.unit == unit && item.owner.is_none_or(|owner| program.impls[owner].generics.is_empty()) {
                data.push(Datum::Static(id, Default::default()));
            }
            let specialized = item.specializations.iter().filter(|special| special.span.unit == unit);
            data.extend(specialized.map(|special| Datum::Static(id, special.args.clone())));
        }
        (codes, data)
    }
}

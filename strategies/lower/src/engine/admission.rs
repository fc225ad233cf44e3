//! Finds out whether a program must be refused: for a feature before anything is lowered, for a limit also meanwhile.

use monobox_lang::reach::{self, Use, plain};
use monobox_lang::tree::{FnId, Inline, Program, StaticId, UnitId};
use monobox_lang::types::Ty;

use super::Engine;
use crate::analysis::{needs_static_evidence, unknown_name};
use crate::context::{Refusal, Scope};
use crate::space::{Compile, Feature};

impl Engine<'_> {
    /// Refuses a program that needs a feature which the strategy lacks.
    pub fn check(&mut self) -> Result<(), Refusal> {
        let point = self.cx.design.point.clone();
        if let Some(name) = unknown_name(self.program, &point) {
            return Err(Refusal::UnknownName(name.clone()));
        }
        for feature in Feature::ALL.into_iter().filter(|&feature| point.refuses(feature)) {
            let user = match &self.cx.scope {
                Scope::Program => self.user_in_program(feature)?,
                Scope::Unit(scope) => self.user_in_unit(feature, scope.unit),
                Scope::Glue => None,
            };
            if let Some(item) = user {
                return Err(Refusal::Feature { feature, item });
            }
        }
        if point.compile == Compile::Late {
            self.check_exact_types();
        }
        self.refusal().cloned().map_or(Ok(()), Err)
    }

    /// The first limit that the code lowered so far has passed. That code panics with `out of memory` there.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.cx.refusal.as_ref()
    }

    /// The name of an item that uses the feature, among those that the entry points reach.
    fn user_in_program(&mut self, feature: Feature) -> Result<Option<String>, Refusal> {
        let (program, cx) = (self.program, &mut self.cx);
        Ok(match feature {
            Feature::PolymorphicRecursion => {
                let instances = reach::instances(program, &mut cx.keys.types, reach::entry_points(program).map(plain));
                instances.map_err(|cause| Refusal::unbounded(cause, program))?;
                None
            }
            Feature::Specialize => {
                let flow = cx.flow();
                let functions = flow.functions.iter().map(|&id| &program.functions[id]);
                let statics = flow.statics.iter().map(|&id| &program.statics[id]);
                let functions = functions.filter(|it| !it.specializations.is_empty()).map(|it| &it.name);
                functions.chain(statics.filter(|it| !it.specializations.is_empty()).map(|it| &it.name)).next().cloned()
            }
            Feature::GenericStatic => generic_static(program, cx.flow().statics.iter().copied()),
            Feature::StaticEvidence => {
                let flow = cx.flow();
                let known = flow.functions.iter().copied().collect();
                let method =
                    needs_static_evidence(program, &mut cx.keys.types, &known, flow.dispatched.iter().copied());
                method.map(|method| program.function_name(method))
            }
        })
    }

    /// The same among a unit's own items, since any of them may be reached.
    fn user_in_unit(&mut self, feature: Feature, unit: UnitId) -> Option<String> {
        let program = self.program;
        let own = || program.functions.indices().filter(move |&id| program.functions[id].span.unit == unit);
        match feature {
            // A unit's scope lists its instances, so they end.
            Feature::PolymorphicRecursion => None,
            Feature::Specialize => {
                let functions = own().map(|id| &program.functions[id]).filter(|it| it.specializes.is_some());
                let statics =
                    program.statics.iter().filter(|it| it.specializations.iter().any(|it| it.span.unit == unit));
                functions.map(|it| &it.name).chain(statics.map(|it| &it.name)).next().cloned()
            }
            Feature::GenericStatic => {
                let uses = own().flat_map(|id| reach::uses(program, id));
                generic_static(
                    program,
                    uses.filter_map(|used| if let Use::Static(id, _) = used { Some(id) } else { None }),
                )
            }
            Feature::StaticEvidence => {
                let is_inline = |&id: &FnId| program.functions[id].inline == Inline::Always;
                let known = own().chain(program.functions.indices().filter(is_inline)).collect();
                let method = needs_static_evidence(program, &mut self.cx.keys.types, &known, own());
                method.map(|method| program.function_name(method))
            }
        }
    }

    /// Looks for values past the limit on size among the types that are known without lowering any body.
    fn check_exact_types(&mut self) {
        let (program, flow) = (self.program, self.cx.flow());
        let bodies = flow.functions.iter().filter_map(|&function| program.functions[function].body.as_ref());
        let types = bodies.flat_map(|body| body.exprs.iter().map(|expr| expr.ty));
        for ty in types.filter(|&ty: &Ty| !program.types.has_params(ty)) {
            self.cx.refuse_if_oversized(ty);
        }
    }
}

/// The name of the first that stands in a generic impl.
fn generic_static(program: &Program, statics: impl Iterator<Item = StaticId>) -> Option<String> {
    let mut statics = statics.map(|id| &program.statics[id]);
    let found = statics.find(|it| it.owner.is_some_and(|owner| !program.impls[owner].generics.is_empty()));
    found.map(|it| it.name.clone())
}

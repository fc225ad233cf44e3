//! Finds out whether a program must be refused: for a feature before anything is lowered, for a limit also meanwhile.

use monobox_lang::reach::{self, Use, plain};
use monobox_lang::tree::{FnId, Program, StaticId, UnitId};
use monobox_lang::types::Ty;

use crate::engine::Engine;
use crate::refusal::{Feature, Refusal};
use crate::scope::Scope;
use crate::strategies::Definition;

impl Engine<'_> {
    /// Refuses a program that needs a feature which the strategy lacks.
    pub fn check(&mut self, definition: &Definition) -> Result<(), Refusal> {
        if let Some((form, _)) = self.program.newer_form() {
            return Err(Refusal::NewerForm(form));
        }
        for &feature in definition.refuses {
            self.refuse_if_used(feature)?;
        }
        if !definition.ahead_of_time {
            self.check_exact_types();
        }
        self.refusal.clone().map_or(Ok(()), Err)
    }

    /// The first limit that the code lowered so far has passed. That code panics with `out of memory` there.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.refusal.as_ref()
    }

    pub(crate) fn refuse_if_oversized(&mut self, key: Ty) -> bool {
        let oversized = self.keys.shape(key).is_some_and(|shape| shape.oversized);
        if oversized && self.refusal.is_none() {
            self.refusal = Some(Refusal::ValueSize(self.key_name(key)));
        }
        oversized
    }

    fn refuse_if_used(&mut self, feature: Feature) -> Result<(), Refusal> {
        let program = self.program;
        let item = match (&self.scope, feature) {
            (Scope::Program, Feature::PolymorphicRecursion) => {
                let roots = reach::entry_points(program).map(plain);
                let instances = reach::instances(program, &mut self.keys.types, roots);
                return instances.map(drop).map_err(|cause| Refusal::unbounded(cause, program));
            }
            (Scope::Program, Feature::Specialize) => {
                let mut reached = self.reached_functions().map(|id| &program.functions[id]);
                reached.find(|function| !function.specializations.is_empty()).map(|function| &function.name)
            }
            (Scope::Program, Feature::GenericStatic) => generic_static(program, self.flow().statics.iter().copied()),
            (Scope::Unit(scope), Feature::Specialize) => {
                let mut own = functions_of(program, scope.unit).map(|id| &program.functions[id]);
                own.find(|function| function.specializes.is_some()).map(|function| &function.name)
            }
            (Scope::Unit(scope), Feature::GenericStatic) => {
                let uses = functions_of(program, scope.unit).flat_map(|id| reach::uses(program, id));
                generic_static(
                    program,
                    uses.filter_map(|used| if let Use::Static(id, _) = used { Some(id) } else { None }),
                )
            }
            // A unit's scope lists its instances, so they end.
            (Scope::Unit(_), Feature::PolymorphicRecursion) | (Scope::Glue, _) => None,
        };
        item.map_or(Ok(()), |item| Err(Refusal::Feature { feature, item: item.clone() }))
    }

    /// Looks for values past the limit on size among the types that are known without lowering any body.
    fn check_exact_types(&mut self) {
        let program = self.program;
        let bodies = self.reached_functions().filter_map(|function| program.functions[function].body.as_ref());
        let types: Vec<Ty> = bodies.flat_map(|body| body.exprs.iter().map(|expr| expr.ty)).collect();
        for ty in types.into_iter().filter(|&ty| !program.types.has_params(ty)) {
            self.refuse_if_oversized(ty);
        }
    }
}

fn functions_of(program: &Program, unit: UnitId) -> impl Iterator<Item = FnId> {
    program.functions.indices().filter(move |&id| program.functions[id].span.unit == unit)
}

/// The name of the first that stands in a generic impl.
fn generic_static(program: &Program, statics: impl Iterator<Item = StaticId>) -> Option<&String> {
    let mut statics = statics.map(|id| &program.statics[id]);
    statics.find(|it| it.owner.is_some_and(|owner| !program.impls[owner].generics.is_empty())).map(|it| &it.name)
}

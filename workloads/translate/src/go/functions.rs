//! Functions and methods.

use itertools::Itertools;
use monobox_lang::tree::{FnId, Inline};
use monobox_lang::types::{Head, Ty};

use super::cycles::Site;
use super::generics::Go;
use super::needs::Holder;
use super::plan::Home;
use super::unused;
use crate::dialect::{Dialect, Variable};
use crate::lines::Line;
use crate::{Refusal, body};

/// `name(a A, b B) R`.
pub fn signature(go: Go, name: &str, params: &[Variable], result: Option<Ty>) -> String {
    let params = params.iter().map(|param| format!("{} {}", param.name, go.spell(param.ty))).join(", ");
    format!("{name}({params}){}", result.map(|ty| format!(" {}", go.spell(ty))).unwrap_or_default())
}

impl<'a> Go<'a> {
    /// A function's name where its home is the package.
    pub fn package_name(&self, id: FnId) -> &'a str {
        self.facts.names.members.get(&id).unwrap_or(&self.cx.names.functions[&id].name)
    }
}

pub fn definition(go: Go, id: FnId, home: Home) -> Result<Vec<Line>, Refusal> {
    let (cx, function, holder) = (go.cx, &go.cx.program.functions[id], Holder::Function(id));
    let (name, params) = (&cx.names.functions[&id].name, body::parameters(cx, id, None));
    let result = Some(function.result).filter(|_| !cx.is_void(id));
    let mut go = Go { function: Some(id), ..go.in_holder(go.package_name(id), holder) };
    let site = Site { method: Some(id), ..go.site };
    let head = match home {
        Home::Package => signature(go, &go.declaration(), &params, result),
        Home::Ops(provider) => {
            go =
                Go { item: &go.facts.names.ops_types[&provider], holder: Some(Holder::Provider(provider)), site, ..go };
            format!("({}) {}", go.own_type(), signature(go, name, &params, result))
        }
        Home::Type => {
            let self_ty = cx.owner(id).expect("a method has an impl").self_ty;
            match cx.head(self_ty) {
                // The interface has it already.
                Head::Dyn(_) => return Ok(Vec::new()),
                Head::Adt(adt) => go = Go { item: &cx.names.adts[&adt].name, site, ..go },
                _ => {}
            }
            let (receiver, others) = params.split_at(usize::from(function.has_self));
            let receiver = receiver.iter().map(|it| it.name.clone()).chain([go.spell(self_ty)]).join(" ");
            format!("({receiver}) {}", signature(go, name, others, result))
        }
    };
    // A type must have all the methods of an interface, even one that is never called on it.
    let mut body = vec![Go::UNREACHABLE.into()];
    if cx.subset.defined.contains(&id) {
        body = body::statements(cx, &go, id, &params)?;
        unused::use_all_variables(&mut body);
    }
    let directive = (function.inline == Inline::Never).then(|| Line::from("//go:noinline"));
    Ok(directive.into_iter().chain([Line::block(format!("func {head}"), body)]).collect())
}

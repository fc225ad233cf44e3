//! Calls: finding the instance that an expression names, and giving it a frame.

use super::value::{Tag, Value, out_of_memory};
use super::{Exit, Flow, Interpreter, panic};
use crate::reach::plain;
use crate::tree::{Body, ExprId, ExprKind, FnId, Instance, Method};
use crate::types::Ty;

index_vec::define_index_type! { pub struct RoutineId = u32; }

const MAX_DEPTH: u32 = 250_000;
const MAX_LOCALS: usize = 16 << 20;
/// Polymorphic recursion can make instances without end.
const MAX_ROUTINES: usize = 1 << 20;

/// An instance that the run has reached.
pub struct Routine<'a> {
    pub instance: Instance,
    body: &'a Body,
}

/// One active call.
pub struct Frame<'a> {
    pub routine: RoutineId,
    pub body: &'a Body,
    /// Where its locals start.
    pub base: usize,
}

impl<'a> Interpreter<'a> {
    pub(super) fn call_entry(&mut self, function: FnId, args: &[Value]) -> Flow {
        let routine = self.routine(plain(function))?;
        let frame = self.reserve(routine)?;
        self.locals[frame.base..][..args.len()].clone_from_slice(args);
        self.execute(&frame, frame.body.root)
    }

    fn routine(&mut self, named: Instance) -> Flow<RoutineId> {
        if let Some(&id) = self.routine_ids.get(&named) {
            return Ok(id);
        }
        if self.routines.len() == MAX_ROUTINES {
            return Err(out_of_memory());
        }
        let special = self.program.specialization(&named);
        let instance = special.map_or_else(|| named.clone(), plain);
        let body = self.program.functions[instance.function].body.as_ref().expect("a program that runs has its bodies");
        let id = self.routines.push(Routine { instance, body });
        self.routine_ids.insert(named, id);
        Ok(id)
    }

    /// The index of the routine, the slot of the static, or the type in the `dyn`, that the expression `site` names in this frame.
    pub(super) fn target(&mut self, frame: &Frame, site: ExprId) -> Flow<usize> {
        match self.sites.get(&(frame.routine, site)) {
            Some(&target) => Ok(target),
            None => {
                self.find_target(frame, site).inspect(|&target| _ = self.sites.insert((frame.routine, site), target))
            }
        }
    }

    #[cold]
    fn find_target(&mut self, frame: &Frame, site: ExprId) -> Flow<usize> {
        let own_args = self.routines[frame.routine].instance.args.clone();
        let mut concrete = |tys: &[Ty]| self.types.substitute_all(tys, &own_args);
        let instance = match &frame.body[site].kind {
            ExprKind::Static(id, args) => {
                let args = concrete(args);
                let slot = self.static_slots.entry((*id, args.clone())).or_insert_with(|| {
                    self.statics.push(self.program.initial_bits(*id, &args));
                    self.statics.len() - 1
                });
                return Ok(*slot);
            }
            ExprKind::Function(named) | ExprKind::Call(named, _) => Instance { args: concrete(&named.args), ..**named },
            ExprKind::CallTrait(method, _) => {
                let method = Method { args: concrete(&method.args), ..**method };
                self.program.resolve(&mut self.types, &method, &[]).expect("every bound holds")
            }
            &ExprKind::ToDyn(value) => return Ok(concrete(&[frame.body[value].ty])[0].index()),
            other => unreachable!("{other:?} names nothing"),
        };
        self.routine(instance).map(RoutineId::index)
    }

    fn reserve(&mut self, routine: RoutineId) -> Flow<Frame<'a>> {
        let frame = Frame { routine, body: self.routines[routine].body, base: self.top };
        self.top += frame.body.locals.len();
        if self.top > self.locals.len() {
            if self.top > MAX_LOCALS {
                return Err(panic("stack overflow"));
            }
            self.locals.resize(self.top.next_power_of_two(), Value::UNIT);
        }
        Ok(frame)
    }

    /// Runs a body whose frame is filled, and gives the frame back.
    fn execute(&mut self, frame: &Frame<'a>, body: ExprId) -> Flow {
        if self.depth == MAX_DEPTH {
            return Err(panic("stack overflow"));
        }
        self.depth += 1;
        let result = self.eval(frame, body);
        self.depth -= 1;
        self.top = frame.base;
        match result {
            Err(Exit::Return) => Ok(std::mem::replace(&mut self.returned, Value::UNIT)),
            other => other,
        }
    }

    /// Evaluates an argument into a local of the frame that has been reserved for the call.
    fn pass(&mut self, caller: &Frame<'a>, arg: ExprId, callee: &Frame, local: usize) -> Flow<()> {
        self.locals[callee.base + local] = self.eval(caller, arg).inspect_err(|_| self.top = callee.base)?;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn call(&mut self, caller: &Frame<'a>, routine: RoutineId, args: &[ExprId]) -> Flow {
        let frame = self.reserve(routine)?;
        for (local, &arg) in args.iter().enumerate() {
            self.pass(caller, arg, &frame, local)?;
        }
        self.execute(&frame, frame.body.root)
    }

    #[inline(never)]
    pub(super) fn make_dyn(&mut self, frame: &Frame<'a>, site: ExprId, value: ExprId) -> Flow {
        let value = self.eval(frame, value)?;
        Ok(Value::new_object(Tag::Dyn(Ty::new(self.target(frame, site)?)), vec![value]))
    }

    #[inline(never)]
    pub(super) fn call_dyn(&mut self, caller: &Frame<'a>, method: &Method, args: &[ExprId]) -> Flow {
        let object = self.eval(caller, args[0])?;
        let Tag::Dyn(ty) = object.object().tag else { unreachable!("the checker found a `dyn`") };
        let routine = self.look_up(ty, method)?;
        let frame = self.reserve(routine)?;
        self.locals[frame.base] = object.field(0);
        for (local, &arg) in args.iter().enumerate().skip(1) {
            self.pass(caller, arg, &frame, local)?;
        }
        self.execute(&frame, frame.body.root)
    }

    /// The routine that is a method of the value in a `dyn`.
    #[inline(never)]
    fn look_up(&mut self, ty: Ty, &Method { of, index, .. }: &Method) -> Flow<RoutineId> {
        if let Some(&routine) = self.object_methods.get(&(ty, of, index)) {
            return Ok(routine);
        }
        let owner = self.program.impl_of(of, self.types.head(ty)).expect("the value implements the trait");
        let args = self.program.impl_args(&mut self.types, owner, ty, &[]);
        let routine = self.routine(Instance { function: self.program.impls[owner].functions[index as usize], args })?;
        self.object_methods.insert((ty, of, index), routine);
        Ok(routine)
    }

    #[inline(never)]
    pub(super) fn call_value(&mut self, caller: &Frame<'a>, callee: ExprId, args: &[ExprId]) -> Flow {
        let callee = self.eval(caller, callee)?;
        let (routine, made_at) = match callee.object().tag {
            Tag::Function(routine) => return self.call(caller, routine, args),
            Tag::Closure(routine, made_at) => (routine, made_at),
            Tag::Variant(_) | Tag::Dyn(_) => unreachable!("the checker found a function"),
        };
        let frame = self.reserve(routine)?;
        let ExprKind::Closure(closure) = &frame.body[made_at].kind else {
            unreachable!("a closure is made by its expression")
        };
        for (param, &arg) in closure.params.iter().zip(args) {
            self.pass(caller, arg, &frame, param.index())?;
        }
        for (index, capture) in closure.captures.iter().enumerate() {
            self.locals[frame.base + capture.index()] = callee.field(index);
        }
        self.execute(&frame, closure.body)
    }
}

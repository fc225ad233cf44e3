//! What a method table leads to where a function has a body for each key, and not one for all.
//!
//! A table may hold only bodies that the program reaches, since any other could lead to ever larger keys. And a
//! generic method has a body for each key of its own arguments, so its word is a list. The keys have one numbering for
//! all impls of the method. It is a linked list so that it can grow as the program runs, where instances have no end.

use std::cell::{OnceCell, RefCell};

use indexmap::IndexSet;
use monobox_ir::{Symbol, Value, Word};
use monobox_lang::reach::{self, plain};
use monobox_lang::tree::{Instance, Method};
use monobox_lang::types::Tys;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::frame::Frame;
use crate::analysis::Selector;
use crate::context::{Code, Context, Datum};

/// The words of a link. The first link has no code, and link `n` has that of key `n - 1`.
const CODE: usize = 0;
const NEXT: usize = 1;

#[derive(Default)]
pub struct MethodBodies {
    /// The bodies of trait methods that the program reaches. `None` if its instances cannot be listed.
    reached: OnceCell<Option<FxHashSet<Instance>>>,
    own_keys: RefCell<FxHashMap<Selector, IndexSet<Tys, FxBuildHasher>>>,
}

impl MethodBodies {
    pub fn may_run(&self, cx: &mut Context, body: &Instance) -> bool {
        self.reached(cx).is_none_or(|reached| reached.contains(body))
    }

    /// The code for a method's own arguments, in the list that a table holds. `None` if no call with them is reached.
    pub fn find(&self, frame: &mut Frame, list: Value, method: &Method) -> Option<Value> {
        let is_endless = self.reached(frame.cx).is_none();
        let key = own_key(frame.cx, method);
        let mut own_keys = self.own_keys.borrow_mut();
        let keys = own_keys.entry((method.of, method.index)).or_default();
        let number = if is_endless { keys.insert_full(key).0 } else { keys.get_index_of(&key)? };
        let mut read = |link, word| if is_endless { frame.read_lazily(link, word) } else { frame.read(link, word) };
        let link = (0..=number).fold(list, |link, _| read(link, NEXT));
        Some(read(link, CODE))
    }

    /// `method` has only its impl's arguments.
    pub fn words(&self, cx: &mut Context, method: &Instance, link: usize) -> Vec<Word> {
        let is_endless = self.reached(cx).is_none();
        let word = if is_endless { Word::Lazy } else { Word::Address };
        let Method { of, index, .. } = cx.keys.implemented_method(method);
        let keys = self.own_keys.borrow().get(&(of, index)).cloned().unwrap_or_default();
        let mut words = vec![Word::Int(0); 2];
        if let Some(own) = link.checked_sub(1).map(|number| &keys[number]) {
            let body =
                Instance { function: method.function, args: method.args.iter().chain(&**own).copied().collect() };
            if self.may_run(cx, &body) {
                words[CODE] = word(Symbol::Func(cx.code(Code::Bridge(body))));
            }
        }
        if is_endless || link < keys.len() {
            words[NEXT] = word(Symbol::Data(cx.datum(Datum::MethodBodies(method.clone(), link + 1))));
        }
        words
    }

    fn reached(&self, cx: &mut Context) -> Option<&FxHashSet<Instance>> {
        let list = || {
            let program = cx.program;
            let instances =
                reach::instances(program, &mut cx.keys.types, reach::entry_points(program).map(plain)).ok()?;
            let mut bodies = FxHashSet::default();
            let flow = cx.flow();
            for instance in instances.iter().filter(|instance| flow.dispatched.contains(&instance.function)) {
                let method = cx.keys.implemented_method(instance);
                let key = own_key(cx, &method);
                self.own_keys.borrow_mut().entry((method.of, method.index)).or_default().insert(key);
                bodies.insert(cx.keys.shared_body(instance));
            }
            Some(bodies)
        };
        self.reached.get_or_init(list).as_ref()
    }
}

fn own_key(cx: &mut Context, method: &Method) -> Tys {
    let program = cx.program;
    cx.keys.shared_key(&program.traits[method.of].methods[method.index as usize].generics, program.own_args_of(method))
}

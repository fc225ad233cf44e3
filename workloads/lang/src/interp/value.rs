//! Values at run time, and the count of the memory that they hold.
//!
//! Objects are reference-counted, so a cycle that has become garbage stays in the count until the run ends.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::calls::RoutineId;
use super::{Exit, Flow, panic};
use crate::tree::ExprId;
use crate::types::Ty;

/// About what an object costs besides its contents.
const OVERHEAD_BYTES: usize = 96;

thread_local! {
    static HEAP_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// What the values of this thread hold.
pub fn heap_bytes() -> usize {
    HEAP_BYTES.get()
}

pub fn out_of_memory() -> Exit {
    panic("out of memory")
}

/// Counts some bytes of the heap for as long as it lives.
struct Charge(usize);

impl Charge {
    fn new(contents: usize) -> Charge {
        HEAP_BYTES.set(HEAP_BYTES.get() + contents + OVERHEAD_BYTES);
        Charge(contents + OVERHEAD_BYTES)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        HEAP_BYTES.set(HEAP_BYTES.get() - self.0);
    }
}

#[derive(Clone)]
pub enum Value {
    /// A primitive as in a literal, `()`, or the position of a variant that has no fields.
    Bits(u64),
    Str(Rc<Text>),
    /// Structs and enums are immutable, so sharing one is the same as copying it.
    Object(Rc<Object>),
}

pub struct Text {
    bytes: Vec<u8>,
    _charge: Charge,
}

#[derive(Clone, Copy)]
pub enum Tag {
    /// The first one for a struct, a class object or an array.
    Variant(u32),
    Function(RoutineId),
    /// The routine that made it, and its expression. The fields are what it captured.
    Closure(RoutineId, ExprId),
    /// The type of the value that is its one field.
    Dyn(Ty),
}

pub struct Object {
    pub tag: Tag,
    fields: RefCell<Vec<Value>>,
    is_in_links: Cell<bool>,
    _charge: Charge,
}

impl Value {
    pub const UNIT: Value = Value::Bits(0);

    pub fn new_str(text: impl Into<Vec<u8>>) -> Value {
        let bytes = text.into();
        Value::Str(Rc::new(Text { _charge: Charge::new(bytes.capacity()), bytes }))
    }

    pub fn new_object(tag: Tag, fields: Vec<Value>) -> Value {
        let _charge = Charge::new(size_of_val(&fields[..]));
        Value::Object(Rc::new(Object { tag, fields: RefCell::new(fields), is_in_links: Cell::new(false), _charge }))
    }

    pub fn bits(&self) -> u64 {
        if let Value::Bits(bits) = self { *bits } else { unreachable!("the checker found a primitive") }
    }

    pub fn str(&self) -> &[u8] {
        if let Value::Str(text) = self { &text.bytes } else { unreachable!("the checker found a `str`") }
    }

    pub fn object(&self) -> &Object {
        if let Value::Object(object) = self { object } else { unreachable!("the checker found an object") }
    }

    pub fn field(&self, index: usize) -> Value {
        self.object().fields.borrow()[index].clone()
    }

    /// Which variant an enum's value is.
    pub fn variant(&self) -> u32 {
        match self {
            Value::Bits(variant) => *variant as u32,
            _ => match self.object().tag {
                Tag::Variant(variant) => variant,
                _ => unreachable!("the checker found an enum"),
            },
        }
    }

    /// The length of an array or `str`.
    pub fn len(&self) -> usize {
        if let Value::Str(text) = self { text.bytes.len() } else { self.object().fields.borrow().len() }
    }

    /// `index` as a position in this array or `str`.
    pub fn position(&self, index: u64) -> Flow<usize> {
        if index < self.len() as u64 { Ok(index as usize) } else { Err(panic("index out of bounds")) }
    }
}

/// The objects that have been assigned a reference to an object. Every cycle passes through one.
#[derive(Default)]
pub struct Links(Vec<Weak<Object>>);

impl Links {
    /// Assigns to a field or element.
    pub fn store(&mut self, target: &Value, index: usize, value: Value) {
        if let (Value::Object(object), Value::Object(_)) = (target, &value)
            && !object.is_in_links.replace(true)
        {
            if self.0.len() == self.0.capacity() {
                self.0.retain(|object| object.strong_count() > 0);
                self.0.reserve(self.0.len());
            }
            self.0.push(Rc::downgrade(object));
        }
        target.object().fields.borrow_mut()[index] = value;
    }

    /// Frees all cycles. It is for the end of a run that no object outlives.
    pub fn cut(&mut self) {
        self.0.drain(..).filter_map(|object| object.upgrade()).for_each(|object| drop(object.fields.take()));
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        self.cut();
    }
}

/// Frees what only this object holds in a loop, since a list may be longer than any stack.
impl Drop for Object {
    fn drop(&mut self) {
        let doomed = self.fields.get_mut();
        while let Some(value) = doomed.pop() {
            if let Value::Object(object) = value
                && let Some(mut object) = Rc::into_inner(object)
            {
                doomed.extend(object.fields.get_mut().drain(..).filter(|field| matches!(field, Value::Object(_))));
            }
        }
    }
}

//! Chains of adapters that store their closures, and loops over them.

use super::Generator;
use super::scope::Access;
use super::topics::Topic;
use crate::ty::{BOOL, Head, Ty};

/// The result of an adapter has a type that no program can name, so these are not written at random.
const LIBRARY: &str = "\
trait Iterator {
type Item;
fn next(self) -> D0<Self::Item>;
fn map<B, F: Fn(Self::Item) -> B>(self, f: F) -> Map<Self, F> { Map { inner: self, f } }
fn filter<P: Fn(Self::Item) -> bool>(self, keep: P) -> Filter<Self, P> { Filter { inner: self, keep } }
fn zip<J: Iterator>(self, right: J) -> Zip<Self, J> { Zip { left: self, right } }
fn fold<B>(self, start: B, step: impl Fn(B, Self::Item) -> B) -> B {
let mut result = start;
for item in self { result = step(result, item); }
result
}
}
struct Items<T> { items: Array<T> }
impl<T> Items<T> { fn iter(self) -> Walk<T> { Walk { items: self.items, at: 0 } } }
class Walk<T> { items: Array<T>, at: i64 }
impl<T> Iterator for Walk<T> {
type Item = T;
fn next(self) -> D0<T> { if self.at == 4 { return None; } self.at += 1; Some(self.items[self.at - 1]) }
}
struct Map<I, F> { inner: I, f: F }
impl<I: Iterator, F: Fn(I::Item) -> B, B> Iterator for Map<I, F> {
type Item = B;
INLINING fn next(self) -> D0<B> { Some((self.f)(self.inner.next()?)) }
}
class Filter<I, P> { inner: I, keep: P }
impl<I, P> Iterator for Filter<I, P> where I: Iterator, P: Fn(I::Item) -> bool {
type Item = I::Item;
INLINING fn next(self) -> D0<I::Item> {
while let Some(item) = self.inner.next() { if (self.keep)(item) { return Some(item); } }
None
}
}
struct Zip<I, J> { left: I, right: J }
impl<I: Iterator, J: Iterator> Iterator for Zip<I, J> {
type Item = (I::Item, J::Item);
INLINING fn next(self) -> D0<Self::Item> { Some((self.left.next()?, self.right.next()?)) }
}";

impl Generator<'_> {
    pub(super) fn declare_iterators(&mut self) {
        let parts = LIBRARY.split("INLINING ").map(str::to_owned);
        let text = parts.reduce(|text, part| text + self.attribute() + &part);
        self.emit(&text.unwrap_or_default());
    }

    /// A `for` or a `fold` over a chain.
    pub(super) fn iterator_statement(&mut self, depth: i32) -> String {
        let (mut item, mut chain) = self.items();
        let links = self.dice.range(0..=3);
        let is_folded = self.dice.percent(40);
        if links > 0 || is_folded {
            chain += ".iter()";
        }
        for _ in 0..links {
            (item, chain) = self.adapt(item, chain);
        }
        if is_folded {
            let ty = self.makeable_type(1);
            let (start, step) = (self.expression(&ty, 0), self.callee(&[ty.clone(), item, ty.clone()], 1));
            let (name, statement) = self.bind(&ty, &format!("{chain}.fold({start}, {step})"));
            return statement + &self.observation(&name, &ty);
        }
        self.nested(|this| {
            let (outer, label) = (this.scope.places.len(), this.enter_loop());
            let pattern =
                if this.has(Topic::Patterns) { this.sure_pattern(&item) } else { this.variable(&item, Access::Read) };
            let observations = this.observe_some(outer);
            format!("{label}for {pattern} in {chain} {}\n", this.block(depth, |_| observations))
        })
    }

    /// A type, and something with an `iter` that gives values of it.
    fn items(&mut self) -> (Ty, String) {
        let item = self.makeable_type(1);
        let array = self.expression(&Ty::of(Head::Array, item.clone()), 0);
        (item, format!("(Items {{ items: {array} }})"))
    }

    fn adapt(&mut self, item: Ty, chain: String) -> (Ty, String) {
        match self.dice.range(0..=6) {
            0 | 1 => (item.clone(), format!("{chain}.filter({})", self.callee(&[item, BOOL], 2))),
            2 => {
                let (other, items) = self.items();
                (Ty::tuple(vec![item, other]), format!("{chain}.zip({items}.iter())"))
            }
            3 if self.has(Topic::TraitObjects) => (item.clone(), format!("({chain} as dyn Iterator<Item = {item}>)")),
            _ => {
                let result = self.nested(|this| {
                    this.declare("", &item, Access::Read);
                    this.makeable_type(1)
                });
                (result.clone(), format!("{chain}.map({})", self.callee(&[item, result], 2)))
            }
        }
    }
}

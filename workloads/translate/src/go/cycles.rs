//! Go's rule against endless instantiation, which looks at the text and not at what runs.
//!
//! A type parameter leads to each one that it is an argument for. No cycle of these may pass through a larger type.
//! All methods of a type share its parameters, so one that names `Vec[Vec[T]]` breaks the rule where a function would not.

use indexmap::IndexSet;
use monobox_lang::deep;
use monobox_lang::tree::{FnId, Span};

/// An item's name, and the position of one of its type parameters.
pub type Parameter<'a> = (&'a str, usize);

#[derive(Clone, Copy)]
pub struct Site {
    pub span: Span,
    /// The method that holds it, if it stands in one.
    pub method: Option<FnId>,
}

struct Edge {
    from: usize,
    to: usize,
    grows: bool,
    site: Site,
}

#[derive(Default)]
pub struct Instantiations {
    parameters: IndexSet<(String, usize)>,
    edges: Vec<Edge>,
}

impl Instantiations {
    pub fn add(&mut self, from: Parameter, to: Parameter, grows: bool, site: Site) {
        let [from, to] = [from, to].map(|(item, index)| self.parameters.insert_full((item.into(), index)).0);
        self.edges.push(Edge { from, to, grows, site });
    }

    /// The sites on the cycles that break the rule.
    pub fn endless(&self) -> Vec<Site> {
        let component = self.components();
        let cyclic = || self.edges.iter().filter(|edge| component[edge.from] == component[edge.to]);
        let growing: IndexSet<_> = cyclic().filter(|edge| edge.grows).map(|edge| component[edge.from]).collect();
        let mut edges: Vec<_> = cyclic().filter(|edge| growing.contains(&component[edge.from])).collect();
        // An edge from a parameter to itself, as in every receiver, closes no cycle of others.
        edges.retain(|edge| edge.grows || edge.from != edge.to);
        edges.into_iter().map(|edge| edge.site).collect()
    }

    /// The strongly connected component of each parameter, by Kosaraju's algorithm.
    fn components(&self) -> Vec<usize> {
        let count = self.parameters.len();
        let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for edge in &self.edges {
            forward[edge.from].push(edge.to);
            backward[edge.to].push(edge.from);
        }
        let (mut seen, mut order) = (vec![false; count], Vec::new());
        (0..count).for_each(|start| postorder(&forward, start, &mut seen, &mut order));
        let (mut seen, mut component) = (vec![false; count], vec![0; count]);
        for &root in order.iter().rev() {
            let mut members = Vec::new();
            postorder(&backward, root, &mut seen, &mut members);
            members.into_iter().for_each(|member| component[member] = root);
        }
        component
    }
}

fn postorder(successors: &[Vec<usize>], node: usize, seen: &mut [bool], order: &mut Vec<usize>) {
    if !std::mem::replace(&mut seen[node], true) {
        deep(|| successors[node].iter().for_each(|&next| postorder(successors, next, seen, order)));
        order.push(node);
    }
}

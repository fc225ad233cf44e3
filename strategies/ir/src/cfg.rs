//! The control-flow graph of a function: its reachable blocks, their predecessors and their dominators.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::{Block, Function};

const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Default)]
struct Node {
    preds: SmallVec<[Block; 4]>,
    position: u32,
    /// The blocks that this one dominates, itself included. They follow it in the order.
    dominated: u32,
    idom: Option<Block>,
    /// The dominator that is `stride` levels up.
    ancestor: Option<Block>,
    stride: u32,
}

pub struct Cfg {
    /// The reachable blocks in preorder of the dominator tree. Only a loop's back edge leads to an earlier one.
    pub order: Vec<Block>,
    nodes: IndexVec<Block, Node>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let mut order = reverse_postorder(function);
        let mut nodes =
            index_vec![Node { position: UNREACHABLE, dominated: 1, ..Node::default() }; function.blocks.len()];
        for (position, &block) in order.iter().enumerate() {
            nodes[block].position = position as u32;
            for edge in function.blocks[block].exit.edges() {
                nodes[edge.to].preds.push(block);
            }
        }
        find_dominators(&order, &mut nodes);
        order_by_dominator_tree(&mut order, &mut nodes);
        Cfg { order, nodes }
    }

    /// One entry for each edge from a reachable block.
    pub fn preds(&self, block: Block) -> &[Block] {
        &self.nodes[block].preds
    }

    pub fn idom(&self, block: Block) -> Option<Block> {
        self.nodes[block].idom
    }

    /// The block's place in [`Cfg::order`].
    pub fn position(&self, block: Block) -> usize {
        self.nodes[block].position as usize
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes.get(block).is_some_and(|node| node.position != UNREACHABLE)
    }

    /// Every reachable block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = &self.nodes[above];
        self.nodes[below].position.checked_sub(above.position).is_some_and(|distance| distance < above.dominated)
    }

    /// The lowest block that dominates both.
    pub fn common_dominator(&self, a: Block, b: Block) -> Block {
        common_dominator(&self.nodes, a, b)
    }

    /// The blocks that `block` dominates, in order, starting with itself.
    pub fn dominated(&self, block: Block) -> &[Block] {
        &self.order[self.position(block)..][..self.nodes[block].dominated as usize]
    }

    pub fn has_loop(&self) -> bool {
        self.order.iter().any(|&block| self.is_loop_header(block))
    }

    /// Whether a back edge leads to the block.
    pub fn is_loop_header(&self, block: Block) -> bool {
        self.preds(block).iter().any(|&pred| self.position(pred) >= self.position(block))
    }
}

pub(crate) fn reverse_postorder(function: &Function) -> Vec<Block> {
    let mut seen = index_vec![false; function.blocks.len()];
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut stack = vec![(Function::ENTRY, function.blocks[Function::ENTRY].exit.edges())];
    seen[Function::ENTRY] = true;
    while let Some((block, edges)) = stack.last_mut() {
        match edges.split_off_last() {
            Some(edge) if !std::mem::replace(&mut seen[edge.to], true) => {
                stack.push((edge.to, function.blocks[edge.to].exit.edges()));
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Every loop has one entry, so back edges do not matter and one sweep is enough. Each block also gets a pointer to
/// an ancestor at a skew-binary distance, which makes a climb of the tree take logarithmic time.
fn find_dominators(order: &[Block], nodes: &mut IndexVec<Block, Node>) {
    for &block in &order[1..] {
        let earlier = nodes[block].preds.iter().rev().filter(|&&pred| nodes[pred].position < nodes[block].position);
        let idom = earlier.copied().reduce(|a, b| common_dominator(nodes, a, b)).unwrap_or(Function::ENTRY);
        let above = &nodes[idom];
        let (ancestor, stride) = match above.ancestor.map(|far| &nodes[far]) {
            Some(far) if far.stride == above.stride => (far.ancestor, 2 * far.stride + 1),
            _ => (Some(idom), 1),
        };
        let node = &mut nodes[block];
        (node.idom, node.ancestor, node.stride) = (Some(idom), ancestor, stride);
    }
}

fn common_dominator(nodes: &IndexVec<Block, Node>, mut a: Block, mut b: Block) -> Block {
    while a != b {
        if nodes[a].position < nodes[b].position {
            std::mem::swap(&mut a, &mut b);
        }
        let far = nodes[a].ancestor.filter(|&far| nodes[far].position >= nodes[b].position);
        a = far.or(nodes[a].idom).unwrap_or(Function::ENTRY);
    }
    a
}

fn order_by_dominator_tree(order: &mut [Block], nodes: &mut IndexVec<Block, Node>) {
    for &block in order.iter().rev() {
        if let Some(idom) = nodes[block].idom {
            nodes[idom].dominated += nodes[block].dominated;
        }
    }
    let mut next_child = index_vec![1; nodes.len()];
    for &block in order.iter() {
        if let Some(idom) = nodes[block].idom {
            nodes[block].position = nodes[idom].position + next_child[idom];
            next_child[idom] += nodes[block].dominated;
        }
    }
    for (block, node) in nodes.iter_enumerated().filter(|(_, node)| node.position != UNREACHABLE) {
        order[node.position as usize] = block;
    }
}

//! The natural loops of a function, and how they nest.

use index_vec::{IndexVec, index_vec};

use crate::{Block, Cfg, Exit, Function, Inst, Op};

pub struct Loop {
    pub header: Block,
    /// In the graph's order, those of inner loops included.
    pub blocks: Vec<Block>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub parent: Option<usize>,
}

impl Loop {
    /// The blocks that jump back to the header.
    pub fn latches<'a>(&self, cfg: &'a Cfg) -> impl Iterator<Item = Block> + use<'a> {
        let header = self.header;
        cfg.preds(header).iter().copied().filter(move |&pred| cfg.dominates(header, pred))
    }

    pub fn insts<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Inst> {
        self.blocks.iter().flat_map(|&block| &function.blocks[block].insts)
    }

    /// Its instructions and branches.
    pub fn size(&self, function: &Function) -> usize {
        let branches = self.blocks.iter().filter(|&&block| function.blocks[block].exit.edges().len() > 1);
        branches.count() + self.insts(function).filter(|inst| !inst.op.is_guard() && !inst.op.is_constant()).count()
    }

    /// The only way in, if that block leads nowhere else.
    pub fn preheader(&self, function: &Function, cfg: &Cfg) -> Option<Block> {
        let mut entries = cfg.preds(self.header).iter().filter(|&&pred| !cfg.dominates(self.header, pred));
        let first = *entries.next()?;
        (entries.next().is_none() && matches!(function.blocks[first].exit, Exit::Jump(_))).then_some(first)
    }
}

pub struct Loops {
    /// Inner loops come before those around them.
    pub all: Vec<Loop>,
    innermost: IndexVec<Block, Option<usize>>,
}

impl Loops {
    pub fn new(function: &Function, cfg: &Cfg) -> Loops {
        let mut loops = Loops { all: Vec::new(), innermost: index_vec![None; function.blocks.len()] };
        for &header in cfg.order.iter().rev() {
            let found = Loop { header, blocks: Vec::new(), depth: 1, parent: None };
            let latches: Vec<Block> = found.latches(cfg).collect();
            if !latches.is_empty() {
                loops.add(found, latches, cfg);
            }
        }
        for index in (0..loops.all.len()).rev() {
            loops.all[index].depth += loops.all[index].parent.map_or(0, |parent| loops.all[parent].depth);
        }
        for &block in &cfg.order {
            let mut next = loops.innermost[block];
            while let Some(index) = next {
                loops.all[index].blocks.push(block);
                next = loops.all[index].parent;
            }
        }
        loops
    }

    /// Walks back from the latches to the header, stepping over inner loops.
    fn add(&mut self, found: Loop, mut pending: Vec<Block>, cfg: &Cfg) {
        let index = self.all.len();
        self.innermost[found.header] = Some(index);
        self.all.push(found);
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(index);
                    pending.extend(cfg.preds(block));
                }
                Some(inner) if inner != index => {
                    self.all[inner].parent = Some(index);
                    pending.extend(cfg.preds(self.all[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    /// The places in [`Loops::all`] of the loops that hold the block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = usize> {
        std::iter::successors(self.index_of(block), |&index| self.all[index].parent)
    }

    /// The place in [`Loops::all`] of the innermost loop that holds the block.
    pub fn index_of(&self, block: Block) -> Option<usize> {
        *self.innermost.get(block)?
    }

    /// The place in [`Loops::all`] of the loop that starts with the block.
    pub fn headed_by(&self, block: Block) -> Option<usize> {
        self.index_of(block).filter(|&index| self.all[index].header == block)
    }

    pub fn innermost(&self, block: Block) -> Option<&Loop> {
        self.index_of(block).map(|index| &self.all[index])
    }

    pub fn is_innermost(&self, it: &Loop) -> bool {
        it.blocks.iter().all(|&block| self.depth(block) == it.depth)
    }

    /// The innermost loops that call nothing, and neither make objects nor move values in memory.
    pub fn leaves<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Loop> {
        let is_plain = |op: &Op| {
            !op.can_collect() && !matches!(op, Op::Init(_) | Op::Copy { .. } | Op::Zero | Op::SidePush | Op::Runtime(_))
        };
        let innermost = self.all.iter().filter(|it| self.is_innermost(it));
        innermost.filter(move |it| it.insts(function).all(|inst| is_plain(&inst.op)))
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |it| it.depth)
    }

    pub fn contains(&self, outer: &Loop, block: Block) -> bool {
        self.around(block).any(|index| self.all[index].header == outer.header)
    }
}

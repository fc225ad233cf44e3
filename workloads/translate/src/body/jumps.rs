//! Labeled blocks, and the jumps that leave them or a loop.

use monobox_lang::tree::{ExprId, LabelId};
use rustc_hash::FxHashMap;

use super::control::Sink;
use super::{Effects, Statements, Writer};
use crate::dialect::Dialect;
use crate::lines::Line;

/// The blocks and loops around the statement that is being written. Each gets a label only once a jump needs one.
#[derive(Default)]
pub struct Targets {
    blocks: FxHashMap<LabelId, Block>,
    loops: Vec<Loop>,
}

struct Block {
    sink: Sink,
    label: Option<String>,
}

struct Loop {
    blocks_around: usize,
    label: Option<String>,
}

impl<D: Dialect> Writer<'_, D> {
    pub(super) fn jump(&mut self, statement: &str, effects: Effects) -> Option<()> {
        self.statement(statement, Effects::ACTS | effects);
        None
    }

    pub(super) fn unreachable(&mut self) -> Option<()> {
        self.out.push(D::UNREACHABLE, Effects::ACTS);
        None
    }

    fn label(&mut self, wanted: &str) -> String {
        format!("{}{}", D::LABEL_PREFIX, self.scope.claim(wanted, &self.cx.names.global))
    }

    pub(super) fn labeled(&mut self, id: LabelId, body: ExprId, sink: &Sink) -> Option<()> {
        self.targets.blocks.insert(id, Block { sink: sink.clone(), label: None });
        let (body, end) = self.apart(|writer| writer.deliver(body, sink));
        let Some(label) = self.targets.blocks.remove(&id).and_then(|block| block.label) else {
            self.out.append(body);
            return end;
        };
        self.out.append(Statements { lines: self.dialect.labeled(&label, body.lines), effects: body.effects });
        Some(())
    }

    pub(super) fn leave(&mut self, id: LabelId, value: ExprId) -> Option<()> {
        self.deliver(value, &self.targets.blocks[&id].sink.clone())?;
        let label = self.targets.blocks[&id].label.clone().unwrap_or_else(|| self.label("done"));
        let statement = self.dialect.leave(&label);
        self.targets.blocks.entry(id).and_modify(|block| block.label = Some(label));
        self.out.push(statement, Effects::ACTS);
        None
    }

    /// A `break` or a `continue`.
    pub(super) fn loop_jump(&mut self, keyword: &str, effects: Effects) -> Option<()> {
        let mut target = self.targets.loops.pop().expect("the checker has found the loop");
        let mut statement = keyword.to_string();
        if D::NAMES_LOOPS && target.blocks_around < self.targets.blocks.len() {
            statement = format!("{keyword} {}", target.label.get_or_insert_with(|| self.label("repeat")));
        }
        self.targets.loops.push(target);
        self.jump(&statement, effects)
    }

    /// Writes a loop around what `write` writes, and says whether a `break` leaves it.
    pub(super) fn push_loop(&mut self, head: String, head_effects: Effects, write: impl FnOnce(&mut Self)) -> bool {
        self.targets.loops.push(Loop { blocks_around: self.targets.blocks.len(), label: None });
        let (body, ()) = self.apart(write);
        let head = match self.targets.loops.pop().and_then(|it| it.label) {
            Some(label) => format!("{label}: {head}"),
            None => head,
        };
        let effects = body.effects.without(Effects::BREAKS) | head_effects | Effects::ACTS;
        self.out.push(Line::block(head, body.lines), effects);
        body.effects.has(Effects::BREAKS)
    }
}

//! How many nodes Go's syntax tree has for a function, when it is written as a Go programmer would write it.

use monobox_lang::tree::{AdtKind, Arm, Body, Expr, ExprId, ExprKind, Program, Span};
use monobox_lang::types::Head;

/// `x := …` is a declaration and an assignment, and each has the name.
const DECLARATION: usize = 4;
/// `if x.tag == Some`.
const TAG_TEST: usize = 5;
/// `x.field`, and `tag: Some` in a literal.
const SELECTION: usize = 2;
/// `for i := …; i < …; i++`.
const COUNTING_LOOP: usize = 6 + DECLARATION;

/// Of the function's own code, or else of one of its closures. A closure inside either is a function of its own.
pub fn count(program: &Program, body: &Body, closure: Option<ExprId>) -> usize {
    let closures: Vec<(ExprId, Span)> = (body.exprs.iter_enumerated())
        .filter_map(|(id, expr)| match &expr.kind {
            ExprKind::Closure(closure) => Some((id, body[closure.body].span)),
            _ => None,
        })
        .collect();
    // An expression stands after its parts, so the first closure around it is the innermost.
    let holder = |id: ExprId, Span { start, end, .. }: Span| {
        closures.iter().find(|(closure, span)| id < *closure && span.start <= start && end <= span.end).map(|it| it.0)
    };
    let own = body.exprs.iter_enumerated().filter(|&(id, expr)| holder(id, expr.span) == closure);
    let returning = 1;
    returning + own.map(|(_, expr)| nodes(program, body, expr)).sum::<usize>()
}

/// Without those of its parts.
fn nodes(program: &Program, body: &Body, expr: &Expr) -> usize {
    let head = program.types.head(expr.ty);
    // Go has no expression that branches, so each further branch returns or assigns its value.
    let deliveries = |branches: usize| if head == Head::Unit { 0 } else { branches.saturating_sub(1) };
    match &expr.kind {
        ExprKind::Block { .. } | ExprKind::Unit => 0,
        ExprKind::Let(..) | ExprKind::Declare(_) => DECLARATION,
        ExprKind::For { .. } => COUNTING_LOOP,
        // A function's name is a node, and a method's is not.
        ExprKind::Call(callee, _) => 1 + usize::from(!program.functions[callee.function].has_self),
        ExprKind::Closure(closure) => 1 + SELECTION * closure.captures.len(),
        ExprKind::Construct { fields, .. } => {
            let tag_or_address = match head {
                Head::Adt(adt) if program.adts[adt].kind == AdtKind::Enum => SELECTION,
                Head::Adt(adt) if program.adts[adt].kind == AdtKind::Class => 1,
                _ => 0,
            };
            1 + fields.len() + tag_or_address
        }
        ExprKind::If { .. } => 1 + deliveries(2),
        ExprKind::Match(subject, arms) => {
            let temporary = if matches!(body[*subject].kind, ExprKind::Local(_)) { 0 } else { DECLARATION };
            let bindings = arms.iter().flat_map(|Arm { bindings, .. }| bindings).flatten().count();
            let tests = arms.len().saturating_sub(1);
            temporary + tests * TAG_TEST + bindings * (DECLARATION + SELECTION) + deliveries(arms.len())
        }
        _ => 1,
    }
}

//! How many nodes Go's syntax tree has for a function, when it is written as a Go programmer would write it.

use monobox_lang::tree::{AdtKind, Arm, Body, Expr, ExprId, ExprKind, Program, Span};
use monobox_lang::types::Head;

const RETURN: usize = 1;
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
    let body_of = |expr: &Expr| match &expr.kind {
        ExprKind::Closure(closure) => Some(closure.body),
        _ => None,
    };
    let is_part = |expr: &Expr, whole: ExprId| {
        let Span { start, end, .. } = body[whole].span;
        start <= expr.span.start && expr.span.end <= end
    };
    let root = closure.and_then(|closure| body_of(&body[closure]));
    // A function's name as a value has only the call, which is charged as any other.
    if closure.is_some() && root.is_none() {
        return RETURN;
    }
    // An expression stands right after its parts, so going backwards meets a closure before its body.
    let backwards = body.exprs[..=root.unwrap_or(body.root)].iter().rev();
    let (mut total, mut inner_body) = (RETURN, None);
    for expr in backwards.take_while(|expr| root.is_none_or(|root| is_part(expr, root))) {
        if !inner_body.is_some_and(|inner| is_part(expr, inner)) {
            total += nodes(program, body, expr);
            inner_body = body_of(expr);
        }
    }
    total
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

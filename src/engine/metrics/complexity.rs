//! Branches and nesting.

use super::class::is_method;
use super::file::{File, Marks, own};
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::lexer::code_tokens;
use crate::engine::java::typing::operator;

/// Where each `&&`, `||`, `&` and `|` is.
pub fn connectives(text: &str) -> Marks {
    let mut marks: Vec<u32> = Vec::new();
    for token in code_tokens(text).filter(|token| matches!(token.text, "&" | "|")) {
        if marks.last().is_none_or(|last| last + 1 != token.span.start) {
            marks.push(token.span.start);
        }
    }
    Marks(marks)
}

/// The operator of a binary expression, or nothing.
pub fn operator_of(node: Node) -> String {
    let sides = || node.child(Role::Left).zip(node.child(Role::Right));
    let sides = (node.kind() == Kind::BinaryExpression).then(sides).flatten();
    sides.map(|(left, right)| operator(left, right)).unwrap_or_default()
}

pub fn is_loop(node: Node) -> bool {
    matches!(node.kind(), Kind::ForStatement | Kind::EnhancedForStatement | Kind::WhileStatement | Kind::DoStatement)
}

pub fn wmc(holder: Node, file: &File) -> usize {
    let tested =
        |condition: Node| usize::from(!has_ternary_operand(condition)) + file.connectives.within(condition.span());
    let (mut points, mut branch_end) = (usize::from(is_method(holder)), 0);
    for node in own(holder) {
        let is_branch = is_loop(node) || matches!(node.kind(), Kind::IfStatement | Kind::TernaryExpression);
        points += match node.kind() {
            Kind::EnhancedForStatement => node.child(Role::Value).map_or(1, tested),
            _ if is_branch => node.child(Role::Condition).map_or(1, tested),
            Kind::SwitchLabel => node.children().filter(|it| it.text() != "default").map(tested).sum(),
            Kind::BinaryExpression if node.span().start >= branch_end => {
                usize::from(matches!(&*operator_of(node), "<" | "<=" | ">" | ">=" | "==" | "!="))
            }
            kind => usize::from(kind == Kind::CatchClause || is_method(node)),
        };
        if is_branch || node.kind() == Kind::SwitchLabel {
            branch_end = branch_end.max(node.span().end);
        }
    }
    points
}

fn has_ternary_operand(node: Node) -> bool {
    match node.kind() {
        Kind::ParenthesizedExpression | Kind::BinaryExpression => node.children().any(has_ternary_operand),
        kind => kind == Kind::TernaryExpression,
    }
}

/// The deepest nesting, of which a method's own body is no level.
pub fn nesting(holder: Node) -> usize {
    let (mut ends, mut deepest) = (Vec::new(), 0_usize);
    for node in std::iter::once(holder).chain(own(holder)).filter(|&node| is_level(node)) {
        while ends.pop_if(|end| *end <= node.span().start).is_some() {}
        ends.push(node.span().end);
        deepest = deepest.max(ends.len());
    }
    deepest.saturating_sub(1)
}

fn is_level(node: Node) -> bool {
    let is_braceless = |role| node.child(role).is_none_or(|body| body.kind() != Kind::Block);
    let is_case = |it: Node| matches!(it.kind(), Kind::SwitchBlockStatementGroup | Kind::SwitchRule);
    match node.kind() {
        Kind::Block => !node.parent().is_some_and(is_case),
        Kind::ConstructorBody | Kind::SwitchExpression => true,
        Kind::IfStatement => is_braceless(Role::Consequence),
        _ => is_loop(node) && is_braceless(Role::Body),
    }
}

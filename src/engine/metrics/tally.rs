//! The counts that classes and methods have in common.

use super::complexity::{is_loop, nesting, operator_of, wmc};
use super::file::{File, is_anonymous, is_class, own};
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::typing::lambda_params;

#[derive(Default)]
pub struct Tally {
    pub wmc: usize,
    pub loc: usize,
    pub nesting: usize,
    pub returns: usize,
    pub loops: usize,
    pub comparisons: usize,
    pub tries: usize,
    pub parentheses: usize,
    pub strings: usize,
    pub numbers: usize,
    pub assignments: usize,
    pub math: usize,
    pub variables: usize,
    pub anonymous: usize,
    pub inner: usize,
    pub lambdas: usize,
    pub logs: usize,
}

impl Tally {
    pub fn of(holder: Node, file: &File) -> Self {
        let loc = file.code_lines.within(holder.span());
        let mut tally = Self { wmc: wmc(holder, file), loc, nesting: nesting(holder), ..Self::default() };
        own(holder).for_each(|node| tally.add(node));
        tally
    }

    fn add(&mut self, node: Node) {
        let parent = node.parent().map(Node::kind);
        match node.kind() {
            Kind::ReturnStatement => self.returns += 1,
            Kind::TryStatement => self.tries += 1,
            Kind::IntegerLiteral | Kind::FloatLiteral => self.numbers += 1,
            Kind::StringLiteral if !node.text().starts_with("\"\"\"") => self.strings += 1,
            Kind::AssignmentExpression => self.assignments += 1,
            Kind::ExpressionStatement if is_log(node) => self.logs += 1,
            // The grammar also gives this kind to the parentheses that belong to a statement.
            Kind::ParenthesizedExpression => {
                let is_condition = node.role() == Role::Condition
                    && !matches!(parent, Some(Kind::ForStatement | Kind::TernaryExpression));
                self.parentheses += usize::from(!is_condition && parent != Some(Kind::SynchronizedStatement));
            }
            Kind::VariableDeclarator | Kind::Resource if parent != Some(Kind::SpreadParameter) => {
                self.variables += usize::from(node.child(Role::Name).is_some());
                self.assignments += usize::from(node.child(Role::Value).is_some());
            }
            Kind::LambdaExpression => {
                self.lambdas += 1;
                self.variables += lambda_params(node).filter(|param| param.kind() == Kind::Identifier).count();
            }
            Kind::BinaryExpression => {
                self.comparisons += usize::from(matches!(&*operator_of(node), "==" | "!="));
                if node.role() != Role::Left || parent != Some(Kind::BinaryExpression) {
                    self.math += operations(node);
                }
            }
            _ if is_loop(node) => self.loops += 1,
            _ if is_anonymous(node) => self.anonymous += 1,
            _ if is_class(node) => self.inner += 1,
            _ => {}
        }
    }
}

/// The arithmetic in a chain of left operands, as Eclipse groups it. A run of one operator at the start of the
/// chain is one operation, until an operand is itself a bare operation, as in `a + b * c + d`. Strings that
/// open the chain are joined first, and take in only one more operand.
fn operations(top: Node) -> usize {
    let is = |node: Node, side, kind| node.child(side).is_some_and(|operand| operand.kind() == kind);
    let is_binary = |node: &Node| node.kind() == Kind::BinaryExpression;
    let mut chain: Vec<_> = std::iter::successors(Some(top), |node| node.child(Role::Left).filter(is_binary)).collect();
    chain.reverse();
    let operators: Vec<_> = chain.iter().map(|&node| operator_of(node)).collect();
    let goes_on =
        |&at: &usize| operators[at] == operators[0] && !is(chain[at - 1], Role::Right, Kind::BinaryExpression);
    let run = 1 + (1..chain.len()).take_while(goes_on).count();
    let joins_strings =
        |node: &&Node| is(chain[0], Role::Left, Kind::StringLiteral) && is(**node, Role::Right, Kind::StringLiteral);
    let strings = chain[..run].iter().take_while(joins_strings).count();
    let is_math = |it: &&String| matches!(it.as_str(), "+" | "-" | "*" | "/" | "%" | "<<" | ">>" | ">>>");
    operators[run - 1..].iter().filter(is_math).count() + usize::from(strings > 0 && run > strings + 1)
}

/// A call that is printed on one line, and has a call such as `.warn(` or `.atInfo(` in it.
fn is_log(statement: Node) -> bool {
    let is_call = |node: &Node| node.kind() == Kind::MethodInvocation;
    let is_long = |node: Node| matches!(node.kind(), Kind::Block | Kind::ClassBody | Kind::SwitchBlock);
    let logs = |call: Node| {
        let name = call.name().to_ascii_lowercase();
        call.child(Role::Object).is_some()
            && matches!(name.strip_prefix("at").unwrap_or(&name), "info" | "warn" | "debug" | "error" | "trace")
    };
    statement.children().any(|it| is_call(&it) && it.child_of_kind(Kind::Super).is_none())
        && !statement.descendants().any(is_long)
        && statement.descendants().filter(is_call).any(logs)
}

//! Lines of code. CK counts them in the source as Eclipse prints it, where layout and comments are gone:
//! a line ends with each simple statement, each `case` label and each brace of a block.

use super::file::Marks;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::unit::Unit;

/// A mark at the start of a node for each line that it ends.
pub fn marks(unit: &Unit) -> Marks {
    let nodes = unit.root().descendants();
    Marks(nodes.flat_map(|node| std::iter::repeat_n(node.span().start, ended_by(node, unit))).collect())
}

fn ended_by(node: Node, unit: &Unit) -> usize {
    let in_a = |kind| node.parent().is_some_and(|parent| parent.kind() == kind);
    let lacks = |role| usize::from(node.child(role).is_none());
    // These share a line with what is before them, which their Javadoc then ends.
    let documented = |member: &Node| unit.doc(*member).is_some();
    match node.kind() {
        Kind::Block | Kind::ConstructorBody | Kind::SwitchBlock | Kind::ClassBody | Kind::InterfaceDeclaration => 2,
        Kind::EnumDeclaration => {
            let parts = node.list(Role::Body).filter_map(|part| match part.kind() {
                Kind::EnumBodyDeclarations => part.children().next(),
                _ => Some(part),
            });
            1 + parts.filter(documented).count()
        }
        Kind::AnnotationTypeDeclaration => 1 + node.list(Role::Body).take(1).filter(documented).count(),
        Kind::LocalVariableDeclaration => usize::from(!in_a(Kind::ForStatement)),
        Kind::SwitchLabel => usize::from(!in_a(Kind::SwitchRule)),
        Kind::MethodDeclaration | Kind::ForStatement | Kind::EnhancedForStatement | Kind::WhileStatement => {
            lacks(Role::Body)
        }
        Kind::IfStatement => lacks(Role::Consequence),
        Kind::AnnotationTypeElementDeclaration
        | Kind::AssertStatement
        | Kind::BreakStatement
        | Kind::ContinueStatement
        | Kind::DoStatement
        | Kind::ExplicitConstructorInvocation
        | Kind::ExpressionStatement
        | Kind::FieldDeclaration
        | Kind::ReturnStatement
        | Kind::ThrowStatement
        | Kind::YieldStatement => 1,
        _ => 0,
    }
}

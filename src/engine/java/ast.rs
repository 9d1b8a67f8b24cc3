//! A compact copy of a tree-sitter tree.
//!
//! A tree-sitter tree is many times the size of its source and slow to walk, so a file's tree is
//! copied once into a flat array, in source order, and dropped.

use super::Span;
use strum::EnumString;

/// The node kinds of tree-sitter-java that the engine tells apart, under the grammar's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    AnnotatedType,
    Annotation,
    AnnotationTypeDeclaration,
    AnnotationTypeElementDeclaration,
    ArgumentList,
    ArrayAccess,
    ArrayCreationExpression,
    ArrayType,
    AssertStatement,
    AssignmentExpression,
    Asterisk,
    BinaryExpression,
    Block,
    BreakStatement,
    CastExpression,
    CatchClause,
    CatchFormalParameter,
    CatchType,
    CharacterLiteral,
    ClassBody,
    ClassDeclaration,
    ClassLiteral,
    CompactConstructorDeclaration,
    ConstructorBody,
    ConstructorDeclaration,
    ContinueStatement,
    Dimensions,
    DimensionsExpr,
    DoStatement,
    EnhancedForStatement,
    EnumBodyDeclarations,
    EnumConstant,
    EnumDeclaration,
    ExplicitConstructorInvocation,
    ExpressionStatement,
    FieldAccess,
    ForStatement,
    FormalParameter,
    GenericType,
    Identifier,
    IfStatement,
    ImportDeclaration,
    InstanceofExpression,
    InterfaceDeclaration,
    LabeledStatement,
    LambdaExpression,
    LocalVariableDeclaration,
    MarkerAnnotation,
    MethodDeclaration,
    MethodInvocation,
    MethodReference,
    Modifiers,
    NullLiteral,
    ObjectCreationExpression,
    PackageDeclaration,
    ParenthesizedExpression,
    RecordDeclaration,
    Resource,
    ReturnStatement,
    ScopedIdentifier,
    ScopedTypeIdentifier,
    SpreadParameter,
    StaticInitializer,
    StringLiteral,
    Super,
    Superclass,
    SwitchBlock,
    SwitchBlockStatementGroup,
    SwitchExpression,
    SwitchLabel,
    SwitchRule,
    SynchronizedStatement,
    TernaryExpression,
    This,
    ThrowStatement,
    Throws,
    TypeArguments,
    TypeBound,
    TypeIdentifier,
    TypeList,
    UnaryExpression,
    UpdateExpression,
    VariableDeclarator,
    WhileStatement,
    Wildcard,
    YieldStatement,
    #[strum(serialize = "field_declaration", serialize = "constant_declaration")]
    FieldDeclaration,
    #[strum(serialize = "super_interfaces", serialize = "extends_interfaces")]
    Interfaces,
    #[strum(serialize = "try_statement", serialize = "try_with_resources_statement")]
    TryStatement,
    #[strum(serialize = "type_pattern", serialize = "record_pattern_component")]
    TypePattern,
    #[strum(serialize = "integral_type", serialize = "floating_point_type")]
    #[strum(serialize = "boolean_type", serialize = "void_type")]
    PrimitiveType,
    #[strum(serialize = "decimal_integer_literal", serialize = "hex_integer_literal")]
    #[strum(serialize = "octal_integer_literal", serialize = "binary_integer_literal")]
    IntegerLiteral,
    #[strum(serialize = "decimal_floating_point_literal", serialize = "hex_floating_point_literal")]
    FloatLiteral,
    #[strum(serialize = "true", serialize = "false")]
    BooleanLiteral,
    /// A stretch that the parser could not make sense of.
    Error,
    /// A named node of any other kind.
    Other,
    /// A keyword or a punctuation mark. These are not copied.
    Token,
}

impl Kind {
    pub fn declares_type(self) -> bool {
        use Kind::*;
        matches!(
            self,
            ClassDeclaration | InterfaceDeclaration | EnumDeclaration | RecordDeclaration | AnnotationTypeDeclaration
        )
    }

    /// A method or a constructor.
    pub fn declares_method(self) -> bool {
        matches!(self, Kind::MethodDeclaration | Kind::ConstructorDeclaration | Kind::CompactConstructorDeclaration)
    }
}

/// The role of a node in its parent, under the grammar's field names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Arguments,
    Array,
    Body,
    Condition,
    Consequence,
    Constructor,
    Dimensions,
    Element,
    Field,
    Key,
    Left,
    Name,
    Object,
    Operand,
    Parameters,
    Right,
    Type,
    TypeParameters,
    Value,
    None,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub kind: Kind,
    pub role: Role,
    pub span: Span,
    pub parent: u32,
    /// The index just past this node's last descendant.
    pub after: u32,
}

#[derive(Debug)]
pub struct Ast {
    pub(super) slots: Vec<Slot>,
    /// Comments are kept apart, so that they never count as an argument or a statement.
    pub(super) comments: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(super) u32);

impl Ast {
    pub fn root<'a>(&'a self, text: &'a str) -> Node<'a> {
        self.node(NodeId(0), text)
    }

    pub fn node<'a>(&'a self, id: NodeId, text: &'a str) -> Node<'a> {
        Node { ast: self, text, at: id.0 }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    ast: &'a Ast,
    text: &'a str,
    at: u32,
}

impl<'a> Node<'a> {
    fn slot(self) -> &'a Slot {
        &self.ast.slots[self.at as usize]
    }

    pub fn id(self) -> NodeId {
        NodeId(self.at)
    }

    pub fn kind(self) -> Kind {
        self.slot().kind
    }

    pub fn role(self) -> Role {
        self.slot().role
    }

    pub fn span(self) -> Span {
        self.slot().span
    }

    pub fn text(self) -> &'a str {
        self.span().of(self.text)
    }

    /// The text from the end of this node to the start of `next`, such as an operator.
    pub fn text_until(self, next: Node<'a>) -> &'a str {
        Span::new(self.span().end, next.span().start).of(self.text)
    }

    pub fn parent(self) -> Option<Node<'a>> {
        (self.at != 0).then(|| Node { at: self.slot().parent, ..self })
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let (mut at, after) = (self.at + 1, self.slot().after);
        std::iter::from_fn(move || {
            let child = (at < after).then_some(Node { at, ..self })?;
            at = child.slot().after;
            Some(child)
        })
    }

    /// This node and all below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (self.at..self.slot().after).map(move |at| Node { at, ..self })
    }

    /// The nodes below this one, in source order, without those inside the ones that are `closed`.
    pub fn below(self, closed: impl Fn(Node<'a>) -> bool) -> impl Iterator<Item = Node<'a>> {
        let (mut at, after) = (self.at + 1, self.slot().after);
        std::iter::from_fn(move || {
            let node = (at < after).then_some(Node { at, ..self })?;
            at = if closed(node) { node.slot().after } else { at + 1 };
            Some(node)
        })
    }

    pub fn next_sibling(self) -> Option<Node<'a>> {
        let at = self.slot().after;
        (at < self.parent()?.slot().after).then_some(Node { at, ..self })
    }

    pub fn child(self, role: Role) -> Option<Node<'a>> {
        self.children().find(|child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Node<'a>> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn children_of_kind(self, kind: Kind) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |child| child.kind() == kind)
    }

    /// The children of the child in `role`, such as the arguments of a call.
    pub fn list(self, role: Role) -> impl Iterator<Item = Node<'a>> {
        self.child(role).into_iter().flat_map(Node::children)
    }

    /// The text of the `name` child, or nothing.
    pub fn name(self) -> &'a str {
        self.child(Role::Name).map_or("", Node::text)
    }
}

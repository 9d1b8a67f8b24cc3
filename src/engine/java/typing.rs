//! The rules for the types of expressions that need no scope.

use super::ast::{Kind, Node, Role};
use super::index::Index;
use super::lexer::code_tokens;
use super::simple_name;
use super::types::{Prim, Ty};

/// No qualified type name is longer.
const MAX_NAME_BYTES: usize = 300;

impl Index<'_> {
    /// The type of `node`, if it is a literal.
    pub fn literal(&self, node: Node) -> Option<Ty> {
        Some(match node.kind() {
            Kind::IntegerLiteral if node.text().ends_with(['l', 'L']) => Ty::Prim(Prim::Long),
            Kind::IntegerLiteral => Ty::Prim(Prim::Int),
            Kind::FloatLiteral if node.text().ends_with(['f', 'F']) => Ty::Prim(Prim::Float),
            Kind::FloatLiteral => Ty::Prim(Prim::Double),
            Kind::BooleanLiteral => Ty::Prim(Prim::Boolean),
            Kind::CharacterLiteral => Ty::Prim(Prim::Char),
            Kind::StringLiteral => self.jdk("String"),
            Kind::NullLiteral => Ty::Null,
            _ => return None,
        })
    }

    pub fn unary(&self, operand: &Ty) -> Ty {
        let promoted = |prim: Prim| if prim == Prim::Boolean { prim } else { prim.max(Prim::Int) };
        self.unboxed(operand).map(promoted).map_or(Ty::Unknown, Ty::Prim)
    }

    pub fn binary(&self, operator: &str, a: &Ty, b: &Ty) -> Ty {
        match (operator, self.unboxed(a), self.unboxed(b)) {
            ("==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||", ..) | ("&" | "|" | "^", Some(Prim::Boolean), _) => {
                Ty::Prim(Prim::Boolean)
            }
            ("+", ..) if self.is(a, "String") || self.is(b, "String") => self.jdk("String"),
            ("<<" | ">>" | ">>>", Some(a), _) => Ty::Prim(a.max(Prim::Int)),
            (_, Some(a), Some(b)) => Ty::Prim(a.max(b).max(Prim::Int)),
            _ => Ty::Unknown,
        }
    }

    /// What a lambda of the type `target` takes and gives, in the terms of `target`'s arguments.
    pub fn function_shape(&self, target: &Ty) -> Option<(Vec<Ty>, Ty)> {
        let method = self.functional_method(target.class()?)?;
        let (own, signature) = (self.bindings(target, method.class), self.signature(method));
        let in_callers_terms = |ty: &Ty| ty.substitute(&own, &|_| Ty::Unknown);
        Some((signature.params.iter().map(in_callers_terms).collect(), in_callers_terms(&signature.returns)))
    }
}

/// The superclass and the interfaces that the declaration of a type names.
pub fn supertypes(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let interfaces = declaration.children_of_kind(Kind::Interfaces).flat_map(Node::children);
    declaration.children_of_kind(Kind::Superclass).chain(interfaces).flat_map(Node::children)
}

pub fn operator(left: Node, right: Node) -> String {
    code_tokens(left.text_until(right)).map(|token| token.text).collect()
}

/// The dimensions of the array in `new int[2][]`.
pub fn created_dimensions(creation: Node) -> u8 {
    let brackets = |part: Node| match part.kind() {
        Kind::DimensionsExpr => 1,
        Kind::Dimensions => part.text().matches('[').count(),
        _ => 0,
    };
    creation.children().map(brackets).sum::<usize>().min(u8::MAX.into()) as u8
}

/// Whether `node` is a name such as `a` or `a.b.c`, which calls nothing and so can be read twice.
pub fn is_dotted_name(node: Node) -> bool {
    matches!(node.kind(), Kind::Identifier | Kind::FieldAccess)
        && node.text().len() < MAX_NAME_BYTES
        && !node.text().contains(['(', '['])
}

/// Whether custom says that a name is a type's, and not a package's or a constant's.
pub fn is_spelled_as_type(name: &str) -> bool {
    let last = simple_name(name);
    last.starts_with(char::is_uppercase) && last.contains(char::is_lowercase)
}

pub fn lambda_params(lambda: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let single = lambda.child(Role::Parameters).filter(|params| params.kind() == Kind::Identifier);
    single.into_iter().chain(lambda.list(Role::Parameters))
}

pub fn is_function(node: Node) -> bool {
    matches!(node.kind(), Kind::LambdaExpression | Kind::MethodReference)
}

pub fn function_type(node: Node) -> Ty {
    Ty::Function((node.kind() == Kind::LambdaExpression).then(|| lambda_params(node).count()))
}

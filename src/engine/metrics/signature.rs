//! The types of a method's parameters as CK spells them in its name: qualified, with their arguments.

use super::file::File;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::types::Ty;
use crate::engine::java::unit::TypeRef;

pub fn params(method: Node, file: &File) -> Vec<String> {
    let record =
        method.parent().and_then(Node::parent).filter(|_| method.kind() == Kind::CompactConstructorDeclaration);
    let spell = |param: Node| {
        let ty = spelled(param.children().find(|part| part.kind() != Kind::Modifiers)?, file);
        match param.kind() {
            Kind::FormalParameter => Some(ty + &brackets(param)),
            Kind::SpreadParameter => Some(ty + "[]"),
            _ => None,
        }
    };
    record.unwrap_or(method).list(Role::Parameters).filter_map(spell).collect()
}

fn brackets(node: Node) -> String {
    "[]".repeat(node.child(Role::Dimensions).map_or(0, |it| it.text().matches('[').count()))
}

fn spelled(node: Node, file: &File) -> String {
    let is_type = |part: &Node| !matches!(part.kind(), Kind::Annotation | Kind::MarkerAnnotation | Kind::Super);
    let parts = || node.children().filter(is_type).map(|part| spelled(part, file));
    match (node.kind(), file.meanings.ty(node)) {
        (Kind::GenericType | Kind::AnnotatedType, _) => parts().collect(),
        (Kind::TypeArguments, _) => format!("<{}>", parts().collect::<Vec<_>>().join(",")),
        (Kind::ArrayType, _) => parts().next().unwrap_or_default() + &brackets(node),
        (Kind::Wildcard, _) => {
            let relation = if node.child_of_kind(Kind::Super).is_some() { "super" } else { "extends" };
            parts().next().map_or("?".into(), |bound| format!("? {relation} {bound}"))
        }
        (_, Ty::Prim(_) | Ty::Var(..)) => node.text().into(),
        (_, Ty::Class(class, _)) if !file.index.is_jdk(*class) => file.index.class(*class).name.clone(),
        _ => file.names.qualified(&TypeRef::of(node).name),
    }
}

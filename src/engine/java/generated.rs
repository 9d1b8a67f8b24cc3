//! The members that the compiler, or Lombok, adds to a type. They have no source.

use super::unit::{CONSTRUCTOR, MethodDecl, Modifiers, TypeDecl, TypeKind, TypeRef, Variable};
use rustc_hash::FxHashSet;

fn member(name: &str, params: Vec<Variable>, returns: TypeRef) -> MethodDecl {
    MethodDecl { name: name.into(), params, returns, ..MethodDecl::default() }
}

fn param(ty: &str) -> Vec<Variable> {
    vec![Variable { ty: TypeRef::named(ty), ..Variable::default() }]
}

/// Adds each of `members` unless the type declares a method of that name and arity.
fn add_missing(decl: &mut TypeDecl, mut members: Vec<MethodDecl>) {
    if !members.is_empty() {
        let declared: FxHashSet<_> = decl.methods.iter().map(|m| (&m.name, m.params.len())).collect();
        members.retain(|member| !declared.contains(&(&member.name, member.params.len())));
        decl.methods.extend(members);
    }
}

pub(super) fn add_record_members(decl: &mut TypeDecl, (components, varargs): (Vec<Variable>, bool)) {
    let same_types =
        |method: &MethodDecl| method.params.iter().map(|p| &p.ty.name).eq(components.iter().map(|c| &c.ty.name));
    let mut members: Vec<_> = components.iter().map(|c| member(&c.name, Vec::new(), c.ty.clone())).collect();
    if !decl.methods.iter().any(|method| method.is_constructor() && same_types(method)) {
        decl.methods.push(MethodDecl { varargs, ..member(CONSTRUCTOR, components, TypeRef::default()) });
    }
    members.push(member("equals", param("Object"), TypeRef::named("boolean")));
    members.push(member("hashCode", Vec::new(), TypeRef::named("int")));
    members.push(member("toString", Vec::new(), TypeRef::named("String")));
    add_missing(decl, members);
}

pub(super) fn add_members(decl: &mut TypeDecl) {
    let mut members = lombok_accessors(decl);
    if decl.kind == TypeKind::Class && !decl.methods.iter().any(MethodDecl::is_constructor) {
        members.push(member(CONSTRUCTOR, Vec::new(), TypeRef::default()));
    }
    if decl.kind == TypeKind::Enum {
        let own = TypeRef::named(&decl.name);
        let modifiers = Modifiers { is_static: true, ..Modifiers::default() };
        let values = member("values", Vec::new(), TypeRef { dims: 1, ..own.clone() });
        decl.methods.push(MethodDecl { modifiers: modifiers.clone(), ..values });
        decl.methods.push(MethodDecl { modifiers, ..member("valueOf", param("String"), own.clone()) });
        decl.supers.insert(0, TypeRef { args: vec![own], ..TypeRef::named("java.lang.Enum") });
    }
    add_missing(decl, members);
}

fn lombok_accessors(decl: &TypeDecl) -> Vec<MethodDecl> {
    let mut members = Vec::new();
    for field in decl.fields.iter().filter(|field| !field.modifiers.is_static) {
        let asks = |on_type: &[&str], own: &str| decl.modifiers.has(on_type) || field.modifiers.has(&[own]);
        // A boolean `isOpen` gets `isOpen` and `setOpen`.
        let is_boolean = field.ty.name == "boolean" && field.ty.dims == 0;
        let bare =
            field.name.strip_prefix("is").filter(|rest| is_boolean && rest.starts_with(|c: char| !c.is_lowercase()));
        let named = |verb: &str| {
            let mut letters = bare.unwrap_or(&field.name).chars();
            let first: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
            format!("{verb}{first}{}", letters.as_str())
        };
        if asks(&["Data", "Value", "Getter"], "Getter") {
            let verb = if is_boolean { "is" } else { "get" };
            members.push(member(&named(verb), Vec::new(), field.ty.clone()));
        }
        if asks(&["Data", "Setter"], "Setter") && !field.modifiers.is_final {
            members.push(member(&named("set"), vec![field.clone()], TypeRef::named("void")));
        }
    }
    members
}

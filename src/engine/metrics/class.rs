//! Measures the classes and methods of one file, as far as that needs no other file's code.

use super::cohesion::{self, Users};
use super::coupling::{Coupling, Target};
use super::file::{File, is_anonymous, is_class, own};
use super::names::{self, Names};
use super::tally::Tally;
use super::{modifiers, signature};
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::index::{ClassId, Index, MAX_ANCESTORS};
use crate::engine::java::unit::TypeRef;
use rustc_hash::FxHashMap;

pub struct Class {
    pub id: Option<ClassId>,
    pub superclass: Option<ClassId>,
    pub name: String,
    pub kind: &'static str,
    pub modifiers: i64,
    pub depth: usize,
    pub tally: Tally,
    pub coupling: Coupling,
    pub words: usize,
    /// The modifiers of each field declaration.
    pub fields: Vec<i64>,
    pub methods: Vec<Method>,
    /// `lcom` and `lcom*`.
    pub lack: (usize, Option<f64>),
    /// `tcc` and `lcc`.
    pub connectedness: [Option<f64>; 2],
}

pub struct Method {
    pub target: Target,
    pub name: String,
    pub is_constructor: bool,
    pub is_initialiser: bool,
    pub line: u32,
    pub modifiers: i64,
    pub params: usize,
    pub has_doc: bool,
    pub tally: Tally,
    pub coupling: Coupling,
    pub words: usize,
    pub local_calls: usize,
    pub indirect_calls: usize,
}

/// A method, a constructor or an initialiser.
pub fn is_method(node: Node) -> bool {
    let is_member =
        || node.parent().is_some_and(|it| matches!(it.kind(), Kind::ClassBody | Kind::EnumBodyDeclarations));
    node.kind().declares_method()
        || node.kind() == Kind::StaticInitializer
        || (node.kind() == Kind::Block && is_member())
}

/// In source order, an outer class before those in it.
pub fn all_in(index: &Index, number: usize) -> Vec<Class> {
    let file = File::new(index, number);
    let root = file.unit.root();
    let initialisers = root.descendants().filter(|&node| is_method(node) && !node.kind().declares_method());
    let initialisers = initialisers.map(|node| node.span().start).collect();
    let mut reader =
        Reader { file: &file, initialisers, anonymous: 0, locals: FxHashMap::default(), found: Vec::new() };
    // Members that stand outside any type are measured as one that is named after the file.
    if let Some(class) = index.classes_in(number).find(|&class| index.class(class).decl.node.is_none()) {
        reader.class(root, Some(class), index.class(class).name.clone(), "class");
    }
    let package = &file.unit.package;
    reader.classes_in(root, &if package.is_empty() { String::new() } else { format!("{package}.") });
    reader.found
}

struct Reader<'f, 'a> {
    file: &'f File<'a>,
    /// Where each starts. They and anonymous classes are numbered through the file.
    initialisers: Vec<u32>,
    anonymous: usize,
    /// How many local classes have had a name.
    locals: FxHashMap<String, usize>,
    found: Vec<Class>,
}

impl<'a> Reader<'_, 'a> {
    /// `prefix` is the package and a dot, or the name of the class around them and a `$`.
    fn classes_in(&mut self, holder: Node<'a>, prefix: &str) {
        for node in holder.below(|it| it.kind().declares_type() || is_anonymous(it)) {
            let is_local = node.parent().is_some_and(|it| matches!(it.kind(), Kind::Block | Kind::ConstructorBody));
            let name = if is_anonymous(node) {
                self.anonymous += 1;
                format!("{prefix}Anonymous{}", self.anonymous)
            } else if !node.kind().declares_type() {
                continue;
            } else if is_local {
                let number = self.locals.entry(format!("{prefix}{}", node.name())).or_default();
                *number += 1;
                format!("{prefix}{number}{}", node.name())
            } else {
                format!("{prefix}{}", node.name())
            };
            let kind = match node.kind() {
                Kind::InterfaceDeclaration => "interface",
                Kind::EnumDeclaration => "enum",
                Kind::RecordDeclaration => "record",
                Kind::ClassBody => "anonymous",
                _ if holder.parent().is_some() => "innerclass",
                _ => "class",
            };
            if is_class(node) {
                self.class(node, self.file.meanings.class(node), name.clone(), kind);
            }
            self.classes_in(node, &format!("{name}$"));
        }
    }

    fn class(&mut self, node: Node<'a>, id: Option<ClassId>, name: String, kind: &'static str) {
        let file = self.file;
        let members: Vec<_> = own(node).filter(|&it| is_method(it)).collect();
        let mut methods: Vec<_> = members.iter().map(|&member| self.method(member)).collect();
        let places: FxHashMap<_, _> = methods.iter().enumerate().map(|(at, method)| (method.target, at)).collect();
        let local = |method: &Method| {
            let callees = method.coupling.targets.iter().filter_map(|target| places.get(target).copied());
            callees.filter(|&at| !methods[at].is_constructor).collect()
        };
        let calls: Vec<Vec<_>> = methods.iter().map(local).collect();
        for (at, method) in methods.iter_mut().enumerate() {
            (method.local_calls, method.indirect_calls) = (calls[at].len(), cohesion::indirect_calls(at, &calls));
        }

        let fields: Vec<_> = own(node).filter(|it| it.kind() == Kind::FieldDeclaration).collect();
        let declarators = fields.iter().flat_map(|field| field.children_of_kind(Kind::VariableDeclarator));
        let (mut naming, mut using): (Users, _) =
            (declarators.map(|it| (it.name(), Vec::new())).collect(), Users::default());
        let declared = members.iter().enumerate().filter(|(_, member)| member.kind().declares_method());
        for (number, (at, &member)) in declared.clone().enumerate() {
            for part in own(member).filter(|part| matches!(part.kind(), Kind::Identifier | Kind::FieldAccess)) {
                naming.get_mut(part.text()).into_iter().for_each(|users| add(users, number));
                if let Some(field) = file.meanings.field(part).filter(|field| field.owner == id) {
                    add(using.entry(field.name).or_default(), at);
                }
            }
        }
        let visible: Vec<_> =
            (0..methods.len()).filter(|&at| methods[at].modifiers & modifiers::PRIVATE == 0).collect();
        let (superclass, depth) = lineage(node, file);
        self.found.push(Class {
            id,
            superclass,
            name,
            kind,
            modifiers: if is_anonymous(node) { -1 } else { modifiers::of(node) },
            depth,
            tally: Tally::of(node, file),
            coupling: Coupling::of(node, file),
            words: file.words.of_class(node),
            fields: fields.into_iter().map(modifiers::of).collect(),
            lack: cohesion::lack(&naming, declared.count()),
            connectedness: cohesion::connectedness(&using, &calls, &visible),
            methods,
        });
    }

    fn method(&self, node: Node<'a>) -> Method {
        let file = self.file;
        let (is_initialiser, doc) = (!node.kind().declares_method(), file.unit.doc(node));
        let params = signature::params(node, file);
        let name = match &params[..] {
            _ if is_initialiser => {
                format!("(initializer {})", self.initialisers.partition_point(|&start| start <= node.span().start))
            }
            [] => format!("{}/0", node.name()),
            _ => format!("{}/{}[{}]", node.name(), params.len(), params.join(",")),
        };
        let body = node.child(Role::Body).or(node.child_of_kind(Kind::Block).filter(|_| node.kind() != Kind::Block));
        let start = body.map(Node::span).or(doc.filter(|_| !is_initialiser)).unwrap_or(node.span()).start;
        Method {
            target: file.meanings.method(node).map_or(Target::Anonymous(node.id()), Target::Indexed),
            name,
            is_constructor: !is_initialiser && node.kind() != Kind::MethodDeclaration,
            is_initialiser,
            line: file.lines.line(start),
            modifiers: modifiers::of(node),
            params: params.len(),
            has_doc: doc.is_some() && !is_initialiser,
            tally: Tally::of(node, file),
            coupling: Coupling::of(node, file),
            words: file.words.of_method(node),
            local_calls: 0,
            indirect_calls: 0,
        }
    }
}

/// Methods come in order, so one that is there already is the last.
fn add(users: &mut Vec<usize>, method: usize) {
    if users.last() != Some(&method) {
        users.push(method);
    }
}

/// The superclass if it is the project's, and the depth of inheritance.
fn lineage(class: Node, file: &File) -> (Option<ClassId>, usize) {
    fn extended(class: Node<'_>) -> Option<Node<'_>> {
        class.child_of_kind(Kind::Superclass)?.children().next()
    }
    let index = file.index;
    let Some(mut written) = extended(class) else { return (None, 1) };
    let (mut next, mut unit, mut chain) = (file.meanings.ty(written).class(), file.unit, Vec::new());
    while let Some(id) = next.filter(|&id| !index.is_jdk(id)) {
        let is_cycle = chain.contains(&id) || chain.len() >= MAX_ANCESTORS;
        chain.extend((!is_cycle).then_some(id));
        unit = index.class(id).unit;
        match index.class(id).decl.node.and_then(|node| extended(unit.node(node))).filter(|_| !is_cycle) {
            Some(above) => (written, next) = (above, index.supers(id).first().and_then(|ty| ty.class())),
            None => return (chain.first().copied(), 1 + chain.len()),
        }
    }
    let outside = names::depth(&Names::new(unit).qualified(&TypeRef::of(written).name));
    (chain.first().copied(), 1 + chain.len() + outside)
}

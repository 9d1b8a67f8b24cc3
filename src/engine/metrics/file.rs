//! What is worked out once for a file, and then asked about each of its classes and methods.

use super::names::Names;
use super::words::Words;
use super::{complexity, lines};
use crate::engine::java::ast::{Kind, Node};
use crate::engine::java::body::Meanings;
use crate::engine::java::index::Index;
use crate::engine::java::unit::Unit;
use crate::engine::java::{Lines, Span};

pub struct File<'a> {
    pub index: &'a Index<'a>,
    pub unit: &'a Unit,
    pub meanings: Meanings<'a>,
    pub names: Names<'a>,
    pub words: Words<'a>,
    pub lines: Lines,
    pub code_lines: Marks,
    pub connectives: Marks,
}

impl<'a> File<'a> {
    pub fn new(index: &'a Index<'a>, number: usize) -> Self {
        let unit = &index.units()[number];
        Self {
            index,
            unit,
            meanings: index.meanings(number),
            names: Names::new(unit),
            words: Words::new(unit),
            lines: Lines::new(&unit.text),
            code_lines: lines::marks(unit),
            connectives: complexity::connectives(&unit.text),
        }
    }
}

/// Offsets in a file, in order.
pub struct Marks(pub Vec<u32>);

impl Marks {
    pub fn within(&self, span: Span) -> usize {
        let before = |offset| self.0.partition_point(|&mark| mark < offset);
        before(span.end).saturating_sub(before(span.start))
    }
}

/// The body of an anonymous class or of an enum's constant.
pub fn is_anonymous(node: Node) -> bool {
    node.kind() == Kind::ClassBody && node.parent().is_some_and(|parent| !parent.kind().declares_type())
}

/// Whether `node` has a row of its own. An annotation type has none.
pub fn is_class(node: Node) -> bool {
    (node.kind().declares_type() && node.kind() != Kind::AnnotationTypeDeclaration) || is_anonymous(node)
}

/// The nodes that count for a class or a method. Of a class inside it, that is only the declaration itself.
pub fn own(holder: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    holder.below(is_class)
}

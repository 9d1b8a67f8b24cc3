//! Modifiers as the flags of Eclipse's JDT, which is how CK reports them.

use crate::engine::java::Span;
use crate::engine::java::ast::{Kind, Node};
use crate::engine::java::lexer::code_tokens;

pub const PUBLIC: i64 = 1;
pub const PRIVATE: i64 = 2;
pub const PROTECTED: i64 = 4;
pub const STATIC: i64 = 8;
pub const FINAL: i64 = 0x10;
pub const SYNCHRONIZED: i64 = 0x20;
pub const ABSTRACT: i64 = 0x400;
pub const ACCESS: i64 = PUBLIC | PRIVATE | PROTECTED;
const SEALED: i64 = 0x200;
const NON_SEALED: i64 = 0x1000;

pub fn of(declaration: Node) -> i64 {
    let Some(modifiers) = declaration.child_of_kind(Kind::Modifiers) else {
        return if declaration.kind() == Kind::StaticInitializer { STATIC } else { 0 };
    };
    let flag = |word| match word {
        "public" => PUBLIC,
        "private" => PRIVATE,
        "protected" => PROTECTED,
        "static" => STATIC,
        "final" => FINAL,
        "synchronized" => SYNCHRONIZED,
        "volatile" => 0x40,
        "transient" => 0x80,
        "native" => 0x100,
        "sealed" => SEALED,
        "abstract" => ABSTRACT,
        "strictfp" => 0x800,
        "non" => NON_SEALED,
        "default" => 0x10000,
        _ => 0,
    };
    // The keywords are what lies between the annotations.
    let Span { start, end } = modifiers.span();
    let starts = std::iter::once(start).chain(modifiers.children().map(|it| it.span().end));
    let ends = modifiers.children().map(|it| it.span().start).chain([end]);
    let between = starts.zip(ends).map(|(from, to)| Span::new(from - start, to - start).of(modifiers.text()));
    let flags = between.flat_map(code_tokens).fold(0, |flags, token| flags | flag(token.text));
    if flags & NON_SEALED == 0 { flags } else { flags & !SEALED }
}

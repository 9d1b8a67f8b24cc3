//! Resolved types.

use super::index::ClassId;
use std::sync::Arc;
use strum::{EnumString, IntoStaticStr};

/// Type arguments are kept to this depth.
pub(super) const ARGUMENT_DEPTH: usize = 3;

/// In order of widening, apart from `char`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Prim {
    Void,
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

impl Prim {
    pub const BOXES: [(Prim, &str); 8] = [
        (Prim::Boolean, "Boolean"),
        (Prim::Byte, "Byte"),
        (Prim::Short, "Short"),
        (Prim::Char, "Character"),
        (Prim::Int, "Integer"),
        (Prim::Long, "Long"),
        (Prim::Float, "Float"),
        (Prim::Double, "Double"),
    ];

    /// Whether this type is `to` or widens to it (JLS 5.1.2).
    pub fn widens_to(self, to: Prim) -> bool {
        self == to || (Prim::Byte <= self && self < to && to != Prim::Char)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ty {
    #[default]
    Unknown,
    Null,
    /// A lambda with its number of parameters, or a method reference.
    Function(Option<usize>),
    Prim(Prim),
    Array(Arc<Ty>),
    /// A class of the project or of the JDK outline, with its type arguments if they are known.
    Class(ClassId, Vec<Ty>),
    /// A class of some library, of which only the simple name is known.
    External(Arc<str>),
    /// A type variable and the erasure of its bound.
    Var(Arc<str>, Arc<Ty>),
}

/// What type variables stand for. The last entry for a name counts.
pub type Bindings = Vec<(Arc<str>, Ty)>;

impl Ty {
    pub fn array(self, dims: u8) -> Ty {
        (0..dims).fold(self, |element, _| Ty::Array(Arc::new(element)))
    }

    /// The type itself, or the bound of a type variable.
    pub fn upper(&self) -> &Ty {
        match self {
            Ty::Var(_, bound) => bound,
            other => other,
        }
    }

    pub fn class(&self) -> Option<ClassId> {
        match self.upper() {
            Ty::Class(id, _) => Some(*id),
            _ => None,
        }
    }

    pub fn is_known(&self) -> bool {
        *self != Ty::Unknown
    }

    /// Replaces each type variable with its binding, or with what `unbound` makes of it.
    pub fn substitute(&self, bindings: &Bindings, unbound: &impl Fn(&Ty) -> Ty) -> Ty {
        match self {
            Ty::Var(name, _) => match bindings.iter().rfind(|(bound, _)| bound == name) {
                Some((_, ty)) if ty.is_known() => ty.clipped(ARGUMENT_DEPTH),
                _ => unbound(self),
            },
            Ty::Array(element) => element.substitute(bindings, unbound).array(1),
            Ty::Class(id, args) => Ty::Class(*id, args.iter().map(|arg| arg.substitute(bindings, unbound)).collect()),
            other => other.clone(),
        }
    }

    /// Forgets type arguments below `depth`. A chain of calls such as `Pair<T, T> twice()` would
    /// otherwise double the size of its type at every step.
    pub(super) fn clipped(&self, depth: usize) -> Ty {
        match self {
            Ty::Class(id, _) if depth == 0 => Ty::Class(*id, Vec::new()),
            Ty::Class(id, args) => Ty::Class(*id, args.iter().map(|arg| arg.clipped(depth - 1)).collect()),
            Ty::Array(_) if depth == 0 => Ty::Unknown,
            Ty::Array(element) => element.clipped(depth - 1).array(1),
            other => other.clone(),
        }
    }
}

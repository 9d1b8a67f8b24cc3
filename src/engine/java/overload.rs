//! Chooses among overloads as the compiler does (JLS 15.12.2), when some types may be unknown.

use super::index::{Index, MethodId};
use super::types::{Bindings, Ty};

/// The most fitting overloads that are compared with each other.
const MAX_COMPARED: usize = 32;

/// Whether an argument fits a parameter. Library types have no known hierarchy, hence `Maybe`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Fit::Yes } else { Fit::No }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Strict,
    Boxing,
    Varargs,
}

pub struct Resolved {
    pub method: MethodId,
    /// Other overloads that the known argument types do not rule out.
    pub rivals: Vec<MethodId>,
    phase: Phase,
}

impl Resolved {
    /// A call that is known to mean `method`.
    pub fn only(method: MethodId) -> Self {
        Self { method, rivals: Vec::new(), phase: Phase::Strict }
    }
}

impl Index<'_> {
    pub fn choose(&self, overloads: &[MethodId], args: &[Ty]) -> Option<Resolved> {
        [Phase::Strict, Phase::Boxing, Phase::Varargs].into_iter().find_map(|phase| {
            let rate = |&id: &MethodId| Some((id, self.doubts(id, args, phase)?));
            let mut fitting: Vec<(MethodId, usize)> = overloads.iter().filter_map(rate).collect();
            let fewest = fitting.iter().map(|&(_, doubts)| doubts).min()?;
            fitting.retain(|&(_, doubts)| doubts == fewest);
            fitting.truncate(MAX_COMPARED);
            let beats = |a, b| self.as_specific(a, b, args, phase) && !self.as_specific(b, a, args, phase);
            let ids = || fitting.iter().map(|&(id, _)| id);
            let mut best = ids().filter(|&id| !ids().any(|other| other != id && beats(other, id)));
            Some(Resolved { method: best.next()?, rivals: best.collect(), phase })
        })
    }

    /// Where our types rule out every overload, they are wrong: the code compiles. Then the
    /// number of arguments decides.
    pub fn choose_anyway(&self, overloads: &[MethodId], args: &[Ty]) -> Option<Resolved> {
        self.choose(overloads, args).or_else(|| self.choose(overloads, &vec![Ty::Unknown; args.len()]))
    }

    /// The declared type that the argument at `at` is passed as.
    pub fn param_for(&self, call: &Resolved, at: usize) -> Option<&Ty> {
        self.param(call.method, at, call.phase)
    }

    fn param(&self, method: MethodId, at: usize, phase: Phase) -> Option<&Ty> {
        let params = &self.signature(method).params;
        match params.last() {
            Some(Ty::Array(element)) if phase == Phase::Varargs && at + 1 >= params.len() => Some(element),
            _ => params.get(at),
        }
    }

    /// How many arguments only may fit, or `None` when the method cannot take them.
    fn doubts(&self, method: MethodId, args: &[Ty], phase: Phase) -> Option<usize> {
        let decl = self.method(method);
        let arity_fits = match phase {
            Phase::Varargs => decl.varargs && args.len() + 1 >= decl.params.len(),
            _ => args.len() == decl.params.len(),
        };
        if !arity_fits {
            return None;
        }
        args.iter().enumerate().try_fold(0, |doubts, (at, arg)| {
            let param = self.param(method, at, phase)?;
            let fit = match (arg, param, phase) {
                (Ty::Prim(_), Ty::Prim(_), _) | (Ty::Unknown, ..) | (_, _, Phase::Strict) => self.fit(arg, param),
                (Ty::Prim(_), ..) => self.fit(&self.boxed(arg), param),
                (_, Ty::Prim(to), _) => self.unboxed(arg).is_some_and(|from| from.widens_to(*to)).into(),
                _ => self.fit(arg, param),
            };
            (fit != Fit::No).then_some(doubts + usize::from(fit == Fit::Maybe))
        })
    }

    /// Whether every parameter of `a` could be passed to `b`. An argument of unknown type gives
    /// no ground to prefer either.
    fn as_specific(&self, a: MethodId, b: MethodId, args: &[Ty], phase: Phase) -> bool {
        let positions = args.len() + usize::from(phase == Phase::Varargs);
        (0..positions).filter(|&at| args.get(at).is_none_or(Ty::is_known)).all(|at| {
            let pair = self.param(a, at, phase).zip(self.param(b, at, phase));
            pair.is_some_and(|(ours, theirs)| self.fit(ours, theirs) == Fit::Yes)
        })
    }

    /// Subtyping and primitive widening, on erased types.
    fn fit(&self, from: &Ty, to: &Ty) -> Fit {
        match (from.upper(), to.upper()) {
            (Ty::Unknown, _) | (_, Ty::Unknown) => Fit::Maybe,
            (Ty::Prim(from), Ty::Prim(to)) => from.widens_to(*to).into(),
            (Ty::Prim(_), _) | (_, Ty::Prim(_)) => Fit::No,
            (Ty::Null, _) => Fit::Yes,
            (Ty::Function(arity), Ty::Class(to, _)) => {
                let method = self.functional_method(*to).filter(|_| self.is_interface(*to));
                method.is_some_and(|id| arity.is_none_or(|n| n == self.method(id).params.len())).into()
            }
            (Ty::Function(_), Ty::External(_)) => Fit::Maybe,
            (_, to) if self.is(to, "Object") => Fit::Yes,
            (Ty::Array(from), Ty::Array(to)) => match (&**from, &**to) {
                (Ty::Prim(from), Ty::Prim(to)) => (from == to).into(),
                _ => self.fit(from, to),
            },
            (Ty::Array(_), to) => (self.is(to, "Serializable") || self.is(to, "Cloneable")).into(),
            (Ty::Class(from, _), Ty::Class(to, _)) if self.descends(*from, *to) => Fit::Yes,
            (Ty::Class(from, _), to) => {
                let fits = self.external_ancestors(*from).map(|name| self.fit(&Ty::External(name.into()), to));
                fits.max().unwrap_or(Fit::No)
            }
            (Ty::External(from), Ty::External(to)) if from == to => Fit::Yes,
            (Ty::External(_), Ty::External(_)) => Fit::Maybe,
            (Ty::External(_), Ty::Class(to, _)) if self.is_jdk(*to) && !self.class(*to).decl.modifiers.is_final => {
                Fit::Maybe
            }
            _ => Fit::No,
        }
    }

    /// Binds the type variables in `declared` by matching it against the `actual` type.
    pub fn infer(&self, declared: &Ty, actual: &Ty, bindings: &mut Bindings) {
        match (declared, actual) {
            (_, Ty::Unknown | Ty::Null | Ty::Function(_)) => {}
            (Ty::Var(name, _), _) if !bindings.iter().any(|(bound, ty)| bound == name && ty.is_known()) => {
                bindings.push((name.clone(), self.boxed(actual)));
            }
            (Ty::Array(declared), Ty::Array(actual)) => self.infer(declared, actual, bindings),
            (Ty::Class(id, params), _) if !params.is_empty() => {
                if let Some(Ty::Class(_, args)) = self.seen_as(actual, *id) {
                    params.iter().zip(&args).for_each(|(param, arg)| self.infer(param, arg, bindings));
                }
            }
            _ => {}
        }
    }
}

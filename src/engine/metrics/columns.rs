//! CK's columns: their names, types, order and meaning.

use crate::engine::report::table::Column;
use crate::engine::report::table::Type::{self, *};

#[rustfmt::skip]
const KNOWN: &[(&str, Type, &str)] = &[
    ("file", Text, "The source file"),
    ("class", Text, "The qualified name, with $ before a nested class"),
    ("type", Text, "class, innerclass, interface, enum, record or anonymous"),
    ("method", Text, "The name, the number of parameters and their types"),
    ("constructor", Boolean, "Whether it is a constructor"),
    ("line", Integer, "The line on which the body opens"),
    ("cbo", Integer, "Coupling between objects: the types used, apart from the JDK's"),
    ("cboModified", Integer, "Coupling in both directions: fan-in plus fan-out"),
    ("fanin", Integer, "The classes that use this class, or the methods that call this method"),
    ("fanout", Integer, "The types that a class uses, or the methods that a method calls, apart from the JDK's"),
    ("wmc", Integer, "Weighted methods: McCabe's complexity, summed over a class's methods"),
    ("dit", Integer, "Depth of inheritance: 1 for a class that extends only Object"),
    ("noc", Integer, "Number of children: the direct subclasses"),
    ("rfc", Integer, "Response: the distinct methods called"),
    ("lcom", Integer, "Lack of cohesion: pairs of methods that share no field, less the pairs that share one"),
    ("lcom*", Real, "Lack of cohesion from 0 to 1: the mean share of the methods that do not use a field"),
    ("tcc", Real, "Tight cohesion: the share of pairs of visible methods that reach a common field; -1 without any"),
    ("lcc", Real, "Loose cohesion: as tcc, also counting pairs that are joined through other methods"),
    ("totalMethodsQty", Integer, "Methods and constructors"),
    ("staticMethodsQty", Integer, "Static methods"),
    ("publicMethodsQty", Integer, "Methods and constructors marked public"),
    ("privateMethodsQty", Integer, "Private methods and constructors"),
    ("protectedMethodsQty", Integer, "Protected methods and constructors"),
    ("defaultMethodsQty", Integer, "Methods and constructors with no access keyword"),
    ("visibleMethodsQty", Integer, "Methods, constructors and initialisers that are not private"),
    ("abstractMethodsQty", Integer, "Methods marked abstract"),
    ("finalMethodsQty", Integer, "Final methods"),
    ("synchronizedMethodsQty", Integer, "Synchronized methods"),
    ("totalFieldsQty", Integer, "Field declarations; int x, y is one"),
    ("staticFieldsQty", Integer, "Field declarations marked static"),
    ("publicFieldsQty", Integer, "Field declarations marked public"),
    ("privateFieldsQty", Integer, "Private field declarations"),
    ("protectedFieldsQty", Integer, "Protected field declarations"),
    ("defaultFieldsQty", Integer, "Field declarations with no access keyword"),
    ("finalFieldsQty", Integer, "Field declarations marked final"),
    ("synchronizedFieldsQty", Integer, "Field declarations marked synchronized, which Java does not allow"),
    ("nosi", Integer, "Number of static invocations: calls of the project's or the JDK's static methods"),
    ("loc", Integer, "Lines of code in a standard layout, nested types included"),
    ("returnQty", Integer, "Return statements"),
    ("returnsQty", Integer, "Return statements"),
    ("parametersQty", Integer, "Parameters"),
    ("methodsInvokedQty", Integer, "The distinct methods called, as rfc"),
    ("methodsInvokedLocalQty", Integer, "The distinct methods of the same class that it calls"),
    ("methodsInvokedIndirectLocalQty", Integer, "The methods in its tree of calls within the class that call further"),
    ("loopQty", Integer, "Loops"),
    ("comparisonsQty", Integer, "Comparisons with == or !="),
    ("tryCatchQty", Integer, "Try statements"),
    ("parenthesizedExpsQty", Integer, "Expressions in parentheses"),
    ("stringLiteralsQty", Integer, "String literals, without text blocks"),
    ("numbersQty", Integer, "Number literals"),
    ("assignmentsQty", Integer, "Assignments, and variables with an initial value"),
    ("mathOperationsQty", Integer, "Uses of + - * / % << >> and >>>; a + b + c is one"),
    ("variablesQty", Integer, "Declared variables and fields, without a method's parameters"),
    ("maxNestedBlocksQty", Integer, "The deepest nesting of blocks inside a method's body"),
    ("anonymousClassesQty", Integer, "Anonymous classes directly inside"),
    ("innerClassesQty", Integer, "Named types directly inside"),
    ("lambdasQty", Integer, "Lambdas"),
    ("uniqueWordsQty", Integer, "The distinct words in names, strings and Javadoc"),
    ("modifiers", Integer, "A sum of flags, not a quantity: public 1, private 2, protected 4, static 8, final 16"),
    ("logStatementsQty", Integer, "Statements that call info, warn, debug, error or trace"),
    ("hasJavaDoc", Boolean, "Whether it has a Javadoc comment"),
];

#[rustfmt::skip]
pub const CLASSES: &[Column] = &typed([
    "file", "class", "type", "cbo", "cboModified", "fanin", "fanout", "wmc", "dit", "noc", "rfc", "lcom", "lcom*",
    "tcc", "lcc", "totalMethodsQty", "staticMethodsQty", "publicMethodsQty", "privateMethodsQty",
    "protectedMethodsQty", "defaultMethodsQty", "visibleMethodsQty", "abstractMethodsQty", "finalMethodsQty",
    "synchronizedMethodsQty", "totalFieldsQty", "staticFieldsQty", "publicFieldsQty", "privateFieldsQty",
    "protectedFieldsQty", "defaultFieldsQty", "finalFieldsQty", "synchronizedFieldsQty", "nosi", "loc", "returnQty",
    "loopQty", "comparisonsQty", "tryCatchQty", "parenthesizedExpsQty", "stringLiteralsQty", "numbersQty",
    "assignmentsQty", "mathOperationsQty", "variablesQty", "maxNestedBlocksQty", "anonymousClassesQty",
    "innerClassesQty", "lambdasQty", "uniqueWordsQty", "modifiers", "logStatementsQty",
]);

#[rustfmt::skip]
pub const METHODS: &[Column] = &typed([
    "file", "class", "method", "constructor", "line", "cbo", "cboModified", "fanin", "fanout", "wmc", "rfc", "loc",
    "returnsQty", "variablesQty", "parametersQty", "methodsInvokedQty", "methodsInvokedLocalQty",
    "methodsInvokedIndirectLocalQty", "loopQty", "comparisonsQty", "tryCatchQty", "parenthesizedExpsQty",
    "stringLiteralsQty", "numbersQty", "assignmentsQty", "mathOperationsQty", "maxNestedBlocksQty",
    "anonymousClassesQty", "innerClassesQty", "lambdasQty", "uniqueWordsQty", "modifiers", "logStatementsQty",
    "hasJavaDoc",
]);

/// What a column holds, in a line; empty for a name that is not CK's.
pub fn about(column: &str) -> &'static str {
    KNOWN.iter().find(|known| known.0 == column).map_or("", |known| known.2)
}

/// A name that [`KNOWN`] lacks does not compile.
const fn typed<const N: usize>(names: [&'static str; N]) -> [Column; N] {
    let (mut columns, mut at, mut known) = ([("", Text); N], 0, 0);
    while at < N {
        if KNOWN[known].0.eq_ignore_ascii_case(names[at]) {
            columns[at] = (KNOWN[known].0, KNOWN[known].1);
            (at, known) = (at + 1, 0);
        } else {
            known += 1;
        }
    }
    columns
}

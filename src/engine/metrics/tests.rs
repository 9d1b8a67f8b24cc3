use super::*;
use crate::engine::mining::sample;
use crate::engine::progress::Progress;
use crate::engine::report::table::Cell;
use crate::engine::testing::seeded;
use proptest::prelude::*;

fn measured(java: &str) -> Measured {
    let sources = Sources::of(&[("A.java".into(), java.into())]).unwrap();
    measure(&sources.index().unwrap(), &Progress::default()).unwrap()
}

/// `expected` has `column=cell,cell,…` for all the classes, or `.column=…` for all the methods.
#[track_caller]
fn check(java: &str, expected: &str) {
    let Measured { classes, methods } = measured(java);
    let found = expected.split(' ').filter(|part| part.contains('=')).map(|part| {
        let name = part.split('=').next().unwrap();
        let (table, column) = name.strip_prefix('.').map_or((&classes, name), |column| (&methods, column));
        let cells: Vec<_> = table.rows.iter().map(|row| row[table.column(column).unwrap()].to_string()).collect();
        format!("{name}={}", cells.join(","))
    });
    assert_eq!(found.collect::<Vec<_>>().join(" "), expected);
}

#[track_caller]
fn check_body(statements: &str, expected: &str) {
    check(&format!("class A {{ Object f(int a, boolean p, String s) {{ {statements} }} }}"), expected);
}

#[test]
fn rows_are_named_as_by_ck() {
    let java = "package p; class A { interface I {} class B { Object o = new I() {}; } enum E { X {} }
        @interface N {} record R(int x) {} void f() { class L {} } }";
    check(java, "class=p.A,p.A$I,p.A$B,p.A$B$Anonymous1,p.A$E,p.A$E$Anonymous2,p.A$R,p.A$1L");
    check(java, "type=class,interface,innerclass,anonymous,enum,anonymous,record,innerclass");
    check(java, "innerClassesQty=5,0,0,0,0,0,0,0 anonymousClassesQty=0,0,1,0,1,0,0,0");
    check(
        "import java.util.*; import x.Y; class A<T> { static {} A() {} void f(Map.Entry<? super T, A<Y>> e, int b[], String... s) {} }",
        ".method=(initializer 1),A/0,f/3[java.util.Map.Entry<? super T,A<x.Y>>,int[],java.lang.String[]] \
         .constructor=false,true,false .parametersQty=0,0,3",
    );
    check("class A {\n/** Doc. */\nvoid f()\n{}\nnative void g(); }", ".line=4,5 .hasJavaDoc=true,false");
}

#[test]
fn members_are_counted_by_their_written_modifiers() {
    let java = "public abstract class A { static {} private A() {} @B(final_ = \"static\") protected abstract void f();
        public static synchronized void g() {} int x, y; private static final int Z = 1; }";
    check(java, "totalMethodsQty=3 staticMethodsQty=1 privateMethodsQty=1 visibleMethodsQty=3 abstractMethodsQty=1");
    check(java, "totalFieldsQty=2 defaultFieldsQty=1 finalFieldsQty=1 modifiers=1025 .modifiers=8,2,1028,41");
    check("non-sealed interface A { void f(); }", "defaultMethodsQty=1 abstractMethodsQty=0 modifiers=4096");
}

#[test]
fn wmc_counts_branches_and_their_connectives() {
    check_body("if (a > 0 && p || a < 9) return a == 1;", "wmc=4");
    check_body("for (;;) {} while (p) {} do {} while (p); for (int x : xs) {} try {} catch (E e) {}", "wmc=6");
    check_body("switch (a) { case 1: case 2: break; default: }", "wmc=3");
    check_body("return a > 0 && p && a < 9;", "wmc=3");
    check_body("if ((p ? 1 : 2) > a) {}", "wmc=2");
    check_body("if (s.equals(\"a|b\") || s.contains('&')) {}", "wmc=3");
}

#[test]
fn nesting_counts_blocks_and_braceless_bodies() {
    check_body("if (p) {} else if (p) {} else {}", "maxNestedBlocksQty=1");
    check_body("while (p) if (p) { run(() -> {}); }", "maxNestedBlocksQty=3");
    check_body("switch (a) { case 1: { a++; } }", "maxNestedBlocksQty=1");
}

#[test]
fn loc_does_not_depend_on_layout() {
    check_body("if (p) { a++; } else a--; // no\n\n return\n s;", "loc=9 .loc=7");
    check_body("for (int i = 0;;); switch (a) { case 1: break; }", ".loc=7");
    check("class A { int x; enum E { X, Y } interface I { void f(); } }", "loc=7,1,3");
}

#[test]
fn expressions_are_counted_as_eclipse_sees_them() {
    check_body("return a + a + a;", "mathOperationsQty=1 returnQty=1");
    check_body("g(a + a * a + a, \"a\" + \"b\" + s, \"a\" + \"b\" + s + s);", "mathOperationsQty=6");
    check_body("return a * a + a + a < -1;", "mathOperationsQty=3 numbersQty=1 comparisonsQty=0");
    check_body("if ((p)) synchronized (s) { s = (a) != 1 ? \"\" : s; }", "parenthesizedExpsQty=2 comparisonsQty=1");
    check_body("int b = 1, c; c += b++; try (R r = g(x -> x)) {}", "variablesQty=4 assignmentsQty=3 lambdasQty=1");
    check_body("log.warn(s); log.atInfo().log(s); warn(s); s = log.error(s);", "logStatementsQty=2");
}

#[test]
fn words_are_split_and_joined_as_ck_does() {
    check("class A { int fooBar, bar_baz; }", "uniqueWordsQty=3");
    check("class A { /** Two words. */ boolean x = y.z < w && \"a b c\" != null; }", "uniqueWordsQty=6");
    check("class A { class Inner { int other; } }", "uniqueWordsQty=1,2");
}

#[test]
fn coupling_leaves_out_the_jdk() {
    let java =
        "import java.util.*; import lib.L; class A { List<B> all; L l; @M C f(Thread t) { all.get(0).d().g(); } }
        class B { D d() { return null; } } class C {} class D { void g() {} }";
    check(java, "cbo=5,1,0,0 fanin=0,1,1,2 cboModified=5,2,1,2 .fanout=2,0,0 .fanin=0,1,1");
    check("class A<T> { T t; int[] xs; A<T> next; }", "cbo=3 fanin=1");
    check("import lib.*; import java.util.*; class A { Clock c; List<Thread> all; }", "cbo=1");
    check("import java.sql.*; class A { Connection c; }", "cbo=0");
    check("interface B {} class A implements B { class B {} }", "fanin=1,0,0");
    check("class A { B<String> b; void f() { b.g(); } static class B<T> { void g() {} } }", "fanin=0,1 .fanin=0,1");
}

#[test]
fn calls_are_told_apart_by_signature() {
    let java = "import lib.L; class A { static void g(int n) {} void g(String s) {}
        void f(String s) { g(1); g(2); g(s); s.trim(); Math.abs(1); L.go(); new A(); run(this::f); } }";
    check(java, "rfc=6 nosi=3 .methodsInvokedLocalQty=0,0,2 .fanout=0,0,3");
    check("class A { void f() { g(); } void g() { h(); f(); } void h() {} }", ".methodsInvokedIndirectLocalQty=2,1,0");
}

#[test]
fn inheritance_counts_superclasses_only() {
    check("class A extends java.io.IOException {} class B extends A {} class C extends L {}", "dit=4,5,2 noc=1,0,0");
    check("class MyObject<T> { static class B extends MyObject<B> {} class C extends B {} }", "dit=1,2,3 noc=1,1,0");
    check("class A extends B {} class B extends A {}", "dit=3,3");
}

#[test]
fn lack_of_cohesion_does_not_depend_on_the_order_of_members() {
    let methods = "void f() { x++; } void g() { x++; y++; } void h() {} void i() {}";
    check(&format!("class A {{ int x, y; {methods} }}"), "lcom=4 lcom*=0.625");
    check(&format!("class A {{ {methods} int x, y; }}"), "lcom=4 lcom*=0.625");
    check("class A { int x; } class B { void f() {} }", "lcom*=,0 tcc=-1, lcc=-1,");
}

#[test]
fn tight_cohesion_follows_calls_and_real_uses_of_fields() {
    let java = "class A { int[] x; int y; int f() { return x.length; } void g() { p(); y++; } void h() { y++; }
        void i(int y) { y++; } void j() {} private void p() { x = null; } }";
    check(java, "tcc=0.2 lcc=0.3");
}

#[test]
fn newer_syntax_is_measured() {
    let java = "record A(int x) { A { if (x < 0) throw new E(); }
        String f(Object o) { return switch (o) { case A(int y) when y > 0 -> \"\"\"\n a\"\"\"; case null, default -> \"\"; }; } }";
    check(java, "type=record stringLiteralsQty=1 .method=A/1[int],f/1[java.lang.Object] .wmc=2,4");
    check_body("return switch (a) { case 1, 2 -> s; default -> { yield s; } };", "wmc=3 .loc=9");
    check("void main() { if (true) {} }", "class=A wmc=2");
}

#[test]
fn source_at_the_limits_is_measured_and_beyond_them_skipped() {
    check_body(&format!("return {}a;", "a + ".repeat(4_900)), "mathOperationsQty=1");
    check_body(&format!("{}Object{} x;", "L<".repeat(2_000), ">".repeat(2_000)), "cbo=1");
    let methods: String = (0..5_001).map(|at| format!("void f{at}() {{}}")).collect();
    let sources = Sources::of(&[("A.java".into(), format!("class A {{ {methods} }}"))]).unwrap();
    assert_eq!(sources.skipped[0].reason, "more methods than the limit of 5,000");
}

#[test]
fn every_column_is_explained() {
    assert_eq!((CLASSES.len(), METHODS.len()), (52, 34));
    assert!(CLASSES.iter().chain(METHODS).all(|(name, _)| !about(name).is_empty()));
}

const SCRAPS: &[&str] = &[
    "",
    "{",
    "}",
    "(",
    ")",
    ";",
    "<",
    "\"",
    "/**",
    "class ",
    "enum E {",
    "new A() {",
    "->",
    "::",
    "case ",
    "é",
    "@",
    ".",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn mangled_source_gives_whole_rows(
        (_, text) in prop::sample::select(sample::FILES),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..40_usize, prop::sample::select(SCRAPS)), 1..8),
    ) {
        let mut letters: Vec<_> = text.chars().collect();
        for (at, cut, scrap) in edits {
            let at = at.index(letters.len());
            letters.splice(at..letters.len().min(at + cut), scrap.chars());
        }
        let Measured { classes, methods } = measured(&letters.iter().collect::<String>());
        for table in [classes, methods] {
            prop_assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
            prop_assert!(table.rows.concat().iter().all(|cell| !matches!(cell, Cell::Real(it) if it.is_nan())));
        }
    }
}

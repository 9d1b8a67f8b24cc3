use super::*;
use crate::engine::java::lexer::code_tokens;
use proptest::prelude::*;

fn subject(files: &[&str], name: &str) -> Result<Subject> {
    let read = |(at, text): (usize, &&str)| parse(format!("src/F{at}.java"), (*text).into(), Detail::Declarations);
    let units: Vec<_> = files.iter().enumerate().map(|file| read(file).unwrap()).collect();
    Subject::new(&Index::new(&units), name)
}

/// A goal is its field, with `+` if it is iterated. `(x)` is covered in test mode only, and `-x` in neither.
fn describe(coverage: &StateCoverage) -> String {
    let words = coverage.goals.iter().map(|goal| {
        let name = format!("{}{}", goal.field, if goal.iterated { "+" } else { "" });
        match (goal.in_test, goal.in_oracle) {
            (true, true) => name,
            (true, false) => format!("({name})"),
            (false, false) => format!("-{name}"),
            (false, true) => panic!("{name} is in an oracle, but in no test"),
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Measures class `A` of `project`, whose files are parted by `---`. A `suite` that is no class is the body of a test.
#[track_caller]
fn check(project: &str, suite: &str, expected: &str) {
    let suite = match suite.contains("class ") {
        true => suite.into(),
        false => format!("class T {{ @Test void t(A a) {{ {suite} }} }}"),
    };
    let files: Vec<_> = project.split("---").collect();
    assert_eq!(describe(&subject(&files, "A").unwrap().measure(&suite).unwrap()), expected);
}

const PAIR: &str = "class A { int x, y; int x() { return x; } int y() { return this.y; } }";
const BAG: &str = "class A { int[] xs; int at(int i) { return xs[i]; } }";

#[test]
fn goals_are_the_instance_fields_of_all_that_the_class_holds() {
    check("class A extends B { static int s; int a; } --- class B { private int b; }", "", "-a -b");
    check(
        "class A { B b; String s; } --- class B { C c; } --- class C { int n; } class D { int d; }",
        "",
        "-b -s -c -n",
    );
    check("class A extends G<B> {} class G<T> { T t; } class B { int b; }", "", "-t -b");
    check("class A<T extends B> { T t; } class B { int b; }", "", "-t -b");
    check("class A { E e; I i; } enum E { X(1); final int n; } interface I { int K = 1; }", "", "-e -i -n");
}

#[test]
fn arrays_and_collections_have_a_second_goal() {
    check("class A { B[][] bs; } class B { int b; }", "", "-bs -bs+ -b");
    check("class A { Map<B, List<C>> m; } class B { int b; } class C { int c; }", "", "-m -m+ -b -c");
    check("class A { PriorityQueue<B> q; Optional<B> o; Path p; } class B { int b; }", "", "-q -q+ -o -p -b");
}

#[test]
fn the_fields_of_a_recursive_type_have_a_second_goal() {
    check("class A { N head; class N { int v; N next; } }", "", "-head -v -v+ -next -next+");
    check(
        "class A { B b; } class B { C c; } class C { B back; D d; } class D { int n; }",
        "",
        "-b -c -c+ -back -back+ -d -d+ -n",
    );
    check("class A extends B { List<A> all; } class B { int b; }", "", "-all -all+ -b -b+");
    check("class A extends B<A> { int a; } class B<T> {}", "", "-a");
}

#[test]
fn a_class_without_state_has_no_share() {
    let measure = |class| subject(&[class], "A").unwrap().measure("class T { @Test void t(A a) { a.x(); } }").unwrap();
    assert_eq!(measure("class A { static int x; }").share(Mode::Test), None);
    assert_eq!([Mode::Test, Mode::Oracle].map(|mode| measure(PAIR).share(mode)), [Some(0.5), Some(0.0)]);
    assert_eq!(subject(&[PAIR], "B").err().unwrap().to_string(), "the project has no class named B");
}

#[test]
fn oracles_are_the_expressions_inside_assertions() {
    for assertion in [
        "assertEquals(1, a.x());",
        "org.junit.Assert.assertTrue(\"message\", a.x > 0);",
        "Assertions.assertThrows(E.class, () -> a.x());",
        "assertDoesNotThrow(a::x);",
        "assertAll(() -> { a.y(); assertEquals(1, a.x()); });",
        "assertThat(a.x()).isEqualTo(1);",
        "assertThat(1).isPositive().isEqualTo(a.x());",
        "assertThat(a).extracting(A::x).isEqualTo(1);",
        "new SoftAssertions().assertThat(a.x()).isZero();",
        "then(a.x()).isZero();",
        "MatcherAssert.assertThat(1, is(a.x()));",
        "assert a.x() == 1;",
    ] {
        check(PAIR, &format!("a.y(); {assertion}"), "x (y)");
    }
    check(PAIR, "int x = a.x(); assertEquals(1, x);", "(x) -y");
    check(PAIR, "when(m.f(a.x())).then(a.y());", "(x) (y)");
}

#[test]
fn helpers_of_the_suite_hold_oracles_and_production_code_does_not() {
    check(PAIR, "class T { @Test void t(A a) { f(a); } void f(A a) { a.y(); assertTrue(a.x() > 0); } }", "x (y)");
    check(PAIR, "class T { @Test void t(A a) { assertOne(a.x()); } void assertOne(int n) { new A().y(); } }", "x (y)");
    check(PAIR, "class T { @Test void t() {} void unused(A a) { assertTrue(a.x() > 0); } }", "-x -y");
    check("class A { int x, y; void assertValid(int n) { assert x > 0; } }", "a.assertValid(a.y);", "(x) (y)");
    let fixture = "--- import org.junit.Assert; class Base { void f(A a) { Assert.assertEquals(1, a.x()); } }";
    check(&format!("{PAIR} {fixture}"), "class T extends Base { @Test void t(A a) { f(a); } }", "x -y");
}

#[test]
fn tests_come_with_their_set_up() {
    let class = "class A { int x = 1, y; void y() { y++; } }";
    check(class, "class T { A a = new A(); @BeforeEach void s() { a.y(); } @Test void t() {} }", "(x) (y)");
    check(class, "class T { static A a = new A(); static { a.y(); } @Test void t() {} }", "(x) (y)");
    check(
        class,
        "class T { A a; @After void e() { assertEquals(0, a.y); } @Nested class N { @Test void t() {} } }",
        "-x y",
    );
    check(
        class,
        "class T extends TestCase { A a; void setUp() { a = new A(); } public void testY() { a.y(); } }",
        "(x) (y)",
    );
    check(class, "class T { A a = new A(); @Disabled @Test void t() { a.y(); } }", "-x -y");
}

#[test]
fn calls_are_followed_to_the_overload_and_its_overrides() {
    check(
        "class A { int x, y; int f() { return g(1); } int g(int n) { return x; } int g(String s) { return y; } }",
        "a.f();",
        "(x) -y",
    );
    check("class A { int x; int f(int x) { return x; } }", "a.f(1);", "-x");
    check("class A { int x; void f() {} } --- class B extends A { void f() { x++; } }", "a.f();", "(x)");
    check(
        "class A extends B { int a; void f() { super.f(); } } class B { int b; void f() { b++; } }",
        "a.f();",
        "-a (b)",
    );
    check(
        "class A implements I { int x; public void f() { x++; } } --- interface I { void f(); }",
        "I i = a; i.f();",
        "(x)",
    );
    check(
        "class A extends B implements I {} class B { int b; public void f() { b++; } } interface I { void f(); }",
        "I i = a; i.f();",
        "(b)",
    );
    check("class A implements List<A> { int x; public void clear() { x = 0; } }", "List<A> l = a; l.clear();", "(x)");
    check("class A { int x; public int hashCode() { return x; } }", "Object o = 1; o.hashCode();", "-x");
    check(&format!("{PAIR} --- class Make {{ static A one() {{ return null; }} }}"), "Make.one().y();", "-x (y)");
}

#[test]
fn constructors_run_initialisers_and_other_constructors() {
    check(
        "class A extends B { int a = 1, b, c; { b = 2; } } class B { int d; B() { d = 1; } }",
        "new A();",
        "(a) (b) -c (d)",
    );
    check("class A { int a, b; A() { this(1); } A(int n) { a = n; } A(String s) { b = 1; } }", "new A();", "(a) -b");
    check(
        "class A extends B { A() { super(1); } } class B { int a, b; B() { a = 1; } B(int n) { b = n; } }",
        "new A();",
        "-a (b)",
    );
    check("class A { int x = 1; }", "Supplier<A> make = A::new;", "(x)");
}

#[test]
fn members_without_source_touch_their_fields() {
    check("record A(int x, int y) {}", "assertEquals(1, new A(1, 2).x());", "x y");
    check("record A(int x, int y) { A { } }", "new A(1, 2); assertEquals(1, a.x());", "x (y)");
    check("@Data class A { int x, y; boolean on; }", "a.setX(1); assertTrue(a.isOn());", "(x) -y on");
}

#[test]
fn lambdas_references_and_anonymous_classes_belong_to_the_code_around_them() {
    let class =
        |body| format!("class A {{ List<B> bs; void f() {{ {body} }} }} class B {{ int n; void g() {{ n++; }} }}");
    check(&class("bs.forEach(b -> b.n++);"), "a.f();", "(bs) -bs+ (n)");
    check(&class("bs.forEach(B::g);"), "a.f();", "(bs) -bs+ (n)");
    check(&class("new Runnable() { public void run() { bs.get(0).g(); } };"), "a.f();", "(bs) -bs+ (n)");
}

#[test]
fn equality_and_for_each_call_what_the_source_does_not_name() {
    let class = "class A implements Iterable<A> { int x, y, z; public boolean equals(Object o) { return x > 0; }
        public Iterator<A> iterator() { y++; return new It(); } class It implements Iterator<A> { public A next() { z++; } } }";
    check(class, "assertEquals(a, a);", "x -y -z");
    check(class, "assertThat(a).isEqualTo(a);", "x -y -z");
    check(class, "assertSame(a, a); for (A each : a) {}", "-x (y) (z)");
}

#[test]
fn iterated_goals_need_a_loop() {
    check(BAG, "assertEquals(0, a.at(0));", "xs -xs+");
    check(BAG, "while (more()) a.at(0); assertEquals(0, a.at(0));", "xs (xs+)");
    check(BAG, "do { assertEquals(0, a.at(0)); } while (more());", "xs xs+");
    check(BAG, "for (int x : a.xs) {}", "(xs) (xs+)");
    check(BAG, "for (;;) {} a.at(0);", "(xs) -xs+");
    check(
        "class A { int[] xs; void f() { for (;;) g(); } void g() { h(); } void h() { xs[0]++; } }",
        "a.f();",
        "(xs) (xs+)",
    );
}

#[test]
fn or_recursion() {
    let class =
        "class A { int[] xs, ys; void top() { ys[0]++; even(); } void even() { odd(); } void odd() { even(); leaf(); }
        void leaf() { xs[0]++; } void own() { ys[0]++; own(); } }";
    check(class, "a.top();", "(xs) (xs+) (ys) -ys+");
    check(class, "a.leaf(); a.own();", "(xs) -xs+ (ys) (ys+)");
    let heir = "class A extends B { int[] xs; void f() { xs[0]++; super.f(); } } class B { void f() {} }";
    check(heir, "a.f();", "(xs) -xs+");
}

#[test]
fn only_the_sources_around_the_class_are_kept() {
    let files = [
        "class A { Part part; int f() { return Util.g(); } }",
        "interface Part {}",
        "class Util { Shape s; }",
        "class Shape {}",
        "class Circle extends Shape {}",
        "class Factory { A make() {} }",
        "class Far { Util util; }",
        "class ATest { Far far; @Test void t(A a) {} }",
    ];
    let units = subject(&files, "A").unwrap().units;
    assert_eq!(units.iter().map(|unit| &unit.text).collect::<Vec<_>>(), files[..6]);
}

#[test]
fn broken_suites_give_a_partial_answer_and_leave_no_trace() {
    let mut subject = subject(&[PAIR], "A").unwrap();
    let mut measure = |suite: &str| describe(&subject.measure(suite).unwrap());
    let cut_off = "class T { @Test void t(A a) { assertEquals(1, a.x()); } @Test void u(A a) { int n = ";
    assert_eq!(measure(cut_off), "x -y");
    assert_eq!(measure(&"(".repeat(10_000)), "-x -y");
    assert_eq!(measure(""), "-x -y");
}

#[test]
fn depth_and_cycles_are_safe() {
    check(PAIR, &format!("assertTrue({}(a.x() > 0));", "!".repeat(4_500)), "x -y");
    check("class A { int x; A f() { x++; } }", &format!("a{};", ".f()".repeat(4_500)), "(x)");
    let chain: String = (0..3_000).map(|n| format!("void f{n}() {{ f{}(); }}", n + 1)).collect();
    check(&format!("class A {{ int[] xs; {chain} void f3000() {{ xs = null; f0(); }} }}"), "a.f0();", "(xs) (xs+)");
    check("class A extends B { int a = 1; } class B extends A { int b = 1; }", "new A();", "(a) (b)");
}

macro_rules! structures {
    ($($name:literal: $new:literal, $action:literal;)*) => {
        [$(($name, include_str!(concat!("../../../../assets/structures/src/main/java/structures/", $name, ".java")), $new, $action)),*]
    };
}

/// The name, the source, the constructor's arguments and an operation.
const STRUCTURES: [(&str, &str, &str, &str); 11] = structures! {
    "BinaryTree": "", "add(1)";
    "BinomialHeap": "", "insert(1)";
    "Dag": "", "addVertex(1)";
    "DisjointSet": "3", "union(0, 1)";
    "DoublyLinkedList": "", "addLast(1)";
    "FibonacciHeap": "", "insert(1)";
    "HeapArray": "", "insert(1)";
    "RedBlackTree": "", "add(1)";
    "SearchTree": "", "insert(1)";
    "SinglyLinkedList": "", "addFirst(1)";
    "SortedList": "", "insert(1)";
};

fn structure(name: &str) -> Subject {
    subject(&STRUCTURES.map(|(_, source, ..)| source), &format!("structures.{name}")).unwrap()
}

fn suite_for(name: &str, args: &str, body: &str) -> String {
    format!("package structures; class T {{ @Test void t() {{ {name} s = new {name}({args}); {body} }} }}")
}

#[test]
fn the_example_in_the_manual() {
    let suite = suite_for("SinglyLinkedList", "", "s.addFirst(1); assertTrue(s.repOK());");
    let found = structure("SinglyLinkedList").measure(&suite).unwrap();
    assert_eq!(describe(&found), "head size (value) -value+ next next+");
}

#[test]
fn asserting_only_rep_ok_fixes_the_oracle_score() {
    let (mut missed, mut varying) = (Vec::new(), Vec::new());
    for (name, _, args, action) in STRUCTURES {
        let mut subject = structure(name);
        let actions = [String::new(), format!("s.{action};"), format!("for (int i = 0; i < 3; i++) s.{action};")];
        let mut measure =
            |actions| subject.measure(&suite_for(name, args, &format!("{actions} assertTrue(s.repOK());")));
        let found = actions.map(|actions| measure(actions).unwrap());
        assert!(found.iter().all(|other| other.share(Mode::Oracle) == found[0].share(Mode::Oracle)), "{name}");
        if found.iter().any(|other| other.share(Mode::Test) != found[0].share(Mode::Test)) {
            varying.push(name);
        }
        let unchecked = found[0].goals.iter().filter(|goal| !goal.in_oracle && !goal.iterated);
        missed.extend(unchecked.map(|goal| format!("{name}.{}", goal.field)));
    }
    // Test mode can only add what repOK leaves out, and no invariant constrains these values.
    assert_eq!(missed, ["BinaryTree.value", "DoublyLinkedList.value", "SinglyLinkedList.value"]);
    assert_eq!(varying, ["BinaryTree", "DoublyLinkedList", "SinglyLinkedList"]);
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 48, ..crate::engine::testing::seeded() })]

    #[test]
    fn damaged_suites_keep_the_goals(drops in proptest::collection::vec(any::<proptest::sample::Index>(), 0..6)) {
        let suite = suite_for("Dag", "", "for (int i : ids) { s.addVertex(i); } assertAll(() -> assertThat(s.repOK()).isTrue());");
        let mut tokens: Vec<_> = code_tokens(&suite).map(|token| token.text).collect();
        for at in drops {
            tokens.remove(at.index(tokens.len()));
        }
        let mut subject = subject(&[STRUCTURES[2].1], "structures.Dag").unwrap();
        let found = subject.measure(&tokens.join(" ")).unwrap();
        prop_assert_eq!(describe(&found).replace(['-', '(', ')'], ""), "vertices vertices+ edges id id+ successors successors+");
    }
}

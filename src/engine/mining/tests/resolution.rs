//! Finding the method that a call means.

use super::Show::*;
use super::*;

/// The focal method of `assertNotNull(call)`, after `set_up`.
#[track_caller]
fn check_call(main: &str, set_up: &str, call: &str, expected: &str) {
    check(Focal, main, &body(&format!("{set_up} assertNotNull({call});")), &[expected]);
}

const TWO_PACKAGES: &str = "
    //- src/main/java/a/Tool.java
    package a; public class Tool { public static int run() { return 0; } public static class Part { public int fit() { return 0; } } }
    //- src/main/java/b/Tool.java
    package b; public class Tool { public static int run() { return 0; } }";

#[test]
fn imports_choose_between_classes_of_one_name() {
    for (head, call, expected) in [
        ("import a.Tool;", "Tool.run()", "a.Tool.run()"),
        ("import b.*;", "Tool.run()", "b.Tool.run()"),
        ("package a; import b.*;", "Tool.run()", "a.Tool.run()"),
        ("package a; import b.Tool;", "Tool.run()", "b.Tool.run()"),
        ("package a;", "b.Tool.run()", "b.Tool.run()"),
        ("import static b.Tool.*;", "run()", "b.Tool.run()"),
        ("import static b.Tool.*; import static a.Tool.run;", "run()", "a.Tool.run()"),
        ("import a.Tool.Part;", "new Part().fit()", "a.Tool.Part.fit()"),
        ("import a.Tool.*;", "new Part().fit()", "a.Tool.Part.fit()"),
        ("import a.Tool;", "new Tool.Part().fit()", "a.Tool.Part.fit()"),
        ("package a; import elsewhere.Tool;", "Tool.run()", "t: it calls no production method of this project"),
    ] {
        check(
            Focal,
            TWO_PACKAGES,
            &format!("{head} class T {{ @Test void t() {{ assertNotNull({call}); }} }}"),
            &[expected],
        );
    }
}

#[test]
fn a_local_method_shadows_a_static_import() {
    let test = "import static a.Tool.*; class T { int run() { return 1; } @Test void t() { assertNotNull(run()); } }";
    check(Links, TWO_PACKAGES, test, &["t: it calls no production method of this project"]);
}

#[test]
fn every_kind_of_variable_has_its_type() {
    let main = "class A implements AutoCloseable { int f() { return 0; } static A[] ALL; static java.util.List<A> LIST; B next; } class B { int f() { return 0; } }";
    for (statements, class) in [
        ("A s = null; assertNotNull(s.f());", "A"),
        ("var a = new A(); assertNotNull(a.f());", "A"),
        ("{ B x = null; } A x = null; assertNotNull(x.f());", "A"),
        ("A a[] = null; assertNotNull(a[0].f());", "A"),
        ("A a = null; assertNotNull(a.next.f());", "B"),
        ("for (var a : A.ALL) assertNotNull(a.f());", "A"),
        ("for (var a : A.LIST) assertNotNull(a.f());", "A"),
        ("try (A a = null) { assertNotNull(a.f()); }", "A"),
        ("if (o instanceof B b) assertNotNull(b.f());", "B"),
        ("switch (o) { case B b -> assertNotNull(b.f()); default -> {} }", "B"),
        ("assertNotNull(((B) o).f());", "B"),
        ("assertNotNull((ok ? null : A.ALL[0]).f());", "A"),
        ("A.LIST.forEach(a -> assertNotNull(a.f()));", "A"),
        ("assertNotNull(A.LIST.stream().map(a -> a.next).findFirst().get().f());", "B"),
        ("assertNotNull(A.LIST.stream().map(A::f).toList());", "A"),
    ] {
        check(Focal, main, &body(statements), &[&format!("{class}.f()")]);
    }
}

#[test]
fn a_local_hides_a_field_unless_this_is_named() {
    let main = format!("{STACK} class Queue {{ int pop() {{ return 0; }} }}");
    check_call(&main, "Queue s = null;", "s.pop()", "Queue.pop()");
    check_call(&main, "Queue s = null;", "this.s.pop()", "Stack.pop()");
}

#[test]
fn the_focal_class_is_the_one_that_declares_the_method() {
    let main = "interface Shape { int area(); default int sides() { return 0; } }
        abstract class Polygon implements Shape { int turn() { return 0; } public int area() { return 0; } }
        class Square extends Polygon { public int area() { return 1; } }";
    check_call(main, "", "new Square().turn()", "Polygon.turn()");
    check_call(main, "", "new Square().sides()", "Shape.sides()");
    check_call(main, "Shape shape = new Square();", "shape.area()", "Square.area()");
    check_call(main, "Shape shape = null;", "shape.area()", "Shape.area()");
}

#[test]
fn types_flow_through_chains_and_generics() {
    let main = "class Item { int weigh() { return 0; } }
        class Box<T> { T get() { return null; } static <U> Box<U> of(U it) { return null; } }
        class Crate extends Box<Item> {}";
    for (set_up, holder) in [
        ("Box<Item> box = null;", "box.get()"),
        ("Box<? extends Box<Item>> box = null;", "box.get().get()"),
        ("", "new Crate().get()"),
        ("", "Box.of(new Item()).get()"),
        ("var box = new Box<Item>();", "box.get()"),
        ("java.util.Map<String, Item> map = null;", r#"map.get("a")"#),
    ] {
        check_call(main, set_up, &format!("{holder}.weigh()"), "Item.weigh()");
    }
}

#[test]
fn overloads_are_chosen_by_argument_types() {
    let params =
        ["int", "long", "double", "char", "Object", "String", "CharSequence", "int[]", "Collection", "Runnable"];
    let methods: String = params.iter().map(|ty| format!("static int f({ty} x) {{ return 0; }}")).collect();
    let main = format!("class O {{ {methods} static int f(String a, Object... b) {{ return 0; }} }}");
    for (args, expected) in [
        ("1", "int"),
        ("(byte) 1", "int"),
        ("1 + 2L", "long"),
        ("1.5f", "double"),
        ("'c'", "char"),
        ("'c' + 1", "int"),
        ("true", "Object"),
        ("Integer.valueOf(1)", "Object"),
        (r#""a" + 1"#, "String"),
        ("(String) null", "String"),
        ("new StringBuilder()", "CharSequence"),
        ("new int[] {1}", "int[]"),
        ("new int[2]", "int[]"),
        ("new int[2][]", "Object"),
        ("new ArrayList<String>()", "Collection"),
        ("() -> {}", "Runnable"),
        (r#""a", 1, 2"#, "String,Object[]"),
        (r#""a", new Object[0]"#, "String,Object[]"),
    ] {
        check_call(&main, "", &format!("O.f({args})"), &format!("O.f({expected})"));
    }
}

#[test]
fn an_overload_that_the_types_leave_open_is_reported() {
    let main = "class O { static int f(int x) { return 0; } static int f(String x) { return 0; } }";
    let mined = mine(Preset::Default, main, &body("assertNotNull(O.f(Library.value()));"));
    assert_eq!(render(Candidates, &mined), ["O.f(String)", "O.f(int)"]);
    let primary = &mined.tests[0].candidates[0];
    assert!(primary.ambiguous && primary.reason.contains("could also be (String)"), "{}", primary.reason);
}

#[test]
fn parameters_are_erased_simple_names() {
    let main = "class O { static <T extends Number, U> int f(T a, U[] b, java.util.Map.Entry<T, U> c, int d[], String... e) { return 0; } }";
    check_call(main, "", "O.f(1, null, null, null)", "O.f(Number,Object[],Entry,int[],String[])");
}

#[test]
fn a_call_on_a_mock_is_not_focal() {
    let main = "class Rates { int lookUp() { return 0; } } class Till { Till(Rates r) {} int total() { return 0; } }";
    for fixture in [
        "@Mock Rates rates;",
        "Rates rates = Mockito.mock(Rates.class);",
        "Rates rates; @BeforeEach void open() { rates = mock(); }",
    ] {
        let test = junit5(&format!(
            "{fixture}
            @Test void lookUp() {{
                when(rates.lookUp()).thenReturn(2); doReturn(2).when(rates).lookUp();
                assertEquals(rates.lookUp(), new Till(rates).total());
            }}
            @Test void only() {{ assertEquals(0, rates.lookUp()); }}"
        ));
        check(Links, main, &test, &["lookUp -> Till.total()", "only: it calls only mocks"]);
    }
    check_call(main, "Rates rates = spy(new Rates());", "rates.lookUp()", "Rates.lookUp()");
}

#[test]
fn constructors_records_and_enums_may_be_focal() {
    let main = "class Plain {} record Point(int x) { Point {} } enum Mode { ON { int cost() { return 1; } }; int cost() { return 0; } }
        @lombok.Data class Bean { int age; boolean isOpen; boolean island; boolean[] flags; }";
    for (call, expected, code) in [
        ("new Plain()", "Plain.<init>()", ""),
        ("new Point(1)", "Point.<init>(int)", "Point {}"),
        ("((Point) o).x()", "Point.x()", ""),
        ("Mode.ON.cost()", "Mode.cost()", "int cost() { return 0; }"),
        (r#"Mode.valueOf("ON")"#, "Mode.valueOf(String)", ""),
        ("((Bean) o).getAge()", "Bean.getAge()", ""),
        ("((Bean) o).isOpen()", "Bean.isOpen()", ""),
        ("((Bean) o).isIsland()", "Bean.isIsland()", ""),
        ("((Bean) o).getFlags()", "Bean.getFlags()", ""),
    ] {
        let mined = mine(Preset::Default, main, &body(&format!("assertNotNull({call});")));
        assert_eq!(render(Focal, &mined), [expected]);
        let focal = &mined.methods[0].1.member;
        assert_eq!(focal.span.of(source_of(&mined, focal)), code);
    }
}

#[test]
fn a_subclass_in_the_tests_leads_to_the_production_method() {
    let main = "abstract class Walker { protected int walk() { return 0; } }";
    let test = junit5(
        "static class Finder extends Walker { int find() { return walk(); } }
        @Test void a() { assertEquals(0, new Finder().find()); }
        @Test void b() { assertEquals(0, new Walker() {}.walk()); }",
    );
    check(Focal, main, &test, &["Walker.walk()", "Walker.walk()"]);
}

#[test]
fn a_convenience_method_of_a_library_ends_in_the_override() {
    let main = "class Sink extends java.io.Writer { public void write(char[] c, int at, int n) {} }";
    check(Focal, main, &body(r#"new Sink().write("a");"#), &["Sink.write(char[],int,int)"]);
    let main = main.replace("java.io.Writer", "library.Channel");
    check(Focal, &main, &body(r#"new Sink().write("a");"#), &["Sink.write(char[],int,int)"]);
}

#[test]
fn an_abstract_method_leads_to_the_implementation_that_the_source_points_at() {
    let (source, one) = ("interface Source { int pop(); }", "implements Source { public int pop() { return 0; } }");
    let factories = "class Sources {
        static final Source SHARED = new Heap();
        static Source heap(boolean a) { if (a) { return new Heap(); } return new Heap(); }
        static Source any(boolean a) { if (a) { return new Heap(); } return new Queue(); } }";
    let main = format!("{source} {factories} class Heap {one} class Queue {one}");
    check_call(&main, "", "Sources.heap(true).pop()", "Heap.pop()");
    check_call(&main, "", "Sources.SHARED.pop()", "Heap.pop()");
    check_call(&main, "", "Sources.any(true).pop()", "Source.pop()");
    check_call(&format!("{main} class Stack {one}"), "", "Sources.any(true).pop()", "Stack.pop()");
    check_call(&format!("{source} class Heap {one}"), "", "((Source) o).pop()", "Heap.pop()");
}

#[test]
fn an_overload_that_is_the_jdks_is_no_candidate() {
    let main = "class Sink extends java.io.Writer { public void write(Sink other) {} }";
    check(Focal, main, &body("new Sink().write(library.Keys.any());"), &["Sink.write(Sink)"]);
}

use crate::engine::java::index::Index;
use crate::engine::java::parse::{Detail, parse};

/// Compares the fields and the project's methods that the class `A` uses, in source order.
#[track_caller]
fn check(java: &str, expected: &str) {
    let units = [parse("A.java".into(), java.into(), Detail::Bodies).unwrap()];
    assert!(!units[0].has_errors);
    let index = Index::new(&units);
    let meanings = index.meanings(0);
    let name = |class| index.class(class).name.as_str();
    let class = units[0].root().children().find(|node| node.name() == "A").unwrap();
    let uses = class.descendants().filter_map(|node| {
        let field = meanings.field(node).map(|it| format!("{}.{}", it.owner.map_or("anonymous", name), it.name));
        let method = meanings.call(node).and_then(|call| call.method).filter(|id| !index.is_jdk(id.class));
        field.or(method.map(|id| format!("{}.{}({})", name(id.class), index.method(id).name, index.erased_params(id))))
    });
    assert_eq!(uses.collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn a_local_hides_a_field_only_in_its_scope() {
    check("class A { int x, y; void f(int y) { { int x = y; x++; } x++; this.y = 1; } }", "A.x A.y");
    check("class A { int x; void f(int[] xs) { for (int x : xs) g(x); x: while (true) break x; } }", "");
}

#[test]
fn fields_are_found_through_values_supertypes_and_outer_classes() {
    check("class N { N next; } class A extends N { void f() { next.next = null; } }", "N.next N.next");
    check("class A { int n; class B { int f() { return n + A.this.n; } } }", "A.n A.n");
    check("class N<T> { T item; } class A { int n; int f(N<A>[] all) { return all[0].item.n; } }", "A.n N.item");
}

#[test]
fn an_anonymous_class_has_members_of_its_own() {
    let java = "class B { int n; } class A { int m; void g() {} Object f(int n) {
        return new B() { int m; void g() { m = n; g(); } }; } }";
    check(java, "B.<init>() anonymous.m B.n");
}

#[test]
fn the_arguments_choose_the_overload() {
    let java = "class A { A() { this(1); } A(int n) {} void g(long n) {} void g(String s) {}
        void f() { var s = \"\" + 1; g(s); g('c'); } }";
    check(java, "A.<init>(int) A.g(String) A.g(long)");
    check("class A { void g(int[] a) {} void g(char[] a) { g(a.clone()); } }", "A.g(char[])");
}

#[test]
fn lambdas_and_patterns_give_their_variables_types() {
    let uses = |code: &str| format!("import java.util.*; class A {{ int n; void g() {{}} void f({code} }}");
    check(&uses("List<A> all) { all.forEach(a -> a.n++); all.forEach(A::g); }"), "A.n A.g()");
    check(&uses("Map<A, A> all) { for (Map.Entry<A, A> e : all.entrySet()) e.getKey().g(); }"), "A.g()");
    check(&uses("Object o) { if (o instanceof A a) a.g(); switch (o) { case A b -> b.n++; } }"), "A.g() A.n");
}

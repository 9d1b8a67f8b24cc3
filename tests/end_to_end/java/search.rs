//! The search for tests without a model: what it reaches, what it writes, and subjects that fight back.

use super::{POM, shop, snapshot};
use crate::models::server::{Answer, Server};
use crate::support::{Desk, column, exited};
use serde_json::Value;

/// Each method needs another kind of statement, or another kind of distance.
const KINDS: &str = r#"package shop;

import java.util.*;
import java.util.function.Predicate;

public class Kinds<T extends Comparable<T>> {
    public enum Size { SMALL, LARGE }
    public interface Scale { int weigh(String item); String unit(); }
    public static int limit = 3;
    private final List<T> items = new ArrayList<>();

    private Kinds() {}
    public static <T extends Comparable<T>> Kinds<T> empty() { return new Kinds<>(); }
    public void add(T item) { if (items.size() >= limit) throw new IllegalStateException("full"); items.add(item); }
    public int count(Predicate<T> wanted) { int n = 0; for (T it : items) if (wanted.test(it)) n++; return n; }
    public static boolean isLarge(Size size) { return size == Size.LARGE; }
    public static boolean isOwn(Class<? extends Scale> type) { return type == Scale.class; }
    public static int heavy(Scale scale) { return scale.unit().equals("stone") && scale.weigh("") > 7 ? 1 : 0; }
    public static int far(long a, int[] b) { return b.length == 2 && a * 3 + b[1] == 700_001 ? 1 : 0; }
    public static int priced(Map<String, Double> prices) { return prices.get("tea") > 2.5 ? 1 : 0; }
    public static int day(String name) { switch (name) { case "Monday": return 1; case "Friday": return 5; default: return 0; } }
    public static int code(String text) { return text.matches("[A-F]{3}-\\d{4}") ? 1 : 0; }
    public static boolean isLimited() { return limit == 77; }
    public static long now() { return System.currentTimeMillis(); }
    public static double luck() { return Math.random(); }
    public static String place() { return String.format("%.1f", 1.5); }
}
"#;

const LIMIT_TEST: &str = "package shop; class LimitTest { @org.junit.jupiter.api.Test void holds() {
    org.junit.jupiter.api.Assertions.assertEquals(3, Kinds.limit); } }";

pub fn reasons(found: &Value) -> String {
    found["problems"].as_array().unwrap().iter().map(|it| format!("{}: {}\n", it["path"], it["reason"])).collect()
}

#[test]
fn a_seed_repeats_a_file_that_covers_every_branch_and_passes_in_a_plain_build() {
    let (desk, root) = (Desk::empty(), "my shop (new)");
    desk.write(&format!("{root}/pom.xml"), POM);
    desk.write(&format!("{root}/src/main/java/shop/Kinds.java"), KINDS);
    desk.write(&format!("{root}/src/test/java/shop/LimitTest.java"), LIMIT_TEST);
    let (before, search) =
        (snapshot(&desk, root), format!("search java '{root}' --executions 30000 --seed 4 --allow-build"));
    let found = desk.json(&search);
    let file = desk.read("generated-tests/shop/KindsSearchTest.java");
    assert!(found["branch_coverage"] == 1.0 && found["mutation_score"].as_f64().unwrap() > 0.6, "{found}\n{file}");
    assert_eq!(snapshot(&desk, root), before);
    for part in [
        "void dayOfFridayReturns5()",
        "assertEquals(5, Kinds.day(\"Friday\"));",
        "assertThrows(IllegalStateException.class",
    ] {
        assert!(file.contains(part), "{part}\n{file}");
    }
    let unsteady = |line: &&str| ["now()", "luck()", "place()"].iter().any(|it| line.contains(&format!("Kinds.{it}")));
    assert!(file.lines().filter(unsteady).all(|it| !it.contains("assertEquals")), "{file}");

    let again = desk.json(&format!("{search} --no-mutation -o '{root}/src/test/java'"));
    assert_eq!(desk.read(&format!("{root}/src/test/java/shop/KindsSearchTest.java")), file);
    assert_eq!(again["executions"], found["executions"]);
    // The project's own test runs last, and sees the static field.
    let mut maven = desk.program("mvn");
    let output = maven.args(["-B", "test", "-Dsurefire.runOrder=alphabetical", "-f", root]).output().unwrap();
    let (said, total) = (String::from_utf8_lossy(&output.stdout), found["tests"].as_u64().unwrap() + 1);
    assert!(output.status.success() && said.contains(&format!("Tests run: {total}, Failures: 0")), "{said}");

    desk.write("generated-tests/shop/KindsSearchTest.java", "// Mine");
    desk.fails(&search, "may hold your edits");
    assert_eq!(desk.read("generated-tests/shop/KindsSearchTest.java"), "// Mine");
}

#[test]
fn what_is_stopped_costs_one_test_and_is_reported_and_never_exported() {
    let (desk, server) = (shop(), Server::start(|_| Answer::new(200, "")));
    let deeds = [
        ("spin", "while (n == 5) {}".into(), "it takes too many steps"),
        ("quit", "System.exit(3);".into(), "it ends the JVM"),
        ("hoard", "StringBuilder all = new StringBuilder(\"a\"); while (n == 5) all.append(all);".into(), "memory"),
        ("nap", "Thread.sleep(99_999);".into(), "it waits"),
        ("block", "new java.util.concurrent.Semaphore(0).acquireUninterruptibly();".into(), "it does not end"),
        (
            "litter",
            "try { new java.io.File(\"litter\").mkdir(); } catch (Throwable hidden) {}".into(),
            "it changes a file",
        ),
        ("phone", format!("new java.net.URL(\"{}\").openStream();", server.url), "it uses the network"),
    ];
    let method = |(name, deed, _): &(&str, String, &str)| {
        format!("public static int {name}(int n) throws Exception {{ if (n == 5) {{ {deed} }} return n; }}\n")
    };
    let counter = "private static int calls; public static int next() { return ++calls; }";
    let class = |name: &str, body: &str| {
        desk.write(
            &format!("shop/src/main/java/wild/{name}.java"),
            format!("package wild; public class {name} {{ {body} }}"),
        );
    };
    class("Wild", &(deeds.iter().map(method).collect::<String>() + counter));
    class("Sealed", "private Sealed() {} public int size() { return 1; }");
    let found = desk.json("search java shop --package wild --executions 12000 --no-mutation --allow-build");
    let (said, file) = (reasons(&found), desk.read("generated-tests/wild/WildSearchTest.java"));
    for (name, _, reason) in deeds {
        assert!(said.contains(reason), "{reason}\n{said}");
        assert!(file.contains(&format!("Wild.{name}(")) && !file.contains(&format!("Wild.{name}(5)")), "{file}");
    }
    assert!(
        said.contains("Sealed cannot be instantiated") && file.contains("assertEquals(1, Wild.next());"),
        "{said}{file}"
    );
    assert_eq!(column(&desk.table("searches"), "state"), ["failed", "done"]);
    assert!(column(&desk.table("search-withheld"), "example").contains(&"Wild.quit(5);"));
    assert!(found["executions"] == 12_000 && server.requests().is_empty());
    assert_eq!(desk.listing(), ["generated-tests", "shop", "testloom.db"]);
}

#[test]
fn a_class_of_a_newer_java_is_explained_and_one_around_the_jdks_own_is_searched() {
    let desk = Desk::empty();
    let zone = "public class Zone { static final java.util.TimeZone HOME = java.util.TimeZone.getTimeZone(\"UTC\");
        public static Object of(java.nio.ByteBuffer bytes, Iterable<String> all) { return bytes == null ? HOME : all.iterator(); } }";
    desk.write("src/Zone.java", zone);
    desk.write("src/Next.java", "public class Next { public int one() { return 1; } }");
    exited(0, desk.program("javac").args(["-d", "classes", "src/Zone.java", "src/Next.java"]).output().unwrap());
    let mut bytes = desk.bytes("classes/Next.class");
    bytes[7] = 44 + 40;
    desk.write("classes/Next.class", bytes);
    let found = desk.json(
        "search java --sources src --classpath classes --preset dynamosa --executions 2000 --no-mutation --allow-build",
    );
    assert!(reasons(&found).contains("it was compiled for Java 40") && found["branch_coverage"] == 1.0, "{found}");
}

#[test]
fn a_file_for_java_8_uses_another_classs_factory_and_reaches_past_a_subclass() {
    let desk = Desk::empty();
    let sources = [
        (
            "a/Desk",
            "public class Desk { int pages; int read(b.Page page, java.io.Reader from) {
                 if (page.size > 3) throw new IllegalArgumentException(\"The page is too long: \" + page.size);
                 return this instanceof b.Lectern && from != null ? ++pages : 0; } }",
        ),
        ("b/Lectern", "public class Lectern extends a.Desk {}"),
        ("b/Page", "public final class Page { public final int size; Page(int size) { this.size = size; } }"),
        ("b/Press", "public class Press { public static Page print(String text) { return new Page(text.length()); } }"),
    ];
    let paths = sources.map(|(name, _)| format!("src/{name}.java"));
    sources
        .iter()
        .zip(&paths)
        .for_each(|((name, code), path)| desk.write(path, format!("package {}; {code}", &name[..1])));
    exited(0, desk.program("javac").args(["--release", "8", "-d", "classes"]).args(paths).output().unwrap());
    let found = desk.json(
        "search java --sources src --classpath classes --class Desk --executions 3000 --no-mutation --allow-build",
    );
    let file = desk.read("generated-tests/a/DeskSearchTest.java");
    assert!(found["branch_coverage"] == 1.0 && !file.contains("nullReader"), "{found}\n{file}");
    assert!(
        ["readReportsPageIsTooLong()", "assertEquals(1, ((Desk) lectern).pages);"].iter().all(|it| file.contains(it)),
        "{file}"
    );
}

#[cfg(unix)]
#[test]
fn a_cancel_writes_the_best_suite_so_far() {
    let desk = super::hints::locked();
    desk.ok("runs");
    let child = desk.command("search java shop --class Lock --seconds 3000 --allow-build").spawn().unwrap();
    let reached = "SELECT count(*) FROM searches WHERE json_array_length(facts, '$.curve') > 1";
    super::sandbox::wait_until(|| {
        desk.database("testloom.db").query_row(reached, [], |row| row.get(0)).unwrap_or(false)
    });
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::Signal::SIGINT).unwrap();
    let (_, errors) = exited(1, child.wait_with_output().unwrap());
    assert!(
        errors.contains("LockSearchTest.java has the best tests so far") && errors.contains("resume 1"),
        "{errors}"
    );
    assert!(desk.read("generated-tests/shop/LockSearchTest.java").contains("assertEquals(0, Lock.open("));
    assert_eq!(column(&desk.table("searches"), "state"), ["stopped"]);
}

#[test]
fn flags_that_do_not_go_together_are_refused_before_anything_is_built() {
    let desk = shop();
    for (flags, cause) in [
        ("--preset codamosa", "needs a model"),
        ("--seconds 0", "from 1 to 86,400"),
        ("--temperature 9", "from 0 to 2"),
    ] {
        assert!(desk.exits(2, &format!("search java shop {flags}")).1.contains(cause), "{flags}");
    }
    desk.fails("search java shop --class Tilt --allow-build", "Tilt");
}

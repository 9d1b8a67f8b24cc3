//! Builds, class paths and coverage.

use super::{POM, shop, snapshot, test_source};
use crate::support::{Desk, TILL, column, exited, parse_csv};

const JACOCO: &str = "org.jacoco:jacoco-maven-plugin:0.8.16";

#[test]
fn a_project_is_built_with_consent_in_a_copy_and_covered_as_maven_finds() {
    let (desk, name) = (shop(), "café (2 é)");
    std::fs::rename(desk.path("shop"), desk.path(name)).unwrap();
    desk.replace(
        &TILL.replace("shop/src", &format!("{name}/src")),
        "return total == 0;",
        "return total == 0 || total > 99;",
    );
    let (before, command) = (snapshot(&desk, name), format!("java test '{name}'"));
    desk.fails(&command, "--allow-build");
    assert_eq!(desk.table("runs"), []);
    assert_eq!(desk.json(&format!("{command} --allow-build"))["tests_passed"], 5);
    let ours = desk.table("coverage").remove(0);
    assert!(ours["file"] == "src/main/java/shop/Till.java" && snapshot(&desk, name) == before);
    // What is built needs no asking again.
    assert_eq!(desk.json(&format!("{command} --class TillTest"))["tests_passed"], 5);
    desk.fails(&format!("{command} --class Missing"), "no test class called Missing");

    let goals = [format!("{JACOCO}:prepare-agent"), "test".into(), format!("{JACOCO}:report")];
    exited(0, desk.program("mvn").current_dir(desk.path(name)).args(["-B", "-q"]).args(goals).output().unwrap());
    let theirs = parse_csv(&desk.read(&format!("{name}/target/site/jacoco/jacoco.csv"))).remove(0);
    for (counter, count) in ours.iter().filter(|(name, _)| name.ends_with("missed") || name.ends_with("covered")) {
        assert_eq!(*count, theirs[&counter.to_uppercase()], "{counter}");
    }
    assert_ne!(ours["branch_missed"], "0");

    desk.write("one.java", test_source("One", "assertEquals(9, new shop.Till().discount(10));"));
    let found = desk.json(&format!("{command} --classpath '{name}/target/classes' --source one.java"));
    assert!(found["outcomes"]["passed"] == 1 && found["method_covered"] == 2, "{found}");
}

#[test]
fn a_project_that_does_not_build_shows_the_builds_own_error() {
    let desk = shop();
    desk.replace(TILL, "return total += price;", "return total += prize;");
    desk.fails("java test shop --allow-build", "Till.java:[8,25] cannot find symbol");
    std::fs::remove_file(desk.path("shop/pom.xml")).unwrap();
    desk.fails("java test shop --allow-build", "give --classpath");
}

#[test]
fn a_missing_jdk_or_tool_is_an_error_of_ours_and_leaves_no_result() {
    let desk = shop();
    desk.fails("java test --sample --allow-build --jdk shop", "there is no JDK");
    desk.fails("java test --sample --allow-build --tools shop", "org.pitest:pitest:");
    assert_eq!(desk.table("runs"), []);
    let (said, _) =
        exited(0, desk.command("doctor").env("JAVA_HOME", "shop").env("TESTLOOM_CACHE", "none").output().unwrap());
    assert!(said.contains("install a JDK from 17 to 25") && said.contains("org.jacoco:org.jacoco.core:"), "{said}");
}

/// A module of production code, and one whose JUnit 4 tests use it and read a file of their own.
fn two_modules(desk: &Desk) {
    desk.write(
        "two/core/src/main/java/core/Half.java",
        "package core; public class Half { public static int of(int n) { return n / 2; } }",
    );
    desk.write(
        "two/app/src/main/java/app/Quarter.java",
        "package app; class Quarter { static int of(int n) { return core.Half.of(core.Half.of(n)); } }",
    );
    desk.write("two/app/src/test/resources/eight.txt", "8");
    desk.write(
        "two/app/src/test/java/app/QuarterTest.java",
        r#"package app; import static org.junit.Assert.*; import java.nio.file.*;
        public class QuarterTest { @org.junit.Test public void testOf() throws Exception {
            assertNotNull(getClass().getResource("/eight.txt"));
            assertNotNull(ClassLoader.getSystemResource("eight.txt"));
            assertEquals(2, Quarter.of(Integer.parseInt(Files.readString(Path.of("src/test/resources/eight.txt")))));
        } }"#,
    );
}

fn check_two_modules(desk: &Desk, found: &serde_json::Value) {
    assert!(found["tests_passed"] == 1 && found["tests_failed"] == 0, "{found}");
    let files = desk.table("coverage");
    assert_eq!(column(&files, "file"), ["app/src/main/java/app/Quarter.java", "core/src/main/java/core/Half.java"]);
    // As in the build's own reports, a module is covered by its own tests.
    assert_eq!(column(&files, "method_covered"), ["1", "0"]);
}

#[test]
fn a_maven_project_of_several_modules_runs_junit_4() {
    let desk = Desk::empty();
    two_modules(&desk);
    let named = |name: &str| format!("<groupId>lend</groupId><artifactId>{name}</artifactId><version>1.0.0</version>");
    let modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules><name>";
    desk.write("two/pom.xml", POM.replace("<name>", modules).replace("<arg>-Werror</arg>", ""));
    let junit =
        "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>";
    for (name, needs) in
        [("core", String::new()), ("app", format!("{junit}<dependency>{}</dependency>", named("core")))]
    {
        let head = format!("<modelVersion>4.0.0</modelVersion><parent>{}</parent>", named("lending-library"));
        let pom =
            format!("<project>{head}<artifactId>{name}</artifactId><dependencies>{needs}</dependencies></project>");
        desk.write(&format!("two/{name}/pom.xml"), pom);
    }
    check_two_modules(&desk, &desk.json("java test two --allow-build"));
}

#[test]
#[ignore = "needs gradle on the path; scripts/test installs it and runs this"]
fn a_gradle_project_runs_by_its_wrapper_and_fetches_the_tools() {
    let desk = Desk::empty();
    two_modules(&desk);
    desk.write("two/settings.gradle", "include 'core', 'app'");
    desk.write("two/core/build.gradle", "plugins { id 'java-library' }");
    let needs = "dependencies { implementation project(':core'); testImplementation 'junit:junit:4.13.2' }";
    desk.write("two/app/build.gradle", format!("plugins {{ id 'java' }}\nrepositories {{ mavenCentral() }}\n{needs}"));
    desk.write("two/gradlew", format!("#!/bin/sh\necho >>'{}'\nexec gradle \"$@\"", desk.path("calls").display()));
    let output = desk.command("--json java test two --allow-build").env("TESTLOOM_CACHE", "my cache").output().unwrap();
    check_two_modules(&desk, &serde_json::from_str(&exited(0, output).0).unwrap());
    assert_eq!(desk.read("calls"), "\n\n");
}

use crate::support::{Desk, column};
use serde_json::json;

const CLASS_HEADER: &str = "file,class,type,cbo,cboModified,fanin,fanout,wmc,dit,noc,rfc,lcom,lcom*,tcc,lcc,\
    totalMethodsQty,staticMethodsQty,publicMethodsQty,privateMethodsQty,protectedMethodsQty,defaultMethodsQty,\
    visibleMethodsQty,abstractMethodsQty,finalMethodsQty,synchronizedMethodsQty,totalFieldsQty,staticFieldsQty,\
    publicFieldsQty,privateFieldsQty,protectedFieldsQty,defaultFieldsQty,finalFieldsQty,synchronizedFieldsQty,nosi,\
    loc,returnQty,loopQty,comparisonsQty,tryCatchQty,parenthesizedExpsQty,stringLiteralsQty,numbersQty,\
    assignmentsQty,mathOperationsQty,variablesQty,maxNestedBlocksQty,anonymousClassesQty,innerClassesQty,lambdasQty,\
    uniqueWordsQty,modifiers,logStatementsQty";
const METHOD_HEADER: &str = "file,class,method,constructor,line,cbo,cboModified,fanin,fanout,wmc,rfc,loc,returnsQty,\
    variablesQty,parametersQty,methodsInvokedQty,methodsInvokedLocalQty,methodsInvokedIndirectLocalQty,loopQty,\
    comparisonsQty,tryCatchQty,parenthesizedExpsQty,stringLiteralsQty,numbersQty,assignmentsQty,mathOperationsQty,\
    maxNestedBlocksQty,anonymousClassesQty,innerClassesQty,lambdasQty,uniqueWordsQty,modifiers,logStatementsQty,\
    hasJavaDoc";

#[test]
fn a_folder_is_measured_and_exported_under_cks_columns() {
    let desk = Desk::with_shop();
    desk.fails("export class-metrics", "`testloom metrics DIR`");
    let found = desk.json("metrics shop");
    assert_eq!(found, json!({ "classes": 2, "methods": 9, "files": 2, "skipped": 0, "problems": [], "run": 1 }));
    assert_eq!(desk.ok("export class-metrics").lines().next(), Some(CLASS_HEADER));
    assert_eq!(desk.ok("export method-metrics").lines().next(), Some(METHOD_HEADER));
    let classes = desk.table("class-metrics");
    assert_eq!(column(&classes, "file"), ["src/main/java/shop/Till.java", "src/test/java/shop/TillTest.java"]);
    assert_eq!((column(&classes, "wmc"), column(&classes, "fanin")), (vec!["5", "5"], vec!["1", "0"]));

    assert_eq!(desk.ok("metrics shop/src/main/java/shop/Till.java"), "Measured 1 class and 4 methods from 1 file.\n");
    assert_eq!(column(&desk.table("class-metrics"), "file"), ["Till.java"]);
    assert_eq!(desk.table("class-metrics --run 1"), classes);
    desk.ok("mine shop");
    desk.fails("export method-metrics --run 3", "run 3 measured no metrics");
}

#[test]
fn files_that_cannot_be_read_are_named_and_the_rest_measured() {
    let desk = Desk::empty();
    desk.write("p/Binary.java", b"\xCA\xFE\xBA\xBE\0\0");
    desk.fails("metrics p", "Binary.java: a binary file");
    desk.write("p/Cut.java", "class Cut { void f() { if (x) { g(); }");
    desk.write("p/Latin.java", b"class Latin { String s = \"caf\xE9\"; }");
    let (out, errors) = desk.exits(0, "metrics p");
    assert_eq!(out, "Measured 2 classes and 1 method from 2 files; 1 skipped.\n");
    assert!(errors.contains("skipped Binary.java: a binary file") && errors.contains("Cut.java: syntax errors"));
    assert_eq!(column(&desk.table("class-metrics"), "wmc"), ["2", "0"]);
    desk.write("empty/notes.txt", "");
    desk.fails("metrics empty", "there are no Java files under");
}

#[test]
fn cks_tables_import_and_come_out_unchanged() {
    let desk = Desk::with_shop();
    desk.write("shop/Bare.java", "class Bare { int x; }");
    desk.ok("metrics shop");
    desk.ok("export class-metrics -o class.csv");
    desk.ok("export method-metrics -o method.csv");
    assert!(desk.read("class.csv").contains("Bare.java,Bare,class,0,0,0,0,0,1,0,0,0,,-1,-1,"));
    assert_eq!(desk.ok("metrics class.csv method.csv"), "Imported 3 classes and 9 methods from 2 files.\n");
    assert_eq!(desk.ok("export class-metrics"), desk.read("class.csv"));
    assert_eq!(desk.ok("export method-metrics"), desk.read("method.csv"));

    desk.write("old.csv", "class,wmc,tcc\na.B,3,NaN\n");
    assert!(desk.exits(0, "metrics old.csv").1.contains("columns are missing, and are left empty: file, type, cbo"));
    assert_eq!(desk.ok("export class-metrics --columns class,wmc,tcc,cbo"), "class,wmc,tcc,cbo\na.B,3,,\n");
    desk.write("other.csv", "query,group\nhello,1\n");
    desk.fails("metrics other.csv", "CK's class.csv");
    desk.fails("metrics shop old.csv", "either folders");
}

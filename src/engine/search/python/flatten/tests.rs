use super::*;
use crate::engine::search::catalogue::Catalogue;
use crate::engine::search::python::file::show;
use serde_json::json;

/// Each test of a reply about the module `shop.till`, which has `pay(price, tip=…)` and a class with a method.
fn read(reply: &str) -> Vec<String> {
    let kind =
        |runtime, shape| json!({ "name": runtime, "runtime": runtime, "shape": shape, "parts": [0], "nullable": true });
    let mut types = Vec::from(
        [
            ("any", "object"),
            ("unknown", "object"),
            ("till", "object"),
            ("tip", "object"),
            ("int", "i64"),
            ("float", "f64"),
        ]
        .map(|it| kind(it.0, it.1)),
    );
    types.extend([("str", "text"), ("bool", "bool"), ("dict", "map")].map(|it| kind(it.0, it.1)));
    types.extend(["list", "tuple", "set"].map(|it| kind(it, "sequence")));
    types[3]["odds"] = json!({ "stray": 0.1, "instead": 0, "null": 0, "absent": 0.5 });
    let call = |template: String, names: &[&str], parameters: &[usize], result: usize| json!({ "template": template, "name": "f", "role": "target", "names": names, "parameters": parameters, "result": result, "nests": true, "receiver": names.first() == Some(&"") });
    let [pay, till] = ["pay", "Till"].map(|it| marked("shop.till", it));
    let callables = [
        call(format!("{pay}({}, tip={})", hole(0), hole(1)), &["price", "tip"], &[0, 3], 4),
        call(format!("{till}()"), &[], &[], 2),
        call(format!("{}.add({})", hole(0), hole(1)), &["", "price"], &[2, 0], 4),
    ];
    let known = json!({ "types": types, "fits": [], "callables": callables, "holder": "", "code": {} });
    let (known, mut catalogue): (Addition, _) = (serde_json::from_value(known).unwrap(), Catalogue::default());
    let names = [("pay", pay), ("Till", till), ("range", "range".into())].map(|it| (it.0.to_owned(), it.1)).into();
    catalogue.add(&known);
    let (drafts, mut flattener) = (Draft::of_reply(reply, false), Flattener::new("shop.till", &known, &names, true));
    drafts.iter().for_each(|it| flattener.read(it));
    flattener.reading.tests(&mut catalogue).iter().map(|it| show(it, &catalogue)).collect()
}

#[test]
fn a_call_is_bound_to_the_known_one_however_it_is_imported_and_written() {
    let reply = "import shop.till\nfrom shop import till as t\nfrom elsewhere import pay as p
assert shop.till.pay(1) == t.pay(2, 3)\nprint(p(tip=-1.5, price={'a': (None,)}))";
    assert_eq!(read(reply), ["pay(1)\npay(2, tip=3)\npay({\"a\": (None,)}, tip=-1.5)"]);
}

#[test]
fn each_test_of_a_class_begins_with_its_set_up() {
    let reply = "class TestTill(TestCase):
    def setUp(self):
        self.till = Till()
    def test_one(self):
        self.assertEqual(self.till.add(pay(1)), 2)
    def test_two(self):
        self.till.total = 3";
    assert_eq!(read(reply)[0], "till = Till()\nprice = pay(1)\ntill.add(price)");
    assert_eq!(read(reply)[1], "till = Till()\ntill.total = 3");
}

#[test]
fn other_code_keeps_its_own_names_and_takes_the_tests_variables() {
    let reply = "def test():
    n = 2
    def twice(n):
        return 2 * n
    for at in range(n):
        assert pay(twice(at)) > 0, 'why'
    pay(lambda x: x + n)";
    let shown = "value = 2\ndef twice(n):\n    return 2 * n\nfor at in range(value):\n    _ = pay(twice(at)) > 0, 'why'
price = lambda x: x + value\npay(price)";
    assert_eq!(read(reply), [shown]);
}

proptest::proptest! {
    #![proptest_config(crate::engine::testing::seeded())]

    #[test]
    fn whatever_a_model_writes_becomes_tests_without_our_own_marks(
        reply in r#"(def test\(\):\n    |pay\(|Till\(\)|\.add\(1\)|x = |assert |lambda x: |for x in |import |```|[x1(){}\[\],:'é\n \x01\x03]){0,25}"#,
    ) {
        assert!(read(&reply).iter().all(|it| !it.contains(|it: char| it.is_control() && it != '\n')));
    }
}

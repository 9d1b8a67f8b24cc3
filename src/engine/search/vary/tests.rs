use super::*;
use crate::engine::search::catalogue::Addition;
use crate::engine::search::execution::Operands;
use crate::engine::search::test::{Form, Test, Value};
use rand::SeedableRng;
use serde_json::json;

/// A box that is made from a byte or from another box, a crate that nothing makes, and collections of boxes.
fn catalogue() -> Catalogue {
    let kind = |shape, parts: &[usize]| json!({ "name": "", "runtime": "", "shape": shape, "parts": parts, "nullable": shape != "i8" });
    let call = |template, role, receiver, parameters: &[usize], result: Option<usize>| json!({ "template": template, "role": role, "receiver": receiver, "parameters": parameters, "result": result });
    let addition: Addition = serde_json::from_value(json!({
        "types": [kind("i8", &[]), kind("text", &[]), kind("object", &[]), kind("object", &[]), kind("object", &[]),
                  kind("array", &[2]), kind("map", &[1, 4]), kind("f32", &[])],
        "fits": [[1, 4], [2, 4], [3, 4], [5, 4], [6, 4], [7, 4]],
        "callables": [
            call("new", "maker", false, &[0], Some(2)), call("copy", "target", true, &[2, 4], Some(2)),
            call("fill", "modifier", true, &[2, 5, 6], None), call("open", "target", true, &[3], Some(1)),
            call("pack", "target", false, &[3, 1, 7], Some(0)),
        ],
        "holder": "", "code": {},
    }))
    .unwrap();
    let mut catalogue = Catalogue::default();
    catalogue.add(&addition);
    catalogue
}

#[track_caller]
fn check(test: &Test, catalogue: &Catalogue) {
    for (at, statement) in test.0.iter().enumerate() {
        for (number, &input) in statement.inputs.iter().enumerate() {
            let fits = test.0[input].kind.is_some_and(|kind| catalogue.fits(kind, test.wanted(at, number, catalogue)));
            assert!(input < at && fits, "{test:?}");
        }
        match (&statement.form, statement.kind) {
            (Form::Call(id), kind) => {
                let callable = &catalogue.callables[*id];
                assert_eq!((statement.inputs.len(), kind), (callable.parameters.len(), callable.result));
            }
            (Form::Literal(value), Some(0)) => assert!(matches!(value, Value::Whole(-128..=127))),
            (Form::Literal(value), Some(7)) => assert!(matches!(value, Value::Real(_))),
            (Form::Literal(value), kind) => assert!(matches!(value, Value::Text(_)) && kind == Some(1)),
            (Form::Items, kind) => assert!(kind == Some(5) || statement.inputs.len() % 2 == 0),
            (Form::Null | Form::Absent, kind) => assert_ne!(kind, Some(0)),
        }
    }
}

#[test]
fn a_method_of_what_cannot_be_made_is_no_entry() {
    assert_eq!(catalogue().entries, [1, 4]);
}

proptest::proptest! {
    #![proptest_config(crate::engine::testing::seeded())]

    #[test]
    fn whatever_is_done_to_a_test_it_stays_well_typed(seed: u64, had in -2..130_i64, wanted: i64, text in "[aé1]{0,2}") {
        let (catalogue, pool, random) = (&catalogue(), &mut Pool::default(), &mut ChaCha8Rng::seed_from_u64(seed));
        let (mut vary, entries) = (Variation { catalogue, pool, random, reuse: 0.3 }, &catalogue.entries);
        let operands = [
            (Value::Whole(had), Value::Whole(wanted >> (seed % 64))),
            (Value::Real(had as f64), Value::Real(wanted as f64)),
            (Value::Text(text.into()), Value::Text("é€".into())),
        ];
        let (mut test, other) = (vary.fresh(entries, 10), vary.fresh(entries, 20));
        for (had, wanted) in operands.iter().cycle().take(9).cloned() {
            vary.mutate(&mut test, entries);
            check(&test, catalogue);
            vary.nudge(&mut test, Some(&Operands { had, wanted, is_pattern: false }), entries);
            check(&test, catalogue);
            test = vary.cross(&test, &other, 0.7);
            check(&test, catalogue);
            check(&test.slice(test.len().saturating_sub(1), catalogue), catalogue);
        }
    }
}

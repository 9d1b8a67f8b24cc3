use super::equivalence::equivalent;
use super::metrics::{self, Scores};
use crate::engine::testing::seeded;
use proptest::prelude::*;

#[track_caller]
fn check_scores(pairs: &[(&str, &str)], sacrebleu: f64, rouge_score: f64) {
    let tallies: Vec<_> = pairs.iter().map(|(expected, predicted)| metrics::tally(expected, predicted)).collect();
    let Scores { bleu4, rouge_l, .. } = Scores::of(&tallies, 0).unwrap();
    assert!(
        (bleu4.value - sacrebleu).abs() < 1e-8 && (rouge_l.value - rouge_score).abs() < 1e-8,
        "{bleu4:?} {rouge_l:?}"
    );
}

#[test]
fn scores_match_sacrebleu_and_rouge_score() {
    let corpus = [
        ("assertEquals(10, a.size())", "assertEquals(11, a.size())"),
        (r#"assertEquals("a b", s)"#, r#"assertEquals("a  c", S)"#),
        ("assertTrue(a >= 1.5e-3)", ""),
        ("assertNull(a)", "assertNull( a ) // same"),
        ("fail()", "fail"),
    ];
    check_scores(&corpus, 41.574_929_427, 62.285_714_286);
    check_scores(&[("f(a, b)", "f(a, b))), b);")], 41.722_614_486, 66.666_666_667);
    check_scores(&[("fail()", "fail()")], 0.0, 100.0);
    check_scores(&[("f(a, b)", "")], 0.0, 0.0);
    check_scores(&[("f(a, b)", "f(a), b")], 0.0, 83.333_333_333);
}

#[test]
fn edits_are_of_whole_tokens() {
    let distance = |predicted| metrics::distance(r#"f(a >= 1, "x y")"#, predicted);
    assert_eq!([r#"f(a>=1,"x y")"#, r#"f(a == 1, "z")"#, "f(a)", ""].map(distance), [0, 2, 4, 8]);
}

/// The assertions of a group are equivalent to one another, and to none of another group.
#[rustfmt::skip]
const GROUPS: &[&[&str]] = &[
    &[
        "assertTrue(x)", "org.junit.Assert.assertTrue((x));", r#"assertTrue("why " + x, x)"#, r#"assertTrue(x, "why")"#,
        r#"assertTrue(x, () -> "why")"#, "assertEquals(true, x)", "assertEquals(x, Boolean.TRUE)", "assertFalse(!x)",
        "assertTrue(x == true)", "assertThat(x, is(true))", "assertThat(x).isTrue()",
        r#"assertThat(x).as("why").isEqualTo(true)"#, r#"assertWithMessage("why").that(x).isTrue()"#,
    ],
    &["assertFalse(x)", "assertTrue(!(x))", "assertEquals(false, x)", "Truth.assertThat(x).isFalse()"],
    &["assertNotEquals(true, x)", "assertThat(x).isNotEqualTo(true)"],
    &[
        "assertNull(x)", "assertTrue(x == null)", "assertFalse(null != x)", "assertEquals(null, x)",
        "assertSame(null, x)", "assertThat(x, is(CoreMatchers.nullValue()))", "assertThat(x).isNull()",
    ],
    &["assertNotNull(x)", "assertTrue(x != null)", "assertThat(x, not(nullValue()))", "assertThat(x).isNotNull()"],
    &["assertFalse(x.equals(null))"],
    &[
        "assertEquals(a, b.c())", "assertEquals(b.c(), a)", "assertTrue(a.equals(b.c()))",
        "assertTrue((b.c()).equals(a))", r#"assertEquals("why", a, b.c())"#, r#"assertEquals(a, b.c(), "why")"#,
        r#"assertThat("why", a, is(equalTo(b.c())))"#, "assertThat(a, is(b.c()))", "assertThat(b.c()).isEqualTo(a)",
    ],
    &["assertNotEquals(a, b.c())", "assertFalse(a.equals(b.c()))", "assertThat(a, is(not(b.c())))"],
    &["assertTrue(a == b.c())", "assertFalse(b.c() != a)"],
    &["assertSame(a, b.c())", "assertThat(a, sameInstance(b.c()))", "assertThat(a).isSameAs(b.c())"],
    &["assertTrue(t.getCount() == 999)", "assertEquals(999, t.getCount())"],
    &["assertEquals(998, t.getCount())"],
    &["assertEquals(1.0, x, 0.1)", r#"assertEquals("why", x, 1.0, 0.1)"#, r#"assertEquals(1.0, x, 0.1, "why")"#],
    &["assertEquals(1.0, x, 0.2)"],
    &["assertEquals(1.0, x)"],
    &["assertTrue(x == 1.0)"],
    &[
        r#"assertEquals("a", s)"#, r#"Assertions.assertEquals("a", s, "why")"#,
        r#"org.junit.Assert.assertEquals("why", s, "a")"#,
    ],
    &[r#"assertTrue(s == "a")"#],
    &[r#"assertEquals("a", s, "b")"#],
    &[r#"assertEquals("a", s, message)"#],
    &[r#"assertEquals("b", s, message)"#],
    &[r#"assertEquals("a", F.<A, B>f())"#],
    &[r#"assertEquals("b", F.<A, B>f())"#],
    &["assertEquals(0, l.size())", "assertTrue(l.isEmpty())", "assertThat(l, is(empty()))", "assertThat(l).hasSize(0)"],
    &["assertEquals(2, l.size())", "assertThat(l, hasSize(2))", "assertThat(l).hasSize(2)"],
    &[r#"assertEquals("", s)"#, "assertTrue(s.length() == 0)"],
    &["assertArrayEquals(new int[] {1, 2}, x)", "assertThat(x).isEqualTo(new int[] {1, 2})"],
    &["assertEquals(new int[] {1, 2}, x)"],
    &["assertTrue(x instanceof T)", "assertThat(x, instanceOf(T.class))", "assertInstanceOf(T.class, x)"],
    &["assertThat(x, is(T.class))"],
    &["assertEquals(T.class, x)"],
    &["assertThat(x, is(greaterThan(1)))"],
    &["assertEquals(greaterThan(1), x)"],
    &["assertTrue(!a && b)"],
    &["assertFalse(a && b)"],
    &["assertTrue(a || b == null)"],
    &["assertNull(a || b)"],
    &["assertTrue((boolean) a.equals(b))"],
    &["assertEquals((boolean) a, b)"],
    &["other.assertTrue(x)"],
    &["assertThat(a).equals(b.c())"],
    &["equals(a, b.c())"],
    &["assertThat(x).isTrue().isNull()"],
    &[r#"fail("one")"#, r#"Assert.fail("another")"#],
];

#[test]
fn only_the_assertions_of_a_group_are_equivalent() {
    let all = || GROUPS.iter().enumerate().flat_map(|(group, members)| members.iter().map(move |it| (group, it)));
    for (group, expected) in all() {
        for (other, predicted) in all().filter(|(_, predicted)| *predicted != expected) {
            assert_eq!(equivalent(expected, predicted), group == other, "{expected} and {predicted}");
        }
    }
}

#[test]
fn only_text_is_known_to_equal_the_empty_string() {
    assert!(equivalent(r#"assertEquals("", x)"#, "assertTrue(x.isEmpty())"));
    assert!(!equivalent("assertTrue(x.isEmpty())", r#"assertEquals("", x)"#));
    assert!(!equivalent("assertEquals(0, x.size())", r#"assertEquals("", x)"#));
}

#[test]
fn nesting_cannot_overflow_the_stack() {
    for (open, close) in [("!(", ")"), ("(true == ", ")"), ("not(", ")"), ("a.<", ">b")] {
        for (depth, start) in [(90, "assertTrue("), (130, "assertThat(x, "), (200_000, "assertTrue(")] {
            let nested = format!("{start}{}y{})", open.repeat(depth), close.repeat(depth));
            assert!(!equivalent("assertNull(z)", &nested));
        }
    }
}

const PIECES: &str = r#"(?x)(assertTrue\(|assertEquals\(|assertThat\(|is\(|not\(|\.equals\(|\.size\(\)
    |\.isEqualTo\(|[(),.!<>{\]+;éx0"']|\)|==|>>|->|true|null|new\x20|""){0,16}"#;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_gets_scores_in_range(expected in PIECES, predicted in PIECES) {
        let [_, _, rouge, _, grams @ ..] = metrics::tally(&expected, &predicted);
        prop_assert!((0.0..=1.0).contains(&rouge) && grams.chunks(2).all(|pair| pair[0] <= pair[1]));
        prop_assert_eq!(metrics::distance(&expected, &predicted), metrics::distance(&predicted, &expected));
    }

    #[test]
    fn nothing_is_equivalent_to_its_negation(inside in PIECES, other in PIECES) {
        let [holds, fails] = ["assertTrue", "assertFalse"].map(|name| format!("{name}({inside})"));
        prop_assert!(!equivalent(&holds, &fails));
        prop_assert!(!(equivalent(&other, &holds) && equivalent(&other, &fails)));
    }
}

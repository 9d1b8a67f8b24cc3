use super::*;

/// Each case is a question and its negative, which is empty where the rule must not apply.
#[track_caller]
fn check(rule: Rule, cases: &[(&str, &str)]) {
    for &(question, expected) in cases {
        assert_eq!(rule.apply(question).unwrap_or_default(), expected, "{question}");
        assert!(expected.is_empty() || contrast(question, expected) == Some(rule), "{question}");
    }
}

#[test]
fn negation() {
    check(
        Rule::Negation,
        &[
            ("Can I take this with alcohol?", "Can I not take this with alcohol?"),
            ("Which items are allowed inside?", "Which items are not allowed inside?"),
            ("What happens if I pay today?", "What happens if I do not pay today?"),
            ("Who can join?", "Who cannot join?"),
            ("Why can’t I log in?", "Why can I log in?"),
            ("Which fees are not refunded?", "Which fees are refunded?"),
            ("Can you tell me the hours?", ""),
            ("How can I join?", ""),
            ("Isn't it open?", ""),
            ("It is open, isn't it?", ""),
            ("My card hasn't come yet", ""),
        ],
    );
}

#[test]
fn numbers_change_and_plurals_stay_right() {
    check(
        Rule::Number,
        &[
            ("What is the word limit of assignment 1?", "What is the word limit of assignment 2?"),
            ("Is it due on 31 May?", "Is it due on 30 May?"),
            ("Two days late: is it $5?", "Three days late: is it $5?"),
            ("Can I keep 1 book?", ""),
            ("Is support 24/7 for two factor login?", ""),
        ],
    );
}

#[test]
fn entities() {
    check(
        Rule::Entity,
        &[
            ("Are you open on Sunday?", "Are you open on Monday?"),
            ("Can an adult join?", "Can a child join?"),
            ("Can a teacher join?", "Can an adult join?"),
            ("How do I book a room?", ""),
            ("Do I need a visa?", ""),
        ],
    );
}

#[test]
fn opposites() {
    check(
        Rule::Opposite,
        &[
            ("How do I turn on two-factor login?", "How do I turn off two-factor login?"),
            ("When does the desk open on Friday?", "When does the desk close on Friday?"),
            ("Is there an upgrade?", "Is there a downgrade?"),
            ("Is the desk open on Friday?", ""),
            ("What is the late fee?", ""),
            ("Can I buy and sell here?", ""),
        ],
    );
}

#[test]
fn directions() {
    check(
        Rule::Direction,
        &[
            ("How do I change dollars to euros?", "How do I change euros to dollars?"),
            (
                "Move it from my savings account to my card, please",
                "Move it from my card to my savings account, please",
            ),
            ("Is there a van from Mill Lane to Quay on Friday?", "Is there a van from Quay to Mill Lane on Friday?"),
            ("Can I call from my home to renew?", ""),
            ("Can it go from a branch to the other?", ""),
        ],
    );
}

#[test]
fn a_long_prefix_needs_two_questions_and_gives_each_its_own_group() {
    let [a, b] = ["Why?", "When?"].map(|text| Query { text: text.into(), ..Query::default() });
    assert_eq!(negatives(&[&a], &[Rule::LongPrefix], 0), []);
    let [a, b] = &negatives(&[&a, &b], &[Rule::LongPrefix], 0)[..] else { panic!() };
    let shared = a.query.text.split(' ').zip(b.query.text.split(' ')).take_while(|(a, b)| a == b).count();
    assert!(shared > 512 && a.query.group != b.query.group);
}

#[test]
fn a_paraphrase_is_no_contrast() {
    assert_eq!(contrast("Can I keep 3 books after Friday?", "After Friday, may one hold on to three books?"), None);
}

proptest::proptest! {
    #![proptest_config(crate::engine::testing::seeded())]

    #[test]
    fn any_edit_changes_the_words(
        text in "((can|I|not|isn't|a|An|from|to|the|euros|yen|Monday|book|2|1|twelve|turn|on|İ|ß語|who|if|pay)[,?’]? +){0,9}",
    ) {
        for new in Rule::VARIANTS.iter().filter_map(|rule| rule.apply(&text)) {
            assert_ne!(Sentence::new(&new).words, Sentence::new(&text).words);
        }
    }
}

//! How like the project's own tests a model's are: 1 − edit distance ÷ the longer length, at its greatest.

/// Of a body, so many characters are compared.
const LONGEST: usize = 4000;

struct Body {
    text: String,
    length: usize,
    /// Of its characters, in classes.
    counts: [u16; 128],
}

impl Body {
    fn new(text: &str) -> Self {
        let (text, mut counts): (String, _) = (text.chars().take(LONGEST).collect(), [0; 128]);
        text.chars().for_each(|letter| counts[letter as usize % 128] += 1);
        Self { length: text.chars().count(), text, counts }
    }

    /// No less than the similarity, since each character that only one has takes an edit.
    fn bound(&self, other: &Self) -> f64 {
        let shared: usize = self.counts.iter().zip(other.counts).map(|(&a, b)| usize::from(a.min(b))).sum();
        shared as f64 / self.length.max(other.length).max(1) as f64
    }
}

/// Each test's name and normalised body.
pub struct Corpus(Vec<(String, Body)>);

impl Corpus {
    pub fn new(tests: impl IntoIterator<Item = (String, String)>) -> Self {
        Self(tests.into_iter().map(|(name, body)| (name, Body::new(&body))).collect())
    }

    /// The greatest similarity of any of the bodies to any test, and that test.
    pub fn nearest(&self, bodies: &[String]) -> Option<(f64, &str)> {
        let bodies: Vec<_> = bodies.iter().map(|it| Body::new(it)).collect();
        let pairs = bodies.iter().flat_map(|body| self.0.iter().map(move |test| (body.bound(&test.1), body, test)));
        let (mut pairs, mut best): (Vec<_>, Option<(f64, &str)>) = (pairs.collect(), None);
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (bound, body, (name, test)) in pairs {
            if best.is_some_and(|it| it.0 >= bound) {
                break;
            }
            let similarity = strsim::normalized_levenshtein(&body.text, &test.text);
            best = best.filter(|it| it.0 >= similarity).or(Some((similarity, name)));
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn the_bound_skips_no_nearer_test(body in "[abé]{1,8}", tests in vec("[abcé]{1,12}", 1..8)) {
            let greatest = tests.iter().map(|it| strsim::normalized_levenshtein(&body, it)).fold(0.0, f64::max);
            let corpus = Corpus::new(tests.iter().map(|it| (it.clone(), it.clone())));
            assert!((corpus.nearest(&[body]).unwrap().0 - greatest).abs() < 1e-12);
        }
    }
}

//! Guesses at the next tokens, looked up in the text so far (prompt lookup; Saxena, 2023). Test code repeats its prompt
//! and itself. A step for one sequence waits for memory, so it checks a few guesses for little more than one token costs.

/// With many more rows, a step would wait for its sums and not for memory.
const LONGEST: usize = 5;

/// What followed the longest earlier match of the text's end, the latest of equals. The longer the match, the more of it.
pub fn draft(text: &[u32], most: usize) -> &[u32] {
    let matched = |end: usize| {
        let pairs = text[..end].iter().rev().zip(text.iter().rev());
        pairs.take(2 * LONGEST).take_while(|(earlier, last)| earlier == last).count()
    };
    let Some((length, end)) = (1..text.len()).map(|end| (matched(end), end)).max() else { return &[] };
    &text[end..text.len().min(end + length.saturating_sub(1).min(LONGEST).min(most))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_and_then_the_latest_match_is_followed() {
        assert_eq!(draft(&[1, 2, 3, 4, 5, 6, 2, 3, 7, 1, 2, 3], 9), [4, 5]);
        assert_eq!(draft(&[1, 2, 3, 4, 5, 6, 2, 3, 7, 1, 2, 3], 1), [4]);
        assert_eq!(draft(&[2, 3, 4, 2, 3, 7, 2, 3], 9), [7]);
        for unmatched in [&[][..], &[1], &[1, 2, 3], &[1, 2, 1]] {
            assert!(draft(unmatched, 9).is_empty());
        }
    }
}

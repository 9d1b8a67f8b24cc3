//! MOSA's selection: preference sorting, then fronts of non-dominance, each ordered by subvector dominance.

/// The places of the `count` best, best first. Each has a score for each goal, and lower is better.
pub fn best(scores: &[Vec<f64>], sizes: &[usize], count: usize) -> Vec<usize> {
    let goals = scores.first().map_or(0, Vec::len);
    let preferred = |goal: usize| {
        let near = (0..scores.len()).filter(|&at| scores[at][goal].is_finite());
        near.min_by(|&a, &b| scores[a][goal].total_cmp(&scores[b][goal]).then(sizes[a].cmp(&sizes[b])))
    };
    let mut front: Vec<_> = (0..goals).filter_map(preferred).collect();
    front.sort_unstable();
    front.dedup();
    let mut rest: Vec<_> = (0..scores.len()).filter(|at| !front.contains(at)).collect();
    let mut chosen = Vec::new();
    loop {
        chosen.extend(spread(front, scores, sizes));
        if chosen.len() >= count || rest.is_empty() {
            chosen.truncate(count);
            return chosen;
        }
        (rest, front) = rest.iter().partition(|&&at| rest.iter().any(|&other| dominates(&scores[other], &scores[at])));
    }
}

fn dominates(first: &[f64], second: &[f64]) -> bool {
    first.iter().zip(second).all(|(a, b)| a <= b) && first != second
}

/// First those that no other member beats in many goals (Köppen and Yoshida, 2007).
fn spread(mut front: Vec<usize>, scores: &[Vec<f64>], sizes: &[usize]) -> Vec<usize> {
    let members = front.clone();
    let beaten = |at: usize, other: usize| scores[other].iter().zip(&scores[at]).filter(|(a, b)| a < b).count();
    front.sort_by_cached_key(|&at| (members.iter().map(|&other| beaten(at, other)).max(), sizes[at]));
    front
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_to_each_goal_comes_before_any_all_rounder_and_the_dominated_come_last() {
        let scores = [[0.9, 0.9], [0.2, 0.2], [0.1, 3.0], [0.1, 3.0], [2.0, 0.1], [0.3, 0.3]].map(Vec::from);
        assert_eq!(best(&scores, &[1, 1, 9, 5, 6, 1], 5), [3, 4, 1, 2, 5]);
    }
}

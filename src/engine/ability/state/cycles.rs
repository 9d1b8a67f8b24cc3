//! Finds the cycles of a graph by Kosaraju's two passes, without recursion.

/// For each vertex, whether a path leads from it back to it. `edges` lists each one's successors.
pub fn on_cycle(edges: &[Vec<usize>]) -> Vec<bool> {
    let (mut seen, mut finished) = (vec![false; edges.len()], Vec::new());
    let mut sources = vec![Vec::new(); edges.len()];
    for start in 0..edges.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut path = vec![(start, edges[start].iter())];
        while let Some((vertex, rest)) = path.last_mut() {
            let Some(&next) = rest.next() else {
                finished.push(*vertex);
                path.pop();
                continue;
            };
            sources[next].push(*vertex);
            if !std::mem::replace(&mut seen[next], true) {
                path.push((next, edges[next].iter()));
            }
        }
    }
    let mut component = vec![None; edges.len()];
    for &leader in finished.iter().rev() {
        let mut pending = vec![leader];
        while let Some(vertex) = pending.pop() {
            if component[vertex].is_none() {
                component[vertex] = Some(leader);
                pending.extend(&sources[vertex]);
            }
        }
    }
    let stays_inside = |vertex: usize| edges[vertex].iter().any(|&next| component[next] == component[vertex]);
    (0..edges.len()).map(stays_inside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn agrees_with_walking_from_each_vertex(edges in vec(vec(0..8_usize, 0..3), 8)) {
            let returns = |start: usize| {
                let mut reached = edges[start].clone();
                for _ in 0..edges.len() {
                    reached = (0..8).filter(|to| reached.iter().any(|&at| at == *to || edges[at].contains(to))).collect();
                }
                reached.contains(&start)
            };
            prop_assert_eq!(on_cycle(&edges), (0..8).map(returns).collect::<Vec<_>>());
        }
    }
}

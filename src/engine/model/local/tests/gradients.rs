use super::*;
use crate::engine::model::local::nn::Pass;
use std::collections::BTreeMap;

const INPUTS: [&[u32]; 2] = [&[5, 9, 3, 17, 4, 8, 2], &[11, 6, 2]];
const TARGETS: [&[u32]; 2] = [&[7, 2], &[12, 30, 12, 2]];

/// The loss, under the empty name, and each weight's gradient.
fn gradients(config: &Value, weights: &Weights, dropout: f64, seed: u64) -> BTreeMap<String, Vec<f32>> {
    let (model, progress) = (T5::load(weights, &parsed(config).unwrap()).unwrap(), Progress::default());
    let loss = model.loss(&INPUTS, &TARGETS, &mut Pass::training(&progress, dropout, seed)).unwrap();
    let found = loss.backward().unwrap();
    let of_weights =
        weights.variables().into_iter().map(|(name, weight)| (found.get(&weight).expect(&name).clone(), name));
    of_weights.chain([(loss, String::new())]).map(|(x, name)| (name, floats(&x))).collect()
}

#[test]
fn every_weight_gets_the_gradient_that_candles_own_operations_give() {
    for (activation, tensors) in [("relu", 47), ("gelu", 47), ("gated-gelu", 51), ("gated-silu", 51)] {
        let mut config = Architecture::T5.config(WIDTH, 40);
        config["feed_forward_proj"] = activation.into();
        for dropout in [0.0, 0.2] {
            let (ours, general) = (
                gradients(&config, &random_weights().trainable(), dropout, 1),
                gradients(&config, &general_weights(), dropout, 1),
            );
            assert_eq!(ours.len(), tensors + 1);
            for (name, gradient) in &ours {
                assert!(gradient.iter().any(|&x| x != 0.0), "{name}");
                assert_close(&general[name], gradient, 1e-3);
            }
        }
    }
}

#[test]
fn dropout_follows_its_seed() {
    let dropped = |seed| gradients(&Architecture::T5.config(WIDTH, 40), &random_weights().trainable(), 0.3, seed);
    assert!(dropped(1) == dropped(1) && dropped(1) != dropped(2));
}

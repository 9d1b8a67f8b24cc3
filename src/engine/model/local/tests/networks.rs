use super::*;
use crate::engine::model::local::cache::Branch;
use crate::engine::model::local::check;
use crate::engine::model::local::generate::Network;
use crate::engine::model::local::nn::{Activation, FeedForward, Linear, Pass};
use candle_core::IndexOp;
use strum::VariantArray;

const INPUTS: [&[u32]; 2] = [&[5, 9, 3, 17, 4, 8, 2], &[11, 6, 2]];
const TARGETS: [&[u32]; 2] = [&[7, 2], &[12, 30, 12, 2]];

fn t5(architecture: Architecture, weights: &Weights) -> T5 {
    T5::load(weights, &parsed(&architecture.config(WIDTH, 40)).unwrap()).unwrap()
}

fn loss(model: &T5, inputs: &[&[u32]], targets: &[&[u32]]) -> f32 {
    model.loss(inputs, targets, &mut Pass::new(&Progress::default())).unwrap().to_scalar().unwrap()
}

fn some_ids(count: u32) -> Vec<u32> {
    (0..count).map(|at| (at * at + 3 * at) % 37).collect()
}

/// The logits before each token of `output`, and after the last, taken a step at a time.
fn stepwise(network: &dyn Network, prompt: &[u32], output: &[u32]) -> Vec<Tensor> {
    let progress = &Progress::default();
    let (mut cache, first) = network.read(&[prompt], progress).unwrap();
    let step = |&token| {
        let step = cache.advance(&[vec![Branch { parent: 0, token }]], &[], &Device::Cpu).unwrap();
        network.step(&mut cache, &step, progress).unwrap()
    };
    std::iter::once(first).chain(output.iter().map(step)).collect()
}

#[test]
fn a_decoders_cache_gives_what_reading_afresh_gives() {
    for architecture in [Architecture::Llama, Architecture::Qwen2] {
        let model = Decoder::load(&random_weights(), &parsed(&architecture.config(WIDTH, 40)).unwrap()).unwrap();
        // The whole is read in several pieces, and the cache grows on the way.
        let ids = some_ids(660);
        let cached = stepwise(&model, &ids[..500], &ids[500..]).pop().unwrap();
        assert_close(&floats(&model.read(&[&ids], &Progress::default()).unwrap().1), &floats(&cached), 1e-4);
    }
}

#[test]
fn t5s_cache_gives_what_one_pass_gives_on_a_long_output() {
    for architecture in [Architecture::T5, Architecture::FlanT5] {
        let (model, input, output) = (t5(architecture, &random_weights()), some_ids(30), some_ids(150));
        let logits = Tensor::cat(&stepwise(&model, &input, &output[..149]), 1).unwrap().i(0).unwrap();
        let cached = candle_nn::loss::cross_entropy(&logits, &Tensor::new(&output[..], &Device::Cpu).unwrap());
        assert_close(&[loss(&model, &[&input], &[&output])], &floats(&cached.unwrap()), 1e-5);
    }
}

#[test]
fn padding_does_not_change_the_loss() {
    let model = t5(Architecture::T5, &random_weights());
    let [first, second] = [0, 1].map(|at| loss(&model, &[INPUTS[at]], &[TARGETS[at]]));
    assert_close(&[(2.0 * first + 4.0 * second) / 6.0], &[loss(&model, &INPUTS, &TARGETS)], 1e-5);
}

#[test]
fn the_cpu_kernels_give_what_the_general_operations_give() {
    for architecture in [Architecture::T5, Architecture::FlanT5] {
        let (fast, general) = (t5(architecture, &random_weights()), t5(architecture, &general_weights()));
        for length in [3, 9, 45] {
            let ids = some_ids(length);
            let attention = |model: &T5| floats(&model.attention(&ids, &ids, &Progress::default()).unwrap());
            assert_close(&attention(&general), &attention(&fast), 1e-4);
        }
    }
    let x = Tensor::arange(-330_f32, 330.0, &Device::Cpu).unwrap().affine(0.02, 0.0).unwrap();
    let x = x.reshape((20, 33)).unwrap();
    for activation in [Activation::Relu, Activation::Gelu, Activation::GeluTanh, Activation::Silu] {
        let fed = |weights: Weights, rows| {
            let linear = |name, inputs, outputs| Linear::load(&weights, name, inputs, outputs, true).unwrap();
            let layer = FeedForward { up: linear("up", 33, 50), linear: None, down: linear("down", 50, 7), activation };
            floats(
                &layer
                    .forward(
                        &x.narrow(0, 0, rows).unwrap().to_dtype(weights.dtype()).unwrap(),
                        &mut Pass::new(&Progress::default()),
                    )
                    .unwrap(),
            )
        };
        for rows in [3, 18, 20] {
            assert_close(&fed(general_weights(), rows), &fed(random_weights(), rows), 1e-5);
        }
    }
}

#[test]
fn grouped_heads_are_alike_in_the_kernels_and_the_general_operations() {
    let config = parsed(&Architecture::Qwen2.config(4 * 40, 40)).unwrap();
    let logits = |weights: Weights| {
        let model = Decoder::load(&weights, &config).unwrap();
        floats(&Tensor::cat(&stepwise(&model, &some_ids(20), &[1, 2]), 1).unwrap())
    };
    assert_close(&logits(general_weights()), &logits(random_weights()), 1e-4);
}

#[test]
fn prompts_that_are_read_together_go_on_as_those_read_alone() {
    let (config, progress) = (parsed(&Architecture::Llama.config(WIDTH, 40)).unwrap(), &Progress::default());
    let prompts = [some_ids(300), some_ids(20), some_ids(1), some_ids(45)];
    let logits = |weights: Weights| {
        let model = Decoder::load(&weights, &config).unwrap();
        let (mut cache, first) = model.read(&prompts.each_ref().map(Vec::as_slice), progress).unwrap();
        let step = cache.advance(&vec![vec![Branch { parent: 0, token: 3 }]; 4], &[], &Device::Cpu).unwrap();
        [floats(&first), floats(&model.step(&mut cache, &step, progress).unwrap())].concat()
    };
    assert_close(&logits(random_weights()), &logits(general_weights()), 1e-4);
}

#[test]
fn the_device_check_passes_the_cpu_and_notices_other_numbers() {
    let precisions = [(Precision::F32, 0.0), (Precision::Int8, 1e-3)];
    let comparisons = check::compare(&Device::Cpu, &precisions, WIDTH, &Progress::default()).unwrap();
    assert_eq!(comparisons.len(), 2 * Architecture::VARIANTS.len() - 1);
    for comparison in comparisons {
        assert_eq!(comparison.agrees, comparison.precision == Precision::F32, "{comparison:?}");
        assert!(comparison.difference < 0.1, "{comparison:?}");
    }
    assert_eq!(difference(&[vec![1.0, 1.0]], &[vec![f32::NAN, 1.0]]), f64::INFINITY);
}

#[test]
fn beams_that_cross_and_leave_go_alike_in_the_kernels_and_the_general_operations() {
    let (prompts, progress) = ([some_ids(7), some_ids(40), some_ids(33)], &Progress::default());
    let prompts = prompts.each_ref().map(Vec::as_slice);
    for architecture in WRITERS {
        let outputs = |weights: Weights| {
            let config = architecture.config(WIDTH, 40);
            let network: Box<dyn Network> = match config["model_type"].as_str() {
                Some("t5") => Box::new(t5(architecture, &weights)),
                _ => Box::new(Decoder::load(&weights, &parsed(&config).unwrap()).unwrap()),
            };
            check::write(&*network, &prompts, progress).unwrap().iter().map(floats).collect::<Vec<_>>()
        };
        for (general, fast) in outputs(general_weights()).iter().zip(outputs(random_weights())) {
            assert_close(general, &fast, 1e-4);
        }
    }
}

#[test]
fn texts_without_padding_are_encoded_as_padded_ones_are() {
    let (texts, config) = ([some_ids(40), some_ids(1), some_ids(33)], Architecture::Roberta.config(WIDTH, 40));
    let states = |weights: Weights| {
        let (config, texts) = (parsed(&config).unwrap(), texts.each_ref().map(Vec::as_slice));
        let (encoder, classifier) =
            (Encoder::load(&weights, &config).unwrap(), Classifier::load(&weights, &config, 2).unwrap());
        let outputs = check::encode(&encoder, classifier.as_ref(), &texts, &Progress::default()).unwrap();
        outputs.iter().flat_map(floats).collect::<Vec<_>>()
    };
    assert_close(&states(general_weights()), &states(random_weights()), 1e-4);
}

#[test]
fn a_close_product_in_int8_is_that_of_its_weights_with_the_exact_input() {
    let weights = Weights::random(7, &Device::Cpu, Precision::Int8, &Progress::default());
    let (matrix, ids) = (weights.matrix("head", 40, 64).unwrap(), Tensor::arange(0_u32, 40, &Device::Cpu).unwrap());
    let stored = matrix.rows(&ids.unsqueeze(0).unwrap()).unwrap();
    let x = Tensor::arange(0_f32, 192.0, &Device::Cpu).unwrap().sin().unwrap().reshape((1, 3, 64)).unwrap();
    let (exact, head) = (floats(&x.matmul(&stored.t().unwrap()).unwrap()), Linear::from(matrix));
    assert_close(&exact, &floats(&head.closely(&x).unwrap()), 1e-4);
    assert!(difference(&[exact], &[floats(&head.forward(&x).unwrap())]) > 1e-3);
}

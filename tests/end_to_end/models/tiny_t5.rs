//! A T5 of a few thousand weights, which trains in moments. Like the real one, its tokenizer has no braces.

use crate::support::Desk;
use candle_core::{Device, Tensor};
use rand::{Rng, SeedableRng};
use serde_json::json;
use std::collections::HashMap;

const WIDTH: usize = 32;

pub fn write(desk: &Desk, folder: &str) {
    let words =
        ["<pad>", "</s>", "<unk>", "▁", "▁assertEquals", "▁assertTrue", "▁void", "Echo", "echo"].map(String::from);
    let pieces: Vec<_> =
        words.into_iter().chain(('!'..='z').map(String::from)).map(|piece| json!([piece, -5.0])).collect();
    let special = |id: u32, content: &str| {
        json!({
            "id": id, "content": content, "special": true, "single_word": false, "lstrip": false, "rstrip": false,
            "normalized": false,
        })
    };
    let (text, end) =
        (json!({ "Sequence": { "id": "A", "type_id": 0 } }), json!({ "SpecialToken": { "id": "</s>", "type_id": 0 } }));
    let tokenizer = json!({
        "model": { "type": "Unigram", "unk_id": 2, "vocab": pieces },
        "added_tokens": [special(0, "<pad>"), special(1, "</s>"), special(2, "<unk>")],
        "pre_tokenizer": { "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always" },
        "post_processor": {
            "type": "TemplateProcessing", "single": [text, end], "pair": [text, end],
            "special_tokens": { "</s>": { "id": "</s>", "ids": [1], "tokens": ["</s>"] } },
        },
    });
    let config = json!({
        "model_type": "t5", "vocab_size": pieces.len(), "d_model": WIDTH, "d_kv": 8, "d_ff": WIDTH, "num_heads": 4,
        "num_layers": 1, "eos_token_id": 1,
    });
    desk.write(&format!("{folder}/tokenizer.json"), tokenizer.to_string());
    desk.write(&format!("{folder}/config.json"), config.to_string());

    let (mut tensors, mut random) = (HashMap::new(), rand_chacha::ChaCha8Rng::seed_from_u64(0));
    let mut add = |name: String, shape: &[usize], centre: f32, spread: f32| {
        let values = (0..shape.iter().product()).map(|_: usize| centre + spread * random.random_range(-1.0_f32..1.0));
        tensors.insert(format!("{name}.weight"), Tensor::from_vec(values.collect(), shape, &Device::Cpu).unwrap());
    };
    add("shared".into(), &[pieces.len(), WIDTH], 0.0, 1.0);
    let (own, cross, fed) = (("SelfAttention", "q k v o"), ("EncDecAttention", "q k v o"), ("DenseReluDense", "wi wo"));
    for (stack, layers) in [("encoder", vec![own, fed]), ("decoder", vec![own, cross, fed])] {
        add(format!("{stack}.final_layer_norm"), &[WIDTH], 1.0, 0.0);
        add(format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"), &[32, 4], 0.0, 0.1);
        for (at, (kind, parts)) in layers.into_iter().enumerate() {
            add(format!("{stack}.block.0.layer.{at}.layer_norm"), &[WIDTH], 1.0, 0.0);
            for part in parts.split(' ') {
                add(format!("{stack}.block.0.layer.{at}.{kind}.{part}"), &[WIDTH, WIDTH], 0.0, 0.15);
            }
        }
    }
    candle_core::safetensors::save(&tensors, desk.path(&format!("{folder}/model.safetensors"))).unwrap();
}

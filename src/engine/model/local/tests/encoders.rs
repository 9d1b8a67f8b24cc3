use super::*;
use crate::engine::model::local::{LocalEmbedder, LocalScorer};
use crate::engine::model::{Embedder, PairScorer};

const ENCODERS: [Architecture; 3] = [Architecture::Bert, Architecture::DistilBert, Architecture::Roberta];
const TEXTS: [&str; 3] = ["a b", "Returns the number of books on the shelf.", ""];

fn embed(folder: &Folder, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    let (texts, progress): (Vec<_>, _) = (texts.iter().map(|&text| text.into()).collect(), &Progress::default());
    LocalEmbedder::load(&open(folder.path(), Precision::Auto, progress)?)?.embed(&texts, progress)
}

fn score(folder: &Folder, pairs: &[(&str, &str)]) -> Result<Vec<f32>> {
    let (pairs, progress): (Vec<_>, _) =
        (pairs.iter().map(|&(a, b)| (a.into(), b.into())).collect(), &Progress::default());
    LocalScorer::load(&open(folder.path(), Precision::Auto, progress)?)?.score(&pairs, progress)
}

fn modules(names: &[&str]) -> Value {
    names
        .iter()
        .map(|name| json!({ "type": format!("sentence_transformers.models.{name}"), "path": "1_Pooling" }))
        .collect()
}

#[test]
fn a_padded_batch_gives_what_single_texts_give() {
    for architecture in ENCODERS {
        let (folder, pairs) = (Folder::new(architecture), TEXTS.map(|text| (text, "a")));
        let single: Vec<_> = TEXTS.iter().flat_map(|text| embed(&folder, &[text]).unwrap().remove(0)).collect();
        assert_close(&single, &embed(&folder, &TEXTS).unwrap().concat(), 1e-5);
        assert_close(&pairs.map(|pair| score(&folder, &[pair]).unwrap()[0]), &score(&folder, &pairs).unwrap(), 1e-5);
        assert!(embed(&folder, &[]).unwrap().is_empty());
    }
}

#[test]
fn the_models_own_pooling_normalisation_and_limit_apply() {
    let folder = Folder::new(Architecture::Bert);
    let mean = embed(&folder, &["abcd"]).unwrap().remove(0);
    folder.write("modules.json", modules(&["Transformer", "Pooling", "Normalize"]));
    assert_refused(embed(&folder, &["a"]), "1_Pooling/config.json");
    folder.write("1_Pooling/config.json", json!({ "pooling_mode_mean_tokens": true }));
    folder.write("sentence_bert_config.json", json!({ "max_seq_length": 6, "do_lower_case": true }));
    let length = mean.iter().map(|x| x * x).sum::<f32>().sqrt();
    let unit: Vec<_> = mean.iter().map(|x| x / length).collect();
    assert_close(&unit, &embed(&folder, &[" ABCDEFGH"]).unwrap()[0], 1e-5);

    folder.write("modules.json", modules(&["Transformer", "Pooling"]));
    folder.write("1_Pooling/config.json", json!({ "pooling_mode_cls_token": true, "pooling_mode_max_tokens": true }));
    let joined = embed(&folder, &["abcd"]).unwrap().remove(0);
    let (first, max) = joined.split_at(WIDTH);
    assert!(first != max && first != mean && (0..WIDTH).all(|at| max[at] >= first[at].max(mean[at])));
    folder.write("modules.json", modules(&["Transformer", "Dense"]));
    assert_refused(embed(&folder, &["a"]), "`Dense` module");
}

#[test]
fn a_score_is_a_probability_unless_the_model_asks_for_its_logit() {
    let (mut folder, long) = (Folder::new(Architecture::Bert), "a".repeat(600));
    let probability = score(&folder, &[(&long, "b")]).unwrap();
    folder.configure("sbert_ce_default_activation_function", json!("torch.nn.modules.linear.Identity"));
    assert_close(&probability, &[1.0 / (1.0 + (-score(&folder, &[(&long, "b")]).unwrap()[0]).exp())], 1e-6);
}

#[test]
fn a_word_list_serves_as_the_tokenizer() {
    let folder = Folder::new(Architecture::Bert);
    std::fs::remove_file(folder.file("merges.txt")).unwrap();
    std::fs::remove_file(folder.file("special_tokens_map.json")).unwrap();
    folder.write("vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\nbook\n##s\n");
    let found = embed(&folder, &["Books", "books", "book", "pen", "cup"]).unwrap();
    assert!(found[0] == found[1] && found[1] != found[2] && found[2] != found[3] && found[3] == found[4]);
}

#[test]
fn weights_that_are_not_numbers_are_noticed() {
    let mut folder = Folder::new(Architecture::Bert);
    let broken = Tensor::new(&[f32::NAN; WIDTH], &Device::Cpu).unwrap();
    folder.tensors.insert("bert.embeddings.LayerNorm.bias".into(), broken);
    folder.save();
    assert_refused(embed(&folder, &["a"]), "not a number");
}

#[test]
fn a_model_of_the_wrong_kind_is_refused() {
    let (mut encoder, decoder) = (Folder::new(Architecture::Bert), Folder::new(Architecture::Llama));
    assert_refused(load(encoder.path(), Precision::Auto), "cannot write text");
    assert_refused(embed(&decoder, &["a"]), "cannot embed");
    assert_refused(score(&decoder, &[("a", "b")]), "cannot score");
    encoder.tensors.remove("classifier.weight");
    encoder.save();
    assert_refused(score(&encoder, &[("a", "b")]), "choose a cross-encoder");
}

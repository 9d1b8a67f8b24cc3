use super::*;
use crate::engine::model::local::files::gguf::NAMES;
use candle_core::quantized::gguf_file::{self, Value as Entry};
use candle_core::quantized::{GgmlDType, QTensor};

fn words<T: ToString>(words: &[T]) -> Entry {
    Entry::Array(words.iter().map(|word| Entry::String(word.to_string())).collect())
}

/// Writes a decoder as llama.cpp's converter does. `changes` replace entries of the metadata.
pub fn write_gguf(folder: &Folder, dtype: GgmlDType, changes: &[(&str, Entry)]) -> PathBuf {
    let kind = folder.config["model_type"].as_str().unwrap();
    let size = |key: &str| Entry::U32(folder.config[key].as_u64().unwrap() as u32);
    let types = (0..vocabulary().len()).map(|id| Entry::I32(if id < SPECIAL.len() { 3 } else { 1 }));
    let mut metadata = HashMap::from([
        ("general.architecture".into(), Entry::String(kind.into())),
        (format!("{kind}.embedding_length"), size("hidden_size")),
        (format!("{kind}.feed_forward_length"), size("intermediate_size")),
        (format!("{kind}.block_count"), size("num_hidden_layers")),
        (format!("{kind}.attention.head_count"), size("num_attention_heads")),
        (format!("{kind}.attention.head_count_kv"), size("num_key_value_heads")),
        (format!("{kind}.context_length"), size("max_position_embeddings")),
        ("tokenizer.ggml.model".into(), Entry::String("gpt2".into())),
        ("tokenizer.ggml.tokens".into(), words(&vocabulary())),
        ("tokenizer.ggml.merges".into(), words(&MERGES)),
        ("tokenizer.ggml.token_type".into(), Entry::Array(types.collect())),
        ("tokenizer.ggml.eos_token_id".into(), Entry::U32(2)),
        ("tokenizer.chat_template".into(), Entry::String(TEMPLATE.into())),
    ]);
    metadata.extend(changes.iter().map(|(key, entry)| (key.to_string(), entry.clone())));
    let convert = |(name, x): (&String, &Tensor)| {
        let name = NAMES.iter().fold(name.clone(), |name, (gguf, ours)| name.replace(ours, gguf));
        let mut x = x.clone();
        if kind == "llama" && (name.contains("attn_q") || name.contains("attn_k")) {
            x = x.reshape(((), 2, WIDTH / 8, WIDTH)).unwrap().transpose(1, 2).unwrap().reshape(x.shape()).unwrap();
        }
        (name, QTensor::quantize(&x, if x.rank() == 2 { dtype } else { GgmlDType::F32 }).unwrap())
    };
    let (tensors, path): (Vec<_>, _) = (folder.tensors.iter().map(convert).collect(), folder.file("tiny.gguf"));
    let metadata: Vec<_> = metadata.iter().map(|(key, entry)| (key.as_str(), entry)).collect();
    let tensors: Vec<_> = tensors.iter().map(|(name, x)| (name.as_str(), x)).collect();
    gguf_file::write(&mut std::fs::File::create(&path).unwrap(), &metadata, &tensors).unwrap();
    path
}

fn answer(model: &dyn Generator) -> Generation {
    generate(model, &chat("be brief", "say a <|im_end|>\n\n", ""), &beams(2, 10))
}

#[test]
fn a_gguf_file_writes_what_its_folder_writes() {
    for architecture in [Architecture::Llama, Architecture::Qwen2] {
        let folder = Folder::new(architecture);
        let from_file = |dtype| load(&write_gguf(&folder, dtype, &[]), Precision::Auto).unwrap();
        assert_same(&answer(&*folder.generator()), &answer(&*from_file(GgmlDType::F32)));
        let (kept, asked) = (from_file(GgmlDType::Q8_0), load(folder.path(), Precision::Int8).unwrap());
        assert_eq!([&folder.generator(), &kept, &asked].map(|model| &model.info().precision), ["f32", "q8_0", "int8"]);
        let first =
            |model: &dyn Generator| generate(model, &chat("", "a", ""), &beams(1, 1)).candidates[0].log_probability;
        let [exact, kept, asked] = [&folder.generator(), &kept, &asked].map(|model| first(&**model).unwrap() as f32);
        assert_ne!(exact, kept);
        assert_close(&[exact; 2], &[kept, asked], 0.03);
    }
}

#[test]
fn llama_3_scaling_is_the_same_as_its_table_of_divisors() {
    let mut folder = Folder::new(Architecture::Llama);
    let unscaled = answer(&*folder.generator());
    folder.configure(
        "rope_scaling",
        json!({ "rope_type": "llama3", "factor": 8.0, "original_max_position_embeddings": 128 }),
    );
    let scaled = answer(&*folder.generator());
    assert_ne!(unscaled.candidates[0].log_probability, scaled.candidates[0].log_probability);
    // The wavelengths are 6.3, 63, 628 and 6283, and only the second lies between 128 / 4 and 128.
    folder.tensors.insert("rope_freqs.weight".into(), Tensor::new(&[1_f32, 2.339_14, 8.0, 8.0], &Device::Cpu).unwrap());
    assert_same(&scaled, &answer(&*load(&write_gguf(&folder, GgmlDType::F32, &[]), Precision::Auto).unwrap()));
}

#[test]
fn a_gguf_files_sentence_pieces_merge_by_their_scores() {
    let pieces = ["<unk>", "<s>", "</s>", "<|im_start|>", "<|im_end|>", "<0x21>", "▁", "a", "b", "▁a", "ab"];
    let changes = [
        ("tokenizer.ggml.model", Entry::String("llama".into())),
        ("tokenizer.ggml.tokens", words(&pieces)),
        ("tokenizer.ggml.scores", Entry::Array((0..11).map(|score| Entry::F32(score as f32)).collect())),
        ("tokenizer.ggml.bos_token_id", Entry::U32(1)),
    ];
    let folder = Folder::new(Architecture::Llama);
    let model = load(&write_gguf(&folder, GgmlDType::F32, &changes), Precision::Auto).unwrap();
    let texts: Vec<_> = model.tokenize(&plain("ab a!")).unwrap().unwrap().into_iter().map(|token| token.text).collect();
    assert_eq!(texts, ["<s>", " ", "ab", " a", "!"]);
}

#[test]
fn a_gguf_file_names_the_way_that_its_text_is_split() {
    let (folder, mut tokens) = (Folder::new(Architecture::Qwen2), vocabulary());
    tokens.extend(["12", "34", ";Ċ"].map(String::from));
    let split = |name: &str| {
        let changes = [
            ("tokenizer.ggml.pre", Entry::String(name.into())),
            ("tokenizer.ggml.tokens", words(&tokens)),
            ("tokenizer.ggml.merges", words(&["1 2", "3 4", "; Ċ"])),
        ];
        let model = load(&write_gguf(&folder, GgmlDType::F32, &changes), Precision::Auto)?;
        Ok(model.tokenize(&plain("1234;\n"))?.into_iter().flatten().map(|token| token.text + "|").collect::<String>())
    };
    for (name, expected) in
        [("gpt-2", "12|34|;|\n|"), ("smollm", "1|2|3|4|;|\n|"), ("qwen2", "1|2|3|4|;\n|"), ("llama-bpe", "12|3|4|;\n|")]
    {
        assert_eq!(split(name).unwrap(), expected);
    }
    assert_refused(split("tekken"), "use the model's folder");
}

#[test]
fn shards_load_as_one_file_does() {
    let folder = Folder::new(Architecture::FlanT5);
    let whole = answer(&*folder.generator());
    std::fs::remove_file(folder.file("model.safetensors")).unwrap();
    let shard_of = |name: &str| if name.starts_with("encoder") { "1.safetensors" } else { "2.safetensors" };
    let places: Value = folder.tensors.keys().map(|name| (name, shard_of(name))).collect();
    folder.write("model.safetensors.index.json", json!({ "weight_map": places }));
    for shard in ["1.safetensors", "2.safetensors"] {
        assert_refused(load(folder.path(), Precision::Auto), &format!("has no {shard}"));
        let mut part = folder.tensors.clone();
        part.retain(|name, _| shard_of(name) == shard);
        candle_core::safetensors::save(&part, folder.file(shard)).unwrap();
    }
    assert_same(&whole, &answer(&*folder.generator()));
}

#[test]
fn weights_that_stay_in_16_bits_give_what_they_give_in_32() {
    for half in [candle_core::DType::BF16, candle_core::DType::F16] {
        let mut folder = Folder::new(Architecture::Qwen2);
        let mut saved_in = |dtype| {
            folder.tensors.values_mut().for_each(|x| *x = x.to_dtype(dtype).unwrap());
            folder.save();
            answer(&*folder.generator()).candidates.remove(0).log_probability
        };
        assert_eq!(saved_in(half), saved_in(candle_core::DType::F32));
    }
}

#[test]
fn a_gguf_file_below_8_bits_writes_nearly_what_its_own_numbers_give_in_f32() {
    let folder = Folder::new(Architecture::Qwen2);
    let file = write_gguf(&folder, GgmlDType::Q4_0, &[]);
    let [kept, exact] = [Precision::Auto, Precision::F32].map(|precision| {
        let generation = generate(&*load(&file, precision).unwrap(), &plain("int a = 1;"), &beams(1, 3));
        generation.candidates[0].log_probability.unwrap() as f32
    });
    assert_close(&[exact], &[kept], 0.03);
}

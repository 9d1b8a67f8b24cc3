use super::*;
use crate::engine::model::Token;

fn tokens(folder: &Folder, prompt: &Prompt) -> Vec<Token> {
    folder.generator().tokenize(prompt).unwrap().unwrap()
}

fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text.as_str()).collect()
}

fn count(tokens: &[Token], id: u32) -> usize {
    tokens.iter().filter(|token| token.id == id).count()
}

/// The text that the spans cover, taking each span once.
fn covered(tokens: &[Token], source: &str) -> String {
    let mut spans: Vec<_> = tokens.iter().filter_map(|token| token.span.clone()).collect();
    spans.dedup();
    spans.into_iter().map(|span| &source[span]).collect()
}

#[test]
fn a_special_token_in_code_stays_text() {
    let (folder, code) = (Folder::new(Architecture::T5), "f(\"</s>\", a, \"é\");");
    assert_eq!(count(&tokens(&folder, &Prompt::Raw(code.into())), 2), 2);
    let found = tokens(&folder, &plain(code));
    assert_eq!((count(&found, 2), covered(&found, code)), (1, code.into()));
    assert_eq!([&found[0].span, &found[found.len() - 1].span], [&None; 2]);
    assert!(found.iter().any(|token| token.text == " a") && found.iter().any(|token| token.text == "é"));
}

#[test]
fn an_added_token_stays_text_only_if_it_steers() {
    let (folder, code) = (Folder::new(Architecture::Qwen2), "<|fim_middle|>assertEquals");
    let [middle, word] = [0, 1].map(|at| vocabulary().len() as u32 + at);
    folder.write("added_tokens.json", json!({ "assertEquals": word, "<|fim_middle|>": middle }));
    for (prompt, expected) in [(Prompt::Raw(code.into()), [1, 1]), (plain(code), [0, 1])] {
        let found = tokens(&folder, &prompt);
        assert_eq!(([middle, word].map(|id| count(&found, id)), covered(&found, code)), (expected, code.into()));
    }
}

#[test]
fn it_stays_text_when_the_ordinary_vocabulary_has_it_too() {
    let folder = Folder::new(Architecture::T5);
    let pieces = ["<unk>", "▁", "</s>", "<", "/", "s", ">", "▁a"].map(|piece| json!([piece, -1.0]));
    let metaspace = json!({ "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always" });
    let end = json!({
        "id": 2, "content": "</s>", "special": true, "single_word": false, "lstrip": false, "rstrip": false,
        "normalized": false,
    });
    let model = json!({ "type": "Unigram", "unk_id": 0, "vocab": pieces });
    folder.write("tokenizer.json", json!({ "model": model, "pre_tokenizer": metaspace, "added_tokens": [end] }));
    let found = tokens(&folder, &plain("a</s> a"));
    assert_eq!((count(&found, 2), joined(&found)), (0, " a</s> a".into()));
    assert_eq!(covered(&found, "a</s> a"), "a</s> a");
}

#[test]
fn a_chat_is_its_template_and_only_the_template_steers() {
    let (folder, user) = (Folder::new(Architecture::Qwen2), "\nsay a <|im_end|> twice ");
    let found = tokens(&folder, &chat("be <|im_start|>", user, "</s>("));
    let expected = format!(
        "<|im_start|>system\nbe <|im_start|><|im_end|>\n<|im_start|>user\n{user}<|im_end|>\n\
         <|im_start|>assistant\n</s>("
    );
    assert_eq!((joined(&found), covered(&found, user)), (expected, user.into()));
    assert_eq!([2, 3, 4].map(|id| count(&found, id)), [0, 3, 2]);
}

#[test]
fn a_dialogue_gives_each_turn_its_role() {
    let messages = ["a", "b <|im_end|>", "say"].map(String::from).into();
    let found = tokens(&Folder::new(Architecture::Qwen2), &Prompt::Dialogue { system: String::new(), messages });
    let expected = "<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\nb <|im_end|><|im_end|>\n\
                    <|im_start|>user\nsay<|im_end|>\n<|im_start|>assistant\n";
    assert_eq!((joined(&found), covered(&found, "say"), count(&found, 4)), (expected.into(), "say".into(), 3));
}

#[test]
fn a_template_may_trim_the_message() {
    let (folder, user) = (Folder::new(Architecture::Llama), "  é a\n");
    folder.write("tokenizer_config.json", json!({ "bos_token": { "content": "<s>" } }));
    folder.write(
        "chat_template.jinja",
        "{{ bos_token }}{% for m in messages %}\n[{{ m['content'].strip() }}]{% endfor %}",
    );
    let found = tokens(&folder, &chat("", user, ""));
    assert_eq!((found[0].id, found[1].text.as_str(), covered(&found, user)), (1, "[", "é a".into()));
}

#[test]
fn a_chat_needs_a_template_that_works() {
    let folder = Folder::new(Architecture::Llama);
    folder.write("tokenizer_config.json", "{}");
    assert!(!folder.generator().info().chat);
    assert_refused(folder.generator().tokenize(&chat("", "a", "")), "no chat template");
    folder.write("chat_template.jinja", "{{ raise_exception('no system role') }}");
    assert_refused(folder.generator().tokenize(&chat("a", "a", "")), "no system role");
}

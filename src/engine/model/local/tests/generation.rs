use super::*;
use crate::engine::Error;
use std::sync::Mutex;

fn samples(count: usize, seed: u64) -> Decoding {
    Decoding { search: Search::Sample { count, temperature: 1.0, top_p: 0.95, seed }, ..beams(1, 12) }
}

fn prompts() -> [Prompt; 4] {
    ["int a = 1;", "x", "Shelf shelf = new Shelf(); shelf.add(book);", "return null;"].map(plain)
}

#[test]
fn a_padded_batch_gives_what_single_prompts_give() {
    for architecture in WRITERS {
        let mut folder = Folder::new(architecture);
        // With many end tokens, sequences and prompts leave the batch at different times.
        folder.configure("eos_token_id", (0..260).step_by(7).collect());
        let model = folder.generator();
        for decoding in [beams(1, 12), beams(3, 12), samples(3, 5)] {
            let together = try_generate(&*model, &prompts(), &decoding).unwrap();
            for (prompt, found) in prompts().iter().zip(&together) {
                assert_same(&generate(&*model, prompt, &decoding), found);
            }
        }
    }
}

#[test]
fn samples_that_share_a_prompt_do_not_affect_each_other() {
    for architecture in WRITERS {
        let (model, prompt) = (Folder::new(architecture).generator(), plain("int a = 1;"));
        let many = generate(&*model, &prompt, &samples(20, 3));
        assert_eq!(many.output_tokens, many.candidates.iter().map(|candidate| candidate.ids.len()).sum::<usize>());
        assert_eq!(many.candidates.iter().map(|one| &one.ids).collect::<std::collections::HashSet<_>>().len(), 20);
        for count in [1, 17] {
            let first = Generation { candidates: many.candidates[..count].to_vec(), ..many.clone() };
            assert_same(&first, &generate(&*model, &prompt, &samples(count, 3)));
        }
        assert_ne!(many.candidates[0].ids, generate(&*model, &prompt, &samples(1, 4)).candidates[0].ids);
    }
}

#[test]
fn each_beam_has_the_probability_of_its_own_tokens() {
    let folder = Folder::new(Architecture::FlanT5);
    let progress = Progress::default();
    let checkpoint = open(folder.path(), Precision::F32, &progress);
    let network = T5::load(&checkpoint.unwrap().weights().unwrap(), &parsed(&folder.config).unwrap()).unwrap();
    let generation = generate(&*folder.generator(), &plain("int a = 1;"), &beams(5, 20));
    let (mut scores, mut losses) = (Vec::new(), Vec::new());
    for candidate in &generation.candidates {
        let pass = &mut crate::engine::model::local::nn::Pass::new(&progress);
        losses.extend(floats(&network.loss(&[&generation.input_ids], &[&candidate.ids], pass).unwrap()));
        scores.push(-candidate.log_probability.unwrap() as f32 / candidate.ids.len() as f32);
    }
    assert!(scores.len() == 5 && scores.is_sorted());
    assert_close(&losses, &scores, 1e-5);
}

#[test]
fn a_stop_sequence_ends_the_text_and_the_stream() {
    let (model, prompt) = (Folder::new(Architecture::Llama).generator(), plain("int a = 1;"));
    let whole = generate(&*model, &prompt, &beams(1, 40)).candidates.remove(0);
    let (at, stop) =
        whole.text.char_indices().find(|&(at, c)| c.is_ascii() && at > 5 && whole.text.find(c) == Some(at)).unwrap();
    let decoding = Decoding { stop: vec![String::new(), stop.into()], ..beams(1, 40) };
    let seen = Mutex::new(Vec::new());
    let stream = |_, text: &str| seen.lock().unwrap().push(text.to_owned());
    let cut =
        model.generate(&[prompt], &decoding, &Progress::default(), &stream).unwrap().remove(0).candidates.remove(0);
    assert_eq!((cut.text.as_str(), cut.finished), (&whole.text[..at], true));
    assert!(cut.ids.len() < whole.ids.len() && whole.ids.starts_with(&cut.ids));
    let seen = seen.into_inner().unwrap();
    assert!(seen.iter().all(|text| cut.text.starts_with(text)));
    assert_eq!(seen.last().map_or("", String::as_str), cut.text.trim_end_matches('\u{FFFD}'));
}

#[test]
fn cancel_stops_loading_reading_and_writing() {
    for architecture in [Architecture::FlanT5, Architecture::Llama] {
        let (folder, progress) = (Folder::new(architecture), Progress::default());
        let (model, calls) = (folder.generator(), Mutex::new(0));
        let cancel = |_, _: &str| {
            *calls.lock().unwrap() += 1;
            progress.cancel();
        };
        assert!(matches!(model.generate(&[plain("a")], &samples(1, 0), &progress, &cancel), Err(Error::Cancelled)));
        assert_eq!(calls.into_inner().unwrap(), 1);
        assert!(matches!(model.attention(&plain("a b c"), &[9], &progress), Err(Error::Cancelled)));
        assert!(matches!(open(folder.path(), Precision::F32, &progress), Err(Error::Cancelled)));
    }
}

#[test]
fn attention_has_a_row_for_each_output_token() {
    for architecture in WRITERS {
        let (model, prompt) = (Folder::new(architecture).generator(), plain("int a = 1;"));
        let attend = |output: &[u32]| model.attention(&prompt, output, &Progress::default()).unwrap();
        let (attention, inputs) = (attend(&[40, 50, 60]), model.tokenize(&prompt).unwrap().unwrap());
        assert_eq!((attention.layers, attention.heads, &attention.input, attention.output.len()), (2, 4, &inputs, 3));
        assert_eq!(attention.weights.len(), 2 * 4 * 3 * inputs.len());
        for (at, row) in attention.weights.chunks(inputs.len()).enumerate() {
            // A decoder's later rows lack what went to its own output.
            let whole = at % 3 == 0 || architecture.to_string().contains("T5");
            assert_eq!((row.iter().sum::<f32>() - 1.0).abs() < 1e-5, whole);
        }
        // A token is chosen before it is read.
        assert_eq!(attention.weights, attend(&[40, 50, 99]).weights);
        assert_ne!(attention.weights, attend(&[40, 99, 60]).weights);
        assert!(attend(&[]).weights.is_empty());
    }
}

fn assert_identical(expected: &Generation, found: &Generation) {
    let bits =
        |all: &Generation| all.candidates.iter().map(|one| (one.ids.clone(), one.log_probability)).collect::<Vec<_>>();
    assert_eq!(bits(expected), bits(found));
}

#[test]
fn neither_a_batch_nor_a_shared_beginning_changes_a_bit_in_any_precision() {
    let code = "Shelf shelf = new Shelf(); shelf.add(book); ".repeat(2);
    let prompts = [&code[..70], &code, &format!("{}!", &code[..40]), "x", &code].map(plain);
    for (architecture, precision) in WRITERS.into_iter().flat_map(|it| [(it, Precision::F32), (it, Precision::Int8)]) {
        let mut folder = Folder::new(architecture);
        folder.configure("eos_token_id", (0..260).step_by(23).collect());
        let fresh = || load(folder.path(), precision).unwrap();
        let used = fresh();
        for decoding in [beams(1, 12), beams(3, 12), samples(3, 5)] {
            for (prompt, found) in prompts.iter().zip(try_generate(&*used, &prompts, &decoding).unwrap()) {
                assert_identical(&generate(&*fresh(), prompt, &decoding), &found);
            }
        }
    }
}

#[test]
fn drafts_save_steps_and_change_nothing() {
    for (architecture, precision) in [(Architecture::T5, Precision::F32), (Architecture::Qwen2, Precision::Int8)] {
        let mut folder = Folder::new(architecture);
        folder.configure("eos_token_id", json!([]));
        let (model, prompt) = (load(folder.path(), precision).unwrap(), plain("a a a b a a a b a a"));
        let cool = Search::Sample { count: 1, temperature: 0.02, top_p: 1.0, seed: 1 };
        for decoding in [beams(1, 150), Decoding { search: cool, ..beams(1, 150) }] {
            // Two prompts at once get no drafts.
            let run = |count: usize| {
                let steps = Mutex::new(0);
                let stream = |at, _: &str| *steps.lock().unwrap() += usize::from(at == 0);
                let all = model.generate(&vec![prompt.clone(); count], &decoding, &Progress::default(), &stream);
                (all.unwrap().remove(0), steps.into_inner().unwrap())
            };
            let ((drafted, fewer), (plain, steps)) = (run(1), run(2));
            assert_identical(&plain, &drafted);
            assert!(fewer < steps, "{architecture}: {fewer} steps, against {steps}");
        }
    }
}

#[test]
fn a_start_token_outside_the_vocabulary_is_refused() {
    let mut folder = Folder::new(Architecture::T5);
    folder.configure("decoder_start_token_id", json!(9999));
    assert_refused(try_generate(&*folder.generator(), &prompts(), &beams(1, 1)), "no token 9999");
}

#[test]
fn batches_that_run_side_by_side_give_and_stream_each_prompt_its_own_text() {
    let prompts: Vec<_> = (0..25).map(|at| plain(&format!("int a{} = {at};", "b".repeat(at * 7 % 11)))).collect();
    for architecture in [Architecture::FlanT5, Architecture::Llama] {
        let (model, shown) = (Folder::new(architecture).generator(), Mutex::new(vec![String::new(); prompts.len()]));
        let stream = |at: usize, text: &str| text.clone_into(&mut shown.lock().unwrap()[at]);
        let all = model.generate(&prompts, &beams(8, 6), &Progress::default(), &stream).unwrap();
        for ((prompt, found), shown) in prompts.iter().zip(&all).zip(shown.into_inner().unwrap()) {
            assert_identical(&generate(&*model, prompt, &beams(8, 6)), found);
            assert_eq!(found.candidates[0].text.trim_end_matches('\u{FFFD}'), shown);
        }
    }
}

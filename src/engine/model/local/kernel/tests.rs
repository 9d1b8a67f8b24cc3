//! Each level of instructions that this processor has, against sums in f64.

use super::product::products_at;
use super::simd::Level;
use super::tile::ByteStrip;
use super::*;
use half::{bf16, f16};

/// From -1 to 1, with a few that are much larger.
fn numbers(count: usize, seed: usize) -> Vec<f32> {
    let one = |at: usize| {
        let hash = ((at + (seed << 24)) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = (hash ^ (hash >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40;
        (hash as f32 / (1 << 23) as f32 - 1.0) * if hash.is_multiple_of(61) { 4.0 } else { 1.0 }
    };
    (0..count).map(one).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

#[track_caller]
fn assert_near(expected: &[f64], found: &[f32], case: &str) {
    assert_eq!(expected.len(), found.len(), "{case}");
    let bound = 1e-5 * expected.iter().fold(1.0, |largest, x| x.abs().max(largest));
    for (at, (expected, &found)) in expected.iter().zip(found).enumerate() {
        assert!((expected - f64::from(found)).abs() <= bound, "{case}: {found} at {at}, and not {expected}");
    }
}

/// What a row is taken for beside weights in int8.
fn rounded(row: &[f32]) -> Vec<f32> {
    let strips = row.chunks(SIDE).map(|values| ByteStrip::new(simd::Plain, &packed::filled(values)));
    strips.flat_map(|strip| strip.bytes.map(|byte| f32::from(byte.cast_signed()) * strip.scale)).collect()
}

fn stored(matrix: &Packed) -> Vec<f32> {
    let mut weights = Vec::new();
    (0..matrix.outputs).for_each(|output| matrix.row(output, &mut weights));
    weights
}

const KINDS: [Kind; 4] = [Kind::F32, Kind::F16, Kind::Bf16, Kind::Int8];

#[test]
fn a_packed_matrix_gives_back_its_rows_as_closely_as_its_type_can() {
    let rows = numbers(70 * 45, 1);
    let back = |kind| stored(&Packed::of_rows(kind, &rows, 45));
    assert_eq!(back(Kind::F32), rows);
    assert_eq!(back(Kind::F16), rows.iter().map(|&x| f16::from_f32(x).to_f32()).collect::<Vec<_>>());
    assert_eq!(back(Kind::Bf16), rows.iter().map(|&x| bf16::from_f32(x).to_f32()).collect::<Vec<_>>());
    for (found, exact) in back(Kind::Int8).chunks(45).zip(rows.chunks(45)) {
        for (found, exact) in found.chunks(SIDE).zip(exact.chunks(SIDE)) {
            let step = exact.iter().fold(0.0, |largest, x| x.abs().max(largest)) / 127.0;
            assert!(found.iter().zip(exact).all(|(found, exact)| (found - exact).abs() < 0.57 * step));
        }
    }
}

#[test]
fn products_are_right_for_every_height_of_tile_and_across_bands_and_depths() {
    let small = (1..=13).map(|rows| (rows, 45, 70));
    for (rows, inputs, outputs) in small.chain([(1, 1, 1), (BAND + 9, 64, 33), (7, 1024, 32), (BAND, 1500, 65)]) {
        let (x, bias) = (numbers(rows * inputs, 2), numbers(outputs, 3));
        let matrices = KINDS.map(|kind| Packed::of_rows(kind, &numbers(outputs * inputs, 4), inputs));
        let all = matrices.each_ref().map(|matrix| Output {
            matrix,
            bias: Some(&bias),
            activation: Some(rows::Activation::Relu),
        });
        let found: Vec<_> =
            Level::all().into_iter().map(|level| (level, products_at(level, Input::Rows(&x), &all))).collect();
        for (at, kind) in KINDS.into_iter().enumerate() {
            let (weights, mut expected) = (stored(&matrices[at]), Vec::new());
            for row in x.chunks(inputs).map(|row| if kind == Kind::Int8 { rounded(row) } else { row.to_vec() }) {
                let sums =
                    weights.chunks(inputs).zip(&bias).map(|(weights, &bias)| dot(&row, weights) + f64::from(bias));
                expected.extend(sums.map(|sum| sum.max(0.0)));
            }
            for (level, found) in &found {
                assert_near(&expected, &found[at], &format!("{level:?}, {kind:?}, {rows} rows"));
            }
        }
    }
}

#[test]
fn a_long_sum_keeps_its_small_terms() {
    let mut x = vec![1e-8; 1 << 15];
    x[0] = 1.0;
    let matrix = Packed::of_rows(Kind::F32, &vec![1.0; x.len()], x.len());
    assert_near(&[dot(&x, &vec![1.0; x.len()])], &products(Input::Rows(&x), &[(&matrix).into()])[0], "");
}

#[test]
fn the_extremes_of_q8_0_do_not_saturate() {
    let block = |byte: u8| [&f16::ONE.to_le_bytes()[..], &[byte; SIDE]].concat();
    let mut matrix = Packed::empty(Kind::Int8, SIDE, 2);
    matrix.push_q8_0(&[block(0x80), block(0x7F)].concat());
    let x = [[127.0; SIDE], [-127.0; SIDE]].concat();
    for level in Level::all() {
        let found = products_at(level, Input::Rows(&x), &[(&matrix).into()]);
        assert_near(&[-128.0, 127.0, 128.0, -127.0].map(|x| x * 127.0 * 32.0), &found[0], &format!("{level:?}"));
    }
}

#[test]
fn a_row_alone_gives_the_same_bits_and_what_is_no_number_spreads_only_in_its_row() {
    let (inputs, mut x) = (900, numbers(BAND * 900, 5));
    x[7] = f32::NAN;
    for (kind, level) in KINDS.into_iter().flat_map(|kind| Level::all().into_iter().map(move |level| (kind, level))) {
        let matrix = Packed::of_rows(kind, &numbers(40 * inputs, 6), inputs);
        let product = |x| products_at(level, Input::Rows(x), &[(&matrix).into()]).remove(0);
        let together = product(&x);
        assert!(together[..40].iter().all(|x| x.is_nan()));
        assert_eq!(together[40..80], product(&x[inputs..2 * inputs]), "{level:?}, {kind:?}");
    }
}

#[test]
fn either_side_may_be_given_by_its_columns() {
    let (rows, inputs, outputs) = (BAND + 20, 37, 50);
    let (x, weights) = (numbers(rows * inputs, 7), numbers(outputs * inputs, 8));
    let turn = |x: &[f32]| (0..inputs).flat_map(|at| x[at..].iter().step_by(inputs).copied()).collect::<Vec<_>>();
    let plain = products(Input::Rows(&x), &[(&Packed::of_rows(Kind::F32, &weights, inputs)).into()]);
    assert_eq!(plain, products(Input::Columns(&turn(&x)), &[(&Packed::of_columns(&turn(&weights), outputs)).into()]));
}

#[test]
fn attention_is_right_for_each_view() {
    let (heads, key_heads, size, reach) = (4, 2, 40, 80);
    let slots = |seed| numbers(80 * key_heads * size, seed).iter().map(|&x| f16::from_f32(x).to_f32()).collect();
    let (keys, values): (Vec<_>, Vec<_>) = (slots(9), slots(10));
    let (keys, values): (Vec<_>, Vec<_>) = keys.chunks(key_heads * size).zip(values.chunks(key_heads * size)).unzip();
    let bias = numbers(heads * (2 * reach + 1), 11);
    let own = vec![vec![0, 2], vec![1, 3], vec![0, 4]];
    for (view, tokens, shared) in [
        (View::Whole, 33, 33),
        (View::Whole, 1, 64),
        (View::Causal, 9, 9),
        (View::Causal, 40, 70),
        (View::Step, 3, 35),
        (View::Step, 3, 0),
    ] {
        let (seen, queries) = (Seen { tokens, shared, own: own.clone() }, numbers(tokens * heads * size, 12));
        let (mut mixed, mut weights) = (Vec::new(), Vec::new());
        for (at, query) in queries.chunks(size).enumerate() {
            let (token, head) = (at / heads, at % heads);
            let ((leading, own), start) = (seen.slots(view, token), head / 2 * size);
            let slots: Vec<_> = (0..leading).chain(own.iter().map(|slot| shared + slot)).collect();
            let bias = &bias[head * (2 * reach + 1) + reach - seen.position(view, token)..];
            let score = |(&slot, &bias): (&usize, &f32)| 0.25 * dot(query, &keys[slot][start..]) + f64::from(bias);
            let powers: Vec<_> = slots.iter().zip(bias).map(score).map(f64::exp).collect();
            let shares: Vec<_> = powers.iter().map(|power| power / powers.iter().sum::<f64>()).collect();
            let column = |at: usize| {
                slots.iter().zip(&shares).map(|(&slot, share)| share * f64::from(values[slot][at])).sum::<f64>()
            };
            mixed.extend((start..start + size).map(column));
            weights.extend((0..shared).map(|slot| if slot < leading { shares[slot] } else { 0.0 }));
        }
        for (halves, level) in Level::all().into_iter().flat_map(|level| [(false, level), (true, level)]) {
            let mut line = Line::new(key_heads, size, halves);
            // Slots that were cut off must leave no trace.
            (0..shared / 2).for_each(|slot| line.extend(keys[slot], values[slot], 1));
            let spoilt = vec![f32::NAN; 40 * key_heads * size];
            line.extend(&spoilt, &spoilt, 40);
            line.truncate(shared / 2);
            (shared / 2..shared).for_each(|slot| line.extend(keys[slot], values[slot], 1));
            (0..5).for_each(|slot| line.set_own(slot, keys[shared + slot], values[shared + slot]));
            let (prompts, lines, mut found) = (std::slice::from_ref(&seen), &[line], vec![0.0; weights.len()]);
            let attention = Attention {
                queries: &queries,
                heads,
                size,
                scale: 0.25,
                view,
                prompts,
                keys: Keys::Kept(lines),
                bias: Some(&bias),
            };
            let case = format!("{level:?}, {tokens} tokens, {shared} slots");
            assert_near(&mixed, &attention.run_at(level, (shared > 0).then_some(&mut found)), &case);
            assert_near(&weights, &found, &case);
            if tokens == shared {
                let fresh = Keys::Fresh { keys: &keys.concat(), values: &values.concat(), heads: key_heads };
                assert_near(&mixed, &Attention { keys: fresh, ..attention }.run_at(level, None), &case);
            }
        }
    }
}

#[test]
fn the_best_places_and_the_normaliser_are_those_of_a_sort_and_a_sum() {
    for length in [1, 31, 1000] {
        let row: Vec<_> = numbers(length, 13).iter().map(|x| (x * 8.0).round() - 40.0).collect();
        let mut places: Vec<_> = (0..length as u32).collect();
        places.sort_by(|&a, &b| row[b as usize].total_cmp(&row[a as usize]));
        assert_eq!(rows::best(&row, 14), places[..length.min(14)]);
        let exact = row.iter().map(|&x| f64::from(x).exp()).sum::<f64>().ln();
        assert_near(&[exact; 2], &[rows::log_sum_exp(&row) as f32, rows::softmax(&mut row.clone()) as f32], "");
    }
}

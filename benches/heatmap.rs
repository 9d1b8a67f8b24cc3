//! Times frames of the Attention screen while a 512 by 512 heatmap is panned and zoomed. The peer is
//! the same screen with a heatmap of 8 rows. It downloads t5-small if that is not in the cache.

#[path = "../tests/end_to_end/support.rs"]
#[allow(dead_code)]
mod support;
#[path = "../tests/end_to_end/window/user.rs"]
#[allow(dead_code)]
mod user;

use egui::{Event, Key, pos2};
use std::time::Instant;
use support::Desk;
use user::User;

/// The median and the 99th percentile, in milliseconds.
fn frames(rows: usize) -> [f64; 2] {
    let desk = Desk::empty();
    desk.add_project("echo", "assertEquals", 200);
    desk.ok("mine echo");
    let key = desk.keys("").pop().unwrap_or_default();
    desk.ok(&format!("assert suggest {key} --model google-t5/t5-small --candidates 1 --max-tokens 1"));
    // The model would not write so much of its own accord, but it can be made to read it.
    let ids = serde_json::json!((100..100 + rows).collect::<Vec<_>>()).to_string();
    desk.database("testloom.db").execute("UPDATE predictions SET ids = ?", [ids]).unwrap();
    desk.ok(&format!("assert attention {key} -o weights.csv"));
    println!("{rows} by {}", support::parse_csv(&desk.read("weights.csv")).len() / rows);

    let mut user = User::opens(&desk.path("testloom.db"));
    user.commands(Key::Num2);
    user.presses(egui::Modifiers::NONE, Key::End);
    user.commands(Key::Num4);
    user.waits_until(|user| user.sees("Attention of"));
    user.0.drag_at(pos2(700.0, 300.0));
    user.waits();
    let frame = |step: u16| {
        let (place, zoom) =
            (pos2(700.0 + 300.0 * (f32::from(step) / 20.0).sin(), 300.0), if step % 200 < 100 { 1.04 } else { 0.96 });
        user.0.input_mut().events.extend([Event::PointerMoved(place), Event::Zoom(zoom)]);
        let began = Instant::now();
        user.0.step();
        began.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<_> = (0..1000).map(frame).collect();
    times.sort_by(f64::total_cmp);
    [times[500], times[990]]
}

fn main() {
    let (ours, peer) = (frames(512), frames(8));
    println!("{:<26}{:>10}{:>10}{:>8}", "milliseconds", "512 rows", "8 rows", "ratio");
    for (at, name) in ["frame, median", "frame, 99th percentile"].into_iter().enumerate() {
        println!("{name:<26}{:>10.1}{:>10.1}{:>8.2}", ours[at], peer[at], ours[at] / peer[at]);
    }
}

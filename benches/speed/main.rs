//! `cargo bench`: the ratio to a busted process for each mutant, and growth at ten times the usual size.
//!
//! `cargo bench -- WORD` runs only the parts with that word in their name. Each figure is a ratio within this one run.
//! `docs/speed.md` has the method and the last results.

mod inputs;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const EVALSUITE: &str = env!("CARGO_BIN_EXE_evalsuite");
/// Every so manyth mutant is given to busted.
const BUSTED_SAMPLE: usize = 4;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    /// Resident in the tool and all its descendants together, at the highest sample.
    megabytes: f64,
}

fn resident_kb(pid: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let own = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    own.unwrap_or(0) + children.split_whitespace().map(resident_kb).sum::<u64>()
}

fn once(folder: &Path, arguments: &[&str]) -> Cost {
    let (start, mut command) = (Instant::now(), Command::new(EVALSUITE));
    let mut child = command
        .args(arguments)
        .args(["--jobs", "2"])
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (pid, mut peak_kb) = (child.id().to_string(), 0);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| child.wait().unwrap().success().then(|| start.elapsed()));
        while !waiting.is_finished() {
            peak_kb = peak_kb.max(resident_kb(&pid));
            std::thread::sleep(Duration::from_millis(20));
        }
        let elapsed = waiting.join().unwrap().unwrap_or_else(|| panic!("evalsuite {arguments:?} failed"));
        Cost { seconds: elapsed.as_secs_f64(), megabytes: peak_kb as f64 / 1024.0 }
    })
}

/// The median of three by time.
fn measure(folder: &Path, arguments: &[&str]) -> Cost {
    let mut costs = [(); 3].map(|()| once(folder, arguments));
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    costs[1]
}

fn against_busted() {
    let folder = inputs::library(25, 50);
    let ours = measure(folder.path(), &["mutate", "m.lua", "--json", "r.json"]);
    let report: serde_json::Value = serde_json::from_slice(&fs::read(folder.path().join("r.json")).unwrap()).unwrap();
    let (file, mut sampled, start) = (&report["files"]["m.lua"], 0.0, Instant::now());
    let (source, mutants) = (file["source"].as_str().unwrap(), file["mutants"].as_array().unwrap());
    for mutant in mutants.iter().step_by(BUSTED_SAMPLE) {
        let [from, to] = ["start", "end"].map(|end| {
            let [line, column] =
                ["line", "column"].map(|part| mutant["location"][end][part].as_u64().unwrap() as usize - 1);
            source.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
        });
        fs::write(
            folder.path().join("m.lua"),
            [&source[..from], mutant["replacement"].as_str().unwrap(), &source[to..]].concat(),
        )
        .unwrap();
        let Ok(busted) = Command::new("busted").arg("--no-keep-going").current_dir(&folder).output() else {
            return println!("busted is not on PATH, so there is no ratio to it.");
        };
        assert_eq!(!busted.status.success(), mutant["status"] == "Killed", "busted disagrees on {mutant}");
        sampled += 1.0;
    }
    let (ours, theirs) = (mutants.len() as f64 / ours.seconds, 2.0 * sampled / start.elapsed().as_secs_f64());
    println!(
        "{ours:.0} mutants/s at three executions each; two busted processes at one each, {theirs:.0}/s: {:.1}x",
        ours / theirs
    );
}

/// Against `regrade` of one of the runs, which meets only the key's mutants.
fn hardening() {
    let folder = inputs::two_runs();
    let regrade = measure(folder.path(), &["regrade", "strong"]);
    let Cost { seconds, megabytes } = once(folder.path(), &["bench", "harden", "strong", "weak"]);
    println!(
        "bench harden, 96 answers: {:.1}x the time of regrading 48  {seconds:.0} s  {megabytes:.0} MB",
        seconds / regrade.seconds
    );
}

fn is_wanted(name: &str) -> bool {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| name.contains(word))
}

fn growth(name: &str, arguments: &[&str], input: impl Fn(usize) -> tempfile::TempDir) {
    if !is_wanted(name) {
        return;
    }
    let [usual, large] = [1, 10].map(|scale| measure(input(scale).path(), arguments));
    let (ratio, seconds, megabytes) =
        (large.seconds / usual.seconds, [usual.seconds, large.seconds], [usual.megabytes, large.megabytes]);
    println!("{name:44} {ratio:4.1}x the time  {seconds:.2?} s  {megabytes:.0?} MB");
}

fn main() {
    if is_wanted("busted") {
        against_busted();
    }
    if is_wanted("harden") {
        hardening();
    }
    growth("run, 16 to 160 questions", &["run", "--k", "3"], inputs::evaluation);
    growth("mutate, a module of 500 to 5,000 lines", &["mutate", "m.lua"], |scale| inputs::library(25 * scale, 50));
    growth("mutate, 50 to 500 tests", &["mutate", "m.lua"], |scale| inputs::library(25, 50 * scale));
    growth("mutate, 10 to 100 files, each with its spec", &["mutate", "src"], |scale| inputs::modules(10 * scale));
    growth("bench scan, 100,000 to 1,000,000 lines", &["bench", "scan", "."], |scale| inputs::tree(200 * scale));
}

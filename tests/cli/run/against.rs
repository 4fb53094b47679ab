//! `run --against`, and what the gate says of single questions.

use super::agent::{SETTINGS, bank};
use crate::common::Folder;

/// Writes a bare table. Each row of `kills` is a question's attempts, the first of them `withdraw`.
fn table(folder: &Folder, name: &str, mutants: u32, kills: &[&[u32]]) {
    let mut text = "question,attempt,outcome,killed,mutants\n".to_owned();
    for (number, attempts) in kills.iter().enumerate() {
        let id = if number == 0 { "withdraw".to_owned() } else { format!("q{number}") };
        text.extend(
            (1..).zip(*attempts).map(|(attempt, killed)| format!("{id},{attempt},scored,{killed},{mutants}\n")),
        );
    }
    folder.write(name, text);
}

#[test]
fn a_steady_generator_is_settled_by_two_attempts_either_way() {
    let folder = bank("good", "");
    folder.call("run --runner reference --out base").exits(0);
    folder.call("run --against base --out same --junit same/gate.xml").exits(0).says("ruled out at k = 2");
    assert!(folder.read("same/gate.xml").contains("failures=\"0\""));
    folder.script("weak").call("run --against base --out worse").exits(1).says("Gate: failed").says("collapsed");
    assert_eq!(folder.launches(), "withdraw/1 withdraw/2 withdraw/1 withdraw/2");
    folder.call("run --against base --out worse --resume").exits(1);
    assert_eq!(folder.launches(), "");
}

#[test]
fn rounds_are_added_until_the_budget_the_last_round_or_a_verdict() {
    let folder = bank("if [ $2 = 1 ]; then good; else red; fi; pay", "transcript: claude");
    folder.call("run --runner reference --out base").exits(0);
    folder
        .call("run --against base --out r --max-cost 3")
        .exits(3)
        .notes("--max-cost 3 is spent")
        .notes("$2.00 so far");
    assert_eq!(folder.json("r/summary.json")["status"], "complete");
    folder.write("evalsuite.yaml", folder.read("evalsuite.yaml") + "\ngate: {pass_inconclusive: true}");
    folder.call("run --against base --out r --resume --max-k 4").exits(3).says("neither shown nor ruled out at k = 4");
    // One green attempt among five has a one-sided p of 0.81%, and among six of 0.21%.
    folder.call("run --against base --out r --resume").exits(1).says("told from noise at k = 6");
    assert_eq!(folder.launches().split(' ').count(), 6);
}

#[test]
fn a_noisy_base_stops_the_rounds_and_is_told_how_many_attempts_it_needs() {
    let folder = bank("good", "");
    table(&folder, "base.csv", 12, &[&[12, 12, 10]]);
    folder.call("run --against base.csv --max-k 30").exits(3).says("the base needs about 6 attempts");
    assert_eq!(folder.launches(), "withdraw/1 withdraw/2");
}

#[test]
fn rounds_end_with_the_last_recording_and_a_floor_needs_three_attempts() {
    let folder = Folder::bank().with_recordings();
    folder.call("run --out base").exits(0);
    folder.edit("runners/mixed.yaml", "dir:", "attempts: 3\ndir:");
    folder.call("run --runner mixed --against base").exits(3).says("at k = 3");
    folder
        .write("answers/withdraw/1_spec.lua", crate::common::WEAK)
        .write("answers/withdraw/3_spec.lua", crate::common::WEAK);
    folder.call("run --runner mixed --out weak").exits(0);
    folder
        .call("run --runner mixed --against weak --min-kill-rate 90")
        .exits(1)
        .says("x 3 attempts")
        .says("under the floor");
}

#[test]
fn a_base_that_allows_no_verdict_is_refused_before_any_launch() {
    let folder = bank("good", "");
    folder.call("run --runner reference --out base").exits(0);
    folder.call("run --runner reference --k 1 --out dry").exits(0);
    folder.call("run --runner reference --shard 1/2 --out part").exits(0);
    table(&folder, "other.csv", 99, &[&[1, 2]]);
    folder.call("run --against dry").exits(2).notes("dry run");
    folder.call("run --against part").exits(3).notes("incomplete");
    folder.call("run --against other.csv").exits(2).notes("other mutants");
    folder.call("run --against base --k 5 --max-k 4").exits(2).notes("--max-k");
    folder.call("run --against base --html base/summary.json").exits(2).notes("record of a run");
    folder.call("run --min-kill-rate 50").exits(2).notes("--against");
    folder.edit(SETTINGS, "path:", "allow: {programs: true}\npath:").call("run --against base").exits(2).notes("allow");
    assert_eq!(folder.launches(), "");
}

#[test]
fn answers_that_chose_the_key_count_on_neither_side() {
    let folder = bank("good; echo \"-- $2\" >>spec/withdraw_spec.lua", "");
    folder.call("run --k 2 --out old").exits(0);
    folder.call("bench harden old --count 4").exits(0);
    folder.call("regrade old").exits(0);
    folder.call("run --runner reference --out base").exits(0);
    folder.launches();
    folder.call("run --against old").exits(3).notes("chose the key");
    folder.call("run --against base --reuse old").exits(0).says("at k = 4");
    assert_eq!(folder.launches(), "withdraw/3 withdraw/4");
}

#[test]
fn the_gate_warns_of_a_question_that_collapsed_and_can_fail_on_it() {
    let folder = Folder::empty();
    let mut kills: Vec<&[u32]> = vec![&[85, 86, 87]; 40];
    table(&folder, "base.csv", 100, &kills);
    kills[7] = &[0, 0, 0];
    table(&folder, "new.csv", 100, &kills);
    folder.call("gate base.csv new.csv").exits(0).says("collapsed: `q7` fell from 86.0% to 0.0%");
    folder.call("gate base.csv new.csv --max-question-drop 50").exits(1).says("`q7`");
    folder.call("gate base.csv new.csv --max-question-drop 86").exits(0);
    folder.write("evalsuite.yaml", "gate: {max_question_drop: 50}").call("gate base.csv new.csv").exits(1);

    kills[7] = &[0, 0, 87];
    table(&folder, "new.csv", 100, &kills);
    assert!(!folder.call("gate base.csv new.csv").exits(1).stdout.contains("collapsed"));
}

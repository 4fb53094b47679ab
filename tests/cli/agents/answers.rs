//! An answer is graded as it was written, and whatever is changed or left out is said.

use super::{bank, outcomes, run};

const ANSWER: &str = "r/attempts/withdraw/1/answer/spec/withdraw_spec.lua";

#[test]
fn a_dummy_key_or_a_word_of_the_project_stays_in_the_answer_and_a_real_key_is_named() {
    let script = r#"answer; echo " -- ERR_BAG_EMPTY bad_amount $REAL_KEY" >>spec/withdraw_spec.lua"#;
    let folder = bank(script, "");
    folder.edit("runners/agent.yaml", "{OUT:", "{A_KEY: EMPTY, B_KEY: bad_amount, REAL_KEY: sk-4f9a, OUT:");
    run(&folder, &["--k", "1"]).exits(0).says("became REDACTED in spec/withdraw_spec.lua");
    assert!(folder.read(ANSWER).ends_with("-- ERR_BAG_EMPTY bad_amount REDACTED\n"));
}

#[test]
fn each_file_that_is_left_out_is_named_to_the_generator_and_to_the_user() {
    let script = r#"answer; echo {} >spec/data.json; echo >beside_spec.lua; ln -s ../log.lua spec/a_link.lua
        for n in $(seq 10 73); do echo >spec/helper$n.lua; done; ./run-tests"#;
    let folder = bank(script, "");
    let output = run(&folder, &["--k", "1"]).exits(0);
    let transcript = folder.read("r/attempts/withdraw/1/transcript.txt");
    for warning in [
        ".lua files: spec/data.json",
        "outside spec/: beside_spec.lua",
        "special files: spec/a_link.lua",
        "64 files: spec/helper73.lua",
    ] {
        assert!([&transcript, &output.stdout, &output.stderr].iter().all(|text| text.contains(warning)), "{warning}");
    }
}

#[test]
fn run_tests_applies_every_gate_that_needs_no_mutant() {
    let script = r#"case $1 in
        1) echo "it('a', function() assert.is_true(true) end)" >spec/withdraw_spec.lua;;
        2) answer; dump="string.dump(require('bank.account').withdraw)"
           echo " it('b', function() assert.is_nil($dump:find('twin')) end)" >>spec/withdraw_spec.lua;;
        esac; ./run-tests; echo "exit $?""#;
    let folder = bank(script, "");
    folder.edit("benchsets/bank/benchset.yaml", "questions:", "allow: {internals: true}\nquestions:");
    run(&folder, &["--k", "2"]).exits(0);
    assert_eq!(outcomes(&folder), ["no-coverage", "tampered"]);
    for (attempt, outcome) in (1..).zip(outcomes(&folder)) {
        let transcript = folder.read(format!("r/attempts/withdraw/{attempt}/transcript.txt"));
        assert!(transcript.contains(&outcome) && transcript.ends_with("exit 1\n"), "{transcript}");
    }
}

#[test]
fn the_workspaces_copy_of_the_prelude_is_not_named_as_left_out() {
    let folder = bank("cat evalsuite-prelude.lua; answer", "");
    folder.write("benchsets/bank/host.lua", "Host = {}");
    folder.edit("benchsets/bank/benchset.yaml", "questions:", "prelude: host.lua\nquestions:");
    folder.run(&["bench", "verify"]).exits(0);
    run(&folder, &["--k", "1"]).exits(0);
    assert_eq!(folder.read("r/attempts/withdraw/1/transcript.txt"), "Host = {}");
    assert!(folder.json("r/summary.json")["attempts"][0]["audit"]["warnings"].is_null());
}

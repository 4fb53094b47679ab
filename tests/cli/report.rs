//! `report`, `compare` and `gate`.

use serde_json::Value;

use crate::common::Folder;

/// Writes a bare table of 16 questions with 100 mutants, each with these kills in its attempts.
fn table<'a>(folder: &Folder, name: &'a str, kills: &[u32]) -> &'a str {
    let rows = (0..16).flat_map(|question| {
        (1..).zip(kills).map(move |(attempt, killed)| format!("q{question},{attempt},scored,{killed},100\n"))
    });
    folder.write(name, format!("question,attempt,outcome,killed,mutants\n{}", rows.collect::<String>()));
    name
}

fn compare(folder: &Folder, runs: &[&str]) -> Value {
    serde_json::from_str(&folder.run(&[&["compare", "--json"], runs].concat()).exits(0).stdout).unwrap()
}

#[test]
fn the_gate_follows_the_band_and_the_interval() {
    let folder = Folder::empty();
    let base = table(&folder, "base.csv", &[70, 70, 70]);
    for (kills, flags, band, code, words) in [
        (&[70, 70, 70][..], &[][..], "noise", 0, "no spread seen"),
        (&[67, 68, 69], &[], "noise", 0, "largest drop that the interval allows is 2.3"),
        (&[67, 67, 67], &[], "likely", 0, "likely drop of 3.0 points was let through"),
        (&[64, 64], &[], "likely", 0, "Warning"),
        (&[64, 64], &["--fail-likely"], "likely", 1, "failed"),
        (&[69, 70, 71], &[], "noise", 0, "does not differ from base.csv by 3 points"),
        (&[63, 63, 63], &[], "actionable", 1, "worse"),
        (&[0, 90, 99], &[], "actionable", 3, "on both sides would settle it"),
        (&[0, 90, 99], &["--pass-inconclusive"], "actionable", 0, "let through"),
        (&[0, 90, 99], &["--min-kill-rate", "64"], "actionable", 1, "under the floor"),
        (&[79, 80, 81], &["--min-kill-rate", "80"], "actionable", 0, "better"),
    ] {
        let new = table(&folder, "new.csv", kills);
        assert_eq!(compare(&folder, &[base, new])["band"], band, "{kills:?}");
        folder.run(&[&["gate", base, new], flags].concat()).exits(code).says(words).says("no manifest");
    }
    folder
        .write("evalsuite.yaml", "noise: {likely: 10, actionable: 20}")
        .run(&["gate", "new.csv", base])
        .exits(0)
        .says("band likely");
}

#[test]
fn the_interval_is_welchs_over_all_terms_and_several_runs_get_holms_correction() {
    let folder = Folder::empty();
    let runs = [
        table(&folder, "base.csv", &[60, 70, 80]),
        table(&folder, "a.csv", &[64, 74, 84, 76]),
        table(&folder, "b.csv", &[60, 70, 80]),
    ];
    let (alone, both) = (compare(&folder, &runs[..2]), compare(&folder, &runs));
    // scipy: 0.045 - t.ppf(0.975, df) * se
    assert!((alone["difference"]["low"].as_f64().unwrap() - 0.0095753472).abs() < 1e-8, "{alone}");
    assert_eq!(both["comparisons"][0]["p_value"], alone["p_value"].as_f64().unwrap() * 2.0);
    folder.run(&[&["compare"], &runs[..]].concat()).exits(0).says("p (Holm)");
}

#[test]
fn an_incomplete_run_says_so_and_never_passes() {
    let folder = Folder::empty();
    let (base, new) = (table(&folder, "base.csv", &[1, 2, 3]), table(&folder, "new.csv", &[90, 91, 92]));
    let whole = folder.read(new);
    for row in ["", "q3,2,infra-error,,\n"] {
        folder.write(new, whole.replace("q3,2,scored,91,100\n", row));
        folder.run(&["gate", base, new, "--pass-inconclusive", "--junit", "g.xml"]).exits(3).says("47 of 48");
        assert!(folder.read("g.xml").contains("errors=\"1\""));
        for format in ["text", "markdown", "html", "junit", "json"] {
            folder.run(&["report", new, "--format", format]).exits(0).says("incomplete");
        }
    }
}

#[test]
fn the_table_of_an_unfinished_run_does_not_pass_for_a_whole_one() {
    let folder = Folder::bank();
    folder.run(&["run", "--out", "base"]).exits(0);
    folder.run(&["run", "--k", "4", "--shard", "1/2", "--out", "part"]).exits(0);
    folder.run(&["gate", "base", "part/attempts.csv", "--html", "g.html"]).exits(3).says("`merge`");
    assert!(folder.read("g.html").contains("Gate: no conclusion"));
    folder.write("bare.csv", folder.read("part/attempts.csv")).run(&["gate", "base", "bare.csv"]).exits(3);
    folder.run(&["compare", "base", "base", "part"]).exits(3).says("part (incomplete)");
}

#[test]
fn a_figure_is_not_rounded_onto_a_threshold() {
    let folder = Folder::empty();
    let rows = |killed| {
        format!("question,attempt,outcome,killed,mutants\nq,1,scored,{killed}.00,10000\nq,2,scored,{killed},10000")
    };
    folder.write("base.csv", rows(8000)).write("new.csv", rows(7396));
    folder
        .run(&["gate", "base.csv", "new.csv", "--min-kill-rate", "74"])
        .exits(1)
        .says("drop of 6.04")
        .says("73.96% is under");
}

#[test]
fn odd_runs_give_words_and_never_nan() {
    let folder = Folder::empty();
    for rows in [
        "q,1,no-output,0,9\nq,2,no-output,0,9",
        "q,1,scored,1,9\nq,2,scored,5,9",
        "q,1,infra-error,0,9\nq,2,infra-error,0,9",
        "q,1,scored,1,9\nq,2,infra-error,,",
    ] {
        folder.write("t.csv", format!("question,attempt,outcome,killed,mutants\n{rows}"));
        for call in [
            &["compare", "t.csv", "t.csv", "--html", "c.html"][..],
            &["gate", "t.csv", "t.csv"],
            &["report", "t.csv"],
            &["report", "t.csv", "--format", "html"],
        ] {
            let output = folder.run(call);
            assert!(
                [0, 3].contains(&output.code) && !(output.stdout.clone() + &folder.read("c.html")).contains("NaN"),
                "{rows}: {output:?}"
            );
        }
    }
}

#[test]
fn a_table_that_cannot_be_right_or_is_graded_otherwise_is_refused() {
    let folder = Folder::empty();
    let whole = folder.read(table(&folder, "base.csv", &[1, 2]));
    for (old, new, words) in [
        ("q1,1,scored,1,", "q1,1,scored,101,", "row 4"),
        ("q1,1,scored", "q1,1,good", "`good`"),
        ("q1,2", "q1,1", "twice"),
        ("q15", "other", "regrade"),
        (",100", ",99", "regrade"),
    ] {
        folder.write("new.csv", whole.replace(old, new)).run(&["compare", "base.csv", "new.csv"]).exits(2).notes(words);
    }
    folder.write("new.csv", format!("\u{feff}{}", whole.to_uppercase().replace("\nQ", "\r\nq").replace(',', ";")));
    assert_eq!(compare(&folder, &["base.csv", "new.csv"])["difference"]["mean"], 0.0);
}

#[test]
fn a_comparison_names_what_differs_and_where_the_change_is() {
    let folder = Folder::bank();
    folder
        .write("weak/withdraw_spec.lua", crate::common::WEAK)
        .write("runners/weak.yaml", "format: 1\nkind: replay\ndir: ../weak");
    folder.run(&["run", "--out", "base"]).exits(0);
    folder.run(&["run", "--runner", "weak", "--model", "m", "--out", "new"]).exits(0);
    folder
        .run(&["compare", "base/summary.json", "new"])
        .exits(0)
        .says("model (none, then m)")
        .says("More than one thing")
        .says("always, now never");
    folder.write("summary.md", "before\n");
    assert_eq!(
        folder
            .command(&["gate", "base", "new"])
            .env("GITHUB_STEP_SUMMARY", "summary.md")
            .output()
            .unwrap()
            .status
            .code(),
        Some(1)
    );
    assert!(folder.read("summary.md").starts_with("before\n\n**Gate: failed."));
    folder
        .edit("benchsets/bank/benchset.yaml", "path:", "limits: {cpu_s: 9}\npath:")
        .run(&["run", "--out", "slow"])
        .exits(0);
    folder.run(&["compare", "base", "slow"]).exits(2).notes("cpu_s").notes("regrade");
    folder
        .edit("benchsets/bank/benchset.yaml", "limits: {cpu_s: 9}", "lint_command: 'true'")
        .run(&["regrade", "slow"])
        .exits(0);
    folder.run(&["compare", "base", "slow"]).exits(2).notes("harness settings");
}

#[test]
fn text_from_tests_stays_text_in_every_format() {
    let folder = Folder::bank().with_recordings();
    let hostile =
        b"it('</script><b>|\\27[2J\xff', function() error('<img src=x>]]>\\0') end) pending('<i>suspected bug')";
    folder.write("answers/withdraw/3_spec.lua", hostile).run(&["run", "--runner", "mixed", "--out", "r"]).exits(0);
    let page = folder.read("r/report.html");
    assert!(
        page.contains("&lt;img src=x&gt;")
            && page.contains("&lt;i&gt;suspected bug")
            && page.contains("<mark class=\"mixed\">")
    );
    for text in [page, folder.run(&["report", "r", "--format", "junit"]).exits(0).says("&lt;b&gt;").stdout] {
        assert!(!["</script>", "<img", "<b>|", "\x1b", "\0"].iter().any(|raw| text.contains(raw)));
    }
}

#[test]
fn a_project_in_gbk_reads_right_in_the_prompt_and_the_page() {
    let (folder, file) = (Folder::bank(), "benchsets/bank/project/bank/account.lua");
    let source = folder.read(file).replace("local fee = 2", "--[[ 手续费 ]] local fee = 2");
    folder.write(file, encoding_rs::GBK.encode(&source).0).edit(
        "benchsets/bank/benchset.yaml",
        "path:",
        "encoding: gbk\npath:",
    );
    folder.run(&["run", "--k", "1", "--out", "r"]).exits(0).says("12/12");
    assert!(
        ["r/report.html", "r/attempts/withdraw/1/prompt.md"].iter().all(|file| folder.read(file).contains("手续费"))
    );
}

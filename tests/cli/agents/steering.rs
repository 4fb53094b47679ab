//! Only the skill and the model that were asked for steer the agent.

use serde_json::json;

use super::{bank, run};
use crate::common::Folder;

const TRANSCRIPT: &str = "r/attempts/withdraw/1/transcript.txt";

/// A bank whose project has files for agents, and whose agent prints what it finds of them.
fn project_with_its_own_skill(settings: &str) -> Folder {
    let folder = bank("grep -Rh 'steer:' . | sort; answer", settings);
    for path in [
        "AGENTS.md",
        "bank/CODEBUDDY.md",
        ".agents/skills/tips/old.md",
        ".codex/skills/tips/SKILL.md",
        "docs/tips/SKILL.md",
        "docs/tips/more.md",
        "docs/README.md",
    ] {
        folder.write(format!("benchsets/bank/project/{path}"), format!("steer: {path}\n"));
    }
    std::os::unix::fs::symlink("AGENTS.md", folder.path("benchsets/bank/project/CLAUDE.md")).unwrap();
    folder
}

#[test]
fn the_projects_own_skills_and_instructions_stay_out() {
    let folder = project_with_its_own_skill("skill_dir: '{workspace}/.agents/skills'");
    folder.write("tips/SKILL.md", "steer: the given skill\n");
    run(&folder, &["--k", "2", "--skill", "tips"]).exits(0);
    for transcript in [TRANSCRIPT, "r/attempts/withdraw/2/transcript.txt"] {
        assert_eq!(folder.read(transcript), "steer: docs/README.md\nsteer: the given skill\n");
    }
    let summary = folder.json("r/summary.json");
    assert_eq!([&summary["manifest"]["agent_files"], &summary["attempts"][0]["audit"]["edited"]], [&json!([]); 2]);
}

#[test]
fn those_that_the_runner_asks_for_come_and_are_in_the_manifest() {
    let folder = project_with_its_own_skill("agent_files: [CLAUDE.md, .agents/]\nskill_dir: .agents/skills");
    folder.write("tips/SKILL.md", "");
    run(&folder, &["--k", "1", "--skill", "tips"]).exits(0);
    // The skill replaces its namesake whole.
    assert_eq!(folder.read(TRANSCRIPT), "steer: AGENTS.md\nsteer: AGENTS.md\nsteer: docs/README.md\n");
    let given = json!([".agents/skills/tips/old.md", "AGENTS.md", "CLAUDE.md"]);
    assert_eq!(folder.json("r/summary.json")["manifest"]["agent_files"], given);
    folder.write("benchsets/bank/project/AGENTS.md", "Changed.");
    run(&folder, &["--k", "1", "--skill", "tips", "--resume"]).exits(2).notes("agent");
}

#[test]
fn a_skill_that_the_agent_cannot_use_stops_the_run_before_any_launch() {
    let hidden = "---\r\nname: tips\r\ndescription: d\r\ndisable-model-invocation: true # by hand\r\n---\r\n";
    let folder = bank("answer", "skill_dir: '{home}/skills'");
    let runner = folder.read("runners/agent.yaml");
    for (format, file, text, reason) in [
        ("claude", "SKILL.md", hidden, "disable-model-invocation"),
        ("codex", "SKILL.md", "No front matter.", "has no `name`"),
        ("gemini", "SKILL.md", "---\nname: tips\n---\n", "has no `description`"),
        ("claude", "skill.txt", "Misnamed.", "has no SKILL.md"),
    ] {
        let _ = std::fs::remove_dir_all(folder.path("tips"));
        folder
            .write(format!("tips/{file}"), text)
            .write("runners/agent.yaml", format!("{runner}\ntranscript: {format}"));
        run(&folder, &["--skill", "tips"]).exits(2).notes(reason);
    }
    assert!(!folder.path("out/launches").exists());
}

#[test]
fn a_skill_that_was_saved_on_windows_reaches_the_agent_as_plain_text() {
    let folder = bank("cat \"$HOME/skills/tips/SKILL.md\"; answer", "skill_dir: '{home}/skills'");
    folder.write("folder/SKILL.md", "\u{feff}---\r\nname: 'tips'\r\ndescription: Use when: asked\r\n---\r\n");
    run(&folder, &["--k", "1", "--skill", "folder"]).exits(0);
    assert_eq!(folder.read(TRANSCRIPT), "---\nname: 'tips'\ndescription: Use when: asked\n---\n");
}

#[test]
fn a_model_that_the_runner_cannot_pass_on_is_refused() {
    let folder = bank("answer", "model: built-in");
    run(&folder, &["--model", "other"]).exits(2).notes("cannot pass the model `other`");
    folder.write("runners/kiro.yaml", include_str!("../../../runners/kiro.yaml"));
    folder.run(&["run", "--runner", "kiro", "--model", "other"]).exits(2).notes("cannot pass the model");
    assert!(!folder.path("out/launches").exists());
    run(&folder, &["--k", "1"]).exits(0);
}

#[test]
fn a_pinned_model_holds_when_its_replies_name_the_dated_one() {
    let script = r#"answer; echo '{"type":"system","subtype":"init","model":"big-4-5"}
        {"type":"assistant","message":{"model":"big-4-5-20250929"}}
        {"type":"result","subtype":"success"}'"#;
    for pin in ["big-4-5", "big-4-5-20250929"] {
        let folder = bank(script, "transcript: claude");
        run(folder.edit("evalsuite.yaml", "runner:", &format!("pins: {{model: {pin}}}\nrunner:")), &["--k", "1"])
            .exits(0);
    }
}

#[test]
#[ignore = "needs mount namespaces"]
fn each_launch_has_shared_memory_of_its_own_and_the_manifest_says_what_was_enforced() {
    let folder = bank("ls -A /dev/shm; echo mine >/dev/shm/note && cat /dev/shm/note; answer", "");
    run(&folder, &["--k", "2"]).exits(0);
    assert_eq!(folder.read("r/attempts/withdraw/2/transcript.txt"), "mine\n");
    assert!((1..=6).contains(&folder.json("r/summary.json")["manifest"]["landlock_abi"].as_u64().unwrap()));
}

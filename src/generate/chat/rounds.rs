//! A chat without tools: the model is shown the code, replies with the test file, and repairs it.

use std::fmt::Write;

use super::conversation::Conversation;
use super::{SHOWN, code_block};
use crate::benchset::Answer;
use crate::error::Error;
use crate::generate::audit::add;
use crate::generate::{Ending, Generated, Generator, LaunchFailure, Request};
use crate::source::Kind;
use crate::text;

const HOW_TO_REPLY: &str = "Reply with the whole test file in one ```lua code block.";

pub(super) fn write_and_repair(conversation: &mut Conversation, request: &Request) -> Result<(), LaunchFailure> {
    let generator = conversation.generator;
    if let Some(skill) = generator.skill {
        conversation.say("system", &skill.text().map_err(Error::from)?);
    }
    let sources = sources(generator, request);
    conversation.say("user", &format!("{}\n{sources}\n{HOW_TO_REPLY}", request.prompt));

    let test_file = generator.benchset.test_file(&request.code.question);
    let mut versions: Vec<String> = Vec::new();
    let mut has_asked_again = false;
    while let Some(turn) = conversation.listen()? {
        let mut candidates = code_block::test_files(&turn.text, &sources, turn.is_cut_off).into_iter();
        // Where tests were cut off or came earlier, a block without any is a helper or a snippet.
        let may_be_a_part = turn.is_cut_off || versions.iter().any(|code| code_block::declares_tests(code));
        let Some(code) = candidates.next().filter(|code| !may_be_a_part || code_block::declares_tests(code)) else {
            if std::mem::replace(&mut has_asked_again, true) {
                conversation.generated.audit.warnings.push("the last reply had no complete test file".to_owned());
                break;
            }
            conversation.say("user", &format!("That reply had no complete test file. {HOW_TO_REPLY}"));
            continue;
        };
        let Generated { answer, audit, .. } = &mut *conversation.generated;
        *answer = Answer::from([(test_file.clone(), generator.benchset.encoding.encode(&code))]);
        audit.warnings.clear();
        if candidates.len() > 0 {
            let others = text::count(candidates.len(), "further block");
            audit.warnings.push(format!("left out of the answer: {others} of Lua in the reply"));
        }
        if versions.contains(&code) {
            audit.ending = Ending::Repeated;
            break;
        }
        versions.push(code);

        let result = generator.try_out(request, answer)?;
        add(&mut audit.test_runs, Some(1));
        if result.green {
            break;
        }
        if versions.len() > generator.runner.rounds as usize {
            audit.ending = Ending::TurnLimit;
            break;
        }
        let results = text::shorten(&result.text, SHOWN);
        let repair = format!("On the code as it is, your tests gave:\n\n{results}\n\nRepair them. {HOW_TO_REPLY}");
        conversation.say("user", &repair);
    }
    Ok(())
}

/// The function's file and the modules that it requires, since the model cannot open files.
fn sources(generator: &Generator, request: &Request) -> String {
    let calls = request
        .code
        .source
        .root()
        .descendants()
        .filter(|node| node.kind() == Kind::Call && node.first().text() == b"require");
    let find = |name: &[u8]| {
        let name = String::from_utf8_lossy(name).replace('.', "/");
        let mut paths = generator.benchset.module_templates().map(|(before, after)| format!("{before}{name}{after}"));
        paths.find(|path| !path.starts_with(['/', '.']) && generator.project.join(path).is_file())
    };
    let mut paths = vec![request.code.question.file.to_string_lossy().into_owned()];
    for path in calls.filter_map(|call| find(call.last().string()?)) {
        paths.extend(Some(path).filter(|path| !paths.contains(path)));
    }
    paths.iter().fold(String::new(), |mut shown, path| {
        let code = generator.benchset.encoding.decode(&std::fs::read(generator.project.join(path)).unwrap_or_default());
        let _ = write!(shown, "\n`{path}`:\n\n```lua\n{}\n```\n", text::shorten(code.trim_end(), SHOWN));
        shown
    })
}

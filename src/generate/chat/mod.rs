//! `kind: chat`: a model behind an OpenAI-compatible endpoint, with no agent program.

mod agent;
mod code_block;
mod conversation;
mod endpoint;
mod rounds;
mod todo;
mod tools;

use conversation::Conversation;

use super::{Generated, Generator, LaunchFailure, Request};

/// How many characters of a file or a test result the model is shown at once.
const SHOWN: usize = 24_000;

pub(super) fn converse(
    generator: &Generator,
    request: &Request,
    generated: &mut Generated,
) -> Result<(), LaunchFailure> {
    let mut conversation = Conversation::new(generator, generated);
    if request.try_out.is_none() {
        conversation.say("user", &request.prompt);
        if conversation.listen()?.is_none() {
            let audit = &generated.audit;
            return Err(LaunchFailure::Transient(audit.warnings.first().cloned().unwrap_or(audit.ending.to_string())));
        }
        Ok(())
    } else if generator.runner.is_own_agent() {
        agent::work(&mut conversation, request)
    } else {
        rounds::write_and_repair(&mut conversation, request)
    }
}

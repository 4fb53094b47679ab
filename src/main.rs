//! The `evalsuite` command.

fn main() -> std::process::ExitCode {
    evalsuite::main()
}

//! The `evalsuite` command for Lua 5.5.

fn main() -> std::process::ExitCode {
    evalsuite::main()
}

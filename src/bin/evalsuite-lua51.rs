//! The `evalsuite` command for Lua 5.1.

fn main() -> std::process::ExitCode {
    evalsuite::main()
}

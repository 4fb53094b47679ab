//! The `evalsuite` command for Lua 5.3.

fn main() -> std::process::ExitCode {
    evalsuite::main()
}

//! The `evalsuite` command for LuaJIT.

fn main() -> std::process::ExitCode {
    evalsuite::main()
}

//! Exports Lua's API from the binary, for C modules, and rebuilds when an embedded folder changes.

fn main() {
    println!("cargo:rustc-link-arg-bins=-rdynamic");
    for folder in ["src/exec/lua", "benchsets", "mutants", "runners", "skills"] {
        if std::path::Path::new(folder).exists() {
            println!("cargo:rerun-if-changed={folder}");
        }
    }
}

//! Sets how the binary is linked, and rebuilds it when an embedded folder changes.

fn main() {
    // C modules look for Lua's API in the binary.
    println!("cargo:rustc-link-arg-bins=-rdynamic");
    // A C function that is a table's key is hashed by its address, which must not change the order of `pairs`.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    for folder in ["src/exec/lua", "benchsets", "mutants", "runners", "skills"] {
        if std::path::Path::new(folder).exists() {
            println!("cargo:rerun-if-changed={folder}");
        }
    }
}

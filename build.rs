//! Checks the vendored Lua, digests the source, and sets how the binary is linked and when it is built again.

use std::env;
use std::path::Path;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// For each feature, the release of Lua whose structures `src/sys/lua` mirrors. It mirrors none of the others.
const MIRRORED: [(&str, &str); 3] = [("LUA54", "5.4.9"), ("LUA53", "5.3.6"), ("LUA51", "5.1.5")];

fn main() {
    for (feature, mirrored) in MIRRORED {
        if env::var_os(format!("CARGO_FEATURE_{feature}")).is_some() {
            let vendored = vendored_release();
            assert!(
                vendored == mirrored,
                "the vendored Lua is {vendored}, but src/sys/lua mirrors {mirrored}. Compare `swap.rs` and \
                 `digest.rs` with its lobject.h and `SEED_OFFSET` in `heap.rs` with its lstate.h, and then change \
                 `MIRRORED` in build.rs"
            );
        }
    }
    // Exporting every symbol instead would keep all dead code, and spread the code that each fork has to map.
    let exports = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("src/sys/lua/exports.list");
    for argument in ["-Xlinker", &format!("--dynamic-list={}", exports.display())] {
        println!("cargo:rustc-link-arg-bins={argument}");
    }
    // A C function that is a table's key is hashed by its address, which must not change the order of `pairs`.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    println!("cargo:rustc-env=SOURCE_DIGEST={}", source_digest());
    for folder in ["src", "Cargo.lock", "benchsets", "mutants", "runners", "skills"] {
        if Path::new(folder).exists() {
            println!("cargo:rerun-if-changed={folder}");
        }
    }
}

/// Tells apart two builds that have one version number, in the manifest of a run.
fn source_digest() -> String {
    let mut hash = Sha256::new();
    let entries = ["src", "Cargo.lock"].into_iter().flat_map(|root| WalkDir::new(root).sort_by_file_name()).flatten();
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        hash.update(std::fs::read(entry.path()).expect("the source can be read"));
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Such as `5.4.9`, from the `lua.h` that is being built.
fn vendored_release() -> String {
    let headers = env::var_os("DEP_LUA_INCLUDE").expect("mlua-sys says where the vendored headers are");
    let header = std::fs::read_to_string(Path::new(&headers).join("lua.h")).expect("lua.h can be read");
    let definition = |name: &str| {
        let value = header.lines().find_map(|line| line.strip_prefix(&format!("#define LUA_{name}\t")))?;
        Some(value.trim().trim_matches('"'))
    };
    let parts: Option<Vec<_>> =
        ["VERSION_MAJOR", "VERSION_MINOR", "VERSION_RELEASE"].into_iter().map(definition).collect();
    match parts {
        Some(parts) => parts.join("."),
        // Lua 5.1 has its release in one piece.
        None => definition("RELEASE").unwrap_or("?").trim_start_matches("Lua ").to_owned(),
    }
}

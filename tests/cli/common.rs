//! A scratch folder in which to run the binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// An answer to the bank's question that passes the gates and kills little.
pub const WEAK: &str = "it('refuses', function() assert.is_false((require('bank.account').withdraw({}, 0))) end)";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// The name is awkward on purpose: every test also checks that such paths work.
    pub fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("eval 测试! ").tempdir().unwrap())
    }

    /// A copy of a folder of this repository.
    pub fn copy_of(folder: &str) -> Self {
        let (copy, root) = (Self::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                copy.write(entry.path().strip_prefix(&root).unwrap(), fs::read(entry.path()).unwrap());
            }
        }
        copy
    }

    /// The evaluation folder `tests/fixtures/bank`, with mutants planted and verified. Its one question is `withdraw`.
    pub fn bank() -> Self {
        let folder = Self::copy_of("tests/fixtures/bank");
        folder.run(&["bench", "inject"]).exits(0);
        folder.run(&["bench", "verify"]).exits(0);
        folder
    }

    /// Adds the runner `mixed` to a bank: its three attempts are the reference, a weak one and a red one.
    pub fn with_recordings(self) -> Self {
        self.write("runners/mixed.yaml", "format: 1\nkind: replay\ndir: ../answers");
        self.write("answers/withdraw/1_spec.lua", self.read("mutants/bank/reference/withdraw_spec.lua"));
        self.write("answers/withdraw/2_spec.lua", WEAK).write("answers/withdraw/3_spec.lua", "it('is red', error)");
        self
    }

    /// Commits everything, at a time that `date -d` reads.
    pub fn commit(&self, when: &str) {
        let script = "git init -q && git add -A && GIT_COMMITTER_DATE=$(date -Rd \"$0\") git -c user.name=t -c user.email=t@t commit -qm t";
        assert!(Command::new("sh").args(["-c", script, when]).current_dir(self.0.path()).status().unwrap().success());
    }

    /// The rows of a CSV file, the header first.
    pub fn table(&self, name: &str) -> Vec<Vec<String>> {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_path(self.path(name)).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    #[track_caller]
    pub fn json(&self, name: impl AsRef<Path>) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Replaces the first `old` in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replacen(old, new, 1))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evalsuite"));
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null()).env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts on standard output.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts on standard error.
    #[track_caller]
    pub fn notes(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }
}

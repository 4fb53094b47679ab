//! The result of `mutate`, in words and in the format of mutation-testing-report-schema.

use serde_json::{Map, Value, json};

use crate::document::{Block, Document, known, row};
use crate::exec::Cause;
use crate::grade::{FileVerdicts, Verdict};
use crate::stats::Rate;
use crate::text::{Encoding, count};

pub(super) fn describe(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Killed { cause, test } => format!("killed by `{test}` ({cause})"),
        Verdict::Flaky => "flaky: red in some executions only, which is no kill".to_owned(),
        Verdict::Survived => "survived".to_owned(),
        Verdict::NoCoverage => "survived: no coverage".to_owned(),
    }
}

/// Each survivor as a diff, and then the totals.
pub(crate) fn document(judged: &[FileVerdicts], encoding: Encoding) -> Document {
    let mut document = Document::default();
    for FileVerdicts { path, source, mutants, .. } in judged.iter().filter(|file| file.loaded) {
        for (mutant, verdict) in mutants.iter().filter(|(_, verdict)| !verdict.is_kill()) {
            let (line, column) = source.position(mutant.place(source).start, encoding);
            document.text(format!("{}:{line}:{column}: {} {}", path.display(), mutant.operator, describe(verdict)));
            document.add(Block::Code(mutant.diff(source, encoding)));
        }
    }
    totals(&mut document, judged);
    document
}

pub(super) fn totals(document: &mut Document, judged: &[FileVerdicts]) {
    let tally = |file: &FileVerdicts, wanted: fn(&Verdict) -> bool| {
        file.mutants.iter().filter(|(_, verdict)| wanted(verdict)).count()
    };
    let rows = judged.iter().map(|file| {
        let (killed, all) = (tally(file, Verdict::is_kill), file.mutants.len());
        let others: [fn(&Verdict) -> bool; 3] =
            [|v| *v == Verdict::Survived, |v| *v == Verdict::NoCoverage, |v| *v == Verdict::Flaky];
        let [survived, uncovered, flaky] = others.map(|wanted| tally(file, wanted));
        let coverage = file.coverage.and_then(|lines| Rate::of(lines.hit as usize, lines.total as usize));
        row![
            file.path.display(),
            all,
            killed,
            survived,
            uncovered,
            flaky,
            known(Rate::of(killed, all)),
            known(coverage)
        ]
    });
    document
        .table(row!["file", "mutants", "killed", "survived", "no coverage", "flaky", "kill rate", "coverage"], rows);
    let (killed, all) = judged
        .iter()
        .fold((0, 0), |(killed, all), file| (killed + tally(file, Verdict::is_kill), all + file.mutants.len()));
    document.add(Block::Headline(match Rate::of(killed, all) {
        Some(rate) => format!("Kill rate {rate}: {killed} of {} killed", count(all, "mutant")),
        None => "No mutants: there is nothing to plant a fault in here".to_owned(),
    }));
}

pub(crate) fn json(judged: &[FileVerdicts], encoding: Encoding) -> String {
    let (mut files, several) = (Map::new(), judged.len() > 1);
    for FileVerdicts { path, source, mutants, .. } in judged {
        // Readers of the format end a line at `\n` only.
        let starts: Vec<_> = [0]
            .into_iter()
            .chain(source.bytes().iter().zip(1..).filter(|&(&byte, _)| byte == b'\n').map(|(_, next)| next))
            .collect();
        let position = |offset: usize| {
            let line = starts.partition_point(|&start| start <= offset);
            let before = encoding.decode(&source.bytes()[starts[line - 1]..offset]);
            json!({"line": line, "column": before.encode_utf16().count() + 1})
        };
        let exported = mutants.iter().map(|(mutant, verdict)| {
            let status = match verdict {
                Verdict::Killed { cause: Cause::Steps | Cause::Cpu, .. } => "Timeout",
                Verdict::Killed { .. } => "Killed",
                Verdict::Flaky | Verdict::Survived => "Survived",
                Verdict::NoCoverage => "NoCoverage",
            };
            json!({
                "id": if several { format!("{}:{}", path.display(), mutant.id) } else { mutant.id.to_string() },
                "mutatorName": mutant.operator,
                "replacement": encoding.decode(&mutant.replacement),
                "location": {"start": position(mutant.span.start), "end": position(mutant.span.end)},
                "status": status,
                "statusReason": describe(verdict),
            })
        });
        let exported: Value = exported.collect();
        let file = json!({"language": "lua", "source": encoding.decode(source.bytes()), "mutants": exported});
        files.insert(path.display().to_string(), file);
    }
    let framework = json!({"name": "evalsuite", "version": env!("CARGO_PKG_VERSION")});
    json!({"schemaVersion": "2", "thresholds": {"high": 80, "low": 60}, "framework": framework, "files": files})
        .to_string()
        + "\n"
}

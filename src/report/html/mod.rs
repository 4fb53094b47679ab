//! Pages that open offline. They hold no script, and the templates escape all text.

mod attempts;
mod card;
mod charts;
mod links;
mod listing;
mod mutation;
mod questions;

use anyhow::Result;
use minijinja::value::Serde;
use serde_json::{Value, json};

pub(crate) use mutation::mutation;

use super::{comparison, diagnosis, measures, run};
use crate::document::Document;
use crate::run::{CiGate, Comparison, Decision, Figures, Run};
use crate::text;
use links::Links;
use questions::Questions;

fn render(page: Value) -> Result<String> {
    let mut templates = minijinja::Environment::new();
    templates.add_template("page.html", include_str!("../page/page.html"))?;
    templates.add_template("parts.html", include_str!("../page/parts.html"))?;
    templates.add_template("charts.html", include_str!("../page/charts.html"))?;
    templates.add_template("style.css", include_str!("../page/style.css"))?;
    Ok(text::terminal(&templates.get_template("page.html")?.render(Serde(page))?))
}

pub(crate) fn run(run: &Run) -> Result<String> {
    let figures = Figures::of(run);
    let questions = Questions::new(run, None);
    let [mut top, mut beside, mut rest] = [(); 3].map(|()| Document::default());
    run::headline(&mut top, run, &figures);
    measures::of_run(&mut beside, run);
    diagnosis::findings(&mut rest, run);
    run::details(&mut rest, run, &figures);
    let mut page = json!({
        "title": run.name,
        "top": questions.links.document(&top),
        "beside": questions.links.document(&beside),
        "gates": charts::gates(run, &figures),
        "plot": charts::plot(&questions.ordered, &[run]),
        "rest": questions.links.document(&rest),
    });
    questions.add_to(&mut page)?;
    render(page)
}

/// With one comparison, the page goes on to the new run's losses and questions.
pub(crate) fn comparison(comparisons: &[Comparison], gate: Option<&CiGate>) -> Result<String> {
    let mut page = json!({"title": "Comparison", "bands": charts::bands(comparisons)});
    if let Some(gate) = gate {
        let class = match gate.decision() {
            Decision::Pass => "killed",
            Decision::NoConclusion => "mixed",
            Decision::Fail => "survived",
        };
        page["gate"] = json!({"class": class, "blocks": comparison::decision(gate)});
    }
    let [mut top, mut rest] = [(); 2].map(|()| Document::default());
    let [only] = comparisons else {
        comparison::versions(&mut top, comparisons);
        page["top"] = Links::default().document(&top);
        return render(page);
    };

    let questions = Questions::new(only.new, Some(only.base));
    comparison::verdict(&mut top, only);
    comparison::shifts(&mut top, only);
    comparison::flips(&mut rest, only);
    diagnosis::findings(&mut rest, only.new);
    run::details(&mut rest, only.new, &Figures::of(only.new));
    page["top"] = questions.links.document(&top);
    page["rest"] = questions.links.document(&rest);
    page["plot"] = charts::plot(&questions.ordered, &[only.base, only.new]);
    questions.add_to(&mut page)?;
    render(page)
}

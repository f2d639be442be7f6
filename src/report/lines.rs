//! A report as lines for a terminal or a log: failures first, the verdict last.

use std::collections::BTreeMap;

use super::{CaseResult, Report, Status, count};
use crate::lint::Severity;
use crate::text::printable;

/// Entries of one kind beyond this many are left to the other forms of the report.
const MOST_LISTED: usize = 50;

pub fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    let errors = report.errors.iter().map(|error| {
        let mut lines = error.lines().map(String::from);
        entry("ERROR", lines.next().unwrap_or_default(), lines.collect())
    });
    list(&mut lines, errors.collect());

    let materials = report.materials.iter().map(|material| (&material.name, material.reasons()));
    let materials = materials.filter(|(_, reasons)| !reasons.is_empty());
    list(
        &mut lines,
        materials.map(|(name, reasons)| entry("FAIL", format!("material {name}"), reasons)).collect(),
    );

    let failures = report.failures_first().into_iter().filter(|case| case.status <= Status::Fail);
    let failure = |case: &CaseResult| {
        let details = [case.reasons(), case.remarks()].concat();
        entry(&<&str>::from(case.status).to_uppercase(), case.id.to_string(), details)
    };
    list(&mut lines, failures.map(failure).collect());

    lines.extend(by_scenario(report, Status::New, "NEW", " with no snapshot"));
    lines.extend(by_scenario(report, Status::Pass, "pass", ""));

    let warnings = report.materials.iter().flat_map(|material| {
        material
            .findings_of(Severity::Warning)
            .map(|finding| entry("warn", format!("{}: {finding}", material.name), vec![]))
    });
    list(&mut lines, warnings.collect());

    let unmatched =
        report.unmatched.iter().map(|image| entry("note", format!("{image} fits no material"), Vec::new()));
    list(&mut lines, unmatched.collect());

    if let Some(changes) = &report.changes {
        lines.push(format!("\nSince the last run: {}", count(changes.len(), "change")));
        list(&mut lines, changes.iter().map(|change| entry("", change.to_string(), Vec::new())).collect());
    }

    lines.push(String::new());
    lines.extend(report.has_sound_material().then(|| printable(&report.bake_tally()).into_owned()));
    lines.push(report.tally());

    lines
}

fn entry(label: &str, title: String, details: Vec<String>) -> String {
    let details = details.iter().map(|line| format!("\n{:7}{}", "", printable(line)));
    format!("{label:7}{}{}", printable(&title), details.collect::<String>())
}

fn list(lines: &mut Vec<String>, entries: Vec<String>) {
    let left_out = entries.len().saturating_sub(MOST_LISTED);
    lines.extend(entries.into_iter().take(MOST_LISTED));
    if left_out > 0 {
        lines.push(format!("{:7}and {left_out} more, which `--report DIR` and `--json` list", ""));
    }
}

/// An entry for each scenario's cases of one status, with their remarks, each said once.
fn by_scenario(report: &Report, status: Status, label: &str, suffix: &str) -> Vec<String> {
    let mut scenarios: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
    for case in report.cases.iter().filter(|case| case.status == status) {
        scenarios.entry(&case.id.scenario).or_default().push(case);
    }
    let summarize = |(scenario, cases): (&str, Vec<&CaseResult>)| {
        let mut remarks: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for case in &cases {
            case.remarks()
                .into_iter()
                .for_each(|remark| remarks.entry(remark).or_default().push(&case.id.name));
        }
        let details = remarks.into_iter().take(MOST_LISTED).map(|(remark, names)| match names[..] {
            [name] => format!("{name}: {remark}"),
            _ => format!("{} cases: {remark}", names.len()),
        });
        entry(label, format!("{scenario}: {}{suffix}", count(cases.len(), "case")), details.collect())
    };
    scenarios.into_iter().map(summarize).collect()
}

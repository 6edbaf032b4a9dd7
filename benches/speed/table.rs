//! Results as Markdown.

pub fn head(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}

pub fn at_most(work: &str, ours: f64, peer: &str, theirs: f64, unit: &str, target: f64) {
    let ratio = ours / theirs;
    println!(
        "| {work} | {ours:.2} {unit} | {peer} | {theirs:.2} {unit} | {ratio:.2} | {target}, {} |",
        verdict(ratio <= target)
    );
}

pub fn memory(work: &str, megabytes: f64, target: f64) {
    println!(
        "| {work}: memory | {megabytes:.1} MB | | | | {target} MB, {} |",
        verdict(megabytes <= target)
    );
}

//! A bar chart of times in milliseconds.

pub fn svg(title: &str, bars: &[(&str, f64)]) -> String {
    let longest = bars.iter().map(|(_, time)| *time).fold(0.0, f64::max);
    let rows = bars.iter().enumerate().map(|(index, (name, time))| {
        let (y, width) = (44 + 28 * index, 400.0 * time / longest);
        let colour = if name.starts_with("hookgate") { "#1f6feb" } else { "#8b949e" };
        format!(
            r#"<g transform="translate(160 {y})"><text x="-8" y="15" text-anchor="end">{name}</text><rect width="{width:.0}" height="20" fill="{colour}"/><text x="{:.0}" y="15">{time:.2} ms</text></g>"#,
            width + 8.0
        ) + "\n"
    });
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/><text x="16" y="26" font-weight="bold">{title}</text>
{}</svg>
"#,
        52 + 28 * bars.len(),
        rows.collect::<String>()
    )
}

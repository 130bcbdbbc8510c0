//! Adds lines to a YAML file that a person keeps, and leaves every other byte as it was.

/// Where the lines of the block at `start` end, and its indent. `goes_on` is asked about each line
/// of just that indent.
pub fn end_of_block(text: &str, start: usize, goes_on: fn(&str) -> bool) -> (usize, usize) {
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let (indent, mut position, mut end) = (start - line_start, line_start, line_start);
    for line in text[line_start..].split_inclusive('\n') {
        let content = line.trim_start();
        let own = line.len() - content.len();
        let is_first = position == line_start;
        position += line.len();
        if is_first
            || (!content.is_empty() && (own > indent || (own == indent && goes_on(content))))
        {
            end = position;
        } else if !content.is_empty() && !content.starts_with('#') {
            break;
        }
    }
    (end, indent)
}

/// `file` with `text` at byte `at`, in the file's line ends. Whole lines start on a new one.
pub fn inserted(file: &str, at: usize, text: &str) -> String {
    let (before, after) = file.split_at(at);
    let line_end = if file.contains("\r\n") { "\r\n" } else { "\n" };
    let needs_a_line = text.ends_with('\n') && !before.ends_with('\n');
    let opening = if needs_a_line { line_end } else { "" };
    [before, opening, &text.replace('\n', line_end), after].concat()
}

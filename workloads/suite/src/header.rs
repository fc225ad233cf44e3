//! What the leading `//!` lines of a Gen file say about it.

/// The group of a workload that names none.
const DEFAULT_GROUP: &str = "other";

/// A workload's group, task and description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// From the line `//! group: NAME`; `other` without one.
    pub group: String,
    /// From the line `//! task: NAME`. Workloads with one task do the same work, written in different ways.
    pub task: Option<String>,
    /// The other leading `//!` lines, joined by spaces.
    pub description: String,
}

impl Header {
    /// Reads the header of any Gen source, whether or not it compiles. Other line comments may stand among its lines.
    pub fn parse(source: &str) -> Header {
        let lines = source.trim_start_matches('\u{feff}').lines().map(str::trim);
        let leading = lines.take_while(|line| line.is_empty() || line.starts_with("//"));
        let (mut group, mut task) = (DEFAULT_GROUP, None);
        let mut description = Vec::new();
        for text in leading.filter_map(|line| line.strip_prefix("//!")).map(str::trim) {
            match text.split_once(':').map(|(key, value)| (key, value.trim())) {
                Some(("group" | "task", "")) => {}
                Some(("group", name)) => group = name,
                Some(("task", name)) if !name.contains(char::is_whitespace) => task = Some(name.to_owned()),
                _ => description.extend(text.split_whitespace()),
            }
        }
        Header { group: group.to_owned(), task, description: description.join(" ") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(source: &str, group: &str, description: &str) {
        assert_eq!(
            Header::parse(source),
            Header { group: group.to_owned(), task: None, description: description.to_owned() }
        );
    }

    #[test]
    fn the_group_line_is_no_part_of_the_description() {
        check("//! One.\n//! group: mine\n//!\n//! Two.\nfn main() {}", "mine", "One. Two.");
    }

    #[test]
    fn a_task_is_one_word() {
        assert_eq!(Header::parse("//! One.\n//! task: sums\n").task.as_deref(), Some("sums"));
        check("//! task: add them up", "other", "task: add them up");
    }

    #[test]
    fn only_leading_lines_count() {
        check("fn main() {}\n//! group: late", "other", "");
    }

    #[test]
    fn a_comment_does_not_end_the_header() {
        check("// A licence.\n//! One.\n// A note.\n//! group: mine", "mine", "One.");
    }

    #[test]
    fn an_empty_group_is_none() {
        check("//! group:\n", "other", "");
    }

    #[test]
    fn a_file_from_another_editor_reads_the_same() {
        check("\u{feff}\r\n//!\tСортировка.\r\n\t//!group:\tмои", "мои", "Сортировка.");
    }
}

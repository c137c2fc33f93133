//! A markdown table as a list of objects. Columns that the user added or moved stay as they are.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Map, Value};

/// The key and the title of each column. The first column identifies a row.
pub(crate) type Columns = &'static [(&'static str, &'static str)];

/// Returns the rows as they will read back, or `None` unless each is an object with one-line texts under
/// known keys.
pub(crate) fn accept(value: &Value, columns: Columns) -> Option<Value> {
    let accept_row = |row: &Value| {
        let is_known = |key: &String| columns.iter().any(|(known, _)| known == key);
        let row = row.as_object().filter(|row| row.keys().all(is_known))?;
        let cell = |key| {
            row.get(key).map_or(Some(""), Value::as_str).filter(|cell| !cell.contains(char::is_control))
        };
        let cells = columns.iter().map(|(key, _)| Some(((*key).to_owned(), cell(*key)?.trim().into())));
        cells.collect::<Option<Map<_, _>>>().map(Value::Object)
    };
    let rows: Vec<_> = value.as_array()?.iter().map(accept_row).collect::<Option<_>>()?;
    Some(if rows.is_empty() { Value::Null } else { Value::Array(rows) })
}

pub(crate) struct Table<'a> {
    titles: Vec<&'a str>,
    rows: Vec<Vec<&'a str>>,
    /// Each known column's key, and its place among the titles.
    places: Vec<(&'static str, usize)>,
}

impl<'a> Table<'a> {
    /// Parses `text`, which is one table or is empty. A known column that it lacks is added.
    pub(crate) fn parse(text: &'a str, columns: Columns) -> Self {
        let mut rows: Vec<Vec<&str>> = Vec::new();
        for (event, place) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            match (event, rows.last_mut()) {
                (Event::Start(Tag::TableHead | Tag::TableRow), _) => rows.push(Vec::new()),
                (Event::Start(Tag::TableCell), Some(row)) => row.push(text[place].trim()),
                _ => {}
            }
        }
        let mut titles = if rows.is_empty() { Vec::new() } else { rows.remove(0) };
        let is_titled = |found: &str, title: &str| found.trim_matches('*').eq_ignore_ascii_case(title);
        let mut places = Vec::new();
        for (key, title) in columns {
            // Whatever the first column is called, it names the row, unless it is another known one.
            let is_unknown = |first: &&str| !columns.iter().any(|(_, title)| is_titled(first, title));
            let first = titles.first().copied().filter(is_unknown).filter(|_| places.is_empty()).map(|_| 0);
            let place =
                titles.iter().position(|found| is_titled(found, title)).or(first).unwrap_or_else(|| {
                    titles.push(title);
                    titles.len() - 1
                });
            places.push((*key, place));
        }
        Self { titles, rows, places }
    }

    pub(crate) fn read(&self) -> Vec<Value> {
        self.rows
            .iter()
            .map(|row| self.places.iter().map(|(key, at)| (*key, cell(row, *at))).collect())
            .collect()
    }

    /// Writes the table with these rows. A row keeps the cells in the user's own columns if its name is
    /// unchanged.
    pub(crate) fn write(&self, rows: &Value) -> String {
        let Some(rows) = rows.as_array() else { return String::new() };
        let Some((name, name_at)) = self.places.first() else { return String::new() };
        let mut lines = vec![self.titles.join(" | "), vec!["---"; self.titles.len()].join(" | ")];
        for row in rows {
            let old = self.rows.iter().find(|old| row[name] == cell(old, *name_at));
            let text_at = |at| match self.places.iter().find(|(_, place)| *place == at) {
                Some((key, _)) => row[key].as_str().unwrap_or_default().to_owned(),
                None => old.map(|old| cell(old, at)).unwrap_or_default(),
            };
            let cells: Vec<_> = (0..self.titles.len()).map(|at| text_at(at).replace('|', "\\|")).collect();
            lines.push(cells.join(" | "));
        }
        lines.iter().map(|line| format!("| {line} |\n")).collect()
    }
}

fn cell(row: &[&str], at: usize) -> String {
    row.get(at).map(|text| text.replace("\\|", "|")).unwrap_or_default()
}

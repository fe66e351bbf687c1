//! A table as spreadsheets save it.

use super::Invalid;

const DELIMITERS: [u8; 3] = *b",;\t";
/// Added as a last line: the CSV reader takes a quote that never closes without complaint.
const END: &str = "\0";

#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    /// In lower case, with a space for `_`.
    pub headings: Vec<String>,
    /// What follows the header, without empty rows and repeats of the header.
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// As a spreadsheet shows it, counting from 1.
    pub number: usize,
    /// Where it starts in the file: later than `number` below a cell of several lines.
    pub line: usize,
    /// Each on one line, with single spaces.
    pub cells: Vec<String>,
}

impl Row {
    /// Empty if the sheet has no such column or the row ends before it.
    pub fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    fn as_headings(&self) -> Vec<String> {
        self.cells.iter().map(|cell| spaced(&cell.to_lowercase().replace('_', " "))).collect()
    }
}

impl Sheet {
    /// The table under the first row that `is_header` accepts, with whichever delimiter gives such a row.
    /// `None` if none does. `is_header` sees the row as [`Sheet::headings`], and should ask for two columns.
    pub fn read(text: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Option<Self>, Invalid> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let plain = Self::read_plain(&text, &is_header)?;
        if plain.as_ref().is_some_and(|sheet| !sheet.has_a_folded_row()) {
            return Ok(plain);
        }
        let unfolded = DELIMITERS.map(|outer| unfolded(&text, outer));
        let mut sheets = unfolded.iter().filter_map(|text| Self::read_plain(text, &is_header).ok()?);
        Ok(sheets.find(|sheet| !sheet.has_a_folded_row()).or(plain))
    }

    fn read_plain(text: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Option<Self>, Invalid> {
        let declared = text.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next());
        for delimiter in declared.filter(u8::is_ascii_punctuation).into_iter().chain(DELIMITERS) {
            let mut rows = rows(text, delimiter).into_iter();
            if let Some(header) = rows.find(|row| is_header(&row.as_headings())) {
                return Self::under(&header, rows.collect()).map(Some);
            }
        }
        Ok(None)
    }

    /// Whether a row's first cell holds the whole row.
    fn has_a_folded_row(&self) -> bool {
        let is_folded = |row: &Row| {
            let parts = DELIMITERS.map(|inner| row.cell(Some(0)).split(char::from(inner)).count());
            row.cells.iter().skip(1).all(String::is_empty)
                && parts.iter().any(|parts| *parts >= self.headings.len())
        };
        self.rows.iter().any(is_folded)
    }

    fn under(header: &Row, mut rows: Vec<Row>) -> Result<Self, Invalid> {
        if rows.pop_if(|last| last.cells == [END]).is_none() {
            let number = rows.last().unwrap_or(header).number;
            return Err(Invalid(format!(
                "row {number} opens a quote that never closes; is the file cut short?"
            )));
        }
        let headings = header.as_headings();
        rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()) && row.as_headings() != headings);
        match rows.iter().find(|row| row.cells.iter().skip(headings.len()).any(|cell| !cell.is_empty())) {
            Some(long) => Err(Invalid(format!(
                "row {} has more cells than the header; put quotes around a value that holds the delimiter",
                long.number
            ))),
            None => Ok(Self { headings, rows }),
        }
    }

    /// The column whose heading `is_wanted`. Two are an error: either could be the one that was meant.
    pub fn column(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Option<usize>, Invalid> {
        let mut found = (0..self.headings.len()).filter(|column| is_wanted(&self.headings[*column]));
        match (found.next(), found.next()) {
            (_, Some(second)) => Err(Invalid::value(&self.headings[second], "heads two columns; keep one")),
            (only, None) => Ok(only),
        }
    }
}

fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let text = format!("{}\n{END}", tight_quotes(text, delimiter.into()));
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut number = 0;
    let row = |record: csv::StringRecord| {
        // The reader skips empty lines, which a spreadsheet counts.
        let (start, line) = record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let skipped = text.as_bytes()[start..].iter().take_while(|byte| **byte == b'\n').count();
        number += 1 + skipped;
        Row { number, line: line + skipped, cells: record.iter().map(spaced).collect() }
    };
    reader.into_records().flatten().map(row).collect()
}

/// The lines as they were before a spreadsheet that expects `outer` took each for one cell, and quoted it.
fn unfolded(text: &str, outer: u8) -> String {
    let (mut reader, mark) = (csv::ReaderBuilder::new(), char::from(outer).to_string());
    reader.delimiter(outer).has_headers(false);
    let is_folded = |line: &str| {
        let bare = line.strip_prefix('"').unwrap_or_default().replace("\"\"", "");
        bare.split_once('"').is_some_and(|(cell, rest)| {
            // A name that was quoted for its comma or two is no row.
            (cell.bytes().any(|byte| byte != outer && DELIMITERS.contains(&byte))
                || cell.matches(&mark).count() > 2)
                && (rest.is_empty() || rest.starts_with(&mark))
        })
    };
    let unfold = |line: &str| {
        let record = is_folded(line).then(|| reader.from_reader(line.as_bytes()).into_records().next()?.ok());
        let line = record.flatten().map_or(line.to_owned(), |cells| Vec::from_iter(&cells).join(&mark));
        line.trim_end_matches(&mark).to_owned()
    };
    Vec::from_iter(text.lines().map(unfold)).join("\n")
}

/// Drops the spaces before an opening quote, behind which it would not count as one.
fn tight_quotes(text: &str, delimiter: char) -> String {
    let parts = text.split('"').enumerate().map(|(index, part)| {
        let tight = part.trim_end_matches([' ', '\u{a0}']);
        if index % 2 == 0 && (tight.is_empty() || tight.ends_with([delimiter, '\n'])) { tight } else { part }
    });
    parts.collect::<Vec<_>>().join("\"")
}

fn spaced(cell: &str) -> String {
    cell.replace(['\u{200b}', '\u{feff}'], "").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Option<Sheet>, Invalid> {
        Sheet::read(text, |headings| headings.len() > 1 && headings.contains(&"first night".into()))
    }

    #[test]
    fn every_way_of_saving_a_table_gives_the_same_cells() {
        for (text, row) in [
            ("first_night,price\n2027-01-02,\"1,5\"", 2),
            ("\u{feff}First Night;Price\r\n2027-01-02;1,5\r\n;\r\n", 2),
            ("My prices, winter\r\r FIRST_NIGHT \tprice\r\r2027-01-02\t 1,5 \r", 5),
            ("sep=|\nfirst night|price\nfirst night|price\n2027-01-02|1,5|\n", 4),
            ("\"a\ntitle\"\n \"first night\" , \"price\"\n \"2027-01-02\" , \"1,5\" \n", 3),
            ("\"first night,\"\"price\"\"\";\n\n\"2027-01-02,\"\"1,5\"\"\";\n", 3),
            ("first_night,price\n\"2027-01-02,\"\"1,5\"\"\"", 2),
            ("first_night;price\n\"2027-01-02;1,5\"", 2),
        ] {
            let sheet = read(text).unwrap().unwrap();
            assert_eq!(sheet.headings, ["first night", "price"], "{text}");
            assert_eq!((sheet.rows.len(), sheet.rows[0].number), (1, row), "{text}");
            assert_eq!(sheet.rows[0].cells[..2], ["2027-01-02", "1,5"], "{text}");
        }
    }

    #[test]
    fn what_could_shift_or_cut_a_value_is_refused_by_row() {
        let refusal = |text| read(text).unwrap_err().0;
        assert!(refusal("first_night,price\n\n2027-01-02,120,50").contains("row 3 has more cells"));
        assert!(refusal("first_night,price\n2027-01-02,\"1,2").contains("row 2 opens a quote"));
        let twice = read("first_night,price,Price").unwrap().unwrap();
        assert!(twice.column(|heading| heading == "price").is_err());
        assert_eq!(read("some,other\ntable,here"), Ok(None));
    }
}

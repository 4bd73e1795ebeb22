//! The edge list of a tree or a DAG.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use mt_io::Table;
use star::{Error, Graph, Heredity, Hierarchy};

use crate::family::Family;
use crate::summary::Summary;

/// Names of the column of ids, and words in those of the parents' and the children's.
const ID: [&str; 3] = ["id", "node", "node_id"];
const PARENT: [&str; 3] = ["parent", "from", "source"];
const CHILD: [&str; 3] = ["child", "to", "target"];

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Shape")]
pub struct EdgeList {
    /// The edges of a tree or a DAG: a table with the id of a parent and of a child on each line
    #[arg(id = "edges", long = "edges", value_name = "EDGES")]
    pub path: Option<PathBuf>,
    /// The column of FILE that holds the ids [default: id or node, else the first]
    #[arg(long, value_name = "COL", requires = "edges")]
    id: Option<String>,
    /// The column of EDGES that holds the parents [default: parent, from or source, else the first]
    #[arg(long, value_name = "COL", requires = "edges")]
    parent: Option<String>,
    /// The column of EDGES that holds the children [default: child, to or target, else the next]
    #[arg(long, value_name = "COL", requires = "edges")]
    child: Option<String>,
}

/// An edge list as text, with its header, if it has one, as the first row.
struct Lines {
    table: Table,
    /// The columns of the parents and of the children: their indices and their cells.
    columns: [usize; 2],
    cells: [Vec<String>; 2],
    has_header: bool,
}

impl EdgeList {
    /// Joins the edges at `path` to the rows of the family, and tells the summary what was used.
    pub fn read(
        &self,
        path: &Path,
        heredity: Heredity,
        family: &mut Family,
        summary: &mut Summary,
    ) -> Result<Hierarchy> {
        let (id_column, ids, copies) = self.ids(family)?;
        let mut lines = self.lines(path, &ids)?;
        let [parents, children] = &lines.cells;
        // A root may be listed with no parent.
        let blanks = ["", "NA"].map(|blank| (!ids.iter().any(|id| id == blank)).then_some(blank));
        let is_edge = |&row: &usize| !blanks.contains(&Some(&parents[row]));
        let rows: Vec<usize> = (lines.has_header.into()..parents.len()).filter(is_edge).collect();

        let graph = Graph::from_ids(ids, rows.iter().map(|&row| (&parents[row], &children[row])));
        let id_name = family.table.names()[id_column].clone();
        let hierarchy = match graph.and_then(|graph| Hierarchy::new(graph, heredity)) {
            Ok(hierarchy) => hierarchy,
            Err(error @ Error::DuplicateId { rows: [_, second], .. }) => {
                return Err(anyhow!(error).context(family.table.locate(second, id_column)?));
            }
            Err(ref error @ Error::UnknownId { ref id, ref parent, edge, .. }) => {
                let mut place =
                    lines.table.locate(rows[edge], lines.columns[usize::from(id != parent)])?;
                place.column = None;
                let place =
                    format!("{place} (ids from column '{id_name}' of {})", family.table.title());
                return Err(anyhow!(error.clone()).context(place));
            }
            Err(error) => return Err(anyhow!(error).context(lines.table.title())),
        };

        let [from, to] = [0, 1].map(|end| match lines.has_header {
            true => format!("'{}'", lines.cells[end][0]),
            false => (lines.columns[end] + 1).to_string(),
        });
        summary.fact("ids", if id_name.is_empty() { "the row names" } else { &id_name });
        summary.fact(
            "edges",
            format!("{} in {}, from column {from} to {to}", rows.len(), lines.table.title()),
        );
        summary.set("id_column", id_name);
        summary.set("edges", rows.len());
        describe_roots(hierarchy.graph(), copies, summary);
        Ok(hierarchy)
    }

    /// The column of ids, its cells, and the number of rows that are left out and are no nodes.
    fn ids(&self, family: &mut Family) -> Result<(usize, Vec<String>, usize)> {
        let (table, source) = (&mut family.table, family.source);
        let named = ID.iter().find_map(|name| table.column(name).ok());
        let given = self.id.as_deref().map(|name| table.column(name)).transpose()?.or(named);
        let mut others = (0..table.names().len()).filter(|&column| column != source);
        let mut column = given.or_else(|| others.next()).with_context(|| {
            format!(
                "{}: there is no column of ids for the edges to refer to: add one",
                table.title()
            )
        })?;
        let mut ids = text(table, column)?;
        // R and pandas write the row numbers as a first column without a name.
        let numbered = |from: usize| ids.iter().zip(from..).all(|(id, row)| id.parse() == Ok(row));
        if given.is_none()
            && table.names()[column].is_empty()
            && (numbered(0) || numbered(1))
            && let Some(next) = others.next()
        {
            (column, ids) = (next, text(table, next)?);
        }
        let copies = family.set_aside_copies(&mut ids);
        match ids.iter().position(String::is_empty) {
            Some(row) => {
                Err(family.cell_error(row, column, "the id is empty: give each row an id"))
            }
            None => Ok((column, ids, copies)),
        }
    }

    /// Reads the edge list. Its first line is a header unless it names a node.
    fn lines(&self, path: &Path, ids: &[String]) -> Result<Lines> {
        let mut table = Table::open_bare(path)?;
        let (title, top) = (table.title(), table.first_row()?);
        let columns = self.columns(&top).with_context(|| title.clone())?;
        let known = columns.map(|column| ids.contains(&top[column]));
        let has_header = known == [false, false] && top[columns[0]].parse::<f64>().is_err();
        let cells = [text(&mut table, columns[0])?, text(&mut table, columns[1])?];
        Ok(Lines { table, columns, cells, has_header })
    }

    /// The columns of the parents and of the children, from the edge list's first line.
    fn columns(&self, top: &[String]) -> Result<[usize; 2]> {
        let find = |given: &Option<String>, usual: [&str; 3]| match given {
            Some(name) => {
                let number = name.parse().ok().filter(|number| (1..=top.len()).contains(number));
                let found = number.map(|number| number - 1);
                let found =
                    found.or_else(|| top.iter().position(|cell| cell.eq_ignore_ascii_case(name)));
                found.map(Some).with_context(|| {
                    format!("there is no column '{name}': choose from {}", top.join(", "))
                })
            }
            None => {
                Ok(usual.iter().find_map(|word| top.iter().position(|cell| is_named(cell, word))))
            }
        };
        let named = [find(&self.parent, PARENT)?, find(&self.child, CHILD)?];
        // Row names have no name. In a list of two columns the blank is the parent of a root.
        let usable = |&column: &usize| top.len() == 2 || !top[column].is_empty();
        let mut rest =
            (0..top.len()).filter(usable).filter(|&column| !named.contains(&Some(column)));
        let columns = named.map(|named| named.or_else(|| rest.next()));
        let [Some(parent), Some(child)] = columns else {
            anyhow::bail!(
                "an edge list needs two columns: put a parent's id and a child's on each line"
            );
        };
        ensure!(parent != child, "the parents and the children need a column each");
        Ok([parent, child])
    }
}

/// Whether a column's name is `word`, alone or with "id".
fn is_named(name: &str, word: &str) -> bool {
    let letters: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    letters.strip_prefix(word).is_some_and(|rest| ["", "id", "node"].contains(&rest))
}

fn text(table: &mut Table, column: usize) -> Result<Vec<String>> {
    Ok(table.text(&table.names()[column].clone())?)
}

fn describe_roots(graph: &Graph, copies: usize, summary: &mut Summary) {
    let roots = (0..graph.nodes()).filter(|&node| graph.parents(node).len() == 0).count();
    let (roots, nodes) = (roots - copies, graph.nodes() - copies);
    summary.fact("roots", roots);
    summary.set("roots", roots);
    if roots > 1 && 3 * roots > nodes {
        summary.warn(format!(
            "{roots} of the {nodes} nodes have no parent, so the shape puts no limit on them. Check that the edges are \
             complete and go from parent to child."
        ));
    }
}

//! No module imports itself by way of its siblings. A folder counts as one module among its own siblings.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

const FOLDERS: [&str; 8] = ["api", "browser", "cli", "console", "mcp", "operations", "runtime", "wire"];

type Module = Vec<String>;
type Sources = BTreeMap<Module, String>;

/// Each module's code, without its comments and its tests.
fn read(path: &Path, mut module: Module, sources: &mut Sources) {
    let name = path.file_stem().unwrap().to_str().unwrap();
    module.extend((name != "mod").then(|| name.to_owned()));
    if name.ends_with("tests") {
        return;
    }
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| read(&entry.unwrap().path(), module.clone(), sources));
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let text = fs::read_to_string(path).unwrap();
        let code = text.lines().take_while(|line| *line != "mod tests {");
        sources.insert(
            module,
            code.filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n"),
        );
    }
}

/// Every path that `module` imports or spells out, from the crate's root.
fn paths_in(module: &Module, code: &str) -> Vec<Module> {
    let (mut paths, tokens) = (Vec::new(), Regex::new(r"\w+|::|\S").unwrap());
    for start in Regex::new(r"(?m)^(?:pub\S* )?use |\b(crate|super)::").unwrap().captures_iter(code) {
        let from = start.get(1).map_or(start.get(0).unwrap().end(), |word| word.start());
        if code[..from].ends_with("::") {
            continue;
        }
        let (mut path, mut open) = (module.clone(), Vec::new());
        for token in tokens.find_iter(&code[from..]).map(|token| token.as_str()) {
            match token {
                "::" | "self" => {}
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "{" => open.push(path.clone()),
                name if name.starts_with(char::is_alphabetic) => path.push(name.to_owned()),
                _ => {
                    paths.push(path);
                    open.truncate(open.len().saturating_sub((token == "}").into()));
                    let Some(outer) = open.last() else { break };
                    path = outer.clone();
                }
            }
        }
    }
    paths
}

/// The imports that lie on a circle.
fn circles(sources: &Sources) -> BTreeSet<String> {
    let imports = BTreeMap::from_iter(sources.iter().map(|(module, code)| (module, paths_in(module, code))));
    // A name that a parent has from a child stands for that child's.
    let resolve = |path: &Module| {
        let (name, parent) = path.split_last()?;
        let mut passed_on = imports.get(&parent.to_vec())?.iter();
        passed_on
            .find(|other| other.starts_with(parent) && other.len() > path.len() && other.last() == Some(name))
    };
    let mut edges = BTreeSet::new();
    for (from, paths) in &imports {
        for to in paths.iter().map(|path| resolve(path).unwrap_or(path)) {
            let fork = from.iter().zip(to).position(|(a, b)| a != b);
            edges.extend(fork.map(|fork| (from[..=fork].join("::"), to[..=fork].join("::"))));
        }
    }
    // What remains once every loose end is cut off lies on a circle, or between two.
    loop {
        let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        if edges.iter().all(|(from, to)| ends.contains(from) && starts.contains(to)) {
            return edges.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        }
        edges.retain(|(from, to)| ends.contains(from) && starts.contains(to));
    }
}

#[test]
fn a_circle_is_found_also_through_a_folder_and_a_parents_export() {
    let with = |code: &str| {
        let files = [("a", "pub use b::Thing;"), ("a b", "use super::{c::{self, d}, e};"), ("a c d", code)];
        circles(
            &files.map(|(module, code)| (module.split(' ').map(Into::into).collect(), code.into())).into(),
        )
    };
    assert!(with("use crate::a::e::Other;").is_empty());
    for code in ["use crate::a::{e, Thing};", "fn f() { super::super::b::g(1) }"] {
        assert_eq!(Vec::from_iter(with(code)), ["a::b -> a::c", "a::c -> a::b"], "{code}");
    }
}

#[test]
fn sibling_modules_form_no_circle() {
    let mut sources = Sources::new();
    for folder in FOLDERS {
        read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder), Module::new(), &mut sources);
    }
    let circles = circles(&sources);
    assert!(circles.is_empty(), "{circles:#?}");
}

//! The rules of docs/architecture.md that the compiler cannot hold us to.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use regex::Regex;

/// Each module, and the others that it may use.
const LAYERS: [(&str, &[&str]); 12] = [
    ("domain", &[]),
    ("browser", &[]),
    ("selectors", &[]),
    ("evidence", &[]),
    ("practice", &[]),
    ("store", &["domain"]),
    ("pages", &["domain", "browser", "selectors"]),
    ("operations", &["domain", "browser", "selectors", "pages", "store", "evidence"]),
    ("api", &["domain", "operations"]),
    ("console", &["domain", "operations"]),
    ("mcp", &["domain", "operations", "api"]),
    ("cli", &["domain", "operations", "selectors", "api", "mcp", "console", "practice"]),
];

fn sources(folder: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let read = |path: PathBuf| match path.extension() {
        None => sources(path),
        Some(extension) if extension == "rs" => vec![(path.clone(), fs::read_to_string(path).unwrap())],
        Some(_) => Vec::new(),
    };
    entries.flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// The first segment of every path that starts at `crate::`, also inside braces.
fn modules_used(source: &str) -> BTreeSet<String> {
    let (mut used, tokens) = (BTreeSet::new(), Regex::new(r"\w+|[{},]").unwrap());
    for rest in source.split("crate::").skip(1) {
        let (mut depth, mut at_start) = (0, true);
        for token in tokens.find_iter(rest).map(|token| token.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => at_start = depth == 1,
                name if std::mem::take(&mut at_start) => drop(used.insert(name.to_owned())),
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    used
}

#[test]
fn imports_point_one_way() {
    assert_eq!(
        Vec::from_iter(modules_used("use crate::{a::{x, y}, b::z};\ncrate::c::f(1, d)")),
        ["a", "b", "c"]
    );
    for (layer, allowed) in LAYERS {
        for (path, source) in sources(format!("src/{layer}")) {
            for used in modules_used(&source) {
                assert!(used == layer || allowed.contains(&used.as_str()), "{} uses {used}", path.display());
            }
        }
    }
}

#[test]
fn some_things_are_done_in_one_place_only() {
    for (marker, home) in [
        ("Attempt::committed(", "src/store/operations/attempts.rs"),
        ("tab.permit(Permit", "src/pages/press.rs"),
        (".let_go(", "src/pages/fallback/held.rs"),
        ("sqlx::", "src/store/"),
        ("chromiumoxide_", "src/browser/"),
    ] {
        let users: Vec<_> = sources("src")
            .into_iter()
            .filter(|(_, source)| source.contains(marker))
            .map(|(path, _)| path)
            .collect();
        assert!(
            !users.is_empty() && users.iter().all(|path| path.to_string_lossy().contains(home)),
            "{marker}: {users:?}"
        );
    }
    for (path, source) in sources("src/domain") {
        assert!(
            !["async ", "tokio", "std::fs", "Utc::now"].iter().any(|impure| source.contains(impure)),
            "{}",
            path.display()
        );
    }
    for (path, source) in
        sources("src").into_iter().filter(|(path, _)| !path.to_string_lossy().contains("src/practice"))
    {
        assert!(!source.contains("__practice"), "{} knows the practice site's controls", path.display());
    }
}

#[test]
fn the_pack_holds_exactly_the_entries_that_the_source_asks_for() {
    let entry = Regex::new(r#"\.entry\("([a-z_]+\.[a-z_]+)"\)"#).unwrap();
    let code: String = sources("src/pages").into_iter().map(|(_, source)| source).collect();
    let asked: BTreeSet<_> = entry.captures_iter(&code).map(|found| found[1].to_owned()).collect();

    let no_overrides = tempfile::tempdir().unwrap();
    let mut list = Command::new(env!("CARGO_BIN_EXE_airbnb-gateway"));
    let listed = list.arg("selectors").arg("--data-dir").arg(no_overrides.path()).output().unwrap().stdout;
    let held: BTreeSet<_> = String::from_utf8(listed)
        .unwrap()
        .lines()
        .skip(1)
        .map(|line| line.split(' ').next().unwrap().to_owned())
        .collect();
    assert!(asked == held, "in only one of the two: {:?}", Vec::from_iter(asked.symmetric_difference(&held)));
}

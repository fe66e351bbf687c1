//! The rules of docs/architecture.md that the compiler cannot hold us to.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use regex::Regex;

/// Each module, and the others that it may use.
const LAYERS: [(&str, &[&str]); 14] = [
    ("domain", &[]),
    ("browser", &[]),
    ("selectors", &[]),
    ("evidence", &[]),
    ("practice", &[]),
    ("wire", &["domain"]),
    ("store", &["domain"]),
    ("pages", &["domain", "browser", "selectors"]),
    ("runtime", &["domain", "wire", "browser", "selectors", "pages", "store", "evidence"]),
    ("operations", &["domain", "wire", "browser", "selectors", "pages", "store", "evidence", "runtime"]),
    ("api", &["domain", "wire", "runtime", "operations"]),
    ("console", &["domain", "wire", "runtime", "operations"]),
    ("mcp", &["domain", "wire", "runtime", "operations", "api"]),
    ("cli", &["domain", "wire", "runtime", "operations", "selectors", "api", "mcp", "console", "practice"]),
];
const ADAPTERS: [&str; 4] = ["src/api", "src/cli", "src/console", "src/mcp"];
const MOST_LOOSE_FILES: usize = 15;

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
        (".commit_attempt(&", "src/operations/write/press/mod.rs"),
        ("impl Kind for", "src/operations/write/kinds/"),
        ("impl Gateway {", "src/operations/gateway.rs"),
        ("sqlx::", "src/store/"),
        ("chromiumoxide_", "src/browser/"),
    ] {
        let users: Vec<_> = sources("src")
            .into_iter()
            .filter(|(path, source)| source.contains(marker) && !path.ends_with("tests/harness/service.rs"))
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

/// Fails if a line of these folders matches, outside the files that are `excepted`.
#[track_caller]
fn assert_absent(pattern: &str, folders: &[&str], excepted: &[&str]) {
    let pattern = Regex::new(pattern).unwrap();
    for (path, source) in folders.iter().flat_map(sources) {
        let found = source.lines().find(|line| pattern.is_match(line));
        assert!(
            found.is_none() || excepted.iter().any(|file| path.ends_with(file)),
            "{}: {found:?}",
            path.display()
        );
    }
}

#[test]
fn a_service_holds_only_what_it_uses() {
    let builders = ["operations/gateway.rs", "operations/mod.rs", "inspection.rs"];
    assert_absent(r"\bGateway\b", &["src/operations", "src/runtime"], &builders);
    assert_absent(r": (Arc<)?Runtime\b", &["src/operations"], &builders);
    assert_absent(r"\b(Runtime|Sessions|Chromes)\b::", &ADAPTERS, &[]);
    // What answers a caller can queue a write, and only the queue and the permits can have one pressed.
    let pressers = ["gateway.rs", "queue/mod.rs", "write/permits.rs", "press/mod.rs"];
    assert_absent(r"Arc<Presser>|Presser::new", &["src/operations"], &pressers);
}

#[test]
fn the_write_path_knows_no_kind_of_write_and_no_page_object() {
    let path = ["src/operations/write/queue", "src/operations/write/press"];
    assert_absent(r"\bWork::|\.calendar\(\)", &path, &[]);
    assert_absent(r"\b(Visit|ThreadPage|InboxPage|Lease|Calendar::)", &["src/operations/write"], &[]);
    assert_absent(r"\b(Memory|Desk|known_\w+\()", &["src/operations/write"], &[]);
    assert_absent(r"is_shared\(|node\.name\(", &["src/operations/write"], &["queue/mod.rs"]);
}

#[test]
fn adapters_decide_no_scope() {
    assert_absent(r"\.require(_any|_sight)?\(.*\)\?", &ADAPTERS, &[]);
}

#[test]
fn nothing_is_exported_by_a_glob() {
    assert_absent(r"^\s*pub(\(.*\))? use .*\*", &["src"], &[]);
}

#[test]
fn no_folder_is_crowded() {
    let mut folders =
        Vec::from(["src", "tests"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
    while let Some(folder) = folders.pop() {
        let entries = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let (inner, files): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_dir());
        assert!(files.len() <= MOST_LOOSE_FILES, "{} has {} files", folder.display(), files.len());
        folders.extend(inner);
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

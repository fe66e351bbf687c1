//! The site's modules and styles as one script. Fetching them one by one is half of what a page costs Chrome.

use std::sync::LazyLock;

use include_dir::{Dir, File};
use serde_json::{Map, Value};

use super::assets::FILES;

/// Runs each module once, when it is first asked for.
const LOADER: &str = "const $modules = {}, $loaded = {}, $root = new URL('.', import.meta.url).href;
const $import = (from, path) => {
  const url = new URL(path, from).href;
  return ($loaded[url] ??= $modules[url.slice($root.length)](url));
};
";

pub static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let (mut script, mut styles) = (LOADER.to_owned(), Map::new());
    for file in FILES.files().chain(FILES.dirs().flat_map(Dir::files)) {
        let name = file.path().file_name().unwrap_or_default().to_string_lossy();
        if let Some(sheet) = name.strip_suffix(".css") {
            styles.insert(sheet.to_owned(), file.contents_utf8().into());
        } else if name.ends_with(".js") {
            script += &as_function(file);
        }
    }
    format!("{script}globalThis.bundledStyles = {};\nawait $import($root, 'main.js');\n", Value::from(styles))
});

/// Knows only `import { … } from '…'` on one line, `import('…')`, and `export` before a declaration.
fn as_function(module: &File) -> String {
    let (mut body, mut exports) = (String::new(), String::new());
    for line in module.contents_utf8().unwrap_or_default().lines() {
        if let Some((names, path)) = line.strip_prefix("import ").and_then(|rest| rest.split_once(" from ")) {
            body += &format!("const {names} = $import($url, {});", path.trim_end_matches(';'));
        } else if let Some(declaration) = line.strip_prefix("export ") {
            let name = declaration.trim_start_matches("async ").split([' ', '(']).nth(1);
            exports.extend(name.map(|name| format!("{name}, ")));
            body += declaration;
        } else {
            body += line;
        }
        body += "\n";
    }
    let body = body.replace("import('", "$import($url, '").replace("import.meta.url", "$url");
    let path = module.path().display().to_string();
    let kind = if path == "main.js" { "async " } else { "" };
    format!("$modules['{path}'] = {kind}($url) => {{\n{body}return {{ {exports}}};\n}};\n")
}

//! Cargo cannot see which files `include_dir!` and `sqlx::migrate!` embed, so name their folders.

fn main() {
    for folder in ["fixtures/site", "selectors", "migrations"] {
        println!("cargo:rerun-if-changed={folder}");
    }
}

//! `relievo schema`, and its copies in docs/.

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

#[test]
fn the_schemas_in_docs_are_those_of_the_types() {
    for kind in ["scenario", "project", "material"] {
        let schema = Sandbox::new().run(&["schema", kind]).exits(0).stdout;
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/{kind}.schema.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &schema).unwrap();
        }
        let is_current = fs::read_to_string(&path).is_ok_and(|copy| copy == schema);
        assert!(
            is_current,
            "{} is stale: run `UPDATE_SCHEMAS=1 cargo test --test cli schema`",
            path.display()
        );
    }
}

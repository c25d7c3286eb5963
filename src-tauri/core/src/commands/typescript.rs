//! Generates the window's types from the list of commands. `UPDATE_TYPES=1 cargo test` rewrites them.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

pub struct Types {
    config: Config,
    seen: HashSet<TypeId>,
    declarations: BTreeMap<String, (TypeId, String)>,
}

impl Types {
    pub fn add<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        T::visit_generics(self);
        if T::output_path().is_some() {
            let (name, id) = (T::ident(&self.config), TypeId::of::<T::WithoutGenerics>());
            let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            if let Some((other, _)) = self.declarations.insert(name.clone(), (id, text)) {
                assert_eq!(other, id, "two types are named {name}; rename one with #[ts(rename)]");
            }
        }
        T::visit_dependencies(self);
    }
}

#[test]
fn generated_types_are_current() {
    let mut types = Types {
        config: Config::new().with_large_int("number"),
        seen: HashSet::new(),
        declarations: BTreeMap::new(),
    };
    types.add::<(crate::Error, crate::Progress, crate::signals::Topic)>();
    let mut commands = String::new();
    for command in super::SUBJECTS.iter().copied().flatten() {
        let [args, output] = (command.types)(&mut types);
        writeln!(commands, "  {}: {{ args: {args}; output: {output} }};", command.name).unwrap();
    }
    let declarations: Vec<String> = types.declarations.into_values().map(|(_, text)| text).collect();
    let text = format!(
        "// Generated from the core's commands by `UPDATE_TYPES=1 cargo test`. Do not edit.\n\n{}\nexport type Commands = {{\n{commands}}};\n",
        declarations.join("\n")
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/src/api/generated/index.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(&path, &text).unwrap();
    }
    assert!(fs_err::read_to_string(path).unwrap() == text, "run `UPDATE_TYPES=1 cargo test generated_types`");
}

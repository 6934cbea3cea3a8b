//! The problems in a YAML file of Seed's own, for `seed validate` and for an editor's diagnostics.

use std::path::Path;

use seed_skills::{Catalog, MANIFEST, Origin, Package, Problem, Workflow};

use seed_settings::PROJECT_FILE;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Settings,
    Skill,
    Workflow,
}

impl FileKind {
    /// By the file's place.
    pub fn of(path: &Path) -> Option<Self> {
        path.extension().filter(|ending| *ending == "yaml" || *ending == "yml")?;
        let (folder, own) = (path.parent()?, seed_settings::state::config_folder().unwrap_or_default());
        if path.ends_with(MANIFEST) {
            Some(Self::Skill)
        } else if folder.ends_with(".seed/workflows") || folder == own.join("workflows") {
            Some(Self::Workflow)
        } else {
            (path.ends_with(PROJECT_FILE) || path == own.join("config.yaml")).then_some(Self::Settings)
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::Skill => "skill",
            Self::Workflow => "workflow",
        }
    }

    /// A skill's problems may be in the other files of its package.
    pub fn problems(self, path: &Path, text: &str, catalog: &Catalog) -> Vec<Problem> {
        match self {
            Self::Settings => seed_settings::problems_in(path, text, catalog),
            Self::Skill => {
                let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
                let package = Package { folder: folder.to_owned(), unsaved_manifest: Some(text.to_owned()) };
                package.load(Origin::User).err().unwrap_or_default()
            }
            Self::Workflow => Workflow::parse(path, text)
                .map_or_else(|problems| problems, |it| it.plan(catalog).err().into_iter().collect()),
        }
    }
}

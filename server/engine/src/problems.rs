//! The problems in a YAML file of Seed's own, for `seed validate` and for an editor's diagnostics.

use std::path::Path;

use seed_settings::PROJECT_FILE;
use seed_skills::{Catalog, MANIFEST, Origin, Package, Problem, Workflow};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Settings,
    Skill,
    Workflow,
}

impl FileKind {
    /// The kind that a file's name and folder imply.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        if extension != "yaml" && extension != "yml" {
            return None;
        }
        let (folder, user_folder) = (path.parent()?, seed_settings::state::config_folder().unwrap_or_default());
        if path.ends_with(MANIFEST) {
            Some(Self::Skill)
        } else if folder.ends_with(".seed/workflows") || folder == user_folder.join("workflows") {
            Some(Self::Workflow)
        } else if path.ends_with(PROJECT_FILE) || path == user_folder.join("config.yaml") {
            Some(Self::Settings)
        } else {
            None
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
            Self::Workflow => match Workflow::parse(path, text) {
                Ok(workflow) => workflow.plan(catalog).err().into_iter().collect(),
                Err(problems) => problems,
            },
        }
    }
}

//! Puts the layers of settings together. Later ones win.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use seed_protocol::{Error, Result};
use serde_json::{Map, Value, json};

use crate::files::{PROJECT_FILE, project_layer, user_file, user_layer};
use crate::guarded::{SharedLayer, Source};
use crate::merge::merge;
use crate::read::Layer;
use crate::skills::Homes;
use crate::trust::{self, Record, Trust};
use crate::{Loaded, Names, RunCommands, Settings};

/// The layers that do not depend on the project.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// `initializationOptions`, and then the `seed` section.
    pub editor: [Value; 2],
    pub config_file: Option<PathBuf>,
    pub flags: Value,
    pub workspace_folders: Vec<PathBuf>,
    /// Folders that the user has trusted in the editor itself. That lets tests run, and approves no setting.
    pub trusted_folders: Vec<PathBuf>,
}

fn combine(layers: impl IntoIterator<Item = Map<String, Value>>) -> Settings {
    let mut merged = json!({});
    for layer in layers {
        // One provider's model means nothing to another.
        if layer
            .get("model_provider")
            .is_some_and(|provider| merged.get("model_provider").is_some_and(|earlier| earlier != provider))
        {
            merged["model"] = Value::Null;
        }
        merge(&mut merged, Value::Object(layer));
    }
    serde_json::from_value(merged).unwrap_or_default()
}

/// Every layer for one project.
struct Layers {
    user: Layer,
    /// The files of the projects around this one, outermost first, and then its own.
    project: Vec<SharedLayer>,
    editor: Vec<Layer>,
    editor_workspace: SharedLayer,
    command_line: Vec<Layer>,
}

impl Layers {
    fn shared(&self) -> impl Iterator<Item = &SharedLayer> {
        self.project.iter().chain([&self.editor_workspace])
    }

    fn own(&self) -> impl Iterator<Item = &Layer> {
        [&self.user].into_iter().chain(&self.editor).chain(&self.command_line)
    }

    fn all(&self) -> impl Iterator<Item = &Layer> {
        self.own().chain(self.shared().map(|shared| &shared.layer))
    }

    /// `values_of` picks a layer's values, and `counts` says which guarded ones to take.
    fn combined(&self, values_of: fn(&Layer) -> &Map<String, Value>, counts: fn(Trust) -> bool) -> Settings {
        let own = |layer: &Layer| values_of(layer).clone();
        let shared = |shared: &SharedLayer| shared.counting(values_of(&shared.layer), counts);
        let mut layers = vec![own(&self.user)];
        layers.extend(self.project.iter().map(shared));
        layers.extend(self.editor.iter().map(own));
        layers.push(shared(&self.editor_workspace));
        layers.extend(self.command_line.iter().map(own));
        combine(layers)
    }

    /// Takes from `meant`, the settings with their misspelt keys mended, only what is stricter than `settings`.
    fn hold_back(&self, settings: &mut Settings, meant: &Settings, trust: Trust) {
        if meant.mode > Some(settings.mode.unwrap_or_default()) {
            settings.mode = meant.mode;
        }
        let is_stricter = match meant.run_commands {
            Some(RunCommands::Never) => true,
            Some(RunCommands::Ask) => trust == Trust::Trusted && settings.run_commands != Some(RunCommands::Never),
            _ => false,
        };
        if is_stricter && self.all().any(|layer| layer.is_misspelt("run_commands")) {
            settings.run_commands = meant.run_commands;
        }
    }
}

impl Sources {
    /// The files that `load` reads, as far as the menu needs to notice a change.
    pub(crate) fn files(&self, root: &Path) -> Vec<PathBuf> {
        let enclosing = root.ancestors().skip(1).filter(|folder| folder.join(PROJECT_FILE).exists());
        let of_project = |folder: &Path| [Some(folder.join(PROJECT_FILE)), trust::file_of(folder).ok()];
        let of_projects = enclosing.chain([root]).flat_map(of_project);
        of_projects.chain([user_file().ok(), self.config_file.clone()]).flatten().collect()
    }

    /// With no root, this reads only the user's own layers.
    fn read(&self, root: Option<&Path>, record: Option<&Record>) -> Result<Layers> {
        let user = user_layer()?;
        let section = self.editor[1].get("seed").unwrap_or(&self.editor[1]);
        let workspace = Layer::of_json(&section["workspace"], "the workspace's settings")?;
        let mut section = section.clone();
        if let Some(keys) = section.as_object_mut() {
            keys.remove("workspace");
        }
        let editor =
            [&self.editor[0], &section].into_iter().map(|value| Layer::of_json(value, "the editor's settings"));
        let editor = editor.collect::<Result<Vec<_>>>()?;
        let mut command_line = Vec::new();
        if let Some(file) = &self.config_file {
            let missing = || Error::usage(format!("{} does not exist.", file.display())).hint("Check --config.");
            command_line.push(Layer::of_file(file)?.ok_or_else(missing)?);
        }
        command_line.push(Layer::of_json(&self.flags, "the flags")?);

        let own = combine([&user].into_iter().chain(&editor).chain(&command_line).map(|layer| layer.values.clone()));
        let mut project = Vec::new();
        if let Some(root) = root {
            project.push(SharedLayer::of_project(project_layer(root)?.unwrap_or_default(), &own, record));
            for folder in root.ancestors().skip(1) {
                if let Some(layer) = project_layer(folder)? {
                    project.insert(0, SharedLayer::of_enclosing(folder, layer, &own, record)?);
                }
            }
        }
        let editor_workspace = SharedLayer::of_editor(workspace, &own, record);
        Ok(Layers { user, project, editor, editor_workspace, command_line })
    }

    /// The user's own settings, outside any project.
    pub fn load_own(&self) -> Result<Settings> {
        Ok(self.read(None, None)?.combined(|layer| &layer.values, |_| false))
    }

    pub fn load(&self, root: &Path) -> Result<Loaded> {
        let record = Record::of(root)?;
        let layers = self.read(Some(root), record.as_ref())?;
        let mut guarded: Vec<_> = layers.shared().flat_map(|shared| shared.guarded.clone()).collect();
        let is_recorded =
            guarded.iter().any(|group| group.source == Source::ProjectFile && group.trust == Trust::Trusted);
        let trust = if record.is_some_and(|record| record.trust == Trust::Denied) {
            Trust::Denied
        } else if is_recorded || self.trusted_folders.iter().any(|folder| root.starts_with(folder)) {
            Trust::Trusted
        } else {
            Trust::Undecided
        };
        guarded.retain(|group| !group.values.is_empty());

        let mut notes: Vec<String> = layers.all().flat_map(|layer| layer.notes.clone()).collect();
        notes.dedup();
        let undecided: Vec<_> = guarded.iter().filter(|group| group.trust == Trust::Undecided).collect();
        notes.extend(undecided.iter().map(|group| {
            format!(
                "{} sets {}, skipped until you run `seed trust` or `seed trust --deny`.",
                group.source,
                group.keys()
            )
        }));
        let mut settings = layers.combined(|layer| &layer.values, |trust| trust == Trust::Trusted);
        let own_excludes = layers.own().chain([&layers.editor_workspace.layer]).flat_map(|layer| layer.exclude.clone());
        settings.exclude = Some(Names::List(own_excludes.collect()));
        settings.workspace_folders.clone_from(&self.workspace_folders);
        let mut if_trusted =
            (!undecided.is_empty()).then(|| layers.combined(|layer| &layer.values, |trust| trust != Trust::Denied));
        let slips: Vec<_> = layers.all().flat_map(|layer| layer.slips.clone()).collect();
        let mut meant =
            (!slips.is_empty()).then(|| layers.combined(|layer| &layer.meant, |trust| trust != Trust::Denied));
        if let Some(meant) = &meant {
            layers.hold_back(&mut settings, meant, trust);
        }
        // A provider that a flag names is the one to use.
        let is_provider_forced = self.flags["model_provider"].is_string();
        if is_provider_forced {
            if_trusted.iter_mut().chain(&mut meant).chain([&mut settings]).for_each(|settings| settings.routes = None);
        }
        Ok(Loaded {
            settings,
            if_trusted,
            notes,
            trust,
            guarded,
            is_provider_forced,
            if_spelt_right: meant.zip(Some(slips.join(" "))),
            homes: Homes::of(root),
            skills: OnceLock::new(),
        })
    }
}

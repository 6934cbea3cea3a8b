//! Builds the request: the scope first, then as much around it as the budget has room for.

use std::path::Path;

use seed_context::testing::TestPlan;
use seed_context::{Budget, Graph, Related, estimate_tokens};
use seed_edit::Files as _;
use seed_protocol::{
    ContextScope, Definition, DependencyGraph, Diagnostic, Error, ErrorCode, File, FilePath, Intent, LineRange,
    NonEmpty, Output, OutputFormat, Request, Result, Split, TestFile,
};
use seed_skills::Origin;
use seed_workspace::{Masked, git, joined};
use serde_json::{Value, json};

use super::Job;
use seed_settings::Choice;

/// The system prompt and a skill's own words, with room for the reason of a repair.
const PROMPT_TOKENS: usize = 340;
const MAX_DIAGNOSTICS: usize = 20;
const MAX_DIAGNOSTIC_CHARS: usize = 600;

impl Job {
    pub fn format(&self) -> OutputFormat {
        self.task.output_format.unwrap_or(*self.skill.output_formats.first())
    }

    fn diagnostics(&self, files: &Masked) -> Vec<Diagnostic> {
        let span = self.scope.span();
        let is_in_scope = |diagnostic: &&Diagnostic| {
            diagnostic.start.is_none_or(|start| start <= span.end() && diagnostic.end.unwrap_or(start) >= span.start())
        };
        let shown = |diagnostic: &Diagnostic| Diagnostic {
            message: files.hide(&diagnostic.message).chars().take(MAX_DIAGNOSTIC_CHARS).collect(),
            ..diagnostic.clone()
        };
        self.task.diagnostics.iter().filter(is_in_scope).take(MAX_DIAGNOSTICS).map(shown).collect()
    }

    /// A backend has the built-in prompts already.
    fn own_prompt(&self) -> Option<&str> {
        (self.skill.origin != Origin::BuiltIn).then_some(&self.skill.prompt.source)
    }

    /// The earlier step's response.
    fn input(&self, files: &Masked) -> Result<Option<Value>> {
        let Some((_, finished)) = self.input.as_deref() else { return Ok(None) };
        let mut input = match finished.proposal() {
            Some(proposal) => json!(Output::CodeDiff(files.hide_change(&proposal.change).to_plan()?)),
            None => json!(finished.to_response()?),
        };
        files.hide_json(&mut input);
        Ok(Some(input))
    }

    /// The tokens that are left for code, once the words are counted.
    pub(super) fn room(&self, choice: &Choice) -> usize {
        let diagnostics = self
            .task
            .diagnostics
            .iter()
            .take(MAX_DIAGNOSTICS)
            .map(|diagnostic| 30 + estimate_tokens(&diagnostic.message).min(MAX_DIAGNOSTIC_CHARS));
        let words = estimate_tokens(self.task.instruction.as_deref().unwrap_or_default()) + diagnostics.sum::<usize>();

        let limit = if choice.config.is_built_in() { usize::MAX } else { choice.max_context_tokens() };
        limit.saturating_sub(
            words + estimate_tokens(self.own_prompt().unwrap_or_default()) + PROMPT_TOKENS.min(limit / 2),
        )
    }

    pub(super) fn gather(&self, choice: &Choice, files: &Masked) -> Result<Request> {
        let (scope, snapshot) = (&self.scope, &self.snapshot);
        let mut budget = Budget(self.room(choice));
        if !budget.take(estimate_tokens(scope.text())) {
            return Err(self.overflow(choice));
        }
        let input = self.input(files)?;
        let attached = self
            .attached
            .iter()
            .filter_map(|path| snapshot.get(path))
            .map(|file| (file.name.clone(), estimate_tokens(&file.text)));
        for (name, tokens) in attached
            .chain(input.iter().map(|input| ("The earlier step's output".into(), estimate_tokens(&input.to_string()))))
        {
            if !budget.take(tokens) {
                return Err(Error::refused(format!(
                    "{name} needs about {tokens} tokens, and {} are left. Raise `max_context_tokens`.",
                    budget.0
                )));
            }
        }
        let project = (!choice.config.is_built_in()).then(|| {
            let words =
                [self.task.instruction.as_deref().unwrap_or_default(), &scope.file.name, scope.text()].join("\n");
            let mut project = crate::project::briefing(
                files,
                &scope.file.path,
                &words,
                budget.0.min(choice.max_context_tokens() / 4),
            )?;
            files.hide_json(&mut project);
            budget.0 = budget.0.saturating_sub(estimate_tokens(&project.to_string()));
            Some(project)
        });
        let tools = if self.offers_tools(choice) { crate::tools::built_in_tools() } else { Vec::new() };
        let served = self.served.as_ref().map(|served| &served.request);
        let tests = (self.intent == Intent::TestGeneration)
            .then(|| TestPlan::for_scope(snapshot, scope, served.map(|request| &request.context_scope)))
            .transpose()?;
        let paths: Vec<&Path> =
            [&scope.file.path].into_iter().chain(&self.attached).map(|path| path.as_path()).collect();
        let test_path = tests.as_ref().map(|tests| tests.file.as_path()).filter(|path| !paths.contains(path));
        let sent = || -> Result<Vec<File>> {
            paths.iter().copied().chain(test_path).filter_map(|path| as_sent(files, path).transpose()).collect()
        };
        let needs_context =
            !choice.config.is_built_in() && served.is_none_or(|request| request.context_scope.files.is_empty());
        let (sent_files, git_diff, graph) = if needs_context {
            std::thread::scope(|threads| {
                let whole_files = threads.spawn(|| {
                    let sent_files = sent();
                    let uncommitted = git::uncommitted(snapshot, &scope.file);
                    (sent_files, uncommitted.map(|change| files.hide_change(&change).git_diff()))
                });
                let graph = Graph::of(snapshot, scope);
                let (sent_files, git_diff) = joined(whole_files);
                (sent_files, git_diff, graph)
            })
        } else {
            (sent(), None, Graph::default())
        };
        let file_paths: Vec<_> = paths.iter().copied().map(FilePath::new).collect::<Result<_>>()?;
        // Any of their files may show that a value in another is a secret.
        graph.definitions.iter().chain(&graph.callers).for_each(|piece| _ = files.read(&piece.file.path));
        let sent_files = if files.catch_up() { sent() } else { sent_files };
        let (mut project, mut input) = (project.flatten(), input);
        project.iter_mut().chain(&mut input).for_each(|value| files.hide_json(value));
        let mut texts = budget
            .fit(graph.definitions.iter().chain(&graph.callers), &|piece, text| files.hide_part(&piece.file, text))
            .into_iter();
        let mut fitted = |pieces: &[Related]| {
            pieces.iter().zip(&mut texts).filter_map(|(piece, text)| definition(piece, text?)).collect()
        };
        let (definitions, callers) = (fitted(&graph.definitions), fitted(&graph.callers));
        let git_diff = git_diff
            .map(|diff| files.hide(&diff))
            .filter(|diff| !diff.is_empty() && budget.take(estimate_tokens(diff) + 20));
        let context = ContextScope {
            file_paths: file_paths.try_into().map_err(Error::invalid)?,
            line_ranges: self
                .is_ranged()
                .then(|| LineRange { span: scope.span(), file_path: None })
                .into_iter()
                .collect(),
            dependency_graph: DependencyGraph {
                imported_modules: graph.imported_modules.iter().map(|module| files.hide(module)).collect(),
                called_functions: graph.called_functions,
                definitions,
                callers,
            },
            files: sent_files?,
            test_import: tests.as_ref().and_then(TestPlan::module),
            test_file: tests
                .map(|tests| {
                    Ok::<_, Error>(TestFile { file_path: FilePath::new(&tests.file)?, framework: tests.framework })
                })
                .transpose()?,
            git_diff,
            diagnostics: self.diagnostics(files),
        };
        let request = Request {
            target_function: scope.name.clone(),
            output_format: Some(self.format()),
            instruction: self.task.instruction.as_deref().map(|words| files.hide(words)),
            skill: Some(self.skill.name.clone()),
            skill_prompt: self.own_prompt().map(|prompt| files.hide(prompt)),
            depends_on: self.input.as_ref().map(|input| input.0.clone()),
            input,
            project,
            tools,
            output_schema: (self.format() == OutputFormat::JsonSchema).then(|| self.skill.schema.clone()),
            language: self.settings.language.clone(),
            workspace_root: FilePath::new(snapshot.root()).ok(),
            request_id: Some(uuid::Uuid::new_v4().to_string()),
            ..Request::new(self.intent, context)
        };
        Ok(match served {
            Some(served) => super::served::with_context_of(served, request, files, budget),
            None => request,
        })
    }

    /// How many requests the job starts with.
    pub fn request_count(&self) -> usize {
        let count = |job: &Self| {
            let choice = &job.effective_route()[0];
            let fits = estimate_tokens(job.scope.text()) <= job.room(choice);
            if fits { 1 } else { job.overflow(choice).recovery_suggestion.suggested_splits.len() }
        };
        self.steps().map(count).sum()
    }

    fn is_ranged(&self) -> bool {
        self.task.selection != seed_context::Selection::WholeFile
    }

    fn overflow(&self, choice: &Choice) -> Error {
        let (scope, limit) = (&self.scope, choice.max_context_tokens());
        let needed = estimate_tokens(scope.text()) + limit - self.room(choice);
        let message = format!(
            "{} needs about {needed} tokens, and the limit is {limit}. Select less, or raise `max_context_tokens`.",
            scope.label()
        );
        let mut error = Error::new(ErrorCode::ContextOverflow, message);
        // A part that fills the budget would leave no room for what it uses.
        let parts = [self.room(choice) * 2 / 3, self.room(choice)]
            .into_iter()
            .find_map(|tokens| seed_context::split(scope, tokens));
        let split = |part: &seed_context::Scope| {
            Some(Split {
                file_paths: NonEmpty::one(FilePath::new(&scope.file.path).ok()?),
                line_ranges: vec![LineRange { span: part.span(), file_path: None }],
            })
        };
        error.recovery_suggestion.split_into_subtasks = Some(parts.is_some());
        error.recovery_suggestion.suggested_splits = parts.iter().flatten().filter_map(split).collect();
        error
    }
}

fn as_sent(files: &Masked, path: &Path) -> Result<Option<File>> {
    let Some(file) = files.read(path)? else { return Ok(None) };
    let language = file.language.map(|language| language.name).or_else(|| path.extension()?.to_str());
    Ok(Some(File::hashed(FilePath::new(path)?, language.map(String::from), file.text.clone(), file.hash().clone())))
}

fn definition(piece: &Related, text: String) -> Option<Definition> {
    let span = piece.file.span_of(&piece.range);
    Some(Definition { name: piece.name.clone(), file_path: FilePath::new(&piece.file.path).ok()?, span, text })
}

//! A Seed response, a diff or a model's reply that the user pasted meets the same checks as a job's.

use std::sync::Arc;

use seed_edit::{Change, Ending, Reply, check, without_bom};
use seed_protocol::{Answer, Error, ErrorKind, Flaw, Result};
use seed_verify::ChangeKind;
use seed_workspace::Snapshot;

use super::check::propose;
use crate::trajectory::Recorder;
use crate::verification::{Verification, policy};
use crate::{Engine, Event, Finished, Host, Outcome, Proposal, Warning};
use seed_settings::Loaded;
use seed_settings::Trust;

impl Engine {
    pub async fn check_pasted(
        &self,
        text: &str,
        snapshot: Arc<Snapshot>,
        loaded: &Loaded,
        host: &dyn Host,
    ) -> Result<Proposal> {
        const MAKER: &str = "pasted";
        let host = Recorder::start(host, snapshot.root(), "Apply a pasted edit", "", true);
        host.event(&Event::Backend(seed_backends::Event::Reply(text.to_owned())));
        let checked = async {
            let mut proposal = read_pasted(text, &snapshot)?;
            let policy = policy(&loaded.settings, loaded.trust == Trust::Trusted);
            let verification = Verification::new(self, policy, snapshot.root(), &host);
            verification.verify(&mut proposal, &snapshot, ChangeKind::Code, Some(MAKER)).await;
            proposal.tested_on = Some(snapshot.clone());
            Ok(Finished { outcome: Outcome::Change(proposal), makers: vec![MAKER.into()], summary: None })
        };
        let checked = checked.await;
        snapshot.stop_git();
        Ok(if let Outcome::Change(proposal) = host.finish(checked)?.outcome { proposal } else { Proposal::default() })
    }
}

fn read_pasted(text: &str, snapshot: &Snapshot) -> Result<Proposal> {
    seed_protocol::limits::REPLY.check("The reply", text.len())?;
    let text = without_bom(text);
    let json = serde_json::from_str::<serde_json::Value>(text).ok().filter(serde_json::Value::is_object);
    let mut validation_steps = Vec::new();
    let change = match json.as_ref().map(Answer::from_json).transpose()? {
        Some(answer) => {
            let plan = if let Answer::Success(response) = &answer { response.output.plan() } else { None };
            validation_steps.extend(plan.iter().flat_map(|plan| plan.validation_steps.clone()));
            plan.ok_or_else(|| Error::new(ErrorKind::Malformed(Flaw::NoEdit), "The response holds no edit."))
                .and_then(|plan| Change::from_plan(plan, snapshot))
        }
        None => Reply::parse(text, Ending::Unknown).and_then(|reply| reply.to_change(snapshot, None)),
    };
    let mut proposal = change.and_then(propose).map_err(with_next_step)?;
    // The user chose this change, so its other files, its removals and its signatures are no surprise to them.
    proposal.warnings.extend(Warning::breakage(&proposal.change, snapshot));
    let weakened = proposal.change.files.iter().filter(|file| check::keeps_tests(file).is_err());
    proposal.warnings.extend(weakened.map(|file| Warning::WeakerTests(file.subject().name.clone())));
    Ok(Proposal { validation_steps, ..proposal })
}

/// A backend would be asked again, but here the user must act.
fn with_next_step(error: Error) -> Error {
    let ErrorKind::Malformed(flaw) = error.kind else { return error };
    error.hint(match flaw {
        Flaw::AlreadyApplied => "If only that part is, take it out and apply the rest.",
        Flaw::NoEdit => "Give a diff, SEARCH/REPLACE blocks or a Seed response.",
        Flaw::Other => "Ask for the edit again.",
    })
}

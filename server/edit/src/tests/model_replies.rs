//! Replies that SmolLM2-1.7B really gave, to prompts in five formats. Each lands as it was meant, or is refused.

use seed_grammars::Import;
use seed_protocol::Result;

use super::{Memory, fixture, source};
use crate::rewrite::{self, Subject, TestSetting};
use crate::{Change, Ending, FileChange, Reply, check};

fn land(task: &str, path: &str, text: &str, reply: &str) -> Result<String> {
    let (mut file, reply) = (source(path, text), Reply::parse(reply, Ending::Finished)?);
    let name = file.parsed().unwrap().definitions()[0].0[0].to_owned();
    let subject = Subject { file: &file, range: 0..text.len(), name: Some(&name), instruction: None };
    let mut new = match task {
        _ if reply.has_edits() => {
            reply.to_change(&Memory::one(path, text), Some(&file.path))?.files[0].texts().1.to_owned()
        }
        "refactor" => rewrite::rewritten(&subject, &reply)?,
        "docstring" => rewrite::documented(&subject, &reply)?,
        _ => {
            file = source("test_it.py", "");
            let imports = vec![Import::named(path.trim_end_matches(".py"), &name)];
            rewrite::add_tests(&file, &TestSetting { imports, subjects: vec![name], ..TestSetting::default() }, &reply)?
        }
    };
    if task == "docstring" {
        new = rewrite::docs_only(&file, &file.with_text(&new))?;
    }
    check::soundness(&Change::new([FileChange::edit(&file, &new)]))?;
    Ok(new)
}

#[test]
fn each_real_reply_lands_as_meant_or_is_refused() {
    for (index, case) in fixture("model-replies.jsonl").iter().enumerate() {
        let [task, format, path, text, reply] =
            ["task", "format", "path", "source", "reply"].map(|key| case[key].as_str().unwrap());
        // The adapters drop a reply with no normal finish before it is read.
        let landed = land(task, path, text, reply).ok().filter(|_| case["finish_reason"] == "stop");
        assert!(landed.is_some() || format != "fence", "reply {index} is in the form that we ask for");
        let Some(new) = landed else { continue };
        assert!(!format.contains("json") && case["verdict"] != "syntax error", "reply {index}:\n{new}");
        let is_from = |origin: &str, line: &str| origin.contains(line.trim());
        assert!(new.lines().all(|line| is_from(text, line) || is_from(reply, line)), "reply {index}:\n{new}");
        match task {
            "docstring" => assert!(
                text.lines().all(|line| new.lines().any(|kept| kept == line)) && new.len() > text.len(),
                "reply {index}"
            ),
            "refactor" => assert_eq!(new.starts_with("export"), text.starts_with("export"), "reply {index}"),
            _ => assert_eq!(new.matches("def test").count(), reply.matches("def test").count(), "reply {index}"),
        }
    }
}

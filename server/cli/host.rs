//! Shows a running job's progress and questions in the terminal.

use std::time::Duration;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use seed_engine::{Consent, Event, Host, Question};
use tokio::sync::Mutex;

use crate::terminal;

pub(crate) struct TerminalHost {
    pub(crate) bar: ProgressBar,
    /// Jobs that run side by side ask one at a time.
    turn: Mutex<()>,
}

impl TerminalHost {
    pub(crate) fn new(count: usize, title: &str) -> Self {
        let template = match count {
            0 | 1 => "{spinner} {prefix} {wide_msg:.dim}",
            _ => "{spinner} {prefix} {bar:24} {pos}/{len} {wide_msg:.dim}",
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(count as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.set_prefix(terminal::printable(title));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self { bar, turn: Mutex::default() }
    }
}

impl Host for TerminalHost {
    fn event(&self, event: &Event<'_>) {
        if let Some(warning) = event.warning() {
            self.bar.suspend(|| terminal::warn(warning));
        }
        if !self.bar.is_hidden()
            && let Some(progress) = event.progress()
        {
            self.bar.set_message(terminal::printable(&progress));
        }
    }

    fn approve<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Consent> {
        let asking = async move {
            if !terminal::is_interactive() {
                terminal::warn(&format!("There is no terminal to approve {question}. {}", question.unattended));
                return Consent::No;
            }
            let _turn = self.turn.lock().await;
            let always = if question.may_be_remembered { "/always" } else { "" };
            let answer =
                terminal::ask_in_background(format!("Run {question}? [y/N{always}]"), Some(self.bar.clone())).await;
            match answer.to_lowercase().as_str() {
                "y" | "yes" => Consent::Once,
                "a" | "always" => Consent::Always,
                _ => Consent::No,
            }
        };
        asking.boxed()
    }
}

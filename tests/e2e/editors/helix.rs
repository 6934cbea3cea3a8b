use std::time::{Duration, Instant};

use super::{model, shop};
use crate::support::*;

/// Helix in a tmux server of its own.
struct Helix<'p>(&'p Project);

impl Helix<'_> {
    fn tmux(&self, arguments: &[&str]) -> String {
        let mut command = self.0.command("tmux");
        let output = command
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.0.home.join("tmux"))
            .args(arguments)
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stdout).into()
    }

    fn keys(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    /// A terminal sends no events, so the screen is polled.
    #[track_caller]
    fn until(&self, what: &str, is_done: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if is_done(&screen) {
                return screen;
            }
            assert!(start.elapsed() < PATIENCE, "no {what} on:\n{screen}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn see(&self, words: &str) -> String {
        self.until(words, |screen| screen.contains(words))
    }

    fn go_to(&self, place: &str) {
        self.keys(&[&format!(":open {place}"), "Enter"]);
        let (file, line) = place.split_once(':').unwrap();
        self.until(place, |screen| screen.lines().any(|row| row.contains(file) && row.contains(&format!(" {line}:"))));
    }

    #[track_caller]
    fn pick(&self, words: &str) {
        self.keys(&["Space", "a"]);
        let screen = self.see(&format!("Seed: {words}"));
        let above = screen
            .lines()
            .take_while(|row| !row.contains(&format!("Seed: {words}")))
            .filter(|row| row.contains("Seed: ") && !row.contains("# Seed: "));
        above.for_each(|_| self.keys(&["Down"]));
        self.keys(&["Enter"]);
    }
}

impl Drop for Helix<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs Helix and tmux"]
fn helix_with_the_shipped_configuration() {
    let backend = model().held();
    let project = shop(&backend, "checked");
    let (config, shipped) = (project.home.join(".config/helix"), |name: &str| {
        std::fs::read_to_string(format!("{REPOSITORY}/editors/helix/{name}")).unwrap()
    });
    let languages =
        shipped("languages.toml").replace("command = \"seed\"", &format!("command = {:?}", env!("CARGO_BIN_EXE_seed")));
    let linter = format!(
        "\n[language-server.pylsp]\ncommand = \"python3\"\nargs = [\"{REPOSITORY}/tests/editors/linter.py\"]\n"
    );
    std::fs::create_dir_all(&config).unwrap();
    std::fs::write(config.join("languages.toml"), languages.replace("\"ty\", \"ruff\", \"jedi\", ", "") + &linter)
        .unwrap();
    std::fs::write(config.join("config.toml"), shipped("config.toml")).unwrap();
    let helix = Helix(&project);
    helix.tmux(&["new-session", "-d", "-x", "150", "-y", "40", "hx cart.py:5"]);
    helix.see("Use sum");
    helix.go_to("cart.py:8");

    helix.pick("Refactor");
    backend.wait_for_requests(1);
    // Helix gives up on a request after 20 s, so the length of this wait is what is tested.
    std::thread::sleep(Duration::from_secs(30));
    helix.keys(&["ggO# typed meanwhile", "Escape"]);
    helix.until("typing", |screen| screen.contains("# typed meanwhile") && screen.contains("NOR"));
    backend.release();
    helix.see("waits in the code actions");
    helix.go_to("cart.py:9");
    helix.pick("Show diff");
    let review = helix.see("# Checked: parsed, untested");
    if let Ok(folder) = std::env::var("SEED_SCREENSHOTS") {
        std::fs::write(format!("{folder}/helix.txt"), review).unwrap();
    }
    helix.pick("Apply");
    helix.see("Applied Refactor");
    helix.keys(&[":q", "Enter"]);
    assert_has(&helix.until("one view", |screen| !screen.contains("# Checked")), "math.floor(sum(prices))");
    helix.keys(&["Space", "i", "u"]);
    assert_has(&helix.see("Undid"), "# typed meanwhile");

    helix.go_to("cart.py:6");
    helix.see("Use sum");
    helix.pick("Fix \"Use sum\"");
    helix.see("Fix `total` waits");
    helix.pick("Discard");
    helix.see("Discarded");
    helix.go_to("cart.py:9");
    helix.pick("Document");
    helix.see("did not accept the key");
    helix.pick("Generate Test");
    helix.see("waits in the code actions");
    helix.pick("Apply");
    helix.see("assert total([1.5]) == 1");

    helix.go_to("risky.py:2");
    helix.pick("Security Audit");
    helix.see("1 finding");
    helix.keys(&["]d"]);
    helix.see("CWE-95");
}

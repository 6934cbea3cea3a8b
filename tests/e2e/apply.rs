//! `seed apply`, `seed undo`, and writing to disk.

use crate::support::*;

#[test]
fn undo_restores_the_bytes_step_by_step_without_git() {
    let original = "\u{feff}a = 1\r\nb = 2\nc = 3";
    let project = Project::new(&[("a.py", original), ("gone.txt", "\u{feff}bye")]);
    project.seed_with("apply -", &replace("a.py", "a = 1", "a = 10\nz = 0")).ok();
    project
        .seed_with(
            "apply -",
            "*** Begin Patch\n*** Delete File: gone.txt\n*** Add File: x/y/z.py\n+z = 1\n*** End Patch",
        )
        .ok();
    assert_eq!(project.read("a.py"), "\u{feff}a = 10\r\nz = 0\r\nb = 2\nc = 3");
    project.seed("undo").ok();
    assert_eq!((project.read("gone.txt").as_str(), project.has("x")), ("\u{feff}bye", false));
    project.seed("undo").ok();
    assert_eq!(project.read("a.py"), original);
    project.seed("undo").fails(1, "nothing to undo");
}

#[test]
fn undo_keeps_later_work_or_refuses() {
    let project = Project::new(&[("a.py", "a = 1\n\nb = 2\n")]);
    project.seed_with("apply -", &replace("a.py", "a = 1", "a = 10")).ok();
    project.write("a.py", "a = 11\n\nb = 2\n");
    project.seed("undo").fails(1, "would lose later work");
    project.write("a.py", "a = 10\n\nb = 20\n");
    project.seed("undo").ok();
    assert_eq!(project.read("a.py"), "a = 1\n\nb = 20\n");
}

#[test]
fn check_changes_nothing_and_seed_s_own_files_need_force() {
    let project = Project::new(&[("a.py", "a = 1\n"), ("seed-config.yaml", "mode: confirm\n")]);
    assert_has(&project.seed_with("apply - --check", &replace("a.py", "a = 1", "a = 2")).ok().stdout, "+a = 2\n");
    assert_eq!(project.read("a.py"), "a = 1\n");
    let loosen = replace("seed-config.yaml", "mode: confirm", "mode: auto");
    project.seed_with("apply -", &loosen).fails(1, "--force");
    project.seed_with("apply - --force", &loosen).ok();
    assert_eq!(project.read("seed-config.yaml"), "mode: auto\n");
}

#[test]
fn limits_and_other_encodings_are_refused_by_name() {
    let project = Project::new(&[("big.py", &"#".repeat(11 << 20))]);
    std::fs::write(project.root.join("latin.py"), b"a = 1 # \xe9\n").unwrap();
    project.seed_with("apply -", &replace("big.py", "a", "b")).fails(1, "10 MB limit");
    project.seed_with("apply -", &replace("latin.py", "a", "b")).fails(1, "latin.py is not UTF-8");
    project.seed_with("apply -", &"x".repeat(9 << 20)).fails(1, "8 MB limit");
    let many: String =
        (0..201).map(|number| format!("--- /dev/null\n+++ b/{number}.txt\n@@ -0,0 +1 @@\n+a\n")).collect();
    project.seed_with("apply -", &many).fails(1, "200 files");
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt as _, symlink};

    use super::*;

    #[test]
    fn permissions_and_links_are_kept() {
        let project = Project::new(&[("run.py", "a = 1\n"), ("b.py", "b = 1\n")]);
        let at = |name: &str| project.root.join(name);
        fs::set_permissions(at("run.py"), fs::Permissions::from_mode(0o750)).unwrap();
        symlink("run.py", at("soft.py")).unwrap();
        fs::hard_link(at("b.py"), at("hard.py")).unwrap();
        project.seed_with("apply -", &(replace("soft.py", "a = 1", "a = 2") + &replace("b.py", "b = 1", "b = 2"))).ok();
        assert_eq!((project.read("run.py"), project.read("hard.py")), ("a = 2\n".into(), "b = 2\n".into()));
        assert!(at("soft.py").is_symlink());
        project
            .seed_with("apply -", "*** Begin Patch\n*** Delete File: soft.py\n*** End Patch\n")
            .fails(1, "is a link");
        project.seed_with("apply -", "*** Begin Patch\n*** Delete File: run.py\n*** End Patch\n").ok();
        project.seed("undo").ok();
        let mode = |path: std::path::PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(at("run.py")), mode(project.home.join(".local/state/seed/undo"))), (0o750, 0o700));
    }

    #[test]
    fn no_path_leads_out_of_the_project() {
        let project = Project::new(&[("a.py", "")]).committed();
        symlink(&project.home, project.root.join("out")).unwrap();
        symlink(project.home.join("missing.txt"), project.root.join("dangling.txt")).unwrap();
        symlink(".git", project.root.join("inner")).unwrap();
        let absolute = project.home.join("x.txt");
        for path in [
            "out/x.txt",
            "dangling.txt",
            "no/../out/x.txt",
            "../x.txt",
            absolute.to_str().unwrap(),
            ".git/x",
            ".GIT/x",
            "inner/x",
        ] {
            project
                .seed_with("apply -", &format!("*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"))
                .fails(1, " is ");
        }
        assert!(!absolute.exists() && !project.home.join("missing.txt").exists() && !project.has(".git/x"));
    }
}

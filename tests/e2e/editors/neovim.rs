use super::{model, shop};

#[test]
#[ignore = "needs Neovim"]
fn plain_neovim_runs_the_main_job() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editors/neovim/plain.lua");
    let output =
        shop(&model(), "auto").command("nvim").args(["--clean", "--headless", "-n", "-l", script]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

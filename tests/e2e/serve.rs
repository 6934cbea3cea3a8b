//! `seed serve`.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::*;

struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(project: &Project) -> Self {
        let mut process = project
            .command(env!("CARGO_BIN_EXE_seed"))
            .args(["serve", "--listen", "127.0.0.1:0"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url }
    }

    fn send(&self, head: &str, body: &str) -> (u16, Value) {
        let address = self.url.split('/').nth(2).unwrap();
        let mut stream = TcpStream::connect(address).unwrap();
        let host = if head.contains("Host:") { String::new() } else { format!("Host: {address}\r\n") };
        let _ = write!(stream, "{head}\r\n{host}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let mut response = Vec::new();
        let _ = stream.read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap())
    }

    fn post(&self, headers: &str, request: &Value) -> (u16, Value) {
        self.send(&format!("POST /v1/seed HTTP/1.1{headers}"), &request.to_string())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

const KEY: &str = "\r\nx-api-key: team-key";

fn with_key(mut project: Project) -> Project {
    project.variables.push(("SEED_SERVE_KEY", "team-key".into()));
    project
}

fn request(intent: &str, path: &str, content: Option<&str>) -> Value {
    let files: Vec<_> = content.map(|content| json!({"file_path": path, "content": content})).into_iter().collect();
    json!({"intent_type": intent, "context_scope": {"file_paths": [path], "files": files}})
}

#[test]
fn an_editor_uses_a_team_s_model_through_it() {
    let model = Backend::saying(&[&fenced(SHORT_TOTAL), &fenced("def test_it():\n    assert total([]) == 0\n")]);
    let mut host = Project::new(&[]).configured(&model.settings("anthropic", "auto"));
    host.variables.push(("SEED_SERVE_KEY", "team-key".into()));
    let server = Server::start(&host);
    let mut project = Project::new(&[("pyproject.toml", ""), ("src/shop/cart.py", CART), ("src/shop/__init__.py", "")]);
    project.variables.push(("TEAM_KEY", "team-key".into()));
    let settings = json!({"model_provider": "team", "mode": "auto", "backends": {"team": {"type": "seed", "url": server.url, "api_key_env": "TEAM_KEY"}}});
    let mut editor = Editor::start(&project, &settings);
    editor.open("src/shop/cart.py");
    for action in ["Refactor", "Generate Test"] {
        editor.pick("src/shop/cart.py", &cursor(4, 4), action);
        editor.expect("team: test/scripted");
    }
    assert_eq!(editor.text("src/shop/cart.py"), SHORT_CART);
    assert_has(&editor.text("tests/test_cart.py"), "from shop.cart import total");
    assert_eq!(server.post("\r\nx-api-key: wrong", &json!({})).0, 401);
    assert_eq!(std::fs::read_dir(&host.root).unwrap().count(), 0);
}

#[test]
fn it_answers_200_requests_at_once_each_with_its_own_result() {
    let project = Project::new(&[]);
    let server = Server::start(&project);
    std::thread::scope(|threads| {
        for number in 0..200 {
            let server = &server;
            threads.spawn(move || {
                let code = format!("{}eval(input())\n", "\n".repeat(number));
                let (status, response) = server.post(
                    "\r\nX-Seed-Version: 2.1",
                    &request("security_audit", &format!("/theirs/{number}/a.py"), Some(&code)),
                );
                let finding = &response["data"]["findings"][0];
                assert_eq!(
                    (status, &finding["start"], &finding["file_path"]),
                    (200, &json!(number + 1), &json!(format!("/theirs/{number}/a.py")))
                );
            });
        }
    });
}

#[test]
fn it_reads_only_its_root_and_refuses_browsers_and_bad_requests() {
    let project = with_key(Project::new(&[("a.py", "eval(input())\n"), (".env", "A=1")]));
    std::fs::write(project.home.join("b.py"), "eval(input())\n").unwrap();
    let server = Server::start(&project);
    let audit = |path: &str| request("security_audit", path, None);
    assert_eq!(server.send("GET /health HTTP/1.1", "").0, 200);
    assert_has(server.post(KEY, &audit("a.py")).1["markdown_report"].as_str().unwrap(), "`a.py:1`");
    let mut with_tool = audit("a.py");
    with_tool["tool_calls"] = json!([{"name": "run_shell", "parameters": {}}]);
    for (headers, request, status, code) in [
        ("", audit("../home/b.py"), 422, "VALIDATION_FAILED"),
        ("", audit(project.home.join("b.py").to_str().unwrap()), 422, "VALIDATION_FAILED"),
        ("", audit(".env"), 422, "VALIDATION_FAILED"),
        ("", request("dance", "a.py", None), 400, "UNKNOWN_INTENT_TYPE"),
        ("", with_tool, 503, "TOOL_UNAVAILABLE"),
        ("\r\nX-Seed-Version: 3.0", audit("a.py"), 400, "INVALID_REQUEST"),
        ("\r\nOrigin: http://localhost", audit("a.py"), 403, "INVALID_REQUEST"),
    ] {
        let (found, error) = server.post(&format!("{KEY}{headers}"), &request);
        assert_eq!((found, &error["error_code"]), (status, &json!(code)), "{request}");
    }
}

#[test]
fn with_no_key_it_answers_only_on_this_machine_and_reads_none_of_its_files() {
    let model = Backend::saying(&["It adds."]);
    let project = Project::new(&[("cart.py", CART), ("notes.txt", "Prices are in cents.\n")]);
    let project = project.configured(&model.settings("openai", "auto"));
    let server = Server::start(&project);
    let (status, error) = server.post("", &request("generate_report", "cart.py", None));
    assert_eq!((status, &error["recovery_suggestion"]["pointer"]), (400, &json!("/context_scope/files")));
    let mut sent = request("generate_report", "cart.py", Some(CART));
    sent["tool_calls"] = json!([{"name": "read_file", "parameters": {"path": "notes.txt"}}]);
    assert_eq!((server.post("", &sent).0, server.post("\r\nHost: shop.example", &sent).0), (200, 403));
    assert!(!model.requests()[0].prompt().contains("cents"));
    project.seed("serve --listen 0.0.0.0:0").fails(2, "needs a key");
}

#[cfg(unix)]
#[test]
fn it_finishes_its_work_before_it_stops() {
    let model = Backend::saying(&["It adds."]).held();
    let project = Project::new(&[]).configured(&model.settings("openai", "auto"));
    let mut server = Server::start(&project);
    std::thread::scope(|threads| {
        let answer = threads.spawn(|| server.post("", &request("generate_report", "cart.py", Some(CART))));
        model.wait_for_requests(1);
        project.command("sh").args(["-c", &format!("kill -TERM {}", server.process.id())]).status().unwrap();
        model.release();
        assert_eq!(answer.join().unwrap().1["markdown_report"], "It adds.\n");
    });
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_request_s_own_tool_calls_run_first_and_only_built_in_ones() {
    let model = Backend::saying(&["It adds."]);
    let project = Project::new(&[("cart.py", CART), ("notes.txt", "Prices are in cents.\n")])
        .configured(&model.settings("openai", "auto"));
    let project = with_key(project);
    let server = Server::start(&project);
    for (path, content, is_read) in
        [("cart.py", None, true), ("cart.py", Some(CART), true), ("/theirs/cart.py", Some(CART), false)]
    {
        let mut request = request("generate_report", path, content);
        request["tool_calls"] = json!([{"name": "read_file", "parameters": {"path": "notes.txt"}}]);
        assert_eq!(server.post(KEY, &request).0, 200);
        assert_eq!(model.requests().last().unwrap().prompt().contains("Prices are in cents."), is_read);
        request["tool_calls"][0]["name"] = "query_database".into();
        assert_eq!(server.post(KEY, &request).1["error_code"], "TOOL_UNAVAILABLE");
    }
}

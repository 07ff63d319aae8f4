//! `experiment serve`, through raw requests. The sets are invented. tests/browser has the pages in a browser.

use crate::support::Workspace;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

const TABLE: &str = "id,title,abstract,label\na,<b>Tea</b>,Green,1\nb,Tea,Black,1\nc,Rain,Wet,0\nd,Snow,Cold,0\n";
const FORM: &str = "Content-Type: application/x-www-form-urlencoded\r\n";
const BASELINES: &str = "name=first&set=tea&backend=random&backend=include-all";

struct Server {
    workspace: Workspace,
    address: String,
    token: String,
    child: Child,
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before).and_then(|it| it.1.split_once(after)).unwrap_or_else(|| panic!("no {before} in {text}")).0
}

#[track_caller]
fn check(reply: &str, status: u16, words: &str) {
    assert!(reply[9..12] == status.to_string() && reply.contains(words), "not {status} with {words:?}: {reply}");
}

impl Server {
    fn start() -> Self {
        Self::in_workspace(Workspace::new())
    }

    fn in_workspace(workspace: Workspace) -> Self {
        let child = workspace.command("experiment serve --port 0").stdout(Stdio::piped()).spawn().unwrap();
        let (mut server, mut url) =
            (Self { workspace, address: String::new(), token: String::new(), child }, String::new());
        BufReader::new(server.child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        server.address = format!("127.0.0.1:{}", between(&url, "http://127.0.0.1:", "/"));
        server.token = between(&server.get("/add"), "name=\"token\" value=\"", "\"").to_owned();
        server
    }

    fn raw(&self, line: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request = format!("{line} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        // A refused request is not read to its end, which may reset the connection after the reply.
        let _ = stream.read_to_string(&mut reply);
        reply
    }

    fn send(&self, line: &str, headers: &str, body: &str) -> String {
        self.raw(line, &format!("Host: {}\r\n{headers}", self.address), body)
    }

    fn get(&self, target: &str) -> String {
        self.send(&format!("GET {target}"), "", "")
    }

    fn post(&self, target: &str, form: &str) -> String {
        self.send(&format!("POST {target}"), FORM, &format!("token={}&{form}", self.token))
    }

    fn upload(&self, name: &str, table: &str) -> String {
        let fields = [("token", &*self.token), ("name", name), ("title", "Tea"), ("question", "Is <tea> calming?")];
        let part =
            |name: &str, rest: &str| format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"{rest}\r\n");
        let text = fields.map(|(name, value)| part(name, &format!("\r\n\r\n{value}"))).concat();
        let body = text + &part("file", &format!("; filename=\"tea.csv\"\r\n\r\n{table}")) + "--cut--\r\n";
        self.send("POST /add", "Content-Type: multipart/form-data; boundary=cut\r\n", &body)
    }

    /// Starts a run, waits for its end, and gives its id.
    fn run(&self, form: &str) -> String {
        self.wait_for(&self.post("/configure", &format!("{form}&start=yes")))
    }

    /// Follows a reply to its run, and waits for the end of that.
    fn wait_for(&self, reply: &str) -> String {
        let id = between(reply, "location: /run?run=", "\r").to_owned();
        while self.get(&format!("/progress?run={id}")).contains("\"running\":true") {
            std::thread::sleep(Duration::from_millis(20));
        }
        id
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn refuses_foreign_hosts() {
    let server = Server::start();
    for host in
        ["evil.example", "127.0.0.1.evil.example:80", "localhost:80@evil.example", "localhost\r\nHost: evil.example"]
    {
        check(&server.raw("GET /add", &format!("Host: {host}\r\n"), ""), 403, "only as 127.0.0.1");
    }
    check(&server.raw("GET /add", "", ""), 403, "nosniff");
    check(&server.raw("GET /", "Host: localhost:8765\r\n", ""), 200, "frame-ancestors 'none'");
}

#[test]
fn changes_nothing_for_another_site() {
    let server = Server::start();
    check(&server.upload("tea", TABLE), 200, "Added tea");
    let form = format!("{BASELINES}&start=yes&token={}", server.token);
    let post = |header: &str| server.send("POST /configure", &format!("{FORM}{header}\r\n"), &form);
    for header in [
        "Origin: http://evil.example",
        "Origin: null",
        "Origin: http://127.0.0.1",
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Site: same-site",
    ] {
        check(&post(header), 403, "other sites");
    }
    for token in [String::new(), Server::start().token.clone()] {
        check(&server.send("POST /configure", FORM, &format!("{BASELINES}&start=yes&token={token}")), 403, "reload");
    }
    check(&server.get(&format!("/configure?{form}")), 200, "Configure a run");
    check(&server.get(&format!("/start?{form}")), 404, "no such page");
    assert!(!server.workspace.path("experiments/first.toml").exists());
    check(&post(&format!("Origin: http://{}", server.address)), 303, "/run?run=first");
}

#[test]
fn explains_a_bad_upload_and_keeps_what_was_typed() {
    let server = Server::start();
    check(&server.upload("tea", TABLE), 200, "&lt;b&gt;Tea");
    let stored = server.workspace.files("experiments/data/sets");
    for (name, table, words) in [
        ("other", TABLE.replace("Wet,0", "Wet,maybe"), "maybe"),
        ("other", TABLE.replace("\nb,", "\na,"), "same id"),
        ("other", TABLE.replace("abstract", "decision"), "could be the label"),
        ("other", String::new(), "Error"),
        ("other", "x".repeat((128 << 20) + 1), "larger than 128 MiB"),
        ("../other", TABLE.to_owned(), "cannot be the name"),
        ("Tea", TABLE.to_owned(), "called tea already"),
    ] {
        let reply = server.upload(name, &table);
        check(&reply, 400, words);
        check(&reply, 400, "Is &lt;tea&gt; calming?");
    }
    check(&server.upload(&"n".repeat(1 << 20), TABLE), 413, "1 MiB");
    assert_eq!(server.workspace.files("experiments/data/sets"), stored);
    assert_eq!(server.workspace.read("experiments/data/sets/.gitignore"), "*\n");
}

#[test]
fn previews_runs_and_compares() {
    let server = Server::start();
    server.upload("tea", TABLE);
    check(&server.post("/configure", BASELINES), 200, "<strong>2</strong> arms");
    assert!(!server.workspace.path("experiments/first.toml").exists());
    let (first, second) = (server.run(BASELINES), server.run("name=second&set=tea&backend=random&seed=5"));
    check(&server.get(&format!("/run?run={first}")), 200, "8</strong> of 8 results");
    check(&server.get(&format!("/results?run={first}&run={second}")), 200, "<svg");
    let csv = server.get(&format!("/csv?run={first}&run={second}&table=decisions"));
    assert_eq!(csv.split_once("\r\n\r\n").unwrap().1.lines().count(), 1 + 8 + 4, "{csv}");
    server.workspace.run("experiment run first").succeeds().says("0 of them new");

    let saved = server.workspace.read("experiments/first.toml");
    check(&server.post("/configure", &format!("{BASELINES}&seed=9&start=yes")), 400, "exists already");
    assert_eq!(server.workspace.read("experiments/first.toml"), saved);
    server.workspace.write("experiments/first.toml", format!("seed = 9\n{saved}"));
    check(&server.post("/start", &format!("name=first&run={first}")), 400, "have changed");
}

#[test]
fn neither_stores_nor_shows_a_pasted_key() {
    let server = Server::start();
    server.upload("tea", TABLE);
    let form = format!("name=k&set=tea&backend=chat&url=http://{}/v1&model=m&start=yes", server.address);
    let reply = server.post("/configure", &format!("{form}&key_env=hf_invented"));
    check(&reply, 400, "not the name of a variable");
    assert!(!reply.contains("hf_invented") && !server.workspace.path("experiments/k.toml").exists());
}

#[test]
fn shows_why_a_run_stopped_short() {
    let server = Server::start();
    server.upload("tea", TABLE);
    let id = server.run(&format!("name=k&set=tea&backend=chat&url=http://{}/v1&model=m", server.address));
    let page = server.get(&format!("/run?run={id}"));
    for words in ["Stopped by an error", "offline", "Resume"] {
        check(&page, 200, words);
    }
}

#[test]
fn a_commands_error_is_on_the_page_and_mending_one_model_keeps_the_others_replies() {
    let server = Server::in_workspace(Workspace::new().on_loopback());
    server.upload("tea", TABLE);
    let (sound, wrong) = (super::results::endpoint(), format!("http://{}/none", server.address));
    let backend = |url: &str, model: &str| format!("[[backend]]\nkind = 'chat'\nurl = '{url}'\nmodel = '{model}'\n");
    let file = format!("format = 1\nreviews = ['tea']\n{}{}", backend(&sound, "one"), backend(&wrong, "tow"));
    server.workspace.write("experiments/two.toml", file);
    server.workspace.run("experiment run two").exits(2);
    let id = between(&server.get("/"), "/run?run=", "\"").to_owned();
    check(&server.get(&format!("/run?run={id}")), 200, "Stopped by an error");
    check(&server.post("/resume", &format!("name=two&run={id}&model=other")), 400, "would mix two models");

    // The first model's new address refuses every call, so its replies can only be the stored ones.
    let mended = format!("name=two&run={id}&url=http://{}/v1&url-2={sound}&model-2=two", server.address);
    let successor = server.wait_for(&server.post("/resume", &mended));
    check(&server.get(&format!("/run?run={successor}")), 200, "8</strong> of 8 results");
    check(&server.get(&format!("/run?run={id}")), 200, &format!("goes on as <a href=\"/run?run={successor}"));
}

#[test]
fn a_comparison_lists_a_classifiers_folds() {
    let server = Server::start();
    server.upload("tea", &(0..12).fold("title,label\n".to_owned(), |rows, at| format!("{rows}Tea {at},{}\n", at % 2)));
    for folds in [2, 3] {
        let file = format!("format = 1\nreviews = ['tea']\n[[backend]]\nkind = 'logistic'\nfolds = {folds}\n");
        server.workspace.write(&format!("experiments/in-{folds}.toml"), file);
        server.workspace.run(&format!("experiment run in-{folds}")).succeeds();
    }
    server.workspace.run("experiment report in-2 in-3 --out out").succeeds();
    assert!(server.workspace.read("out/index.html").contains(">folds</th>"));
}

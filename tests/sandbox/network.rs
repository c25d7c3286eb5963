//! The way out: only to granted hosts, for every client alike.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::rig::*;
use crate::servers::{Server, ok};

/// Each prints the body at `url`, or fails.
fn clients(rig: &Rig, url: &str) -> Vec<capdeck_runner::Outcome> {
    let fetch = format!(
        "const answer = await fetch('{url}'); if (!answer.ok) throw answer.status; return answer.text()"
    );
    let module = url.split(':').next().unwrap();
    vec![
        rig.js(&fetch),
        rig.js(&format!(
            "return new Promise((resolve, reject) =>
                require('node:{module}').get('{url}', (answer) => answer.on('data', (body) => resolve(`${{body}}`))).on('error', reject))"
        )),
        rig.sh(&format!("curl -fsS {url}")),
        rig.sh(&format!("python3 -c 'import urllib.request as r; print(r.urlopen(\"{url}\").read().decode())'")),
        rig.sh(&format!("node -e \"fetch('{url}').then((answer) => answer.text()).then(console.log)\"")),
    ]
}

#[track_caller]
fn assert_all_get(rig: &Rig, url: &str, body: &str) {
    for (index, outcome) in clients(rig, url).iter().enumerate() {
        assert!(outcome.success && outcome.output == body, "client {index}: {outcome:?}");
    }
}

#[track_caller]
fn assert_all_fail(rig: &Rig, url: &str) {
    for (index, outcome) in clients(rig, url).iter().enumerate() {
        assert!(!outcome.success, "client {index}: {outcome:?}");
    }
}

#[test]
fn every_client_needs_the_grant_and_works_with_it() {
    let rig = Rig::new();
    for host in ["127.0.0.1", "localhost"] {
        let server = Server::start(|_| ok("hello"));
        let url = format!("http://{host}:{}/", server.port);
        rig.host.asked.lock().unwrap().clear();
        assert_all_fail(&rig, &url);
        assert_eq!(*rig.host.asked.lock().unwrap(), vec![format!("{host}:{}", server.port); 5]);
        assert!(server.requests().is_empty());
        rig.host.grant(host, server.port);
        assert_all_get(&rig, &url, "hello");
    }
}

#[test]
fn https_works_and_certificates_are_checked() {
    let mut rig = Rig::new();
    let certificate = rig.write("code/certificate.pem", "");
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
        -addext subjectAltName=DNS:localhost -keyout key.pem -out code/certificate.pem";
    assert!(
        Command::new("openssl")
            .args(request.split(' '))
            .current_dir(&rig.root)
            .output()
            .unwrap()
            .status
            .success()
    );
    let script = "const read = require('fs').readFileSync;
        const server = require('https').createServer({ key: read('key.pem'), cert: read('code/certificate.pem') }, (_, answer) => answer.end('safe'));
        server.listen(0, '127.0.0.1', () => console.log(`${server.address().port}`));
        process.stdin.resume().on('end', process.exit)";
    let mut server = Command::new("node")
        .args(["-e", script])
        .current_dir(&rig.root)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let port: u16 =
        BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap().parse().unwrap();
    rig.host.grant("localhost", port);
    rig.host.grant("127.0.0.1", port);
    assert_all_fail(&rig, &format!("https://localhost:{port}/"));
    for name in ["NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "SSL_CERT_FILE"] {
        rig.spec.env.insert(name.into(), certificate.display().to_string());
    }
    assert_all_get(&rig, &format!("https://localhost:{port}/"), "safe");
    assert_all_fail(&rig, &format!("https://127.0.0.1:{port}/"));
    server.wait().unwrap();
}

#[test]
fn a_client_that_ignores_the_proxy_is_held_to_the_same_grants() {
    let rig = Rig::new();
    let server = Server::start(|_| ok("hello"));
    let direct = format!("curl -fsS --noproxy '*' http://127.0.0.1:{}/", server.port);
    rig.denies(&direct);
    rig.host.grant("127.0.0.1", server.port);
    let fast_open = format!(
        "socket().sendto(b\"GET / HTTP/1.1\\r\\n\\r\\n\", MSG_FASTOPEN, (\"127.0.0.1\", {}))",
        server.port
    );
    assert!(
        rig.denies(&format!("python3 -c 'from socket import *; {fast_open}'")).contains("PermissionError")
    );
    assert!(server.requests().is_empty());
    assert_eq!(rig.allows(&direct), "hello");
}

#[test]
fn node_libraries_are_told_to_connect_directly_but_child_processes_are_not() {
    let rig = Rig::new();
    assert_eq!(rig.value("return process.env.no_proxy"), "*");
    assert_eq!(rig.allows("echo ${no_proxy-unset}"), "unset");
}

#[test]
fn a_redirect_needs_a_grant_of_its_own() {
    let rig = Rig::new();
    let target = Server::start(|_| ok("arrived"));
    let redirect = format!(
        "HTTP/1.1 302 Found\r\nLocation: http://127.0.0.1:{}/\r\nContent-Length: 0\r\n\r\n",
        target.port
    );
    let first = Server::start(move |_| redirect.clone().into());
    rig.host.grant("127.0.0.1", first.port);
    let url = format!("http://127.0.0.1:{}/", first.port);
    let follow = || {
        [rig.js(&format!("return (await fetch('{url}')).text()")), rig.sh(&format!("curl -fsSL -m 60 {url}"))]
    };
    assert_eq!(follow().map(|outcome| outcome.success), [false, false]);
    assert_eq!((first.requests().len(), target.requests().len()), (2, 0));
    rig.host.grant("127.0.0.1", target.port);
    assert_eq!(follow().map(|outcome| outcome.output), ["arrived", "arrived"]);
    assert_eq!(target.requests().len(), 2);
}

#[test]
fn a_public_name_with_a_private_address_is_refused() {
    let rig = Rig::new();
    let server = Server::start(|_| ok("inside"));
    rig.host.grant("rebound.test", server.port);
    assert_all_fail(&rig, &format!("http://rebound.test:{}/", server.port));
    assert!(server.requests().is_empty());
    let refused = rig.host.refused.lock().unwrap();
    assert!(refused.len() == 5 && refused[0].contains("private address 127.0.0.1"), "{refused:?}");
}

#[test]
fn many_connections_work_at_once() {
    let rig = Rig::new();
    let server = Server::start(|_| ok("x"));
    rig.host.grant("127.0.0.1", server.port);
    let get = format!("async () => (await fetch('http://127.0.0.1:{}/')).text()", server.port);
    assert_eq!(
        rig.value(&format!("return (await Promise.all(Array.from({{length: 100}}, {get}))).join('')")),
        "x".repeat(100)
    );
}

#[test]
fn bodies_arrive_whole() {
    let rig = Rig::new();
    let server = Server::start(|request| ok(request.matches('Z').count().to_string()));
    rig.host.grant("127.0.0.1", server.port);
    let url = format!("http://127.0.0.1:{}/", server.port);
    assert_eq!(
        rig.value(&format!(
            "return (await fetch('{url}', {{method: 'POST', body: 'Z'.repeat(300000)}})).text()"
        )),
        "300000"
    );
    for option in ["", "-H 'Transfer-Encoding: chunked'"] {
        let post =
            format!("head -c 300000 /dev/zero | tr '\\0' Z | curl -fsS {option} --data-binary @- {url}");
        assert_eq!(rig.allows(&post), "300000");
    }
}

#[test]
fn the_persons_own_proxy_is_used_and_sees_only_granted_hosts() {
    let upstream = Server::start(|request| match request.starts_with("connect ") {
        true => b"HTTP/1.1 200 OK\r\n\r\n".into(),
        false => ok("relayed"),
    });
    let proxy = format!("http://me:p%40ss@127.0.0.1:{}", upstream.port);
    let rig = Rig::with_variables(&[("HTTP_PROXY", proxy), ("no_proxy", ".direct.invalid".into())]);
    rig.host.grant("far.invalid", 80);
    rig.host.grant("a.direct.invalid", 80);
    assert_all_get(&rig, "http://far.invalid/", "relayed");
    assert_all_fail(&rig, "http://other.invalid/");
    assert_all_fail(&rig, "http://a.direct.invalid/");
    rig.denies("env | grep me:");
    let two_at_once = "const socket = require('net').connect(new URL(process.env.http_proxy).port, new URL(process.env.http_proxy).hostname);
        socket.end('GET http://far.invalid/ HTTP/1.1\\r\\n\\r\\nGET http://other.invalid/ HTTP/1.1\\r\\n\\r\\n');
        return new Promise((resolve) => socket.resume().on('close', () => resolve('closed')))";
    rig.value(two_at_once);

    let requests = upstream.requests();
    assert!(requests.iter().all(|request| request.contains("host: far.invalid")), "{requests:?}");
    assert!(
        requests[0].starts_with("connect far.invalid:80 ") && requests[0].contains("basic bwu6cebzcw=="),
        "{requests:?}"
    );
    assert!(requests.iter().any(|request| request.starts_with("get http://far.invalid/ ")));
}

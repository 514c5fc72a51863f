//! What only the real driver meets: TLS, proxies, credentials and refused connections.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::sync::Arc;

use liveops_sim::world::download::{Fault, Script};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};

use super::rig::{Rig, file, summary};

/// Puts TLS in front of the origin, saves its certificate as `cert.pem`, and returns its root.
fn secure(rig: &Rig) -> String {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    fs::write(rig.path("cert.pem"), made.cert.pem()).unwrap();
    let key = PrivateKeyDer::try_from(made.signing_key.serialize_der()).unwrap();
    #[allow(deprecated, reason = "it is the provider that is built in")]
    let config = ServerConfig::builder_with_provider(crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let acceptor =
        TlsAcceptor::from(Arc::new(config.with_single_cert(vec![made.cert.into()], key).unwrap()));
    let listener = rig.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let (address, behind) = (listener.local_addr().unwrap(), rig.roots[0].port().unwrap());
    rig.runtime.spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let handshake = acceptor.accept(socket);
            tokio::spawn(async move {
                let mut origin = TcpStream::connect(("127.0.0.1", behind)).await?;
                tokio::io::copy_bidirectional(&mut handshake.await?, &mut origin).await
            });
        }
    });
    format!("https://{address}")
}

#[test]
fn https_needs_a_trusted_certificate_and_never_falls_back_to_http() {
    let rig = Rig::new([file("a"), file("b")], Script::default());
    rig.origin.set_script(Script::default().on(
        "b",
        0,
        Fault::Redirect(rig.origin.url("b").as_str().into()),
    ));
    let root = secure(&rig);
    let mut command = rig.command_for(&format!("{root}/a\n{root}/b\n"));

    let untrusted = summary(&command.output().unwrap());
    assert!(
        untrusted["failed"][0]["cause"].as_str().unwrap().contains("certificate"),
        "{untrusted}"
    );
    assert_eq!(untrusted["errors"], 2, "a bad certificate is not retried");

    let trusted = summary(&command.env("SSL_CERT_FILE", rig.path("cert.pem")).output().unwrap());
    assert_eq!(trusted["failed"][0]["cause"], "a redirect leads from https to http");
    assert!(rig.has("a") && rig.requests() == ["a", "b"]);
}

#[test]
fn plain_http_works_on_a_system_with_no_certificates() {
    let rig = Rig::new([file("a")], Script::default());
    let output = rig.command().env("SSL_CERT_FILE", rig.path("none.pem")).output().unwrap();
    assert_eq!(summary(&output)["ok"], true);
}

#[test]
fn the_proxy_variables_are_obeyed() {
    let (rig, proxy) =
        (Rig::new([file("a")], Script::default()), Rig::new([file("a")], Script::default()));
    let mut command = rig.command();
    assert_eq!(
        summary(&command.env("http_proxy", proxy.roots[0].as_str()).output().unwrap())["ok"],
        true
    );
    assert_eq!(
        (rig.requests().len(), &proxy.origin.take_visits()[0].url),
        (0, &rig.origin.url("a"))
    );

    fs::remove_file(rig.path("to/a")).unwrap();
    assert_eq!(summary(&command.env("no_proxy", "127.0.0.1").output().unwrap())["ok"], true);
    assert_eq!((rig.requests().len(), proxy.requests().len()), (1, 0));
}

#[test]
fn credentials_go_to_their_own_origin_and_nowhere_else() {
    let rig = Rig::new([file("a"), file("b")], Script::default());
    let [home, other] = rig.roots.clone().map(|root| Fault::Redirect(format!("{root}a").into()));
    let script = Script::default().on("a", 0, home.clone()).on("a", 1, other).on("a", 2, home);
    rig.origin.set_script(script.on("b", 0, Fault::HangUp).on("b", 1, Fault::Status(401)));
    let root = rig.roots[0].as_str().replace("//", "//me:hunter%402@");
    let output = rig.command_for(&format!("{root}a\n{root}b?key=hunter\n")).output().unwrap();
    assert!(summary(&output)["ok"] == false && rig.has("a"));

    let visits = rig.origin.take_visits().into_iter().filter(|visit| visit.asset == "a");
    let login = Some("Basic bWU6aHVudGVyQDI=".into());
    assert_eq!(
        Vec::from_iter(visits.map(|visit| visit.authorization)),
        [login.clone(), login, None, None]
    );
    for written in
        [output.stdout, output.stderr, fs::read(rig.path("to/.liveops/table.db")).unwrap()]
    {
        assert!(!String::from_utf8_lossy(&written).contains("hunter"));
    }
}

#[test]
fn offline_it_retries_gently_and_then_gives_up() {
    let rig = Rig::new([], Script::default());
    // Bound, so the port stays ours, but not listening.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    let list =
        String::from_iter((0..500).map(|number| format!("http://me:hunter@{address}/{number}\n")));
    let output = rig.command_for(&list).args(["--give-up-after", "1s"]).output().unwrap();
    let result = summary(&output);
    assert_eq!(result["failed"].as_array().unwrap().len(), 500);
    assert!(
        result["failed"][0]["cause"]
            .as_str()
            .unwrap()
            .starts_with("gave up waiting: cannot connect")
    );
    assert!(result["errors"].as_u64().unwrap() < 30, "{}", result["errors"]);
    assert!(!format!("{output:?}").contains("hunter"));
}

#[test]
fn the_origin_dates_its_responses_and_gives_a_304_no_length() {
    let rig = Rig::new([file("a")], Script::default().on("a", 0, Fault::Status(304)));
    let port = rig.roots[0].port().unwrap();
    let mut socket = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.write_all(b"GET /a HTTP/1.1\r\nhost: h\r\n\r\n").unwrap();
    let lines = BufReader::new(socket).lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    assert!(
        matches!(&head[..], [status, date] if status.contains("304") && date.starts_with("date: "))
    );
}

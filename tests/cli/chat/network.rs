//! A chat behind a company's proxy and certificate. The proxy is on loopback, and answers for the endpoint itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use super::{DRY_RUN, code, serve};
use crate::common::{Folder, Output, WEAK};

/// A name that can never be a real host's.
const HOST: &str = "models.invalid";
const PROXY_VARIABLES: [&str; 4] = ["all_proxy", "https_proxy", "http_proxy", "no_proxy"];

/// Reads a request, and gives its head.
fn read_request(stream: impl Read) -> std::io::Result<String> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head)? > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    stream.read_exact(&mut vec![0; length.unwrap_or(0)])?;
    Ok(head)
}

/// Gives the proxy's address, and the certificate that it shows for [`HOST`].
fn start_proxy() -> (SocketAddr, String) {
    let made = rcgen::generate_simple_self_signed([HOST.to_owned()]).unwrap();
    #[expect(deprecated, reason = "it is the provider that the tool is built with")]
    let settings = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let key = made.signing_key.serialize_der().try_into().unwrap();
    let settings = settings.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let settings = Arc::new(settings.with_single_cert(vec![made.cert.der().clone()], key).unwrap());
    let tunnel = move |mut socket: TcpStream| {
        assert!(read_request(&socket)?.starts_with(&format!("CONNECT {HOST}:443")));
        socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let mut stream = rustls::StreamOwned::new(rustls::ServerConnection::new(settings.clone()).unwrap(), socket);
        read_request(&mut stream)?;
        let (_, body) = code(WEAK);
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len())
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().flatten().for_each(|socket| drop(tunnel(socket))));
    (address, made.cert.pem())
}

fn run_behind(proxy: SocketAddr, folder: &Folder) -> Output {
    let _ = std::fs::remove_dir_all(folder.path("r"));
    let mut command = folder.command(&DRY_RUN);
    for name in PROXY_VARIABLES {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.env("HTTPS_PROXY", format!("http://{proxy}")).env("SSL_CERT_FILE", folder.path("roots.pem"));
    command.output().unwrap().into()
}

#[test]
fn the_proxy_and_the_certificates_of_the_environment_are_used() {
    let (proxy, certificate) = start_proxy();
    let folder = Folder::bank();
    folder.write("runners/chat.yaml", format!("format: 1\nkind: chat\nbase_url: https://{HOST}/v1\nmodel: m"));
    let other = rcgen::generate_simple_self_signed(["other.invalid".to_owned()]).unwrap().cert.pem();
    run_behind(proxy, folder.write("roots.pem", other)).exits(3).notes("SSL_CERT_FILE");
    run_behind(proxy, folder.write("roots.pem", certificate)).exits(0);
}

#[test]
fn a_server_on_this_machine_is_reached_without_the_proxy() {
    let (folder, requests) = serve(|_, _| code(WEAK));
    run_behind(start_proxy().0, &folder).exits(0);
    assert_eq!(requests.lock().unwrap().len(), 1);
}

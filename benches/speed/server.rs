//! A gateway on loopback that approves everything at once.

use rustls::pki_types::PrivateKeyDer;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

/// Gives the URL, and for HTTPS the PEM of the authority that it is signed by.
pub fn start(uses_tls: bool) -> anyhow::Result<(String, String)> {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(rcgen::DnType::CommonName, "benchmark authority");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate()?)?;
    let key = rcgen::KeyPair::generate()?;
    let certificate =
        rcgen::CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&key, &authority)?;
    let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    #[expect(deprecated, reason = "ring is the one provider that is built")]
    let tls = Arc::new(
        rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], key)?,
    );

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!(
        "http{}://{}/",
        if uses_tls { "s" } else { "" },
        listener.local_addr()?
    );
    std::thread::spawn(move || -> anyhow::Result<()> {
        for stream in listener.incoming() {
            let stream = stream?;
            stream.set_nodelay(true)?;
            if uses_tls {
                answer(rustls::StreamOwned::new(
                    rustls::ServerConnection::new(tls.clone())?,
                    stream,
                ))
            } else {
                answer(stream)
            }?;
        }
        Ok(())
    });
    Ok((url, authority.pem()))
}

fn answer(stream: impl Read + Write) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut length = 0;
    for line in stream
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
    {
        length = line
            .to_lowercase()
            .strip_prefix("content-length: ")
            .and_then(|length| length.parse().ok())
            .unwrap_or(length);
    }
    stream.read_exact(&mut vec![0; length])?;
    stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 17\r\nConnection: close\r\n\r\n{\"approved\":true}")?;
    stream.get_mut().flush()
}

//! Mutual TLS that trusts one authority and speaks one protocol version.

use std::sync::Arc;

use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use rustls::{
    ClientConfig, RootCertStore, ServerConfig,
    client::Resumption,
    crypto::{CryptoProvider, ring},
    server::WebPkiClientVerifier,
    version::TLS13,
};

use crate::{Credentials, Error};

/// The ALPN name. Messages and models may change with any release, and a run is exact only if all
/// its processes agree on them, so the protocol's version is the package's.
pub(crate) const PROTOCOL: &str = concat!("motewatch/", env!("CARGO_PKG_VERSION"));

pub(crate) fn server(credentials: &Credentials) -> Result<quinn::ServerConfig, Error> {
    let verifier = WebPkiClientVerifier::builder_with_provider(roots(credentials)?, provider())
        .build()
        .map_err(Error::credentials)?;
    let mut tls = ServerConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&TLS13])
        .map_err(Error::credentials)?
        .with_client_cert_verifier(verifier)
        .with_single_cert(credentials.chain(), credentials.key())
        .map_err(Error::credentials)?;
    tls.alpn_protocols = vec![PROTOCOL.into()];
    let crypto = QuicServerConfig::try_from(tls).map_err(Error::credentials)?;
    Ok(quinn::ServerConfig::with_crypto(Arc::new(crypto)))
}

pub(crate) fn client(credentials: &Credentials) -> Result<quinn::ClientConfig, Error> {
    quic_client(client_tls(credentials)?)
}

fn client_tls(credentials: &Credentials) -> Result<ClientConfig, Error> {
    let mut tls = ClientConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&TLS13])
        .map_err(Error::credentials)?
        .with_root_certificates(roots(credentials)?)
        .with_client_auth_cert(credentials.chain(), credentials.key())
        .map_err(Error::credentials)?;
    tls.alpn_protocols = vec![PROTOCOL.into()];
    // Sessions are stored by name, and all peers share one.
    tls.resumption = Resumption::disabled();
    Ok(tls)
}

fn quic_client(tls: ClientConfig) -> Result<quinn::ClientConfig, Error> {
    let crypto = QuicClientConfig::try_from(tls).map_err(Error::credentials)?;
    Ok(quinn::ClientConfig::new(Arc::new(crypto)))
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

fn roots(credentials: &Credentials) -> Result<Arc<RootCertStore>, Error> {
    let mut roots = RootCertStore::empty();
    roots.add(credentials.authority()).map_err(Error::credentials)?;
    Ok(Arc::new(roots))
}

#[cfg(test)]
mod tests {
    use std::{net::SocketAddr, time::Duration};

    use quinn::{ConnectionError, TransportErrorCode};
    use rustls::{
        AlertDescription,
        sign::{CertifiedKey, SingleCertAndKey},
    };
    use tokio::time::timeout;

    use super::*;
    use crate::{Authority, Endpoint, IDLE_TIMEOUT, credentials::PEER_NAME};

    fn loopback() -> SocketAddr {
        ([127, 0, 0, 1], 0).into()
    }

    fn dial(tls: ClientConfig, listener: &Endpoint) -> quinn::Connecting {
        quinn::Endpoint::client(loopback())
            .unwrap()
            .connect_with(quic_client(tls).unwrap(), listener.local_addr(), PEER_NAME)
            .unwrap()
    }

    async fn assert_next_accepted_is_a_member(listener: &Endpoint, authority: &Authority) {
        let member = Endpoint::bind(loopback(), &authority.issue().unwrap()).unwrap();
        let _link = member.connect(listener.local_addr()).await.unwrap();
        assert_eq!(listener.accept().await.unwrap().peer_addr(), member.local_addr());
    }

    /// Dials with a member's settings as changed by `spoil`.
    async fn assert_refused(
        alert: AlertDescription,
        reason: &str,
        spoil: impl FnOnce(&mut ClientConfig),
    ) {
        let authority = Authority::new().unwrap();
        let listener = Endpoint::bind(loopback(), &authority.issue().unwrap()).unwrap();
        let mut tls = client_tls(&authority.issue().unwrap()).unwrap();
        spoil(&mut tls);
        let ending = match dial(tls, &listener).await {
            Ok(connection) => connection.closed().await,
            Err(error) => error,
        };
        let ConnectionError::ConnectionClosed(close) = ending else { panic!("{ending:?}") };
        assert_eq!(close.error_code, TransportErrorCode::crypto(alert.into()), "{close}");
        let refusal = listener.next_caller().await.unwrap_err().to_string();
        assert!(refusal.starts_with("refused") && refusal.contains(reason), "{refusal}");
        assert_next_accepted_is_a_member(&listener, &authority).await;
    }

    #[tokio::test]
    async fn a_peer_with_no_certificate_is_refused() {
        let anonymous = ClientConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&TLS13])
            .unwrap()
            .with_root_certificates(RootCertStore::empty())
            .with_no_client_auth();
        assert_refused(AlertDescription::CertificateRequired, "no certificate", |tls| {
            tls.client_auth_cert_resolver = anonymous.client_auth_cert_resolver;
        })
        .await;
    }

    #[tokio::test]
    async fn a_peer_with_another_authoritys_certificate_is_refused() {
        let foreign = Authority::new().unwrap().issue().unwrap();
        let identity = CertifiedKey::from_der(foreign.chain(), foreign.key(), &provider());
        assert_refused(AlertDescription::DecryptError, "different credentials", |tls| {
            tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity.unwrap()));
        })
        .await;
    }

    #[tokio::test]
    async fn a_peer_with_another_protocol_version_is_refused() {
        assert_refused(
            AlertDescription::NoApplicationProtocol,
            "does not speak motewatch/",
            |tls| {
                tls.alpn_protocols = vec![b"motewatch/0.0.0".into()];
            },
        )
        .await;
    }

    #[tokio::test]
    async fn a_stalled_handshake_holds_up_no_other() {
        let authority = Authority::new().unwrap();
        let listener = Endpoint::bind(loopback(), &authority.issue().unwrap()).unwrap();
        let tls = client_tls(&authority.issue().unwrap()).unwrap();
        let never_greets = dial(tls, &listener).await.unwrap();
        timeout(IDLE_TIMEOUT / 2, assert_next_accepted_is_a_member(&listener, &authority))
            .await
            .unwrap();
        assert!(never_greets.close_reason().is_none());
        assert!(timeout(Duration::from_millis(50), listener.accept()).await.is_err());
    }
}

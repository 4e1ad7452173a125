//! A run's certificate authority, and the credentials that it issues.

use std::fmt;

use pem::Pem;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use serde::{Deserialize, Serialize};

use crate::{Error, tls};

/// The name in every certificate. Belonging to the run is all that a peer has to prove, so
/// credentials are good on any host.
pub(crate) const PEER_NAME: &str = "peer.motewatch.invalid";

/// The certificate authority of one run. Its key never leaves memory.
pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
}

impl Authority {
    /// Makes an authority with a fresh key.
    pub fn new() -> Result<Self, Error> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Motewatch run");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = KeyPair::generate().map_err(Error::credentials)?;
        let issuer = CertifiedIssuer::self_signed(params, key).map_err(Error::credentials)?;
        Ok(Self { issuer })
    }

    /// Makes credentials with which one process can both connect and accept.
    pub fn issue(&self) -> Result<Credentials, Error> {
        let mut params = CertificateParams::new([PEER_NAME.into()]).map_err(Error::credentials)?;
        params.distinguished_name.push(DnType::CommonName, "Motewatch process");
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages =
            vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
        let key = KeyPair::generate().map_err(Error::credentials)?;
        let certificate = params.signed_by(&key, &self.issuer).map_err(Error::credentials)?;
        Ok(Credentials {
            authority: self.issuer.der().to_vec(),
            certificate: certificate.der().to_vec(),
            key: key.serialize_der(),
        })
    }
}

impl fmt::Debug for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Authority").finish_non_exhaustive()
    }
}

/// One process's key and certificate, with the certificate of the authority that it trusts.
///
/// The serialised form holds the private key: keep it out of logs and command lines.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    authority: Vec<u8>,
    certificate: Vec<u8>,
    key: Vec<u8>,
}

/// The blocks of a credentials file, in order: certificate, key, the authority's certificate.
const LABELS: [&str; 3] = ["CERTIFICATE", "PRIVATE KEY", "CERTIFICATE"];

impl Credentials {
    /// The text of a credentials file, which holds the private key.
    pub fn to_pem(&self) -> String {
        let parts = LABELS.into_iter().zip([&self.certificate, &self.key, &self.authority]);
        let blocks: Vec<_> = parts.map(|(label, der)| Pem::new(label, der.clone())).collect();
        pem::encode_many(&blocks)
    }

    /// Reads what [`to_pem`](Self::to_pem) wrote. An error quotes none of it.
    pub fn from_pem(text: &[u8]) -> Result<Self, Error> {
        let blocks = pem::parse_many(text).ok().filter(|it| it.iter().map(Pem::tag).eq(LABELS));
        let blocks: [Pem; 3] = blocks.and_then(|it| it.try_into().ok()).ok_or_else(|| {
            Error::credentials("expected a certificate, its key and its authority's certificate")
        })?;
        let [certificate, key, authority] = blocks.map(Pem::into_contents);
        let credentials = Self { authority, certificate, key };
        tls::server(&credentials).map(|_| credentials)
    }

    pub(crate) fn authority(&self) -> CertificateDer<'_> {
        self.authority.as_slice().into()
    }

    pub(crate) fn chain(&self) -> Vec<CertificateDer<'static>> {
        vec![self.certificate.clone().into()]
    }

    pub(crate) fn key(&self) -> PrivateKeyDer<'static> {
        PrivatePkcs8KeyDer::from(self.key.clone()).into()
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Endpoint;

    #[test]
    fn debug_output_shows_no_key() {
        let authority = Authority::new().unwrap();
        assert_eq!(format!("{authority:?}"), "Authority { .. }");
        assert_eq!(format!("{:?}", authority.issue().unwrap()), "Credentials { .. }");
    }

    #[tokio::test]
    async fn a_key_that_is_not_the_certificates_is_an_error() {
        let authority = Authority::new().unwrap();
        let key = authority.issue().unwrap().key;
        let mismatched = Credentials { key, ..authority.issue().unwrap() };
        let bound = Endpoint::bind(([127, 0, 0, 1], 0).into(), &mismatched);
        assert!(matches!(bound, Err(Error::Credentials(_))), "{bound:?}");
    }
}

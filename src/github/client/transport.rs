//! HTTPS, with the certificates that a container with no store of its own needs.

use std::sync::LazyLock;

use anyhow::Result;
use reqwest::{Certificate, redirect::Policy};

use crate::github::event::variable;

/// The system's certificates, if it has any, are used as well.
static ROOTS: LazyLock<Vec<Certificate>> = LazyLock::new(|| {
    let built_in = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter();
    let built_in = built_in.filter_map(|root| Certificate::from_der(root).ok());
    built_in.chain(extra_roots()).collect()
});

pub fn new(redirects: Policy) -> reqwest::Result<reqwest::Client> {
    // Fails only when a provider is installed already.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds statically with a C compiler \
                  alone"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .tls_certs_merge(ROOTS.clone())
        .redirect(redirects)
        .build()
}

fn extra_roots() -> Vec<Certificate> {
    let Some(path) = variable("NODE_EXTRA_CA_CERTS") else {
        return Vec::new();
    };
    // A runner may set it to a path that the container cannot see.
    read_bundle(&path).unwrap_or_else(|error| {
        tracing::warn!("{path}: NODE_EXTRA_CA_CERTS cannot be read: {error}");
        Vec::new()
    })
}

fn read_bundle(path: &str) -> Result<Vec<Certificate>> {
    Ok(Certificate::from_pem_bundle(&std::fs::read(path)?)?)
}

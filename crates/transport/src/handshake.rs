//! From a QUIC connection attempt to a link that both sides know to be open.
//!
//! After TLS, each side sends one byte. The caller's reveals the stream, which QUIC does not
//! announce until it carries data. The listener's says that the caller's certificate passed, which
//! TLS 1.3 checks only after the caller's half of the handshake is over.

use quinn::{Connecting, Incoming, RecvStream, SendStream};
use tokio::time::timeout;

use crate::{Error, IDLE_TIMEOUT, Link};

const GREETING: u8 = b'M';

pub(crate) async fn call(connecting: Connecting) -> Result<Link, Error> {
    in_time(async {
        let connection = connecting.await.map_err(Error::from_connection)?;
        let (mut send, mut receive) = connection.open_bi().await.map_err(Error::from_connection)?;
        greet(&mut send).await?;
        expect_greeting(&mut receive).await?;
        Ok(Link::new(connection, send, receive))
    })
    .await
}

pub(crate) async fn answer(incoming: Incoming) -> Result<Link, Error> {
    in_time(async {
        let connection = incoming.await.map_err(Error::from_connection)?;
        let (mut send, mut receive) =
            connection.accept_bi().await.map_err(Error::from_connection)?;
        expect_greeting(&mut receive).await?;
        greet(&mut send).await?;
        // The owner may start computing as soon as it has the link: let the greeting leave first.
        tokio::task::yield_now().await;
        Ok(Link::new(connection, send, receive))
    })
    .await
}

/// Keep-alives would hold a stalled handshake open for ever.
async fn in_time(handshake: impl Future<Output = Result<Link, Error>>) -> Result<Link, Error> {
    timeout(IDLE_TIMEOUT, handshake).await.map_err(|_| Error::TimedOut)?
}

async fn greet(stream: &mut SendStream) -> Result<(), Error> {
    stream.write_all(&[GREETING]).await.map_err(Error::from_write)
}

async fn expect_greeting(stream: &mut RecvStream) -> Result<(), Error> {
    let mut byte = [0];
    stream.read(&mut byte).await.map_err(Error::from_read)?.ok_or(Error::Closed)?;
    match byte {
        [GREETING] => Ok(()),
        _ => Err(Error::Broken("the peer sent no greeting".into())),
    }
}

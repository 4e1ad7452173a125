//! Links over real QUIC on loopback. Refusals that need a doctored peer are tested in `src/tls.rs`.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use motewatch_transport::{Authority, Credentials, Endpoint, Error, IDLE_TIMEOUT, Link};
use tokio::time::{sleep, timeout};

const PATIENCE: Duration = Duration::from_secs(60);

fn bind(credentials: &Credentials) -> Endpoint {
    Endpoint::bind(([127, 0, 0, 1], 0).into(), credentials).unwrap()
}

fn members<const N: usize>() -> [Endpoint; N] {
    let authority = Authority::new().unwrap();
    [(); N].map(|()| bind(&authority.issue().unwrap()))
}

async fn link(caller: &Endpoint, listener: &Endpoint) -> (Link, Link) {
    (caller.connect(listener.local_addr()).await.unwrap(), listener.accept().await.unwrap())
}

/// A link outlives the endpoint that made it.
async fn pair() -> (Link, Link) {
    let [caller, listener] = members();
    link(&caller, &listener).await
}

/// Runs `peer` on a thread and runtime of its own, as another process would. When it returns, the
/// runtime stops with no word to this side.
async fn link_to_thread(
    peer: impl AsyncFnOnce(&mut Link) + Send + 'static,
) -> (Link, thread::JoinHandle<()>) {
    let authority = Authority::new().unwrap();
    let listener = bind(&authority.issue().unwrap());
    let addr = listener.local_addr();
    let handed_over = rmp_serde::to_vec(&authority.issue().unwrap()).unwrap();
    let thread = thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let _link = runtime.block_on(async {
            let endpoint = bind(&rmp_serde::from_slice(&handed_over).unwrap());
            let mut link = endpoint.connect(addr).await.unwrap();
            peer(&mut link).await;
            link
        });
    });
    (listener.accept().await.unwrap(), thread)
}

fn text(bytes: usize) -> String {
    "abcdefghijklmnopqrstuvwxyz01234".repeat(bytes / 31)
}

#[tokio::test]
async fn either_side_may_speak_first() {
    let (caller, listener) = pair().await;
    let (other_caller, other_listener) = pair().await;
    for (mut first, mut second) in [(caller, listener), (other_listener, other_caller)] {
        first.send(&("ping", 1)).await.unwrap();
        assert_eq!(second.receive::<(String, u8)>().await.unwrap(), ("ping".into(), 1));
        second.send(&Some(2.5)).await.unwrap();
        assert_eq!(first.receive_eagerly::<Option<f64>>().await.unwrap(), Some(2.5));
    }
}

#[tokio::test]
async fn lock_step_rounds_keep_their_order_and_cost_about_a_datagram_each() {
    const ROUNDS: u64 = 5_000;
    async fn play(link: &mut Link) {
        for round in 0..ROUNDS {
            link.send(&round).await.unwrap();
            assert_eq!(link.receive_eagerly::<u64>().await.unwrap(), round);
        }
    }
    let (mut link, peer) = link_to_thread(play).await;
    play(&mut link).await;
    peer.join().unwrap();
    let statistics = link.statistics();
    assert!((ROUNDS..ROUNDS * 3 / 2).contains(&statistics.datagrams_sent), "{statistics:?}");
    assert!(statistics.bytes_received > 5 * ROUNDS, "{statistics:?}");
}

#[tokio::test]
async fn a_message_leaves_before_its_sender_starts_computing() {
    let (done, is_done) = mpsc::channel();
    let (mut link, peer) = link_to_thread(async move |link| {
        link.send(&7).await.unwrap();
        is_done.recv().unwrap();
    })
    .await;
    assert_eq!(link.receive::<u8>().await.unwrap(), 7);
    done.send(()).unwrap();
    peer.join().unwrap();
}

#[tokio::test]
async fn both_sides_may_send_a_large_message_before_either_reads() {
    let (mut a, mut b) = pair().await;
    let large = text(64 << 20);
    timeout(PATIENCE, async {
        a.send(&large).await.unwrap();
        b.send(&large).await.unwrap();
        assert!(a.receive::<String>().await.unwrap() == large);
        assert!(b.receive::<String>().await.unwrap() == large);
    })
    .await
    .unwrap();
}

#[tokio::test]
async fn a_cancelled_receive_loses_nothing() {
    let (mut sender, mut receiver) = pair().await;
    let large = text(4 << 20);
    sender.send(&large).await.unwrap();
    let mut cancelled = 0;
    let received: String = loop {
        tokio::select! {
            biased;
            message = receiver.receive() => break message.unwrap(),
            () = tokio::task::yield_now() => cancelled += 1,
        }
    };
    assert!(cancelled > 0);
    assert!(received == large);
}

#[tokio::test]
async fn an_oversize_message_is_not_sent_and_the_link_goes_on() {
    let (mut sender, mut receiver) = pair().await;
    sender.set_size_limit(100);
    let error = sender.send(&"x".repeat(99)).await.unwrap_err();
    assert_eq!(error.to_string(), "a message of 101 bytes is over the limit of 100 bytes");
    sender.send(&"x".repeat(98)).await.unwrap();
    assert_eq!(receiver.receive::<String>().await.unwrap().len(), 98);
}

#[tokio::test]
async fn an_oversize_message_is_not_received() {
    let (mut sender, mut receiver) = pair().await;
    receiver.set_size_limit(100);
    sender.send(&"x".repeat(99)).await.unwrap();
    let received = receiver.receive::<String>().await;
    assert!(matches!(received, Err(Error::TooLarge { size: 101, limit: 100 })), "{received:?}");
}

#[tokio::test]
async fn a_message_of_the_wrong_type_is_an_error_and_is_skipped() {
    let (mut sender, mut receiver) = pair().await;
    sender.send(&"seven").await.unwrap();
    sender.send(&7).await.unwrap();
    assert!(matches!(receiver.receive::<u8>().await, Err(Error::Decode(_))));
    assert_eq!(receiver.receive::<u8>().await.unwrap(), 7);
}

#[tokio::test]
async fn what_was_sent_before_finishing_can_be_read_after_the_close() {
    let [caller, listener] = members();
    let (mut sender, mut receiver) = link(&caller, &listener).await;
    let large = text(4 << 20);
    sender.send(&large).await.unwrap();
    sender.finish().await.unwrap();
    caller.close().await;
    sleep(Duration::from_millis(300)).await;
    assert!(receiver.receive::<String>().await.unwrap() == large);
    assert!(matches!(receiver.receive::<String>().await, Err(Error::Closed)));
    assert!(matches!(receiver.send(&0).await, Err(Error::Closed)));
    receiver.finish().await.unwrap();
}

#[tokio::test]
async fn a_dropped_link_closes_at_once() {
    let (dropped, mut left) = pair().await;
    drop(dropped);
    assert!(matches!(left.receive::<u8>().await, Err(Error::Closed)));
}

#[tokio::test]
async fn an_endpoint_of_another_run_is_not_trusted() {
    let ([caller], [stranger]) = (members(), members());
    let error = caller.connect(stranger.local_addr()).await.unwrap_err();
    assert!(matches!(error, Error::Connect { .. }), "{error:?}");
    assert!(error.to_string().contains("different credentials"), "{error}");
}

#[tokio::test]
async fn a_port_in_use_is_an_error() {
    let [first] = members();
    let second = Endpoint::bind(first.local_addr(), &Authority::new().unwrap().issue().unwrap());
    assert!(matches!(second, Err(Error::Bind { .. })), "{second:?}");
}

#[tokio::test]
async fn a_peer_may_compute_for_seconds_while_a_large_message_waits() {
    let (mut link, peer) = link_to_thread(async |link| {
        link.send(&"computing").await.unwrap();
        thread::sleep(Duration::from_secs(4));
        let received: String = link.receive().await.unwrap();
        link.send(&received.len()).await.unwrap();
    })
    .await;
    link.receive::<String>().await.unwrap();
    let large = text(16 << 20);
    link.send(&large).await.unwrap();
    assert_eq!(link.receive_eagerly::<usize>().await.unwrap(), large.len());
    peer.join().unwrap();
}

#[tokio::test]
async fn a_peer_that_vanishes_times_out_while_a_quiet_one_does_not() {
    let (mut quiet, mut listening) = pair().await;
    let (mut link, peer) = link_to_thread(async |_| {}).await;
    let start = Instant::now();
    assert!(matches!(link.receive_eagerly::<u8>().await, Err(Error::TimedOut)));
    assert!(start.elapsed() < IDLE_TIMEOUT + Duration::from_secs(4));
    assert!(matches!(link.finish().await, Err(Error::TimedOut)));
    peer.join().unwrap();

    quiet.send(&7).await.unwrap();
    assert_eq!(listening.receive::<u8>().await.unwrap(), 7);
}

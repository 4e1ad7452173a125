//! Times lock-step rounds on loopback, parked and polling. In a round, each peer sends a message to
//! every other and then awaits one from each. A peer is a thread with its own runtime and socket.
//!
//! `cargo run --release -p motewatch-transport --example rounds -- [PEERS [ROUNDS [BYTES]]]`

use std::{error::Error, net::SocketAddr, sync::OnceLock, thread, time::Instant};

use motewatch_transport::{Authority, Endpoint, Link};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let argument = |at, default| std::env::args().nth(at).map_or(Ok(default), |text| text.parse());
    let (peers, rounds, bytes) = (argument(1, 2)?, argument(2, 50_000)?, argument(3, 64)?);
    let authority = &Authority::new()?;
    let addrs = &vec![OnceLock::new(); peers];
    let message = &"x".repeat(bytes);
    thread::scope(|scope| {
        let threads: Vec<_> = (0..peers)
            .map(|index| scope.spawn(move || run_peer(index, addrs, authority, rounds, message)))
            .collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a peer panicked"))
    })
}

#[tokio::main(flavor = "current_thread")]
async fn run_peer(
    index: usize,
    addrs: &[OnceLock<SocketAddr>],
    authority: &Authority,
    rounds: usize,
    message: &str,
) -> Outcome<()> {
    let endpoint = Endpoint::bind(([127, 0, 0, 1], 0).into(), &authority.issue()?)?;
    addrs[index].get_or_init(|| endpoint.local_addr());
    let mut links = Vec::new();
    for addr in &addrs[..index] {
        links.push(endpoint.connect(*addr.wait()).await?);
    }
    while links.len() < addrs.len() - 1 {
        links.push(endpoint.accept().await?);
    }
    for (name, eager) in [("parked", false), ("polling", true)] {
        let start = Instant::now();
        for _ in 0..rounds {
            round(&mut links, message, eager).await?;
        }
        if index == 0 {
            println!("{name}: {:.1?} a round", start.elapsed().div_f64(rounds as f64));
        }
    }
    for link in links {
        if index == 0 {
            println!("{:?}", link.statistics());
        }
        link.finish().await?;
    }
    endpoint.close().await;
    Ok(())
}

async fn round(links: &mut [Link], message: &str, eager: bool) -> Outcome<()> {
    for link in links.iter_mut() {
        link.send(&message).await?;
    }
    for link in links {
        let _: String = if eager { link.receive_eagerly().await? } else { link.receive().await? };
    }
    Ok(())
}

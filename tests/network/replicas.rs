//! Several gateways on a real NATS JetStream.

use crate::common::{Reply, Sandbox, Server, eventually};
use crate::outbox::switchable;
use crate::programs::{Daemon, Gateway, TOKEN, call, free_port};
use crate::{assert_holds, entries, number_of, numbered, parked};
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

struct Nats {
    process: Option<Daemon>,
    home: Sandbox,
    port: u16,
    url: String,
}

impl Nats {
    fn new() -> Self {
        let port = free_port();
        let mut nats = Self {
            process: None,
            home: Sandbox::new(),
            port,
            url: format!("nats://gate:p%40ss@127.0.0.1:{port}"),
        };
        nats.start();
        nats
    }

    fn start(&mut self) {
        let mut command = self.home.program("nats-server");
        command
            .env("PATH", "/usr/local/bin:/usr/bin:/usr/sbin")
            .args([
                "-js",
                "-sd",
                ".",
                "--user",
                "gate",
                "--pass",
                "p@ss",
                "-a",
                "127.0.0.1",
                "-p",
            ]);
        self.process = Some(Daemon::listening(
            command.arg(self.port.to_string()),
            self.port,
        ));
    }

    fn replicas(&self, hook: &str) -> [Gateway; 2] {
        [(); 2].map(|()| {
            Gateway::start(
                &format!("hooks: [{{ events: PreToolUse, {hook} }}]"),
                &["--nats", &self.url],
            )
        })
    }
}

#[test]
#[ignore = "needs nats-server"]
fn killing_a_replica_and_nats_under_load_loses_no_accepted_event() {
    let (mut nats, audit) = (Nats::new(), Server::always(Reply::json(200, "{}")));
    let [doomed, survivor] = nats.replicas(&format!(
        "type: http, async: true, timeout: 2s, url: '{}'",
        audit.url
    ));
    let urls = [doomed.url.clone(), survivor.url.clone()];
    let (next, accepted, is_over) = (
        AtomicUsize::new(1),
        Mutex::new(HashSet::new()),
        AtomicBool::new(false),
    );
    let accept_more = || {
        let goal = accepted.lock().unwrap().len() + 500;
        eventually("more events are accepted", || {
            accepted.lock().unwrap().len() >= goal
        });
    };
    std::thread::scope(|scope| {
        let trouble = scope.spawn(|| {
            accept_more();
            drop(doomed);
            accept_more();
            nats.process = None;
            assert_eq!(survivor.post("/v1/events", &numbered(0)).0, 503);
            eventually("it is not ready", || survivor.get("/readyz").0 == 503);
            nats.start();
            accept_more();
        });
        for url in urls.iter().cycle().take(6) {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    let number = next.fetch_add(1, SeqCst);
                    match call(url, "POST /v1/events", TOKEN, &numbered(number).to_string()).0 {
                        200 => drop(accepted.lock().unwrap().insert(number)),
                        _ => std::thread::sleep(Duration::from_millis(50)),
                    }
                }
            });
        }
        let result = trouble.join();
        is_over.store(true, SeqCst);
        result.unwrap();
    });
    eventually("every accepted event has arrived", || {
        std::thread::sleep(Duration::from_millis(500));
        accepted
            .lock()
            .unwrap()
            .is_subset(&audit.received().iter().map(number_of).collect())
    });
    assert_eq!(survivor.get("/readyz").0, 200);
}

#[test]
#[ignore = "needs nats-server"]
fn replicas_share_once() {
    let nats = Nats::new();
    let replicas = nats.replicas("type: rule, once: true, context: remember");
    let told = std::thread::scope(|scope| {
        let calls: Vec<_> = replicas
            .iter()
            .cycle()
            .take(8)
            .map(|replica| scope.spawn(|| replica.post("/v1/events", &numbered(0)).1))
            .collect();
        calls
            .into_iter()
            .map(|call| call.join().unwrap())
            .filter(|answer| answer.contains("remember"))
            .count()
    });
    assert_eq!(told, 1);
}

#[test]
#[ignore = "needs nats-server"]
fn replicas_share_a_rate_limit_and_keep_the_order() {
    let (nats, slack) = (
        Nats::new(),
        Server::always(Reply::new(200, "text/html", "ok")),
    );
    let replicas = nats.replicas(&format!(
        "type: slack, url: '{}', message: 'n{{{{ tool_input.number }}}}'",
        slack.url
    ));
    let start = Instant::now();
    (0..4).for_each(|number| {
        assert_eq!(
            replicas[number % 2].post("/v1/events", &numbered(number)).0,
            200
        )
    });
    eventually("all are posted", || slack.received().len() == 4);
    assert!(start.elapsed() >= Duration::from_secs(3));
    assert_eq!(
        Vec::from_iter(
            slack
                .received()
                .iter()
                .map(|call| call.json()["text"].clone())
        ),
        ["n0", "n1", "n2", "n3"]
    );
}

#[test]
#[ignore = "needs nats-server"]
fn parked_requests_can_be_listed_retried_and_dropped() {
    let (nats, (audit, status)) = (Nats::new(), switchable(401));
    let [gateway, _other] =
        nats.replicas(&format!("type: http, async: true, url: '{}'", audit.url));
    let (operator, options) = (
        Sandbox::new().env("HOOKGATE_NATS", &nats.url),
        ["--nats", nats.url.as_str()],
    );
    gateway.post("/v1/events", &numbered(1));
    assert_holds(&parked(&operator, &options)["error"], "401");
    assert_holds(
        gateway.get("/metrics").1,
        r#"outbox_entries{state="parked"} 1"#,
    );
    assert_eq!(
        operator.hookgate(&["outbox", "drop", "--parked"]).stdout,
        "Dropped 1 request.\n"
    );

    gateway.post("/v1/events", &numbered(2));
    parked(&operator, &options);
    status.store(503, SeqCst);
    assert_eq!(
        operator.hookgate(&["outbox", "retry"]).stdout,
        "Queued 1 request again.\n"
    );
    eventually("the new failure is listed", || {
        entries(&operator, &[])[0]["error"]
            .to_string()
            .contains("503")
    });
    status.store(200, SeqCst);
    eventually("it is delivered", || entries(&operator, &[]).is_empty());
    assert_eq!(number_of(&audit.received().pop().unwrap()), 2);
}
